"""The phone app in real Chromium, scoring files through the same call as its page makes."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, sync_playwright

BROWSER_VARIABLE = "CROKINOLE_CHROMIUM"  # its path; when this is set, the browser tests always run
# The headless shell comes first: it draws no browser window for each test, which saves much of their time.
BROWSER_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
TIMEOUT_MS = 120_000  # only so that a hang ends the run

# Resolves to the milliseconds since the page was asked for.
_WHEN_READY = """async () => {
  const { status } = await import("./web/scorer.js");
  while (status.loading) {
    if (status.hasFailed) throw new Error("The scorer did not start.");
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return performance.now();
}"""
_SCORE = """async ([input, fields]) => {
  const { backend } = await import("./web/backend.js");
  const [path, startMs] = [`v1/matches/quick/rounds/${crypto.randomUUID()}/photo`, performance.now()];
  const { answer } = await backend.putPhoto(path, input.files[0], fields);
  return [answer.round?.reading ?? answer, performance.now() - startMs];
}"""


def find_browser() -> str | None:
    return os.environ.get(BROWSER_VARIABLE) or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)


class AppPage:
    """A tab with the app open and ready to score. `ready_s` is how long that took."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(url)
        page.locator("h1").wait_for()
        self.ready_s: float = page.evaluate(_WHEN_READY) / 1000
        self._input = page.evaluate_handle("Object.assign(document.createElement('input'), { type: 'file' })")

    def score(self, photo: Path, **fields: object) -> tuple[dict[str, Any], float]:
        """The result's JSON, or a failure's, and the seconds until its round was stored."""
        element = self._input.as_element()
        assert element is not None
        element.set_input_files(photo)
        result, taken_ms = self.page.evaluate(_SCORE, [element, fields])
        return result, taken_ms / 1000


@contextmanager
def served_site(site: Path) -> Iterator[str]:
    """Yields the address at which `site` is served, until leaving."""
    command = [sys.executable, "-m", "app.serve", str(site), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = next((word for word in server.stdout.readline().split() if word.startswith("http")), None)
            if url is None:
                sys.exit(1)  # the server has said why
            yield url
        finally:
            server.terminate()


@contextmanager
def hosted_app(site: Path, profile: Path) -> Iterator[tuple[BrowserContext, str]]:
    """Yields a browser that keeps its data in `profile`, and the address at which `site` is served."""
    with served_site(site) as url, sync_playwright() as playwright:
        launch = playwright.chromium.launch_persistent_context
        with launch(profile, executable_path=find_browser(), args=["--no-proxy-server"]) as browser:
            yield browser, url
