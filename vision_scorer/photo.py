"""Score one photo, or save its table: the steps from pixels to points, in order."""

import os
from collections.abc import Mapping

import numpy as np

from vision_scorer.calibration.board import Calibration, measure_board
from vision_scorer.calibration.geometry import length
from vision_scorer.calibration.hints import Hint
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.measurement import measure_discs
from vision_scorer.discs.position import judge_position
from vision_scorer.errors import NoBoardError, UnreadableError
from vision_scorer.images.photo import ArrayPhoto, Photo, PhotoSource
from vision_scorer.results import LineRule, Score, ScoreWarning, needs_review
from vision_scorer.rules.round import check_round_options, tally_round
from vision_scorer.scoring.locate import WorkingImage, locate_board
from vision_scorer.scoring.profile import Profile, SavedSide
from vision_scorer.scoring.profile_check import (
    BOARD_MOVED,
    OTHER_BOARD,
    has_moved,
    is_other_board,
)
from vision_scorer.scoring.quality_warnings import quality_warnings
from vision_scorer.scoring.scored_position import ScoredPosition
from vision_scorer.scoring.settings import Settings, checked_hint
from vision_scorer.scoring.tapped_colours import in_light
from vision_scorer.system.threads import one_thread

WORKING_PX = 1400  # the least long side for the search: its lines still show, and it decodes fast
# More pixels are decoded when the board is coarser than this, as a line is then about a pixel wide.
COARSEST_MM_PER_PX = 1.1
CLOSE_CALL_MM_PER_PX = 0.45  # and down to this for a close call, as finer edges may decide it
CLEAR_HOLE_RADII = 2.2  # the hole's colour is saved only with no disc this near to tint it

_DAMAGE_ADVICE = "Copy or take the photo again."
DAMAGED_PHOTO = ScoreWarning(
    "damaged_photo", f"The file seems damaged: part of the picture may be shifted or tinted. {_DAMAGE_ADVICE}"
)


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
    """Score a photo given as a path, a file's bytes, an open binary file, a Pillow image or an RGB array.

    `players` (names) is keyed by colour words, and `twenties` (those set aside) by colour words or names. A
    doubt is a warning in the result; an input that cannot be scored raises a ScorerError with advice.
    """
    settings = Settings.of(profile, board, sides, line_rule)
    check_round_options(twenties, players, settings.side_count)
    hint, photo = checked_hint(hint), _as_photo(source)
    position, warnings = analyse_photo(photo, settings, hint)
    return tally_score(photo, position, warnings, settings, twenties, players)


def calibrate_photo(
    source: PhotoSource, *, board: str | None = None, sides: int | None = None, hint: Hint | None = None
) -> Profile:
    """Measure a table from a photo. With a few discs of each side in view, their colours are saved too."""
    settings = Settings.of(None, board, sides)
    hint, photo = checked_hint(hint), _as_photo(source)
    position, warnings = analyse_photo(photo, settings, hint)
    if DAMAGED_PHOTO in warnings:
        raise UnreadableError(f"The file seems damaged, so no table was measured from it. {_DAMAGE_ADVICE}")
    return _profile_of(photo, position)


@one_thread()
def analyse_photo(
    photo: Photo, settings: Settings, hint: Hint | None = None
) -> tuple[ScoredPosition, list[ScoreWarning]]:
    """Find the board and score its discs, again with more pixels if a call is close.

    The warnings are those about the file, the picture's quality, the choice of board and the saved table.
    """
    image = WorkingImage.of(photo, WORKING_PX)
    file_warnings = [DAMAGED_PHOTO] if photo.is_damaged(photo.pixels(WORKING_PX)) else []
    try:
        board, board_warnings = locate_board(image, settings.networks, settings.profile, hint)
    except NoBoardError:
        if file_warnings:
            raise UnreadableError(
                f"The file seems damaged, and no board was found. {_DAMAGE_ADVICE}"
            ) from None
        raise
    image, board = _at_resolution(COARSEST_MM_PER_PX, photo, image, board)
    position, table_warnings = read_board(image, board, settings)
    if any(disc.close_call for disc in position.discs[0]):
        finer, board = _at_resolution(CLOSE_CALL_MM_PER_PX, photo, image, board)
        if finer is not image:
            image = finer
            position, table_warnings = read_board(image, board, settings)
    picture_warnings = quality_warnings(image, position, settings.side_count)
    return position, file_warnings + picture_warnings + board_warnings + table_warnings


