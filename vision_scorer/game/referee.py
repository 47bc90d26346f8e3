"""Changes in, rounds out: tell play from practice, replays and counting, and see where rounds end."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median

from vision_scorer.game.events import Event
from vision_scorer.game.rounds import (
    FEWEST_SHOTS,
    USUAL_DISCS_EACH,
    RoundInPlay,
    is_practice,
    repeats,
    tell_position,
)
from vision_scorer.game.turns import Turn, judge_turn
from vision_scorer.results import Score, ScoreWarning, Shot, Sunk
from vision_scorer.rules.shots import OpenBoardRule
from vision_scorer.tracking.observations import Change, Discs, Settled, differences, same_position
from vision_scorer.tracking.side_tracker import SideTracker

# With every disc shot, a round ends after this long untouched; longer when the count was only learned.
TOLD_IDLE_S, LEARNED_IDLE_S = 8.0, 40.0
ABANDONED_S = 120.0  # an empty board left this long ends a round of any length
BREAK_PAUSES = 1.6  # a pause this many times the usual one, on an empty board, may be a new round


class Referee:
    """Keeps the round in play, and the last one for as long as it may be replayed."""

    def __init__(
        self, roster: SideTracker, side_count: int, discs_each: int | None, rule: OpenBoardRule, source: str
    ) -> None:
        self._roster, self._side_count, self._rule, self._source = roster, side_count, rule, source
        self._told_discs = self.discs_each = discs_each
        self._round: RoundInPlay | None = None
        self._last_turns: list[Turn] = []
        self._shown: Discs = ()  # what the camera shows
        self._real: Discs = ()  # what lies on the board: other than that, while a replay is shown
        self._cut_s: float | None = None  # a cut that no new shot has followed yet
        self._adrift = False  # since that cut the camera shows a position other than the real one
        self._active_s = 0.0
        self._sides: tuple[str, ...] = ()

    def take(self, change: Change) -> Iterator[Event]:
        before, self._shown, now = self._shown, change.after.discs, change.after
        if change.cause == "cut" and not self._is_still_lifting(now.discs):
            self._cut_s, self._adrift = now.time_s, not same_position(self._real, now.discs)
            if self._adrift and now.discs and not self._was_seen(now.discs):
                yield from self._skip_to(now.discs, now)
        elif change.flight:
            yield from self._take_shot(change, before)
        elif self._adrift:
            self._adrift = not same_position(self._real, now.discs) or self._cut_s is not None
        elif change.cause == "reveal" and self._round and not self._round.counting:
            last = self._round.turns.pop()
            yield from self._take_shot(
                replace(change, flight=last.flight, arrival=change.arrival or last.arrival),
                last.before,
                again=last,
            )
        elif self._round:
            self._round.take_hand_move(now)
            self._active_s = (
                now.time_s if self._round.counting else max(self._active_s, self._round.standing.time_s)
            )
            if self._round.counting and not now.discs:
                yield from self.close(ended=True)
        if not self._adrift:
            self._real = now.discs
            if not self._round and not now.discs:
                self._roster.new_round()
            yield Event("position", now.time_s, self.running_score(now))

    def running_score(self, now: Settled) -> Score:
        if self._round:
            return self._round.tell(
                self._source, self._sides, self._side_count, self._told_discs, ended=False
            )
        return tell_position(now, self._source, self._roster.likely, self._side_count)

    def pass_time(self, time_s: float) -> Iterator[Event]:
        """End a round that nobody has touched for long enough."""
        idle_s, playing = time_s - self._active_s, self._round
        if playing and idle_s > TOLD_IDLE_S and not self._adrift:
            played_out = self._is_played_out() and (self._told_discs or idle_s > LEARNED_IDLE_S)
            if played_out or (not self._real and idle_s > ABANDONED_S):
                yield from self.close(ended=True)

    def finish(self) -> Iterator[Event]:
        """No more frames: the round is over only if its shots were all taken, or the counting had begun."""
        if playing := self._round:
            usual = len(playing.play()) in [each * self._side_count for each in USUAL_DISCS_EACH]
            guessed = usual and not (playing.counting or self._is_played_out() or self.discs_each)
            if guessed:
                message = "The footage ends before the board is cleared, so more shots may have followed."
                playing.doubts.append(ScoreWarning("missed_play", message, time_s=playing.standing.time_s))
            yield from self.close(ended=playing.counting or self._is_played_out() or guessed)

    def discard(self) -> None:
        self._round = None

    def close(self, *, ended: bool, by_request: bool = False) -> Iterator[Event]:
        playing, self._round = self._round, None
        if not playing:
            return
        turns = playing.play()
        self._last_turns = turns
        too_short = ended and playing.seen_from_start and len(turns) < FEWEST_SHOTS
        if by_request or not (
            is_practice(turns) or too_short or (turns is not playing.turns and len(turns) < FEWEST_SHOTS)
        ):
            each, spare = divmod(len(turns), self._side_count)
            if ended and not spare and each in USUAL_DISCS_EACH and not self._told_discs:
                self.discs_each = max(each, self.discs_each or 0)
            told = playing.tell(self._source, self._sides, self._side_count, self._told_discs, ended=ended)
            yield Event("round", told.end_s, told, rgb=playing.standing.rgb)

    def _is_played_out(self) -> bool:
        shots = len(self._round.play()) if self._round else 0
        return shots == (self.discs_each or max(USUAL_DISCS_EACH)) * self._side_count

    def _is_still_lifting(self, discs: Discs) -> bool:
        """Whether hands were moving discs, and some of the round's still lie where its last shot left them.

        A cut then ends nothing: the hand may only have been taking off a foul.
        """
        playing = self._round
        if not (playing and playing.counting and discs) or self._adrift or self._is_played_out():
            return False
        return not differences(playing.standing.discs, discs)[1]

    def _history(self) -> list[Turn]:
        return [*self._last_turns, *(self._round.turns if self._round else [])]

    def _was_seen(self, discs: Discs) -> bool:
        return any(
            same_position(discs, seen) for turn in self._history() for seen in (turn.before, turn.after)
        )

    def _skip_to(self, discs: Discs, now: Settled) -> Iterator[Event]:
        """Play went on unseen. An empty board means that the round ended meanwhile."""
        self._adrift, playing = False, self._round
        if not playing:
            return
        over = playing.counting or self._is_played_out()
        if not over:
            playing.doubts.append(
                ScoreWarning(
                    "missed_play", "Play went on while the board was out of view.", time_s=self._cut_s
                )
            )
        if over or not discs:
            usual = len(playing.play()) in [each * self._side_count for each in USUAL_DISCS_EACH]
            yield from self.close(ended=over or usual)
        else:
            playing.standing = now

    def _take_shot(self, change: Change, before: Discs, again: Turn | None = None) -> Iterator[Event]:
        assert change.flight
        now, earlier = change.after, self._round.turns if self._round else []
        turn = judge_turn(
            change.flight,
            before,
            now,
            change.arrival,
            sides=self._roster.likely,
            side_count=self._side_count,
            earlier=earlier,
            rule=self._rule,
            after_cut=self._cut_s is not None,
        )
        if self._cut_s is not None and self._is_replay(turn):
            self._adrift = True
            return
        if self._adrift and not same_position(self._real, before):
            yield from self._skip_to(before, now)
        self._cut_s, self._adrift = None, False
        if self._round and not again and self._starts_a_round(turn):
            yield from self.close(ended=True)
        self._round = self._round or RoundInPlay(now, seen_from_start=not before)
        self._round.turns.append(turn)
        self._round.standing, self._round.counting, self._active_s, self._sides = (
            now,
            False,
            now.time_s,
            self._roster.likely,
        )
        if not again:
            yield Event(
                "shot",
                turn.flight.time_s,
                shot=Shot(turn.flight.time_s, turn.player or "unknown", turn.valid),
            )
        if turn.twenty and not (again and again.twenty):
            yield Event("sunk", turn.twenty.time_s, sunk=Sunk(turn.twenty.time_s, turn.twenty.colour))

    def _is_replay(self, turn: Turn) -> bool:
        """Whether a shot after a cut repeats one already seen, and does not follow on as the next would."""
        history = self._history()
        same = [
            seen
            for seen in history
            if (seen.player, seen.arrival and seen.arrival.colour)
            == (turn.player, turn.arrival and turn.arrival.colour)
            and same_position(seen.before, turn.before)
            and same_position(seen.after, turn.after)
        ]
        if not same or not self._round:
            return bool(same) and bool(turn.before or turn.after)
        return not same_position(self._real, turn.before) or (
            turn.player == history[-1].player and not self._is_played_out()
        )

    def _starts_a_round(self, turn: Turn) -> bool:
        """Whether a shot at an empty board, which no hand cleared, opens the next round.

        The start passes each round, so the side with the last shot of one has the first of the next.
        """
        assert self._round
        turns = self._round.play()
        if turn.before or is_practice(turns) or len(turns) <= FEWEST_SHOTS:
            return False
        if self._is_played_out() and (
            self._told_discs or len(turns) == max(USUAL_DISCS_EACH) * self._side_count
        ):
            return True
        pauses_s = [later.flight.time_s - sooner.flight.time_s for sooner, later in pairwise([*turns, turn])]
        long_pause = pauses_s[-1] > BREAK_PAUSES * median(pauses_s)
        full = len(turns) in [each * self._side_count for each in USUAL_DISCS_EACH] and not repeats(turns)
        again = turn.player == turns[-1].player
        if again and not full and long_pause:
            message = (
                "The round was taken to end here, on an empty board, but a shot may have been missed instead."
            )
            self._round.doubts.append(ScoreWarning("missed_play", message, time_s=turn.flight.time_s))
        return (again and (full or long_pause)) or (self._is_played_out() and long_pause)
