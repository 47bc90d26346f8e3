"""Fit each disc as a projected cylinder to the sub-pixel edges of its silhouette.

All discs on a board have one shape, so its radius, height and rounding are fitted jointly with their
centres. A disc that is half hidden, or the colour of the wood, gets its shape from the others.
"""

from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.edges import (
    Rays,
    best_alignment,
    cast_rays,
    find_edges,
)
from vision_scorer.discs.silhouettes import OUTWARD, RAYS, silhouettes

_MEAN_ERROR_TO_SIGMA = 1.25  # a normal distribution's sigma over its mean absolute value

# The fit's priors, its robust loss and its error model. A step is as in `edges`.
# The prior for how far a disc's edge is rounded inwards.
ROUNDING_RADII = 0.055
ROUNDING_SIGMA_RADII = 0.02
NETWORK_SIGMA_MM = 0.9  # the error of the network's centres, seen from above
# The edge that shows may run all round inside or outside a disc's outline, by about this much: a dark
# disc on a dark board shows the rim of its face. Such an edge still gives the centre.
OFFSET_SIGMA_RADII = 0.03
# Edges are sought twice: widely round the coarse alignment, then narrowly round the first fit.
WIDE_WINDOW_STEPS = 4.5
NARROW_WINDOW_STEPS = 3.0
ITERATIONS = 3  # for each window; the problem is nearly linear
INDEPENDENT_RAYS = 14  # neighbouring rays share their errors: a shadow misleads a whole side at once
# A disc's residual scale has this floor, and residuals are capped so that outliers cannot inflate it.
MIN_SCALE_STEPS = 0.2
MAX_RESIDUAL_STEPS = 3
LOSS_SCALES = 3.5  # the Geman-McClure loss gives a residual of this many scales a quarter weight
MIN_SHAPE_SHARE = 0.1  # of the prior shape: keeps a diverging fit's sizes positive
INLIER_STEPS = 1.1  # an edge this near the fitted outline supports it
# An outline with less support than this may be on the wrong edges, which adds up to this error.
FIRM_SUPPORT = 0.5
UNSUPPORTED_SIGMA_MM = 1.0
# Errors that no averaging round one disc removes: the picture's, and the model's.
EDGE_SIGMA_PX = 0.16
EDGE_SIGMA_RADII = 0.006


@dataclass(frozen=True)
class ShapePrior:
    """The discs' expected radius and height, each with its standard deviation."""

    radius_mm: float
    radius_sigma_mm: float
    height_radii: float
    height_sigma_radii: float


@dataclass(frozen=True, eq=False)
class Cylinders:
    """The fitted discs. `covariance` is over each disc's x and y in turn, then the three of `shape_mm`."""

    xy_mm: Array
    shape_mm: Array  # radius, height, rounding
    covariance: Array
    edge_support: Array  # for each disc, the share of its visible outline at which an edge was found

    @property
    def radius_mm(self) -> float:
        return float(self.shape_mm[0])

    @property
    def radius_sigma_mm(self) -> float:
        return float(np.sqrt(self.covariance[-3, -3]))

    @property
    def height_mm(self) -> float:
        return float(self.shape_mm[1])

    def edge_sigma_mm(self, disc: int, towards: Array) -> float:
        """The standard error of a disc's outline in the direction of a unit vector."""
        slope = np.zeros(len(self.covariance))
        slope[2 * disc : 2 * disc + 2], slope[-3] = towards, 1
        return float(np.sqrt(slope @ self.covariance @ slope))


