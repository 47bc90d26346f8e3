"""Open a video file, and read its frames with their true times."""

import math
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice, takewhile
from typing import Self

import av
from av.container import InputContainer

from vision_scorer.errors import BadOptionError, TooLargeError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media.decoding import SUSPECT_PACKETS, Decoder
from vision_scorer.media.frames import FrameFactory
from vision_scorer.media.spans import MOST_HELD_BYTES, TimeSpan, packet_runs, widened
from vision_scorer.media.stated_times import (
    BARE_STREAMS,
    INDEXED_FORMATS,
    clock_may_jump,
    end_time_s,
    picture_delay_s,
    stated_end_stamp_s,
)
from vision_scorer.media.timing import USUAL_STEP_S, FrameClock, FrameSkipper, TimestampUnwrapper

MAX_FRAME_PIXELS = 8192 * 4608  # 8K
MOST_THREADS = 4  # each holds frames of its own, and more would only wait for the scorer
PIXELS_PER_THREAD = 1280 * 720  # one decodes this as fast as it is scored; sharing it costs more CPU
MISSING_END_S = 0.5  # a file that stops this far short of the length it states was cut off
SEEK_MARGIN_S = 0.5  # frames shown just before a key frame can depend on the one before it
STAMP_ROUNDING_S = 1e-6

# What cameras and editors write. Playlists and picture sequences are left out: they name other files.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,mxf,ogg,dv,nut,ivf,wtv,dhav,yuv4mpegpipe"
_SKIPPABLE_CODECS = ("h264", "hevc", "mpeg2video")
_TRANSPORT_PACKET_BYTES = (188, 192, 204)


