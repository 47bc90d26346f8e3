"""Decode a JPEG in a way that reports libjpeg's warnings, and judge what a warning says of the picture."""

import math
import re
from typing import Literal

import numpy as np
import simplejpeg

# "left over" is a picture that was complete before its data ended: it is shifted, or the file has junk there.
Condition = Literal["sound", "left over", "damaged"]

_DAMAGE_MESSAGES = ("Corrupt JPEG", "Premature end", "Inconsistent progression", "Unsupported marker")
_EXTRA_BYTES = re.compile(r"(\d+) extraneous bytes before marker 0x(\w\w)")
_SEGMENT_START = re.compile(rb"\xff([^\x00\x01\xd0-\xd9\xff])(..)", re.DOTALL)  # its marker and its length
_START_OF_SCAN, _END_OF_IMAGE, _PROGRESSIVE_FRAME = 0xDA, 0xD9, 0xC2
_MIN_PADDING_BYTES = 2  # one zero often ends real data
_METADATA_MARKERS = range(0xE0, 0xFF)
_WHOLE_SCAN = bytes([0, 63, 0])  # what a scan that is not progressive should declare; some phones write zeros


def decode_strictly(content: bytes, size_px: tuple[int, int], scale: int) -> np.ndarray | None:
    """(H, W, 3) uint8 at 1/1, 1/2, 1/4 or 1/8 of the stored size. None if libjpeg has any complaint."""
    width, height = (math.ceil(side / scale) for side in size_px)
    try:
        return np.asarray(simplejpeg.decode_jpeg(content, min_width=width, min_height=height))
    except ValueError:
        return None


def condition_of(content: bytes) -> Condition:
    """What libjpeg's first complaint, if any, says of the picture data. This costs most of a decode."""
    bare, is_progressive = _without_header_oddities(content)
    try:
        simplejpeg.decode_jpeg(bare, min_width=1, min_height=1)
    except ValueError as error:
        if extra := _EXTRA_BYTES.search(str(error)):
            count, marker = int(extra[1]), int(extra[2], 16)
            if _is_padding(bare, count, marker):
                return "sound"
            return "left over" if marker == _END_OF_IMAGE and not is_progressive else "damaged"
        if any(words in str(error) for words in _DAMAGE_MESSAGES):
            return "damaged"
    return "sound"


def _without_header_oddities(content: bytes) -> tuple[bytes, bool]:
    """The file with no metadata or stray bytes before its first scan, and whether it is progressive.

    libjpeg reports only its first warning, so a harmless one in the header would hide damage after it.
    """
    parts, at, is_progressive = [content[:2]], 2, False
    while found := _SEGMENT_START.search(content, at):
        marker, at = found[1][0], found.start(2) + max(2, int.from_bytes(found[2]))
        segment = content[found.start() : at]
        is_progressive |= marker == _PROGRESSIVE_FRAME
        if marker == _START_OF_SCAN:
            parts.append(segment if is_progressive else segment[: -len(_WHOLE_SCAN)] + _WHOLE_SCAN)
            break
        if marker not in _METADATA_MARKERS:
            parts.append(segment)
    return b"".join([*parts, content[at:]]), is_progressive


def _is_padding(content: bytes, count: int, marker: int) -> bool:
    """Whether zeros, `count` or more of them, come before some marker of this kind."""
    return bytes(max(count, _MIN_PADDING_BYTES)) + bytes([0xFF, marker]) in content
