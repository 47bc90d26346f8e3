"""Measure how far the camera has turned about the board, from the discs. Circles cannot show such a turn."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.geometry import Array, length
from vision_scorer.tracking.observations import Discs, centres_mm


@dataclass(frozen=True)
class RegistrationOptions:
    """Limits of the fit between remembered discs and detected ones."""

    max_rotation_deg: float = 4.5  # a bump turns the picture by less; more than this is discs being moved
    inlier_mm: float = 2.0  # about twice the difference between two measurements of an unmoved disc
    max_trials: int = 60  # with half the pairs wrong, all of these fail once in 30 million fits
    min_sigma_mm: float = 1.0  # a disc carried into a new fit of the board is known no better than this


DEFAULT_OPTIONS = RegistrationOptions()


def register_discs(known: Discs, detected_mm: Array, options: RegistrationOptions = DEFAULT_OPTIONS) -> Discs:
    """The `known` discs in the coordinates of a new fit of the board, which has discs at `detected_mm`.

    `detected_mm` is (N, 2), in any order. Discs may have been added, moved or hidden. The known discs stay
    where they are unless a small rotation about the centre brings more of them onto detected ones.
    """
    return tuple(
        replace(disc, xy_mm=xy_mm, sigma_mm=max(disc.sigma_mm, options.min_sigma_mm))
        for disc, xy_mm in zip(known, _registered_mm(centres_mm(known), detected_mm, options), strict=True)
    )


def _registered_mm(known_mm: Array, detected_mm: Array, options: RegistrationOptions) -> Array:
    radii_mm, distances_mm = length(known_mm)[:, None], length(known_mm[:, None] - detected_mm)
    candidates = (np.abs(radii_mm - length(detected_mm)) < options.inlier_mm) & (
        distances_mm < radii_mm * np.radians(options.max_rotation_deg) + options.inlier_mm
    )
    unmoved_count = np.count_nonzero(distances_mm < options.inlier_mm)
    if np.count_nonzero(candidates) == unmoved_count:
        return known_mm
    # These bring in SciPy, which a camera that never moves does not need.
    from skimage.measure import ransac
    from skimage.transform import EuclideanTransform

    # The rings fix the centre, so it is a pair too, and with it one disc is enough.
    known_index, detected_index = np.nonzero(candidates)
    pairs_mm = np.vstack([(0, 0), known_mm[known_index]]), np.vstack([(0, 0), detected_mm[detected_index]])
    old_to_new, inliers = ransac(
        pairs_mm,
        EuclideanTransform,
        min_samples=2,
        residual_threshold=options.inlier_mm,
        max_trials=options.max_trials,
        rng=0,
    )
    if old_to_new and inliers[0] and np.count_nonzero(inliers[1:]) > unmoved_count:
        return old_to_new(known_mm)
    return known_mm
