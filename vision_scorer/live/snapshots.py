"""The picture that a round keeps: the board alone, drawn afresh so that no metadata comes with it."""

import hashlib
import io

import numpy as np
from PIL import Image

from vision_scorer.draw.crop import Crop
from vision_scorer.matches.match import RoundPicture
from vision_scorer.media.photos import Photo
from vision_scorer.results import Score

LONG_SIDE_PX = 1800  # about 0.4 mm a pixel: enough to judge a line call on a phone
MARGIN_SHARE = 0.09  # of the outer ring's width, on each side: out to the edge of the surface and beyond
JPEG_QUALITY = 85
DIGEST_BYTES = 8


def snapshot(photo: Photo, reading: Score) -> RoundPicture:
    outer_px = np.array(reading.board.rings_px[-1])
    margin_px = MARGIN_SHARE * np.ptp(outer_px, axis=0).max()
    low = np.clip(outer_px.min(axis=0) - margin_px, 0, np.array(photo.size) - 2).round()
    size = np.maximum(np.minimum(outer_px.max(axis=0) + margin_px, photo.size).round() - low, 2)
    zoom = min(1.0, LONG_SIDE_PX / size.max())
    width, height = np.maximum(size * zoom, 1).round().astype(int).tolist()
    centre_x, centre_y = low + (size - 1) / 2
    rgb = Crop((centre_x, centre_y), zoom, (width, height)).render(photo)
    left, top = (low - 0.5).tolist()  # a pixel's corner lies half a pixel before its centre
    jpeg = encode_jpeg(rgb)
    return RoundPicture(digest_of(jpeg), (left, top, float(size[0]), float(size[1])), jpeg)


def encode_jpeg(rgb: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


def digest_of(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=DIGEST_BYTES).hexdigest()
