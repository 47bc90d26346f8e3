"""Old and home-made boards: other proportions, extra rings, paint and ornaments, screws and cut edges."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import clutter, paints, textures
from training.render.random_scenes import is_free
from training.render.scene import Scene, SceneBoard
from training.render.solids import blend

INNER_SHARES, MIDDLE_SHARES = (0.24, 0.46), (0.54, 0.8)  # of the outer ring
NARROWEST_ZONE = 0.18  # of the outer ring, so that a disc fits between two rings


def on_home_made_board(scene: Scene, rng: Generator) -> Scene:
    """The scene on a board with random departures from the tournament's, and the discs that fit on it."""
    board = scene.board
    if rng.random() < 0.7:
        inner = rng.uniform(*INNER_SHARES)
        middle = rng.uniform(max(MIDDLE_SHARES[0], inner + NARROWEST_ZONE), MIDDLE_SHARES[1])
        board = replace(board, rings_mm=(inner * OUTER_RING_MM, middle * OUTER_RING_MM, OUTER_RING_MM))
    zones = [paints.random_wood(rng) if rng.random() < 0.4 else paints.random_paint(rng) for _ in range(2)]
    board = replace(
        board,
        line_mm=rng.triangular(0.9, 2, 5.5),
        surface_mm=OUTER_RING_MM + rng.triangular(3, 22, 60),
        ditch_mm=rng.uniform(35, 85),
        rim_height_mm=rng.uniform(3, 28),
        zones=(zones[0], zones[1], zones[rng.integers(2)])[: rng.integers(1, 4) * (rng.random() < 0.4)],
        ornaments=int(rng.choice(4, p=[0.45, 0.25, 0.2, 0.1])),
        rim_sides=int(rng.choice([0, 4, 8], p=[0.25, 0.2, 0.55])),
        has_screws=rng.random() < 0.45,
    )
    if rng.random() < 0.4:
        board = replace(board, extra_rings_mm=_extra_rings_mm(board, rng))
    if rng.random() < 0.15:  # a travel board
        board = replace(
            board,
            cut_mm=OUTER_RING_MM * rng.uniform(0.84, 1),
            rim_sides=int(rng.choice([4, 4, 8])),
            surface_mm=rng.choice([board.surface_mm, 2 * OUTER_RING_MM]),
            ditch_mm=rng.choice([0, 30]) * rng.random(),
        )
    reach_mm = min(board.surface_mm, board.cut_mm) - 4
    discs = tuple(
        disc
        for disc in scene.discs
        if disc.place == "hole"
        or (disc.place != "surface" and board.cut_mm > OUTER_RING_MM)
        or (np.hypot(*disc.xy_mm) < reach_mm and is_free(np.array(disc.xy_mm), [], board, scene.shape))
    )
    return replace(scene, board=board, discs=discs)


def _extra_rings_mm(board: SceneBoard, rng: Generator) -> tuple[float, ...]:
    """A ring round the hole, one past the outer line, one between two others, or a twin of each."""
    inner, middle, outer = board.rings_mm
    choices = [
        (rng.uniform(board.hole_radius_mm + 8, 0.7 * inner),),
        (rng.uniform(outer + 3, board.surface_mm),),
        (inner + (middle - inner) * rng.uniform(0.3, 0.55),),
        (middle + (outer - middle) * rng.uniform(0.45, 0.7),),
        tuple(np.add(board.rings_mm, board.line_mm + rng.uniform(2, 5)).tolist()),
    ]
    return choices[rng.choice(len(choices), p=[0.36, 0.3, 0.12, 0.12, 0.1])]


def decorate(texture: Array, board: SceneBoard, rng: Generator) -> None:
    """Paint the board's ornaments onto the texture of its surface."""
    for _ in range(board.ornaments):
        mask = np.zeros(texture.shape[:2], np.uint8)
        [_scrolls, _scrolls, _spokes, _rosette, _lettering, _picture][rng.integers(6)](mask, board, rng)
        colour = board.paint if rng.random() < 0.4 else clutter.any_colour(rng)
        blend(texture, colour, cv2.GaussianBlur(mask, (0, 0), 0.6) * np.float32(rng.uniform(0.35, 1) / 255))


