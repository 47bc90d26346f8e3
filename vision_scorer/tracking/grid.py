"""The small top-down grid on which motion is detected, and the sampling of frames onto it."""

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length, resizing, sample, transform
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.view import BoardView
from vision_scorer.discs.top_down import Grid
from vision_scorer.images.frames import Frame

GRID = Grid(size_px=144, mm_per_px=4.8)  # out to just past the edge of the surface
POINTS_MM = GRID.points_mm()
_RADII_MM = length(POINTS_MM)
# Masks on the grid.
WATCHED = _RADII_MM < OUTER_RING_MM + 38  # the surface and the ditch
BORDER = (_RADII_MM > OUTER_RING_MM + 22) & WATCHED  # every arm crosses this to reach the board
SURFACE = _RADII_MM < OUTER_RING_MM
SCORING = _RADII_MM < OUTER_RING_MM - 10  # leaves out the line, where the shooter's fingers rest
HOLE_AREA = _RADII_MM < 30
NO_CELLS = np.zeros(_RADII_MM.shape, bool)
NEIGHBOURS = np.ones((3, 3), np.uint8)  # a cell and the eight around it


def values_at(cells: Array, xy_mm: Array) -> Array:
    """The values at board points (..., 2) of an array whose first two axes are the grid's."""
    return cells[GRID.indexes(xy_mm)]


def circles(centres_mm: Array, radius_mm: float) -> Array:
    """A mask on the grid of what lies within a distance of any of these points (N, 2)."""
    mask = np.zeros(SURFACE.shape, np.uint8)
    for xy_px in np.rint(GRID.to_px(centres_mm)).astype(int).tolist():
        cv2.circle(mask, xy_px, round(radius_mm / GRID.mm_per_px), (1,), cv2.FILLED)
    return mask > 0


def grown(mask: Array, cells: int) -> Array:
    """A mask on the grid, widened by this many cells."""
    return cv2.dilate(mask.view(np.uint8), NEIGHBOURS, iterations=cells).view(bool)


class TopDownSampler:
    """Samples frames onto the grid, straight from their planes with no colour conversion."""

    def __init__(self, view: BoardView) -> None:
        self.view = view
        self._points_px = view.to_image(POINTS_MM)
        self._maps_key: object = None
        self._maps: tuple[Array, ...] = ()

    @property
    def stored_rows(self) -> Array:
        """For each cell, the row of the camera's sensor that it was last sampled from."""
        return self._maps[0][..., 1]

    def __call__(self, frame: Frame, camera_move: Array) -> Array:
        """(size, size, 3) 8-bit Y, U and V. `camera_move` maps the view's picture onto this frame."""
        luma, chroma, _ = frame.planes()
        to_stored = frame.upright_to_stored @ camera_move
        if (key := (to_stored.tobytes(), luma.shape, chroma.shape)) != self._maps_key:
            to_chroma = resizing((chroma.shape[1] / luma.shape[1], chroma.shape[0] / luma.shape[0]))
            chroma_px = transform(to_chroma @ to_stored, self._points_px)
            self._maps, self._maps_key = (transform(to_stored, self._points_px), chroma_px, chroma_px), key
        yuv = cv2.merge([sample(plane, xy) for plane, xy in zip(frame.planes(), self._maps, strict=True)])
        return cv2.GaussianBlur(as_8_bit(yuv, frame), (3, 3), 0)


def as_8_bit(levels: Array, frame: Frame) -> Array:
    """Levels from a frame's planes, on a scale of 255."""
    return (
        levels if frame.depth_bits == 8 else cv2.convertScaleAbs(levels, alpha=2.0 ** (8 - frame.depth_bits))
    )
