"""Merge a backup into this copy, record by record, and say what became of it."""

import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from vision_scorer.club import bodies, loading, people
from vision_scorer.club.conflicts import Conflict, open_conflicts
from vision_scorer.club.event import ClubEvent, KnownPerson
from vision_scorer.club.footage_records import footage_from, settle_footage
from vision_scorer.club.store import ClubStore, ClubWrite
from vision_scorer.matches import backups
from vision_scorer.matches.errors import ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.loading import checking, match_from, quick_score_from, remembered_result
from vision_scorer.matches.record_sets import all_or_nothing
from vision_scorer.matches.records import Connection, Kind, RecordSet, set_aside
from vision_scorer.matches.store import reload
from vision_scorer.practice.store import practice_from
from vision_scorer.rules.names import name_key, numbered_name
from vision_scorer.system.plurals import counted

SETS_A_TRANSACTION = 25  # a card waits for one transaction, and each costs a sync of the disk

MATCHES_WITH_EVENT = 100  # a night's. Any more go in before it, and are ordinary matches until it does
MOST_MERGED_PLAYERS = 4 * bodies.MAX_PLAYERS  # several copies of an event may each have been filled
# No request can go past these, and a draw or a sheet of codes that did might never end.
_MOST_SETTINGS = {"tables": bodies.MAX_TABLES, "games": bodies.MAX_EVENT_GAMES, "pools": bodies.MAX_POOLS}

_Name = tuple[Kind, str]  # of a set


def _check_event(records: RecordSet) -> None:
    """Raises ValueError for an event that the scorer cannot have made, or whatever else its records cause."""
    event = loading.event_of_records(records)
    counts = [(len(event.players), MOST_MERGED_PLAYERS), (event.extra_games, bodies.MAX_EVENT_GAMES)]
    counts += [(table.number, bodies.MAX_PLAYERS) for game in event.started for table in game.tables]
    for stage in event.stages:
        counts += [(getattr(stage.settings, name) or 0, most) for name, most in _MOST_SETTINGS.items()]
    if any(count > most for count, most in counts):
        raise ValueError("past a limit")


_READERS = {
    "match": match_from,
    "quick": quick_score_from,
    "event": _check_event,
    "person": loading.person_of_records,
    "practice": practice_from,
    "footage": footage_from,
}
_SENTENCES = {
    "added": "Added {}.",
    "updated": "Brought {} up to date.",
    "unchanged": "Already had {}.",
    "deleted": "Left out {} that had been deleted.",
    "damaged": "Left out {} with damage in the backup.",
}


@dataclass
class Restored:
    """Ids here, by what became of each. What is `deleted`, here or in the backup, can be brought back."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    second_copies: list[str] = field(
        default_factory=list
    )  # added beside a damaged copy that has other changes


@dataclass(kw_only=True)
class RestoreReport(Restored):
    """What became of a backup's matches, quick scores, `events`, players and `practices`, and a `message`."""

    quick_scores_added: int
    quick_scores_left_out: int
    events: Restored
    players_added: int
    practices: Restored
    conflicts: list[Conflict]
    message: str


def import_backup(store: ClubStore, path: Path) -> RestoreReport:
    """Merge a backup in short transactions, between which others can write.

    Raises UnreadableError or TooLargeError with nothing changed. After a StorageError, or any other
    interruption, some of the backup is in, and merging it again brings the rest.
    """
    by_kind: dict[Kind, Restored] = defaultdict(Restored)
    with backups.opened(path) as source:
        with store.reading() as db:
            known = len(loading.load_people(db))
        for names in _transactions(source):
            sets = {(kind, set_id): _sound(source, kind, set_id) for kind, set_id in names}
            for kind, restored in store.write(partial(_restore_all, sets)).items():
                for outcome, ids in vars(restored).items():
                    getattr(by_kind[kind], outcome).extend(ids)
    settle_merge(store)
    with store.reading() as db:
        added = max(0, len(loading.load_people(db)) - known)
        conflicts = open_conflicts(db)
    matches, quick, events = by_kind["match"], by_kind["quick"], by_kind["event"]
    sentences = [
        text.format(f"{len(ids)} {noun}{plural * (len(ids) != 1)}")
        for restored, noun, plural in (
            (matches, "match", "es"),
            (quick, "quick score", "s"),
            (events, "event", "s"),
            (by_kind["practice"], "practice", "s"),
        )
        for outcome, text in _SENTENCES.items()
        if (ids := getattr(restored, outcome) + (restored.second_copies if outcome == "added" else []))
    ]
    sentences += [f"Added {counted(added, 'player')}."] * bool(added)
    sentences += [f"{len(conflicts)} to settle, where the two copies differ."] * bool(conflicts)
    return RestoreReport(
        **vars(matches),
        quick_scores_added=len(quick.added),
        quick_scores_left_out=len(quick.damaged),
        events=events,
        players_added=added,
        practices=by_kind["practice"],
        conflicts=conflicts,
        message=" ".join(sentences) or "The backup holds nothing new.",
    )


