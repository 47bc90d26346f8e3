"""A rectangle of a photo at a chosen magnification."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.images.photo import Photo
from vision_scorer.results import Point

_INTERPOLATION_REACH_PX = 4


@dataclass(frozen=True)
class Crop:
    """`size_px` (width, height) output pixels about `centre_px`, `zoom` of them to a full-size pixel."""

    centre_px: Point
    zoom: float
    size_px: tuple[int, int]

    def from_full(self, full_xy: Point | np.ndarray) -> np.ndarray:
        """(..., 2) points in the full-size picture as points in the crop."""
        return (np.asarray(full_xy) - self.centre_px) * self.zoom + (np.array(self.size_px) - 1) / 2

    def render(
        self, photo: Photo, background_rgb: tuple[int, int, int], full_size: bool = False
    ) -> np.ndarray:
        """The crop's pixels, from the smallest decoding that is sharp enough, or from the full size.

        Whatever lies outside the photo is `background_rgb`.
        """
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
        x, y = self.from_full(pixels.to_full(low))
        patch_to_crop = np.array([[gain, 0, x], [0, gain, y]])
        return cv2.warpAffine(
            patch, patch_to_crop, self.size_px, flags=cv2.INTER_CUBIC, borderValue=background_rgb
        )
