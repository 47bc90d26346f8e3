"""Write one recording's chapters, subtitles, reel and clips."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vision_scorer.channel import chapters
from vision_scorer.channel.clock import name_clock
from vision_scorer.channel.highlights import Highlight, highlights
from vision_scorer.channel.rounds import FilmedRound
from vision_scorer.channel.subtitles import subtitles_text
from vision_scorer.media.reels import write_reels
from vision_scorer.media.spans import TimeSpan
from vision_scorer.system.files import write_atomically, write_errors
from vision_scorer.system.plurals import counted

LONGEST_STEM = 50  # characters, which keeps a clip's name within 255 bytes
NO_ROUNDS = "No round was found"
TOO_SHORT = (
    f"YouTube needs {chapters.LEAST_CHAPTERS} chapters of at least {chapters.LEAST_LENGTH_S} seconds, "
    "and there is too little play for that"
)
NO_HIGHLIGHTS = "No 20 or multiple take-out was seen"


@dataclass(frozen=True)
class ChannelFiles:
    """Where each output goes. None is one that is not wanted."""

    chapters: Path | None = None
    subtitles: Path | None = None
    reel: Path | None = None
    clips: Path | None = None  # a folder
    with_results: bool = True  # in the chapters' titles
    match_videos: bool = False  # a batch's; they belong to no one recording

    @property
    def wants_any(self) -> bool:
        return bool(self.chapters or self.subtitles or self.reel or self.clips)

    def within(self, folder: Path) -> "ChannelFiles":
        """The same outputs, with their paths taken from `folder`."""
        paths: dict[str, Any] = {name: folder / at for name, at in vars(self).items() if isinstance(at, Path)}
        return replace(self, **paths)

    def earlier_clips(self, source: str) -> list[Path]:
        """The files that are named as a clip of this recording would be."""
        stem = re.escape(Path(source).stem[:LONGEST_STEM])
        name = re.compile(rf"{stem}-\d+h\d\dm\d\ds-(twenty|take-out|-and-)+\.mp4", re.IGNORECASE)
        return [path for path in self.clips.glob("*") if name.fullmatch(path.name)] if self.clips else []


@dataclass(frozen=True)
class ScoredRecording:
    """Footage and its rounds. `start_s` and `end_s` limit the part that was watched."""

    paths: Sequence[str]  # of its pieces
    rounds: Sequence[FilmedRound]
    duration_s: float | None
    start_s: float | None = None
    end_s: float | None = None


def write_channel_files(
    recording: ScoredRecording,
    files: ChannelFiles,
    report: Callable[[str], None],
    on_frame: Callable[[], None] = lambda: None,
) -> list[Path]:
    """Write the files that are wanted and would not be empty, and return their paths. Raises a ScorerError.

    `report` gets a sentence about each, written or not. `on_frame` is that of `write_reels`.
    """
    written: list[Path] = []

    def skip(path: Path, reason: str) -> None:
        report(f"{reason}, so nothing was written to {path}.")

    @contextmanager
    def writing(path: Path, made: Sequence[Path], what: str) -> Iterator[None]:
        with write_errors(path):
            made[0].parent.mkdir(parents=True, exist_ok=True)
            yield
        written.extend(made)
        report(f"Wrote {what} to {path}.")

    def save(path: Path, text: str, what: str) -> None:
        with writing(path, [path], what):
            write_atomically(path, text.encode())

    def cut(path: Path, reels: dict[Path, list[TimeSpan]], what: str) -> None:
        with writing(path, [*reels], what):
            write_reels(recording.paths, reels, on_frame=on_frame)

    if files.chapters:
        listed = chapters.chapters(recording.rounds, recording.duration_s, files.with_results)
        if text := chapters.chapters_text(listed):
            save(files.chapters, text, f"{len(listed)} chapters")
        else:
            skip(files.chapters, TOO_SHORT if recording.rounds else NO_ROUNDS)
        if len(text.encode()) > chapters.MOST_DESCRIPTION_BYTES:
            report(f"A YouTube description holds {chapters.MOST_DESCRIPTION_BYTES} bytes. Shorten that list.")
    if files.subtitles and recording.rounds:
        save(files.subtitles, subtitles_text(recording.rounds, recording.duration_s), "the running score")
    elif files.subtitles:
        skip(files.subtitles, NO_ROUNDS)
    found = highlights(recording.rounds, recording.start_s, recording.end_s)
    spans = [TimeSpan(each.start_s, each.end_s) for each in found]
    for path in filter(None, () if found else (files.reel, files.clips)):
        skip(path, NO_HIGHLIGHTS)
    if files.reel and found:
        length_s = sum(span.length_s for span in spans)
        cut(files.reel, {files.reel: spans}, f"about {length_s:.0f} seconds of highlights")
    if files.clips and found:
        names = (_clip_name(recording.paths[0], each) for each in found)
        clips = {files.clips / name: [span] for name, span in zip(names, spans, strict=True)}
        cut(files.clips, clips, counted(len(clips), "clip"))
    return written


def _clip_name(source: str, highlight: Highlight) -> str:
    """Such as `final-00h12m05s-twenty.mp4`, which sorts by its start in the footage."""
    start = name_clock(highlight.start_s)
    return f"{Path(source).stem[:LONGEST_STEM]}-{start}-{'-and-'.join(sorted(highlight.kinds))}.mp4"
