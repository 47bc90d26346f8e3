"""Every change to a stored match. Each is one transaction, and sending it again changes nothing more."""

import gzip
import json
import uuid
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.matches import loading
from vision_scorer.matches.colours import after_round_change, following_rounds
from vision_scorer.matches.database import Database
from vision_scorer.matches.errors import ConflictError, DamagedMatchError, NotFoundError, StorageError
from vision_scorer.matches.loading import MatchList, load_match, match_from, match_records
from vision_scorer.matches.match import QUICK, Setup, StoredMatch, StoredRound
from vision_scorer.matches.match_records import new_place, next_round_id, round_parts, setup_from, setup_parts
from vision_scorer.matches.questions import with_fragment_warning
from vision_scorer.matches.record_sets import delete_set, set_numbers
from vision_scorer.matches.records import (
    NOT_A_PICTURE,
    UNCONDITIONAL,
    Connection,
    Parts,
    RecordSet,
    Write,
    add_picture,
    changed_parts,
    part_of,
    timestamp,
)
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round
from vision_scorer.rules.matches import Ending, Match, pay_round, play_match

MAX_FIXES = 100  # twice the discs of any format
MAX_STORED_ROUNDS = 500  # undone ones included: more than any format can use


class MatchStore:
    """The matches in one data folder. `on_change` is called with a match after each change to it.

    `on_event_change` is called with a club event's id after each change to it or to one of its matches.
    """

    _PICTURE_COLUMN = "jpeg"  # what `picture` and `replay` give

    def __init__(
        self,
        folder: Path,
        on_change: Callable[[StoredMatch], None] | None = None,
        on_event_change: Callable[[str], None] | None = None,
    ) -> None:
        self.database = Database(folder)
        self._on_change, self._on_event_change = on_change, on_event_change

    def create(self, setup: Setup, match_id: str | None = None) -> StoredMatch:
        """Start a match. An id that is already in use returns its match, unchanged."""
        match_id = match_id or str(uuid.uuid4())
        with self.database.transaction(write=True) as db:
            added = add_match(db, match_id, setup, is_restart=False)
            stored = added or load_match(db, match_id)
        return self.notify(stored) if added else stored

    def get(self, match_id: str, round_id: str = "") -> StoredMatch:
        """Raises NotFoundError, or DamagedMatchError. Of the match QUICK it gives only `round_id`."""
        with self.database.transaction() as db:
            return (
                loading.load_quick_scores(db, [round_id]) if match_id == QUICK else load_match(db, match_id)
            )

    def quick_scores(self, limit: int, offset: int = 0) -> MatchList[StoredMatch]:
        """The match QUICK, with a page of the quick scores that have not been undone, newest first."""
        undone = """SELECT 1 FROM records WHERE set_number = number AND key = id || '/status'
            GROUP BY key HAVING max(changed || value) GLOB '*"undone"'"""
        with self.database.transaction() as db:
            ids = list(set_numbers(db, "quick", f"NOT EXISTS ({undone})", order="started DESC"))[offset:]
            return MatchList([loading.load_quick_scores(db, ids[:limit])], more=len(ids) > limit)

    def recent(self, limit: int | None = None, offset: int = 0) -> MatchList[StoredMatch]:
        """Matches, the last changed first, from number `offset` until `limit` of them have loaded.

        `offset` counts damaged matches too, so that none of those before it has to be loaded.
        """
        found: MatchList[StoredMatch] = MatchList()
        with self.database.transaction() as db:
            for match_id in list(set_numbers(db, "match"))[offset:]:
                if len(found.matches) == limit:
                    return replace(found, more=True)
                try:
                    found.matches.append(load_match(db, match_id))
                except DamagedMatchError as error:
                    found.damaged.append(error)
        return found

    def results(self, since: datetime | None = None, until: datetime | None = None) -> MatchList[Match]:
        """What the rules need of each match in no event that started from `since` and before `until`."""
        where = f"({loading.STARTED_BETWEEN}) AND {loading.IN_NO_EVENT}"
        with self.database.transaction() as db:
            return loading.load_results(db, where, _span(since, until))

    def each(
        self, since: datetime | None, damaged: list[DamagedMatchError], until: datetime | None = None
    ) -> Iterator[StoredMatch]:
        """The matches of a span of time, oldest first. `damaged` gains an error for each that does not load.

        They are loaded one at a time, so an archive is never all in memory and never holds up a write.
        """
        with self.database.transaction() as db:
            ids = set_numbers(db, "match", loading.STARTED_BETWEEN, _span(since, until), "started")
        for match_id in ids:
            try:
                yield self.get(match_id)
            except DamagedMatchError as error:
                damaged.append(error)
            except NotFoundError:  # deleted meanwhile
                continue

    def setup(self, match_id: str) -> Setup:
        """A match's setup, without the cost of scoring its rounds. Raises as `get` does."""
        with self.database.transaction() as db:
            records = match_records(db, match_id)
        with loading.checking(match_id, "its setup"):
            return setup_from(records.values())

    def ids(self) -> list[str]:
        """Every match's id, the last changed first. Damaged matches are included."""
        with self.database.transaction() as db:
            return list(set_numbers(db, "match"))

    def delete(self, match_id: str, write: Write = UNCONDITIONAL) -> None:
        """Delete a match, damaged or not, with its rounds and pictures. An unknown id is no error."""
        with self.database.transaction(write=True) as db:
            with suppress(NotFoundError, DamagedMatchError):
                match_records(db, match_id).refuse_if_stale(write, [""])
            delete_set(db, "match", match_id)
            event_id = loading.event_of(db, match_id)
        if event_id:
            self.notify_event(event_id)

    def picture(self, match_id: str, round_id: str) -> bytes:
        """A round's picture as a JPEG. Raises NotFoundError."""
        return self._file_cell(self._PICTURE_COLUMN, match_id, round_id, "picture")

    def replay(self, match_id: str, round_id: str) -> bytes:
        """The frames of a watched round's replay, as one JPEG. Raises NotFoundError."""
        return self._file_cell(self._PICTURE_COLUMN, match_id, round_id, "replay")

    def log(self, match_id: str, round_id: str) -> bytes:
        """A watched round's observations, as the file that `crokinole video` reads. Raises NotFoundError."""
        try:
            return gzip.decompress(self._file_cell("jpeg", match_id, round_id, "log"))
        except (OSError, EOFError, zlib.error):
            raise NotFoundError("This round's log is damaged.") from None

    def _file_cell(self, column: str, match_id: str, round_id: str, part: str) -> bytes:
        kept = getattr(self.get(match_id, round_id).round(round_id), part)
        with self.database.transaction() as db:
            query = f"SELECT CAST({column} AS BLOB) FROM round_pictures WHERE digest = ?"
            if row := db.execute(query, (kept and kept.digest,)).fetchone():
                return row[0] or b""
        raise NotFoundError(f"This round has no {part}.")

    def remember_table(self, match_id: str, profile: str | None) -> None:
        """Store the saved table, as JSON, that the match's next photo starts from."""
        with self.database.transaction(write=True) as db:
            db.execute(
                "UPDATE record_sets SET profile = ? WHERE kind = 'match' AND id = ?", (profile, match_id)
            )

    def change_setup(
        self,
        match_id: str,
        change: Callable[[Setup], Setup],
        write: Write = UNCONDITIONAL,
        every_round: bool = False,
    ) -> StoredMatch:
        """Replace the setup with `change(setup)`. New colours apply as `following_rounds` says.

        When time is called, an open round that has been photographed or typed is played first. So is a
        watched one in an event, which then asks.
        """
        with self.database.transaction(write=True) as db:
            stored = match_from(records := match_records(db, match_id))
            old, setup = stored.setup, change(stored.setup)
            if setup == old or records.is_retry(write):
                return stored
            records.refuse_if_stale(write, changed_parts(setup_parts(old), setup_parts(setup)))
            setup.check(old)
            for each in stored.played:  # raises for a round that a new format cannot pay
                pay_round(setup.format, each.record.result)
            *earlier, last = following_rounds(stored, setup, every_round)
            record = replace(last.record, discs_each=last.record.discs_each and setup.format.discs)
            last = replace(last, record=record)
            if setup.ending and setup.ending != old.ending:
                _check_ending(stored, setup.ending)
                if setup.ending.kind == "time" and (last.has_photo or last.record.is_typed):
                    last = replace(last, status="played")
                elif setup.ending.kind == "time" and stored.event_id and isinstance(record.reading, Round):
                    part = with_fragment_warning(record.reading)
                    last = replace(last, status="played", record=record.read_again(part))
            _save_rounds(records, stored, setup, [*earlier, last], write)
            stored = reload(records)
        return self.notify(stored)

    def change_round(
        self,
        match_id: str,
        round_id: str,
        change: Callable[[StoredRound], StoredRound],
        create: bool = False,
        write: Write = UNCONDITIONAL,
        relies_on: Collection[str] = (),
    ) -> StoredMatch:
        """Edit, play or undo a round. With `create`, an unknown id starts from a blank, played round.

        Raises StaleError if, after `write.revision`, another screen changed a record of the round that this
        would change or that it `relies_on`. A new round is stale once another has been played.
        """
        with self.database.transaction(write=True) as db:
            if match_id == QUICK:
                stored = loading.load_quick_scores(db, [round_id])
                if stored.damaged_rounds:
                    raise StorageError("This quick score is damaged. Score the photo again.")
                records = RecordSet.load(db, "quick", round_id)
                records.revision = max(records.revision, stored.revision)  # they share one count of revisions
            else:
                stored = match_from(records := match_records(db, match_id))
            old = stored.find(round_id) if create else stored.round(round_id)
            if old and records.is_retry(write):
                return stored
            new = _changed_round(records, stored, old, round_id, change, write, relies_on)
            if new == old:
                return stored
            if match_id == QUICK:
                if old is None and records.number:  # the id of one that was deleted
                    records.create({}, timestamp())
                elif old is None:
                    records.started = timestamp()
                _save_rounds(records, stored, stored.setup, [new], write)
                return loading.load_quick_scores(db, [round_id])
            _check_round(stored, old, new)
            _save_rounds(records, stored, *after_round_change(stored, old, new), write)
            stored = reload(records)
        return self.notify(stored)

    def notify(self, stored: StoredMatch, events: bool = True) -> StoredMatch:
        """Pass a match that has changed to `on_change`, and its event to `on_event_change`. Returns it."""
        if self._on_change:
            self._on_change(stored)
        if events and stored.event_id:
            self.notify_event(stored.event_id)
        return stored

    def notify_event(self, event_id: str) -> None:
        if self._on_event_change:
            self._on_event_change(event_id)


