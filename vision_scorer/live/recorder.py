"""Write a watcher's scores into a match's open round."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial

from vision_scorer.calibration.geometry import Array
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.live.evidence import Evidence
from vision_scorer.matches import edits
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import Status, StoredMatch, StoredRound
from vision_scorer.matches.pictures import CropEncoder, round_picture
from vision_scorer.matches.questions import with_fragment_warning
from vision_scorer.matches.round import SAME_PLACE_MM
from vision_scorer.matches.store import MatchStore
from vision_scorer.results import Round, Score, ScoreWarning

RoundChange = Callable[[StoredRound], StoredRound]

NO_ROUND = "No round is in play. Shoot first, or type the round in."
_RESTARTED = (
    "Watching was started again in this round, so play may have been missed. Check the discs and the 20s."
)
_ENDED_UNWATCHED = "This round ended while it was not being watched. Check the discs and the 20s."
_ENDED_STOPPED = "This round ended while the match was stopped. Check that it counts, and its 20s."
_MAY_HAVE_MISSED = "The board was not being watched at the end of this round. Check the 20s."
_CHANGED = "The discs changed while the board was not being watched, and were scored as they lay at the end."
_NOT_IN_VIEW = (
    "The board could not be seen when this round was ended, so it was scored as last seen. Check it."
)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A score, and the picture that it was read from at `time_s`."""

    score: Score
    rgb: Array
    time_s: float


