"""Warn about a photo that is too small, blurred, dark, compressed or glaring for its score to be trusted."""

from vision_scorer.discs.glare import washed_out_mm
from vision_scorer.discs.picture_quality import measure_quality
from vision_scorer.results import ScoreWarning
from vision_scorer.scoring.locate import WorkingImage
from vision_scorer.scoring.scored_position import ScoredPosition

# Where `benchmarks.robustness.degradation` shows discs starting to be missed or mistaken.
MIN_DISC_PX = 14.0  # the width at which the disc network reads them
MAX_LINE_SPREAD_MM = 6.0  # paint is up to 3.5 mm wide, and shows as up to 5.5 in a 720p broadcast
MAX_BLOCK_STEP_LEVELS = 7.0  # a JPEG quality of about 14
MIN_WHITE_LEVEL = 80.0  # over three stops under, where two dark paints differ by little but noise
MAX_EXTRA_LINE_SHARE = 0.6  # a circle this bold may be a scoring ring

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
EXTRA_RING = ScoreWarning(
    "weak_fit", "This board has more than three rings. Check on the overlay that those that score were taken."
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
        EXTRA_RING: quality.extra_line_share > MAX_EXTRA_LINE_SHARE,
        UNDEREXPOSED: measurements.lighting.board_white_level < MIN_WHITE_LEVEL,
    }
    warnings = [warning for warning, applies in faults.items() if applies]
    glare_mm = washed_out_mm(measurements, scored.position, side_count)
    if glare_mm is not None:
        x, y = scored.view.to_image(glare_mm).astype(float).round(1).tolist()
        warnings.append(ScoreWarning("glare", _GLARE_MESSAGE, xy_px=(x, y)))
    # Each of the other faults widens or erases the lines too.
    return [BLURRED] if not warnings and quality.line_spread_mm > MAX_LINE_SPREAD_MM else warnings
