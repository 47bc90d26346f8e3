"""The seeded scenes that accuracy is measured on."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import directions
from vision_scorer.calibration.presets import PRESETS

from training.render import paints
from training.render.random_scenes import (
    ditch_discs,
    is_free,
    random_board,
    random_lighting,
    random_sides,
    random_viewpoint,
    sunk_disc,
)
from training.render.renderer import save_photo
from training.render.scene import DiscShape, Hand, Scene, SceneBoard, SceneDisc

FIRST_SEED = 3_000_000  # training counts up from zero, and tuning from one and two million
NEAR_LINE_MM = 3.0
WIDE_LENS_K = (-0.2, -0.04)
TIP_TO_PALM_MM, HAND_HEIGHT_MM = 90.0, 20.0


@dataclass(frozen=True)
class SceneKind:
    """What a family of scenes has in common. A pair of floats is a range, sampled uniformly."""

    size_px: tuple[int, int]
    tilt_deg: tuple[float, float]
    fill: tuple[float, float]  # the share of the frame that the outer ring spans
    has_focal_length: bool  # in EXIF
    jpeg_quality: int
    preset: str = "tournament"
    wide_lens_share: float = 0.0
    side_counts: tuple[int, ...] = (2, 2, 3, 4)  # one is drawn for each scene
    degradation: tuple[float, float] = (0.0, 0.7)
    has_hand: bool = False


PHONE = SceneKind((4032, 3024), (0, 50), (0.55, 0.85), has_focal_length=True, jpeg_quality=90)
VIDEO = SceneKind(
    (1920, 1080), (50, 75), (0.35, 0.8), has_focal_length=False, jpeg_quality=80, wide_lens_share=0.2
)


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


def scene_of(seed: int, kind: SceneKind, *, sunk: bool = False) -> Scene:
    """A seeded scene of this kind, with every other disc near a line. `sunk` puts a disc in the hole."""
    rng = np.random.default_rng([seed, 20])
    board, shape = random_board(rng, kind.preset)
    lens_k = rng.uniform(*WIDE_LENS_K) * (rng.random() < kind.wide_lens_share) if kind.wide_lens_share else 0
    viewpoint = random_viewpoint(
        rng, kind.size_px, rng.uniform(*kind.tilt_deg), rng.uniform(*kind.fill), lens_k
    )
    sides = random_sides(rng, int(rng.choice(kind.side_counts)))
    if kind.preset == "crokette" and len(sides) == 2:
        sides = {word: paints.mix(rng, paints.DISC_SHADES[word]) for word in ("natural", "black")}
    words = list(sides)
    discs = [sunk_disc(rng, words[0], sides[words[0]], board, shape)] if sunk else []
    count = 2 * rng.integers(3, 9)
    while len(discs) < count:
        distance_mm = _distance_mm(rng, board, shape, near_line=len(discs) % 2 == 0)
        x, y = xy_mm = directions(rng.uniform(0, 2 * np.pi, ())) * distance_mm
        if is_free(xy_mm, discs, board, shape):
            word = words[len(discs) if len(discs) < len(sides) else rng.integers(len(sides))]
            discs.append(SceneDisc((x, y), word, sides[word]))
    hands = (_hand_over(discs[-1]),) if kind.has_hand else ()
    discs += ditch_discs(rng, sides, board, shape)
    lighting, degradation = random_lighting(rng), rng.uniform(*kind.degradation)
    return Scene(seed, viewpoint, board, shape, lighting, tuple(discs), hands, degradation=degradation)


def _hand_over(disc: SceneDisc) -> Hand:
    """A hand that reaches in from the nearest edge, with its palm above the disc."""
    angle_rad = float(np.arctan2(disc.xy_mm[1], disc.xy_mm[0]))
    x, y = disc.xy_mm - directions(np.array(angle_rad)) * TIP_TO_PALM_MM
    return Hand((x, y, HAND_HEIGHT_MM), angle_rad)


def save_jpeg(scene: Scene, kind: SceneKind, path: Path) -> None:
    """Render the scene to `path`, as this kind of camera would save it."""
    save_photo(scene, path, with_focal_length=kind.has_focal_length, quality=kind.jpeg_quality)


def benchmark_kind(seed: int) -> SceneKind:
    """For line calls, even seeds are phone photos and odd ones video frames. The presets take turns."""
    return replace(PHONE if is_phone(seed) else VIDEO, preset=preset_of(seed))


def benchmark_scene(seed: int) -> Scene:
    return scene_of(seed, benchmark_kind(seed))
