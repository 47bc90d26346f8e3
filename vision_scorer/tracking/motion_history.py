"""What has moved, and where arms have been, since the board was last measured."""

from collections.abc import Mapping

import numpy as np

from vision_scorer.calibration.geometry import Array, even_directions, length
from vision_scorer.discs.measurement import Measurements
from vision_scorer.results import Point
from vision_scorer.tracking.grid import NO_CELLS, SCORING, circles, values_at
from vision_scorer.tracking.motion import FrameMotion, MovingBlob
from vision_scorer.tracking.observations import Movement
from vision_scorer.tracking.tracks import (
    GLANCING_START_MM,
    LINE_BAND_MM,
    SPARSE_STEP_S,
    Track,
    colour_likeness,
    flick_log_odds,
    from_launch,
    has_been_inside,
    last_move_s,
    link_tracks,
    speed_mm_s,
    travelling,
)

# How the moving blobs of many frames are combined.
MAX_STILL_SHARE = 0.004  # less of the board than this changes between frames when all is still
MAX_BLOBS = 400  # far more than a shot makes; bounds the memory that a restless picture takes
FLICK_LEAD_S = 0.1  # a disc is first seen clear of the fingers about this long after the flick
LAUNCH_WITHIN_S = 0.2
STOPPING_SPEED_MM_S = 120.0  # a disc this slow stops within a frame or two
SLIDING_SPEED_MM_S = 400.0  # one this fast has a disc's width or more to go
ARRIVING_HAND_MM = 80.0  # a quick hand covers this in two frames
RECENT_ARM_S = 1.0  # an arm that was over a disc this soon before it moved may have pushed it
HIDDEN_SLIDE_MM = 90.0  # how far a disc may slide on under an arm
CLEAR_OF_HOLE_MM = 70.0  # a disc slow enough to drop in is seen nearer than this
TRACK_END_MM = 45.0  # and how far in plain view, once it is too slow to show as moving
HAND_AT_HOLE_MM = 45.0  # a hand or its shadow this near the centre spoils the view of the hole
AT_HOLE_RADII = 1.7  # a disc this near the centre overlaps the hole
# A blob seen this soon after one at the hole, and this near it, is that disc sliding on.
PAST_HOLE_S = 0.15
PAST_HOLE_RADII = 6.8
_AROUND = even_directions(16)
_NEAR_HOLE = circles(np.zeros((1, 2)), HAND_AT_HOLE_MM)


def _rounded_mm(xy_mm: Array) -> Point:
    return round(float(xy_mm[0]), 1), round(float(xy_mm[1]), 1)


def _is_at_hole(motion: FrameMotion) -> bool:
    return motion.reaching is not NO_CELLS and bool(motion.reaching[_NEAR_HOLE].any())


