"""Frames from PyAV's decoded pictures: their orientation, planes and colour."""

import threading
from functools import cache
from typing import TYPE_CHECKING

import cv2
import numpy as np

from vision_scorer.images.frames import Frame, Layout, Planes
from vision_scorer.media import hdr

if TYPE_CHECKING:
    from av import VideoFrame

# Colour matrices, from ITU-T H.273's numbers to PyAV's names.
_MATRICES = {1: "ITU709", 4: "FCC", 5: "ITU601", 6: "ITU601", 7: "SMPTE240M", 9: "BT2020", 10: "BT2020"}
_FULL_RANGE, _VIDEO_RANGE = 2, 1
_STANDARD_DEFINITION_PX = 576  # untagged video with a longer short side uses the matrix of HD
_FIELD_BLEND = np.array([[0.25], [0.5], [0.25]], np.float32)  # half from each field, and no shift


class _DecodedFrame(Frame):
    """A frame that PyAV converts on request. Planar YUV is neither copied nor converted."""

    def __init__(self, decoded: "VideoFrame", time_s: float, layout: Layout) -> None:
        super().__init__(time_s, layout)
        self._decoded, self.depth_bits = decoded, _planar_depth_bits(decoded.format.name) or 8
        self._lock = threading.Lock()  # PyAV blanks a frame's colour tags while it converts that frame

    def planes(self) -> Planes:
        with self._lock:
            if self._planes is None:
                self._planes = _planes_of(self._decoded)
            return self._planes

    def rgb(self) -> np.ndarray:
        with self._lock:
            if self._rgb is None:
                self._rgb = self._layout.upright(_stored_rgb(self._decoded))
            return self._rgb


class FrameFactory:
    """Makes the Frames of one stream, working out their layout only when the picture's size changes."""

    # Beyond these a pixel aspect ratio is damage: the widest lenses squeeze by 2.
    _ASPECT_LIMITS = (0.25, 4.0)

    def __init__(self, pixel_aspect: float | None) -> None:
        least, most = self._ASPECT_LIMITS
        self._pixel_aspect = float(pixel_aspect) if pixel_aspect and least <= pixel_aspect <= most else 1.0
        self._layout = Layout((0, 0))

    def __call__(self, decoded: "VideoFrame", time_s: float) -> Frame:
        size = decoded.width, decoded.height
        if size != self._layout.stored_size:
            self._layout = Layout(size, self._pixel_aspect, *_orientation_of(decoded))
        return _DecodedFrame(decoded, time_s, self._layout)


def _orientation_of(decoded: "VideoFrame") -> tuple[bool, bool, bool]:
    """(swap the axes, mirror x, mirror y), from the display matrix at its nearest quarter turn."""
    stored = decoded.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return False, False, False
    (x_to_x, x_to_y), (y_to_x, y_to_y) = np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2].tolist()
    if abs(x_to_y) > abs(x_to_x):
        return True, y_to_x < 0, x_to_y < 0
    return False, x_to_x < 0, y_to_y < 0


@cache
def _planar_depth_bits(format_name: str) -> int:
    """The depth of a pixel format whose planes can be used as they are, and 0 for any other."""
    from av import VideoFormat

    form = VideoFormat(format_name)
    usable = format_name.startswith("yuv") and form.is_planar and not form.is_big_endian
    return form.components[0].bits if usable and "msb" not in format_name else 0


def _planes_of(decoded: "VideoFrame") -> Planes:
    depth_bits = _planar_depth_bits(decoded.format.name)
    if not depth_bits:
        decoded = _convert(decoded, "yuv420p", _VIDEO_RANGE)
    kind = np.uint16 if depth_bits > 8 else np.uint8
    y, u, v = (
        np.frombuffer(plane, kind).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload]
        for plane in decoded.planes[:3]
    )
    return y, u, v


def _stored_rgb(decoded: "VideoFrame") -> np.ndarray:
    rgb: np.ndarray = _convert(decoded, "rgb24", _FULL_RANGE).to_ndarray()
    if decoded.interlaced_frame:
        rgb = cv2.filter2D(rgb, -1, _FIELD_BLEND)
    return hdr.to_srgb(rgb, decoded.color_trc, decoded.color_primaries)


_scalers = threading.local()  # setting one up costs more than using it, and threads cannot share one


def _convert(decoded: "VideoFrame", format_name: str, to_range: int) -> "VideoFrame":
    from av.video.reformatter import Colorspace, VideoReformatter

    if not hasattr(_scalers, format_name):
        setattr(_scalers, format_name, VideoReformatter())
    is_hd = min(decoded.width, decoded.height) > _STANDARD_DEFINITION_PX
    matrix = Colorspace[_MATRICES.get(decoded.colorspace, "ITU709" if is_hd else "ITU601")]
    return getattr(_scalers, format_name).reformat(
        decoded,
        format=format_name,
        src_colorspace=matrix,
        dst_colorspace=matrix,
        src_color_range=decoded.color_range,
        dst_color_range=to_range,
        threads=1,
    )