class MatchRecorder:
    """Records one match. People may correct, play or undo rounds between any two of its calls.

    `recording` names the source when that is a file, which plays from its start. What the match holds of it
    already, up to `recorded_until_s`, is not recorded again. Any other round that an earlier watcher left in
    play keeps its 20s, and asks for review.

    While the match is stopped, by time or a forfeit, nothing is written. The round in play is held, and is
    recorded if the stop is taken back.
    """

    def __init__(
        self,
        store: MatchStore,
        encode_crop: CropEncoder,
        match_id: str,
        recording: str | None,
        evidence: Evidence,
    ) -> None:
        self._store, self.match_id, self._recording = store, match_id, recording
        self._encode_crop, self._evidence = encode_crop, evidence
        self._round_id: str | None = None  # the round that holds the watcher's running reading
        self._awaiting_clear_board = False  # the discs in view have been scored or discarded already
        self._held: Snapshot | None = None  # the round in play, as last seen while the match was stopped
        self._held_round_is_over = False
        stored = store.get(match_id)
        self.recorded_until_s = max(map(self._recorded_end_s, stored.rounds))
        current = stored.open_round
        is_interrupted = isinstance(current.record.reading, Round) and not self._is_from_recording(current)
        self._interrupted_round_id = current.id if is_interrupted else None

    @property
    def is_stopped(self) -> bool:
        return self._store.setup(self.match_id).ending is not None

    @property
    def has_held_play(self) -> bool:
        return bool(self._held or self._held_round_is_over)

    def record_held_play(self) -> None:
        """Record what was held, if the match is no longer stopped. A round that is over asks for review."""
        if not self.has_held_play or self.is_stopped:
            return
        if self._held:
            self._write(self._held.score, self._held.rgb, "open")
        if self._held_round_is_over and self._round_id:
            self._play_as_last_seen(_ENDED_STOPPED)
            self._forget_round()
        self._held, self._held_round_is_over = None, False

    def release_replaced_round(self) -> bool:
        """Stop recording the round in play if a person has scored or replaced it. Returns whether so."""
        current = self._store.get(self.match_id).open_round
        has_camera_reading = isinstance(current.record.reading, Round)
        if self._round_id is None or (self._round_id == current.id and has_camera_reading):
            return False
        self._forget_round()
        return True

    def record_position(self, position: Round | Score, rgb: Array) -> None:
        """Update the open round from the running position. A plain Score means that no round is in play."""
        if self.is_stopped:
            return self._hold(position, rgb, is_finished=False)
        if self._interrupted_round_id:
            self._play_interrupted_round_if_over(self._interrupted_round_id, position)
        if isinstance(position, Round):
            if position.end_s >= self.recorded_until_s:
                self._write(position, rgb, "open")
            return
        self._awaiting_clear_board = self._awaiting_clear_board and bool(position.discs)
        if self._round_id:  # those shots were practice
            self._store.change_round(self.match_id, self._round_id, edits.drop_camera_reading)
            self._round_id = None

    def record_round(self, finished: Round, rgb: Array) -> None:
        """Play the open round with a finished reading."""
        if self.is_stopped:
            return self._hold(finished, rgb, is_finished=True)
        self._write(with_fragment_warning(finished), rgb, "played")

    def record_position_as_round(self, position: Snapshot) -> None:
        """Play the open round on the discs in view, when no shot was seen. Raises ConflictError with none."""
        if self._has_camera_reading():  # an earlier watcher's
            self._write(_as_round(position, None), position.rgb, "played", replaces_reading=True)
        elif position.score.discs and not self._awaiting_clear_board:
            self._write(position.score, position.rgb, "played")
        else:
            raise ConflictError(NO_ROUND)

    def record_round_after_gap(
        self, finished: Snapshot | None, last_position: Snapshot | None, present: Snapshot | None
    ) -> None:
        """Play the open round when the board has gone unwatched since `last_position`.

        `finished` is the watcher's round, if one was in play. `present` is None when the board cannot be
        seen. Raises ConflictError when there is no round to play.
        """
        if finished and isinstance(finished.score, Round):
            self._record_watched_round_after_gap(finished.score, finished.rgb, present)
            return
        if not present:
            raise ConflictError("The board cannot be seen. Check the camera, or type the round in.")
        is_unchanged = last_position and _has_same_discs(last_position.score, present.score)
        has_new_discs = present.score.discs and not (is_unchanged and self._awaiting_clear_board)
        if not (has_new_discs or self._has_camera_reading()):
            raise ConflictError(NO_ROUND)
        reading = _with_warning(_as_round(present, None), _MAY_HAVE_MISSED, (last_position or present).time_s)
        self._write(reading, present.rgb, "played", replaces_reading=True)

    def discard(self) -> None:
        """Undo the open round. It stays stored, so that it can be put back."""
        self._store.change_round(self.match_id, self._store.get(self.match_id).open_round.id, edits.undo)
        self._forget_round()

    def side_of(self, colour: str) -> int | None:
        """The side that plays `colour` in the open round, if any does."""
        record = self._store.get(self.match_id).open_round.record
        return record.owners.get(colour, record.colours.index(colour) if colour in record.colours else None)

    def _forget_round(self) -> None:
        self._round_id, self._awaiting_clear_board = None, True
        self._held, self._held_round_is_over = None, False

    def _hold(self, score: Round | Score, rgb: Array, *, is_finished: bool) -> None:
        if self._held_round_is_over:  # what follows it is no part of this match
            return
        if isinstance(score, Round):
            self._held, self._held_round_is_over = Snapshot(score, rgb, score.end_s), is_finished
        elif self._round_id:  # swept up after too few shots for the watcher to report a round
            self._held_round_is_over = True
        else:  # practice
            self._held = None

    def _record_watched_round_after_gap(self, seen: Round, rgb: Array, present: Snapshot | None) -> None:
        if not present:
            self.record_round(_with_warning(seen, _NOT_IN_VIEW, seen.end_s), rgb)
        elif not _has_same_discs(seen, present.score):
            self._write(seen, rgb, "open")  # its 20s are carried over from there
            message = f"{_CHANGED} Before that it stood at {_totals_text(seen)}."
            reading = _with_warning(_as_round(present, seen), message, seen.end_s)
            self._write(reading, present.rgb, "played", replaces_reading=True)
        elif _has_all_shots(seen, self._store.get(self.match_id)):
            self.record_round(seen, rgb)
        else:
            self.record_round(_with_warning(seen, _MAY_HAVE_MISSED, seen.end_s), rgb)

    def _has_camera_reading(self) -> bool:
        return isinstance(self._store.get(self.match_id).open_round.record.reading, Round)

    def _is_from_recording(self, stored: StoredRound) -> bool:
        reading = stored.record.reading
        if self._recording is None or not isinstance(reading, Round):
            return False
        return os.path.realpath(reading.source) == os.path.realpath(self._recording)

    def _recorded_end_s(self, stored: StoredRound) -> float:
        reading = stored.record.reading
        return reading.end_s if isinstance(reading, Round) and self._is_from_recording(stored) else -math.inf

    def _play_interrupted_round_if_over(self, round_id: str, position: Round | Score) -> None:
        """Play it as last read if `position` cannot belong to it, so that its 20s do not join the next."""
        stored = self._store.get(self.match_id)
        reading = stored.open_round.record.reading
        if stored.open_round.id != round_id or not isinstance(reading, Round) or not stored.is_in_play:
            return
        if isinstance(position, Round):
            is_over = self._round_id is None and _has_all_shots(reading, stored)
        else:  # a watcher takes the last shot or two of a round for practice
            is_over = bool(self._round_id or (reading.discs and not position.discs))
        if is_over:
            self._play_as_last_seen(_ENDED_UNWATCHED)

    def _play_as_last_seen(self, message: str) -> None:
        """Play the open round with the camera's score that it holds, and this warning."""
        stored = self._store.get(self.match_id)
        current = stored.open_round
        if isinstance(seen := current.record.reading, Round) and stored.is_in_play:
            reading = _with_warning(seen, message, seen.end_s)
            edit = partial(edits.play_with_reading, reading=reading)
            is_own = self._round_id is not None and current.id != self._interrupted_round_id
            self._store.change_round(
                self.match_id, current.id, self._with_evidence(edit, reading) if is_own else edit
            )
        self._round_id = None

    def _write(self, reading: Score, rgb: Array, status: Status, replaces_reading: bool = False) -> None:
        """Put `reading` in the open round. With `replaces_reading`, it lacks the 20s seen so far."""
        stored = self._store.get(self.match_id)
        current = stored.open_round
        if not stored.is_in_play:
            return
        if isinstance(reading, Round):
            earlier = (each for each in stored.rounds if each is not current)
            if any(reading.start_s < self._recorded_end_s(each) for each in earlier):
                return
            if current.id == self._interrupted_round_id:
                reading = _with_warning(reading, _RESTARTED, reading.start_s)
        edit: RoundChange = partial(
            edits.set_camera_reading,
            reading=reading,
            picture=round_picture(ArrayPhoto(rgb), reading, self._encode_crop),
            status=status,
            is_first=replaces_reading or not (self._round_id or self._is_from_recording(current)),
        )
        if isinstance(reading, Round) and status == "played":
            edit = self._with_evidence(edit, reading)
        elif isinstance(reading, Round):
            self._evidence.note_doubts(reading)
        self._store.change_round(self.match_id, self._round_id or current.id, edit)
        self._round_id = current.id if status == "open" else None
        self._awaiting_clear_board = status == "played"

    def _with_evidence(self, play: RoundChange, finished: Round) -> RoundChange:
        """An edit that plays the open round, made to store its log and its replay too."""
        replay, log = self._evidence.replay(finished, self._encode_crop), self._evidence.log(finished)
        self._evidence.forget(finished)
        return lambda old: replace(play(old), replay=replay, log=log) if old.status == "open" else old


