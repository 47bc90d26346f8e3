"""Write a copy of a video with something drawn on each frame, and its sound."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from vision_scorer.files import atomic_path
from vision_scorer.media.timing import USUAL_STEP_S, TimestampUnwrapper
from vision_scorer.media.videos import clock_may_jump, frame_step_s, open_video, picture_stream

TICK_S = Fraction(1, 90_000)
ENCODER_OPTIONS = {"preset": "veryfast", "crf": "21"}
SAMPLE_RATE = 48_000
_BT709, _VIDEO_RANGE = 1, 1  # as ITU-T H.273 and FFmpeg number them

Annotator = Callable[[np.ndarray, float], np.ndarray]  # an RGB frame and its time, to the frame to write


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
    with (
        _as_os_error(),
        open_video(path) as video,
        av.open(f"file:{os.path.abspath(path)}", metadata_errors="replace") as source,
        atomic_path(output) as temporary,
        av.open(f"file:{temporary}", "w", format="mp4", options={"movflags": "+faststart"}) as copy,
    ):
        frames = video.frames(start_s, end_s)
        first = next(frames, None) or video.frame_at(start_s or 0)
        width, height = (max(2, side // 2 * 2) for side in first.size)  # H.264 needs even sides
        stream = _add_video_stream(copy, width, height, frame_step_s(picture_stream(source)))
        audio = _AudioCopier(source, copy, first.time_s)
        annotate, last_tick = make_annotator((width, height)), -1
        for frame in chain([first], frames):
            picture = av.VideoFrame.from_ndarray(annotate(frame.rgb(), frame.time_s), "rgb24")
            picture = picture.reformat(
                format="yuv420p", dst_colorspace="ITU709", dst_color_range=_VIDEO_RANGE
            )
            picture.pts = last_tick = max(last_tick + 1, round((frame.time_s - first.time_s) / TICK_S))
            picture.time_base = TICK_S
            copy.mux(stream.encode(picture))
            audio.copy_until(frame.time_s - first.time_s)
            if on_progress:
                on_progress(frame.time_s, video.duration_s)
        copy.mux(stream.encode(None))
        audio.finish()


@contextmanager
def _as_os_error() -> Iterator[None]:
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


class _AudioCopier:
    """The first sound track that can be decoded, as stereo AAC, from the copy's first frame on."""

    def __init__(self, source: InputContainer, copy: OutputContainer, first_s: float) -> None:
        self._copy, self._samples = copy, 0
        track = next((track for track in source.streams.audio if track.codec_context is not None), None)
        self._stream = copy.add_stream("aac", SAMPLE_RATE, layout="stereo") if track else None
        picture = picture_stream(source)
        origin_s = float((picture.start_time or 0) * (picture.time_base or 0)) + first_s
        self._frames = _decode_audio(source, track, origin_s) if track else iter(())

    def copy_until(self, time_s: float) -> None:
        while self._stream and self._samples < time_s * SAMPLE_RATE and (timed := next(self._frames, None)):
            at_s, frame = timed
            frame.pts = max(self._samples, round(at_s * SAMPLE_RATE))
            frame.time_base = Fraction(1, SAMPLE_RATE)
            self._samples = frame.pts + frame.samples
            self._copy.mux(self._stream.encode(frame))

    def finish(self) -> None:
        if self._stream:
            self._copy.mux(self._stream.encode(None))


def _decode_audio(
    source: InputContainer, track: av.AudioStream, origin_s: float
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Yield (time in the copy, stereo frame at SAMPLE_RATE). Damaged packets are skipped."""
    audio_format, resampler, at_s = None, av.AudioResampler(), -math.inf
    unwrapper = TimestampUnwrapper(SAMPLE_RATE, USUAL_STEP_S) if clock_may_jump(source) else None
    with suppress(av.FFmpegError):
        for packet in source.demux(track):
            with suppress(av.FFmpegError):
                for frame in track.decode(packet):
                    if frame.time is not None:
                        shift = unwrapper.shift(round(frame.time * SAMPLE_RATE)) if unwrapper else 0
                        at_s = frame.time + shift / SAMPLE_RATE - origin_s
                    if at_s < 0:
                        continue
                    if audio_format != (
                        audio_format := (frame.format.name, frame.layout.name, frame.sample_rate)
                    ):
                        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
                    yield from ((at_s, converted) for converted in resampler.resample(frame))
