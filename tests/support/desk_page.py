"""The review desk as a real process, and its page in Chromium."""

from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks.support.server_process import listening
from tests.support.browser import opened

LAPTOP = {"viewport": {"width": 1366, "height": 768}}


def reviewing(results="results", port=0):
    return listening("review", str(results), "--no-browser", "--port", str(port))


@contextmanager
def opened_desk(browser, results="results"):
    """Yields the server and a `Screen` at the desk, once it has drawn the results."""
    with reviewing(results) as served, opened(browser, f"{served.url}/", LAPTOP) as screen:
        expect(screen.page.locator("nav")).to_be_visible()
        yield served, screen
        assert "Traceback" not in served.log


def press(screen, *keys, saved):
    """Press keys, and wait for the message that the last leads to. Text in a list is typed."""
    for key in keys:
        if isinstance(key, list):
            screen.page.keyboard.type(key[0])
        else:
            screen.page.keyboard.press(key)
    expect(screen.page.locator(".message")).to_contain_text(saved)
