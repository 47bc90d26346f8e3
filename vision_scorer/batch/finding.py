"""Find the photos and videos in folders, and the file that a person means by a name."""

import hashlib
import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Literal

from vision_scorer.errors import BadOptionError, ScorerError, UnreadableError
from vision_scorer.media.formats import sniff
from vision_scorer.media.videos import open_video

Kind = Literal["photo", "video"]

HEAD_BYTES = 16_384
# A name decides only when the content is neither kind, so that a damaged recording is reported.
_SUFFIXES: dict[Kind, str] = {
    "photo": ".jpg .jpeg .png .webp .heic .heif .avif .tif .tiff .bmp",
    "video": ".mp4 .mov .m4v .mkv .webm .avi .mts .m2ts .mpg .mpeg .wmv .flv .3gp",
}
# Our own pictures, and the raw files, thumbnails and previews that cameras keep beside each recording.
_COPIES = (".overlay.jpg", ".check.jpg", ".dng", ".cr2", ".nef", ".arw", ".thm", ".lrv", ".lrf")
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "THMBNL"}


@dataclass(frozen=True, slots=True)
class Source:
    """One photo or video."""

    path: str  # as reached from the folder that was given
    name: str  # from that folder's own name down, with slashes: the same from any working folder
    kind: Kind
    stamp: str  # changes when the file does


def find_sources(folders: Sequence[str], tell: Callable[[str], None]) -> list[Source]:
    """Each photo and video once, folder by folder in counting order. A file may be given as a folder."""
    for folder in folders:
        if not os.path.exists(folder):
            raise BadOptionError(f"There is no folder {folder}. Check its name.")
    seen: set[str] = set()
    sources = []
    for folder, label in zip(folders, _labels(folders), strict=True):
        for path in _walk(folder, seen, tell):
            if found := _examine(path):
                name = PurePosixPath(label, *Path(path).relative_to(folder).parts).as_posix()
                sources.append(Source(path, os.fsencode(name).decode(errors="backslashreplace"), *found))
    if not sources:
        raise BadOptionError(f"There are no photos or videos in {', '.join(folders)}. Check the folder.")
    return sources


class Names:
    """Looks files up as people write them: in any case, with either slash, and without folder or suffix."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._exact = {source.name: source for source in sources}
        self._by_leaf: dict[str, list[Source]] = defaultdict(list)
        self._by_stem: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            leaf = _steps(source.name)[-1]
            self._by_leaf[leaf].append(source)
            self._by_stem[os.path.splitext(leaf)[0]].append(source)

    def find(self, written: str) -> list[Source]:
        """The files that fit best: none, one, or several when the name does not tell them apart."""
        if written in self._exact:
            return [self._exact[written]]
        *folders, leaf = _steps(written) or [""]
        # A whole path may come from another computer, so only its end has to agree.
        needed = 0 if re.match(r"[/\\]|\w:[/\\]", written) else len(folders)
        fits: dict[int, list[Source]] = defaultdict(list)
        for source in self._by_leaf.get(leaf) or self._by_stem.get(leaf, []):
            own = _steps(os.path.abspath(source.path))[:-1]
            agreed = map(str.__eq__, own[::-1], folders[::-1])
            fits[sum(takewhile(bool, agreed))].append(source)
        return fits[max(fits)] if fits and max(fits) >= needed else []


def _steps(path: str) -> list[str]:
    steps = re.split(r"[/\\]", unicodedata.normalize("NFC", path).casefold())
    return [step for step in steps if step not in ("", ".", "..")]


def _labels(folders: Sequence[str]) -> list[str]:
    """Each folder's own name, after as many of its parents as tell it from the others."""
    places = [Path(os.path.abspath(folder)).parts for folder in folders]
    labels = []
    for place in places:
        kept = 1
        while any(other != place and other[-kept:] == place[-kept:] for other in places):
            kept += 1
        labels.append("/".join(place[-kept:]).lstrip("/"))
    return labels


def _walk(path: str, seen: set[str], tell: Callable[[str], None]) -> Iterator[str]:
    real = os.path.realpath(path)
    if real in seen:  # given twice, or reached again through a link
        return
    seen.add(real)
    if not os.path.isdir(path):
        yield path
        return
    try:
        names = os.listdir(path)
    except OSError as error:
        tell(f"{path}: The folder cannot be read ({error.strerror}), so its files are left out.")
        return
    for name in sorted(names, key=_in_counting_order):
        if not (name.startswith(".") or name in _SYSTEM_FOLDERS or name.lower().endswith(_COPIES)):
            yield from _walk(os.path.join(path, name), seen, tell)


def _in_counting_order(name: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _examine(path: str) -> tuple[Kind, str] | None:
    """The file's kind and stamp, or None when it is no concern of ours."""
    suffix = os.path.splitext(path)[1].lower()
    named = next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes.split()), None)
    try:
        facts = os.stat(path)
        if not stat.S_ISREG(facts.st_mode):
            return None
        with open(path, "rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return (named, "unread") if named else None
    kind = "photo" if _is_photo(head) else "video" if named == "video" or _is_video(path) else named
    stamp = f"{facts.st_size}-{facts.st_mtime_ns}-{hashlib.sha256(head).hexdigest()[:16]}"
    return (kind, stamp) if kind else None


def _is_photo(head: bytes) -> bool:
    try:
        return sniff(head) != "BMP" or b"\0" in head  # text, too, can begin with BM
    except UnreadableError:
        return False


def _is_video(path: str) -> bool:
    try:
        open_video(path).close()
    except ScorerError as error:
        return not isinstance(error, UnreadableError)
    return True
