"""Measure the colour of a disc's face, corrected for uneven light and for exposure."""

import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, directions, even_directions, length, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import SAME_PAINT_DISTANCE, colour_distance, to_unclipped_lab
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.lighting import WHITE_LEVEL, BoardLight
from vision_scorer.discs.silhouettes import depth_within, in_front, silhouettes

_GOLDEN_ANGLE_RAD = 2.39996
_INDICES = np.arange(64)
# A sunflower spiral: points spread evenly over the unit circle's area.
_SPIRAL = directions(_INDICES * _GOLDEN_ANGLE_RAD) * np.sqrt((_INDICES[:, None] + 0.5) / len(_INDICES))
_CIRCLE = even_directions(20)
_EXPOSURE_STRIDE_PX = 4  # one pixel in sixteen is plenty for a quantile
_NEARBY_SAMPLES = 48  # along the longer side of the box round the board

FACE_RADII = 0.68  # the face is sampled within this, clear of the rounded edge and its highlights
# From above, glare only ever adds light, so the paint is read from the darker part of the top. From a low
# camera the top mirrors the room and a dark peg may stand in front, so it is the median of the top and
# the upper wall together. The quantile and the share of the height are interpolated between two tilts.
TILTS_DEG = (45, 70)
QUANTILES = (0.35, 0.5)
HEIGHT_SHARES = (0.9, 0.65)
# Stickers reach three quarters of the way out, and the rounded edge starts at about nine tenths. From low
# down only the rim's two sides are wide enough to read: this far round from each, between two tilts.
RIM_RADII, RIM_HEIGHTS = 0.83, 0.95
RIM_TILTS_DEG, RIM_TURNS_RAD = (25, 60), (np.pi / 2, 0.45)
# Samples of a face, and of the bare surface, must be this far clear of other discs' blurred outlines.
FACE_CLEARANCE_MM = 0.5
SURFACE_CLEARANCE_MM = 1.0
MIN_SAMPLES = 5  # with fewer clear ones, all are used
SURROUND_RADII = (1.45, 1.9)  # circles that show the light round a disc
SURFACE_MARGIN_MM = 12.0  # the surface runs at least this far past the outer line
SURFACE_SHARES = (0.9, 0.7)  # of the outer ring: two spirals sample the whole surface
# The surface round a disc shows the light there, but also the wood's own shades, so its gain is limited
# and applied only in part. The offset, on the sum of R, G and B, steadies it on a black board.
LOCAL_GAIN_LIMITS = (0.4, 2.5)
LOCAL_GAIN_POWER = 0.75
LOCAL_GAIN_OFFSET = 20
# Shade keeps the surface's hue, and glare only pales it. A surround this far from those, in shares of R, G
# and B, is a painted zone, which says nothing of the light.
PAINTED_DISTANCES = (0.07, 0.12)
MAX_SHADE_SATURATION = 1.5  # against the surface's
# A dim picture is brightened until this quantile reaches WHITE_LEVEL. The limit keeps a dark board dark.
WHITE_QUANTILE = 0.98
MAX_EXPOSURE_GAIN = 1.7
# The light's tint is read this far round the outer ring, as a share of its width in the picture.
NEARBY_SHARE = 0.3


def _hue_distances(rgb: Array, surface_rgb: Array) -> Array:
    """How far each colour (N, 3) is from the surface's under any shade or glare, in shares of R, G and B."""
    tints, surface_tint = (each / each.sum(axis=-1, keepdims=True) - 1 / 3 for each in (rgb, surface_rgb))
    saturation = np.clip(tints @ surface_tint / (surface_tint @ surface_tint + 1e-9), 0, MAX_SHADE_SATURATION)
    return np.linalg.norm(tints - saturation[:, None] * surface_tint, axis=1)


