"""The operations under /v1/practices, with JSON in and out. Sending a write again changes nothing more."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, StrictBool
from typing_extensions import TypedDict

from vision_scorer.matches.edits import Body
from vision_scorer.matches.errors import DamagedMatchError
from vision_scorer.matches.operations import Service, operation
from vision_scorer.matches.served_schemas import DamagedJson, DeletedJson
from vision_scorer.matches.service import USUALLY_LISTED, Id, Limit, Offset
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.views import Served, view, with_fields_of
from vision_scorer.practice.store import DamagedPracticeError, PracticeShot, PracticeStore, new_shot
from vision_scorer.practice.trend import total, trend
from vision_scorer.results import Rate
from vision_scorer.rules.names import check_names, clean_name

PRACTICES = "/v1/practices"
PRACTICE = PRACTICES + "/{practice_id}"
SHOT = PRACTICE + "/shots/{shot_id}"

Player = Annotated[str, Field(description="The name that joins it to their matches, or empty for none.")]


class PracticeEdit(Body):
    player: Player


class NewPractice(Body):
    id: Id | None = Field(None, description="Chosen by the client, so that a retry starts no second one.")
    player: Player = ""


class ShotEdit(Body):
    twenty: StrictBool


@with_fields_of(PracticeShot)
class PracticeShotJson(TypedDict):
    """One attempt. What only a camera can say is null when none did.

    Points are in board millimetres, and can be compared among shots that have the same `axes`.
    """


class PracticeSummaryJson(TypedDict):
    """`twenties` is out of the attempts, and `streak` is the 20s since the last miss."""

    id: str
    revision: int
    started: str
    player: str
    twenties: Served[Rate]
    streak: int
    best_streak: int


class PracticeJson(TypedDict):
    """A practice, and its shots in order."""

    practice: PracticeSummaryJson
    shots: list[PracticeShotJson]


class PracticeListJson(TypedDict):
    practices: list[PracticeSummaryJson]
    damaged: list[DamagedJson]
    more: bool


class TrendDayJson(TypedDict):
    """One day's 20s out of its open shots. A day runs from 05:00."""

    day: str
    practice: Served[Rate]
    matches: Served[Rate]


class TrendJson(TypedDict):
    """A player's open 20s over all days, and on each. `damaged` counts what could not be read."""

    player: str
    practice: Served[Rate]
    matches: Served[Rate]
    days: list[TrendDayJson]
    damaged: int


class PracticeService(Service):
    """The practices in the database of `store`. `publish` is given `practice` and the `id` of each change."""

    def __init__(self, store: MatchStore, publish: Callable[[str, Mapping[str, Any]], None]) -> None:
        self._matches = store
        self._store = PracticeStore(store.database, lambda changed: publish("practice", {"id": changed}))

    @operation("GET", PRACTICES)
    def list_practices(self, limit: Limit = USUALLY_LISTED, offset: Offset = 0) -> PracticeListJson:
        """Practices, the newest first."""
        damaged: list[DamagedPracticeError] = []
        ids = self._store.ids()[offset:]
        practices = list(self._store.each(ids[:limit], damaged))
        faults = [{"id": error.practice_id, "message": error.message} for error in damaged]
        return view(PracticeListJson, practices=practices, damaged=faults, more=len(ids) > limit)

    @operation("POST", PRACTICES)
    def start_practice(self, body: NewPractice) -> PracticeJson:
        """Start a practice at an open 20. An id that is in use gives its practice, unchanged."""
        practice_id = body.id or str(uuid.uuid4())
        self._store.create(practice_id, _checked_name(body.player))
        return self.get_practice(practice_id)

    @operation("GET", f"{PRACTICES}/trend")
    def practice_trend(self, player: Player = "") -> TrendJson:
        """A player's rate of open 20s by day, in practice and in watched matches."""
        damaged: list[DamagedPracticeError] = []
        damaged_matches: list[DamagedMatchError] = []
        player, practices = _checked_name(player), self._store.each(self._store.ids(), damaged)
        days = trend(player, practices, self._matches.each(None, damaged_matches))
        return view(
            TrendJson,
            player=player,
            practice=total([day.practice for day in days]),
            matches=total([day.matches for day in days]),
            days=days,
            damaged=len(damaged) + len(damaged_matches),
        )

    @operation("GET", PRACTICE)
    def get_practice(self, practice_id: Id) -> PracticeJson:
        """A practice, with its shots."""
        practice = self._store.get(practice_id)
        return view(PracticeJson, practice, practice=practice)

    @operation("PATCH", PRACTICE)
    def edit_practice(self, practice_id: Id, body: PracticeEdit) -> PracticeJson:
        """Say whose practice it is."""
        self._store.rename(practice_id, _checked_name(body.player))
        return self.get_practice(practice_id)

    @operation("DELETE", PRACTICE)
    def delete_practice(self, practice_id: Id) -> DeletedJson:
        """Delete a practice, damaged or not, with its shots."""
        self._store.delete(practice_id)
        return {"id": practice_id}

    @operation("PUT", SHOT)
    def put_shot(self, practice_id: Id, shot_id: Id, body: ShotEdit) -> PracticeJson:
        """Add a shot under a new id, or say that one was or was not a 20. One taken back stays so."""

        def change(old: PracticeShot | None) -> PracticeShot:
            new = new_shot(shot_id, body.twenty)
            return old if old and old.twenty == new.twenty else replace(new, taken=(old or new).taken)

        self._store.change_shot(practice_id, shot_id, change)
        return self.get_practice(practice_id)

    @operation("DELETE", SHOT)
    def take_back_shot(self, practice_id: Id, shot_id: Id) -> PracticeJson:
        """Take a shot out of its practice."""
        self._store.change_shot(practice_id, shot_id, lambda _: None)
        return self.get_practice(practice_id)


def _checked_name(typed: str) -> str:
    """The name as it is stored, which may be empty. Raises BadOptionError."""
    if name := clean_name(typed):
        check_names([[name]])
    return name
