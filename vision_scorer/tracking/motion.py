"""Watch a small top-down copy of each frame for arms, and for discs that move by themselves."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.presets import OUTER_RING_MM
from calibration.view import Array, BoardView, directions, length, transform, turn
from vision_scorer.discs.top_down import Grid
from vision_scorer.media.frames import Frame

GRID = Grid(size_px=144, mm_per_px=4.8)  # out to just past the edge of the surface
POINTS_MM = GRID.points_mm()
RADII_MM = length(POINTS_MM)
WATCHED = RADII_MM < OUTER_RING_MM + 38
BORDER = (RADII_MM > OUTER_RING_MM + 22) & WATCHED
SURFACE = RADII_MM < OUTER_RING_MM
SCORING = RADII_MM < OUTER_RING_MM - 10
SCORING_CELLS = np.count_nonzero(SCORING)
NOWHERE = np.zeros(RADII_MM.shape, bool)
# A pixel has changed when its brightness or its colour differs by more than these, on a scale of 255.
LUMA_LEVELS, CHROMA_LEVELS = 11.0, 7.0
DEEPEST_SHADOW = 0.55
# In disc areas: the least that counts as a thing, and the most that a few streaking discs cover.
LEAST_THING, MOST_DISCS, LEAST_HAND = 0.22, 9.0, 2.5
LEAST_SHADED_THING = 0.45  # near an arm, fingers and the fringe of its shadow make small specks
_LEVELS = np.array([[LUMA_LEVELS], [CHROMA_LEVELS], [CHROMA_LEVELS]])
_COMPASS = directions(turn(8))
_NEAR = np.ones((3, 3), np.uint8)


class TopDownSampler:
    """Cuts the top-down copy straight from a frame's planes, with no colour conversion."""

    def __init__(self, view: BoardView, frame: Frame) -> None:
        luma, chroma, _ = frame.planes()
        self.layout = (luma.shape, chroma.shape)
        stored_px = transform(frame.upright_to_stored, view.to_image(POINTS_MM))
        zoom = np.array(chroma.shape[::-1], np.float32) / np.array(luma.shape[::-1], np.float32)
        luma_map, chroma_map = (
            cv2.convertMaps(xy, None, cv2.CV_16SC2)  # type: ignore[call-overload]
            for xy in (stored_px, (stored_px + 0.5) * zoom - 0.5)
        )
        self._maps = (luma_map, chroma_map, chroma_map)

    def __call__(self, frame: Frame) -> Array:
        """(3, size, size) floats: Y, U and V on a scale of 255."""
        planes = [
            cv2.remap(plane, whole, fraction, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for plane, (whole, fraction) in zip(frame.planes(), self._maps, strict=True)
        ]
        glimpse = np.array([cv2.GaussianBlur(plane, (3, 3), 0) for plane in planes], np.float32)
        return glimpse if frame.depth_bits == 8 else glimpse / 2 ** (frame.depth_bits - 8)


@dataclass(frozen=True)
class MovingBlob:
    """Something disc-sized that moves with no arm attached."""

    time_s: float
    xy_mm: tuple[float, float]
    yuv: tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Activity:
    """What one frame shows against the last settled picture."""

    arms: Array  # a mask on GRID
    reach: Array  # arms with their shadows, which an arm the colour of the wood cannot be told from
    movers: list[MovingBlob]
    at_rest: bool  # something free of any arm differs from the settled picture
    stirring: float  # the share of the scoring area that changed since the frame before


def cells_at(mask: Array, xy_mm: Array) -> Array:
    """The mask's values at board points (..., 2)."""
    at = np.clip(np.rint(GRID.to_px(xy_mm)).astype(int), 0, GRID.size_px - 1)
    return mask[at[..., 1], at[..., 0]]


class MotionDetector:
    """Compares each glimpse with the one before it and with the board as it last settled."""

    def __init__(self, glimpse: Array) -> None:
        self.latest = glimpse
        self._reach = NOWHERE
        self._settled = glimpse.copy()
        self.settle(NOWHERE)

    def settle(self, unseen: Array) -> None:
        """Take the latest glimpse as the settled board, except where `unseen` is set."""
        self._settled = np.where(unseen, self._settled * self._drift(self.latest), self.latest)
        # A pixel may take any value that its neighbours had, so that a trembling camera changes nothing.
        self._low, self._high = (
            np.array([spread(plane, _NEAR) for plane in self._settled]) for spread in (cv2.erode, cv2.dilate)
        )

    def _drift(self, glimpse: Array) -> Array:
        """The gain on Y, U and V that the camera's exposure and white balance have added."""
        ratios = ((glimpse[:, 24:-24:6, 24:-24:6] + 1) / (self._settled[:, 24:-24:6, 24:-24:6] + 1)).reshape(
            3, -1
        )
        return np.partition(ratios, ratios.shape[1] // 2, axis=1)[:, ratios.shape[1] // 2, None, None]

    def is_unchanged(self, xy_mm: Array) -> bool:
        """Whether the latest glimpse shows at these places just what the settled board had there."""
        now, before = (
            cells_at(glimpse.transpose(1, 2, 0), xy_mm).T
            for glimpse in (self.latest / self._drift(self.latest), self._settled)
        )
        return bool((np.abs(now - before) < _LEVELS / 2).all())

    def looks_bare(self, xy_mm: Array) -> bool:
        """Whether the latest glimpse shows the surface's own colour here, and so no arm."""
        usual = np.median(self._settled[:, SCORING][:, ::7], axis=1)
        here = np.array([cells_at(plane, xy_mm) for plane in self.latest / self._drift(self.latest)])
        return bool((np.abs(here - usual) < (2 * LUMA_LEVELS, CHROMA_LEVELS, CHROMA_LEVELS)).all())

    def see(self, glimpse: Array, time_s: float, disc_px2: float) -> Activity:
        """Sort what has changed into arms, shadows and free things. `disc_px2` is a disc's area on GRID."""
        step = np.abs(glimpse - self.latest)
        moving = (step[0] > 0.7 * LUMA_LEVELS) | (np.maximum(step[1], step[2]) > 0.7 * CHROMA_LEVELS)
        stirring = np.count_nonzero(moving & SCORING) / SCORING_CELLS
        self.latest, level = glimpse, glimpse / self._drift(glimpse)
        beyond = np.maximum(level - self._high, self._low - level)
        changed = ((beyond[0] > LUMA_LEVELS) | (np.maximum(beyond[1], beyond[2]) > CHROMA_LEVELS)) & WATCHED
        was_reach, self._reach = self._reach, NOWHERE
        if np.count_nonzero(changed & SURFACE) < LEAST_THING * disc_px2:
            return Activity(NOWHERE, NOWHERE, [], False, stirring)
        things = _Things(changed, disc_px2)
        arms = self._reach = things.large
        if self._reach.any():
            # Where only the brightness has changed, and not by much, a large thing is a shadow.
            light = (level[0] + 8) / (self._settled[0] + 8)
            tint = np.abs(level[1:] - 128 - (self._settled[1:] - 128) * light).max(axis=0)
            shaded = (light > DEEPEST_SHADOW) & (light < 1 / DEEPEST_SHADOW) & (tint < CHROMA_LEVELS)
            things = _Things(changed & ~(shaded & self._reach), disc_px2)
            arms = things.large
        movers, at_rest = [], False
        for pixels in things.free():
            in_reach = self._reach.ravel()[pixels].any()
            if in_reach and (
                len(pixels) < LEAST_SHADED_THING * disc_px2 or not self._stands_out(pixels, disc_px2)
            ):
                continue
            at_rest = True
            stirred = pixels[moving.ravel()[pixels]]
            # The place that an arm has just left changes too, and there a disc is gone and not coming.
            if len(stirred) > LEAST_THING * disc_px2 and (
                not was_reach.ravel()[stirred].any() or self._stands_out(stirred, disc_px2)
            ):
                boldness = np.maximum(beyond.reshape(3, -1)[:, stirred], 0).sum(axis=0) ** 2 + 1e-3
                x, y = POINTS_MM.reshape(-1, 2)[stirred].mean(axis=0).tolist()
                yuv = np.average(glimpse.reshape(3, -1)[:, stirred], axis=1, weights=boldness)
                movers.append(MovingBlob(time_s, (x, y), tuple(yuv.tolist())))
        return Activity(arms, self._reach, movers, at_rest, stirring)

    def _stands_out(self, pixels: Array, disc_px2: float) -> bool:
        """Whether these pixels of the latest glimpse differ from what is round them on nearly every side."""
        inner = self.latest.reshape(3, -1)[:, pixels].mean(axis=1, keepdims=True)
        reach_mm = 2.2 * np.sqrt(disc_px2 / np.pi) * GRID.mm_per_px
        round_mm = POINTS_MM.reshape(-1, 2)[pixels].mean(axis=0) + _COMPASS * reach_mm
        apart = np.abs(cells_at(self.latest.transpose(1, 2, 0), round_mm).T - inner) / _LEVELS
        return bool(np.count_nonzero(apart.max(axis=0) > 1.5) >= len(_COMPASS) - 1)


class _Things:
    """The connected parts of a mask: large ones, which are arms or their shadows, and free ones."""

    def __init__(self, mask: Array, disc_px2: float) -> None:
        count, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), _NEAR, iterations=2))
        self._where = np.flatnonzero(mask)
        self._owners = labels.ravel()[self._where]
        areas, at_border, on_surface = (
            np.bincount(self._owners, weights, count) / disc_px2
            for weights in (None, BORDER.ravel()[self._where], SURFACE.ravel()[self._where])
        )
        is_large = (areas > MOST_DISCS) | ((at_border > 0) & (areas > LEAST_HAND))
        self.large = is_large.take(np.asarray(labels, int)) if is_large.any() else NOWHERE
        self._free = np.flatnonzero(~is_large & (areas > LEAST_THING) & (on_surface > areas / 2))

    def free(self) -> list[Array]:
        """The flat indexes of each free thing's pixels."""
        return [self._where[self._owners == label] for label in self._free]
