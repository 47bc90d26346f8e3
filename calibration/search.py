"""Search a picture for boards, coarse to fine."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .curves import find_curves
from .ellipses import Ellipse, find_ellipses
from .presets import OUTER_RING_MM
from .proposals import INNER_RANGE, MIDDLE_RANGE, propose_boards, ratio_likelihood
from .rings import Rings, coverage, is_halo, settle, with_lens
from .verify import line_inside_edge_mm, looks_like_a_board, ring_of_pegs_mm
from .view import (
    Array,
    BoardView,
    CameraImage,
    Lens,
    directions,
    inside,
    length,
    resizing,
    transform,
    turn,
)

# The sizes at which the whole frame is searched, in turn: most boards, small boards, very thick lines.
FRAME_PIXELS = (300_000, 1_300_000, 110_000)
ELLIPSES_PER_LOOK = 10
CLOSE_LOOKS = 3  # ellipses in each frame that get a look of their own, enlarged
CLOSE_RADIUS_PX = 380
SEARCH_PLACES = 96
# Mean coverage of the three rings. Wrong fits and other round things stay under 0.6.
CERTAIN, LIKELY, ACCEPTABLE = 0.82, 0.7, 0.62
LEAST_RING_COVERAGE = 0.4
SMALLEST_BOARD_PX = 75  # the outer ring's radius when a disc is 8 pixels wide
SMALLEST_RIVAL = 0.3  # another board under this share of the width is background, and is not searched for


@dataclass(frozen=True, eq=False)
class BoardFit:
    """A board found in the picture, and how much of its rings was seen."""

    rings: Rings
    coverage: float

    @property
    def merit(self) -> float:
        inner, middle, _ = self.rings.radii_mm / OUTER_RING_MM
        return self.coverage * float(ratio_likelihood(middle, inner)) ** 0.5

    @property
    def outline_px(self) -> Array:
        return self.rings.view.to_image(directions(turn(36)) * OUTER_RING_MM)

    @property
    def radius_px(self) -> float:
        return float(np.ptp(self.outline_px, axis=0).max() / 2)

    @property
    def is_plausible(self) -> bool:
        """Whether the rings are spaced as on a board, and large enough to score by."""
        inner, middle, _ = self.rings.radii_mm / OUTER_RING_MM
        usual = INNER_RANGE[0] < inner < INNER_RANGE[1] and MIDDLE_RANGE[0] < middle < MIDDLE_RANGE[1]
        return bool(usual and SMALLEST_BOARD_PX <= self.radius_px < 3 * self.rings.view.lens.unit_px)

    def holds(self, xy_px: Array) -> bool:
        return bool(length(self.rings.view.to_board(xy_px)) < OUTER_RING_MM)


def shrink(grey: Array, zoom: float) -> tuple[Array, Array]:
    """A resized copy, and the map onto it."""
    size = (max(8, round(grey.shape[1] * zoom)), max(8, round(grey.shape[0] * zoom)))
    pixel_map = resizing((size[0] / grey.shape[1], size[1] / grey.shape[0]))
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC), pixel_map


def confirm(picture: CameraImage, rough: Rings, reaches_steps: tuple[int, ...] = (12, 8)) -> BoardFit | None:
    """Fit rough rings to the picture; None when it does not bear them out."""
    grey = picture.grey
    rings, trace = settle(grey, rough, SEARCH_PLACES, reaches_steps)
    seen = coverage(rings, trace)
    if seen.mean() > ACCEPTABLE and is_halo(grey, rings, trace):
        rings, trace = settle(grey, replace(rings, dark_lines=not rings.dark_lines), SEARCH_PLACES, (12, 8))
        seen = coverage(rings, trace)
    if 0.45 < seen.mean() < CERTAIN:  # often a fit that is still on its way, or a lens that bends lines
        rings, trace = settle(grey, with_lens(grey, rings, SEARCH_PLACES), SEARCH_PLACES, (14, 10, 8))
        seen = coverage(rings, trace)
    if seen[1] > ACCEPTABLE and (outer_mm := line_inside_edge_mm(picture, rings)):
        shrinking = outer_mm / OUTER_RING_MM
        view = BoardView(rings.view.board_to_image * (shrinking, shrinking, 1), rings.view.lens)
        within = replace(rings, view=view, radii_mm=np.append(rings.radii_mm[:2] / shrinking, OUTER_RING_MM))
        rings, trace = settle(grey, within, SEARCH_PLACES, (10, 8))
        seen = coverage(rings, trace)
    if (
        seen[0] <= LEAST_RING_COVERAGE
        and seen[1:].min() > ACCEPTABLE
        and (pegs_mm := ring_of_pegs_mm(grey, rings))
    ):
        rings = replace(rings, radii_mm=np.array([pegs_mm, *rings.radii_mm[1:]]), inner_shows=False)
        seen[0] = ACCEPTABLE
    board_fit = BoardFit(rings, float(seen.mean()))
    clear = seen.mean() > ACCEPTABLE and seen.min() > LEAST_RING_COVERAGE
    if clear and board_fit.is_plausible and looks_like_a_board(picture.rgb, rings):
        return board_fit
    return None


class _Search:
    """The boards found so far in one picture: the best fit of each."""

    def __init__(self, picture: CameraImage) -> None:
        self.picture, self.grey = picture, picture.grey
        self.found: list[BoardFit] = []

    def is_settled(self, ellipse: Ellipse) -> bool:
        """Whether the ellipse belongs to a board that is certain, or is too small to rival one."""
        certain = [board for board in self.found if board.merit > CERTAIN]
        return any(
            board.holds(ellipse.centre_px) or ellipse.radius_px < SMALLEST_RIVAL * board.radius_px
            for board in certain
        )

    def look(self, copy: Array, onto_copy: Array) -> list[Ellipse]:
        """Search a resized part of the picture, and give the ellipses in it, in the picture's pixels."""
        curves, back = find_curves(copy), np.linalg.inv(onto_copy)
        ellipses = find_ellipses(
            curves.line_arcs + curves.edge_arcs, (copy.shape[1], copy.shape[0]), ELLIPSES_PER_LOOK
        )
        placed = [Ellipse(transform(back, e.centre_px), back[:2, :2] @ e.axes_px) for e in ellipses]
        for ellipse, in_picture in zip(ellipses, placed, strict=True):
            if self.is_settled(in_picture):
                continue
            for proposal in propose_boards(ellipse, curves, ellipses):
                rough = Rings(
                    BoardView(proposal.board_to_image, Lens.of_picture((copy.shape[1], copy.shape[0]))),
                    proposal.rings_mm,
                    proposal.dark_lines,
                )
                rings, _ = settle(copy, rough, SEARCH_PLACES, (12,))
                self.add(
                    confirm(
                        self.picture,
                        replace(rings, view=BoardView(back @ rings.view.board_to_image, self.picture.lens)),
                    )
                )
        return placed

    def add(self, board_fit: BoardFit | None) -> None:
        if board_fit:
            centre_px = board_fit.rings.view.to_image(np.zeros(2))
            same = [board for board in self.found if board.holds(centre_px)]
            self.found = [board for board in self.found if board not in same]
            self.found.append(max([*same, board_fit], key=lambda board: board.merit))

    def look_in(self, low_px: Array, high_px: Array) -> list[Ellipse]:
        """Search a box, brought to a standard width."""
        size = np.array(self.grey.shape[::-1])
        (left, top), (right, bottom) = (
            np.clip(low_px, 0, size).astype(int),
            np.clip(high_px, 0, size).astype(int),
        )
        if min(right - left, bottom - top) < 16:
            return []
        zoom = min(2.0, 2.3 * CLOSE_RADIUS_PX / max(right - left, bottom - top))
        copy, onto_copy = shrink(self.grey[top:bottom, left:right], zoom)
        return self.look(copy, onto_copy @ resizing((1, 1), (-left, -top)))

    def look_closer(self, ellipses: list[Ellipse]) -> None:
        seen: list[Ellipse] = []
        for ellipse in ellipses:
            again = any(
                length(ellipse.centre_px - e.centre_px) < 0.3 * e.radius_px < 0.45 * ellipse.radius_px
                for e in seen
            )
            if len(seen) < CLOSE_LOOKS and not again and not self.is_settled(ellipse) and not self.is_done():
                seen.append(ellipse)
                reach_px = 1.25 * length(ellipse.axes_px) + 0.08 * ellipse.radius_px
                self.look_in(ellipse.centre_px - reach_px, ellipse.centre_px + reach_px)

    def is_done(self) -> bool:
        return any(board.merit > CERTAIN for board in self.found)


def find_boards(picture: CameraImage, box_px: Array | None = None, *, quick: bool = False) -> list[BoardFit]:
    """The boards in a picture, or in a (2, 2) box of it: whole ones first, then the largest.

    A `quick` search stops after the first size of frame.
    """
    search, grey = _Search(picture), picture.grey
    if box_px is not None:
        spare_px = 0.12 * (box_px[1] - box_px[0])
        search.look_closer(search.look_in(box_px[0] - spare_px, box_px[1] + spare_px))
    else:
        for zoom in dict.fromkeys(min(1.0, float(np.sqrt(pixels / grey.size))) for pixels in FRAME_PIXELS):
            search.look_closer(search.look(*shrink(grey, zoom)))
            if quick or any(board.merit > LIKELY for board in search.found):
                break
    return sorted(
        search.found, key=lambda board: (inside(grey, board.outline_px).mean() < 0.97, -board.radius_px)
    )
