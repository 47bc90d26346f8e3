"""Training examples: top-down pictures of rendered scenes, with their labels."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, directions, even_angles, resizing, sample
from vision_scorer.calibration.view import BoardView

from training.render import paints
from training.render.board import draw_empty_board
from training.render.hall import as_broadcast
from training.render.match_play import (
    draw_lamp_reflection,
    random_match_scene,
    render_match_play,
)
from training.render.random_scenes import is_free, random_lighting, random_scene, random_sides, sunk_disc
from training.render.renderer import add_camera_effects, as_jpeg, draw_objects, render
from training.render.scene import Scene, SceneDisc, Viewpoint
from vision_scorer.discs.top_down import BOARD_GRID, HOLE_GRID, facing, rectify

HOLES_PER_BOARD = 6  # the board is the slow part of a small picture, so each is used several times


@dataclass(frozen=True)
class BoardExample:
    rgb: Array
    hidden: Array  # 8-bit: what hands and captions cover
    camera: Camera
    discs_mm: Array  # (N, 2): where the middle of each disc is seen, in top-down axes
    ignored_mm: Array  # (M, 2): discs that are left out of the loss
    radius_mm: float


@dataclass(frozen=True)
class HoleExample:
    rgb: Array
    camera: Camera
    sunk: bool
    hole_mm: Array  # x, y and radius


def _is_match_play(seed: int) -> bool:
    """Every other scene is of a match in play, and the rest are of any board."""
    return seed % 2 == 1


def _as_calibrated(viewpoint: Viewpoint, rng: Generator) -> tuple[BoardView, Camera]:
    """The view and camera, with the errors that a real calibration has."""
    shift = np.eye(3)
    shift[:2, 2] = rng.normal(0, 0.4, 2)
    position_mm = viewpoint.camera.position_mm * np.exp(rng.normal(0, 0.2)) + (*rng.normal(0, 35, 2), 0)
    return BoardView(viewpoint.view.board_to_image @ shift, viewpoint.view.lens), Camera(position_mm)


def _compressed(rgb: Array, rng: Generator) -> Array:
    return as_jpeg(rgb, int(rng.uniform(35, 98))) if rng.random() < 0.8 else rgb


def board_example(seed: int) -> BoardExample:
    """The disc network's example for the scene of this seed."""
    scene = random_match_scene(seed) if _is_match_play(seed) else random_scene(seed)
    picture = render_match_play(scene) if _is_match_play(seed) else render(scene)
    viewpoint, shape, rng = scene.viewpoint, scene.shape, np.random.default_rng([seed, 9])
    view, camera = _as_calibrated(viewpoint, rng)
    wanted, ignored = [], []
    for disc in scene.discs:
        xy_mm, middle_mm = np.array(disc.xy_mm), disc.z_mm + shape.height_mm / 2
        face_px = viewpoint.project(xy_mm + directions(even_angles(8)) * shape.radius_mm * 0.7, middle_mm)
        covered = sample(picture.hidden, face_px[None]).mean()
        seen_mm = view.to_board(viewpoint.project(xy_mm, middle_mm)) @ facing(camera)
        if disc.place == "surface" and covered < 0.45:
            wanted.append(seen_mm)
        elif disc.place in ("ditch", "fingers") or (disc.place == "surface" and covered < 0.9):
            ignored.append(seen_mm)
    return BoardExample(
        rectify(_compressed(picture.rgb, rng), view, camera, BOARD_GRID),
        rectify((picture.hidden * 255).astype(np.uint8), view, camera, BOARD_GRID),
        camera,
        np.array(wanted).reshape(-1, 2),
        np.array(ignored).reshape(-1, 2),
        shape.radius_mm,
    )


