"""A live source of frames: a camera, a network stream, or a file played at real speed."""

import math
import os
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Literal

import av
import av.logging
from av.container import InputContainer

from vision_scorer.errors import ScorerError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media import videos
from vision_scorer.media.addresses import STREAM_SCHEMES, public_name, scheme_of
from vision_scorer.media.decoding import Decoder
from vision_scorer.media.devices import Capture, ChosenCamera, find_camera
from vision_scorer.media.frame_rate import MAX_BEHIND_S, DecodingBacklog, FrameQueue, FrameRate
from vision_scorer.media.frames import FrameFactory
from vision_scorer.media.timing import LEAST_STEP_S, MIN_FPS, LiveClock

FeedState = Literal["live", "reconnecting", "ended"]

STALL_S = 5.0  # a source that sends nothing for this long is opened again
CONNECT_STALLS = 3  # stalls to wait for a connection or a picture: key frames can be 10 s apart
RETRY_WAITS_S = (0.25, 0.5, 1.0, 2.0)  # the last repeats for ever
POLL_S = 0.005  # macOS cameras answer "not yet" instead of waiting
WAKE_S = 0.25  # on Windows, Ctrl-C cannot break a wait
SEEK_EVERY_S = 0.5  # while a file that is played late waits for a key frame
CLOSE_WAIT_S = 1.0  # a reader stuck on a dead connection is left to time out by itself

_STREAM_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,rtp,udp,crypto",  # a playlist may name no local file
    "format_whitelist": f"rtsp,mpjpeg,hls,aac,{videos.CONTAINERS},{videos.BARE_STREAMS}",
    "rtsp_flags": "prefer_tcp",  # UDP loses parts of frames on Wi-Fi
    "analyzeduration": "1000000",  # microseconds; FFmpeg's own five seconds would delay each reconnection
}


