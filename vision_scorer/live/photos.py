"""A photo feeding a round. A match remembers its table from the first clear one."""

from contextlib import suppress
from dataclasses import replace

import vision_scorer
from calibration.hints import Hint
from vision_scorer.errors import BadProfileError, NoBoardError
from vision_scorer.live.snapshots import digest_of, snapshot
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import QUICK, StoredMatch, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import Photo, open_photo
from vision_scorer.results import Score

# With any of these a photo is no basis for later ones.
_UNCLEAR = frozenset(
    {"doubtful_side", "doubtful_hole", "weak_fit", "several_boards", "out_of_frame", "overexposed"}
)


def add_photo(
    store: MatchStore,
    match_id: str,
    round_id: str,
    content: bytes,
    name: str,
    hint: Hint | None = None,
    sides: int | None = None,
    set_aside: dict[int, int] | None = None,
) -> StoredMatch:
    """Read a photo into an open round, or into a new one. The same photo sent again changes nothing.

    `sides` is for a quick score: a match knows its own.
    """
    digest = digest_of(content + repr((hint, sides)).encode())
    photo = open_photo(content, name)
    if match_id == QUICK:
        reading = vision_scorer.score_photo(photo, sides=sides, hint=hint)
    else:
        reading = _read_in_match(store, store.get(match_id), photo, hint)
    picture = replace(snapshot(photo, reading), digest=digest)

    def attach(old: StoredRound) -> StoredRound:
        if old.picture and old.picture.digest == digest:
            return old
        if match_id == QUICK:
            record = RoundRecord(tuple(player.colour for player in reading.players), reading)
        elif old.status != "open" and not old.record.is_blank:
            raise ConflictError("That round has been scored already. Open it in the history to change it.")
        else:
            record = old.record.with_photo(reading)
        for side, count in (set_aside or {}).items():
            record = record.with_set_aside(side, count)
        return replace(old, record=record, picture=picture)

    return store.change_round(match_id, round_id, attach, create=True)


def _read_in_match(store: MatchStore, kept: StoredMatch, photo: Photo, hint: Hint | None) -> Score:
    setup, sides = kept.setup, kept.setup.format.sides

    def read(profile: "vision_scorer.Profile | None") -> Score:
        return vision_scorer.score_photo(
            photo, profile=profile, line_rule=setup.line_rule, board=setup.board, sides=sides, hint=hint
        )

    if kept.profile:
        with suppress(BadProfileError):
            reading = read(vision_scorer.Profile.from_json(kept.profile))
            if not any(warning.code == "other_board" for warning in reading.warnings):
                return reading
    reading, table = read(None), None
    all_in_view = len({disc.player for disc in reading.discs}) == sides
    if all_in_view and not any(warning.code in _UNCLEAR for warning in reading.warnings):
        with suppress(NoBoardError):
            table = vision_scorer.calibrate_photo(photo, board=setup.board, sides=sides, hint=hint).to_json()
    store.remember_table(kept.id, table)
    return reading
