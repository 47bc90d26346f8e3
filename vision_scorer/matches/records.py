"""Stamped records, of which every match, quick score, event, person and practice is a set, and their merge.

A record is whatever people change on its own: a side's 20s, a card, a setting. Its stamp is a counter and
the id of the device that wrote it. A set also notes the highest counter that it has seen from each device,
so a stamp that it has seen and no longer holds has been replaced. Merging keeps every record that neither
copy has replaced. Where that leaves several values for one key, one counts and the rest wait for a person.

A key is `part`, `part:which`, or either of those after a round's id and a slash: `r1/twenties:0`.
"""

import json
import secrets
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

from vision_scorer.matches.errors import StaleError
from vision_scorer.results import to_plain

DEVICE_BYTES = 6  # no two clash among the devices that ever change one set
DELETED = "deleted"  # the key whose value is the stamps that a deletion of the whole set had seen
NOT_A_PICTURE = "null"  # the `box_px` of a log, which is stored, merged and deleted as a picture is
LISTS = frozenset({"place", "order", "spellings", "former_ids"})  # parts of which every copy's items count

Kind = Literal["match", "quick", "event", "person", "practice", "footage"]
Parts = Mapping[str, Any]  # values by key. None is the same as no value
Seen = dict[str, int]  # the highest counter from each device

# In the order in which to mention them: the first explains the most.
_WHAT_CHANGED = {
    "status": "That round has been scored or undone",
    "result": "That round's photo or typed result has been changed",
    "colours": "The colours have been changed",
    "colours_guessed": "Who has which colour has been settled",
    "twenties": "That round's 20s have been changed",
    "disc": "A disc in that round has been corrected",
    "answer": "That question has been answered",
    "names": "The names have been changed",
    "players": "The players have been changed",
    "first": "The side that starts has been changed",
    "ending": "The match has been ended or resumed",
    "card": "That table's card has been changed",
}


class Connection(sqlite3.Connection):
    """A connection that is a device of its own, so that a copied data folder never shares an id."""

    @cached_property
    def device(self) -> str:
        return secrets.token_hex(DEVICE_BYTES)


@dataclass(frozen=True)
class Write:
    """A request to change something. With no `revision` it is never stale."""

    revision: int | None = None  # the one that its screen showed
    screen: str | None = None
    digest: str | None = None  # the same for a retry


UNCONDITIONAL = Write()


@dataclass(frozen=True)
class Record:
    """One value of one key. `revision` and `screen` say when and how it came into this copy."""

    key: str
    value: str | None  # JSON, or None for a deletion
    counter: int
    device: str
    changed: str  # in UTC
    picture: str | None = None  # the digest of the picture that it needs
    revision: int = 0
    screen: str | None = None

    @property
    def stamp(self) -> tuple[str, int, str]:
        return self.key, self.counter, self.device

    @property
    def rank(self) -> tuple[bool, str, int, str]:
        """Among a key's values the highest counts: the latest, and any before a deletion."""
        return self.value is not None, self.changed, self.counter, self.device

    def is_among(self, seen: Seen) -> bool:
        return self.counter <= seen.get(self.device, 0)


_COLUMNS, _VALUES = ", ".join(each.name for each in fields(Record)), ", ".join("?" * len(fields(Record)))
_cells = attrgetter(*(each.name for each in fields(Record)))
_STAMP_IS = "set_number = ? AND key = ? AND counter = ? AND device = ?"
_INSERT = f"INSERT INTO records (set_number, {_COLUMNS}) VALUES (?, {_VALUES})"
_REPLACE = f"UPDATE records SET ({_COLUMNS}) = ({_VALUES}) WHERE {_STAMP_IS}"
UNUSED_PICTURE = "NOT EXISTS (SELECT 1 FROM records WHERE picture = digest)"
_PICTURE = """SELECT CAST(box_px AS TEXT), CAST(jpeg AS BLOB) FROM round_pictures
    WHERE digest = ? AND length(jpeg) LIMIT 1"""
_PUT_SET = """INSERT INTO record_sets (kind, id, origin, started, changed, revision, seen, deleted)
    VALUES (:kind, :id, :origin, :started, :changed, :revision, :seen, :deleted)
    ON CONFLICT (kind, id) DO UPDATE SET (origin, started, changed, revision, seen, deleted)
        = (:origin, :started, :changed, :revision, :seen, :deleted) RETURNING number"""


