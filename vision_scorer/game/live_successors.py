"""A hypothesis and a step of live play in, and every successor of that hypothesis out."""

from dataclasses import replace

from vision_scorer.game.hand_successors import as_hands, with_hole_warnings, with_twenty_lifted
from vision_scorer.game.hypotheses import Hypothesis, Phase, RoundEnding, RoundInPlay, Successors
from vision_scorer.game.interpretations import Interpretation, StepKind
from vision_scorer.game.shot_successors import as_more_of_last_shot, as_shot
from vision_scorer.game.steps import Change, Step
from vision_scorer.results import ScoreWarning
from vision_scorer.tracking.observations import HOLE_MM, Gap, SettledPosition


def live_successors(hypothesis: Hypothesis, step: Step) -> Successors:
    """The successors in which the step is a shot, more of the last, the work of hands, or unseen play."""
    if hypothesis.board is None:
        yield Interpretation(StepKind.FIRST_VIEW), replace(hypothesis, board=step.position)
        return
    change, is_counting = step.change_from(hypothesis.board), hypothesis.phase is Phase.COUNTING
    moved = replace(with_hole_warnings(hypothesis, step, change), board=step.position, replay_since_s=None)
    has_changed = bool(change.discs or step.position.hole_entry)
    if has_changed or step.position.movement:
        yield from as_shot(moved, step, change)
    if has_changed and not is_counting:
        yield from as_more_of_last_shot(moved, step, change)
    hand_cost = step.hand_cost(
        change,
        is_counting=is_counting,
        is_between_rounds=not hypothesis.round,
        is_due_lifting=_is_due_lifting(hypothesis, step, change),
        is_after_replayed_twenty=hypothesis.board.hole_occupied and hypothesis.replay_since_s is not None,
    )
    yield from as_hands(with_twenty_lifted(moved, step, change).with_cost(hand_cost), step)
    if hypothesis.round and any(step.is_across_gap or not step.was_handled(disc) for disc in change.discs):
        motion_cost = min(step.no_shot_cost, hypothesis.options.evidence.motion_in_edit)
        yield from _as_unseen_play(moved.with_cost(motion_cost + step.empty_hole_cost), step, change)


def _is_due_lifting(hypothesis: Hypothesis, step: Step, change: Change) -> bool:
    """Whether a hand has taken just what the last shot left to be taken off: its 20, or its dead discs."""
    played, board, position = hypothesis.round, hypothesis.board, step.position
    if not (played and board) or change.new or position.hole_entry:
        return False
    is_twenty_lifted = board.hole_occupied and not position.hole_occupied and HOLE_MM in position.handled_mm
    return bool(change.gone or is_twenty_lifted) and all(
        step.was_handled(disc) and played.turns[-1].allows_lifting(disc) for disc in change.gone
    )


def _may_be_another_table(played: RoundInPlay, position: SettledPosition, change: Change) -> bool:
    """Whether another camera shows discs that are all in new places, but for one that may fit by chance."""
    is_other_camera = position.view != played.scoring_position.view
    return is_other_camera and len(change.new) >= max(len(position.discs) - 1, 1)


def _as_unseen_play(hypothesis: Hypothesis, step: Step, change: Change) -> Successors:
    """The board has jumped to a later position: of the same round, or after its end."""
    assert hypothesis.round
    played, position, costs = hypothesis.round, step.position, hypothesis.options.play
    in_gap, since_s = step.is_across_gap, step.gap.start_s if step.gap else position.changed_s
    if not in_gap and hypothesis.phase is not Phase.COUNTING:  # a quick hand passes for a cut there
        hypothesis = hypothesis.with_gap(Gap(since_s, position.time_s, "cut"))
    is_jump = in_gap or not (change.new or position.discs or step.is_sweep(change))
    ended = hypothesis.closed(RoundEnding.UNSEEN, position.time_s)
    leftover_cost = costs.leftover_disc * bool(position.discs) / 2
    cost = (costs.ended_unseen[in_gap] if is_jump else costs.skipped_play[0]) + leftover_cost
    yield Interpretation(StepKind.UNSEEN_END), ended.with_cost(cost)
    if hypothesis.phase is Phase.PLAYING and not hypothesis.all_discs_shot:
        time_s = max(since_s, played.turns[-1].after.time_s)
        warning = ScoreWarning("missed_play", "Play went on while the board was out of view.", time_s=time_s)
        skipped = replace(played.scored_by(position), missed=(*played.missed, warning), has_skipped_play=True)
        cost = costs.skipped_play[in_gap] + costs.leftover_disc * (not position.discs)
        cost += costs.strange_in_replay * _may_be_another_table(played, position, change)
        later = replace(hypothesis, round=skipped, activity_s=position.time_s)
        yield Interpretation(StepKind.UNSEEN_SHOTS), later.with_cost(cost)