def _transactions(source: Connection) -> Iterator[list[_Name]]:
    """A backup's sets, grouped for merging. An event never goes before its matches or its people."""
    query = """SELECT kind, CAST(id AS TEXT), deleted AND id != origin, deleted FROM record_sets
        WHERE id NOTNULL ORDER BY deleted DESC, number"""
    rows = [row for row in source.execute(query) if row[0] in _READERS]
    events: dict[str, list[_Name]] = {
        name: [] for kind, name, _, gone in rows if kind == "event" and not gone
    }
    links = source.execute("SELECT match_id, event_id FROM match_events")
    matches_of = {match_id: events[event_id] for match_id, event_id in links if event_id in events}
    others: list[_Name] = []  # deleted ones come first, as they give up their ids
    for kind, name, has_given_up_id, _ in rows:
        if kind == "match" and name in matches_of and not has_given_up_id:
            matches_of[name].append((kind, name))
        elif kind != "event" or name not in events:
            others.append((kind, name))
    others += [match for matches in events.values() for match in matches[:-MATCHES_WITH_EVENT]]
    for start in range(0, len(others), SETS_A_TRANSACTION):
        yield others[start : start + SETS_A_TRANSACTION]
    for event_id, matches in events.items():
        yield [*matches[-MATCHES_WITH_EVENT:], ("event", event_id)]


def _restore_all(sets: dict[_Name, RecordSet | None], write: ClubWrite) -> dict[Kind, Restored]:
    """Merge a backup's sets, of which a damaged one is None."""
    by_kind: dict[Kind, Restored] = defaultdict(Restored)
    for (kind, their_id), theirs in sets.items():
        if theirs and theirs.number:
            _restore(write, theirs, by_kind[kind])
        else:
            by_kind[kind].damaged.append(their_id)
    return by_kind


def settle_merge(store: ClubStore) -> None:
    """Make one person of two who share a name or an id, and one round of two from the same footage.

    It goes a step at a time, and through every event: an earlier restore may have stopped.
    """
    store.write(settle_footage)
    with store.reading() as db:
        doubles, event_ids = list(_doubles(db)), loading.event_ids(db)
    for person_id, other_id in doubles:
        store.write(partial(_settle_double, person_id, other_id))
    for event_id in event_ids:
        with suppress(NotFoundError, loading.DamagedEventError):
            store.progress(event_id)  # read while others can write, and remembered for the transaction
            store.write(partial(_settle_event, event_id))


def _doubles(db: Connection) -> Iterator[tuple[str, str]]:
    """The id of each person who shares a name or an id with an earlier one, and that one's."""
    kept: dict[str, str] = {}  # a person's id, by each of their names and former ids
    everyone = sorted(loading.load_people(db), key=lambda person: (person.created, person.id))
    for person in everyone:
        kept |= dict.fromkeys([*person.former_ids, *map(name_key, person.spellings)], person.id)
    for person in sorted(everyone, key=lambda each: name_key(each.name) in kept):  # namesakes go first
        other = kept.get(person.id) or kept.setdefault(name_key(person.name), person.id)
        if other != person.id:
            yield person.id, other


def _settle_double(person_id: str, other_id: str, write: ClubWrite) -> None:
    if not _merged(write, person_id, other_id):
        _keep_apart(write, person_id, other_id)


def _settle_event(event_id: str, write: ClubWrite) -> None:
    for event in loading.load_events(write.db, [event_id]):
        _settle_players(write, event)


def _settle_players(write: ClubWrite, event: ClubEvent) -> None:
    """Give each player who was merged or forgotten in the other copy the id and name that they have here."""
    everyone = loading.load_people(write.db)
    ids = {old: person.id for person in everyone for old in person.former_ids} | {
        p.id: p.id for p in everyone
    }
    by_name = people.by_spelling(everyone)
    for player in event.players:
        namesake = by_name.get(name_key(player.name))
        if (own_id := ids.get(player.id) or (namesake and namesake.id)) == player.id:
            continue
        with suppress(ConflictError):
            if own_id:
                event = people.as_one_person(write, event, player.id, own_id)
                continue
        write.save_person(KnownPerson(player.id, _free_name(write, player.name), event.created))
    people.save_with_names(write, event, {each.id: each.name for each in loading.load_people(write.db)})


