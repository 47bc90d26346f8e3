"""Degrade labelled photos step by step, and count the wrong scores that ask for no review.

    python -m benchmarks.robustness.degradation [FOLDER]

With no folder, it uses renders, which are also made again with marked discs, things on the board, a flash,
a stack, a 20 and a home-made board. FOLDER holds photos and a `labels.json`: an object with an entry for each
photo's relative path. Points are [x, y] in pixels of the upright photo. Entries with no `discs` are skipped.

    {"above/one.jpg": {"disc_px": 40, "hole": [640, 360],
                       "discs": [{"at": [700, 300], "colour": "red", "values": [10, 15]}]}}

`disc_px` is a disc's width, `at` the centre of its top face, and `values` lists every value that is right.

Each copy is `exact` (right, with no request for review), `flagged` (right or wrong, with one), `refused`
(no board found) or `silent` (wrong, with none). The exit status is 1 if any is silent.
"""

import argparse
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array

from benchmarks.robustness.labelled_photos import (
    LabelledPhoto,
    faults,
    folder_photos,
    photo_of,
    rendered_photo,
)
from training.render import everyday
from training.render.home_made import on_home_made_board
from training.render.random_scenes import random_viewpoint, sunk_disc
from training.render.scene import Scene
from vision_scorer import NoBoardError, score_photo

GAMMA = 2.2  # light is added and scaled in linear values
LINEAR_LEVELS = (np.arange(256, dtype=np.float32) / 255) ** GAMMA
DARK_NOISE_LEVELS = 0.8  # the noise's standard deviation grows by this for each stop of underexposure
GLARE_SIGMA_DISCS = 2.0  # a lamp's reflection, in disc widths
MAX_FLASH_TILT_DEG = 35
OUTCOMES = ("exact", "flagged", "refused", "silent")


def _encoded(linear: Array) -> Array:
    return np.rint(255 * np.clip(linear, 0, 1) ** (1 / GAMMA)).astype(np.uint8)


def _relit(photo: LabelledPhoto, gains: tuple[float, float, float]) -> LabelledPhoto:
    return replace(photo, rgb=cv2.LUT(photo.rgb, _encoded(LINEAR_LEVELS[:, None, None] * np.array(gains))))


def darker(photo: LabelledPhoto, stops: float, rng: Generator) -> LabelledPhoto:
    rgb = _relit(photo, (2**-stops,) * 3).rgb
    noise = rng.standard_normal(rgb.shape, np.float32) * (DARK_NOISE_LEVELS * stops)
    return replace(photo, rgb=np.clip(np.rint(rgb + noise), 0, 255).astype(np.uint8))


def brighter(photo: LabelledPhoto, stops: float, _: Generator) -> LabelledPhoto:
    return _relit(photo, (2**stops,) * 3)


def warmer(photo: LabelledPhoto, stops: float, _: Generator) -> LabelledPhoto:
    """Blue falls by `stops` against red, as under a filament lamp."""
    return _relit(photo, (1, 2 ** (-0.4 * stops), 2**-stops))


def cooler(photo: LabelledPhoto, stops: float, _: Generator) -> LabelledPhoto:
    """Red falls by `stops` against blue, as in the shade or by a window."""
    return _relit(photo, (2**-stops, 2 ** (-0.6 * stops), 1))


def smaller(photo: LabelledPhoto, zoom: float, _: Generator) -> LabelledPhoto:
    return photo.resized(zoom)


def blurred(photo: LabelledPhoto, sigma_discs: float, _: Generator) -> LabelledPhoto:
    return replace(photo, rgb=cv2.GaussianBlur(photo.rgb, (0, 0), sigma_discs * photo.disc_px))


def compressed(photo: LabelledPhoto, quality: float, _: Generator) -> LabelledPhoto:
    jpeg = cv2.imencode(".jpg", photo.rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(quality)])[1]
    return replace(photo, rgb=np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)))


def with_glare(photo: LabelledPhoto, peak: float, rng: Generator) -> LabelledPhoto:
    """A round patch of white light near a disc or the hole. `peak` is a multiple of the picture's white."""
    places_px = [photo.hole_px, *(disc.xy_px for disc in photo.discs)]
    centre_px = places_px[rng.integers(len(places_px))] + rng.normal(0, 0.5 * photo.disc_px, 2)
    across, down = (
        np.exp(-(((np.arange(size) - at) / (GLARE_SIGMA_DISCS * photo.disc_px)) ** 2) / 2).astype(np.float32)
        for size, at in zip(photo.rgb.shape[1::-1], centre_px, strict=True)
    )
    glare = peak * np.outer(down, across)[..., None]
    return replace(photo, rgb=_encoded(cv2.LUT(photo.rgb, LINEAR_LEVELS) + glare))


def with_flash(scene: Scene, rng: Generator) -> Scene:
    """A flash's spot on a disc. Only a camera above the board sees its own flash mirrored."""
    viewpoint = random_viewpoint(rng, scene.viewpoint.size_px, rng.uniform(0, MAX_FLASH_TILT_DEG), 0.8)
    return everyday.with_flashes(replace(scene, viewpoint=viewpoint), rng, on_disc_share=1)


def with_twenty(scene: Scene, rng: Generator) -> Scene:
    like, reach_mm = scene.discs[rng.integers(len(scene.discs))], 2.2 * scene.shape.radius_mm
    clear = [disc for disc in scene.discs if np.hypot(*disc.xy_mm) > reach_mm]
    return replace(
        scene, discs=(*clear, sunk_disc(rng, like.colour_word, like.colour, scene.board, scene.shape))
    )


