"""Identify picture formats by content, and read their headers."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from PIL import ExifTags, Image

from vision_scorer.errors import ScorerError, TooLargeError, UnreadableError
from vision_scorer.images.arrays import check_pixel_count
from vision_scorer.images.photo import focal_length_px

_SIGNATURES = {
    "JPEG": (b"\xff\xd8\xff",),
    "PNG": (b"\x89PNG\r\n\x1a\n",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "BMP": (b"BM",),
}
_PLUGINS = {"JPEG": "Jpeg", "PNG": "Png", "TIFF": "Tiff", "BMP": "Bmp", "WEBP": "WebP", "AVIF": "Avif"}
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
SNIFF_BYTES = 256  # enough to identify a format: more than any real list of HEIF brands

_settings_lock = threading.Lock()


def sniff(content: bytes) -> str:
    """The format's name. Raises UnreadableError when it is none that we read."""
    if not content:
        raise UnreadableError("The file is empty. Copy or send the photo again.")
    for name, signatures in _SIGNATURES.items():
        if content.startswith(signatures):
            return name
    if content[:4] == b"RIFF" and content[8:12] == b"WEBP":
        return "WEBP"
    if content[4:8] == b"ftyp":
        box_end = min(int.from_bytes(content[:4]), SNIFF_BYTES)
        brands = {content[start : start + 4] for start in range(8, box_end, 4)}
        if brands & (_AVIF_BRANDS | _HEIF_BRANDS):
            return "AVIF" if brands & _AVIF_BRANDS else "HEIF"
    message = "The file is not a photo. Use a JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP"
    raise UnreadableError(f"{message}, or 'crokinole video' for footage.", f"{message}.")


def open_header(content: bytes, format_name: str) -> Image.Image:
    """The picture, not yet decoded. Raises TooLargeError before any pixel is allocated."""
    with decoding(format_name), pillow_unguarded():
        if format_name == "HEIF":
            from pillow_heif import HeifImageFile  # used directly: registering it would be global

            image: Image.Image = HeifImageFile(io.BytesIO(content))
        else:
            import_module(f"PIL.{_PLUGINS[format_name]}ImagePlugin")  # or Pillow loads every plug-in
            image = Image.open(io.BytesIO(content), formats=[format_name])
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
def decoding(format_name: str) -> Iterator[None]:
    """Turn whatever a decoder raises on bad data into one of our errors."""
    try:
        yield
    except ScorerError:
        raise
    except MemoryError:
        raise TooLargeError("There is not enough memory for this picture. Use a smaller copy.") from None
    except Exception as error:  # decoders share no base error: OSError, SyntaxError, EOFError, KeyError ...
        raise UnreadableError(
            f"The {format_name} file is damaged or cut short. Copy or send the photo again."
        ) from error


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
