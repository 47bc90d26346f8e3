"""Records to events and people."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import chain

from vision_scorer.club.event import ClubEvent, EventGame, EventTable, KnownPerson
from vision_scorer.club.event_records import card_key, event_from
from vision_scorer.club.planning import draw_problem
from vision_scorer.club.progress import EventProgress, TableOutcome
from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError, StorageError
from vision_scorer.matches.loading import AMONG_IDS, checking, load_results
from vision_scorer.matches.record_sets import StateCache, set_numbers
from vision_scorer.matches.records import Connection, RecordSet

CACHED_EVENTS = 16  # every phone in the room reads the same one after each change
_KNOWN_EVENTS: StateCache[ClubEvent] = StateCache(CACHED_EVENTS)
CACHED_PEOPLE = 8192  # more than a club remembers: each check-in and each merge reads them all
_KNOWN_PEOPLE: StateCache[KnownPerson | None] = StateCache(CACHED_PEOPLE)
_EVENT_STATE = "SELECT state FROM record_sets WHERE kind = 'event' AND id = ? AND NOT deleted"


class DamagedEventError(StorageError):
    """An event's row cannot be parsed, or makes no sense. It stays in the database."""

    def __init__(self, event_id: str) -> None:
        super().__init__(
            f"Event {event_id} is damaged. Restore it from a backup, or delete it. "
            "Its matches and the other events are not affected."
        )
        self.event_id = event_id


def event_ids(db: Connection, since: date | None = None, until: date | None = None) -> list[str]:
    """The events from one date to the other, the newest first. One whose date is damaged is always listed."""
    where = "substr(started, 1, 10) BETWEEN :since AND :until OR date(substr(started, 1, 10)) IS NULL"
    span = {"since": str(since or date.min), "until": str(until or date.max)}
    return list(set_numbers(db, "event", where, span, "started DESC"))


def current_event_id(db: Connection, tonight: date) -> str | None:
    """Tonight's event; or last night's, if still being played; or the next to come; or the latest."""
    last_night = tonight - timedelta(days=1)
    carried_over = (
        event.id
        for event in load_events(db, event_ids(db, last_night, last_night))
        if event.started and load_progress(db, event).state != "finished"
    )
    ids = chain(event_ids(db, tonight, tonight), carried_over, event_ids(db, tonight)[::-1], event_ids(db))
    return next(ids, None)


def event_of_records(records: RecordSet) -> ClubEvent:
    """Raises whatever the records cause, if they make no sense."""
    event = event_from(records.id, records.values())
    query = """SELECT key, value FROM record_sets, json_each(camera_table)
        WHERE number = ? AND json_valid(camera_table) AND key NOTNULL AND type = 'integer'"""
    cameras = tuple(records.db.execute(query, (records.number,)))
    return replace(event, origin=records.origin, revision=records.revision, camera_tables=cameras)


def find_event(db: Connection, event_id: str) -> ClubEvent | None:
    """Raises DamagedEventError."""
    try:
        with checking(event_id, "it"):
            row = db.execute(_EVENT_STATE, (event_id,)).fetchone()
            return row and _KNOWN_EVENTS.get(
                row[0], lambda: event_of_records(RecordSet.load(db, "event", event_id))
            )
    except DamagedMatchError:
        raise DamagedEventError(event_id) from None


def remember_event(db: Connection, event: ClubEvent) -> None:
    """Spare the next reader the records of an event that has just been stored, and is what they make."""
    (state,) = db.execute(_EVENT_STATE, (event.id,)).fetchone()
    _KNOWN_EVENTS.get(state, lambda: event)


def load_event(db: Connection, event_id: str) -> ClubEvent:
    """Raises NotFoundError or DamagedEventError."""
    if event := find_event(db, event_id):
        return event
    raise NotFoundError("There is no such event. It may have been deleted.")


def load_events(
    db: Connection, ids: list[str], damaged: list[DamagedEventError] | None = None
) -> Iterator[ClubEvent]:
    """Those of these events that can be read. `damaged` gains an error for each of the others."""
    for event_id in ids:
        try:
            yield load_event(db, event_id)
        except (DamagedEventError, NotFoundError):  # an id that is damaged finds no row
            if damaged is not None:
                damaged.append(DamagedEventError(event_id))


