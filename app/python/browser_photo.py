"""A `Photo` whose pixels come from the browser's decoder, in `site/vision/decode.js`."""

import hashlib
from typing import Any

import cv2
import numpy as np
from browser import encodeRgb, heap

from vision_scorer.images.crop import Crop
from vision_scorer.images.photo import JPEG_SCALES, ORIENTATIONS, Photo, Pixels, focal_length_px
from vision_scorer.images.seams import has_seam


class BrowserPhoto(Photo):
    """`picture` is what `decode` returns. It must stay open while this is in use."""

    def __init__(self, picture: Any) -> None:
        size = picture.width, picture.height
        super().__init__(picture.name, size, focal_length_px(picture.focalMm, size))
        self.picture = picture

    def _scale_up_to(self, most: int) -> int:
        return max(scale for scale in JPEG_SCALES if scale <= most)  # the pixels that the command measures

    def _decode(self, scale: int) -> Pixels:
        rgb = np.empty((self.size[1] // scale, self.size[0] // scale, 3), np.uint8)
        self.picture.read(scale, heap(rgb.__array_interface__["data"][0], rgb.nbytes))
        return Pixels(rgb, scale)

    def is_damaged(self, pixels: Pixels) -> bool:
        orientation = self.picture.orientation if self.picture.orientation in ORIENTATIONS else 1
        return bool(self.picture.isJpeg) and has_seam(pixels, orientation)


def start_jpeg(photo: Photo, crop: Crop, quality: int, key: str) -> None:
    """Have the browser make a JPEG of a rectangle. Its promise is kept under `key`."""
    width, height = np.divide(crop.size_px, crop.zoom).tolist()
    left, top = (np.add(crop.centre_px, 0.5) - (width / 2, height / 2)).tolist()  # from a pixel's corner
    if isinstance(photo, BrowserPhoto):
        photo.picture.encode(key, left, top, width, height, *crop.size_px, quality)
        return
    rgb = photo.pixels(None).rgb[round(top) : round(top + height), round(left) : round(left + width)]
    rgb = cv2.resize(rgb, crop.size_px, interpolation=cv2.INTER_AREA)
    encodeRgb(key, heap(rgb.__array_interface__["data"][0], rgb.nbytes), *crop.size_px, quality)


def identity(picture: Any) -> bytes:
    """A hash of the picture's file, by which a retry is recognised."""
    return hashlib.blake2b(picture.bytes.to_bytes()).digest()
