"""Find a place in the scoring area where light may hide a whole disc, or its colour."""

import cv2
import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.lighting import GAMMA
from vision_scorer.discs.measurement import CLIPPED_LEVEL, Measurements
from vision_scorer.discs.position import Position, centres_mm
from vision_scorer.discs.top_down import BOARD_GRID, Grid, facing

_GRID = Grid(BOARD_GRID.size_px // 2, BOARD_GRID.mm_per_px * 2)  # a tournament disc is 7 of its pixels wide
_POINTS_MM = _GRID.points_mm()
_DISTANCES_MM = length(_POINTS_MM)

# A clipped patch can hide a disc when it is this many discs wide, between two tilts of the camera. From
# low down a disc hides more of the surface.
PATCH_TILTS_DEG = (50, 66)
CLIPPED_PATCH_DISCS = (1.0, 2.1)
SPOT_DISCS = 0.7  # the core of a flash's spot, whose halo hides the rest of a disc
CLEAR_OF_DISC_RADII = 1.2
BESIDE_DISCS = 1.5  # a flare in the lens veils everything this near to where it clips
# From low down, a disc's wall stands dark against a lamp's sheen on the varnish. Only a flare
# in the lens can hide it, and that leaves nothing beside it darker than this.
MIN_VEILED_LEVEL = 100.0
MAX_SPOT_LIGHT = 0.5  # as a share of white: a disc under more has no outline left
MIN_LIGHTNESS_CONTRAST = 10.0  # a disc darker than the surface by this L* shows without its hue


def washed_out_mm(measurements: Measurements, position: Position, side_count: int) -> Array | None:
    """The place, or None.

    Nothing shows where the weakest channel is clipped, and no hue shows where the middle one is.
    """
    camera, radius_mm = measurements.board.camera, measurements.discs.radius_mm
    top_down_rgb = cv2.resize(measurements.top_down_rgb, (_GRID.size_px,) * 2, interpolation=cv2.INTER_AREA)
    red, green, blue = top_down_rgb.transpose(2, 0, 1)
    weakest = np.minimum(np.minimum(red, green), blue)
    scoring = OUTER_RING_MM - radius_mm > _DISTANCES_MM
    patch_discs = float(np.interp(camera.tilt_deg, PATCH_TILTS_DEG, CLIPPED_PATCH_DISCS))

    def brightest(levels: Array, width_discs: float) -> tuple[int, int]:
        """The greatest level that a whole patch of this width reaches, and the flat index of its centre."""
        width_px = 2 * round(width_discs * radius_mm / _GRID.mm_per_px - 0.5) + 1
        least = (255 - cv2.dilate(255 - levels, np.ones((width_px, width_px), np.uint8))) * scoring
        return int(least.max()), int(least.argmax())

    def place_mm(index: int) -> Array:
        return _POINTS_MM.reshape(-1, 2)[index] @ facing(camera).T

    level, index = brightest(weakest, patch_discs)
    if measurements.is_from_low_down:
        return place_mm(index) if level >= CLIPPED_LEVEL and _is_veiled(weakest, index, radius_mm) else None
    spot_level, spot_index = brightest(_without_discs(weakest, measurements, position), SPOT_DISCS)
    spot_light = (spot_level / 255) ** GAMMA - (np.median(weakest[scoring]) / 255) ** GAMMA
    if spot_level >= CLIPPED_LEVEL or spot_light > MAX_SPOT_LIGHT:
        return place_mm(spot_index)
    if level < CLIPPED_LEVEL and _may_be_pale(measurements, position, side_count):
        middle = np.maximum(np.minimum(red, green), np.minimum(np.maximum(red, green), blue))
        level, index = brightest(middle, patch_discs)
    return place_mm(index) if level >= CLIPPED_LEVEL else None


def _is_veiled(levels: Array, index: int, radius_mm: float) -> bool:
    """Whether nothing is dark beside the clipped area that holds this flat index."""
    _, labels = cv2.connectedComponents((levels >= CLIPPED_LEVEL).view(np.uint8))
    reach_px = 2 * round(2 * BESIDE_DISCS * radius_mm / _GRID.mm_per_px) + 1
    area = (labels == labels.flat[index]).view(np.uint8)
    beside = cv2.dilate(area, np.ones((reach_px, reach_px), np.uint8)) > 0
    return bool(levels[beside].min() > MIN_VEILED_LEVEL)


def _without_discs(levels: Array, measurements: Measurements, position: Position) -> Array:
    """A copy of the levels that is black at each disc."""
    bare, radius_px = (
        levels.copy(),
        round(CLEAR_OF_DISC_RADII * measurements.discs.radius_mm / _GRID.mm_per_px),
    )
    seen_mm = measurements.apparent_mm(centres_mm(position.discs)) @ facing(measurements.board.camera)
    for x, y in _GRID.to_px(seen_mm).tolist():
        cv2.circle(bare, (round(x), round(y)), radius_px, (0,), -1)
    return bare


def _may_be_pale(measurements: Measurements, position: Position, side_count: int) -> bool:
    """Whether some side's discs may show only by their hue."""
    visible_lightness = to_lab(measurements.surface_rgb)[0, 0] - MIN_LIGHTNESS_CONTRAST
    return len(position.sides) < side_count or any(side.lab[0] > visible_lightness for side in position.sides)
