"""The successors in which a step is a shot: a round's next or first, practice, or more of the last."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

from vision_scorer.game.hypotheses import Hypothesis, Phase, RoundEnding, RoundInPlay, Successors
from vision_scorer.game.interpretations import Interpretation, StepKind
from vision_scorer.game.steps import Change, Step, Visibility
from vision_scorer.game.turns import Turn
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.sides import MIN_SIDES
from vision_scorer.tracking.observations import HOLE_MM, Discs, match_discs, unmatched_discs


def as_shot(hypothesis: Hypothesis, step: Step, change: Change) -> Successors:
    """A successor for each side's shot, at each place that it could have in the game."""
    taken_off = tuple(disc for disc in change.gone if step.was_handled(disc) or step.is_across_gap)
    if not (played := hypothesis.round):
        yield from _as_first_shot(
            hypothesis, step, () if len(taken_off) == len(change.before) else change.before
        )
        return
    # A disc that the rules take off may have gone before the shot, unless the shot seems to have moved it.
    lifted = tuple(filter(played.turns[-1].allows_lifting, taken_off)) if len(change.new) < 2 else ()
    for cost, turn in step.turns(_without(change.before, lifted), hypothesis.cost):
        yield Interpretation.of_shot(StepKind.SHOT, turn), _continued(hypothesis.with_cost(cost), step, turn)
    is_swept = bool(taken_off) or hypothesis.phase is Phase.COUNTING
    yield from _as_start_of_next_round(
        hypothesis, step, _without(change.before, taken_off), is_swept=is_swept
    )


def _as_first_shot(hypothesis: Hypothesis, step: Step, before: Discs) -> Successors:
    costs = hypothesis.options.play
    # Footage may start in mid-round, but a round that was seen to end leaves no discs in play.
    leftover_cost = costs.leftover_disc * bool(before and hypothesis.last_turns and not hypothesis.gaps)
    for cost, turn in step.turns(before, hypothesis.cost):
        started = _started(hypothesis.with_cost(cost + leftover_cost), step, turn)
        yield Interpretation.of_shot(StepKind.OPENING_SHOT, turn), started
        yield (
            Interpretation(StepKind.PRACTICE),
            replace(started.with_cost(costs.practice), phase=Phase.PRACTICE),
        )


def _as_start_of_next_round(
    hypothesis: Hypothesis, step: Step, leftover: Discs, *, is_swept: bool
) -> Successors:
    """The round in play was over before this shot, though no empty board was seen between them."""
    assert hypothesis.round
    costs = hypothesis.options.play
    seen_ending = RoundEnding.CLEARED if is_swept else RoundEnding.FOLLOWED
    ending = RoundEnding.UNSEEN if step.is_across_gap else seen_ending
    closed = hypothesis.closed(ending, step.position.time_s).with_cost(costs.leftover_disc * len(leftover))
    was_no_round = len(closed.finished) == len(hypothesis.finished)
    was_short = not was_no_round and not closed.finished[-1].adds_up
    was_warm_up = (
        hypothesis.phase is Phase.PRACTICE and len(hypothesis.round.turns) >= hypothesis.options.min_shots
    )
    short_cost = costs.short_and_unswept * ((was_short or was_no_round) and not was_warm_up)
    for cost, turn in step.turns(leftover, closed.cost):
        is_in_turn = not is_swept and turn.player == hypothesis.round.turns[0].player
        ended = _with_end_warning(closed, turn) if (leftover or is_in_turn) and not was_no_round else closed
        if is_swept:
            started = _started(ended.with_cost(cost), step, turn)
        else:
            unswept = ended.with_cost(cost + _unswept_cost(hypothesis, turn) + short_cost)
            started = _started(
                unswept, step, turn, follows_practice=was_no_round, follows_short_round=was_short
            )
        yield Interpretation.of_shot(StepKind.OPENING_SHOT, turn), started


def _with_end_warning(hypothesis: Hypothesis, turn: Turn) -> Hypothesis:
    """The hypothesis with a warning on its last round, which this shot follows as if part of it."""
    *earlier, last = hypothesis.finished
    message = "The round was taken to end here, but play went on as if it had more discs."
    played = last.played.with_warning(ScoreWarning("impossible_count", message, time_s=turn.time_s))
    return replace(hypothesis, finished=(*earlier, replace(last, played=played)))


def _without(discs: Discs, taken: Discs) -> Discs:
    return tuple(disc for disc in discs if disc not in taken)


