"""Fit each disc as a projected cylinder to the sub-pixel edges of its silhouette.

All discs on a board have one shape, so its radius, height and rounding are fitted jointly with their
centres. A disc that is half hidden, or the colour of the wood, leans on what the others show.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.board import Calibration
from calibration.camera import Camera
from calibration.view import Array, directions, inside, length, sample, turn

RAYS = 48
OUTWARD = directions(turn(RAYS))
STRANDS = directions(turn(2 * RAYS) - np.pi / (2 * RAYS))  # two to a ray, averaged
REACH_STEPS = 14
INDEPENDENT_RAYS = 7  # neighbouring rays share their errors: a shadow misleads a whole side at once
# An edge is rounded inwards by this share of the radius, over this share of the height.
USUAL_ROUNDING, ROUNDING_SIGMA = 0.055, 0.035
ROUNDED_HEIGHT = 0.28
# How well the network places a disc, and tells its radius.
NETWORK_SIGMA_MM, NETWORK_RADIUS_SIGMA = 0.9, 0.04
EDGE_SIGMA_PX, EDGE_SIGMA_RADII = 0.12, 0.006  # errors that no averaging round one disc removes
_SHIFTS = np.array([(x, y) for x in range(-4, 5) for y in range(-4, 5)]) / 4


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


def silhouettes(
    xy_mm: Array, shape_mm: Array, camera: Camera, outward: Array = OUTWARD
) -> tuple[Array, Array]:
    """Where each disc's silhouette has each outward normal, as seen on the surface: (disc, ray, 2).

    Also how far it moves along that normal with each part of the shape: (disc, ray, 3).
    """
    radius_mm, height_mm, rounding_mm = shape_mm
    rounded_mm = ROUNDED_HEIGHT * height_mm
    lean = camera.lean(xy_mm[:, None] + outward * radius_mm)
    slide = lean[..., 0] * outward[:, 0] + lean[..., 1] * outward[:, 1]
    bulge_mm = np.hypot(rounding_mm, rounded_mm * slide)
    z_mm = np.where(slide > 0, height_mm - rounded_mm, rounded_mm) + rounded_mm**2 * slide / bulge_mm
    inset = 1 - rounding_mm / bulge_mm
    points_mm = camera.seen_at(
        xy_mm[:, None] + outward * (radius_mm - rounding_mm * inset)[..., None], z_mm[..., None]
    )
    return points_mm, np.stack([np.ones_like(slide), slide * z_mm / height_mm, -inset], axis=-1)


def depth_within(points_mm: Array, outlines_mm: Array) -> Array:
    """(disc, ...): how far inside each silhouette the points lie; negative outside."""
    normals = OUTWARD[::3]
    reach_mm = (outlines_mm[:, ::3] * normals).sum(axis=2)
    along_mm = normals.astype(np.float32) @ points_mm.reshape(-1, 2).T.astype(np.float32)
    return (
        (reach_mm[..., None].astype(np.float32) - along_mm)
        .min(axis=1)
        .reshape(len(outlines_mm), *points_mm.shape[:-1])
    )


def in_front(xy_mm: Array, camera: Camera) -> Array:
    """[i, j] is True where disc i is nearer the camera than disc j."""
    distances_mm = length(xy_mm - camera.position_mm[:2])
    return distances_mm[:, None] < distances_mm


@dataclass(frozen=True)
class _Rays:
    """Edge strength along every ray of every disc, about the outline as it was then believed to be."""

    strength: Array  # (disc, ray, step)
    origin_mm: Array  # (disc, ray): the outline's reach along the ray's normal
    step_mm: Array
    mm_per_px: Array
    free: Array  # from 0 to 1: the ray is in the picture, not behind a disc and not along a line


def _cast_rays(rgb: Array, board: Calibration, xy_mm: Array, shape_mm: Array) -> _Rays:
    view, camera = board.view, board.camera
    outlines_mm, _ = silhouettes(xy_mm, shape_mm, camera)
    mm_per_px = view.mm_per_px(outlines_mm, OUTWARD)
    step_mm = np.maximum(0.5 * mm_per_px, shape_mm[0] / 70)
    strands_mm, _ = silhouettes(xy_mm, shape_mm, camera, STRANDS)
    starts_px = view.to_image(strands_mm)
    steps_px = view.to_image(strands_mm + STRANDS * step_mm.repeat(2, axis=1)[..., None]) - starts_px
    starts, steps = (
        part.astype(np.float32).view(np.complex64).reshape(-1, 1) for part in (starts_px, steps_px)
    )
    grid = starts + steps * np.arange(-REACH_STEPS, REACH_STEPS + 1, dtype=np.float32)
    seen = sample(rgb, grid.view(np.float32).reshape(len(grid), -1, 2)).astype(np.float32)
    slope = cv2.filter2D(
        seen[::2] + seen[1::2],
        -1,
        np.array([[-1, -2, 0, 2, 1]], np.float32) / 16,
        borderType=cv2.BORDER_REPLICATE,
    )
    strength = np.sqrt(cv2.transform(slope * slope, np.ones((1, 3))).reshape(*step_mm.shape, -1) / 3)
    depth_mm = depth_within(outlines_mm, outlines_mm)
    depth_mm[np.diag_indices(len(xy_mm))] = -np.inf
    crowded = depth_mm > -2 * mm_per_px
    free = np.where(
        (crowded & in_front(xy_mm, camera)[..., None]).any(axis=0), 0, np.where(crowded.any(axis=0), 0.3, 1)
    )
    from_centre_mm = length(outlines_mm)
    from_paint_mm = (
        np.abs(from_centre_mm[..., None] - board.rings.radii_mm).min(axis=2) - board.rings.line_mm / 2
    )
    along_line = np.abs((outlines_mm * OUTWARD).sum(axis=2)) > 0.7 * from_centre_mm
    free *= np.where(along_line & (from_paint_mm < 2 * mm_per_px + 0.3), 0.15, 1) * inside(
        rgb, view.to_image(outlines_mm)
    )
    return _Rays(strength, (outlines_mm * OUTWARD).sum(axis=2), step_mm, mm_per_px, free)


def _best_alignment(rays: _Rays, radius_mm: float, radius_sigma_mm: float) -> tuple[Array, float]:
    """The shift of each disc, and the growth of all, that put the most edge under their outlines."""
    reach_mm = 0.1 * radius_mm + 0.4 * rays.mm_per_px.min(axis=1)
    growths_mm = np.linspace(-2, 2, 9) * radius_sigma_mm
    moves_mm = reach_mm[:, None, None, None] * (_SHIFTS @ OUTWARD.T)[:, None] + growths_mm[:, None]
    steps = (
        np.clip(np.rint(moves_mm / rays.step_mm[:, None, None]), -REACH_STEPS, REACH_STEPS).astype(int)
        + REACH_STEPS
    )
    votes = np.sqrt(rays.strength) * rays.free[..., None]
    firsts = np.arange(rays.free.size).reshape(-1, 1, 1, RAYS) * votes.shape[2]
    scores = votes.ravel()[firsts + steps].sum(axis=3)
    scores *= (1 - 0.06 * (_SHIFTS**2).sum(axis=1))[:, None] * (
        1 - 0.02 * (growths_mm / radius_sigma_mm) ** 2
    )
    growth = int(scores.max(axis=1).sum(axis=0).argmax())
    return _SHIFTS[scores[..., growth].argmax(axis=1)] * reach_mm[:, None], float(growths_mm[growth])


def _edges(rays: _Rays, window_steps: float) -> tuple[Array, Array]:
    """The reach of the likeliest edge on each ray, and from 0 to 1 how far to trust it."""
    steps = np.arange(-REACH_STEPS + 1, REACH_STEPS)
    before, at, after = rays.strength[..., :-2], rays.strength[..., 1:-1], rays.strength[..., 2:]
    merit = at * ((at >= before) & (at > after)) * np.exp(-((steps / window_steps) ** 2) / 2)
    best = merit.argmax(axis=2)[..., None]
    before, at, after, merit = (
        np.take_along_axis(part, best, 2)[..., 0] for part in (before, at, after, merit)
    )
    fraction = np.clip((after - before) / (2 * np.maximum(2 * at - before - after, 1e-6)), -0.5, 0.5)
    usual = np.median(at, axis=1, keepdims=True)
    return rays.origin_mm + (steps[best[..., 0]] + fraction) * rays.step_mm, rays.free * (
        merit > 0
    ) * at**2 / (at**2 + (0.5 * usual) ** 2 + 0.5)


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
        return Cylinders(seen_mm, believed_mm, np.diag(belief_sigmas_mm**2), np.zeros(0))
    shape_mm, xy_mm = believed_mm.copy(), camera.beneath(seen_mm, believed_mm[1] / 2)
    shifts_mm, growth_mm = _best_alignment(
        _cast_rays(rgb, board, xy_mm, shape_mm), shape_mm[0], guess.radius_sigma_mm
    )
    xy_mm, shape_mm[0] = xy_mm + shifts_mm, shape_mm[0] + growth_mm
    believed_mm[1:] *= shape_mm[0] / believed_mm[0]
    lean = camera.lean(xy_mm)
    # Rows of the linear system: each disc's rays, then the x and y at which the network saw it.
    slopes = np.zeros((count, RAYS + 2, 2 * count + 3))
    for disc in range(count):
        slopes[disc, :, 2 * disc : 2 * disc + 2] = np.vstack([OUTWARD, np.eye(2)])
    slopes[:, RAYS:, -2] = lean / 2
    network_weights = 1 / (NETWORK_SIGMA_MM**2 * (1 + lean**2))
    belief = np.diag(np.append(np.zeros(2 * count), belief_sigmas_mm**-2))
    for window_steps in (4.5, 3.0):
        rays = _cast_rays(rgb, board, xy_mm, shape_mm)
        reach_mm, trust = _edges(rays, window_steps)
        for _ in range(3):
            outlines_mm, slopes[:, :RAYS, -3:] = silhouettes(xy_mm, shape_mm, camera)
            misses = (reach_mm - (outlines_mm * OUTWARD).sum(axis=2)) / rays.step_mm
            scatter = (
                0.2 + 1.25 * np.average(np.minimum(np.abs(misses), 3), axis=1, weights=trust + 1e-9)[:, None]
            )
            agreement = trust / (1 + (misses / scatter / 2) ** 2) ** 2
            weights = np.hstack(
                [agreement * (INDEPENDENT_RAYS / RAYS) / (scatter * rays.step_mm) ** 2, network_weights]
            )
            errors_mm = np.hstack([misses * rays.step_mm, seen_mm - camera.seen_at(xy_mm, shape_mm[1] / 2)])
            weighted = (slopes * weights[..., None]).reshape(-1, 2 * count + 3).T
            covariance = np.linalg.inv(weighted @ slopes.reshape(-1, 2 * count + 3) + belief)
            change_mm = covariance @ (
                weighted @ errors_mm.ravel() + belief[:, -3:] @ (believed_mm - shape_mm)
            )
            xy_mm = xy_mm + change_mm[:-3].reshape(-1, 2)
            shape_mm = np.maximum(shape_mm + change_mm[-3:], 0.1 * believed_mm)
    for disc, blur_mm in enumerate(rays.mm_per_px * EDGE_SIGMA_PX):
        floor = (
            2 * (OUTWARD.T * blur_mm**2) @ OUTWARD / RAYS + np.eye(2) * (EDGE_SIGMA_RADII * shape_mm[0]) ** 2
        )
        covariance[2 * disc : 2 * disc + 2, 2 * disc : 2 * disc + 2] += floor
    support = (trust * (np.abs(misses) < 1.5)).sum(axis=1) / (rays.free.sum(axis=1) + 1e-6)
    return Cylinders(xy_mm, shape_mm, covariance, support)
