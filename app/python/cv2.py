"""The part of OpenCV's Python interface that scoring a photo and watching use, over OpenCV.js.

Calls that only rearrange numbers are made in NumPy, which is quicker than copying to OpenCV's heap and back.
Two more are made in `site/vision/pixels.js`.
"""

import weakref
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from browser import lookUp, networks, opencv, project
from numpy.typing import NDArray

Array = NDArray[Any]

INTER_LINEAR, BORDER_DEFAULT = opencv.constant("INTER_LINEAR"), opencv.constant("BORDER_DEFAULT")
TERM_CRITERIA_COUNT, TERM_CRITERIA_EPS = 1, 2  # OpenCV.js has other names for these
_TO_GREY, _TO_I420 = map(opencv.constant, ("COLOR_RGB2GRAY", "COLOR_RGBA2YUV_I420"))
_DEPTHS = {np.uint8: "8U", np.int32: "32S", np.intc: "32S", np.float32: "32F", np.float64: "64F"}

_resident: dict[int, Any] = {}  # the Mat of each read-only array, which is copied once and not at every call


def __getattr__(name: str) -> int:
    """Any other constant."""
    if not isinstance(value := opencv.constant(name), int):
        raise AttributeError(f"The app's cv2 has no {name}.")
    globals()[name] = value
    return value


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _upload(array: Array) -> Any:
    rows, columns, channels = (*array.shape, 1)[:3]
    if (
        not array[:1].flags.c_contiguous or array.strides[0] <= 0
    ):  # a crop's rows are copied from where they lie
        array = array.copy()
    return opencv.upload(
        _address(array), array.strides[0], rows, columns, _DEPTHS[array.dtype.type], channels
    )


def _mat(array: Array, copies: list[Any]) -> Any:
    """The array in OpenCV's heap. A Mat that the caller must delete is added to `copies`."""
    if array.flags.writeable or not array.flags.owndata:
        copies.append(_upload(array))
        return copies[-1]
    if id(array) not in _resident:
        _resident[id(array)] = _upload(array)
        weakref.finalize(array, lambda key: _resident.pop(key).delete(), id(array))
    return _resident[id(array)]


def _call(function: Any, *arguments: Any) -> Any:
    """Call JavaScript, with a Mat in place of each array."""
    copies: list[Any] = []
    try:
        return function(*[_mat(each, copies) if isinstance(each, np.ndarray) else each for each in arguments])
    finally:
        for mat in copies:
            mat.delete()


def _run(name: str, shape: tuple[int, ...], dtype: Any, *arguments: Any) -> Array:
    """The output of an operation in `site/vision/opencv.js`, whose shape and type are known beforehand."""
    out = np.empty(shape, dtype)
    _call(opencv.run, name, _address(out), out.nbytes, *arguments)
    return out


def _search(name: str, dtypes: tuple[Any, ...], *arguments: Any) -> list[Array]:
    """The outputs of a search in `site/vision/opencv.js`, each flat."""
    outs = _call(opencv.search, name, len(dtypes), *arguments)
    return [np.frombuffer(out.to_bytes(), dtype) for out, dtype in zip(outs, dtypes, strict=True)]


def GaussianBlur(image: Array, ksize: tuple[int, int], sigma: float) -> Array:
    return _run("blur", image.shape, image.dtype, image, *ksize, sigma)


def blur(image: Array, ksize: tuple[int, int]) -> Array:
    return _run("box", image.shape, image.dtype, image, *ksize)