def _as_round(position: Snapshot, seen: Round | None) -> Round:
    """The discs of `position`, as a round with no 20s that has the shots of `seen`."""
    time_s = round(position.time_s, 2)
    start_s, shots = (seen.start_s, seen.shots) if seen else (time_s, ())
    score = {field.name: getattr(position.score, field.name) for field in fields(Score)}
    return Round(**score, start_s=start_s, end_s=time_s, complete=False, shots=shots, sunk=())


def _with_warning(reading: Round, message: str, time_s: float) -> Round:
    """`reading` with a doubt that the referee did not know of, and that its alternatives cannot settle."""
    warning = ScoreWarning("missed_play", message, time_s=round(time_s, 2))
    return replace(reading, warnings=(warning, *reading.warnings), needs_review=True, alternatives=())


def _has_all_shots(reading: Round, stored: StoredMatch) -> bool:
    return len(reading.shots) >= stored.setup.format.discs * stored.setup.format.sides


def _has_same_discs(before: Score, after: Score) -> bool:
    return len(before.discs) == len(after.discs) and all(
        any(math.dist(old.xy_mm, new.xy_mm) <= SAME_PLACE_MM for new in after.discs) for old in before.discs
    )


def _totals_text(score: Score) -> str:
    return ", ".join(f"{player.colour} {player.total}" for player in score.players)
