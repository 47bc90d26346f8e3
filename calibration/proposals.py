"""Propose: where the finder network sees boards in a picture, from their whole look."""

from dataclasses import dataclass

import numpy as np

from .geometry import Array, block_means, length, resize, resizing
from .networks import FINDER_CELL_PX, FINDER_PX, MIDDLE_GREY, Network, finder_input, homography_of
from .rings import USUAL_RINGS_MM, Rings
from .view import BoardView, CameraImage

_CELL_AXIS_PX = np.arange((FINDER_CELL_PX - 1) / 2, FINDER_PX, FINDER_CELL_PX)
CELL_CENTRES_PX = np.stack(np.meshgrid(_CELL_AXIS_PX, _CELL_AXIS_PX))  # (2, rows, columns): x, then y

LEAST_PROBABILITY = 0.3  # a board in plain view gets 0.9; the ring network checks the rest
MOST_PROPOSALS = 4  # a hall may show more, but they are too far off to score
SAME_BOARD_CELLS = 1.5  # cells whose centres agree within this are averaged


@dataclass(frozen=True)
class Proposal:
    """A rough board, good to a few percent of its radius."""

    rings: Rings
    probability: float
    finder_radius_px: float  # how large the finder saw it: a small one is placed less well


def finder_square(rgb: Array, box_px: Array) -> tuple[Array, Array]:
    """A (2, 2) box of the picture, reduced onto the middle of the finder's square, and the map onto that."""
    (left, top), (right, bottom) = np.clip(box_px, 0, rgb.shape[1::-1]).astype(int)
    part, to_square = rgb[top:bottom, left:right], resizing((1, 1), (-left, -top))
    while max(part.shape) >= 2 * FINDER_PX and min(part.shape[:2]) > 1:  # halving is several times quicker
        part, to_square = block_means(part, 2), resizing((0.5, 0.5)) @ to_square
    part, to_reduced = resize(part, FINDER_PX / max(part.shape))
    height, width = part.shape[:2]
    left, top = (FINDER_PX - width) // 2, (FINDER_PX - height) // 2
    square = np.full((FINDER_PX, FINDER_PX, 3), MIDDLE_GREY, np.uint8)
    square[top : top + height, left : left + width] = part
    return square, resizing((1, 1), (left, top)) @ to_reduced @ to_square


def propose_boards(picture: CameraImage, finder: Network, box_px: Array) -> list[Proposal]:
    """The likely boards in a (2, 2) box of the picture, the likeliest first.

    Each of the network's cells gives the logit of a board's centre near it, the way there in cells, and the
    rest of `networks.pose_of`.
    """
    # The whole picture's first halving is made here, so that the ring network shares it.
    size_px = picture.rgb.shape[1::-1]
    factor = 2 if np.array_equal(box_px, [(0, 0), size_px]) and max(size_px) >= 2 * FINDER_PX else 1
    square, to_square = finder_square(picture.reduced(factor), box_px)
    to_square = to_square @ resizing((1 / factor, 1 / factor))
    outputs = finder(finder_input(square)[None].astype(np.float32))[0].astype(float)
    outputs[1:3] = CELL_CENTRES_PX + outputs[1:3] * FINDER_CELL_PX
    probabilities = 1 / (1 + np.exp(-np.clip(outputs[0].ravel(), -30, 30)))
    poses, to_picture = outputs[1:].reshape(7, -1).T, np.linalg.inv(to_square)
    proposals: list[Proposal] = []
    while len(proposals) < MOST_PROPOSALS and probabilities.max() > LEAST_PROBABILITY:
        best = probabilities.argmax()
        same = length(poses[:, :2] - poses[best, :2]) < SAME_BOARD_CELLS * FINDER_CELL_PX
        homography = homography_of(np.average(poses, axis=0, weights=probabilities**2 * same))
        rings = Rings(BoardView(to_picture @ homography, picture.lens), USUAL_RINGS_MM, dark_lines=True)
        proposals.append(Proposal(rings, float(probabilities[best]), rings.radius_px * to_square[0, 0]))
        probabilities = probabilities * ~same
    return proposals
