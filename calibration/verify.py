"""Verify: whether aligned rings are a crokinole board, and not a logo, a target or a plate."""

import cv2
import numpy as np

from .alignment import Alignment
from .geometry import Array, directions, even_angles, sample
from .networks import LOG_GREY
from .presets import OUTER_RING_MM
from .rings import Rings

SPOKES = 72  # lines outwards from the centre, along which lettering is looked for

LEAST_BOARD_LOGIT = 3.0  # the ring network's, which has learned what only a board has
MOST_SIGMA_MM = 8.0  # it places some ring of a board more surely than this, even if none shows
INNER_RANGE = (0.24, 0.42)  # of the outer ring, on any board
MIDDLE_RANGE = (0.56, 0.76)
SMALLEST_RADIUS_PX = 75  # of the outer ring, when a disc is 8 pixels wide
LARGEST_RADIUS = 3.0  # in half-diagonals of the picture
# A club's logo may be a faithful drawing of a board. It is small in the picture and covered in lettering,
# and a board with artwork is only the latter.
LARGEST_LOGO_RADIUS = 0.25  # in half-diagonals of the picture
CLEAR_OF_HOLE_MM = 45.0  # past the hole, and a logo round it
CLEAR_OF_RING_MM = 12.0
LETTERING_STEP_MM = 6.0  # grain and noise change little over this
LETTERING_CONTRAST = 0.5  # in log colour
LETTERING_SHARE = 0.08  # of the steps; the edges of 24 discs make about half as many


def verify_board(alignment: Alignment) -> bool:
    """Whether it looks like a board from its hole to its rim, and could be scored."""
    return (
        alignment.board_logit > LEAST_BOARD_LOGIT
        and alignment.sigmas_mm.min() < MOST_SIGMA_MM
        and is_plausible(alignment.rings)
    )


def is_logo(rgb: Array, rings: Rings) -> bool:
    """Whether the rings are small in the picture, with lettering where a board has a bare surface."""
    if rings.radius_px > LARGEST_LOGO_RADIUS * rings.view.lens.unit_px:
        return False
    radii_mm = np.arange(CLEAR_OF_HOLE_MM, OUTER_RING_MM, LETTERING_STEP_MM)
    spokes_px = rings.view.to_image(directions(even_angles(SPOKES))[:, None] * radii_mm[:, None])
    steps = np.abs(np.diff(cv2.LUT(sample(rgb, spokes_px), LOG_GREY), axis=1)).max(axis=2)
    from_ring_mm = np.abs(radii_mm[1:] - LETTERING_STEP_MM / 2 - rings.radii_mm[:, None]).min(axis=0)
    is_edge = steps[:, from_ring_mm > CLEAR_OF_RING_MM] > LETTERING_CONTRAST
    return bool(is_edge.mean() > LETTERING_SHARE)


def is_plausible(rings: Rings) -> bool:
    """Whether the rings are spaced as on a board, and large enough to score by."""
    ranges = (INNER_RANGE, MIDDLE_RANGE)
    usual = all(
        low < radius_mm / OUTER_RING_MM < high
        for radius_mm, (low, high) in zip(rings.radii_mm, ranges, strict=False)
    )
    largest_px = LARGEST_RADIUS * rings.view.lens.unit_px
    return bool(usual and SMALLEST_RADIUS_PX <= rings.radius_px < largest_px)
