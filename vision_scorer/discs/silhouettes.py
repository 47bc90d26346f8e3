"""The outline that a disc, a cylinder with rounded edges, casts on the surface as the camera sees it."""

import numpy as np

from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, even_directions, length

RAYS = 48  # outward normals at which an outline is sampled
OUTWARD = even_directions(RAYS)
ROUNDED_HEIGHT = 0.28  # the share of a disc's height that each of its edges is rounded over
_DEPTH_RAY_STRIDE = 3  # a polygon of 16 sides is within 2% of a circle


def silhouettes(
    xy_mm: Array, shape_mm: Array, camera: Camera, outward: Array = OUTWARD
) -> tuple[Array, Array]:
    """Where each disc's silhouette has each outward normal, as seen on the surface: (disc, ray, 2).

    `shape_mm` is the radius, the height and the edge's rounding. Also returns the derivative of each point
    along its normal with respect to those three: (disc, ray, 3).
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
    normals = OUTWARD[::_DEPTH_RAY_STRIDE]
    reach_mm = (outlines_mm[:, ::_DEPTH_RAY_STRIDE] * normals).sum(axis=2)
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
