"""The arms of scripted games: one picture from above, laid flat at the fingertip's height."""

from functools import cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.render.hands import draw_hand
from training.render.scene import Hand, Viewpoint, aim_camera
from training.simulate.keyframes import Keyframes
from training.simulate.sprites import drawn_layers
from training.simulate.table import SINGLES

ARM_SEEDS = (3, 8)
SHOULDER_MM = 950.0


def draw_flat_arm(rgb: Array, viewpoint: Viewpoint, hand: Keyframes, side: int, time_s: float) -> None:
    """Draw the arm of one side in singles, as it is at this time."""
    tip, z_mm = hand.at(time_s) or hand.positions[0]
    sway = complex(np.sin(1.3 * time_s + side), np.sin(2.1 * time_s + 2 * side))  # no arm is still
    tip += sway * (1.0 + max(z_mm - 14, 0) / 8)
    arm, tip_px = _arm(side)
    back = SINGLES[side] * SHOULDER_MM - tip
    corners = np.array([0, arm.shape[1], complex(arm.shape[1], len(arm)), 1j * len(arm)])
    positions = tip + (corners - tip_px) * back / abs(back)
    from_px = np.stack([corners.real, corners.imag], axis=1).astype(np.float32)
    to_px = viewpoint.project(np.stack([positions.real, positions.imag], axis=1), z_mm)
    if window := viewpoint.window(to_px):
        patch = rgb[window]
        to_patch = (to_px - (window[1].start, window[0].start)).astype(np.float32)
        warped = cv2.warpPerspective(arm, cv2.getPerspectiveTransform(from_px, to_patch), patch.shape[1::-1])
        seen = cv2.cvtColor(255 - cv2.extractChannel(warped, 3), cv2.COLOR_GRAY2RGB)
        patch[:] = cv2.add(cv2.multiply(patch, seen, scale=1 / 255), cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB))


@cache
def _arm(side: int) -> tuple[Array, complex]:
    """An arm from above as an 8-bit sprite at one pixel a millimetre, and its fingertip's pixel."""
    size_px, wrist_px, far_mm = (520, 360), 260, 9000
    viewpoint = aim_camera(size_px, 0, far_mm, far_mm, (200, 0))

    def draw(image: Array) -> None:
        hidden = np.zeros(image.shape[:2], np.float32)
        draw_hand(image, hidden, viewpoint, Hand((0, 0, 8), 0), np.random.default_rng(ARM_SEEDS[side]))

    layers = drawn_layers(draw, np.zeros((*size_px[::-1], 3), np.float32), np.s_[:, :])
    # The forearm is drawn out to three times its length, so that it always leaves the picture.
    layers = np.hstack([layers[:, :wrist_px], cv2.resize(layers[:, wrist_px:], None, fx=3, fy=1)])
    rows = np.flatnonzero(layers[..., 3].max(axis=1) > 0.004)
    tip_px = complex(*viewpoint.project(np.zeros(2), 0)) - 1j * rows[0]
    return cv2.convertScaleAbs(cv2.GaussianBlur(layers[rows[0] : rows[-1]], (0, 0), 1), alpha=255), tip_px
