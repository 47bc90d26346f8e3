"""Warn about a photo that is too small, blurred, dark, compressed or glaring for its score to be trusted."""

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.measurement import CLIPPED_LEVEL
from vision_scorer.discs.picture_quality import (
    PictureQuality,
    measure_quality,
)
from vision_scorer.results import ScoreWarning
from vision_scorer.scoring.locate import WorkingImage
from vision_scorer.scoring.scored_position import ScoredPosition

# Where `benchmarks.robustness.degradation` shows discs starting to be missed or mistaken.
MIN_DISC_PX = 14.0  # the width at which the disc network reads them
MAX_LINE_SPREAD_MM = 5.25  # paint is up to 3.5 mm wide, and shows as up to 5 in a 720p broadcast
MAX_BLOCK_STEP_LEVELS = 7.0  # a JPEG quality of about 14
MIN_WHITE_LEVEL = 80.0  # over three stops under, where two dark paints differ by little but noise
# From a camera lower than this, every board has a sheen, and a disc's wall shows against it.
LOW_TILT_DEG = 60.0
MAX_GLARE = 0.4  # as a share of white: this much makes a black disc as pale as wood
MIN_LIGHTNESS_CONTRAST = 10.0  # a disc darker than the surface by this L* shows without its hue
# A disc with this L* can be lost in a clipped surface, or may be a dark one under this much glare.
PALE_LIGHTNESS = 62.0
MAX_SURROUND_GLARE = 0.25

LOW_RESOLUTION = ScoreWarning(
    "low_resolution",
    "The board is so small in the picture that a disc may be missed or misplaced. "
    "Check the discs, or take the photo nearer or at full size.",
)
BLURRED = ScoreWarning(
    "blurred",
    "The picture is so blurred that a disc may be missed or misplaced. "
    "Check the discs, or hold the camera still and take it again.",
)
COMPRESSED = ScoreWarning(
    "compressed",
    "The picture is so compressed that a disc may be missed, or its colour mistaken. "
    "Check the discs, or use the original photo.",
)
UNDEREXPOSED = ScoreWarning(
    "underexposed",
    "The board is so dark that a disc may be missed, or its colour mistaken. "
    "Check the discs, or take the photo with more light.",
)
_GLARE_MESSAGE = (
    "Bright light washes out part of the board, and may hide a disc or its colour. "
    "Check there, or take the photo from another side or with less exposure."
)


def quality_warnings(image: WorkingImage, scored: ScoredPosition, side_count: int) -> list[ScoreWarning]:
    """A warning for each fault of the picture in which `scored` was measured."""
    measurements, zoom = scored.measurements, float(image.from_full[0, 0])
    quality = measure_quality(image.picture.rgb, measurements, zoom)
    faults = {
        LOW_RESOLUTION: quality.disc_px < MIN_DISC_PX,
        COMPRESSED: quality.block_step_levels > MAX_BLOCK_STEP_LEVELS,
        UNDEREXPOSED: measurements.lighting.board_white_level < MIN_WHITE_LEVEL,
    }
    warnings = [warning for warning, applies in faults.items() if applies]
    glare_mm = _washed_out_mm(quality, scored, side_count)
    if glare_mm is not None:
        x, y = scored.view.to_image(glare_mm).astype(float).round(1).tolist()
        warnings.append(ScoreWarning("glare", _GLARE_MESSAGE, xy_px=(x, y)))
    # Each of the other faults widens or erases the lines too.
    return [BLURRED] if not warnings and quality.line_spread_mm > MAX_LINE_SPREAD_MM else warnings


def _washed_out_mm(quality: PictureQuality, scored: ScoredPosition, side_count: int) -> Array | None:
    """A place in the scoring area where light may hide a disc or its colour, if there is one."""
    measurements, sides = scored.measurements, scored.position.sides
    if quality.whitest.value >= CLIPPED_LEVEL:
        return quality.whitest.xy_mm
    if measurements.board.camera.tilt_deg < LOW_TILT_DEG:
        visible_lightness = to_lab(measurements.surface_rgb)[0, 0] - MIN_LIGHTNESS_CONTRAST
        may_be_pale = len(sides) < side_count or any(side.lab[0] > visible_lightness for side in sides)
        if may_be_pale and quality.palest.value >= CLIPPED_LEVEL:
            return quality.palest.xy_mm
        if quality.glare.value > MAX_GLARE:
            return quality.glare.xy_mm
    xy_mm = measurements.discs.xy_mm
    counted_mm = np.array([disc.xy_mm for disc in scored.position.discs]).reshape(-1, 1, 2)
    bleached = (
        ((quality.surround_levels >= CLIPPED_LEVEL) | (quality.surround_glares > MAX_SURROUND_GLARE))
        & (measurements.face_lab[:, 0] > PALE_LIGHTNESS)
        & (counted_mm == xy_mm).all(axis=2).any(axis=0)
        & (length(xy_mm) < OUTER_RING_MM)
    )
    return xy_mm[bleached][0] if bleached.any() else None
