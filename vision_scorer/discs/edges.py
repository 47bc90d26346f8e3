"""Find the sub-pixel edges of discs in the picture, along rays across their expected outlines."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.board import Calibration
from calibration.view import Array, directions, inside, length, sample, turn
from vision_scorer.discs.silhouettes import OUTWARD, RAYS, ROUNDED_HEIGHT, depth_within, in_front, silhouettes

STRANDS = directions(turn(2 * RAYS) - np.pi / (2 * RAYS))  # two to a ray, averaged
REACH_STEPS, OUTLINE_STEPS = 22, 3  # how far a ray runs to either side, and how much of that is the outline
LEAST_GRAIN = 0.1  # keeps prominence finite on plain paint
SEARCH_RADII = 0.15  # how far from the network's place a disc is looked for
TOP_EDGE_WEIGHT = 0.6
# Alignments within about this share of the best are averaged. Picking one would let noise choose between
# a disc's rim, wall and shadow, and so give another answer for every copy of a photo.
NEARLY_AS_GOOD = 0.035
OFFSETS_RADII = np.linspace(-0.1, 0, 11)  # the rim of a face lies inside the outline, by up to its rounding
_SHIFTS = np.array([(x, y) for x in range(-6, 7) for y in range(-6, 7) if x * x + y * y <= 40]) / 6


@dataclass(frozen=True)
class Rays:
    """Edge strength along every ray of every disc, about the outline as it was then believed to be."""

    strength: Array  # (disc, ray, step)
    origin_mm: Array  # (disc, ray): the outline's reach along the ray's normal
    step_mm: Array
    mm_per_px: Array
    free: Array  # from 0 to 1: the ray is in the picture, not behind a disc and not along a line
    wall_steps: Array  # on the near side, how far inside the outline the top face's own edge lies


def cast_rays(rgb: Array, board: Calibration, xy_mm: Array, shape_mm: Array) -> Rays:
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
    wall_mm = np.maximum(-camera.lean(xy_mm) @ OUTWARD.T, 0) * shape_mm[1] * (1 - ROUNDED_HEIGHT)
    return Rays(strength, (outlines_mm * OUTWARD).sum(axis=2), step_mm, mm_per_px, free, wall_mm / step_mm)


def best_alignment(rays: Rays, radius_mm: float, radius_sigma_mm: float) -> tuple[Array, float]:
    """The shift of each disc, and the growth of all, that put the most edge under their outlines.

    On the near side the top face's edge is often bolder than the outline, so it is expected too.
    """
    votes = np.sqrt(rays.strength)
    inner = np.arange(votes.shape[2]) - np.rint(rays.wall_steps).astype(int)[..., None]
    top_votes = np.where(
        inner >= 0,
        np.take_along_axis(votes, np.maximum(inner, 0), 2),
        np.median(votes, axis=2, keepdims=True),
    )
    votes = (votes + TOP_EDGE_WEIGHT * top_votes * (rays.wall_steps > 2)[..., None]) * rays.free[..., None]
    firsts = np.arange(rays.free.size).reshape(-1, 1, RAYS) * votes.shape[2] + REACH_STEPS
    reach_mm = SEARCH_RADII * radius_mm + 0.3 * rays.mm_per_px.min(axis=1)
    moves = (reach_mm[:, None, None] * (_SHIFTS @ OUTWARD.T) / rays.step_mm[:, None]).astype(np.float32)
    growths = np.linspace(-2, 2, 9)
    scores = np.empty((len(growths), *moves.shape[:2]))
    for score, growth in zip(scores, growths, strict=True):
        steps = np.clip(
            np.rint(moves + (growth * radius_sigma_mm / rays.step_mm[:, None]).astype(np.float32)),
            -REACH_STEPS,
            REACH_STEPS,
        )
        score[:] = votes.ravel()[firsts + steps.astype(int)].sum(axis=2) * (1 - 0.01 * growth**2)
    scores *= 1 - 0.1 * (_SHIFTS**2).sum(axis=1)
    odds = np.exp((scores / (scores.max(axis=(0, 2), keepdims=True) + 1e-9) - 1) / NEARLY_AS_GOOD)
    shifts = odds @ _SHIFTS / odds.sum(axis=2, keepdims=True)
    shares = np.exp(np.log(odds.sum(axis=2)).mean(axis=1))
    shares /= shares.sum()
    return np.tensordot(shares, shifts, 1) * reach_mm[:, None], float(shares @ growths * radius_sigma_mm)


def best_offsets(rays: Rays, radius_mm: float) -> Array:
    """For each disc, how far outside its outline the boldest edge that runs all round it lies."""
    offsets_mm = OFFSETS_RADII * radius_mm
    steps = np.clip(np.rint(offsets_mm / rays.step_mm[..., None]), -REACH_STEPS, REACH_STEPS).astype(int)
    votes = np.sqrt(np.take_along_axis(rays.strength, steps + REACH_STEPS, 2)) * rays.free[..., None]
    return offsets_mm[(votes.sum(axis=1) * (1 - 0.5 * np.abs(OFFSETS_RADII))).argmax(axis=1)]


def prominence(rays: Rays) -> Array:
    """For each disc, how many times stronger the edges on its outline are than those beyond it."""
    on_outline = rays.strength[..., REACH_STEPS - OUTLINE_STEPS : REACH_STEPS + OUTLINE_STEPS + 1].max(axis=2)
    beyond = rays.strength[..., -2 * OUTLINE_STEPS - 1 :].max(axis=2)
    return np.median(on_outline, axis=1) / (np.median(beyond, axis=1) + LEAST_GRAIN)


def find_edges(rays: Rays, window_steps: float, offsets_mm: Array) -> tuple[Array, Array]:
    """The reach of the likeliest edge on each ray, and from 0 to 1 how far to trust it.

    Each disc's edge is expected `offsets_mm` outside its outline.
    """
    steps = np.arange(-REACH_STEPS + 1, REACH_STEPS)
    before, at, after = rays.strength[..., :-2], rays.strength[..., 1:-1], rays.strength[..., 2:]
    strayed = (steps - (offsets_mm[:, None] / rays.step_mm)[..., None]) / window_steps
    merit = at * ((at >= before) & (at > after)) * np.exp(-(strayed**2) / 2)
    merit *= steps > -np.maximum(
        rays.wall_steps[..., None] / 2, np.where(rays.wall_steps[..., None] > 2, 0, REACH_STEPS)
    )
    best = merit.argmax(axis=2)[..., None]
    before, at, after, merit = (
        np.take_along_axis(part, best, 2)[..., 0] for part in (before, at, after, merit)
    )
    fraction = np.clip((after - before) / (2 * np.maximum(2 * at - before - after, 1e-6)), -0.5, 0.5)
    usual = np.median(at, axis=1, keepdims=True)
    return rays.origin_mm + (steps[best[..., 0]] + fraction) * rays.step_mm, rays.free * (
        merit > 0
    ) * at**2 / (at**2 + (0.5 * usual) ** 2 + 0.5)
