"""The phone app watching a film in Chromium, with its host stopped: `make app`, then
`python -m benchmarks.speed.app_watching FILM`. FILM's `.json` has each round's `totals`.

It taps "Watch the board", checks the rounds, and reports how soon each tally showed. That takes as long as
the film, and needs a quiet machine. With `--minutes` it feeds the film over and over, as fast as the worker
takes it, and reports memory.
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.app import download_mb, tab_memory_mb
from benchmarks.support.app_page import served_site
from benchmarks.support.film_camera import (
    CameraFile,
    Pacing,
    app_with_camera,
    logged_totals,
    write_camera_file,
)
from benchmarks.support.shot_times import SAME_SHOT_S, movements_s

OVERRUN_S = 30  # a last round may be reported only once the film has begun again
POLL_MS = 1000
WINDOW_MINUTES = 5  # memory is averaged over this long


def tally_delays_s(page: Page, film: Path, camera: CameraFile) -> list[float]:
    """For each shot, from the frame in which the discs stopped until the page had the tally."""
    shots, sent = page.evaluate("[film.shots, film.sent]")
    page.close()
    numbers, times_s, sent_s = np.array(sent).T
    count = 1 + int(np.argmax(numbers))  # before the film began again
    film_s, times_s, capture_s = numbers[:count] / camera.fps, times_s[:count], (sent_s - times_s).min()
    moves_s = np.interp(list(movements_s(film)), film_s, times_s)
    nearest = [(moves_s[np.abs(moves_s[:, 0] - time_s).argmin()], time_s, at_s) for time_s, at_s in shots]
    return [
        at_s - capture_s - move[1] for move, time_s, at_s in nearest if abs(move[0] - time_s) < SAME_SHOT_S
    ]


def watch_rounds(page: Page, camera: CameraFile, count: int, pacing: Pacing) -> list[dict[str, int]]:
    """The first `count` rounds, or those that were listed by a little after the film's end."""
    until_s = camera.frames / camera.fps + OVERRUN_S
    watched = "film.sent.length ? film.sent.at(-1)[1] - film.sent[0][1] : 0"
    while len(logged_totals(page)) < count and page.evaluate(watched) < until_s:
        page.wait_for_timeout(POLL_MS)
    busy_ms, watched_s = np.array(page.evaluate("film.busyMs")), page.evaluate(watched)
    print(
        f"frames: {len(busy_ms) / watched_s:.1f} a second; {np.median(busy_ms):.1f} ms at the median, "
        f"{np.percentile(busy_ms, 99):.0f} at the 99th percentile, {busy_ms.max():.0f} at most; "
        f"the worker was busy {busy_ms.sum() / 1000 / watched_s / pacing.speed:.0%} of the film's time"
    )
    return logged_totals(page)[:count]


def report_memory(page: Page, camera: CameraFile, minutes: int) -> None:
    """Print the tab's mean size in each few minutes of footage."""
    sizes_mb: dict[int, list[float]] = {}
    while (
        minute := page.evaluate("film.sent.length = film.busyMs.length = 0, film.next") / camera.fps / 60
    ) < minutes:
        sizes_mb.setdefault(int(minute / WINDOW_MINUTES), []).append(tab_memory_mb()[0])
        page.wait_for_timeout(POLL_MS)
    means = ", ".join(f"{np.mean(each):.0f}" for each in sizes_mb.values())
    print(f"memory by {WINDOW_MINUTES} minutes: {means} MB; {tab_memory_mb()[1]:.0f} MB at its peak")
    print(f"rounds listed: {len(logged_totals(page))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("film", type=Path)
    parser.add_argument("--site", type=Path, default=Path("dist/app"))
    parser.add_argument("--speed", type=float, default=1.0, help="0.5 halves the worker's")
    parser.add_argument("--canvas", action="store_true", help="take frames as a browser without planes does")
    parser.add_argument("--lockstep", action="store_true", help="lose no frame, however busy the machine")
    parser.add_argument("--minutes", type=int, help="of footage, for memory")
    options = parser.parse_args()
    pacing = Pacing("canvas" if options.canvas else "planes", options.speed)
    if options.lockstep or options.minutes:
        pacing = Pacing("lockstep")
    expected = [
        each["totals"] for each in json.loads(options.film.with_suffix(".json").read_text())["rounds"]
    ]
    print(f"download: {download_mb(options.site):.1f} MB compressed")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as stack:
        camera = write_camera_file(options.film, Path(folder, "camera.y4m"), pacing)
        with served_site(options.site) as url:
            page = stack.enter_context(app_with_camera(playwright.chromium, url, camera, pacing))
        page.get_by_role("button", name="Watch the board").click()
        if options.minutes:
            return report_memory(page, camera, options.minutes)
        totals = watch_rounds(page, camera, len(expected), pacing)
        print(f"rounds: {totals}, {'exact' if totals == expected else f'and not {expected}'}")
        if pacing.source == "planes":
            delays_s = tally_delays_s(page, options.film, camera)
            print(
                f"tally after the discs stop, in {len(delays_s)} shots: "
                f"{np.median(delays_s):.2f} s at the median, "
                f"{np.percentile(delays_s, 95):.2f} at the 95th percentile, {max(delays_s):.2f} at most"
            )
    sys.exit(totals != expected)


if __name__ == "__main__":
    main()
