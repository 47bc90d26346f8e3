"""Choose which of a live source's frames to take, so that the scorer keeps up with it."""

import math

from vision_scorer.images.frames import Frame

FULL_FPS = 20.0  # the tracker skips closer frames, so this takes every second one of 30
LEAST_FPS = 4.0  # with fewer, the tracker takes the steps between frames for gaps
PERIOD_S = 2.0  # longer than a search for the board, which makes frames wait however idle the machine is
STANDING_WAIT_S = 0.3  # if every frame of a period waited this long, the scorer is not catching up
LOWER_BY, RAISE_BY_FPS = 0.6, 1.0  # in a period: down fast and up slowly, so that cameras come to share alike
MAX_BEHIND_S = 3.0  # frames that are later than this are dropped, and leave a gap
MAX_WAITING_PIXELS = 45 * 1280 * 720  # 62 MB, which is that long of 720p at 15 frames a second


class FrameRate:
    """`fps` falls while frames keep waiting, and climbs back once they do not."""

    def __init__(self) -> None:
        self.fps = FULL_FPS
        self._period_began_s: float | None = None
        self._least_wait_s = math.inf

    @property
    def is_lowered(self) -> bool:
        return self.fps < FULL_FPS

    def note(self, wait_s: float, now_s: float) -> None:
        """A frame is taken at `now_s`, after waiting for this long."""
        self._least_wait_s = min(self._least_wait_s, wait_s)
        if self._period_began_s is None:
            self._period_began_s = now_s
        elif now_s - self._period_began_s >= PERIOD_S:
            is_behind = self._least_wait_s > STANDING_WAIT_S
            fps = self.fps * LOWER_BY if is_behind else self.fps + RAISE_BY_FPS
            self.fps = min(max(fps, LEAST_FPS), FULL_FPS)
            self._period_began_s, self._least_wait_s = now_s, wait_s


class FrameQueue:
    """Decoded frames that wait while the scorer measures the discs. The caller must hold a lock."""

    def __init__(self, rate: FrameRate) -> None:
        self._rate = rate
        self._frames: list[Frame] = []
        self._taken_s = self._next_s = -math.inf

    def __bool__(self) -> bool:
        return bool(self._frames)

    def add(self, frame: Frame) -> None:
        """Keep a frame, unless the rate has no room for it. A full queue is thinned out evenly."""
        if self._rate.is_lowered and frame.time_s < self._next_s:
            return
        step_s = 1 / self._rate.fps
        self._next_s = max(self._next_s, frame.time_s - step_s / 2) + step_s if self._rate.is_lowered else 0
        frames = [each for each in self._frames if frame.time_s - each.time_s < MAX_BEHIND_S] + [frame]
        if frames[1:] and len(frames) * math.prod(frame.size) > MAX_WAITING_PIXELS:
            times_s = [max(self._taken_s, frames[0].time_s - step_s), *(each.time_s for each in frames)]
            del frames[min(range(len(frames) - 1), key=lambda n: times_s[n + 2] - times_s[n])]
        self._frames = frames

    def take(self, now_s: float, behind_s: float) -> Frame | None:
        """The oldest frame. `behind_s` is any delay before decoding that its time does not show."""
        if not self._frames:
            return None
        frame = self._frames.pop(0)
        self._taken_s = frame.time_s
        self._rate.note(now_s - frame.time_s + behind_s, now_s)
        return frame


class DecodingBacklog:
    """How far a decoder is behind a live stream, and which packets to leave out so that it catches up.

    It adds up the time that decoding took beyond the packets' own. A camera's timestamps alone would not do:
    some are invented.
    """

    def __init__(self) -> None:
        self.behind_s = 0.0
        self._last_s: float | None = None
        self._awaits_key_frame = False

    def wants(self, stamp_s: float | None, is_key_frame: bool) -> bool:
        """Whether to decode the next packet."""
        if stamp_s is None:  # nothing then says how long a packet may take
            self.behind_s = 0.0
        elif self._last_s is not None:
            self.behind_s = max(self.behind_s - abs(stamp_s - self._last_s), 0.0)
        self._last_s = stamp_s
        is_behind = self.behind_s > MAX_BEHIND_S
        self._awaits_key_frame = is_behind or (self._awaits_key_frame and not is_key_frame)
        return not self._awaits_key_frame

    def note(self, decoding_s: float) -> None:
        self.behind_s += decoding_s
