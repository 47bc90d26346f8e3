"""A camera over a table. One thread owns the feed and the watcher, and takes commands between frames."""

import logging
import math
import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadOptionError, ScorerError, UnreadableError
from vision_scorer.game.events import Event
from vision_scorer.live.recorder import NO_ROUND, MatchRecorder, Snapshot
from vision_scorer.live.schemas import Action, LiveStatusJson, ShotJson, State, SunkJson
from vision_scorer.matches.errors import CameraInUseError, ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.match import QUICK
from vision_scorer.matches.pictures import JPEG_QUALITY
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.wording import warning_text
from vision_scorer.media.cameras import open_feed
from vision_scorer.media.encoding import encode_reduced_jpeg
from vision_scorer.media.frames import Frame
from vision_scorer.results import REVIEW_CODES, Round, Shot, Sunk
from vision_scorer.scoring.profile import Profile
from vision_scorer.scoring.settings import Settings
from vision_scorer.watching.watcher import Watcher

POLL_S = 0.1  # how long a command waits when no frames are coming
COMMAND_TIMEOUT_S = 30.0  # far longer than reading a frame or opening a camera takes
PAUSE_AFTER_FAILURE_S = 1.0  # so that a failure on every frame does not flood the log
FRAME_WAIT_S = 2.0  # End round after a gap waits this long for each frame,
BOARD_SEARCH_S = 6.0  # and this long for the board: together, less than the pages wait for an answer
PREVIEW_PX = 960  # the long side: enough to aim the camera by
_NO_PICTURE = "No picture is coming. Check that the camera is on and connected."

Publish = Callable[[str, Mapping[str, Any]], None]

_log = logging.getLogger(__name__)


