"""Tell when a disc drops into the hole and when it is lifted out, also if the two are one colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.view import Array, length, sample
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour
from vision_scorer.discs.silhouettes import depth_within, silhouettes

_AXIS = np.linspace(-1.35, 1.35, 24)
PATCH_RADII = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1)  # in disc radii from the hole's centre
IN_HOLE, ROUND_HOLE = length(PATCH_RADII) < 0.9, length(PATCH_RADII) > 1.35
# The mean change in grey levels of a hole that is as it was, and of one that surely is not.
UNCHANGED_LEVELS, CHANGED_LEVELS = 4.0, 20.0
# Evidence of a sunk disc, as log odds: from that change, from a disc seen to stop there, from the
# network's view of its shape, from a tone that no side has, and from a shot disc found elsewhere.
CHANGE_ODDS, ARRIVAL_ODDS, SHAPE_WEIGHT, NO_SIDE_ODDS, ACCOUNTED_ODDS = (-5.0, 3.5), 4.0, 0.5, -7.0, -6.0
SURE_ODDS = 2.0
PLAINLY_SUNK_LOGIT = 5.0  # with nothing to compare, the hole is taken as empty below this
LEAST_IN_VIEW = 0.3


@dataclass(frozen=True, eq=False)
class _Look:
    patch: Array
    clear: Array  # the parts that no disc covered
    logit: float
    lab: Array


@dataclass(frozen=True)
class Circumstances:
    """What has happened round the hole since it was last judged."""

    in_play: bool  # discs have moved by themselves
    arrived: bool  # one was last seen at the hole
    accounted: bool  # the surface has a disc more than before, which must be the one shot
    handled: bool  # an arm has been over the hole


class HoleMonitor:
    """Remembers how the hole last looked, empty and full, in the present view.

    Nothing is sunk but in play, so in a new view the hole is taken as empty, whatever it looks like.
    """

    def __init__(self) -> None:
        self._empty: _Look | None = None
        self._full: _Look | None = None

    @property
    def occupied(self) -> bool:
        return self._full is not None

    def judge(
        self,
        rgb: Array,
        measurements: Measurements,
        resting: Array,
        sides: tuple[SideColour, ...] | None,
        now: Circumstances,
    ) -> float:
        """The log odds that a disc is in the hole.

        `resting` marks the survey's discs that really lie on the surface. `sides` is None while some
        side's colour is not yet known.
        """
        look = _cut(rgb, measurements, resting)
        if self._full and not now.arrived:
            to_empty = _change(look, self._empty) if self._empty else CHANGED_LEVELS
            stays = _change(look, self._full) < max(to_empty, UNCHANGED_LEVELS) * (
                0.5 if now.handled else 1.5
            )
            odds = SURE_ODDS if stays else -SURE_ODDS
            if not stays and now.in_play and to_empty > 2 * CHANGED_LEVELS:  # lifted unseen, and another sunk
                odds = self._sunk_odds(look, sides, now)
        else:
            odds = self._sunk_odds(look, sides, now) if now.in_play else -SURE_ODDS
        self._full = look if odds > 0 else None
        if odds <= -SURE_ODDS and (not self._empty or look.clear.sum() > 0.9 * IN_HOLE.sum()):
            self._empty = look
        return float(odds)

    def _sunk_odds(self, look: _Look, sides: tuple[SideColour, ...] | None, now: Circumstances) -> float:
        odds = ARRIVAL_ODDS * now.arrived + ACCOUNTED_ODDS * now.accounted
        if not self._empty or (look.clear & self._empty.clear).sum() < LEAST_IN_VIEW * IN_HOLE.sum():
            return odds + look.logit - PLAINLY_SUNK_LOGIT
        odds += SHAPE_WEIGHT * float(np.clip(look.logit - max(self._empty.logit, -2) - 1, -2, 8))
        odds += float(np.interp(_change(look, self._empty), (UNCHANGED_LEVELS, CHANGED_LEVELS), CHANGE_ODDS))
        if sides:
            nearest = min(float(colour_distance(look.lab, np.array(side.lab))) for side in sides)
            odds += float(
                np.interp(nearest, (SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE), (0, NO_SIDE_ODDS))
            ) * bool(colour_distance(look.lab, self._empty.lab) < SAME_PAINT_DISTANCE)
        return float(odds)


def _cut(rgb: Array, measurements: Measurements, resting: Array) -> _Look:
    """The hole at a standard brightness of the surface."""
    discs, board = measurements.discs, measurements.board
    points_mm = PATCH_RADII * discs.radius_mm
    patch = cv2.blur(sample(rgb, board.view.to_image(points_mm)), (4, 4)) * (
        128 / (measurements.surface_rgb.mean() + 40)
    )
    outlines_mm, _ = silhouettes(discs.xy_mm[resting], discs.shape_mm, board.camera)
    clear = IN_HOLE & (depth_within(points_mm, outlines_mm) < -0.35 * discs.radius_mm).all(axis=0)
    return _Look(patch, clear, measurements.hole.shape_logit, measurements.hole.lab)


def _change(look: _Look, earlier: _Look) -> float:
    """The mean difference between two looks, allowing for a shadow and for a slight shift."""
    both = look.clear & earlier.clear
    if not both.any():
        return UNCHANGED_LEVELS
    shade = np.clip(
        np.median(look.patch[ROUND_HOLE]) / (np.median(earlier.patch[ROUND_HOLE]) + 1e-6), 0.6, 1.6
    )
    shifts = [np.roll(earlier.patch, shift, (0, 1)) for shift in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))]
    return min(
        float(np.abs(look.patch / gain - shifted)[both].max(axis=1).mean())
        for shifted in shifts
        for gain in (1, shade)
    )
