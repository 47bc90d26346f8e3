"""Write pictures and sound as an H.264 MP4."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING

import av
import numpy as np
from av.container import OutputContainer

from vision_scorer.media.sound import SAMPLE_RATE, SoundReader
from vision_scorer.media.spans import TimeSpan
from vision_scorer.system.files import atomic_path

if TYPE_CHECKING:
    from av.container.core import Chapter

TICK_S, CHAPTER_TICK_S = Fraction(1, 90_000), Fraction(1, 1000)
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21"}
FADE_SAMPLES = SAMPLE_RATE // 200  # 5 ms at each end of a part, as a bare cut in sound clicks
_BT709, _VIDEO_RANGE = 1, 1  # as ITU-T H.273 and FFmpeg number them


class Mp4Writer:
    """Lays parts of recordings end to end. Times are those of each part's recording, whose sound it reads."""

    def __init__(
        self, file: OutputContainer, size_px: tuple[int, int], step_s: float, has_sound: bool
    ) -> None:
        width, height = (max(2, side // 2 * 2) for side in size_px)  # H.264 needs even sides
        self.size_px = width, height
        self._file, self._sound = file, SoundReader(())
        self._pictures = _add_video_stream(file, width, height, step_s)
        self._track = file.add_stream("aac", SAMPLE_RATE, layout="stereo") if has_sound else None
        self._length_s = self._shift_s = 0.0  # the shift is from the recording's times to the file's
        self._last_tick, self._samples, self._part_first_sample = -1, 0, 0

    def begin_part(self, start_s: float, sound: SoundReader) -> None:
        self._sound = sound
        self._shift_s, self._part_first_sample = self._length_s - start_s, self._samples

    def add_frame(self, rgb: np.ndarray, time_s: float) -> None:
        """Add an RGB picture of `size_px`."""
        picture = av.VideoFrame.from_ndarray(rgb, "rgb24")
        picture = picture.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range=_VIDEO_RANGE)
        picture.pts = self._last_tick = max(self._last_tick + 1, round((time_s + self._shift_s) / TICK_S))
        picture.time_base = TICK_S
        self._file.mux(self._pictures.encode(picture))
        self._add_sound_until(time_s, ends_part=False)

    def end_part(self, end_s: float) -> None:
        self._add_sound_until(end_s, ends_part=True)
        self._length_s = end_s + self._shift_s

    def finish(self) -> None:
        self._file.mux(self._pictures.encode(None))
        if self._track:
            self._file.mux(self._track.encode(None))

    def _add_sound_until(self, time_s: float, *, ends_part: bool) -> None:
        end = round((time_s + self._shift_s) * SAMPLE_RATE)
        while self._track and self._samples < end:
            numbers = np.arange(self._samples, min(end, self._samples + SAMPLE_RATE))
            from_cut = np.minimum(numbers - self._part_first_sample, end - numbers if ends_part else math.inf)
            samples = self._sound.read(self._samples - round(self._shift_s * SAMPLE_RATE), len(numbers))
            samples *= np.minimum(from_cut / FADE_SAMPLES, 1)
            block = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            block.pts, block.time_base = self._samples, Fraction(1, SAMPLE_RATE)
            block.sample_rate = SAMPLE_RATE
            self._file.mux(self._track.encode(block))
            self._samples += len(numbers)


@contextmanager
def writing_mp4(
    output: str | os.PathLike[str],
    size_px: tuple[int, int],
    step_s: float,
    has_sound: bool,
    tags: Mapping[str, str],
    chapters: Sequence[tuple[str, TimeSpan]] = (),
) -> Iterator[Mp4Writer]:
    """Yield a writer whose file replaces `output` when the block ends without an error."""
    with (
        atomic_path(output) as temporary,
        av.open(f"file:{temporary}", "w", format="mp4", options={"movflags": "+faststart"}) as file,
    ):
        file.metadata.update(tags)
        file.set_chapters([_chapter(number, *each) for number, each in enumerate(chapters)])
        writer = Mp4Writer(file, size_px, step_s, has_sound)
        yield writer
        writer.finish()


@contextmanager
def as_os_error() -> Iterator[None]:
    """Raise FFmpeg's errors as OSError."""
    try:
        yield
    except av.FFmpegError as error:
        raise OSError(error.strerror or str(error)) from None


def _chapter(number: int, title: str, span: TimeSpan) -> "Chapter":
    start, end = (round(time_s / CHAPTER_TICK_S) for time_s in span)
    return {
        "id": number,
        "start": start,
        "end": end,
        "time_base": CHAPTER_TICK_S,
        "metadata": {"title": title},
    }


def _add_video_stream(copy: OutputContainer, width: int, height: int, step_s: float) -> av.VideoStream:
    stream = copy.add_stream("libx264", Fraction(1 / step_s).limit_denominator(1001), ENCODER_OPTIONS)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    encoder = stream.codec_context
    encoder.time_base = TICK_S
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
    encoder.color_range = _VIDEO_RANGE
    return stream
