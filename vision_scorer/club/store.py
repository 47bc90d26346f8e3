"""Writes to events, people and their matches. Each is one transaction, announced once it is on the disk."""

import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TypeVar

from vision_scorer.club.codes import have_ended, void_codes
from vision_scorer.club.event import ClubEvent, KnownPerson
from vision_scorer.club.event_records import card_key, event_parts, keys_needed
from vision_scorer.club.loading import (
    event_of_records,
    find_event,
    load_event,
    load_progress,
    person_of_records,
    remember_event,
)
from vision_scorer.club.planning import Drawer, DrawRequest, draw_games, redrawn
from vision_scorer.club.progress import EventProgress
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError
from vision_scorer.matches.loading import checking, event_of, load_match
from vision_scorer.matches.match import Setup, StoredMatch
from vision_scorer.matches.match_records import own_fields
from vision_scorer.matches.record_sets import delete_set, set_numbers
from vision_scorer.matches.records import Connection, Parts, RecordSet, changed_parts, timestamp
from vision_scorer.matches.served_schemas import DeletedJson
from vision_scorer.matches.store import MatchStore, add_match, rename_players
from vision_scorer.rules.draws import DrawnGame

ID_BYTES = 6  # of a person's or a team's id: no two clash among every club's
MOST_DRAWS_AHEAD = 3  # for one write: if others keep changing the event, it then draws while they wait

_Answer = TypeVar("_Answer")


def new_id() -> str:
    return secrets.token_hex(ID_BYTES)


class _DrawNeededError(Exception):
    """Rolls a transaction back, so that the draw can be made outside it."""

    def __init__(self, request: DrawRequest) -> None:
        self.request = request


@dataclass
class ClubWrite:
    """A write transaction, and what it has changed so far."""

    db: Connection
    now_s: float
    draw: Drawer = draw_games
    event_ids: dict[str, None] = field(default_factory=dict)  # as an ordered set
    matches: dict[str, StoredMatch] = field(default_factory=dict)
    deleted_matches: list[str] = field(default_factory=list)

    @property
    def timestamp(self) -> str:
        return timestamp(datetime.fromtimestamp(self.now_s, UTC))

    def save(self, event: ClubEvent) -> None:
        """Store what has changed in an event, as its next revision."""
        if (old := find_event(self.db, event.id)) and have_ended(self.db, old, self.now_s):
            void_codes(self.db, event.id)  # or this change would bring them back
        if old and self._save_card(old, event):
            return
        records = RecordSet.load(self.db, "event", event.id)
        records.started = f"{event.date} {event.created}"
        if old is None:
            records.create(event_parts(event), records.started, event.origin)
        elif event != old:
            changes = changed_parts(event_parts(old), event_parts(event))
            # A name outlasts its player's removal, as another copy may have seated them.
            changes = {key: new for key, new in changes.items() if new or not key.startswith("called:")}
            after_last = f"game:{len(event.started) + 1}"
            if len(event.started) > len(old.started) and after_last in records.values():
                changes[after_last] = None  # it followed another copy's game
            records.save(changes, needs=keys_needed(event, changes))
        else:
            return
        query = "UPDATE record_sets SET camera_table = ? WHERE number = ?"
        cameras = json.dumps(dict(event.camera_tables)) if event.camera_tables else None
        self.db.execute(query, (cameras, records.number))
        self.link(event.id, event.match_ids)

    def _save_card(self, old: ClubEvent, event: ClubEvent) -> bool:
        """Store an event in which one card has changed, reading no other card. False for any other change."""
        if not (changes := _changed_card(old, event)):
            return False
        needs = keys_needed(event, changes)
        records = RecordSet.load(self.db, "event", event.id, [*changes, *needs])
        records.save(changes, needs=needs)
        remember_event(self.db, replace(event, revision=records.revision))
        self.event_ids[event.id] = None
        return True

    def settle_event(self, records: RecordSet, copies: Sequence[ClubEvent]) -> None:
        """Follow a merge of `copies`. Games are drawn again, unless one copy's draw still holds."""
        if not records.exists:
            return self._unlink(records.id)
        event = event_of_records(records)
        self.link(event.id, event.match_ids)
        records.started = f"{event.date} {event.created}"
        records.store(records.records)
        draws = [copy.planned for copy in copies if _draw_inputs(copy) == _draw_inputs(event)]
        if event.planned not in draws:
            self.save(replace(event, planned=draws[0]) if draws else redrawn(event, self.draw))

    def link(self, event_id: str, match_ids: list[str]) -> None:
        """Count these matches as the event's, which keeps them out of the plain standings."""
        query = "INSERT OR IGNORE INTO match_events VALUES (?, ?)"
        self.db.executemany(query, [(match_id, event_id) for match_id in match_ids])
        for match_id in self.matches.keys() & match_ids:
            self.matches[match_id] = replace(self.matches[match_id], event_id=event_id)
        self.event_ids[event_id] = None

    def _unlink(self, event_id: str) -> None:
        for table in ("match_events", "table_codes"):
            self.db.execute(f"DELETE FROM {table} WHERE event_id = ?", (event_id,))
        self.event_ids[event_id] = None

    def save_person(self, person: KnownPerson) -> None:
        self._change_person(person.id, own_fields(person, "id"))

    def forget_person(self, person_id: str) -> None:
        self._change_person(person_id, {})

    def _change_person(self, person_id: str, parts: Parts) -> None:
        old, records = None, RecordSet(self.db, "person", person_id, person_id)
        with suppress(DamagedMatchError), checking(person_id, "it"):
            records = RecordSet.load(self.db, "person", person_id)
            old = person_of_records(records)
        if changes := changed_parts(own_fields(old, "id") if old else {}, parts):
            records.save(changes)

    def find_match(self, match_id: str | None) -> StoredMatch | None:
        """None for one that is deleted or damaged."""
        try:
            return load_match(self.db, match_id) if match_id else None
        except (NotFoundError, DamagedMatchError):
            return None

    def start_match(self, match_id: str, setup: Setup) -> None:
        """A match of this id that another copy played in is kept as it is."""
        if stored := add_match(self.db, match_id, setup, is_restart=True):
            self.matches[match_id] = stored

    def name_side(self, match_id: str | None, side: int, players: tuple[str, ...]) -> None:
        stored = self.find_match(match_id)
        if stored and stored.setup.teams[side].players != players:
            self.matches[stored.id] = rename_players(self.db, stored.id, side, players)

    def delete_match(self, match_id: str) -> None:
        if delete_set(self.db, "match", match_id):
            self.deleted_matches.append(match_id)

    def delete_event(self, event_id: str, keep_matches: bool) -> int:
        """Delete an event with its codes. Returns how many of its matches are now in no event."""
        where = "id IN (SELECT match_id FROM match_events WHERE event_id = :event)"
        linked = set_numbers(self.db, "match", where, {"event": event_id})
        if delete_set(self.db, "event", event_id):
            self._unlink(event_id)
        own = [match_id for match_id in linked if not event_of(self.db, match_id)]
        for match_id in own:
            stored = self.find_match(match_id) if keep_matches else None
            if not keep_matches or (stored and not stored.has_play):
                self.delete_match(match_id)
        return len(own) - len(self.deleted_matches)


