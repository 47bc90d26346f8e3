"""Find the boards in a picture, coarse to fine: propose places, fit rings, and verify each fit."""

from dataclasses import dataclass, replace

import numpy as np

from .curves import find_curves
from .ellipses import Ellipse, find_ellipses
from .fit import FIT_PLACES, BoardFit, fit_board
from .geometry import Array, inside, length, resize, resizing, transform
from .proposals import Proposal, propose_boards
from .rings import Rings, refine_rings
from .verify import is_logo, verify_board
from .view import BoardView, CameraImage, Lens

CERTAIN, LIKELY = 0.82, 0.7  # a fit's quality: no better one need be sought; no other size need be


@dataclass(frozen=True)
class SearchOptions:
    """Where, and at what sizes, a picture is searched."""

    # The sizes of the whole frame, in turn: for most boards, small boards and very thick lines.
    frame_pixels: tuple[int, ...] = (300_000, 1_300_000, 110_000)
    ellipses_per_search: int = 10  # a board alone has about six circles
    close_searches: int = 3  # ellipses in each frame that are searched again, enlarged
    close_box_radii: float = 2.3  # the width of a box round a board, in outer-ring radii
    close_radius_px: float = 380  # a line is then about two pixels wide
    close_reach: float = 1.25  # of the ellipse, out to the rim
    close_margin: float = 0.08  # of its radius, for the height of a flat one's discs
    # An ellipse this near one already searched, in radii, and not this much smaller, is the same board.
    same_centre: float = 0.3
    same_size: float = 1.5
    largest_zoom: float = 2.0  # enlarging further shows nothing new
    smallest_box_px: int = 16
    box_margin: float = 0.12  # of a person's box, which may cut the board
    rough_reaches_steps: tuple[int, ...] = (12,)  # the first fit, in the resized picture
    smallest_rival: float = 0.3  # of a certain board's width: a smaller one is in the background
    whole_share: float = 0.97  # of the outer ring in frame, for a board to count as whole


SEARCH_OPTIONS = SearchOptions()


def find_boards(
    picture: CameraImage,
    box_px: Array | None = None,
    *,
    quick: bool = False,
    options: SearchOptions = SEARCH_OPTIONS,
) -> list[BoardFit]:
    """The boards in a picture, or in a (2, 2) box of it: whole ones first, then the largest.

    A `quick` search stops after the first size of frame. What is in a box is never refused as a logo.
    """
    search, grey = _Search(picture, options, refuses_logos=box_px is None), picture.grey
    if box_px is not None:
        margin_px = options.box_margin * (box_px[1] - box_px[0])
        search.around(search.in_box(box_px[0] - margin_px, box_px[1] + margin_px))
    else:
        zooms = (min(1.0, float(np.sqrt(pixels / grey.size))) for pixels in options.frame_pixels)
        for zoom in dict.fromkeys(zooms):
            search.around(search.in_resized(*resize(grey, zoom)))
            if quick or search.has_board(LIKELY):
                break

    def rank(board: BoardFit) -> tuple[bool, float]:
        return inside(grey, board.rings.outline_px).mean() < options.whole_share, -board.rings.radius_px

    return sorted(search.found, key=rank)


class _Search:
    """The boards found so far in one picture: the best fit of each."""

    def __init__(self, picture: CameraImage, options: SearchOptions, *, refuses_logos: bool) -> None:
        self._picture, self._options, self._refuses_logos = picture, options, refuses_logos
        self.found: list[BoardFit] = []

    def has_board(self, least_quality: float) -> bool:
        return any(board.quality > least_quality for board in self.found)

    def in_resized(self, grey: Array, to_resized: Array) -> list[Ellipse]:
        """Search a resized part of the picture. Returns its ellipses, in the picture's own pixels."""
        curves, to_picture = find_curves(grey), np.linalg.inv(to_resized)
        size_px = grey.shape[1], grey.shape[0]
        ellipses = find_ellipses(
            curves.line_arcs + curves.edge_arcs, size_px, self._options.ellipses_per_search
        )
        placed = [
            Ellipse(transform(to_picture, each.centre_px), to_picture[:2, :2] @ each.axes_px)
            for each in ellipses
        ]
        for ellipse, in_picture in zip(ellipses, placed, strict=True):
            if self._is_explained(in_picture):
                continue
            for proposal in propose_boards(ellipse, curves, ellipses):
                fit = fit_board(self._picture, self._rough_rings(proposal, grey, to_picture))
                rgb = self._picture.rgb
                if verify_board(rgb, fit) and not (self._refuses_logos and is_logo(rgb, fit.rings)):
                    self._add(fit)
        return placed

    def in_box(self, low_px: Array, high_px: Array) -> list[Ellipse]:
        """Search a box, brought to a standard width."""
        grey, options = self._picture.grey, self._options
        (left, top), (right, bottom) = np.clip([low_px, high_px], 0, grey.shape[::-1]).astype(int)
        if min(right - left, bottom - top) < options.smallest_box_px:
            return []
        zoom = min(
            options.largest_zoom,
            options.close_box_radii * options.close_radius_px / max(right - left, bottom - top),
        )
        resized, to_resized = resize(grey[top:bottom, left:right], zoom)
        return self.in_resized(resized, to_resized @ resizing((1, 1), (-left, -top)))

    def around(self, ellipses: list[Ellipse]) -> None:
        """Search closely round the first few distinct ellipses, until a board is certain."""
        options = self._options
        searched: list[Ellipse] = []
        for ellipse in ellipses:
            if len(searched) == options.close_searches or self.has_board(CERTAIN):
                return
            repeats = any(
                length(ellipse.centre_px - each.centre_px) < options.same_centre * each.radius_px
                and each.radius_px < options.same_size * ellipse.radius_px
                for each in searched
            )
            if not repeats:
                searched.append(ellipse)
                reach_px = (
                    options.close_reach * length(ellipse.axes_px) + options.close_margin * ellipse.radius_px
                )
                self.in_box(ellipse.centre_px - reach_px, ellipse.centre_px + reach_px)

    def _rough_rings(self, proposal: Proposal, grey: Array, to_picture: Array) -> Rings:
        view = BoardView(proposal.board_to_image, Lens.of_picture((grey.shape[1], grey.shape[0])))
        rough = Rings(view, proposal.rings_mm, proposal.dark_lines)
        rings, _ = refine_rings(grey, rough, FIT_PLACES, self._options.rough_reaches_steps)
        return replace(rings, view=BoardView(to_picture @ rings.view.board_to_image, self._picture.lens))

    def _is_explained(self, ellipse: Ellipse) -> bool:
        """Whether the ellipse belongs to a board that is certain, or is too small to rival one."""
        return any(
            board.rings.contains(ellipse.centre_px)
            or ellipse.radius_px < self._options.smallest_rival * board.rings.radius_px
            for board in self.found
            if board.quality > CERTAIN
        )

    def _add(self, fit: BoardFit) -> None:
        centre_px = fit.rings.view.to_image(np.zeros(2))
        same = [board for board in self.found if board.rings.contains(centre_px)]
        self.found = [board for board in self.found if board not in same]
        self.found.append(max([*same, fit], key=lambda board: board.quality))