def fit_cylinders(rgb: Array, board: Calibration, seen_mm: Array, prior: ShapePrior) -> Cylinders:
    """Fit discs whose middles the network saw at `seen_mm` (N, 2), which may be empty.

    Minimises the robust distance from the outlines to the edges, with the network's centres and the shape
    as priors.
    """
    prior_mm, prior_sigmas_mm = _shape_prior_mm(prior, board.camera)
    if not len(seen_mm):
        return Cylinders(seen_mm, prior_mm, np.diag(prior_sigmas_mm**2), np.zeros(0))
    shape_mm, xy_mm = prior_mm.copy(), board.camera.beneath(seen_mm, prior_mm[1] / 2)
    rays = cast_rays(rgb, board, xy_mm, shape_mm)
    shifts_mm, growth_mm = best_alignment(rays, shape_mm[0], prior.radius_sigma_mm)
    xy_mm, shape_mm[0] = xy_mm + shifts_mm, shape_mm[0] + growth_mm
    prior_mm[1:] *= shape_mm[0] / prior_mm[0]

    fit = _GaussNewton(board.camera, seen_mm, xy_mm, shape_mm, prior_mm, prior_sigmas_mm)
    fit.refine(cast_rays(rgb, board, xy_mm, shape_mm), WIDE_WINDOW_STEPS)
    rays = cast_rays(rgb, board, fit.xy_mm, fit.shape_mm)
    covariance, support = fit.refine(rays, NARROW_WINDOW_STEPS)
    _add_systematic_errors(covariance, rays, support, fit.shape_mm[0])
    return Cylinders(fit.xy_mm, fit.shape_mm, covariance, support)


def _shape_prior_mm(prior: ShapePrior, camera: Camera) -> tuple[Array, Array]:
    """The expected radius, height and rounding, and their standard deviations."""
    # An error in the camera's distance looks just like one in the discs' height, when seen from above.
    from_camera = prior.height_radii * camera.doubt * np.cos(np.radians(camera.tilt_deg)) ** 2
    height_sigma_mm = prior.radius_mm * np.hypot(prior.height_sigma_radii, from_camera)
    return (
        prior.radius_mm * np.array([1, prior.height_radii, ROUNDING_RADII]),
        np.array([prior.radius_sigma_mm, height_sigma_mm, prior.radius_mm * ROUNDING_SIGMA_RADII]),
    )


