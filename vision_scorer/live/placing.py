"""Advice on where to put the camera, from the board as it was last measured."""

import numpy as np

from vision_scorer.calibration.geometry import Array, inside, length
from vision_scorer.discs.measurement import CLIPPED_LEVEL
from vision_scorer.live.schemas import PlacingAdvice, PlacingCode
from vision_scorer.results import Board
from vision_scorer.scoring.quality_warnings import MIN_DISC_PX

MAX_TILT_DEG = 70.0  # from lower than this, pegs and discs hide much of what lies behind them
MAX_CLIPPED_SHARE = 0.03  # of the surface: room for a dozen discs
SURFACE_RADII = 16  # sampled from the centre to each point of the outer ring

_TEXTS: dict[PlacingCode, str] = {
    "no_board": "No board is in view. Point the camera at the whole board.",
    "cut_off": "Part of the board is out of the picture. Move the camera back, or turn it.",
    "too_small": "The board is small in the picture. Move the camera nearer.",
    "too_low": "The camera is low, so discs hide each other. Raise it.",
    "glare": "Light glares on the board. Move the camera to another side, or shade the lamp.",
}
NO_BOARD = [PlacingAdvice(code="no_board", text=_TEXTS["no_board"])]


def placing_advice(board: Board, rgb: Array) -> list[PlacingAdvice]:
    """Each fault of the camera's place, for a `board` that was measured in `rgb`."""
    outer_px = np.array(board.rings_px[-1])
    across_px = length(outer_px - np.roll(outer_px, len(outer_px) // 2, axis=0)).max()
    faults: dict[PlacingCode, bool] = {
        "cut_off": not inside(rgb, outer_px).all(),
        "too_small": across_px * board.disc_mm / (2 * board.rings_mm[-1]) < MIN_DISC_PX,
        "too_low": board.tilt_deg > MAX_TILT_DEG,
        "glare": _clipped_share(outer_px, rgb) > MAX_CLIPPED_SHARE,
    }
    return [PlacingAdvice(code=code, text=_TEXTS[code]) for code, applies in faults.items() if applies]


def _clipped_share(outer_px: Array, rgb: Array) -> float:
    """How much of what lies within the outline (N, 2) is pure white."""
    centre_px = outer_px.mean(axis=0)
    reach = np.sqrt(np.arange(1, SURFACE_RADII + 1) / (SURFACE_RADII + 1))  # each stands for the same area
    points_px = centre_px + reach[:, None, None] * (outer_px - centre_px)
    x, y = points_px[inside(rgb, points_px)].astype(int).T
    return np.count_nonzero(rgb[y, x].min(axis=1) >= CLIPPED_LEVEL) / max(len(x), 1)
