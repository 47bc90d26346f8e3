"""The database's tables, and the only code that knows those of versions 1 and 2.

Those versions kept each round and each event as one JSON value, with a mark for each state that it had been
in. A mark becomes a device, so an old backup is still known to be older than what grew from it.
"""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.errors import DamagedMatchError, is_disk_failure
from vision_scorer.matches.loading import match_from, remember_result, remembered_result
from vision_scorer.matches.match import QUICK, RoundPicture, Setup, StoredRound
from vision_scorer.matches.match_records import round_parts, setup_parts
from vision_scorer.matches.records import Connection, Kind, Parts, Record, RecordSet, timestamp, to_json
from vision_scorer.matches.round import RoundRecord

SCHEMA_VERSION = 3
APPLICATION_ID = int.from_bytes(b"CROK")
MARK_BYTES = 6  # enough to tell apart the states of one match
_REMOVED = object()  # stored as a deletion, so that a value in another copy does not come back unasked

# A copy that cannot be written to gets these as temporary tables, which come before its own.
TABLES = {
    "record_sets": """number INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT,
        origin TEXT NOT NULL, started TEXT NOT NULL, changed TEXT NOT NULL, revision INTEGER NOT NULL,
        deleted INTEGER NOT NULL, camera_table TEXT, state INTEGER DEFAULT (random()), checksum INTEGER,
        results TEXT, seen TEXT NOT NULL, profile TEXT, UNIQUE (kind, id)""",
    "records": """set_number INTEGER NOT NULL, key TEXT NOT NULL, counter INTEGER NOT NULL,
        device TEXT NOT NULL, changed TEXT NOT NULL, picture TEXT, revision INTEGER NOT NULL, screen TEXT,
        value TEXT""",
    "writes": "set_number INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (set_number, digest)",
    "match_events": "match_id TEXT NOT NULL, event_id TEXT NOT NULL, PRIMARY KEY (match_id, event_id)",
    "table_codes": "code TEXT PRIMARY KEY, event_id TEXT NOT NULL, table_number INTEGER NOT NULL",
    "round_pictures": "name TEXT PRIMARY KEY, digest TEXT NOT NULL, box_px TEXT NOT NULL, jpeg BLOB NOT NULL",
}
_INDEXES = {
    "records_by_key": "records (set_number, key)",
    "records_by_picture": "records (picture) WHERE picture NOTNULL",
    "sets_by_origin": "record_sets (kind, origin)",
}
# Any change to a set, by any program, renews its `state`, by which a process remembers what it made of it.
_TRIGGERS = {
    "record_added": ("INSERT ON records", "new.set_number"),
    "record_changed": ("UPDATE ON records", "old.set_number"),
    "record_removed": ("DELETE ON records", "old.set_number"),
    "set_changed": (
        "UPDATE OF id, origin, revision, deleted, camera_table, seen ON record_sets",
        "old.number",
    ),
}
OLD_KEYS = {  # the tables of versions 1 and 2, with their primary keys
    "pictures": "match_id round_id",
    "rounds": "match_id id",
    "revisions": "match_id revision",
    "matches": "id",
    "people": "id",
    "event_matches": "event_id match_id",
    "event_codes": "code",
    "events": "id",
}
_OLD_DIGESTS = "SELECT digest, rowid FROM main.pictures"
_OLD_PICTURES = "SELECT match_id || '/' || round_id AS name, digest, box_px, jpeg FROM main.pictures"


def schema_version(db: Connection) -> int:
    return int(db.execute("PRAGMA main.user_version").fetchone()[0])


