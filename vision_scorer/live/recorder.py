"""Write a watcher's scores into a match's open round."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from vision_scorer.calibration.geometry import Array
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.live.drop_outs import DropOuts
from vision_scorer.live.evidence import Evidence
from vision_scorer.live.readings import (
    Snapshot,
    as_round,
    has_all_shots,
    has_same_discs,
    totals_text,
    with_warning,
)
from vision_scorer.live.sides import shot_count
from vision_scorer.matches import edits
from vision_scorer.matches.colours import with_first_shot
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.match import Status, StoredMatch, StoredRound
from vision_scorer.matches.pictures import CropEncoder, round_picture
from vision_scorer.matches.questions import with_fragment_warning
from vision_scorer.matches.store import MatchStore
from vision_scorer.results import Round, Score

RoundChange = Callable[[StoredRound], StoredRound]

NO_ROUND = "No round is in play. Shoot first, or type the round in."
_RESTARTED = (
    "Watching was started again in this round, so play may have been missed. Check the discs and the 20s."
)
_ENDED_UNWATCHED = "This round ended while it was not being watched. Check the discs and the 20s."
_ENDED_STOPPED = "This round ended while the match was stopped. Check that it counts, and its 20s."
_HANDED_OVER = "The next game began before this round was seen to end. Check that it counts, and its 20s."
_MAY_HAVE_MISSED = "The board was not being watched at the end of this round. Check the 20s."
_CHANGED = "The discs changed while the board was not being watched, and were scored as they lay at the end."
_NOT_IN_VIEW = (
    "The board could not be seen when this round was ended, so it was scored as last seen. Check it."
)


class MatchRecorder:
    """Records one match. People may correct, play or undo rounds between any two of its calls.

    `recording` names the source when that is a file, which plays from its start. What the match holds of it
    already, up to `recorded_until_s`, is not recorded again. Any other round that an earlier watcher left in
    play keeps its 20s, and asks for review.

    While the match is stopped, by time or a forfeit, nothing is written. The round in play is held, and is
    recorded if the stop is taken back.

    Up to `leftover_shots` on a board that has not been cleared belong to the game before, and are left out.
    """

    def __init__(
        self,
        store: MatchStore,
        encode_crop: CropEncoder,
        match_id: str,
        recording: str | None,
        evidence: Evidence,
        leftover_shots: int = 0,
    ) -> None:
        self._store, self.match_id, self._recording = store, match_id, recording
        self._encode_crop, self._evidence = encode_crop, evidence
        self._round_id: str | None = None  # the round that holds the watcher's running reading
        self._awaiting_clear_board = False  # the discs in view have been scored or discarded already
        self._held: Snapshot | None = None  # the round in play, as last seen while the match was stopped
        self._held_round_is_over = False
        stored = store.get(match_id)
        self.drop_outs, self._leftover_shots = DropOuts(stored, recording is not None), leftover_shots
        self.recorded_until_s = max(map(self._recorded_end_s, stored.rounds))
        current = stored.open_round
        is_interrupted = isinstance(current.record.reading, Round) and not self._is_from_recording(current)
        self._interrupted_round_id = current.id if is_interrupted else None

    @property
    def is_stopped(self) -> bool:
        return self._store.setup(self.match_id).ending is not None

    @property
    def is_cut_by_time(self) -> bool:
        """Whether the round in play has been entered as it stood, because time was called in its event."""
        if not (self._round_id and self.is_stopped):
            return False
        stored = self._store.get(self.match_id)
        return bool(stored.event_id) and [each.id for each in stored.played[-1:]] == [self._round_id]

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
        if self.drop_outs.has_unasked:
            self._ask_about_lost_round()

    def record_round(self, finished: Round, rgb: Array) -> None:
        """Play the open round with a finished reading."""
        if self.is_stopped:
            return self._hold(finished, rgb, is_finished=True)
        self._write(self._checked(finished), rgb, "played")

    def record_last_round(self, finished: Round, rgb: Array) -> None:
        """Record a round that time or the next game has cut off. Unless it has all its shots, it asks."""
        stored = self._store.get(self.match_id)
        finished = replace(finished, complete=finished.complete and has_all_shots(finished, stored))
        if not (self._round_id and self.is_cut_by_time):
            return self.record_round(finished, rgb)
        reading = self._checked(finished)
        picture = round_picture(ArrayPhoto(rgb), reading, self._encode_crop)
        replay, log = self._evidence.replay(reading, self._encode_crop), self._evidence.log(reading)

        def finish(old: StoredRound) -> StoredRound:
            if old.record.corrections.dismissed or old.record.is_typed:  # a person has been quicker
                return old
            return replace(
                old, record=old.record.read_again(reading), picture=picture, replay=replay, log=log
            )

        self._store.change_round(self.match_id, self._round_id, finish)
        self._forget_round()

    def record_unfinished_round(self) -> None:
        """Play the open round as it was last seen, if a camera has left a reading in it. It asks."""
        self._play_as_last_seen(_HANDED_OVER)

    def record_position_as_round(self, position: Snapshot) -> None:
        """Play the open round on the discs in view, when no shot was seen. Raises ConflictError with none."""
        if self._has_camera_reading():  # an earlier watcher's
            self._write(as_round(position, None), position.rgb, "played", replaces_reading=True)
        elif position.score.discs and not self._awaiting_clear_board:
            is_in_event = self._store.get(self.match_id).event_id  # there, a photo's colours are never asked
            self._write(as_round(position, None) if is_in_event else position.score, position.rgb, "played")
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
        is_unchanged = last_position and has_same_discs(last_position.score, present.score)
        has_new_discs = present.score.discs and not (is_unchanged and self._awaiting_clear_board)
        if not (has_new_discs or self._has_camera_reading()):
            raise ConflictError(NO_ROUND)
        reading = with_warning(as_round(present, None), _MAY_HAVE_MISSED, (last_position or present).time_s)
        self._write(reading, present.rgb, "played", replaces_reading=True)

    def discard(self) -> None:
        """Undo the open round. It stays stored, so that it can be put back."""
        self._store.change_round(self.match_id, self._store.get(self.match_id).open_round.id, edits.undo)
        self._forget_round()

    def side_of(self, colour: str) -> int | None:
        """The side that plays `colour` in the open round, if any does."""
        record = self._store.get(self.match_id).open_round.record
        return record.owners.get(colour, record.colours.index(colour) if colour in record.colours else None)

    def _checked(self, finished: Round) -> Round:
        """A finished round, with a warning for any part of it that was not seen."""
        shots = shot_count(self._store.get(self.match_id))
        return self.drop_outs.checked(with_fragment_warning(finished), shots)

    def _ask_about_lost_round(self) -> None:
        """After a long drop-out between rounds, have the last one ask, as no other may follow."""
        stored = self._store.get(self.match_id)
        if not (stored.played and stored.is_in_play) or self._has_camera_reading():
            return
        last = stored.played[-1]
        if not isinstance(seen := last.record.reading, Round) or last.record.is_typed:
            return
        if warning := self.drop_outs.take_lost_round_warning(shot_count(stored)):
            reading = with_warning(seen, warning.message, warning.time_s or 0.0)
            replay = last.replay or self._evidence.replay(reading, self._encode_crop)
            self._store.change_round(
                self.match_id,
                last.id,
                lambda old: replace(old, record=old.record.read_again(reading), replay=replay),
            )

    def _is_leftover(self, reading: Round) -> bool:
        is_cleared = self.drop_outs.was_clear_before(reading.start_s)
        return 0 < len(reading.shots) <= self._leftover_shots and not is_cleared

    def _follow_first_shot(self, stored: StoredMatch, reading: Round, status: Status) -> None:
        """Give a game's guessed colours out in the order in which its first round shot them."""
        is_sure = status == "played" and self.drop_outs.saw_first_shot(reading, shot_count(stored))
        follow = partial(with_first_shot, first_round=reading, is_sure=is_sure)
        if follow(stored.setup) != stored.setup:
            self._store.change_setup(self.match_id, follow)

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
            self.record_round(with_warning(seen, _NOT_IN_VIEW, seen.end_s), rgb)
        elif not has_same_discs(seen, present.score):
            self._write(seen, rgb, "open")  # its 20s are carried over from there
            message = f"{_CHANGED} Before that it stood at {totals_text(seen)}."
            reading = with_warning(as_round(present, seen), message, seen.end_s)
            self._write(reading, present.rgb, "played", replaces_reading=True)
        elif has_all_shots(seen, self._store.get(self.match_id)):
            self.record_round(seen, rgb)
        else:
            self.record_round(with_warning(seen, _MAY_HAVE_MISSED, seen.end_s), rgb)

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
            is_over = self._round_id is None and has_all_shots(reading, stored)
        else:  # a watcher takes the last shot or two of a round for practice
            is_over = bool(self._round_id or (reading.discs and not position.discs))
        if is_over:
            self._play_as_last_seen(_ENDED_UNWATCHED)

    def _play_as_last_seen(self, message: str) -> None:
        """Play the open round with the camera's score that it holds, and this warning."""
        stored = self._store.get(self.match_id)
        current = stored.open_round
        if isinstance(seen := current.record.reading, Round) and stored.is_in_play:
            reading = with_warning(seen, message, seen.end_s)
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
            if self._is_leftover(reading):
                return
            self._leftover_shots = 0
            if current.id == self._interrupted_round_id:
                reading = with_warning(reading, _RESTARTED, reading.start_s)
            elif stored.rounds == (current,):
                self._follow_first_shot(stored, reading, status)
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
