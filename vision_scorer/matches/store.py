"""Every change to a kept match. Each is one transaction, and sending it again changes nothing more."""

import json
import sqlite3
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.database import Database
from vision_scorer.matches.errors import ConflictError, NotFoundError, StorageError
from vision_scorer.matches.match import QUICK, RoundPicture, Setup, StoredMatch, StoredRound
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.schemas import round_from_json, round_to_json, setup_from_json, setup_to_json
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.matches import pay_round

QUICK_SCORES_KEPT = 30  # an evening's worth; older ones are dropped
MAX_FIXES = 100  # twice the discs of any format
MAX_ROUNDS_KEPT = 500  # undone ones included: more than any format can use


class MatchStore:
    """The matches in one data folder. `on_change` hears of each match after it is written."""

    def __init__(self, folder: Path, on_change: Callable[[StoredMatch], None] | None = None) -> None:
        self.database = Database(folder)
        self._on_change = on_change

    def create(self, setup: Setup, match_id: str | None = None) -> StoredMatch:
        """An id that is already in use gives back its match, unchanged."""
        setup.check()
        match_id = match_id or str(uuid.uuid4())
        with self.database.transaction(write=True) as db:
            if not _insert_match(db, match_id, setup):
                return self._load(db, match_id)
            _open_next_round(db, match_id, setup)
            kept = self._load(db, match_id)
        return self._tell(kept)

    def get(self, match_id: str) -> StoredMatch:
        with self.database.transaction() as db:
            return self._load(db, match_id)

    def setup(self, match_id: str) -> Setup:
        """A match's setup, without the cost of loading its rounds. Raises as `get` does."""
        with self.database.transaction() as db, suppress(ValueError):
            if row := db.execute("SELECT setup FROM matches WHERE id = ?", (match_id,)).fetchone():
                return setup_from_json(row["setup"])
        return self.get(match_id).setup  # it is missing or damaged, and `get` says which

    def recent(self, limit: int | None = None, since: datetime | None = None) -> list[StoredMatch]:
        """Matches, the one last played in or changed first."""
        with self.database.transaction() as db:
            rows = db.execute(
                "SELECT id FROM matches WHERE id != ? AND started >= ? ORDER BY changed DESC LIMIT ?",
                (QUICK, _stamp(since) if since else "", limit or -1),
            )
            return [self._load(db, row["id"]) for row in rows.fetchall()]

    def ids(self, prefix: str) -> list[str]:
        with self.database.transaction() as db:
            rows = db.execute("SELECT id FROM matches WHERE id != ?", (QUICK,))
            return [row["id"] for row in rows if row["id"].startswith(prefix)]

    def delete(self, match_id: str) -> None:
        with self.database.transaction(write=True) as db:
            db.execute("DELETE FROM matches WHERE id = ?", (match_id,))

    def picture(self, match_id: str, round_id: str) -> bytes:
        with self.database.transaction() as db:
            query = "SELECT jpeg FROM pictures WHERE match_id = ? AND round_id = ?"
            if row := db.execute(query, (match_id, round_id)).fetchone():
                return bytes(row["jpeg"])
        raise NotFoundError("This round has no picture.")

    def remember_table(self, match_id: str, profile: str | None) -> None:
        with self.database.transaction(write=True) as db:
            db.execute("UPDATE matches SET profile = ? WHERE id = ?", (profile, match_id))

    def change_setup(self, match_id: str, change: Callable[[Setup], Setup]) -> StoredMatch:
        """New colours apply from the open round on."""
        with self.database.transaction(write=True) as db:
            kept = self._load(db, match_id)
            setup = change(kept.setup)
            setup.check(kept.setup)
            if setup.ending and not kept.setup.ending and kept.state.finished:
                raise ConflictError("This match has been played out, so it cannot be cut short.")
            now = kept.open_round
            _write_round(db, match_id, replace(now, record=replace(now.record, colours=setup.colours)))
            kept = self._revise(db, match_id, setup)
        return self._tell(kept)

    def change_round(
        self, match_id: str, round_id: str, change: Callable[[StoredRound], StoredRound], create: bool = False
    ) -> StoredMatch:
        """Edit, play or undo a round. With `create`, an unknown id starts from a blank, played round."""
        with self.database.transaction(write=True) as db:
            if match_id == QUICK and create:
                _make_room_for_quick_score(db, round_id)
            kept = self._load(db, match_id)
            old = kept.find(round_id) if create else kept.round(round_id)
            new = change(old or StoredRound(round_id, "played", RoundRecord(kept.setup.colours)))
            if new == old:
                return kept
            if len(new.record.corrections.fixes) > MAX_FIXES:
                raise BadOptionError("This round has too many corrections. Type its points in instead.")
            setup = kept.setup if match_id == QUICK else _setup_after(kept, old, new)
            _write_round(db, match_id, new, to_end=old is None or old.status == "open")
            if new.picture != (old and old.picture):
                _write_picture(db, match_id, new)
            if old and old.status == "open" != new.status:
                _open_next_round(db, match_id, setup)
            kept = self._revise(db, match_id, setup)
        return self._tell(kept)

    def _tell(self, kept: StoredMatch) -> StoredMatch:
        if self._on_change and kept.id != QUICK:
            self._on_change(kept)
        return kept

    def _revise(self, db: sqlite3.Connection, match_id: str, setup: Setup) -> StoredMatch:
        db.execute(
            "UPDATE matches SET setup = ?, changed = ?, revision = revision + 1 WHERE id = ?",
            (setup_to_json(setup), _stamp(), match_id),
        )
        return self._load(db, match_id)

    def _load(self, db: sqlite3.Connection, match_id: str) -> StoredMatch:
        row = db.execute("SELECT * FROM matches WHERE id = ?", (match_id,)).fetchone()
        if row is None:
            raise NotFoundError("There is no such match. It may have been deleted.")
        rounds = db.execute(
            """SELECT id, status, sheet, digest, box_px FROM rounds
            LEFT JOIN pictures ON pictures.match_id = rounds.match_id AND round_id = id
            WHERE rounds.match_id = ? ORDER BY position""",
            (match_id,),
        )
        try:
            setup, started = setup_from_json(row["setup"]), datetime.fromisoformat(row["started"])
            kept_rounds = tuple(map(_read_round, rounds))
        except ValueError:
            raise StorageError(f"Match {match_id} in {self.database.path} is damaged.") from None
        return StoredMatch(match_id, started, row["revision"], setup, kept_rounds, row["profile"])


