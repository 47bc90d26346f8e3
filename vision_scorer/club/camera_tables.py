"""Which table each of a server's cameras follows. That belongs to one copy of an event, and is not merged."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from vision_scorer.club.event import ClubEvent
from vision_scorer.club.loading import load_events
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.record_sets import set_numbers
from vision_scorer.matches.records import Connection

FIRST_CAMERA = "first"  # the id that a migration gives an event's camera: it stands for a server's first


class TablePlace(NamedTuple):
    """A table, with its match in the latest game to start, if it has one."""

    event_id: str
    table: int
    match_id: str | None


def table_place(event: ClubEvent, number: int) -> TablePlace:
    table = event.current_table(number)
    return TablePlace(event.id, number, table.match_id if table else None)


def check_table(event: ClubEvent, number: int) -> None:
    if number > event.table_count and not event.current_table(number):
        raise BadOptionError(f"There is no table {number}. This event has {event.table_count}.")


def camera_place(db: Connection, ids: Sequence[str]) -> TablePlace | None:
    """The table of the camera that goes by these ids. The earlier id counts first."""
    tables = {
        each: (event, table) for event in _events_with_cameras(db) for each, table in event.camera_tables
    }
    return next((table_place(*tables[each]) for each in ids if each in tables), None)


def with_camera(write: ClubWrite, event: ClubEvent, ids: Sequence[str], table: int | None) -> ClubEvent:
    """The event with the camera that goes by `ids` at this table, or at none. It leaves any other event."""
    if table is None:
        return _without(event, ids)
    check_table(event, table)
    for other in _events_with_cameras(write.db):
        if other.id != event.id:
            write.save(_without(other, ids))
    others = (each for each in _without(event, ids).camera_tables if each[1] != table)
    return replace(event, camera_tables=tuple(sorted([*others, (ids[0], table)])))


def _without(event: ClubEvent, ids: Collection[str]) -> ClubEvent:
    return replace(event, camera_tables=tuple(each for each in event.camera_tables if each[0] not in ids))


def _events_with_cameras(db: Connection) -> list[ClubEvent]:
    return list(load_events(db, list(set_numbers(db, "event", "camera_table NOTNULL"))))
