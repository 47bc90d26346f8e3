"""Fit: from aligned rings to the lines that the picture shows, to a fraction of a pixel."""

from dataclasses import dataclass, replace

import numpy as np

from .alignment import Alignment
from .geometry import Array
from .rings import Rings, coverage, refine_rings, with_lens

FIT_PLACES = 96  # on each ring: enough to tell whether its line shows, and fewer than measuring it takes

# How far each pass looks for a line, and when a line counts as measured.
REACHES_STEPS = (12, 8)  # the alignment is within a few line widths
SETTLED_COVERAGE = 0.9  # with this much of every line found at the first reach, no other is tried
LENS_REACHES_STEPS = (14, 10, 8)  # a lens term moves the outer ring farther
STRAIGHT_COVERAGE = 0.82  # with less, a lens may be bending the lines
SEEN_COVERAGE = 0.5  # grain and compression alone reach about 0.4
LEAST_UNSEEN_SIGMA_MM = 1.5  # real pegs and edges tell a line no better, however sure the network


@dataclass(frozen=True, eq=False)
class BoardFit:
    """Fitted rings, and for each the share of the way round at which its line was seen."""

    rings: Rings
    ring_coverage: Array

    @property
    def seen_coverage(self) -> Array:
        """The coverage of the rings whose lines show, or a zero if none does."""
        return self.ring_coverage[self.rings.shows] if self.rings.shows.any() else np.zeros(1)

    @property
    def coverage(self) -> float:
        return float(self.seen_coverage.mean())


def fit_lines(grey: Array, rough: Rings, reaches_steps: tuple[int, ...]) -> BoardFit:
    """Fit rings to the lines within `reaches_steps` of them. A line that does not show is not sought."""
    rings, trace = refine_rings(grey, rough, FIT_PLACES, reaches_steps)
    return BoardFit(rings, coverage(rings, trace))


def fit_board(grey: Array, alignment: Alignment) -> BoardFit:
    """Fit the lines that show. One that does not stays where the alignment put it, with that error."""
    fit = fit_lines(grey, alignment.rings, REACHES_STEPS[:1])
    if fit.ring_coverage.min() < SETTLED_COVERAGE:
        fit = fit_lines(grey, fit.rings, REACHES_STEPS[1:])
    if fit.ring_coverage.max() > SEEN_COVERAGE and fit.coverage < STRAIGHT_COVERAGE:
        bent = with_lens(grey, fit.rings, FIT_PLACES)
        fit = fit if bent is fit.rings else fit_lines(grey, bent, LENS_REACHES_STEPS)
    unseen = fit.ring_coverage < SEEN_COVERAGE
    if not unseen.any():
        return fit
    sigmas_mm = np.maximum(alignment.sigmas_mm, LEAST_UNSEEN_SIGMA_MM) * unseen
    start = replace(
        fit.rings if unseen.sum() == 1 else alignment.rings, unseen_sigmas_mm=tuple(sigmas_mm.tolist())
    )
    start = replace(start, radii_mm=np.where(unseen, alignment.rings.radii_mm, start.radii_mm))
    return fit_lines(grey, start, REACHES_STEPS)
