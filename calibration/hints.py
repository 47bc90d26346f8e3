"""What a person can tell the ring search when it fails by itself."""

from dataclasses import dataclass

RING_NAMES = ("inner", "middle", "outer")


@dataclass(frozen=True)
class Hint:
    """A box round the board, or rough points on its rings, in pixels of the upright, full-size picture.

    `box_px` is (left, top, right, bottom). Each of `points_px` is (ring, x, y), where ring is "inner",
    "middle" or "outer"; one ring needs at least five points, spread round it.
    """

    box_px: tuple[float, float, float, float] | None = None
    points_px: tuple[tuple[str, float, float], ...] = ()
