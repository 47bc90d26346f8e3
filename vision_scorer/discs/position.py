"""Decide which candidates are discs, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.hole_measurement import SUNK_TOP_HEIGHTS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour, sort_into_sides
from vision_scorer.discs.twenty import (
    most_twenty_log_odds,
    other_side,
    twenty_log_odds,
)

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

# The thresholds of the decisions.
# A decision whose log odds are within these of zero is in doubt. The hole's is wider: it is worth 20.
DISC_DOUBT_LOG_ODDS = 1.5
HOLE_DOUBT_LOG_ODDS = 2.5
# The close-up network learns from far more stacks and flashes than photos have.
WASHED_OUT_LOGIT = 2.0
STACKED_LOGITS = (1.5, 3.5)  # from above, and from low down, where one disc behind another looks like a stack
FROM_ABOVE_DEG = 45.0
LEANING_PRIOR_LOG_ODDS = -2.0  # the hole network learns from holes of which one in eight has such a disc
OVER_HOLE_RADII = 1.0  # a candidate this near the centre may be the sunk disc itself
BESIDE_SUNK_RADII = 1.4  # and one this near must be, as no other disc fits there
LEANING_RADII = 0.45  # one this near may be flat in the hole
# A disc this near the outer line, with a hand this near it, is about to be shot.
SHOOTING_BAND_RADII = 2.2
FINGER_REACH_RADII = 2.0
MIN_HOLE_SLACK_MM = 0.5  # a sunk disc's place is uncertain by the gap round it, and by at least this

_PROBABILITY_FLOOR = 1e-4  # keeps the logarithm finite


@dataclass(frozen=True, eq=False)
class DetectedDisc:
    """One disc on the board or in the hole."""

    xy_mm: Array
    top_mm: float  # the height of its top face
    sigma_mm: float  # of its outline, on the side away from the centre
    colour: str
    alternative_colour: str | None  # the side that it may be on instead
    in_hole: bool = False
    doubtful: bool = False  # it may be no disc at all
    may_be_sunk: bool = False
    may_be_stacked: bool = False


@dataclass(frozen=True, eq=False)
class Position:
    """What lies on the board, and what could not be decided."""

    discs: tuple[DetectedDisc, ...]
    sides: tuple[SideColour, ...]
    more_colours: bool  # the discs show more colours than there are sides
    sunk_log_odds: float  # of a disc's being in the hole
    maybe_discs_mm: Array  # (N, 2): candidates that were not counted but may be discs
    held_discs_mm: Array  # (N, 2): discs left out because a shooter has a hand on them
    other_words: dict[str, str] = field(default_factory=dict)  # for each side's word in doubt, what it may be

    @property
    def hole_in_doubt(self) -> bool:
        return abs(self.sunk_log_odds) < HOLE_DOUBT_LOG_ODDS


def disc_log_odds(measurements: Measurements) -> Array:
    """The log odds that each candidate is a disc, from the networks, its edges, its place and its colour."""
    discs, probabilities, face_lab = measurements.discs, measurements.probabilities, measurements.face_lab
    logits = np.log(probabilities + _PROBABILITY_FLOOR) - np.log(1 - probabilities + _PROBABILITY_FLOOR)
    off_hole = length(discs.xy_mm) > ON_HOLE_RADII * discs.radius_mm
    extra_support = np.minimum(discs.edge_support - NEUTRAL_SUPPORT, MAX_EXTRA_SUPPORT * off_hole)
    log_odds = NETWORK_WEIGHT * np.clip(logits, *NETWORK_LIMITS) + SUPPORT_WEIGHT * extra_support
    close_up, leaning = measurements.close_ups.disc, measurements.hole.leaning_logit
    over_hole = length(discs.xy_mm) < OVER_HOLE_RADII * discs.radius_mm
    close_up = np.where(over_hole, np.maximum(close_up, leaning), close_up)
    log_odds += CLOSE_UP_WEIGHT * np.where(off_hole, close_up, leaning)
    washed_out = measurements.close_ups.washed_out > WASHED_OUT_LOGIT
    log_odds += WASHED_OUT_LOG_ODDS[measurements.board.camera.tilt_deg > FROM_ABOVE_DEG] * washed_out
    log_odds += np.interp(measurements.covered_shares, COVERED_SHARES, (0, COVERED_LOG_ODDS))
    certain = log_odds > CERTAIN_LOG_ODDS
    to_certain_mm = length(discs.xy_mm[:, None] - discs.xy_mm[certain]).min(axis=1, initial=np.inf)
    log_odds[~certain & (to_certain_mm < OVERLAP_RADII * discs.radius_mm)] += OVERLAP_LOG_ODDS
    if certain.sum() >= MIN_CERTAIN_DISCS:
        nearest = colour_distance(face_lab[:, None], face_lab[certain]).min(axis=1)
        log_odds += np.interp(nearest, ODD_COLOUR_DISTANCES, (0, ODD_COLOUR_LOG_ODDS)) * ~washed_out
    return _allowing_for_marks(log_odds, logits, close_up, measurements.close_ups.marked > BOLD_MARK_LOGIT)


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


def judge_position(
    measurements: Measurements,
    side_count: int,
    known: Sequence[SideColour] = (),
    empty_hole_lab: Array | None = None,
    sunk_log_odds: float | None = None,
    ruled_out: Array | None = None,
) -> Position:
    """The position that the measurements show. `known` sides and `empty_hole_lab` come from a saved table.

    Footage knows more than one picture does, and may give `sunk_log_odds`, of a disc's being in the hole,
    and `ruled_out`, a mask of the candidates that are not discs at rest. Otherwise both are estimated here.
    """
    discs, hole, face_lab = measurements.discs, measurements.hole, measurements.face_lab
    from_centre_radii = length(discs.xy_mm) / discs.radius_mm
    over_hole, beside_hole = from_centre_radii < OVER_HOLE_RADII, from_centre_radii < BESIDE_SUNK_RADII
    log_odds = disc_log_odds(measurements)
    washed_out = measurements.close_ups.washed_out > WASHED_OUT_LOGIT
    held = _held_by_shooter(measurements) if ruled_out is None else ruled_out
    if sunk_log_odds is None:  # sorting is slow, and needless when no colour could make the hole doubtful
        most_log_odds = most_twenty_log_odds(measurements, empty_hole_lab)
        sunk_log_odds = most_log_odds if most_log_odds < -HOLE_DOUBT_LOG_ODDS else None
    if sunk_log_odds is None:
        clear_lab = face_lab[(log_odds > DISC_DOUBT_LOG_ODDS) & ~held & ~over_hole & ~washed_out]
        in_play = sort_into_sides(clear_lab, side_count, known, measurements.lighting)
        sunk_log_odds = twenty_log_odds(measurements, [*in_play.sides, *known], side_count, empty_hole_lab)
        # A certain disc that overhangs the hole leaves no room for a sunk one.
        sunk_log_odds -= float(log_odds[beside_hole].max(initial=CERTAIN_LOG_ODDS)) - CERTAIN_LOG_ODDS
    if ruled_out is None and not (over_hole & (log_odds > 0)).any():
        # A disc that seems to lean in, and was not found on the surface, may well be flat in the hole.
        leaning_log_odds = min(hole.leaning_logit + LEANING_PRIOR_LOG_ODDS, HOLE_DOUBT_LOG_ODDS / 2)
        sunk_log_odds = max(sunk_log_odds, leaning_log_odds)
    sunk = bool(sunk_log_odds > 0)
    on_surface = ~held & ~(beside_hole & sunk)
    counted = np.flatnonzero(on_surface & (log_odds > 0))
    assigned = sort_into_sides(
        np.vstack([face_lab[counted], *[hole.lab] * sunk]),
        side_count,
        known,
        measurements.lighting,
        np.append(washed_out[counted], np.zeros(int(sunk), bool)),
    )
    stacked = (
        measurements.close_ups.stacked > STACKED_LOGITS[measurements.board.camera.tilt_deg > FROM_ABOVE_DEG]
    )
    found = [
        DetectedDisc(
            discs.xy_mm[i],
            discs.height_mm,
            discs.edge_sigma_mm(int(i), discs.xy_mm[i] / length(discs.xy_mm[i])),
            assigned.colours[row],
            assigned.alternatives.get(row),
            doubtful=bool(log_odds[i] < DISC_DOUBT_LOG_ODDS),
            may_be_sunk=bool(from_centre_radii[i] < LEANING_RADII),
            may_be_stacked=bool(stacked[i]),
        )
        for row, i in enumerate(counted)
    ]
    if sunk:
        found.append(
            DetectedDisc(
                hole.xy_mm,
                SUNK_TOP_HEIGHTS * discs.height_mm,
                max(hole.radius_mm - discs.radius_mm, MIN_HOLE_SLACK_MM),
                assigned.colours[-1],
                assigned.alternatives.get(len(counted))
                or other_side(hole, assigned.colours[-1], assigned.sides),
                in_hole=True,
            )
        )
    return Position(
        discs=tuple(found),
        sides=assigned.sides,
        more_colours=assigned.more_colours,
        sunk_log_odds=sunk_log_odds,
        maybe_discs_mm=discs.xy_mm[on_surface & (log_odds <= 0) & (log_odds > -DISC_DOUBT_LOG_ODDS)],
        held_discs_mm=discs.xy_mm[held & (log_odds > 0)],
        other_words=assigned.other_words,
    )


def _held_by_shooter(measurements: Measurements) -> Array:
    """The mask of candidates that are by the outer line and next to a hand."""
    discs = measurements.discs
    near_line = length(discs.xy_mm) / discs.radius_mm > OUTER_RING_MM / discs.radius_mm - SHOOTING_BAND_RADII
    seen_mm = measurements.board.camera.seen_at(discs.xy_mm, discs.height_mm / 2)
    to_hand_mm = length(seen_mm[:, None] - measurements.occluded_mm).min(axis=1, initial=np.inf)
    return near_line & (to_hand_mm < FINGER_REACH_RADII * discs.radius_mm)
