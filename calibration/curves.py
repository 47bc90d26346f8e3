"""Thin lines and edges in a picture, as oriented points and as smooth arcs."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .geometry import Array, length

# In log grey a line has the same contrast in shadow as in light. The offset keeps dark noise down.
LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 12)
SAMPLED_ARCS, ARC_SAMPLES = 80, 12  # the longest arcs, and the points on each, that vote for a centre
GRADIENT_SCALE = 1000  # Canny takes 16-bit gradients, and those of log grey are far under 1


@dataclass(frozen=True)
class CurveOptions:
    """Which ridges and edges count as curves."""

    blur_px: float = 0.9  # about half the width of a line at the search size
    faintest_ridge: float = 0.003  # curvature of log grey per px^2: a line 1.5% darker than its ground
    ridge_share: float = 0.22  # at most this share of the pixels is examined, the most sharply curved
    steepest_slope: float = 0.8  # of the curvature: a steeper point lies on an edge and not on a ridge
    crest_reach_px: float = 0.62  # a little over half a pixel, so that diagonal ridges stay connected
    canny_thresholds: tuple[int, int] = (20, 50)  # low, so that a pale rim on a pale table shows
    shortest_ridge_px: int = 9  # shorter ones are wood grain and noise
    shortest_arc_px: int = 20  # shorter ones say nothing of an ellipse
    most_arcs: int = 220  # bounds the time that a cluttered room takes
    most_overlap: float = 0.3  # an arc that shares more with a longer one is its other side
    corner_arm_px: int = 5  # the span over which a turn is measured
    corner_deg: float = 36.0  # the tight ends of a ring seen at 75 degrees turn less than this


CURVE_OPTIONS = CurveOptions()


@dataclass(frozen=True)
class Curves:
    """Sub-pixel points on thin lines, and the longest arcs of lines and of edges."""

    xy_px: Array
    tangents: Array
    curvature: Array  # across the line: positive for a dark one
    line_arcs: list[Array]
    edge_arcs: list[Array]

    @cached_property
    def arc_samples_px(self) -> list[Array]:
        """A few even points along each of the longest line arcs."""
        along = np.linspace(0, 1, ARC_SAMPLES)
        return [arc[(along * (len(arc) - 1)).astype(int)] for arc in self.line_arcs[:SAMPLED_ARCS]]


def find_curves(grey: Array, options: CurveOptions = CURVE_OPTIONS) -> Curves:
    """Hessian ridges of both polarities, and Canny edges, of an 8-bit picture."""
    smooth = cv2.GaussianBlur(cv2.LUT(grey, LOG_GREY), (5, 5), options.blur_px)
    xx = cv2.Sobel(smooth, -1, 2, 0, scale=1 / 4)
    yy = cv2.Sobel(smooth, -1, 0, 2, scale=1 / 4)
    xy = cv2.Sobel(smooth, -1, 1, 1, scale=1 / 4)
    slope_x, slope_y = cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    split = cv2.magnitude(xx - yy, 2 * xy)
    strength = (np.abs(xx + yy) + split) / 2
    floor = max(options.faintest_ridge, float(np.quantile(strength[::7, ::7], 1 - options.ridge_share)))
    index = np.flatnonzero(
        (strength > floor) & (strength * options.steepest_slope > cv2.magnitude(slope_x, slope_y))
    )
    xx, yy, xy, strength, along_x, along_y = (
        a.ravel()[index] for a in (xx, yy, xy, strength, slope_x, slope_y)
    )
    sign = np.copysign(np.float32(1), xx + yy)
    angle = np.arctan2(2 * xy * sign, (xx - yy) * sign) / 2
    normal_x, normal_y = np.cos(angle), np.sin(angle)
    to_crest = -(along_x * normal_x + along_y * normal_y) / (sign * strength)
    on_crest = np.flatnonzero(np.abs(to_crest) < options.crest_reach_px)
    mask = np.zeros(grey.shape, np.uint8)
    mask.ravel()[index[on_crest]] = 1 + (sign[on_crest] > 0)
    line_arcs, connected = [], np.zeros(len(on_crest), bool)
    for polarity in (1, 2):
        one_kind = (mask == polarity).view(np.uint8)
        labels = cv2.connectedComponents(one_kind)[1].ravel()[index[on_crest]]
        long_enough = (np.bincount(labels)[labels] >= options.shortest_ridge_px) & (labels > 0)
        connected |= long_enough
        one_kind.ravel()[index[on_crest[~long_enough]]] = 0
        line_arcs += _arcs(one_kind, options)
    chosen = on_crest[connected]
    normals = np.stack([normal_x[chosen], normal_y[chosen]], axis=1)
    pixels = np.stack(np.divmod(index[chosen], grey.shape[1])[::-1], axis=1)
    gradient_x, gradient_y = ((slope * GRADIENT_SCALE).astype(np.int16) for slope in (slope_x, slope_y))
    edges = cv2.Canny(gradient_x, gradient_y, *options.canny_thresholds, L2gradient=True)
    return Curves(
        (pixels + normals * to_crest[chosen, None]).astype(np.float32),
        normals[:, ::-1] * np.array([-1, 1], np.float32),
        (sign * strength)[chosen],
        sorted(line_arcs, key=len, reverse=True)[: options.most_arcs],
        _arcs(edges, options),
    )


def _arcs(mask: Array, options: CurveOptions) -> list[Array]:
    """The longest runs of a thin mask that have no corner, longest first."""
    outlines = [
        c
        for c in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        if len(c) > 2 * options.shortest_arc_px
    ]
    if not outlines:
        return []
    pixels = np.concatenate(outlines)[:, 0]
    points = pixels.astype(np.float32)
    before, after = (
        points - np.roll(points, options.corner_arm_px, 0),
        np.roll(points, -options.corner_arm_px, 0) - points,
    )
    dot = before[:, 0] * after[:, 0] + before[:, 1] * after[:, 1]
    straight = dot > np.cos(np.radians(options.corner_deg)) * length(before) * length(after)
    straight[np.cumsum([len(outline) for outline in outlines]) - 1] = False
    runs = np.flatnonzero(np.diff(straight, prepend=False)).reshape(-1, 2)
    runs = runs[np.argsort(runs[:, 0] - runs[:, 1], kind="stable")][: 2 * options.most_arcs]
    # An outline goes up one side of a thin curve and down the other, so each arc comes twice.
    flat, taken, arcs = pixels[:, 1] * mask.shape[1] + pixels[:, 0], np.zeros(mask.size, bool), []
    for start, stop in runs[runs[:, 1] - runs[:, 0] >= options.shortest_arc_px].tolist():
        if np.count_nonzero(taken[flat[start:stop]]) < options.most_overlap * (stop - start):
            taken[flat[start:stop]] = True
            arcs.append(points[start:stop])
    return arcs[: options.most_arcs]
