"""Detect a disc dropping into the hole and being lifted out, even when it is the colour of the floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length, sample
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, SAME_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour
from vision_scorer.discs.silhouettes import depth_within, silhouettes

# The patch that is compared, in disc radii from the hole's centre: the hole, and corners of bare surface.
_AXIS_RADII = np.linspace(-1.35, 1.35, 24)
PATCH_RADII = np.stack(np.meshgrid(_AXIS_RADII, _AXIS_RADII), axis=-1)
IN_HOLE, AROUND_HOLE = length(PATCH_RADII) < 0.9, length(PATCH_RADII) > 1.35
PATCH_BLUR_PX = (4, 4)  # evens out grain and compression
# A patch is scaled to put the surface near mid-grey. The offset keeps a dark board's noise down.
MID_GREY, BRIGHTNESS_OFFSET = 128, 40
LUMA_WEIGHTS = np.array([[0.26], [0.65], [0.09]])  # between those of standard and high definition
SHIFTS_PX = ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))  # two fits of the board differ by about a cell


@dataclass(frozen=True)
class HoleOptions:
    """The evidence that a disc is in the hole. Odds are log odds, which add up."""

    unchanged_levels: float = 4.0  # the mean change in grey levels of a hole that is as it was
    changed_levels: float = 20.0  # and of one that surely is not
    change_odds: tuple[float, float] = (-5.0, 3.5)  # at those two changes
    arrival_odds: float = 4.0  # a moving disc was last seen at the hole
    kept_clear_odds: float = -3.0
    surface_gain_odds: float = -6.0  # the shot disc has been found elsewhere
    no_side_colour_odds: float = -7.0  # the hole has the floor's colour, which is no side's
    shape_weight: float = 0.5  # for the rise in the hole network's logit since the hole was empty
    min_empty_logit: float = -2.0  # a rise from below this is no stronger evidence
    logit_noise: float = 1.0  # an empty hole's logit wanders by about this much
    logit_rise_range: tuple[float, float] = (-2.0, 8.0)  # so that the network cannot outvote all the rest
    plainly_sunk_logit: float = 5.0  # with no empty patch to compare, the hole is taken as empty below this
    sure_odds: float = 2.0  # nearer to zero than this, the finding is in doubt
    # A sunk disc is still there while the hole's change from full is under this many times that from empty.
    stay_ratio_handled: float = 0.5  # after an arm was over the hole, it has probably been lifted
    stay_ratio_untouched: float = 1.5  # and otherwise it can hardly have been
    min_visible_share: float = 0.3  # of the hole, for two patches to be compared
    reference_visible_share: float = 0.9  # of the hole, for a patch to replace the empty one
    disc_margin_radii: float = 0.35  # a neighbouring disc's blur and shadow reach this far past its outline
    shadow_gain_range: tuple[float, float] = (0.6, 1.6)  # what an arm's shadow, coming or going, can explain


HOLE_OPTIONS = HoleOptions()


@dataclass(frozen=True, eq=False)
class _HolePatch:
    """The hole in one frame."""

    rgb: Array
    visible: Array  # a mask of the parts of the hole that no disc covers
    shape_logit: float  # from the hole network
    lab: Array
    is_grey: bool


@dataclass(frozen=True)
class HoleActivity:
    """What has happened near the hole since it was last examined."""

    in_play: bool  # discs have moved by themselves
    disc_arrived: bool  # one was last seen at the hole
    surface_gained_disc: bool  # the surface has a disc more than before, which must be the one shot
    discs_kept_clear: bool  # those that moved went nowhere near it
    has_lost_colour: bool  # the picture has
    handled: bool  # an arm has been over the hole


class HoleMonitor:
    """Compares the hole with how it last looked, empty and full, from the present camera.

    Discs are only sunk in play, so in a new view the hole is taken as empty, whatever it looks like.
    """

    def __init__(self) -> None:
        self._empty: _HolePatch | None = None
        self._full: _HolePatch | None = None

    @property
    def occupied(self) -> bool:
        return self._full is not None

    def update(
        self,
        rgb: Array,
        measurements: Measurements,
        on_surface: Array,
        sides: tuple[SideColour, ...] | None,
        activity: HoleActivity,
    ) -> float:
        """Examine the hole in a settled frame, and return the log odds that a disc is in it.

        `on_surface` marks the measured candidates that really are discs on the surface. `sides` is None
        while some side's colour is not yet known.
        """
        patch = self._sample_patch(rgb, measurements, on_surface, activity.has_lost_colour)
        if self._full and not activity.disc_arrived:
            from_empty = (
                self._change_levels(patch, self._empty) if self._empty else HOLE_OPTIONS.changed_levels
            )
            ratio = HOLE_OPTIONS.stay_ratio_handled if activity.handled else HOLE_OPTIONS.stay_ratio_untouched
            stays = (
                self._change_levels(patch, self._full)
                < max(from_empty, HOLE_OPTIONS.unchanged_levels) * ratio
            )
            odds = HOLE_OPTIONS.sure_odds if stays else -HOLE_OPTIONS.sure_odds
            if not stays and activity.in_play and from_empty > 2 * HOLE_OPTIONS.changed_levels:
                odds = self._sunk_odds(patch, sides, activity)  # one was lifted unseen, and another sunk
        else:
            odds = self._sunk_odds(patch, sides, activity) if activity.in_play else -HOLE_OPTIONS.sure_odds
        self._full = patch if odds > 0 else None
        clear_view = patch.visible.sum() > HOLE_OPTIONS.reference_visible_share * IN_HOLE.sum()
        if odds <= -HOLE_OPTIONS.sure_odds and (not self._empty or clear_view):
            self._empty = patch
        return float(odds)

    def _sunk_odds(
        self, patch: _HolePatch, sides: tuple[SideColour, ...] | None, activity: HoleActivity
    ) -> float:
        """The log odds that a disc has newly dropped in."""
        empty = self._empty
        odds = HOLE_OPTIONS.arrival_odds * activity.disc_arrived
        odds += HOLE_OPTIONS.kept_clear_odds * activity.discs_kept_clear
        odds += HOLE_OPTIONS.surface_gain_odds * activity.surface_gained_disc
        if (
            not empty
            or (patch.visible & empty.visible).sum() < HOLE_OPTIONS.min_visible_share * IN_HOLE.sum()
        ):
            return odds + patch.shape_logit - HOLE_OPTIONS.plainly_sunk_logit
        rise = (
            patch.shape_logit
            - max(empty.shape_logit, HOLE_OPTIONS.min_empty_logit)
            - HOLE_OPTIONS.logit_noise
        )
        if patch.is_grey == empty.is_grey:  # the network's answers compare only like with like
            odds += HOLE_OPTIONS.shape_weight * float(np.clip(rise, *HOLE_OPTIONS.logit_rise_range))
        levels = (HOLE_OPTIONS.unchanged_levels, HOLE_OPTIONS.changed_levels)
        odds += float(np.interp(self._change_levels(patch, empty), levels, HOLE_OPTIONS.change_odds))
        if sides and colour_distance(patch.lab, empty.lab) < SAME_PAINT_DISTANCE:
            nearest = min(float(colour_distance(patch.lab, np.array(side.lab))) for side in sides)
            odds += float(
                np.interp(
                    nearest,
                    (SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE),
                    (0, HOLE_OPTIONS.no_side_colour_odds),
                )
            )
        return float(odds)

    def _sample_patch(
        self, rgb: Array, measurements: Measurements, on_surface: Array, is_grey: bool
    ) -> _HolePatch:
        """The hole from straight above, at a standard brightness of the surface."""
        discs, board = measurements.discs, measurements.board
        points_mm = PATCH_RADII * discs.radius_mm
        gain = MID_GREY / (measurements.surface_rgb.mean() + BRIGHTNESS_OFFSET)
        patch_rgb = cv2.blur(sample(rgb, board.view.to_image(points_mm)), PATCH_BLUR_PX) * gain
        outlines_mm, _ = silhouettes(discs.xy_mm[on_surface], discs.shape_mm, board.camera)
        margin_mm = HOLE_OPTIONS.disc_margin_radii * discs.radius_mm
        visible = IN_HOLE & (depth_within(points_mm, outlines_mm) < -margin_mm).all(axis=0)
        return _HolePatch(patch_rgb, visible, measurements.hole.shape_logit, measurements.hole.lab, is_grey)

    def _change_levels(self, patch: _HolePatch, earlier: _HolePatch) -> float:
        """The mean difference between two patches in grey levels, allowing for a shadow and a shift."""
        visible = patch.visible & earlier.visible
        if not visible.any():
            return HOLE_OPTIONS.unchanged_levels
        now, before = patch.rgb, earlier.rgb
        if patch.is_grey or earlier.is_grey:
            now, before = (rgb @ LUMA_WEIGHTS for rgb in (now, before))  # the picture has lost its colour
        surface_gain = np.median(now[AROUND_HOLE]) / (np.median(before[AROUND_HOLE]) + 1e-6)
        shadow_gain = np.clip(surface_gain, *HOLE_OPTIONS.shadow_gain_range)
        return min(
            float(np.abs(now / gain - shifted)[visible].max(axis=1).mean())
            for shifted in [np.roll(before, shift, (0, 1)) for shift in SHIFTS_PX]
            for gain in (1, shadow_gain)
        )
