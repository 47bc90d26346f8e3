"""The operations under /v1/club, with JSON in and out.

A `body` is a model from `bodies.py`, or the parsed JSON of one. Whatever a caller can get wrong raises a
ScorerError. A write answers with the whole event, and sending it again changes nothing more.
"""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from vision_scorer.club import (
    bodies,
    camera_tables,
    conflicts,
    documents,
    exports,
    games,
    loading,
    people,
    removals,
    restoring,
)
from vision_scorer.club import served_schemas as served
from vision_scorer.club.check_in_preview import CheckInPreview, preview_check_in
from vision_scorer.club.codes import EventCodes, TableGrant, find_grant, is_finished, issue_codes, void_codes
from vision_scorer.club.event import ClubEvent
from vision_scorer.club.footage import FootageImport, FootageReport
from vision_scorer.club.importing import SheetImport
from vision_scorer.club.season import season_fields
from vision_scorer.club.sheet_people import refuse_near_misses
from vision_scorer.club.sheets import read_sheet
from vision_scorer.club.stage_service import EVENT, EVENTS, StageService
from vision_scorer.club.store import ClubStore, ClubWrite
from vision_scorer.club.table_cards import checked_card, started_table
from vision_scorer.inputs.dates import parse_date_range, tonight
from vision_scorer.matches.footage import BatchMatches
from vision_scorer.matches.operations import operation
from vision_scorer.matches.served_schemas import CardJson, DeletedJson
from vision_scorer.matches.service import MATCHES, Day, ExportFile, Id, Limit, Offset
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.validation import validated
from vision_scorer.matches.views import Served, view
from vision_scorer.results import to_plain
from vision_scorer.rules.season import SeasonMeasure

PLAYERS, SEASON = "/v1/club/players", "/v1/club/season"
CARD = EVENT + "/games/{game}/tables/{table}/card"
CONFLICTS = "/v1/conflicts"
EVENTS_LISTED = 50  # a year of weekly nights
NEW_SEED, ANY_RESULT = bodies.Redraw(seed=None), bodies.CardRemoval.model_construct()

Number = Annotated[int, Field(ge=1)]
TableNumber = Annotated[int, Field(ge=1, le=bodies.MAX_TABLES)]
Best = Annotated[Number | Literal[""] | None, Field(description="How many of a person's events count.")]
MatchFormat = Annotated[
    str | None, Field(description="One of `match_formats`, or `all`. By default, the commonest.")
]
EventFormat = Annotated[str, Field(json_schema_extra={"enum": list(exports.EVENT_FORMATS)})]
SeasonFormat = Annotated[str, Field(json_schema_extra={"enum": list(exports.SEASON_FORMATS)})]
_EXPORT_FILES = {"text/csv": None, "text/html": None}


