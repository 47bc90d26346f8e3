"""Parts of a board other than its lines, which show where a line must be: the surface's edge and the pegs."""

from dataclasses import dataclass

import cv2
import numpy as np

from .camera import locate_camera
from .curves import LOG_GREY
from .geometry import Array, directions, even_angles, sample
from .presets import OUTER_RING_MM
from .proposals import MIDDLE_RANGE
from .rings import Rings
from .view import BoardView, CameraImage

SPOKES = 47  # a prime, so that few of them run along the quadrant lines or through pegs
PEGS = 8
FLANK_MM = 5  # where the bare surface is read, on each side of a line


@dataclass(frozen=True)
class LandmarkOptions:
    """When the surface's edge and the pegs count as seen."""

    faintest_line: float = 0.35  # of the middle line's contrast: both are the same paint
    faintest_edge: float = 0.1  # in log colour, between the surface and the ditch
    narrowest_usual_middle: float = 0.645  # of the outer ring; against the surface's edge it is 0.61
    pegs_range: tuple[float, float] = (0.29, 0.39)  # of the outer ring
    pegs_needed: int = 6  # discs hide some, and old boards lack some
    peg_heights_mm: tuple[float, ...] = (4.0, 8.0, 12.0)  # no mark on the surface lines up at all three
    peak_share: float = 0.6  # radii that score over this share of the best are averaged
    faintest_peg: float = 0.12  # in log grey


LANDMARK_OPTIONS = LandmarkOptions()


def sample_spokes(rgb: Array, view: BoardView, radii_mm: Array) -> Array:
    """Log colour (spoke, radius, 3) along lines outwards from the board's centre."""
    points_mm = directions(even_angles(SPOKES))[:, None] * radii_mm[:, None]
    return cv2.LUT(sample(rgb, view.to_image(points_mm)), LOG_GREY)


def line_inside_edge_mm(
    picture: CameraImage, rings: Rings, options: LandmarkOptions = LANDMARK_OPTIONS
) -> float | None:
    """The radius of the true outer line, when what was taken for it is the edge of the surface.

    The shadow along that edge fits as well as a ring. But a printed line has the same colour on both
    sides, and no other line just inside it.
    """
    _, middle_mm, outer_mm = rings.radii_mm
    radii_mm = np.arange(middle_mm - 2 * FLANK_MM, outer_mm + 2 * FLANK_MM, 1.0)
    spokes = sample_spokes(picture.rgb, rings.view, radii_mm)
    inward, outward = (np.roll(spokes, shift, axis=1) for shift in (FLANK_MM, -FLANK_MM))
    sign = 1 if rings.dark_lines else -1
    crests = np.median(
        np.minimum(*(sign * (side - spokes).mean(axis=2) for side in (inward, outward))), axis=0
    )
    ratios = middle_mm / radii_mm
    candidates = crests * ((radii_mm < outer_mm - 2 * FLANK_MM) & (ratios < MIDDLE_RANGE[1]))
    if candidates.max() < options.faintest_line * crests[FLANK_MM : 3 * FLANK_MM].max():
        return None
    unlike_sides = np.median(np.abs(inward - outward).max(axis=2)[:, -2 * FLANK_MM]) > options.faintest_edge
    return (
        float(radii_mm[candidates.argmax()])
        if unlike_sides or middle_mm / outer_mm < options.narrowest_usual_middle
        else None
    )


def ring_of_pegs_mm(grey: Array, rings: Rings, options: LandmarkOptions = LANDMARK_OPTIONS) -> float | None:
    """The radius at which eight evenly spaced pegs stand, for a board whose inner line does not show."""
    camera = locate_camera(rings.view, None)
    radii_mm = np.arange(*options.pegs_range, 0.002) * OUTER_RING_MM
    feet_mm = radii_mm[:, None, None] * directions(even_angles(PEGS * 48))
    levels = np.stack(
        [
            cv2.LUT(sample(grey, rings.view.to_image(camera.seen_at(feet_mm, z))), LOG_GREY)
            for z in options.peg_heights_mm
        ]
    )
    # A peg differs from the surface on both sides of it, at every height.
    contrast = np.minimum(*(np.abs(levels - np.roll(levels, shift, axis=2)) for shift in (-20, 20))).min(
        axis=0
    )
    by_radius = np.sort(contrast.reshape(len(radii_mm), PEGS, -1), axis=1)[:, -options.pegs_needed].max(
        axis=1
    )
    if by_radius.max() < options.faintest_peg:
        return None
    return float(
        np.average(radii_mm, weights=np.maximum(by_radius - options.peak_share * by_radius.max(), 0))
    )
