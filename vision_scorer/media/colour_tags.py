"""Read a still picture's transfer curve and primaries, which Pillow does not give for PNG or AVIF."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from PIL import Image

_ICC_TAG_TABLE = 128  # the offset of a profile's count of tags, which their 12-byte entries follow
_PNG_SIGNATURE_BYTES = 8


class ColourTags(NamedTuple):
    """As ITU-T H.273 numbers them."""

    primaries: int
    transfer: int


def colour_tags(content: bytes, image: Image.Image) -> ColourTags | None:
    """The tags in a file's `nclx` box or `cICP` chunk, or else in its ICC profile. None if it has none."""
    with suppress(struct.error, LookupError):  # the pixels may be good where the metadata is not
        if image.format == "PNG" and (tags := _png_tags(memoryview(content))):
            return tags
        if image.format in ("HEIF", "AVIF") and (tags := _heif_tags(memoryview(content))):
            return tags
        if nclx := image.info.get("nclx_profile"):  # of a HEIC that declares it only on its tiles
            return ColourTags(nclx["color_primaries"], nclx["transfer_characteristics"])
        return _icc_tags(image.info["icc_profile"] or b"")
    return None


def _png_tags(content: memoryview) -> ColourTags | None:
    at, kind = _PNG_SIGNATURE_BYTES, b""
    while kind != b"IDAT":
        size, kind = struct.unpack_from(">I4s", content, at)
        if kind == b"cICP":
            return ColourTags(*struct.unpack_from("BB", content, at + 8))
        at += size + 12  # with its length, kind and checksum
    return None


def _icc_tags(profile: bytes) -> ColourTags | None:
    (count,) = struct.unpack_from(">I", profile, _ICC_TAG_TABLE)
    for index in range(count):
        kind, offset = struct.unpack_from(">4sI", profile, _ICC_TAG_TABLE + 4 + 12 * index)
        if kind == b"cicp":
            return ColourTags(*struct.unpack_from("BB", profile, offset + 8))
    return None


def _heif_tags(content: memoryview) -> ColourTags | None:
    """The main picture's tags. An ordinary picture with a gain map holds HDR tags too, for another item."""
    meta = dict(_boxes(dict(_boxes(content))[b"meta"][4:]))
    main_item = int.from_bytes(meta[b"pitm"][4:])
    properties = dict(_boxes(meta[b"iprp"]))
    listed = list(_boxes(properties[b"ipco"]))
    for number in _property_numbers(properties[b"ipma"], main_item):
        kind, body = listed[number - 1]
        if number and kind == b"colr" and body[:4] == b"nclx":
            return ColourTags(*struct.unpack_from(">HH", body, 4))
    return None


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and body of each box, as ISO/IEC 14496-12 lays them out."""
    while len(data) >= 8:
        (size, kind), header = struct.unpack_from(">I4s", data), 8
        if size == 1:
            size, header = int.from_bytes(data[8:16]), 16
        size = size if size >= header else len(data)  # 0 stands for the rest of the file
        yield kind, data[header:size]
        data = data[size:]


def _property_numbers(ipma: memoryview, item: int) -> list[int]:
    """Which properties an item has, counted from 1."""
    entry = struct.Struct(">IB" if ipma[0] else ">HB")
    code, mask = ("H", 0x7FFF) if ipma[3] & 1 else ("B", 0x7F)  # the top bit marks an essential one
    at = 8
    while at < len(ipma):
        entry_item, count = entry.unpack_from(ipma, at)
        numbers = struct.Struct(f">{count}{code}")
        if entry_item == item:
            return [number & mask for number in numbers.unpack_from(ipma, at + entry.size)]
        at += entry.size + numbers.size
    return []
