"""One of a server's cameras: its process, its claim on a match, and the table that it follows."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from vision_scorer.cameras.claims import NOTHING, Claim, ClaimFile, TakeOver
from vision_scorer.cameras.driver import NOT_ANSWERING, CameraSource
from vision_scorer.cameras.process import STARTING, CameraProcess
from vision_scorer.cameras.schemas import CameraGone, Health
from vision_scorer.cameras.table_follower import TableFollower
from vision_scorer.club.camera_tables import TablePlace
from vision_scorer.errors import ScorerError
from vision_scorer.live import sides
from vision_scorer.live.schemas import LiveCommand, Resume
from vision_scorer.live.session import Publish
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.store import MatchStore

CHECK_S = 1.0  # how soon a camera follows the draw, and gives up a match that another server has taken

_log = logging.getLogger(__name__)


class ServerCamera:
    """A camera with a thread that keeps it on the right match, so that one that is stuck holds up no other.

    `find_place` gives the table of the camera with an id. `on_take_over` hears of the cameras whose match
    this one has taken. `publish` is called with `camera` events, and with those of the session.
    """

    def __init__(
        self,
        name: str,
        source: CameraSource,
        store: MatchStore,
        publish: Publish,
        find_place: Callable[[str], TablePlace | None],
        on_take_over: Callable[[list[str]], None],
    ) -> None:
        self.name, self.source, self._store, self._publish = name, source, store, publish
        self._find_place, self._on_take_over = find_place, on_take_over
        self._claims = ClaimFile(store.database.path.parent, source.key)
        self.id, self.place = self._claims.id, find_place(self._claims.id)
        self._follower = self._new_follower()
        self._run: int | None = None  # of the process, when the match was last resumed
        self._to_resume = self._claims.left
        self._shown: dict[str, Any] | None = None
        self._lock, self._show_lock, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._place_lock = threading.Lock()
        with self._show_lock:
            self.driver = CameraProcess(source, store, self._on_event)
        threading.Thread(target=self._keep_checking, name="crokinole-table", daemon=True).start()

    @property
    def status(self) -> dict[str, Any]:
        """Its CameraStatus as JSON."""
        live, place = self.driver.status, self.place
        live = live | {"problem": live["problem"] or self._follower.refusal}
        return live | {
            "id": self.id,
            "name": self.name,
            "kind": "phone" if self.source.address is None else "fixed",
            "event": place and place.event_id,
            "table": place and place.table,
            "health": _health(live),
        }

    def command(self, command: LiveCommand) -> None:
        """Do as a session does. Without `take_over`, another camera's match raises CameraInUseError."""
        with self._lock:
            losers = self._command(command, "always" if command.take_over else "never")
        self._on_take_over(losers)

    def check(self, again: bool = False) -> None:
        """Resume after a restart, give up a match that was taken, and follow the draw. Raises ScorerError.

        `again` takes the camera back to its table from wherever a person has moved it.
        """
        with self._place_lock:
            before, self.place = self.place, self._find_place(self.id)
            has_moved = (before and before[:2]) != (self.place and self.place[:2])
            has_left_match = has_moved and self._to_resume.is_tables
        self._show()
        with self._lock:
            if self._closing.is_set():
                return
            if not self._is_down:
                if self.driver.run != self._run:
                    self._resume()
                self._follower.follow(self.place, self.driver.status["match"], again)
                self._renew_claim()
            if self._is_down and has_left_match:  # it cannot pause, and another may be waiting for the match
                self._to_resume = NOTHING
                self._claims.renew(NOTHING)
        self._show()

    def close(self) -> None:
        self._closing.set()
        self.driver.close()
        with self._lock:
            self._claims.close()
        with self._show_lock:
            self._show_gone()

    @property
    def _is_down(self) -> bool:
        return self.driver.run is None or self.driver.status["problem"] == NOT_ANSWERING

    def _keep_checking(self) -> None:
        with suppress(ScorerError):
            self.driver.first_try.result()
        while not self._closing.is_set():
            try:
                self.check()
            except ScorerError:  # the status shows a camera that has failed, and a request a disk that has
                pass
            except Exception:
                _log.exception("A camera could not follow its table")
            self._closing.wait(CHECK_S)

    def _new_follower(self, left: str | None = None) -> TableFollower:
        def command(given: LiveCommand) -> None:
            self._command(given, "paused")  # the camera that had this table before is left paused

        return TableFollower(command, left)

    def _resume(self) -> None:
        """Watch what the last process was watching. A table's match is left to the draw, which may be on."""
        left = self._to_resume if self._claims.renew(self._to_resume) else NOTHING
        self._run = self.driver.run
        self._follower = self._new_follower(left.match if left.is_tables else None)
        if left.subject and not (left.is_paused or left.is_tables):
            with suppress(ScorerError):  # it is over, deleted or another camera's by now
                self._command(Resume(action="start", match=left.match, practice=left.practice), "never")

    def _command(self, command: LiveCommand, take_over: TakeOver) -> list[str]:
        if self._is_down:
            raise ConflictError(self.driver.status["problem"] or STARTING)
        if self.driver.run != self._run:
            self._resume()
        self._renew_claim()
        losers: list[str] = []
        if command.new_match:
            command = command.model_copy(update={"new_match": False, "match": self._unused_match_id()})
        if command.action == "start":
            match_id = None if command.practice else command.match or self.driver.status["match"]
            claim = Claim(match=match_id, practice=command.practice, device=self.source.device)
            losers = self._claims.take(claim, take_over) if claim.subject else []
        try:
            self.driver.command(command)
        finally:
            self._renew_claim()
        return losers

    def _unused_match_id(self) -> str:
        unused = sides.unused_match_id(self._store)
        is_free = unused and self._claims.is_free(Claim(match=unused))
        return unused if unused and is_free else self._store.create(sides.UNNAMED).id

    def _renew_claim(self) -> None:
        """Note what the session is watching, or stop it if another camera has taken that."""
        status, claim = self.driver.status, NOTHING
        if self._is_down or self.driver.run != self._run or self._closing.is_set():  # it is to be resumed
            return
        if status["state"] != "setup":
            claim = Claim(
                match=status["match"],
                practice=status["practice"],
                device=self.source.device,
                is_paused=status["state"] == "paused",
                is_tables=status["match"] is not None and status["match"] == self._follower.started,
            )
        self._to_resume = claim
        if not self._claims.renew(claim):
            self._to_resume = NOTHING
            self.driver.command(LiveCommand(action="stop"))

    def _on_event(self, name: str, body: Mapping[str, Any]) -> None:
        if name == "live":
            self._show()
        else:
            self._publish(name, body)

    def _show(self) -> None:
        """Publish the status, if it has changed."""
        with self._show_lock:
            status, shown = self.status, self._shown
            if status == shown or self._closing.is_set():
                return
            if shown and shown["table"] and any(shown[key] != status[key] for key in ("event", "table")):
                self._show_gone()
            self._shown = status
            self._publish("camera", status)

    def _show_gone(self) -> None:
        if shown := self._shown:
            self._publish("camera", CameraGone.model_validate(shown | {"state": "off"}).model_dump())


def _health(status: Mapping[str, Any]) -> Health:
    """The worst that can be said of a LiveStatus."""
    faults: dict[Health, object] = {
        "starting": status["problem"] == STARTING,
        "dropped_out": status["camera"] == "reconnecting",
        "ended": status["camera"] == "ended",
        "stopped": status["problem"],
        "overloaded": status["overloaded"],
        "no_board": status["rings_px"] is None,
    }
    return next((health for health, applies in faults.items() if applies), "good")
