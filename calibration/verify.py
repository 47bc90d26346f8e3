"""Tell a crokinole board from other things with concentric rings, such as a target."""

import cv2
import numpy as np

from calibration.camera import locate_camera
from calibration.curves import LOG_GREY
from calibration.presets import OUTER_RING_MM
from calibration.rings import Rings
from calibration.view import Array, directions, sample, turn

STEP_MM = 1.5
CLEAR_OF_RING_MM = 12.0
CLEAR_OF_HOLE_MM = 45.0
# A board may have a decorative circle or a painted zone, but a target has a circle between every two rings.
MOST_OTHER_CIRCLES = 2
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
    in_zones = (from_ring_mm.min(axis=0) > CLEAR_OF_RING_MM) & (radii_mm < outer_mm)
    between = (np.diff(radii_mm[in_zones & (slopes > 0.4 * boldness)], prepend=0) > CLEAR_OF_RING_MM).sum()
    # Out there the fit is extrapolated, which smears a circle, so a fainter one counts.
    carries_on = all(
        slopes[np.abs(radii_mm - r) < CLEAR_OF_RING_MM / 2].max() > 0.2 * boldness for r in beyond_mm
    )
    return bool(between <= MOST_OTHER_CIRCLES and not carries_on)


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
