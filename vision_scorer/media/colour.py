"""Convert a Pillow picture to an 8-bit sRGB array."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np
from PIL import Image

from vision_scorer.images.arrays import array_to_rgb, flatten_alpha, row_strips
from vision_scorer.media import hdr

# Display P3 and Adobe RGB move these muted paints by too little to change a colour word, and converting
# costs more than decoding. ProPhoto and linear profiles move them further, and are converted.
_PROBES = ((170, 70, 60), (80, 140, 80), (60, 80, 160), (200, 170, 120), (50, 50, 50), (128, 128, 128))
_HARMLESS_SHIFT_LEVELS = 32
# Pillow reads neither of these. Each is followed by a byte for the primaries and one for the transfer curve.
_PNG_CHUNK, _ICC_TAG = re.compile(rb"(?s)\0\0\0\x04cICP(.)(.)"), re.compile(rb"(?s)cicp\0\0\0\0(.)(.)")

Conversion = Callable[[Image.Image], Image.Image | None]


def image_to_rgb(image: Image.Image, to_srgb: Conversion | None) -> np.ndarray:
    """Decode `image` to (H, W, 3) uint8."""
    image.load()
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits, not scale them
        levels = np.asarray(image)
        return array_to_rgb(levels.clip(0, 65535).astype(np.uint16) if image.mode == "I" else levels)
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for rows in row_strips(*image.size):
        strip = image.crop((0, rows.start, image.width, rows.stop))
        strip = (to_srgb and to_srgb(strip)) or strip
        mode = "RGBA" if strip.has_transparency_data else "RGB"
        rgb[rows] = flatten_alpha(np.asarray(strip if strip.mode == mode else strip.convert(mode)))
    return rgb


def deep_heif_to_rgb(content: bytes, image: Image.Image) -> np.ndarray | None:
    """(H, W, 3) uint8 from every bit of an opaque HDR HEIF, of which Pillow holds 8. None for other files."""
    if image.format != "HEIF" or image.mode != "RGB":
        return None
    transfer, primaries = _colour_tags(content, image)
    if not hdr.needs_conversion(transfer, primaries):
        return None
    from pillow_heif import open_heif

    signal = np.asarray(open_heif(io.BytesIO(content), convert_hdr_to_8bit=False))
    rgb = np.empty(signal.shape, np.uint8)
    for rows in row_strips(*image.size):
        rgb[rows] = hdr.to_srgb(signal[rows], transfer, primaries)
    return rgb


def srgb_conversion(content: bytes, image: Image.Image) -> Conversion | None:
    """The conversion that a file, opened as `image`, calls for; None when it is near enough to sRGB."""
    transfer, primaries = _colour_tags(content, image)
    if hdr.needs_conversion(transfer, primaries):
        return partial(_tone_mapped, transfer, primaries)
    profile = image.info.get("icc_profile")
    return _icc_conversion(profile, image.mode) if isinstance(profile, bytes) else None


def _colour_tags(content: bytes, image: Image.Image) -> tuple[int, int]:
    """The main picture's transfer curve and primaries, as ITU-T H.273 numbers them."""
    if nclx := image.info.get("nclx_profile"):
        return nclx["transfer_characteristics"], nclx["color_primaries"]
    found = _PNG_CHUNK.search(content, 0, content.find(b"IDAT")) if image.format == "PNG" else None
    profile = image.info.get("icc_profile")
    if found := found or (_ICC_TAG.search(profile) if isinstance(profile, bytes) else None):
        return ord(found[2]), ord(found[1])
    if image.format == "AVIF":
        import av  # slow to load, and no other photo needs it

        with (
            suppress(av.FFmpegError),
            av.open(io.BytesIO(content), "r", format="mov", metadata_errors="replace") as container,
        ):
            if isinstance(stream := container.streams.best("video"), av.VideoStream):
                return stream.codec_context.color_trc, stream.codec_context.color_primaries
    return hdr.UNSPECIFIED, hdr.UNSPECIFIED


def _tone_mapped(transfer: int, primaries: int, image: Image.Image) -> Image.Image:
    mapped = Image.fromarray(hdr.to_srgb(np.asarray(image.convert("RGB")), transfer, primaries))
    if image.has_transparency_data:
        mapped.putalpha(image.convert("RGBA").getchannel("A"))
    return mapped


@lru_cache(maxsize=4)  # building one takes milliseconds, and a camera gives all its photos one profile
def _icc_conversion(profile: bytes, mode: str) -> Conversion | None:
    """The conversion that an ICC profile calls for in a Pillow mode; None when it is broken or near sRGB."""
    if mode not in ("RGB", "RGBA", "CMYK"):
        return None
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGBA" if mode == "RGBA" else "RGB",
        )
    except (ImageCms.PyCMSError, OSError, TypeError, ValueError):
        return None
    if mode != "CMYK":
        probes = np.array([_PROBES], np.uint8)
        moved = np.asarray(transform.apply(Image.fromarray(probes).convert(mode)))[..., :3]
        if np.abs(moved.astype(int) - probes).max() <= _HARMLESS_SHIFT_LEVELS:
            return None
    return transform.apply
