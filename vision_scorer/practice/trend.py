"""A player's rate of open 20s by day, in practice and in matches."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from vision_scorer.inputs.dates import tonight
from vision_scorer.matches.facts import match_facts
from vision_scorer.matches.match import StoredMatch
from vision_scorer.practice.store import StoredPractice
from vision_scorer.results import Rate
from vision_scorer.rules.names import name_key
from vision_scorer.rules.statistics import player_statistics


@dataclass(frozen=True)
class TrendDay:
    """One day's 20s out of its open shots. Only a watched match has shots."""

    day: date
    practice: Rate
    matches: Rate


def trend(player: str, practices: Iterable[StoredPractice], matches: Iterable[StoredMatch]) -> list[TrendDay]:
    """Each day on which the player of this name had an open shot, the earliest first."""
    practised: dict[date, list[Rate]] = defaultdict(list)
    played: dict[date, list[Rate]] = defaultdict(list)
    for practice in practices:
        for shot in practice.shots if name_key(practice.player) == name_key(player) else ():
            practised[_day_of(shot.taken)].append(Rate(shot.twenty, 1))
    for stored in matches if player else ():
        if (row := player_statistics([match_facts(stored)], player)) and row.open_twenties.of:
            played[_day_of(stored.started)].append(row.open_twenties)
    return [TrendDay(day, total(practised[day]), total(played[day])) for day in sorted({*practised, *played})]


def total(rates: list[Rate]) -> Rate:
    return Rate(sum(rate.count for rate in rates), sum(rate.of for rate in rates))


def _day_of(moment: datetime) -> date:
    return tonight(moment.astimezone())
