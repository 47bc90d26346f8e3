"""Decide from a survey which discs are really there, whose they are, and what is in the hole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.presets import OUTER_RING_MM
from calibration.view import Array, length
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.hole import SUNK_TOP_HEIGHTS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour, sort_into_sides

# Evidence is added up as log odds. A finding within these of zero is in doubt.
HOLE_DOUBT = 2.5
# The network can be very sure of a round logo, or blind to an odd disc, so edges and colour have a say.
NETWORK_ODDS = (-3.0, 3.5)
# A real disc shows an edge round about half its outline or more; numerals and knots round about a fifth.
EVEN_SUPPORT, SUPPORT_WEIGHT = 0.33, 7.0
# Curved grain can ring a bare spot, but no more boldly than the grain beside it. Most discs are over 3.
GRAIN_PROMINENCE, LIKE_GRAIN = (1.1, 1.8), -4.0
UNLIKE_ANY_DISC, DISCS_TO_COMPARE = -1.2, 3  # a faint spot is less likely when no plain disc has its colour
# The hole network learns from holes of which 40% hold a disc; in photos few do, as 20s are lifted out.
SUNK_PRIOR = -2.5
SIDE_COLOURED, NO_SIDE_COLOURED, UNLIKE_EMPTY, LIKE_EMPTY = 1.5, -6.0, 4.0, -2.5
OVER_HOLE_RADII = 1.0  # a spot this near the middle may be the sunk disc itself
FINGER_REACH_RADII = 2.0
SHOOTING_BAND_RADII = 2.2  # a disc about to be shot is no farther than this inside the outer line


@dataclass(frozen=True)
class PositionOptions:
    disc_doubt_log_odds: float = 1.5
    leaning_radii: float = 0.45


POSITION_OPTIONS = PositionOptions()


@dataclass(frozen=True, eq=False)
class DetectedDisc:
    """One disc, with the outer ring at 304.8 mm."""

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
    """What lies on the board, and what could not be settled."""

    discs: tuple[DetectedDisc, ...]
    sides: tuple[SideColour, ...]
    more_colours: bool
    hole_in_doubt: bool
    maybe_discs_mm: Array  # (N, 2): spots that were not counted but may be discs
    held_discs_mm: Array  # (N, 2): discs left out because a shooter has a hand on them


def disc_log_odds(measurements: Measurements) -> Array:
    """The log odds that each candidate is a disc, from the network, the edges round it and its colour."""
    seen = np.log(measurements.likelihoods + 1e-4) - np.log(1 - measurements.likelihoods + 1e-4)
    odds = np.clip(seen, *NETWORK_ODDS) + SUPPORT_WEIGHT * np.minimum(
        measurements.discs.edge_support - EVEN_SUPPORT, 0.25
    )
    odds += np.interp(measurements.discs.prominence, GRAIN_PROMINENCE, (LIKE_GRAIN, 0))
    plain = odds > 2 * POSITION_OPTIONS.disc_doubt_log_odds
    if plain.sum() < DISCS_TO_COMPARE:
        return odds
    nearest = colour_distance(measurements.face_lab[:, None], measurements.face_lab[plain]).min(axis=1)
    return odds + np.interp(nearest, (0.4 * SAME_PAINT_DISTANCE, SAME_PAINT_DISTANCE), (0, UNLIKE_ANY_DISC))


def _sunk_odds(
    measurements: Measurements, sides: Sequence[SideColour], side_count: int, empty_lab: Array | None
) -> float:
    hole = measurements.hole
    odds = hole.shape_logit + SUNK_PRIOR
    nearest = min((float(colour_distance(hole.lab, np.array(side.lab))) for side in sides), default=np.inf)
    unlike = NO_SIDE_COLOURED if len({side.colour for side in sides}) >= side_count else 0.0
    odds += float(
        np.interp(nearest, (0.7 * SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE), (SIDE_COLOURED, unlike))
    )
    if empty_lab is not None:
        change = np.interp(
            float(colour_distance(hole.lab, empty_lab)),
            (0.5 * SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE),
            (LIKE_EMPTY, UNLIKE_EMPTY),
        )
        overhung = (length(measurements.discs.xy_mm) < 2 * measurements.discs.radius_mm).any()
        # The floor's tone says nothing when a disc overhangs it, or when a side's discs have that tone too.
        odds += 0 if overhung or (change < 0 and nearest < SAME_PAINT_DISTANCE) else float(change)
    return odds


def judge_position(
    measurements: Measurements,
    side_count: int,
    known: Sequence[SideColour] = (),
    empty_hole: Array | None = None,
    sunk_log_odds: float | None = None,
    ruled_out: Array | None = None,
) -> Position:
    """Weigh a survey. `known` sides and the tone of the `empty_hole` come from a saved table.

    One who has watched the hole gives `sunk_log_odds`, the log odds that a disc is in it, and one who has
    watched the hands marks the candidates that are `ruled_out`.
    """
    discs, hole = measurements.discs, measurements.hole
    from_centre = length(discs.xy_mm) / discs.radius_mm
    odds = disc_log_odds(measurements)
    near_line = from_centre > OUTER_RING_MM / discs.radius_mm - SHOOTING_BAND_RADII
    seen_mm = measurements.board.camera.seen_at(discs.xy_mm, discs.height_mm / 2)
    to_hand_mm = length(seen_mm[:, None] - measurements.occluded_mm).min(axis=1, initial=np.inf)
    fingered = (
        near_line & (to_hand_mm < FINGER_REACH_RADII * discs.radius_mm) if ruled_out is None else ruled_out
    )
    real, over_hole = (odds > 0) & ~fingered, from_centre < OVER_HOLE_RADII
    if sunk_log_odds is None:
        in_play = sort_into_sides(measurements.face_lab[real & ~over_hole], side_count, known).sides
        sunk_log_odds = _sunk_odds(measurements, [*in_play, *known], side_count, empty_hole)
    sunk = bool(sunk_log_odds > 0)
    real &= ~(over_hole & sunk)
    kept = np.flatnonzero(real)
    sorting = sort_into_sides(np.vstack([measurements.face_lab[kept], *[hole.lab] * sunk]), side_count, known)
    found = [
        DetectedDisc(
            discs.xy_mm[i],
            discs.height_mm,
            discs.edge_sigma_mm(int(i), discs.xy_mm[i] / length(discs.xy_mm[i])),
            sorting.owners[place],
            sorting.rivals.get(place),
            doubtful=bool(odds[i] < POSITION_OPTIONS.disc_doubt_log_odds),
            may_be_sunk=bool(from_centre[i] < POSITION_OPTIONS.leaning_radii),
        )
        for place, i in enumerate(kept)
    ]
    if sunk:
        slack_mm = max(hole.radius_mm - discs.radius_mm, 0.5)
        found.append(
            DetectedDisc(
                hole.xy_mm,
                SUNK_TOP_HEIGHTS * discs.height_mm,
                slack_mm,
                sorting.owners[-1],
                sorting.rivals.get(len(kept)),
                in_hole=True,
            )
        )
    maybe = (odds <= 0) & (odds > -POSITION_OPTIONS.disc_doubt_log_odds) & ~fingered & ~(over_hole & sunk)
    return Position(
        tuple(found),
        sorting.sides,
        sorting.more_colours,
        abs(sunk_log_odds) < HOLE_DOUBT,
        discs.xy_mm[maybe],
        discs.xy_mm[fingered & (odds > 0)],
    )