def read_board(
    image: WorkingImage, board: Calibration, settings: Settings
) -> tuple[ScoredPosition, list[ScoreWarning]]:
    """Measure and judge the discs on a measured board. A saved table helps, unless it is of another board."""
    profile, view, warnings = settings.profile, image.rings_to_full(board.rings).view, []
    preset = settings.known_board
    # A typed disc size is no guide to the fit: a ruler's error would pass into every margin.
    radius_mm = profile.disc_mm / 2 / profile.scale if profile and profile.sides else None
    measured = measure_discs(image.picture.rgb, board, settings.networks, preset, radius_mm)
    if profile and is_other_board(profile, measured):
        profile, warnings = None, [OTHER_BOARD]
    elif profile and has_moved(profile, view, image.full_size):
        warnings = [BOARD_MOVED]
    known_sides = profile.side_colours if profile else ()
    if settings.tapped:
        known_sides = in_light(settings.tapped, measured.lighting)
    empty_hole_lab = np.array(profile.empty_hole_tone) if profile and profile.empty_hole_tone else None
    position = judge_position(measured, settings.side_count, known_sides, empty_hole_lab)
    return ScoredPosition(measured, position, view, settings.preset, settings.line_rule), warnings


def tally_score(
    photo: Photo,
    scored: ScoredPosition,
    warnings: list[ScoreWarning],
    settings: Settings,
    twenties: Mapping[str, int] | None = None,
    players: Mapping[str, str] | None = None,
) -> Score:
    """Add up the output of `analyse_photo`, and the 20s set aside, into the public result."""
    discs, disc_warnings = scored.discs
    colours = [side.colour for side in scored.position.sides]
    saved_colours = settings.profile.colours if settings.profile and OTHER_BOARD not in warnings else ()
    absent = [each.colour for each in settings.tapped] or saved_colours
    tally = tally_round(colours, discs, twenties, players, settings.side_count, absent)
    all_warnings = (*disc_warnings, *scored.place_warnings(), *warnings, *tally.warnings)
    return Score(
        photo.name,
        photo.size,
        tally.players,
        tally.winner,
        tally.differential,
        discs,
        scored.board(),
        needs_review(all_warnings),
        all_warnings,
    )


def _as_photo(source: PhotoSource) -> Photo:
    if isinstance(source, Photo):
        return source
    if isinstance(source, np.ndarray):
        return ArrayPhoto(source)
    from vision_scorer.media.photos import open_photo  # only a file needs Pillow, which a browser lacks

    return open_photo(source)


def _at_resolution(
    mm_per_px: float, photo: Photo, image: WorkingImage, board: Calibration
) -> tuple[WorkingImage, Calibration]:
    """An image in which the board is at least this fine, if the photo has the pixels, and the board in it."""
    current_mm_per_px = float(board.view.mm_per_px(np.zeros((1, 2)), np.array([[1.0, 0]]))[0])
    long_side_px = max(image.picture.rgb.shape[:2])
    if current_mm_per_px <= mm_per_px or long_side_px == max(photo.size):
        return image, board
    finer = WorkingImage.of(photo, int(long_side_px * current_mm_per_px / mm_per_px) + 1)
    return finer, measure_board(finer.picture, finer.rings_from_full(image.rings_to_full(board.rings)))


def _profile_of(photo: Photo, scored: ScoredPosition) -> Profile:
    board, measurements, position = scored.board(), scored.measurements, scored.position
    hole_is_clear = all(length(disc.xy_mm) > CLEAR_HOLE_RADII * scored.radius_mm for disc in position.discs)
    return Profile(
        image_size=photo.size,
        board_to_image=board.board_to_image,
        lens_k=board.lens_k,
        tilt_deg=board.tilt_deg,
        preset=board.preset,
        rings_mm=board.rings_mm,
        line_mm=board.line_mm,
        dark_lines=measurements.board.rings.dark_lines,
        inner_line_shows=bool(measurements.board.rings.shows[0]),
        hole_mm=board.hole_mm,
        disc_mm=board.disc_mm,
        surface_tone=tuple(to_lab(measurements.surface_rgb)[0].round(1).tolist()),
        empty_hole_tone=tuple(measurements.hole.lab.round(1).tolist()) if hole_is_clear else None,
        sides=tuple(SavedSide(side.colour, side.lab) for side in position.sides),
    )