class MotionHistory:
    """Accumulates each frame's motion from `start_s` on."""

    def __init__(self, start_s: float) -> None:
        self.start_s = self.still_since_s = self.blob_seen_s = self._latest_s = start_s
        self.free_change_since_s = np.inf  # since when something clear of arms has differed from before
        self.frame_step_s = 0.0  # the longest between two frames that differed, while something moved
        self.blobs: list[MovingBlob] = []
        self._tracks: list[Track] | None = []
        # When each cell was last under an arm. Counted from `start_s`, to stay exact in 32 bits.
        self._last_touch_s = self._last_touch_at_launch_s = np.full(SCORING.shape, -np.inf, np.float32)
        self._last_arms = NO_CELLS  # in the frame before
        self._reached = NO_CELLS  # what an arm or its shadow has been over
        self._is_hand_at_hole = False

    def add(self, motion: FrameMotion, time_s: float, step_s: float) -> None:
        """Record the next frame, which came `step_s` after the last one that differed."""
        if motion.blobs:
            if not self.blobs:
                self._last_touch_at_launch_s = self._last_touch_s.copy()
            self.blobs, self._tracks = [*self.blobs, *motion.blobs][-MAX_BLOBS:], None
            self.frame_step_s = max(self.frame_step_s, step_s)
            self.blob_seen_s = time_s
        self._latest_s, self._is_hand_at_hole = time_s, _is_at_hole(motion)
        if motion.reaching is not NO_CELLS:
            # For one frame a flicked disc joins its target to the hand, and that is no touch.
            arms = motion.reaching & motion.arms
            self._last_touch_s[arms & self._last_arms] = time_s - self.start_s
            self._reached, self._last_arms = self._reached | motion.reaching, arms
        else:
            self._last_arms = NO_CELLS
        self.free_change_since_s = min(self.free_change_since_s, time_s) if motion.has_free_change else np.inf
        if motion.moving_share > MAX_STILL_SHARE:
            self.still_since_s = time_s

    def forget_blobs(self, since_s: float = -np.inf) -> None:
        self.blobs, self._tracks = [blob for blob in self.blobs if blob.time_s < since_s], None
        self.frame_step_s *= bool(self.blobs)

    @property
    def tracks(self) -> list[Track]:
        """The tracks that travelled some way by themselves."""
        if self._tracks is None:
            step_s = self.frame_step_s
            linked = travelling(link_tracks(self.blobs, step_s), step_s)
            self._tracks = [from_launch(track) for track in linked]
        return self._tracks

    @property
    def moved_s(self) -> float:
        """When a disc last moved. Once one has travelled, specks and fingertips are left out."""
        return max(map(last_move_s, self._free_tracks), default=self.blob_seen_s)

    @property
    def _free_tracks(self) -> list[Track]:
        return [track for track in self.tracks if not all(blob.is_by_arm for blob in track)]

    def does_hand_reach_hole(self, motion: FrameMotion) -> bool:
        """Whether discs have slowed or stopped near the hole, and in this next frame a hand hides it."""
        if self._is_hand_at_hole or not self.blobs or not _is_at_hole(motion):
            return False
        tracks = self._free_tracks
        is_sliding = bool(motion.blobs) and any(
            track[-1].time_s == self._latest_s and speed_mm_s(track[-2:]) > SLIDING_SPEED_MM_S
            for track in tracks
        )
        is_near = any(np.hypot(*blob.xy_mm) < CLEAR_OF_HOLE_MM for track in tracks for blob in track)
        return is_near and not is_sliding

    def is_hand_arriving(self, motion: FrameMotion) -> bool:
        """Whether the last disc to move has slowed to a stop, and a hand is about to cover it."""
        if motion.blobs or not self.tracks or motion.reaching is NO_CELLS:
            return False
        track = max(self.tracks, key=lambda each: each[-1].time_s)
        has_stopped = len(track) > 1 and speed_mm_s(track[-2:]) < STOPPING_SPEED_MM_S
        around_mm = np.array(track[-1].xy_mm) + _AROUND * ARRIVING_HAND_MM
        return has_stopped and bool(values_at(motion.reaching, around_mm).any())

    def was_launched_at(self, time_s: float) -> bool:
        """Whether something set off from the outer part of the board at about this time, and kept moving.

        An edit changes the discs in one frame.
        """
        later = [blob for blob in self.blobs if blob.time_s > time_s - LAUNCH_WITHIN_S]
        first = [blob for blob in later if blob.time_s < time_s + LAUNCH_WITHIN_S]
        is_from_outside = any(np.hypot(*blob.xy_mm) > GLANCING_START_MM for blob in first)
        return is_from_outside and len({blob.time_s for blob in later}) > 1

    def slid_mm(self) -> Array:
        """The places, (N, 2), along which a disc may have come to rest. None is at the shooter's fingers."""
        blobs = self.blobs if self.tracks else []
        path_mm = np.array([blob.xy_mm for blob in blobs[1:]]).reshape(-1, 2)
        launch_mm = np.array(self.tracks[0][0].xy_mm) if self.tracks else np.zeros(2)
        on_line = length(path_mm) > LINE_BAND_MM
        at_fingers = on_line & (length(path_mm - launch_mm) < HIDDEN_SLIDE_MM)
        # A disc may rebound to where it set off.
        ends_mm = [track[-1].xy_mm for track in self.tracks if has_been_inside(track)]
        return np.vstack([path_mm[~at_fingers], *ends_mm])

    def was_under_arm(self, xy_mm: Array) -> Array:
        """For each board point (..., 2), whether an arm has been over it."""
        return values_at(self._reached, xy_mm)

    def stopping_area(self) -> Array:
        """A mask on the grid of where the discs that moved may have come to rest."""
        return circles(self.slid_mm(), HIDDEN_SLIDE_MM)

    def track_ends(self) -> Array:
        """A mask on the grid of where discs were last seen to move."""
        ends_mm = np.array([track[-1].xy_mm for track in self.tracks]).reshape(-1, 2)
        return circles(ends_mm, TRACK_END_MM)

    def movement(
        self, gone_mm: Array, side_yuv: Mapping[str, Array], measurements: Measurements
    ) -> Movement | None:
        """What travelled, led by the track most like a flick. `gone_mm` is (N, 2): where discs have left."""
        if not self.tracks:
            return None
        camera, height_mm = measurements.board.camera, measurements.discs.height_mm / 2
        touched_s = values_at(self._last_touch_at_launch_s, gone_mm) + self.start_s
        log_odds = [
            flick_log_odds(track, self.frame_step_s, gone_mm[touched_s > track[0].time_s - RECENT_ARM_S])
            for track in self.tracks
        ]
        best = max(log_odds)
        # A struck disc may look more like a flick than the shot that struck it.
        lead = next(track for track, odds in zip(self.tracks, log_odds, strict=True) if odds >= min(best, 0))
        moving = [blob for blob in self.blobs if blob.time_s >= lead[0].time_s]
        path_mm = camera.beneath(np.array([lead[0].xy_mm, *(blob.xy_mm for blob in moving)]), height_mm)
        return Movement(
            time_s=round(max(lead[0].time_s - FLICK_LEAD_S, 0), 2),
            duration_s=round(max(self.moved_s - lead[0].time_s, 0), 2),
            start_mm=_rounded_mm(path_mm[0]),
            path_mm=tuple(map(_rounded_mm, path_mm[1:])),
            flick_log_odds=round(best, 1),
            colour_likeness=colour_likeness(lead, side_yuv),
        )

    def kept_clear_of_hole(self) -> bool:
        """Whether discs were followed closely, and none went near the hole."""
        is_dense = bool(self.tracks) and self.frame_step_s < SPARSE_STEP_S
        return is_dense and all(np.hypot(*blob.xy_mm) > CLEAR_OF_HOLE_MM for blob in self.blobs)

    def nearest_hole_s(self) -> float | None:
        """When a blob came nearest to the hole."""
        return min(self.blobs, key=lambda blob: np.hypot(*blob.xy_mm)).time_s if self.blobs else None

    def vanished_at_hole_s(self, surface_discs_mm: Array, measurements: Measurements) -> float | None:
        """When a blob was last seen at the hole. None if none was, it slid on, or a disc rests beside it."""
        discs = measurements.discs
        path_mm = np.array([blob.xy_mm for blob in self.blobs]).reshape(-1, 2)
        times_s = np.array([blob.time_s for blob in self.blobs])
        beneath_mm = measurements.board.camera.beneath(path_mm, discs.height_mm / 2)
        from_centre_radii = np.minimum(length(path_mm), length(beneath_mm)) / discs.radius_mm
        at_hole = from_centre_radii < AT_HOLE_RADII
        if not at_hole.any() or (length(surface_discs_mm) < AT_HOLE_RADII * discs.radius_mm).any():
            return None
        last_s = times_s[at_hole].max()
        just_after = (times_s > last_s) & (times_s < last_s + PAST_HOLE_S)
        return None if (just_after & (from_centre_radii < PAST_HOLE_RADII)).any() else float(last_s)
