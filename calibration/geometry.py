"""Points, angles and pixel maps, as arrays of shape (..., 2) in (x, y) order."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def transform(matrix: Array, xy: Array) -> Array:
    """Apply a 3 x 3 homography to points of shape (..., 2)."""
    return (
        np.asarray(cv2.perspectiveTransform(xy.reshape(1, -1, 2), matrix)).reshape(xy.shape)
        if xy.size
        else xy
    )


def length(xy: Array) -> Array:
    """The lengths of vectors of shape (..., 2)."""
    return np.sqrt(xy[..., 0] ** 2 + xy[..., 1] ** 2)


def directions(angles_rad: Array) -> Array:
    """Unit vectors (..., 2) at the given angles."""
    return np.stack([np.cos(angles_rad), np.sin(angles_rad)], axis=-1)


def even_angles(count: int) -> Array:
    """`count` angles in radians, evenly spread over a whole turn from zero."""
    return np.arange(count) * (2 * np.pi / count)


@cache
def even_directions(count: int, start_rad: float = 0.0) -> Array:
    """Read-only unit vectors (count, 2), evenly spread over a whole turn from `start_rad`."""
    vectors = directions(even_angles(count) + start_rad)
    vectors.flags.writeable = False
    return vectors


def resizing(zoom_xy: tuple[float, float], shift_px: tuple[float, float] = (0.0, 0.0)) -> Array:
    """The 3 x 3 map onto a picture resized by `zoom_xy` and then moved by `shift_px`."""
    (zoom_x, zoom_y), (shift_x, shift_y) = zoom_xy, shift_px
    return np.array(
        [[zoom_x, 0, (zoom_x - 1) / 2 + shift_x], [0, zoom_y, (zoom_y - 1) / 2 + shift_y], [0, 0, 1]]
    )


def resize(image: Array, zoom: float) -> tuple[Array, Array]:
    """A resized copy of at least 8 pixels a side, and the 3 x 3 map onto it."""
    size = (max(8, round(image.shape[1] * zoom)), max(8, round(image.shape[0] * zoom)))
    pixel_map = resizing((size[0] / image.shape[1], size[1] / image.shape[0]))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC), pixel_map


def block_means(image: Array, factor: int) -> Array:
    """The mean of each whole square of `factor` pixels a side, from the top left."""
    width, height = image.shape[1] // factor, image.shape[0] // factor
    image = image[: height * factor, : width * factor]
    if factor > 2 and factor % 2 == 0:  # OpenCV halves several times as fast as it reduces by more
        image = block_means(image, factor // 2)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)


def sample(image: Array, xy_px: Array) -> Array:
    """Bilinear samples of `image` at points (rows, ..., 2); beyond the picture its edge is repeated."""
    grid = np.asarray(xy_px, np.float32).reshape(len(xy_px), -1, 2)
    values = cv2.remap(image, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return np.asarray(values).reshape(xy_px.shape[:-1] + image.shape[2:])


def inside(image: Array, xy_px: Array) -> Array:
    """Which of the points (..., 2) lie in the picture."""
    x, y = xy_px[..., 0], xy_px[..., 1]
    return (x >= 0) & (y >= 0) & (x <= image.shape[1] - 1) & (y <= image.shape[0] - 1)
