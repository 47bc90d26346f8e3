"""Turn taps on a round's picture into a disc valued by the rules, or into a score by the sides' colours."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision_scorer.calibration.camera import locate_camera
from vision_scorer.calibration.hints import Hint
from vision_scorer.calibration.view import BoardView, Lens
from vision_scorer.errors import BadOptionError
from vision_scorer.images.photo import Photo
from vision_scorer.matches.match import Setup
from vision_scorer.matches.round import DiscCorrection
from vision_scorer.photo import analyse_photo, tally_score
from vision_scorer.results import Point, Score
from vision_scorer.rules.discs import Line, call_disc
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.sides import TappedColour
from vision_scorer.scoring.settings import Settings
from vision_scorer.scoring.tapped_colours import measure_tapped_colours

HEIGHT_DIAMETERS = 0.3  # a tournament disc is 9.5 mm tall and 31.75 mm wide
TAP_SIGMA_DIAMETERS = 0.12  # a fingertip on a phone lands about 4 mm from a tournament disc's centre
REACH_RINGS = 1.3  # the rim of the ditch, in outer-ring radii


def tapped_disc(reading: Score, xy_px: Point, side: int) -> DiscCorrection:
    """The disc whose top face is at `xy_px`. Near a line or the hole it has `options` to choose from."""
    board, (width, height) = reading.board, reading.image_size
    view = BoardView(np.array(board.board_to_image), Lens.of_picture(reading.image_size, board.lens_k))
    seen_mm = view.to_board(np.array([xy_px], float))[0]
    in_picture = 0 <= xy_px[0] <= width and 0 <= xy_px[1] <= height
    if not (in_picture and math.hypot(*seen_mm) < REACH_RINGS * board.rings_mm[-1]):
        raise BadOptionError("That is off the board. Tap the top of the disc that was missed.")
    x_mm, y_mm = locate_camera(view, None).beneath(seen_mm, HEIGHT_DIAMETERS * board.disc_mm).tolist()
    lines = [Line(radius_mm, board.line_mm) for radius_mm in board.rings_mm]
    sigma_mm = TAP_SIGMA_DIAMETERS * board.disc_mm
    call = call_disc(math.hypot(x_mm, y_mm), board.disc_mm / 2, lines, sigma_mm, board.line_rule)
    options = call.options
    if math.hypot(*seen_mm) < board.hole_mm / 2:
        options = (call.value, HOLE_POINTS)
    xy_mm = round(x_mm, 2), round(y_mm, 2)
    return DiscCorrection(
        xy_mm, side, call.value, added_px=xy_px, options=options if len(options) > 1 else ()
    )


def colours_at(
    photo: Photo, setup: Setup, side_count: int, hint: Hint | None, taps_px: Sequence[tuple[int, Point]]
) -> tuple[dict[int, str], tuple[TappedColour, ...]]:
    """As `measure_tapped_colours`, for taps on a photo of a match with this setup."""
    scored, _ = analyse_photo(photo, Settings.of(None, setup.board, side_count, setup.line_rule), hint)
    return measure_tapped_colours(scored, taps_px, setup.colours)


def score_by_colours(
    photo: Photo, setup: Setup, side_count: int, hint: Hint | None, tapped: tuple[TappedColour, ...]
) -> Score:
    """The photo's score, with each disc on the side of the nearest tapped colour."""
    settings = replace(Settings.of(None, setup.board, side_count, setup.line_rule), tapped=tapped)
    return tally_score(photo, *analyse_photo(photo, settings, hint), settings)
