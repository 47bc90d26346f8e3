"""The successors in which hands lift what the rules take off, count, or clear the board."""

import math
from dataclasses import replace

from vision_scorer.game.hypotheses import Hypothesis, Phase, RoundEnding, RoundInPlay, Successors
from vision_scorer.game.interpretations import Interpretation, StepKind
from vision_scorer.game.steps import Change, Step
from vision_scorer.results import ScoreWarning
from vision_scorer.tracking.observations import HOLE_MM, SettledPosition

MOST_LIFTED_DISCS = 2  # when more go at once, they are being cleared
HOLE_EDGE_RADII = 1.5  # from a low camera, a sunk disc can be mistaken for one this far from the centre


def with_twenty_lifted(hypothesis: Hypothesis, step: Step, change: Change) -> Hypothesis:
    """The hypothesis with its last 20 confirmed, if a hand went straight to the hole and nowhere else."""
    played, position = hypothesis.round, step.position
    if not played or position.hole_occupied or not (HOLE_MM in position.handled_mm or step.gap):
        return hypothesis
    last, options = played.turns[-1], hypothesis.options.turn
    if last.hole_log_odds is None:
        return hypothesis
    is_prompt = position.time_s - last.after.time_s < options.lift_within_s and not (change.discs or step.gap)
    is_evidence = is_prompt and last.hole_log_odds > options.possible_twenty_log_odds
    discs_add_up = last.sunk is not None and last.gains.total() == 1 and not last.extra_discs
    settled = replace(
        last, hole_log_odds=None, is_sunk_sure=last.is_sunk_sure or (is_evidence and discs_add_up)
    )
    cost = hypothesis.options.evidence.lift_from_empty_hole * (
        is_evidence and last.sunk is None and last.gains.total() < 1
    )
    return replace(hypothesis, cost=hypothesis.cost + cost, round=played.with_last_turn(settled))


def with_hole_warnings(hypothesis: Hypothesis, step: Step, change: Change) -> Hypothesis:
    """The hypothesis with a warning for each sign in this step that an uncounted 20 was lifted out."""
    played, position = hypothesis.round, step.position
    if not played:
        return hypothesis
    if HOLE_MM in position.handled_mm and played.turns[-1].lost_disc_at_hole:
        message = "A disc went missing near the hole, and a hand then went there: it may have been a 20."
        played = played.with_warning(ScoreWarning("missed_play", message, time_s=played.turns[-1].time_s))
    is_lifting = hypothesis.phase is Phase.PLAYING and step.flick_log_odds < 0 and not change.new
    for disc in change.gone if is_lifting and len(change.gone) <= MOST_LIFTED_DISCS else ():
        is_at_hole = math.hypot(*disc.xy_mm) <= HOLE_EDGE_RADII * position.disc_radius_mm
        if is_at_hole and not played.turns[-1].allows_lifting(disc):
            message = f"A {disc.colour} disc was lifted from the edge of the hole, and may have been a 20."
            played = played.with_warning(ScoreWarning("missed_play", message, time_s=played.end_s))
    return hypothesis if played is hypothesis.round else replace(hypothesis, round=played)


def _occlusion(position: SettledPosition) -> tuple[int, int, int]:
    """A sort key that is lower for a clearer view of the same discs."""
    return position.hidden_cells, len(position.scored.warnings), position.hand_cells


def _after_lifting(played: RoundInPlay, change: Change, position: SettledPosition) -> RoundInPlay:
    """The round scored by this position, if a disc was rightly lifted or the same discs show better."""
    last, turn = played.scoring_position, played.turns[-1]
    if change.recoloured:
        return replace(played, is_recoloured=True)
    if change.gone or (last.hole_occupied and not position.hole_occupied):
        return played.scored_by(position)
    if change.new or _occlusion(position) >= _occlusion(last):
        return played
    if turn.after.hidden_cells and not position.hidden_cells:
        turn = replace(turn, after=replace(turn.after, hidden_cells=0))
    return replace(played.with_last_turn(turn), scoring_position=position, first_shown_s=played.end_s)


def as_hands(hypothesis: Hypothesis, step: Step) -> Successors:
    """The successors in which no shot was played in this step."""
    played, position, costs = hypothesis.round, step.position, hypothesis.options.play
    if not played:
        yield Interpretation(StepKind.HAND), hypothesis
        return
    if position.movement and step.flick_log_odds > hypothesis.options.evidence.plain_flick_log_odds:
        played = replace(played, dismissed_flick_s=position.movement.time_s)
    change = step.change_from(played.scoring_position)
    disturbed = [disc for disc in change.gone if not played.turns[-1].allows_lifting(disc)]
    if not disturbed and all(map(step.is_doubtful, change.new)):
        played = _after_lifting(played, change, position)
        phase = Phase.PLAYING if hypothesis.phase is Phase.COUNTING else hypothesis.phase
        yield (
            Interpretation(StepKind.HAND),
            replace(hypothesis, phase=phase, round=replace(played, seen_until_s=position.time_s)),
        )
        return
    is_practice = hypothesis.phase is Phase.PRACTICE
    counting = replace(
        hypothesis, phase=hypothesis.phase if is_practice else Phase.COUNTING, activity_s=position.time_s
    )
    if step.is_across_gap and not position.discs and hypothesis.phase is Phase.PLAYING:
        return  # nobody was seen to clear it, so this is unseen play
    if position.discs:
        yield Interpretation(StepKind.COUNTING), counting
        return
    yield Interpretation(StepKind.CLEARING), counting.closed(RoundEnding.CLEARED, position.time_s)
    if not (hypothesis.all_discs_shot or is_practice):
        yield (
            Interpretation(StepKind.COUNTING),
            counting.with_cost(costs.resumed + costs.disturbed_disc * len(disturbed)),
        )