def _with_new_hole(scene: Scene, rng: Generator) -> Scene:
    """The same board with another hole, light and discs; the hole's floor is often a disc's colour."""
    shape, sides = scene.shape, list(random_sides(rng, 2).items())
    floors = [*[scene.board.surface] * 2, sides[0][1], paints.random_paint(rng), paints.random_paint(rng)]
    x, y = rng.normal(0, 1.2, 2)
    board = replace(
        scene.board,
        hole_floor=floors[rng.integers(len(floors))],
        hole_xy_mm=(x, y),
        hole_radius_mm=shape.radius_mm * rng.uniform(1.06, 1.22),
        hole_depth_mm=shape.height_mm * rng.uniform(0.4, 0.85),
    )
    discs = [sunk_disc(rng, *sides[0], board, shape)] if rng.random() < 0.4 else []
    for _ in range(rng.poisson(1.1)):
        x, y = xy_mm = directions(rng.uniform(0, 2 * np.pi, ())) * shape.radius_mm * rng.uniform(0.5, 3.5)
        if is_free(xy_mm, discs, board, shape):
            discs.append(SceneDisc((x, y), *sides[rng.integers(2)]))
    seed = int(rng.integers(2**40))
    return replace(scene, seed=seed, board=board, discs=tuple(discs), lighting=random_lighting(rng))


def hole_examples(seed: int) -> list[HoleExample]:
    """The hole network's examples for the scene of this seed."""
    scene = random_match_scene(seed) if _is_match_play(seed) else random_scene(seed)
    rng = np.random.default_rng([seed, 10])
    zoom = float(np.exp(rng.uniform(-0.1, 0.9)))
    view = scene.viewpoint.view.in_picture(resizing((zoom, zoom)))
    corners_px = view.to_image(directions(even_angles(8)) * HOLE_GRID.size_px * HOLE_GRID.mm_per_px * 0.75)
    width, height = (np.ptp(corners_px, axis=0) + 12).astype(int).tolist()
    view = view.in_picture(resizing((1, 1), tuple(6 - corners_px.min(axis=0))))
    viewpoint = Viewpoint((width, height), view, scene.viewpoint.camera, scene.viewpoint.focal_px * zoom)
    scene = replace(scene, viewpoint=viewpoint, discs=(), hands=(), holders_mm=())
    empty, examples = draw_empty_board(scene, rng), []
    for _ in range(HOLES_PER_BOARD):
        variant, image = _with_new_hole(scene, rng), empty.copy()
        if rng.random() < 0.06:
            draw_lamp_reflection(image, variant, rng.normal(0, 30, 2), rng)
        draw_objects(image, variant, rng)
        rgb = add_camera_effects(image, rng.random() * 0.8, rng)
        rgb = as_broadcast(rgb, rng) if _is_match_play(seed) else _compressed(rgb, rng)
        view, camera = _as_calibrated(viewpoint, rng)
        centre_mm = view.to_board(viewpoint.view.to_image(np.array(variant.board.hole_xy_mm))) @ facing(
            camera
        )
        sunk = any(disc.place == "hole" for disc in variant.discs)
        hole_mm = np.array([*centre_mm, variant.board.hole_radius_mm])
        examples.append(HoleExample(rectify(rgb, view, camera, HOLE_GRID), camera, sunk, hole_mm))
    return examples


def recoloured(rgb: Array, rng: Generator) -> Array:
    """The picture with random gamma, white balance and saturation, and sometimes in grey."""
    saturation = 0.0 if rng.random() < 0.06 else np.exp(rng.normal(0, 0.3))
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    mixing = mixing * np.exp(rng.normal(0, 0.07 * bool(saturation), (3, 1)) + rng.normal(0, 0.12))
    if rng.random() < 0.1:
        mixing = mixing[rng.permutation(3)]
    black = rng.normal(0.01, 0.04)
    lookup = 255 * np.clip((np.arange(256) / 255 - black) / (1 - black), 0, 1) ** np.exp(rng.normal(0, 0.22))
    return cv2.LUT(cv2.transform(rgb, mixing), lookup.astype(np.uint8))
