"""Trace the three lines to a fraction of a pixel, and fit the view to them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .geometry import Array, even_directions, inside, length, sample, transform
from .networks import LOG_GREY
from .presets import OUTER_RING_MM
from .view import BoardView

USUAL_RINGS_MM = np.array([1, 2, 3]) * OUTER_RING_MM / 3
USUAL_LINE_MM = 1.7
FLANK_STEPS = 4  # where the bare surface is read, on each side of a line
_FLANKS = (-FLANK_STEPS, 0, FLANK_STEPS)
STRANDS = 4  # parallel profiles that are averaged at each place
LENS_RANGE = (-0.5, 0.15)  # from an action camera's barrel to a zoom's pincushion

# How lines are sampled, and when a traced point counts as on its ring.
SMALLEST_STEP_PX = 0.6  # finer samples add nothing to bilinear interpolation
STEPS_ACROSS_LINE = 3.0  # enough to place its middle
FAINTEST_CONTRAST = 0.003  # in log grey: under one grey level
DISTANCE_PENALTY = 0.5  # at full reach a line must be twice as bold to be chosen
TOLERANCE_SCHEDULE = (3, 1.7, 1, 1)  # loose at first, so that a rough start converges
LARGEST_STEP = 0.1  # of the outer ring, in one iteration: more is a fit running away
LARGEST_RING_STEP = 0.03
USUAL_QUANTILE = 0.6  # of a ring's contrasts; above the median, as discs and arms hide some
CLEAR_SHARE = 0.4  # a point with this share of the usual contrast is wholly trusted
LEAST_CLARITY = 0.1  # a fainter point is not counted as seen
ON_RING_STEPS = 1.6  # about half a line's width
WOBBLE_MM = 1.5  # how far hand-painted lines and phone lenses stray from true circles
LEAST_IN_FRAME = 0.7  # of a ring: what is out of frame beyond the rest counts as unseen
# A lens term is taken only when it cuts the error this much: on phones it would only fit wobbly paint.
LENS_GAIN = 0.7
LENS_PASSES = 3  # each brings more of the outer ring within reach
LENS_REACH_STEPS = 10
LENS_TOLERANCE_STEPS = 1.5  # a little loose, as the lines are not yet straight
SMALLEST_LENS_K = 0.02  # less moves no ring by a pixel
UNSEEN_TRUST = 0.02  # enough to hold a ring that nothing else does, and too little to bend the rest


@dataclass(frozen=True, eq=False)
class Rings:
    """A view of three concentric lines, inner to outer."""

    view: BoardView
    radii_mm: Array
    dark_lines: bool
    line_mm: float = USUAL_LINE_MM
    # For a line that does not show, the error of the place that was inferred for it. Zero for one that does.
    unseen_sigmas_mm: tuple[float, ...] = (0.0, 0.0, 0.0)

    @property
    def shows(self) -> Array:
        """For each ring, whether its line can be measured."""
        return np.array(self.unseen_sigmas_mm) == 0

    @property
    def centre_px(self) -> Array:
        return self.view.to_image(np.zeros(2))

    @property
    def outline_px(self) -> Array:
        """Points (N, 2) round the outer ring."""
        return self.view.to_image(even_directions(36) * OUTER_RING_MM)

    @property
    def radius_px(self) -> float:
        """Half the outer ring's extent in the picture."""
        return float(np.ptp(self.outline_px, axis=0).max() / 2)

    def points_mm(self, count: int) -> Array:
        """(ring, count, 2): board points at equal angles on each ring."""
        return self.radii_mm[:, None, None] * even_directions(count)

    def contains(self, xy_px: Array) -> bool:
        return bool(length(self.view.to_board(xy_px)) < OUTER_RING_MM)


@dataclass(frozen=True)
class Trace:
    """The best line found across each ring at evenly spread places; arrays are (ring, place, ...)."""

    xy_px: Array
    contrast: (
        Array  # in log grey, against the nearer in brightness of its two sides; 0 where there is no line
    )
    in_frame: Array
    mm_per_px: Array
    step_px: Array
    profiles: Array  # log grey across the line, signed so that the line is a peak
    peaks: Array  # where in its profile each line is