def cvtColor(image: Array, code: int) -> Array:
    rows, columns = image.shape[:2]
    shapes = {_TO_GREY: (rows, columns), _TO_I420: (rows * 3 // 2, columns)}
    return _run("convert", shapes.get(code, image.shape), image.dtype, image, code)


def _morph(name: str, image: Array, kernel: Array | None, iterations: int = 1) -> Array:
    kernel = np.ones((3, 3), np.uint8) if kernel is None else kernel
    return _run("morph", image.shape, image.dtype, image, name, kernel, iterations)


def _combine(name: str, one: Array, other: Array) -> Array:
    return _run("combine", one.shape, one.dtype, name, one, other)


dilate, erode = partial(_morph, "dilate"), partial(_morph, "erode")
add, subtract, absdiff = (partial(_combine, name) for name in ("add", "subtract", "absdiff"))


def inRange(image: Array, low: Any, high: Any) -> Array:
    bounds = (each if np.ndim(each) > 1 else np.array(each, float)[:, None] for each in (low, high))
    return _run("combine", image.shape[:2], np.uint8, "inRange", image, *bounds)


def addWeighted(one: Array, alpha: float, other: Array, beta: float, gamma: float) -> Array:
    return _run("weigh", one.shape, one.dtype, one, alpha, other, beta, gamma)


def convertScaleAbs(image: Array, alpha: float = 1.0) -> Array:
    return _run("scale", image.shape, np.uint8, image, float(alpha))


def Sobel(image: Array, depth: int, dx: int, dy: int) -> Array:
    return _run("slope", image.shape, np.float32, image, depth, dx, dy)


def warpAffine(image: Array, matrix: Array, size: tuple[int, int], _: None, flags: int, border: int) -> Array:
    return _run("warp", (*size[::-1], *image.shape[2:]), image.dtype, image, matrix, *size, flags, border)


def circle(image: Array, centre: list[int], radius: int, colour: tuple[int], thickness: int) -> None:
    image[:] = _run("circle", image.shape, image.dtype, image, *centre, radius, *colour, thickness)


def fillPoly(image: Array, outlines: list[Array], colour: tuple[int]) -> None:
    for corners in outlines:
        image[:] = _run("polygon", image.shape, image.dtype, image, corners.reshape(-1, 1, 2), *colour)


def filter2D(image: Array, depth: int, kernel: Array, borderType: int = BORDER_DEFAULT) -> Array:
    return _run("filter", image.shape, image.dtype, image, kernel, borderType)


def connectedComponents(mask: Array) -> tuple[int, Array]:
    labels = _run("label", mask.shape, np.int32, mask)
    return int(labels.max()) + 1, labels


def connectedComponentsWithStats(mask: Array) -> tuple[int, Array, Array, Array]:
    labels, stats, centres = _search("components", (np.int32, np.int32, float), mask)
    return len(centres) // 2, labels.reshape(mask.shape), stats.reshape(-1, 5), centres.reshape(-1, 2)


def goodFeaturesToTrack(
    image: Array, count: int, quality: float, spacing: float, mask: Array
) -> Array | None:
    (corners,) = _search("corners", (np.float32,), image, count, quality, spacing, mask)
    return corners.reshape(-1, 1, 2) if corners.size else None


def calcOpticalFlowPyrLK(
    before: Array, after: Array, xy: Array, _: None, winSize: tuple[int, int], maxLevel: int, criteria: Any
) -> tuple[Array, Array, Array]:
    dtypes = np.float32, np.uint8, np.float32
    found, statuses, errors = _search("flow", dtypes, before, after, xy, *winSize, maxLevel, *criteria)
    return found.reshape(xy.shape), statuses[:, None], errors[:, None]


def estimateAffine2D(
    from_xy: Array, to_xy: Array, ransacReprojThreshold: float, maxIters: int
) -> tuple[Array | None, Array]:
    matrix, inliers = _search("affine", (float, np.uint8), from_xy, to_xy, ransacReprojThreshold, maxIters)
    return matrix.reshape(2, 3) if matrix.size else None, inliers[:, None]


def remap(image: Array, xy: Array, _: None, interpolation: int, borderMode: int) -> Array:
    return _run("remap", xy.shape[:2] + image.shape[2:], image.dtype, image, xy, interpolation, borderMode)


def resize(image: Array, size: tuple[int, int], interpolation: int = INTER_LINEAR) -> Array:
    width, height = map(int, size)
    if image.shape[:2] == (height, width):
        return image.copy()
    return _run("resize", (height, width, *image.shape[2:]), image.dtype, image, width, height, interpolation)


def fitEllipseDirect(points: Array) -> tuple[tuple[float, float], tuple[float, float], float]:
    x, y, width, height, angle_deg = _call(opencv.ellipse, points.reshape(-1, 1, 2))
    return (x, y), (width, height), angle_deg


def LUT(image: Array, table: Array) -> Array:
    image, table, out = (
        np.ascontiguousarray(image),
        table.reshape(256).copy(),
        np.empty(image.shape, table.dtype),
    )
    assert image.dtype == np.uint8
    lookUp(out.dtype.char, out.size, _address(out), _address(image), _address(table))
    return out


def merge(channels: list[Array]) -> Array:
    return np.stack(channels, axis=-1)


def flip(image: Array, code: int) -> Array:
    return np.flip(image, {0: (0,), 1: (1,), -1: (0, 1)}[code]).copy()


def transpose(image: Array) -> Array:
    return image.swapaxes(0, 1).copy()


def countNonZero(image: Array) -> int:
    return int(np.count_nonzero(image))


def mean(grey: Array) -> tuple[float]:
    return (float(grey.mean()),)


def transform(image: Array, matrix: Array) -> Array:
    if image.dtype == np.uint8:
        return _run("transform", image.shape, image.dtype, image, matrix)
    mixed = [sum(image[..., at] * weight for at, weight in enumerate(row)) for row in matrix.tolist()]
    return np.asarray(mixed[0]) if len(mixed) == 1 else np.stack(mixed, axis=-1)


def perspectiveTransform(xy: Array, matrix: Array) -> Array:
    out = xy.copy()
    project(out.dtype.char, out.size, _address(out), *matrix.ravel().tolist())
    return out


class _Net:
    def __init__(self, onnx: Array) -> None:
        self._run = networks.read(_address(onnx), onnx.nbytes)

    def setInput(self, batch: Array) -> None:
        self._input = np.ascontiguousarray(batch, np.float32)

    def forward(self) -> Array:
        output = self._run(_address(self._input), *self._input.shape)
        return np.frombuffer(output.values.to_bytes(), np.float32).reshape(tuple(output.shape))


dnn = SimpleNamespace(readNetFromONNX=_Net)
