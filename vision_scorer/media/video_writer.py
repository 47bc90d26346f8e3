"""Write pictures and sound as an H.264 MP4, such as a copy of a video with something drawn on each frame."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av.container import OutputContainer

from vision_scorer.media.sound import SAMPLE_RATE, SoundReader, has_sound, sound_around
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.videos import open_video
from vision_scorer.system.files import atomic_path

TICK_S = Fraction(1, 90_000)
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21"}
FADE_SAMPLES = SAMPLE_RATE // 200  # 5 ms at each end of a part, as a bare cut in sound clicks
_BT709, _VIDEO_RANGE = 1, 1  # as ITU-T H.273 and FFmpeg number them

Annotator = Callable[[np.ndarray, float], np.ndarray]  # an RGB frame and its time, to the frame to write


class Mp4Writer:
    """Lays parts of a recording end to end. Times are those of the recording, whose sound it reads."""

    def __init__(
        self, file: OutputContainer, size_px: tuple[int, int], step_s: float, sound: SoundReader | None
    ) -> None:
        width, height = (max(2, side // 2 * 2) for side in size_px)  # H.264 needs even sides
        self.size_px = width, height
        self._file, self._sound = file, sound
        self._pictures = _add_video_stream(file, width, height, step_s)
        self._track = file.add_stream("aac", SAMPLE_RATE, layout="stereo") if sound else None
        self._length_s = self._shift_s = 0.0  # the shift is from the recording's times to the file's
        self._last_tick, self._samples, self._part_first_sample = -1, 0, 0

    def begin_part(self, start_s: float) -> None:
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
        while self._sound and self._track and self._samples < end:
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
    sound: SoundReader | None,
    comment: str = "",
) -> Iterator[Mp4Writer]:
    """Yield a writer whose file replaces `output` when the block ends without an error."""
    with (
        atomic_path(output) as temporary,
        av.open(f"file:{temporary}", "w", format="mp4", options={"movflags": "+faststart"}) as file,
    ):
        file.metadata.update({"comment": comment} if comment else {})
        writer = Mp4Writer(file, size_px, step_s, sound)
        yield writer
        writer.finish()


def write_annotated_video(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str],
    make_annotator: Callable[[tuple[int, int]], Annotator],
    start_s: float | None = None,
    end_s: float | None = None,
    on_progress: Callable[[float, float | None], None] | None = None,
) -> None:
    """Copy `path` to `output` as an upright H.264 MP4 with the same frame times.

    `make_annotator` is called once, with the copy's width and height.
    `on_progress` gets each frame's time and the video's length. Raises OSError.
    """
    with as_os_error(), open_video(path) as video:
        frames = video.frames(start_s, end_s)
        first = next(frames, None) or video.frame_at(start_s or 0)
        with closing(sound_around(video, [TimeSpan(first.time_s, math.inf)])) as blocks:
            sound = SoundReader(blocks) if has_sound(video) else None
            with writing_mp4(output, first.size, video.step_s, sound) as copy:
                annotate = make_annotator(copy.size_px)
                copy.begin_part(first.time_s)
                for frame in chain([first], frames):
                    copy.add_frame(annotate(frame.rgb(), frame.time_s), frame.time_s)
                    if on_progress:
                        on_progress(frame.time_s, video.duration_s)
                copy.end_part(frame.time_s + video.step_s)


@contextmanager
def as_os_error() -> Iterator[None]:
    """Raise FFmpeg's errors as OSError."""
    try:
        yield
    except av.FFmpegError as error:
        raise OSError(error.strerror or str(error)) from None


def _add_video_stream(copy: OutputContainer, width: int, height: int, step_s: float) -> av.VideoStream:
    stream = copy.add_stream("libx264", Fraction(1 / step_s).limit_denominator(1001), ENCODER_OPTIONS)
    assert isinstance(stream, av.VideoStream)
    stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
    encoder = stream.codec_context
    encoder.time_base = TICK_S
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
    encoder.color_range = _VIDEO_RANGE
    return stream
