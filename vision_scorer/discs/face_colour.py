"""Measure the colour of a disc's face, corrected for uneven light and for exposure."""

from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, directions, even_angles, length, sample
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import to_unclipped_lab
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.lighting import LIGHTING_OPTIONS, BoardLight, LightingOptions
from vision_scorer.discs.silhouettes import depth_within, in_front, silhouettes

_GOLDEN_ANGLE_RAD = 2.39996
_INDICES = np.arange(64)
# A sunflower spiral: points spread evenly over the unit circle's area.
_SPIRAL = directions(_INDICES * _GOLDEN_ANGLE_RAD) * np.sqrt((_INDICES[:, None] + 0.5) / len(_INDICES))
_CIRCLE = directions(even_angles(20))
_EXPOSURE_STRIDE_PX = 4  # one pixel in sixteen is plenty for a quantile
_NEARBY_SAMPLES = 48  # along the longer side of the box round the board


@dataclass(frozen=True)
class FaceColourOptions:
    face_radii: float = 0.68  # the face is sampled within this, clear of the rounded edge and its highlights
    # From above, glare only ever adds light, so the paint is read from the darker part of the top. From a low
    # camera the top mirrors the room and a dark peg may stand in front, so it is the median of the top and
    # the upper wall together. The quantile and the share of the height are interpolated between two tilts.
    tilts_deg: tuple[float, float] = (45, 70)
    quantiles: tuple[float, float] = (0.35, 0.5)
    height_shares: tuple[float, float] = (0.9, 0.65)
    # Samples of a face, and of the bare surface, must be this far clear of other discs' blurred outlines.
    face_clearance_mm: float = 0.5
    surface_clearance_mm: float = 1.0
    min_samples: int = 5  # with fewer clear ones, all are used
    surround_radii: tuple[float, ...] = (1.45, 1.9)  # circles that show the light round a disc
    surface_margin_mm: float = 12.0  # the surface runs at least this far past the outer line
    surface_shares: tuple[float, float] = (
        0.9,
        0.7,
    )  # of the outer ring: two spirals sample the whole surface
    # The surface round a disc shows the light there, but also the wood's own shades, so its gain is limited
    # and applied only in part. The offset, on the sum of R, G and B, steadies it on a black board.
    local_gain_limits: tuple[float, float] = (0.4, 2.5)
    local_gain_power: float = 0.75
    local_gain_offset: float = 20
    # A dim picture is brightened until this quantile reaches this level. The limit keeps a dark board dark.
    white_quantile: float = 0.98
    white_level: float = 235
    max_exposure_gain: float = 1.7
    # The light's tint is read this far round the outer ring, as a share of its width in the picture.
    nearby_share: float = 0.3
    lighting: LightingOptions = LIGHTING_OPTIONS


FACE_COLOUR_OPTIONS = FaceColourOptions()


class FaceColourSampler:
    """Samples face colours in one picture.

    `surface_rgb` is the median colour of the playing surface, and `lighting` what the colours are named by.
    """

    def __init__(
        self,
        rgb: Array,
        board: Calibration,
        discs: Cylinders,
        top_down_rgb: Array,
        options: FaceColourOptions = FACE_COLOUR_OPTIONS,
    ) -> None:
        self._rgb, self._board, self._discs, self._options = rgb, board, discs, options
        self._outlines_mm, _ = silhouettes(discs.xy_mm, discs.shape_mm, board.camera)
        outer, inner = options.surface_shares
        points_mm = np.concatenate([_SPIRAL * outer, _SPIRAL[::-1, ::-1] * inner]) * OUTER_RING_MM
        self.surface_rgb = np.median(sample(rgb, board.view.to_image(points_mm[None]))[0], axis=0)
        levels = top_down_rgb[::_EXPOSURE_STRIDE_PX, ::_EXPOSURE_STRIDE_PX].max(axis=2)
        brightest = np.quantile(levels, options.white_quantile)
        self._exposure_gain = float(
            np.clip(options.white_level / (brightest + 1), 1, options.max_exposure_gain)
        )
        self.lighting = BoardLight(
            self.surface_rgb,
            float(brightest),
            self._nearby_white_rgb(),
            self._exposure_gain,
            board.camera.tilt_deg,
            options.lighting,
        )

    def _nearby_white_rgb(self) -> Array:
        """Each channel's level in the brightest things on and round the board."""
        ring_px, last_px = self._board.rings.outline_px, np.array(self._rgb.shape[1::-1]) - 1
        margin_px = self._options.nearby_share * np.ptp(ring_px, axis=0).max()
        left, top = np.clip(ring_px.min(axis=0) - margin_px, 0, last_px).astype(int)
        right, bottom = np.clip(ring_px.max(axis=0) + margin_px, 0, last_px).astype(int) + 1
        step = max(right - left, bottom - top) // _NEARBY_SAMPLES + 1
        nearby = self._rgb[top:bottom:step, left:right:step].reshape(-1, 3)
        return np.quantile(nearby, self._options.white_quantile, axis=0)

    def disc_lab(self) -> Array:
        """The Lab colour (N, 3) of each fitted disc."""
        discs, camera, options = self._discs, self._board.camera, self._options
        if not len(discs.xy_mm):
            return np.zeros((0, 3))
        height_mm = discs.height_mm * np.interp(camera.tilt_deg, options.tilts_deg, options.height_shares)
        return self.lab_at(camera.seen_at(discs.xy_mm, float(height_mm)), in_front(discs.xy_mm, camera))

    def lab_at(self, seen_mm: Array, may_cover: Array) -> Array:
        """Lab colours (N, 3) of faces seen at `seen_mm`. `may_cover` (disc, N) marks the discs in front."""
        options = self._options
        faces_mm = seen_mm[:, None] + _SPIRAL * options.face_radii * self._discs.radius_mm
        overlapped = depth_within(faces_mm, self._outlines_mm) > -options.face_clearance_mm
        covered: Array = np.logical_or.reduce(overlapped & may_cover[..., None])
        quantile = float(np.interp(self._board.camera.tilt_deg, options.tilts_deg, options.quantiles))
        lit = (
            self._quantile_rgb(faces_mm, ~covered, quantile) * self._local_gain(seen_mm) * self._exposure_gain
        )
        return to_unclipped_lab(lit)

    def _local_gain(self, seen_mm: Array) -> Array:
        """(N, 1): the gain that brings the surface round each face towards the whole surface's brightness."""
        options = self._options
        circles = np.concatenate([_CIRCLE * radii for radii in options.surround_radii])
        around_mm = seen_mm[:, None] + circles * self._discs.radius_mm
        bare = (depth_within(around_mm, self._outlines_mm) < -options.surface_clearance_mm).all(axis=0)
        on_surface = length(around_mm) < OUTER_RING_MM + options.surface_margin_mm
        around = self._quantile_rgb(around_mm, bare & on_surface, 0.5).sum(axis=1, keepdims=True)
        ratio = (self.surface_rgb.sum() + options.local_gain_offset) / (around + options.local_gain_offset)
        return np.clip(ratio, *options.local_gain_limits) ** options.local_gain_power

    def _quantile_rgb(self, points_mm: Array, usable: Array, quantile: float) -> Array:
        """(N, 3): each channel's quantile over the usable ones of the points (N, samples, 2)."""
        values = sample(self._rgb, self._board.view.to_image(points_mm))
        usable = usable | (usable.sum(axis=1, keepdims=True) < self._options.min_samples)
        ordered = np.sort(np.where(usable[..., None], values, 255), axis=1)
        return ordered[np.arange(len(values)), (usable.sum(axis=1) * quantile).astype(int)].astype(float)
