"""Whether the scorer is as sure as it is right: `python -m benchmarks.accuracy.doubts`.

Renders with hands, marked discs, things on the board and flashes are scored. Each answer is put in a bin by
how sure it was. The exit status is 1 if a bin is right less often than it claims, beyond chance.
"""

import argparse
import math
import sys
from collections.abc import Iterator

import numpy as np
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render.match_play import render_match_play
from training.render.renderer import render
from training.render.scene import Scene
from training.train.scenes import everyday_scene, is_match_play
from vision_scorer import NoBoardError
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.photo import analyse_photo
from vision_scorer.scoring.scored_position import ScoredPosition
from vision_scorer.scoring.settings import Settings

FIRST_SEED = 6_000_000
BIN_EDGES = (0.5, 0.7, 0.85, 0.95, 0.99, 1.0)
MATCH_RADII = 1.0  # a candidate this near a disc is that disc
CHANCE_SIGMAS = 3


def scored_scenes(seeds: range) -> Iterator[tuple[Scene, ScoredPosition]]:
    """Each scene whose board is found, and its score with the number of sides given."""
    for seed in seeds:
        scene = everyday_scene(seed)
        rgb = (render_match_play(scene) if is_match_play(seed) else render(scene)).rgb
        sides = int(np.clip(len({disc.colour_word for disc in scene.discs}), 2, 4))
        try:
            yield scene, analyse_photo(ArrayPhoto(rgb), Settings.of(None, None, sides))[0]
        except NoBoardError:
            continue


def true_discs(scene: Scene, scored: ScoredPosition) -> Array:
    """For each candidate, the index of the scene's disc that it is, or -1."""
    seen_mm = scored.measurements.board.camera.seen_at(scored.measurements.discs.xy_mm, 0)
    found_mm = scene.viewpoint.view.to_board(scored.view.to_image(seen_mm))
    camera = scene.viewpoint.camera
    true_mm = np.array([*(camera.seen_at(np.array(disc.xy_mm), disc.z_mm) for disc in scene.discs), (1e4, 0)])
    apart_mm = length(found_mm[:, None] - true_mm)
    return np.where(apart_mm.min(axis=1) < MATCH_RADII * scene.shape.radius_mm, apart_mm.argmin(axis=1), -1)


def answers(scene: Scene, scored: ScoredPosition) -> Iterator[tuple[str, float, bool]]:
    """The question, the probability given to yes, and the truth, for each answer that a tally depends on."""
    measurements, indices = scored.measurements, true_discs(scene, scored)
    scores = length(measurements.discs.xy_mm) < OUTER_RING_MM - measurements.discs.radius_mm
    for log_odds, index in zip(measurements.log_odds[scores], indices[scores], strict=True):
        if index < 0 or scene.discs[index].place == "surface":
            yield "Is it a disc?", 1 / (1 + math.exp(-log_odds)), index >= 0
    is_sunk = any(disc.place == "hole" for disc in scene.discs)
    yield "Is one in the hole?", 1 / (1 + math.exp(-scored.position.sunk_log_odds)), is_sunk


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.scenes)
    rows = [row for scene, scored in scored_scenes(seeds) for row in answers(scene, scored)]
    print("| Question | Answers | Claimed | Right |\n|---|---|---|---|")
    is_too_sure = False
    for question in dict.fromkeys(row[0] for row in rows):
        yes, truth = np.array([row[1:] for row in rows if row[0] == question]).T
        claimed, right = np.maximum(yes, 1 - yes), (yes > 0.5) == truth
        bins = np.digitize(claimed, BIN_EDGES[1:-1])
        for chosen in (bins == number for number in np.unique(bins)):
            print(
                f"| {question} | {chosen.sum()} | {claimed[chosen].mean():.1%} | {right[chosen].mean():.1%} |"
            )
            expected = (1 - claimed[chosen]).sum()
            is_too_sure |= (~right[chosen]).sum() > expected + CHANCE_SIGMAS * math.sqrt(expected) + 1
    return int(is_too_sure)


if __name__ == "__main__":
    sys.exit(main())
