"""Tone-map high-dynamic-range and wide-gamut pictures to sRGB, with the colours that a viewer saw."""

from functools import cache

import cv2
import numpy as np

# Tags, as ITU-T H.273 numbers them.
UNSPECIFIED = 2
PQ, HLG = 16, 18  # transfer curves
BT2020, DISPLAY_P3 = 9, 12  # primaries

PAPER_WHITE_NITS = 203.0  # ITU-R BT.2408: where HDR puts the white of ordinary video
HLG_PEAK_NITS, HLG_GAMMA = 1000.0, 1.2  # the reference display
KNEE = 0.7  # light below this share of white is left alone; glare above it is compressed into the rest
_LEVELS = 65535  # of linear light: fine enough for a black disc
_TO_SRGB_PRIMARIES = {
    BT2020: np.array(
        [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
    ),
    DISPLAY_P3: np.array(
        [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]], np.float32
    ),
}


def needs_conversion(transfer: int, primaries: int) -> bool:
    """Whether pixels with these tags are too far from sRGB to be read as it. Ordinary Display P3 is not."""
    return transfer in (PQ, HLG) or primaries == BT2020


def to_srgb(rgb: np.ndarray, transfer: int, primaries: int) -> np.ndarray:
    """(H, W, 3) uint8 sRGB from uint8 or uint16 RGB as tagged. An ordinary picture is returned as it is."""
    if not needs_conversion(transfer, primaries):
        return rgb
    table = _light_table(transfer, np.iinfo(rgb.dtype).max)
    light: np.ndarray = cv2.LUT(rgb, table) if rgb.dtype == np.uint8 else table[rgb]
    if primaries in _TO_SRGB_PRIMARIES:
        cv2.transform(light, _TO_SRGB_PRIMARIES[primaries], dst=light)
    return _srgb_table()[light]


@cache
def _light_table(transfer: int, top_level: int) -> np.ndarray:
    signal = np.arange(top_level + 1) / top_level
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        light = _compress_highlights(nits / PAPER_WHITE_NITS)
    elif transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, upper)
        light = _compress_highlights(HLG_PEAK_NITS * scene**HLG_GAMMA / PAPER_WHITE_NITS)
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return np.round(light * _LEVELS).astype(np.uint16)


def _compress_highlights(light: np.ndarray) -> np.ndarray:
    return np.where(light <= KNEE, light, KNEE + (1 - KNEE) * np.tanh((light - KNEE) / (1 - KNEE)))


@cache
def _srgb_table() -> np.ndarray:
    light = np.arange(_LEVELS + 1) / _LEVELS
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(255 * signal).astype(np.uint8)
