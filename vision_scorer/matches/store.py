"""Every change to a stored match. Each is one transaction, and sending it again changes nothing more."""

import json
import sqlite3
import uuid
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.database import Database
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.matches.loading import (
    QUICK_SETUP,
    MatchList,
    load_match,
    load_matches,
    load_results,
    load_setup,
    match_rowids,
)
from vision_scorer.matches.match import QUICK, Setup, StoredMatch, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.stored_schemas import round_to_json, setup_to_json
from vision_scorer.rules.matches import Match, pay_round

MAX_QUICK_SCORES = 30  # an evening's worth; older ones are dropped
MAX_FIXES = 100  # twice the discs of any format
MAX_STORED_ROUNDS = 500  # undone ones included: more than any format can use


class MatchStore:
    """The matches in one data folder. `on_change` is called with a match after each change to it."""

    def __init__(self, folder: Path, on_change: Callable[[StoredMatch], None] | None = None) -> None:
        self.database = Database(folder)
        self._on_change = on_change

    def create(self, setup: Setup, match_id: str | None = None) -> StoredMatch:
        """Start a match. An id that is already in use returns its match, unchanged."""
        setup.check()
        match_id = match_id or str(uuid.uuid4())
        with self.database.transaction(write=True) as db:
            if not _insert_match(db, match_id, setup):
                return load_match(db, match_id)
            _open_next_round(db, match_id, setup)
            stored = load_match(db, match_id)
        return self._notify(stored)

    def get(self, match_id: str) -> StoredMatch:
        """Raises NotFoundError, or DamagedMatchError."""
        with self.database.transaction() as db:
            return load_match(db, match_id)

    def setup(self, match_id: str) -> Setup:
        """A match's setup, without the cost of loading its rounds. Raises as `get` does."""
        with self.database.transaction() as db:
            return load_setup(db, match_id)

    def recent(self, limit: int | None = None, since: datetime | None = None) -> MatchList[StoredMatch]:
        """Up to `limit` matches that started no earlier than `since`, the last changed first."""
        with self.database.transaction() as db:
            return load_matches(db, _timestamp(since) if since else "", limit)

    def results(self, since: datetime | None = None) -> MatchList[Match]:
        """As `recent`, with only each match's setup and round results, which load much faster."""
        with self.database.transaction() as db:
            return load_results(db, _timestamp(since) if since else "")

    def ids(self) -> list[str]:
        """Every match's id, the last changed first. Damaged matches are included."""
        with self.database.transaction() as db:
            return list(match_rowids(db))

    def delete(self, match_id: str) -> None:
        """Delete a match, damaged or not, with its rounds and pictures. An unknown id is no error."""
        with self.database.transaction(write=True) as db:
            db.execute("DELETE FROM matches WHERE rowid = ?", (match_rowids(db).get(match_id),))

    def picture(self, match_id: str, round_id: str) -> bytes:
        """A round's picture as a JPEG. Raises NotFoundError."""
        with self.database.transaction() as db:
            query = "SELECT CAST(jpeg AS BLOB) AS jpeg FROM pictures WHERE match_id = ? AND round_id = ?"
            if row := db.execute(query, (match_id, round_id)).fetchone():
                return bytes(row["jpeg"])
        raise NotFoundError("This round has no picture.")

    def remember_table(self, match_id: str, profile: str | None) -> None:
        """Store the saved table, as JSON, that the match's next photo starts from."""
        with self.database.transaction(write=True) as db:
            db.execute("UPDATE matches SET profile = ? WHERE id = ?", (profile, match_id))

    def change_setup(self, match_id: str, change: Callable[[Setup], Setup]) -> StoredMatch:
        """Replace the setup with `change(setup)`. New colours apply from the open round on."""
        with self.database.transaction(write=True) as db:
            stored = load_match(db, match_id)
            setup = change(stored.setup)
            setup.check(stored.setup)
            if setup.ending and not stored.setup.ending and stored.state.finished:
                raise ConflictError("This match has been played out, so it cannot be cut short.")
            open_round = stored.open_round
            _write_round(
                db, match_id, replace(open_round, record=replace(open_round.record, colours=setup.colours))
            )
            stored = self._revise(db, match_id, setup)
        return self._notify(stored)

    def change_round(
        self, match_id: str, round_id: str, change: Callable[[StoredRound], StoredRound], create: bool = False
    ) -> StoredMatch:
        """Edit, play or undo a round. With `create`, an unknown id starts from a blank, played round."""
        with self.database.transaction(write=True) as db:
            if match_id == QUICK and create:
                _make_room_for_quick_score(db, round_id)
            stored = load_match(db, match_id)
            old = stored.find(round_id) if create else stored.round(round_id)
            new = change(old or StoredRound(round_id, "played", RoundRecord(stored.setup.colours)))
            if new == old:
                return stored
            if len(new.record.corrections.fixes) > MAX_FIXES:
                raise BadOptionError("This round has too many corrections. Type its points in instead.")
            setup = stored.setup if match_id == QUICK else _setup_after(stored, old, new)
            _write_round(db, match_id, new, to_end=old is None or old.status == "open")
            if new.picture != (old and old.picture):
                _write_picture(db, match_id, new)
            if old and old.status == "open" != new.status:
                _open_next_round(db, match_id, setup)
            stored = self._revise(db, match_id, setup)
        return self._notify(stored)

    def _notify(self, stored: StoredMatch) -> StoredMatch:
        if self._on_change and stored.id != QUICK:
            self._on_change(stored)
        return stored

    def _revise(self, db: sqlite3.Connection, match_id: str, setup: Setup) -> StoredMatch:
        db.execute(
            "UPDATE matches SET setup = ?, changed = ?, revision = revision + 1 WHERE id = ?",
            (setup_to_json(setup), _timestamp(), match_id),
        )
        return load_match(db, match_id)