def _to_px(mask: Array, xy_mm: Array) -> Array:
    return ((xy_mm / textures.TEXTURE_RADIUS_MM + 1) * len(mask) / 2).astype(np.int32)


def _scrolls(mask: Array, board: SceneBoard, rng: Generator) -> None:
    """Wavy lines, leaves and dots along the spokes."""
    along_mm = np.linspace(rng.uniform(20, board.rings_mm[1]), rng.uniform(240, OUTER_RING_MM), 80)
    across_mm = rng.uniform(5, 24) * np.sin(along_mm / rng.uniform(8, 30) + rng.uniform(0, 7))
    is_filled, width_px = rng.random() < 0.25, max(1, round(len(mask) * rng.uniform(0.001, 0.006)))
    for x, y in directions(even_angles(int(rng.choice([4, 4, 8]))) + board.turn_rad + np.pi / 4):
        lines = [
            _to_px(mask, np.outer(along_mm, (x, y)) + np.outer(across_mm, (-s * y, s * x))) for s in (1, -1)
        ]
        cv2.polylines(mask, lines, False, (255,), width_px)
        if is_filled:
            cv2.fillPoly(mask, lines, (255,))


def _spokes(mask: Array, board: SceneBoard, rng: Generator) -> None:
    """Bold lines from the hole to the outer ring."""
    width_px = max(1, round(board.line_mm * len(mask) / 2 / textures.TEXTURE_RADIUS_MM))
    for heading in directions(even_angles(int(rng.choice([4, 4, 8]))) + board.turn_rad + np.pi / 4):
        cv2.polylines(mask, [_to_px(mask, np.outer((0, OUTER_RING_MM), heading))], False, (255,), width_px)


def _rosette(mask: Array, board: SceneBoard, rng: Generator) -> None:
    """A star or a flower about the hole."""
    points, angles = int(rng.choice([4, 6, 8, 12, 16])), even_angles(192)
    wave = np.abs(np.sin((angles - board.turn_rad) * points / 2))
    petals = wave if rng.random() < 0.5 else 1 - wave
    outline_mm = directions(angles) * rng.uniform(60, 280) * (1 - rng.uniform(0.3, 0.8) * petals)[:, None]
    if rng.random() < 0.5:
        cv2.fillPoly(mask, [_to_px(mask, outline_mm)], (255,))
    cv2.polylines(mask, [_to_px(mask, outline_mm)], True, (255,), len(mask) // 300)


def _lettering(mask: Array, board: SceneBoard, rng: Generator) -> None:
    """A name that follows the rings."""
    radius_mm, height_mm = rng.uniform(board.rings_mm[0] + 25, 280), rng.uniform(14, 42)
    height_px, ink = (
        height_mm * len(mask) / 2 / textures.TEXTURE_RADIUS_MM,
        np.zeros((*mask.shape, 3), np.float32),
    )
    for angle in rng.uniform(0, 7) + np.arange(rng.integers(4, 22)) * height_mm / radius_mm:
        letter = textures.text_mask(str(rng.choice(textures.LETTERS)), height_px, 4, np.pi / 2 - angle)
        textures.paint_mask(ink, letter, _to_px(mask, directions(np.array(angle)) * radius_mm), (1, 1, 1))
    mask[:] = ink[..., 0] * 255


def _picture(mask: Array, _: SceneBoard, rng: Generator) -> None:
    """Free shapes, or only their outlines, as in a painted scene or a map."""
    cells = rng.integers(5, 26)
    noise = textures.smooth_noise(rng, (len(mask), len(mask)), (cells, cells)) - rng.uniform(0.3, 1.3)
    mask[:] = 255 * (noise > 0 if rng.random() < 0.6 else np.abs(noise) < 0.08)
