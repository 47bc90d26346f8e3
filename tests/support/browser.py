"""A page in Chromium, used as a person would use it: by the names of its controls."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.http_client import ADA_AND_BO

SAMPLES = Path(__file__).parents[2] / "sample_images"
TIMEOUT_MS = 60_000  # only so that a hang fails the test
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
TELEVISION = {"viewport": {"width": 1280, "height": 720}}

expect.set_options(timeout=TIMEOUT_MS)


class Screen:
    def __init__(self, page):
        self.page = page

    def control(self, name):
        by_role = self.page.get_by_role
        return by_role("button", name=name, exact=True).or_(by_role("link", name=name, exact=True))

    def tap(self, name):
        self.control(name).click()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]

    def request(self, method, path, body=None):
        """The answer to a request made through the page's own backend, which must succeed."""
        script = "async (all) => (await import('./web/backend.js')).backend.request(...all)"
        reply = self.page.evaluate(script, [method, path, body])
        assert reply["status"] == 200, reply
        return reply["answer"]

    def go(self, address):
        """Show the screen at `address`, such as "#/standings"."""
        self.page.evaluate("address => location.assign(address)", address)

    def new_match(self, **fields):
        """Start a match between Ada and Bo, show it, and return it."""
        match = self.request("POST", "v1/matches", {"sides": ADA_AND_BO} | fields)
        self.go(f"#/match/{match['id']}")
        return match

    def take_photo(self, name, photo):
        """Tap the control `name` in a browser with no camera, and answer as the camera app with `photo`."""
        with self.page.expect_file_chooser() as chooser:
            self.tap(name)
            if "/camera/" in self.page.evaluate("location.hash"):
                self.tap("Use the camera app")
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files(SAMPLES / photo)

    def shows(self, selector, *texts):
        expect(self.page.locator(selector)).to_have_text([str(text) for text in texts])

    def name_sides(self, *names):
        for number, name in enumerate(names, 1):
            self.page.get_by_label(f"Side {number}, name").fill(name)

    def tap_picture(self, xy_px):
        """Tap the photo at a place given in its full-size pixels."""
        photo = self.page.locator(".photo")
        photo.evaluate("svg => svg.scrollIntoView()")
        to_screen = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
        point = photo.evaluate(to_screen, list(xy_px))
        self.page.touchscreen.tap(point["x"], point["y"])


@contextmanager
def opened(browser, url, device=PHONE, **options):
    """Yields a `Screen` at `url`. Fails on any script error, and on any request that leaves the server."""
    with browser.new_context(**device, **options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page, faults, origin = context.new_page(), [], "/".join(url.split("/")[:3])
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda sent: sent.url.removeprefix("blob:").startswith(origin) or faults.append(sent.url),
        )
        page.goto(url)
        yield Screen(page)
        assert faults == []
