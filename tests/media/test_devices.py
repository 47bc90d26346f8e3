"""Plugged-in cameras, through stand-ins for the drivers that follow the rules in FFmpeg's source."""

import sys
import threading
from dataclasses import dataclass

import av
import pytest

from tests.support.fake_videos import write_video
from vision_scorer.errors import UnreadableError
from vision_scorer.media import cameras, devices
from vision_scorer.media.cameras import open_feed
from vision_scorer.media.devices import list_cameras

GIVE_UP_S = 30
PLATFORMS = ("linux", "darwin", "win32")
USUAL_MODES = (("640x480", 30), ("1280x720", 30), ("1920x1080", 30))


@dataclass(frozen=True)
class Webcam:
    name: str
    port: int
    modes: tuple = USUAL_MODES  # sizes, each with its highest rate


LID, TABLE, TWIN = Webcam("Lid", 1), Webcam("Table Cam", 2), Webcam("Table Cam", 3)
SCREEN = Webcam("Capture screen 0", 0)


class System:
    """A computer with cameras. Each connection gives a short clip, and then drops."""

    def __init__(self, platform, monkeypatch, tmp_path):
        self.platform, self.opened, self.after_opening = platform, [], lambda: None
        self._folder, self._monkeypatch, self._open = tmp_path, monkeypatch, av.open
        self._clip, self._changed = write_video(tmp_path / "a.mp4", ticks=range(3)), threading.Condition()
        self._plugs = self._listings = 0
        monkeypatch.setattr(av, "enumerate_input_devices", self._list)
        monkeypatch.setattr(av, "open", self._open_device)
        monkeypatch.setattr(sys, "platform", platform)
        monkeypatch.setattr(cameras, "RETRY_WAITS_S", (0.01,))

    def plug(self, *webcams):
        """Have just these plugged in, numbered in this order."""
        with self._changed:
            self._plugs += 1
            folder, self._devices = self._folder / str(self._plugs), {}
            self._monkeypatch.setattr(devices, "V4L2_FOLDER", folder)
            for position, webcam in enumerate([*webcams, *[SCREEN] * (self.platform == "darwin")]):
                if self.platform != "linux":
                    name = str(position) if self.platform == "darwin" else f"@device_pnp_{webcam.port}"
                    self._devices[name] = webcam
                    continue
                for index in (0, 1):  # the second is for metadata
                    node = folder / f"video{2 * position + index}"
                    node.mkdir(parents=True)
                    (node / "index").write_text(f"{index}\n")
                    (node / "device").symlink_to(self._folder / f"usb{webcam.port}")
                    self._devices[f"/dev/{node.name}"] = Webcam(webcam.name, -1, ()) if index else webcam

    def number(self, position):
        return 2 * position if self.platform == "linux" else position

    def opened_next(self):
        """The cameras that the feed opens in its next few tries, once any try in progress is over."""
        with self._changed:
            for _ in range(2):
                self.opened.clear()
                goal = self._listings + 6
                assert self._changed.wait_for(lambda goal=goal: self._listings >= goal, GIVE_UP_S)
            return {webcam for webcam, _, _ in self.opened}

    def _list(self, driver):
        assert driver == {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}[self.platform]
        with self._changed:
            self._listings += 1
            self._changed.notify_all()
            found = [av.DeviceInfo(key, each.name, False, ["video"]) for key, each in self._devices.items()]
        return [*found, av.DeviceInfo("0", "Microphone", False, ["audio"])]

    def _open_device(self, address, mode, *, format, container_options, **_):
        known = {"v4l2": {"input_format"}, "avfoundation": set(), "dshow": {"rtbufsize"}}[format]
        assert set(container_options) <= {"framerate", "video_size", *known}
        before, after = {"v4l2": ("", ""), "avfoundation": ("", ":none"), "dshow": ("video=", "")}[format]
        webcam = {f"{before}{key}{after}": each for key, each in self._devices.items()}.get(address)
        rate = float(container_options.get("framerate", 30000 / 1001 if format == "avfoundation" else 0))
        for size, highest in webcam.modes if webcam else ():
            has_rate = {"v4l2": True, "avfoundation": abs(rate - highest) < 0.01, "dshow": rate <= highest}
            if container_options.get("video_size", size) == size and has_rate[format]:
                self.opened.append((webcam, size, highest))
                self.after_opening()
                return self._open(str(self._clip))
        raise av.FFmpegError(5, "Input/output error")


@pytest.fixture
def system(request, monkeypatch, tmp_path):
    return System(request.param, monkeypatch, tmp_path)


def on(*platforms):
    return pytest.mark.parametrize("system", platforms, indirect=True)


@on(*PLATFORMS)
@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("best", [1, 2])
def test_a_camera_is_asked_for_the_best_picture_that_it_has(system, by_name, best):
    table = Webcam("Table Cam", 2, USUAL_MODES[: best + 1])
    system.plug(LID, table)
    with open_feed("table cam" if by_name else system.number(1)) as feed:
        assert feed.read().size == (96, 64)
    assert system.opened[0] == (table, *USUAL_MODES[best])


@on("darwin", "win32")
@pytest.mark.parametrize(
    "mode",
    [("1920x1080", 25), ("1920x1080", 60), ("1280x720", 60000 / 1001), ("1280x720", 50), ("800x600", 15)],
)
def test_a_camera_that_has_no_30_frames_a_second_is_opened(system, mode):
    system.plug(Webcam("Capture card", 1, (mode,)))
    open_feed(0).close()
    assert system.opened[0][1:] == mode


@on("win32")
def test_windows_gets_the_fast_mode_of_a_size_that_is_slow_uncompressed(system):
    system.plug(Webcam("Table Cam", 1, (("1920x1080", 5), ("1920x1080", 30))))
    open_feed(0).close()
    assert system.opened[0][1:] == ("1920x1080", 30)


@on(*PLATFORMS)
def test_a_reconnection_waits_for_the_same_camera_whatever_its_number_or_port(system):
    system.plug(TABLE, LID)
    with open_feed(0) as feed:
        for plugged in ([LID], []):
            system.plug(*plugged)
            assert system.opened_next() == set()
            assert "not connected" in feed.problem
        for back in (TABLE, Webcam(TABLE.name, 9)):
            system.plug(LID, back)
            assert system.opened_next() == {back}


@on(*PLATFORMS)
def test_a_camera_is_never_exchanged_for_another_of_its_model(system):
    system.plug(TWIN, TABLE)
    with open_feed(system.number(1)) as feed:
        assert system.opened[0][0] == TABLE
        system.plug(LID, TWIN)
        assert system.opened_next() == set()
        assert "same name" in feed.problem
        system.plug(TABLE, TWIN)
        assert system.opened_next() == (set() if system.platform == "darwin" else {TABLE})


@on("linux", "darwin")
def test_a_camera_whose_number_changes_as_it_is_opened_gives_no_frame(system):
    system.plug(TABLE, LID)
    system.after_opening = lambda: system.plug(LID, TABLE)
    with pytest.raises(UnreadableError, match="cameras changed"):
        open_feed(0)


@on("darwin")
def test_a_macs_screen_has_no_number(system):
    system.plug(LID)
    assert [(camera.index, camera.name) for camera in list_cameras()] == [(0, "Lid")]
    with pytest.raises(UnreadableError, match="no camera with that number"):
        open_feed(1)
    open_feed(SCREEN.name).close()
    assert system.opened[0][0] == SCREEN
