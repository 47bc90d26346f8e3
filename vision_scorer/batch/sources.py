"""A batch's input files, and the lookup of the file that a person means by a name."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath

from vision_scorer.errors import BadOptionError
from vision_scorer.media.discovery import Kind, media_kind, walk_files
from vision_scorer.media.reels import is_published
from vision_scorer.system.plurals import counted

HASHED_BYTES = 16_384  # of a file's start, for its stamp
CHANNEL_FOLDER = "channel"  # among the results, for each video's chapters, subtitles, reel and clips


@dataclass(frozen=True, slots=True)
class Source:
    """One photo or video."""

    path: str  # as reached from the folder that was given
    name: str  # from that folder's own name down, with slashes: the same from any working folder
    kind: Kind
    stamp: str  # changes when the file does


def find_sources(
    folders: Sequence[str], warn: Callable[[str], None], output: Path | None = None
) -> list[Source]:
    """Each photo and video once, folder by folder in natural order. A file may be given as a folder.

    `warn` gets a message for each subfolder that cannot be read. The videos that the scorer cut are left
    out, with a message unless they are among the results in `output`.
    Raises BadOptionError when none is found.
    """

    def skip_folder(path: str, error: OSError) -> None:
        warn(f"{path}: The folder cannot be read ({error.strerror}), so its files are left out.")

    for folder in folders:
        if not os.path.exists(folder):
            raise BadOptionError(f"There is no folder {folder}. Check its name.")
    seen = _own_folders(folders, output) if output else set()
    sources = []
    for folder, label in zip(folders, _labels(folders), strict=True):
        for path in walk_files(folder, seen, skip_folder):
            if path != folder and is_published(path):
                if not (output and Path(path).resolve().is_relative_to(output.resolve())):
                    warn(f"{path}: The scorer cut this from other footage, so it is left out.")
            elif kind := media_kind(path):
                name = PurePosixPath(label, *Path(path).relative_to(folder).parts).as_posix()
                name = os.fsencode(name).decode(errors="backslashreplace")
                sources.append(Source(path, name, kind, _stamp(path)))
    if not sources:
        raise BadOptionError(f"There are no photos or videos in {', '.join(folders)}. Check the folder.")
    return sources


class SourceIndex:
    """Looks files up as people write them: in any case, with either slash, and without folder or suffix."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.by_name = {source.name: source for source in sources}
        self._by_leaf: dict[str, list[Source]] = defaultdict(list)
        self._by_stem: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            leaf = _path_parts(source.name)[-1]
            self._by_leaf[leaf].append(source)
            self._by_stem[os.path.splitext(leaf)[0]].append(source)

    def find(self, written: str) -> list[Source]:
        """The files that fit best: none, one, or several when the name is ambiguous."""
        if written in self.by_name:
            return [self.by_name[written]]
        *folders, leaf = _path_parts(written) or [""]
        # A whole path may come from another computer, so only its end has to agree.
        needed = 0 if re.match(r"[/\\]|\w:[/\\]", written) else len(folders)
        fits: dict[int, list[Source]] = defaultdict(list)
        for source in self._by_leaf.get(leaf) or self._by_stem.get(leaf, []):
            own = _path_parts(os.path.abspath(source.path))[:-1]
            agreed = map(str.__eq__, own[::-1], folders[::-1])
            fits[sum(takewhile(bool, agreed))].append(source)
        return fits[max(fits)] if fits and max(fits) >= needed else []

    def video(self, written: str) -> str:
        """The one video that fits, or with nothing `written` the only one. Raises BadOptionError."""
        fits = [
            each.name
            for each in (self.find(written) if written else self.by_name.values())
            if each.kind == "video"
        ]
        if len(fits) == 1:
            return fits[0]
        if written:
            raise BadOptionError(
                f"{written!r} names {counted(len(fits), 'video')} in the folders. Write one in full."
            )
        raise BadOptionError(
            f"Matches are named in order in one video, and the folders have {len(fits)}. "
            "Give that video in place of its folder, or a roster with a file column."
        )


def _own_folders(folders: Sequence[str], output: Path) -> set[str]:
    """The real paths of the folders in which a batch keeps the videos that it cuts."""
    channel = output / CHANNEL_FOLDER
    given = set(map(os.path.realpath, folders))
    # With the results loose among the footage, a folder of that name may also be the user's.
    is_shared = not given.isdisjoint(map(os.path.realpath, (output, channel)))
    own = [channel / label for label in _labels(folders)] if is_shared else [channel]
    return set(map(os.path.realpath, own)) - given


def _path_parts(path: str) -> list[str]:
    steps = re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold())
    return [step for step in steps if step not in ("", ".", "..")]


def _labels(folders: Sequence[str]) -> list[str]:
    """Each folder's own name, after as many of its parents as make it unique."""
    places = [Path(os.path.abspath(folder)).parts for folder in folders]
    labels = []
    for place in places:
        depth = 1
        while any(other != place and other[-depth:] == place[-depth:] for other in places):
            depth += 1
        labels.append("/".join(place[-depth:]).lstrip("/"))
    return labels


def content_stamp(stamp: str) -> str:
    """The part of a source's stamp that a move or a copy keeps: all but the time."""
    return re.sub("-.*-", "-", stamp)


def _stamp(path: str) -> str:
    """Text that changes with the file's size, its modification time or its first bytes."""
    try:
        with open(path, "rb") as file:
            status, head = os.fstat(file.fileno()), file.read(HASHED_BYTES)
    except OSError:
        return "unread"
    return f"{status.st_size}-{status.st_mtime_ns}-{hashlib.sha256(head).hexdigest()[:16]}"
