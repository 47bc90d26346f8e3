"""A live session: frames and actions go in, and changes to a match and events come out."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from vision_scorer.calibration.hints import Hint
from vision_scorer.errors import BadOptionError, ScorerError
from vision_scorer.game.events import Event
from vision_scorer.game.options import DEFAULT_OPTIONS
from vision_scorer.images.frames import Frame
from vision_scorer.live import sides
from vision_scorer.live.evidence import Evidence
from vision_scorer.live.placing import NO_BOARD, placing_advice
from vision_scorer.live.readings import Snapshot
from vision_scorer.live.recorder import NO_ROUND, MatchRecorder
from vision_scorer.live.schemas import (
    CameraState,
    LiveCommand,
    LiveStatus,
    Resume,
    ShotEvent,
    State,
    SunkEvent,
)
from vision_scorer.matches.errors import CameraInUseError, ConflictError, DamagedMatchError, NotFoundError
from vision_scorer.matches.match import QUICK, StoredMatch
from vision_scorer.matches.pictures import CropEncoder
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.wording import warning_text
from vision_scorer.practice.recorder import PracticeRecorder
from vision_scorer.results import REVIEW_CODES, Round, Score
from vision_scorer.scoring.profile import Profile
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observations import Observation
from vision_scorer.watching.watcher import Watcher

BOARD_SEARCH_S = 6.0  # of frames, when a round is ended after a gap: less than the pages wait for an answer

Publish = Callable[[str, Mapping[str, Any]], None]  # an event's name, and its JSON object

_log = logging.getLogger(__name__)


class Session:
    """Scores one camera's frames into a match in `store`, and calls `publish` with each shot and 20.

    It has no thread or camera: its one caller hands it frames in order of time, and actions between
    them. `source` names the footage, and `is_recording` says that it is a file. `hint` chooses among
    several boards. An action but `start` or `hand_over` does nothing if its `match_id` is not the one
    watched, or its `round_id` is not open; None stands for either.
    """

    def __init__(
        self,
        store: MatchStore,
        encode_crop: CropEncoder,
        publish: Publish,
        source: str,
        *,
        is_recording: bool = False,
        profile: Profile | None = None,
        hint: Hint | None = None,
    ) -> None:
        self._store, self._encode_crop, self._publish = store, encode_crop, publish
        self._source, self._is_recording, self._profile, self._hint = source, is_recording, profile, hint
        self._settings = Settings.of(profile, None, None)
        self._watcher = self._new_watcher()
        self._state: State = "setup"
        self._recorder: MatchRecorder | None = None
        self._evidence: Evidence | None = None  # for the recorder
        self._practice: PracticeRecorder | None = None  # in the recorder's place
        self.frame: Frame | None = None  # the newest
        self._position: Snapshot | None = None
        self.has_gap = False  # frames have gone unwatched since the last position; set it when some are lost
        self._watched_until_s = 0.0
        self._leftover_shots = 0  # that the match last handed over may yet take on this board
        self._is_scoring = False  # when the match was last read, a round would have counted
        self._unscored_shots = 0  # of the longest round since the watch began that was played while not
        self._problem: str | None = None
        self._placing = NO_BOARD
        self._reading: Score | None = None  # the open round's, when the match was last read
        self._turn: tuple[int | None, list[int] | None] = None, None  # the side to shoot, and the discs left
        self._tally: tuple[tuple[int, ...] | None, ...] = None, None  # the open round's totals and 20s

    def feed(self, frame: Frame) -> None:
        """Take the next frame. If this raises, pass the error to `stop`."""
        self.frame = frame
        if self._state == "paused":
            self._handle_events([])
        else:
            self._watched_until_s = frame.time_s
            if self._evidence and self._recorder:
                self._evidence.add(frame)
                self._recorder.drop_outs.add_frame(frame.time_s)
            self._handle_events(self._watcher.feed(frame))

    def finish(self) -> None:
        """There are no more frames: record the round in play, and stop watching the match."""
        self._handle_events(self._watcher.finish())
        self._state = "setup"

    def stop(self, error: Exception) -> None:
        """Stop watching after a failure. The status says why, unless the match has only been deleted."""
        self.leave()
        if not isinstance(error, ScorerError):
            _log.error("The live session failed", exc_info=error)
        if not isinstance(error, NotFoundError):
            why = error.phone_message if isinstance(error, ScorerError) else "The scorer has a bug."
            self._problem = f"Watching has stopped. {why} Check the score, and press Start."

    def command(
        self, command: LiveCommand, frames: Iterable[Frame] = (), prepare: Callable[[], None] | None = None
    ) -> None:
        """Do the action that `command` names. `frames` is for `end_round`, and `prepare` for `start`."""
        if command.practice and command.action == "start":
            self.practise(command.practice, command.take_over, prepare)
        elif command.practice:
            if self._practice and self._practice.id == command.practice and self._state == "playing":
                self._state = "paused"
        elif command.action == "start":
            self.start(command.match, command.take_over, prepare, command.new_match)
            if isinstance(command, Resume) and self._recorder:
                self._recorder.drop_outs.is_resumed = True
        elif command.action == "pause":
            self.pause(command.match)
        elif command.action == "stop":
            self.leave(command.match)
        elif command.action == "hand_over" and command.match:
            self.hand_over(command.match)
        elif command.action == "discard":
            self.discard(command.match, command.round)
        else:
            self.end_round(command.match, command.round, frames)
        self.read_match()

    def read_match(self) -> None:
        """Take up what has changed in the watched match: its number of discs, and its open round."""
        self._turn = self._tally = None, None
        self._is_scoring = False
        if self._recorder and self._state != "setup":
            with suppress(NotFoundError, DamagedMatchError):  # the next write to it stops the watch
                if self._recorder.is_cut_by_time:
                    self._record_last_round(self._recorder)
                stored = self._store.get(self._recorder.match_id)
                self._is_scoring = stored.is_in_play and not stored.card
                self._turn = sides.side_to_shoot(stored), sides.discs_left(stored)
                record = stored.open_round.record
                self._reading = record.reading
                self._tally = (
                    (record.result.totals, record.result.twenties) if record.reading else (None, None)
                )
                self._watcher.set_discs(stored.setup.format.agreed_discs)

    def reload_match(self) -> None:
        """The store has been read afresh. If its open round is not as this left it, watch as if restarted."""
        known = self._reading
        self.read_match()
        if self._recorder and isinstance(self._reading, Round) and self._reading != known:
            self._watch(self._store.get(self._recorder.match_id))

    def start(
        self,
        match_id: str | None = None,
        take_over: bool = False,
        prepare: Callable[[], None] | None = None,
        is_new: bool = False,
    ) -> None:
        """Watch a match, by default the last one, or resume it. `prepare` is called before a new watch.

        With `is_new` it is a match with nothing filled in.
        Without `take_over`, raises CameraInUseError while another match in play is watched or paused.
        """
        last_id = self._recorder.match_id if self._recorder else None
        match_id, watched_id = match_id or last_id, None if self._state == "setup" else last_id
        if is_new:
            if watched_id and not take_over and sides.unused_match_id(self._store) != watched_id:
                self._check_is_over(watched_id)
            match_id = sides.unused_match_id(self._store) or self._store.create(sides.UNNAMED).id
        if match_id is None or match_id == QUICK:
            raise BadOptionError("Say which match to play into.")
        stored = self._store.get(match_id)
        if stored.state.finished:
            raise ConflictError("This match is over. Start the next one.")
        if watched_id != stored.id:
            if watched_id and not take_over:
                self._check_is_over(watched_id)
            if prepare:
                prepare()
            self._watch(stored)
        self._state, self._problem = "playing", None

    def practise(
        self, practice_id: str, take_over: bool = False, prepare: Callable[[], None] | None = None
    ) -> None:
        """Count shots into a practice, or resume it. Raises NotFoundError, and otherwise as `start` does."""
        if self._state == "setup" or not self._practice or self._practice.id != practice_id:
            practice = PracticeRecorder(self._store, practice_id, self._publish)
            if self._recorder and self._state != "setup" and not take_over:
                self._check_is_over(self._recorder.match_id)
            if prepare:
                prepare()
            self._settings = Settings.of(self._profile, None, None)
            self._watcher, self._practice = self._new_watcher(None, practice.observe), practice
            self._recorder = self._evidence = self._position = None
        self._state, self._problem = "playing", None

    def pause(self, match_id: str | None = None) -> None:
        """Ignore the frames until the next `start`."""
        if recorder := self._recorder_of(match_id, None):
            self._state, self.has_gap = "paused", True
            recorder.drop_outs.add_frame(None)

    def hand_over(self, match_id: str) -> None:
        """Others are about to play: enter this match's round as it stands, and pause if it is watched."""
        try:
            self._store.setup(match_id)
        except NotFoundError:  # its game's start was taken back, and the next start will use the same id
            self.leave(match_id)
            raise
        self.read_match()
        recorder = self._recorder if self._state != "setup" else None
        if recorder and recorder.match_id == match_id:
            discs_left = self._turn[1] if self._reading else None
            self._leftover_shots = max(sum(discs_left or ()), DEFAULT_OPTIONS.min_shots - 1)
            self.pause()
            if not recorder.release_replaced_round():
                self._record_last_round(recorder)
        else:
            evidence = Evidence(lambda: self._watcher.rules)
            recorder = MatchRecorder(self._store, self._encode_crop, match_id, None, evidence)
        recorder.record_unfinished_round()

    def leave(self, match_id: str | None = None) -> None:
        """Stop watching. The round in play stays as it stands, for another camera or a person."""
        if match_id is None or (self._recorder and self._recorder.match_id == match_id):
            self._state, self._recorder, self._watcher = "setup", None, self._new_watcher()
            self._evidence = self._practice = None

    def discard(self, match_id: str | None = None, round_id: str | None = None) -> None:
        """Undo the round in play."""
        if recorder := self._recorder_of(match_id, round_id):
            self._watcher.discard_round()
            recorder.discard()

    def end_round(
        self, match_id: str | None = None, round_id: str | None = None, frames: Iterable[Frame] = ()
    ) -> None:
        """Play the round as it stands. Raises ConflictError if there is none.

        With `has_gap`, the board is measured afresh in `frames`, of which only as many as it takes are read.
        """
        if not (recorder := self._recorder_of(match_id, round_id)):
            return
        if recorder.release_replaced_round():
            self._watcher.discard_round()
        elif recorder.is_stopped:
            raise ConflictError("This match has been ended. Take that back to play on.")
        elif self._watched_until_s < recorder.recorded_until_s:
            raise ConflictError("The match has this part of the video already. Let it play on.")
        elif self.has_gap:
            present, events = self._measure_board(frames), self._watcher.end_round()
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

    def status(
        self, camera: CameraState = "live", camera_problem: str | None = None, is_overloaded: bool = False
    ) -> LiveStatus:
        """The session's state and what it sees, with what the caller knows of the camera."""
        position = self._position.score if self._position else None
        warnings = position.warnings if position else ()
        to_shoot, discs_left = (None, None) if self._state == "setup" else self._turn
        totals, twenties = (None, None) if self._state == "setup" else self._tally
        return LiveStatus(
            state=self._state,
            match=self._recorder.match_id if self._recorder else None,
            practice=self._practice.id if self._practice else None,
            camera=camera,
            problem=self._problem or camera_problem,
            image_size=self.frame.size if self.frame else None,
            rings_px=position.board.rings_px if position else None,
            colours=sorted({disc.player for disc in position.discs}) if position else [],
            advice=[
                warning_text(each) for each in warnings if each.code in REVIEW_CODES and not each.options
            ],
            placing=self._placing if position else NO_BOARD,
            to_shoot=to_shoot,
            discs_left=discs_left,
            totals=totals,
            twenties=twenties,
            overloaded=is_overloaded,
        )

    def _watch(self, stored: StoredMatch) -> None:
        """Begin on a match, knowing nothing of its round in play."""
        setup, recording = stored.setup, self._source if self._is_recording else None
        self._settings = Settings.of(self._profile, setup.board, setup.format.sides, setup.line_rule)
        evidence = Evidence(lambda: self._watcher.rules)
        leftover = self._leftover_shots if stored.event_id and not stored.has_play else 0
        recorder = MatchRecorder(self._store, self._encode_crop, stored.id, recording, evidence, leftover)
        paused_s = self.frame.time_s - self._watched_until_s if self.frame else 0.0
        recorder.drop_outs.add_early_play(self._unscored_shots, paused_s)

        def observe(observation: Observation) -> None:
            evidence.observe(observation)
            recorder.drop_outs.observe(observation)

        self._watcher, self._leftover_shots = self._new_watcher(setup.format.agreed_discs, observe), 0
        self._recorder, self._evidence, self._practice = recorder, evidence, None
        self._position, self.has_gap, self._watched_until_s = None, False, 0.0
        self._is_scoring, self._unscored_shots = True, 0

    def _new_watcher(
        self, discs: int | None = None, on_observation: Callable[[Observation], None] | None = None
    ) -> Watcher:
        return Watcher(self._settings, discs, self._source, hint=self._hint, on_observation=on_observation)

    def _recorder_of(self, match_id: str | None, round_id: str | None) -> MatchRecorder | None:
        """The recorder, if it has this match and open round. Raises ConflictError when none is watched."""
        if self._state == "setup" or not (recorder := self._recorder):
            raise ConflictError("The camera is not watching a match. Press Start first.")
        if match_id not in (None, recorder.match_id):
            return None
        self._handle_events([])
        is_meant = round_id is None or round_id == self._store.get(recorder.match_id).open_round.id
        return recorder if is_meant else None

    def _handle_events(self, events: Sequence[Event]) -> None:
        """Bring the match up to date with these events, and with any that the recorder has held back."""
        recorder = None if self._state == "setup" else self._recorder
        if recorder and (events or recorder.has_held_play):
            if recorder.is_cut_by_time:
                self._record_last_round(recorder, events)
                recorder = None
            elif recorder.release_replaced_round():
                self._watcher.discard_round()
                recorder = None
            else:
                recorder.record_held_play()
        for event in events:
            snapshot = self._snapshot(event)
            if event.kind in ("board_found", "position", "board_lost"):
                self._position = snapshot
                self._placing = placing_advice(snapshot.score.board, snapshot.rgb) if snapshot else NO_BOARD
            if event.kind == "position":
                self.has_gap = False
            if isinstance(event.score, Round) and not self._is_scoring:
                self._unscored_shots = max(self._unscored_shots, len(event.score.shots))
            if not recorder:
                continue
            if isinstance(event.score, Round):
                sides.take_colours(self._store, recorder.match_id, event.score)
            if event.kind == "round" and snapshot and isinstance(snapshot.score, Round):
                recorder.record_round(snapshot.score, snapshot.rgb)
            elif event.kind == "position" and snapshot:
                recorder.drop_outs.see_board(event.time_s)
                recorder.record_position(snapshot.score, snapshot.rgb)
            elif (play := event.shot or event.sunk) and event.time_s >= recorder.recorded_until_s:
                side = recorder.side_of(play.player)
                body = SunkEvent(match=recorder.match_id, side=side, time_s=play.time_s, player=play.player)
                if event.shot:
                    body = ShotEvent(**body.model_dump(), valid=event.shot.valid)
                self._publish(event.kind, body.model_dump(mode="json"))
        if events:
            self.read_match()

    def _record_last_round(self, recorder: MatchRecorder, events: Sequence[Event] = ()) -> None:
        """Close the watcher's round in play, and record it and any that is among `events`."""
        for event in (*events, *self._watcher.finish()):
            if event.kind == "round" and (last := self._snapshot(event)) and isinstance(last.score, Round):
                recorder.record_last_round(last.score, last.rgb)

    def _snapshot(self, event: Event) -> Snapshot | None:
        """An event's score, with its own picture or else the newest frame."""
        if not (event.score and self.frame):
            return None
        return Snapshot(event.score, self.frame.rgb() if event.rgb is None else event.rgb, event.time_s)

    def _measure_board(self, frames: Iterable[Frame]) -> Snapshot | None:
        """What lies on the board in these frames, by a new watcher that knows nothing of the round."""
        watcher, until_s = self._new_watcher(), math.inf
        for frame in frames:
            if frame.time_s >= until_s:
                break
            self.frame, until_s = frame, min(until_s, frame.time_s + BOARD_SEARCH_S)
            if snapshot := next(filter(None, map(self._snapshot, watcher.feed(frame))), None):
                return snapshot
        return None

    def _check_is_over(self, match_id: str) -> None:
        """Raise CameraInUseError if this match is still in play."""
        with suppress(NotFoundError, DamagedMatchError):
            stored = self._store.get(match_id)
            if stored.is_in_play:
                names = " v ".join(team.name for team in stored.setup.teams)
                raise CameraInUseError(f"The camera is keeping score for {names}.")
