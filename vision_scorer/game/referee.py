"""Observations in, events out, by a beam search over hypotheses of the game."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vision_scorer.game.alternatives import Explanation, with_alternatives
from vision_scorer.game.events import Event
from vision_scorer.game.hypotheses import FinishedRound, Hypothesis, Phase, RoundEnding
from vision_scorer.game.interpretations import Interpretation, disagreement_text
from vision_scorer.game.options import DEFAULT_OPTIONS, GameRules, RefereeOptions
from vision_scorer.game.positions import score_position
from vision_scorer.game.replay_successors import successors
from vision_scorer.game.rounds import (
    explanation,
    final_result,
    gap_evidence,
    lone_round_warnings,
    lost_shot_warning,
    running_result,
    with_warnings,
)
from vision_scorer.game.steps import Step
from vision_scorer.results import Round, Score, ScoreWarning, Shot
from vision_scorer.tracking.observations import Gap, Idle, Observation, OtherBoards, SettledPosition


class Referee:
    """Keeps the hypotheses of least cost, and reports the best one's play. `source` names the footage."""

    def __init__(self, rules: GameRules, source: str = "", options: RefereeOptions = DEFAULT_OPTIONS) -> None:
        self._rules, self._source, self._options = rules, source, options
        self._beam = [Hypothesis(rules, options)]  # the best first
        self._shown: SettledPosition | None = None
        self._gap: Gap | None = None  # since that position
        self._time_s = self._reported_s = 0.0
        self.other_boards: ScoreWarning | None = None

    def scoring_times_s(self) -> set[float]:
        """The times of the positions that may yet be the final one of a round."""
        rounds = (
            played
            for hypothesis in self._beam
            for played in (hypothesis.round, *(each.played for each in hypothesis.finished))
        )
        return {played.scoring_position.time_s for played in rounds if played}

    def update(self, observation: Observation) -> list[Event]:
        """Take the next observation, and return the events that follow from it."""
        self._time_s = max(self._time_s, observation.time_s)
        if isinstance(observation, Gap):
            self._gap = self._gap if self._gap and observation.reason == "jump" else observation
            self._beam = [hypothesis.with_gap(observation) for hypothesis in self._beam]
        elif isinstance(observation, OtherBoards):
            message = (
                f"{observation.count + 1} boards are in view, and only the largest whole one is watched. "
                "To watch another, give a box round it with --box."
            )
            self.other_boards = self.other_boards or ScoreWarning(
                "several_boards", message, time_s=observation.time_s
            )
        elif isinstance(observation, Idle):
            self._prune(map(self._after_idling, self._beam))
            return list(self._report_rounds())
        else:
            return self._advance(observation)
        return []

    def running_score(self) -> Score:
        """The score of the round in play so far. Between rounds it is that of the discs on the board."""
        best = self._beam[0]
        played = best.round if best.phase is not Phase.PRACTICE else None
        if not played and best.finished and not self._options.waits_for_next_round:
            played = best.finished[-1].played  # a scoreboard keeps it until it is reported
        if played:
            return running_result(played, self._source, self._rules)
        position = best.board or self._shown
        assert position
        score = score_position(position, self._source, position.sides, self._rules.side_count, {})
        if not self.other_boards:
            return score
        return replace(score, warnings=(*score.warnings, self.other_boards), needs_review=True)

    def finish(self) -> list[Event]:
        """The events of the rounds not yet reported. One in play is complete only if it looks so."""
        self._prune(map(self._at_end_of_footage, self._beam))
        return list(self._report_rounds(may_wait=False))

    def end_round(self) -> list[Event]:
        """End the round in play at a player's request, and return the events of the rounds now over."""
        self._prune(hypothesis.closed(RoundEnding.REQUESTED, self._time_s) for hypothesis in self._beam)
        return list(self._report_rounds(may_wait=False))

    def set_rules(self, rules: GameRules) -> None:
        """Referee by other rules from now on."""
        self._rules, self._beam = rules, [replace(hypothesis, rules=rules) for hypothesis in self._beam]

    def discard_round(self) -> None:
        """Forget the round in play."""
        best = self._beam[0]
        self._beam = [replace(best, phase=Phase.BETWEEN_ROUNDS, round=None, gaps=())]

    def _advance(self, position: SettledPosition) -> list[Event]:
        shown_s = self._shown.time_s if self._shown else None
        if position.time_s == shown_s:
            return []
        if position.previous_s not in (None, shown_s):
            self.update(Gap(shown_s or 0.0, position.previous_s or 0.0, "no_frames"))
        step, before = Step(position, self._shown, self._gap, self._rules, self._options), self._beam[0]
        self._shown, self._gap, most_steps = position, None, self._options.remembered_steps
        time_s = position.movement.time_s if position.movement else position.changed_s
        candidates = []
        for hypothesis in self._beam:
            for interpretation, successor in successors(hypothesis, step):
                if successor.cost < step.worst_cost:
                    step.worst_cost = min(step.worst_cost, successor.cost + self._options.beam_margin)
                    candidates.append((interpretation, successor))
        self._prune(
            replace(successor, history=(*successor.history[-most_steps:], (time_s, interpretation)))
            for interpretation, successor in candidates
            if successor.cost < step.worst_cost
        )
        events = [*self._report_rounds(), *self._play_events(before, position)]
        if self._beam[0].replay_since_s is None:
            events.append(Event("position", position.time_s, self.running_score()))
        return events

    def _prune(self, hypotheses: Iterable[Hypothesis]) -> None:
        """Make the beam of these hypotheses: the cheapest of each state, up to the beam's width."""
        kept: dict[object, Hypothesis] = {}
        for hypothesis in sorted(hypotheses, key=lambda hypothesis: hypothesis.cost):
            kept.setdefault(hypothesis.state, hypothesis)
            if len(kept) == self._options.beam_width:
                break
        self._beam = list(kept.values())

    def _play_events(self, before: Hypothesis, position: SettledPosition) -> Iterator[Event]:
        """The events of the shot and the 20 that the best hypothesis finds in this position, if any."""
        played = self._beam[0].round
        if not played or played.turns[-1].after.time_s != position.time_s:
            return
        turn, earlier = played.turns[-1], before.round.turns[-1] if before.round else None
        is_revised = earlier is not None and earlier.time_s == turn.time_s
        if not is_revised:
            yield Event("shot", turn.time_s, shot=Shot(turn.time_s, turn.player or "unknown", turn.valid))
        if turn.twenty and not (is_revised and earlier and earlier.twenty):
            yield Event("sunk", turn.twenty.time_s, sunk=turn.twenty)

    def _after_idling(self, hypothesis: Hypothesis) -> Hypothesis:
        """The hypothesis with its round over, if nobody has touched the board for long enough."""
        options, idle_s = self._options, self._time_s - hypothesis.activity_s
        if not hypothesis.round or hypothesis.replay_since_s is not None:
            return hypothesis
        wait_s = options.idle_s if self._rules.discs_each else options.idle_learned_count_s
        is_abandoned = idle_s > options.abandoned_s and not (hypothesis.board and hypothesis.board.discs)
        if is_abandoned or (hypothesis.all_discs_shot and idle_s > wait_s):
            return hypothesis.closed(RoundEnding.FOLLOWED, self._time_s)
        return hypothesis

    def _at_end_of_footage(self, hypothesis: Hypothesis) -> Hypothesis:
        played = hypothesis.round
        if not played:
            return hypothesis
        closed = hypothesis.closed(RoundEnding.UNSEEN, self._time_s)
        if len(closed.finished) == len(hypothesis.finished):
            return closed
        last = closed.finished[-1]
        if not last.is_complete:  # footage stops anywhere, so a short round is no surprise
            return replace(closed, cost=hypothesis.cost + self._options.play.unfinished_round)
        if last.ending is RoundEnding.UNSEEN and not hypothesis.all_discs_shot:
            message = "The footage ends before the board is cleared, so more shots may have followed."
            warning = ScoreWarning("missed_play", message, time_s=played.scoring_position.time_s)
            last = replace(last, played=replace(played, missed=(*played.missed, warning)))
        return replace(closed, finished=(*hypothesis.finished, last))

    def _report_rounds(self, *, may_wait: bool = True) -> Iterator[Event]:
        """An event for each round that the best hypothesis has finished, once others agree or time is up."""
        options = self._options
        while (best := self._beam[0]).finished:
            finished = best.finished[0]
            agreeing = [each for each in self._beam if each.finished and each.finished[0].scores_as(finished)]
            runners_up = [
                each
                for each in self._beam
                if each not in agreeing and each.cost < best.cost + options.review_margin
            ]
            margin = options.review_margin if finished.adds_up else options.short_round_margin
            may_change = any(
                each.cost < best.cost + margin
                and each not in agreeing
                and (options.waits_for_next_round or not each.finished)
                for each in self._beam
            )
            is_unconfirmed = options.waits_for_next_round and finished.may_be_longer and not self._reported_s
            if may_wait and (may_change or is_unconfirmed) and self._may_wait(best):
                return
            result = final_result(finished, self._source, self._rules)
            if finished.adds_up:
                result = with_warnings(result, *self._lost_shot_warnings(result))
            if is_unconfirmed and not (
                result.needs_review or any(each.is_complete for each in best.finished[1:])
            ):
                result = with_warnings(result, *lone_round_warnings(finished, self._rules.side_count))
            if other := next((each for each in runners_up if self._scores_otherwise(each, finished)), None):
                result = with_warnings(result, *self._runner_up_warnings(result, best, other))
            result = with_alternatives(result, self._explanations())
            self._beam = [replace(hypothesis, finished=hypothesis.finished[1:]) for hypothesis in agreeing]
            self._reported_s = finished.time_s
            yield Event("round", result.end_s, result, picture_s=finished.played.scoring_position.time_s)

    def _may_wait(self, best: Hypothesis) -> bool:
        options = self._options
        if len(best.finished) > 1 or (best.round and len(best.round.turns) >= options.report_wait_shots):
            return False
        return self._time_s - max(best.finished[0].time_s, best.activity_s) < options.report_wait_s

    @staticmethod
    def _scores_otherwise(runner_up: Hypothesis, finished: FinishedRound) -> bool:
        """Whether a runner-up differs by more than not having seen the round end yet."""
        if runner_up.finished or not runner_up.round or runner_up.phase is Phase.PRACTICE:
            return True
        return runner_up.round.tally != finished.played.tally

    def _readings(self) -> list[Hypothesis]:
        """The hypotheses that have the round being reported. Where it is still in play, it is closed."""
        closed = (
            each if each.finished else each.closed(RoundEnding.FOLLOWED, self._time_s) for each in self._beam
        )
        return [each for each in closed if each.finished]

    def _explanations(self) -> Iterator[Explanation]:
        """What the hypotheses make of the round that is being reported.

        If the best has every shot, but a shot lost in a gap is likelier still, only such readings are given.
        """
        best, sides = self._beam[0], self._rules.side_count
        costs = {each: each.cost - best.cost for each in self._readings()}
        if best.finished[0].adds_up and not best.finished[0].played.missed:
            with_gap = {each: cost - gap_evidence(each.finished[0], sides) for each, cost in costs.items()}
            costs = {each: cost for each, cost in with_gap.items() if cost < 0} or with_gap
        for hypothesis, cost in ({best: 0.0} | costs).items():
            time_s, _ = self._first_difference(best, hypothesis)
            yield explanation(hypothesis.finished[0], self._source, self._rules, cost, time_s)

    def _lost_shot_warnings(self, result: Round) -> list[ScoreWarning]:
        """A warning at a gap, if a runner-up needs a shot to have been lost there and `result` has none."""
        if any(warning.code == "missed_play" for warning in result.warnings):
            return []
        most_cost, sides = self._beam[0].cost + self._options.review_margin, self._rules.side_count
        warnings = (
            lost_shot_warning(each.finished[0], sides)
            for each in self._readings()
            if each.cost - gap_evidence(each.finished[0], sides) < most_cost
        )
        return [warning for warning in warnings if warning][:1]

    def _first_difference(
        self, best: Hypothesis, other: Hypothesis
    ) -> tuple[float | None, tuple[Interpretation, Interpretation] | None]:
        """The time of the first step of this round that the two interpret differently, and how they do."""
        differences = (
            (time_s, (chosen, rival))
            for (time_s, chosen), (_, rival) in zip(best.history, other.history, strict=True)
            if chosen != rival and time_s >= self._reported_s
        )
        return next(differences, (None, None))

    def _runner_up_warnings(
        self, result: Round, best: Hypothesis, runner_up: Hypothesis
    ) -> Iterator[ScoreWarning]:
        """A warning at the first step that the two interpret differently, unless `result` has one for it."""
        time_s, pair = self._first_difference(best, runner_up)
        codes = {warning.code for warning in result.warnings}
        is_about_twenty = pair is not None and pair[0].sunk_colour is not None
        if "missed_play" not in codes and not (is_about_twenty and "doubtful_twenty" in codes):
            time_s = result.end_s if time_s is None else time_s
            yield ScoreWarning("missed_play", disagreement_text(pair), time_s=time_s)