def trace_rings(grey: Array, rings: Rings, places: int, reach_steps: int) -> Trace:
    """Find the line at `places` points on each ring, within `reach_steps` samples to either side of it."""
    outward = even_directions(places * STRANDS, -np.pi * (STRANDS - 1) / (places * STRANDS))
    along_px = rings.view.to_image(rings.radii_mm[:, None, None] * outward).reshape(3, places, STRANDS, 2)
    on_ring_mm = rings.points_mm(places)
    centres_px = rings.view.to_image(on_ring_mm)
    tangents = along_px[:, :, -1] - along_px[:, :, 0]
    normals = tangents[..., ::-1] * (1, -1) / (length(tangents)[..., None] + 1e-9)
    mm_per_px = rings.view.mm_per_px(on_ring_mm, even_directions(places))
    step_px = np.maximum(SMALLEST_STEP_PX, rings.line_mm / mm_per_px / STEPS_ACROSS_LINE)
    steps_px = (normals * step_px[..., None]).astype(np.float32)
    margin = FLANK_STEPS + 1
    offsets = np.arange(-reach_steps - margin, reach_steps + margin + 1, dtype=np.float32)
    grid = along_px.astype(np.float32).view(np.complex64) + steps_px.view(np.complex64)[..., None] * offsets
    seen = sample(grey, grid.view(np.float32).reshape(3 * places * STRANDS, -1, 2))
    profiles = cv2.resize(cv2.LUT(seen, LOG_GREY), (len(offsets), 3 * places), interpolation=cv2.INTER_AREA)
    profiles *= -1 if rings.dark_lines else 1
    smooth = cv2.GaussianBlur(profiles, (7, 1), 1.0)
    left, middle, right = (smooth[:, margin + shift :][:, : 2 * reach_steps + 1] for shift in _FLANKS)
    # A line stands out from both its sides; the edge of a disc or of the surface from only one.
    contrast = middle - np.maximum(left, right)
    rows = np.arange(3 * places)
    best = (contrast * (1 - DISTANCE_PENALTY * (offsets[margin:-margin] / reach_steps) ** 2)).argmax(axis=1)
    near = smooth[rows, best + margin + np.arange(-3, 4)[:, None]]
    before, at, after = 2 * near[2:-2] - near[:-4] - near[4:]  # how sharp a crest each is
    peaks = (
        best + margin + np.clip((after - before) / (2 * np.maximum(2 * at - before - after, 1e-6)), -1, 1)
    ).reshape(3, places)
    in_frame = inside(grey, centres_px)
    wanted = in_frame & rings.shows[:, None]
    return Trace(
        centres_px + steps_px * ((peaks + offsets[0]) * rings.shows[:, None])[..., None],
        np.maximum(contrast[rows, best], 0).reshape(3, places) * wanted,
        in_frame,
        mm_per_px,
        step_px,
        profiles.reshape(3, places, -1),
        peaks,
    )


def offsets_mm(rings: Rings, trace: Trace) -> Array:
    """How far outside its ring each traced point lies."""
    return length(rings.view.to_board(trace.xy_px)) - rings.radii_mm[:, None]


def clarity(trace: Trace) -> Array:
    """From 0 to 1: how each point's contrast compares with what is usual on its ring."""
    rank = int(USUAL_QUANTILE * trace.contrast.shape[1])
    usual = np.partition(trace.contrast, rank, axis=1)[:, rank, None]
    return np.minimum(trace.contrast / (CLEAR_SHARE * usual + FAINTEST_CONTRAST), 1) ** 2


def fit_rings(
    rings: Rings,
    trace: Trace,
    tolerance_steps: float,
    *,
    fit_lens: bool = False,
) -> Rings:
    """Fit rings to a trace. A ring whose line does not show is held lightly where it was."""
    trust = np.where(rings.shows[:, None], clarity(trace), UNSEEN_TRUST)
    step_mm = trace.mm_per_px * trace.step_px
    return fit_points(rings, trace.xy_px, step_mm, trust, tolerance_steps, fit_lens=fit_lens)


