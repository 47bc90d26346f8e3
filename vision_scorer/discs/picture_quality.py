"""Measure what in a picture can hide a disc or change its colour: size, blur and compression."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, even_directions, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.top_down import BOARD_GRID

JPEG_BLOCK_PX = 8
_OUTWARD = even_directions(72)

# How a picture's quality is measured.
# A line's profile is read this far to each side of it, in steps of this length.
LINE_REACH_MM = 14.0
LINE_STEP_MM = 0.5
FAINT_LINE_LEVELS = 12.0  # grain and compression leave circles of a few levels
CREST_STEP_MM = BOARD_GRID.mm_per_px / 2  # another circle is looked for at radii this far apart
CREST_STEPS = 4  # and its crest is its height over the levels this many steps to each side
BLOCK_ROWS = 32  # how many rows of pixels, and columns, show where JPEG's blocks begin
MAX_BLOCK_EDGE_LEVELS = 12  # a greater step between pixels is an edge in the scene
MIN_BLOCK_EDGE_LEVELS = 0.7  # blocks show when steps at their edges are this much above the rest
# The step between blocks is this quantile of those that rounding to whole levels cannot explain.
ROUNDING_LEVELS = 1.5
BLOCK_STEP_QUANTILE = 0.2


@dataclass(frozen=True, eq=False)
class PictureQuality:
    """The measures of one picture of a board. Levels are from 0 to 255."""

    disc_px: float  # the width of a disc at the centre
    line_spread_mm: float  # the width of the lines as they show, which includes the blur
    block_step_levels: float  # the least step in brightness that compression has left between its blocks
    extra_line_share: float  # the boldest line between the three rings, against the fainter of the outer two


def measure_quality(rgb: Array, measurements: Measurements, zoom: float) -> PictureQuality:
    """Measure the picture, which is `zoom` times the size of its file."""
    board, discs = measurements.board, measurements.discs
    mm_per_px = board.view.mm_per_px(np.zeros_like(_OUTWARD), _OUTWARD)
    return PictureQuality(
        disc_px=2 * discs.radius_mm / float(mm_per_px.min()),
        line_spread_mm=_line_spread_mm(rgb, board, _OUTWARD[mm_per_px <= np.median(mm_per_px)]),
        block_step_levels=_block_step_levels(rgb, board, max(round(JPEG_BLOCK_PX * zoom), 1)),
        extra_line_share=_extra_line_share(measurements),
    )


def _line_spread_mm(rgb: Array, board: Calibration, outward: Array) -> float:
    """The width at half height of the outer two lines' median profile, along the unit vectors (N, 2)."""
    across_mm = np.arange(-LINE_REACH_MM, LINE_REACH_MM, LINE_STEP_MM)
    points_mm = (board.rings.radii_mm[1:, None, None, None] + across_mm[:, None]) * outward[:, None]
    levels = sample(rgb, board.view.to_image(points_mm.reshape(-1, len(across_mm), 2))).mean(axis=2)
    profile = np.median(levels - np.median(levels, axis=1, keepdims=True), axis=0)
    profile *= -1 if board.rings.dark_lines else 1
    return np.count_nonzero(profile >= profile.max() / 2) * LINE_STEP_MM


def _extra_line_share(measurements: Measurements) -> float:
    """How bold the boldest other circle between the rings is, as a share of the rings' own lines."""
    rings = measurements.board.rings
    radii_mm = np.arange(rings.radii_mm[0], OUTER_RING_MM + (CREST_STEPS + 2) * CREST_STEP_MM, CREST_STEP_MM)
    points_px = BOARD_GRID.to_px(_OUTWARD[:, None] * radii_mm[:, None])
    profile = np.median(sample(measurements.top_down_rgb, points_px).mean(axis=2), axis=0)
    profile *= -1 if rings.dark_lines else 1
    middle = slice(CREST_STEPS, -CREST_STEPS)
    crests = profile[middle] - np.maximum(profile[: -2 * CREST_STEPS], profile[2 * CREST_STEPS :])
    from_rings_mm = np.abs(radii_mm[middle] - rings.radii_mm[:, None])
    own = min(crests[near].max(initial=0) for near in from_rings_mm[1:] < BOARD_GRID.mm_per_px)
    return float(
        crests[from_rings_mm.min(axis=0) > LINE_REACH_MM].max(initial=0) / max(own, FAINT_LINE_LEVELS)
    )


def _block_step_levels(rgb: Array, board: Calibration, block_px: int) -> float:
    """The least usual difference in mean brightness between neighbouring blocks on the board, if they show.

    JPEG rounds each block's mean to a multiple of one step: 2.5 levels at quality 40, and 10 at quality 10.
    """
    ring_px = board.rings.outline_px
    left, top = np.maximum(ring_px.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(ring_px.max(axis=0), 0).astype(int)
    box = rgb[top:bottom, left:right]
    rows, columns = box.shape[0] // block_px - 1, box.shape[1] // block_px - 1
    if min(rows, columns) < 2:
        return 0.0
    edges = [_steps_by_place(green, block_px) for green in (box[..., 1].T, box[..., 1])]
    if max(steps.max() - np.median(steps) for steps in edges) < MIN_BLOCK_EDGE_LEVELS:
        return 0.0
    y, x = (int(steps.argmax() + 1) % block_px for steps in edges)
    first_rows = y + block_px * np.arange(0, rows, rows // BLOCK_ROWS + 1)
    strips = box[(first_rows[:, None] + np.arange(block_px)).ravel(), x : x + columns * block_px]
    grey = cv2.cvtColor(strips, cv2.COLOR_RGB2GRAY).astype(np.float32)
    steps = np.abs(np.diff(cv2.resize(grey, (columns, len(first_rows)), interpolation=cv2.INTER_AREA)))
    steps = steps[steps > ROUNDING_LEVELS]
    return float(np.quantile(steps, BLOCK_STEP_QUANTILE)) if len(steps) else 0.0


def _steps_by_place(levels: Array, block_px: int) -> Array:
    """The mean step along the rows from each place in a block to the next. It is greatest at the edge."""
    width_px = (levels.shape[1] - 1) // block_px * block_px + 1
    rows = levels[:: len(levels) // BLOCK_ROWS + 1, :width_px].astype(np.int16)
    steps = np.minimum(np.abs(np.diff(rows)), MAX_BLOCK_EDGE_LEVELS)
    return steps.reshape(-1, block_px).mean(axis=0)
