"""What has moved, and where arms have been, since the board last settled."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.geometry import Array, length
from vision_scorer.discs.measurement import Measurements
from vision_scorer.tracking.grid import GRID, SCORING, values_at
from vision_scorer.tracking.motion import FrameMotion, MovingBlob


@dataclass(frozen=True)
class MotionHistoryOptions:
    """How the moving blobs of many frames are read together."""

    max_still_share: float = 0.004  # less of the board than this changes between frames when all is still
    max_blobs: int = 400  # far more than a shot makes; bounds the memory that a restless picture takes
    launch_blobs: int = 2  # the first blobs are at the shooter's fingers, where no disc comes to rest
    min_travel_mm: float = 20.0  # a speck at the fringe of an arm never goes this far
    recent_arm_s: float = 1.0  # an arm that was over a disc this soon before it moved may have pushed it
    hidden_slide_mm: float = 90.0  # how far a disc may slide on under an arm
    at_hole_radii: float = 1.7  # a disc this near the centre overlaps the hole
    # A blob seen this soon after one at the hole, and this near it, is that disc sliding on.
    past_hole_s: float = 0.15
    past_hole_radii: float = 6.8


DEFAULT_OPTIONS = MotionHistoryOptions()


class MotionHistory:
    """Accumulates each frame's motion from `start_s` on."""

    def __init__(self, start_s: float, options: MotionHistoryOptions = DEFAULT_OPTIONS) -> None:
        self._options = options
        self.start_s = self.still_since_s = start_s
        self.free_change_since_s = np.inf  # since when something clear of arms has differed from before
        self.occluded_since_s = np.inf  # since when an arm or its shadow has been over the scoring area
        self.blobs: list[MovingBlob] = []
        # When each cell was last under an arm. Counted from `start_s`, to stay exact in 32 bits.
        self._last_arm_s = np.full(SCORING.shape, -np.inf, np.float32)
        self._last_arm_at_launch_s = self._last_arm_s

    def add(self, motion: FrameMotion, time_s: float) -> None:
        """Record the next frame."""
        if motion.blobs and not self.blobs:
            self._last_arm_at_launch_s = self._last_arm_s.copy()
        self.blobs = (self.blobs + motion.blobs)[: self._options.max_blobs]
        self._last_arm_s[motion.arms_and_shadows] = time_s - self.start_s
        self.free_change_since_s = min(self.free_change_since_s, time_s) if motion.has_free_change else np.inf
        occluded = (motion.arms_and_shadows & SCORING).any()
        self.occluded_since_s = min(self.occluded_since_s, time_s) if occluded else np.inf
        if motion.moving_share > self._options.max_still_share:
            self.still_since_s = time_s

    def path_mm(self) -> Array:
        """Where each blob was, (N, 2), in order of time."""
        return np.array([blob.xy_mm for blob in self.blobs]).reshape(-1, 2)

    def path_after_launch_mm(self) -> Array:
        """The part of the path, (N, 2), along which a disc may have come to rest."""
        return self.path_mm()[self._options.launch_blobs :]

    def was_under_arm(self, xy_mm: Array) -> Array:
        """For each board point (..., 2), whether an arm has been over it."""
        return values_at(self._last_arm_s, xy_mm) > -np.inf

    def was_held(self, xy_mm: Array) -> Array:
        """For each board point (..., 2), whether an arm was over it just before the first blob moved."""
        recent_s = self.blobs[0].time_s - self.start_s - self._options.recent_arm_s
        return values_at(self._last_arm_at_launch_s, xy_mm) > recent_s

    def has_travel(self) -> bool:
        """Whether anything has gone some way by itself."""
        if self._frames_with_blobs() < 2:
            return False
        path_mm = self.path_mm()
        return bool(length(path_mm - path_mm[0]).max() > self._options.min_travel_mm)

    def is_jump_cut(self, changed_mm: Array) -> bool:
        """Whether these (N, 2) places changed in one frame with no arm near, as they do at an edit."""
        return self._frames_with_blobs() == 1 and not self.was_under_arm(changed_mm).any()

    def stopping_area(self) -> Array:
        """A mask on the grid of where the discs that moved may have come to rest."""
        mask = np.zeros(SCORING.shape, np.uint8)
        radius_px = int(self._options.hidden_slide_mm / GRID.mm_per_px)
        for xy_mm in self.path_after_launch_mm():
            cv2.circle(mask, GRID.to_px(xy_mm).astype(int).tolist(), radius_px, (1,), cv2.FILLED)
        return mask > 0

    def nearest_hole_s(self) -> float:
        """When a blob came nearest to the hole, or `start_s` if there was none."""
        return min(self.blobs, key=lambda blob: np.hypot(*blob.xy_mm)).time_s if self.blobs else self.start_s

    def vanished_at_hole_s(self, surface_discs_mm: Array, measurements: Measurements) -> float | None:
        """When a blob was last seen at the hole. None if none was, it slid on, or a disc rests beside it."""
        options, discs, path_mm = self._options, measurements.discs, self.path_mm()
        times_s = np.array([blob.time_s for blob in self.blobs])
        beneath_mm = measurements.board.camera.beneath(path_mm, discs.height_mm / 2)
        from_centre_radii = np.minimum(length(path_mm), length(beneath_mm)) / discs.radius_mm
        at_hole = from_centre_radii < options.at_hole_radii
        if not at_hole.any() or (length(surface_discs_mm) < options.at_hole_radii * discs.radius_mm).any():
            return None
        last_s = times_s[at_hole].max()
        just_after = (times_s > last_s) & (times_s < last_s + options.past_hole_s)
        return None if (just_after & (from_centre_radii < options.past_hole_radii)).any() else float(last_s)

    def _frames_with_blobs(self) -> int:
        return len({blob.time_s for blob in self.blobs})
