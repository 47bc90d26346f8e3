"""The hole network's examples, its augmented (input, target) samples, and its loss."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, directions, even_angles, length, resizing

from training.render import everyday, paints, textures
from training.render.board import draw_empty_board
from training.render.hall import as_broadcast
from training.render.match_play import draw_lamp_reflection
from training.render.random_scenes import is_free, random_lighting, random_sides, sunk_disc
from training.render.renderer import add_camera_effects, draw_objects
from training.render.scene import Colour, Scene, SceneDisc, Viewpoint
from training.train.scenes import as_calibrated, as_snapshot, is_match_play, plain_scene, recoloured
from vision_scorer.discs.hole_measurement import hole_input
from vision_scorer.discs.top_down import HOLE_GRID, LOG_LEVELS, USUAL_RADIUS_MM, exposure, facing, rectify

HOLES_PER_BOARD = 3  # the board is the slow part of a small picture, so each is used several times
SWATCH_PX = 32  # a strip of the sunk disc's paint goes through the camera beside the picture, as its label
COMPARED_SHARE = 0.45  # of the samples, which also show the hole as it was when empty
SIZED_SHARE = 0.8  # and which are told the discs' size


@dataclass(frozen=True)
class HolePicture:
    rgb: Array  # on `HOLE_GRID`, with one more row of the colour that a sunk disc has
    sunk: bool
    hole_mm: Array  # x, y and radius


@dataclass(frozen=True)
class HoleExample:
    """One hole before one camera at several moments. It is empty twice, full, then full or leant in."""

    camera: Camera
    disc_radius_mm: float
    pictures: list[HolePicture]


def _with_new_hole(scene: Scene, side: Colour, rng: Generator) -> Scene:
    """The same board with another hole and light. Many floors are painted, and few walls."""
    shape, surface = scene.shape, scene.board.surface
    black, red = (paints.mix(rng, paints.DISC_SHADES[word], 0.1) for word in ("black", "red"))
    floors = [surface, black, red, side, paints.random_paint(rng), paints.random_wood(rng)]
    floor = floors[rng.choice(len(floors), p=[0.38, 0.18, 0.14, 0.08, 0.12, 0.1])]
    if scene.board.wooden and np.mean(floor) > np.mean(surface):  # nobody paints it paler than the wood
        floor = surface
    end_grain = paints.as_colour(np.array(surface) * rng.uniform(0.6, 1.1) ** np.array([0.8, 1, 1.25]))
    x, y = rng.normal(0, 1.2, 2)
    board = replace(
        scene.board,
        hole_floor=floor,
        hole_wall=floor if rng.random() < (0.2 if floor == black else 0.05) else end_grain,
        hole_varnish=rng.choice([0, 1])
        * rng.random()
        * np.sin(np.radians(scene.viewpoint.camera.tilt_deg)) ** 3,
        hole_xy_mm=(x, y),
        hole_radius_mm=shape.radius_mm * rng.uniform(1.04, 1.22),
        hole_depth_mm=shape.height_mm * rng.triangular(0.38, 0.62, 1),
    )
    return replace(scene, seed=int(rng.integers(2**40)), board=board, lighting=random_lighting(rng))


def _with_discs(scene: Scene, sides: list[tuple[str, Colour]], centre: str, rng: Generator) -> Scene:
    """The scene with discs near the hole, and one "sunk" or "leaning" in it, or "none"."""
    discs = [sunk_disc(rng, *sides[0], scene.board, scene.shape)] * (centre == "sunk")
    discs += [everyday.leaning_disc(scene, *sides[0], rng)] * (centre == "leaning")
    for _ in range(rng.poisson(0.8)):
        x, y = xy_mm = (
            directions(rng.uniform(0, 2 * np.pi, ())) * scene.shape.radius_mm * rng.uniform(0.5, 3.5)
        )
        if is_free(xy_mm, discs, scene.board, scene.shape):
            discs.append(SceneDisc((x, y), *sides[rng.integers(2)]))
    scene = replace(scene, discs=tuple(discs))
    return everyday.with_marks(scene, rng) if rng.random() < 0.1 else scene


def _photograph(empty: Array, scene: Scene, paint: Colour, is_broadcast: bool, rng: Generator) -> Array:
    """The scene and the swatch. The seed fixes the lens and the light, and `rng` adds shadows and noise."""
    fixed, image = np.random.default_rng([scene.seed, 1]), empty.copy()
    if fixed.random() < 0.06:
        draw_lamp_reflection(image, scene, fixed.normal(0, 30, 2), fixed)
    draw_objects(image, scene, np.random.default_rng([scene.seed, 2]))
    if rng.random() < 0.25:  # of an arm
        shadow = textures.smooth_noise(rng, image.shape[1::-1], (3, 2)) * rng.uniform(0.5, 3)
        image *= 1 - rng.uniform(0.1, 0.4) * np.clip(0.5 + shadow, 0, 1)[..., None]
    swatch = np.full((len(image), SWATCH_PX, 3), np.array(paint) * 0.92 + 0.03, np.float32)
    image = np.hstack([image, swatch])
    image += rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(0, 0.025)
    rgb = add_camera_effects(image, fixed.random() * 0.6, fixed)
    return as_broadcast(rgb, fixed) if is_broadcast else as_snapshot(rgb, fixed)


def hole_examples(seed: int) -> list[HoleExample]:
    """The examples for the board of this seed."""
    scene, rng = plain_scene(seed), np.random.default_rng([seed, 10])
    zoom = float(np.exp(rng.uniform(-0.3, 0.8)))
    view = scene.viewpoint.view.in_picture(resizing((zoom, zoom)))
    corners_px = view.to_image(directions(even_angles(8)) * HOLE_GRID.size_px * HOLE_GRID.mm_per_px * 0.75)
    width, height = (np.ptp(corners_px, axis=0) + 12).astype(int).tolist()
    view = view.in_picture(resizing((1, 1), tuple(6 - corners_px.min(axis=0))))
    viewpoint = Viewpoint((width, height), view, scene.viewpoint.camera, scene.viewpoint.focal_px * zoom)
    scene = replace(scene, viewpoint=viewpoint, discs=(), hands=(), holders_mm=())
    empty, examples = draw_empty_board(scene, rng), []
    for _ in range(HOLES_PER_BOARD):
        sides = list(random_sides(rng, 2).items())
        bare, camera, pictures = _with_new_hole(scene, sides[0][1], rng), as_calibrated(viewpoint, rng)[1], []
        for centre in ("none", "none", "sunk", str(rng.choice(["sunk", "leaning"]))):
            rgb = _photograph(
                empty, _with_discs(bare, sides, centre, rng), sides[0][1], is_match_play(seed), rng
            )
            view = as_calibrated(viewpoint, rng)[0]
            centre_mm = view.to_board(viewpoint.view.to_image(np.array(bare.board.hole_xy_mm))) @ facing(
                camera
            )
            swatch = np.full(
                (1, HOLE_GRID.size_px, 3), np.median(rgb[:, -SWATCH_PX // 2 :], axis=(0, 1)), np.uint8
            )
            patch = np.vstack([rectify(rgb, view, camera, HOLE_GRID), swatch])
            pictures.append(
                HolePicture(patch, centre == "sunk", np.array([*centre_mm, bare.board.hole_radius_mm]))
            )
            sides = sides[::-1] if centre == "sunk" else sides
        examples.append(HoleExample(camera, scene.shape.radius_mm, pictures))
    return examples


def _with_felt(rgb: Array, hole_mm: Array, rng: Generator) -> Array:
    """An empty hole, from above, with woven cloth on its floor and often a chipped, pale lip."""
    points_mm = HOLE_GRID.points_mm() - hole_mm[:2]
    inside_mm, noise = hole_mm[2] - length(points_mm), rng.normal(size=rgb.shape[:2])
    weave = np.sin(points_mm @ directions(rng.uniform(0, 7, ())) * rng.uniform(0.8, 2)) + 0.5 * noise
    gain = 1 + rng.uniform(0, 0.1) * weave * (inside_mm > 1.5)
    gain *= 1 - rng.uniform(0, 0.35) * np.exp(-(((inside_mm - 0.5) / 0.9) ** 2))
    lip = rng.choice([0, 70]) * rng.random() * np.exp(-(((inside_mm + 1) / 0.8) ** 2)) * (1 + 0.5 * noise)
    return np.clip(rgb * gain[..., None] + lip[..., None], 0, 255).astype(np.uint8)


def _shifted(rgb: Array, shift_px: Array, blur_px: Array) -> Array:
    moved = cv2.warpAffine(
        rgb, np.column_stack([np.eye(2), shift_px]), rgb.shape[:2], borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.GaussianBlur(moved, (0, 0), blur_px[0], sigmaY=blur_px[1]) if blur_px.min() > 0.1 else moved


def hole_sample(example: HoleExample, rng: Generator) -> tuple[Array, Array]:
    """The network's input, and its targets in the order of its outputs."""
    mirror, number = rng.choice([-1, 1]), rng.integers(len(example.pictures))
    picture, earlier = (
        example.pictures[number],
        example.pictures[1 - number if number < 2 else rng.integers(2)],
    )
    both = recoloured(np.vstack([each.rgb[:, ::mirror] for each in (picture, earlier)]), rng)
    rgb, swatch, empty_rgb, _ = np.split(both, np.cumsum([HOLE_GRID.size_px, 1, HOLE_GRID.size_px]))
    hole_mm, is_compared = picture.hole_mm * (mirror, 1, 1), rng.random() < COMPARED_SHARE
    if not is_compared and example.camera.tilt_deg < 25 and rng.random() < 0.45:
        if number < 2:
            rgb = _with_felt(rgb, hole_mm, rng)
        elif picture.sunk:  # in an even light it casts no shadow
            outside = np.clip(length(HOLE_GRID.points_mm() - hole_mm[:2]) - hole_mm[2], 0, 1)[..., None]
            rgb = (rgb * (1 - outside) + empty_rgb * outside).astype(np.uint8)
    # From low down, a pixel of blur or of error in the fit is several on the surface.
    stretch = np.array([1, 1 / np.cos(np.radians(example.camera.tilt_deg))])
    shift_px, blur_px = rng.normal(0, 0.5, 2) * stretch, stretch * rng.choice([0, 0, 1.8]) * rng.random()
    rgb, empty_rgb = (
        _shifted(rgb, shift_px, blur_px),
        _shifted(empty_rgb, shift_px + rng.normal(0, 0.6, 2), blur_px),
    )
    empty_rgb = cv2.transform(empty_rgb, np.diag(np.exp(rng.normal(0, 0.025, 3) + rng.normal(0, 0.05))))
    radius_mm = example.disc_radius_mm * rng.normal(1, 0.018) if rng.random() < SIZED_SHARE else None
    targets = [
        picture.sunk,
        *(hole_mm[:2] + shift_px * HOLE_GRID.mm_per_px),
        np.log(hole_mm[2] / USUAL_RADIUS_MM),
        *(LOG_LEVELS[swatch[0, 0]] - exposure(rgb)),
        number >= 2 and not picture.sunk,
    ]
    channels = hole_input(rgb, example.camera, radius_mm, empty_rgb if is_compared else None)
    return channels, np.array(targets, np.float32)


def hole_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on a disc's being sunk or leaning, and L1 on the hole's circle and its colour."""
    outputs = outputs.float()
    errors = (outputs - targets)[:, 1:-1]
    circle = functional.smooth_l1_loss(errors[:, :3], 0 * errors[:, :3], reduction="none", beta=0.02).mean(0)
    lightness = errors[:, 3:].mean(1, keepdim=True)  # the swatch is under another light, so hue counts more
    colour = (0.5 * lightness.abs() + (errors[:, 3:] - lightness).abs().sum(1, keepdim=True))[:, 0]
    sunk, leaning = (
        functional.binary_cross_entropy_with_logits(outputs[:, at], targets[:, at]) for at in (0, -1)
    )
    has_disc = targets[:, 0] + targets[:, -1]
    return 2 * sunk + leaning + circle @ circle.new_tensor([0.1, 0.05, 3.0]) + (colour * has_disc).mean()
