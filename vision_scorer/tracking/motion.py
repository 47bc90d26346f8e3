"""Background subtraction on the top-down grid: find arms, their shadows, and discs that move freely."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, even_directions, length
from vision_scorer.tracking.grid import (
    BORDER,
    GRID,
    NEIGHBOURS,
    NO_CELLS,
    POINTS_MM,
    SCORING,
    SURFACE,
    WATCHED,
    grown,
    values_at,
)
from vision_scorer.tracking.light import NEUTRAL_YUV, LightCorrection

SCORING_CELL_COUNT = np.count_nonzero(SCORING)
_SURFACE_COLOUR_STRIDE = 7
_COMPASS = even_directions(8)
_FLAT_POINTS_MM = POINTS_MM.reshape(-1, 2)
_ZONE_COUNT, _ZONES = 3, (SURFACE + 2 * BORDER).ravel()  # between the two, on the surface, on the border
_SCORING_SHARE = 0.7  # of a region; with less inside the scoring area, it is a disc on the shooting line

# What counts as a change, and as an arm, a shadow or a disc. Levels are on a scale of 255.
LUMA_LEVELS = 11  # a cell whose brightness differs from the background by more has changed
CHROMA_LEVELS = 7  # the same for its colour, which is less noisy
FRAME_STEP_RATIO = 0.7  # of those levels, from one frame to the next: a moving disc is blurred
# Glare is clipped, so it does not follow a change of light. Until the light is back, its levels are wider.
GLARE_RATIO = 3
GLARE_CELLS = 4  # it has a middle this far from its edge, as a pale disc has not
DEEPEST_SHADOW = 0.55  # a shadow leaves at least this much of the light
BLACK_LEVELS = 8.0  # added before brightnesses are divided, so that dark cells' noise is no shadow
_BLACK_YUV = (NEUTRAL_YUV * (0, 1, 1) - (BLACK_LEVELS, 0, 0))[:, None]
# Sizes of connected regions, in disc areas.
MIN_BLOB_DISCS = 0.22  # anything smaller is noise
MIN_SHADED_BLOB_DISCS = 0.45  # near an arm, fingers and the fringe of its shadow make specks
MAX_BLOB_DISCS = 9.0  # the most that a few streaking discs cover
MIN_HAND_DISCS = 2.5  # for a region that comes in from the border
REACH_DISCS = 4.0  # more of an arm than this moves when it reaches over the board
SURROUND_RADII = 2.2  # a blob is compared with the cells this far away, clear of a disc's blur
SURROUND_CONTRAST_RATIO = 1.5  # and a disc differs from them by this many times the levels
RECLASSIFY_S = 0.2  # with nothing moving over the scoring area, regions are classified this often


@dataclass(frozen=True)
class MovingBlob:
    """Something disc-sized that moves with no arm attached, in one frame."""

    time_s: float
    xy_mm: tuple[float, float]
    yuv: tuple[float, float, float]
    is_by_arm: bool  # it is in an arm's shadow, or where an arm has just been
    may_be_shadow: bool
    is_during_reach: bool  # an arm or its shadow is sweeping over the scoring area, as none does at a flick
    to_arm_mm: float  # from its middle to the nearest arm


@dataclass(frozen=True, eq=False)
class FrameMotion:
    """How one frame differs from the background and from the frame before. Masks are on the grid."""

    moving: Array  # since the frame before
    arms: Array = field(default_factory=lambda: NO_CELLS)  # and anything else too large to be discs
    arms_and_shadows: Array = field(default_factory=lambda: NO_CELLS)  # a wood-coloured arm is like a shadow
    reaching: Array = field(default_factory=lambda: NO_CELLS)  # those that come in from the border
    blobs: tuple[MovingBlob, ...] = ()
    has_free_change: bool = False  # something in the scoring area, clear of any arm, has changed

    @cached_property
    def moving_share(self) -> float:
        return scoring_share(self.moving)


def scoring_share(mask: Array) -> float:
    """The share of the scoring area that a mask covers."""
    return np.count_nonzero(mask & SCORING) / SCORING_CELL_COUNT


class MotionDetector:
    """Compares each top-down frame with the one before, and with the background: the last settled board.

    Frames come from a TopDownSampler, whose `stored_rows` are given. The first is the background.
    """

    def __init__(self, yuv: Array, stored_rows: Array) -> None:
        self._levels = np.array([LUMA_LEVELS, CHROMA_LEVELS, CHROMA_LEVELS], float)
        self._step_levels = tuple((FRAME_STEP_RATIO * self._levels).astype(int).tolist())
        self._latest = self._background = yuv
        self.light = LightCorrection(yuv, stored_rows)
        self.in_play = SCORING  # where a change calls for a new position: also any disc at its edge
        self.update_background(NO_CELLS)

    def update_background(self, hidden: Array, resampled: Array | None = None) -> None:
        """Take the latest frame as the background, except under the mask `hidden`.

        `resampled` is that frame again, if the board has been fitted anew.
        """
        if resampled is not None:
            self._latest = self.light(resampled, hidden)
        background = np.where(hidden[..., None], self._background, self._latest)
        self._background, self._latest = map(self.light.under_last_light, (background, self._latest))
        self.light.set_background(self._background)
        # A cell may take any value that its neighbours had, so that a trembling camera changes nothing.
        self._surface_yuv = np.median(self._background[SCORING][::_SURFACE_COLOUR_STRIDE], axis=0)
        levels = np.full_like(background, self._levels)
        wide_levels = np.where(self._glare()[..., None], GLARE_RATIO * levels, levels)
        low, high = cv2.erode(self._background, NEIGHBOURS), cv2.dilate(self._background, NEIGHBOURS)
        self._limits = [(cv2.subtract(low, each), cv2.add(high, each)) for each in (levels, wide_levels)]
        self._last, self._classified_s = FrameMotion(NO_CELLS, arms_and_shadows=hidden), -np.inf

    def _glare(self) -> Array:
        """A mask of the background's wide patches that are brighter than the surface."""
        dim = self._background[..., 0] < self._surface_yuv[0] + LUMA_LEVELS
        return grown(~grown(dim, GLARE_CELLS), GLARE_CELLS + 2)

    def step_back(self) -> FrameMotion:
        """Take the frame before the latest as the latest again, and return its motion."""
        self._latest, self._last = self._previous
        return self._last

    def yuv_at(self, xy_mm: Array) -> Array:
        """The latest frame's Y, U and V, (..., 3), at board points (..., 2)."""
        return values_at(self._latest, xy_mm).astype(float)

    def is_unchanged(self, xy_mm: Array) -> bool:
        """Whether the latest frame closely matches the background at all of these (N, 2) points."""
        return bool(
            (np.abs(self.yuv_at(xy_mm) - values_at(self._background, xy_mm)) < self._levels / 2).all()
        )

    def changed_cells(self) -> Array:
        """A mask of where the latest frame differs from the background."""
        return (cv2.inRange(self._latest, *self._limits[self.light.has_changed]) == 0) & WATCHED

    def bare_cells(self) -> Array:
        """A mask of where the latest frame has the surface's own colour, in or out of a faint shadow."""
        reach = self._levels * (2, 1, 1)
        return cv2.inRange(self._latest, self._surface_yuv - reach, self._surface_yuv + reach) > 0

    def detect(self, yuv: Array, time_s: float, disc_px2: float) -> FrameMotion:
        """Classify the next frame's changes as arms, shadows and blobs. `disc_px2` is a disc's area."""
        last, self._previous = self._last, (self._latest, self._last)
        yuv = self.light(yuv, last.arms_and_shadows)
        moving = cv2.inRange(cv2.absdiff(yuv, self._latest), (0, 0, 0), self._step_levels) == 0  # type: ignore[call-overload]
        self._latest, least_cells = yuv, MIN_BLOB_DISCS * disc_px2
        changed = self.changed_cells()
        if np.count_nonzero(changed & SURFACE) < least_cells:
            self._last = FrameMotion(moving)
        elif (
            time_s - self._classified_s < RECLASSIFY_S
            and np.count_nonzero(moving & changed & SCORING) < least_cells
        ):
            self._last = replace(last, moving=moving, blobs=())
        else:
            self._last, self._classified_s = self._classify(changed, moving, time_s, disc_px2), time_s
        return self._last

    def _classify(self, changed: Array, moving: Array, time_s: float, disc_px2: float) -> FrameMotion:
        arms, reaching, free_regions = self._split_regions(changed, disc_px2)
        arms_and_shadows = arms
        if arms.any():
            arms, _, free_regions = self._split_regions(self._without_shadows(changed, arms), disc_px2)
        blobs, has_free_change = [], False
        for cells in free_regions:
            is_shaded = bool(arms_and_shadows.ravel()[cells].any())
            if is_shaded and (
                len(cells) < MIN_SHADED_BLOB_DISCS * disc_px2 or not self._stands_out(cells, disc_px2)
            ):
                continue
            has_free_change |= bool(self.in_play.ravel()[cells].mean() > _SCORING_SHARE)
            moved = cells[moving.ravel()[cells]]
            if len(moved) <= MIN_BLOB_DISCS * disc_px2:
                continue
            # The place that an arm has just left changes too, and there a disc is gone and not coming.
            was_covered = bool(self._last.arms_and_shadows.ravel()[moved].any())
            if not was_covered or self._stands_out(moved, disc_px2):
                is_during_reach = bool(np.count_nonzero(reaching & moving & SCORING) > REACH_DISCS * disc_px2)
                blobs.append(
                    self._blob(moved, time_s, arms & reaching, is_shaded or was_covered, is_during_reach)
                )
        return FrameMotion(moving, arms, arms_and_shadows, reaching, tuple(blobs), has_free_change)

    def _blob(
        self, cells: Array, time_s: float, arms: Array, is_by_arm: bool, is_during_reach: bool
    ) -> MovingBlob:
        now, before = (yuv.reshape(-1, 3)[cells].astype(float) for yuv in (self._latest, self._background))
        weights = np.abs(now - before).sum(axis=1) ** 2 + 1e-3
        x, y = _FLAT_POINTS_MM[cells].mean(axis=0).tolist()
        to_arm_mm = float(length(POINTS_MM[::2, ::2][arms[::2, ::2]] - (x, y)).min(initial=np.inf))
        yuv = tuple((weights @ now / weights.sum()).tolist())
        return MovingBlob(
            time_s, (x, y), yuv, is_by_arm, bool(self._is_shadow(cells).all()), is_during_reach, to_arm_mm
        )

    def _is_shadow(self, cells: Array) -> Array:
        """For each of these flat indexes, whether the cell differs only in brightness, and not by much."""
        now, before = (  # a row for each channel, which is quicker than a column
            np.subtract(yuv.reshape(-1, 3).take(cells, axis=0).T, _BLACK_YUV, order="C")
            for yuv in (self._latest, self._background)
        )
        light = now[0] / before[0]
        tint = np.abs(now[1:] - before[1:] * light).max(axis=0)
        return (light > DEEPEST_SHADOW) & (light < 1 / DEEPEST_SHADOW) & (tint < CHROMA_LEVELS)

    def _without_shadows(self, changed: Array, arms: Array) -> Array:
        solid, cells = changed.copy(), np.flatnonzero(changed & arms)
        solid.ravel()[cells[self._is_shadow(cells)]] = False
        return solid

    def _split_regions(self, mask: Array, disc_px2: float) -> tuple[Array, Array, list[Array]]:
        """Masks of the arm-sized regions and of those at the border; each disc-sized one's flat indexes."""
        count, labels = cv2.connectedComponents(grown(mask, 2).view(np.uint8))
        cells = np.flatnonzero(mask)
        cell_labels = labels.take(cells)
        by_zone = np.bincount(cell_labels * _ZONE_COUNT + _ZONES[cells], minlength=count * _ZONE_COUNT)
        large, reaching, free_regions = NO_CELLS, NO_CELLS, []
        for label, (between, on_surface, at_border) in enumerate(by_zone.reshape(count, -1).tolist()):
            cell_count = between + on_surface + at_border
            is_reaching = at_border and cell_count > MIN_HAND_DISCS * disc_px2
            if is_reaching or cell_count > MAX_BLOB_DISCS * disc_px2:
                region = labels == label
                large, reaching = large | region, reaching | region if is_reaching else reaching
            elif cell_count > MIN_BLOB_DISCS * disc_px2 and on_surface > cell_count / 2:
                free_regions.append(cells[cell_labels == label])
        return large, reaching, free_regions

    def _stands_out(self, cells: Array, disc_px2: float) -> bool:
        """Whether these cells of the latest frame differ from their surroundings on all sides but one."""
        inner = self._latest.reshape(-1, 3)[cells].mean(axis=0)
        radius_mm = SURROUND_RADII * np.sqrt(disc_px2 / np.pi) * GRID.mm_per_px
        around_mm = _FLAT_POINTS_MM[cells].mean(axis=0) + _COMPASS * radius_mm
        contrast = (np.abs(self.yuv_at(around_mm) - inner) / self._levels).max(axis=1)
        return bool(np.count_nonzero(contrast > SURROUND_CONTRAST_RATIO) >= len(_COMPASS) - 1)
