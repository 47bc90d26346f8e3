"""What a backup may hold, checked before any of it is read, as a small file can unpack to something huge.

Each limit is well above what a club gathers in years of weekly nights and tournaments.
"""

import sqlite3

from vision_scorer.errors import TooLargeError
from vision_scorer.matches.migration import OLD_KEYS, SCHEMA_VERSION, TABLES, schema_version
from vision_scorer.matches.records import Connection

MAX_SETS = 200_000  # matches, quick scores, events, people and practices together
MAX_ROWS = 5_000_000  # of one table: a match has about 25 records
MAX_SET_RECORDS = 30_000  # the largest event has 8,192 cards and a few records for each player
MAX_KEY_VALUES = 100  # one for each copy that changed a record while apart from the others
MAX_ITEM_BYTES = 20 * 10**6  # of a row, and of a set's records: the largest event's draw is 4 MB
MAX_SEEN_BYTES = 10**6  # of a set's list of devices, at about 25 bytes each
MAX_TEXT_BYTES = 10**9  # without pictures
MAX_OLD_TEXT_BYTES = 2 * 10**8  # versions 1 and 2 are converted in memory
MAX_STATEMENT_BYTES = 10_000  # ten times the longest that defines a table, or is run on a backup
MAX_SCHEMA_STEPS = 5_000  # of SQLite's, to read the definitions: several hundred, where a backup has 20

_SET_SIZES = """SELECT max(records), max(bytes) FROM
    (SELECT count(*) AS records, total(length(value)) AS bytes FROM records GROUP BY set_number)"""
_KEY_VALUES = "SELECT max(own) FROM (SELECT count(*) AS own FROM records GROUP BY set_number, key)"
_OLD_ROUNDS = "SELECT max(own) FROM (SELECT count(*) AS own FROM rounds GROUP BY match_id)"
# Each of these is asked for every set, so without its index a restore would never end.
_LOOKUPS = (
    "records WHERE set_number = 0",
    "record_sets WHERE kind = '' AND id = ''",
    "record_sets WHERE number = 0",
    "match_events WHERE match_id = ''",
    "round_pictures WHERE digest = ''",
)


def too_large(what: str) -> TooLargeError:
    advice = "Delete old matches on the device that it came from, and back up again."
    return TooLargeError(f"This backup holds {what}, so nothing was restored. {advice}")


def has_plain_tables(source: Connection) -> bool:
    """Whether its tables only store rows, under the keys and indexes that the scorer gives them.

    Call it first, as it limits what the connection reads. Triggers are harmless, as nothing is written.
    """
    source.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_ITEM_BYTES)
    source.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, MAX_STATEMENT_BYTES)
    source.set_progress_handler(lambda: True, MAX_SCHEMA_STEPS)  # which raises OperationalError
    objects = source.execute("SELECT type, name, rootpage FROM sqlite_master").fetchall()
    source.set_progress_handler(None, 0)
    if any(kind != "trigger" and not page for kind, _, page in objects):  # a view, or a virtual table
        return False
    is_old = schema_version(source) < SCHEMA_VERSION
    for table in (name for kind, name, _ in objects if kind == "table"):
        query = "SELECT name, pk, hidden FROM pragma_table_xinfo(?) ORDER BY pk"
        columns = source.execute(query, (table,)).fetchall()
        key = " ".join(name for name, place, _ in columns if place)
        if any(is_generated for *_, is_generated in columns) or (is_old and key != OLD_KEYS.get(table, key)):
            return False
    plans = (source.execute(f"EXPLAIN QUERY PLAN SELECT * FROM {each}").fetchone() for each in _LOOKUPS)
    return is_old or all(plan[-1].startswith("SEARCH") for plan in plans)


def check_sizes(source: Connection) -> None:
    """Raises TooLargeError for a file of any version whose rows are too many or too long."""
    is_old = schema_version(source) < SCHEMA_VERSION
    most_bytes, text_bytes = MAX_OLD_TEXT_BYTES if is_old else MAX_TEXT_BYTES, 0
    query = "SELECT lower(name) FROM sqlite_master WHERE type = 'table'"
    tables = {name for (name,) in source.execute(query)} & set(OLD_KEYS if is_old else TABLES)
    counts = {table: source.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}
    if sum(counts.get(table, 0) for table in ("record_sets", "matches", "events", "people")) > MAX_SETS:
        raise too_large(f"over {MAX_SETS:,} matches, events and players")
    if max(counts.values(), default=0) > MAX_ROWS:
        raise too_large(f"over {MAX_ROWS:,} records")
    if "rounds" in tables and (source.execute(_OLD_ROUNDS).fetchone()[0] or 0) > MAX_SET_RECORDS:
        raise too_large(f"a match of over {MAX_SET_RECORDS:,} rounds")
    for table in tables:
        names = [name for (name,) in source.execute("SELECT lower(name) FROM pragma_table_info(?)", (table,))]
        cells = {name: f'ifnull(length("{name}"), 0)' for name in names if name.isidentifier()}
        picture, text = cells.pop("jpeg", "0"), " + ".join(["0", *cells.values()])
        # Row by row, as a column's default can make every row long at no cost to the file.
        for own_bytes, picture_bytes in source.execute(f"SELECT {text}, {picture} FROM {table}"):
            if own_bytes + picture_bytes > MAX_ITEM_BYTES:
                raise item_too_large()
            if (text_bytes := text_bytes + own_bytes) > most_bytes:
                raise too_large(f"over {most_bytes // 10**6} MB besides its pictures")


def check_sets(source: Connection) -> None:
    """Raises TooLargeError if any one set is too large, once the file is read as the present version."""
    records, set_bytes = source.execute(_SET_SIZES).fetchone()
    if (records or 0) > MAX_SET_RECORDS:
        raise too_large(f"a match or an event of over {MAX_SET_RECORDS:,} records")
    if (set_bytes or 0) > MAX_ITEM_BYTES:
        raise item_too_large()
    (values,) = source.execute(_KEY_VALUES).fetchone()
    (seen_bytes,) = source.execute("SELECT max(length(seen)) FROM record_sets").fetchone()
    if (values or 0) > MAX_KEY_VALUES or (seen_bytes or 0) > MAX_SEEN_BYTES:
        raise too_large("a match or an event that too many devices have changed")


def item_too_large() -> TooLargeError:
    return too_large(f"a match, an event or a picture of over {MAX_ITEM_BYTES // 10**6} MB")
