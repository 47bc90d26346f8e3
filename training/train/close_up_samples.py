"""The close-up network's labelled patches, its augmented (input, target) samples, and its loss."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, length, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.view import BoardView, Lens

from training.render import everyday
from training.render.random_scenes import peg_positions_mm, random_lighting, random_sides
from training.render.renderer import Render, as_jpeg
from training.render.scene import DiscShape, Scene, SceneDisc, Thing, Viewpoint
from training.render.solids import cast_shadow, disc_pattern, draw_solid
from training.train.scenes import recoloured, soft_spot, with_stained_faces, with_veil
from vision_scorer.discs.close_up import (
    CLOSE_UP_PX,
    PX_PER_RADIUS,
    STRETCH_PER_LEAN,
    close_up_input,
    cut_patches,
)

SLACK_PX = 2  # round a stored patch, so that it can be shifted
UNKNOWN = -1  # a target that is left out of the loss
OTHER_RADII = 0.8  # a place this far from the middle of every disc is none of them
FAINT_FLASH, STRONG_FLASH = 0.1, 0.3  # the light on a disc: between these, its colour may or may not hold
VEILED_SHARE, FAINT_VEIL, STRONG_VEIL = 0.08, 0.05, 0.2  # the same for a wide flare, in linear light
NEW_PIECE_SHARE, MAX_NEW_PIECE_LEAN = 0.5, 1.5
# How much more often than a plain disc's each kind of patch is drawn.
STACK_WEIGHT, THING_WEIGHT, MISTAKE_WEIGHT, FLASH_WEIGHT, MARK_WEIGHT = 2.0, 3.5, 4.0, 3.0, 1.5


@dataclass(frozen=True)
class Patches:
    rgb: Array  # the last is of a random place
    geometry: Array
    targets: Array  # (N, 4), in the order of `CloseUps`
    weights: Array


def flash_at(scene: Scene, xy_mm: Array) -> float:
    """The light that the scene's flashes add at the top of a disc."""
    at_px, light = scene.viewpoint.project(xy_mm, scene.shape.height_mm), 0.0
    for flash in scene.flashes:
        centre_px, sigma_px = flash.in_picture(scene)
        light += flash.peak * math.exp(-((math.dist(at_px, centre_px) / sigma_px) ** 2) / 2)
    return light


def is_stacked(disc: SceneDisc, scene: Scene) -> bool:
    """Whether it is in a stack on the surface."""
    return math.hypot(*disc.xy_mm) < OUTER_RING_MM and any(
        other.place in ("stack", "holder") and math.dist(other.xy_mm, disc.xy_mm) < scene.shape.radius_mm
        for other in scene.discs
    )


def _targets(scene: Scene, disc: SceneDisc, covered: float) -> tuple[list[float], float]:
    """The targets for a patch of this disc, and its weight."""
    if is_stacked(disc, scene) and scene.hands == ():
        covered = 0  # a tall stack counts as hiding itself
    if covered > 0.4 or not (disc.place == "surface" or is_stacked(disc, scene)):
        return [UNKNOWN] * 4, 0
    light, is_marked = flash_at(scene, np.array(disc.xy_mm)), disc.mark is not None
    washed_out = UNKNOWN if FAINT_FLASH < light < STRONG_FLASH else light > FAINT_FLASH
    if is_stacked(disc, scene):
        return [1, 1, UNKNOWN, washed_out], STACK_WEIGHT
    if light > FAINT_FLASH:
        return [1, 0, is_marked, washed_out], FLASH_WEIGHT
    return [1, 0, is_marked, 0], MARK_WEIGHT if is_marked else 1


