"""The colour of a disc's face, as it would look under even light."""

import numpy as np

from calibration.board import Calibration
from calibration.presets import OUTER_RING_MM
from calibration.view import Array, directions, length, sample, turn
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.silhouettes import depth_within, in_front, silhouettes

_SPIRAL = np.arange(64)
FACE = directions(_SPIRAL * 2.39996) * np.sqrt((_SPIRAL[:, None] + 0.5) / 64)  # even points on the unit disc
FACE_RADII = 0.68  # clear of the rounded edge and its highlights
SURROUND = np.concatenate([directions(turn(20)) * radii for radii in (1.45, 1.9)])
# The surface round a disc shows the light there, but also the wood's own shades, so it is believed in part.
LIGHT_BELIEF = 0.75
# From above, glare only ever adds light, so the paint is read from the darker part of the top. From a low
# camera the top mirrors the room and a dark peg may stand in front, so it is read from the middle tone of
# the top and the upper wall together. Each pair is for these two tilts.
TILTS_DEG, READ_QUANTILES, READ_HEIGHTS = (45, 70), (0.35, 0.5), (0.9, 0.75)
BRIGHTEST_GAIN = 1.7


def _quantile(values: Array, usable: Array, share: float) -> Array:
    """A quantile of each row of colours (N, samples, 3) over its usable samples, or over all if few are."""
    usable = usable | (usable.sum(axis=1, keepdims=True) < 5)
    ordered = np.sort(np.where(usable[..., None], values, 255), axis=1)
    return ordered[np.arange(len(values)), (usable.sum(axis=1) * share).astype(int)].astype(float)


class Light:
    """The light on one board, judged from its surface and from the brightest things near it."""

    def __init__(self, rgb: Array, board: Calibration, discs: Cylinders, top_down_rgb: Array) -> None:
        self._rgb, self._board, self._discs = rgb, board, discs
        self._outlines_mm, _ = silhouettes(discs.xy_mm, discs.shape_mm, board.camera)
        spots_mm = np.concatenate([FACE * 0.9, FACE[::-1, ::-1] * 0.7]) * OUTER_RING_MM
        self.surface_rgb = np.median(sample(rgb, board.view.to_image(spots_mm[None]))[0], axis=0)
        brightest = np.quantile(top_down_rgb[::4, ::4].max(axis=2), 0.98)
        self._exposure = float(np.clip(235 / (brightest + 1), 1, BRIGHTEST_GAIN))

    def labs(self, seen_mm: Array, radius_mm: float, hidden_by: Array) -> Array:
        """Lab tones (N, 3) of faces seen at `seen_mm`; `hidden_by` (disc, N) says which may cover each."""
        view = self._board.view
        faces_mm, around_mm = (
            seen_mm[:, None] + shape * radius_mm for shape in (FACE * FACE_RADII, SURROUND)
        )
        covered: Array = np.logical_or.reduce(
            (depth_within(faces_mm, self._outlines_mm) > -0.5) & hidden_by[..., None]
        )
        bare = (depth_within(around_mm, self._outlines_mm) < -1).all(axis=0) & (
            length(around_mm) < OUTER_RING_MM + 12
        )
        share = float(np.interp(self._board.camera.tilt_deg, TILTS_DEG, READ_QUANTILES))
        faces = _quantile(sample(self._rgb, view.to_image(faces_mm)), ~covered, share)
        around = _quantile(sample(self._rgb, view.to_image(around_mm)), bare, 0.5)
        gain = (
            np.clip((self.surface_rgb.sum() + 20) / (around.sum(axis=1, keepdims=True) + 20), 0.4, 2.5)
            ** LIGHT_BELIEF
        )
        lit = faces * gain * self._exposure
        return to_lab(lit * np.minimum(1, 255 / (lit.max(axis=1, keepdims=True) + 1e-6)))

    def disc_labs(self) -> Array:
        discs, camera = self._discs, self._board.camera
        if not len(discs.xy_mm):
            return np.zeros((0, 3))
        height_mm = discs.height_mm * np.interp(camera.tilt_deg, TILTS_DEG, READ_HEIGHTS)
        return self.labs(
            camera.seen_at(discs.xy_mm, float(height_mm)), discs.radius_mm, in_front(discs.xy_mm, camera)
        )
