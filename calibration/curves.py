"""Thin lines and edges in a picture, as oriented points and as smooth arcs."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .view import Array, length

# In log grey a line has the same contrast in shadow as in light. The offset keeps dark noise down.
LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 12)
# The curvature of log grey, per pixel squared, of a line about 1.5% darker than its ground.
FAINTEST_RIDGE = 0.003
RIDGE_SHARE = 0.22  # at most this share of the pixels is examined, the most sharply curved
SHORTEST_RIDGE_PX = 9
SHORTEST_ARC_PX = 20
MOST_ARCS = 220
MOST_SKETCHES, SKETCH_POINTS = 80, 12
CORNER_ARM_PX = 5
CORNER_COSINE = np.cos(np.radians(36))  # the tight ends of a ring seen at 75 degrees turn less than this


@dataclass(frozen=True)
class Curves:
    """Sub-pixel points on thin lines, and the longest arcs of lines and of edges."""

    xy_px: Array
    tangents: Array
    curvature: Array  # across the line: positive for a dark one
    line_arcs: list[Array]
    edge_arcs: list[Array]

    @cached_property
    def sketches_px(self) -> list[Array]:
        """A few even points along each of the longest line arcs."""
        along = np.linspace(0, 1, SKETCH_POINTS)
        return [arc[(along * (len(arc) - 1)).astype(int)] for arc in self.line_arcs[:MOST_SKETCHES]]


def find_curves(grey: Array) -> Curves:
    """Hessian ridges of both polarities, and Canny edges, of an 8-bit picture."""
    smooth = cv2.GaussianBlur(cv2.LUT(grey, LOG_GREY), (5, 5), 0.9)
    xx = cv2.Sobel(smooth, -1, 2, 0, scale=1 / 4)
    yy = cv2.Sobel(smooth, -1, 0, 2, scale=1 / 4)
    xy = cv2.Sobel(smooth, -1, 1, 1, scale=1 / 4)
    slope_x, slope_y = cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    split = cv2.magnitude(xx - yy, 2 * xy)
    strength = (np.abs(xx + yy) + split) / 2
    floor = max(FAINTEST_RIDGE, float(np.quantile(strength[::7, ::7], 1 - RIDGE_SHARE)))
    index = np.flatnonzero((strength > floor) & (strength * 0.8 > cv2.magnitude(slope_x, slope_y)))
    xx, yy, xy, strength, along_x, along_y = (
        a.ravel()[index] for a in (xx, yy, xy, strength, slope_x, slope_y)
    )
    sign = np.copysign(np.float32(1), xx + yy)
    angle = np.arctan2(2 * xy * sign, (xx - yy) * sign) / 2
    normal_x, normal_y = np.cos(angle), np.sin(angle)
    to_crest = -(along_x * normal_x + along_y * normal_y) / (sign * strength)
    on_crest = np.flatnonzero(np.abs(to_crest) < 0.62)
    mask = np.zeros(grey.shape, np.uint8)
    mask.ravel()[index[on_crest]] = 1 + (sign[on_crest] > 0)
    line_arcs, lasting = [], np.zeros(len(on_crest), bool)
    for polarity in (1, 2):
        one_kind = (mask == polarity).view(np.uint8)
        labels = cv2.connectedComponents(one_kind)[1].ravel()[index[on_crest]]
        long_enough = (np.bincount(labels)[labels] >= SHORTEST_RIDGE_PX) & (labels > 0)
        lasting |= long_enough
        one_kind.ravel()[index[on_crest[~long_enough]]] = 0
        line_arcs += _arcs(one_kind)
    kept = on_crest[lasting]
    normals = np.stack([normal_x[kept], normal_y[kept]], axis=1)
    pixels = np.stack(np.divmod(index[kept], grey.shape[1])[::-1], axis=1)
    edges = cv2.Canny(
        (slope_x * 1000).astype(np.int16), (slope_y * 1000).astype(np.int16), 20, 50, L2gradient=True
    )
    return Curves(
        (pixels + normals * to_crest[kept, None]).astype(np.float32),
        normals[:, ::-1] * np.array([-1, 1], np.float32),
        (sign * strength)[kept],
        sorted(line_arcs, key=len, reverse=True)[:MOST_ARCS],
        _arcs(edges),
    )


def _arcs(mask: Array) -> list[Array]:
    """The longest runs of a thin mask that have no corner, longest first."""
    outlines = [
        c
        for c in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        if len(c) > 2 * SHORTEST_ARC_PX
    ]
    if not outlines:
        return []
    pixels = np.concatenate(outlines)[:, 0]
    points = pixels.astype(np.float32)
    before, after = points - np.roll(points, CORNER_ARM_PX, 0), np.roll(points, -CORNER_ARM_PX, 0) - points
    straight = before[:, 0] * after[:, 0] + before[:, 1] * after[:, 1] > CORNER_COSINE * length(
        before
    ) * length(after)
    straight[np.cumsum([len(outline) for outline in outlines]) - 1] = False
    runs = np.flatnonzero(np.diff(straight, prepend=False)).reshape(-1, 2)
    runs = runs[np.argsort(runs[:, 0] - runs[:, 1], kind="stable")][: 2 * MOST_ARCS]
    # An outline goes up one side of a thin curve and down the other, so each arc comes twice.
    flat, taken, arcs = pixels[:, 1] * mask.shape[1] + pixels[:, 0], np.zeros(mask.size, bool), []
    for start, stop in runs[runs[:, 1] - runs[:, 0] >= SHORTEST_ARC_PX].tolist():
        if np.count_nonzero(taken[flat[start:stop]]) < 0.3 * (stop - start):
            taken[flat[start:stop]] = True
            arcs.append(points[start:stop])
    return arcs[:MOST_ARCS]
