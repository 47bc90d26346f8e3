"""The picture stored with a round: the board alone, encoded afresh so that no metadata comes with it."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from vision_scorer.matches.match import Box, RoundPicture
from vision_scorer.results import Board, Score

if TYPE_CHECKING:
    from vision_scorer.images.crop import Crop
    from vision_scorer.images.photo import Photo

LONG_SIDE_PX = 1800  # about 0.4 mm a pixel: enough to judge a line call on a phone
MARGIN_SHARE = 0.09  # of the outer ring's width, on each side: out to the edge of the surface and beyond
JPEG_QUALITY = 85  # keeps a painted line sharp
DIGEST_BYTES = 8  # enough to tell apart one copy's pictures, writes or conflicts, and short in a URL

# A photo, a rectangle of it and a quality from 1 to 100 in, a JPEG file out.
CropEncoder = Callable[["Photo", "Crop", int], bytes]


def round_picture(photo: "Photo", reading: Score, encode_crop: CropEncoder) -> RoundPicture:
    """The rectangle of `photo` round the board in `reading`, reduced to at most LONG_SIDE_PX."""
    from vision_scorer.images.crop import Crop  # here, so that the app keeps matches before NumPy has loaded

    left, top, width, height = box_px = board_box_px(reading.board, photo.size)
    zoom = min(1.0, LONG_SIDE_PX / max(width, height))
    size_px = max(1, round(width * zoom)), max(1, round(height * zoom))
    jpeg = encode_crop(photo, Crop((left + width / 2, top + height / 2), zoom, size_px), JPEG_QUALITY)
    return RoundPicture(digest_of(jpeg), box_px, jpeg)


def board_box_px(board: Board, image_size: tuple[int, int]) -> Box:
    """The whole pixels round a board in its picture: at least two each way."""
    xs, ys = zip(*board.rings_px[-1], strict=True)
    margin_px = MARGIN_SHARE * max(max(xs) - min(xs), max(ys) - min(ys))

    def span(places_px: tuple[float, ...], size_px: int) -> tuple[float, float]:
        low = round(min(max(min(places_px) - margin_px, 0), size_px - 2))
        high = round(min(max(places_px) + margin_px, size_px))
        return low - 0.5, float(max(high - low, 2))  # a pixel's corner lies half a pixel before its centre

    (left, width), (top, height) = span(xs, image_size[0]), span(ys, image_size[1])
    return left, top, width, height


def digest_of(content: bytes) -> str:
    """A short hash, in hexadecimal."""
    return hashlib.blake2b(content, digest_size=DIGEST_BYTES).hexdigest()
