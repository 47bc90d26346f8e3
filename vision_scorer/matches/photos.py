"""Score a photo for a round. A match saves its table from the first clear photo, to start later ones from.

Once a person has tapped a disc of each side, its photos are scored by those colours instead.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import Field

import vision_scorer
from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadProfileError, NoBoardError
from vision_scorer.inputs.options import HELP, filled, parse_board_options, parse_side_discs
from vision_scorer.matches.edits import SCORED_ALREADY, Count, WriteBody
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import QUICK, RoundPicture, StoredMatch, StoredRound
from vision_scorer.matches.pictures import CropEncoder, digest_of, round_picture
from vision_scorer.matches.quick_scores import quick_score, real_colours
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.tally_check import check_increases
from vision_scorer.results import PICTURE_CODES, Score
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, TappedColour

if TYPE_CHECKING:
    from vision_scorer.images.photo import Photo

# With any of these warnings a photo is no basis for later ones.
_UNCLEAR_CODES = frozenset(
    {"doubtful_side", "doubtful_hole", "weak_fit", "several_boards", "out_of_frame", *PICTURE_CODES}
)


@dataclass(frozen=True)
class ScoredPhoto:
    """A photo's score, the picture to store with it, and the tapped colours that it was scored by."""

    reading: Score
    picture: RoundPicture
    tapped: tuple[TappedColour, ...]
    words: dict[int, str]  # the colour of each side that was tapped in this very photo


class NewPhoto(WriteBody):
    """What comes with a photo at round end."""

    point: list[str] = Field([], description=HELP["point"])
    sides: int | None = Field(None, description="For a quick score: how many colours are playing.")
    side_disc: list[str] = Field(
        [],
        description="If colours are mistaken: a side's number and one of its discs, as SIDE:X,Y in pixels. "
        "Repeat it for each colour. Once every side has one, the match's later photos are sorted by them.",
    )
    set_aside: list[Count] = Field([], max_length=MAX_SIDES, description="Each side's 20s: repeat the field.")

    def apply(self, old: StoredRound, scored: ScoredPhoto, discs_each: int, is_quick: bool) -> StoredRound:
        """`old` started afresh from a photo. The same photo sent again changes nothing."""
        reading, picture = scored.reading, scored.picture
        if old.picture and old.picture.digest == picture.digest:
            return old
        record = replace(old.record, tapped_colours=scored.tapped)
        if is_quick:
            as_read = quick_score(record, reading, discs_each)
        elif old.status != "open" and not old.record.is_blank:
            raise ConflictError(SCORED_ALREADY)
        else:
            colours = _renamed(record.colours, scored.words)
            as_read = replace(record.with_photo(reading, discs_each), colours=colours)
        record = as_read
        for side, count in enumerate(self.set_aside):
            record = record.with_set_aside(side, count)
        check_increases(as_read, record, discs_each)
        return replace(old, record=record, picture=picture)


def read_photo(
    store: MatchStore,
    stored: StoredMatch,
    photo: "Photo",
    content: bytes,
    fields: NewPhoto,
    encode_crop: CropEncoder,
) -> ScoredPhoto:
    """Score a photo by the settings of `stored`: its match, or the match QUICK with only the photo's round.

    The picture's digest covers the file's `content` and the fields that affect its score.
    """
    setup, is_quick = stored.setup, stored.id == QUICK
    hint = parse_board_options(None, fields.sides, None, filled(fields.point))["hint"]
    side_count = (fields.sides or MIN_SIDES) if is_quick else setup.format.sides
    taps_px = parse_side_discs(filled(fields.side_disc), side_count)
    tapped = _kept_colours(stored, side_count)
    words: dict[int, str] = {}
    if taps_px or tapped:
        from vision_scorer.matches import taps  # here, as it needs NumPy and OpenCV

        if taps_px:
            words, tapped = taps.colours_at(photo, setup, side_count, hint, taps_px)
        reading = taps.score_by_colours(photo, setup, side_count, hint, tapped)
    elif is_quick:
        reading = vision_scorer.score_photo(photo, sides=fields.sides, hint=hint)
    else:
        reading = _score_in_match(store, stored, photo, hint)
    digest = digest_of(content + repr((hint, fields.sides, *taps_px)).encode())
    picture = replace(round_picture(photo, reading, encode_crop), digest=digest)
    return ScoredPhoto(reading, picture, tapped, words)


def _kept_colours(stored: StoredMatch, side_count: int) -> tuple[TappedColour, ...]:
    """The tapped colours of the latest round that has them for every colour now being played, if any has."""
    for record in (each.record for each in reversed(stored.rounds)):
        playing = set(stored.setup.colours or record.colours)
        if len(playing) == side_count and {each.colour for each in record.tapped_colours} == playing:
            return record.tapped_colours
    return ()


def _renamed(colours: tuple[str, ...], words: dict[int, str]) -> tuple[str, ...]:
    """Each side's colour once some have these `words`. Any other keeps its own, unless that is now taken."""
    kept = ["" if colour in words.values() else colour for colour in colours]
    return tuple(real_colours([words.get(side, colour) for side, colour in enumerate(kept)], colours))


def _score_in_match(store: MatchStore, stored: StoredMatch, photo: "Photo", hint: Hint | None) -> Score:
    """Score from the match's saved table. Failing that, measure afresh, and save a clear photo's."""
    setup, sides = stored.setup, stored.setup.format.sides

    def score(profile: "vision_scorer.Profile | None") -> Score:
        return vision_scorer.score_photo(
            photo, profile=profile, line_rule=setup.line_rule, board=setup.board, sides=sides, hint=hint
        )

    if stored.profile:
        with suppress(BadProfileError):
            reading = score(vision_scorer.Profile.from_json(stored.profile))
            if not any(warning.code == "other_board" for warning in reading.warnings):
                return reading
    reading, table = score(None), None
    all_in_view = len({disc.player for disc in reading.discs}) == sides
    if all_in_view and not any(warning.code in _UNCLEAR_CODES for warning in reading.warnings):
        with suppress(NoBoardError):
            table = vision_scorer.calibrate_photo(photo, board=setup.board, sides=sides, hint=hint).to_json()
    store.remember_table(stored.id, table)
    return reading
