"""The scenes that the disc, close-up and hole networks learn from, and what cameras do to their pictures."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, resizing
from vision_scorer.calibration.view import BoardView

from training.render import everyday
from training.render.home_made import on_home_made_board
from training.render.match_play import random_match_scene
from training.render.random_scenes import random_scene
from training.render.renderer import as_jpeg
from training.render.scene import Scene, Viewpoint
from vision_scorer.discs.lighting import GAMMA

_LINEAR_LEVELS = (np.arange(256, dtype=np.float32) / 255) ** GAMMA


def is_match_play(seed: int) -> bool:
    """Two scenes in five are of a match in play, and the rest are of any board."""
    return seed % 5 in (1, 3)


def plain_scene(seed: int) -> Scene:
    """The scene of this seed, with nothing on its board but discs and hands."""
    if is_match_play(seed):
        return random_match_scene(seed)
    rng = np.random.default_rng([seed, 11])
    return on_home_made_board(random_scene(seed), rng) if rng.random() < 0.35 else random_scene(seed)


def everyday_scene(seed: int) -> Scene:
    """The scene of this seed, often with marked discs, other things, flashes, stacks or a leaning disc."""
    scene, rng = plain_scene(seed), np.random.default_rng([seed, 12])
    if rng.random() < 0.4 and not is_match_play(seed):  # a phone has more pixels than a broadcast
        zoom, (width, height) = rng.uniform(1.3, 1.9), scene.viewpoint.size_px
        size_px, view = (int(width * zoom), int(height * zoom)), scene.viewpoint.view
        viewpoint = replace(scene.viewpoint, size_px=size_px, view=view.in_picture(resizing((zoom, zoom))))
        scene = replace(scene, viewpoint=viewpoint)
    if rng.random() < 0.12 and scene.discs:
        first = scene.discs[0]
        clear = [disc for disc in scene.discs if np.hypot(*disc.xy_mm) > 2.7 * scene.shape.radius_mm]
        scene = replace(
            scene, discs=(*clear, everyday.leaning_disc(scene, first.colour_word, first.colour, rng))
        )
    for chance, add, most in (
        (0.3, everyday.with_stacks, 3),
        (0.4, everyday.with_things, 7),
        (0.22, everyday.with_flashes, 4),
    ):
        if rng.random() < chance:
            scene = add(scene, rng, int(rng.integers(1, most + 1)))
    return everyday.with_marks(scene, rng) if rng.random() < (0.12 if is_match_play(seed) else 0.3) else scene


def as_calibrated(viewpoint: Viewpoint, rng: Generator) -> tuple[BoardView, Camera]:
    """The view and camera, with the errors that a real calibration has."""
    shift = np.eye(3)
    shift[:2, 2] = rng.normal(0, 0.4, 2)
    position_mm = viewpoint.camera.position_mm * np.exp(rng.normal(0, 0.2)) + (*rng.normal(0, 35, 2), 0)
    return BoardView(viewpoint.view.board_to_image @ shift, viewpoint.view.lens), Camera(position_mm)


def as_snapshot(rgb: Array, rng: Generator) -> Array:
    """The picture as a phone may leave it: sharpened until edges have halos, and compressed."""
    if rng.random() < 0.25:
        amount = rng.uniform(0.4, 1.8)
        rgb = cv2.addWeighted(
            rgb, 1 + amount, cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.7, 1.8)), -amount, 0
        )
    return as_jpeg(rgb, int(rng.uniform(35, 98))) if rng.random() < 0.8 else rgb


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


def with_stained_faces(rgb: Array, centres_px: Array, radius_px: float, rng: Generator) -> Array:
    """The picture with blotches on most discs, as a knot or a stain leaves."""
    faces = np.zeros(rgb.shape[:2], np.float32)
    for x, y in centres_px[rng.random(len(centres_px)) < 0.7].round().astype(int).tolist():
        cv2.circle(faces, (x, y), round(radius_px * rng.uniform(0.5, 0.85)), (1,), cv2.FILLED)
    cells = round(len(rgb) / radius_px * rng.uniform(1, 3.5))
    noise = cv2.resize(
        rng.normal(size=(cells, cells)).astype(np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    marks = cv2.GaussianBlur(faces * (noise > rng.uniform(-0.3, 0.7)), (0, 0), 0.6)[..., None]
    ink = rgb * rng.uniform(0.3, 0.8) if rng.random() < 0.75 else rgb * 0.6 + rng.uniform(30, 100)
    return (rgb + marks * (ink - rgb)).astype(np.uint8)


def with_veil(rgb: Array, light: Array) -> Array:
    """The picture with light added over it, as a flare in the lens does. `light` is a share of white."""
    linear = cv2.LUT(rgb, _LINEAR_LEVELS) + light[..., None].astype(np.float32)
    return cv2.convertScaleAbs(cv2.pow(linear, 1 / GAMMA), alpha=255)


def soft_spot(size_px: int, centre_px: Array, sigmas_px: Array) -> Array:
    """A square picture of a Gaussian spot whose peak is 1."""
    across, down = np.exp(-(((np.arange(size_px) - centre_px[:, None]) / sigmas_px[:, None]) ** 2) / 2)
    return np.outer(down, across)
