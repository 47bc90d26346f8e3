"""The final measurement of a board: its view, its camera, and its lines as they are really painted."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .camera import Camera, locate_camera
from .geometry import Array, even_angles
from .rings import (
    USUAL_LINE_MM,
    WOBBLE_MM,
    Rings,
    Trace,
    clarity,
    coverage,
    offsets_mm,
    refine_rings,
    with_lens,
)
from .view import BoardView, CameraImage

PLACES = 240  # on each ring: about every 8 mm of the outer one
WIDTHS_MM, BLURS_PX = np.geomspace(0.5, 7, 40), np.geomspace(0.4, 4, 16)  # the paint and blur that are tried
UNSEEN_NOISE_MM = 1e3
_NEIGHBOURS = (np.arange(PLACES)[:, None] + np.arange(-5, 6)) % PLACES  # each place, and five to each side
_NORMAL_AT = np.linspace(-6, 6, 241)
_NORMAL_BELOW = np.array([(1 + math.erf(x / math.sqrt(2))) / 2 for x in _NORMAL_AT])

# Priors for the painted lines. A spread is the standard deviation of a logarithm.
WIDTH_SPREAD = 0.5  # lines are 0.9 to 3.5 mm wide
USUAL_BLUR_PX = 0.9  # a focused camera, after demosaicing and compression
BLUR_SPREAD = 0.35
PROFILE_NOISE = 0.045  # of a line's contrast: sharpening and grain make real profiles differ
LEAST_CLARITY = 0.5  # a fainter profile is mostly grain
FEWEST_PROFILES = 8  # the median of fewer is grain, so the usual width is taken
WOBBLE_LENGTH_MM = 70.0  # how far along a line its error from a true circle stays much the same
REACH_LENGTHS = 1.5  # farther points say little of the line here
LEAST_WOBBLE_MM = 0.06  # even a machine's line strays this much
NOISE_MEDIANS = 2.5  # more than a normal's 1.48, as neighbouring errors are alike
OUTLIER_NOISES = 1.5  # a point farther than this from its neighbours is trusted less
LEAST_NOISE_STEPS = 0.1  # no point is placed better than this
FARTHEST_STEPS = 2.5  # a point this far from its ring, and the wobble more, is something else


@dataclass(frozen=True)
class LocalLine:
    """One ring's paint at one place: its middle, its width, and the standard error of either edge."""

    radius_mm: float
    width_mm: float
    sigma_mm: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """A measured board in one picture, with the outer ring taken as 304.8 mm."""

    rings: Rings
    camera: Camera
    coverage: Array  # for each ring, the share of the way round at which its line was seen
    widths_mm: Array  # (ring, 2): the width of the paint and its standard error
    offsets_mm: Array  # (ring, place): how far outside its circle the line was seen
    noise_mm: Array  # (ring, place): the error of each of those; huge where no line was seen

    @property
    def view(self) -> BoardView:
        return self.rings.view

    def line_at(self, ring: int, angle_rad: float, covered_mm: float = 0.0) -> LocalLine:
        """The line where it passes `angle_rad`, from what shows beyond `covered_mm` to either side.

        This is Gaussian-process regression, so the error grows where the line is faint or hidden.
        """
        radius_mm, (width_mm, width_sigma_mm) = self.rings.radii_mm[ring], self.widths_mm[ring]
        if not self.rings.shows[ring]:
            return LocalLine(radius_mm, width_mm, self.rings.unseen_sigmas_mm[ring])
        along_mm = ((even_angles(PLACES) - angle_rad + np.pi) % (2 * np.pi) - np.pi) * radius_mm
        offsets, noise = self.offsets_mm[ring], self.noise_mm[ring]
        wobble_mm2 = LEAST_WOBBLE_MM**2 + np.average(np.minimum(offsets**2, 4), weights=noise**-2)
        near = (np.abs(along_mm) < REACH_LENGTHS * WOBBLE_LENGTH_MM) & (np.abs(along_mm) > covered_mm)
        x = np.append(along_mm[near], 0) / WOBBLE_LENGTH_MM
        kernel = wobble_mm2 * np.exp(-((x[:, None] - x) ** 2) / 2)
        weights = np.linalg.solve(kernel[:-1, :-1] + np.diag(noise[near] ** 2), kernel[-1, :-1])
        variance_mm2 = max(wobble_mm2 - weights @ kernel[-1, :-1], 0) + width_sigma_mm**2 / 4
        return LocalLine(float(radius_mm + weights @ offsets[near]), float(width_mm), math.sqrt(variance_mm2))