class ClubService(StageService):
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

    @operation("GET", EVENTS)
    def list_events(self, limit: Limit = EVENTS_LISTED, offset: Offset = 0) -> served.EventListJson:
        """Events, the newest first."""
        damaged: list[loading.DamagedEventError] = []
        with self._store.reading() as db:
            ids = loading.event_ids(db)[offset:]
            events = loading.load_events(db, ids[:limit], damaged)
            listed = [documents.summary_document(loading.load_progress(db, event)) for event in events]
            current = loading.current_event_id(db, tonight(datetime.fromtimestamp(self._now())))
        return {
            "events": listed,
            "current": current,
            "damaged": documents.damaged_documents(damaged),
            "more": len(ids) > limit,
        }

    @operation("POST", EVENTS)
    def create_event(self, body: bodies.NewClubEvent) -> served.ClubEventJson:
        """Set an event up. An id that is already in use gives its event, unchanged."""
        event_id, seed = body.id or str(uuid.uuid4()), games.new_seed()
        lines = people.lines_to_check_in(body.names or [], body.play == "teams")

        def create(write: ClubWrite) -> None:
            if loading.find_event(write.db, event_id) is None:
                event = games.new_event(write, event_id, body, seed)
                write.save(people.check_in(write, event, lines) if lines else event)

        self._store.write(create)
        return self.get_event(event_id)

    @operation("GET", EVENT, "tv")
    def get_event(self, event_id: Id) -> served.ClubEventJson:
        """An event with its games, clock and standings."""
        return documents.event_document(self._store.progress(event_id), self._now())

    @operation("PATCH", EVENT)
    def edit_event(self, event_id: Id, body: bodies.EventEdit) -> served.ClubEventJson:
        """Change the name, the date or the settings. Games that have not started are redrawn."""
        return self._change(event_id, lambda write, event: games.edited(write, event, body))

    @operation("DELETE", EVENT)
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

    @operation("POST", f"{EVENT}/players")
    def check_in(self, event_id: Id, body: bodies.CheckIn) -> served.ClubEventJson:
        """Check people in, or bring them back. Text that is not a plain list is refused, by its line."""
        with self._store.reading() as db:
            teams = loading.load_event(db, event_id).settings.play == "teams"
        lines = people.lines_to_check_in(body.names, teams)
        return self._change(event_id, lambda write, event: people.check_in(write, event, lines))

    @operation("POST", f"{EVENT}/players/preview")
    def preview_check_in(self, event_id: Id, body: bodies.CheckInQuery) -> Served[CheckInPreview]:
        """Who a list would check in, who of them is here already, and who is spelt much like another."""
        with self._store.reading() as db:
            event, known = loading.load_event(db, event_id), loading.load_people(db)
        return to_plain(preview_check_in(event, known, body))

    @operation("POST", f"{EVENT}/players/restore")
    def restore_player(self, event_id: Id, body: bodies.NamedPerson) -> served.ClubEventJson:
        """Undo someone's removal, with their partner, their place in the order and their rests."""
        return self._change(event_id, lambda write, event: removals.undo_removal(write, event, body.name))

    @operation("POST", EVENT + "/players/{person_id}/replace")
    def replace_partner(self, event_id: Id, person_id: Id, body: bodies.NamedPerson) -> served.ClubEventJson:
        """Give a place in a fixed team, with its results, to another. The season counts them for that one."""
        name = people.person_name(body.name)
        return self._change(
            event_id, lambda write, event: removals.replace_partner(write, event, person_id, name)
        )

    @operation("PATCH", EVENT + "/players/{person_id}")
    def set_presence(self, event_id: Id, person_id: Id, body: bodies.PresenceEdit) -> served.ClubEventJson:
        """Someone leaves or returns. Games that have not started are redrawn."""
        return self._change(
            event_id, lambda write, event: people.set_presence(write, event, person_id, body.present)
        )

    @operation("DELETE", EVENT + "/players/{person_id}")
    def remove_player(self, event_id: Id, person_id: Id) -> served.ClubEventJson:
        """Take out someone who has not played."""
        return self._change(event_id, lambda write, event: removals.remove_player(write, event, person_id))

    @operation("POST", f"{EVENT}/draw")
    def redraw(self, event_id: Id, body: bodies.Redraw = NEW_SEED) -> served.ClubEventJson:
        """Draw the games that have not started again."""
        seed = games.new_seed() if body.seed is None else body.seed
        return self._change(event_id, lambda write, event: games.with_seed(write, event, seed))

    @operation("PUT", EVENT + "/games/{game}")
    def set_game(self, event_id: Id, game: Number, body: bodies.GameEdit) -> served.ClubEventJson:
        """Start a game with its matches and clock, take back a start with nothing scored, or add a game."""
        change = games.start_game if body.state == "playing" else games.plan_game
        return self._change(event_id, lambda write, event: change(write, event, game))

    @operation("PUT", CARD, "table_in_play")
    def put_card(
        self, event_id: Id, game: Number, table: Number, body: bodies.CardBody
    ) -> served.ClubEventJson | served.TableViewJson:
        """Enter a paper card, which overrides the table's match. A code is answered with its table."""
        return self._change_card(event_id, game, table, body)

    @operation("POST", f"{CARD}/preview", "table_in_play")
    def preview_card(self, event_id: Id, game: Number, table: Number, body: bodies.CardBody) -> CardJson:
        """How a card reads, and who it says has won. Nothing is saved."""
        with self._store.reading() as db:
            event = loading.load_event(db, event_id)
            card = checked_card(db, event, game, started_table(event, game, table), body, self._now())
        return view(CardJson, card)

    @operation("DELETE", CARD, "table_in_play")
    def delete_card(
        self, event_id: Id, game: Number, table: Number, body: bodies.CardRemoval = ANY_RESULT
    ) -> served.ClubEventJson | served.TableViewJson:
        """Take a card away, so that the table's match counts again."""
        return self._change_card(event_id, game, table, body)

    @operation("PUT", f"{EVENT}/clock")
    def set_clock(self, event_id: Id, body: bodies.ClockEdit) -> served.ClubEventJson:
        """Run, pause or reset the room's clock. Its end stops no match."""
        return self._change(event_id, lambda write, event: games.with_clock(event, body, write.now_s))

    @operation("POST", f"{EVENT}/import")
    def import_sheet(self, event_id: Id, body: bodies.SheetBody) -> served.ImportJson:
        """Import a schedule or results, whole or not at all. A schedule is then kept, and never redrawn."""
        sheet, tries = read_sheet(body.text), list[SheetImport]()
        if not body.new_people:
            with self._store.reading() as db:
                known = loading.load_people(db)
            refuse_near_misses(sheet, known)

        def change(write: ClubWrite, event: ClubEvent) -> ClubEvent:
            tries.append(SheetImport(write, event, sheet, body.replace))
            return tries[-1].run()

        return {
            "event": self._change(event_id, change),
            "message": tries[-1].message,
            "notes": tries[-1].notes,
        }

    @operation("GET", f"{EVENT}/export", files=_EXPORT_FILES)
    def export_event(self, event_id: Id, format: EventFormat = "standings") -> ExportFile:
        """The `standings`, `results` or `schedule` as CSV. The other formats are HTML to publish or print."""
        progress = self._store.progress(event_id)
        if format == "results":
            progress = replace(progress, event=exports.with_every_rest(progress.event))
        return exports.event_file(documents.event_document(progress, self._now()), format)

    @operation("GET", PLAYERS)
    def list_people(self) -> served.PeopleJson:
        """Everyone who is remembered."""
        with self._store.reading() as db:
            events = loading.load_events(db, loading.event_ids(db))
            return documents.people_document(loading.load_people(db), events)

    @operation("PATCH", PLAYERS + "/{person_id}")
    def rename_person(self, person_id: Id, body: bodies.PersonEdit) -> served.PeopleJson:
        """Change a person's name in every event."""
        name = people.person_name(body.name)
        with self._store.writing() as write:
            people.rename(write, person_id, name)
        return self.list_people()

    @operation("POST", PLAYERS + "/{person_id}/merge")
    def merge_person(self, person_id: Id, body: bodies.PersonMerge) -> served.PeopleJson:
        """Join two spellings of one person. The other spelling is remembered."""
        self._store.write(lambda write: people.merge(write, person_id, body.into))
        return self.list_people()

    @operation("GET", SEASON)
    def season(
        self,
        since: Day = None,
        until: Day = None,
        best: Best = None,
        by: SeasonMeasure = "points",
        match_format: MatchFormat = None,
    ) -> served.SeasonJson:
        """Rank people over the events from `since` to `until`, each by their `best` few or else by all."""
        first, last = parse_date_range(since, until)
        damaged: list[loading.DamagedEventError] = []
        with self._store.reading() as db:
            events = loading.load_events(db, loading.event_ids(db, first, last)[::-1], damaged)
            each = (loading.load_progress(db, event) for event in events)
            ranked = season_fields(each, best or None, by, match_format)
        damage = documents.damaged_documents(damaged)
        return view(
            served.SeasonJson, since=first, until=last, best=best or None, by=by, damaged=damage, **ranked
        )

    @operation("GET", f"{SEASON}/export", files=_EXPORT_FILES)
    def export_season(
        self,
        format: SeasonFormat = "csv",
        since: Day = None,
        until: Day = None,
        best: Best = None,
        by: SeasonMeasure = "points",
        match_format: MatchFormat = None,
    ) -> ExportFile:
        """The season as CSV, or as a page to publish."""
        return exports.season_file(self.season(since, until, best, by, match_format), format)

    @operation("POST", f"{MATCHES}/import")
    def import_backup(self, path: Path) -> Served[restoring.RestoreReport]:
        """Merge a backup, sent as the whole body, into the matches, people and events, record by record."""
        return to_plain(restoring.import_backup(self._store, path))

    @operation("GET", CONFLICTS)
    def list_conflicts(self) -> Served[conflicts.ConflictList]:
        """What restoring has left to settle: what two copies changed differently, and what one deleted."""
        with self._store.reading() as db:
            return to_plain(conflicts.ConflictList(conflicts.open_conflicts(db)))

    @operation("POST", CONFLICTS)
    def settle_conflicts(self, body: bodies.Settlement) -> Served[conflicts.ConflictList]:
        """Take a choice for any of the conflicts. Returns those that are left."""
        with self._store.writing() as write:
            conflicts.settle(write, body.choices)
        restoring.settle_merge(self._store)
        return self.list_conflicts()

    @operation("GET", EVENT + "/tables/{table}", "table")
    def table_view(self, event_id: Id, table: TableNumber) -> served.TableViewJson:
        """One table's current game, who sits there next, and the clock."""
        with self._store.reading() as db:
            progress = loading.load_table_progress(db, loading.load_event(db, event_id), table)
        return documents.table_document(progress, table, self._now(), self.caller.is_organiser)

    @validated
    def set_camera(
        self, event_id: Id, table: TableNumber | None, camera_ids: list[str]
    ) -> served.ClubEventJson:
        """Give a table, or none, to the camera that goes by these ids. The first of them is stored."""
        return self._change(event_id, partial(camera_tables.with_camera, ids=camera_ids, table=table))

    @validated
    def add_footage(
        self, batch: BatchMatches, event_id: Id | None = None, anyway: tuple[str, ...] = ()
    ) -> Served[FootageReport]:
        """Store a batch's matches once, or update them. Those labelled `anyway` go in even if deleted."""
        return to_plain(self._store.write(lambda write: FootageImport(write, batch, event_id, anyway).run()))

    def camera_place(self, camera_ids: list[str]) -> camera_tables.TablePlace | None:
        with self._store.reading() as db:
            return camera_tables.camera_place(db, camera_ids)

    def table_place(self, event_id: str, table: int) -> camera_tables.TablePlace:
        """Raises NotFoundError, or BadOptionError for a table that the event lacks."""
        with self._store.reading() as db:
            camera_tables.check_table(event := loading.load_event(db, event_id), table)
        return camera_tables.table_place(event, table)

    def revisions(self) -> dict[str, int]:
        """Each event's revision by its id, from which a change by another process shows."""
        with self._store.reading() as db:
            return loading.event_revisions(db)

    @validated
    def codes(self, event_id: Id) -> EventCodes:
        with self._store.writing() as write:
            return issue_codes(write.db, loading.load_event(write.db, event_id), write.now_s)

    @validated
    def new_codes(self, event_id: Id) -> EventCodes:
        """Void the event's codes, and make others."""
        with self._store.writing() as write:
            event = loading.load_event(write.db, event_id)
            void_codes(write.db, event_id)
            write.event_ids[event_id] = None  # so that the streams of the void codes are looked at again
            return issue_codes(write.db, event, write.now_s)

    def table_grant(self, code: str) -> TableGrant | None:
        with self._store.reading() as db:
            return find_grant(db, code, self._now())

    def has_finished(self, event_id: str) -> bool:
        """False for an event that is damaged."""
        with self._store.reading() as db, suppress(loading.DamagedEventError):
            return is_finished(db, loading.load_event(db, event_id))
        return False

    def _change(
        self, event_id: str, change: Callable[[ClubWrite, ClubEvent], ClubEvent]
    ) -> served.ClubEventJson:
        self._store.change(event_id, change)
        return self.get_event(event_id)

    def _change_card(
        self, event_id: str, game: int, table: int, body: bodies.CardRemoval
    ) -> served.ClubEventJson | served.TableViewJson:
        self._store.change(event_id, lambda write, event: games.with_card(write, event, game, table, body))
        return self.get_event(event_id) if self.caller.is_organiser else self.table_view(event_id, table)
