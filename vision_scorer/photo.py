"""Score one photo, or save its table: the steps from pixels to points, in order."""

import os
from collections.abc import Mapping

import numpy as np

from calibration.board import Calibration, measure_board
from calibration.hints import Hint
from calibration.presets import OUTER_RING_MM, PRESETS
from calibration.rings import Rings
from calibration.view import BoardView, directions, length, turn
from vision_scorer.discs.colour_space import colour_distance, to_lab
from vision_scorer.discs.measurement import Measurements, measure_discs
from vision_scorer.discs.position import judge_position
from vision_scorer.locate import WorkingImage, locate_board
from vision_scorer.media.photos import Photo, PhotoSource, open_photo
from vision_scorer.profile import Profile, SavedSide
from vision_scorer.results import LineRule, Score, ScoreWarning, needs_review
from vision_scorer.rules.round import check_round_options, tally_round
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.scored_position import ScoredPosition
from vision_scorer.settings import Settings
from vision_scorer.threads import one_thread

WORKING_PX = 1400  # the least long side that a photo is decoded at
# More pixels are decoded when the board is this coarse, or when a call is close and it is not this fine.
COARSEST_MM_PER_PX, FINEST_MM_PER_PX = 1.1, 0.45
# Two photos of one board agree within these: ring radii as a share of the outer, and surface `difference`.
SAME_RINGS, SAME_SURFACE = 0.012, 24.0
# A change of lamp can shift the surface this much too, so it counts only when the discs are others as well.
SHIFTED_SURFACE = 15.0
MOVED_MM = 3.0


def score_photo(
    source: PhotoSource,
    *,
    twenties: Mapping[str, int] | None = None,
    players: Mapping[str, str] | None = None,
    profile: Profile | str | os.PathLike[str] | None = None,
    line_rule: LineRule = "base",
    board: str | None = None,
    sides: int | None = None,
    hint: Hint | None = None,
) -> Score:
    """Score a photo given as a path, a file's bytes or an RGB array.

    `twenties` (those set aside) and `players` (names) are keyed by colour words. A doubt is a warning in
    the result; an input that cannot be scored raises a ScorerError that says what to do.
    """
    settings = Settings.of(profile, board, sides, line_rule)
    check_round_options(twenties, players, settings.side_count)
    photo = open_photo(source)
    reading, warnings = _read_photo(photo, settings, hint)
    discs, doubts = reading.discs
    colours = [side.colour for side in reading.position.sides]
    same_table = settings.profile and not any(warning.code == "other_board" for warning in warnings)
    absent = settings.profile.colours if settings.profile and same_table else ()
    tally = tally_round(colours, discs, twenties, players, settings.side_count, absent)
    told = (*doubts, *reading.place_warnings(), *warnings, *tally.warnings)
    return Score(
        photo.name,
        photo.size,
        tally.players,
        tally.winner,
        tally.differential,
        discs,
        reading.board(),
        needs_review(told),
        told,
    )


def calibrate_photo(
    source: PhotoSource, *, board: str | None = None, sides: int | None = None, hint: Hint | None = None
) -> Profile:
    """Measure a table from a photo. With a few discs of each side in view, their colours are kept too."""
    settings = Settings.of(None, board, sides)
    photo = open_photo(source)
    reading, _ = _read_photo(photo, settings, hint)
    measured, measurements = reading.board(), reading.measurements
    hole_is_clear = all(length(disc.xy_mm) > 2.2 * reading.radius_mm for disc in reading.position.discs)
    return Profile(
        image_size=photo.size,
        board_to_image=measured.board_to_image,
        lens_k=measured.lens_k,
        tilt_deg=measured.tilt_deg,
        preset=measured.preset,
        rings_mm=measured.rings_mm,
        line_mm=measured.line_mm,
        dark_lines=measurements.board.rings.dark_lines,
        inner_line_shows=measurements.board.rings.inner_shows,
        hole_mm=measured.hole_mm,
        disc_mm=measured.disc_mm,
        surface_tone=tuple(to_lab(measurements.surface_rgb)[0].round(1).tolist()),
        empty_hole_tone=tuple(measurements.hole.lab.round(1).tolist()) if hole_is_clear else None,
        sides=tuple(SavedSide(side.colour, side.lab) for side in reading.position.sides),
    )


