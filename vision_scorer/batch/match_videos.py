"""Cut each match out of the footage as a video of its own, with its subtitles and its chapters.

A video's tags hold its name and a digest of all that it shows. They say whether it is ours and up to date.
"""

import math
import os
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from vision_scorer.batch.annotated_video import plan_copy, render_copy
from vision_scorer.batch.channel_archive import IS_CHAPTERS, IS_SUBTITLES
from vision_scorer.batch.filmed_matches import FilmedMatch, filmed_match
from vision_scorer.channel.chapters import chapters_text
from vision_scorer.channel.clock import name_clock
from vision_scorer.channel.rounds import FilmedRound
from vision_scorer.channel.scoreboard import LONGEST_ROUND_S, RESULT_S
from vision_scorer.channel.subtitles import subtitles_text
from vision_scorer.errors import ScorerError
from vision_scorer.matches.archive import FootageMatch, Note
from vision_scorer.media.reels import COPY_COMMENT, Excerpt, facts_digest, read_tags
from vision_scorer.media.spans import TimeSpan
from vision_scorer.system.files import TEMPORARY_GLOB, write_atomically
from vision_scorer.system.outputs import Recogniser, prepare_outputs
from vision_scorer.system.packed import Packed

MATCHES_FOLDER = "matches"  # among the results
OPENING_S = 5.0  # of footage before a match's first flick
MOST_LABEL_BYTES, MOST_NAMES_BYTES = 60, 90  # well within a file name's 255, and Windows' paths
ABANDONED_S = 600.0  # a temporary file that has not grown for this long was left by a run that was killed
_NOT_IN_NAMES = '<>:"/\\|?*.'  # Windows refuses these. A dot can hide a file, or make `NUL.x` a device


@dataclass
class Publication:
    """What came of publishing. Beside each video are its subtitles and its chapters."""

    videos: list[Path] = field(default_factory=list)  # all that are now up to date
    written: list[Path] = field(default_factory=list)  # those of them that had to be made
    failures: list[Note] = field(default_factory=list)  # by the video's name


class _Cut(NamedTuple):
    """A stretch of one file, and the match's rounds in it."""

    file: str
    span: TimeSpan
    rounds: list[FilmedRound]


def publish_matches(
    matches: Iterable[FootageMatch],
    paths: Mapping[str, str],
    output: Path,
    on_progress: Callable[[float], None] | None = None,
    with_results: bool = True,
) -> Publication:
    """As `write_match_videos`, for the matches of a results folder."""
    filmed = Packed[FilmedMatch]()
    for match in matches:
        filmed.extend([filmed_match(match)])
    return write_match_videos(filmed, paths, output, on_progress, with_results)


def write_match_videos(
    matches: Packed[FilmedMatch],
    paths: Mapping[str, str],
    output: Path,
    on_progress: Callable[[float], None] | None,
    with_results: bool,
) -> Publication:
    """Bring the videos in the results folder `output` up to date with these matches, and remove any other's.

    `paths` has each file's, by its name. `on_progress` gets the share of the work that is done, and may
    raise an exception of its own to stop it: the videos that are finished stay.
    Raises BadOptionError when the folder cannot be written to.
    """
    folder, publication = output / MATCHES_FOLDER, Publication()
    prepare_outputs(folders=[folder])
    names: set[str] = set()
    lengths_s: dict[str, float] = {}  # of the videos that are to be made
    for name, cuts in _videos(matches):
        names.add(name)
        if not _is_current(folder / name, _digest(cuts, paths, with_results)):
            lengths_s[name] = sum(
                min(cut.span.end_s, _end_s(cut.rounds[-1])) - cut.span.start_s for cut in cuts
            )
    publication.failures += _remove_stale(folder, names)
    done_s, total_s = 0.0, sum(lengths_s.values())

    def advance(share: float) -> None:
        if on_progress:
            on_progress(min(1.0, (done_s + share * lengths_s[name]) / total_s))

    for name, cuts in _videos(matches):
        try:
            if name in lengths_s:
                _write(folder / name, cuts, paths, with_results, advance)
                publication.written.append(folder / name)
            publication.videos.append(folder / name)
        except (ScorerError, OSError) as error:
            reason = error.message if isinstance(error, ScorerError) else f"{error.strerror or error}."
            publication.failures.append(Note(name, reason))
        done_s += lengths_s.get(name, 0)
    return publication


def has_match_videos(output: Path) -> bool:
    """Whether any match's video was made in this results folder, and is still there."""
    return any(map(_own_digest, (output / MATCHES_FOLDER).glob("*.mp4")))


def _videos(matches: Packed[FilmedMatch]) -> Iterator[tuple[str, list[_Cut]]]:
    """The file name and the cuts of each match that was filmed."""
    rounds_in: dict[str, list[tuple[int, TimeSpan]]] = defaultdict(list)  # each with its match's number
    for number, match in enumerate(matches):
        for file, played in match.rounds:
            rounds_in[file].append((number, TimeSpan(played.start_s, played.end_s or played.start_s)))
    counts: Counter[str] = Counter()
    for number, match in enumerate(matches):
        if not (match.label and match.rounds):
            continue
        stem = _stem(match)
        counts[stem.casefold()] += 1
        if (count := counts[stem.casefold()]) > 1:
            stem += f" ({count})"
        files = {file for file, _ in match.rounds}
        others = {file: [span for own, span in rounds_in[file] if own != number] for file in files}
        yield f"{stem}.mp4", _cuts(match, others)


