"""Open a photo file, and decode no more of it than each step needs."""

import io
import os
import stat
from contextlib import nullcontext
from typing import Any

import cv2
import numpy as np
from PIL import Image

from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.images.arrays import check_pixel_count
from vision_scorer.images.photo import JPEG_SCALES, ORIENTATIONS, ArrayPhoto, Photo, PhotoSource, Pixels
from vision_scorer.images.seams import has_break, has_seam
from vision_scorer.media import formats, jpeg
from vision_scorer.media.colour import deep_heif_to_rgb, image_to_rgb, srgb_conversion
from vision_scorer.media.limits import check_file_size

READ_BYTES = 1 << 20  # asked of an open file at a time, as it may set aside as much as it is asked for


class _JpegPhoto(Photo):
    """A JPEG, decoded at 1/1, 1/2, 1/4 or 1/8 when asked."""

    def __init__(self, name: str, content: bytes, header: Image.Image) -> None:
        self._orientation, focal_px = formats.read_exif(header)
        width, height = header.size
        super().__init__(
            name, (height, width) if ORIENTATIONS[self._orientation][0] else (width, height), focal_px
        )
        self._content = content
        self._to_srgb = srgb_conversion(content, header)
        self._stored_size, self._is_cmyk = header.size, header.mode == "CMYK"
        self._condition: jpeg.Condition | None = None  # known after the first decode

    def _scale_up_to(self, most: int) -> int:
        return max(scale for scale in JPEG_SCALES if scale <= most)

    def _decode(self, scale: int) -> Pixels:
        with formats.decoding():
            rgb = _apply_orientation(self._decode_as_stored(scale), self._orientation)
        # The last stored row and column may overhang the picture; mirroring brings them to the front.
        _, mirror_x, mirror_y = ORIENTATIONS[self._orientation]
        offset_x = self.size[0] - rgb.shape[1] * scale if mirror_x else 0
        offset_y = self.size[1] - rgb.shape[0] * scale if mirror_y else 0
        return Pixels(rgb, scale, (float(offset_x), float(offset_y)))

    def _decode_as_stored(self, scale: int) -> np.ndarray:
        rgb = None if self._is_cmyk else jpeg.decode_strictly(self._content, self._stored_size, scale)
        if rgb is not None:
            self._condition = "sound"
            return image_to_rgb(Image.fromarray(rgb), self._to_srgb) if self._to_srgb else rgb
        # Pillow gives the same pixels, passes over any warning in silence, and refuses a file cut short.
        image = formats.open_header(io.BytesIO(self._content))
        image.draft(None, (image.width // scale, image.height // scale))
        rgb = image_to_rgb(image, self._to_srgb)
        self._condition = self._condition or jpeg.condition_of(self._content)
        return rgb

    def is_damaged(self, pixels: Pixels) -> bool:
        if self._condition == "damaged":
            return True
        if self._condition == "left over" and has_break(pixels, self._orientation):
            return True
        return has_seam(pixels, self._orientation)


def open_photo(source: PhotoSource, name: str | None = None) -> Photo:
    """Open a path, a file's bytes, a binary file, a Pillow image or an RGB array. A Photo is returned as is.

    The format is identified by content. `name` defaults to the path, where there is one, or else to
    "<bytes>", "<file>", "<image>" or "<array>". Raises UnreadableError or TooLargeError.
    """
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        return ArrayPhoto(source, name)
    if isinstance(source, bytes | bytearray | memoryview):
        return _open_content(_copy_bytes(source), name or "<bytes>")
    if isinstance(source, str | os.PathLike):
        return _open_content(_read_file(source), name or os.fsdecode(source))
    if isinstance(source, Image.Image):
        return _open_image(source, name or _path_in(source, "filename") or "<image>")
    if hasattr(source, "read"):
        return _open_content(_read_stream(source), name or _path_in(source, "name") or "<file>")
    raise UnreadableError(
        f"A value of type {type(source).__name__} is not a photo. "
        "Pass a path, bytes, a file opened in binary mode, a Pillow image or a NumPy array."
    )


def _copy_bytes(source: bytes | bytearray | memoryview) -> bytes:
    try:
        return bytes(source)
    except ValueError:
        raise UnreadableError("The memoryview has been released. Pass it while it is still open.") from None


def _path_in(source: object, attribute: str) -> str | None:
    path = getattr(source, attribute, None)  # a pipe's is a number
    return os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else None


def _read_stream(file: Any) -> bytes:
    """An open file's bytes, from its start if it can seek, and no further than just past the limit."""
    content = bytearray()
    try:
        if not isinstance(file.read(0), bytes):
            raise UnreadableError("The file does not give bytes. Open it in binary mode: open(path, 'rb').")
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        while chunk := file.read(READ_BYTES):  # a pipe or a socket gives less than it is asked for
            content += chunk
            check_file_size(len(content))
    except (UnreadableError, TooLargeError):
        raise
    except Exception as error:  # streams share no base error: OSError, ValueError, EOFError, zlib.error ...
        raise UnreadableError(
            f"The file cannot be read ({error}). Pass one that is still open, for reading in binary mode."
        ) from error
    return bytes(content)


def _open_image(image: Image.Image, name: str) -> Photo:
    """The photo in a caller's Pillow image, which is left open and as it was."""
    check_pixel_count(*image.size)
    if 0 in image.size:
        raise UnreadableError("The Pillow image has no pixels. Check how it was cropped.")
    try:
        with formats.pillow_unguarded() if image.format == "TIFF" else nullcontext():
            image.load()
        # Of its file only `info` is left. A crop keeps that, and names no format whose tags would be sought.
        to_srgb = srgb_conversion(b"", image.crop((0, 0, 1, 1)))
        rgb = image_to_rgb(image.convert("LA") if image.mode == "La" else image, to_srgb)
    except Exception as error:  # as in `formats.decoding`
        raise UnreadableError(
            "The Pillow image is closed, or its file is damaged. Open it again, or pass the path."
        ) from error
    orientation, focal_px = formats.read_exif(image)
    return ArrayPhoto(_apply_orientation(rgb, orientation), name, focal_px)


def _read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError("This is a folder. Name a photo inside it.")
        if not stat.S_ISREG(status.st_mode):  # opening a pipe or a device could wait for ever
            raise UnreadableError("This is not an ordinary file. Save the photo to a file first.")
        check_file_size(status.st_size)
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except FileNotFoundError:
        raise UnreadableError("There is no such file. Check the name and the folder.") from None
    except (OSError, TypeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UnreadableError(
            f"The file cannot be read ({reason}). Check its name and permissions."
        ) from None


def _open_content(content: bytes, name: str) -> Photo:
    check_file_size(len(content))
    if not content:
        raise UnreadableError("The file is empty. Copy or send the photo again.")
    image = formats.open_header(io.BytesIO(content))
    if image.format in ("JPEG", "MPO"):
        return _JpegPhoto(name, content, image)
    with formats.decoding():
        if image.format == "PNG":  # its EXIF may follow the pixels, and damage there is not a metadata fault
            image.load()
        orientation, focal_px = formats.read_exif(image)
        if (rgb := deep_heif_to_rgb(content, image)) is None:
            with formats.pillow_unguarded() if image.format == "TIFF" else nullcontext():  # it checks again
                rgb = image_to_rgb(image, srgb_conversion(content, image))
        image.close()
        return ArrayPhoto(_apply_orientation(rgb, orientation), name, focal_px)


def _apply_orientation(rgb: np.ndarray, orientation: int) -> np.ndarray:
    """Apply an EXIF orientation. May overwrite `rgb`."""
    swap, mirror_x, mirror_y = ORIENTATIONS[orientation]
    if swap:
        rgb = cv2.transpose(rgb)
    if mirror_x or mirror_y:
        cv2.flip(rgb, -1 if mirror_x and mirror_y else int(mirror_x), dst=rgb)
    return rgb