@one_thread()
def _read_photo(
    photo: Photo, settings: Settings, hint: Hint | None
) -> tuple[ScoredPosition, list[ScoreWarning]]:
    copy = WorkingImage.of(photo, WORKING_PX)
    board, warnings = locate_board(copy, settings.profile, hint)
    copy, board = _at_least(COARSEST_MM_PER_PX, photo, copy, board)
    reading, notices = read_board(copy, board, settings)
    if any(disc.close_call for disc in reading.discs[0]):
        finer, board = _at_least(FINEST_MM_PER_PX, photo, copy, board)
        if finer is not copy:
            reading, notices = read_board(finer, board, settings)
    return reading, warnings + notices


def _at_least(
    mm_per_px: float, photo: Photo, copy: WorkingImage, board: Calibration
) -> tuple[WorkingImage, Calibration]:
    """A copy in which the board is this fine, if the photo has the pixels, and the board in it."""
    now_mm_per_px = float(board.view.mm_per_px(np.zeros((1, 2)), np.array([[1.0, 0]]))[0])
    long_side_px = max(copy.picture.rgb.shape[:2])
    if now_mm_per_px <= mm_per_px or long_side_px == max(photo.size):
        return copy, board
    finer = WorkingImage.of(photo, int(long_side_px * now_mm_per_px / mm_per_px) + 1)
    return finer, measure_board(finer.picture, finer.to_copy(copy.to_full(board.rings)))


def read_board(
    copy: WorkingImage, board: Calibration, settings: Settings
) -> tuple[ScoredPosition, list[ScoreWarning]]:
    """Survey and judge a measured board, with the help of a saved table if it is that table's board."""
    profile, view, notices = settings.profile, copy.to_full(board.rings).view, []
    radius_mm = profile.disc_mm / 2 / profile.scale if profile and profile.sides else None
    measurements = measure_discs(
        copy.picture.rgb, board, settings.networks, PRESETS.get(settings.preset or ""), radius_mm
    )
    if profile:
        saved = profile.rings()
        other_rings = np.abs(saved.radii_mm - board.rings.radii_mm).max() > SAME_RINGS * OUTER_RING_MM
        shift = colour_distance(to_lab(measurements.surface_rgb), np.array(profile.surface_tone))[0]
        other_surface = shift > SAME_SURFACE or (
            shift > SHIFTED_SURFACE and _other_discs(measurements, profile)
        )
        if other_rings or other_surface or saved.dark_lines != board.rings.dark_lines:
            profile = None
            notices.append(
                ScoreWarning(
                    "other_board",
                    "This is not the saved table's board, so it was measured afresh. Calibrate this one too.",
                )
            )
        elif profile.image_size != copy.full_size or _moved_mm(saved, view) > MOVED_MM:
            notices.append(
                ScoreWarning(
                    "board_moved",
                    "The board or camera has moved since the table was saved. The rings were fitted again.",
                )
            )
    empty_hole = np.array(profile.empty_hole_tone) if profile and profile.empty_hole_tone else None
    position = judge_position(
        measurements, settings.side_count, profile.side_colours if profile else (), empty_hole
    )
    return ScoredPosition(measurements, position, view, settings.preset, settings.line_rule), notices


def _other_discs(measurements: Measurements, profile: Profile) -> bool:
    """Whether there are discs in view, and none has a colour of the saved table's."""
    seen = {side.colour for side in judge_position(measurements, MIN_SIDES).sides}
    return bool(seen and profile.colours) and seen.isdisjoint(profile.colours)


def _moved_mm(saved: Rings, view: BoardView) -> float:
    outer_px = saved.view.to_image(directions(turn(8)) * OUTER_RING_MM)
    return float(np.abs(length(view.to_board(outer_px)) - OUTER_RING_MM).max())
