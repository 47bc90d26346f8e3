"""Cut stretches out of recordings, with their sound, into MP4s: as they are, or drawn on."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

import vision_scorer
from vision_scorer.images.frames import Frame
from vision_scorer.media.recordings import SplitRecording, open_recording
from vision_scorer.media.sound import SoundReader
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.video_writer import Mp4Writer, as_os_error, writing_mp4
from vision_scorer.media.videos import STAMP_ROUNDING_S

# A file's comment tells what was made here from footage.
REEL_COMMENT, COPY_COMMENT = "Highlights cut by crokinole", "Scored by crokinole"

Annotator = Callable[[np.ndarray, float], np.ndarray]  # an RGB frame and its time, to the frame to write


class Excerpt(NamedTuple):
    """A stretch of the recording whose pieces are at `paths`."""

    paths: Sequence[str]
    span: TimeSpan

    def within_footage(self) -> "Excerpt":
        """The same, ending no later than its recording does. Raises a ScorerError."""
        with open_recording(self.paths) as recording:
            start_s, step_s = self.span.start_s, recording.step_s
            end_s = min(self.span.end_s, recording.frame_at(self.span.end_s).time_s + step_s)
        return Excerpt(self.paths, TimeSpan(min(start_s, end_s - step_s), end_s))


def write_reels(
    paths: Sequence[str | os.PathLike[str]],
    reels: Mapping[Path, Sequence[TimeSpan]],
    long_side_px: int | None = None,
    on_frame: Callable[[], None] = lambda: None,
) -> None:
    """Write each named file as an upright H.264 MP4 of its spans, one after another.

    `paths` are the pieces of one recording. All the spans, from the first file's to the last's, are in order.
    Only they are decoded, each from the key frame before it. A picture larger than `long_side_px` is shrunk.
    A file that is already that reel is left. Raises OSError, a ScorerError or what `on_frame` raises to stop
    it, and leaves every file whole or as it was.
    """

    def unchanged(rgb: np.ndarray, _time_s: float) -> np.ndarray:
        on_frame()
        return rgb

    recording = open_recording(paths)  # first, as it says what is wrong with a file
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)]
    digests = {output: facts_digest([stamps, own, long_side_px]) for output, own in reels.items()}
    left = {path: own for path, own in reels.items() if read_tags(path).get("description") != digests[path]}
    if not left:
        return
    spans = [span for own in left.values() for span in own]
    with as_os_error(), recording, _reading(recording, spans) as reader:
        width, height = reader.size_px
        scale = min(1, long_side_px / max(width, height)) if long_side_px else 1
        size_px, has_sound = (round(width * scale), round(height * scale)), recording.has_sound()
        for output, own in left.items():
            tags = {"comment": REEL_COMMENT, "description": digests[output]}
            with writing_mp4(output, size_px, recording.step_s, has_sound, tags) as reel:
                for span in own:
                    reader.copy(span, reel, unchanged)


def write_copy(
    excerpts: Sequence[Excerpt],
    output: str | os.PathLike[str],
    annotate: Annotator,
    tags: Mapping[str, str],
    chapters: Sequence[tuple[int, str]] = (),
    on_progress: Callable[[float], None] | None = None,
) -> None:
    """Write these excerpts, which lie `within_footage`, as one upright H.264 MP4 of the first one's size.

    The times that `annotate` gets, and the start of each chapter before its title, are the copy's.
    `on_progress` gets the share that is done. Raises as `write_reels` does.
    """
    duration_s = sum(excerpt.span.length_s for excerpt in excerpts)
    bounds_s = pairwise([*(start_s for start_s, _ in chapters), duration_s])
    titled = [(title, TimeSpan(*own)) for (_, title), own in zip(chapters, bounds_s, strict=True)]

    def draw(shift_s: float, rgb: np.ndarray, time_s: float) -> np.ndarray:
        if on_progress:
            on_progress(max(0.0, time_s + shift_s) / duration_s)
        return annotate(rgb, max(0.0, time_s + shift_s))

    with as_os_error(), ExitStack() as opened:
        recordings = [opened.enter_context(open_recording(excerpt.paths)) for excerpt in excerpts]
        has_sound, done_s = any(each.has_sound() for each in recordings), 0.0
        copy: Mp4Writer | None = None
        for recording, (_, span) in zip(recordings, excerpts, strict=True):
            with _reading(recording, [span]) as reader:
                copy = copy or opened.enter_context(
                    writing_mp4(output, reader.size_px, recording.step_s, has_sound, tags, titled)
                )
                reader.copy(span, copy, partial(draw, done_s - span.start_s))
            done_s += span.length_s


def facts_digest(facts: object) -> str:
    """Text for a video's `description` tag. It changes with the `facts` that the video is made from."""
    return hashlib.sha256(ascii((vision_scorer.__version__, facts)).encode()).hexdigest()


