"""What a camera did not see of a match, and the doubt that this puts on a round."""

import math
from collections import deque
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from vision_scorer.game.options import DEFAULT_OPTIONS
from vision_scorer.game.rounds import QUICKEST_SHOT_S
from vision_scorer.live.evidence import MOST_OBSERVATIONS
from vision_scorer.matches.match import StoredMatch
from vision_scorer.results import Round, ScoreWarning
from vision_scorer.rules.round_facts import has_every_shot
from vision_scorer.tracking.observations import Gap, Observation, SettledPosition

DROP_OUT_S = 1.0  # without frames: long enough for a 20 to be sunk and lifted out
JUST_BEFORE_S = 3.0  # a flick this soon after a drop-out may be of a disc that was already on its way


@dataclass
class _DropOut:
    start_s: float
    end_s: float
    is_asked: bool = False  # a round has asked whether it hid a whole one

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


class DropOuts:
    """Follows one watch of a match, as `stored` at its start. A recording has no drop-outs, and is not late.

    A drop-out is a time with no frames. So is the time before the watch, in an event's game that a camera
    has scored rounds of, or in a watch that `is_resumed` with no person's say.
    """

    def __init__(self, stored: StoredMatch, is_recording: bool) -> None:
        self._stored, self._is_recording = stored, is_recording
        self.is_resumed = False
        self._drop_outs: list[_DropOut] = []
        self._last_frame_s: float | None = None
        self._clear_s: deque[float] = deque(maxlen=MOST_OBSERVATIONS)  # when the board had no discs
        self._late_s: float | None = None  # from the match's start until the board was first seen
        self._gaps: deque[Gap] = deque(maxlen=MOST_OBSERVATIONS)  # since then
        self._early_s = 0.0  # of play that there may have been before the match's start

    def add_early_play(self, shots: int, unseen_s: float) -> None:
        """Take what came before the watch: a round of `shots` that no match took, and a time not watched."""
        self._early_s = 0.0 if self._is_recording else shots * QUICKEST_SHOT_S + unseen_s

    def add_frame(self, time_s: float | None) -> None:
        """Take the time of the next frame, or None when a person has paused."""
        last_s, self._last_frame_s = self._last_frame_s, time_s
        if self._is_recording or self._late_s is None or last_s is None or time_s is None:
            return
        if time_s - last_s >= DROP_OUT_S:
            self._drop_outs.append(_DropOut(last_s, time_s))

    def observe(self, observation: Observation) -> None:
        if isinstance(observation, Gap) and self._late_s is not None:
            self._gaps.append(observation)
        elif isinstance(observation, SettledPosition) and not observation.discs:
            self._clear_s.append(observation.time_s)

    def see_board(self, time_s: float) -> None:
        """Take the time of a position. The first shows how late the watch began."""
        if self._late_s is not None:
            return
        stored, now = self._stored, datetime.now(UTC)
        self._late_s = 0.0 if self._is_recording else (now - stored.started).total_seconds()
        was_watched = any(isinstance(each.record.reading, Round) for each in stored.rounds[-2:])
        if (self.is_resumed or (stored.event_id and was_watched)) and not self._is_recording:
            away_s = (now - datetime.fromisoformat(stored.changed)).total_seconds()
            self._drop_outs.append(_DropOut(time_s - away_s, time_s))

    def was_clear_before(self, time_s: float) -> bool:
        """Whether the board has been seen with no discs on it before then."""
        return any(each <= time_s for each in self._clear_s)

    def saw_first_shot(self, first_round: Round, shot_count: int) -> bool:
        """Whether the first shot of this watch's first round, which has been `checked`, was the game's."""
        shooters, sides = [shot.player for shot in first_round.shots], len(first_round.players)
        gaps = [gap for gap in self._gaps if gap.start_s < first_round.start_s]
        late_s = math.inf if self._late_s is None else self._early_s + self._late_s
        return (
            has_every_shot(first_round.complete, first_round.warnings)
            and shooters == shooters[:sides] * (shot_count // sides)
            and all(gap.reason != "no_frames" for gap in gaps)
            and late_s + sum(gap.time_s - gap.start_s for gap in gaps) < _shortest_round_s(shot_count)
        )

    def checked(self, finished: Round, shot_count: int) -> Round:
        """A round that should have `shot_count` shots, with a warning if a drop-out may have changed it."""
        swept_s = next((each for each in self._clear_s if each >= finished.end_s), math.inf)
        is_short = len(finished.shots) != shot_count
        own = [
            each
            for each in self._drop_outs
            if is_short or (finished.start_s - JUST_BEFORE_S < each.end_s and each.start_s < swept_s)
        ]
        if lost_round := self.take_lost_round_warning(shot_count):  # no other score would answer that
            finished = replace(_with_drop_out(finished, lost_round), alternatives=())
        elif own:
            longest = max(own, key=lambda each: each.length_s)
            message = f"The camera dropped out for {longest.length_s:.0f} s. Check the discs and the 20s."
            finished = _with_drop_out(finished, _warning(message, longest))
        self._drop_outs = [each for each in self._drop_outs if each.end_s > finished.end_s]
        return finished

    @property
    def has_unasked(self) -> bool:
        return not all(each.is_asked for each in self._drop_outs)

    def take_lost_round_warning(self, shot_count: int) -> ScoreWarning | None:
        """A warning, if the drop-outs that none has been given for are long enough to hide a round."""
        unasked = [each for each in self._drop_outs if not each.is_asked]
        if (unseen_s := sum(each.length_s for each in unasked)) < _shortest_round_s(shot_count):
            return None
        for each in unasked:
            each.is_asked = True
        message = (
            f"The camera saw nothing for {unseen_s:.0f} s, so a whole round "
            "may be missing. Check this one, and type in any other."
        )
        return _warning(message, max(unasked, key=lambda each: each.length_s))


def _shortest_round_s(shot_count: int) -> float:
    """The least time that hides a round: all but the few shots that would pass for tidying up."""
    return max(shot_count - DEFAULT_OPTIONS.min_shots, DEFAULT_OPTIONS.min_shots) * QUICKEST_SHOT_S


def _warning(message: str, drop_out: _DropOut) -> ScoreWarning:
    return ScoreWarning("missed_play", message, time_s=round(drop_out.start_s, 2))


def _with_drop_out(finished: Round, warning: ScoreWarning) -> Round:
    return replace(finished, warnings=(warning, *finished.warnings), needs_review=True, complete=False)