def _changed_card(old: ClubEvent, new: ClubEvent) -> Parts:
    """The record of the card in which two events differ. Empty unless that is their only difference."""
    for number, (was, game) in enumerate(zip(old.started, new.started, strict=False), 1):
        for before, table in zip(was.tables, game.tables, strict=False) if was is not game else ():
            if before.card != table.card:
                is_all = old.with_table(number, replace(before, card=table.card)) == new
                return {card_key(game, table.number): table.card} if is_all else {}
    return {}


def _draw_inputs(event: ClubEvent) -> object:
    players = [replace(player, name="") for player in event.players]
    started = [game.id for game in event.started]
    return players, event.settings.draw_inputs, started, event.extra_games, event.stage_number


class ClubStore:
    """The events in the database of `matches`, whose hooks hear of every change."""

    def __init__(
        self, matches: MatchStore, on_delete: Callable[[DeletedJson], None] | None, now: Callable[[], float]
    ) -> None:
        self.matches, self._on_delete, self._now = matches, on_delete, now

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.matches.database.transaction() as db:
            yield db

    @contextmanager
    def writing(self, draw: Drawer = draw_games) -> Iterator[ClubWrite]:
        with self.matches.database.transaction(write=True) as db:
            write = ClubWrite(db, self._now(), draw)
            yield write
        self.announce(write)

    def write(self, change: Callable[[ClubWrite], _Answer]) -> _Answer:
        """Make a change that may need a draw, without keeping other writers waiting for that.

        The change is rolled back when it asks for the draw, and made again once the draw is ready. If the
        event has changed meanwhile it asks for another, so a draw is never stored for the wrong players.
        """
        ready: dict[DrawRequest, Sequence[DrawnGame]] = {}

        def draw(request: DrawRequest) -> Sequence[DrawnGame]:
            if request in ready:
                return ready[request]
            if len(ready) < MOST_DRAWS_AHEAD:
                raise _DrawNeededError(request)
            return draw_games(request)

        while True:
            try:
                with self.writing(draw) as write:
                    return change(write)
            except _DrawNeededError as needed:
                ready[needed.request] = draw_games(needed.request)

    def announce(self, write: ClubWrite) -> None:
        for stored in write.matches.values():
            self.matches.notify(stored, events=False)
        for match_id in write.deleted_matches:
            if self._on_delete:
                self._on_delete({"id": match_id})
        for event_id in write.event_ids:
            self.matches.notify_event(event_id)

    def progress(self, event_id: str) -> EventProgress:
        """An event with its matches' results. Raises NotFoundError or DamagedEventError."""
        with self.reading() as db:
            return load_progress(db, load_event(db, event_id))

    def change(self, event_id: str, change: Callable[[ClubWrite, ClubEvent], ClubEvent]) -> None:
        """Replace an event with what `change` makes of it."""
        self.write(lambda write: write.save(change(write, load_event(write.db, event_id))))
