"""Measure the discs that a person tapped, and give their colours as a later photo's light would show them."""

import math
from collections.abc import Sequence

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.discs.colour_names import name_sides
from vision_scorer.discs.colour_space import SAME_PAINT_DISTANCE, colour_distance, to_rgb, to_unclipped_lab
from vision_scorer.discs.lighting import BoardLight
from vision_scorer.discs.sides import SideColour
from vision_scorer.errors import BadOptionError
from vision_scorer.results import Disc, Point
from vision_scorer.rules.sides import TappedColour, keep_near_words
from vision_scorer.scoring.scored_position import ScoredPosition

TAP_REACH_DISCS = 0.75  # from a disc's centre, in its widths: a tap on its wall or its rim counts
MIN_SIDES_DISTANCE = 0.4 * SAME_PAINT_DISTANCE  # two discs of one paint are usually about this near


def measure_tapped_colours(
    scored: ScoredPosition, taps_px: Sequence[tuple[int, Point]], words: Sequence[str] = ()
) -> tuple[dict[int, str], tuple[TappedColour, ...]]:
    """A colour word for each side that was tapped, and each tap's colour. A tap is a side and a place.

    A side keeps its word in `words` if that suits its disc. Raises BadOptionError for a tap on no disc, two
    on one disc, or two sides' discs of one colour.
    """
    discs = [_disc_at(scored, xy_px) for _, xy_px in taps_px]
    if len(set(discs)) < len(discs):
        raise BadOptionError("One disc was tapped twice. Tap a different disc for each colour.")
    sides = [side for side, _ in taps_px]
    face_lab = np.array([_face_lab(scored, disc) for disc in discs])
    are_opponents = np.not_equal.outer(sides, sides)
    if (colour_distance(face_lab[:, None], face_lab)[are_opponents] < MIN_SIDES_DISTANCE).any():
        raise BadOptionError(
            "Two sides' discs look the same in this photo. Tap a disc of each colour, or use more light."
        )
    lighting, first_taps = scored.measurements.lighting, {side: sides.index(side) for side in sides}
    names = dict(zip(first_taps, name_sides(face_lab[list(first_taps.values())], lighting), strict=True))
    names = keep_near_words(names, words)
    shares = (to_rgb(face_lab) / _surface_rgb(lighting)).round(4).tolist()
    return names, tuple(
        TappedColour(names[side], tuple(own)) for side, own in zip(sides, shares, strict=True)
    )


def in_light(tapped: Sequence[TappedColour], lighting: BoardLight) -> tuple[SideColour, ...]:
    """The Lab colours that the tapped discs would have on their board in this light."""
    lab = to_unclipped_lab(np.array([each.surface_shares for each in tapped]) * _surface_rgb(lighting))
    return tuple(
        SideColour(each.colour, tuple(own), is_tapped=True)
        for each, own in zip(tapped, lab.round(1).tolist(), strict=True)
    )


def _surface_rgb(lighting: BoardLight) -> Array:
    """The playing surface's levels, brightened as the discs' faces are, and never 0."""
    return np.maximum(lighting.surface_rgb * lighting.face_gain, 1)


def _disc_at(scored: ScoredPosition, xy_px: Point) -> Disc:
    disc = min(scored.discs[0], key=lambda disc: math.dist(disc.xy_px, xy_px), default=None)
    if disc is None or math.dist(disc.xy_px, xy_px) > TAP_REACH_DISCS * max(disc.top_px):
        raise BadOptionError("No disc was found where you tapped. Tap the middle of a disc on the board.")
    return disc


def _face_lab(scored: ScoredPosition, disc: Disc) -> Array:
    measurements = scored.measurements
    places_mm = np.vstack([measurements.discs.xy_mm, measurements.hole.xy_mm]) * scored.scale
    return np.vstack([measurements.face_lab, measurements.hole.lab])[length(places_mm - disc.xy_mm).argmin()]
