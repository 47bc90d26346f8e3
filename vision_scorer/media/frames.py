"""One picture of a video or a camera, with its time. Pixels are converted only on request."""

import threading
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from vision_scorer.images.arrays import array_to_rgb
from vision_scorer.media import hdr

if TYPE_CHECKING:
    from av import VideoFrame

Planes = tuple[np.ndarray, np.ndarray, np.ndarray]

# Colour matrices, from ITU-T H.273's numbers to PyAV's names.
_MATRICES = {1: "ITU709", 4: "FCC", 5: "ITU601", 6: "ITU601", 7: "SMPTE240M", 9: "BT2020", 10: "BT2020"}
_FULL_RANGE, _VIDEO_RANGE = 2, 1
_STANDARD_DEFINITION_PX = 576  # untagged video with a longer short side uses the matrix of HD
_FIELD_BLEND = np.array([[0.25], [0.5], [0.25]], np.float32)  # half from each field, and no shift


@dataclass(frozen=True)
class Layout:
    """How a stored picture becomes the upright one: stretch it, swap its axes, then mirror it."""

    stored_size: tuple[int, int]
    pixel_aspect: float = 1.0  # a stored pixel's width over its height
    swap_axes: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @cached_property
    def stretched_size(self) -> tuple[int, int]:
        return max(1, round(self.stored_size[0] * self.pixel_aspect)), self.stored_size[1]

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = self.stretched_size
        return (height, width) if self.swap_axes else (width, height)

    @cached_property
    def upright_to_stored(self) -> np.ndarray:
        matrix = np.eye(3)
        for axis, mirrored in enumerate((self.mirror_x, self.mirror_y)):
            if mirrored:
                matrix[axis, axis], matrix[axis, 2] = -1, self.size[axis] - 1
        if self.swap_axes:
            matrix = matrix[[1, 0, 2]]
        squeeze = self.stored_size[0] / self.stretched_size[0]
        matrix = np.array([[squeeze, 0, (squeeze - 1) / 2], [0, 1, 0], [0, 0, 1]]) @ matrix
        matrix.flags.writeable = False
        return matrix

    def upright(self, stored: np.ndarray) -> np.ndarray:
        """An (H, W, 3) picture, from as it is stored to as it is shown."""
        picture = stored
        if self.stretched_size != self.stored_size:
            method = cv2.INTER_CUBIC if self.pixel_aspect > 1 else cv2.INTER_AREA
            picture = cv2.resize(picture, self.stretched_size, interpolation=method)
        if self.swap_axes:
            picture = cv2.transpose(picture)
        if self.mirror_x or self.mirror_y:
            picture = cv2.flip(picture, -1 if self.mirror_x and self.mirror_y else int(self.mirror_x))
        return np.ascontiguousarray(picture)


class Frame:
    """A picture at `time_s`. Its arrays are shared between calls, so they must not be written to."""

    __slots__ = ("_decoded", "_layout", "_lock", "_planes", "_rgb", "time_s")

    def __init__(self, decoded: "VideoFrame | None", time_s: float, layout: Layout) -> None:
        self.time_s = time_s
        self._decoded = decoded
        self._layout = layout
        self._lock = threading.RLock()  # PyAV blanks a frame's colour tags while it converts that frame
        self._rgb: np.ndarray | None = None
        self._planes: Planes | None = None

    @classmethod
    def from_rgb(cls, rgb: np.ndarray, time_s: float) -> "Frame":
        """A frame of an upright (H, W, 3) RGB array, which is not copied when it is contiguous uint8."""
        rgb = array_to_rgb(rgb)
        frame = cls(None, float(time_s), _plain_layout((rgb.shape[1], rgb.shape[0])))
        frame._rgb = rgb
        return frame

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright, square-pixel, full-size picture."""
        return self._layout.size

    @property
    def upright_to_stored(self) -> np.ndarray:
        """3 x 3, from points in `rgb()` to points in the y plane. Pixel centres are at integers."""
        return self._layout.upright_to_stored

    @property
    def depth_bits(self) -> int:
        """How many bits of each value in `planes()` are used."""
        return (self._decoded is not None and _planar_depth_bits(self._decoded.format.name)) or 8

    def planes(self) -> Planes:
        """The y, u and v planes as stored, 2-D uint8 or uint16; u and v may be smaller than y.

        Planar YUV is neither copied nor converted, so this is the cheap way to watch for motion.
        """
        with self._lock:
            if self._planes is None:
                if self._decoded is None:
                    y, v, u = cv2.split(cv2.cvtColor(self.rgb(), cv2.COLOR_RGB2YCrCb))
                    self._planes = y, u, v
                else:
                    self._planes = _planes_of(self._decoded)
            return self._planes

    def rgb(self) -> np.ndarray:
        """The upright, square-pixel picture as (H, W, 3) uint8 sRGB, without interlacing. Made once."""
        with self._lock:
            if self._rgb is None:
                assert self._decoded is not None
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
        return Frame(decoded, time_s, self._layout)


@cache
def _plain_layout(size: tuple[int, int]) -> Layout:
    return Layout(size)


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
