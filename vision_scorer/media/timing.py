"""Turn damaged or restarting timestamps into increasing times, and choose frames to leave undecoded."""

from bisect import bisect_right, insort

MIN_FPS = 14.0  # tracking needs no more, so frames that nothing else depends on may go undecoded
USUAL_STEP_S = 1 / 25  # between frames, when nothing says otherwise
LEAST_STEP_S = 1e-4  # separates two frames that carry one timestamp
REORDER_S = 1.0  # frames are stored out of order by less than this; a longer step back is a new clock
LONGEST_PAUSE_S = 600.0  # a longer step forward, in a format whose clock may jump, is a new clock too


class TimestampUnwrapper:
    """Makes the timestamps of a file's packets continuous where they wrap round or restart."""

    def __init__(self, ticks_per_s: float, step_s: float) -> None:
        self._back, self._forward = -REORDER_S * ticks_per_s, LONGEST_PAUSE_S * ticks_per_s
        self._step = round(step_s * ticks_per_s)
        self._last: int | None = None
        self._shift = 0

    def shift(self, ticks: int) -> int:
        """What to add to the timestamps of the next packet, which is stamped `ticks`."""
        if self._last is not None and not self._back <= ticks - self._last <= self._forward:
            self._shift += self._last + self._step - ticks
        self._last = ticks
        return self._shift


class FrameClock:
    """Times for frames in the order shown. They start at 0 unless `origin_s` is given, and always rise."""

    def __init__(self, step_s: float, origin_s: float | None = None) -> None:
        self._step_s = step_s
        self._origin_s = origin_s
        self._last_s: float | None = None

    def time_s(self, stamp_s: float | None) -> float:
        expected_s = 0.0 if self._last_s is None else self._last_s + self._step_s
        if stamp_s is None:
            self._last_s = expected_s
            return expected_s
        if self._origin_s is None:
            self._origin_s = stamp_s - expected_s
        time_s = stamp_s - self._origin_s
        if self._last_s is not None and time_s <= self._last_s:
            if time_s < self._last_s - REORDER_S:
                self._origin_s, time_s = stamp_s - expected_s, expected_s
            else:
                time_s = self._last_s + LEAST_STEP_S
        self._last_s = time_s
        return time_s


class FrameSkipper:
    """Says which packets may go undecoded while no two frames end up over `1 / least_fps` apart.

    A frame that nothing refers to is stored after the frames on both sides of it, so by then the gap
    that it would leave is known.
    """

    _DEEPEST_REORDERING = 32  # frames
    _ROUNDING_S = 0.002  # Matroska stores whole milliseconds

    def __init__(self, least_fps: float) -> None:
        self._longest_s = 1 / least_fps + self._ROUNDING_S
        self._decoded_s: list[float] = []  # the latest, in order

    def may_skip(self, stamp_s: float) -> bool:
        index = bisect_right(self._decoded_s, stamp_s)
        if 0 < index < len(self._decoded_s):
            before_s, after_s = self._decoded_s[index - 1 : index + 1]
            if after_s - self._longest_s <= before_s < stamp_s:
                return True
        if index == 0 and len(self._decoded_s) == self._DEEPEST_REORDERING:  # the clock has started again
            self._decoded_s.clear()
        insort(self._decoded_s, stamp_s)
        del self._decoded_s[: -self._DEEPEST_REORDERING]
        return False


class LiveClock:
    """Times on the wall clock for one connection's frames, spaced by their timestamps and not by jitter.

    A frame is never timed later than it arrived, unless `paced`: then the source runs ahead of real time,
    and the reader is to wait for each frame's time.
    """

    _CATCH_UP = 0.1  # of the lag, at each frame: cameras' clocks drift, and MJPEG's timestamps are invented
    _NEW_CLOCK_S = 2.0
    _LONGEST_GAP_S = 30.0  # in a paced source, a shorter step forward is frames that were lost or damaged

    def __init__(self, paced: bool) -> None:
        self._paced = paced
        self._offset_s: float | None = None

    def time_s(self, stamp_s: float | None, now_s: float) -> float:
        if stamp_s is None:
            return now_s
        lag_s = now_s - stamp_s - (self._offset_s or 0.0)
        most_lead_s = self._LONGEST_GAP_S if self._paced else 0.0
        if self._offset_s is None or not -most_lead_s <= lag_s <= self._NEW_CLOCK_S:
            self._offset_s = now_s - stamp_s
        elif lag_s > 0:
            self._offset_s += self._CATCH_UP * lag_s
        return stamp_s + self._offset_s
