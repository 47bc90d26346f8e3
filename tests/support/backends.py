"""The backends that the page tests run against."""

from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from playwright.sync_api import Browser

from benchmarks.support.server_process import serving
from tests.support.browser import PHONE, opened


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


@contextmanager
def running(kind, browser, folder):
    """Yields a `Backend` of that kind, for the `backend` fixture."""
    with serving(folder) as served:
        yield Backend(kind, f"{served.url}/", browser)
        assert "Traceback" not in served.log


server_only = pytest.mark.parametrize("backend", ["server"], indirect=True)
