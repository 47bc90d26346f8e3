"""Tell a crokinole board from other things with concentric rings, such as a target."""

from itertools import pairwise

import cv2
import numpy as np

from .camera import locate_camera
from .curves import LOG_GREY
from .presets import OUTER_RING_MM
from .proposals import MIDDLE_RANGE
from .rings import Rings
from .view import Array, CameraImage, directions, sample, turn

STEP_MM = 1.5
CLEAR_OF_RING_MM = 12.0
CLEAR_OF_HOLE_MM = 45.0
FAINTEST_CIRCLE = 0.1  # in log colour
FLANK_MM = 5
NARROWEST_USUAL_MIDDLE = 0.645  # of the outer ring
PEGS, PEGS_NEEDED = 8, 6
PEG_HEIGHTS_MM = (4.0, 8.0, 12.0)
FAINTEST_PEG = 0.12  # in log grey


def looks_like_a_board(rgb: Array, rings: Rings) -> bool:
    """False when bold circles lie between the rings, or carry on beyond them at the same spacing."""
    _, middle_mm, outer_mm = rings.radii_mm
    beyond_mm = outer_mm + (outer_mm - middle_mm) * np.array([1, 2])
    radii_mm = np.arange(CLEAR_OF_HOLE_MM, beyond_mm[1] + CLEAR_OF_RING_MM, STEP_MM)
    spokes = cv2.LUT(
        sample(rgb, rings.view.to_image(directions(turn(47))[:, None] * radii_mm[:, None])), LOG_GREY
    )
    slopes = np.abs(np.median(spokes[:, 3:] - spokes[:, :-3], axis=0)).max(axis=1)
    radii_mm = radii_mm[3:] - 1.5 * STEP_MM
    from_ring_mm = np.abs(radii_mm - rings.radii_mm[:, None])
    boldness = np.median([slopes[row < CLEAR_OF_RING_MM].max() for row in from_ring_mm])
    bold = (slopes > max(FAINTEST_CIRCLE, 0.15 * boldness)) & (from_ring_mm.min(axis=0) > CLEAR_OF_RING_MM)
    # A board may have one decorative circle or painted band, but a target has one in every zone.
    between = all(bold[(radii_mm > low) & (radii_mm < high)].any() for low, high in pairwise(rings.radii_mm))
    carries_on = all(
        bold[np.abs(radii_mm - radius_mm) < CLEAR_OF_RING_MM / 2].any() for radius_mm in beyond_mm
    )
    return not (between or carries_on)


def line_inside_edge_mm(picture: CameraImage, rings: Rings) -> float | None:
    """The radius of the true outer line, when what was taken for it is the edge of the surface.

    The shadow along that edge fits as well as a ring. But a printed line has the same colour on both
    sides, and no other line just inside it.
    """
    _, middle_mm, outer_mm = rings.radii_mm
    radii_mm = np.arange(middle_mm - 2 * FLANK_MM, outer_mm + 2 * FLANK_MM, 1.0)
    spokes = cv2.LUT(
        sample(picture.rgb, rings.view.to_image(directions(turn(47))[:, None] * radii_mm[:, None])), LOG_GREY
    )
    inward, outward = (np.roll(spokes, shift, axis=1) for shift in (FLANK_MM, -FLANK_MM))
    sign = 1 if rings.dark_lines else -1
    crests = np.median(
        np.minimum(*(sign * (side - spokes).mean(axis=2) for side in (inward, outward))), axis=0
    )
    ratios = middle_mm / radii_mm
    candidates = crests * ((radii_mm < outer_mm - 2 * FLANK_MM) & (ratios < MIDDLE_RANGE[1]))
    if candidates.max() < 0.35 * crests[FLANK_MM : 3 * FLANK_MM].max():
        return None
    unlike_sides = np.median(np.abs(inward - outward).max(axis=2)[:, -2 * FLANK_MM]) > FAINTEST_CIRCLE
    return (
        float(radii_mm[candidates.argmax()])
        if unlike_sides or middle_mm / outer_mm < NARROWEST_USUAL_MIDDLE
        else None
    )


def ring_of_pegs_mm(grey: Array, rings: Rings) -> float | None:
    """The radius at which eight evenly spaced pegs stand, for a board whose inner line does not show."""
    camera = locate_camera(rings.view, None)
    radii_mm = np.arange(0.29, 0.39, 0.002) * OUTER_RING_MM
    feet_mm = radii_mm[:, None, None] * directions(turn(PEGS * 48))
    tones = np.stack(
        [
            cv2.LUT(sample(grey, rings.view.to_image(camera.seen_at(feet_mm, z))), LOG_GREY)
            for z in PEG_HEIGHTS_MM
        ]
    )
    # A peg differs from the surface on both sides of it, at every height.
    contrast = np.minimum(*(np.abs(tones - np.roll(tones, shift, axis=2)) for shift in (-20, 20))).min(axis=0)
    by_radius = np.sort(contrast.reshape(len(radii_mm), PEGS, -1), axis=1)[:, -PEGS_NEEDED].max(axis=1)
    if by_radius.max() < FAINTEST_PEG:
        return None
    return float(np.average(radii_mm, weights=np.maximum(by_radius - 0.6 * by_radius.max(), 0)))
