"""A camera over a table. One thread owns the feed and the engine, and takes commands between frames."""

import logging
import os
import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from typing import Any, Literal

import cv2

from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.game.events import Event
from vision_scorer.live.recorder import MatchRecorder
from vision_scorer.live.snapshots import encode_jpeg
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.matches.match import QUICK
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.cameras import open_feed
from vision_scorer.media.frames import Frame
from vision_scorer.profile import Profile
from vision_scorer.results import REVIEW_CODES, Round, Score
from vision_scorer.settings import Settings
from vision_scorer.watcher import Watcher

WAKE_S = 0.1  # how long a command waits when no frames are coming
COMMAND_PATIENCE_S = 30.0
PREVIEW_PX = 960

State = Literal["setup", "playing", "paused"]
Publish = Callable[[str, Mapping[str, Any]], None]

_log = logging.getLogger(__name__)


class LiveTable:
    """Raises UnreadableError when `source` gives no picture. A video file plays afresh for each match."""

    def __init__(
        self, source: str, store: MatchStore, publish: Publish, profile: Profile | None = None
    ) -> None:
        self._source, self._store, self._publish, self._profile = source, store, publish, profile
        self._feed = open_feed(source)
        self._settings = Settings.of(profile, None, None)
        self._watcher = Watcher(self._settings, source=self._feed.name)
        self._state: State = "setup"
        self._recorder: MatchRecorder | None = None
        self._frame: Frame | None = None
        self._position: Score | None = None
        self._problem: str | None = None
        self._has_ended = False
        self._commands: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self.status = self._describe()
        self._thread = threading.Thread(target=self._run, name="crokinole-live", daemon=True)
        self._thread.start()

    def command(self, action: str, match_id: str | None = None, round_id: str | None = None) -> None:
        """Start, pause, end_round or discard. A `round_id` that is no longer open makes the last two idle."""
        done: Future[None] = Future()
        self._commands.put((lambda: self._obey(action, match_id, round_id), done))
        try:
            done.result(COMMAND_PATIENCE_S)
        except TimeoutError:
            done.cancel()
            raise ConflictError("The camera is not answering. Try again, or restart the server.") from None

    def preview_jpeg(self) -> bytes:
        if (frame := self._frame) is None:
            raise NotFoundError("The camera has sent no picture yet.")
        zoom = min(1.0, PREVIEW_PX / max(frame.size))
        return encode_jpeg(cv2.resize(frame.rgb(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))

    def close(self) -> None:
        self._closing.set()
        self._thread.join(COMMAND_PATIENCE_S)
        self._feed.close()

    def _run(self) -> None:
        while not self._closing.is_set():
            while not self._commands.empty():
                self._run_command(*self._commands.get())
            try:
                self._step()
            except NotFoundError:  # the match was deleted
                self._state, self._recorder = "setup", None
            except Exception as error:  # a scoreboard that has stopped counting must say so
                if not isinstance(error, ScorerError):
                    _log.exception("The live table failed")
                why = (
                    error.message if isinstance(error, ScorerError) else "The scorer has a bug: see its log."
                )
                self._problem = f"Watching has stopped. {why} Check the score, and press Start."
                self._state, self._recorder = "setup", None
                self._watcher = Watcher(self._settings, source=self._feed.name)
                self._closing.wait(1)
            self._tell_status()

    def _run_command(self, order: Callable[[], None], done: Future[None]) -> None:
        if done.set_running_or_notify_cancel():
            try:
                order()
                self._tell_status()
                done.set_result(None)
            except Exception as error:  # handed to whoever asked
                done.set_exception(error)

    def _step(self) -> None:
        if frame := self._feed.read(WAKE_S):
            self._frame = frame
            if self._state != "paused":
                self._take(self._watcher.feed(frame))
        elif self._feed.state == "ended":
            if not self._has_ended:
                self._has_ended = True
                self._take(self._watcher.finish())
                self._state = "setup"
            self._closing.wait(WAKE_S)

    def _take(self, events: Iterable[Event]) -> None:
        events, recorder = list(events), None if self._state == "setup" else self._recorder
        if events and recorder and recorder.was_overtaken():
            self._watcher.discard_round()
            recorder = None
        for event in events:
            if event.kind in ("board_found", "position", "board_lost"):
                self._position = event.score
            if not (recorder and self._frame):
                continue
            if event.kind == "round" and isinstance(event.score, Round):
                recorder.play(event.score, self._frame.rgb() if event.rgb is None else event.rgb)
            elif event.kind == "position" and event.score:
                recorder.follow(event.score, self._frame.rgb() if event.rgb is None else event.rgb)
            elif told := event.shot or event.sunk:
                whose = {"match": recorder.match_id, "side": recorder.side_of(told.player)}
                self._publish(event.kind, whose | vars(told))

    def _obey(self, action: str, match_id: str | None, round_id: str | None) -> None:
        if action == "start":
            return self._start(match_id or (self._recorder.match_id if self._recorder else None))
        if self._state == "setup" or self._recorder is None:
            raise ConflictError("The camera is not watching a match. Press Start first.")
        if action == "pause":
            self._state = "paused"
        elif round_id not in (None, self._store.get(self._recorder.match_id).open_round.id):
            return
        elif action == "discard":
            self._watcher.discard_round()
            self._recorder.discard()
        elif self._recorder.was_overtaken():
            self._watcher.discard_round()
        elif events := self._watcher.end_round():
            self._take(events)
        else:
            self._recorder.play_position(self._position, self._frame.rgb() if self._frame else None)

    def _start(self, match_id: str | None) -> None:
        if match_id in (None, QUICK):
            raise BadOptionError("Say which match to play into.")
        kept = self._store.get(str(match_id))
        if kept.state.finished:
            raise ConflictError("This match is over. Start the next one.")
        if self._state == "setup" or self._recorder is None or self._recorder.match_id != kept.id:
            setup = kept.setup
            if os.path.isfile(self._source) or self._feed.state == "ended":
                self._feed.close()
                self._feed, self._has_ended = open_feed(self._source), False
            self._settings = Settings.of(self._profile, setup.board, setup.format.sides, setup.line_rule)
            self._watcher = Watcher(self._settings, setup.format.discs, self._feed.name)
            self._recorder, self._position = MatchRecorder(self._store, kept.id), None
        self._state, self._problem = "playing", None

    def _describe(self) -> dict[str, Any]:
        position, camera = self._position, self._feed.state
        doubts = position.warnings if position else ()
        return {
            "state": self._state,
            "match": self._recorder and self._recorder.match_id,
            "camera": camera,
            "problem": self._problem or (self._feed.problem if camera == "reconnecting" else None),
            "image_size": self._frame and self._frame.size,
            "rings_px": position and position.board.rings_px,
            "colours": sorted({disc.player for disc in position.discs}) if position else [],
            "advice": [each.message for each in doubts if each.code in REVIEW_CODES and not each.options],
        }

    def _tell_status(self) -> None:
        if (status := self._describe()) != self.status:
            self.status = status
            self._publish("live", status)