class Feed:
    """A source that is being read on a thread of its own, which never gets more than seconds ahead.

    Iterate over it, or call `read`. Times are seconds since it opened, and rise across reconnections.
    `name` and `problem`, the reason for the last drop, never hold a password. `is_recording` says that the
    source is a file, here or on a web server, which plays once.
    """

    def __init__(self, source: str, stall_s: float) -> None:
        self.name = public_name(source)
        self.problem: str | None = None
        self.rate = FrameRate()
        self._source, self._stall_s = source, stall_s
        self._started_s = time.monotonic()
        self._changed, self._closing = threading.Condition(), threading.Event()
        self._camera: ChosenCamera | None = None
        self._waiting, self._backlog = FrameQueue(self.rate), DecodingBacklog()
        self._last_time_s: float | None = None
        self._connected = self._finished = self.is_recording = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="crokinole-feed", daemon=True)
        self._thread.start()

    def __enter__(self) -> "Feed":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        while frame := self.read():
            yield frame

    @property
    def state(self) -> FeedState:
        """`ended` once a recording has played out and been read, or after `close`."""
        with self._changed:
            if self._closing.is_set() or (self._finished and not self._waiting and not self._failure):
                return "ended"
            is_fresh = self.is_recording or self._now_s() - (self._last_time_s or 0) < self._stall_s
            return "live" if self._connected and is_fresh else "reconnecting"

    def read(self, timeout_s: float | None = None) -> Frame | None:
        """The next frame, waiting for one. None after `timeout_s`, or once it has ended."""
        with self._changed:
            self._wait(timeout_s)
            frame = self._waiting.take(self._now_s(), self._backlog.behind_s)
            return None if self._closing.is_set() else frame

    def close(self) -> None:
        """Stop reading and release the source. Any thread may call this."""
        self._closing.set()
        with self._changed:
            self._changed.notify_all()
        self._thread.join(CLOSE_WAIT_S)

    def _wait(self, timeout_s: float | None) -> None:
        """Block until there is a frame or never will be one. Raises what stopped the reader."""
        deadline_s = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        with self._changed:
            while not (self._waiting or self._finished or self._closing.is_set()):
                if (left_s := deadline_s - time.monotonic()) <= 0:
                    return
                self._changed.wait(min(left_s, WAKE_S))
            if self._failure and not self._waiting:
                failure, self._failure = self._failure, None
                raise failure

    def _now_s(self) -> float:
        return time.monotonic() - self._started_s

    def _run(self) -> None:
        try:
            # FFmpeg's log quotes the address, so none of it gets out, whatever level a program has set.
            with av.logging.Capture() as self._log:
                self._read_with_reconnection()
        except Exception as error:  # handed to whoever reads
            self._failure = error
        with self._changed:
            self._finished = True
            self._changed.notify_all()

    def _read_with_reconnection(self) -> None:
        failures = 0
        while not self._closing.is_set():
            problem = self._read_one_connection()
            if self._last_time_s is None:
                raise problem
            if self.is_recording:  # to play it again would count its rounds twice
                return
            failures = 0 if self._connected else failures + 1
            self._connected, self.problem = False, problem.message
            self._closing.wait(RETRY_WAITS_S[min(failures, len(RETRY_WAITS_S) - 1)])

    def _read_one_connection(self) -> ScorerError:
        try:
            with closing(self._frames()) as frames:
                for frame in frames:
                    if self._closing.wait(max(frame.time_s - self._now_s(), 0)):
                        break
                    self._publish(frame)
        except ScorerError as error:
            return error
        except (av.FFmpegError, OSError) as error:  # its text quotes the address, so it goes no further
            return UnreadableError(_failure_message(error, is_stream=bool(scheme_of(self._source))))
        finally:
            self._log.clear()
        return UnreadableError("No picture is coming. Check that the camera is on and sending video.")

    def _publish(self, frame: Frame) -> None:
        with self._changed:
            if self._last_time_s is not None:
                frame.time_s = max(frame.time_s, self._last_time_s + LEAST_STEP_S)
            self._waiting.add(frame)
            self._last_time_s, self._connected = frame.time_s, True
            self._changed.notify_all()

    def _frames(self) -> Generator[Frame, None, None]:
        if capture := _stream_capture(self._source):
            with self._connect(capture) as container:
                yield from self._live_frames(container)
            return
        self._camera = self._camera or find_camera(self._source)
        if self._camera:
            with self._connect(self._camera.capture()) as container:
                self._camera.confirm_opened()
                yield from self._live_frames(container)
            return
        if not os.path.exists(self._source):
            raise UnreadableError(
                "There is no such camera or file. Give a number from `crokinole cameras`, "
                "an rtsp:// or http:// address, or a video."
            )
        with videos.open_video(self._source) as video:
            self.is_recording, self._started_s = True, time.monotonic()
            yield from self._recorded_frames(video)

    def _recorded_frames(self, video: videos.Video) -> Iterator[Frame]:
        """A file's frames. If they stay late, those up to the next key frame are left out, as when live."""
        start_s, last_s = 0.0, -math.inf
        while True:
            with closing(video.frames_near(start_s, MIN_FPS)) as frames:
                for frame in frames:
                    self._log.clear()
                    if frame.time_s <= last_s:  # no later key frame is due yet
                        break
                    last_s = frame.time_s
                    yield frame
                    if self.rate.is_lowered and self._now_s() - last_s > MAX_BEHIND_S:
                        break
                else:
                    return
            if self._closing.wait(SEEK_EVERY_S) or (start_s := self._now_s()) > (
                video.duration_s or math.inf
            ):
                return

    def _connect(self, capture: Capture) -> InputContainer:
        def attempt(options: dict[str, str]) -> InputContainer:
            return av.open(
                capture.address,
                "r",
                format=capture.driver,
                container_options=options,
                metadata_errors="replace",
                timeout=(
                    CONNECT_STALLS * self._stall_s,
                    self._stall_s * (CONNECT_STALLS if ".m3u" in capture.address else 1),
                ),
            )

        for options in capture.attempts[:-1]:
            with suppress(av.FFmpegError):
                return attempt(options)
        return attempt(capture.attempts[-1])

    def _live_frames(self, container: InputContainer) -> Iterator[Frame]:
        stream = videos.picture_stream(container)
        is_http, format_name = (
            scheme_of(self._source) in ("http", "https"),
            container.format.name.split(",")[0],
        )
        states_length = is_http and bool(container.duration)
        # These come faster than they play: a file all at once, and HLS and MP4 a piece at a time.
        clock = LiveClock(paced=states_length or (is_http and format_name in ("hls", "mov")))
        # A live MP4 states the length of its first fragments. It has no size, and outruns its index.
        may_be_live_mp4 = is_http and format_name == "mov" and not container.size
        make = FrameFactory(videos.pixel_aspect(stream))
        for decoded, packet_count in self._decode(container, stream):
            self.is_recording = states_length and not (may_be_live_mp4 and packet_count > stream.frames)
            yield make(decoded, clock.time_s(videos.stamp_s(decoded, stream), self._now_s()))

    def _decode(
        self, container: InputContainer, stream: av.VideoStream
    ) -> Iterator[tuple[av.VideoFrame, int]]:
        """Each undamaged frame, with the number of packets so far, until the source ends or stalls."""
        decoder, seen_s, packet_count = Decoder(stream), self._now_s(), 0
        self._backlog = backlog = DecodingBacklog()
        try:
            for packet in _packets(container):
                self._log.clear()
                if self._closing.is_set() or self._now_s() - seen_s > CONNECT_STALLS * self._stall_s:
                    return
                if packet is not None and packet.size and packet.stream.index == stream.index:
                    packet_count += 1
                    stamp_s = None if packet.dts is None else float(packet.dts * packet.time_base)
                    if not backlog.wants(stamp_s, packet.is_keyframe):
                        seen_s = self._now_s()
                        continue
                    began_s, frames = self._now_s(), decoder.decode(packet)
                    backlog.note(self._now_s() - began_s)
                    for decoded in frames:
                        yield decoded, packet_count
                        seen_s = self._now_s()
        except av.FFmpegError:
            if not self.is_recording:  # a file that is sent with no length ends in an error
                raise
        yield from ((decoded, packet_count) for decoded in decoder.drain())


