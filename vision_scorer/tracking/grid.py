"""The small top-down grid on which motion is detected, and the sampling of frames onto it."""

import cv2
import numpy as np

from calibration.geometry import Array, length, transform
from calibration.presets import OUTER_RING_MM
from calibration.view import BoardView
from vision_scorer.discs.top_down import Grid
from vision_scorer.media.frames import Frame

GRID = Grid(size_px=144, mm_per_px=4.8)  # out to just past the edge of the surface
POINTS_MM = GRID.points_mm()
_RADII_MM = length(POINTS_MM)
# Masks on the grid.
WATCHED = _RADII_MM < OUTER_RING_MM + 38  # the surface and the ditch
BORDER = (_RADII_MM > OUTER_RING_MM + 22) & WATCHED  # every arm crosses this to reach the board
SURFACE = _RADII_MM < OUTER_RING_MM
SCORING = _RADII_MM < OUTER_RING_MM - 10  # leaves out the line, where the shooter's fingers rest
NO_CELLS = np.zeros(_RADII_MM.shape, bool)
NEIGHBOURS = np.ones((3, 3), np.uint8)  # a cell and the eight around it


def values_at(cells: Array, xy_mm: Array) -> Array:
    """The values at board points (..., 2) of an array whose first two axes are the grid's."""
    return cells[GRID.indexes(xy_mm)]


class TopDownSampler:
    """Samples frames of one layout onto the grid, straight from their planes with no colour conversion."""

    def __init__(self, view: BoardView, frame: Frame) -> None:
        luma, chroma, _ = frame.planes()
        self.plane_shapes = (luma.shape, chroma.shape)
        stored_px = transform(frame.upright_to_stored, view.to_image(POINTS_MM))
        zoom = np.array(chroma.shape[::-1], np.float32) / np.array(luma.shape[::-1], np.float32)
        luma_map, chroma_map = (
            cv2.convertMaps(xy, None, cv2.CV_16SC2)  # type: ignore[call-overload]
            for xy in (stored_px, (stored_px + 0.5) * zoom - 0.5)
        )
        self._maps = (luma_map, chroma_map, chroma_map)

    def __call__(self, frame: Frame) -> Array:
        """(3, size, size) floats: Y, U and V on a scale of 255."""
        planes = [
            cv2.remap(plane, whole, fraction, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for plane, (whole, fraction) in zip(frame.planes(), self._maps, strict=True)
        ]
        yuv = np.array([cv2.GaussianBlur(plane, (3, 3), 0) for plane in planes], np.float32)
        return yuv if frame.depth_bits == 8 else yuv / 2 ** (frame.depth_bits - 8)
