"""Encode an RGB array as a picture file with no metadata."""

import io

import numpy as np
from PIL import Image

from vision_scorer.images.crop import Crop
from vision_scorer.images.photo import Photo

BLACK = (0, 0, 0)
DRAWING_QUALITY = 90  # small text shows no ringing


def encode_jpeg(rgb: np.ndarray, quality: int) -> bytes:
    """An (H, W, 3) RGB array as a JPEG with no metadata. `quality` is from 1 to 100."""
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return file.getvalue()


def encode_reduced_jpeg(rgb: np.ndarray, long_side_px: int, quality: int) -> bytes:
    """As `encode_jpeg`, with the picture first reduced to at most `long_side_px`."""
    image = Image.fromarray(rgb)
    image.thumbnail((long_side_px, long_side_px), Image.Resampling.BOX)
    return encode_jpeg(np.asarray(image), quality)


def encode_crop(photo: Photo, crop: Crop, quality: int) -> bytes:
    """As `encode_jpeg`, for a rectangle of a photo. Whatever lies outside the photo is black."""
    return encode_jpeg(crop.render(photo, BLACK), quality)


def encode_drawing(rgb: np.ndarray, format_name: str = "JPEG") -> bytes:
    """A JPEG, PNG or WEBP at full colour resolution, which keeps thin lines crisp."""
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, format_name, quality=DRAWING_QUALITY, subsampling=0)
    return file.getvalue()


def encode_thumbnail(rgb: np.ndarray, width_px: int, quality: int) -> bytes:
    """A quickly encoded WebP, resized to `width_px`."""
    size_px = width_px, max(1, rgb.shape[0] * width_px // rgb.shape[1])
    file = io.BytesIO()
    Image.fromarray(rgb).resize(size_px, Image.Resampling.HAMMING).save(
        file, "WEBP", quality=quality, method=1
    )
    return file.getvalue()
