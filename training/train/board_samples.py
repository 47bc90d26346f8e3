"""The finder's and the ring network's augmented (input, target) samples, and their losses."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from vision_scorer.calibration.geometry import (
    Array,
    directions,
    even_angles,
    inside,
    length,
    resizing,
    sample,
    transform,
)
from vision_scorer.calibration.networks import (
    ANSWER_ANGLES,
    FINDER_CELL_PX,
    FINDER_PX,
    FINDER_RADIUS_PX,
    MIDDLE_GREY,
    POLAR_COLUMNS,
    POLAR_RADII_MM,
    POLAR_STEP_MM,
    WRAPPED_ROWS,
    finder_input,
    homography_of,
    polar_input,
    pose_of,
)
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.proposals import CELL_CENTRES_PX
from vision_scorer.calibration.view import BoardView, Lens

from training.render.hall import render_hall
from training.train.scenes import recoloured

CELLS = FINDER_PX // FINDER_CELL_PX
SMALLEST_RADIUS_PX = 10  # a smaller board in the finder's input is left out of its loss
MOST_HIDDEN = 0.45  # and so is one with more of its middle hidden
NEGATIVE_SHARE = 0.2
_PROBES_MM = directions(even_angles(24)) * np.tile([50, 110, 200], 8)[:, None]
_RAYS_MM = directions(ANSWER_ANGLES)[:, None] * POLAR_RADII_MM[:, None]


@dataclass(frozen=True)
class TrueBoard:
    board_to_image: Array
    rings_mm: Array
    dark_lines: bool
    hidden_share: float


@dataclass(frozen=True)
class HallExample:
    rgb: Array
    boards: tuple[TrueBoard, ...]
    decoys: tuple[Array, ...]


def hall_example(seed: int) -> HallExample:
    hall, boards = render_hall(seed), []
    for scene in hall.scenes:
        view, board = scene.viewpoint.view, scene.board
        probes_px = view.to_image(_PROBES_MM)
        hidden = np.maximum(sample(hall.hidden, probes_px[None])[0], ~inside(hall.rgb, probes_px))
        for later in hall.scenes[hall.scenes.index(scene) + 1 :]:  # a nearer board and its table cover it
            hidden = np.maximum(hidden, length(later.viewpoint.view.to_board(probes_px)) < 600)
        dark_lines = bool(np.mean(board.paint) < np.mean(board.surface))
        boards.append(
            TrueBoard(view.board_to_image, np.array(board.rings_mm), dark_lines, float(hidden.mean()))
        )
    return HallExample(hall.rgb, tuple(boards), hall.decoys)


def _finder_view(example: HallExample, rng: Generator) -> tuple[Array, Array]:
    """The picture zoomed, turned and mirrored into the finder's square, and the map onto that."""
    height, width = example.rgb.shape[:2]
    zoom = (
        FINDER_PX
        / max(width, height)
        * np.exp(rng.choice([0, rng.uniform(0, 0.7), rng.uniform(-1.3, 0)], p=[0.4, 0.35, 0.25]))
    )
    angle = rng.normal(0, 0.04) if rng.random() < 0.85 else rng.uniform(0, 2 * np.pi)
    cos, sin = directions(np.array(angle))
    linear = np.array([[cos, -sin], [sin, cos]]) * zoom * (rng.choice([-1, 1]), np.exp(rng.normal(0, 0.05)))
    shift = FINDER_PX / 2 - linear @ (width / 2, height / 2) + rng.normal(0, 19, 2)
    to_square = np.vstack([np.column_stack([linear, shift]), [0, 0, 1]])
    rgb, to_reduced = example.rgb, np.eye(3)
    while zoom < 0.6:  # halve first, so that nothing aliases
        rgb = rgb[: len(rgb) // 2 * 2, : rgb.shape[1] // 2 * 2]
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, len(rgb) // 2), interpolation=cv2.INTER_AREA)
        zoom, to_reduced = 2 * zoom, resizing((0.5, 0.5)) @ to_reduced
    square = cv2.warpAffine(
        recoloured(rgb, rng),
        (to_square @ np.linalg.inv(to_reduced))[:2],
        (FINDER_PX, FINDER_PX),
        borderValue=(MIDDLE_GREY,) * 3,
    )
    return square, to_square


def finder_sample(example: HallExample, rng: Generator) -> tuple[Array, Array]:
    """The finder's input, and its targets.

    For each cell they are: whether a centre is near, the pose, their weights in the loss, and the matrix
    that turns an error in cells into one in ring radii.
    """
    square, to_square = _finder_view(example, rng)
    targets = np.zeros((14, CELLS, CELLS), np.float32)
    targets[8] = 1
    for board in example.boards:
        homography = to_square @ board.board_to_image
        pose = pose_of(homography)
        stretch = (homography_of(np.array([0, 0, *pose[2:5], 0, 0])) * OUTER_RING_MM)[:2, :2]
        offsets = (pose[:2, None, None] - CELL_CENTRES_PX) / FINDER_CELL_PX
        distance = np.hypot(*offsets)
        is_clear = (
            np.linalg.norm(stretch, 2) > SMALLEST_RADIUS_PX
            and board.hidden_share < MOST_HIDDEN
            and inside(square, pose[:2])
        )
        targets[8][distance < 2] = 0
        if is_clear:
            near = distance < 1.5
            targets[0][distance < 0.9], targets[8][distance < 0.9], targets[9][near] = 1, 1, 1
            targets[1:3, near] = offsets[:, near]
            targets[3:8, near] = pose[2:, None]
            targets[10:, near] = (np.linalg.inv(stretch) * FINDER_CELL_PX).reshape(4, 1)
    return finder_input(square), targets


def finder_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on centres, plus smooth L1 on the pose near one, with the centre's error in radii."""
    centres = functional.binary_cross_entropy_with_logits(outputs[:, 0], targets[:, 0], reduction="none")
    errors = outputs[:, 1:] - targets[:, 1:8]
    in_radii = (targets[:, 10:].unflatten(1, (2, 2)) * errors[:, None, :2]).sum(2)
    errors = torch.cat([in_radii, errors[:, 2:]], 1)
    poses = functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="none", beta=0.02).sum(1)
    return ((centres * targets[:, 8]).sum() / 2 + (poses * targets[:, 9]).sum()) / len(outputs)