class _GaussNewton:
    """The joint fit's unknowns, `offsets_mm`, `xy_mm` and `shape_mm`, and the steps that improve them.

    Each disc has its own Jacobian, as no other's unknowns move it. The columns are its offset, its x and y
    and the shape, and the rows are its rays, then the network's x and y.
    """

    def __init__(
        self,
        camera: Camera,
        seen_mm: Array,
        xy_mm: Array,
        shape_mm: Array,
        prior_mm: Array,
        prior_sigmas_mm: Array,
    ) -> None:
        count, lean = len(seen_mm), camera.lean(xy_mm)
        self.offsets_mm, self.xy_mm, self.shape_mm = np.zeros(count), xy_mm, shape_mm
        self._camera, self._seen_mm, self._prior_mm = camera, seen_mm, prior_mm
        self._jacobian = np.zeros((count, RAYS + 2, 6))
        self._jacobian[:, :RAYS, 0], self._jacobian[..., 1:3] = 1, np.vstack([OUTWARD, np.eye(2)])
        # (disc, column): the place of each among all the unknowns
        self._unknowns = np.array(
            [[disc, count + 2 * disc, count + 2 * disc + 1, -3, -2, -1] for disc in range(count)]
        )
        self._jacobian[:, RAYS:, -2] = lean / 2
        self._network_weights = 1 / (NETWORK_SIGMA_MM**2 * (1 + lean**2))
        self._prior_weights = np.append(np.zeros(3 * count), prior_sigmas_mm**-2)

    def refine(self, rays: Rays, window_steps: float) -> tuple[Array, Array]:
        """Fit to the edges on `rays`. Returns the `covariance` and `edge_support` of `Cylinders`."""
        count = len(self.xy_mm)
        edges_mm, edge_weights = find_edges(rays, self.shape_mm[0], window_steps)
        self.offsets_mm = np.zeros(count)
        for _ in range(ITERATIONS):
            outlines_mm, self._jacobian[:, :RAYS, -3:] = silhouettes(self.xy_mm, self.shape_mm, self._camera)
            residual_steps = (
                edges_mm - (outlines_mm * OUTWARD).sum(axis=2) - self.offsets_mm[:, None]
            ) / rays.step_mm
            weights = _robust_weights(residual_steps, edge_weights, rays.step_mm)
            normal = self._step(residual_steps * rays.step_mm, weights)
        inliers = edge_weights * (np.abs(residual_steps) < INLIER_STEPS)
        support = inliers.sum(axis=1) / (rays.visibility.sum(axis=1) + 1e-6)
        return np.linalg.inv(normal)[count:, count:], support

    def _step(self, ray_residuals_mm: Array, ray_weights: Array) -> Array:
        """Solve the normal equations once and update the unknowns. Returns the normal matrix."""
        count, prior_weights = len(self.xy_mm), self._prior_weights
        # Most offsets are small and a few are large, so the larger one is, the weaker its prior.
        prior_weights[:count] = 1 / ((OFFSET_SIGMA_RADII * self.shape_mm[0]) ** 2 + self.offsets_mm**2)
        network_residuals_mm = self._seen_mm - self._camera.seen_at(self.xy_mm, self.shape_mm[1] / 2)
        residuals_mm = np.hstack([ray_residuals_mm, network_residuals_mm])
        weights = np.hstack([ray_weights, self._network_weights])
        weighted = (self._jacobian * weights[..., None]).swapaxes(1, 2)
        from_prior_mm = np.concatenate([self.offsets_mm, np.zeros(2 * count), self.shape_mm - self._prior_mm])
        normal, gradient = np.diag(prior_weights), -prior_weights * from_prior_mm
        np.add.at(normal, (self._unknowns[..., None], self._unknowns[:, None]), weighted @ self._jacobian)
        np.add.at(gradient, self._unknowns[..., None], weighted @ residuals_mm[..., None])
        change_mm = np.linalg.solve(normal, gradient)
        self.offsets_mm = self.offsets_mm + change_mm[:count]
        self.xy_mm = self.xy_mm + change_mm[count:-3].reshape(-1, 2)
        self.shape_mm = np.maximum(self.shape_mm + change_mm[-3:], MIN_SHAPE_SHARE * self._prior_mm)
        return normal


def _robust_weights(residual_steps: Array, edge_weights: Array, step_mm: Array) -> Array:
    """(disc, ray): inverse variances in 1/mm^2, at each disc's own residual scale, with outliers reduced."""
    capped = np.minimum(np.abs(residual_steps), MAX_RESIDUAL_STEPS)
    mean_steps = np.average(capped, axis=1, weights=edge_weights + 1e-9)[:, None]
    scale_steps = MIN_SCALE_STEPS + _MEAN_ERROR_TO_SIGMA * mean_steps
    agreement = edge_weights / (1 + (residual_steps / scale_steps / LOSS_SCALES) ** 2) ** 2
    return agreement * (INDEPENDENT_RAYS / RAYS) / (scale_steps * step_mm) ** 2


def _add_systematic_errors(covariance: Array, rays: Rays, support: Array, radius_mm: float) -> None:
    """Add to each centre's block of `covariance` the errors that the residuals do not show."""
    unsupported_mm = UNSUPPORTED_SIGMA_MM * np.clip(1 - support / FIRM_SUPPORT, 0, 1)
    for disc, blur_mm in enumerate(rays.mm_per_px * EDGE_SIGMA_PX):
        isotropic_mm2 = (EDGE_SIGMA_RADII * radius_mm) ** 2 + unsupported_mm[disc] ** 2
        floor = 2 * (OUTWARD.T * blur_mm**2) @ OUTWARD / RAYS + np.eye(2) * isotropic_mm2
        covariance[2 * disc : 2 * disc + 2, 2 * disc : 2 * disc + 2] += floor
