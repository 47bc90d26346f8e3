"""Tell when a disc drops into the hole and when it is lifted out, also if the two are one colour."""

import cv2
import numpy as np

from calibration.view import Array, length, sample
from vision_scorer.discs.silhouettes import depth_within, silhouettes
from vision_scorer.discs.survey import Survey

_AXIS = np.linspace(-1.35, 1.35, 24)
PATCH_RADII = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1)  # in disc radii from the hole's centre
IN_HOLE = length(PATCH_RADII) < 1.0
# The mean change in grey levels of a hole that is surely as it was, and of one that surely is not.
UNCHANGED_LEVELS, CHANGED_LEVELS = 3.5, 16.0
# Evidence of a sunk disc, as log odds: from the change, from a disc seen to stop there, from the network.
CHANGE_ODDS, ARRIVAL_ODDS, SHAPE_WEIGHT = (-5.0, 3.0), 3.5, 0.5
SURE_ODDS = 2.0
PLAINLY_SUNK_LOGIT = 5.0  # with nothing to compare, the hole is taken as empty below this
LEAST_IN_VIEW = 0.3


class HoleWatch:
    """Remembers how the hole last looked, empty and full, in the present view."""

    def __init__(self) -> None:
        self.occupied = False
        self._looks: dict[bool, tuple[Array, Array, float]] = {}

    def forget(self) -> None:
        """The view has changed, so nothing remembered can be compared."""
        self.occupied = False
        self._looks.clear()

    def judge(
        self, rgb: Array, survey: Survey, resting: Array, *, in_play: bool, arrived: bool, handled: bool
    ) -> float:
        """The log odds that a disc is in the hole.

        `resting` marks the survey's discs that really lie on the surface. `in_play` says that discs have
        moved by themselves, `arrived` that one was last seen at the hole, and `handled` that an arm has
        been over it. Nothing is sunk but in play, so in a new view the hole is taken as empty.
        """
        patch, clear = self._cut(rgb, survey, resting)
        logit = survey.hole.shape_logit
        if not in_play and not (self.occupied and True in self._looks):
            odds = -SURE_ODDS
        elif False not in self._looks:
            odds = logit - PLAINLY_SUNK_LOGIT + ARRIVAL_ODDS * arrived
        elif self.occupied and True in self._looks and not arrived:
            to_empty, to_full = (self._change(patch, clear, state) for state in (False, True))
            odds = SURE_ODDS * (1 if to_full < to_empty * (0.6 if handled else 1.5) else -1)
        else:
            odds = (
                SHAPE_WEIGHT * float(np.clip(logit - max(self._looks[False][2], -2) - 2, -8, 8))
                + ARRIVAL_ODDS * arrived
            )
            if clear.sum() > LEAST_IN_VIEW * IN_HOLE.sum():
                odds += float(
                    np.interp(
                        self._change(patch, clear, False), (UNCHANGED_LEVELS, CHANGED_LEVELS), CHANGE_ODDS
                    )
                )
            else:
                odds -= ARRIVAL_ODDS
        self.occupied = odds > 0
        if abs(odds) >= SURE_ODDS or self.occupied not in self._looks or self.occupied:
            last_patch, last_clear, last_logit = self._looks.get(self.occupied, (patch, clear, logit))
            whole = clear.sum() > 0.9 * IN_HOLE.sum()
            self._looks[self.occupied] = (
                np.where(clear[..., None], patch, last_patch),
                clear | last_clear,
                logit if whole else last_logit,
            )
        return odds

    @staticmethod
    def _cut(rgb: Array, survey: Survey, resting: Array) -> tuple[Array, Array]:
        """The hole at a standard brightness of the surface, and which parts of it no disc covers."""
        discs, board = survey.discs, survey.board
        points_mm = PATCH_RADII * discs.radius_mm
        patch = cv2.blur(sample(rgb, board.view.to_image(points_mm)), (3, 3)) * (
            128 / (survey.surface_rgb.mean() + 20)
        )
        outlines_mm, _ = silhouettes(discs.xy_mm[resting], discs.shape_mm, board.camera)
        return patch, IN_HOLE & (depth_within(points_mm, outlines_mm) < -0.3 * discs.radius_mm).all(axis=0)

    def _change(self, patch: Array, clear: Array, state: bool) -> float:
        """The mean difference from a remembered look, allowing for a shadow and for a slight shift."""
        remembered, was_clear, _ = self._looks[state]
        both = clear & was_clear
        if not both.any():
            return (UNCHANGED_LEVELS + CHANGED_LEVELS) / 2
        round_it = length(PATCH_RADII) > 1.3
        shade = np.clip(np.median(patch[round_it]) / (np.median(remembered[round_it]) + 1e-6), 0.6, 1.6)
        shifts = [np.roll(remembered, (y, x), (0, 1)) for x, y in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))]
        return min(float(np.abs(patch / shade - shifted)[both].max(axis=1).mean()) for shifted in shifts)