def _line_width_mm(trace: Trace, ring: int, dark_lines: bool) -> tuple[float, float]:
    """The width of one ring's paint and its error, from a blurred box fitted to its median profile."""
    sharpness = (clarity(trace)[ring] > LEAST_CLARITY) / trace.mm_per_px[ring]
    places = np.argsort(-sharpness, kind="stable")[: min(PLACES // 3, np.count_nonzero(sharpness))]
    if len(places) < FEWEST_PROFILES:
        return USUAL_LINE_MM, USUAL_LINE_MM * WIDTH_SPREAD
    step_mm = (trace.mm_per_px * trace.step_px)[ring, places]
    across_mm = np.linspace(-7, 7, 21) * np.median(step_mm)
    at = np.clip(
        trace.peaks[ring, places, None] + across_mm / step_mm[:, None], 0, trace.profiles.shape[2] - 1.001
    )
    below, part = at.astype(int), at % 1
    levels = np.exp(trace.profiles[ring, places] * (-1 if dark_lines else 1))
    levels = (
        np.take_along_axis(levels, below, 1) * (1 - part) + np.take_along_axis(levels, below + 1, 1) * part
    )
    profile = np.median(levels / levels[:, [0, 1, -2, -1]].mean(axis=1, keepdims=True), axis=0)
    profile = (profile + profile[::-1]) / 2 - profile.mean()
    blurs_mm = BLURS_PX[:, None] * np.median(trace.mm_per_px[ring, places])
    # The box's other edge is this one mirrored, less a constant.
    edges = np.interp((across_mm + WIDTHS_MM[:, None] / 2) / blurs_mm[..., None], _NORMAL_AT, _NORMAL_BELOW)
    models = (edges + edges[..., ::-1]).swapaxes(0, 1)
    models -= models.mean(axis=2, keepdims=True)
    powers, matches = np.einsum("wbx,wbx->wb", models, models), models @ profile
    depths = np.maximum(matches / powers, -1)  # no paint is blacker than black
    misfit = np.maximum(profile @ profile - depths * (2 * matches - depths * powers), 0)
    cost = misfit / ((PROFILE_NOISE * np.ptp(profile)) ** 2 + misfit.min() / 4 + 1e-12)
    width_prior = (np.log(WIDTHS_MM[:, None] / USUAL_LINE_MM) / WIDTH_SPREAD) ** 2
    cost += width_prior + (np.log(BLURS_PX / USUAL_BLUR_PX) / BLUR_SPREAD) ** 2
    odds = np.exp((cost.min() - cost) / 2).sum(axis=1)
    width_mm = float(np.average(WIDTHS_MM, weights=odds))
    return width_mm, float(np.sqrt(np.average((WIDTHS_MM - width_mm) ** 2, weights=odds)))


def _upright(view: BoardView) -> BoardView:
    """The same view with board x towards the picture's right and y towards its bottom."""
    centre, right, down = view.to_image(np.array([[0.0, 0], [1, 0], [0, 1]]))
    to_board = np.linalg.inv(np.column_stack([right - centre, down - centre]))
    x_axis = to_board[:, 0] / np.linalg.norm(to_board[:, 0])
    turning = np.eye(3)
    turning[:2, :2] = np.column_stack([x_axis, x_axis[::-1] * (-1, 1) * np.sign(np.linalg.det(to_board))])
    homography = view.board_to_image @ turning
    return BoardView(homography / homography[2, 2], view.lens)


def measure_board(picture: CameraImage, rough: Rings) -> Calibration:
    """Measure a board whose rings are already known to within a few pixels."""
    rings, trace = refine_rings(picture.grey, with_lens(picture.grey, rough, PLACES // 2), PLACES, (8,))
    widths_mm = np.array([_line_width_mm(trace, ring, rings.dark_lines) for ring in range(3)])
    rings = replace(rings, view=_upright(rings.view), line_mm=float(np.median(widths_mm[:, 0])))
    rings, trace = refine_rings(picture.grey, rings, PLACES, (6,))
    offsets, step_mm = offsets_mm(rings, trace), trace.mm_per_px * trace.step_px
    # A point's error shows in how far it strays from its neighbours.
    neighbours = np.median(offsets[:, _NEIGHBOURS], axis=2)
    strays = np.abs(offsets - neighbours) / step_mm
    usual = np.maximum(NOISE_MEDIANS * np.median(strays, axis=1, keepdims=True), LEAST_NOISE_STEPS)
    noise_mm = step_mm * usual * (1 + (strays / usual / OUTLIER_NOISES) ** 2) / (clarity(trace) + 1e-3)
    on_line = np.abs(offsets) < FARTHEST_STEPS * step_mm + WOBBLE_MM
    camera = locate_camera(rings.view, picture.focal_px)
    return Calibration(
        rings,
        camera,
        coverage(rings, trace),
        widths_mm,
        offsets,
        np.where(on_line, noise_mm, UNSEEN_NOISE_MM),
    )
