"""Measure what in a picture can hide a disc or change its colour: size, blur, compression and glare."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, directions, even_angles, length, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.lighting import GAMMA
from vision_scorer.discs.measurement import CLIPPED_LEVEL, Measurements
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
FAINT_LINE_LEVELS = 12.0  # grain and compression leave circles of a few levels
BLOCK_ROWS = 32  # how many rows of pixels, and columns, show where JPEG's blocks begin
MAX_BLOCK_EDGE_LEVELS = 12  # a greater step between pixels is an edge in the scene
MIN_BLOCK_EDGE_LEVELS = 0.7  # blocks show when steps at their edges are this much above the rest
# The step between blocks is this quantile of those that rounding to whole levels cannot explain.
ROUNDING_LEVELS = 1.5
BLOCK_STEP_QUANTILE = 0.2
# A clipped patch can hide a disc when it is this many discs wide, between two tilts of the camera. From
# low down a disc hides more of the surface.
PATCH_TILTS_DEG = (50, 66)
CLIPPED_PATCH_DISCS = (1.0, 2.1)
SPOT_DISCS = 0.7  # the core of a flash's spot, whose halo hides the rest of a disc
CLEAR_OF_DISC_RADII = 1.2
BESIDE_DISCS = 1.5  # a flare in the lens veils everything this near to where it clips


@dataclass(frozen=True, eq=False)
class Patch:
    """The place in the scoring area where some measure is greatest over a whole patch, and its value."""

    xy_mm: Array
    value: float
    darkest_beside: float  # the least level of any channel round the clipped area that it is in, if any


@dataclass(frozen=True, eq=False)
class PictureQuality:
    """The measures of one picture of a board. Levels are from 0 to 255."""

    disc_px: float  # the width of a disc at the centre
    line_spread_mm: float  # the width of the lines as they show, which includes the blur
    block_step_levels: float  # the least step in brightness that compression has left between its blocks
    extra_line_share: float  # the boldest line between the three rings, against the fainter of the outer two
    whitest: Patch  # by the level of the weakest channel: when that is clipped, nothing shows
    spot: Patch  # the same for a smaller patch, clear of the discs that were found
    spot_light: float  # that it adds to the surface, as a share of white
    palest: Patch  # by the level of the middle channel: when that is clipped, no hue shows


def measure_quality(rgb: Array, measurements: Measurements, discs_mm: Array, zoom: float) -> PictureQuality:
    """Measure the picture, `zoom` times the size of its file, in which discs were found at `discs_mm`."""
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
        darkest = 0.0
        if least.max() >= CLIPPED_LEVEL:
            _, labels = cv2.connectedComponents((levels >= CLIPPED_LEVEL).view(np.uint8))
            reach_px = 2 * round(2 * BESIDE_DISCS * discs.radius_mm / _GRID.mm_per_px) + 1
            area = (labels == labels.flat[least.argmax()]).view(np.uint8)
            darkest = float(weakest[cv2.dilate(area, np.ones((reach_px, reach_px), np.uint8)) > 0].min())
        xy_mm = _POINTS_MM.reshape(-1, 2)[least.argmax()] @ facing(board.camera).T
        return Patch(xy_mm, float(least.max()), darkest)

    clipped_discs = np.interp(board.camera.tilt_deg, PATCH_TILTS_DEG, CLIPPED_PATCH_DISCS)
    bare = weakest.copy()
    for x, y in _GRID.to_px(
        board.camera.seen_at(discs_mm, discs.height_mm / 2) @ facing(board.camera)
    ).tolist():
        cv2.circle(
            bare,
            (round(x), round(y)),
            round(CLEAR_OF_DISC_RADII * discs.radius_mm / _GRID.mm_per_px),
            (0,),
            -1,
        )
    spot = brightest(bare, SPOT_DISCS)
    return PictureQuality(
        disc_px=2 * discs.radius_mm / float(mm_per_px.min()),
        line_spread_mm=_line_spread_mm(rgb, board, _OUTWARD[mm_per_px <= np.median(mm_per_px)]),
        block_step_levels=_block_step_levels(rgb, board, max(round(JPEG_BLOCK_PX * zoom), 1)),
        extra_line_share=_extra_line_share(measurements),
        whitest=brightest(weakest, float(clipped_discs)),
        spot=spot,
        spot_light=float((spot.value / 255) ** GAMMA - (np.median(weakest[scoring]) / 255) ** GAMMA),
        palest=brightest(middle, float(clipped_discs)),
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
    radii_mm = np.arange(
        rings.radii_mm[0], OUTER_RING_MM + 3 * BOARD_GRID.mm_per_px, BOARD_GRID.mm_per_px / 2
    )
    levels = sample(measurements.top_down_rgb, BOARD_GRID.to_px(_OUTWARD[:, None] * radii_mm[:, None])).mean(
        axis=2
    )
    profile = np.median(levels, axis=0) * (-1 if rings.dark_lines else 1)
    crests = profile[4:-4] - np.maximum(profile[:-8], profile[8:])
    from_rings_mm = np.abs(radii_mm[4:-4] - rings.radii_mm[:, None])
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