def add_match(db: Connection, match_id: str, setup: Setup, is_restart: bool) -> StoredMatch | None:
    """Start a match within a write transaction. None if the id is in use.

    A deleted match of this id stays a match of its own, unless this `is_restart` of it.
    """
    setup.check()
    with loading.checking(match_id, "a row"):
        if (records := RecordSet.load(db, "match", match_id)).exists:
            return None
    started = timestamp()
    origin = str(uuid.uuid4()) if records.number and not is_restart else None
    parts = {**setup_parts(setup), "started": started, "first_round": next_round_id(origin or match_id)}
    records.create(parts, started, origin)
    return reload(records)


def add_played_round(db: Connection, match_id: str, new: StoredRound) -> StoredMatch:
    """Put a round after a match's others, within a write transaction. Its picture is stored already."""
    stored = match_from(records := match_records(db, match_id))
    _check_round(stored, None, new)
    _save_rounds(records, stored, *after_round_change(stored, None, new), UNCONDITIONAL)
    return reload(records)


def rename_players(db: Connection, match_id: str, side: int, players: tuple[str, ...]) -> StoredMatch:
    """Give one side of a match these names, within a write transaction."""
    records = match_records(db, match_id)
    records.save({f"players:{side}": players})
    return reload(records)


def reload(records: RecordSet) -> StoredMatch:
    """The match that has just been written, with its result remembered."""
    stored = match_from(RecordSet.load(records.db, "match", records.id))
    loading.remember_result(records, stored)
    return stored