def _stamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def _read_round(row: sqlite3.Row) -> StoredRound:
    picture = RoundPicture(row["digest"], tuple(json.loads(row["box_px"]))) if row["digest"] else None
    return StoredRound(row["id"], row["status"], round_from_json(row["sheet"]), picture)


def _setup_after(kept: StoredMatch, old: StoredRound | None, new: StoredRound) -> Setup:
    """Check a change against its match. Colours that a person gave the open round become the match's."""
    setup, was = kept.setup, old and old.status
    if old is None and len(kept.rounds) >= MAX_ROUNDS_KEPT:
        raise ConflictError("This match has too many rounds. Start the next one.")
    if new.status == "open" != was:
        raise BadOptionError("A round that has been played cannot be opened again. Edit it or undo it.")
    if new.status == "played":
        if was in (None, "open") and kept.state.finished:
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
    values = (match_id, _stamp(), _stamp(), setup_to_json(setup))
    return bool(db.execute("INSERT OR IGNORE INTO matches VALUES (?, ?, ?, 1, ?, NULL)", values).rowcount)


def _make_room_for_quick_score(db: sqlite3.Connection, round_id: str) -> None:
    _insert_match(db, QUICK, Setup(FORMATS["classic"], ()))
    db.execute(
        """DELETE FROM rounds WHERE match_id = :quick AND id != :id AND position <=
        (SELECT max(position) FROM rounds WHERE match_id = :quick) - :others""",
        {"quick": QUICK, "id": round_id, "others": QUICK_SCORES_KEPT - 1},
    )


def _open_next_round(db: sqlite3.Connection, match_id: str, setup: Setup) -> None:
    _write_round(db, match_id, StoredRound(str(uuid.uuid4()), "open", RoundRecord(setup.colours)))


def _write_round(db: sqlite3.Connection, match_id: str, kept: StoredRound, to_end: bool = False) -> None:
    db.execute(
        """INSERT INTO rounds VALUES (:match, :id,
            (SELECT coalesce(max(position), 0) + 1 FROM rounds WHERE match_id = :match), :status, :sheet)
        ON CONFLICT (match_id, id) DO UPDATE SET status = :status, sheet = :sheet,
            position = CASE WHEN :to_end THEN excluded.position ELSE position END""",
        {
            "match": match_id,
            "id": kept.id,
            "status": kept.status,
            "sheet": round_to_json(kept.record),
            "to_end": to_end,
        },
    )


def _write_picture(db: sqlite3.Connection, match_id: str, kept: StoredRound) -> None:
    db.execute("DELETE FROM pictures WHERE match_id = ? AND round_id = ?", (match_id, kept.id))
    if picture := kept.picture:
        values = (match_id, kept.id, picture.digest, json.dumps(picture.box_px), picture.jpeg)
        db.execute("INSERT INTO pictures VALUES (?, ?, ?, ?, ?)", values)
