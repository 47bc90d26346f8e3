"""Compare the board in a photo with a saved table: is it the same board, and has it moved?"""

import numpy as np

from vision_scorer.calibration.geometry import even_directions, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.view import BoardView
from vision_scorer.discs.colour_space import colour_distance, to_lab
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.position import judge_position
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.scoring.profile import Profile

OTHER_BOARD = ScoreWarning(
    "other_board", "This is not the saved table's board, so it was measured afresh. Calibrate this one too."
)
BOARD_MOVED = ScoreWarning(
    "board_moved", "The board or camera has moved since the table was saved. The rings were fitted again."
)
_OUTER_RING_POINTS_MM = even_directions(8) * OUTER_RING_MM

# Two photos of one board agree within these: ring radii as a share of the outer, and surface colour.
RING_TOLERANCE = 0.012
SURFACE_DISTANCE = 24.0
# A change of lamp can shift the surface's colour this far, so it counts only when the discs differ too.
RELIT_SURFACE_DISTANCE = 15.0
MOVED_MM = 3.0  # about two lines' width, and well over the error of a fit


def is_other_board(profile: Profile, measurements: Measurements) -> bool:
    """Whether the rings, their paint or the surface's colour are not the saved table's."""
    saved, rings = profile.rings(), measurements.board.rings
    ring_error_mm = np.abs(saved.radii_mm - rings.radii_mm).max()
    if ring_error_mm > RING_TOLERANCE * OUTER_RING_MM or saved.dark_lines != rings.dark_lines:
        return True
    shift = colour_distance(to_lab(measurements.surface_rgb), np.array(profile.surface_tone))[0]
    return bool(
        shift > SURFACE_DISTANCE
        or (shift > RELIT_SURFACE_DISTANCE and _has_other_discs(profile, measurements))
    )


def has_moved(profile: Profile, view: BoardView, size_px: tuple[int, int]) -> bool:
    """Whether the outer ring, as `view` puts it in a photo of this size, is not where it was saved."""
    saved_px = profile.rings().view.to_image(_OUTER_RING_POINTS_MM)
    moved_mm = np.abs(length(view.to_board(saved_px)) - OUTER_RING_MM).max()
    return bool(profile.image_size != size_px or moved_mm > MOVED_MM)


def _has_other_discs(profile: Profile, measurements: Measurements) -> bool:
    """Whether there are discs in view, and none has a colour of the saved table's."""
    seen = {side.colour for side in judge_position(measurements, MIN_SIDES).sides}
    return bool(seen and profile.colours) and seen.isdisjoint(profile.colours)