def _span(since: datetime | None, until: datetime | None) -> Parts:
    return {"since": timestamp(since) if since else "", "until": timestamp(until) if until else ""}


def _changed_round(
    records: RecordSet,
    stored: StoredMatch,
    old: StoredRound | None,
    round_id: str,
    change: Callable[[StoredRound], StoredRound],
    write: Write,
    relies_on: Collection[str],
) -> StoredRound:
    """What `change` makes of a round, unless the write is stale."""
    colours, relied = stored.setup.colours, {f"{round_id}/{part}" for part in relies_on}
    try:
        new = change(old or StoredRound(round_id, "played", RoundRecord(colours)))
    except ScorerError:  # if the round has changed meanwhile, that is the better explanation
        records.refuse_if_stale(write, relied)
        raise
    if new == old:
        if "answer:" in relies_on:  # the question was settled, perhaps by another answer
            records.refuse_if_stale(write, relied)
        return new
    changed = changed_parts(round_parts(old, colours) if old else {}, round_parts(new, colours))
    # Answers to different questions never undo each other.
    records.refuse_if_stale(write, (changed.keys() | relied) - {f"{round_id}/answer:"})
    records.refuse_if_stale(write, [f"{other.id}/status" for other in stored.played if old is None])
    if len(new.record.corrections.fixes) > MAX_FIXES:
        raise BadOptionError("This round has too many corrections. Type its points in instead.")
    return new


