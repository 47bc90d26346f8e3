"""A picture's candidate discs, and the log odds that each is a disc."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.discs.close_up import CloseUps
from vision_scorer.discs.colour_space import SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.hole_measurement import Hole

# The log odds that each cue adds to a candidate's being a disc. Pairs are the ends of a linear ramp.
# The two networks see the same pixels, so each counts for about half. `benchmarks.accuracy.doubts` checks
# that the sum is as sure as it is right.
NETWORK_LIMITS = (-4.0, 7.0)
NETWORK_WEIGHT = 0.5
CLOSE_UP_WEIGHT = 0.6
# A real disc shows an edge round about half its outline or more; numerals and knots round about a fifth.
NEUTRAL_SUPPORT = 0.33
MAX_EXTRA_SUPPORT = 0.25
SUPPORT_WEIGHT = 4.0
# This near the centre the edges may be the hole's, and the hole network knows better than the close-up one.
ON_HOLE_RADII = 0.45
# A fingertip is inside a hand, and far fewer spots of light are on a disc than the networks were shown.
COVERED_SHARES = (0.5, 0.9)
COVERED_LOG_ODDS = -3.0
WASHED_OUT_LOG_ODDS = (-1.5, -3.5)  # from above, and from low down, where they are lamps in the varnish
# Two discs cannot share a place, so a candidate fitted this near to a certain one is a part of that one.
OVERLAP_RADII = 1.2
OVERLAP_LOG_ODDS = -4.0
# A candidate is less likely when no certain disc has its colour, given enough certain ones to compare.
CERTAIN_LOG_ODDS = 3.0
MIN_CERTAIN_DISCS = 3
ODD_COLOUR_DISTANCES = (0.4 * SAME_PAINT_DISTANCE, SAME_PAINT_DISTANCE)
ODD_COLOUR_LOG_ODDS = -2.3
BOLD_MARK_LOGIT = 3.0  # more than grain gives
POSSIBLE_LOGIT = -3.0  # the two networks' sum, under which they rule a disc out

DISC_DOUBT_LOG_ODDS = 1.5  # a candidate whose log odds are within these of zero is in doubt
WASHED_OUT_LOGIT = 2.0  # the close-up network learns from far more flashes than photos have
FROM_ABOVE_DEG = 45.0
OVER_HOLE_RADII = 1.0  # a candidate this near the centre may be the sunk disc itself
_PROBABILITY_FLOOR = 1e-4  # keeps the logarithm finite


@dataclass(frozen=True, eq=False)
class Candidates:
    """What may be discs on the surface, with all that bears on whether each is one."""

    board: Calibration
    discs: Cylinders
    probabilities: Array  # for each candidate, the network's probability that it is a disc
    close_ups: CloseUps
    covered_shares: Array  # for each candidate, the share of it that a hand or a caption covers
    face_lab: Array  # (N, 3): each candidate's colour
    hole: Hole

    @property
    def is_from_low_down(self) -> bool:
        return self.board.camera.tilt_deg > FROM_ABOVE_DEG

    @property
    def washed_out(self) -> Array:
        """The mask of those whose colour a spot of light hides."""
        return self.close_ups.washed_out > WASHED_OUT_LOGIT

    @property
    def over_hole(self) -> Array:
        """The mask of those that may be the sunk disc."""
        return length(self.discs.xy_mm) < OVER_HOLE_RADII * self.discs.radius_mm

    def apparent_mm(self, xy_mm: Array) -> Array:
        """The points of the surface that the middles of discs at `xy_mm` hide."""
        return self.board.camera.seen_at(xy_mm, self.discs.height_mm / 2)

    @cached_property
    def log_odds(self) -> Array:
        """The log odds that each is a disc, from the networks, its edges, its place and its colour."""
        discs, probabilities, face_lab = self.discs, self.probabilities, self.face_lab
        logits = np.log(probabilities + _PROBABILITY_FLOOR) - np.log(1 - probabilities + _PROBABILITY_FLOOR)
        off_hole = length(discs.xy_mm) > ON_HOLE_RADII * discs.radius_mm
        extra_support = np.minimum(discs.edge_support - NEUTRAL_SUPPORT, MAX_EXTRA_SUPPORT * off_hole)
        log_odds = NETWORK_WEIGHT * np.clip(logits, *NETWORK_LIMITS) + SUPPORT_WEIGHT * extra_support
        close_up, leaning = self.close_ups.disc, self.hole.leaning_logit
        close_up = np.where(self.over_hole, np.maximum(close_up, leaning), close_up)
        log_odds += CLOSE_UP_WEIGHT * np.where(off_hole, close_up, leaning)
        log_odds += WASHED_OUT_LOG_ODDS[self.is_from_low_down] * self.washed_out
        log_odds += np.interp(self.covered_shares, COVERED_SHARES, (0, COVERED_LOG_ODDS))
        certain = log_odds > CERTAIN_LOG_ODDS
        to_certain_mm = length(discs.xy_mm[:, None] - discs.xy_mm[certain]).min(axis=1, initial=np.inf)
        log_odds[~certain & (to_certain_mm < OVERLAP_RADII * discs.radius_mm)] += OVERLAP_LOG_ODDS
        if certain.sum() >= MIN_CERTAIN_DISCS:
            nearest = colour_distance(face_lab[:, None], face_lab[certain]).min(axis=1)
            log_odds += np.interp(nearest, ODD_COLOUR_DISTANCES, (0, ODD_COLOUR_LOG_ODDS)) * ~self.washed_out
        return _allowing_for_marks(log_odds, logits, close_up, self.close_ups.marked > BOLD_MARK_LOGIT)


def _allowing_for_marks(log_odds: Array, logits: Array, close_up: Array, marked: Array) -> Array:
    """The log odds, corrected for the candidates in the mask `marked`.

    The disc network cannot tell a bottle cap from a marked disc, so one such candidate alone is left to the
    close-up network. A mark also draws the fit and the colour away from a pale disc, so one that the
    networks do not rule out is at least asked about.
    """
    if np.count_nonzero(marked & (log_odds > 0)) == 1:
        log_odds = np.where(marked, np.minimum(log_odds, CLOSE_UP_WEIGHT * close_up), log_odds)
    is_possible = marked & (logits + close_up > POSSIBLE_LOGIT)
    return np.where(is_possible, np.maximum(log_odds, -DISC_DOUBT_LOG_ODDS / 2), log_odds)
