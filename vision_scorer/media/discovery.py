"""Find the photos and videos in a folder, by their content."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Literal

from vision_scorer.errors import ScorerError, TooLargeError, UnreadableError
from vision_scorer.media.formats import open_header

Kind = Literal["photo", "video"]

OVERLAY_ENDING, CHECK_ENDING = ".overlay.jpg", ".check.jpg"
# A name decides only when the content is neither kind, so that a damaged file is reported.
_PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".tif",
    ".tiff",
    ".bmp",
    ".mpo",
)
_VIDEO_SUFFIXES = (
    ".mp4",
    ".mov",
    ".m4v",
    ".mkv",
    ".webm",
    ".avi",
    ".mts",
    ".m2ts",
    ".mpg",
    ".mpeg",
    ".wmv",
    ".flv",
    ".3gp",
)
_SKIPPED_ENDINGS = (
    *(OVERLAY_ENDING, CHECK_ENDING),  # this program's own pictures
    *(".dng", ".cr2", ".nef", ".arw"),  # raw files: TIFF by content, but only their thumbnails decode
    *(".thm", ".lrv", ".lrf"),  # the thumbnails and previews that cameras save beside each recording
)
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "THMBNL"}


def list_folder(folder: str) -> list[str]:
    """The paths directly inside `folder`, with round-2 before round-10. Raises OSError.

    Hidden files, system folders, raw files, previews and this program's own pictures are left out.
    """
    return [
        os.path.join(folder, name)
        for name in sorted(os.listdir(folder), key=_natural_order)
        if not (name.startswith(".") or name in _SYSTEM_FOLDERS or name.lower().endswith(_SKIPPED_ENDINGS))
    ]


def walk_files(path: str, seen: set[str], on_error: Callable[[str, OSError], None]) -> Iterator[str]:
    """Each file under a folder, in the order of `list_folder`; or `path` itself when it is no folder.

    Real paths are added to `seen`, and those already in it are skipped, so a link gives no file twice.
    `on_error` gets each folder that cannot be listed.
    """
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    if not os.path.isdir(path):
        yield path
        return
    try:
        entries = list_folder(path)
    except OSError as error:
        on_error(path, error)
        return
    for entry in entries:
        yield from walk_files(entry, seen, on_error)


def media_kind(path: str, probe_video: bool = True) -> Kind | None:
    """Whether a file is a photo or a video: by its content, or else by its name. None for anything else.

    Without `probe_video` no decoder is loaded, and a video is known only by its name.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # opening a pipe would block
        return None
    name = path.lower()
    named: Kind | None = (
        "photo" if name.endswith(_PHOTO_SUFFIXES) else "video" if name.endswith(_VIDEO_SUFFIXES) else None
    )
    try:
        with open(path, "rb") as file, open_header(file):
            return "photo"
    except TooLargeError:
        return "photo"
    except OSError:
        return named
    except UnreadableError:
        return "video" if probe_video and named != "video" and _opens_as_video(path) else named


def _natural_order(name: str) -> tuple[str, str]:
    longest_number = 20  # digits, more than in a timestamp in nanoseconds
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(longest_number), name.casefold()), name


def _opens_as_video(path: str) -> bool:
    from vision_scorer.media.videos import open_video  # PyAV is slow to load, and photos do not need it

    try:
        open_video(path).close()
    except ScorerError as error:
        return not isinstance(error, UnreadableError)
    return True
