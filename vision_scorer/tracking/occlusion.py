"""What to believe of a reading, and what to remember instead, while arms are over the board."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.presets import OUTER_RING_MM
from calibration.view import Array, length
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.position import POSITION_OPTIONS, disc_log_odds
from vision_scorer.tracking.motion import GRID, POINTS_MM, Activity, MotionDetector, MovingBlob, cells_at
from vision_scorer.tracking.observations import SAME_PLACE_MM, Discs, pair_up, places_mm, turning_by

WAITING_BAND_RADII = 1.2  # a disc put down touching the outer line, or nearly, is waiting to be shot
CAMERA_TURNS_DEG = (0, 0.7, -0.7, 1.5, -1.5, 2.5, -2.5, 4, -4)
_ACROSS_FACE = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * 0.7


@dataclass(frozen=True, eq=False)
class OcclusionMask:
    """What hides the board in one reading, as masks on the motion grid."""

    measurements: Measurements
    hands: Array  # as the network sees them
    arms: Array  # those, and whatever else large has come over the board

    @classmethod
    def of(cls, measurements: Measurements, activity: Activity) -> "OcclusionMask":
        marks = np.zeros(activity.arms.shape, np.uint8)
        at = np.clip(np.rint(GRID.to_px(measurements.occluded_mm)).astype(int), 0, GRID.size_px - 1)
        marks[at[:, 1], at[:, 0]] = 1
        hands = cv2.dilate(marks, np.ones((3, 3), np.uint8)) > 0
        return cls(measurements, hands, hands | activity.arms)

    def seen_mm(self, xy_mm: Array) -> Array:
        """Where the middles of discs at these places show on the motion grid."""
        return self.measurements.board.camera.seen_at(xy_mm, self.measurements.discs.height_mm / 2)

    def round(self, discs: Discs) -> Array:
        """A mask of these discs and a margin about them."""
        apart_mm = length(POINTS_MM[:, :, None] - self.seen_mm(places_mm(discs)))
        return apart_mm.min(axis=2, initial=np.inf) < 2.5 * self.measurements.discs.radius_mm

    def disbelieved(self, known: Discs | None, movers: list[MovingBlob], motion: MotionDetector) -> Array:
        """Which of the survey's discs are in a hand, wait on the shooting line, or are marks on the board.

        One that was there before, or that was seen to slide there, is none of these. `known` is None in a
        new view.
        """
        xy_mm, radius_mm = self.measurements.discs.xy_mm, self.measurements.discs.radius_mm
        seen_mm = self.seen_mm(xy_mm)
        if known is None:
            return cells_at(self.hands, seen_mm) | (length(xy_mm) > OUTER_RING_MM - radius_mm)
        trail_mm = np.array([mover.xy_mm for mover in movers[2:]]).reshape(-1, 2)
        slid = (length(seen_mm[:, None] - trail_mm) < 2 * radius_mm).any(axis=1)
        stayed = (length(xy_mm[:, None] - places_mm(known)) < 2 * SAME_PLACE_MM).any(axis=1)
        waiting = (length(xy_mm) > OUTER_RING_MM - WAITING_BAND_RADII * radius_mm) & ~slid & ~stayed
        odds = disc_log_odds(self.measurements)
        unchanged = np.array([motion.is_unchanged(xy + _ACROSS_FACE * radius_mm) for xy in seen_mm], bool)
        marks = unchanged & ~stayed & (odds < 3 * POSITION_OPTIONS.disc_doubt_log_odds)
        return (
            waiting
            | marks
            | (cells_at(self.arms, seen_mm) & ~(slid & (odds > POSITION_OPTIONS.disc_doubt_log_odds)))
        )

    def still_there(self, known: Discs, seen: Discs, motion: MotionDetector) -> Discs:
        """The known discs that go unseen because an arm is in the way, or though nothing has changed."""
        radius_mm, paired, kept = self.measurements.discs.radius_mm, pair_up(known, seen), []
        for disc in (disc for i, disc in enumerate(known) if i not in paired):
            seen_mm = self.seen_mm(disc.xy_mm)
            face_mm = seen_mm + _ACROSS_FACE * radius_mm
            covered = cells_at(self.hands, face_mm).any() or (
                cells_at(self.arms, face_mm).any() and not motion.looks_bare(seen_mm)
            )
            if (covered or (motion.is_unchanged(face_mm) and not disc.doubtful)) and not (
                length(places_mm(seen) - disc.xy_mm) < 1.5 * radius_mm
            ).any():
                kept.append(disc)
        return tuple(kept)


def realigned(known: Discs, measurements: Measurements) -> Discs:
    """The known discs, turned a little if the camera has been: rings cannot show such a turn."""

    def misfit_mm(turning: Array) -> float:
        apart_mm = length((places_mm(known) @ turning)[:, None] - measurements.discs.xy_mm)
        return float(apart_mm.min(axis=1, initial=2 * SAME_PLACE_MM).sum())

    best = min((turning_by(angle) for angle in np.radians(CAMERA_TURNS_DEG)), key=misfit_mm)
    return tuple(replace(disc, xy_mm=disc.xy_mm @ best, sigma_mm=max(disc.sigma_mm, 1.0)) for disc in known)
