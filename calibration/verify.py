"""Verify: whether aligned rings are a crokinole board, and not a logo, a target or a plate."""

from .alignment import Alignment
from .presets import OUTER_RING_MM
from .rings import Rings

LEAST_BOARD_LOGIT = 3.0  # the ring network's, which has learned what all boards share: a hole and pegs
MOST_SIGMA_MM = 8.0  # it places some ring of a board more surely than this, even if none shows
INNER_RANGE = (0.2, 0.5)  # of the outer ring, on any board
MIDDLE_RANGE = (0.5, 0.84)
SMALLEST_RADIUS_PX = 75  # of the outer ring, when a disc is 8 pixels wide
LARGEST_RADIUS = 3.0  # in half-diagonals of the picture


def verify_board(alignment: Alignment) -> bool:
    """Whether it looks like a board from its hole to its rim, and could be scored."""
    return (
        alignment.board_logit > LEAST_BOARD_LOGIT
        and alignment.sigmas_mm.min() < MOST_SIGMA_MM
        and is_plausible(alignment.rings)
    )


def is_plausible(rings: Rings) -> bool:
    """Whether the rings are spaced as on a board, and large enough to score by."""
    ranges = (INNER_RANGE, MIDDLE_RANGE)
    usual = all(
        low < radius_mm / OUTER_RING_MM < high
        for radius_mm, (low, high) in zip(rings.radii_mm, ranges, strict=False)
    )
    largest_px = LARGEST_RADIUS * rings.view.lens.unit_px
    return bool(usual and SMALLEST_RADIUS_PX <= rings.radius_px < largest_px)