def _started(
    hypothesis: Hypothesis,
    step: Step,
    turn: Turn,
    *,
    follows_practice: bool = False,
    follows_short_round: bool = False,
) -> Hypothesis:
    played = RoundInPlay(
        (turn,),
        step.position,
        step.position.sides,
        follows_practice=follows_practice,
        follows_short_round=follows_short_round,
    )
    return replace(hypothesis, phase=Phase.PLAYING, round=played, activity_s=step.position.time_s)


def _unswept_cost(hypothesis: Hypothesis, turn: Turn) -> float:
    """The cost of this shot's opening a round, when no discs were seen to be cleared from the last."""
    assert hypothesis.round
    costs, turns = hypothesis.options.play, hypothesis.round.turns
    pauses_s = [later.time_s - sooner.time_s for sooner, later in pairwise([*turns, turn])]
    has_pause = pauses_s[-1] > costs.pause_ratio * median(pauses_s)
    has_same_starter = hypothesis.phase is not Phase.PRACTICE and turn.player == turns[0].player
    return costs.no_clearing + costs.no_pause * (not has_pause) + costs.same_starter * has_same_starter


def _continued(hypothesis: Hypothesis, step: Step, turn: Turn) -> Hypothesis:
    """The hypothesis with this shot added to its round, after any shot that must have been missed."""
    assert hypothesis.round
    costs, played, position = hypothesis.options.play, hypothesis.round, step.position
    side_count = hypothesis.rules.side_count
    just_shot = [other.player for other in played.turns[-(side_count - 1) :]]
    is_repeat = turn.player in just_shot and (
        turn.player is not None or len(position.sides) == side_count - 1
    )
    is_other_seat = step.is_from_other_seat(turn, played.turns)
    turns = (*played.turns[-hypothesis.options.remembered_steps :], turn)
    longer = replace(played.scored_by(position), turns=turns, sides=position.sides)
    if hypothesis.phase is Phase.PRACTICE:
        repeat_cost = costs.practice_repeat + costs.practice_from_other_seat * is_other_seat
        cost = repeat_cost if is_repeat else costs.practice
        return replace(hypothesis, cost=hypothesis.cost + cost, round=longer, activity_s=position.time_s)
    cost = hypothesis.options.evidence.other_seat * is_other_seat + _unlifted_twenty_cost(hypothesis, step)
    cost += costs.new_colour * (len({*played.sides, *position.sides}) > side_count)
    if hypothesis.phase is Phase.COUNTING:
        cost += costs.resumed + costs.disturbed_disc * _disturbed_count(played, turn)
    has_just_skipped = (
        played.has_skipped_play and (played.missed[-1].time_s or 0) >= played.turns[-1].after.time_s
    )
    if is_repeat and not has_just_skipped:
        missed_cost, warning = _missed_shot(hypothesis, step, turn)
        cost += missed_cost
        if _was_missed_shot_foul(hypothesis, turn):
            longer = replace(longer, unseen_fouls=played.unseen_fouls + 1)
        else:
            longer = replace(longer, missed=(*played.missed, warning))
    cost += _extra_shot_cost(hypothesis, played.shot_count, longer.shot_count)
    return replace(
        hypothesis, cost=hypothesis.cost + cost, phase=Phase.PLAYING, round=longer, activity_s=position.time_s
    )


def _was_missed_shot_foul(hypothesis: Hypothesis, turn: Turn) -> bool:
    """Whether a shot that went unseen before this one had discs to hit, and was seen to have moved none."""
    assert hypothesis.round
    played, side_count = hypothesis.round, hypothesis.rules.side_count
    last, position = played.turns[-1], played.scoring_position
    if side_count > MIN_SIDES or turn.across_gap or turn.movement is None or turn.extra_discs:
        return False
    if any(gap.time_s > max(played.seen_until_s, last.after.time_s) for gap in hypothesis.gaps):
        return False  # the discs were not seen again before this shot
    has_target = any(disc.colour == turn.player and max(disc.values) for disc in turn.before)
    is_as_left = turn.after.view == position.view and not any(unmatched_discs(position.discs, turn.before))
    return has_target and is_as_left and not (last.extra_discs or last.across_gap)


def _disturbed_count(played: RoundInPlay, turn: Turn) -> int:
    """How many discs hands have moved since the last shot, if this one carries on from what they left."""
    if not turn.before or turn.after.view != played.scoring_position.view:
        return bool(turn.before)
    return max(len(unmatched_discs(played.scoring_position.discs, turn.before)[0]), 1)


