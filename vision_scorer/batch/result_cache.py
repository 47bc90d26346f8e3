"""A cache of the files and parts that are done, so that a run can resume. Each is written atomically."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import vision_scorer
from vision_scorer.batch.file_parts import ObservedPart
from vision_scorer.batch.file_scoring import FileOutcome, FileTask
from vision_scorer.batch.sources import Source, content_stamp
from vision_scorer.errors import BadOptionError, NoBoardError

VERSION = 2
LOCK_WAIT_S = 3.0  # a review desk holds the file for a moment now and then
PAGE_CACHE_KB = 256  # each row is read once, so a larger cache only grows with the archive
_TABLES = {
    "files": "name TEXT PRIMARY KEY, stamp TEXT, result TEXT, recorded TEXT, duration_s REAL",
    "pictures": "name TEXT, round INTEGER, webp BLOB, PRIMARY KEY (name, round)",
    "parts": "name TEXT, start_s REAL, stamp TEXT, end_s REAL, next_start_s REAL, is_cut_short INTEGER, "
    "log BLOB, PRIMARY KEY (name, start_s)",
}
_VERSION_1_TABLES = {"files", "pictures"}  # they are unchanged since


class ResultCache:
    """Holds its file locked until closed, which keeps a second run out of the same folder.

    All of it can be worked out again, so one that is damaged or of a later version is started afresh. A file
    too damaged to be known for a cache is kept under another name, and any other database is refused.
    """

    def __init__(self, path: Path) -> None:
        try:
            self._open(path)
        except sqlite3.OperationalError as error:
            self.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise BadOptionError(
                    f"Another run is writing to {path.parent}. Wait for it, or choose another folder."
                ) from None
            raise
        except sqlite3.DatabaseError:
            self.close()
            path.rename(path.with_name(f"{path.name}.unreadable-{os.urandom(3).hex()}"))
            self._open(path)

    def _open(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=LOCK_WAIT_S)
        self._db.executescript(
            f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -{PAGE_CACHE_KB}; BEGIN EXCLUSIVE; COMMIT;"
        )
        tables = {name for (name,) in self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if tables and tables not in (_VERSION_1_TABLES, set(_TABLES)):
            self.close()
            raise BadOptionError(f"{path} is not a batch's own database. Move it, or choose another folder.")
        if self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version != VERSION:
            kept = _VERSION_1_TABLES & tables if version == 1 else set()
            renewals = "".join(
                f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({columns});"
                for name, columns in _TABLES.items()
                if name not in kept
            )
            self._db.executescript(f"BEGIN; {renewals} PRAGMA user_version = {VERSION}; COMMIT;")

    def close(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    def _stored_stamp(self, name: str) -> list[Any]:
        """The stamp of a finished file, and otherwise an empty list."""
        stored = self._db.execute(
            "SELECT stamp FROM files WHERE name = ? AND stamp NOTNULL", (name,)
        ).fetchone()
        return json.loads(stored[0]) if stored else []

    def has(self, name: str) -> bool:
        """Whether a file has an outcome, even a failure."""
        return bool(self._db.execute("SELECT 1 FROM files WHERE name = ?", (name,)).fetchone())

    def is_done(self, task: FileTask) -> bool:
        """Whether this version of the scorer has finished the file as it is now, with the same options."""
        stored = self._stored_stamp(task.source.name)
        return bool(stored) and _inputs(*stored) == _inputs(*json.loads(_stamp(task)))

    def follow_renames(self, tasks: Iterable[FileTask]) -> None:
        """Give each file the outcome that it has under another name, if it and the options are the same."""
        names = dict(self._db.execute("SELECT stamp, name FROM files WHERE stamp NOTNULL"))
        for task in tasks:
            if not self.has(task.source.name) and (old := names.get(_stamp(task))):
                outcome = self.outcome(replace(task.source, name=old))
                pictures = tuple(self.picture(old, number) for number in range(len(outcome.rounds)))
                self.store(task, replace(outcome, pictures=pictures))

    def is_outdated(self, task: FileTask) -> bool:
        """Whether the file's result is from another version of the scorer."""
        return self._stored_stamp(task.source.name)[:1] not in ([], [vision_scorer.__version__])

    def content_stamp(self, name: str) -> str | None:
        """That of the file that was last scored under this name, which may have gone since."""
        stored = self._stored_stamp(name)
        return content_stamp(stored[1]) if stored else None

    def store(self, task: FileTask, outcome: FileOutcome) -> None:
        """Save an outcome. A failure that may not recur, such as a dead worker, does not count as done."""
        name, error = task.source.name, outcome.result.get("error")
        stamp = _stamp(task) if not error or error["code"] == NoBoardError.code else None
        row = name, stamp, json.dumps(outcome.result), outcome.recorded, outcome.duration_s
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", row)
            self._db.execute("DELETE FROM pictures WHERE name = ?", (name,))
            pictures = ((name, number, webp) for number, webp in enumerate(outcome.pictures))
            self._db.executemany("INSERT INTO pictures VALUES (?, ?, ?)", pictures)
            if stamp:
                self._db.execute("DELETE FROM parts WHERE name = ?", (name,))

    def store_part(self, task: FileTask, start_s: float, part: ObservedPart) -> None:
        """Save a part of a long video. It is kept until the whole file is done."""
        row = (
            task.source.name,
            start_s,
            _stamp(task),
            part.end_s,
            part.next_start_s,
            part.is_cut_short,
            part.log,
        )
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def next_starts_s(self, task: FileTask) -> dict[float, float | None]:
        """For the start of each saved part of the file as it is now, that of the part that took over."""
        query = "SELECT start_s, next_start_s FROM parts WHERE name = ? AND stamp = ?"
        return dict(self._db.execute(query, (task.source.name, _stamp(task))))

    def part(self, task: FileTask, start_s: float) -> ObservedPart:
        query = "SELECT log, end_s, next_start_s, is_cut_short FROM parts WHERE name = ? AND start_s = ?"
        log, end_s, next_start_s, is_cut_short = self._db.execute(
            query, (task.source.name, start_s)
        ).fetchone()
        return ObservedPart(log, end_s, next_start_s, bool(is_cut_short))

    def outcome(self, source: Source) -> FileOutcome:
        """A file's stored outcome, without its pictures: `picture` fetches those one at a time."""
        query = "SELECT result, recorded, duration_s FROM files WHERE name = ?"
        text, recorded, duration_s = self._db.execute(query, (source.name,)).fetchone()
        result = json.loads(text)
        for part in (result, *result.get("rounds", ())):
            part["source"] = source.path  # as the user spelled it: a worker knows only the absolute path
        return FileOutcome(result, (), recorded, duration_s)

    def picture(self, name: str, number: int) -> bytes:
        query = "SELECT webp FROM pictures WHERE name = ? AND round = ?"
        return self._db.execute(query, (name, number)).fetchone()[0]


def _stamp(task: FileTask) -> str:
    """What a result depends on, as text: the scorer's version, the file and the options."""
    facts = [vision_scorer.__version__, task.source.stamp, task.options]
    return json.dumps(facts, sort_keys=True, default=lambda profile: profile.to_dict())


def _inputs(version: str, file: str, options: dict[str, Any]) -> list[object]:
    """A stamp without the options that are not set, so that a new option leaves stored results good."""
    return [version, file, {name: value for name, value in options.items() if value is not None}]
