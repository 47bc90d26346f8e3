"""Count misnamed and merged sides on renders under five lights: `python -m benchmarks.accuracy.colours`.

The board is found once in each render, and the discs are measured again under each light. Discs that are not
found are left out, so the figures are of colour alone. A picture is `silent` when it is wrong with no doubt,
and its doubt is `needless` when it is right.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, length

from benchmarks.accuracy.scenes import FIRST_SEED, SceneKind, scene_of
from benchmarks.robustness.degradation import GAMMA, LINEAR_LEVELS
from benchmarks.robustness.labelled_photos import is_fair_name
from training.render import paints
from training.render.renderer import as_jpeg, render
from training.render.scene import Scene
from vision_scorer import NoBoardError
from vision_scorer.discs.lighting import BoardLight
from vision_scorer.discs.measurement import measure_discs
from vision_scorer.discs.sides import sort_into_sides
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.photo import analyse_photo
from vision_scorer.scoring.settings import Settings

LOW_CAMERA = SceneKind((640, 400), (55, 78), (0.7, 0.85), False, 75, side_counts=(2,), degradation=(0, 0.4))
OVERHEAD = replace(LOW_CAMERA, size_px=(560, 560), tilt_deg=(0, 45))
LIGHTS = {  # gains of linear red, green and blue, after the camera's own white balance
    "daylight": (1, 1, 1),
    "warm": (1.1, 0.85, 0.5),
    "cool": (0.6, 0.8, 1.15),
    "green": (0.8, 1, 0.72),
    "dim": (0.25, 0.25, 0.25),
}
NEAR_PAIRS = [  # each side's word and paint
    {"blue": (24, 34, 78), "black": (24, 24, 26)},
    {"red": (205, 35, 35), "orange": (240, 115, 25)},
    {"natural": (232, 204, 158), "white": (240, 238, 232)},
    {"brown": (88, 54, 38), "black": (28, 26, 26)},
]
DISC_COUNTS = (1, 2, 2, 3, 3, 4, 5, 8, 12)
ONE_COLOUR_SHARE = 0.1  # of scenes, besides those in which few discs happen to be of one side
EXPOSURE_STOPS = (-0.4, 0.7)
SATURATIONS = (0.85, 1.3)
RED_CALLED_ORANGE = ("orange", "red")  # other benchmarks let this pass
OUTCOMES = ("pictures", "misnamed", "merged", "mixed up", "silent", "needless")


@dataclass(frozen=True, eq=False)
class Sample:
    """The discs that were found in one picture, with their true words."""

    light: str
    is_near_pair: bool
    words: list[str]
    face_lab: Array
    lighting: BoardLight


def colour_scene(seed: int, is_near_pair: bool, rng: Generator) -> Scene:
    """A seeded scene with few discs, two in three from a low camera."""
    scene = scene_of(seed, LOW_CAMERA if seed % 3 else OVERHEAD)
    discs = [disc for disc in scene.discs if disc.place == "surface"]
    sides = {disc.colour_word: disc.colour for disc in discs}
    if is_near_pair:
        pair = NEAR_PAIRS[rng.integers(len(NEAR_PAIRS))]
        sides = {word: paints.mix(rng, [shade]) for word, shade in pair.items()}
    count = rng.choice(DISC_COUNTS)
    words = rng.choice(list(sides), 1 if rng.random() < ONE_COLOUR_SHARE else count)
    painted = (
        replace(disc, colour_word=word, colour=sides[word])
        for disc, word in zip(discs, np.resize(words, count).tolist(), strict=False)
    )
    return replace(scene, discs=tuple(painted))


def as_snapshot(rgb: Array, gains: Array, saturation: float, quality: int) -> Array:
    """The picture under another light, as a camera that clips, saturates and compresses would save it."""
    levels = 255 * (LINEAR_LEVELS[:, None, None] * gains) ** (1 / GAMMA)
    lit = cv2.LUT(rgb, np.clip(np.rint(levels), 0, 255).astype(np.uint8))
    grey = cv2.cvtColor(cv2.cvtColor(lit, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return as_jpeg(cv2.addWeighted(lit, saturation, grey, 1 - saturation, 0), quality)


def samples(seed: int) -> Iterator[Sample]:
    """One scene's discs under each light. Every fourth scene has two near paints."""
    rng, is_near_pair = np.random.default_rng([seed, 21]), seed % 4 == 0
    scene, settings = colour_scene(seed, is_near_pair, rng), Settings.of(None, None, None)
    rgb = render(scene).rgb
    try:
        board = analyse_photo(ArrayPhoto(rgb), settings)[0].measurements.board
    except NoBoardError:
        return
    exposure, saturation = 2 ** rng.uniform(*EXPOSURE_STOPS), rng.uniform(*SATURATIONS)
    true_px = scene.viewpoint.project(np.array([disc.xy_mm for disc in scene.discs]), 0)
    for light, gains in LIGHTS.items():
        snapshot = as_snapshot(rgb, exposure * np.array(gains), saturation, LOW_CAMERA.jpeg_quality)
        measured = measure_discs(snapshot, board, settings.networks)
        apart_mm = length(board.view.to_board(true_px)[:, None] - measured.discs.xy_mm)
        found, rows = np.nonzero((apart_mm < measured.discs.radius_mm / 2) & (measured.probabilities > 0.5))
        if len(found):
            words = [scene.discs[index].colour_word for index in found]
            yield Sample(light, is_near_pair, words, measured.face_lab[rows], measured.lighting)


def outcomes(sample: Sample) -> list[str]:
    """Those of OUTCOMES that the sample's sorting has."""
    assigned = sort_into_sides(sample.face_lab, 2, lighting=sample.lighting)
    pairs = set(zip(assigned.colours, sample.words, strict=True))
    true_count, count = len(set(sample.words)), len(assigned.sides)
    in_doubt = assigned.alternatives or assigned.more_colours or assigned.other_words
    if count < true_count:
        fault = "merged"
    elif len(pairs) > true_count:
        fault = "mixed up"
    elif RED_CALLED_ORANGE in pairs or not all(is_fair_name(*pair) for pair in pairs):
        fault = "misnamed"
    else:
        return ["pictures", "needless"] if in_doubt else ["pictures"]
    return ["pictures", fault] if in_doubt else ["pictures", fault, "silent"]


def report(measured: list[Sample]) -> str:
    """A Markdown table of the outcomes by light, and by how near the two paints are."""
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for sample in measured:
        found = outcomes(sample)
        for name in (sample.light, "near paints" if sample.is_near_pair else "other paints", "all"):
            rows[name].update(found)
    lines = [f"| Scenes | {' | '.join(OUTCOMES)} |", "|---" * (len(OUTCOMES) + 1) + "|"]
    for name in (*LIGHTS, "near paints", "other paints", "all"):
        lines.append(f"| {name} | {' | '.join(str(rows[name][outcome]) for outcome in OUTCOMES)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED, help="use another range while tuning")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.scenes)
    print(report([sample for seed in seeds for sample in samples(seed)]))


if __name__ == "__main__":
    main()
