"""The disc network's examples, its augmented (input, target) samples, and its loss."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, directions, even_angles, sample

from training.render.match_play import render_match_play
from training.render.renderer import render
from training.train.close_up_samples import Patches, flash_at, is_stacked, labelled_patches, patch_sample
from training.train.scenes import (
    as_calibrated,
    as_snapshot,
    everyday_scene,
    is_match_play,
    recoloured,
    soft_spot,
    with_stained_faces,
    with_veil,
)
from vision_scorer.discs.detector import detect_discs
from vision_scorer.discs.top_down import (
    BOARD_GRID,
    CELL_PX,
    USUAL_RADIUS_MM,
    exposure,
    facing,
    network_input,
    rectify,
)
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS

CROP_PX = 112
CELL_MM = CELL_PX * BOARD_GRID.mm_per_px
BOARD_POINTS_MM = BOARD_GRID.points_mm()
# Cells this near a disc's centre are positives; those a little farther out are left out of the loss.
CENTRE_MM = 0.75 * CELL_MM
STAINED_SHARE, MAX_STAINED_TILT_DEG = (
    0.25,
    55,
)  # from lower down, a face is not where the middle of its disc is
BURNT_OUT_FLASH = 1.2  # this much light leaves nothing of a disc to see


@dataclass(frozen=True)
class BoardExample:
    rgb: Array
    hidden: Array  # 8-bit: what hands and captions cover
    camera: Camera
    discs_mm: Array  # (N, 2): where the middle of each disc is seen, in top-down axes
    ignored_mm: Array  # (M, 2): what is left out of the loss
    radius_mm: float
    close_ups: Patches  # of the same picture, with the shipped disc network's mistakes


def board_example(seed: int) -> BoardExample:
    """The example for the scene of this seed. Stacks and bottle caps are left to the close-up network."""
    scene, rng = everyday_scene(seed), np.random.default_rng([seed, 9])
    picture = render_match_play(scene) if is_match_play(seed) else render(scene)
    picture = replace(picture, rgb=as_snapshot(picture.rgb, rng))
    viewpoint, shape = scene.viewpoint, scene.shape
    view, camera = as_calibrated(viewpoint, rng)
    wanted, ignored = [], []
    for disc in scene.discs:
        xy_mm, middle_mm = np.array(disc.xy_mm), disc.z_mm + shape.height_mm / 2
        face_px = viewpoint.project(xy_mm + directions(even_angles(8)) * shape.radius_mm * 0.7, middle_mm)
        covered = sample(picture.hidden, face_px[None]).mean()
        seen_mm = view.to_board(viewpoint.project(xy_mm, middle_mm))
        is_plain = not is_stacked(disc, scene) and flash_at(scene, xy_mm) < BURNT_OUT_FLASH
        if disc.place == "surface" and covered < 0.45 and is_plain:
            wanted.append(seen_mm)
        elif disc.place in ("ditch", "fingers", "stack") or (disc.place == "surface" and covered < 0.9):
            ignored.append(seen_mm)
    ignored += [np.array(thing.xy_mm) for thing in scene.things if thing.corners > 4]
    rgb = rectify(picture.rgb, view, camera, BOARD_GRID)
    return BoardExample(
        rgb,
        rectify((picture.hidden * 255).astype(np.uint8), view, camera, BOARD_GRID),
        camera,
        np.array(wanted).reshape(-1, 2) @ facing(camera),
        np.array(ignored).reshape(-1, 2) @ facing(camera),
        shape.radius_mm,
        labelled_patches(
            scene, picture, view, camera, detect_discs(rgb, camera, SHIPPED_NETWORKS.discs).seen_mm, rng
        ),
    )


def nearest_mm(points_mm: Array, places_mm: Array) -> tuple[Array, Array]:
    """For a grid of points (H, W, 2), the offset to the nearest of `places_mm` (N, 2), and its length."""
    points = points_mm.view(np.complex64)[..., 0]
    places = np.append(places_mm @ (1, 1j), 1e4).astype(np.complex64)
    offsets = places[np.abs(points[..., None] - places).argmin(axis=-1)] - points
    return np.stack([offsets.real, offsets.imag], axis=-1), np.abs(offsets)


def _with_stray_light(rgb: Array, camera: Camera, rng: Generator) -> Array:
    """The crop with a flare now and then, or from low down, the dark streak of someone's reflection."""
    stretch = np.array([1, 1 / np.cos(np.radians(camera.tilt_deg))])
    spot = soft_spot(CROP_PX, rng.uniform(0, CROP_PX, 2), rng.uniform(12, 40) * stretch)
    if rng.random() < 0.1:
        return with_veil(rgb, spot * rng.uniform(0.1, 0.8))
    if camera.tilt_deg > MAX_STAINED_TILT_DEG and rng.random() < 0.2:
        streak = np.clip((spot - 0.4) * rng.uniform(2, 10), 0, 1)[..., None]
        return (rgb * (1 - streak * rng.uniform(0.05, 0.25) * rng.uniform(0.6, 1.4, 3))).astype(np.uint8)
    return rgb