def _unlifted_twenty_cost(hypothesis: Hypothesis, step: Step) -> float:
    """The cost of the last shot's 20, if it has left the hole though no hand went there."""
    last, position = hypothesis.recent_turns[-1], step.position
    is_unlifted = last.sunk and last.hole_log_odds is not None and HOLE_MM not in position.handled_mm
    is_unseen = position.hole_occupied or any(gap.time_s > last.after.time_s for gap in hypothesis.gaps)
    return hypothesis.options.evidence.never_lifted * bool(is_unlifted and not is_unseen)


def _missed_shot(hypothesis: Hypothesis, step: Step, turn: Turn) -> tuple[float, ScoreWarning]:
    """The cost of a shot's having gone unseen before this one, and the warning of it."""
    last_s = hypothesis.recent_turns[-1].after.time_s
    gaps = (gap for gap in hypothesis.gaps if gap.time_s > last_s)
    gap = max(gaps, key=lambda gap: gap.time_s - gap.start_s, default=None)
    visibility = step.visibility
    if gap:
        is_brief = gap.reason in ("jump", "replay")
        visibility = max(visibility, Visibility.SPARSE if is_brief else Visibility.MISSING)
    message = (
        f"The {turn.player or 'same'} side seemed to shoot twice running, so a shot may have been missed."
    )
    warning = ScoreWarning("missed_play", message, time_s=max(gap.start_s, last_s) if gap else last_s)
    return hypothesis.options.play.missed_shot[visibility], warning


def _extra_shot_cost(hypothesis: Hypothesis, count_before: int, count: int) -> float:
    """The cost of going past the round's length. A length that was only learned may have changed."""
    costs, most = hypothesis.options.play, hypothesis.most_shots
    if count <= most:
        return 0.0
    if (
        hypothesis.rules.discs_each
        or count > max(hypothesis.options.usual_discs_each) * hypothesis.rules.side_count
    ):
        return costs.shot_too_many
    return costs.other_disc_count * (count_before <= most)


def as_more_of_last_shot(hypothesis: Hypothesis, step: Step, change: Change) -> Successors:
    """The successors that revise the last shot: its discs were occluded, still sliding, or mismeasured."""
    played, costs, position = hypothesis.round, hypothesis.options.evidence, step.position
    if not played or position.view != played.turns[-1].after.view:
        return
    last, movement = played.turns[-1], position.movement
    began_s = movement.time_s if movement else position.changed_s
    if (
        movement
        and began_s - last.after.time_s < costs.same_shot_s
        and not any(map(step.was_handled, change.gone))
    ):
        cost = costs.same_shot
    else:
        # What hands hid only later says nothing of a shot whose outcome was all in view.
        was_hidden = last.after.hidden_cells > 0
        unexplained = [disc for disc in change.discs if not (was_hidden and step.was_revealed(disc))]
        is_reveal = len(unexplained) < len(change.discs) and len(change.new) >= len(change.gone)
        if any(map(step.was_handled, unexplained)) and len(change.new) <= len(change.gone) and not is_reveal:
            return
        each = costs.knocked_change if is_reveal else costs.remeasured_change
        cost = step.no_shot_cost + sum(min(each, disc.log_odds) for disc in unexplained)
        # Nor is a disc that was missed in plain view likely to turn up just where a hand has been.
        cost += costs.remeasured_change * (not was_hidden and any(map(step.was_handled, change.new)))
        if not (is_reveal or change.new):  # nor one that was seen twice to have been none
            is_seen_again = step.shown is not last.after
            twice = (disc for disc in change.gone if is_seen_again or match_discs((disc,), last.before))
            cost += 2 * costs.remeasured_change * any(not step.is_doubtful(disc) for disc in twice)
        is_late_entry = position.hole_entry and HOLE_MM not in position.revealed_mm
        cost += costs.remeasured_change * bool(is_late_entry)
    for hole_cost, sunk, is_sure in step.sinkings():
        revised = replace(last, after=position)
        if sunk:
            revised = replace(revised, sunk=sunk, is_sunk_sure=is_sure)
        revised_round = replace(played.scored_by(position).with_last_turn(revised), sides=position.sides)
        extra = step.outcome_cost(revised) - step.outcome_cost(last)
        successor = replace(hypothesis, cost=hypothesis.cost + cost + hole_cost + extra, round=revised_round)
        yield Interpretation.of_shot(StepKind.SAME_SHOT, revised), successor