@dataclass
class RecordSet:
    """One set of any kind, within a transaction. `number` is None until it is stored.

    Copies of it share its `origin`. `started` is what it is searched and sorted by.
    """

    db: Connection
    kind: Kind
    id: str
    origin: str = ""
    started: str = ""
    number: int | None = None
    revision: int = 0
    seen: Seen = field(default_factory=dict)
    records: list[Record] = field(default_factory=list)

    @classmethod
    def load(cls, db: Connection, kind: Kind, set_id: str, keys: Iterable[str] | None = None) -> "RecordSet":
        """The stored set, or an empty one. Raises ValueError or TypeError for rows that make no sense.

        With `keys` it has only their records, and serves only to `save` those.
        """
        query = "SELECT origin, started, number, revision, seen FROM record_sets WHERE kind = ? AND id = ?"
        if (row := db.execute(query, (kind, set_id)).fetchone()) is None:
            return cls(db, kind, set_id, set_id)
        origin, started, number, revision, seen = row
        among = "true" if keys is None else "key IN (SELECT value FROM json_each(:keys))"
        query = f"SELECT {_COLUMNS} FROM records WHERE set_number = :number AND {among} ORDER BY rowid"
        rows = db.execute(query, {"number": number, "keys": json.dumps([DELETED, *(keys or ())])})
        records = [Record(*each) for each in rows]
        if not all(isinstance(each.counter + each.revision + revision, int) for each in records):
            raise ValueError("a counter is not a whole number")
        if not all(isinstance(each.key + each.device + each.changed, str) for each in records):
            raise ValueError("a stamp is not text")
        found = cls(db, kind, set_id, origin, started, number, revision, dict(json.loads(seen)), records)
        _union([found.seen, found.deletions])  # raises here, and not in the middle of a merge
        return found

    def by_key(self) -> dict[str, list[Record]]:
        """Each key's records, with the one that counts last."""
        grouped = defaultdict(list)
        for record in self.records:
            grouped[record.key].append(record)
        return {
            key: sorted(own, key=lambda each: each.rank) if own[1:] else own for key, own in grouped.items()
        }

    def values(self) -> dict[str, str]:
        """The JSON that counts for each key that has a value."""
        return {key: text for key, own in self.by_key().items() if (text := counting_value(own)) is not None}

    @property
    def content(self) -> list[Record]:
        """Every record but a deletion of the whole set."""
        return [each for each in self.records if each.key != DELETED or each.value is None]

    @property
    def deletions(self) -> Seen:
        """The stamps that had been seen by the copies that deleted this set."""
        return _union(
            dict(json.loads(each.value)) for each in self.records if each.key == DELETED and each.value
        )

    @property
    def exists(self) -> bool:
        """Whether it has a record that no deletion knew of."""
        deletions = self.deletions
        return any(not each.is_among(deletions) for each in self.content)

    def is_retry(self, write: Write) -> bool:
        query = "SELECT 1 FROM writes WHERE set_number = ? AND digest = ?"
        return bool(self.db.execute(query, (self.number, write.digest)).fetchone())

    def refuse_if_stale(self, write: Write, starts: Iterable[str]) -> None:
        """Raise StaleError if, after `write.revision`, another screen changed a key that so starts."""
        if write.revision is None:
            return
        starts = tuple(starts)
        parts = {
            part_of(each.key)
            for each in self.records
            if each.revision > write.revision and each.key.startswith(starts)
            if each.screen is None or each.screen != write.screen
        }
        for part, what in _WHAT_CHANGED.items():
            if part in parts:
                raise StaleError(
                    f"{what} since this screen showed it, so your change was not saved. "
                    "Check the score, and make the change again if it is still needed."
                )

    def save(self, changes: Parts, write: Write = UNCONDITIONAL, needs: Collection[str] = ()) -> None:
        """Store these values as the next revision, each in place of every value that its key had.

        The keys that they make no sense without, `needs`, are stamped again, so that a copy which has
        meanwhile changed or deleted one of them is in conflict.
        """
        self.revision += 1
        # A deletion forgets stamps, so a device goes by a new id after each.
        device = f"{self.db.device}.{max((e.counter for e in self.records if e.key == DELETED), default=0)}"
        by_key, now = self.by_key(), timestamp()
        stamped = [
            replace(by_key[key][-1], counter=self.revision, device=device)
            for key in needs
            if key in by_key and key not in changes
        ]
        replaced = {by_key[each.key][-1].stamp for each in stamped}
        for key, value in changes.items():
            picture = value.get("picture") if isinstance(value, dict) else None
            stamped.append(
                Record(key, to_json(value), self.revision, device, now, picture, self.revision, write.screen)
            )
        self.seen[device] = self.revision
        kept = [each for each in self.records if each.key not in changes and each.stamp not in replaced]
        self.store([*kept, *stamped])
        if write.digest:
            self.db.execute("INSERT OR IGNORE INTO writes VALUES (?, ?)", (self.number, write.digest))

    def create(self, parts: Parts, started: str, origin: str | None = None) -> None:
        """Store a new set. With an `origin` it is no copy of a deleted one of this id, which is set aside.

        With none it starts that one again, and replaces all that it had on every copy.
        """
        if origin and self.number:
            set_aside(self.db, self.kind, self.id)
            self.number, self.seen, self.records = None, {}, []
        self.origin, self.started = origin or self.origin, started
        self.seen = _union([self.seen, self.deletions])
        self.save(dict.fromkeys(each.key for each in self.records) | changed_parts({}, parts))

    def delete(self) -> None:
        """Leave only a record of the deletion. The stamps are forgotten, so a backup can bring it back."""
        self.revision += 1
        device = secrets.token_hex(DEVICE_BYTES)
        known = to_json(_union([self.seen, self.deletions]))
        self.seen = {device: self.revision}
        self.store([Record(DELETED, known, self.revision, device, timestamp())])
        self.db.execute("DELETE FROM writes WHERE set_number = ?", (self.number,))

    def merge(self, other: "RecordSet") -> bool:
        """Take in another copy, with the pictures that it needs. Returns whether any record changed."""
        mine, theirs = ({each.stamp: each for each in copy.records} for copy in (self, other))
        revision = max(self.revision + 1, other.revision)
        records = [each for stamp, each in mine.items() if stamp in theirs or not each.is_among(other.seen)]
        # Where this copy has the same value, no screen here is behind.
        known = {(each.key, each.value): each.revision for each in reversed(self.records)}
        records += [
            replace(each, revision=known.get((each.key, each.value), revision), screen=None)
            for stamp, each in theirs.items()
            if stamp not in mine and not each.is_among(self.seen)
        ]
        has_changed, seen = records != self.records, _union([self.seen, other.seen])
        if self.number is None:
            self.origin, self.started = other.origin, other.started
        if has_changed or seen != self.seen:
            self.seen, self.revision = seen, revision if has_changed else self.revision
            self.store(records)
        for digest in {each.picture for each in self.records if each.picture}:
            for row in () if _has_picture(self.db, digest) else other.db.execute(_PICTURE, (digest,)):
                add_picture(self.db, digest, *row)
        return has_changed

    def store(self, records: list[Record]) -> None:
        """Make these its rows, and drop the pictures that no record needs any longer."""
        db, old, self.records = self.db, self.records, records
        changed = max((each.changed for each in records), default="")
        row = vars(self) | {"changed": changed, "seen": to_json(self.seen), "deleted": not self.exists}
        (self.number,) = db.execute(_PUT_SET, row).fetchone()
        before, after = ({each.stamp: each for each in rows} for rows in (old, records))
        gone = {each.key: each for stamp, each in before.items() if stamp not in after}
        for record in (each for stamp, each in after.items() if stamp not in before):
            if earlier := gone.pop(record.key, None):  # in its row, as a list's items keep their order
                db.execute(_REPLACE, (*_cells(record), self.number, *earlier.stamp))
            else:
                db.execute(_INSERT, (self.number, *_cells(record)))
        db.executemany(
            f"DELETE FROM records WHERE {_STAMP_IS}", [(self.number, *s) for s in before.keys() - after]
        )
        for digest in {each.picture for each in old} - {each.picture for each in records}:
            db.execute(f"DELETE FROM round_pictures WHERE digest = ? AND {UNUSED_PICTURE}", (digest,))


