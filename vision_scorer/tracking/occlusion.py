"""While arms are over the board: which detections to reject, and which hidden discs to carry forward."""

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.candidates import DISC_DOUBT_LOG_ODDS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.position import DetectedDisc, centres_mm
from vision_scorer.results import SAME_PLACE_MM
from vision_scorer.tracking.grid import GRID, HOLE_AREA, SCORING, SURFACE, circles, grown, values_at
from vision_scorer.tracking.motion import FrameMotion, MotionDetector

_FACE_RADII = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * 0.7  # five points well inside a disc

DetectedDiscs = tuple[DetectedDisc, ...]


# How detections are weighed against what was known. Radii are a disc's.
WAITING_BAND_RADII = 1.2  # a disc put down on the outer line, or nearly, is waiting to be shot
PATH_REACH_RADII = 2.0  # a disc this near to a blob's path slid there
STAYED_MM = 2 * SAME_PLACE_MM  # wider than a match, as a disc beside an arm is measured badly
# A detection weaker than this, where nothing changed, is a mark on the board.
MAX_MARK_ODDS = 3 * DISC_DOUBT_LOG_ODDS
# One under an arm and weaker than this may be a finger, even if a disc slid there.
MIN_SLID_ODDS = DISC_DOUBT_LOG_ODDS
MIN_CLEAR_ODDS = 3.0  # one this sure, and on no hand that the network marks, is beside the arm
OVERLAP_RADII = 1.5  # a hidden disc cannot be this near to a visible one
UNEXPLAINED_DISCS = (0.6, 5.0)  # the area of a patch that may be a missed disc
MASK_RADII = 2.5  # covers a disc with its side and its shadow


