"""Score a photo for a round. A match saves its table from the first clear photo, to start later ones from."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

import vision_scorer
from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadProfileError, NoBoardError
from vision_scorer.inputs.options import HELP, parse_board_options
from vision_scorer.matches.edits import SCORED_ALREADY, Count, WriteBody
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import QUICK, RoundPicture, StoredMatch, StoredRound
from vision_scorer.matches.pictures import CropEncoder, digest_of, round_picture
from vision_scorer.matches.quick_scores import quick_score
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.tally_check import check_increases
from vision_scorer.results import PICTURE_CODES, Score
from vision_scorer.rules.sides import MAX_SIDES

if TYPE_CHECKING:
    from vision_scorer.images.photo import Photo

# With any of these warnings a photo is no basis for later ones.
_UNCLEAR_CODES = frozenset(
    {"doubtful_side", "doubtful_hole", "weak_fit", "several_boards", "out_of_frame", *PICTURE_CODES}
)


class NewPhoto(WriteBody):
    """What comes with a photo at round end."""

    point: list[str] = Field([], description=HELP["point"])
    sides: int | None = Field(None, description="For a quick score: how many colours are playing.")
    set_aside: list[Count] = Field([], max_length=MAX_SIDES, description="Each side's 20s: repeat the field.")

    def apply(
        self, old: StoredRound, reading: Score, picture: RoundPicture, discs_each: int, is_quick: bool
    ) -> StoredRound:
        """`old` started afresh from a photo's `reading`. The same photo sent again changes nothing."""
        if old.picture and old.picture.digest == picture.digest:
            return old
        if is_quick:
            as_read = quick_score(old.record, reading, discs_each)
        elif old.status != "open" and not old.record.is_blank:
            raise ConflictError(SCORED_ALREADY)
        else:
            as_read = old.record.with_photo(reading, discs_each)
        record = as_read
        for side, count in enumerate(self.set_aside):
            record = record.with_set_aside(side, count)
        check_increases(as_read, record, discs_each)
        return replace(old, record=record, picture=picture)


def read_photo(
    store: MatchStore,
    match_id: str,
    photo: "Photo",
    content: bytes,
    fields: NewPhoto,
    encode_crop: CropEncoder,
) -> tuple[Score, RoundPicture]:
    """The photo's score by the match's settings, and the picture to store with it.

    The picture's digest covers the file's `content` and the fields that affect its score.
    """
    points = [point for point in fields.point if point.strip()]  # a browser sends blank fields too
    hint = parse_board_options(None, fields.sides, None, points)["hint"]
    if match_id == QUICK:
        reading = vision_scorer.score_photo(photo, sides=fields.sides, hint=hint)
    else:
        reading = _score_in_match(store, store.get(match_id), photo, hint)
    digest = digest_of(content + repr((hint, fields.sides)).encode())
    return reading, replace(round_picture(photo, reading, encode_crop), digest=digest)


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