class FaceColourSampler:
    """Samples face colours in one picture.

    `surface_rgb` is the median colour of the playing surface, and `lighting` what the colours are named by.
    """

    def __init__(self, rgb: Array, board: Calibration, discs: Cylinders, top_down_rgb: Array) -> None:
        self._rgb, self._board, self._discs = rgb, board, discs
        self._outlines_mm, _ = silhouettes(discs.xy_mm, discs.shape_mm, board.camera)
        outer, inner = SURFACE_SHARES
        points_mm = np.concatenate([_SPIRAL * outer, _SPIRAL[::-1, ::-1] * inner]) * OUTER_RING_MM
        self.surface_rgb = np.median(sample(rgb, board.view.to_image(points_mm[None]))[0], axis=0)
        levels = top_down_rgb[::_EXPOSURE_STRIDE_PX, ::_EXPOSURE_STRIDE_PX].max(axis=2)
        brightest = np.quantile(levels, WHITE_QUANTILE)
        self._exposure_gain = float(np.clip(WHITE_LEVEL / (brightest + 1), 1, MAX_EXPOSURE_GAIN))
        self.lighting = BoardLight(
            self.surface_rgb,
            float(brightest),
            self._nearby_white_rgb(),
            self._exposure_gain,
            board.camera.tilt_deg,
        )

    def _nearby_white_rgb(self) -> Array:
        """Each channel's level in the brightest things on and round the board."""
        ring_px, last_px = self._board.rings.outline_px, np.array(self._rgb.shape[1::-1]) - 1
        margin_px = NEARBY_SHARE * np.ptp(ring_px, axis=0).max()
        left, top = np.clip(ring_px.min(axis=0) - margin_px, 0, last_px).astype(int)
        right, bottom = np.clip(ring_px.max(axis=0) + margin_px, 0, last_px).astype(int) + 1
        step = max(right - left, bottom - top) // _NEARBY_SAMPLES + 1
        nearby = self._rgb[top:bottom:step, left:right:step].reshape(-1, 3)
        return np.quantile(nearby, WHITE_QUANTILE, axis=0)

    def disc_lab(self, marked: Array) -> Array:
        """The Lab colour (N, 3) of each fitted disc. One that is `marked` has its rim's, if that differs."""
        discs, camera = self._discs, self._board.camera
        if not len(discs.xy_mm):
            return np.zeros((0, 3))
        height_mm = discs.height_mm * np.interp(camera.tilt_deg, TILTS_DEG, HEIGHT_SHARES)
        seen_mm = camera.seen_at(discs.xy_mm, float(height_mm))
        points_mm = seen_mm[:, None] + _SPIRAL * FACE_RADII * discs.radius_mm
        may_cover = in_front(discs.xy_mm, camera)
        lab = self._lit_lab(self._paint_rgb(points_mm, may_cover), seen_mm)
        if not marked.any():
            return lab
        rim_lab = self._lit_lab(self._paint_rgb(self._rim_points_mm(discs.xy_mm), may_cover), seen_mm)
        is_misled = marked & (colour_distance(lab, rim_lab) > SAME_PAINT_DISTANCE)
        return np.where(is_misled[:, None], rim_lab, lab)

    def hole_lab(self, seen_mm: Array, paint_rgb: Array) -> Array:
        """Lab colours (2, 3): of the face seen at `seen_mm` (1, 2), and of `paint_rgb` in the light there."""
        points_mm = seen_mm[:, None] + _SPIRAL * FACE_RADII * self._discs.radius_mm
        face_rgb = self._paint_rgb(points_mm, np.ones((len(self._discs.xy_mm), 1), bool))
        return self._lit_lab(np.vstack([face_rgb, paint_rgb]), seen_mm)

    def _rim_points_mm(self, xy_mm: Array) -> Array:
        """(N, samples, 2): round the rim of each disc's top."""
        discs, camera = self._discs, self._board.camera
        reach_rad = np.interp(camera.tilt_deg, RIM_TILTS_DEG, RIM_TURNS_RAD)
        turns_rad = np.linspace(-reach_rad, reach_rad, len(_SPIRAL)) + np.pi * (_INDICES % 2 - 0.5)
        to_camera = camera.position_mm[:2] - xy_mm
        outward = directions(np.arctan2(to_camera[:, 1:], to_camera[:, :1]) + turns_rad)
        return camera.seen_at(
            xy_mm[:, None] + outward * RIM_RADII * discs.radius_mm, RIM_HEIGHTS * discs.height_mm
        )

    def _paint_rgb(self, points_mm: Array, may_cover: Array) -> Array:
        """The colour (N, 3) at the points (N, samples, 2). `may_cover` (disc, N) marks the discs in front."""
        overlapped = depth_within(points_mm, self._outlines_mm) > -FACE_CLEARANCE_MM
        covered: Array = np.logical_or.reduce(overlapped & may_cover[..., None])
        quantile = float(np.interp(self._board.camera.tilt_deg, TILTS_DEG, QUANTILES))
        return self._quantile_rgb(points_mm, ~covered, quantile)

    def _lit_lab(self, rgb: Array, seen_mm: Array) -> Array:
        return to_unclipped_lab(rgb * self._local_gain(seen_mm) * self._exposure_gain)

    def _local_gain(self, seen_mm: Array) -> Array:
        """(N, 1): the gain that brings the surface round each face towards the whole surface's brightness."""
        circles = np.concatenate([_CIRCLE * radii for radii in SURROUND_RADII])
        around_mm = seen_mm[:, None] + circles * self._discs.radius_mm
        bare = (depth_within(around_mm, self._outlines_mm) < -SURFACE_CLEARANCE_MM).all(axis=0)
        on_surface = length(around_mm) < OUTER_RING_MM + SURFACE_MARGIN_MM
        around = self._quantile_rgb(around_mm, bare & on_surface, 0.5) + LOCAL_GAIN_OFFSET / 3
        surface = self.surface_rgb + LOCAL_GAIN_OFFSET / 3
        ratio = surface.sum() / around.sum(axis=1, keepdims=True)
        power = np.interp(_hue_distances(around, surface), PAINTED_DISTANCES, (LOCAL_GAIN_POWER, 0))
        return np.clip(ratio, *LOCAL_GAIN_LIMITS) ** power[:, None]

    def _quantile_rgb(self, points_mm: Array, usable: Array, quantile: float) -> Array:
        """(N, 3): each channel's quantile over the usable ones of the points (N, samples, 2)."""
        values = sample(self._rgb, self._board.view.to_image(points_mm))
        usable = usable | (usable.sum(axis=1, keepdims=True) < MIN_SAMPLES)
        ordered = np.sort(np.where(usable[..., None], values, 255), axis=1)
        return ordered[np.arange(len(values)), (usable.sum(axis=1) * quantile).astype(int)].astype(float)