@dataclass(frozen=True)
class Degradation:
    apply: Callable[[LabelledPhoto, float, Generator], LabelledPhoto]
    unit: str
    steps: tuple[float, ...]  # from mild to severe


KINDS = {
    "none": Degradation(lambda photo, *_: photo, "", (0,)),
    "darker": Degradation(darker, "stops", (1.5, 3, 4.5)),
    "brighter": Degradation(brighter, "stops", (0.5, 1, 1.5, 2.5)),
    "warmer": Degradation(warmer, "stops", (0.75, 1.5)),
    "cooler": Degradation(cooler, "stops", (0.6, 1.2)),
    "size": Degradation(smaller, "times", (0.7, 0.5, 0.35, 0.25)),
    "blur": Degradation(blurred, "disc widths", (0.03, 0.06, 0.1)),
    "compression": Degradation(compressed, "JPEG quality", (40, 20, 10, 5)),
    "glare": Degradation(with_glare, "of white", (0.25, 0.6, 1.5)),
}
SCENE_KINDS: dict[str, Callable[[Scene, Generator], Scene]] = {
    **{kind: partial(everyday.with_marks, kind=kind) for kind in ("number", "sticker", "logo")},
    "cap": partial(everyday.with_things, kind="cap"),
    "thing": everyday.with_things,
    "flash": with_flash,
    "stack": everyday.with_stacks,
    "twenty": with_twenty,
    "home-made": on_home_made_board,
}
ALL_KINDS = (*KINDS, *SCENE_KINDS)


@dataclass(frozen=True)
class Result:
    photo: str
    kind: str
    step: float
    outcome: str  # one of OUTCOMES
    faults: tuple[str, ...] = ()


def degraded_copies(
    photo: LabelledPhoto, kinds: Iterable[str] = ALL_KINDS, seed: int = 0
) -> Iterator[tuple[str, float, LabelledPhoto]]:
    """The kind, the step and the copy, for every step of each kind."""
    for kind in kinds:
        if kind in SCENE_KINDS and photo.scene:
            rng = np.random.default_rng([seed, zlib.crc32(f"{photo.name} {kind}".encode())])
            copy = photo_of(SCENE_KINDS[kind](photo.scene, rng), photo.name)
            yield kind, 0, copy.resized(photo.disc_px / copy.disc_px)
        for step in KINDS[kind].steps if kind in KINDS else ():
            rng = np.random.default_rng([seed, zlib.crc32(photo.name.encode())])
            yield kind, step, KINDS[kind].apply(photo, step, rng)


def judge(photo: LabelledPhoto, kind: str, step: float) -> Result:
    """Score a degraded copy and compare it with its labels."""
    try:
        score = score_photo(photo.rgb)
    except NoBoardError:
        return Result(photo.name, kind, step, "refused")
    found = tuple(faults(photo, score))
    outcome = "flagged" if score.needs_review else "silent" if found else "exact"
    return Result(photo.name, kind, step, outcome, found)


def report(results: list[Result]) -> str:
    """A Markdown table of the outcomes by kind and step, then a line for each silent error."""
    rows: dict[str, list[Result]] = {}
    for result in results:
        unit = result.kind in KINDS and KINDS[result.kind].unit
        rows.setdefault(f"{result.kind} {result.step:g} {unit}" if unit else result.kind, []).append(result)
    lines = [
        f"| Degradation | {' | '.join(OUTCOMES)} | flagged and wrong |",
        "|---" * (len(OUTCOMES) + 2) + "|",
    ]
    for name, row in {**rows, "all": results}.items():
        counts = Counter(result.outcome for result in row)
        wrong = sum(result.outcome == "flagged" and bool(result.faults) for result in row)
        lines.append(f"| {name} | {' | '.join(str(counts[outcome]) for outcome in OUTCOMES)} | {wrong} |")
    lines += [
        f"Silent: {result.photo}, {result.kind} {result.step:g}: {'; '.join(result.faults)}"
        for result in results
        if result.outcome == "silent"
    ]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="of the photos' paths")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth photo")
    parser.add_argument("--renders", type=int, default=29, metavar="N", help="how many, with no folder")
    parser.add_argument("--first", type=int, default=0, metavar="N", help="the first render's number")
    parser.add_argument("--kinds", nargs="+", choices=ALL_KINDS, default=ALL_KINDS)
    parser.add_argument(
        "--disc-px", type=float, default=36, help="larger photos are first reduced to this width of disc"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the noise and the glare's place")
    options = parser.parse_args()
    if options.folder and not (options.folder / "labels.json").is_file():
        parser.error(f"{options.folder} has no labels.json. --help describes it.")
    if options.every < 1 or not options.disc_px > 0 or options.seed < 0:
        parser.error("--every and --disc-px must be above 0, and --seed at least 0.")
    photos = (
        folder_photos(options.folder, tuple(options.only), options.every)
        if options.folder
        else map(rendered_photo, range(options.first, options.first + options.renders, options.every))
    )
    results = [
        judge(copy, kind, step)
        for photo in photos
        for kind, step, copy in degraded_copies(
            photo.resized(min(1, options.disc_px / photo.disc_px)), options.kinds, options.seed
        )
    ]
    if not results:
        parser.error("No labelled photo was chosen.")
    print(report(results))
    return int(any(result.outcome == "silent" for result in results))


if __name__ == "__main__":
    sys.exit(main())