class FrameSource(ABC):
    """Recorded frames, which can be read from any time."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None:
        """Close its files, even if `frames` was left unfinished."""

    @abstractmethod
    def frames_near(self, time_s: float, least_fps: float | None) -> Generator[Frame, None, None]:
        """Every frame from a key frame at or before `time_s`."""

    def frames(
        self, start_s: float | None = None, end_s: float | None = None, *, least_fps: float | None = None
    ) -> Generator[Frame, None, None]:
        """The frames from `start_s` to `end_s`, both included. Damage leaves a gap in their times.

        With `least_fps`, frames that no other depends on are left undecoded wherever that rate remains.
        Raises BadOptionError when the video is over before `start_s`.
        """
        first_s, last_s = start_s or 0.0, math.inf if end_s is None else end_s
        frame = None
        with closing(self.frames_near(first_s, least_fps)) as frames:
            for frame in frames:
                if frame.time_s > last_s + STAMP_ROUNDING_S:
                    return
                if frame.time_s >= first_s - STAMP_ROUNDING_S:
                    yield frame
        if frame and frame.time_s < first_s - STAMP_ROUNDING_S:
            raise BadOptionError(f"The video ends at {frame.time_s:.1f} s. Give an earlier start.")

    def frame_at(self, time_s: float) -> Frame:
        """The frame on show at `time_s`: the first before the start, and the last after the end."""
        for near_s in (time_s, 0.0):  # the last key frame of a cut-off file may be the damaged one
            shown = None
            with closing(self.frames_near(near_s, None)) as frames:
                for frame in frames:
                    if frame.time_s > time_s + STAMP_ROUNDING_S:
                        return shown or frame
                    shown = frame
            if shown:
                return shown
        raise UnreadableError(f"The video cannot be decoded at {time_s:.1f} s. Copy it again.")


class Video(FrameSource):
    """An opened video file. Times are a player's: seconds from the start of its picture or sound.

    `start_s` is the time of the first frame, and `duration_s` that of the end as the file states it, or None.
    `cut_short` says whether the file breaks off early or is damaged from some point on, and is known once
    `frames` has run to its end. `step_s` is the usual time between frames. `zero_stamp_s` is the stated
    timestamp of time 0. As a later piece of a recording, its first `overlap_s` go with the piece before.
    """

    def __init__(self, path: str | os.PathLike[str], most_threads: int = MOST_THREADS) -> None:
        self.name, self._most_threads = os.fspath(path), most_threads
        self.cut_short = False
        self._path = os.path.abspath(self.name)
        self._readers: set[InputContainer] = set()
        _check_is_file(self._path)
        with self.open_container() as container:
            stream = picture_stream(container)
            self._format = container.format.name.split(",")[0]
            self.step_s = frame_step_s(stream)
            self._stated_end_s = stated_end_stamp_s(container, stream) if self._format != "mpegts" else None
            first = list(islice(self._decode(stream, self._packets(container, stream), None), 2))
            if len(first) < 2:
                raise UnreadableError(
                    "The file holds one picture, not a video. Score a photo with `crokinole score`."
                    if first
                    else "The video has no frame that can be decoded. Copy it again, or convert it to MP4."
                )
            self._set_clock(container, stream, stamp_s(first[0], stream))
            self._can_skip = stream.codec_context.name in _SKIPPABLE_CODECS and not first[0].interlaced_frame
        self.cut_short = False

    def _set_clock(self, container: InputContainer, stream: av.VideoStream, first_s: float | None) -> None:
        """Find time 0 from the stated starts and from `first_s`, the first decoded frame's timestamp."""
        delay_s = picture_delay_s(container, stream)
        stated_s = float((stream.start_time or 0) * (stream.time_base or 0))
        self.start_s, self.zero_stamp_s = delay_s, stated_s - delay_s
        if self._format != "avi" and first_s is not None and stream.start_time is not None:
            self.start_s += max(0.0, first_s - stated_s)  # it begins between key frames
        self._origin_s = None if first_s is None else first_s - self.start_s
        # A stream is split wherever a file is full, and carries its sound and its picture out of step.
        self.overlap_s = delay_s if clock_may_jump(container) else 0.0
        self.duration_s = end_time_s(container, stream)

    def close(self) -> None:
        while self._readers:
            self._readers.pop().close()

    def frames_near(self, time_s: float, least_fps: float | None) -> Generator[Frame, None, None]:
        container = self.open_container()
        self._readers.add(container)
        try:
            stream = _threaded_picture_stream(container, self._most_threads)
            tick_s = float(stream.time_base or 0)
            packets, awaits_stamp = self._packets(container, stream), False
            if time_s > SEEK_MARGIN_S and self._origin_s is not None and tick_s:
                ticks = int((self._origin_s + min(time_s, 1e9) - SEEK_MARGIN_S) / tick_s)
                if self._format in INDEXED_FORMATS and not self._seek(container, stream, ticks):
                    self._seek(container, stream, 0)
                packets, awaits_stamp = _from_key_frame(packets, ticks), True
            skipper = FrameSkipper(least_fps) if least_fps and self._can_skip else None
            clock, make = FrameClock(self.step_s, self._origin_s), FrameFactory(pixel_aspect(stream))
            for decoded in self._decode(stream, packets, skipper):
                stamp = stamp_s(decoded, stream)
                awaits_stamp = (
                    awaits_stamp and stamp is None
                )  # after a jump, only a timestamp says where we are
                if not awaits_stamp:
                    yield make(decoded, clock.time_s(stamp))
            if awaits_stamp:  # the last frames of an AVI have none
                yield from self.frames_near(0.0, least_fps)
        finally:
            self._readers.discard(container)
            container.close()

    def frames_around(self, spans: Sequence[TimeSpan]) -> Generator[Frame, None, None]:
        """In order, the frames on show during these spans, and a few on each side of them."""
        with self.open_container() as container:
            stream, last_s = _threaded_picture_stream(container, self._most_threads), -math.inf
            packets, make = partial(self._packets, container, stream), FrameFactory(pixel_aspect(stream))
            for run in self.runs_around(container, packets, spans, self._origin_s):
                stream.codec_context.flush_buffers()
                clock, is_placed = FrameClock(self.step_s, self._origin_s), self._origin_s is None
                for decoded in self._decode(stream, run, None):
                    stamp = stamp_s(decoded, stream)
                    is_placed |= stamp is not None
                    if is_placed and (time_s := clock.time_s(stamp)) > last_s:
                        yield make(decoded, last_s := time_s)

    def runs_around(
        self,
        container: InputContainer,
        packets: Callable[[], Iterator[av.Packet]],
        spans: Sequence[TimeSpan],
        origin_s: float | None,
    ) -> Iterator[Iterator[av.Packet]]:
        """Runs of one stream's packets that cover these spans. `origin_s` is its timestamp at time 0.

        `packets` reads on from where the container stands. A file with no index is read through once.
        """
        stamped = widened(spans, SEEK_MARGIN_S, origin_s or 0.0)
        if origin_s is None:
            yield packets()
        elif self._format not in INDEXED_FORMATS:
            yield from packet_runs(packets(), stamped)
        else:
            stream = picture_stream(container)
            for span in stamped:
                ticks = int(span.start_s / (stream.time_base or 1))
                if span.start_s > origin_s + self.start_s and not self._seek(container, stream, ticks):
                    self._seek(container, stream, 0)
                yield from packet_runs(packets(), [span])

    @staticmethod
    def _seek(container: InputContainer, stream: av.VideoStream, ticks: int) -> bool:
        """Whether there is a key frame to go to. In a cut-off file the index promises some that are gone."""
        try:
            container.seek(ticks, stream=stream)
            found = next(container.demux(stream)).size > 0
            container.seek(ticks, stream=stream)
        except av.FFmpegError:
            return False
        return found

    def open_container(self) -> InputContainer:
        """The file, opened afresh. The caller closes it."""
        options = {"protocol_whitelist": "file", "format_whitelist": f"{CONTAINERS},{BARE_STREAMS}"}
        try:
            return av.open(f"file:{self._path}", container_options=options, metadata_errors="replace")
        except PermissionError:
            raise UnreadableError("The file may not be read. Check its permissions.") from None
        except (av.FFmpegError, OSError):
            raise UnreadableError(_open_failure_message(self._path)) from None

    def _packets(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
        """The stream's packets on one clock. At their end, judges whether the file was cut short."""
        tick_s = float(stream.time_base or 0)
        unwrapper = (
            TimestampUnwrapper(1 / tick_s, self.step_s) if tick_s and clock_may_jump(container) else None
        )
        ticks_s = {each.index: float(each.time_base or 0) for each in container.streams}
        reached_s = -math.inf  # by any stream: sound often outlasts the picture
        broken = False
        # A packet that is marked as damaged waits here with the next few, to see whether the clock jumps:
        # the mark then means only that two recordings were joined. The newest packet always waits.
        held: list[av.Packet] = []
        shift = 0
        try:
            for packet in container.demux():
                if not packet.size:
                    continue
                pts = packet.pts
                ticks = pts if packet.dts is None else packet.dts
                if ticks is not None and (packet_tick_s := ticks_s.get(packet.stream_index)):
                    end_ticks = max(ticks, pts or ticks) + (packet.duration or 0)
                    reached_s = max(reached_s, end_ticks * packet_tick_s)
                if packet.stream_index != stream.index:
                    continue
                # AVI stores no presentation times, and FFmpeg's guesses are out of order.
                if self._format == "avi":
                    packet.pts = pts = None
                if unwrapper and ticks is not None:
                    old_shift, shift = shift, unwrapper.shift(ticks)
                    packet.pts = None if pts is None else pts + shift
                    packet.dts = None if packet.dts is None else packet.dts + shift
                    for earlier in held if shift != old_shift else ():
                        earlier.is_corrupt = False
                broken = packet.is_corrupt
                held.append(packet)
                while len(held) > 1 and (len(held) >= SUSPECT_PACKETS or not held[0].is_corrupt):
                    yield held.pop(0)
        except (av.FFmpegError, OSError):
            broken = True
        self.cut_short = broken or self._stops_early(reached_s)
        # A damaged last packet is left out: a decoder with threads only sometimes marks its frame as damaged.
        if self.cut_short and self._format == "mpegts":  # it need not state its packets' sizes, so marks none
            held = held[:-1]
        yield from takewhile(lambda packet: not packet.is_corrupt, held)

    def _stops_early(self, reached_s: float) -> bool:
        if self._format == "mpegts":  # it states no length, but is made of equal blocks
            return all(os.path.getsize(self._path) % size for size in _TRANSPORT_PACKET_BYTES)
        if self._stated_end_s is None or reached_s == -math.inf:
            return False
        return reached_s < self._stated_end_s - max(MISSING_END_S, 2 * self.step_s)

    def _decode(
        self, stream: av.VideoStream, packets: Iterator[av.Packet], skipper: FrameSkipper | None
    ) -> Iterator[av.VideoFrame]:
        decoder, context, tick_s = Decoder(stream), stream.codec_context, float(stream.time_base or 0)
        for packet in packets:
            if skipper:
                skip = packet.pts is not None and skipper.may_skip(packet.pts * tick_s)
                context.skip_frame = "NONREF" if skip else "DEFAULT"
            yield from decoder.decode(packet)
        yield from decoder.drain()
        self.cut_short |= decoder.packets_since_damage * self.step_s > MISSING_END_S


def open_video(path: str | os.PathLike[str], most_threads: int = MOST_THREADS) -> Video:
    """Open a local video file. Raises UnreadableError for anything else, and TooLargeError beyond 8K."""
    return Video(path, most_threads)


def picture_stream(container: InputContainer) -> av.VideoStream:
    """The largest moving picture in `container`, set to decode no frame beyond the limit."""
    streams = [
        stream
        for stream in container.streams.video
        if not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not streams:
        raise UnreadableError("There is no video in it, only sound or data. Give a recording of the board.")
    decodable = [stream for stream in streams if stream.codec_context is not None]
    if not decodable:
        raise UnreadableError("The video's codec is not one that can be read. Convert it to H.264.")
    stream = max(decodable, key=lambda stream: stream.width * stream.height)
    if stream.width * stream.height > MAX_FRAME_PIXELS:
        raise TooLargeError(f"The video is {stream.width} x {stream.height} pixels. Make it 8K or smaller.")
    stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
    return stream


def _threaded_picture_stream(container: InputContainer, most_threads: int) -> av.VideoStream:
    stream = picture_stream(container)
    stream.thread_type = "AUTO"
    useful_count = math.ceil(stream.width * stream.height / PIXELS_PER_THREAD)
    stream.thread_count = min(useful_count or 1, most_threads, os.cpu_count() or 1)
    return stream


def frame_step_s(stream: av.VideoStream) -> float:
    """The usual time between frames, for those that carry no timestamp."""
    rate = stream.guessed_rate or stream.average_rate
    return float(1 / rate) if rate and 0.1 <= rate <= 1000 else USUAL_STEP_S


def pixel_aspect(stream: av.VideoStream) -> float | None:
    ratio = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio
    return float(ratio) if ratio else None


def stamp_s(decoded: av.VideoFrame, stream: av.VideoStream) -> float | None:
    ticks, tick = decoded.best_effort_timestamp, stream.time_base
    return ticks * tick.numerator / tick.denominator if ticks is not None and tick else None


def _from_key_frame(packets: Iterator[av.Packet], ticks: int) -> Iterator[av.Packet]:
    """Drop, undecoded, the packets before the last key frame that is stamped no later than `ticks`."""
    held: list[av.Packet] = []
    held_bytes = 0
    for packet in packets:
        stamp = packet.dts if packet.pts is None else packet.pts
        if packet.is_keyframe and stamp is not None and stamp <= ticks:
            held, held_bytes = [], 0
        held.append(packet)
        held_bytes += packet.size
        if (stamp is not None and stamp > ticks) or held_bytes > MOST_HELD_BYTES:
            break
    yield from held
    held.clear()
    yield from packets


def _check_is_file(path: str) -> None:
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        raise UnreadableError("There is no such file, or it may not be read. Check the path.") from None
    if not stat.S_ISREG(facts.st_mode):
        raise UnreadableError("This is a folder or a device, not a video file. Give the path of a recording.")
    if not facts.st_size:
        raise UnreadableError("The file is empty. Copy it from the camera again.")


def _open_failure_message(path: str) -> str:
    with open(path, "rb") as file:
        is_mp4 = file.read(8)[4:] == b"ftyp"
    if is_mp4:
        return (
            "The file has lost its index, as when a recording or a copy is interrupted, and none of it can "
            "be read. Copy it again, or mend it with a video repair program."
        )
    return "The file is not a video. Give a recording, such as an MP4; score a photo with `crokinole score`."
