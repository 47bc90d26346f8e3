"""The secret codes with which a phone scores one table, and a TV shows the room.

While an event is finished its codes change nothing. They still show it for a day, so that a table sees its
last card saved, the TV shows the final standings, and the printed codes serve a play-off that is then added.
"""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from vision_scorer.club.event import ClubEvent
from vision_scorer.club.loading import DamagedEventError, is_in_play, load_event, load_progress
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.record_sets import set_numbers
from vision_scorer.matches.records import Connection, timestamp

CODE_BYTES = 12  # beyond guessing, and still a small QR code
ROOM = 0  # the table number under which the TV's code is stored
KEPT_S = 24 * 3600  # from a finished event's last change: a tournament may go on the next morning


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


def issue_codes(db: Connection, event: ClubEvent, now_s: float) -> EventCodes:
    """The event's codes, within a write transaction. A table that has none gets one. Raises ConflictError."""
    if have_ended(db, event, now_s):
        raise ConflictError(
            "This event is over, and its codes have ended. Add a game or a play-off for new ones."
        )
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


def is_finished(db: Connection, event: ClubEvent) -> bool:
    if not event.playoff and (event.planned or is_in_play(db, event)):  # which spares loading every match
        return False
    return load_progress(db, event).state == "finished"


def have_ended(db: Connection, event: ClubEvent, now_s: float) -> bool:
    """Whether the event's codes show nothing any more."""
    values = {"id": event.id, "before": timestamp(datetime.fromtimestamp(now_s - KEPT_S, UTC))}
    return bool(set_numbers(db, "event", "id = :id AND changed < :before", values)) and is_finished(db, event)


def find_grant(db: Connection, code: str, now_s: float) -> TableGrant | None:
    """None for a code that is unknown, void or ended. In a damaged event a code opens no game."""
    query = "SELECT event_id, table_number FROM table_codes WHERE code = ?"
    row = db.execute(query, (code,)).fetchone() if code.isascii() else None
    if row is None:
        return None
    event_id, number = row
    try:
        event = load_event(db, event_id)
    except DamagedEventError:
        return TableGrant(event_id, number or None, None, None)
    if have_ended(db, event, now_s):
        return None
    table = event.current_table(number)
    return TableGrant(event_id, number or None, len(event.started) or None, table.match_id if table else None)
