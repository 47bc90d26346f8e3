"""One picture of a video or a camera, with its time. Pixels are converted only on request."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import cv2
import numpy as np

from vision_scorer.errors import UnreadableError
from vision_scorer.images.arrays import array_to_rgb

Planes = tuple[np.ndarray, np.ndarray, np.ndarray]
Matrix = Literal["bt601", "bt709"]

_RED_AND_BLUE_IN_LUMA: dict[Matrix, tuple[float, float]] = {
    "bt601": (0.299, 0.114),
    "bt709": (0.2126, 0.0722),
}


@dataclass(frozen=True)
class Layout:
    """How a stored picture becomes the upright one: stretch it, swap its axes, then mirror it."""

    stored_size: tuple[int, int]
    pixel_aspect: float = 1.0  # a stored pixel's width over its height
    swap_axes: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @cached_property
    def stretched_size(self) -> tuple[int, int]:
        return max(1, round(self.stored_size[0] * self.pixel_aspect)), self.stored_size[1]

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = self.stretched_size
        return (height, width) if self.swap_axes else (width, height)

    @cached_property
    def upright_to_stored(self) -> np.ndarray:
        matrix = np.eye(3)
        for axis, mirrored in enumerate((self.mirror_x, self.mirror_y)):
            if mirrored:
                matrix[axis, axis], matrix[axis, 2] = -1, self.size[axis] - 1
        if self.swap_axes:
            matrix = matrix[[1, 0, 2]]
        squeeze = self.stored_size[0] / self.stretched_size[0]
        matrix = np.array([[squeeze, 0, (squeeze - 1) / 2], [0, 1, 0], [0, 0, 1]]) @ matrix
        matrix.flags.writeable = False
        return matrix

    def upright(self, stored: np.ndarray) -> np.ndarray:
        """An (H, W, 3) picture, from as it is stored to as it is shown."""
        picture = stored
        if self.stretched_size != self.stored_size:
            method = cv2.INTER_CUBIC if self.pixel_aspect > 1 else cv2.INTER_AREA
            picture = cv2.resize(picture, self.stretched_size, interpolation=method)
        if self.swap_axes:
            picture = cv2.transpose(picture)
        if self.mirror_x or self.mirror_y:
            picture = cv2.flip(picture, -1 if self.mirror_x and self.mirror_y else int(self.mirror_x))
        return np.ascontiguousarray(picture)


class Frame:
    """A picture at `time_s`. Its arrays are shared between calls, so they must not be written to.

    Make one with `from_rgb` or `from_yuv`. A decoder's subclass overrides `planes` and `rgb`.
    """

    depth_bits = 8  # how many bits of each value in `planes()` are used

    def __init__(self, time_s: float, layout: Layout) -> None:
        self.time_s, self._layout = time_s, layout
        self._rgb: np.ndarray | None = None
        self._planes: Planes | None = None
        self._yuv_to_rgb: np.ndarray | None = None

    @staticmethod
    def from_rgb(rgb: np.ndarray, time_s: float) -> "Frame":
        """A frame of an upright (H, W, 3) RGB or (H, W, 4) RGBA array. Contiguous uint8 RGB is not copied."""
        rgb = array_to_rgb(rgb)
        frame = Frame(float(time_s), Layout((rgb.shape[1], rgb.shape[0])))
        frame._rgb = rgb
        return frame

    @staticmethod
    def from_yuv(
        planes: Planes,
        time_s: float,
        matrix: Matrix = "bt709",
        full_range: bool = False,
        rotation_deg: int = 0,
        flip: bool = False,
    ) -> "Frame":
        """A frame of a camera's y, u and v planes, which are copied. Raises UnreadableError.

        Each is 2-D uint8, and u and v may be smaller than y, as in I420. For NV12, pass views of the
        interleaved plane: `(y, uv[:, 0::2], uv[:, 1::2])`.
        The picture is upright once turned clockwise by `rotation_deg`, and then mirrored if `flip`.
        """
        y, u, v = planes
        if u.shape != v.shape or not all(
            each.ndim == 2 and each.size and each.dtype == np.uint8 for each in planes
        ):
            raise UnreadableError("A frame's planes must be 2-D arrays of uint8, with u and v of one size.")
        mirror_x, mirror_y = (rotation_deg in (90, 180)) != flip, rotation_deg in (180, 270)
        layout = Layout((y.shape[1], y.shape[0]), 1.0, rotation_deg in (90, 270), mirror_x, mirror_y)
        frame = Frame(float(time_s), layout)
        frame._planes, frame._yuv_to_rgb = (y.copy(), u.copy(), v.copy()), _yuv_to_rgb(matrix, full_range)
        for plane in frame._planes:
            plane.flags.writeable = False  # so the app copies it to OpenCV's heap only once
        return frame

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright, square-pixel, full-size picture."""
        return self._layout.size

    @property
    def upright_to_stored(self) -> np.ndarray:
        """3 x 3, from points in `rgb()` to points in the y plane. Pixel centres are at integers."""
        return self._layout.upright_to_stored

    def planes(self) -> Planes:
        """The y, u and v planes as stored, 2-D uint8 or uint16; u and v may be smaller than y."""
        if self._planes is None:
            y, v, u = cv2.split(cv2.cvtColor(self.rgb(), cv2.COLOR_RGB2YCrCb))
            self._planes = y, u, v
        return self._planes

    def rgb(self) -> np.ndarray:
        """The upright, square-pixel picture as (H, W, 3) uint8 sRGB, without interlacing. Made once."""
        if self._rgb is None:
            assert self._yuv_to_rgb is not None
            yuv = cv2.merge([cv2.resize(plane, self._layout.stored_size) for plane in self.planes()])
            self._rgb = self._layout.upright(cv2.transform(yuv, self._yuv_to_rgb))
        return self._rgb


@cache
def _yuv_to_rgb(matrix: Matrix, full_range: bool) -> np.ndarray:
    """The 3 x 4 affine map from 8-bit Y, U and V to R, G and B. OpenCV has one only for BT.601."""
    red, blue = _RED_AND_BLUE_IN_LUMA[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    from_rgb = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    black, spans = ((0, 128, 128), (255, 255, 255)) if full_range else ((16, 128, 128), (219, 224, 224))
    to_rgb = np.linalg.inv(from_rgb) * 255 / spans
    return np.column_stack([to_rgb, -to_rgb @ black])
