"""The two networks that find a board, and what each is shown. The caller supplies the networks.

Training and scoring both make their inputs here, so the two cannot drift apart.
"""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from .geometry import Array, block_means, directions, even_angles, even_directions, inside, resizing, sample
from .presets import OUTER_RING_MM
from .view import BoardView

FINDER_PX, FINDER_CELL_PX = 224, 16  # the finder's square input, and the square that each answer is about
FINDER_RADIUS_PX = 50  # it gives a board's size as the logarithm of a multiple of this
MIDDLE_GREY = 128

# The ring network sees the board unrolled: a row for each direction, a column for each distance.
POLAR_ROWS, POLAR_COLUMNS, POLAR_CHANNELS = 64, 192, 6
WRAPPED_ROWS = 8  # repeated above and below, so that the first and last directions have neighbours
POLAR_STEP_MM = 2.2  # the last column is past the rim
POLAR_RADII_MM = (np.arange(POLAR_COLUMNS) + 0.5) * POLAR_STEP_MM
ANSWER_ANGLES = even_angles(POLAR_ROWS // 2)  # it answers for every other row
_ROW_SAMPLES, _COLUMN_SAMPLES = 3, 2  # averaged, so that a thin line cannot fall between two samples
_FINE_ANGLES = even_angles(POLAR_ROWS * _ROW_SAMPLES) - 2 * np.pi / (POLAR_ROWS * _ROW_SAMPLES)
_FINE_RADII_MM = (np.arange(POLAR_COLUMNS * _COLUMN_SAMPLES) + 0.5) * POLAR_STEP_MM / _COLUMN_SAMPLES
_FINE_POINTS_MM = (directions(_FINE_ANGLES)[:, None] * _FINE_RADII_MM[:, None]).astype(np.float32)
LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 12)  # the offset keeps noise in the blacks down


class Network(Protocol):
    def __call__(self, batch: Array, /) -> Array:
        """The output for a float32 input of shape (N, channels, height, width), in an array of its own."""


@dataclass(frozen=True)
class BoardNetworks:
    """Both must be safe to call from every thread that scores."""

    finder: Network  # (1, 3, 224, 224) to (1, 8, 14, 14), as `proposals.propose_boards` describes
    rings: Network  # (1, 6, 80, 192) to (1, 5, 40, 192), as `alignment.align_rings` describes


def finder_input(square_rgb: Array) -> Array:
    """An 8-bit square picture as (3, size, size), with a dark one brightened."""
    bright = np.quantile(square_rgb[::8, ::8, 1], 0.97)
    gain = np.clip(220 / (bright + 1), 1, 5)
    lookup = np.minimum(np.arange(256) * gain, 255).astype(np.uint8)
    return np.ascontiguousarray(cv2.LUT(square_rgb, lookup).transpose(2, 0, 1))


def polar_reduction(view: BoardView) -> int:
    """The factor to average a picture down by before it is unrolled, if it is much finer than the samples."""
    across_px = np.ptp(view.to_image(even_directions(16) * OUTER_RING_MM), axis=0).max()
    return max(int(across_px / (2 * OUTER_RING_MM) * POLAR_STEP_MM / _COLUMN_SAMPLES), 1)


def polar_input(rgb: Array, view: BoardView) -> Array:
    """The unrolled board (6, 80, 192): log colour, distance, whether it is in frame, and foreshortening."""
    if (factor := polar_reduction(view)) > 1:
        rgb, view = block_means(rgb, factor), view.in_picture(resizing((1 / factor, 1 / factor)))
    points_px = view.to_image(_FINE_POINTS_MM)
    unrolled = cv2.resize(sample(rgb, points_px), (POLAR_COLUMNS, POLAR_ROWS), interpolation=cv2.INTER_AREA)
    in_frame = inside(rgb, points_px[_ROW_SAMPLES // 2 :: _ROW_SAMPLES, ::_COLUMN_SAMPLES])
    levels = cv2.LUT(unrolled, LOG_GREY).transpose(2, 0, 1)
    outward = even_directions(POLAR_ROWS)
    log_mm_per_px = np.log(view.mm_per_px(outward * OUTER_RING_MM / 2, outward))
    channels = np.empty((POLAR_CHANNELS, POLAR_ROWS, POLAR_COLUMNS), np.float32)
    channels[:3] = (levels - levels[..., : POLAR_COLUMNS // 2].mean()) * 3 * in_frame
    channels[3] = POLAR_RADII_MM / OUTER_RING_MM * 2 - 1.4
    channels[4] = ~in_frame
    channels[5] = (log_mm_per_px - log_mm_per_px.min())[:, None]
    return np.concatenate([channels[:, -WRAPPED_ROWS:], channels, channels[:, :WRAPPED_ROWS]], axis=1)


def pose_of(board_to_image: Array) -> Array:
    """A board's place as seven numbers: its centre, the logarithm of its stretch, and its perspective.

    The stretch is a symmetric 2 x 2 matrix, given as xx, xy and yy. Rings cannot show a turn or a mirroring
    about their centre, so those are left out.
    """
    homography = board_to_image / board_to_image[2, 2] * (OUTER_RING_MM, OUTER_RING_MM, 1)
    centre_px, perspective = homography[:2, 2], homography[2, :2]
    left, sizes_px, right = np.linalg.svd(homography[:2, :2] - np.outer(centre_px, perspective))
    (xx, xy), (_, yy) = left * np.log(sizes_px / FINDER_RADIUS_PX) @ left.T
    return np.array([*centre_px, xx, xy, yy, *(left @ right @ perspective)])


def homography_of(pose: Array) -> Array:
    """The inverse of `pose_of`."""
    centre_px, (xx, xy, yy), perspective = pose[:2], pose[2:5], pose[5:]
    log_sizes, axes = np.linalg.eigh([[xx, xy], [xy, yy]])
    stretch = axes * np.exp(log_sizes) * FINDER_RADIUS_PX @ axes.T
    top = np.column_stack([stretch + np.outer(centre_px, perspective), centre_px])
    return np.vstack([top, [*perspective, 1]]) / (OUTER_RING_MM, OUTER_RING_MM, 1)
