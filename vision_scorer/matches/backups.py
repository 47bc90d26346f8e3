"""A backup is one file: a copy of the match database. Write one, and open one."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.matches import backup_limits
from vision_scorer.matches.database import connect, read_as_present
from vision_scorer.matches.errors import error_code
from vision_scorer.matches.migration import APPLICATION_ID, SCHEMA_VERSION, TABLES, schema_version
from vision_scorer.matches.records import Connection
from vision_scorer.matches.store import MatchStore

MEDIA_TYPE = "application/vnd.sqlite3"
MAX_BACKUP_BYTES = 10**9  # about 3,000 photographed rounds; a phone holds it in memory while it restores
TOO_LARGE = f"The backup is over {MAX_BACKUP_BYTES // 10**6} MB. Delete old matches, and back up again."
_NO_BACKUP = "This file is not a crokinole backup. Choose the one ending in .sqlite3 that Back up saved."
_DAMAGED = "This backup is cut short or damaged, so nothing was restored. Copy it again, or use another."


def write_backup(store: MatchStore, path: Path) -> str:
    """Copy the database, as of one moment, to a new file with no access code. Returns a name for it."""
    with closing(connect(path)) as copy:
        with store.database.transaction() as db:
            db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # a WAL file cannot be read in a browser
        # An old database that could not be upgraded is copied as it is.
        for (table,) in copy.execute(
            "SELECT name FROM sqlite_master WHERE name IN ('table_codes', 'event_codes')"
        ).fetchall():
            copy.execute(f"DELETE FROM {table}")
        with suppress(sqlite3.DatabaseError):  # a file with a corrupt page is still worth having
            copy.execute("VACUUM")  # free pages would still hold the codes
    return f"crokinole-backup-{datetime.now():%Y-%m-%d-%H%M}.sqlite3"


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    """A read-only connection to a file that has been checked to be a whole backup, within the limits."""
    try:
        if not path.is_file():
            raise UnreadableError(f"There is no file {path}.")
        if path.stat().st_size > MAX_BACKUP_BYTES:
            raise TooLargeError(TOO_LARGE)
        path.open("rb").close()
    except OSError as error:
        raise UnreadableError(f"Cannot read {path}: {error.strerror}.") from None
    # A data folder's own database may have its latest rounds in a log, which `immutable` would ignore.
    options = "" if Path(f"{path}-wal").exists() else "&immutable=1"
    uri = f"file:{quote(bytes(path.resolve()))}?mode=ro{options}"  # the app cannot run Path.as_uri
    with closing(connect(uri)) as source:
        try:
            _check(source)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if error_code(error) == sqlite3.SQLITE_TOOBIG:
                raise backup_limits.item_too_large() from None
            is_other = error_code(error) == sqlite3.SQLITE_NOTADB
            raise UnreadableError(_NO_BACKUP if is_other else _DAMAGED) from None
        yield source


def _check(source: Connection) -> None:
    source.execute("PRAGMA trusted_schema = OFF")
    source.execute("BEGIN")
    if source.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise UnreadableError(_NO_BACKUP)
    if schema_version(source) > SCHEMA_VERSION:
        raise UnreadableError("This backup is from a newer version of the scorer. Update, then restore it.")
    # A row that breaks a constraint spoils only its own match, so it is not counted against the file.
    source.execute("PRAGMA ignore_check_constraints = ON")
    if not backup_limits.has_plain_tables(source):
        raise UnreadableError(_DAMAGED)
    if source.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise UnreadableError(_DAMAGED)
    backup_limits.check_sizes(source)
    read_as_present(source)
    backup_limits.check_sets(source)
    for table, columns in TABLES.items():
        names = re.findall(r"(\w+) (?:TEXT|INTEGER|BLOB)", columns)
        source.execute(f"SELECT {', '.join(names)} FROM {table} LIMIT 0")
