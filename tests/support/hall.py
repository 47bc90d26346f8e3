"""A club night's server as a real process, and phones that reach it as they do on a hall's Wi-Fi."""

from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.support.server_process import serving
from tests.conftest import find_browser
from tests.support.browser import opened

TOKEN = "the-organisers-own-token"
EVENT = "v1/club/events/night"
HOST = "scorer.test"  # loopback, under a name that a browser does not trust with a camera on plain HTTP
BECOME_CAMERA = "Use this phone as the camera"


class Hall:
    """The `server`, and the `organiser`'s page on its computer."""

    def __init__(self, stack, browser, data, options):
        self._stack, self._browser, self._data, self._options = stack, browser, data, ("--lan", *options)
        self.server = stack.enter_context(serving(data, *self._options))
        self.organiser = stack.enter_context(opened(browser, f"{self.server.url}/?token={TOKEN}"))

    def request(self, method, path="", body=None):
        """The organiser's request about the event."""
        return self.organiser.request(method, f"{EVENT}/{path}".rstrip("/"), body)

    def phone(self, table, script=None, **options):
        """A new phone that has scanned a table's code. `script` runs before each of its pages."""
        link = urlsplit(self.request("GET", "codes")["tables"][table - 1]["url"])
        url = link._replace(netloc=f"{HOST}:{link.port}").geturl()
        phone = self._stack.enter_context(opened(self._browser, url, ignore_https_errors=True, **options))
        if script:
            phone.page.context.add_init_script(script)
        return phone

    def restart_server(self):
        self.server.process.kill()
        self.server.process.wait()
        port = urlsplit(self.server.url).port
        self.server = self._stack.enter_context(serving(self._data, *self._options, port=port))


@contextmanager
def open_hall(chromium, data, monkeypatch, *options, flags=()):
    """Yields a `Hall` whose server has these further `options`, and whose browser these `flags`."""
    monkeypatch.setenv("CROKINOLE_TOKEN", TOKEN)
    flags = ["--no-proxy-server", f"--host-resolver-rules=MAP {HOST} 127.0.0.1", *flags]
    with ExitStack() as stack:
        browser = stack.enter_context(
            chromium.browser_type.launch(executable_path=find_browser(), args=flags)
        )
        yield Hall(stack, browser, data, options)


def go_to_secure_page(phone):
    """From a table's screen on plain HTTP, ask to be its camera, and go past the explanation."""
    phone.tap(BECOME_CAMERA)
    expect(phone.page.get_by_text("Your phone will warn you once")).to_be_visible()
    phone.tap("Continue")


def expect_board_found(phone):
    expect(phone.page.locator(".camera-view .rings")).to_be_visible()
