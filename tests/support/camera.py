"""Chromium's fake camera, and scripts that watch what a page does with it and with the wake lock."""

from contextlib import contextmanager
from dataclasses import replace

import cv2

from tests.conftest import find_browser
from tests.support.browser import SAMPLES

# Records each stream that the page opens, or fails as `window.cameraError` says.
WATCH_CAMERA = """() => {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  Object.assign(window, { streams: [], asked: 0 });
  window.running = () => streams.filter((each) => each.active).length;
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    asked += 1;
    if (window.cameraError) throw new DOMException("", cameraError);
    return streams[streams.push(await open(wanted)) - 1];
  };
}"""
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
FAKE_WAKE_LOCK = """() => {
  window.locks = 0;
  navigator.wakeLock.request = async () => {
    locks += 1;
    return Object.assign(new EventTarget(), { release: () => (locks -= 1) });
  };
}"""


def eventually(phone, script, value):
    """Wait until the expression `script` has this value in the page."""
    phone.page.wait_for_function(f"value => ({script}) === value", arg=value)


def write_still_board(path):
    """Write a camera's file of a still board. Its frames are small and few, to keep a test quick."""
    picture = cv2.resize(cv2.imread(str(SAMPLES / "standing.jpg")), (640, 480), interpolation=cv2.INTER_AREA)
    planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes()
    path.write_bytes(b"YUV4MPEG2 W640 H480 F5:1 Ip A1:1 C420jpeg\nFRAME\n" + planes)
    return path


def camera_flags(feed):
    """Chromium's flags for a camera that plays the MJPEG or Y4M file `feed`."""
    return [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={feed}",
    ]


@contextmanager
def camera_showing(backend, feed):
    """Yields `backend`, in a browser whose camera plays `feed`."""
    launch = backend.browser.browser_type.launch
    with launch(executable_path=find_browser(), args=["--no-proxy-server", *camera_flags(feed)]) as browser:
        yield replace(backend, browser=browser)
