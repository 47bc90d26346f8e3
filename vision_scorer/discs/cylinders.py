"""Fit each disc as a projected cylinder to the sub-pixel edges of its silhouette.

All discs on a board have one shape, so its radius, height and rounding are fitted jointly with their
centres. A disc that is half hidden, or the colour of the wood, leans on what the others show.
"""

from dataclasses import dataclass

import numpy as np

from calibration.board import Calibration
from calibration.view import Array
from vision_scorer.discs.edges import best_alignment, best_offsets, cast_rays, find_edges, prominence
from vision_scorer.discs.silhouettes import OUTWARD, RAYS, silhouettes

INDEPENDENT_RAYS = 7  # neighbouring rays share their errors: a shadow misleads a whole side at once
# An edge is rounded inwards by this share of the radius.
USUAL_ROUNDING, ROUNDING_SIGMA = 0.055, 0.035
# How well the network places a disc, and tells its radius.
NETWORK_SIGMA_MM, NETWORK_RADIUS_SIGMA = 0.9, 0.04
# The edge that shows may run all round inside or outside a disc's outline, by about this share of the
# radius: a dark disc on a dark board shows the rim of its face. Such an edge still tells the centre.
OFFSET_SIGMA_RADII = 0.02
WIDE_WINDOW_STEPS, NARROW_WINDOW_STEPS = 4.5, 3.0  # how far from the outline edges are sought, in turn
FIRM_SUPPORT, ASTRAY_SIGMA_MM = 0.5, 1.0
EDGE_SIGMA_PX, EDGE_SIGMA_RADII = 0.12, 0.006  # errors that no averaging round one disc removes


@dataclass(frozen=True)
class ShapeGuess:
    """What is believed of the discs beforehand: a radius, and a height as a share of it."""

    radius_mm: float
    radius_sigma_mm: float
    tallness: float
    tallness_sigma: float


@dataclass(frozen=True, eq=False)
class Cylinders:
    """The fitted discs. `covariance` is over each disc's x and y in turn, then the three of `shape_mm`."""

    xy_mm: Array
    shape_mm: Array  # radius, height, rounding
    covariance: Array
    edge_support: Array  # for each disc, the share of its free outline at which an edge was found
    prominence: Array  # and how many times stronger its edges are than the grain round it

    @property
    def radius_mm(self) -> float:
        return float(self.shape_mm[0])

    @property
    def height_mm(self) -> float:
        return float(self.shape_mm[1])

    def edge_sigma_mm(self, disc: int, towards: Array) -> float:
        """The standard error of a disc's outline in the direction of a unit vector."""
        slope = np.zeros(len(self.covariance))
        slope[2 * disc : 2 * disc + 2], slope[-3] = towards, 1
        return float(np.sqrt(slope @ self.covariance @ slope))


