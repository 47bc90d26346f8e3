"""The secret codes with which a phone scores one table, and a TV shows the room."""

import secrets
from dataclasses import dataclass

from vision_scorer.club.event import ClubEvent
from vision_scorer.club.loading import DamagedEventError, load_event
from vision_scorer.matches.records import Connection

CODE_BYTES = 12  # beyond guessing, and still a small QR code
ROOM = 0  # the table number under which the TV's code is stored


@dataclass(frozen=True)
class EventCodes:
    """The TV's code, and each table's by its number."""

    room: str
    tables: dict[int, str]


@dataclass(frozen=True)
class TableGrant:
    """What a code opens. The TV's has no `table`. `game` is the latest to start, with the table's match."""

    event_id: str
    table: int | None
    game: int | None
    match_id: str | None


def issue_codes(db: Connection, event: ClubEvent) -> EventCodes:
    """The event's codes, within a write transaction. A table that has none gets one."""
    query = "SELECT table_number, code FROM table_codes WHERE event_id = ?"
    codes = dict(db.execute(query, (event.id,)).fetchall())
    in_use = [table.number for game in event.started[-1:] for table in game.tables]
    numbers = range(1, max([event.table_count, *in_use]) + 1)
    for number in {ROOM, *numbers} - codes.keys():
        codes[number] = secrets.token_urlsafe(CODE_BYTES)
        db.execute("INSERT INTO table_codes VALUES (?, ?, ?)", (codes[number], event.id, number))
    return EventCodes(codes[ROOM], {number: codes[number] for number in numbers})


def void_codes(db: Connection, event_id: str) -> None:
    db.execute("DELETE FROM table_codes WHERE event_id = ?", (event_id,))


def find_grant(db: Connection, code: str) -> TableGrant | None:
    """None for a code that is unknown or void. In a damaged event a code opens no game."""
    query = "SELECT event_id, table_number FROM table_codes WHERE code = ?"
    row = db.execute(query, (code,)).fetchone() if code.isascii() else None
    if row is None:
        return None
    event_id, number = row
    try:
        event = load_event(db, event_id)
    except DamagedEventError:
        return TableGrant(event_id, number or None, None, None)
    table = event.current_table(number)
    return TableGrant(event_id, number or None, len(event.started) or None, table.match_id if table else None)
