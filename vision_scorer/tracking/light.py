"""Take changes of light out of top-down frames: exposure, white balance, rolling bands, and lost colour."""

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.tracking.grid import SURFACE

NEUTRAL_YUV = np.array([16, 128, 128], np.float32)  # video's black
_NEUTRAL_FRAME = np.tile(NEUTRAL_YUV, (*SURFACE.shape, 1))  # NumPy is slow to broadcast over three channels
# BT.709. Another matrix gives slightly other gains, which undo the same change.
YUV_TO_RGB = np.array([[1, 0, 1.575], [1, -0.187, -0.468], [1, 1.856, 0]], np.float32)
RGB_TO_YUV = np.linalg.inv(YUV_TO_RGB)
_SURFACE_CELLS = np.flatnonzero(SURFACE)
_GOLDEN_SHARE = 0.618034  # its multiples fall evenly between whole numbers, in no repeating pattern
_SAMPLED_CELLS = _SURFACE_CELLS[::61]  # about 200, which is enough for a median

# Levels are on a scale of 255.
BLACK_LEVELS = 12.0  # added before levels are divided, so that noise in a dark channel is no gain
MIN_GAIN_CHANGE = 0.01  # less is left alone, to save time
MIN_LIGHT_CHANGE = 0.04  # of a gain, or from the brightest strip to the darkest: less is drift and noise
MIN_GAIN, MAX_GAIN = 0.3, 3.0
BAND_COUNT = 32  # strips of the sensor's rows across the board, each with its own gain
CELLS_PER_BAND = 16
MIN_BAND_CELLS = 5  # a strip with fewer in view takes its neighbours' gain
BAND_MEMORY = 0.7
BAND_CHECK_FRAMES = 5  # steady light is checked for bands this rarely
GREY_LEVELS = 2.5  # of colour on average, for a picture to have any; with half, it has lost it


def _colours(yuv: Array) -> Array:
    """The sampled cells as (N, 3) Y, U and V from black."""
    return yuv.reshape(-1, 3).take(_SAMPLED_CELLS, axis=0) - NEUTRAL_YUV


def _colourfulness(colours: Array) -> float:
    """The mean size of U and V."""
    return float(np.abs(colours[:, 1:]).sum()) / (2 * len(colours))


def surface_rgb(yuv: Array) -> Array:
    """The median colour of the surface in a top-down frame."""
    return np.maximum(np.median(_colours(yuv) @ YUV_TO_RGB.T, axis=0), 0)


def _with_gains(yuv: Array, gains_rgb: Array) -> Array:
    """A top-down frame with its red, green and blue, each raised by `black_levels`, multiplied by these."""
    mixing, origin = RGB_TO_YUV * gains_rgb @ YUV_TO_RGB, NEUTRAL_YUV - (BLACK_LEVELS, 0, 0)
    return cv2.transform(yuv, np.column_stack([mixing, origin - mixing @ origin]))


def _with_cell_gains(yuv: Array, gains: Array) -> Array:
    """A top-down frame with each cell's light multiplied by its own gain, from a float32 grid of them."""
    levels = yuv - _NEUTRAL_FRAME
    levels *= cv2.merge([gains] * 3)
    levels += _NEUTRAL_FRAME
    return cv2.convertScaleAbs(np.maximum(levels, 0, out=levels))