def labelled_patches(
    scene: Scene, picture: Render, view: BoardView, camera: Camera, detected_mm: Array, rng: Generator
) -> Patches:
    """Patches of the scene's discs and things, of the disc network's mistakes, and of a few other places."""
    shape = scene.shape

    def seen_mm(xy_mm: tuple[float, float] | Array, z_mm: float) -> Array:
        return view.to_board(scene.viewpoint.project(np.array(xy_mm), z_mm))

    discs_mm = np.array([seen_mm(d.xy_mm, d.z_mm + shape.height_mm / 2) for d in scene.discs]).reshape(-1, 2)
    rows = []
    for disc, middle_mm in zip(scene.discs, discs_mm, strict=True):
        face_px = view.to_image(middle_mm + rng.normal(0, 0.4 * shape.radius_mm, (1, 12, 2)))
        rows.append((middle_mm, *_targets(scene, disc, float(sample(picture.hidden, face_px).mean()))))
    others = [(seen_mm(thing.xy_mm, thing.profile[0, 0] / 2), THING_WEIGHT) for thing in scene.things]
    others += [(seen_mm(flash.xy_mm, shape.height_mm), FLASH_WEIGHT) for flash in scene.flashes]
    others += [(xy_mm, MISTAKE_WEIGHT) for xy_mm in detected_mm if length(xy_mm) < OUTER_RING_MM + 10]
    others += [(seen_mm(hand.tip_mm[:2], hand.tip_mm[2]), 1) for hand in scene.hands]
    peg_mm = seen_mm(peg_positions_mm(scene.board)[rng.integers(8)], 8)
    others += [(xy_mm, 0.5) for xy_mm in (peg_mm, rng.normal(0, 4, 2), *rng.uniform(-230, 230, (2, 2)))]
    for xy_mm, weight in others:
        apart_mm = length((discs_mm - xy_mm) * (1, 1 / (1 + 0.2 * length(camera.lean(xy_mm)))))
        if apart_mm.min(initial=np.inf) > OTHER_RADII * shape.radius_mm:
            rows.append((xy_mm, [0, UNKNOWN, UNKNOWN, UNKNOWN], weight))
    places_mm, targets, weights = (
        np.array(part) for part in zip(*(row for row in rows if row[2]), strict=True)
    )
    places_mm = places_mm + rng.normal(0, 0.7, places_mm.shape) * (
        1,
        1 + 0.3 * math.hypot(*camera.lean(np.zeros(2))),
    )
    radius_mm = shape.radius_mm * np.exp(rng.normal(0, 0.045))
    rgb, geometry = cut_patches(picture.rgb, view, camera, places_mm, radius_mm, CLOSE_UP_PX + 2 * SLACK_PX)
    return Patches(rgb, geometry, targets.astype(np.float32), weights / weights.sum())


