"""The rendered scenes that line calls are proven on."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from calibration.presets import PRESETS
from calibration.view import directions
from training.render import paints
from training.render.random_scenes import (
    ditch_discs,
    is_free,
    random_board,
    random_lighting,
    random_sides,
    random_viewpoint,
)
from training.render.renderer import save_photo
from training.render.scene import DiscShape, Scene, SceneBoard, SceneDisc

FIRST_SEED = 3_000_000  # training counts up from zero, and tuning from one and two million
PHONE_PX, VIDEO_PX = (4032, 3024), (1920, 1080)
PHONE_TILT_DEG, VIDEO_TILT_DEG = (0, 50), (50, 75)
NEAR_LINE_MM = 3.0


def preset_of(seed: int) -> str:
    return list(PRESETS)[seed // 2 % len(PRESETS)]


def is_phone(seed: int) -> bool:
    return seed % 2 == 0


def gaps_mm(distance_mm: float, board: SceneBoard, shape: DiscShape) -> np.ndarray:
    """The real gap from a disc's outline to each line, negative where it covers paint."""
    return (
        np.abs(distance_mm - np.array(board.rings_mm)) - shape.radius_mm - board.line_mm / 2
    ) * board.true_scale


def _distance_mm(rng: Generator, board: SceneBoard, shape: DiscShape, near_line: bool) -> float:
    if near_line:  # mostly inside a line, where the call decides the value
        ring, side = (int(rng.integers(3)), -1) if rng.random() < 0.8 else (int(rng.integers(2)), 1)
        gap_mm = rng.uniform(-NEAR_LINE_MM, NEAR_LINE_MM) / board.true_scale
        return board.rings_mm[ring] + side * (shape.radius_mm + board.line_mm / 2 + gap_mm)
    while True:
        distance_mm = board.rings_mm[2] * rng.random() ** 0.6
        if abs(gaps_mm(distance_mm, board, shape).min()) > NEAR_LINE_MM:
            return distance_mm


def benchmark_scene(seed: int) -> Scene:
    """Even seeds are phone photos and odd ones video frames, a fifth of those through a wide lens."""
    rng = np.random.default_rng([seed, 20])
    board, shape = random_board(rng, preset_of(seed))
    if is_phone(seed):
        viewpoint = random_viewpoint(rng, PHONE_PX, rng.uniform(*PHONE_TILT_DEG), rng.uniform(0.55, 0.85))
    else:
        lens_k = rng.uniform(-0.2, -0.04) * (rng.random() < 0.2)
        viewpoint = random_viewpoint(
            rng, VIDEO_PX, rng.uniform(*VIDEO_TILT_DEG), rng.uniform(0.35, 0.8), lens_k
        )
    sides = random_sides(rng, int(rng.choice([2, 2, 3, 4])))
    if preset_of(seed) == "crokette" and len(sides) == 2:
        sides = {word: paints.mix(rng, paints.DISC_SHADES[word]) for word in ("natural", "black")}
    discs: list[SceneDisc] = []
    count = 2 * rng.integers(3, 9)
    while len(discs) < count:
        distance_mm = _distance_mm(rng, board, shape, near_line=len(discs) % 2 == 0)
        x, y = xy_mm = directions(rng.uniform(0, 2 * np.pi, ())) * distance_mm
        if is_free(xy_mm, discs, board, shape):
            word = list(sides)[len(discs) if len(discs) < len(sides) else rng.integers(len(sides))]
            discs.append(SceneDisc((x, y), word, sides[word]))
    discs += ditch_discs(rng, sides, board, shape)
    return Scene(
        seed, viewpoint, board, shape, random_lighting(rng), tuple(discs), degradation=rng.uniform(0, 0.7)
    )


def photo_of(seed: int, folder: Path) -> Path:
    """The scene's JPEG, rendered unless the folder has it already."""
    path = folder / f"{seed}.jpg"
    if not path.exists():
        save_photo(
            benchmark_scene(seed),
            path,
            with_focal_length=is_phone(seed),
            quality=90 if is_phone(seed) else 80,
        )
    return path
