"""The phone app in Chromium beside the native scorer: `make app`, then `python -m benchmarks.speed.app`.

Give it photos of about 12 megapixels. Without any, it renders some.
"""

import argparse
import gzip
import statistics
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil
from playwright.sync_api import BrowserContext

from benchmarks.accuracy.scenes import FIRST_SEED, PHONE, save_jpeg, scene_of
from benchmarks.speed.photo import REPEATS, least_s, python_s
from benchmarks.support.app_page import AppPage, hosted_app
from vision_scorer import score_photo

RENDERED_PHOTOS = 4
MEMORY_PHOTOS, MEMORY_WINDOW = 100, 20  # the first and last of these many are compared


def download_mb(site: Path) -> float:
    """The size of the whole site from a host that compresses with gzip."""
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in site.rglob("*") if path.is_file()) / 1e6


def tab_memory_mb() -> tuple[float, float]:
    """The present and the peak size of the process that holds the page and its worker.

    Both count only its share of Chromium's own code, which all the browser's processes use.
    """
    renderers = [
        each for each in psutil.Process().children(True) if "--type=renderer" in " ".join(each.cmdline())
    ]
    tab = max(renderers, key=lambda each: each.memory_info().rss)
    status = dict(line.split(":", 1) for line in Path(f"/proc/{tab.pid}/status").read_text().splitlines())
    memory, peak_resident = tab.memory_full_info(), int(status["VmHWM"].split()[0]) * 1024
    return memory.pss / 1e6, (peak_resident - memory.rss + memory.pss) / 1e6


def return_visit_s(browser: BrowserContext, url: str, photo: Path) -> tuple[float, float]:
    """The seconds until a new tab is ready to score, and until it has scored its first photo."""
    app = AppPage(browser.new_page(), url)
    first_s = app.score(photo)[1]
    app.page.close()
    return app.ready_s, app.ready_s + first_s


def measure(site: Path, photos: Sequence[Path], profile: Path) -> None:
    print(f"download: {download_mb(site):.1f} MB compressed")
    native_s = sum(least_s(partial(score_photo, photo), time.perf_counter) for photo in photos)
    command_s = python_s("-m", "vision_scorer", "score", photos[0])
    with hosted_app(site, profile) as (browser, url):
        app = AppPage(browser.new_page(), url)
        app.page.get_by_text("Ready to use offline").first.wait_for()
        app.page.close()
        ready_s, scored_s = map(
            min, zip(*(return_visit_s(browser, url, photos[0]) for _ in range(REPEATS)), strict=True)
        )
        print(
            f"return visit: ready in {ready_s:.2f} s, {ready_s / command_s:.2f} x the command's start-up and "
            f"first photo; with its own first photo, {scored_s / command_s:.2f} x"
        )
        app, sizes_mb = AppPage(browser.new_page(), url), []
        times_s: dict[Path, list[float]] = {photo: [] for photo in photos}
        for photo in islice(cycle(photos), MEMORY_PHOTOS):
            result, taken_s = app.score(photo)
            assert "error" not in result, result
            times_s[photo].append(taken_s)
            sizes_mb.append(tab_memory_mb()[0])
        app_s = sum(min(each[-REPEATS:]) for each in times_s.values())
        print(f"warm photo: {app_s / len(photos):.2f} s, {app_s / native_s:.2f} x score_photo")
        first_mb, last_mb = map(statistics.mean, (sizes_mb[:MEMORY_WINDOW], sizes_mb[-MEMORY_WINDOW:]))
        print(
            f"memory over {MEMORY_PHOTOS} photos: {first_mb:.0f} MB at first, {last_mb:.0f} MB at last, "
            f"{tab_memory_mb()[1]:.0f} MB at its peak"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="*", type=Path)
    parser.add_argument("--site", type=Path, default=Path("dist/app"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, photos = Path(name), options.photos
        for seed in () if photos else range(FIRST_SEED, FIRST_SEED + RENDERED_PHOTOS):
            photos.append(folder / f"{seed}.jpg")
            save_jpeg(scene_of(seed, PHONE), PHONE, photos[-1])
        measure(options.site, photos, folder / "profile")


if __name__ == "__main__":
    main()
