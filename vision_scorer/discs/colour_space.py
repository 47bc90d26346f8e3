"""CIE Lab, and the distance between two colours that every stage uses to compare paints."""

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array

# These four define the distance and its scale, so they are shared by all stages.
LIGHTNESS_WEIGHT = 0.6  # light and glare change lightness more than they change hue
HALVING_CHROMA = 60.0  # and they change a strong colour's chroma more than a faint one's
SAME_PAINT_DISTANCE = 11.0  # one paint spreads up to about this far across a board
OTHER_PAINT_DISTANCE = 21.0  # two paints that a player can distinguish at a glance are farther apart


def to_lab(rgb: Array) -> Array:
    """sRGB colours (N, 3) from 0 to 255 as CIE L*, a* and b*, with the D65 white point."""
    if not rgb.size:
        return np.zeros((0, 3))
    scaled = np.clip(rgb / 255, 0, 1).astype(np.float32).reshape(-1, 1, 3)
    return cv2.cvtColor(scaled, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(float)


def to_unclipped_lab(rgb: Array) -> Array:
    """As `to_lab`, but a colour brighter than 255 is dimmed as a whole, as clipping would change its hue."""
    return to_lab(rgb * np.minimum(1, 255 / (rgb.max(axis=-1, keepdims=True) + 1e-6)))


def to_rgb(lab: Array) -> Array:
    """The inverse of `to_lab`, for one colour (N, 3) or more."""
    return 255.0 * cv2.cvtColor(lab.astype(np.float32).reshape(-1, 1, 3), cv2.COLOR_Lab2RGB).reshape(-1, 3)


def to_weighted_lab(lab: Array) -> Array:
    """Lab colours (..., 3) with lightness and strong chroma compressed, as lighting disturbs those most."""
    chroma = np.hypot(lab[..., 1:2], lab[..., 2:3])
    return np.concatenate(
        [lab[..., :1] * LIGHTNESS_WEIGHT, lab[..., 1:] / (1 + chroma / HALVING_CHROMA)], axis=-1
    )


def colour_distance(lab: Array, other_lab: Array) -> Array:
    """The Euclidean distance in weighted Lab between two broadcastable arrays of Lab colours (..., 3)."""
    return np.linalg.norm(to_weighted_lab(lab) - to_weighted_lab(other_lab), axis=-1)
