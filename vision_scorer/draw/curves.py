"""The rings of a measured board as smooth curves in its picture."""

import numpy as np

from vision_scorer.results import Board, Disc

CURVE_POINTS = 720  # under a tenth of a pixel from the true curve at the overlay's size


def ring_curves_px(board: Board) -> np.ndarray:
    """(rings, CURVE_POINTS, 2) smooth closed curves through each ring's listed points."""
    points = np.array(board.rings_px, float)
    count = points.shape[1]
    spectrum = np.fft.rfft(points, axis=1)
    if count % 2 == 0:
        spectrum[:, -1] /= 2  # the highest frequency gains a mirror image in the longer transform
    return np.fft.irfft(spectrum, CURVE_POINTS, axis=1) * (CURVE_POINTS / count)


def line_beside_px(board: Board, disc: Disc) -> np.ndarray:
    """The picture point where the nearest ring passes closest to the disc's base."""
    ring = int(np.argmin(np.abs(np.array(board.rings_mm) - np.hypot(*disc.xy_mm))))
    angle = np.arctan2(disc.xy_mm[1], disc.xy_mm[0])
    radius_mm = board.rings_mm[ring]
    x, y, w = np.array(board.board_to_image) @ (radius_mm * np.cos(angle), radius_mm * np.sin(angle), 1)
    curve = ring_curves_px(board)[ring]  # the homography alone leaves out the lens
    return curve[np.argmin(np.linalg.norm(curve - (x / w, y / w), axis=1))]
