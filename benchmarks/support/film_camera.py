"""The phone app in Chromium, watching a film that stands in for its camera."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

import av
from playwright.sync_api import BrowserType, Page

from benchmarks.support.app_page import AppPage, find_browser

MOST_FPS = 15  # that the app takes
LOCKSTEP_FPS = 1  # for the camera, which then only fills the viewfinder
SCRIPT = Path(__file__).with_suffix(".js")


@dataclass(frozen=True)
class Pacing:
    """How frames reach the app: as the camera's planes, drawn on a canvas, or in lockstep.

    In lockstep each is read from the file once the worker is free, so a busy machine loses none.
    At a `speed` under 1, the worker's answer to each frame is held back as if it had run that slowly.
    """

    source: Literal["planes", "canvas", "lockstep"] = "planes"
    speed: float = 1.0


@dataclass(frozen=True)
class CameraFile:
    """A film as Chromium's fake camera plays it, over and over. Two pixels of each frame hold its number."""

    path: Path
    frames: int
    width: int
    height: int
    fps: float


def write_camera_file(film: Path, path: Path, pacing: Pacing) -> CameraFile:
    """Write `film` to `path` as Y4M, at the rate at which the app takes frames: about 20 MB a second."""
    with av.open(film) as container, path.open("wb") as file:
        stream = container.streams.video[0]
        rate = float(stream.average_rate or MOST_FPS)
        step, width, height, count = math.ceil(rate / MOST_FPS), stream.width, stream.height, 0
        played_fps = LOCKSTEP_FPS if pacing.source == "lockstep" else rate / step
        file.write(f"YUV4MPEG2 W{width} H{height} F{round(1000 * played_fps)}:1000 Ip C420\n".encode())
        for count, frame in enumerate(islice(container.decode(stream), 0, None, step), 1):
            pixels = frame.reformat(format="yuv420p", dst_colorspace="ITU601").to_ndarray().copy()
            pixels[1, 1:3] = divmod(count - 1, 256)
            file.write(b"FRAME\n" + pixels.tobytes())
    return CameraFile(path, count, width, height, rate / step)


@contextmanager
def app_with_camera(chromium: BrowserType, url: str, camera: CameraFile, pacing: Pacing) -> Iterator[Page]:
    """Yields the app's first screen, once it is ready to use offline."""
    flags = ["--no-proxy-server", "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags.append(f"--use-file-for-fake-video-capture={camera.path}")
    with chromium.launch(executable_path=find_browser(), args=flags) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        options = json.dumps(asdict(pacing) | asdict(camera), default=str)
        page.add_init_script(f"({SCRIPT.read_text().rstrip().removesuffix(';')})({options})")
        AppPage(page, url)
        page.wait_for_function("navigator.serviceWorker.controller")
        if pacing.source == "lockstep":
            chooser = page.evaluate_handle("Object.assign(document.createElement('input'), { type: 'file' })")
            element = chooser.as_element()
            assert element is not None
            element.set_input_files(camera.path)
            page.evaluate("(input) => (film.file = input.files[0])", element)
        yield page


def logged_totals(page: Page) -> list[dict[str, int]]:
    """Each finished round's tallies by colour, as the watching screen lists them."""
    items = page.get_by_role("log").get_by_role("listitem").all()
    sides = (item.locator("a > span:has(> b)").all_text_contents() for item in items)
    return [
        {colour.lower(): int(total) for colour, total in re.findall(r"([A-Za-z]+) (\d+)", ",".join(texts))}
        for texts in sides
    ]
