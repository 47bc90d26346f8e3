"""Detect a disc dropping into the hole and being lifted out, even when it is the colour of the floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length, sample
from vision_scorer.calibration.networks import Network
from vision_scorer.discs.hole_measurement import ask_hole_network, hole_input
from vision_scorer.discs.measurement import Measurements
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

# The evidence that a disc is in the hole. Odds are log odds, which add up.
UNCHANGED_LEVELS = 4.0  # the mean change in grey levels of a hole that is as it was
CHANGED_LEVELS = 20.0  # and of one that surely is not
CHANGE_ODDS = (-3.5, 3.0)  # at those two changes
ARRIVAL_ODDS = 4.0  # a moving disc was last seen at the hole
UNSEEN_PLAY_ODDS = -2.0  # nothing was seen to move, and an arm has been near
KEPT_CLEAR_ODDS = -3.0
SURFACE_GAIN_ODDS = -6.0  # the shot disc has been found elsewhere
# The hole network sees that change too, and tells a disc from a change of light. Its say is limited.
NETWORK_LIMITS = (-5.5, 4.0)
PLAINLY_SUNK_LOGIT = 5.0  # with no empty patch to compare, the hole is taken as empty below this
SURE_ODDS = 2.0  # nearer to zero than this, the finding is in doubt
# A sunk disc is still there while the hole's change from full is under this many times that from empty.
STAY_RATIO_HANDLED = 0.5  # after an arm was over the hole, it has probably been lifted
STAY_RATIO_UNTOUCHED = 1.5  # and otherwise it can hardly have been
MIN_VISIBLE_SHARE = 0.3  # of the hole, for two patches to be compared
REFERENCE_VISIBLE_SHARE = 0.9  # of the hole, for a patch to replace the empty one
DISC_MARGIN_RADII = 0.35  # a neighbouring disc's blur and shadow reach this far past its outline
SHADOW_GAIN_RANGE = (0.6, 1.6)  # what an arm's shadow, coming or going, can explain


@dataclass(frozen=True, eq=False)
class _HolePatch:
    """The hole in one frame."""

    rgb: Array
    visible: Array  # a mask of the parts of the hole that no disc covers
    top_down_rgb: Array  # as the hole network sees it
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

    def __init__(self, network: Network) -> None:
        self._network = network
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
        activity: HoleActivity,
    ) -> float:
        """Examine the hole in a settled frame, and return the log odds that a disc is in it.

        `on_surface` marks the measured candidates that really are discs on the surface.
        """
        patch = self._sample_patch(rgb, measurements, on_surface, activity.has_lost_colour)
        if self._full and not activity.disc_arrived:
            from_empty = self._change_levels(patch, self._empty) if self._empty else CHANGED_LEVELS
            ratio = STAY_RATIO_HANDLED if activity.handled else STAY_RATIO_UNTOUCHED
            stays = self._change_levels(patch, self._full) < max(from_empty, UNCHANGED_LEVELS) * ratio
            # Nobody shoots with a disc in the hole, so one that outlasts a shot is the hole's own floor.
            odds = (
                SURE_ODDS if stays and not (activity.in_play and activity.surface_gained_disc) else -SURE_ODDS
            )
            if not stays and activity.in_play and from_empty > 2 * CHANGED_LEVELS:
                odds = self._sunk_odds(
                    patch, measurements, activity
                )  # one was lifted unseen, and another sunk
        else:
            odds = -SURE_ODDS
            if activity.in_play:
                odds = self._sunk_odds(patch, measurements, activity)
            elif self._empty and self._change_levels(patch, self._empty) > CHANGED_LEVELS / 2:
                # An arm may have hidden the shot, or the disc may hardly show against the surface.
                odds = self._sunk_odds(patch, measurements, activity) + UNSEEN_PLAY_ODDS
        self._full = patch if odds > 0 else None
        clear_view = patch.visible.sum() > REFERENCE_VISIBLE_SHARE * IN_HOLE.sum()
        if odds <= -SURE_ODDS and (not self._empty or clear_view):
            self._empty = patch
        return float(odds)

    def _sunk_odds(self, patch: _HolePatch, measurements: Measurements, activity: HoleActivity) -> float:
        """The log odds that a disc has newly dropped in."""
        empty = self._empty
        odds = ARRIVAL_ODDS * activity.disc_arrived
        odds += KEPT_CLEAR_ODDS * activity.discs_kept_clear
        odds += SURFACE_GAIN_ODDS * activity.surface_gained_disc
        if not empty or (patch.visible & empty.visible).sum() < MIN_VISIBLE_SHARE * IN_HOLE.sum():
            return odds + measurements.hole.sunk_logit - PLAINLY_SUNK_LOGIT
        now, before = patch.top_down_rgb, empty.top_down_rgb
        if patch.is_grey or empty.is_grey:
            now, before = (cv2.transform(rgb, LUMA_WEIGHTS.T.repeat(3, axis=0)) for rgb in (now, before))
        channels = hole_input(now, measurements.board.camera, measurements.discs.radius_mm, before)
        odds += np.clip(ask_hole_network(self._network, channels)[0], *NETWORK_LIMITS)
        levels = (UNCHANGED_LEVELS, CHANGED_LEVELS)
        return float(odds + np.interp(self._change_levels(patch, empty), levels, CHANGE_ODDS))

    def _sample_patch(
        self, rgb: Array, measurements: Measurements, on_surface: Array, is_grey: bool
    ) -> _HolePatch:
        """The hole from straight above, at a standard brightness of the surface."""
        discs, board = measurements.discs, measurements.board
        points_mm = PATCH_RADII * discs.radius_mm
        gain = MID_GREY / (measurements.surface_rgb.mean() + BRIGHTNESS_OFFSET)
        patch_rgb = cv2.blur(sample(rgb, board.view.to_image(points_mm)), PATCH_BLUR_PX) * gain
        outlines_mm, _ = silhouettes(discs.xy_mm[on_surface], discs.shape_mm, board.camera)
        margin_mm = DISC_MARGIN_RADII * discs.radius_mm
        visible = IN_HOLE & (depth_within(points_mm, outlines_mm) < -margin_mm).all(axis=0)
        return _HolePatch(patch_rgb, visible, measurements.hole.patch_rgb, is_grey)

    def _change_levels(self, patch: _HolePatch, earlier: _HolePatch) -> float:
        """The mean difference between two patches in grey levels, allowing for a shadow and a shift."""
        visible = patch.visible & earlier.visible
        if not visible.any():
            return UNCHANGED_LEVELS
        now, before = patch.rgb, earlier.rgb
        if patch.is_grey or earlier.is_grey:
            now, before = (rgb @ LUMA_WEIGHTS for rgb in (now, before))  # the picture has lost its colour
        surface_gain = np.median(now[AROUND_HOLE]) / (np.median(before[AROUND_HOLE]) + 1e-6)
        shadow_gain = np.clip(surface_gain, *SHADOW_GAIN_RANGE)
        return min(
            float(np.abs(now / gain - shifted)[visible].max(axis=1).mean())
            for shifted in [np.roll(before, shift, (0, 1)) for shift in SHIFTS_PX]
            for gain in (1, shadow_gain)
        )
