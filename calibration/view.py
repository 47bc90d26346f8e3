"""The mapping between the board's surface and a picture of it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from .geometry import Array, block_means, length, transform


@dataclass(frozen=True)
class Lens:
    """Radial distortion by the division model: undistorted = seen / (1 + k r^2); barrel has k < 0.

    Both are measured from `centre_px`, and r is in units of `unit_px`, half the picture's diagonal.
    """

    centre_px: tuple[float, float]
    unit_px: float
    k: float = 0.0

    @classmethod
    def of_picture(cls, size_px: tuple[int, int], k: float = 0.0) -> "Lens":
        width, height = size_px
        return cls(((width - 1) / 2, (height - 1) / 2), float(np.hypot(width, height)) / 2, k)

    def undistort(self, xy_px: Array) -> Array:
        if not self.k:
            return xy_px
        return self._scaled(xy_px, lambda k_r2: 1 / (1 + k_r2))

    def distort(self, xy_px: Array) -> Array:
        if not self.k:
            return xy_px
        return self._scaled(xy_px, lambda k_r2: 2 / (1 + np.sqrt(np.maximum(1 - 4 * k_r2, 0))))

    def _scaled(self, xy_px: Array, zoom_of: Callable[[Array], Array]) -> Array:
        """Points moved from the centre by a function of k r^2. NumPy is quicker on x and y than on pairs."""
        (centre_x, centre_y), scaled_px = self.centre_px, np.empty(xy_px.shape, np.result_type(xy_px, 1.0))
        x, y = xy_px[..., 0] - centre_x, xy_px[..., 1] - centre_y
        zoom = zoom_of((x * x + y * y) * (self.k / self.unit_px**2))
        scaled_px[..., 0], scaled_px[..., 1] = centre_x + x * zoom, centre_y + y * zoom
        return scaled_px


@dataclass(frozen=True, eq=False)
class BoardView:
    """How the surface lies in one picture: a homography to undistorted pixels, then the lens."""

    board_to_image: Array
    lens: Lens

    @cached_property
    def image_to_board(self) -> Array:
        return np.linalg.inv(self.board_to_image)

    def to_image(self, xy_mm: Array) -> Array:
        return self.lens.distort(transform(self.board_to_image, xy_mm))

    def to_board(self, xy_px: Array) -> Array:
        return transform(self.image_to_board, self.lens.undistort(xy_px))

    def mm_per_px(self, xy_mm: Array, normals: Array) -> Array:
        """How far an edge at `xy_mm` moves along its unit normal when its image moves by one pixel."""
        here = self.to_image(xy_mm)
        across = self.to_image(xy_mm + normals) - here
        along = self.to_image(xy_mm + normals[..., ::-1] * (-1, 1)) - here
        area = np.abs(across[..., 0] * along[..., 1] - across[..., 1] * along[..., 0])
        return length(along) / np.maximum(area, 1e-9)

    def in_picture(self, pixel_map: Array) -> "BoardView":
        """This view in a cropped or resized copy of the picture, given the 3 x 3 map onto the copy."""
        x, y = transform(pixel_map, np.array(self.lens.centre_px))
        zoom = float(np.sqrt(abs(np.linalg.det(pixel_map))))
        lens = replace(self.lens, centre_px=(float(x), float(y)), unit_px=self.lens.unit_px * zoom)
        return BoardView(pixel_map @ self.board_to_image, lens)


@dataclass(frozen=True, eq=False)
class CameraImage:
    """An 8-bit RGB picture, perhaps a reduced copy of a photo, with its lens in its own pixels."""

    rgb: Array
    lens: Lens
    focal_px: float | None = None
    _reduced: dict[int, Array] = field(default_factory=dict, init=False, repr=False)

    def reduced(self, factor: int) -> Array:
        """The picture's `block_means`, made once for each factor."""
        if factor > 1 and factor not in self._reduced:
            self._reduced[factor] = block_means(self.rgb, factor)
            self._reduced[factor].flags.writeable = False
        return self._reduced.get(factor, self.rgb)

    @cached_property
    def grey(self) -> Array:
        grey = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)
        grey.flags.writeable = False  # every step shares it
        return grey
