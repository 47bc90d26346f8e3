"""Score one file, or part of one: the tasks that local and Dask workers both run. They write nothing."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2

import vision_scorer
from vision_scorer.batch.file_parts import ObservedPart, observe_part, pictures_at, score_parts
from vision_scorer.batch.sources import Source
from vision_scorer.channel.clock import clock
from vision_scorer.draw.overlay import draw_overlay
from vision_scorer.draw.panels import BANNER_PX
from vision_scorer.errors import ScorerError, UnreadableError
from vision_scorer.game.events import Event
from vision_scorer.images.photo import Photo
from vision_scorer.media.encoding import encode_thumbnail
from vision_scorer.media.photos import open_photo
from vision_scorer.media.recording_time import recording_time
from vision_scorer.results import Score, VideoScore
from vision_scorer.watching.handover import HandoverError

# About 30 kB a round, so that a weekend's pictures fit in one page.
PICTURE_WIDTH_PX, PICTURE_QUALITY = 960, 70
PROGRESS_STEP = 0.005
VIDEO_ONLY_OPTIONS = ("discs", "open_board")

OnShare = Callable[[float], None]


@dataclass(frozen=True)
class FileTask:
    """One file to score, and how."""

    source: Source
    path: str  # absolute, since a worker has a working folder of its own
    options: Mapping[str, Any]  # keyword arguments of score_photo or score_video

    @property
    def label(self) -> str:
        """Its name in a message."""
        return self.source.path


@dataclass(frozen=True)
class PartTask(FileTask):
    """One part of a long video to observe."""

    starts_s: tuple[float, ...]  # its own, then each later part's
    length_s: float

    @property
    def label(self) -> str:
        return f"{self.source.path} from {clock(self.starts_s[0])}"


@dataclass(frozen=True)
class JoinTask(FileTask):
    """A long video to referee, whose parts have been observed."""

    parts: tuple[ObservedPart, ...]


@dataclass(frozen=True)
class FileOutcome:
    """What scoring a file gave: the object that `score` or `video` prints, and a WebP of each round."""

    result: dict[str, Any]
    pictures: tuple[bytes, ...] = ()
    recorded: str | None = None  # ISO 8601, with its time zone
    duration_s: float | None = None  # of as much of a video as could be read

    @property
    def rounds(self) -> list[dict[str, Any]]:
        """The object of each round: a photo has one, and a failure none."""
        return [] if "error" in self.result else self.result.get("rounds", [self.result])

    @property
    def whole_duration_s(self) -> float | None:
        """A video's length, or None when it is cut short and its true end is unknown."""
        is_cut_short = any(warning["code"] == "cut_short" for warning in self.result.get("warnings", ()))
        return None if is_cut_short else self.duration_s


TaskOutcome = FileOutcome | ObservedPart


def make_task(source: Source, options: Mapping[str, Any]) -> FileTask:
    own = {k: v for k, v in options.items() if source.kind == "video" or k not in VIDEO_ONLY_OPTIONS}
    return FileTask(source, os.path.abspath(source.path), own)


def failure(task: FileTask, code: str, message: str) -> FileOutcome:
    return FileOutcome({"source": task.source.path, "error": {"code": code, "message": message}})


def run_task(task: FileTask, on_share: OnShare) -> TaskOutcome:
    """Do a task, calling `on_share` with the share of its footage that is done. A failure is returned."""
    cv2.setNumThreads(1)  # Dask holds the other libraries to one thread, but not this one
    try:
        if isinstance(task, PartTask):
            progress = _Progress(on_share, task.starts_s[0])
            return observe_part(
                task.path, task.options, task.starts_s, lambda at_s: progress(at_s, task.length_s)
            )
        if isinstance(task, JoinTask):
            return _score_parts(task, on_share)
        return _score_photo(task) if task.source.kind == "photo" else _score_video(task, on_share)
    except ScorerError as error:
        return failure(task, error.code, error.message)
    except Exception as error:  # a fault of ours in one file must not cost the others
        command = "score" if task.source.kind == "photo" else "video"
        return failure(
            task,
            ScorerError.code,
            f"The scorer has a bug ({type(error).__name__}: {error}). Report it with what "
            f"`CROKINOLE_DEBUG=1 crokinole {command}` prints for this file.",
        )


def _score_photo(task: FileTask) -> FileOutcome:
    photo = open_photo(task.path)
    score = vision_scorer.score_photo(photo, **task.options)
    return FileOutcome(
        score.to_dict(), (_overlay_webp(photo, score),), recording_time(task.path, task.source.kind)
    )


class _Progress:
    """Takes the time reached in footage, and now and then reports the share that is done."""

    def __init__(self, on_share: OnShare, start_s: float = 0.0) -> None:
        self._on_share, self._start_s = on_share, start_s
        self.reached_s = self._reported_share = 0.0

    def __call__(self, time_s: float, length_s: float | None) -> None:
        self.reached_s, share = time_s, (time_s - self._start_s) / length_s if length_s else 0.0
        if self._reported_share + PROGRESS_STEP < share <= 1:
            self._reported_share = share
            self._on_share(share)


def _score_video(task: FileTask, on_share: OnShare) -> FileOutcome:
    pictures, progress = [], _Progress(on_share)

    def on_event(event: Event) -> None:
        if event.kind == "round":
            pictures.append(_round_webp(event))

    scored = vision_scorer.score_video(task.path, on_event=on_event, on_progress=progress, **task.options)
    return _video_outcome(task, scored, pictures, progress.reached_s)


def _score_parts(task: JoinTask, on_share: OnShare) -> FileOutcome:
    ends: list[Event] = []

    def on_event(event: Event) -> None:
        if event.kind == "round":
            ends.append(event)

    try:
        scored = score_parts(task.path, task.options, task.parts, on_event)
    except (HandoverError, UnreadableError):  # the parts do not meet, or were stored in another form
        return _score_video(task, on_share)
    rgbs = pictures_at(task.path, [event.picture_s or 0.0 for event in ends])
    pictures = [_round_webp(replace(event, rgb=rgb)) for event, rgb in zip(ends, rgbs, strict=True)]
    return _video_outcome(task, scored, pictures, task.parts[-1].end_s)


def _video_outcome(task: FileTask, scored: VideoScore, pictures: list[bytes], end_s: float) -> FileOutcome:
    recorded = recording_time(task.path, task.source.kind)
    return FileOutcome(scored.to_dict(), tuple(pictures), recorded, round(end_s, 2))


def _round_webp(event: Event) -> bytes:
    return _overlay_webp(open_photo(event.rgb), event.score) if event.score and event.rgb is not None else b""


def _overlay_webp(photo: Photo, score: Score) -> bytes:
    """A WebP of the overlay without its banner, whose totals a roster or a correction would contradict."""
    return encode_thumbnail(draw_overlay(photo, score)[BANNER_PX:], PICTURE_WIDTH_PX, PICTURE_QUALITY)
