"""Choose how many frames a second to take from a live source, so that the scorer keeps up with it."""

import math

FULL_FPS = 20.0  # the tracker skips closer frames, so this takes every second one of 30
LEAST_FPS = 4.0  # with fewer, the tracker takes the steps between frames for gaps
PERIOD_S = 2.0  # longer than a search for the board, which makes frames wait however idle the machine is
STANDING_WAIT_S = 0.3  # if every frame of a period waited this long, the scorer is not catching up
LOWER_BY, RAISE_BY_FPS = 0.6, 1.0  # in a period: down fast and up slowly, so that cameras come to share alike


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
