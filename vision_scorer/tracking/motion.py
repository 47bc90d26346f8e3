"""Background subtraction on the top-down grid: find arms, their shadows, and discs that move freely."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.geometry import Array, directions, even_angles
from vision_scorer.tracking.grid import (
    BORDER,
    GRID,
    NEIGHBOURS,
    NO_CELLS,
    POINTS_MM,
    SCORING,
    SURFACE,
    WATCHED,
    values_at,
)

NEUTRAL_CHROMA = 128
SCORING_CELL_COUNT = np.count_nonzero(SCORING)
_GAIN_SAMPLES = np.s_[:, 24:-24:6, 24:-24:6]  # 256 cells well inside the board are enough for a median
_SURFACE_COLOUR_STRIDE = 7
_COMPASS = directions(even_angles(8))


@dataclass(frozen=True)
class MotionOptions:
    """What counts as a change, and as an arm, a shadow or a disc. Levels are on a scale of 255."""

    luma_levels: float = 11.0  # a cell whose brightness differs from the background by more has changed
    chroma_levels: float = 7.0  # the same for its colour, which is less noisy
    frame_step_ratio: float = 0.7  # of those levels, from one frame to the next: a moving disc is blurred
    deepest_shadow: float = 0.55  # a shadow leaves at least this much of the light
    black_levels: float = 8.0  # added before brightnesses are divided, so that dark cells' noise is no shadow
    # Sizes of connected regions, in disc areas.
    min_blob_discs: float = 0.22  # anything smaller is noise
    min_shaded_blob_discs: float = 0.45  # near an arm, fingers and the fringe of its shadow make specks
    max_blob_discs: float = 9.0  # the most that a few streaking discs cover
    min_hand_discs: float = 2.5  # for a region that comes in from the border
    surround_radii: float = 2.2  # a blob is compared with the cells this far away, clear of a disc's blur
    surround_contrast_ratio: float = 1.5  # and a disc differs from them by this many times the levels


DEFAULT_OPTIONS = MotionOptions()


@dataclass(frozen=True)
class MovingBlob:
    """Something disc-sized that moves with no arm attached, in one frame."""

    time_s: float
    xy_mm: tuple[float, float]
    yuv: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class FrameMotion:
    """How one frame differs from the background and from the frame before. Masks are on the grid."""

    arms: Array
    arms_and_shadows: Array  # an arm the colour of the wood looks just like a shadow
    blobs: list[MovingBlob]
    has_free_change: bool  # something clear of any arm differs from the background
    moving_share: float  # of the scoring area, since the frame before


class MotionDetector:
    """Compares each top-down frame with the one before, and with the background: the last settled board.

    Frames are (3, size, size) arrays of Y, U and V from a TopDownSampler. The first is the background.
    """

    def __init__(self, yuv: Array, options: MotionOptions = DEFAULT_OPTIONS) -> None:
        self._options = options
        self._levels = np.array([[options.luma_levels], [options.chroma_levels], [options.chroma_levels]])
        self._latest, self._background = yuv, yuv.copy()
        self._arms_and_shadows = NO_CELLS
        self.update_background(NO_CELLS)

    def update_background(self, hidden: Array) -> None:
        """Take the latest frame as the background, except under the mask `hidden`."""
        self._background = np.where(hidden, self._background * self._exposure_gain(), self._latest)
        # A cell may take any value that its neighbours had, so that a trembling camera changes nothing.
        self._low, self._high = (
            np.array([spread(plane, NEIGHBOURS) for plane in self._background])
            for spread in (cv2.erode, cv2.dilate)
        )

    def yuv_at(self, xy_mm: Array) -> Array:
        """The latest frame's Y, U and V, (..., 3), at board points (..., 2)."""
        return values_at(self._latest.transpose(1, 2, 0), xy_mm)

    def is_unchanged(self, xy_mm: Array) -> bool:
        """Whether the latest frame closely matches the background at all of these (N, 2) points."""
        latest, background = (
            values_at(yuv.transpose(1, 2, 0), xy_mm).T
            for yuv in (self._latest / self._exposure_gain(), self._background)
        )
        return bool((np.abs(latest - background) < self._levels / 2).all())

    def looks_bare(self, xy_mm: Array) -> bool:
        """Whether the latest frame has the surface's own colour at this point, in or out of shadow."""
        surface = np.median(self._background[:, SCORING][:, ::_SURFACE_COLOUR_STRIDE], axis=1)
        here = np.array([values_at(plane, xy_mm) for plane in self._latest / self._exposure_gain()])
        return bool((np.abs(here - surface) < self._levels[:, 0] * (2, 1, 1)).all())

    def detect(self, yuv: Array, time_s: float, disc_px2: float) -> FrameMotion:
        """Sort the next frame's changes into arms, shadows and free blobs. `disc_px2` is a disc's area."""
        options = self._options
        moving = self._exceeds_levels(np.abs(yuv - self._latest), options.frame_step_ratio)
        moving_share = np.count_nonzero(moving & SCORING) / SCORING_CELL_COUNT
        self._latest = yuv
        corrected = yuv / self._exposure_gain()
        excess = np.maximum(corrected - self._high, self._low - corrected)
        changed = self._exceeds_levels(excess) & WATCHED
        last_arms_and_shadows, self._arms_and_shadows = self._arms_and_shadows, NO_CELLS
        if np.count_nonzero(changed & SURFACE) < options.min_blob_discs * disc_px2:
            return FrameMotion(NO_CELLS, NO_CELLS, [], False, moving_share)
        arms, free_regions = self._split_regions(changed, disc_px2)
        self._arms_and_shadows = arms
        if arms.any():
            arms, free_regions = self._split_regions(changed & ~(self._shadows(corrected) & arms), disc_px2)
        blobs, has_free_change = [], False
        for cells in free_regions:
            if self._arms_and_shadows.ravel()[cells].any() and (
                len(cells) < options.min_shaded_blob_discs * disc_px2 or not self._stands_out(cells, disc_px2)
            ):
                continue
            has_free_change = True
            moved = cells[moving.ravel()[cells]]
            # The place that an arm has just left changes too, and there a disc is gone and not coming.
            if len(moved) > options.min_blob_discs * disc_px2 and (
                not last_arms_and_shadows.ravel()[moved].any() or self._stands_out(moved, disc_px2)
            ):
                weights = np.maximum(excess.reshape(3, -1)[:, moved], 0).sum(axis=0) ** 2 + 1e-3
                x, y = POINTS_MM.reshape(-1, 2)[moved].mean(axis=0).tolist()
                colour = np.average(yuv.reshape(3, -1)[:, moved], axis=1, weights=weights)
                blobs.append(MovingBlob(time_s, (x, y), tuple(colour.tolist())))
        return FrameMotion(arms, self._arms_and_shadows, blobs, has_free_change, moving_share)

    def _exposure_gain(self) -> Array:
        """The gain on Y, U and V, (3, 1, 1), that exposure and white balance added to the latest frame."""
        ratios = ((self._latest[_GAIN_SAMPLES] + 1) / (self._background[_GAIN_SAMPLES] + 1)).reshape(3, -1)
        middle = ratios.shape[1] // 2
        return np.partition(ratios, middle, axis=1)[:, middle, None, None]

    def _exceeds_levels(self, change_yuv: Array, ratio: float = 1.0) -> Array:
        """A mask of the cells whose brightness or colour changed by more than `ratio` times the levels."""
        return (change_yuv[0] > ratio * self._options.luma_levels) | (
            np.maximum(change_yuv[1], change_yuv[2]) > ratio * self._options.chroma_levels
        )

    def _shadows(self, yuv: Array) -> Array:
        """A mask of the cells that differ from the background only in brightness, and not by much."""
        options, background = self._options, self._background
        light = (yuv[0] + options.black_levels) / (background[0] + options.black_levels)
        tint = np.abs(yuv[1:] - NEUTRAL_CHROMA - (background[1:] - NEUTRAL_CHROMA) * light).max(axis=0)
        slight = (light > options.deepest_shadow) & (light < 1 / options.deepest_shadow)
        return slight & (tint < options.chroma_levels)

    def _split_regions(self, mask: Array, disc_px2: float) -> tuple[Array, list[Array]]:
        """A mask of the arm-sized connected regions, and the flat cell indexes of each disc-sized one."""
        options = self._options
        count, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), NEIGHBOURS, iterations=2))
        cells = np.flatnonzero(mask)
        cell_labels = labels.ravel()[cells]
        areas, at_border, on_surface = (
            np.bincount(cell_labels, weights, count) / disc_px2
            for weights in (None, BORDER.ravel()[cells], SURFACE.ravel()[cells])
        )
        is_large = (areas > options.max_blob_discs) | ((at_border > 0) & (areas > options.min_hand_discs))
        is_free = ~is_large & (areas > options.min_blob_discs) & (on_surface > areas / 2)
        large = is_large.take(np.asarray(labels, int)) if is_large.any() else NO_CELLS
        return large, [cells[cell_labels == label] for label in np.flatnonzero(is_free)]

    def _stands_out(self, cells: Array, disc_px2: float) -> bool:
        """Whether these cells of the latest frame differ from their surroundings on all sides but one."""
        inner = self._latest.reshape(3, -1)[:, cells].mean(axis=1, keepdims=True)
        radius_mm = self._options.surround_radii * np.sqrt(disc_px2 / np.pi) * GRID.mm_per_px
        around_mm = POINTS_MM.reshape(-1, 2)[cells].mean(axis=0) + _COMPASS * radius_mm
        contrast = (np.abs(self.yuv_at(around_mm).T - inner) / self._levels).max(axis=0)
        return bool(np.count_nonzero(contrast > self._options.surround_contrast_ratio) >= len(_COMPASS) - 1)
