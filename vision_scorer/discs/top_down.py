"""The networks' input: the board rectified to a view from above, with the camera towards the bottom.

Training and scoring both go through this module, so the two cannot drift apart. The shipped weights
were trained with these numbers, which therefore cannot be tuned.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, block_means, even_directions, length, resizing, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.view import BoardView

# Added before taking logarithms, so that noise in the blacks is not blown up.
BLACK_LEVEL = 14.0
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVEL)
# The width of the dip in the radius channel that tells the network where the hole is.
HOLE_MARK_MM = 14.0
_HOLE_MARK_REACH = 6  # in those widths: farther out, the dip is lost in rounding
CHANNELS = 6
CELL_PX = 4  # the disc network has one output for each square of this many pixels
USUAL_RADIUS_MM = 18.0  # both networks give radii as the logarithm of a multiple of this
# `rectify` averages the photo down only while it stays this much finer than the grid.
_MIN_OVERSAMPLING = 1.2
_CORNER_MARGIN = 0.22  # of the width of a circle: how far the corners of the square round it reach past it


@dataclass(frozen=True)
class Grid:
    """A square of pixels centred on the rings."""

    size_px: int
    mm_per_px: float

    def to_mm(self, xy_px: Array) -> Array:
        return (xy_px - (self.size_px - 1) / 2) * self.mm_per_px

    def to_px(self, xy_mm: Array) -> Array:
        return xy_mm / self.mm_per_px + (self.size_px - 1) / 2

    def indexes(self, xy_mm: Array) -> tuple[Array, Array]:
        """The rows and columns of the pixels nearest to points (..., 2)."""
        xy_px = np.clip(np.rint(self.to_px(xy_mm)).astype(int), 0, self.size_px - 1)
        return xy_px[..., 1], xy_px[..., 0]

    def points_mm(self) -> Array:
        axis = self.to_mm(np.arange(self.size_px, dtype=np.float32))
        # As complex numbers, points broadcast much faster than as pairs.
        points_mm: Array = (axis + 1j * axis[:, None])[..., None].view(np.float32)
        return points_mm


# A tournament disc is 14 pixels wide, and the top of one on the far line stays in view at 75 degrees.
BOARD_GRID = Grid(size_px=336, mm_per_px=2.2)
# Fine enough to show the gap round a sunk disc.
HOLE_GRID = Grid(size_px=64, mm_per_px=1.3)


def facing(camera: Camera) -> Array:
    """The rotation from board to top-down axes, used as `xy_mm @ facing`; it puts the camera at +y."""
    angle = np.arctan2(camera.position_mm[0], camera.position_mm[1])
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)


def rectify(rgb: Array, view: BoardView, camera: Camera, grid: Grid) -> Array:
    """The top-down picture on `grid`, averaged down first where the photo is much finer."""
    reach_mm = grid.size_px * grid.mm_per_px / 2
    rim_px = view.to_image(even_directions(16) * reach_mm)
    factor = int(np.ptp(rim_px, axis=0).max() / grid.size_px / _MIN_OVERSAMPLING)
    if factor > 1:
        spare_px = _CORNER_MARGIN * np.ptp(rim_px, axis=0)
        size = np.array(rgb.shape[1::-1])
        low = np.clip(rim_px.min(axis=0) - spare_px, 0, size).astype(int)
        count = (np.clip(rim_px.max(axis=0) + spare_px, 0, size).astype(int) - low) // factor
        if count.min() > 0:
            (left, top), (right, bottom) = low, low + count * factor
            rgb = block_means(rgb[top:bottom, left:right], factor)
            view = view.in_picture(resizing((1 / factor, 1 / factor), tuple(-low / factor)))
    return sample(rgb, view.to_image(grid.points_mm() @ facing(camera).T))


def exposure(top_down_rgb: Array) -> float:
    """The log brightness of the middle of a top-down picture, which the networks' input is relative to."""
    quarter = len(top_down_rgb) // 4
    return float(LOG_LEVELS[top_down_rgb[quarter:-quarter:4, quarter:-quarter:4]].mean())


def network_input(top_down_rgb: Array, level: float, points_mm: Array, camera: Camera) -> Array:
    """Channels (6, height, width): log colour, the parallax of unit height, and distance from the hole."""
    foot_mm, height_mm = float(length(camera.position_mm[:2])), float(camera.position_mm[2])
    radius_mm = length(points_mm)
    channels = np.empty((CHANNELS, *radius_mm.shape), np.float32)
    channels[:3] = cv2.LUT(top_down_rgb, (LOG_LEVELS - np.float32(level)) * 2).transpose(2, 0, 1)
    channels[3] = points_mm[..., 0] / height_mm
    channels[4] = (points_mm[..., 1] - foot_mm) / height_mm / 2
    channels[5] = radius_mm / OUTER_RING_MM
    marked = radius_mm < _HOLE_MARK_REACH * HOLE_MARK_MM
    channels[5][marked] -= 2 * np.exp(-((radius_mm[marked] / HOLE_MARK_MM) ** 2) / 2)
    return channels
