"""Score one file: the task that a local worker and a Dask worker both run. It writes nothing."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import cv2

import vision_scorer
from vision_scorer.batch.sources import Source
from vision_scorer.draw.overlay import draw_overlay
from vision_scorer.draw.panels import BANNER_PX
from vision_scorer.errors import ScorerError
from vision_scorer.game.events import Event
from vision_scorer.images.photo import Photo
from vision_scorer.media.encoding import encode_thumbnail
from vision_scorer.media.photos import open_photo
from vision_scorer.media.recording_time import recording_time
from vision_scorer.results import Score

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


def make_task(source: Source, options: Mapping[str, Any]) -> FileTask:
    own = {k: v for k, v in options.items() if source.kind == "video" or k not in VIDEO_ONLY_OPTIONS}
    return FileTask(source, os.path.abspath(source.path), own)


def failure(task: FileTask, code: str, message: str) -> FileOutcome:
    return FileOutcome({"source": task.source.path, "error": {"code": code, "message": message}})


def run_task(task: FileTask, on_share: OnShare) -> FileOutcome:
    """Score a file, calling `on_share` with the share of a video that is done. A failure is returned."""
    cv2.setNumThreads(1)  # Dask holds the other libraries to one thread, but not this one
    try:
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


def _score_video(task: FileTask, on_share: OnShare) -> FileOutcome:
    pictures = []
    reached_s = reported_share = 0.0

    def on_event(event: Event) -> None:
        if event.kind == "round" and event.score:
            pictures.append(b"" if event.rgb is None else _overlay_webp(open_photo(event.rgb), event.score))

    def on_progress(time_s: float, duration_s: float | None) -> None:
        nonlocal reached_s, reported_share
        reached_s = time_s
        if duration_s and reported_share + PROGRESS_STEP < time_s / duration_s <= 1:
            on_share(reported_share := time_s / duration_s)

    scored = vision_scorer.score_video(task.path, on_event=on_event, on_progress=on_progress, **task.options)
    return FileOutcome(
        scored.to_dict(), tuple(pictures), recording_time(task.path, task.source.kind), round(reached_s, 2)
    )


def _overlay_webp(photo: Photo, score: Score) -> bytes:
    """A WebP of the overlay without its banner, whose totals a roster or a correction would contradict."""
    return encode_thumbnail(draw_overlay(photo, score)[BANNER_PX:], PICTURE_WIDTH_PX, PICTURE_QUALITY)