def fit_points(
    rings: Rings,
    xy_px: Array,
    step_mm: Array,
    trust: Array,
    tolerance_steps: float,
    schedule: tuple[float, ...] = TOLERANCE_SCHEDULE,
    *,
    fit_lens: bool = False,
) -> Rings:
    """Minimise the robust distance of points (ring, place, 2) from their rings, by Gauss-Newton steps.

    Each distance is in units of its point's `step_mm`, and weighted by its `trust`. The unknowns are seven of
    the homography's (rings cannot show a turn about their centre), two ring ratios and, if asked, the lens
    term. The tolerance narrows to `tolerance_steps` as the fit settles, through the multiples in `schedule`.
    """
    view, radii, places = rings.view, rings.radii_mm / OUTER_RING_MM, step_mm.shape[1]
    xy_px, precision = xy_px.reshape(-1, 2), (trust / step_mm**2).ravel()
    tolerance = tolerance_steps * step_mm.ravel() / OUTER_RING_MM
    slopes = np.zeros((10 if fit_lens else 9, len(xy_px)))  # a row for each unknown
    slopes[7, :places] = slopes[8, places : 2 * places] = -1
    identity = np.eye(len(slopes))
    for slack in schedule:
        xy = np.ascontiguousarray(view.to_board(xy_px).T) / OUTER_RING_MM
        radius = np.maximum(length(xy.T), 1e-6)
        outward, error = xy / radius, radius - radii.repeat(places)
        slopes[0:3:2], slopes[1] = xy * outward, 2 * xy[0] * outward[1]
        slopes[3:5], slopes[5:7] = outward, xy * -radius
        if fit_lens:
            bent_px = replace(view.lens, k=view.lens.k + 1e-4).undistort(xy_px)
            slopes[9] = (length(transform(view.image_to_board, bent_px)) / OUTER_RING_MM - radius) / 1e-4
        weighted = slopes * (precision / (1 + (error / (slack * tolerance)) ** 2) ** 2)
        normal = weighted @ slopes.T
        change = -np.linalg.solve(normal + (1e-9 * normal[0, 0] + 1e-9) * identity, weighted @ error)
        xx, xy_, yy, shift_x, shift_y, tip_x, tip_y = change[:7].clip(-LARGEST_STEP, LARGEST_STEP).tolist()
        nudge = np.array(
            [
                [1 + xx, xy_, shift_x * OUTER_RING_MM],
                [xy_, 1 + yy, shift_y * OUTER_RING_MM],
                [tip_x / OUTER_RING_MM, tip_y / OUTER_RING_MM, 1],
            ]
        )
        lens = view.lens
        if fit_lens:
            lens = replace(lens, k=float(np.clip(lens.k + change[9], *LENS_RANGE)))
        view = BoardView(view.board_to_image @ np.linalg.inv(nudge), lens)
        radii[:2] += change[7:9].clip(-LARGEST_RING_STEP, LARGEST_RING_STEP)
    return replace(rings, view=view, radii_mm=radii * OUTER_RING_MM)


def _misfit_steps(rings: Rings, trace: Trace) -> float:
    """The mean distance of clear points from their rings, in steps. Each distance is capped at two."""
    errors = np.minimum(np.abs(offsets_mm(rings, trace)) / (trace.mm_per_px * trace.step_px), 2)
    return float(np.average(errors, weights=clarity(trace) + 1e-9))


def coverage(rings: Rings, trace: Trace) -> Array:
    """For each ring, the share of the way round at which its line is clear and where it should be."""
    reach_mm = np.maximum(ON_RING_STEPS * trace.mm_per_px * trace.step_px, WOBBLE_MM)
    seen = (np.abs(offsets_mm(rings, trace)) < reach_mm) & (clarity(trace) > LEAST_CLARITY)
    return seen.sum(axis=1) / np.maximum(trace.in_frame.sum(axis=1), LEAST_IN_FRAME * seen.shape[1])


def refine_rings(
    grey: Array, rings: Rings, places: int, reaches_steps: tuple[int, ...]
) -> tuple[Rings, Trace]:
    """Trace and fit once for each of `reaches_steps`. Returns the fitted rings and the last trace."""
    for reach_steps in reaches_steps:
        trace = trace_rings(grey, rings, places, reach_steps)
        rings = fit_rings(rings, trace, max(1, reach_steps / 5))
    return rings, trace


def with_lens(grey: Array, rings: Rings, places: int) -> Rings:
    """The same rings with a lens term, if the picture clearly calls for one."""
    trace = trace_rings(grey, rings, places, LENS_REACH_STEPS)
    straight_misfit, bent = _misfit_steps(rings, trace), rings
    for attempt in range(LENS_PASSES):
        if attempt:
            trace = trace_rings(grey, bent, places, LENS_REACH_STEPS)
        bent = fit_rings(bent, trace, LENS_TOLERANCE_STEPS, fit_lens=True)
        if abs(bent.view.lens.k - rings.view.lens.k) < SMALLEST_LENS_K:
            return rings
    return bent if _misfit_steps(bent, trace) < LENS_GAIN * straight_misfit else rings
