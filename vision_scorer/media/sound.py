"""A recording's sound as stereo samples, on the clock of its frames."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import av
import numpy as np
from av.container import InputContainer

from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.stated_times import clock_may_jump
from vision_scorer.media.timing import USUAL_STEP_S, TimestampUnwrapper
from vision_scorer.media.videos import Video

SAMPLE_RATE = 48_000
JITTER_S = 0.02  # a block stamped this near the end of the one before follows it without a break

TimedSound = tuple[float, np.ndarray]  # a start in seconds, and (2, N) float32 samples at SAMPLE_RATE


class SoundReader:
    """Gives the samples of any stretch of time, going forward only. Where there are none it gives silence."""

    def __init__(self, blocks: Iterable[TimedSound]) -> None:
        self._blocks = _placed(blocks)
        self._block = next(self._blocks, None)

    def read(self, first: int, count: int) -> np.ndarray:
        """(2, `count`) samples. `first` counts samples from the recording's time 0."""
        samples, end = np.zeros((2, count), np.float32), first + count
        while self._block and self._block[0] < end:
            at, block = self._block
            low, high = max(first, at), min(end, at + block.shape[1])
            if low < high:
                samples[:, low - first : high - first] = block[:, low - at : high - at]
            if at + block.shape[1] > end:
                break
            self._block = next(self._blocks, None)
        return samples


def has_sound(video: Video) -> bool:
    """Whether it has a sound track that can be decoded."""
    with video.open_container() as container:
        return _first_track(container) is not None


def sound_around(video: Video, spans: Sequence[TimeSpan]) -> Generator[TimedSound, None, None]:
    """The first track's sound in these spans, and a little more. Damaged packets are skipped."""
    with video.open_container() as container:
        if (track := _first_track(container)) is None:
            return
        origin_s = video.zero_stamp_s
        for run in video.runs_around(container, partial(_packets, container, track), spans, origin_s):
            track.codec_context.flush_buffers()
            yield from ((stamp_s - origin_s, samples) for stamp_s, samples in _decode(track, run))


def _first_track(container: InputContainer) -> av.AudioStream | None:
    return next((track for track in container.streams.audio if track.codec_context is not None), None)


def _packets(container: InputContainer, track: av.AudioStream) -> Iterator[av.Packet]:
    """The track's packets on one clock, as far as the file can be read."""
    tick_s = float(track.time_base or 0)
    unwrapper = TimestampUnwrapper(1 / tick_s, USUAL_STEP_S) if tick_s and clock_may_jump(container) else None
    with suppress(av.FFmpegError):
        for packet in container.demux(track):
            if unwrapper and packet.pts is not None:
                packet.pts = packet.dts = packet.pts + unwrapper.shift(packet.pts)
            if packet.size:
                yield packet


def _decode(track: av.AudioStream, packets: Iterable[av.Packet]) -> Iterator[TimedSound]:
    audio_format, resampler, stamp_s = None, av.AudioResampler(), None
    for packet in packets:
        with suppress(av.FFmpegError):
            for frame in track.decode(packet):
                stamp_s = stamp_s if frame.time is None else frame.time
                if stamp_s is None:
                    continue
                if audio_format != (
                    audio_format := (frame.format.name, frame.layout.name, frame.sample_rate)
                ):
                    resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
                for converted in resampler.resample(frame):
                    yield stamp_s, converted.to_ndarray()
                    stamp_s += converted.samples / SAMPLE_RATE


def _placed(blocks: Iterable[TimedSound]) -> Iterator[tuple[int, np.ndarray]]:
    """Each block with the number of its first sample. Rounded timestamps would make clicks between them."""
    end = None
    for start_s, samples in blocks:
        at = round(start_s * SAMPLE_RATE)
        if end is not None and abs(at - end) <= JITTER_S * SAMPLE_RATE:
            at = end
        yield at, samples
        end = at + samples.shape[1]
