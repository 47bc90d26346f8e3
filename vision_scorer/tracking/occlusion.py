"""While arms are over the board: which detections to reject, and which hidden discs to carry forward."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.geometry import Array, length
from calibration.presets import OUTER_RING_MM
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.position import POSITION_OPTIONS, disc_log_odds
from vision_scorer.tracking.grid import GRID, NEIGHBOURS, POINTS_MM, values_at
from vision_scorer.tracking.motion import MotionDetector
from vision_scorer.tracking.observations import SAME_PLACE_MM, Discs, centres_mm, match_discs

_FACE_RADII = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * 0.7  # five points well inside a disc


@dataclass(frozen=True)
class OcclusionOptions:
    """How detections are weighed against what was known. Radii are a disc's."""

    waiting_band_radii: float = 1.2  # a disc put down on the outer line, or nearly, is waiting to be shot
    path_reach_radii: float = 2.0  # a disc this near to a blob's path slid there
    stayed_mm: float = 2 * SAME_PLACE_MM  # wider than a match, as a disc beside an arm is measured badly
    # A detection weaker than this, where nothing changed, is a mark on the board.
    max_mark_odds: float = 3 * POSITION_OPTIONS.disc_doubt_log_odds
    # One under an arm and weaker than this may be a finger, even if a disc slid there.
    min_slid_odds: float = POSITION_OPTIONS.disc_doubt_log_odds
    overlap_radii: float = 1.5  # a hidden disc cannot be this near to a visible one
    mask_radii: float = 2.5  # covers a disc with its side and its shadow


DEFAULT_OPTIONS = OcclusionOptions()


class OcclusionMask:
    """What hides the board in one measured frame, as masks on the grid.

    `hands` is what the disc network marks. `arms` adds `moving_arms`, from the motion detector.
    """

    def __init__(
        self, measurements: Measurements, moving_arms: Array, options: OcclusionOptions = DEFAULT_OPTIONS
    ) -> None:
        self.measurements, self._options = measurements, options
        self._radius_mm = measurements.discs.radius_mm
        marks = np.zeros(moving_arms.shape, np.uint8)
        marks[GRID.indexes(measurements.occluded_mm)] = 1
        self.hands = cv2.dilate(marks, NEIGHBOURS) > 0
        self.arms = self.hands | moving_arms

    def apparent_mm(self, xy_mm: Array) -> Array:
        """Where discs that stand at these points appear on the grid, being above the surface."""
        return self.measurements.board.camera.seen_at(xy_mm, self.measurements.discs.height_mm / 2)

    def disc_mask(self, discs: Discs) -> Array:
        """A mask of these discs and a margin about them."""
        distances_mm = length(POINTS_MM[:, :, None] - self.apparent_mm(centres_mm(discs)))
        return distances_mm.min(axis=2, initial=np.inf) < self._options.mask_radii * self._radius_mm

    def rejected(self, known: Discs | None, path_mm: Array, detector: MotionDetector) -> Array:
        """For each measured candidate, whether it is in a hand, waits to be shot, or is a mark on the board.

        `known` is the discs of the last position, or None in a new view. `path_mm` is (N, 2): where discs
        were seen to slide since.
        """
        options, xy_mm, radius_mm = self._options, self.measurements.discs.xy_mm, self._radius_mm
        apparent_mm = self.apparent_mm(xy_mm)
        if known is None:
            return values_at(self.hands, apparent_mm) | (length(xy_mm) > OUTER_RING_MM - radius_mm)
        slid = (length(apparent_mm[:, None] - path_mm) < options.path_reach_radii * radius_mm).any(axis=1)
        stayed = (length(xy_mm[:, None] - centres_mm(known)) < options.stayed_mm).any(axis=1)
        waiting = (length(xy_mm) > OUTER_RING_MM - options.waiting_band_radii * radius_mm) & ~slid & ~stayed
        odds = disc_log_odds(self.measurements)
        unchanged = np.array(
            [detector.is_unchanged(xy + _FACE_RADII * radius_mm) for xy in apparent_mm], bool
        )
        marks = unchanged & ~stayed & (odds < options.max_mark_odds)
        in_hand = values_at(self.arms, apparent_mm) & ~(slid & (odds > options.min_slid_odds))
        return waiting | marks | in_hand

    def hidden_discs(self, known: Discs, visible: Discs, detector: MotionDetector) -> Discs:
        """The known discs that went undetected but remain: under an arm, or where nothing changed."""
        matches, hidden = match_discs(known, visible), []
        for disc in (disc for i, disc in enumerate(known) if i not in matches):
            apparent_mm = self.apparent_mm(disc.xy_mm)
            face_mm = apparent_mm + _FACE_RADII * self._radius_mm
            occluded = values_at(self.hands, face_mm).any() or (
                values_at(self.arms, face_mm).any() and not detector.looks_bare(apparent_mm)
            )
            gaps_mm = length(centres_mm(visible) - disc.xy_mm)
            displaced = (gaps_mm < self._options.overlap_radii * self._radius_mm).any()
            if (occluded or (detector.is_unchanged(face_mm) and not disc.doubtful)) and not displaced:
                hidden.append(disc)
        return tuple(hidden)
