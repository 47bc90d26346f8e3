"""The match store in a browser, where the database file is in memory and the caller makes it durable.

Pictures would soon fill the memory, so the caller takes each JPEG out after the write that brought it,
and stores it under its name. Its row stays, with an empty `jpeg`. A round's log is small, and stays whole.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from vision_scorer.matches.database import Database
from vision_scorer.matches.match import StoredMatch
from vision_scorer.matches.records import NOT_A_PICTURE, Connection
from vision_scorer.matches.store import MatchStore

# Noting which pictures change spares each write a search through all of them.
_NOTE_CHANGES = f"""
CREATE TEMP TABLE changed_pictures (name);
CREATE TEMP TRIGGER picture_added AFTER INSERT ON main.round_pictures WHEN new.box_px != '{NOT_A_PICTURE}'
    BEGIN INSERT INTO changed_pictures VALUES (new.name); END;
CREATE TEMP TRIGGER picture_deleted AFTER DELETE ON main.round_pictures
    BEGIN INSERT INTO changed_pictures VALUES (old.name); END;
"""


class _BrowserDatabase(Database):
    JOURNAL_MODE = "DELETE"  # every commit is in the one file

    def _prepare(self, connection: Connection) -> None:
        if not self.path.stat().st_size:
            connection.execute("PRAGMA auto_vacuum = FULL")  # the file shrinks when a picture is taken out
        super()._prepare(connection)
        connection.executescript(_NOTE_CHANGES)


class BrowserStore(MatchStore):
    """A store whose `picture` is the name under which `take_pictures` gave the JPEG out."""

    _PICTURE_COLUMN = "name"

    def __init__(
        self, folder: Path, on_change: Callable[[StoredMatch], None], on_event_change: Callable[[str], None]
    ) -> None:
        super().__init__(folder, on_change, on_event_change)
        self.database = _BrowserDatabase(folder)

    def take_pictures(self) -> Iterator[tuple[str, bytes | None]]:
        """The name and the JPEG of each picture that changed since the last call. None means deleted."""
        with self.database.transaction(write=True) as db:
            for (name,) in db.execute("SELECT DISTINCT name FROM changed_pictures").fetchall():
                row = db.execute("SELECT jpeg FROM round_pictures WHERE name = ?", (name,)).fetchone()
                db.execute("UPDATE round_pictures SET jpeg = x'' WHERE name = ?", (name,))
                yield name, row[0] if row else None
            db.execute("DELETE FROM changed_pictures")

    def picture_keys(self) -> list[str]:
        with self.database.transaction() as db:
            return [name for (name,) in db.execute("SELECT name FROM round_pictures")]


def put_picture(backup: str, name: str, jpeg: bytes) -> None:
    """Put a picture that was taken out back into the backup file at the path `backup`."""
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute("UPDATE round_pictures SET jpeg = ? WHERE name = ?", (jpeg, name))
