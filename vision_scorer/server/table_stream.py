"""The part of the event stream that a table's code or the TV's code may hear."""

from collections.abc import Sequence
from contextlib import suppress

from starlette.concurrency import run_in_threadpool

from vision_scorer.cameras.group import Cameras
from vision_scorer.club.service import ClubService
from vision_scorer.errors import ScorerError
from vision_scorer.matches.service import MatchService
from vision_scorer.server.events import Event
from vision_scorer.server.table_access import grants_of


def camera_events(cameras: Cameras) -> list[Event]:
    return [("camera", camera.status) for camera in cameras.all()]


class TableStream:
    """One stream's `beat`, its events' `club`, and what happens at its tables. The TV hears each `camera`.

    The codes are looked up again before anything is passed on, so it follows a table from game to game,
    and ends when they are voided.
    """

    def __init__(
        self, club: ClubService, matches: MatchService, cameras: Cameras, codes: Sequence[str]
    ) -> None:
        self._club, self._matches, self._cameras, self._codes = club, matches, cameras, codes
        self._tables: set[tuple[str, int | None]] = set()  # with their events' ids. The TV's is None
        self._ids: dict[str, set[str]] = {"club": set(), "match": set()}  # by the name of the stream's event

    def opening(self) -> list[Event]:
        matches = self._look_up()
        cameras = filter(self._may_hear, camera_events(self._cameras))
        return [*(("club", {"id": each}) for each in sorted(self._ids["club"])), *matches, *cameras]

    async def select(self, event: Event) -> list[Event] | None:
        """What to send in place of `event`, or None to end the stream."""
        if not self._may_hear(event):
            return []
        new_matches = await run_in_threadpool(self._look_up)
        if not self._ids["club"]:
            return None
        return [event, *new_matches] if self._may_hear(event) else new_matches

    def _may_hear(self, event: Event) -> bool:
        name, body = event
        if name == "camera":
            return not self._tables.isdisjoint({(body["event"], body["table"]), (body["event"], None)})
        if name in ("shot", "sunk"):
            return body["match"] in self._ids["match"]
        return name == "beat" or body.get("id") in self._ids.get(name, ())

    def _look_up(self) -> list[Event]:
        """Look the codes up. Returns an event for each match that they did not allow before."""
        known, matches = self._ids["match"], []
        grants = []
        with suppress(ScorerError):  # the stream ends, and the page's next request is told why
            grants = list(grants_of(self._club, self._codes))
        self._tables = {(grant.event_id, grant.table) for grant in grants}
        self._ids = {
            "club": {grant.event_id for grant in grants},
            "match": {grant.match_id for grant in grants if grant.match_id},
        }
        for match_id in sorted(self._ids["match"] - known):
            with suppress(ScorerError):  # deleted or damaged
                matches.append(self._matches.get_match(match_id))
        return [("match", each) for each in matches]
