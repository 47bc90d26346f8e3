"""Tell from the pictures of a video's rounds where it moves to another table.

The rectified boards are compared by the colours of the ditch, the rim and the tabletop, each against the
playing surface. Another camera or another light changes those ratios little. Boards of one make, on tables of
one kind, are not told apart.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from vision_scorer.calibration.geometry import Array, even_directions, transform
from vision_scorer.draw.overlay import board_crop
from vision_scorer.media.photos import open_photo
from vision_scorer.results import Score

# The circles along which colours are taken, as shares of the outer ring's radius.
SURFACE_RADII, SURROUND_RADII = np.linspace(0.4, 0.9, 6), np.linspace(1.1, 1.6, 12)
POINTS_A_CIRCLE = 96
LEAST_IN_VIEW = 0.2  # of a circle. The tabletop may show only in the picture's corners
UNLIKE_SHARE = 0.25  # of the circles: tables are unlike when this many are, as with only another tabletop
DARKEST = 0.02  # keeps a ratio finite in a black picture
# CIEDE2000 differences. On renders, most views of one table are within the first,
# and most pairs of tables are past the second.
SAME_TABLE, OTHER_TABLE = 10.0, 20.0


class TableColours(NamedTuple):
    """Median RGB from 0 to 1: (3,) of the playing surface, and (N, 3) of each circle around it."""

    surface: Array
    surround: Array


def table_changes(rounds: Iterable[tuple[Score, bytes]]) -> list[float]:
    """For each round, with its stored picture, how surely it is the first at another table, from 0 to 1.

    A view that lasts for one round is no change, so the rounds on either side must differ too.
    """
    tables = [_table_colours(score, picture) for score, picture in rounds]

    def sureness(index: int) -> float:
        before, after = tables[max(0, index - 2) : index], tables[index : index + 2]
        least = min((_difference(a, b) for a in before for b in after if a and b), default=0)
        is_seen = index and tables[index - 1] and tables[index]
        return round(float(np.interp(least, (SAME_TABLE, OTHER_TABLE), (0, 1))), 2) if is_seen else 0

    return [sureness(index) for index in range(len(tables))]


def _table_colours(score: Score, picture: bytes) -> TableColours | None:
    """None when there is no picture, or it shows too little."""
    if not picture:
        return None
    rgb, crop = open_photo(picture).pixels().rgb, board_crop(score)
    board_to_image = np.array(score.board.board_to_image)
    ring_mm = even_directions(POINTS_A_CIRCLE) * score.board.rings_mm[-1]
    zoom = rgb.shape[1] / crop.size_px[0]
    size_px = rgb.shape[1], min(rgb.shape[0], int(crop.size_px[1] * zoom))  # notes may follow the board

    def circles(radii: Array) -> list[Array]:
        medians = []
        for radius in radii:
            full_px = transform(board_to_image, ring_mm * radius)
            xy_px = crop.from_full(full_px) * zoom
            in_picture = (full_px >= 0) & (full_px < score.image_size)
            in_view = (in_picture & (xy_px >= 0) & (xy_px < size_px)).all(axis=1)
            if in_view.mean() > LEAST_IN_VIEW:
                x, y = xy_px[in_view].astype(int).T
                medians.append(np.median(rgb[y, x], axis=0) / 255)
        return medians

    surface, surround = circles(SURFACE_RADII), circles(SURROUND_RADII)
    if not surface or len(surround) < len(SURROUND_RADII) / 2:
        return None
    return TableColours(np.maximum(np.median(surface, axis=0), DARKEST), np.array(surround))


def _difference(one: TableColours, other: TableColours) -> float:
    """How unlike the surrounds are, once both surfaces are lit alike.

    Each circle is set against the other's nearest in colour, as a low camera shifts whatever is not level.
    """
    between = np.sqrt(one.surface * other.surface)
    first, second = (rgb2lab(np.clip(each.surround * between / each.surface, 0, 1)) for each in (one, other))
    differences = deltaE_ciede2000(*np.broadcast_arrays(first[:, None], second[None]))
    return float(np.mean([np.quantile(differences.min(axis), 1 - UNLIKE_SHARE) for axis in (0, 1)]))
