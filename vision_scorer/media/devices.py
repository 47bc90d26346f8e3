"""The cameras plugged into this computer, and how each system's capture driver is asked for one."""

import os
import stat
import sys
from dataclasses import dataclass

import av

from vision_scorer.errors import UnreadableError

_DRIVERS = {"darwin": "avfoundation", "win32": "dshow"}
# A webcam left to choose gives 640 x 480, and sends 30 large frames a second only as JPEG. Best first.
_SIZES = ("1920x1080", "1280x720")
_JPEG_OPTIONS = {"v4l2": {"input_format": "mjpeg"}, "dshow": {"vcodec": "mjpeg"}}
_RATE = {"framerate": "30"}


@dataclass(frozen=True)
class CameraDevice:
    """`index` is the number that `crokinole watch` takes, and `device` the system's own name for it."""

    index: int
    name: str
    device: str


@dataclass(frozen=True)
class Capture:
    """Arguments for `av.open`, with the options to try in turn."""

    address: str
    driver: str | None
    attempts: tuple[dict[str, str], ...]


def list_cameras() -> list[CameraDevice]:
    try:
        found = [
            info for info in av.enumerate_input_devices(_driver()) if "audio" not in info.media_types[:1]
        ]
    except (av.FFmpegError, OSError, ValueError):  # some drivers fail when there is nothing to list
        return []
    cameras = []
    for position, info in enumerate(found):
        number = info.name.removeprefix("/dev/video")
        cameras.append(
            CameraDevice(int(number) if number.isdecimal() else position, info.description, info.name)
        )
    return sorted(cameras, key=lambda camera: camera.index)


def find_device(source: str) -> Capture | None:
    """How to open the camera with this index, device or name; None when `source` is none of those.

    Raises UnreadableError for an index that no camera has.
    """
    if _is_device_file(source):
        return _capture(source)
    if os.path.isfile(source):
        return None
    for camera in list_cameras():
        if source.casefold() in (str(camera.index), camera.name.casefold(), camera.device.casefold()):
            return _capture(camera.device)
    if not source.isdecimal():
        return None
    if _is_device_file(f"/dev/video{source}"):  # unlisted because it may not be opened: let that be the error
        return _capture(f"/dev/video{source}")
    raise UnreadableError("There is no camera with that number. `crokinole cameras` lists them.")


def _driver() -> str:
    return _DRIVERS.get(sys.platform, "v4l2")


def _is_device_file(path: str) -> bool:
    return _driver() == "v4l2" and os.path.exists(path) and stat.S_ISCHR(os.stat(path).st_mode)


def _capture(device: str) -> Capture:
    driver = _driver()
    address = {"avfoundation": f"{device}:none", "dshow": f"video={device}"}.get(driver, device)
    sized = [_RATE | {"video_size": size} for size in _SIZES]
    as_jpeg = [options | _JPEG_OPTIONS[driver] for options in sized if driver in _JPEG_OPTIONS]
    # Uncompressed 1080p crawls over USB 2, so where JPEG is the fast way, only the smaller size follows it.
    attempts = [*as_jpeg, *(sized[1:] if as_jpeg else sized), _RATE, {}]
    buffer = {"rtbufsize": "64M"} if driver == "dshow" else {}  # its own is smaller than one large frame
    return Capture(address, driver, tuple(options | buffer for options in attempts))