def upgrade(db: Connection, in_place: bool = True) -> None:
    """Give a new or an old database the present tables, within a transaction.

    Unless `in_place`, they are held in memory for this connection, and the file is left as it is.
    """
    schema = "main" if in_place else "temp"
    old = {name for (name,) in db.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'")}
    for name, columns in TABLES.items():
        if name == "round_pictures" and not in_place:  # they would not fit in memory
            _view_old_pictures(db)
        else:
            db.execute(f"CREATE TABLE {schema}.{name} ({columns})")
    for name, columns in _INDEXES.items():
        db.execute(f"CREATE INDEX {schema}.{name} ON {columns}")
    if in_place:
        db.execute("CREATE INDEX pictures_by_digest ON round_pictures (digest)")
    if old and in_place:
        db.execute(f"INSERT OR IGNORE INTO round_pictures {_OLD_PICTURES}")
    if old:
        _convert_matches(db, "revisions" in old)
    if "events" in old:
        _convert_club(db)
    if in_place:
        for name, (change, number) in _TRIGGERS.items():
            renew = f"UPDATE record_sets SET state = random() WHERE number = {number}"
            db.execute(f"CREATE TRIGGER {name} AFTER {change} BEGIN {renew}; END")
        for name in OLD_KEYS:
            db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _view_old_pictures(db: Connection) -> None:
    """Leave the pictures in the file, with an index in memory to find each by its digest."""
    db.execute("CREATE TEMP TABLE picture_rows (digest TEXT, number INTEGER, PRIMARY KEY (digest, number))")
    with suppress(db.DatabaseError):  # a corrupt page costs only pictures
        db.executemany("INSERT INTO picture_rows VALUES (?, ?)", db.execute(_OLD_DIGESTS))
    db.execute("""CREATE TEMP VIEW round_pictures AS
        SELECT match_id || '/' || round_id AS name, picture_rows.digest AS digest, box_px, jpeg
        FROM picture_rows JOIN main.pictures ON pictures.rowid = number""")


def _rows(db: Connection, columns: str, rest: str, *values: object) -> list[list[str]]:
    """Every cell as text, whatever damage it has."""
    cells = ", ".join(f"ifnull(CAST({column} AS TEXT), '')" for column in columns.split())
    return [list(row) for row in db.execute(f"SELECT {cells} FROM {rest}", values)]


def _mark(*state: object) -> str:
    return hashlib.blake2b(ascii(state).encode(), digest_size=MARK_BYTES).hexdigest()


def _store(records: RecordSet, parts: Parts, marks: list[str], changed: str, counter: int = 1) -> None:
    """Store parts as written by the last of the `marks`, in a set that has seen them all."""
    *_, device = marks
    records.seen |= dict.fromkeys(marks, counter)
    rows = [
        Record(
            key,
            None if value is _REMOVED else to_json(value),
            counter,
            device,
            changed,
            value.get("picture") if isinstance(value, dict) else None,
        )
        for key, value in parts.items()
        if value is not None
    ]
    records.store([*records.records, *rows])


def _convert(
    db: Connection, kind: Kind, set_id: str, rows: object, convert: Callable[[RecordSet], None]
) -> None:
    """Run `convert` on a new set. Old rows that make no sense are kept as they are, in a damaged one."""
    taken = db.execute("SELECT 1 FROM record_sets WHERE kind = ? AND id = ?", (kind, set_id)).fetchone()
    set_id += f"-{_mark(rows)}" if taken else ""  # two damaged ids may read alike
    try:
        convert(RecordSet(db, kind, set_id, set_id))
    except Exception as error:
        if is_disk_failure(error):
            raise
        _store(RecordSet(db, kind, set_id, set_id, revision=1), {"unreadable": rows}, [_mark(rows)], "")


def _convert_matches(db: Connection, has_revisions: bool) -> None:
    for row in _rows(db, "id started changed revision setup profile", "main.matches ORDER BY rowid"):
        rounds = []
        with suppress(db.DatabaseError):  # a corrupt page costs only the match on it
            source = (
                "main.rounds LEFT JOIN main.pictures ON pictures.match_id = rounds.match_id AND round_id = id"
            )
            rounds = _rows(
                db, "id status sheet digest", f"{source} WHERE rounds.match_id = ? ORDER BY position", row[0]
            )
        if row[0] == QUICK:
            for number, each in enumerate(rounds):
                _convert(db, "quick", each[0], each, partial(_quick_score, each, number, row[3]))
        else:
            earlier = (
                _rows(db, "revision changed", "main.revisions WHERE match_id = ?", row[0])
                if has_revisions
                else []
            )
            _convert(db, "match", row[0], [row, rounds], partial(_match, row, rounds, earlier))


def _match(row: list[str], rounds: list[list[str]], earlier: list[list[str]], records: RecordSet) -> None:
    _, started, changed, revision, setup_json, profile = row
    setup, (open_id,) = from_fields(Setup, json.loads(setup_json)), (r[0] for r in rounds if r[1] == "open")
    records.started, records.revision = started, int(revision)
    parts = {**setup_parts(setup), "started": started, "first_round": open_id}
    parts |= {f"place:{n}": [r[0]] for n, r in enumerate((r for r in rounds if r[0] != open_id), 1)}
    for each in rounds:
        parts |= round_parts(_round(*each), setup.colours)
        for key in (f"{each[0]}/twenties:{side}" for side in range(len(setup.teams))):
            if parts.get(f"{each[0]}/twenties_given") and each[0] != open_id:
                parts[key] = parts.get(key) or 0  # another copy's 20s do not come back unasked
    _store(records, parts, [_mark(*each) for each in (*earlier, (revision, changed))], changed)
    records.db.execute(
        "UPDATE record_sets SET profile = ? WHERE number = ?", (profile or None, records.number)
    )
    with suppress(DamagedMatchError):
        remember_result(records, match_from(records))


def _quick_score(row: list[str], number: int, revision: str, records: RecordSet) -> None:
    stored = _round(*row)
    taken = stored.record.photographed
    records.started = timestamp(taken) if taken else f"0000 {number:09}"
    records.revision = int(revision) if revision.isdecimal() else 1
    _store(records, round_parts(stored, ()), [_mark(row)], records.started)


def _round(round_id: str, status: str, sheet: str, digest: str) -> StoredRound:
    fields = json.loads(sheet)
    for shot in (fields.get("reading") or {}).get("shots", ()):
        for key in shot.keys() & {"before", "after"}:
            shot[key] = shot[key] and [{"player": colour, "xy_mm": xy_mm} for colour, *xy_mm in shot[key]]
    record = from_fields(RoundRecord, fields)
    record.check()
    if status == "played" and record.is_blank:
        raise ValueError("nothing to score")
    given: Any = status  # checked when it is loaded
    return StoredRound(round_id, given, record, RoundPicture(digest, (0, 0, 0, 0)) if digest else None)


def _convert_club(db: Connection) -> None:
    db.execute("INSERT OR IGNORE INTO match_events SELECT match_id, event_id FROM main.event_matches")
    db.execute("INSERT OR IGNORE INTO table_codes SELECT * FROM main.event_codes")
    for person_id, text in _rows(db, "id record", "main.people ORDER BY rowid"):
        _convert(db, "person", person_id, text, partial(_person, text))
    for event_id, text in _rows(db, "id record", "main.events ORDER BY rowid"):
        _convert(db, "event", event_id, text, partial(_event, text))


def _person(text: str, records: RecordSet) -> None:
    """A later name has a higher counter. Spellings are each copy's own, and all count."""
    old = json.loads(text)
    records.started, records.revision = old["named"], 1
    lists = {name: old.get(name) or None for name in ("spellings", "former_ids")}
    named_ms = int(datetime.fromisoformat(old["named"]).timestamp() * 1000)
    _store(records, lists, [_mark(lists)], old["named"])
    _store(records, {"name": old["name"], "created": old["named"]}, ["named"], old["named"], named_ms)


def _event(text: str, records: RecordSet) -> None:
    old = json.loads(text)
    # A second copy that a restore added is an event of its own only while the first is here too.
    query = "SELECT 1 FROM record_sets WHERE kind = 'event' AND origin = ?"
    origin = records.id if records.db.execute(query, old["changes"][:1]).fetchone() else old["changes"][0]
    records.origin, records.started, records.revision = (
        origin,
        f"{old['date']} {old['created']}",
        int(old["revision"]),
    )
    parts = {name: old[name] for name in ("name", "date", "created", "planned", "playoff")}
    parts |= {
        "extra_games": old["extra_games"] or None,
        "clock": old["clock"],
        "order": [p["id"] for p in old["players"]],
    }
    settings = old["settings"]
    parts["setting:play"] = {name: settings.pop(name) for name in ("play", "pairing")}
    parts["setting:format"] = {name: settings.pop(name) for name in ("format", "rounds")}
    parts |= {f"setting:{name}": {name: value} for name, value in settings.items()}
    for player in old["players"]:
        own = {"player": True, "called": player["name"], "left": not player["present"] or None}
        own |= {"team": player["team"], "pool": player["pool"]}
        parts |= {f"{part}:{player['id']}": value for part, value in own.items()}
    for number, game in enumerate(old["started"], 1):
        game["id"] = _mark(number, game["tables"][0]["match_id"])
        for table in game["tables"]:
            card = table["card"] or (_REMOVED if _has_play(records.db, table["match_id"]) else None)
            parts[f"card:{game['id']},{table['number']}"], table["card"] = card, None
        parts[f"game:{number}"] = game
    # A restore gave players this copy's ids and left the marks alone, so such a copy gets marks of its own.
    people = (RecordSet.load(records.db, "person", player["id"]) for player in old["players"])
    merged = sorted(person.id for person in people if "former_ids" in person.values())
    _store(
        records, parts, [_mark(each, merged) if merged else each for each in old["changes"]], old["created"]
    )
    cameras = old["camera_table"] and json.dumps({"first": old["camera_table"]})
    records.db.execute("UPDATE record_sets SET camera_table = ? WHERE number = ?", (cameras, records.number))


def _has_play(db: Connection, match_id: str) -> bool:
    match = remembered_result(db, match_id)
    return bool(match and (match.rounds or match.ending))
