"""Verify: whether fitted rings are a crokinole board, and not a target, a plate or a wrong fit."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .fit import BoardFit
from .geometry import Array
from .landmarks import sample_spokes
from .presets import OUTER_RING_MM
from .proposals import INNER_RANGE, MIDDLE_RANGE
from .rings import Rings

STEP_MM = 1.5  # between samples along a spoke: about a line's width


@dataclass(frozen=True)
class VerifyOptions:
    """What a fit must show to be taken for a board. Coverage is the share of a ring that is seen."""

    least_coverage: float = 0.62  # wrong fits and other round things stay under 0.6
    least_ring_coverage: float = 0.4  # of each ring alone
    smallest_radius_px: float = 75  # of the outer ring, when a disc is 8 pixels wide
    largest_radius: float = 3.0  # in half-diagonals of the picture
    clear_of_ring_mm: float = 12.0  # a circle nearer than this belongs to the ring
    clear_of_hole_mm: float = 45.0  # past the hole, and a logo round it
    faintest_circle: float = 0.1  # in log colour
    faintest_share: float = 0.15  # of the rings' own contrast
    # A logo is small in the picture and covered in lettering. A board with artwork is only the latter.
    largest_logo_radius: float = 0.25  # in half-diagonals of the picture
    lettering_step_mm: float = 6.0  # grain and noise change little over this
    lettering_contrast: float = 0.5  # in log colour
    lettering_share: float = 0.08  # of the steps; the edges of 24 discs make about half as many


VERIFY_OPTIONS = VerifyOptions()


def verify_board(rgb: Array, fit: BoardFit, options: VerifyOptions = VERIFY_OPTIONS) -> bool:
    """Whether enough of each ring was seen, they are spaced as on a board, and they are no target's."""
    return (
        fit.coverage > options.least_coverage
        and fit.ring_coverage.min() > options.least_ring_coverage
        and is_plausible(fit.rings, options)
        and not _is_target(rgb, fit.rings, options)
    )


def is_plausible(rings: Rings, options: VerifyOptions = VERIFY_OPTIONS) -> bool:
    """Whether the rings are spaced as on a board, and large enough to score by."""
    inner, middle, _ = rings.radii_mm / OUTER_RING_MM
    usual = INNER_RANGE[0] < inner < INNER_RANGE[1] and MIDDLE_RANGE[0] < middle < MIDDLE_RANGE[1]
    largest_px = options.largest_radius * rings.view.lens.unit_px
    return bool(usual and options.smallest_radius_px <= rings.radius_px < largest_px)


def is_logo(rgb: Array, rings: Rings, options: VerifyOptions = VERIFY_OPTIONS) -> bool:
    """Whether the rings are small in the picture, with lettering where a board has a bare surface."""
    if rings.radius_px > options.largest_logo_radius * rings.view.lens.unit_px:
        return False
    radii_mm = np.arange(options.clear_of_hole_mm, OUTER_RING_MM, options.lettering_step_mm)
    steps = np.abs(np.diff(sample_spokes(rgb, rings.view, radii_mm), axis=1)).max(axis=2)
    from_ring_mm = np.abs(radii_mm[1:] - options.lettering_step_mm / 2 - rings.radii_mm[:, None]).min(axis=0)
    is_edge = steps[:, from_ring_mm > options.clear_of_ring_mm] > options.lettering_contrast
    return bool(is_edge.mean() > options.lettering_share)


def _is_target(rgb: Array, rings: Rings, options: VerifyOptions) -> bool:
    """Whether bold circles lie between the rings, or carry on beyond them at the same spacing."""
    _, middle_mm, outer_mm = rings.radii_mm
    clear_mm = options.clear_of_ring_mm
    beyond_mm = outer_mm + (outer_mm - middle_mm) * np.array([1, 2])
    radii_mm = np.arange(options.clear_of_hole_mm, beyond_mm[1] + clear_mm, STEP_MM)
    spokes = sample_spokes(rgb, rings.view, radii_mm)
    slopes = np.abs(np.median(spokes[:, 3:] - spokes[:, :-3], axis=0)).max(axis=1)
    radii_mm = radii_mm[3:] - 1.5 * STEP_MM
    from_ring_mm = np.abs(radii_mm - rings.radii_mm[:, None])
    ring_contrast = np.median([slopes[row < clear_mm].max() for row in from_ring_mm])
    faintest = max(options.faintest_circle, options.faintest_share * ring_contrast)
    bold = (slopes > faintest) & (from_ring_mm.min(axis=0) > clear_mm)
    # A board may have one decorative circle or painted band, but a target has one in every zone.
    between = all(bold[(radii_mm > low) & (radii_mm < high)].any() for low, high in pairwise(rings.radii_mm))
    carries_on = all(bold[np.abs(radii_mm - radius_mm) < clear_mm / 2].any() for radius_mm in beyond_mm)
    return between or carries_on
