"""Anti-aliased shapes on an RGB array, at sub-pixel (x, y) positions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import cv2
import numpy as np

from vision_scorer.draw.palette import Colour

XY = Sequence[float] | np.ndarray  # one (x, y) point, or a pair of radii

OVERSAMPLING = 4
FAR_PX = 1e4  # well outside any picture drawn here, and safe in OpenCV's integers
CIRCLE_CORNERS = 48


def blank(width_px: int, height_px: int, colour: Colour) -> np.ndarray:
    """A new (height, width, 3) image of one colour."""
    return np.full((height_px, width_px, 3), colour, np.uint8)


def polygon(centre: XY, radii_px: XY | float, corners: int = CIRCLE_CORNERS) -> np.ndarray:
    """(corners, 2) points round an upright ellipse, starting from its right-hand end."""
    angles = np.arange(corners) * (2 * np.pi / corners)
    return np.asarray(centre) + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii_px


def stroke(rgb: np.ndarray, points: np.ndarray, colour: Colour, width_px: float, closed: bool = True) -> None:
    """Draw a line through (N, 2) points."""
    thickness = round(width_px * OVERSAMPLING)
    with _antialiased(rgb, points, colour, width_px) as (mask, fine_points):
        cv2.polylines(mask, [fine_points], closed, (255,), thickness)


def fill(rgb: np.ndarray, points: np.ndarray, colour: Colour) -> None:
    """Fill the polygon with these (N, 2) corners."""
    with _antialiased(rgb, points, colour, 0) as (mask, fine_points):
        cv2.fillPoly(mask, [fine_points], (255,))


@contextmanager
def _antialiased(
    rgb: np.ndarray, points: np.ndarray, colour: Colour, reach_px: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield an oversampled mask round `points`, and the points in its pixels; then blend it into `rgb`.

    OpenCV's own anti-aliasing leaves visible steps on curves, and has only whole widths.
    """
    size = np.array(rgb.shape[1::-1])
    low = np.clip(points.min(axis=0) - reach_px - 1, 0, size - 1).astype(int)
    high = np.clip(points.max(axis=0) + reach_px + 2, low + 1, size).astype(int)
    width, height = (high - low).tolist()
    mask = np.zeros((height * OVERSAMPLING, width * OVERSAMPLING), np.uint8)
    yield mask, np.floor((np.clip(points, -FAR_PX, FAR_PX) - low + 0.5) * OVERSAMPLING).astype(np.int32)
    coverage = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)
    patch, touched = rgb[low[1] : high[1], low[0] : high[0]], np.nonzero(coverage)
    share = coverage[touched][:, None] / 255
    patch[touched] = np.round(patch[touched] * (1 - share) + share * colour)
