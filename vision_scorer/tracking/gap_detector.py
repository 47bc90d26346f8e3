"""Find where footage that stays on one view is not continuous: missing frames, a frozen picture, a jump cut.

A cut is found as PySceneDetect's adaptive detector finds one, by a frame that changes far more than its
neighbours do. That library reads whole BGR frames, and converting to those costs more than all the tracking.
"""

from collections import deque
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.images.frames import Frame
from vision_scorer.tracking.grid import as_8_bit
from vision_scorer.tracking.observations import Gap

SAMPLES_SIZE = (128, 72)  # single pixels, close enough that a moving disc or finger is on some

# What counts as a gap. Levels are on a scale of 255, and shares are of the picture.
MAX_FRAME_GAP_S = 1.0  # in a longer one a 20 could be sunk and lifted out
REPEAT_LEVELS = 5  # a repeated frame is coded again, and so differs a little
REPEAT_SHARE = 0.0005
STUTTER_S = 0.6  # frames that repeat for less are not yet a still scene
TRANSITION_SHARE = 0.2  # more than players and a crowd change
TRANSITION_FRAMES = 4  # a slow dissolve changes too little from one frame to the next
QUIET_LEVELS = 9
CHANGED_LEVELS = 25
# A well compressed picture of a still scene repeats too, so a freeze must end in a jump or be long.
THAW_SHARE = 0.002
THAW_RATIO = 1.5  # to the mean change of the frames after it
LONG_FREEZE_S = 10.0
CUT_SHARE = 0.02  # both arms in new places
CUT_RATIO = 5.0  # to the mean change of the frames on either side
NEIGHBOURS = 2


class _Change(NamedTuple):
    start_s: float
    end_s: float
    share: float
    moved_s: float  # when something last moved before it; a key frame differs, but nothing moves in it


class GapDetector:
    """Compares each frame with the last one that differed."""

    def __init__(self) -> None:
        self._samples: Array | None = None
        self._differed_s = self._moved_s = self._last_s = 0.0
        self._changes: deque[_Change] = deque(maxlen=2 * NEIGHBOURS + 1)
        self._recent: deque[Array] = deque(maxlen=TRANSITION_FRAMES)
        self.is_repeat = False  # the last frame showed nothing new
        self.is_quiet = False  # no sample of it changed by more than noise does
        self.is_in_transition = False  # much of it changed, as in a fade, a dissolve or a pan

    def update(self, frame: Frame) -> Gap | None:
        """A gap that ends at this frame, or a few frames before it."""
        time_s, last_s, differed_s = frame.time_s, self._last_s, self._differed_s
        samples = as_8_bit(
            cv2.resize(frame.planes()[0], SAMPLES_SIZE, interpolation=cv2.INTER_NEAREST), frame
        )
        self._last_s = time_s
        if self._samples is None:
            self._samples, self._differed_s, self._moved_s = samples, time_s, time_s
            return None
        change = cv2.absdiff(samples, self._samples)
        self.is_repeat = _share_over(change, REPEAT_LEVELS) < REPEAT_SHARE
        self.is_quiet = _share_over(change, QUIET_LEVELS) == 0
        self._recent.append(samples)
        self.is_in_transition = self._is_in_transition(samples)
        is_late = time_s - last_s > MAX_FRAME_GAP_S
        if self.is_repeat and not is_late:
            if not self._changes or not self._changes[-1].share or time_s - differed_s < STUTTER_S:
                return None
            # The picture has stopped changing, so nothing follows the last changes to compare them with.
            gaps = [self._add(_Change(time_s, time_s, 0.0, time_s)) for _ in range(NEIGHBOURS)]
            return next(filter(None, gaps), None)
        gain = cv2.mean(self._samples)[0] / (cv2.mean(samples)[0] + 1e-6)  # a jump in exposure is no edit
        change = cv2.absdiff(cv2.convertScaleAbs(samples, alpha=gain), self._samples)
        self._samples, self._differed_s = samples, time_s
        share, frozen_s = _share_over(change, CHANGED_LEVELS), time_s - differed_s
        moved_s, self._moved_s = self._moved_s, time_s if share else self._moved_s
        if is_late or frozen_s > LONG_FREEZE_S:
            self._changes.clear()
            return Gap(round(differed_s, 2), round(time_s, 2), "no_frames" if is_late else "frozen")
        return self._add(_Change(differed_s, time_s, share + REPEAT_SHARE, moved_s))

    def _is_in_transition(self, samples: Array) -> bool:
        """Whether much of the picture has changed over the last few frames, and is changing still."""
        recent = self._recent
        return len(recent) > 1 and all(
            _share_over(cv2.absdiff(samples, earlier), levels) > TRANSITION_SHARE
            for earlier, levels in ((recent[0], REPEAT_LEVELS), (recent[-2], 0))
        )

    def _add(self, change: _Change) -> Gap | None:
        """Record a change. Returns the gap that the middle one of the latest ends, if it stands out."""
        self._changes.append(change)
        changes = list(self._changes)
        if len(changes) <= 2 * NEIGHBOURS:
            return None
        start_s, end_s, share, moved_s = changes.pop(NEIGHBOURS)
        if end_s - start_s > MAX_FRAME_GAP_S:  # something that starts from rest speeds up instead
            after = fmean([change.share for change in changes[NEIGHBOURS:]])
            is_thaw = share > max(THAW_SHARE, THAW_RATIO * after)
            return Gap(round(start_s, 2), round(end_s, 2), "frozen") if is_thaw else None
        is_cut = share > CUT_SHARE and share > CUT_RATIO * fmean([change.share for change in changes])
        if is_cut and end_s - moved_s > MAX_FRAME_GAP_S:
            return Gap(round(moved_s, 2), round(end_s, 2), "frozen")
        return Gap(round(end_s, 2), round(end_s, 2), "jump") if is_cut else None


def _share_over(change: Array, levels: int) -> float:
    return np.count_nonzero(change > levels) / change.size