class OcclusionMask:
    """What hides the board in one measured frame, as masks on the grid.

    `hands` is what the disc network marks, if it comes in from the edge or is on an arm: the rest is an
    ornament. `arms` adds the motion detector's, but not where a patch has kept `still` and is bare surface,
    or holds no hand: that is a change of light, or an arm that has left.
    """

    def __init__(self, measurements: Measurements, motion: FrameMotion, still: Array, bare: Array) -> None:
        self.measurements, self._still, self._bare = measurements, still, bare
        self._reaching = motion.reaching
        self._radius_mm = measurements.discs.radius_mm
        marks = np.zeros(still.shape, bool)
        marks[GRID.indexes(measurements.occluded_mm)] = True
        marks = grown(marks, 1)
        _, labels = cv2.connectedComponents(marks.view(np.uint8))
        self.hands = marks & np.isin(labels, labels[marks & (motion.arms_and_shadows | ~SCORING)])
        _, labels = cv2.connectedComponents(motion.arms_and_shadows.view(np.uint8))
        has_hand = np.isin(labels, labels[self.hands]) & SURFACE
        # An arm stays out of the background however long it rests.
        is_changing = ~still & grown(~bare, 1)
        self._foreground = motion.reaching & (is_changing | (has_hand & grown(motion.arms & ~bare, 1)))
        self.arms = self.hands | (motion.arms & self._foreground)

    def foreground(self, visible: DetectedDiscs, hidden: DetectedDiscs) -> Array:
        """A mask of what must not become background: arms, and the discs that they hide."""
        beside_arms = self._foreground & ~self.disc_mask(visible, OVERLAP_RADII)
        return self.hands | beside_arms | self.disc_mask(hidden, MASK_RADII)

    def disc_mask(self, discs: DetectedDiscs, reach_radii: float) -> Array:
        """A mask of what lies within this many radii of where these discs appear."""
        return circles(self.measurements.apparent_mm(centres_mm(discs)), reach_radii * self._radius_mm)

    def faint_mm(self) -> Array:
        """The places, (N, 2), of the candidates that are weak enough to be marks on the board."""
        return self.measurements.discs.xy_mm[self.measurements.log_odds < MAX_MARK_ODDS]

    def rejected(
        self, known: DetectedDiscs | None, path_mm: Array, detector: MotionDetector, ornaments_mm: Array
    ) -> Array:
        """For each measured candidate, whether it is in a hand, waits to be shot, or is a mark on the board.

        `known` is the discs of the last position, or None in a new view. `path_mm` is (N, 2): where discs
        were seen to slide since. `ornaments_mm` is (N, 2): where the bare board showed a weak candidate.
        """
        xy_mm, radius_mm = self.measurements.discs.xy_mm, self._radius_mm
        apparent_mm = self.measurements.apparent_mm(xy_mm)
        odds = self.measurements.log_odds
        is_at_ornament = (length(xy_mm[:, None] - ornaments_mm) < STAYED_MM).any(axis=1)
        if known is None:
            return (
                is_at_ornament
                | values_at(self.hands, apparent_mm)
                | (length(xy_mm) > OUTER_RING_MM - radius_mm)
            )
        slid = (length(apparent_mm[:, None] - path_mm) < PATH_REACH_RADII * radius_mm).any(axis=1)
        stayed = (length(xy_mm[:, None] - centres_mm(known)) < STAYED_MM).any(axis=1)
        waiting = (length(xy_mm) > OUTER_RING_MM - WAITING_BAND_RADII * radius_mm) & ~slid & ~stayed
        unchanged = np.array(
            [detector.is_unchanged(xy + _FACE_RADII * radius_mm) for xy in apparent_mm], bool
        )
        is_weak = (odds < MAX_MARK_ODDS) & (unchanged | (is_at_ornament & ~slid))
        marks = (is_weak | (is_at_ornament & unchanged)) & ~stayed
        is_clear = (odds > MIN_CLEAR_ODDS) & ~values_at(self.hands, apparent_mm)
        is_at_rest = (slid & (odds > MIN_SLID_ODDS)) | (
            is_clear & (stayed | values_at(self._still, apparent_mm))
        )
        in_hand = values_at(self.arms, apparent_mm) & ~is_at_rest
        return waiting | marks | in_hand

    def unexplained_mm(
        self, earlier_mm: Array, discs: DetectedDiscs, detector: MotionDetector, track_ends: Array
    ) -> Array:
        """The places, (N, 2), where something came to rest that is none of these discs, past or present.

        Those of `earlier_mm` are kept while they look the same.
        """
        changed, at_discs = detector.changed_cells(), self.disc_mask(discs, MASK_RADII)
        explained = at_discs | self._reaching | self.hands
        patches = changed & track_ends & SCORING & ~explained & ~self._bare & ~HOLE_AREA
        _, _, stats, middles_px = cv2.connectedComponentsWithStats(grown(patches, 1).view(np.uint8))
        areas = stats[1:, cv2.CC_STAT_AREA] * GRID.mm_per_px**2 / (np.pi * self._radius_mm**2)
        least, most = UNEXPLAINED_DISCS
        found_mm = GRID.to_mm(middles_px[1:][(areas > least) & (areas < most)])
        is_kept = ~values_at(at_discs | self._bare | (grown(changed, 1) & ~self.arms), earlier_mm)
        return np.vstack([earlier_mm[is_kept], found_mm])

    def hidden_discs(
        self, known: DetectedDiscs, visible: DetectedDiscs, detector: MotionDetector
    ) -> DetectedDiscs:
        """The known discs that went undetected but remain: under an arm, or where nothing changed."""
        hidden = []
        for disc in known:
            apparent_mm = self.measurements.apparent_mm(disc.xy_mm)
            face_mm = apparent_mm + _FACE_RADII * self._radius_mm
            occluded = values_at(self.hands, face_mm).any() or (
                values_at(self.arms, face_mm).any() and not values_at(self._bare, apparent_mm)
            )
            is_as_before = detector.is_unchanged(face_mm) and not (
                disc.doubtful or values_at(self._bare, apparent_mm)
            )
            gaps_mm = length(centres_mm(visible) - disc.xy_mm)
            displaced = (gaps_mm < OVERLAP_RADII * self._radius_mm).any()
            if (occluded or is_as_before) and not displaced:
                hidden.append(disc)
        return tuple(hidden)
