"""Each network's augmented (input, target) samples, and its loss."""

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from vision_scorer.calibration.geometry import Array

from training.train.examples import BoardExample, HoleExample, recoloured
from vision_scorer.discs.top_down import (
    BOARD_GRID,
    CELL_PX,
    HOLE_GRID,
    USUAL_RADIUS_MM,
    exposure,
    network_input,
)

CROP_PX = 112
CELL_MM = CELL_PX * BOARD_GRID.mm_per_px
BOARD_POINTS_MM = BOARD_GRID.points_mm()
HOLE_POINTS_MM = HOLE_GRID.points_mm()
# Cells this near a disc's centre are positives; those a little farther out are left out of the loss.
CENTRE_MM = 0.75 * CELL_MM
MARKED_SHARE, MAX_MARKED_TILT_DEG = 0.25, 55  # from lower down, a face is not where the middle of its disc is


def nearest_mm(points_mm: Array, places_mm: Array) -> tuple[Array, Array]:
    """For a grid of points (H, W, 2), the offset to the nearest of `places_mm` (N, 2), and its length."""
    points = points_mm.view(np.complex64)[..., 0]
    places = np.append(places_mm @ (1, 1j), 1e4).astype(np.complex64)
    offsets = places[np.abs(points[..., None] - places).argmin(axis=-1)] - points
    return np.stack([offsets.real, offsets.imag], axis=-1), np.abs(offsets)


def _with_marked_faces(rgb: Array, centres_px: Array, radius_px: float, rng: Generator) -> Array:
    """The picture with blotches on most discs, as a knot, a stain or a maker's stamp leaves."""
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
    if example.camera.tilt_deg < MAX_MARKED_TILT_DEG and rng.random() < MARKED_SHARE:
        centres_px = BOARD_GRID.to_px(example.discs_mm * (mirror, 1)) - (left, top)
        patch = _with_marked_faces(patch, centres_px, example.radius_mm / BOARD_GRID.mm_per_px, rng)
    patch = recoloured(patch, rng)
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


def hole_sample(example: HoleExample, rng: Generator) -> tuple[Array, Array]:
    """The hole as network input, and its targets: sunk, x, y and log radius."""
    mirror = rng.choice([-1, 1])
    rgb = recoloured(cv2.flip(example.rgb, 1) if mirror < 0 else example.rgb, rng)
    x, y, radius_mm = example.hole_mm
    targets = np.array([example.sunk, x * mirror, y, np.log(radius_mm / USUAL_RADIUS_MM)], np.float32)
    return network_input(rgb, exposure(rgb), HOLE_POINTS_MM, example.camera), targets


def hole_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on whether a disc is sunk, plus smooth L1 on the hole's position and radius."""
    outputs = outputs.float()
    errors = functional.smooth_l1_loss(outputs[:, 1:], targets[:, 1:], reduction="none", beta=0.02).mean(0)
    sunk = functional.binary_cross_entropy_with_logits(outputs[:, 0], targets[:, 0])
    return sunk + errors @ errors.new_tensor([0.1, 0.1, 3.0])
