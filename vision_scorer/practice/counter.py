"""Count a lone player's shots at the hole, from what `tracking/` observed. There are no sides or turns.

Each settled position is a shot, more of the last shot, or the work of hands, by the referee's own evidence.
"""

import math
from dataclasses import dataclass, replace

from vision_scorer.game.options import DEFAULT_OPTIONS, GameRules
from vision_scorer.game.shots import start_on_line
from vision_scorer.game.steps import Change, Step, cost_of
from vision_scorer.results import Point, RestingPlace
from vision_scorer.tracking.observations import HOLE_MM, Gap, Movement, Observation, SettledPosition

MIN_SLIDE_S, MIN_SLIDE_MM = 0.2, 130.0  # a speck at the fringe of an arm neither lasts nor travels so
MIN_APPROACH_MM = 15.0  # a shot gets this much nearer to the hole within its first points
FIRST_POINTS = 4
NOT_INWARD_COST = 4.0  # a disc in the fingers goes away from the hole, or along the line
HAND_AT_HOLE_COST = 3.0  # it is seldom there before a shot has settled
AT_HOLE_MM = 40.0  # a disc is last seen this near as it drops in
PLAYED_IN_MM = 265.0  # what moves farther out may be the shooter's fingers
NO_ENTRY_LOG_ODDS = -3.0  # of a 20, when the hole looks as it did
PATH_LOG_ODDS = 4.0  # for a disc that slowed at the hole and is nowhere else, and against one that left
_ANY_RULES = GameRules(2, None, "touching")  # a step's evidence does not depend on them
_COSTS, _TOLERANCES = DEFAULT_OPTIONS.evidence, DEFAULT_OPTIONS.turn


@dataclass(frozen=True)
class CountedShot:
    """A shot, which is known by its time. Points are in the axes of its `view`, and None when unknown."""

    time_s: float
    view: int
    from_mm: Point | None
    is_twenty: bool = False
    rests_in: RestingPlace | None = None
    rest_mm: Point | None = None


class ShotCounter:
    """Takes observations in order of time."""

    def __init__(self) -> None:
        self._shown: SettledPosition | None = None
        self._gap: Gap | None = None
        self._last: tuple[CountedShot, Step] | None = None  # until a hand changes what it left

    def update(self, observation: Observation) -> CountedShot | None:
        """The shot that this shows, if any: a new one, or the last again now that more of it is known."""
        if isinstance(observation, Gap):
            self._gap = observation
        if not isinstance(observation, SettledPosition):
            return None
        step = Step(observation, self._shown, self._gap, _ANY_RULES, DEFAULT_OPTIONS)
        self._shown, self._gap = observation, None
        if step.shown is None:
            return None
        change, movement = step.change_from(step.shown), observation.movement
        if self._last and _continues(step, change, self._last[1]):
            shot, first = self._last
        elif _shot_cost(step, change) < _hand_cost(step, change):
            time_s, from_mm = (
                (movement.time_s, start_on_line(movement)) if movement else (observation.changed_s, None)
            )
            shot, first = CountedShot(time_s, observation.view, from_mm), step
        else:
            self._last = None if change.discs or step.gap else self._last
            return None
        assert first.shown
        self._last = _with_outcome(shot, first, step, step.change_from(first.shown)), first
        return self._last[0]


def _continues(step: Step, change: Change, first: Step) -> bool:
    """Whether the discs of the shot at `first` were still sliding, or have come out from under an arm."""
    position = step.position
    if step.gap or any(map(step.was_handled, change.gone)):
        return False
    if position.movement and position.movement.time_s - first.position.time_s < _COSTS.same_shot_s:
        return True
    is_sunk = bool(position.hole_entry) and HOLE_MM in position.revealed_mm
    return step.flick_log_odds < 0 and (is_sunk or any(map(step.was_revealed, change.new)))


def _shot_cost(step: Step, change: Change) -> float:
    """The cost of the step's being a shot."""
    movement = step.position.movement
    if step.is_across_gap and not movement:
        return math.inf  # the 20s of unseen play leave no trace, so its misses must not count either
    cost = cost_of(step.flick_log_odds) + HAND_AT_HOLE_COST * (HOLE_MM in step.position.handled_mm)
    if movement and not _goes_inward(movement):  # a hard shot may be first seen on its way out
        may_be_hard = step.position.inner_ring_mm < math.hypot(*movement.start_mm) < PLAYED_IN_MM
        cost += NOT_INWARD_COST * bool(change.discs or not may_be_hard)
    if len(change.new) + (_twenty_log_odds(step, step, change) > 0) <= len(change.gone):
        cost += _COSTS.shot_disc_lost
        cost += _COSTS.all_handled * (bool(change.gone) and all(map(step.was_handled, change.gone)))
    return cost


def _hand_cost(step: Step, change: Change) -> float:
    """The cost of the step's being the work of hands, which send no disc of their own across the board."""
    movement = step.position.movement
    has_crossed = (
        movement is not None
        and not change.gone
        and _goes_inward(movement)
        and movement.duration_s > MIN_SLIDE_S
        and math.dist(movement.start_mm, movement.path_mm[-1]) > MIN_SLIDE_MM
    )
    return step.hand_cost(change, is_counting=False) + _COSTS.added_by_hand * has_crossed


def _goes_inward(movement: Movement) -> bool:
    nearest_mm = min(math.hypot(*point) for point in movement.path_mm[:FIRST_POINTS])
    return nearest_mm < math.hypot(*movement.start_mm) - MIN_APPROACH_MM


def _twenty_log_odds(first: Step, step: Step, change: Change) -> float:
    """The log odds that the shot at `first` has sunk a disc by `step`.

    The hole's look is not enough, as its floor may have the disc's colour. So the shot disc is followed too.
    """
    entries = [entry.log_odds for each in (first, step) if (entry := each.position.hole_entry)]
    log_odds, movement = max(entries, default=NO_ENTRY_LOG_ODDS), first.position.movement
    path_mm = [point for point in movement.path_mm if math.hypot(*point) < PLAYED_IN_MM] if movement else []
    if len(change.new) > len(change.gone) or len(path_mm) < 2:
        return log_odds
    if math.hypot(*path_mm[-1]) < AT_HOLE_MM and math.dist(*path_mm[-2:]) < _TOLERANCES.near_hole_mm:
        return log_odds + PATH_LOG_ODDS
    return log_odds - PATH_LOG_ODDS * (math.hypot(*path_mm[-1]) > _TOLERANCES.leaving_mm and not change.gone)


def _with_outcome(shot: CountedShot, first: Step, step: Step, change: Change) -> CountedShot:
    """The shot with where it stopped. Discs look alike, so a miss is lost among any that it moved."""
    if _twenty_log_odds(first, step, change) > 0:
        return replace(shot, is_twenty=True, rests_in="hole", rest_mm=None)
    new = [disc for disc in change.new if not step.is_doubtful(disc)] or list(change.new)
    if len(new) == 1 and all(map(step.was_handled, change.gone)):
        x_mm, y_mm = new[0].xy_mm
        return replace(shot, is_twenty=False, rests_in="board", rest_mm=(round(x_mm, 1), round(y_mm, 1)))
    movement = step.position.movement
    has_left = not new and movement and math.hypot(*movement.path_mm[-1]) > _TOLERANCES.leaving_mm
    return replace(shot, is_twenty=False, rests_in="ditch" if has_left else None, rest_mm=None)
