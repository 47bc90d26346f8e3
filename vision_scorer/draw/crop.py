"""A rectangle of the photo at a chosen magnification, and the rings' curves."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.draw.badges import PAPER
from vision_scorer.draw.shapes import Place
from vision_scorer.media.photos import Photo
from vision_scorer.results import Board, Disc

CURVE_POINTS = 720  # under a tenth of a pixel from the true curve at the overlay's size
_INTERPOLATION_REACH_PX = 4


@dataclass(frozen=True)
class Crop:
    """`size_px` (width, height) output pixels about `centre_px`, `zoom` of them to a full-size pixel."""

    centre_px: Place
    zoom: float
    size_px: tuple[int, int]

    def place(self, full_xy: Place | np.ndarray) -> np.ndarray:
        """(..., 2) points in the full-size picture as points in the view."""
        return (np.asarray(full_xy) - self.centre_px) * self.zoom + (np.array(self.size_px) - 1) / 2

    def render(self, photo: Photo, full_size: bool = False) -> np.ndarray:
        """The view's pixels, from the smallest decoding that is sharp enough, or from the full size."""
        pixels = photo.pixels(None if full_size else int(max(photo.size) * self.zoom))
        half_px = np.array(self.size_px) / 2 / self.zoom
        last = np.array(pixels.rgb.shape[1::-1]) - 1
        low = np.clip(pixels.from_full(self.centre_px - half_px) - _INTERPOLATION_REACH_PX, 0, last).astype(
            int
        )
        high = np.clip(pixels.from_full(self.centre_px + half_px) + _INTERPOLATION_REACH_PX, 0, last).astype(
            int
        )
        patch = pixels.rgb[low[1] : high[1] + 1, low[0] : high[0] + 1]
        gain = self.zoom * pixels.scale
        if gain < 1:  # shrinking: remove the detail that would alias
            patch = cv2.GaussianBlur(patch, (0, 0), 0.4 / gain)
        x, y = self.place(pixels.to_full(low))
        patch_to_view = np.array([[gain, 0, x], [0, gain, y]])
        return cv2.warpAffine(patch, patch_to_view, self.size_px, flags=cv2.INTER_CUBIC, borderValue=PAPER)


def ring_curves_px(board: Board) -> np.ndarray:
    """(rings, CURVE_POINTS, 2) smooth closed curves through each ring's listed points."""
    points = np.array(board.rings_px, float)
    count = points.shape[1]
    spectrum = np.fft.rfft(points, axis=1)
    if count % 2 == 0:
        spectrum[:, -1] /= 2  # the highest frequency gains a mirror image in the longer transform
    return np.fft.irfft(spectrum, CURVE_POINTS, axis=1) * (CURVE_POINTS / count)


def line_beside_px(board: Board, disc: Disc) -> np.ndarray:
    """The picture point where the nearest ring passes closest to the disc's base."""
    ring = int(np.argmin(np.abs(np.array(board.rings_mm) - np.hypot(*disc.xy_mm))))
    angle = np.arctan2(disc.xy_mm[1], disc.xy_mm[0])
    radius_mm = board.rings_mm[ring]
    x, y, w = np.array(board.board_to_image) @ (radius_mm * np.cos(angle), radius_mm * np.sin(angle), 1)
    curve = ring_curves_px(board)[ring]  # the homography alone leaves out the lens
    return curve[np.argmin(np.linalg.norm(curve - (x / w, y / w), axis=1))]
