"""Fit: from a proposal's rough rings to the lines that the picture shows."""

from dataclasses import dataclass, replace

import numpy as np

from .geometry import Array
from .landmarks import line_inside_edge_mm, ring_of_pegs_mm
from .presets import OUTER_RING_MM
from .proposals import ratio_likelihood
from .rings import Rings, Trace, coverage, is_halo, refine_rings, with_lens
from .view import BoardView, CameraImage

FIT_PLACES = 96  # on each ring: enough to tell a board, and fewer than measuring one takes


@dataclass(frozen=True)
class FitOptions:
    """How far each pass looks for a line, and when a further pass is tried."""

    reaches_steps: tuple[int, ...] = (12, 8)  # a proposal is within a few line widths
    lens_reaches_steps: tuple[int, ...] = (14, 10, 8)  # a lens term moves the outer ring farther
    edge_reaches_steps: tuple[int, ...] = (10, 8)  # the line inside the edge is known to a millimetre
    seen_coverage: float = 0.62  # a line seen this far round is really there
    unseen_coverage: float = 0.4  # and one seen less may be grain
    # Between these a fit is often still on its way, or a lens bends the lines.
    unfinished_coverage: tuple[float, float] = (0.45, 0.82)


FIT_OPTIONS = FitOptions()


@dataclass(frozen=True, eq=False)
class BoardFit:
    """Fitted rings, and for each ring that was sought the share of the way round that was seen."""

    rings: Rings
    ring_coverage: Array
    trace: Trace

    @property
    def coverage(self) -> float:
        return float(self.ring_coverage.mean())

    @property
    def quality(self) -> float:
        """From 0 to 1: the coverage, lowered when the rings' spacing is unusual."""
        inner, middle, _ = self.rings.radii_mm / OUTER_RING_MM
        return self.coverage * float(ratio_likelihood(middle, inner)) ** 0.5


def fit_lines(grey: Array, rough: Rings, reaches_steps: tuple[int, ...]) -> BoardFit:
    """Fit rings to the lines within `reaches_steps` of them. An inner ring placed by pegs is not sought."""
    rings, trace = refine_rings(grey, rough, FIT_PLACES, reaches_steps)
    return BoardFit(rings, coverage(rings, trace)[0 if rings.inner_shows else 1 :], trace)


def fit_board(picture: CameraImage, rough: Rings, options: FitOptions = FIT_OPTIONS) -> BoardFit:
    """The best fit from a proposal. Whether it is a board is for `verify_board` to say."""
    fit = fit_lines(picture.grey, rough, options.reaches_steps)
    for step in (_choose_polarity, _add_lens_term, _move_inside_edge, _place_inner_ring_by_pegs):
        fit = step(picture, fit, options)
    return fit


def _choose_polarity(picture: CameraImage, fit: BoardFit, options: FitOptions) -> BoardFit:
    """Move from the fringe that sharpening leaves beside a line onto the line itself."""
    if fit.coverage <= options.seen_coverage or not is_halo(picture.grey, fit.rings, fit.trace):
        return fit
    inverted = replace(fit.rings, dark_lines=not fit.rings.dark_lines)
    return fit_lines(picture.grey, inverted, options.reaches_steps)


def _add_lens_term(picture: CameraImage, fit: BoardFit, options: FitOptions) -> BoardFit:
    low, high = options.unfinished_coverage
    if not low < fit.coverage < high:
        return fit
    return fit_lines(picture.grey, with_lens(picture.grey, fit.rings, FIT_PLACES), options.lens_reaches_steps)


def _move_inside_edge(picture: CameraImage, fit: BoardFit, options: FitOptions) -> BoardFit:
    """Move the outer ring from the edge of the surface onto the line inside it."""
    rings = fit.rings
    outer_mm = fit.ring_coverage[1] > options.seen_coverage and line_inside_edge_mm(picture, rings)
    if not outer_mm:
        return fit
    scale = outer_mm / OUTER_RING_MM
    view = BoardView(rings.view.board_to_image * (scale, scale, 1), rings.view.lens)
    within = replace(rings, view=view, radii_mm=np.append(rings.radii_mm[:2] / scale, OUTER_RING_MM))
    return fit_lines(picture.grey, within, options.edge_reaches_steps)


def _place_inner_ring_by_pegs(picture: CameraImage, fit: BoardFit, options: FitOptions) -> BoardFit:
    inner, *others = fit.ring_coverage
    only_inner_is_missing = inner <= options.unseen_coverage and min(others) > options.seen_coverage
    pegs_mm = only_inner_is_missing and ring_of_pegs_mm(picture.grey, fit.rings)
    if not pegs_mm:
        return fit
    rings = replace(fit.rings, radii_mm=np.array([pegs_mm, *fit.rings.radii_mm[1:]]), inner_shows=False)
    return BoardFit(rings, np.array([options.seen_coverage, *others]), fit.trace)
