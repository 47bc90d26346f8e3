"""Observations in, events out: separate play from practice, replays and counting, and end the rounds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from vision_scorer.game.events import Event
from vision_scorer.game.fouls_and_twenties import Turn, judge_turn
from vision_scorer.game.options import DEFAULT_OPTIONS, RefereeOptions
from vision_scorer.game.positions import same_position, score_position
from vision_scorer.game.rounds import RoundInPlay, is_practice, repeat_indexes
from vision_scorer.results import Score, ScoreWarning, Shot, Sunk
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.tracking.observations import Discs, Observation, SettledPosition, unmatched_discs


class Referee:
    """Holds the round in play, and the last round's turns so as to recognise their replays.

    `discs_each` is how many discs a side shoots in a round, if known. `source` names the footage in results.
    The methods that yield events do their work as they are iterated.
    """

    def __init__(
        self,
        side_count: int,
        discs_each: int | None,
        open_board: OpenBoardRule,
        source: str,
        options: RefereeOptions = DEFAULT_OPTIONS,
    ) -> None:
        self._side_count, self._open_board, self._source = side_count, open_board, source
        self._options = options
        self._usual_shot_counts = [each * side_count for each in options.usual_discs_each]
        self._given_discs_each = self.discs_each = discs_each  # the second is learned if none was given
        self._round: RoundInPlay | None = None
        self._last_round_turns: list[Turn] = []
        self._shown_discs: Discs = ()  # what the camera shows
        self._actual_discs: Discs = ()  # what lies on the board, which differs during a replay
        self._cut_s: float | None = None  # the time of a cut that no new shot has followed yet
        self._in_replay = False  # since that cut, the camera shows a position other than the actual one
        self._last_activity_s = 0.0

    @property
    def is_between_rounds(self) -> bool:
        """Whether the board is empty with no round in play, so that the players may change discs."""
        return not (self._round or self._actual_discs or self._in_replay)

    def update(self, observation: Observation) -> Iterator[Event]:
        """Take the next observation, and yield the events that follow from it."""
        position, before = observation.position, self._shown_discs
        discs = self._shown_discs = position.discs
        if observation.cause == "cut" and not self._is_still_lifting(discs):
            self._cut_s, self._in_replay = position.time_s, not self._same_position(self._actual_discs, discs)
            if self._in_replay and discs and not self._was_seen(discs):
                yield from self._skip_to(discs, position)
        elif observation.trajectory:
            yield from self._add_shot(observation, before)
        elif self._in_replay:
            self._in_replay = self._cut_s is not None or not self._same_position(self._actual_discs, discs)
        elif observation.cause == "reveal" and self._round and not self._round.counting:
            last = self._round.turns.pop()
            entry = observation.hole_entry or last.hole_entry
            revised = replace(observation, trajectory=last.trajectory, hole_entry=entry)
            yield from self._add_shot(revised, last.before, replaces=last)
        elif current := self._round:
            current.add_hand_move(position)
            if current.counting:
                self._last_activity_s = position.time_s
            else:
                self._last_activity_s = max(self._last_activity_s, current.scoring_position.time_s)
            if current.counting and not discs:
                yield from self.close_round(ended=True)
        if not self._in_replay:
            self._actual_discs = discs
            yield Event("position", position.time_s, self.running_score(position))

    def running_score(self, position: SettledPosition) -> Score:
        """The score of the round in play so far. Between rounds it is the score of `position` alone."""
        if self._round:
            return self._round.result(self._source, self._side_count, self._given_discs_each, ended=False)
        return score_position(position, self._source, position.sides, self._side_count, {})

    def advance_to(self, time_s: float) -> Iterator[Event]:
        """Yield the round in play as ended, if by `time_s` nobody has touched it for long enough."""
        options, idle_s = self._options, time_s - self._last_activity_s
        if self._round and idle_s > options.idle_s and not self._in_replay:
            waited = self._given_discs_each or idle_s > options.idle_learned_count_s
            abandoned = not self._actual_discs and idle_s > options.abandoned_s
            if (self._all_discs_shot() and waited) or abandoned:
                yield from self.close_round(ended=True)

    def finish(self) -> Iterator[Event]:
        """At the end of the footage, yield the round in play. It is complete only if it looks finished."""
        if current := self._round:
            surely_over = current.counting or self._all_discs_shot()
            guessed = self._shot_count() in self._usual_shot_counts and not (surely_over or self.discs_each)
            if guessed:
                self._warn_of_missed_play(
                    "The footage ends before the board is cleared, so more shots may have followed.",
                    current.scoring_position.time_s,
                )
            yield from self.close_round(ended=surely_over or guessed)

    def discard_round(self) -> None:
        """Forget the round in play."""
        self._round = None

    def close_round(self, *, ended: bool, by_request: bool = False) -> Iterator[Event]:
        """Stop the round in play and yield it, unless it was only practice and nobody asked for it.

        `ended` is False for a round that may have gone on unseen.
        """
        current, self._round = self._round, None
        if not current:
            return
        turns = self._last_round_turns = current.turns_after_practice()
        followed_practice = len(turns) < len(current.turns)
        too_short = len(turns) < self._options.min_shots and (
            (ended and current.seen_from_start) or followed_practice
        )
        if by_request or not (too_short or is_practice(turns, self._options)):
            if ended and len(turns) in self._usual_shot_counts and not self._given_discs_each:
                self.discs_each = max(len(turns) // self._side_count, self.discs_each or 0)
            result = current.result(self._source, self._side_count, self._given_discs_each, ended=ended)
            yield Event("round", result.end_s, result, rgb=current.scoring_position.rgb)

    def _shot_count(self) -> int:
        return len(self._round.turns_after_practice()) if self._round else 0

    def _all_discs_shot(self) -> bool:
        discs_each = self.discs_each or max(self._options.usual_discs_each)
        return self._shot_count() == discs_each * self._side_count

    def _same_position(self, first: Discs, second: Discs) -> bool:
        return same_position(first, second, self._options.across_cameras_mm)

    def _warn_of_missed_play(self, message: str, time_s: float | None) -> None:
        assert self._round
        self._round.warnings.append(ScoreWarning("missed_play", message, time_s=time_s))

    def _is_still_lifting(self, discs: Discs) -> bool:
        """Whether hands were moving discs, and all that remain lie where the last shot left them.

        A cut then ends nothing: the hand may only have been taking off a foul.
        """
        current = self._round
        if not (current and current.counting and discs) or self._in_replay or self._all_discs_shot():
            return False
        _, new = unmatched_discs(current.scoring_position.discs, discs)
        return not new

    def _recent_turns(self) -> list[Turn]:
        return [*self._last_round_turns, *(self._round.turns if self._round else [])]

    def _was_seen(self, discs: Discs) -> bool:
        """Whether these discs match a position already seen in this round or the last one."""
        positions = (seen for turn in self._recent_turns() for seen in (turn.before, turn.after))
        return any(self._same_position(discs, seen) for seen in positions)

    def _skip_to(self, discs: Discs, position: SettledPosition) -> Iterator[Event]:
        """Catch up with play that went on unseen and left `discs`. With none, the round ended meanwhile."""
        self._in_replay, current = False, self._round
        if not current:
            return
        over = current.counting or self._all_discs_shot()
        if not over:
            self._warn_of_missed_play("Play went on while the board was out of view.", self._cut_s)
        if over or not discs:
            yield from self.close_round(ended=over or self._shot_count() in self._usual_shot_counts)
        else:
            current.scoring_position = position

    def _add_shot(self, shot: Observation, before: Discs, replaces: Turn | None = None) -> Iterator[Event]:
        """Judge a shot and add it to the round, unless it is a replay. It may revise an earlier turn."""
        position = shot.position
        turn = judge_turn(
            shot,
            before,
            self._round.turns if self._round else [],
            side_count=self._side_count,
            open_board=self._open_board,
            after_cut=self._cut_s is not None,
            options=self._options.turn,
        )
        if turn.after_cut and self._is_replay(turn):
            self._in_replay = True
            return
        if self._in_replay and not self._same_position(self._actual_discs, before):
            yield from self._skip_to(before, position)
        self._cut_s, self._in_replay = None, False
        if self._round and not replaces and self._starts_next_round(turn):
            yield from self.close_round(ended=True)
        self._round = self._round or RoundInPlay(position, seen_from_start=not before, options=self._options)
        self._round.add_turn(turn, position)
        self._last_activity_s = position.time_s
        if not replaces:
            yield Event("shot", turn.time_s, shot=Shot(turn.time_s, turn.player or "unknown", turn.valid))
        if turn.twenty and not (replaces and replaces.twenty):
            yield Event("sunk", turn.twenty.time_s, sunk=Sunk(turn.twenty.time_s, turn.twenty.colour))

    def _is_replay(self, turn: Turn) -> bool:
        """Whether a shot after a cut repeats one already seen, and does not follow on as the next would."""
        recent = self._recent_turns()
        seen_before = any(
            seen.player == turn.player
            and (seen.hole_entry and seen.hole_entry.colour) == (turn.hole_entry and turn.hole_entry.colour)
            and self._same_position(seen.before, turn.before)
            and self._same_position(seen.after, turn.after)
            for seen in recent
        )
        if not seen_before or not self._round:
            return seen_before and bool(turn.before or turn.after)
        return not self._same_position(self._actual_discs, turn.before) or (
            turn.player == recent[-1].player and not self._all_discs_shot()
        )

    def _starts_next_round(self, turn: Turn) -> bool:
        """Whether a shot at an empty board, which no hand cleared, opens the next round.

        The start passes each round, so the side with the last shot of one has the first of the next.
        """
        assert self._round
        options, turns = self._options, self._round.turns_after_practice()
        if turn.before or is_practice(turns, options) or len(turns) <= options.min_shots:
            return False
        if self._all_discs_shot() and (self._given_discs_each or len(turns) == max(self._usual_shot_counts)):
            return True
        pauses_s = [later.time_s - sooner.time_s for sooner, later in pairwise([*turns, turn])]
        long_pause = pauses_s[-1] > options.break_pause_ratio * median(pauses_s)
        usual_length = len(turns) in self._usual_shot_counts and not repeat_indexes(turns)
        same_side = turn.player == turns[-1].player
        if same_side and long_pause and not usual_length:
            self._warn_of_missed_play(
                "The round was taken to end here, on an empty board, "
                "but a shot may have been missed instead.",
                turn.time_s,
            )
        return (same_side and (usual_length or long_pause)) or (self._all_discs_shot() and long_pause)