def _timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def _setup_after(stored: StoredMatch, old: StoredRound | None, new: StoredRound) -> Setup:
    """Check a change against its match. Colours that a person gave the open round become the match's."""
    setup, was = stored.setup, old and old.status
    if old is None and len(stored.rounds) >= MAX_STORED_ROUNDS:
        raise ConflictError("This match has too many rounds. Start the next one.")
    if new.status == "open" != was:
        raise BadOptionError("A round that has been played cannot be opened again. Edit it or undo it.")
    if new.status == "played":
        if was in (None, "open") and stored.state.finished:
            raise ConflictError("This match is over. Undo its last round, or start the next match.")
        if new.record.is_blank:
            raise BadOptionError("A round needs a photo, each side's points, or a winner.")
    pay_round(setup.format, new.record.result)
    if new.record.colours != (old.record.colours if old else setup.colours):
        teams = (
            replace(team, colour=word) for team, word in zip(setup.teams, new.record.colours, strict=True)
        )
        recoloured = replace(setup, teams=tuple(teams))
        recoloured.check(setup)
        return recoloured if was == "open" else setup
    return setup


def _insert_match(db: sqlite3.Connection, match_id: str, setup: Setup) -> bool:
    values = (match_id, _timestamp(), _timestamp(), setup_to_json(setup))
    return bool(db.execute("INSERT OR IGNORE INTO matches VALUES (?, ?, ?, 1, ?, NULL)", values).rowcount)


def _make_room_for_quick_score(db: sqlite3.Connection, round_id: str) -> None:
    _insert_match(db, QUICK, QUICK_SETUP)
    db.execute(
        """DELETE FROM rounds WHERE match_id = :quick AND id != :id AND position <=
        (SELECT max(position + 0) FROM rounds WHERE match_id = :quick) - :others""",
        {"quick": QUICK, "id": round_id, "others": MAX_QUICK_SCORES - 1},
    )


def _open_next_round(db: sqlite3.Connection, match_id: str, setup: Setup) -> None:
    _write_round(db, match_id, StoredRound(str(uuid.uuid4()), "open", RoundRecord(setup.colours)))


def _write_round(db: sqlite3.Connection, match_id: str, stored: StoredRound, to_end: bool = False) -> None:
    """Insert or replace a round. Adding 0 turns a damaged position, which may be text, into a number."""
    db.execute(
        """INSERT INTO rounds VALUES (:match, :id,
            (SELECT coalesce(max(position + 0), 0) + 1 FROM rounds WHERE match_id = :match), :status, :record)
        ON CONFLICT (match_id, id) DO UPDATE SET status = :status, sheet = :record,
            position = CASE WHEN :to_end THEN excluded.position ELSE position END""",
        {
            "match": match_id,
            "id": stored.id,
            "status": stored.status,
            "record": round_to_json(stored.record),
            "to_end": to_end,
        },
    )


def _write_picture(db: sqlite3.Connection, match_id: str, stored: StoredRound) -> None:
    db.execute("DELETE FROM pictures WHERE match_id = ? AND round_id = ?", (match_id, stored.id))
    if picture := stored.picture:
        values = (match_id, stored.id, picture.digest, json.dumps(picture.box_px), picture.jpeg)
        db.execute("INSERT INTO pictures VALUES (?, ?, ?, ?, ?)", values)
