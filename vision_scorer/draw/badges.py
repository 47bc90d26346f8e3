"""The palette, and the badges that show a disc's value. Each side has its own shape as well as colour."""

from collections.abc import Sequence

import numpy as np

from vision_scorer.draw import shapes
from vision_scorer.draw.shapes import Colour, Place

PAPER: Colour = (22, 25, 31)
INK: Colour = (245, 246, 248)
FAINT_INK: Colour = (165, 172, 184)
DOUBT: Colour = (255, 190, 30)
RING: Colour = (40, 225, 235)

BADGE_RADIUS_PX = 19
_PAINTS: dict[str, Colour] = {
    "black": (20, 20, 22),
    "white": (250, 250, 250),
    "grey": (150, 153, 158),
    "natural": (236, 208, 160),
    "brown": (112, 70, 42),
    "red": (205, 36, 44),
    "pink": (246, 150, 190),
    "orange": (246, 140, 36),
    "yellow": (250, 224, 60),
    "green": (24, 128, 66),
    "blue": (36, 92, 205),
    "purple": (122, 62, 180),
}
_NO_PAINT: Colour = (84, 90, 102)
_LIGHT_PAINT_LUMA = 140  # above this, dark figures read better than light ones
# (corners, turn, size): square, diamond, hexagon and pentagon that hold two figures. None looks like a disc.
_SHAPES = ((4, 0.5, 1.25), (4, 0.0, 1.3), (6, 0.0, 1.12), (5, 0.75, 1.18))

_DIRECTIONS = 16
_REACHES = (1.15, 2.2, 3.4)  # from a disc's edge to its badge's centre, in badge radii
_CLASH_COST = 12  # a pixel of overlap weighs as much as this many pixels of distance from the disc


def draw_badge(rgb: np.ndarray, centre: Place, side: int, colour: str, text: str, edge: Colour = INK) -> None:
    """The badge of the `side`-th player, whose discs are `colour`."""
    corners, turn, size = _SHAPES[side % len(_SHAPES)]
    paint = _PAINTS.get(colour, _NO_PAINT)
    for grow_px, layer in ((2.5, PAPER), (1.5, edge), (-1.0, paint)):
        shapes.fill(rgb, shapes.polygon(centre, (BADGE_RADIUS_PX + grow_px) * size, corners, turn), layer)
    is_light = np.dot(paint, (0.3, 0.59, 0.11)) > _LIGHT_PAINT_LUMA
    shapes.write(rgb, centre, text, 22, PAPER if is_light else INK, "mm")


def draw_flag(rgb: np.ndarray, centre: Place, text: str) -> None:
    """The small mark that ties a doubt on the board to its note below."""
    shapes.fill(rgb, shapes.polygon(centre, 13), PAPER)
    shapes.fill(rgb, shapes.polygon(centre, 11.5), DOUBT)
    shapes.write(rgb, centre, text, 16, PAPER, "mm")


def place_flag(badge_px: np.ndarray, others_px: np.ndarray) -> np.ndarray:
    """The spot on a badge's edge that is farthest from the (N, 2) centres of other things."""
    trials = shapes.polygon(badge_px, BADGE_RADIUS_PX + 11, _DIRECTIONS)
    return trials[np.argmax(np.linalg.norm(trials[:, None] - others_px, axis=2).min(axis=1))]


def place_badges(centres_px: np.ndarray, radii_px: np.ndarray, size_px: Sequence[int]) -> np.ndarray:
    """(N, 2) places for the badges of N discs: near their own, and clear of all discs and each other.

    `radii_px` (N, 2) are the discs' half widths and heights, `size_px` the picture's width and height.
    """
    clear_px = BADGE_RADIUS_PX * 1.25
    taken = np.column_stack([centres_px, radii_px.max(axis=1)])  # x, y, radius
    places = np.empty_like(centres_px)
    crowding = (np.linalg.norm(centres_px[:, None] - centres_px, axis=2) < 4 * taken[:, 2]).sum(axis=1)
    for index in np.argsort(-crowding, kind="stable"):  # those with the least choice choose first
        centre, radius_px = centres_px[index], taken[index, 2]
        trials = np.vstack([shapes.polygon(centre, radius_px + clear_px * n, _DIRECTIONS) for n in _REACHES])
        gaps = np.linalg.norm(trials[:, None] - taken[:, :2], axis=2) - taken[:, 2] - clear_px
        outside = np.abs(trials - np.clip(trials, clear_px, np.subtract(size_px, clear_px))).sum(axis=1)
        clash = np.maximum(0, -gaps).sum(axis=1) + outside
        above = centre - (0, radius_px / 2)  # a little preference for above, away from the disc's base
        places[index] = trials[np.argmin(_CLASH_COST * clash + np.linalg.norm(trials - above, axis=1))]
        taken = np.vstack([taken, (*places[index], clear_px)])
    return places
