"""Decide which candidates are discs, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.hole_measurement import SUNK_TOP_HEIGHTS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour, sort_into_sides
from vision_scorer.discs.twenty import (
    most_twenty_log_odds,
    twenty_log_odds,
)

# The log odds that each cue adds to a candidate's being a disc. Pairs are the ends of a linear ramp.
# The network can be very sure of a round logo, or blind to an odd disc, so its say is limited.
NETWORK_LIMITS = (-3.0, 3.5)
# A real disc shows an edge round about half its outline or more; numerals and knots round about a fifth.
NEUTRAL_SUPPORT = 0.33
MAX_EXTRA_SUPPORT = 0.25
SUPPORT_WEIGHT = 7.0
ON_HOLE_RADII = 0.45  # this near the centre the edges may be the hole's, so they add nothing
# Curved grain can ring a bare spot, but no more strongly than the grain beside it. Most discs are over 3.
GRAIN_PROMINENCES = (1.2, 2.0)
GRAIN_LOG_ODDS = -4.0
# A fingertip is inside a hand, and a lamp's reflection is burnt out. A disc with clear edges outweighs
# either.
COVERED_SHARES = (0.5, 0.9)
COVERED_LOG_ODDS = -3.0
BURNT_OUT_LOG_ODDS = -2.0
# Two discs cannot share a place, so a candidate fitted this near to a certain one is a part of that one.
OVERLAP_RADII = 1.2
OVERLAP_LOG_ODDS = -4.0
# A candidate is less likely when no certain disc has its colour, given enough certain ones to compare.
CERTAIN_LOG_ODDS = 3.0
MIN_CERTAIN_DISCS = 3
ODD_COLOUR_DISTANCES = (0.4 * SAME_PAINT_DISTANCE, SAME_PAINT_DISTANCE)
ODD_COLOUR_LOG_ODDS = -1.2

# The thresholds of the decisions.
# A decision whose log odds are within these of zero is in doubt. The hole's is wider: it is worth 20.
DISC_DOUBT_LOG_ODDS = 1.5
HOLE_DOUBT_LOG_ODDS = 2.5
OVER_HOLE_RADII = 1.0  # a candidate this near the centre may be the sunk disc itself
LEANING_RADII = 0.45  # and one this near may be flat in the hole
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


@dataclass(frozen=True, eq=False)
class Position:
    """What lies on the board, and what could not be decided."""

    discs: tuple[DetectedDisc, ...]
    sides: tuple[SideColour, ...]
    more_colours: bool  # the discs show more colours than there are sides
    hole_in_doubt: bool
    maybe_discs_mm: Array  # (N, 2): candidates that were not counted but may be discs
    held_discs_mm: Array  # (N, 2): discs left out because a shooter has a hand on them


def disc_log_odds(measurements: Measurements) -> Array:
    """The log odds that each candidate is a disc, from the network, its edges, its place and its colour."""
    discs, probabilities, face_lab = measurements.discs, measurements.probabilities, measurements.face_lab
    logits = np.log(probabilities + _PROBABILITY_FLOOR) - np.log(1 - probabilities + _PROBABILITY_FLOOR)
    off_hole = length(discs.xy_mm) > ON_HOLE_RADII * discs.radius_mm
    extra_support = np.minimum(discs.edge_support - NEUTRAL_SUPPORT, MAX_EXTRA_SUPPORT * off_hole)
    log_odds = np.clip(logits, *NETWORK_LIMITS) + SUPPORT_WEIGHT * extra_support
    log_odds += np.interp(discs.prominence, GRAIN_PROMINENCES, (GRAIN_LOG_ODDS, 0))
    log_odds += np.interp(measurements.covered_shares, COVERED_SHARES, (0, COVERED_LOG_ODDS))
    log_odds += BURNT_OUT_LOG_ODDS * measurements.burnt_out
    certain = log_odds > CERTAIN_LOG_ODDS
    to_certain_mm = length(discs.xy_mm[:, None] - discs.xy_mm[certain]).min(axis=1, initial=np.inf)
    log_odds[~certain & (to_certain_mm < OVERLAP_RADII * discs.radius_mm)] += OVERLAP_LOG_ODDS
    if certain.sum() < MIN_CERTAIN_DISCS:
        return log_odds
    nearest = colour_distance(face_lab[:, None], face_lab[certain]).min(axis=1)
    return log_odds + np.interp(nearest, ODD_COLOUR_DISTANCES, (0, ODD_COLOUR_LOG_ODDS))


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
    over_hole = from_centre_radii < OVER_HOLE_RADII
    log_odds = disc_log_odds(measurements)
    held = _held_by_shooter(measurements) if ruled_out is None else ruled_out
    if sunk_log_odds is None:  # sorting is slow, and needless when no colour could make the hole doubtful
        most_log_odds = most_twenty_log_odds(measurements, empty_hole_lab)
        sunk_log_odds = most_log_odds if most_log_odds < -HOLE_DOUBT_LOG_ODDS else None
    if sunk_log_odds is None:
        in_play = sort_into_sides(face_lab[(log_odds > 0) & ~held & ~over_hole], side_count, known)
        sunk_log_odds = twenty_log_odds(measurements, [*in_play.sides, *known], side_count, empty_hole_lab)
    sunk = bool(sunk_log_odds > 0)
    on_surface = ~held & ~(over_hole & sunk)
    counted = np.flatnonzero(on_surface & (log_odds > 0))
    assigned = sort_into_sides(
        np.vstack([face_lab[counted], *[hole.lab] * sunk]),
        side_count,
        known,
        measurements.lighting,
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
                assigned.alternatives.get(len(counted)),
                in_hole=True,
            )
        )
    return Position(
        discs=tuple(found),
        sides=assigned.sides,
        more_colours=assigned.more_colours,
        hole_in_doubt=abs(sunk_log_odds) < HOLE_DOUBT_LOG_ODDS,
        maybe_discs_mm=discs.xy_mm[on_surface & (log_odds <= 0) & (log_odds > -DISC_DOUBT_LOG_ODDS)],
        held_discs_mm=discs.xy_mm[held & (log_odds > 0)],
    )


def _held_by_shooter(measurements: Measurements) -> Array:
    """The mask of candidates that are by the outer line and next to a hand."""
    discs = measurements.discs
    near_line = length(discs.xy_mm) / discs.radius_mm > OUTER_RING_MM / discs.radius_mm - SHOOTING_BAND_RADII
    seen_mm = measurements.board.camera.seen_at(discs.xy_mm, discs.height_mm / 2)
    to_hand_mm = length(seen_mm[:, None] - measurements.occluded_mm).min(axis=1, initial=np.inf)
    return near_line & (to_hand_mm < FINGER_REACH_RADII * discs.radius_mm)
