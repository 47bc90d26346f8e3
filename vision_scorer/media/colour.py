"""Any array or Pillow picture becomes 8-bit RGB."""

import io
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

from vision_scorer.errors import UnreadableError
from vision_scorer.media.limits import check_pixel_count

BACKDROP_LEVEL = 255  # transparent parts turn white, as on the page that a cut-out was made for
STRIP_PIXELS = 1 << 18  # converting in strips keeps temporary copies to a few megabytes

# Display P3 and Adobe RGB move these muted paints by too little to change a colour word, and converting
# costs more than decoding. ProPhoto and linear profiles move them further, and are converted.
_PROBES = ((170, 70, 60), (80, 140, 80), (60, 80, 160), (200, 170, 120), (50, 50, 50), (128, 128, 128))
_HARMLESS_SHIFT_LEVELS = 32

Conversion = Callable[[Image.Image], Image.Image | None]


def array_to_rgb(array: np.ndarray) -> np.ndarray:
    """Contiguous (H, W, 3) uint8 from (H, W) or (H, W, C) grey, grey-alpha, RGB or RGBA.

    Takes uint8, uint16, and floats from 0 to 1 or 0 to 255. Raises UnreadableError for anything else.
    """
    layers = array[..., None] if array.ndim == 2 else array
    if layers.ndim != 3 or not 1 <= layers.shape[2] <= 4 or not layers.size:
        raise UnreadableError(
            f"An array of shape {array.shape} is not a picture. "
            "Pass (height, width) grey, or (height, width, 3) in RGB order."
        )
    check_pixel_count(layers.shape[1], layers.shape[0])
    if layers.dtype == np.uint8 and layers.shape[2] == 3:
        return np.ascontiguousarray(layers)
    gain = 255 / _white_level(layers)
    rgb = np.empty((*layers.shape[:2], 3), np.uint8)
    for rows in _strips(layers.shape[1], layers.shape[0]):
        strip = layers[rows]
        if strip.dtype != np.uint8:
            strip = np.clip(strip * gain + 0.5, 0, 255).astype(np.uint8)
        rgb[rows] = _flatten(strip)
    return rgb


def image_to_rgb(image: Image.Image, to_srgb: Conversion | None) -> np.ndarray:
    """Decode `image` to (H, W, 3) uint8."""
    image.load()
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
        levels = np.asarray(image)
        return array_to_rgb(levels.clip(0, 65535).astype(np.uint16) if image.mode == "I" else levels)
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for rows in _strips(*image.size):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        strip = (to_srgb and to_srgb(strip)) or strip
        mode = "RGBA" if strip.has_transparency_data else "RGB"
        rgb[rows] = _flatten(np.asarray(strip if strip.mode == mode else strip.convert(mode)))
    return rgb


def srgb_conversion(image: Image.Image) -> Conversion | None:
    """The conversion that `image`'s ICC profile calls for; None when it is absent, broken or near sRGB."""
    profile = image.info.get("icc_profile")
    if not profile or image.mode not in ("RGB", "RGBA", "CMYK"):
        return None
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            image.mode,
            "RGBA" if image.mode == "RGBA" else "RGB",
        )
    except (ImageCms.PyCMSError, OSError, TypeError, ValueError):
        return None
    if image.mode != "CMYK":
        probes = np.array([_PROBES], np.uint8)
        moved = np.asarray(transform.apply(Image.fromarray(probes).convert(image.mode)))[..., :3]
        if np.abs(moved.astype(int) - probes).max() <= _HARMLESS_SHIFT_LEVELS:
            return None
    return transform.apply


def _strips(width_px: int, height_px: int) -> Iterator[slice]:
    step = max(1, STRIP_PIXELS // width_px)
    return (slice(top, min(top + step, height_px)) for top in range(0, height_px, step))


def _white_level(array: np.ndarray) -> float:
    if array.dtype.kind == "u" and array.dtype.itemsize <= 2:
        return float(np.iinfo(array.dtype).max)
    if array.dtype.kind != "f":
        raise UnreadableError(f"An array of {array.dtype} is not a picture. Pass uint8, uint16 or floats.")
    lowest, highest = float(array.min()), float(array.max())
    if not np.isfinite([lowest, highest]).all():
        raise UnreadableError("The picture holds NaN or infinite values. Pass values from 0 to 1.")
    # Resampling overshoots white a little, so each range has a factor of two in hand.
    return next((white for white in (1.0, 255.0) if highest <= 2 * white), 65535.0)


def _flatten(layers: np.ndarray) -> np.ndarray:
    """(H, W, 1 or 3) uint8, with any alpha layer laid over the backdrop."""
    if layers.shape[2] in (1, 3):
        return layers
    colour, alpha = layers[..., :-1], layers[..., -1:].astype(np.uint16)
    if alpha.min() == 255:
        return colour
    return ((colour * alpha + BACKDROP_LEVEL * (255 - alpha) + 127) // 255).astype(np.uint8)
