"""Count a lone player's shots at the hole, from what `tracking/` observed. There are no sides or turns."""

from dataclasses import dataclass

from vision_scorer.game.options import DEFAULT_OPTIONS, GameRules
from vision_scorer.game.shots import start_on_line
from vision_scorer.game.steps import Step
from vision_scorer.results import Point, RestingPlace
from vision_scorer.tracking.observations import Gap, Observation, SettledPosition

_ANY_RULES = GameRules(2, None, "touching")  # a step's evidence does not depend on them


@dataclass(frozen=True)
class CountedShot:
    """A shot, which is known by its time. Points are in the axes of its `view`, and None when unseen."""

    time_s: float
    view: int
    is_twenty: bool
    from_mm: Point | None
    rests_in: RestingPlace | None
    rest_mm: Point | None


class ShotCounter:
    """Takes observations in order of time."""

    def __init__(self) -> None:
        self._shown: SettledPosition | None = None
        self._gap: Gap | None = None

    def update(self, observation: Observation) -> list[CountedShot]:
        """The shots that this shows."""
        if isinstance(observation, Gap):
            self._gap = observation
        if not isinstance(observation, SettledPosition):
            return []
        step = Step(observation, self._shown, self._gap, _ANY_RULES, DEFAULT_OPTIONS)
        self._shown, self._gap = observation, None
        movement, entry = observation.movement, observation.hole_entry
        if not movement or step.flick_log_odds < 0:
            return []
        is_twenty = bool(entry and entry.log_odds > 0)
        start_mm, rests_in = start_on_line(movement), "hole" if is_twenty else None
        return [CountedShot(movement.time_s, observation.view, is_twenty, start_mm, rests_in, None)]
