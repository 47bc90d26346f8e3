"""Open a picture file as far as its header, and turn the failures of decoders into our errors."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import ExifTags, Image, UnidentifiedImageError

from vision_scorer.errors import ScorerError, TooLargeError, UnreadableError
from vision_scorer.images.arrays import check_pixel_count
from vision_scorer.images.photo import focal_length_px

_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "AVIF")  # the first three load no further plug-in

_settings_lock = threading.Lock()


def open_header(file: BinaryIO) -> Image.Image:
    """The picture, not yet decoded and with no pixel allocated. Raises UnreadableError or TooLargeError."""
    with decoding(), pillow_unguarded():
        try:
            image = Image.open(file, formats=_PILLOW_FORMATS)
        except UnidentifiedImageError:
            import pillow_heif  # used directly: registering it would be global

            file.seek(0)
            if not pillow_heif.is_supported(file):
                message = (
                    "The file is damaged, or not a photo. Use a JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP"
                )
                raise UnreadableError(
                    f"{message}, or 'crokinole video' for footage.", f"{message}."
                ) from None
            image = pillow_heif.HeifImageFile(file)
    check_pixel_count(*image.size)
    return image


def read_exif(image: Image.Image) -> tuple[int, float | None]:
    """The EXIF orientation still to apply (1 to 8) and the focal length in pixels, if believable."""
    orientation, focal_mm = 1, math.nan
    with pillow_unguarded():
        try:
            exif = image.getexif()
            orientation = int(exif.get(ExifTags.Base.Orientation, 1))
            focal_mm = float(exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm])
        except Exception:  # damaged metadata fails in any number of ways, and the pixels are still good
            pass
    if image.format == "TIFF" or not 1 <= orientation <= 8:  # Pillow turns a TIFF as it decodes
        orientation = 1
    return orientation, focal_length_px(focal_mm, image.size)


@contextmanager
def decoding() -> Iterator[None]:
    """Turn whatever a decoder raises on bad data into one of our errors."""
    try:
        yield
    except ScorerError:
        raise
    except MemoryError:
        raise TooLargeError("There is not enough memory for this picture. Use a smaller copy.") from None
    except Exception as error:  # decoders share no base error: OSError, SyntaxError, EOFError, KeyError ...
        raise UnreadableError("The file is damaged or cut short. Copy or send the photo again.") from error


@contextmanager
def pillow_unguarded() -> Iterator[None]:
    """Lift Pillow's pixel limit, which is below ours, and silence its warnings about odd metadata.

    Both are process-wide settings, so they are changed under a lock and put back.
    """
    with _settings_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
