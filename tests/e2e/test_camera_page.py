"""The viewfinder with Chromium's fake camera, the wake lock, and sharing the scored picture."""

import io
import shutil

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

from tests.support.backends import server_only
from tests.support.browser import SAMPLES, photo_calls, record_photos
from tests.support.camera import FAKE_WAKE_LOCK, SET_HIDDEN, WATCH_CAMERA, camera_showing, eventually

# Like Safari after a slow drawing, it refuses the first call.
FAKE_SHARE_SHEET = """() => {
  window.shared = [];
  navigator.canShare = () => true;
  navigator.share = async ({ files: [file] }) => {
    if (shared.push(file) === 1) throw new DOMException("", "NotAllowedError");
  };
}"""


@pytest.fixture
def with_camera(backend, tmp_path):
    """`backend`, in a browser whose camera shows standing.jpg."""
    feed = shutil.copy(SAMPLES / "standing.jpg", tmp_path / "feed.mjpeg")
    with camera_showing(backend, feed) as filming:
        yield filming


def test_the_viewfinder_takes_one_full_size_photo_and_releases_the_camera(backend, with_camera):
    with with_camera.open(permissions=["camera"]) as phone:
        page, shutter = phone.page, phone.control("Take the photo")
        page.evaluate(WATCH_CAMERA)
        record_photos(phone)
        phone.tap("Score the board")
        expect(shutter).to_be_enabled()
        for hidden, running in ((True, 0), (False, 1)):
            page.evaluate(SET_HIDDEN, hidden)
            eventually(phone, "running()", running)
        page.go_back()
        phone.shows("h1", "Crokinole")
        eventually(phone, "running()", 0)

        phone.tap("Score the board")
        page.set_viewport_size({"width": 700, "height": 360})
        expect(shutter).to_be_enabled()
        for part in (shutter, page.locator("video"), page.locator(".guide")):
            expect(part).to_be_in_viewport(ratio=1)
        phone.double_tap(shutter, 0.15)
        phone.shows(".total", 25, 45)
        assert [call["size"] for call in photo_calls(phone)] == [[1600, 1200]]
        assert page.evaluate("running()") == 0

        page.evaluate("delete window.ImageCapture")  # as in Firefox
        phone.tap("Score another")
        phone.tap("Take the photo")
        phone.shows(".total", 25, 45)
        assert [call["size"] for call in photo_calls(phone)] == [[1600, 1200]] * 2

        phone.tap("Score another")
        expect(shutter).to_be_enabled()
        page.evaluate("streams.at(-1).getTracks()[0].dispatchEvent(new Event('ended'))")
        expect(page.get_by_role("alert")).to_contain_text("Another app may be using it")
        phone.tap("Try again")
        expect(shutter).to_be_enabled()
        phone.tap("Back")
        phone.shows("h1", "Quick score")
        eventually(phone, "running()", 0)


def test_without_a_camera_it_says_why_once_and_then_opens_the_camera_app(backend):
    causes = {
        "NotAllowedError": "not allowed",
        "NotFoundError": "no camera",
        "NotReadableError": "Another app",
    }
    with backend.open() as phone:
        page = phone.page
        page.evaluate(WATCH_CAMERA)
        for asked, (error, words) in enumerate(causes.items(), 1):
            page.evaluate("name => (window.cameraError = name)", error)
            phone.tap("Score the board")
            expect(page.get_by_role("alert")).to_contain_text(words)
            with page.expect_file_chooser():
                phone.tap("Use the camera app")
            for hidden in (True, False):  # while the camera app is open
                page.evaluate(SET_HIDDEN, hidden)
            phone.tap("Back")
            with page.expect_file_chooser():
                phone.tap("Score the board")
            assert page.evaluate("asked") == asked
            phone.tap("Use the camera in this page")

        page.evaluate("delete Navigator.prototype.mediaDevices")  # as on plain HTTP
        with page.expect_file_chooser() as chooser:
            phone.tap("Score the board")
        assert chooser.value.element.get_attribute("capture") == "environment"


@server_only
def test_a_refused_wake_lock_is_harmless(backend):
    with backend.open() as phone:
        phone.page.evaluate("void (navigator.wakeLock.request = () => Promise.reject(new Error('Battery')))")
        phone.new_match()
        phone.tap("One more 20 for Ada")
        phone.shows(".stepper b", 1, 0)


def share_of(jpeg, colour):
    """How much of a picture is within a JPEG's error of this colour."""
    wanted, picture = ImageColor.getrgb(colour), Image.open(io.BytesIO(jpeg)).reduce(4)
    counted = picture.getcolors(picture.width * picture.height)
    near = (n for n, rgb in counted if max(abs(a - b) for a, b in zip(rgb, wanted, strict=True)) < 8)
    return sum(near) / (picture.width * picture.height)


def test_a_match_keeps_the_screen_awake_and_its_picture_is_shared(backend):
    with backend.open() as phone:
        page = phone.page
        page.evaluate(FAKE_WAKE_LOCK)
        page.evaluate("void (navigator.canShare = undefined)")
        match = phone.new_match()
        eventually(phone, "locks", 1)
        for hidden, locks in ((True, 0), (False, 1)):
            page.evaluate(SET_HIDDEN, hidden)
            eventually(phone, "locks", locks)

        phone.take_photo("Score this round", "overhead.jpg")  # with a close call
        with page.expect_download() as download:
            phone.tap("Save the picture")
        doubt = page.evaluate("getComputedStyle(document.body).getPropertyValue('--doubt-mark')")
        assert download.value.suggested_filename == "crokinole-40-30.jpg"
        assert share_of(download.value.path().read_bytes(), doubt) > 0.03  # the "Not final" band

        page.evaluate(FAKE_SHARE_SHEET)
        phone.tap("15")
        phone.shows(".verdict", "Ada wins by 5")
        expect(phone.control("Add round")).to_be_visible()
        phone.tap("Share")
        phone.tap("Share it")
        eventually(phone, "shared.length", 2)
        assert page.evaluate("shared[1].name") == "crokinole-40-35.jpg"
        jpeg = bytes(page.evaluate("async () => [...new Uint8Array(await shared[1].arrayBuffer())]"))
        assert share_of(jpeg, doubt) < 0.001

        assert page.evaluate("locks") == 1
        phone.tap("Add round")
        phone.shows(".score strong", 5, 0)
        phone.request("PATCH", f"v1/matches/{match['id']}", {"ending": {"kind": "time"}})
        eventually(phone, "locks", 0)