class LiveTable:
    """Watches the camera `source`, records rounds in `store`, and calls `publish` with each event.

    Raises UnreadableError when `source` gives no picture. A video file plays from its start at each Start.
    `hint` chooses among several boards.
    """

    def __init__(
        self,
        source: str,
        store: MatchStore,
        publish: Publish,
        profile: Profile | None = None,
        hint: Hint | None = None,
    ) -> None:
        self._source, self._store, self._publish, self._profile = source, store, publish, profile
        self._hint = hint
        self._feed = open_feed(source)
        self._settings = Settings.of(profile, None, None)
        self._watcher = self._new_watcher()
        self._state: State = "setup"
        self._recorder: MatchRecorder | None = None
        self._frame: Frame | None = None
        self._position: Snapshot | None = None
        self._position_is_stale = False  # frames have gone unwatched since the watcher last reported one
        self._watched_until_s = 0.0
        self._problem: str | None = None
        self._feed_has_ended = False
        self._commands: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self.status = self._current_status()
        self._thread = threading.Thread(target=self._run, name="crokinole-live", daemon=True)
        self._thread.start()

    def command(
        self, action: Action, match_id: str | None = None, round_id: str | None = None, take_over: bool = True
    ) -> None:
        """Run an action and wait for it.

        Any but starting does nothing if `match_id` is not watched, or `round_id` is not open. Without
        `take_over`, starting raises CameraInUseError while another match in play is watched.
        """
        done: Future[None] = Future()
        self._commands.put((lambda: self._perform(action, match_id, round_id, take_over), done))
        try:
            done.result(COMMAND_TIMEOUT_S)
        except TimeoutError:
            done.cancel()
            raise ConflictError("The camera is not answering. Check it, and try again.") from None

    def preview_jpeg(self) -> bytes:
        """The newest frame, reduced. Raises NotFoundError before the first."""
        if (frame := self._frame) is None:
            raise NotFoundError("The camera has sent no picture yet.")
        return encode_reduced_jpeg(frame.rgb(), PREVIEW_PX, JPEG_QUALITY)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(COMMAND_TIMEOUT_S)
        self._feed.close()

    def _new_watcher(self, discs: int | None = None) -> Watcher:
        return Watcher(self._settings, discs, self._feed.name, hint=self._hint)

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
                why = error.phone_message if isinstance(error, ScorerError) else "The scorer has a bug."
                self._problem = f"Watching has stopped. {why} Check the score, and press Start."
                self._state, self._recorder = "setup", None
                self._watcher = self._new_watcher()
                self._closing.wait(PAUSE_AFTER_FAILURE_S)
            self._publish_status()

    def _run_command(self, command: Callable[[], None], done: Future[None]) -> None:
        if done.set_running_or_notify_cancel():
            try:
                command()
                self._publish_status()
                done.set_result(None)
            except Exception as error:  # handed to whoever asked
                done.set_exception(error)

    def _step(self) -> None:
        if frame := self._feed.read(POLL_S):
            self._frame = frame
            if self._state != "paused":
                self._watched_until_s = frame.time_s
                self._handle_events(self._watcher.feed(frame))
        elif self._feed.state == "ended":
            if not self._feed_has_ended:
                self._feed_has_ended = True
                self._handle_events(self._watcher.finish())
                self._state = "setup"
            self._closing.wait(POLL_S)
        elif self._feed.state == "reconnecting":
            self._position_is_stale = True

    def _handle_events(self, events: Iterable[Event]) -> None:
        events, recorder = list(events), None if self._state == "setup" else self._recorder
        if events and recorder and recorder.release_replaced_round():
            self._watcher.discard_round()
            recorder = None
        for event in events:
            snapshot = self._snapshot(event)
            if event.kind in ("board_found", "position", "board_lost"):
                self._position = snapshot
            if event.kind == "position":
                self._position_is_stale = False
            if not recorder:
                continue
            if event.kind == "round" and snapshot and isinstance(snapshot.score, Round):
                recorder.record_round(snapshot.score, snapshot.rgb)
            elif event.kind == "position" and snapshot:
                recorder.record_position(snapshot.score, snapshot.rgb)
            elif event.time_s < recorder.recorded_until_s:
                continue
            elif shot := event.shot:
                shot_json: ShotJson = {**_play_json(recorder, shot), "valid": shot.valid}
                self._publish("shot", shot_json)
            elif event.sunk:
                self._publish("sunk", _play_json(recorder, event.sunk))

    def _snapshot(self, event: Event) -> Snapshot | None:
        """An event's score, with its own picture or else the newest frame."""
        if not (event.score and self._frame):
            return None
        return Snapshot(event.score, self._frame.rgb() if event.rgb is None else event.rgb, event.time_s)

    def _perform(self, action: Action, match_id: str | None, round_id: str | None, take_over: bool) -> None:
        recorder = self._recorder
        if action == "start":
            return self._start(match_id or (recorder.match_id if recorder else None), take_over)
        if self._state == "setup" or recorder is None:
            raise ConflictError("The camera is not watching a match. Press Start first.")
        if match_id not in (None, recorder.match_id):
            return
        if action == "pause":
            self._state, self._position_is_stale = "paused", True
        elif round_id not in (None, self._store.get(recorder.match_id).open_round.id):
            return
        elif action == "discard":
            self._watcher.discard_round()
            recorder.discard()
        elif recorder.release_replaced_round():
            self._watcher.discard_round()
        else:
            self._end_round(recorder)

    def _end_round(self, recorder: MatchRecorder) -> None:
        if self._watched_until_s < recorder.recorded_until_s:
            raise ConflictError("The match has this part of the video already. Let it play on.")
        if self._position_is_stale:
            present, events = self._read_board(), self._watcher.end_round()
            finished = [event for event in events if event.kind == "round"]
            self._handle_events(finished[:-1])
            last_round = self._snapshot(finished[-1]) if finished else None
            recorder.record_round_after_gap(last_round, self._position, present)
            self._position = present or self._position
        elif events := self._watcher.end_round():
            self._handle_events(events)
        elif self._position:
            recorder.record_position_as_round(self._position)
        else:
            raise ConflictError(NO_ROUND)

    def _read_board(self) -> Snapshot | None:
        """What lies on the board at present, by a new watcher that knows nothing of the round."""
        watcher, until_s = self._new_watcher(), math.inf
        while (frame := self._feed.read(FRAME_WAIT_S)) and frame.time_s < until_s:
            self._frame, until_s = frame, min(until_s, frame.time_s + BOARD_SEARCH_S)
            if snapshot := next(filter(None, map(self._snapshot, watcher.feed(frame))), None):
                return snapshot
        return None

    def _start(self, match_id: str | None, take_over: bool) -> None:
        if match_id in (None, QUICK):
            raise BadOptionError("Say which match to play into.")
        stored = self._store.get(str(match_id))
        if stored.state.finished:
            raise ConflictError("This match is over. Start the next one.")
        watched_id = self._recorder.match_id if self._recorder and self._state != "setup" else None
        if watched_id != stored.id:
            if watched_id and not take_over:
                self._check_is_over(watched_id)
            if self._feed.is_recording or self._feed.state == "ended":
                self._feed.close()
                try:
                    self._feed, self._feed_has_ended = open_feed(self._source), False
                except UnreadableError as error:
                    raise UnreadableError(error.message, _NO_PICTURE) from None
            setup, name = stored.setup, self._feed.name
            self._settings = Settings.of(self._profile, setup.board, setup.format.sides, setup.line_rule)
            self._watcher = self._new_watcher(setup.format.discs)
            self._recorder = MatchRecorder(self._store, stored.id, name if self._feed.is_recording else None)
            self._position, self._position_is_stale, self._watched_until_s = None, False, 0.0
        self._state, self._problem = "playing", None

    def _check_is_over(self, match_id: str) -> None:
        """Raise CameraInUseError if this match is still in play."""
        with suppress(NotFoundError, DamagedMatchError):
            stored = self._store.get(match_id)
            if stored.is_in_play:
                sides = " v ".join(team.name for team in stored.setup.teams)
                raise CameraInUseError(f"The camera is keeping score for {sides}.")

    def _current_status(self) -> LiveStatusJson:
        position, camera = self._position.score if self._position else None, self._feed.state
        doubts = position.warnings if position else ()
        return {
            "state": self._state,
            "match": self._recorder.match_id if self._recorder else None,
            "camera": camera,
            "problem": self._problem
            or ((self._feed.problem or _NO_PICTURE) if camera == "reconnecting" else None),
            "image_size": self._frame.size if self._frame else None,
            "rings_px": position.board.rings_px if position else None,
            "colours": sorted({disc.player for disc in position.discs}) if position else [],
            "advice": [
                warning_text(each) for each in doubts if each.code in REVIEW_CODES and not each.options
            ],
        }

    def _publish_status(self) -> None:
        if (status := self._current_status()) != self.status:
            self.status = status
            self._publish("live", status)


def _play_json(recorder: MatchRecorder, play: Shot | Sunk) -> SunkJson:
    """The fields that a shot's event and a 20's share."""
    side = recorder.side_of(play.player)
    return {"match": recorder.match_id, "side": side, "time_s": play.time_s, "player": play.player}