def close_up_sample(example: BoardExample, rng: Generator) -> tuple[Array, Array]:
    return patch_sample(example.close_ups, rng)


def disc_sample(example: BoardExample, rng: Generator) -> tuple[Array, Array]:
    """A random crop as network input, and its targets: centre, x, y, log radius, hidden and loss mask."""
    mirror = rng.choice([-1, 1])
    rgb, hidden = (cv2.flip(p, 1) if mirror < 0 else p for p in (example.rgb, example.hidden))
    middle_px = BOARD_GRID.size_px / 2 + (
        rng.normal(0, 22, 2) if rng.random() < 0.25 else rng.uniform(-135, 135, 2)
    )
    left, top = np.clip(middle_px - CROP_PX / 2, 0, BOARD_GRID.size_px - CROP_PX).astype(int)
    crop = np.s_[top : top + CROP_PX, left : left + CROP_PX]
    patch = rgb[crop]
    if example.camera.tilt_deg < MAX_STAINED_TILT_DEG and rng.random() < STAINED_SHARE:
        centres_px = BOARD_GRID.to_px(example.discs_mm * (mirror, 1)) - (left, top)
        patch = with_stained_faces(patch, centres_px, example.radius_mm / BOARD_GRID.mm_per_px, rng)
    patch = recoloured(_with_stray_light(patch, example.camera, rng), rng)
    level = exposure(rgb) + exposure(patch) - exposure(rgb[crop]) + rng.normal(0, 0.1)
    cells = (CROP_PX // CELL_PX,) * 2
    cells_mm = cv2.resize(BOARD_POINTS_MM[crop], cells, interpolation=cv2.INTER_AREA)
    offset_mm, distance_mm = nearest_mm(cells_mm, example.discs_mm * (mirror, 1))
    _, ignored_mm = nearest_mm(cells_mm, example.ignored_mm * (mirror, 1))
    centre = distance_mm < CENTRE_MM
    targets = [
        centre,
        *(np.clip(offset_mm, -99, 99) / CELL_MM).transpose(2, 0, 1),
        np.full(cells, np.log(example.radius_mm / USUAL_RADIUS_MM)),
        cv2.resize(hidden[crop], cells, interpolation=cv2.INTER_AREA) / 255,
        centre | ((distance_mm > 1.6 * CENTRE_MM) & (ignored_mm > example.radius_mm)),
    ]
    return network_input(patch, level, BOARD_POINTS_MM[crop], example.camera), np.array(targets, np.float32)


def disc_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on centres and hidden cells, plus smooth L1 on offsets and radii near a centre."""
    centre, counted = targets[:, 0], targets[:, 5]
    near = (targets[:, 1:3].square().sum(1) < 1.2**2).float()
    centre_losses = functional.binary_cross_entropy_with_logits(outputs[:, 0], centre, reduction="none")
    places = functional.smooth_l1_loss(outputs[:, 1:3], targets[:, 1:3], reduction="none", beta=0.05).sum(1)
    sizes = functional.smooth_l1_loss(outputs[:, 3], targets[:, 3], reduction="none", beta=0.02)
    hidden = functional.binary_cross_entropy_with_logits(outputs[:, 4], targets[:, 4])
    discs = (centre_losses * counted).sum() + (near * (0.4 * places + 0.8 * sizes)).sum()
    return discs / (5 * len(outputs)) + 6 * hidden