def _with_new_piece(bare_rgb: Array, lean: float, rng: Generator) -> tuple[Array, Array, Array]:
    """A patch, its geometry and its targets, with a new disc, stack or bottle cap drawn on bare surface.

    Whole scenes have too few stacks, and too few caps with pixels enough to show their teeth.
    """
    middle_px, size_px = (len(bare_rgb) - 1) / 2, bare_rgb.shape[:2]
    to_patch = np.array([[1, 0, middle_px], [0, 1 / (1 + STRETCH_PER_LEAN * lean), middle_px], [0, 0, 1]])
    camera = Camera(np.array([0, lean, 1]) * 1e4)
    viewpoint = Viewpoint(size_px, BoardView(to_patch, Lens.of_picture(size_px)), camera, 1e4)
    radius, lighting = PX_PER_RADIUS * rng.normal(1, 0.04), random_lighting(rng)
    piece, targets = (
        everyday.random_thing((0, 0), radius, rng, "cap"),
        [0, UNKNOWN, UNKNOWN, UNKNOWN],
    )
    pieces = [piece]
    if rng.random() < 0.72:
        height, count = radius * rng.uniform(0.47, 0.75), rng.choice([1, 2, 3], p=[0.66, 0.27, 0.07])
        shape = DiscShape(radius, height, radius * rng.uniform(0.02, 0.2), height * rng.uniform(0.1, 0.49))
        sides, kind = (
            list(random_sides(rng, 2).values()),
            rng.choice(["number", "sticker", "logo", "", "", ""]),
        )
        pieces, targets = [], [1, count > 1, bool(kind), 0]
        for level in range(count):
            paint, (x, y) = sides[int(rng.random() < 0.2)], rng.normal(0, 0.09 * radius, 2) * bool(level)
            mark = everyday.random_mark(kind, paint, rng) if kind else None
            pieces.append(Thing((x, y), shape.profile_at(level * height), paint, mark))
    image, top = bare_rgb / np.float32(255), pieces[-1].profile[0, 0]
    base = rng.normal((0, lean * top * rng.uniform(0.4, 0.7 if len(pieces) > 1 else 0.6)), 0.4)
    if top > 1 and rng.random() < 0.85:
        cast_shadow(image, viewpoint, base, radius * (1 - pieces[0].corner_share), top, lighting)
    for piece in pieces:
        pattern = disc_pattern(rng, radius, rng.uniform(0, 0.04), rng.uniform(0, 0.1), 0)
        looks: dict[str, Any] = {
            "pattern": pattern,
            "mark": piece.mark,
            "corners": (piece.corners, piece.corner_share),
        }
        draw_solid(image, viewpoint, base + piece.xy_mm, piece.profile, piece.colour, lighting, **looks)
    sharpness = rng.uniform(-0.3, 0.9)
    rgb = cv2.GaussianBlur(cv2.convertScaleAbs(image, alpha=255), (0, 0), 0.55 * np.exp(-sharpness))
    return (
        as_jpeg(rgb, int(rng.uniform(80, 100))),
        np.array([lean * rng.lognormal(0, 0.12), sharpness]),
        np.array(targets, np.float32),
    )


def patch_sample(patches: Patches, rng: Generator) -> tuple[Array, Array]:
    """One of the patches as network input, and its targets."""
    index, (left, top) = (
        rng.choice(len(patches.weights), p=patches.weights),
        rng.integers(2 * SLACK_PX + 1, size=2),
    )
    rgb, geometry, targets = patches.rgb[index], patches.geometry[index], patches.targets[index].copy()
    if geometry[0] < MAX_NEW_PIECE_LEAN and not patches.targets[-1, 0] and rng.random() < NEW_PIECE_SHARE:
        rgb, geometry, targets = _with_new_piece(patches.rgb[-1], geometry[0], rng)
    if geometry[0] < 1 and targets[0] == 1 and targets[2] == 0 and rng.random() < 0.15:
        rgb, targets[2] = with_stained_faces(rgb, np.full((1, 2), len(rgb) / 2), PX_PER_RADIUS, rng), UNKNOWN
    if rng.random() < VEILED_SHARE:
        sigmas_px = np.full(2, PX_PER_RADIUS * rng.uniform(2, 6))
        light = soft_spot(len(rgb), rng.normal(len(rgb) / 2, PX_PER_RADIUS, 2), sigmas_px) * rng.uniform(
            0.03, 0.8
        )
        rgb, on_disc = with_veil(rgb, light), light[len(rgb) // 2, len(rgb) // 2]
        if targets[0] == 1 and targets[3] != 1 and on_disc > FAINT_VEIL:
            targets[3] = 1 if on_disc > STRONG_VEIL else UNKNOWN
    rgb = rgb[top : top + CLOSE_UP_PX, left : left + CLOSE_UP_PX][:, :: rng.choice([-1, 1])]
    if geometry[0] < 0.08:  # from straight above, any way is down
        rgb = np.rot90(rgb, int(rng.integers(4)))
    sharpness = geometry[1] + rng.exponential(0.25)  # a picture may have more pixels than detail
    return close_up_input(
        recoloured(np.ascontiguousarray(rgb), rng)[None], np.array([[geometry[0], sharpness]])
    )[0], targets


def close_up_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on each known target."""
    losses = functional.binary_cross_entropy_with_logits(
        outputs.float(), targets.clamp(min=0), reduction="none"
    )
    return (losses * (targets != UNKNOWN)).mean(0) @ losses.new_tensor([1, 0.7, 0.4, 0.4])
