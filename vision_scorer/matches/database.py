"""The SQLite file: where it lies, its schema, and transactions that survive a crash."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vision_scorer.matches.errors import StorageError

FILE_NAME = "matches.sqlite3"
SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"CROK")
PATIENCE_S = 5.0  # for another process's write to finish

_SCHEMA = (
    """CREATE TABLE matches (
        id TEXT PRIMARY KEY,
        started TEXT NOT NULL,
        changed TEXT NOT NULL,
        revision INTEGER NOT NULL,
        setup TEXT NOT NULL,
        profile TEXT
    )""",
    """CREATE TABLE rounds (
        match_id TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
        id TEXT NOT NULL,
        position INTEGER NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('open', 'played', 'undone')),
        sheet TEXT NOT NULL,
        PRIMARY KEY (match_id, id)
    )""",
    """CREATE TABLE pictures (
        match_id TEXT NOT NULL,
        round_id TEXT NOT NULL,
        digest TEXT NOT NULL,
        box_px TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (match_id, round_id),
        FOREIGN KEY (match_id, round_id) REFERENCES rounds ON DELETE CASCADE
    )""",
    "CREATE INDEX matches_by_start ON matches (started)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


class Database:
    """One connection, opened on first use and shared by threads in turn."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """What a write did is on the disk when this returns. Raises StorageError."""
        with self._lock:
            try:
                connection = self._connection = self._connection or self._open()
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
            except (sqlite3.Error, OSError) as error:
                reason = getattr(error, "strerror", None) or error
                raise StorageError(
                    f"The matches in {self.path} cannot be used: {reason}. "
                    "Check the disk, or choose another folder with --data."
                ) from None

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=PATIENCE_S, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the drive's cache
            if self._is_empty(connection):
                connection.execute("PRAGMA journal_mode = WAL")
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    for statement in _SCHEMA if self._is_empty(connection) else ():  # another may be first
                        connection.execute(statement)
        except BaseException:
            connection.close()
            raise
        return connection

    def _is_empty(self, connection: sqlite3.Connection) -> bool:
        """Raises StorageError for a file that is not ours to change."""
        owner, version, objects = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if objects and owner != APPLICATION_ID:
            raise StorageError(f"{self.path} belongs to another program. Choose another folder with --data.")
        if version > SCHEMA_VERSION:
            raise StorageError(f"{self.path} was written by a newer crokinole-scorer. Upgrade to open it.")
        return not objects