def _stem(match: FilmedMatch) -> str:
    """Such as `Final - Ada v Bo`. One with no label of its own goes by its file and its start.

    Its number in that file would change whenever an earlier match was split.
    """
    file, first = match.rounds[0]
    label = _safe(match.label, MOST_LABEL_BYTES)
    if re.fullmatch(rf"{re.escape(file)}( \(\d+\))?", match.label):
        label = f"{_safe(PurePosixPath(file).stem, MOST_LABEL_BYTES)} {name_clock(first.start_s)}".strip()
    names = (_safe(name, MOST_NAMES_BYTES // len(match.names)) for name in match.names)
    return f"{label or 'Match'} - {' v '.join(names)}".strip()


def _safe(text: str, most_bytes: int) -> str:
    """As much of the text as any system takes in a file name, and no command takes for an option."""
    letters = (
        " " if letter in _NOT_IN_NAMES or unicodedata.category(letter).startswith("C") else letter
        for letter in unicodedata.normalize("NFC", text)
    )
    return " ".join("".join(letters).split()).encode()[:most_bytes].decode(errors="ignore").strip("- ")


def _cuts(match: FilmedMatch, others: Mapping[str, Sequence[TimeSpan]]) -> list[_Cut]:
    """The match's footage, less any of the `others`, which are the other matches' rounds in each file."""
    cuts: list[_Cut] = []
    for file, played in match.rounds:
        earlier_s = (span.end_s for span in others[file] if span.start_s < played.start_s)
        later_s = (span.start_s for span in others[file] if span.start_s > played.start_s)
        free_from_s = min(max(earlier_s, default=0.0), played.start_s)
        start_s = max(played.start_s - OPENING_S, free_from_s)
        end_s = min(_end_s(played), max(min(later_s, default=math.inf), played.end_s or 0.0))
        rounds, last = [played], cuts[-1] if cuts else None
        if last and played.earlier_sunk is not None:  # a camera split the round
            cuts[-1], start_s = last._replace(span=TimeSpan(last.span.start_s, math.inf)), 0.0
        elif last and last.file == file and free_from_s <= last.rounds[-1].start_s <= played.start_s:
            start_s, rounds = cuts.pop().span.start_s, [*last.rounds, played]
        cuts.append(_Cut(file, TimeSpan(start_s, end_s), rounds))
    return cuts


def _end_s(played: FilmedRound) -> float:
    """When its result has been shown."""
    return (played.end_s or played.start_s + LONGEST_ROUND_S) + RESULT_S


def _digest(cuts: Sequence[_Cut], paths: Mapping[str, str], with_results: bool) -> str:
    """Text that changes with anything that the video shows, but not when its footage is moved."""
    footage = (paths.get(cut.file, "") for cut in cuts)
    sizes = [os.path.getsize(path) if os.path.isfile(path) else None for path in footage]
    return facts_digest([sizes, [(cut.span, cut.rounds) for cut in cuts], with_results])


def _tags(video: Path, digest: str) -> dict[str, str]:
    return {"title": video.stem, "comment": COPY_COMMENT, "description": digest}


def _own_digest(video: Path) -> str | None:
    """The digest in a video that was made here under this name. None for any other, even a renamed copy."""
    tags = read_tags(video)
    is_same_name = tags.get("title", "").casefold() == unicodedata.normalize("NFC", video.stem).casefold()
    return tags.get("description") if is_same_name and tags.get("comment") == COPY_COMMENT else None


def _text_files(video: Path) -> dict[Path, Recogniser]:
    """The paths of its subtitles and its chapters."""
    return {video.with_suffix(".vtt"): IS_SUBTITLES, video.with_suffix(".chapters.txt"): IS_CHAPTERS}


def _is_current(video: Path, digest: str) -> bool:
    return _own_digest(video) == digest and all(map(Path.exists, _text_files(video)))


def _remove_stale(folder: Path, names: set[str]) -> Iterator[Note]:
    """Remove our own files that belong to none of these videos. Gives a note for each that cannot be."""
    for path in [*folder.glob("*.mp4"), *folder.glob(TEMPORARY_GLOB)]:
        try:
            if path.match(TEMPORARY_GLOB):
                if path.stat().st_mtime < time.time() - ABANDONED_S:
                    path.unlink()
            elif unicodedata.normalize("NFC", path.name) not in names and _own_digest(path):
                _remove_text_files(path)
                path.unlink()
        except OSError as error:
            yield Note(path.name, f"It is out of date, but cannot be removed: {error.strerror or error}.")


def _remove_text_files(video: Path) -> None:
    for path, is_ours in _text_files(video).items():
        if is_ours(path):
            path.unlink()


def _write(
    video: Path,
    cuts: Sequence[_Cut],
    paths: Mapping[str, str],
    with_results: bool,
    on_progress: Callable[[float], None],
) -> None:
    """Write a video unless it is up to date, and then its text files. Raises a ScorerError or OSError."""
    if missing := [cut.file for cut in cuts if not os.path.isfile(paths.get(cut.file, ""))]:
        raise ScorerError(
            f"Its footage, {missing[0]}, is missing. Put it back, or run `crokinole batch` again."
        )
    prepare_outputs(derived={video: lambda path: bool(_own_digest(path)), **_text_files(video)})
    copy = plan_copy(((Excerpt([paths[cut.file]], cut.span), cut.rounds) for cut in cuts), with_results)
    if _own_digest(video) != (digest := _digest(cuts, paths, with_results)):
        _remove_text_files(video)  # or a run that stopped just after the video would take them for current
        render_copy(copy, video, _tags(video, digest), on_progress)
    texts = subtitles_text(copy.rounds, copy.duration_s), chapters_text(copy.chapters)
    for path, text in zip(_text_files(video), texts, strict=True):
        write_atomically(path, text.encode())
