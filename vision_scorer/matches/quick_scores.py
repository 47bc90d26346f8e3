"""A photo that belongs to no match: reading it again, deleting it, and moving it into a match."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID, uuid5

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.loading import checking, load_match, load_quick_scores
from vision_scorer.matches.match import Setup, StoredMatch
from vision_scorer.matches.record_sets import delete_set
from vision_scorer.matches.records import Connection, RecordSet, Write
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.store import MatchStore, add_match, add_played_round
from vision_scorer.results import COLOUR_WORDS, Score
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Team

_NEW_MATCH_NAMESPACE = UUID("3d9a7c14-52e6-4b08-a1f3-8c60e5b7d249")  # arbitrary, and never to change


def quick_score(old: RoundRecord, reading: Score, discs_each: int) -> RoundRecord:
    """A quick score from `reading`, with the colours, names and 20s of `old` where its sides fit.

    When a side with 20s cannot be found again, the 20s are unknown once more.
    """
    photographed = old.photographed or datetime.now(UTC)
    record = RoundRecord(old.colours, reading, photographed=photographed, discs_each=discs_each)
    record = replace(record, tapped_colours=old.tapped_colours)
    has_new_words = any(each.colour not in old.colours for each in old.tapped_colours)
    if len(old.colours) != len(reading.players) or record.unmatched_colours or has_new_words:
        record = replace(record, colours=tuple(player.colour for player in reading.players))
    gone = [side for side, colour in enumerate(old.colours) if colour not in record.colours]
    # When only one side's colour differs, it is the same side.
    renamed = gone[0] if len(gone) == 1 and len(old.colours) == len(record.colours) else None
    before = [old.colours.index(colour) if colour in old.colours else renamed for colour in record.colours]
    names = tuple(old.names[side] if old.names and side is not None else "" for side in before)
    twenties = tuple(0 if side is None else old.set_aside[side] for side in before)
    is_carried = bool(old.corrections.extra_twenties) and sum(twenties) == sum(old.set_aside)
    return replace(record, names=names if any(names) else ()).corrected(
        extra_twenties=twenties if is_carried else ()
    )


def delete(store: MatchStore, round_id: str, write: Write) -> None:
    """Delete a quick score and its picture. Raises StaleError if another screen has changed it."""
    with store.database.transaction(write=True) as db:
        _delete(db, round_id, write)


def move(
    store: MatchStore, round_id: str, target: str | Format, order: Sequence[int] | None, write: Write
) -> StoredMatch:
    """Play a quick score in the match with the id `target`, or in a new one of that format, and delete it.

    The match's side n is the quick score's side `order[n]`, by default the one of its colour. A new match's
    id follows from `round_id`, so a retry, or the same move on another copy, makes no second match.
    """
    match_id = target if isinstance(target, str) else str(uuid5(_NEW_MATCH_NAMESPACE, round_id))
    with store.database.transaction(write=True) as db:
        with suppress(NotFoundError):
            if (stored := load_match(db, match_id)).find(round_id):
                return stored
        quick = load_quick_scores(db, [round_id]).round(round_id)
        if not quick.record.twenties_known:
            raise ConflictError("Give this quick score's 20s first, even if there were none.")
        if isinstance(target, Format):
            add_match(db, match_id, Setup(target, _teams(quick.record)), is_restart=False)
        record = _for_match(quick.record, load_match(db, match_id).setup, order)
        stored = add_played_round(db, match_id, replace(quick, status="played", record=record))
        _delete(db, round_id, write)  # last, so that the picture is never unused
    return store.notify(stored)


def _delete(db: Connection, round_id: str, write: Write) -> None:
    with suppress(DamagedMatchError):
        with checking(round_id, "it"):
            records = RecordSet.load(db, "quick", round_id)
        records.refuse_if_stale(write, [""])
    delete_set(db, "quick", round_id)


def real_colours(colours: Sequence[str], preferred: Sequence[str] = ()) -> list[str]:
    """`colours`, with an unused one for each side that had no disc in view."""
    spare = (word for word in dict.fromkeys([*preferred, *COLOUR_WORDS]) if word not in colours)
    return [word if word in COLOUR_WORDS else next(spare) for word in colours]


def _teams(record: RoundRecord) -> tuple[Team, ...]:
    names = record.names or ("",) * len(record.colours)
    colours = real_colours(record.colours)
    return tuple(Team(colour, (name,) if name else ()) for colour, name in zip(colours, names, strict=True))


def _for_match(record: RoundRecord, setup: Setup, order: Sequence[int] | None) -> RoundRecord:
    """A quick score's record with its sides in the match's order. Raises BadOptionError."""
    if len(record.colours) != setup.format.sides:
        raise BadOptionError(
            f"This photo has {len(record.colours)} sides, and that match {setup.format.sides}."
        )
    colours = real_colours(record.colours, setup.colours)
    if order is None:
        order = [colours.index(word) for word in setup.colours if word in colours]
    if sorted(order) != list(record.sides):
        raise BadOptionError("Say which side of the photo each side of the match played: give `order`.")
    moved = record.with_sides(order, [colours[side] for side in order])
    return replace(moved, names=(), photographed=None, discs_each=setup.format.discs)
