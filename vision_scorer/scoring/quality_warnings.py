"""Warn about a photo that is too small, blurred, dark, compressed or glaring for its score to be trusted."""

from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.picture_quality import (
    QUALITY_OPTIONS,
    PictureQuality,
    QualityOptions,
    measure_quality,
)
from vision_scorer.results import ScoreWarning
from vision_scorer.scoring.locate import WorkingImage
from vision_scorer.scoring.scored_position import ScoredPosition


@dataclass(frozen=True)
class QualityLimits:
    """Where `benchmarks.robustness.degradation` shows discs starting to be missed or mistaken."""

    min_disc_px: float = 14.0  # the width at which the disc network reads them
    max_line_spread_mm: float = 5.25  # paint is up to 3.5 mm wide, and shows as up to 5 in a 720p broadcast
    max_block_step_levels: float = 7.0  # a JPEG quality of about 14
    min_white_level: float = 80.0  # over three stops under, where two dark paints differ by little but noise
    clipped_level: float = 250.0  # JPEG's ringing keeps a clipped channel a little under 255
    # From a camera lower than this, every board has a sheen, and a disc's wall shows against it.
    low_tilt_deg: float = 60.0
    max_glare: float = 0.4  # as a share of white: this much makes a black disc as pale as wood
    min_lightness_contrast: float = 10.0  # a disc darker than the surface by this L* shows without its hue
    # A disc with this L* can be lost in a clipped surface, or may be a dark one under this much glare.
    pale_lightness: float = 62.0
    max_surround_glare: float = 0.25
    measures: QualityOptions = QUALITY_OPTIONS


QUALITY_LIMITS = QualityLimits()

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


def quality_warnings(
    image: WorkingImage, scored: ScoredPosition, side_count: int, limits: QualityLimits = QUALITY_LIMITS
) -> list[ScoreWarning]:
    """A warning for each fault of the picture in which `scored` was measured."""
    measurements, zoom = scored.measurements, float(image.from_full[0, 0])
    quality = measure_quality(image.picture.rgb, measurements, zoom, limits.measures)
    faults = {
        LOW_RESOLUTION: quality.disc_px < limits.min_disc_px,
        COMPRESSED: quality.block_step_levels > limits.max_block_step_levels,
        UNDEREXPOSED: measurements.lighting.board_white_level < limits.min_white_level,
    }
    warnings = [warning for warning, applies in faults.items() if applies]
    glare_mm = _washed_out_mm(quality, scored, side_count, limits)
    if glare_mm is not None:
        x, y = scored.view.to_image(glare_mm).astype(float).round(1).tolist()
        warnings.append(ScoreWarning("glare", _GLARE_MESSAGE, xy_px=(x, y)))
    # Each of the other faults widens or erases the lines too.
    return [BLURRED] if not warnings and quality.line_spread_mm > limits.max_line_spread_mm else warnings


def _washed_out_mm(
    quality: PictureQuality, scored: ScoredPosition, side_count: int, limits: QualityLimits
) -> Array | None:
    """A place in the scoring area where light may hide a disc or its colour, if there is one."""
    measurements, sides = scored.measurements, scored.position.sides
    if quality.whitest.value >= limits.clipped_level:
        return quality.whitest.xy_mm
    if measurements.board.camera.tilt_deg < limits.low_tilt_deg:
        visible_lightness = to_lab(measurements.surface_rgb)[0, 0] - limits.min_lightness_contrast
        may_be_pale = len(sides) < side_count or any(side.lab[0] > visible_lightness for side in sides)
        if may_be_pale and quality.palest.value >= limits.clipped_level:
            return quality.palest.xy_mm
        if quality.glare.value > limits.max_glare:
            return quality.glare.xy_mm
    xy_mm = measurements.discs.xy_mm
    counted_mm = np.array([disc.xy_mm for disc in scored.position.discs]).reshape(-1, 1, 2)
    bleached = (
        (
            (quality.surround_levels >= limits.clipped_level)
            | (quality.surround_glares > limits.max_surround_glare)
        )
        & (measurements.face_lab[:, 0] > limits.pale_lightness)
        & (counted_mm == xy_mm).all(axis=2).any(axis=0)
        & (length(xy_mm) < OUTER_RING_MM)
    )
    return xy_mm[bleached][0] if bleached.any() else None
