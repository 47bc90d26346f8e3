"""Encode an array as a JPEG file."""

import io

import numpy as np
from PIL import Image


def encode_jpeg(rgb: np.ndarray, quality: int) -> bytes:
    """An (H, W, 3) RGB array as a JPEG with no metadata. `quality` is from 1 to 100."""
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return file.getvalue()