def set_aside(db: Connection, kind: Kind, set_id: str) -> str:
    """Free a set's id for another. It keeps its origin, and gets the id that is returned."""
    new_id = str(uuid.uuid4())
    db.execute("UPDATE record_sets SET id = ? WHERE kind = ? AND id = ?", (new_id, kind, set_id))
    return new_id


def part_of(key: str) -> str:
    """What kind of record a key names: `twenties` for `r1/twenties:0`."""
    return key.partition(":")[0].rpartition("/")[2]


def counting_value(own: list[Record]) -> str | None:
    """The JSON that counts among one key's records, which are in order of rank."""
    if own[1:] and part_of(own[0].key) in LISTS:
        return to_json(list(dict.fromkeys(item for each in own for item in json.loads(each.value or "[]"))))
    return own[-1].value


def changed_parts(old: Parts, new: Parts) -> dict[str, Any]:
    """The new value of each key that differs."""
    return {key: new.get(key) for key in {**old, **new} if old.get(key) != new.get(key)}


def to_json(value: Any) -> str | None:
    """A value made of dataclasses, times and plain types, as it is stored."""
    if value is None:
        return None
    return json.dumps(to_plain(value), separators=(",", ":"), default=lambda time: time.isoformat())


def timestamp(moment: datetime | None = None) -> str:
    """A time, by default the present, as it is stored: in UTC, so that it sorts as text."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="microseconds")


def _union(all_seen: Iterable[Seen]) -> Seen:
    union: Seen = {}
    for seen in all_seen:
        union |= {device: counter for device, counter in seen.items() if counter > union.get(device, 0)}
    return union


def add_picture(db: Connection, digest: str, box_px: str, jpeg: bytes) -> None:
    """Store a picture for a record to name, unless it is there."""
    if not _has_picture(db, digest):
        db.execute(
            "INSERT OR REPLACE INTO round_pictures VALUES (?, ?, ?, ?)", (digest, digest, box_px, jpeg)
        )


def _has_picture(db: Connection, digest: str) -> bool:
    return bool(db.execute("SELECT 1 FROM round_pictures WHERE digest = ?", (digest,)).fetchone())