def _merged(write: ClubWrite, person_id: str, into_id: str) -> bool:
    """False for two who sat in one game, and so stay two."""
    with suppress(ConflictError, NotFoundError), all_or_nothing(write.db):
        people.merge(write, person_id, into_id)
        return True
    return False


def _keep_apart(write: ClubWrite, person_id: str, other_id: str) -> None:
    """Take back the other's claim to this person's id and name, and number a name that both have."""
    everyone = {each.id: each for each in loading.load_people(write.db)}
    if (person := everyone.get(person_id)) and (other := everyone.get(other_id)):
        key = name_key(person.name)
        spellings = tuple(each for each in other.spellings if name_key(each) != key)
        former_ids = tuple(each for each in other.former_ids if each != person.id)
        write.save_person(replace(other, spellings=spellings, former_ids=former_ids))
        if key == name_key(other.name):
            write.save_person(replace(person, name=_free_name(write, person.name)))


def _free_name(write: ClubWrite, name: str) -> str:
    return numbered_name(name, people.by_spelling(loading.load_people(write.db)))


def _sound(db: Connection, kind: Kind, set_id: str) -> RecordSet | None:
    """A set, which may be deleted or missing. None if it is damaged."""
    try:
        with checking(set_id, "it"):
            records = RecordSet.load(db, kind, set_id)
            if records.content and not (kind == "match" and remembered_result(db, set_id)):
                _READERS[kind](records)
    except DamagedMatchError:
        return None
    return records


def _restore(write: ClubWrite, theirs: RecordSet, report: Restored) -> None:
    db, kind, their_id = write.db, theirs.kind, theirs.id
    own_id = _id_here(db, theirs)
    before = list(loading.load_events(db, [own_id] if kind == "event" else []))
    try:
        with all_or_nothing(db):
            own, outcome = _sound(db, kind, own_id), None
            if own is None:
                own, outcome = _in_place_of_damaged(db, own_id, theirs, report)
            existed, has_changed = own.exists, own.merge(theirs)
            if has_changed and not _sound(db, kind, own_id):
                raise DamagedMatchError(own_id, "its two copies do not fit together")
    except DamagedMatchError:
        return report.damaged.append(their_id)
    if own.exists:
        usual = (report.updated if has_changed else report.unchanged) if existed else report.added
        (usual if outcome is None else outcome).append(own_id)
    elif own.content and (kind != "match" or match_from(own).has_play):
        report.deleted.append(own_id)
    if has_changed and kind == "match" and own.exists:
        query = "UPDATE record_sets SET profile = ifnull(profile, ?) WHERE number = ?"
        db.execute(query, (match_from(theirs).profile if theirs.content else None, own.number))
        write.matches[own_id] = reload(own)
    elif has_changed and kind == "match" and existed:
        write.deleted_matches.append(own_id)
    elif has_changed and kind == "event":
        linked = theirs.db.execute("SELECT match_id FROM match_events WHERE event_id = ?", (their_id,))
        write.link(own_id, [match_id for (match_id,) in linked])
        write.settle_event(own, [*before, loading.event_of_records(theirs)] if theirs.content else before)


def _id_here(db: Connection, theirs: RecordSet) -> str:
    """The id of the set that has the same origin, or else a free one: its own, if that can be had."""
    query = "SELECT id FROM record_sets WHERE kind = ? AND origin = ? ORDER BY id = ? DESC"
    if row := db.execute(query, (theirs.kind, theirs.origin, theirs.id)).fetchone():
        return str(row[0])
    own = _sound(db, theirs.kind, theirs.id)
    if own and own.number and (own.exists or not theirs.exists):
        return str(uuid.uuid4())
    if own and own.number:
        set_aside(db, theirs.kind, theirs.id)
    return theirs.id


def _in_place_of_damaged(
    db: Connection, own_id: str, theirs: RecordSet, report: Restored
) -> tuple[RecordSet, list[str]]:
    """An empty set for the backup's copy. The damaged one stays under another id if it may hold more."""
    with suppress(ValueError, TypeError, sqlite3.DatabaseError):
        own = RecordSet.load(db, theirs.kind, own_id)
        if all(counter <= theirs.seen.get(device, 0) for device, counter in own.seen.items()):
            own.seen = {}
            own.store([])
            return own, report.updated
    moved = set_aside(db, theirs.kind, own_id)
    db.execute("UPDATE record_sets SET origin = id WHERE kind = ? AND id = ?", (theirs.kind, moved))
    return RecordSet(db, theirs.kind, own_id), report.second_copies
