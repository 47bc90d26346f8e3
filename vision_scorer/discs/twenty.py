"""Decide from one picture whether a 20 lies in the hole, and whose it is."""

from collections.abc import Sequence

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.hole_measurement import Hole
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour

# The log odds that each cue adds to a disc's being in the hole. Pairs are the ends of a linear ramp.
# The hole network learns from holes of which 3 in 8 hold a disc; in photos about 1 in 12 does.
PRIOR_LOG_ODDS = -1.9
BLACK_LIGHTNESS = 8.0  # in L*: a hole this dark shows no gap and no relief, so it cannot be seen to be empty
# A side's colour in the hole is weak evidence, as floors are painted too. No side's colour is strong
# evidence, once every side is known. A sunk disc matches its side as closely as any other disc does.
SIDE_DISTANCES = (0.4 * SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE)
SIDE_COLOUR_LOG_ODDS = 2.0
NO_SIDE_COLOUR_LOG_ODDS = -6.0
# A saved table has the empty hole's colour, from which only a disc or a shadow moves it.
EMPTY_DISTANCES = (0.5 * SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE)
EMPTY_LOG_ODDS = (-2.5, 4.0)
OVERHANG_RADII = 2.0  # a disc centred this near the hole may cover some of its floor


def _shape_log_odds(hole: Hole) -> float:
    is_black = hole.lab[0] < BLACK_LIGHTNESS
    return (max(hole.sunk_logit, 0) if is_black else hole.sunk_logit) + PRIOR_LOG_ODDS


def most_twenty_log_odds(measurements: Measurements, empty_lab: Array | None) -> float:
    """The most that `twenty_log_odds` can be, whatever the sides' colours."""
    from_colours = SIDE_COLOUR_LOG_ODDS + (0 if empty_lab is None else max(EMPTY_LOG_ODDS))
    return _shape_log_odds(measurements.hole) + from_colours


def twenty_log_odds(
    measurements: Measurements, sides: Sequence[SideColour], side_count: int, empty_lab: Array | None
) -> float:
    """The log odds that a disc is in the hole, from the hole network and the colour there."""
    hole, discs = measurements.hole, measurements.discs
    log_odds = _shape_log_odds(hole)
    to_side = min((float(colour_distance(hole.lab, np.array(side.lab))) for side in sides), default=np.inf)
    all_sides_known = len({side.colour for side in sides}) >= side_count
    unmatched = NO_SIDE_COLOUR_LOG_ODDS if all_sides_known else 0.0
    log_odds += float(np.interp(to_side, SIDE_DISTANCES, (SIDE_COLOUR_LOG_ODDS, unmatched)))
    if empty_lab is None:
        return log_odds
    to_empty = float(colour_distance(hole.lab, empty_lab))
    change = float(np.interp(to_empty, EMPTY_DISTANCES, EMPTY_LOG_ODDS))
    overhung = (length(discs.xy_mm) < OVERHANG_RADII * discs.radius_mm).any()
    # The floor's colour says nothing when a disc overhangs it, or when a side's discs have that colour too.
    return log_odds if overhung or (change < 0 and to_side < SAME_PAINT_DISTANCE) else log_odds + change


def other_side(hole: Hole, colour: str, sides: Sequence[SideColour]) -> str | None:
    """The side that the hole network takes a sunk disc to be on, unless that is the one called `colour`."""
    nearest = min(sides, key=lambda side: float(colour_distance(hole.paint_lab, np.array(side.lab))))
    return None if nearest.colour == colour else nearest.colour
