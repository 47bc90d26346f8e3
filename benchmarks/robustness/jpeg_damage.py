"""Damage a JPEG in the middle of its picture data, as a failing card or a broken transfer does."""

import io

import numpy as np
from PIL import Image

DAMAGE_KINDS = ("flipped", "zeroed", "dropped")
# Pillow's options for each way in which a JPEG lays out its data.
LAYOUTS: dict[str, dict[str, int]] = {
    "baseline": {},
    "restarts": {"restart_marker_rows": 1},
    "progressive": {"progressive": True},
}
MAX_RUN_BYTES = 4096  # a block of a file system
_MIDDLE = (0.1, 0.9)  # of the file's length: past the headers, and short of the last rows


def encode_jpeg(rgb: np.ndarray, layout: str = "baseline", quality: int = 90) -> bytes:
    """An (H, W, 3) uint8 picture as a JPEG file with one of `LAYOUTS`."""
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality, **LAYOUTS[layout])
    return file.getvalue()


def damage_jpeg(content: bytes, kind: str, rng: np.random.Generator) -> bytes:
    """A copy with one byte flipped, or with a run of bytes zeroed or dropped: one of `DAMAGE_KINDS`."""
    start = int(rng.uniform(*_MIDDLE) * len(content))
    run = min(int(MAX_RUN_BYTES ** rng.random()), (len(content) - start) // 2)
    replaced, replacement = {
        "flipped": (1, bytes([content[start] ^ int(rng.integers(1, 256))])),
        "zeroed": (run, bytes(run)),
        "dropped": (run, b""),
    }[kind]
    return content[:start] + replacement + content[start + replaced :]
