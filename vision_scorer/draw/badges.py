"""The badges that show a disc's value, and where they go. Each side has its own shape as well as colour."""

from collections.abc import Sequence

import numpy as np

from vision_scorer.draw import shapes
from vision_scorer.draw.palette import BACKGROUND, BADGE_CORNERS, DOUBT, TEXT, Colour, disc_colours
from vision_scorer.draw.shapes import XY
from vision_scorer.media.text import draw_text

BADGE_RADIUS_PX = 19
BADGE_TEXT_PX = 22

_DIRECTIONS = 16  # tried round each disc
_DISTANCES_RADII = (1.15, 2.2, 3.4)  # from a disc's edge to its badge's centre, in badge radii
_OVERLAP_COST = 12  # a pixel of overlap weighs as much as this many pixels of distance from the disc


def draw_badge(rgb: np.ndarray, centre: XY, side: int, colour: str, text: str, edge: Colour = TEXT) -> None:
    """Draw the badge of side number `side`, whose discs have the colour word `colour`, with `text` on it."""
    corners, colours = np.array(BADGE_CORNERS[side % len(BADGE_CORNERS)]), disc_colours(colour)
    for grow_px, layer in ((2.5, BACKGROUND), (1.5, edge), (-1.0, colours.fill)):
        shapes.fill(rgb, corners * (BADGE_RADIUS_PX + grow_px) + centre, layer)
    draw_text(rgb, centre, text, BADGE_TEXT_PX, colours.text, "mm")


def draw_doubt_mark(rgb: np.ndarray, centre: XY, text: str) -> None:
    """Draw the small lettered circle that links a doubt on the board to its note below."""
    shapes.fill(rgb, shapes.polygon(centre, 13), BACKGROUND)
    shapes.fill(rgb, shapes.polygon(centre, 11.5), DOUBT)
    draw_text(rgb, centre, text, 16, BACKGROUND, "mm")


def place_doubt_mark(badge_px: np.ndarray, others_px: np.ndarray) -> np.ndarray:
    """The spot on a badge's edge that is farthest from the (N, 2) centres of other things."""
    candidates = shapes.polygon(badge_px, BADGE_RADIUS_PX + 11, _DIRECTIONS)
    return candidates[np.argmax(np.linalg.norm(candidates[:, None] - others_px, axis=2).min(axis=1))]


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
        candidates = np.vstack(
            [shapes.polygon(centre, radius_px + clear_px * n, _DIRECTIONS) for n in _DISTANCES_RADII]
        )
        gaps = np.linalg.norm(candidates[:, None] - taken[:, :2], axis=2) - taken[:, 2] - clear_px
        outside = np.abs(candidates - np.clip(candidates, clear_px, np.subtract(size_px, clear_px))).sum(
            axis=1
        )
        overlap = np.maximum(0, -gaps).sum(axis=1) + outside
        above = centre - (0, radius_px / 2)  # a little preference for above, away from the disc's base
        places[index] = candidates[
            np.argmin(_OVERLAP_COST * overlap + np.linalg.norm(candidates - above, axis=1))
        ]
        taken = np.vstack([taken, (*places[index], clear_px)])
    return places
