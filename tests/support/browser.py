"""A page in Chromium, used as a person would use it: by the names of its controls."""

import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.http_client import ADA_AND_BO

SAMPLES = Path(__file__).parents[2] / "sample_images"
TIMEOUT_MS = 60_000  # only so that a hang fails the test
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
TELEVISION = {"viewport": {"width": 1280, "height": 720}}

# The page drops a tap that follows another too quickly. A person pauses before each; so that no test waits,
# the pause is made by moving the page's clock on. With `isHurried` set, taps come as fast as they are sent.
PAUSE_BEFORE_EACH_TAP = """if (!("pausedMs" in window)) {
  window.pausedMs = 0;
  const now = performance.now.bind(performance);
  const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
  performance.now = () => now() + pausedMs;
  Object.defineProperty(Event.prototype, "timeStamp", { get() { return stamp.call(this) + pausedMs; } });
  for (const name of ["pointerdown", "keydown"])
    addEventListener(name, () => window.isHurried || (pausedMs += 1200), true);
}"""
# Until `releaseWrites()`, the page's changes get `reply`, or hang if that is null. A test's requests pass.
HOLD_WRITES = """async (reply) => {
  const { backend } = await import("./web/backend.js");
  const { request } = backend;
  const released = new Promise((resolve) => (window.releaseWrites = resolve));
  released.then(() => (backend.request = request));
  backend.request = async (method, path, body, options) => {
    if (method !== "GET" && options) {
      if (reply) return reply;
      await released;
    }
    return request(method, path, body, options);
  };
}"""
TOUCH_S = 0.03  # how long a finger stays down

expect.set_options(timeout=TIMEOUT_MS)


class Screen:
    def __init__(self, page):
        self.page = page
        page.add_init_script(PAUSE_BEFORE_EACH_TAP)
        page.evaluate(PAUSE_BEFORE_EACH_TAP)

    def control(self, name):
        by_role = self.page.get_by_role
        return by_role("button", name=name, exact=True).or_(by_role("link", name=name, exact=True))

    def tap(self, name):
        self.control(name).click()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.page.viewport_size["width"]

    def double_tap(self, control, gap_s, between=lambda: None):
        """Touch the middle of `control` twice, calling `between` after the first touch.

        The touches are stamped `gap_s` apart, however long a busy machine takes to deliver them.
        """
        control.click(trial=True)  # waits for it, and scrolls to it
        box = control.bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        session = self.page.context.new_cdp_session(self.page)

        def touch(time_s):
            for kind, points, at_s in (("touchStart", [point], time_s), ("touchEnd", [], time_s + TOUCH_S)):
                session.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": at_s}
                )

        start_s = time.time()
        touch(start_s)
        self.page.evaluate("isHurried = true")
        between()
        touch(start_s + TOUCH_S + gap_s)
        self.page.evaluate("isHurried = false")
        session.detach()

    def request(self, method, path, body=None):
        """The answer to a request made through the page's own backend, which must succeed."""
        script = "async (all) => (await import('./web/backend.js')).backend.request(...all)"
        reply = self.page.evaluate(script, [method, path, body])
        assert reply["status"] == 200, reply
        return reply["answer"]

    def go(self, address):
        """Show the screen at `address`, such as "#/standings"."""
        self.page.evaluate("address => location.assign(address)", address)

    def second_tab(self):
        """Another tab of the same browser, at the same address."""
        tab = Screen(self.page.context.new_page())
        tab.page.goto(self.page.url)
        return tab

    def new_match(self, **fields):
        """Start a match between Ada and Bo, show it, and return it."""
        match = self.request("POST", "v1/matches", {"sides": ADA_AND_BO} | fields)
        self.go(f"#/match/{match['id']}")
        return match

    def add_rounds(self, match, *tallies):
        """Add rounds with these points to the match on show, as another screen would."""
        for points in tallies:
            body = {"id": str(uuid.uuid4()), "board_points": points}
            answer = self.request("POST", f"v1/matches/{match['id']}/rounds", body)
        expect(self.page.locator(".history a")).to_have_count(len(answer["match"]["rounds"]))

    def wait_until_saved(self):
        expect(self.page.locator(".notices.unsaved")).to_have_count(0)

    def saved_match(self):
        """The match on show as the scorer has it, once the page has nothing left to send."""
        self.wait_until_saved()
        return self.request("GET", f"v1/matches/{self.page.evaluate('location.hash').split('/')[2]}")

    def hold_writes(self, reply=None):
        self.page.evaluate(HOLD_WRITES, reply)

    def release_writes(self):
        self.page.evaluate("releaseWrites()")
        self.wait_until_saved()

    @contextmanager
    def writes_held(self):
        """The scorer hangs on every change, as a stuck server or an app that is still loading does."""
        self.hold_writes()
        yield
        self.release_writes()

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


def record_photos(screen, hold=False):
    """Note each photo that the page gives its backend, until a reload. With `hold`, none is ever answered."""
    script = """async (hold) => {
      const { backend } = await import("./web/backend.js");
      const putPhoto = backend.putPhoto;
      window.photoCalls = [];
      backend.putPhoto = async (path, file, fields, options) => {
        const { width, height } = await createImageBitmap(file).catch(() => ({}));
        const call = { fields, size: [width, height] };
        photoCalls.push(call);
        const reply = await (hold ? new Promise(() => {}) : putPhoto(path, file, fields, options));
        call.answer = reply.answer;
        return reply;
      };
    }"""
    screen.page.evaluate(script, hold)


def photo_calls(screen):
    """The `fields`, `size` and `answer` of each photo since `record_photos`."""
    return screen.page.evaluate("photoCalls")


@contextmanager
def opened(browser, url, device=PHONE, **options):
    """Yields a `Screen` at `url`. Fails on any script error, and on any request that leaves the server."""
    with browser.new_context(**device, **options) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page, faults, server = context.new_page(), [], urlsplit(url).netloc
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda sent: urlsplit(sent.url.removeprefix("blob:")).netloc == server or faults.append(sent.url),
        )
        page.goto(url)
        yield Screen(page)
        assert not faults, [getattr(fault, "stack", fault) for fault in faults]
