"""Every successor of a hypothesis, allowing for a broadcast's replays and the return to live play."""

import math
from dataclasses import replace

from vision_scorer.game.hypotheses import Hypothesis, Successors
from vision_scorer.game.interpretations import Interpretation, StepKind
from vision_scorer.game.live_successors import live_successors
from vision_scorer.game.steps import Step
from vision_scorer.game.turns import Turn
from vision_scorer.tracking.observations import Gap

FRAME_S = 0.07  # times are known only to within a frame


def successors(hypothesis: Hypothesis, step: Step) -> Successors:
    """Each hypothesis that follows from this one by taking the step as live play or as a replay."""
    if hypothesis.replay_since_s is None:
        originals = _originals(hypothesis, step)
        # A live shot is seldom just like an earlier one and also much slower.
        slow_cost = hypothesis.options.play.slow_live_shot * any(_is_slow(step, turn) for turn in originals)
        has_returned = (
            hypothesis.board
            and step.change_from(hypothesis.board).new
            and _earlier_position_cost(hypothesis, step) is not None
        )
        return_cost = hypothesis.options.play.live_return * bool(
            has_returned and step.flick_log_odds < 1 and (step.gap or not step.position.handled_mm)
        )
        yield from live_successors(hypothesis.with_cost(slow_cost + return_cost), step)
        yield from _as_replay_start(hypothesis, step, originals)
    else:
        yield from _as_more_replay(hypothesis, step)
        yield from _as_return(hypothesis, step, hypothesis.replay_since_s)


def _originals(hypothesis: Hypothesis, step: Step) -> list[Turn]:
    """The recent shots that this step may show again."""
    entry = step.position.hole_entry
    sank = entry.colour if entry and entry.log_odds > 0 else None
    if not (step.position.movement or entry) or (step.is_all_handled and not (entry or step.gap)):
        return []
    return [
        turn
        for turn in hypothesis.recent_turns
        if (turn.sunk and turn.sunk.player) == sank and step.shows(turn.after.discs, turn.after.view)
    ]


def _is_from_elsewhere(step: Step, original: Turn) -> bool:
    again, first = step.position.movement, original.movement
    is_comparable = original.after.view == step.position.view
    return bool(
        again
        and first
        and is_comparable
        and math.dist(again.start_mm, first.start_mm) > step.options.play.same_start_mm
    )


def _is_slow(step: Step, original: Turn) -> bool:
    again, first = step.position.movement, original.movement
    return bool(
        again
        and first
        and not _is_from_elsewhere(step, original)
        and again.duration_s > step.options.play.slow_ratio * first.duration_s + FRAME_S
    )


def _age_cost(hypothesis: Hypothesis, original: Turn) -> float:
    costs, turns = hypothesis.options.play, hypothesis.recent_turns
    return min(costs.replay_age * (len(turns) - 1 - turns.index(original)), costs.max_replay_age)


def _earlier_position_cost(hypothesis: Hypothesis, step: Step) -> float | None:
    """The cost of a replay's going back to this position. None if it was never seen."""
    for turn in reversed(hypothesis.recent_turns):
        if any(step.shows(discs, turn.after.view) for discs in (turn.before, turn.after.discs)):
            return _age_cost(hypothesis, turn)
    return None


def _repeat_cost(hypothesis: Hypothesis, step: Step, original: Turn) -> float:
    """The cost of this being the shot that is shown again, and not another like it."""
    place_cost = hypothesis.options.play.replay_from_elsewhere * _is_from_elsewhere(step, original)
    return _age_cost(hypothesis, original) + place_cost


def _as_replay_start(hypothesis: Hypothesis, step: Step, originals: list[Turn]) -> Successors:
    costs, position, board = hypothesis.options.play, step.position, hypothesis.board
    if not (board and hypothesis.recent_turns):
        return
    follows_gap = any(gap.time_s > hypothesis.recent_turns[-1].after.time_s for gap in hypothesis.gaps)
    base_cost = costs.replayed_shot + costs.replay_after_gap * follows_gap
    choices = [
        max(base_cost + costs.replay_is_slow * _is_slow(step, turn), costs.replay_step)
        + _repeat_cost(hypothesis, step, turn)
        for turn in originals
    ]
    is_cut = step.is_across_gap and step.gap is not None and step.gap.reason != "jump"
    change = step.change_from(board)
    if any(is_cut or not (step.was_handled(disc) or step.is_sweep(change)) for disc in change.discs):
        cost = costs.replay_start[step.is_across_gap] + min(step.no_shot_cost, costs.strange_in_replay)
        if (age_cost := _earlier_position_cost(hypothesis, step)) is not None:
            choices.append(cost + age_cost)
        elif step.is_across_gap:
            choices.append(cost + costs.strange_in_replay)
    if choices:
        started = replace(hypothesis, replay_since_s=position.changed_s, has_replayed_shot=bool(originals))
        yield Interpretation(StepKind.REPLAY), started.with_cost(min(choices))


def _leaves_live_position(hypothesis: Hypothesis, step: Step) -> bool:
    """Whether the picture had come back to the live board, and its discs have now moved with no cut."""
    board, shown = hypothesis.board, step.shown
    if not (board and shown and board.discs) or step.gap:
        return False
    return step.shows(board.discs, board.view, before=True) and bool(step.change_from(shown).discs)


def _as_more_replay(hypothesis: Hypothesis, step: Step) -> Successors:
    assert hypothesis.replay_since_s is not None
    costs, is_known = hypothesis.options.play, _earlier_position_cost(hypothesis, step) is not None
    as_shots = (
        _repeat_cost(hypothesis, step, turn)
        + costs.replay_at_full_speed * (not _is_slow(step, turn))
        + costs.second_replayed_shot * hypothesis.has_replayed_shot
        for turn in _originals(hypothesis, step)
    )
    is_strange = not is_known or _leaves_live_position(hypothesis, step)
    as_no_shot = step.no_shot_cost + step.empty_hole_cost + costs.strange_in_replay * is_strange
    is_long = step.position.time_s - hypothesis.replay_since_s > costs.max_replay_s
    cost = costs.replay_step + min([as_no_shot, *as_shots]) + costs.strange_in_replay * is_long
    replaying = replace(hypothesis, has_replayed_shot=hypothesis.has_replayed_shot or step.flick_log_odds > 0)
    yield Interpretation(StepKind.REPLAY), replaying.with_cost(cost)


def _as_return(hypothesis: Hypothesis, step: Step, since_s: float) -> Successors:
    """Live play again. It may have gone on behind the replay, so that counts as a gap."""
    position, board = step.position, hypothesis.board
    if step.shown and not (
        step.gap or position.movement or position.hole_entry or step.change_from(step.shown).discs
    ):
        is_live = board and step.shows(board.discs, board.view)
        if not is_live:  # the replay's picture has not changed
            return
    # A flick can be live only if the picture was back at the live position before it.
    was_back = bool(board and position.movement and step.shows(board.discs, board.view, before=True))
    until_s = position.movement.time_s - FRAME_S if position.movement and was_back else position.time_s
    gap = Gap(since_s, max(until_s, since_s), "replay")
    cost = 0.0 if was_back or step.is_across_gap else step.no_shot_cost
    yield from live_successors(hypothesis.with_gap(gap).with_cost(cost), replace(step, gap=gap))
