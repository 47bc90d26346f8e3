"""Explanations of a round in, and the likeliest other scores out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from vision_scorer.game.doubts import Correction, Doubt
from vision_scorer.results import Alternative, Round
from vision_scorer.rules.round import HOLE_POINTS

MAX_ALTERNATIVES = 3
LEAST_SHARE = 0.02  # of the first alternative's chance; a less likely one would only clutter the question
KEPT_SCORES = 24  # while doubts are combined; one less likely than so many others is never offered

_Tallies = tuple[tuple[int, int], ...]  # each side's total and 20s


@dataclass(frozen=True)
class Explanation:
    """One hypothesis's reading of a round, with what it leaves in doubt."""

    result: Round
    doubts: Sequence[Doubt]
    cost: float = 0.0  # over that of the best
    time_s: float | None = None  # where it parts from the best


class _Way(NamedTuple):
    """One way to come by a score."""

    tallies: _Tallies
    chance: float
    time_s: float | None


def with_alternatives(result: Round, explanations: Iterable[Explanation]) -> Round:
    """The round with the likeliest other scores of these explanations, if it asks for review."""
    if not result.needs_review:
        return result
    colours = [player.colour for player in result.players]
    comparable = [each for each in explanations if [side.colour for side in each.result.players] == colours]
    ways = _likeliest(way for each in comparable for way in _ways(each, colours))
    others = [way for way in ways if way.tallies != _tallies(result)][:MAX_ALTERNATIVES]
    alternatives = [
        Alternative(
            {colour: total for colour, (total, _) in zip(colours, way.tallies, strict=True)},
            {colour: twenties for colour, (_, twenties) in zip(colours, way.tallies, strict=True)},
            result.end_s if way.time_s is None else way.time_s,
        )
        for way in others
        if way.chance > LEAST_SHARE * others[0].chance
    ]
    return replace(result, alternatives=tuple(alternatives))


def _tallies(result: Round) -> _Tallies:
    return tuple((player.total, player.twenties) for player in result.players)


def _ways(explanation: Explanation, colours: Sequence[str]) -> list[_Way]:
    """The explanation's likeliest scores, taking its doubts to be independent."""
    ways = [_Way(_tallies(explanation.result), math.exp(-explanation.cost), explanation.time_s)]
    for doubt in filter(None, explanation.doubts):
        needless_chance = 1 - sum(correction.chance for correction in doubt)
        corrected = (_corrected(way, correction, colours) for way in ways for correction in doubt)
        possible = [
            way
            for way in corrected
            if all(0 <= HOLE_POINTS * twenties <= total for total, twenties in way.tallies)
        ]
        ways = _likeliest([*(way._replace(chance=way.chance * needless_chance) for way in ways), *possible])
    return ways


def _corrected(way: _Way, correction: Correction, colours: Sequence[str]) -> _Way:
    tallies = tuple(
        (total + correction.totals[colour], twenties + correction.twenties[colour])
        for colour, (total, twenties) in zip(colours, way.tallies, strict=True)
    )
    return _Way(tallies, way.chance * correction.chance, correction.time_s)


def _likeliest(ways: Iterable[_Way]) -> list[_Way]:
    """One way for each score, in order: with the chances of all, and the moment of the likeliest."""
    merged: dict[_Tallies, _Way] = {}
    for way in sorted(ways, key=lambda way: -way.chance):
        first = merged.get(way.tallies)
        merged[way.tallies] = first._replace(chance=first.chance + way.chance) if first else way
    return sorted(merged.values(), key=lambda way: -way.chance)[:KEPT_SCORES]