def _disturbed(board_to_image: Array, rng: Generator) -> Array:
    """The homography with an error such as the finder's, or the smaller one left after a first alignment."""
    spread = rng.choice([0.006, 0.025, 0.06], p=[0.4, 0.35, 0.25])
    error = np.eye(3) + rng.normal(0, spread, (3, 3)) * [[0.6, 0.4, 0.8], [0.4, 0.8, 1], [0.4, 0.8, 0]]
    error[:2, :2] *= np.exp(rng.normal(0, spread))
    cos, sin = directions(rng.uniform(0, 2 * np.pi, ()))
    turning = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) * (rng.choice([-1, 1]), 1, 1)
    to_radii = np.diag([1 / OUTER_RING_MM, 1 / OUTER_RING_MM, 1])
    return board_to_image @ np.linalg.inv(to_radii) @ error @ to_radii @ turning


def _false_place(example: HallExample, rng: Generator) -> Array | None:
    """A decoy's homography or a random one; None if it happens to lie on a board."""
    if example.decoys and rng.random() < 0.8:
        zoom = np.exp(rng.normal(-0.05, 0.2))  # the finder may take any of its circles for the outer ring
        homography = example.decoys[-1] * (zoom, zoom, 1)
    else:
        size = np.log(rng.uniform(40, 300) / FINDER_RADIUS_PX)
        centre_px = rng.random(2) * example.rgb.shape[1::-1]
        homography = homography_of(
            np.array([*centre_px, size, 0, size - rng.uniform(0, 1.4), 0, rng.uniform(-0.2, 0)])
        )
    centre_px = transform(homography, np.zeros(2))
    gaps_mm = (length(transform(np.linalg.inv(board.board_to_image), centre_px)) for board in example.boards)
    return homography if all(gap_mm > 0.45 * OUTER_RING_MM for gap_mm in gaps_mm) else None


def rings_sample(example: HallExample, rng: Generator) -> tuple[Array, Array]:
    """The ring network's input, and its targets.

    For each direction they are the three rings' columns, whether this is a board, and whether its lines are
    dark. A target of -1 is left out of the loss.
    """
    board = example.boards[-1] if example.boards else None
    false_share = NEGATIVE_SHARE * (2.5 if example.decoys else 0.5)
    false_place = _false_place(example, rng) if board is None or rng.random() < false_share else None
    targets = np.full((5, len(ANSWER_ANGLES)), -1, np.float32)
    if board is None or false_place is not None:
        homography = _disturbed(example.decoys[-1] if false_place is None else false_place, rng)
        targets[3] = 0
    else:
        homography = _disturbed(board.board_to_image, rng)
        true_mm = length(transform(np.linalg.inv(board.board_to_image) @ homography, _RAYS_MM))
        for row, along_mm in enumerate(np.maximum.accumulate(true_mm, axis=1)):
            targets[:3, row] = np.interp(
                board.rings_mm, along_mm, np.arange(POLAR_COLUMNS), left=-1, right=-1
            )
        targets[3], targets[4] = 1 if board.hidden_share < MOST_HIDDEN else -1, board.dark_lines
    view = BoardView(homography, Lens.of_picture((example.rgb.shape[1], example.rgb.shape[0])))
    return polar_input(recoloured(example.rgb, rng), view), targets


def rings_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on each ring's column in each direction, on being a board, and on the lines' polarity."""
    outputs = outputs[:, :, WRAPPED_ROWS // 2 : -WRAPPED_ROWS // 2]
    columns = torch.arange(POLAR_COLUMNS, device=outputs.device)
    wanted = torch.softmax(-(((columns - targets[:, :3, :, None]) * POLAR_STEP_MM / 1.2) ** 2) / 2, -1)
    known = targets[:, :3] >= 0
    places = -(wanted * torch.log_softmax(outputs[:, :3], -1)).sum(-1)
    flags, truths = outputs[:, 3:].mean((2, 3)), targets[:, 3:, 0]
    flag_losses = functional.binary_cross_entropy_with_logits(flags, truths.clamp(min=0), reduction="none")
    return (places * known).sum() / (known.sum() + 1) + (flag_losses * (truths >= 0)).sum(1).mean()