def read_tags(path: str | os.PathLike[str]) -> dict[str, str]:
    """An MP4's tags, such as its `comment`. Any other file has none."""
    if not os.path.isfile(path):  # opening a pipe would block
        return {}
    try:
        with av.open(f"file:{os.path.abspath(path)}", format="mp4", metadata_errors="replace") as file:
            return dict(file.metadata)
    except (av.FFmpegError, OSError):
        return {}


def is_reel(path: Path) -> bool:
    """Whether `write_reels` made this file."""
    return read_tags(path).get("comment") == REEL_COMMENT


def is_published(path: str) -> bool:
    """Whether this is a reel or a scored copy, and so shows play that other footage does."""
    return path.lower().endswith(".mp4") and read_tags(path).get("comment") in (REEL_COMMENT, COPY_COMMENT)


@contextmanager
def _reading(recording: SplitRecording, spans: Sequence[TimeSpan]) -> Iterator["_Reader"]:
    with closing(recording.frames_around(spans)) as frames, closing(recording.sound_around(spans)) as blocks:
        yield _Reader(frames, SoundReader(blocks), recording.step_s)


class _Reader:
    """Goes forward through frames and their sound, and knows the frame on show."""

    def __init__(self, frames: Iterator[Frame], sound: SoundReader, step_s: float) -> None:
        first = next(frames, None)
        if first is None:
            raise OSError("the footage cannot be decoded there")
        self._frames, self._sound, self._step_s = frames, sound, step_s
        self._shown, self._coming = first, next(frames, None)
        self.size_px = first.size

    def copy(self, span: TimeSpan, writer: Mp4Writer, annotate: Annotator) -> None:
        """Write the span. Each end moves back by up to a frame, so that no frame is cut in two."""

        def write_shown(time_s: float) -> None:
            writer.add_frame(_fitted(annotate(self._shown.rgb(), time_s), writer.size_px), time_s)

        for _ in self._until(span.start_s):
            pass
        is_recent = span.start_s - self._step_s < self._shown.time_s <= span.start_s + STAMP_ROUNDING_S
        start_s = self._shown.time_s if is_recent else span.start_s
        writer.begin_part(start_s, self._sound)
        write_shown(start_s)
        for frame in self._until(span.end_s - self._step_s):
            write_shown(frame.time_s)
        end_s = max(self._shown.time_s, start_s) + self._step_s
        if self._coming and end_s < span.end_s - self._step_s:  # a still picture can last a long time
            write_shown(span.end_s - self._step_s)
            end_s = span.end_s
        writer.end_part(end_s)

    def _until(self, time_s: float) -> Iterator[Frame]:
        while self._coming and self._coming.time_s <= time_s + STAMP_ROUNDING_S:
            self._shown, self._coming = self._coming, next(self._frames, None)
            yield self._shown


def _fitted(rgb: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """The picture at this width and height. One of another shape, from another piece, gets black bars."""
    (width, height), (own_height, own_width) = size_px, rgb.shape[:2]
    if 0 <= own_width - width <= 1 and 0 <= own_height - height <= 1:
        return rgb[:height, :width]
    scale = min(width / own_width, height / own_height)
    across, down = (max(1, round(side * scale)) for side in (own_width, own_height))
    left, top = (width - across) // 2, (height - down) // 2
    fitted = np.zeros((height, width, 3), np.uint8)
    fitted[top : top + down, left : left + across] = cv2.resize(
        rgb, (across, down), interpolation=cv2.INTER_AREA
    )
    return fitted
