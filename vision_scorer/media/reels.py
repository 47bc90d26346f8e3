"""Cut stretches out of a recording, with their sound, into one MP4 or into one each."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from vision_scorer.errors import ScorerError
from vision_scorer.images.frames import Frame
from vision_scorer.media.recordings import open_recording
from vision_scorer.media.sound import SoundReader
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.video_writer import Mp4Writer, as_os_error, writing_mp4
from vision_scorer.media.videos import open_video

COMMENT = "Highlights cut by crokinole"  # in the file, which tells a reel from footage


def write_reels(
    paths: Sequence[str | os.PathLike[str]],
    reels: Mapping[Path, Sequence[TimeSpan]],
    long_side_px: int | None = None,
) -> None:
    """Write each named file as an upright H.264 MP4 of its spans, one after another.

    `paths` are the pieces of one recording. All the spans, from the first file's to the last's, are in order.
    Only they are decoded, each from the key frame before it. A picture larger than `long_side_px` is shrunk.
    Raises OSError or a ScorerError, and leaves every file whole or as it was.
    """
    spans = [span for own in reels.values() for span in own]
    with (
        as_os_error(),
        open_recording(paths) as recording,
        closing(recording.frames_around(spans)) as frames,
        closing(recording.sound_around(spans)) as blocks,
    ):
        pictures = _FrameReader(frames, recording.step_s)
        sound = SoundReader(blocks) if recording.has_sound() else None
        width, height = pictures.size_px
        scale = min(1, long_side_px / max(width, height)) if long_side_px else 1
        size_px = round(width * scale), round(height * scale)
        for output, own in reels.items():
            with writing_mp4(output, size_px, recording.step_s, sound, COMMENT) as reel:
                for span in own:
                    pictures.copy(span, reel)


def is_reel(path: Path) -> bool:
    """Whether `write_reels` made this file."""
    try:
        with open_video(path) as video, video.open_container() as container:
            return container.metadata.get("comment") == COMMENT
    except ScorerError:
        return False


class _FrameReader:
    """Goes forward through frames, and knows the one on show."""

    def __init__(self, frames: Iterator[Frame], step_s: float) -> None:
        first = next(frames, None)
        if first is None:
            raise OSError("the footage cannot be decoded there")
        self._frames, self._step_s = frames, step_s
        self._shown, self._coming = first, next(frames, None)
        self.size_px = first.size

    def copy(self, span: TimeSpan, reel: Mp4Writer) -> None:
        """Add the span to the reel. Each end moves back by up to a frame, so that no frame is cut in two."""
        for _ in self._until(span.start_s):
            pass
        is_recent = span.start_s - self._step_s < self._shown.time_s <= span.start_s
        start_s = self._shown.time_s if is_recent else span.start_s
        reel.begin_part(start_s)
        reel.add_frame(_fitted(self._shown.rgb(), reel.size_px), start_s)
        for frame in self._until(span.end_s - self._step_s):
            reel.add_frame(_fitted(frame.rgb(), reel.size_px), frame.time_s)
        end_s = max(self._shown.time_s, start_s) + self._step_s
        if self._coming and end_s < span.end_s - self._step_s:  # a still picture can last a long time
            reel.add_frame(_fitted(self._shown.rgb(), reel.size_px), span.end_s - self._step_s)
            end_s = span.end_s
        reel.end_part(end_s)

    def _until(self, time_s: float) -> Iterator[Frame]:
        while self._coming and self._coming.time_s <= time_s:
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
