"""Find the sub-pixel edges of discs in the picture, along rays across their expected outlines.

A step is the spacing of the samples along one ray.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import (
    Array,
    even_directions,
    inside,
    length,
    sample,
)
from vision_scorer.discs.silhouettes import OUTWARD, RAYS, ROUNDED_HEIGHT, depth_within, in_front, silhouettes

_SUB_RAYS = even_directions(2 * RAYS, -np.pi / (2 * RAYS))  # two to a ray, which are averaged
# On the square root of two sub-rays' sum, this gives grey levels a step at mid grey.
_DERIVATIVE_KERNEL = np.array([[-2, -4, 0, 4, 2]], np.float32)
_KERNEL_GAIN = 16  # its response to a slope of one
# A grid of points over the unit circle, with those just outside it that round off its shape.
_SHIFTS = np.array([(x, y) for x in range(-6, 7) for y in range(-6, 7) if x * x + y * y <= 40]) / 6

# How the picture is sampled across an outline, and how much each ray counts.
STEP_PX = 0.5  # fine enough to fit a parabola to an edge
STEPS_PER_RADIUS = 50  # at most, so that all fine pictures are measured alike, whatever their size
REACH_STEPS = 22  # to either side of the outline: past the largest shift that is searched
# Gradients are taken on the square root of the levels, as a disc's outline often lies in its own shade.
BLACK_LEVEL = 60  # added first, so that noise in black is not magnified
HUE_GAIN = 2.0  # shadows and shading change only brightness, so a change of hue counts for more
BLUR_PX = 2.0  # another disc's edge, or a line's, disturbs a ray from this far
CROWDED_WEIGHT = 0.3  # for a ray with a disc just behind it; one with a disc in front counts for 0
# A ray that crosses a ring line this squarely and this near may find the paint's edge, not the disc's.
LINE_COSINE = 0.7
LINE_MARGIN_MM = 0.3
LINE_WEIGHT = 0.15

# The coarse search that moves the network's outlines onto the edges.
# The network's error is within this share of a radius, and this much more in a coarse picture.
SEARCH_RADII = 0.15
SEARCH_PX = 0.3
GROWTHS_SIGMAS = (-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2)  # changes of radius tried
# These favour the network's answer: the share of a score lost at one sigma, and at the search's limit.
GROWTH_PENALTY = 0.01
SHIFT_PENALTY = 0.1
TOP_EDGE_WEIGHT = 0.6  # the top face's near edge is bold, but depends on the guessed height
# Alignments within about this share of the best are averaged. Picking one would let noise choose between
# a disc's rim, wall and shadow, and so give another answer for every copy of a photo.
SOFTMAX_TEMPERATURE = 0.035

# How an edge is chosen on each ray.
PEAKS_PER_RAY = 5  # the face's rim, the wall, the outline and two shadows
PEAK_WINDOW_STEPS = 14  # in choosing those, a peak this far from the outline counts for 0.6
# The bold rim of a face lies inside the outline by the edge's rounding, at most about this. So a peak
# with another that near outside it is discounted, to a half when the other is this share as strong.
RIM_RADII = 0.12
RIM_HALF_SHARE = 0.35
# The square root moves a blurred edge's peak towards its dark side, and it is moved back by up to this.
# More would follow the contact shadow outwards.
MAX_CORRECTION_STEPS = 0.25
MIN_WALL_STEPS = 2  # a thinner wall does not show its two edges apart
# An edge gets half weight at this share of its disc's median strength, or when it is as weak as noise.
HALF_WEIGHT_SHARE = 0.5
NOISE_VARIANCE = 0.5


@dataclass(frozen=True)
class Rays:
    """Gradient magnitude along every ray of every disc, centred on its expected outline."""

    strength: Array  # (disc, ray, step)
    brightening: Array  # (disc, ray, step): the slope of log(sqrt(level)); the rest are (disc, ray)
    origin_mm: Array  # the outline's position along the ray's normal
    step_mm: Array
    mm_per_px: Array
    visibility: Array  # from 0 to 1: the ray is in the picture, not behind a disc and not along a line
    wall_steps: Array  # on the near side, how far inside the outline the top face's own edge lies

    @property
    def reach_steps(self) -> int:
        """The steps to either side of the outline, and so the index of the sample on it."""
        return int(self.strength.shape[2]) // 2


def cast_rays(rgb: Array, board: Calibration, xy_mm: Array, shape_mm: Array) -> Rays:
    """Sample the picture across the outlines of discs at `xy_mm` (N, 2), shaped as in `silhouettes`."""
    view, camera = board.view, board.camera
    outlines_mm, _ = silhouettes(xy_mm, shape_mm, camera)
    mm_per_px = view.mm_per_px(outlines_mm, OUTWARD)
    step_mm = np.maximum(STEP_PX * mm_per_px, shape_mm[0] / STEPS_PER_RADIUS)
    starts_mm, _ = silhouettes(xy_mm, shape_mm, camera, _SUB_RAYS)
    starts_px = view.to_image(starts_mm)
    steps_px = view.to_image(starts_mm + _SUB_RAYS * step_mm.repeat(2, axis=1)[..., None]) - starts_px
    # As complex numbers, points broadcast much faster than as pairs.
    starts, steps = (
        part.astype(np.float32).view(np.complex64).reshape(-1, 1) for part in (starts_px, steps_px)
    )
    grid = starts + steps * np.arange(-REACH_STEPS, REACH_STEPS + 1, dtype=np.float32)
    samples = sample(rgb, grid.view(np.float32).reshape(len(grid), -1, 2))
    strength, brightening = (part.reshape(*step_mm.shape, -1) for part in _gradients(samples))
    visibility = _visibility(rgb, board, xy_mm, outlines_mm, BLUR_PX * mm_per_px)
    wall_mm = np.maximum(-camera.lean(xy_mm) @ OUTWARD.T, 0) * shape_mm[1] * (1 - ROUNDED_HEIGHT)
    origin_mm = (outlines_mm * OUTWARD).sum(axis=2)
    return Rays(strength, brightening, origin_mm, step_mm, mm_per_px, visibility, wall_mm / step_mm)


def _gradients(samples: Array) -> tuple[Array, Array]:
    """The `strength` and `brightening` of `Rays`, from 8-bit samples (2 * ray, step, 3) on the sub-rays."""
    levels = np.add(samples[::2], samples[1::2], dtype=np.float32) + np.float32(2 * BLACK_LEVEL)
    channel_mean = np.full((1, 3), 1 / 3)
    brightness = np.sqrt(cv2.transform(levels, channel_mean).reshape(levels.shape[:2]))
    colour_slope, brightness_slope = (
        cv2.filter2D(part, -1, _DERIVATIVE_KERNEL, borderType=cv2.BORDER_REPLICATE)
        for part in (np.sqrt(levels), brightness)
    )
    squared = cv2.transform(colour_slope**2, channel_mean).reshape(brightness_slope.shape)
    strength = np.sqrt(squared + (HUE_GAIN**2 - 1) * np.maximum(squared - brightness_slope**2, 0))
    return strength, brightness_slope / (_KERNEL_GAIN * brightness)


def _visibility(rgb: Array, board: Calibration, xy_mm: Array, outlines_mm: Array, blur_mm: Array) -> Array:
    """(disc, ray): 1 for a clear ray, less beside a disc or a line, and 0 when hidden or out of frame."""
    depth_mm = depth_within(outlines_mm, outlines_mm)
    depth_mm[np.diag_indices(len(xy_mm))] = -np.inf
    crowded = depth_mm > -blur_mm
    hidden = (crowded & in_front(xy_mm, board.camera)[..., None]).any(axis=0)
    clear_of_discs = np.where(hidden, 0, np.where(crowded.any(axis=0), CROWDED_WEIGHT, 1))
    from_centre_mm, rings = length(outlines_mm), board.rings
    from_paint_mm = np.abs(from_centre_mm[..., None] - rings.radii_mm).min(axis=2) - rings.line_mm / 2
    along_line = np.abs((outlines_mm * OUTWARD).sum(axis=2)) > LINE_COSINE * from_centre_mm
    on_line = along_line & (from_paint_mm < blur_mm + LINE_MARGIN_MM)
    in_picture = inside(rgb, board.view.to_image(outlines_mm))
    return clear_of_discs * (np.where(on_line, LINE_WEIGHT, 1) * in_picture)


def best_alignment(rays: Rays, radius_mm: float, radius_sigma_mm: float) -> tuple[Array, float]:
    """The shift (N, 2) of each disc, and the growth of their radius, that put most edge on the outlines.

    Both are in millimetres. On the near side the top face's edge is often stronger than the outline, so it
    is expected too.
    """
    votes = np.sqrt(rays.strength)
    inner = np.arange(votes.shape[2]) - np.rint(rays.wall_steps).astype(int)[..., None]
    top_votes = np.where(
        inner >= 0,
        np.take_along_axis(votes, np.maximum(inner, 0), 2),
        np.median(votes, axis=2, keepdims=True),
    )
    wall_shows = (rays.wall_steps > MIN_WALL_STEPS)[..., None]
    votes = (votes + TOP_EDGE_WEIGHT * top_votes * wall_shows) * rays.visibility[..., None]
    reach_mm = SEARCH_RADII * radius_mm + SEARCH_PX * rays.mm_per_px.min(axis=1)
    moves = (_SHIFTS @ OUTWARD.T) * (reach_mm[:, None] / rays.step_mm)[:, None]
    growths = np.array(GROWTHS_SIGMAS, float)
    grown = growths[:, None, None, None] * radius_sigma_mm / rays.step_mm[:, None]
    # No move leaves its ray, which is REACH_STEPS long. With half a step more, truncating rounds it.
    on_outline = np.arange(rays.visibility.size).reshape(-1, 1, RAYS) * votes.shape[2] + rays.reach_steps
    starts, votes = grown + (on_outline + 0.5), votes.astype(np.float32)
    scores = np.array(
        [np.einsum("dsr->ds", votes.take((moves + each).astype(int))) for each in starts], float
    )
    scores *= 1 - GROWTH_PENALTY * growths[:, None, None] ** 2
    scores *= 1 - SHIFT_PENALTY * (_SHIFTS**2).sum(axis=1)
    odds = np.exp((scores / (scores.max(axis=(0, 2), keepdims=True) + 1e-9) - 1) / SOFTMAX_TEMPERATURE)
    shifts = odds @ _SHIFTS / odds.sum(axis=2, keepdims=True)
    shares = np.exp(np.log(odds.sum(axis=2)).mean(axis=1))
    shares /= shares.sum()
    return np.tensordot(shares, shifts, 1) * reach_mm[:, None], float(shares @ growths * radius_sigma_mm)


def find_edges(rays: Rays, radius_mm: float, window_steps: float) -> tuple[Array, Array]:
    """The position in millimetres of the outline's edge along each ray's normal, and its weight from 0 to 1.

    Both are (disc, ray). Gradient peaks are scored under a Gaussian window of sigma `window_steps` round the
    expected outline, and averaged by the square of their scores, so that noise cannot choose between two.
    """
    steps, strengths = _peaks(rays)
    beyond_mm = (steps[None] - steps[:, None]) * rays.step_mm  # [i, j]: how far peak j is outside peak i
    within_rim = (beyond_mm > 0) * np.exp(-np.square(np.square(beyond_mm / (RIM_RADII * radius_mm))))
    rivals = (strengths * within_rim).max(axis=1) / RIM_HALF_SHARE
    scores = strengths**2 / (strengths + rivals + 1e-9) * np.exp(-((steps / window_steps) ** 2) / 2)
    # Where the wall shows, an edge over halfway up it is the top face's.
    scores *= (rays.wall_steps <= MIN_WALL_STEPS) | (steps > -rays.wall_steps / 2)
    shares = scores**2 / ((scores**2).sum(axis=0) + 1e-30)
    strength = (shares * strengths).sum(axis=0)
    weak = HALF_WEIGHT_SHARE * np.median(strength, axis=1, keepdims=True)
    weights = rays.visibility * strength**2 / (strength**2 + weak**2 + NOISE_VARIANCE)
    return rays.origin_mm + (shares * steps).sum(axis=0) * rays.step_mm, weights


def _peaks(rays: Rays) -> tuple[Array, Array]:
    """(peak, disc, ray): each ray's chief gradient peaks, as steps outside the outline, and their strengths.

    Each is placed by a parabola. A ray with too few peaks is padded with strengths of 0.
    """
    steps = np.arange(-rays.reach_steps + 1, rays.reach_steps, dtype=np.float32)
    before, at, after = rays.strength[..., :-2], rays.strength[..., 1:-1], rays.strength[..., 2:]
    ranks = at * ((at >= before) & (at > after)) * np.exp(-((steps / PEAK_WINDOW_STEPS) ** 2) / 2)
    flat_ranks, flat_strength = ranks.reshape(-1, len(steps)), rays.strength.reshape(-1, len(steps) + 2)
    rows = np.arange(len(flat_ranks))
    chosen = np.empty((PEAKS_PER_RAY, len(rows)), int)
    is_peak = np.empty(chosen.shape, bool)
    for peak in range(PEAKS_PER_RAY):  # for so few, this is faster than a partial sort
        chosen[peak] = flat_ranks.argmax(axis=1)
        is_peak[peak] = flat_ranks[rows, chosen[peak]] > 0
        flat_ranks[rows, chosen[peak]] = 0
    before, at, after = (flat_strength[rows, chosen + shift] for shift in range(3))
    curvature = np.maximum(2 * at - before - after, 1e-6)
    fraction = np.clip((after - before) / (2 * curvature), -0.5, 0.5)
    correction = rays.brightening.reshape(flat_strength.shape)[rows, chosen + 1] * at / curvature
    fraction += np.clip(correction, -MAX_CORRECTION_STEPS, MAX_CORRECTION_STEPS)
    shape = (PEAKS_PER_RAY, *rays.step_mm.shape)
    return (steps[chosen] + fraction).reshape(shape), (at * is_peak).reshape(shape)
