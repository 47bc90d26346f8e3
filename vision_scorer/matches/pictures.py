"""The picture stored with a round: the board alone, encoded afresh so that no metadata comes with it."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from vision_scorer.matches.match import RoundPicture
from vision_scorer.results import Score

if TYPE_CHECKING:
    from vision_scorer.images.crop import Crop
    from vision_scorer.images.photo import Photo

LONG_SIDE_PX = 1800  # about 0.4 mm a pixel: enough to judge a line call on a phone
MARGIN_SHARE = 0.09  # of the outer ring's width, on each side: out to the edge of the surface and beyond
JPEG_QUALITY = 85  # keeps a painted line sharp
DIGEST_BYTES = 8  # enough to tell one round's pictures apart, and short in a URL

# A photo, a rectangle of it and a quality from 1 to 100 in, a JPEG file out.
CropEncoder = Callable[["Photo", "Crop", int], bytes]


def round_picture(photo: "Photo", reading: Score, encode_crop: CropEncoder) -> RoundPicture:
    """The rectangle of `photo` round the board in `reading`, reduced to at most LONG_SIDE_PX."""
    import numpy as np  # here, so that the app keeps matches before NumPy and OpenCV have loaded

    from vision_scorer.images.crop import Crop

    outer_px = np.array(reading.board.rings_px[-1])
    margin_px = MARGIN_SHARE * np.ptp(outer_px, axis=0).max()
    low = np.clip(outer_px.min(axis=0) - margin_px, 0, np.array(photo.size) - 2).round()
    size = np.maximum(np.minimum(outer_px.max(axis=0) + margin_px, photo.size).round() - low, 2)
    zoom = min(1.0, LONG_SIDE_PX / size.max())
    width, height = np.maximum(size * zoom, 1).round().astype(int).tolist()
    centre_x, centre_y = low + (size - 1) / 2
    left, top = (low - 0.5).tolist()  # a pixel's corner lies half a pixel before its centre
    jpeg = encode_crop(photo, Crop((centre_x, centre_y), zoom, (width, height)), JPEG_QUALITY)
    return RoundPicture(digest_of(jpeg), (left, top, float(size[0]), float(size[1])), jpeg)


def digest_of(content: bytes) -> str:
    """A short hash, in hexadecimal."""
    return hashlib.blake2b(content, digest_size=DIGEST_BYTES).hexdigest()