def _save_rounds(
    records: RecordSet, stored: StoredMatch, setup: Setup, rounds: Sequence[StoredRound], write: Write
) -> None:
    """Store the changes to a match's setup and rounds. Only the last may have a new picture or status."""
    changes, new = changed_parts(setup_parts(stored.setup), setup_parts(setup)), rounds[-1]
    for each in rounds:
        before = round_parts(old, stored.setup.colours) if (old := stored.find(each.id)) else {}
        changes |= changed_parts(before, round_parts(each, setup.colours))
    is_leaving = any(part_of(key) == "status" for key in changes)
    if is_leaving and records.kind == "match":
        changes |= new_place(records.values(), new.id)
    if (picture := new.picture) and picture.jpeg is not None:
        add_picture(records.db, picture.digest, json.dumps(picture.box_px), picture.jpeg)
    if (replay := new.replay) and replay.jpeg is not None:
        add_picture(records.db, replay.digest, json.dumps((0, 0, *replay.frame_px)), replay.jpeg)
    if new.log and new.log.content is not None:
        add_picture(records.db, new.log.digest, NOT_A_PICTURE, new.log.content)
    records.save(changes, write, [f"{new.id}/result", f"{new.id}/watched"] if is_leaving else ())


def _check_ending(stored: StoredMatch, ending: Ending) -> None:
    """Raise ConflictError for a new ending that would have no effect."""
    if not stored.setup.ending and stored.state.finished:
        raise ConflictError("This match has been played out, so it cannot be cut short.")
    if ending.kind == "forfeit" and not play_match(replace(stored.match, ending=ending)).finished:
        raise ConflictError(
            "A round is waiting for an answer, which may decide who of the others wins. Answer it first."
        )


def _check_round(stored: StoredMatch, old: StoredRound | None, new: StoredRound) -> None:
    """Raise for a change to a round that its match does not allow."""
    setup, was = stored.setup, old and old.status
    if old is None and len(stored.rounds) >= MAX_STORED_ROUNDS:
        raise ConflictError("This match has too many rounds. Start the next one.")
    if new.status == "open" != was:
        raise BadOptionError("A round that has been played cannot be opened again. Edit it or undo it.")
    has_new_photo = new.has_photo and new.picture != (old and old.picture)
    if was in (None, "open") and (new.status == "played" or has_new_photo):
        if stored.state.finished:
            raise ConflictError("This match is over. Undo its last round, or start the next match.")
        if setup.ending:
            raise ConflictError("This match has been ended. Answer its open question to get the result.")
    if new.status == "played" and new.record.is_blank:
        raise BadOptionError("A round needs a photo, each side's points, or a winner.")
    pay_round(setup.format, new.record.result)