def open_feed(source: str | int | os.PathLike[str], *, stall_s: float = STALL_S) -> Feed:
    """Start to read a camera (index, device or name), an RTSP or HTTP address, or a file at real speed.

    Returns once the first frame has come, and raises UnreadableError when none does. From then on, a drop
    or a stall of `stall_s` is handled by opening the source again, for as long as it takes.
    """
    feed = Feed(str(source) if isinstance(source, int) else os.fspath(source), stall_s)
    try:
        feed._wait(None)
    except BaseException:
        feed.close()
        raise
    return feed


def _stream_capture(source: str) -> Capture | None:
    scheme = scheme_of(source)
    if scheme is None:
        return None
    if scheme not in STREAM_SCHEMES:
        raise UnreadableError("A stream's address must start with rtsp://, rtsps://, http:// or https://.")
    return Capture(scheme + source[len(scheme) :], None, (_STREAM_OPTIONS,))


def _packets(container: InputContainer) -> Iterator[av.Packet | None]:
    """Every packet, and None whenever a device has none ready."""
    while True:
        try:
            yield from container.demux()
            return
        except BlockingIOError:
            time.sleep(POLL_S)
            yield None


def _failure_message(error: Exception, is_stream: bool) -> str:
    reason = getattr(error, "strerror", None) or "unknown error"
    if not is_stream:
        return (
            f"The camera cannot be read ({reason}). Check that it is plugged in, that no other program is "
            "using it, and that this one is allowed to."
        )
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return (
            "The stream refused the user name or password. Check them. Only one that is typed in the address "
            "needs its @ : / ? and # percent-encoded."
        )
    if isinstance(error, av.ExitError | TimeoutError):
        return "The stream does not answer. Check its address, and that the camera is on this network."
    return f"The stream cannot be read ({reason}). Check its address, and that the camera is on."
