"""The video that a phone sends: numbered pieces, each an IVF file of a few encoded frames."""

import struct
import threading
import time
from collections import deque
from dataclasses import dataclass

import av
from av.video.codeccontext import VideoCodecContext

from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media.cameras import FeedState
from vision_scorer.media.frame_rate import MAX_BEHIND_S, FrameRate
from vision_scorer.media.frames import FrameFactory
from vision_scorer.media.timing import LEAST_STEP_S

MAX_PIXELS = 1920 * 1088  # 1080p, in a codec's whole blocks
MAX_PIECE_FRAMES = 60
MAX_SKEW_S = 10.0  # between a phone's clock and ours: no drift or delay explains more
MAX_LEAP_S = 3600.0  # a gap that is any longer tells no more
SILENCE_S = 3.0  # a phone sends several pieces a second
NO_VIDEO = "The phone is sending no video. Check its Wi-Fi, and that its page is open and awake."

_CODECS = {b"H264": "h264", b"VP80": "vp8"}  # what browsers encode and FFmpeg decodes cheaply
# PyAV's reader decodes each file's frames to learn about them, and cannot when it has no key frame.
_FILE_HEADER, _FRAME_HEADER = struct.Struct("<4s4x4sHHII8x"), struct.Struct("<IQ")
_NOT_A_PIECE = "The video must be an IVF file of H.264 or VP8, with at least one whole frame."


@dataclass(frozen=True)
class Piece:
    """Piece 0 starts with a key frame, and each later one follows on. `frames` has the phone's times."""

    sender: str
    number: int
    codec: str
    frames: tuple[tuple[float, bytes], ...]


def read_piece(sender: str, number: int, ivf: bytes) -> Piece:
    """Split an IVF file into its frames. Raises UnreadableError, or TooLargeError."""
    frames, offset = list[tuple[float, bytes]](), _FILE_HEADER.size
    try:
        signature, fourcc, width, height, ticks_per_s, tick = _FILE_HEADER.unpack_from(ivf)
        while offset < len(ivf) and len(frames) <= MAX_PIECE_FRAMES:
            size_bytes, stamp = _FRAME_HEADER.unpack_from(ivf, offset)
            offset += _FRAME_HEADER.size + size_bytes
            frames.append((stamp * tick / ticks_per_s, ivf[offset - size_bytes : offset]))
    except (struct.error, ZeroDivisionError):
        raise UnreadableError(_NOT_A_PIECE) from None
    is_whole = frames and offset <= len(ivf) and all(content for _, content in frames)
    if signature != b"DKIF" or fourcc not in _CODECS or not is_whole:
        raise UnreadableError(_NOT_A_PIECE)
    if width * height > MAX_PIXELS or len(frames) > MAX_PIECE_FRAMES:
        raise TooLargeError(f"Send video of 1080p at most, and up to {MAX_PIECE_FRAMES} frames at a time.")
    return Piece(sender, number, _CODECS[fourcc], tuple(frames))


@dataclass(frozen=True)
class _Waiting:
    """An encoded frame, and the decoder of the pieces that it belongs with."""

    content: bytes
    decoder: VideoCodecContext
    time_s: float
    arrived_s: float


class PhoneFeed:
    """Takes pieces on any thread, and gives their frames as a `Feed` does. They wait encoded."""

    name, is_recording = "phone", False

    def __init__(self) -> None:
        self.rate, self.problem = FrameRate(), NO_VIDEO
        self._changed = threading.Condition()
        self._waiting: deque[_Waiting] = deque()
        self._decoder: VideoCodecContext | None = None  # None until a piece 0, and after any loss
        self._last: Piece | None = None
        self._make = FrameFactory(None)
        self._opened_s = time.monotonic()
        self._arrived_s = -SILENCE_S
        self._offset_s = self._last_time_s = self._slept_s = 0.0

    @property
    def state(self) -> FeedState:
        return "live" if self._now_s() - self._arrived_s < SILENCE_S else "reconnecting"

    def add(self, piece: Piece) -> bool:
        """Take a piece. False if it cannot be decoded, so that the phone must start again at piece 0."""
        with self._changed:
            now_s, last = self._now_s(), self._last
            if self._waiting and now_s - self._waiting[0].arrived_s > MAX_BEHIND_S:
                self._waiting.clear()
                self._decoder = None
            if piece == last:  # sent again, as its answer was lost
                return self._decoder is not None
            is_same_phone = last is not None and last.sender == piece.sender
            end_s = piece.frames[-1][0]
            offset_s = now_s + self._slept_s - end_s
            follows_on = last is not None and is_same_phone and piece.number == last.number + 1
            if piece.number == 0:
                # The later of the two clocks, so that neither a delay nor a phone's sleep can hide a gap.
                self._offset_s = max(offset_s, self._offset_s) if is_same_phone else offset_s
                self._decoder = _new_decoder(piece.codec)
            elif (
                not follows_on or offset_s - self._offset_s > MAX_SKEW_S
            ):  # or the phone's clock has stood still
                self._decoder = None
            if self._decoder is None:
                return False
            if (lead_s := self._offset_s - offset_s) > MAX_SKEW_S:  # ours has, as when a laptop sleeps
                self._slept_s += min(lead_s, MAX_LEAP_S)
                self._offset_s = now_s + self._slept_s - end_s
            for stamp_s, content in piece.frames:
                time_s = min(stamp_s, end_s) + self._offset_s
                self._last_time_s = max(time_s, self._last_time_s + LEAST_STEP_S)
                self._waiting.append(_Waiting(content, self._decoder, self._last_time_s, now_s))
            self._last, self._arrived_s = piece, now_s
            self._changed.notify_all()
            return True

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, or None if none comes in time."""
        deadline_s = self._now_s() + timeout_s
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._waiting, deadline_s - self._now_s()):
                    return None
                waiting = self._waiting.popleft()
            self.rate.note(self._now_s() - waiting.arrived_s, self._now_s())
            if frame := self._decode(waiting):
                return frame

    def close(self) -> None:
        """There is nothing to release."""

    def _decode(self, waiting: _Waiting) -> Frame | None:
        """None for a frame that the decoder holds back, or that is damaged. Those that follow it are lost."""
        packet = av.Packet(waiting.content)
        packet.pts = round(waiting.time_s / LEAST_STEP_S)
        try:
            decoded = waiting.decoder.decode(packet)
        except av.FFmpegError:
            decoded = None
        if decoded is None or any(each.is_corrupt for each in decoded):
            with self._changed:
                self._waiting = deque(each for each in self._waiting if each.decoder is not waiting.decoder)
                self._decoder = None if self._decoder is waiting.decoder else self._decoder
            return None
        return next((self._make(each, (each.pts or 0) * LEAST_STEP_S) for each in decoded), None)

    def _now_s(self) -> float:
        return time.monotonic() - self._opened_s


def _new_decoder(codec: str) -> VideoCodecContext:
    decoder = av.CodecContext.create(codec, "r")
    assert isinstance(decoder, VideoCodecContext)
    decoder.thread_count = 1
    decoder.options = {"max_pixels": str(2 * MAX_PIXELS), "err_detect": "explode"}  # rows are padded
    return decoder
