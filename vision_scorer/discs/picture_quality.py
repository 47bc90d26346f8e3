"""Measure what in a picture can hide a disc or change its colour: size, blur, compression and glare."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, directions, even_angles, length, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.lighting import GAMMA
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.top_down import BOARD_GRID, Grid, facing

JPEG_BLOCK_PX = 8
_GRID = Grid(BOARD_GRID.size_px // 2, BOARD_GRID.mm_per_px * 2)  # a tournament disc is 7 of its pixels wide
_POINTS_MM = _GRID.points_mm()
_DISTANCES_MM = length(_POINTS_MM)
_OUTWARD = directions(even_angles(72))

# How a picture's quality is measured.
# A line's profile is read this far to each side of it, in steps of this length.
LINE_REACH_MM = 14.0
LINE_STEP_MM = 0.5
BLOCK_ROWS = 32  # how many rows of pixels, and columns, show where JPEG's blocks begin
MAX_BLOCK_EDGE_LEVELS = 12  # a greater step between pixels is an edge in the scene
MIN_BLOCK_EDGE_LEVELS = 0.7  # blocks show when steps at their edges are this much above the rest
# The step between blocks is this quantile of those that rounding to whole levels cannot explain.
ROUNDING_LEVELS = 1.5
BLOCK_STEP_QUANTILE = 0.2
# A clipped patch can hide a disc when it is this many discs wide, between two tilts of the camera. From
# low down a disc's wall stands dark against the board's sheen, and hides more of the surface.
PATCH_TILTS_DEG = (50, 66)
CLIPPED_PATCH_DISCS = (1.0, 2.1)
GLARE_PATCH_DISCS = 1.5  # wider than a pale disc, which is no glare
SURROUND_RADII = 1.6  # the surface is read this far from the middle of a disc
SURROUND_QUANTILE = 0.7  # over the median, as the disc and its shadow cover some of that circle


@dataclass(frozen=True, eq=False)
class Patch:
    """The place in the scoring area where some measure is greatest over a whole patch, and its value."""

    xy_mm: Array
    value: float


@dataclass(frozen=True, eq=False)
class PictureQuality:
    """The measures of one picture of a board. Levels are from 0 to 255."""

    disc_px: float  # the width of a disc at the centre
    line_spread_mm: float  # the width of the lines as they show, which includes the blur
    block_step_levels: float  # the least step in brightness that compression has left between its blocks
    whitest: Patch  # by the level of the weakest channel: when that is clipped, nothing shows
    palest: Patch  # by the level of the middle channel: when that is clipped, no hue shows
    glare: Patch  # by the light that it adds to the surface, as a share of white
    # For each candidate disc, the weakest channel's level on the surface round it, and the glare there.
    surround_levels: Array
    surround_glares: Array


def measure_quality(rgb: Array, measurements: Measurements, zoom: float = 1.0) -> PictureQuality:
    """Measure the picture that `measurements` came from, which is `zoom` times the size of its file."""
    board, discs = measurements.board, measurements.discs
    mm_per_px = board.view.mm_per_px(np.zeros_like(_OUTWARD), _OUTWARD)
    top_down_rgb = cv2.resize(measurements.top_down_rgb, (_GRID.size_px,) * 2, interpolation=cv2.INTER_AREA)
    red, green, blue = top_down_rgb.transpose(2, 0, 1)
    weakest = np.minimum(np.minimum(red, green), blue)
    middle = np.maximum(np.minimum(red, green), np.minimum(np.maximum(red, green), blue))
    scoring = OUTER_RING_MM - discs.radius_mm > _DISTANCES_MM

    def brightest(levels: Array, width_discs: float) -> Patch:
        width_px = 2 * round(width_discs * discs.radius_mm / _GRID.mm_per_px - 0.5) + 1
        least = (255 - cv2.dilate(255 - levels, np.ones((width_px, width_px), np.uint8))) * scoring
        return Patch(_POINTS_MM.reshape(-1, 2)[least.argmax()] @ facing(board.camera).T, float(least.max()))

    clipped_discs = np.interp(board.camera.tilt_deg, PATCH_TILTS_DEG, CLIPPED_PATCH_DISCS)
    lit = brightest(weakest, GLARE_PATCH_DISCS)
    surface_light = (np.median(weakest[scoring]) / 255) ** GAMMA
    surround_levels = _surround_levels(rgb, measurements)
    return PictureQuality(
        disc_px=2 * discs.radius_mm / float(mm_per_px.min()),
        line_spread_mm=_line_spread_mm(rgb, board, _OUTWARD[mm_per_px <= np.median(mm_per_px)]),
        block_step_levels=_block_step_levels(rgb, board, max(round(JPEG_BLOCK_PX * zoom), 1)),
        whitest=brightest(weakest, float(clipped_discs)),
        palest=brightest(middle, float(clipped_discs)),
        glare=Patch(lit.xy_mm, float((lit.value / 255) ** GAMMA - surface_light)),
        surround_levels=surround_levels,
        surround_glares=(surround_levels / 255) ** GAMMA - surface_light,
    )


def _line_spread_mm(rgb: Array, board: Calibration, outward: Array) -> float:
    """The width at half height of the outer two lines' median profile, along the unit vectors (N, 2)."""
    across_mm = np.arange(-LINE_REACH_MM, LINE_REACH_MM, LINE_STEP_MM)
    points_mm = (board.rings.radii_mm[1:, None, None, None] + across_mm[:, None]) * outward[:, None]
    levels = sample(rgb, board.view.to_image(points_mm.reshape(-1, len(across_mm), 2))).mean(axis=2)
    profile = np.median(levels - np.median(levels, axis=1, keepdims=True), axis=0)
    profile *= -1 if board.rings.dark_lines else 1
    return np.count_nonzero(profile >= profile.max() / 2) * LINE_STEP_MM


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


def _surround_levels(rgb: Array, measurements: Measurements) -> Array:
    board, discs = measurements.board, measurements.discs
    if not len(discs.xy_mm):
        return np.zeros(0)
    around_mm = discs.xy_mm[:, None] + _OUTWARD[::4] * SURROUND_RADII * discs.radius_mm
    return np.quantile(sample(rgb, board.view.to_image(around_mm)).min(axis=2), SURROUND_QUANTILE, axis=1)
