"""The cost of scoring photos, as ratios to decoding them: `python -m benchmarks.speed.photo PHOTO...`.

Folders are taken whole, and photos under 8 megapixels are left out.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from training.render.clutter import room
from training.render.decoys import draw_decoy
from training.render.scene import aim_camera
from vision_scorer import NoBoardError, calibrate_photo, score_photo

LEAST_PIXELS = 8e6
HUGE_PX = (8000, 6000)
REPEATS = 5
SAMPLE = Path(__file__).resolve().parents[2] / "sample_images" / "overhead.jpg"
# Runs a command, and prints its peak memory. It is a process of its own, as a child inherits that figure.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def least_s(job: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The least time of several runs, which leaves out warming up and other programs' interference."""
    times_s = []
    for _ in range(REPEATS):
        start_s = clock()
        job()
        times_s.append(clock() - start_s)
    return min(times_s)


def decode(path: Path) -> None:
    with Image.open(path) as image:
        image.load()


def refusal_s(photo: Path) -> float:
    """The time to refuse a picture of the photo's size, of a room with a round thing in it."""
    rng, size_px = np.random.default_rng(0), (1280, 960)
    image = room(rng, size_px)
    draw_decoy(image, aim_camera(size_px, 30, 1200, 1300), rng)

    def refuse() -> None:
        with suppress(NoBoardError):
            score_photo(path)
            raise AssertionError("The decoy was scored.")

    with tempfile.TemporaryDirectory() as folder, Image.open(photo) as original:
        path = Path(folder, "room.jpg")
        Image.fromarray(np.clip(255 * image, 0, 255).astype(np.uint8)).resize(original.size).save(
            path, quality=92
        )
        return least_s(refuse)


def python_s(*arguments: str | Path) -> float:
    return least_s(
        partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True),
        time.perf_counter,
    )


def peak_mb(photo: Path) -> float:
    """The peak memory of the command on a 48 MP copy of the photo."""
    with tempfile.TemporaryDirectory() as folder, Image.open(photo) as image:
        huge = Path(folder) / "huge.jpg"
        zoom = min(HUGE_PX[0] / image.width, HUGE_PX[1] / image.height)
        canvas = Image.new("RGB", HUGE_PX)
        canvas.paste(image.resize((int(image.width * zoom), int(image.height * zoom))))
        canvas.save(huge, quality=92)
        command = [sys.executable, "-c", PEAK, "-m", "vision_scorer", "score", "--json", str(huge)]
        peak = int(subprocess.run(command, check=True, capture_output=True).stdout)
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    given = [
        path
        for one in parser.parse_args().photos
        for path in (sorted(one.iterdir()) if one.is_dir() else [one])
    ]
    photos = [path for path in given if Image.open(path).width * Image.open(path).height >= LEAST_PIXELS]
    if not photos:
        parser.error("none of these photos has 8 megapixels")
    decode_s = sum(least_s(partial(decode, path)) for path in photos)
    score_s = sum(least_s(partial(score_photo, path)) for path in photos)
    profile_s = sum(least_s(partial(score_photo, path, profile=calibrate_photo(path))) for path in photos)
    print(f"{len(photos)} photos; decoding one takes {decode_s / len(photos) * 1000:.0f} ms")
    print(
        f"warm score: {score_s / decode_s:.2f} x decoding; with a saved table: {profile_s / decode_s:.2f} x"
    )
    print(f"no board: {sum(map(refusal_s, photos)) / score_s:.2f} x a score")
    warm_s = least_s(partial(score_photo, SAMPLE), time.perf_counter)
    start_up_s = python_s("-m", "vision_scorer", "score", SAMPLE) - warm_s
    print(
        f"start-up: {start_up_s / python_s('-c', 'import cv2, PIL.Image'):.2f} x importing OpenCV and Pillow"
    )
    print(f"peak memory on a 48 MP JPEG: {max(peak_mb(path) for path in (SAMPLE, *photos)):.0f} MB")


if __name__ == "__main__":
    main()
