"""The SQLite file: its connections, and transactions that survive a crash."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from vision_scorer.matches.errors import StorageError, error_code
from vision_scorer.matches.migration import APPLICATION_ID, SCHEMA_VERSION, schema_version, upgrade
from vision_scorer.matches.records import Connection
from vision_scorer.system.data_folder import DATABASE_FILE

BUSY_TIMEOUT_S = 5.0  # for another process's write to finish
BUSY_RETRY_S = 0.01
CHECKPOINT_BYTES = 2**22  # of log, as by SQLite's own default
MAX_READERS = 4  # at once: each connection holds two file descriptors

# What opening gives when files cannot be made or grown, or a corrupt page stops an upgrade.
_UNWRITABLE = (
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CORRUPT,
)
_LOCKLESS_VFS = "win32-none" if os.name == "nt" else "unix-none"


class Database:
    """Connections that open on first use, for any thread. Writes take turns, and no read delays one."""

    JOURNAL_MODE = "WAL"

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        self._writer: Connection | None = None
        self._write_lock = threading.Lock()
        self._next_write_lock = threading.Lock()  # held by the thread that writes next
        self._idle_readers: list[Connection] = []
        self._reader_slots = threading.Semaphore(MAX_READERS)
        self._open_lock = threading.Lock()
        self._open_count = 0  # of ordinary connections

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Connection]:
        """A connection inside a transaction. A write is on the disk on leaving. Raises StorageError."""
        try:
            with self._lend_writer() if write else self._lend_reader() as connection:
                yield connection
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            failure = "The change was not saved in" if write else "The matches cannot be read from"
            advice = "Check that the disk has room and can be written to"
            if error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                advice = "Restore it from a backup"
            elif error_code(error) == sqlite3.SQLITE_BUSY:
                advice = "Another program is using it. Close that and try again"
            raise StorageError(
                f"{failure} {self.path}: {reason}. {advice}, or choose another folder with --data.",
                f"{failure} the scorer's storage: {reason}. {advice}.",
            ) from None

    def close(self) -> None:
        """Close the connections. A later transaction opens them again."""
        with self._write_lock:
            self._close_idle()

    def _close_idle(self) -> None:
        with self._open_lock:
            while self._idle_readers:
                self._idle_readers.pop().close()
                self._open_count -= 1
            if self._writer:
                self._writer.close()
                self._open_count -= 1
            self._writer = None

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """The write lock. A thread that writes over and over lets one that is waiting go in between."""
        with self._next_write_lock:
            self._write_lock.acquire()
        try:
            yield
        finally:
            self._write_lock.release()

    @contextmanager
    def _lend_writer(self) -> Iterator[Connection]:
        """The one writing connection, in a transaction that it commits on leaving.

        Connections that opened read-only files refuse writes even after the files become writable, at
        the start of a transaction or within it. They are closed then, so that new ones replace them.
        """
        with self._turn_to_write():
            try:
                writer = self._begin_write()
            except sqlite3.Error as error:
                if error_code(error) != sqlite3.SQLITE_READONLY:
                    raise
                self._close_idle()
                writer = self._begin_write()
            try:
                with writer:
                    yield writer
            except sqlite3.Error as error:
                if error_code(error) == sqlite3.SQLITE_READONLY:
                    self._close_idle()
                raise
            if _size_bytes(Path(f"{self.path}-wal")) > CHECKPOINT_BYTES:
                with suppress(sqlite3.Error):  # the change is safe in the log, and the next one tries again
                    self._checkpoint(writer)

    def _checkpoint(self, writer: Connection) -> None:
        """Copy the log into the database while no process can write.

        SQLite's own checkpoints hold no write lock. Before 3.51.3, one that runs while another process
        commits can corrupt the file: see "The WAL-Reset Bug" at sqlite.org/wal.html.
        """
        with writer, closing(connect(self.path)) as other:
            writer.execute("BEGIN IMMEDIATE")
            _sync_fully(other)
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _begin_write(self) -> Connection:
        with self._open_lock:
            writer = self._writer = self._writer or self._open()
        writer.execute("BEGIN IMMEDIATE")
        return writer

    @contextmanager
    def _lend_reader(self) -> Iterator[Connection]:
        with self._reader_slots:
            with self._open_lock:
                try:
                    reader = self._idle_readers.pop() if self._idle_readers else self._open()
                except sqlite3.Error as error:
                    if self._open_count or error_code(error) not in _UNWRITABLE or not self._is_whole():
                        raise
                    # Closing this drops the process's locks on the file, so no other may open meanwhile.
                    # It cannot see later writes, so it serves one transaction.
                    with closing(self._open_without_writing()) as reader:
                        yield reader
                    return
            try:
                reader.execute("BEGIN")
                yield reader
            finally:
                reader.rollback()  # a commit fails once the read has met a corrupt page
                self._idle_readers.append(reader)

    def _open(self) -> Connection:
        """An ordinary connection. A new or an old database gets the present tables."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = connect(self.path)
        try:
            deadline_s = time.monotonic() + BUSY_TIMEOUT_S
            while True:
                try:
                    self._prepare(connection)
                    break
                except sqlite3.Error as error:
                    # SQLite does not wait when two connections switch to WAL at once: one is refused.
                    if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline_s:
                        raise
                    time.sleep(BUSY_RETRY_S)
        except BaseException:
            connection.close()
            raise
        self._open_count += 1
        return connection

    def _prepare(self, connection: Connection) -> None:
        self._check_owner(connection)
        _sync_fully(connection)
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        connection.execute(f"PRAGMA journal_size_limit = {CHECKPOINT_BYTES}")
        connection.execute(f"PRAGMA journal_mode = {self.JOURNAL_MODE}")  # a backup has another
        if schema_version(connection) < SCHEMA_VERSION:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                if schema_version(connection) < SCHEMA_VERSION:  # another process may be first
                    upgrade(connection)

    def _is_whole(self) -> bool:
        """Whether the file has content, and no half-written transaction to roll back."""
        return _size_bytes(self.path) > 0 and _size_bytes(Path(f"{self.path}-journal")) == 0

    def _open_without_writing(self) -> Connection:
        """A connection for a read-only or full disk, where WAL mode cannot make its index file."""
        # An immutable database ignores its log, which after a crash holds the latest rounds. Exclusive
        # mode reads the log with an index in memory, and needs a lock that a read-only file cannot take.
        has_log = _size_bytes(Path(f"{self.path}-wal")) > 0
        options = f"vfs={_LOCKLESS_VFS}" if has_log else "immutable=1"
        connection = connect(f"{self.path.absolute().as_uri()}?mode=ro&{options}")
        try:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("BEGIN")
            self._check_owner(connection)
            read_as_present(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_owner(self, connection: Connection) -> None:
        """Raises StorageError for another program's file, or a newer one."""
        owner, version, objects = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if objects and owner != APPLICATION_ID:
            raise StorageError(
                f"{self.path} belongs to another program. Choose another folder with --data.",
                "The scorer's storage belongs to another program. Ask whoever set the scorer up.",
            )
        if version > SCHEMA_VERSION:
            raise StorageError(
                f"{self.path} was written by a newer crokinole-scorer. Upgrade to open it.",
                "These matches were saved by a newer version of the scorer. Update it to open them.",
            )


def connect(location: str | Path) -> Connection:
    """A connection to a path or a `file:` address."""
    is_uri = isinstance(location, str)
    connection = sqlite3.connect(
        location,
        timeout=BUSY_TIMEOUT_S,
        isolation_level=None,
        check_same_thread=False,
        uri=is_uri,
        factory=Connection,
    )
    connection.text_factory = partial(str, errors="replace")  # or one damaged cell would fail a whole query
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _sync_fully(connection: Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the drive's cache


def read_as_present(connection: Connection) -> None:
    """Let a database that must stay as it is be read as the present version, whichever it has."""
    if schema_version(connection) < SCHEMA_VERSION:
        upgrade(connection, in_place=False)


def _size_bytes(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
