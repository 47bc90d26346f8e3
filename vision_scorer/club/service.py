"""Every operation on club events, with JSON in and out. The routes under /v1/club each call one of them.

A `body` is a model from `bodies.py`, or the parsed JSON of one. Whatever a caller can get wrong raises a
ScorerError. A write answers with the whole event, and sending it again changes nothing more.
"""

import time
import uuid
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from vision_scorer.club import bodies, documents, exports, games, loading, people, restoring
from vision_scorer.club import served_schemas as served
from vision_scorer.club.codes import EventCodes, TableGrant, find_grant, issue_codes, void_codes
from vision_scorer.club.event import ClubEvent
from vision_scorer.club.store import ClubStore, ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import parse_date_range
from vision_scorer.matches.served_schemas import DeletedJson, ImportJson
from vision_scorer.matches.service import ExportFile, Id, Limit, Offset
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.validation import validated

EVENTS_LISTED = 50  # a year of weekly nights
NEW_SEED, ANY_RESULT = bodies.Redraw(seed=None), bodies.CardRemoval.model_construct()

Number = Annotated[int, Field(ge=1)]
TableNumber = Annotated[int, Field(ge=1, le=bodies.MAX_TABLES)]


class ClubService:
    """The events in the database of `store`, whose `on_event_change` hears of every change to one.

    `on_delete` is called after an event has deleted a match. `now` gives Unix time.
    """

    def __init__(
        self,
        store: MatchStore,
        on_delete: Callable[[DeletedJson], None] | None = None,
        now: Callable[[], float] = time.time,
    ) -> None:
        self._store, self._now = ClubStore(store, on_delete, now), now

    @validated
    def list_events(self, limit: Limit = EVENTS_LISTED, offset: Offset = 0) -> served.EventListJson:
        damaged: list[loading.DamagedEventError] = []
        with self._store.reading() as db:
            ids = loading.event_ids(db)[offset:]
            events = loading.load_events(db, ids[:limit], damaged)
            listed = [documents.summary_document(loading.load_progress(db, event)) for event in events]
        return {"events": listed, "damaged": documents.damaged_documents(damaged), "more": len(ids) > limit}

    @validated
    def create_event(self, body: bodies.NewClubEvent) -> served.ClubEventJson:
        """An id that is already in use gives its event, unchanged."""
        event_id, seed = body.id or str(uuid.uuid4()), games.new_seed()

        def create(write: ClubWrite) -> None:
            if loading.find_event(write.db, event_id) is None:
                event = games.new_event(write, event_id, body, seed)
                has_names = "".join(body.names or "").strip()
                write.save(people.check_in(write, event, body.names or "") if has_names else event)

        self._store.write(create)
        return self.get_event(event_id)

    @validated
    def get_event(self, event_id: Id) -> served.ClubEventJson:
        return documents.event_document(self._store.progress(event_id), self._now())

    @validated
    def edit_event(self, event_id: Id, body: bodies.EventEdit) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.edited(write, event, body))

    @validated
    def delete_event(
        self, event_id: Id, matches: Literal["keep", "delete"] = "keep"
    ) -> served.DeletedEventJson:
        """Delete an event, damaged or not. To `keep` its matches makes those with a score ordinary ones."""
        with self._store.writing() as write:
            kept = write.delete_event(event_id, keep_matches=matches == "keep")
        deleted = len(write.deleted_matches)
        message = "The event is deleted."
        if kept:
            message += f" Matches kept, which count in the ordinary standings from here on: {kept}."
        if deleted:
            message += f" Matches deleted{', in which nothing was scored' * (matches == 'keep')}: {deleted}."
        return {"id": event_id, "matches_kept": kept, "matches_deleted": deleted, "message": message}

    @validated
    def check_in(self, event_id: Id, body: bodies.CheckIn) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: people.check_in(write, event, body.names))

    @validated
    def set_presence(self, event_id: Id, person_id: Id, body: bodies.PresenceEdit) -> served.ClubEventJson:
        return self._change(
            event_id, lambda write, event: people.set_presence(write, event, person_id, body.present)
        )

    @validated
    def remove_player(self, event_id: Id, person_id: Id) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: people.remove_player(write, event, person_id))

    @validated
    def redraw(self, event_id: Id, body: bodies.Redraw = NEW_SEED) -> served.ClubEventJson:
        seed = games.new_seed() if body.seed is None else body.seed
        return self._change(event_id, lambda write, event: games.with_seed(write, event, seed))

    @validated
    def set_game(self, event_id: Id, game: Number, body: bodies.GameEdit) -> served.ClubEventJson:
        change = games.start_game if body.state == "playing" else games.plan_game
        return self._change(event_id, lambda write, event: change(write, event, game))

    @validated
    def put_card(
        self, event_id: Id, game: Number, table: Number, body: bodies.CardBody
    ) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.with_card(write, event, game, table, body))

    @validated
    def delete_card(
        self, event_id: Id, game: Number, table: Number, body: bodies.CardRemoval = ANY_RESULT
    ) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.with_card(write, event, game, table, body))

    @validated
    def set_clock(self, event_id: Id, body: bodies.ClockEdit) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.with_clock(event, body, write.now_s))

    @validated
    def start_playoff(self, event_id: Id, body: bodies.NewPlayoff) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.with_playoff(write, event, body))

    @validated
    def cancel_playoff(self, event_id: Id) -> served.ClubEventJson:
        return self._change(event_id, lambda write, event: games.with_playoff(write, event, None))

    @validated
    def export_event(self, event_id: Id, format: str = "standings") -> ExportFile:
        return exports.event_file(self.get_event(event_id), format)

    def list_people(self) -> served.PeopleJson:
        with self._store.reading() as db:
            events = loading.load_events(db, loading.event_ids(db))
            return documents.people_document(loading.load_people(db), events)

    @validated
    def rename_person(self, person_id: Id, body: bodies.PersonEdit) -> served.PeopleJson:
        with self._store.writing() as write:
            people.rename(write, person_id, body.name)
        return self.list_people()

    @validated
    def merge_person(self, person_id: Id, body: bodies.PersonMerge) -> served.PeopleJson:
        self._store.write(lambda write: people.merge(write, person_id, body.into))
        return self.list_people()

    @validated
    def season(
        self,
        since: str | None = None,
        until: str | None = None,
        best: Number | Literal[""] | None = None,
        by: served.SeasonScore = "points",
    ) -> served.SeasonJson:
        """The standings over the events from one date to the other. A blank `best` counts every event."""
        first, last = parse_date_range(since, until)
        damaged: list[loading.DamagedEventError] = []
        with self._store.reading() as db:
            events = loading.load_events(db, loading.event_ids(db, first, last)[::-1], damaged)
            each = (loading.load_progress(db, event) for event in events)
            counted, standings = documents.season_documents(each, best or None, by)
        return {
            "since": str(first) if first else None,
            "until": str(last) if last else None,
            "best": best or None,
            "by": by,
            "events": counted,
            "standings": standings,
            "damaged": documents.damaged_documents(damaged),
        }

    def export_season(
        self,
        format: str = "csv",
        since: str | None = None,
        until: str | None = None,
        best: int | None = None,
        by: served.SeasonScore = "points",
    ) -> ExportFile:
        return exports.season_file(self.season(since, until, best, by), format)

    def import_backup(self, path: Path) -> ImportJson:
        """Merge the backup at `path`: its matches, people and events."""
        return restoring.import_backup(self._store, path, self._now())

    @validated
    def table_view(self, event_id: Id, table: TableNumber) -> served.TableViewJson:
        with self._store.reading() as db:
            progress = loading.load_table_progress(db, loading.load_event(db, event_id), table)
        return documents.table_document(progress, table, self._now())

    @validated
    def set_camera(self, event_id: Id, body: bodies.CameraTable) -> served.ClubEventJson:
        """Give the camera to one of this event's tables, and take it from any other event."""

        def change(write: ClubWrite, event: ClubEvent) -> ClubEvent:
            if body.table and body.table > event.table_count and not event.current_table(body.table):
                raise BadOptionError(f"There is no table {body.table}. This event has {event.table_count}.")
            for other in loading.events_with_camera(write.db) if body.table else ():
                if other.id != event.id:
                    write.save(replace(other, camera_table=None))
            return replace(event, camera_table=body.table)

        return self._change(event_id, change)

    def camera_match(self) -> tuple[str, str | None] | None:
        """The id of the event that has the camera, if one has, and of the current match at that table."""
        with self._store.reading() as db:
            for event in loading.events_with_camera(db):
                table = event.current_table(event.camera_table or 0)
                return event.id, table.match_id if table else None
        return None

    def revisions(self) -> dict[str, int]:
        """Each event's revision by its id, from which a change by another process shows."""
        with self._store.reading() as db:
            return loading.event_revisions(db)

    @validated
    def codes(self, event_id: Id) -> EventCodes:
        with self._store.writing() as write:
            return issue_codes(write.db, loading.load_event(write.db, event_id))

    @validated
    def new_codes(self, event_id: Id) -> EventCodes:
        """Void the event's codes, and make others."""
        with self._store.writing() as write:
            event = loading.load_event(write.db, event_id)
            void_codes(write.db, event_id)
            write.event_ids[event_id] = None  # so that the streams of the void codes are looked at again
            return issue_codes(write.db, event)

    def table_grant(self, code: str) -> TableGrant | None:
        with self._store.reading() as db:
            return find_grant(db, code)

    def _change(
        self, event_id: str, change: Callable[[ClubWrite, ClubEvent], ClubEvent]
    ) -> served.ClubEventJson:
        self._store.change(event_id, change)
        return self.get_event(event_id)
