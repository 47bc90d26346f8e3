"""The backends that the page tests run against."""

import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Browser

from app.offline import MEDIA_TYPES
from benchmarks.support.server_process import serving
from tests.support.browser import PHONE, opened

ROOT = Path(__file__).parents[2]
APP_PATH = "/club/scorer/"


@dataclass
class Backend:
    kind: str
    url: str  # of the phone page
    browser: Browser

    @contextmanager
    def open(self, device=PHONE, **options):
        """Yields a `Screen` at the phone page, in a browser profile of its own."""
        with opened(self.browser, self.url, device, **options) as screen:
            yield screen


@cache
def built_app(session_folder):
    """The folder of the app, which is built once in a test session."""
    site = session_folder / "app"
    subprocess.run([sys.executable, "-m", "app.build", site], cwd=ROOT, check=True)
    return site


class _StaticFiles(SimpleHTTPRequestHandler):
    extensions_map = MEDIA_TYPES

    def send_head(self):
        if not self.path.startswith(APP_PATH):
            return self.send_error(404)
        self.path = self.path.removeprefix(APP_PATH[:-1])
        return super().send_head()

    def handle(self):
        with suppress(ConnectionError):  # a tab closed during a download
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def hosting(site):
    """Yields the app's address on a plain file server, under APP_PATH. The server stops on leaving."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_StaticFiles, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{APP_PATH}"
        finally:
            server.shutdown()


@contextmanager
def running(kind, browser, folder):
    """Yields a `Backend` of that kind, for the `backend` fixture. `folder` is from `mktemp`."""
    if kind == "app":
        with hosting(built_app(folder.parent)) as url:
            yield Backend(kind, url, browser)
        return
    with serving(folder) as served:
        yield Backend(kind, f"{served.url}/", browser)
        assert "Traceback" not in served.log


server_only = pytest.mark.parametrize("backend", ["server"], indirect=True)
app_only = pytest.mark.parametrize("backend", ["app"], indirect=True)