def events_with(db: Connection, person_id: str) -> list[ClubEvent]:
    """The undamaged events that a person is in."""
    where = "EXISTS (SELECT 1 FROM records WHERE set_number = number AND key = :key)"
    ids = list(set_numbers(db, "event", where, {"key": f"called:{person_id}"}, "started"))
    return [event for event in load_events(db, ids) if person_id in event.by_id]


def event_revisions(db: Connection) -> dict[str, int]:
    query = """SELECT CAST(id AS TEXT), CAST(revision AS INTEGER) FROM record_sets
        WHERE kind = 'event' AND NOT deleted"""
    return dict(db.execute(query).fetchall())


def load_progress(db: Connection, event: ClubEvent) -> EventProgress:
    return _progress(db, event, event.match_ids)


def load_outcome(db: Connection, event: ClubEvent, table: EventTable) -> TableOutcome:
    """How far one table of a started game has got, with no other table's match read."""
    return _progress(db, event, [table.match_id or ""]).outcome(table)


def is_in_play(db: Connection, event: ClubEvent) -> bool:
    """Whether a table of the latest game has no result. It reads matches only until it finds one."""
    tables = (table for game in event.started[-1:] for table in game.tables if not table.card)
    return any(not load_outcome(db, event, table).result for table in tables)


class _TableProgress(EventProgress):
    """Progress with one table's match, in a stage whose next game does not depend on results that are in."""

    @cached_property
    def upcoming(self) -> list[EventGame]:
        return [] if draw_problem(self.event) else list(self.event.planned)


def load_table_progress(db: Connection, event: ClubEvent, number: int) -> EventProgress:
    """As `load_progress`, with only the matches that bear on one table's current and next games."""
    is_swiss = event.settings.pairing == "swiss"
    if event.playoff or not event.regular_games or (is_swiss and not is_in_play(db, event)):
        return load_progress(db, event)
    table = event.current_table(number)
    return _progress(db, event, [table.match_id or ""] if table else [], _TableProgress)


def _progress(
    db: Connection, event: ClubEvent, match_ids: list[str], kind: type[EventProgress] = EventProgress
) -> EventProgress:
    found = load_results(db, AMONG_IDS, ids := {"ids": json.dumps(match_ids)})
    damaged = frozenset(error.match_id for error in found.damaged)
    revisions = set_numbers(db, "match", AMONG_IDS, ids, "number", "revision")
    versions = {match_id: f"match-{revision}" for match_id, revision in revisions.items()}
    wanted = set(match_ids)
    cards = {
        card_key(g, t.number): t.match_id
        for g in event.started
        for t in g.tables
        if t.card and t.match_id in wanted
    }
    query = """SELECT key, group_concat(counter) FROM records JOIN record_sets ON set_number = number
        WHERE kind = 'event' AND id = ? AND key IN (SELECT value FROM json_each(?)) GROUP BY key"""
    for key, counters in db.execute(query, (event.id, json.dumps(list(cards)))):
        versions[cards[key] or ""] = f"card-{counters}"
    return kind(event, {match.id: match for match in found.matches}, damaged, versions)


def person_of_records(records: RecordSet) -> KnownPerson | None:
    """None for someone who has been forgotten. Raises ValueError."""
    own = {key: json.loads(text) for key, text in records.values().items()}
    return from_fields(KnownPerson, own | {"id": records.id}) if own.get("name") else None


def load_people(db: Connection) -> list[KnownPerson]:
    """Everyone who is remembered. Someone who is damaged is left out: their events have the name too."""
    states = set_numbers(db, "person", order="number", column="state")
    people = (_KNOWN_PEOPLE.get(state, partial(_load_person, db, each)) for each, state in states.items())
    return [person for person in people if person]


def _load_person(db: Connection, person_id: str) -> KnownPerson | None:
    with suppress(DamagedMatchError), checking(person_id, "it"):
        return person_of_records(RecordSet.load(db, "person", person_id))
    return None
