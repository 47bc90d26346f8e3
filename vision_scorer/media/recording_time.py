"""When a photo or a video was recorded."""

import os
from contextlib import suppress
from datetime import UTC, datetime

import av
from PIL import ExifTags

from vision_scorer.media import formats

EARLIEST_YEAR = 2001  # a camera whose clock was never set says 1904, 1970 or 2000


def recording_time(path: str, kind: str) -> str:
    """The time in a photo's or video's metadata, or else when the file last changed, as ISO 8601."""
    with suppress(Exception):  # metadata is missing or damaged in any number of ways
        stated = _exif_time(path) if kind == "photo" else _container_time(path)
        if stated.year >= EARLIEST_YEAR:
            return stated.astimezone(UTC).isoformat()
    return datetime.fromtimestamp(int(os.path.getmtime(path)), UTC).isoformat()


def _exif_time(path: str) -> datetime:
    with open(path, "rb") as file, formats.open_header(file) as header, formats.pillow_unguarded():
        tags = header.getexif().get_ifd(ExifTags.IFD.Exif)
    when = tags[ExifTags.Base.DateTimeOriginal].replace(":", "-", 2)
    return datetime.fromisoformat(when + tags.get(ExifTags.Base.OffsetTimeOriginal, ""))


def _container_time(path: str) -> datetime:
    with av.open(f"file:{path}", metadata_errors="replace") as container:
        return datetime.fromisoformat(container.metadata["creation_time"])
