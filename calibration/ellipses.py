"""Ellipses through pairs of arcs, ranked by how much of each the other arcs support."""

from dataclasses import dataclass

import numpy as np

from .geometry import Array, length

PIECE_POINTS = 8  # taken from each piece of an arc: a conic has five unknowns


@dataclass(frozen=True)
class EllipseOptions:
    """How arcs are paired, and which ellipses could be a ring."""

    piece_px: int = 24  # arcs lend support piece by piece, as one may leave a ring for the grain
    paired_arcs: int = 70  # every pair of these is fitted, so the time grows with its square
    full_bow: float = 0.15  # of an arc's length: more bow than this does not make it more useful
    most_trials: int = 260  # pairs that are checked against all the arcs
    fit_tolerance_px: float = 1.0  # arcs are chains of whole pixels
    support_tolerance_px: float = 1.5  # more, as the ellipse is extrapolated to reach other arcs
    smallest_radius_px: float = 40  # a smaller ring is found in a closer search
    largest_radius: float = 1.5  # in half-widths of the picture: a larger ring is mostly out of frame
    flattest: float = 0.17  # the ratio of the axes at 80 degrees
    least_coverage: float = 0.2  # of the circumference: any two arcs of a room explain less
    same_within: float = 0.025  # of the radius: the two edges of one line are one ellipse


ELLIPSE_OPTIONS = EllipseOptions()


@dataclass(frozen=True)
class Ellipse:
    """The image of the unit circle under `axes` (major, then minor, as columns), moved to `centre_px`."""

    centre_px: Array
    axes_px: Array

    @property
    def circle_to_image(self) -> Array:
        return np.vstack([np.column_stack([self.axes_px, self.centre_px]), [0, 0, 1]])

    @property
    def radius_px(self) -> float:
        return float(length(self.axes_px[:, 0]))


def _moments(points: Array) -> tuple[Array, Array]:
    """For groups of points (G, N, 2), the quadratic forms of a conic's value and of its gradient.

    A conic is (A, B, D, E, F, 1) in A(x^2 - y^2) + Bxy + Dx + Ey + F + y^2 = 0. The ratio of the two
    forms approximates the mean squared distance of the points from it.
    """
    x, y = points[..., 0], points[..., 1]
    one, zero = np.ones_like(x), np.zeros_like(x)
    value = np.stack([x * x - y * y, x * y, x, y, one, y * y], axis=1)
    by_x, by_y = (
        np.stack([2 * x, y, one, zero, zero, zero], axis=1),
        np.stack([-2 * y, x, zero, one, zero, 2 * y], axis=1),
    )
    value, by_x, by_y = ((terms @ terms.transpose(0, 2, 1)).reshape(-1, 36) for terms in (value, by_x, by_y))
    return value, by_x + by_y


def _fit(values: Array) -> Array:
    scatter = values.reshape(-1, 6, 6)
    solved = np.linalg.solve(scatter[:, :5, :5] + 1e-12 * np.eye(5), -scatter[:, :5, 5:])[..., 0]
    return np.column_stack([solved, np.ones(len(solved))])


def _squares(conics: Array) -> Array:
    return (conics[:, :, None] * conics[:, None, :]).reshape(-1, 36)


def _shapes(conics: Array) -> tuple[Array, Array, Array, Array]:
    """Centres, major and minor radii and angles; the radii are zero for what is no ellipse."""
    a, b, d, e, f, _ = conics.T
    c = 1 - a
    with np.errstate(all="ignore"):
        centres = np.stack([b * e - 2 * c * d, b * d - 2 * a * e], axis=1) / (4 * a * c - b * b)[:, None]
        level = -(f + (d * centres[:, 0] + e * centres[:, 1]) / 2)
        split = np.hypot(a - c, b)
        major, minor = (
            np.nan_to_num(np.sqrt(2 * level / (1 + sign * split)), posinf=0) * (split < 1) for sign in (-1, 1)
        )
    return centres, major, minor, np.arctan2(-b, c - a) / 2


def find_ellipses(
    arcs: list[Array], size_px: tuple[int, int], most: int, options: EllipseOptions = ELLIPSE_OPTIONS
) -> list[Ellipse]:
    """Up to `most` distinct ellipses that could be a ring or a rim, the best supported first."""
    if not arcs:
        return []
    middle_px, unit_px = np.array(size_px) / 2, max(size_px) / 2
    lengths = np.array([len(arc) for arc in arcs])
    counts = np.maximum(lengths // options.piece_px, 1)
    owner, firsts = np.repeat(np.arange(len(arcs)), counts), np.cumsum(counts) - counts
    piece_px = (lengths / counts)[owner]
    along = (np.arange(len(owner)) - firsts[owner])[:, None] + (np.arange(PIECE_POINTS) + 0.5) / PIECE_POINTS
    pieces_px = np.concatenate(arcs)[
        (np.cumsum(lengths) - lengths)[owner, None] + (along * piece_px[:, None]).astype(int)
    ]
    values, slopes = _moments((pieces_px - middle_px) / unit_px)

    def plausible(conics: Array) -> Array:
        centres, major, minor, _ = _shapes(conics)
        return (
            (major * unit_px > options.smallest_radius_px)
            & (major < options.largest_radius)
            & (minor > options.flattest * major)
            & (np.abs(centres) < middle_px / unit_px).all(axis=1)
        )

    # Straight arcs are most of a room and say nothing of an ellipse, so the most bowed are paired.
    bows = np.array([np.linalg.norm(arc[0] + arc[-1] - 2 * arc[len(arc) // 2]) for arc in arcs])
    chosen = np.argsort(-lengths * np.minimum(bows / lengths, options.full_bow), kind="stable")[
        : options.paired_arcs
    ]
    first, second = (chosen[part] for part in np.triu_indices(len(chosen)))
    pair_values, pair_slopes = (
        whole[first] + whole[second] for whole in (np.add.reduceat(m, firsts) for m in (values, slopes))
    )
    conics = _fit(pair_values)
    squares = _squares(conics)
    tolerance = options.fit_tolerance_px / unit_px
    close = (squares * pair_values).sum(1) < (squares * pair_slopes).sum(1) * tolerance**2
    good = np.flatnonzero(close & plausible(conics))
    conics = conics[
        good[np.argsort(-(lengths[first] + lengths[second])[good], kind="stable")[: options.most_trials]]
    ]
    for tolerance_px in options.support_tolerance_px * np.array([2, 1, 1]):
        support = _squares(conics) @ (values - slopes * (tolerance_px / unit_px) ** 2).T < 0
        conics = _fit(support @ values)
    centres, major, minor, angles = _shapes(conics)
    supported_px = support @ piece_px
    coverage = supported_px / (4 * np.hypot(major, minor) * unit_px + 1)  # counted in 8-connected pixels
    score = supported_px * np.minimum(coverage, 1) * (plausible(conics) & (coverage > options.least_coverage))
    found: list[Ellipse] = []
    while len(found) < most and score.any():
        best = int(score.argmax())
        cos, sin = np.cos(angles[best]), np.sin(angles[best])
        axes = np.array([[cos, -sin], [sin, cos]]) * (major[best], minor[best])
        found.append(Ellipse(centres[best] * unit_px + middle_px, axes * unit_px))
        apart = length(centres - centres[best]) + np.abs(major - major[best]) + np.abs(minor - minor[best])
        score[apart < options.same_within * major[best]] = 0
    return found
