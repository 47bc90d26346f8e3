"""A season's standings: each person's best events, added up."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from vision_scorer.rules.ranking import rank_by_criteria
from vision_scorer.rules.standings import Standing, points_per_game

SeasonMeasure = Literal["points", "points_per_game"]


@dataclass(frozen=True)
class SeasonScore:
    event: str
    score: float
    counts: bool  # it is one of the person's best


@dataclass(frozen=True)
class SeasonStanding:
    """One person. Equal totals share a rank."""

    rank: int
    id: str
    name: str
    total: float
    events_played: int
    scores: tuple[SeasonScore, ...]


def season_score(standing: Standing, by: SeasonMeasure) -> Fraction:
    """What one event is worth to a person, exactly."""
    if by == "points":
        return Fraction(standing.points)
    return points_per_game(standing.points, standing.rest_points, standing.played)


def rank_season(
    scores: Mapping[str, Mapping[str, int | Fraction]], names: Mapping[str, str], best: int | None
) -> list[SeasonStanding]:
    """The standings from each person's score at each event that they played. `best` None counts every event.

    Of two equal scores, the one given first counts first. Both mappings are by the person's id.
    """
    counted = {
        person: set(sorted(events, key=events.__getitem__, reverse=True)[:best])
        for person, events in scores.items()
    }
    totals = {person: sum(scores[person][event] for event in events) for person, events in counted.items()}
    return [
        SeasonStanding(
            rank,
            person,
            names[person],
            float(totals[person]),
            len(scores[person]),
            tuple(
                SeasonScore(event, float(score), event in counted[person])
                for event, score in scores[person].items()
            ),
        )
        for rank, person, _ in rank_by_criteria(
            scores, ["total"], lambda _, level: [totals[one] for one in level]
        )
    ]