class LightCorrection:
    """Makes frames look as they would under the light of a background frame."""

    def __init__(self, background: Array, stored_rows: Array) -> None:
        self.gains_rgb = np.ones(3)  # that the light had added to the last frame
        self.has_lost_colour = False
        self._band_depth, self._frames_to_band_check = 0.0, 0
        # Cheap lamps flicker, and a sensor reads row by row, so their bands lie along its rows.
        rows = stored_rows.ravel()
        by_row = _SURFACE_CELLS[np.argsort(rows[_SURFACE_CELLS], kind="stable")]
        strips = np.array_split(by_row, BAND_COUNT)
        self._band_rows = np.array([rows[strip].mean() for strip in strips])
        self._band_cells = np.array([_spread(np.sort(strip), CELLS_PER_BAND) for strip in strips])
        self._band_of_cell = np.interp(stored_rows, self._band_rows, np.arange(BAND_COUNT))
        self.set_background(background)

    def set_background(self, background: Array) -> None:
        colours = _colours(background)
        self._background, self.gains_rgb = background, np.ones(3)
        self._band_undo: Array | None = None  # the gains that took the bands out of the last frame
        self._background_rgb = np.maximum(colours @ YUV_TO_RGB.T, 0) + BLACK_LEVELS
        self._background_has_colour = _colourfulness(colours) > GREY_LEVELS
        self._background_bands = self._band_levels(background)

    def __call__(self, yuv: Array, hidden: Array) -> Array:
        """The frame under the background's light. `hidden` masks what arms covered in the frame before."""
        colours = _colours(yuv)
        given, self.has_lost_colour = yuv, self._is_greyed(colours)
        if self.has_lost_colour:
            yuv = np.dstack([yuv[..., 0], self._background[..., 1:]])
        self._band_undo = self._gains_against_bands(yuv, hidden)
        if self._band_undo is not None:
            yuv = _with_cell_gains(yuv, self._band_undo)
        ratios = (
            np.maximum((colours if yuv is given else _colours(yuv)) @ YUV_TO_RGB.T, 0) + BLACK_LEVELS
        ) / self._background_rgb
        middle = len(ratios) // 2
        medians = np.partition(ratios, middle, axis=0)[middle]
        self.gains_rgb = np.minimum(np.maximum(medians, MIN_GAIN), MAX_GAIN)  # quicker than `clip`
        if all(abs(gain - 1) < MIN_GAIN_CHANGE for gain in self.gains_rgb.tolist()):
            return yuv
        return _with_gains(yuv, 1 / self.gains_rgb)

    def under_last_light(self, yuv: Array) -> Array:
        """A frame that is under the background's light, as it would look under the last frame's.

        A new background must get its bands back too. If a shadow was taken for them, it would otherwise keep
        bands that no frame has, and the lamps would seem to flicker from then on.
        """
        yuv = _with_gains(yuv, self.gains_rgb)
        return yuv if self._band_undo is None else _with_cell_gains(yuv, 1 / self._band_undo)

    @property
    def has_changed(self) -> bool:
        """Whether the lamps flicker, or the last frame's light was not the background's."""
        return max(self._band_depth, *np.abs(self.gains_rgb - 1).tolist()) > MIN_LIGHT_CHANGE

    def lacks_colour(self, yuv: Array) -> bool:
        """Whether a top-down frame, from any camera, is grey though the background has colour."""
        return self._is_greyed(_colours(yuv))

    def _is_greyed(self, colours: Array) -> bool:
        return self._background_has_colour and _colourfulness(colours) < GREY_LEVELS / 2

    def _band_levels(self, yuv: Array) -> Array:
        levels = yuv.reshape(-1, 3)[self._band_cells, 0] - NEUTRAL_YUV[0]
        return np.maximum(levels, 0) + BLACK_LEVELS

    def _gains_against_bands(self, yuv: Array, hidden: Array) -> Array | None:
        """For each cell, the gain that gives a frame the background's bands. None in steady light."""
        self._frames_to_band_check -= 1
        if self._band_depth < MIN_LIGHT_CHANGE and self._frames_to_band_check > 0:
            return None
        self._frames_to_band_check = BAND_CHECK_FRAMES
        covered = hidden.ravel()[self._band_cells]
        ratios = np.sort(np.where(covered, np.inf, self._band_levels(yuv) / self._background_bands), axis=1)
        counts = CELLS_PER_BAND - covered.sum(axis=1)
        seen = np.flatnonzero(counts >= MIN_BAND_CELLS)
        if len(seen) < BAND_COUNT // 2:
            return None
        gains = ratios[seen, counts[seen] // 2]
        low, middle, high = np.sort(gains)[[len(seen) // 8, len(seen) // 2, -1 - len(seen) // 8]]
        self._band_depth += (1 - BAND_MEMORY) * (float((high - low) / middle) - self._band_depth)
        if self._band_depth < MIN_LIGHT_CHANGE:
            return None
        undo = np.interp(self._band_of_cell[:, ::4], seen, middle / gains).astype(np.float32)
        return cv2.resize(undo, yuv.shape[:2])


def _spread(cells: Array, count: int) -> Array:
    """`count` of these cells, scattered over them."""
    return cells[(np.arange(count) * _GOLDEN_SHARE % 1 * len(cells)).astype(int)]