def fit_cylinders(rgb: Array, board: Calibration, seen_mm: Array, guess: ShapeGuess) -> Cylinders:
    """Fit discs whose middles the network saw at `seen_mm` (N, 2), by robust Gauss-Newton steps."""
    camera, count = board.camera, len(seen_mm)
    believed_mm = guess.radius_mm * np.array([1, guess.tallness, USUAL_ROUNDING])
    # An error in the camera's distance looks just like one in the discs' height, when seen from above.
    tallness_sigma = np.hypot(
        guess.tallness_sigma, guess.tallness * camera.doubt * np.cos(np.radians(camera.tilt_deg)) ** 2
    )
    belief_sigmas_mm = np.array(
        [guess.radius_sigma_mm, guess.radius_mm * tallness_sigma, guess.radius_mm * ROUNDING_SIGMA]
    )
    if not count:
        return Cylinders(seen_mm, believed_mm, np.diag(belief_sigmas_mm**2), np.zeros(0), np.zeros(0))
    shape_mm, xy_mm = believed_mm.copy(), camera.beneath(seen_mm, believed_mm[1] / 2)
    shifts_mm, growth_mm = best_alignment(
        cast_rays(rgb, board, xy_mm, shape_mm), shape_mm[0], guess.radius_sigma_mm
    )
    xy_mm, shape_mm[0] = xy_mm + shifts_mm, shape_mm[0] + growth_mm
    believed_mm[1:] *= shape_mm[0] / believed_mm[0]
    lean = camera.lean(xy_mm)
    # Rows of the linear system: each disc's rays, then the x and y at which the network saw it.
    # Columns: each disc's edge offset, then each one's x and y, then the shape.
    slopes, offsets_mm = np.zeros((count, RAYS + 2, 3 * count + 3)), np.zeros(count)
    for disc in range(count):
        slopes[disc, :RAYS, disc] = 1
        slopes[disc, :, count + 2 * disc : count + 2 * disc + 2] = np.vstack([OUTWARD, np.eye(2)])
    slopes[:, RAYS:, -2] = lean / 2
    network_weights = 1 / (NETWORK_SIGMA_MM**2 * (1 + lean**2))
    belief = np.append(np.zeros(3 * count), belief_sigmas_mm**-2)
    for window_steps in (WIDE_WINDOW_STEPS, NARROW_WINDOW_STEPS):
        rays = cast_rays(rgb, board, xy_mm, shape_mm)
        if window_steps == NARROW_WINDOW_STEPS:
            offsets_mm = best_offsets(rays, shape_mm[0])
        reach_mm, trust = find_edges(rays, window_steps, offsets_mm)
        for _ in range(3):
            # Most offsets are small and a few are large, so the larger one is, the less it is held back.
            belief[:count] = 1 / ((OFFSET_SIGMA_RADII * shape_mm[0]) ** 2 + offsets_mm**2)
            outlines_mm, slopes[:, :RAYS, -3:] = silhouettes(xy_mm, shape_mm, camera)
            misses = (reach_mm - (outlines_mm * OUTWARD).sum(axis=2) - offsets_mm[:, None]) / rays.step_mm
            scatter = (
                0.2 + 1.25 * np.average(np.minimum(np.abs(misses), 3), axis=1, weights=trust + 1e-9)[:, None]
            )
            agreement = trust / (1 + (misses / scatter / 2) ** 2) ** 2
            weights = np.hstack(
                [agreement * (INDEPENDENT_RAYS / RAYS) / (scatter * rays.step_mm) ** 2, network_weights]
            )
            errors_mm = np.hstack([misses * rays.step_mm, seen_mm - camera.seen_at(xy_mm, shape_mm[1] / 2)])
            weighted = (slopes * weights[..., None]).reshape(-1, len(belief)).T
            covariance = np.linalg.inv(weighted @ slopes.reshape(-1, len(belief)) + np.diag(belief))
            strayed_mm = np.concatenate([offsets_mm, np.zeros(2 * count), shape_mm - believed_mm])
            change_mm = covariance @ (weighted @ errors_mm.ravel() - belief * strayed_mm)
            offsets_mm = offsets_mm + change_mm[:count]
            xy_mm = xy_mm + change_mm[count:-3].reshape(-1, 2)
            shape_mm = np.maximum(shape_mm + change_mm[-3:], 0.1 * believed_mm)
    covariance = covariance[count:, count:]
    support = (trust * (np.abs(misses) < 1.5)).sum(axis=1) / (rays.free.sum(axis=1) + 1e-6)
    # An outline with little edge under it may be on the wrong edges altogether.
    astray_mm = ASTRAY_SIGMA_MM * np.clip(1 - support / FIRM_SUPPORT, 0, 1)
    for disc, blur_mm in enumerate(rays.mm_per_px * EDGE_SIGMA_PX):
        floor = 2 * (OUTWARD.T * blur_mm**2) @ OUTWARD / RAYS + np.eye(2) * (
            (EDGE_SIGMA_RADII * shape_mm[0]) ** 2 + astray_mm[disc] ** 2
        )
        covariance[2 * disc : 2 * disc + 2, 2 * disc : 2 * disc + 2] += floor
    return Cylinders(xy_mm, shape_mm, covariance, support, prominence(rays))
