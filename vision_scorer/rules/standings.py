"""Standings: what each entrant has scored, and what separates each from the next.

An event's entrants are people, whoever their partners were. Those of matches outside any event are sides.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import Literal, NamedTuple

from vision_scorer.rules.matches import (
    OUTCOME_POINTS,
    WIN_POINTS,
    Match,
    Outcome,
    forfeiter,
    match_outcome,
    play_match,
)
from vision_scorer.rules.names import clean_name, side_key
from vision_scorer.rules.ranking import checked_order, rank_by_criteria
from vision_scorer.system.plurals import counted

RestPay = Literal["drawn", "per_game", "none"]

CRITERIA = {
    "points": "points",
    "points_per_game": "points per game",
    "head_to_head": "head to head",
    "twenties": "20s",
    "head_to_head_twenties": "20s head to head",
    "buchholz": "opponents' points",
    "wins": "wins",
}
DEFAULT_ORDER = ("points", "twenties", "head_to_head")
DEFAULT_EVENT_ORDER = ("points", "head_to_head", "twenties")

_ID_SEPARATOR = "\t"  # in no name, and sorts before every letter
_OUTCOME_COLUMNS = {"win": "wins", "tie": "draws", "loss": "losses"}
_COUNTED = ("played", "wins", "draws", "losses", "rests", "rest_points", "points", "twenties")


class TableScore(NamedTuple):
    """A finished match, with an item for each side. Each entrant of a side gets all of its points and 20s."""

    sides: Sequence[tuple[str, ...]]  # the entrants' ids
    points: Sequence[int]
    twenties: Sequence[int]
    outcomes: Sequence[Outcome]  # which the points may not show, as after a forfeit
    forfeiter: int | None = None  # needed among three or more sides, where others lose too

    def lead(self, own: int, other: int) -> int:
        """One side's lead in points over another. A win that the points do not show is one by a round."""
        lead = self.points[own] - self.points[other]
        mine, theirs = (
            -1 if side == self.forfeiter else OUTCOME_POINTS[self.outcomes[side]] for side in (own, other)
        )
        if mine == theirs or lead * (mine - theirs) > 0:
            return lead
        return WIN_POINTS if mine > theirs else -WIN_POINTS


@dataclass(frozen=True)
class Standing:
    """One entrant. Those that nothing separates share a rank."""

    rank: int
    id: str
    name: str
    played: int
    wins: int
    draws: int
    losses: int
    rests: int
    rest_points: int
    points: int  # with the rest points
    points_per_game: float  # of the games played, so without the rest points; 0 before the first
    twenties: int
    buchholz: float  # the sum of the opponents' points; a pair of opponents counts as their mean
    ahead_on: str | None  # the criterion that puts it above the next row


def parse_order(text: str) -> tuple[str, ...]:
    """Criteria separated by commas. Raises BadOptionError."""
    return checked_order(text.split(","), CRITERIA)


def ranking_order(order: Sequence[str], rest_pay: RestPay) -> tuple[str, ...]:
    """The criteria that an event really uses. Raises BadOptionError for an unknown or repeated one.

    With "per_game", points per game come first. They replace points, which would count a rest against a
    person, unless the order names both.
    """
    order = checked_order(order, CRITERIA)
    if rest_pay != "per_game":
        return order
    replaced = "points_per_game" if "points_per_game" in order else "points"
    return ("points_per_game", *(name for name in order if name != replaced))


def rest_text(rest_pay: RestPay, drawn_points: int) -> str:
    """How an event pays a rest, as a sentence."""
    return {
        "drawn": f"A rest pays a drawn game: {counted(drawn_points, 'point')}.",
        "per_game": "A rest pays nothing, and points per game rank first.",
        "none": "A rest pays nothing.",
    }[rest_pay]


def points_per_game(points: int, rest_points: int, played: int) -> Fraction:
    """The exact mean of the games played, and 0 before the first."""
    return Fraction(points - rest_points, played or 1)


def rank_entrants(matches: Iterable[Match], order: Sequence[str] = DEFAULT_ORDER) -> list[Standing]:
    """The standings of the finished matches. Sides with one `side_key` are one entrant, as first named.

    A format that pays 2/1/0 gives its own points, and any other gives 2 for a win and 1 for a draw.
    """
    names: dict[str, str] = {}
    totals = Totals(by_mean_lead=False)
    for match in matches:
        if not (state := play_match(match)).finished:
            continue
        ids = [_ID_SEPARATOR.join(side_key(team.names)) for team in match.teams]
        for entrant, team in zip(ids, match.teams, strict=True):
            if entrant not in names:
                names[entrant] = clean_name(team.name)
        outcomes = [match_outcome(match, state, side) for side in range(len(ids))]
        if match.format.pays == "rank":
            points = [sum(own) for own in zip(*(game.points for game in state.games), strict=True)]
        else:
            points = [OUTCOME_POINTS[outcome] for outcome in outcomes]
        sides = [(entrant,) for entrant in ids]
        totals.add(TableScore(sides, points, state.twenties, outcomes, forfeiter(match, state)))
    return totals.rank(dict(sorted(names.items())), order)


class Totals:
    """What each entrant has scored, and against whom.

    Head to head is an entrant's lead over the others who are level. `by_mean_lead`, as in an event, takes
    the mean for two who met more than once, and separates nobody unless every two have shared a table.
    """

    def __init__(self, *, by_mean_lead: bool) -> None:
        self._by_mean_lead = by_mean_lead
        # Not Counters, which are slower over a season's thousands of matches.
        self._counts: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._opposing_sides: dict[str, dict[tuple[str, ...], int]] = defaultdict(lambda: defaultdict(int))
        self._leads: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._partners: set[tuple[str, str]] = set()

    def add(self, score: TableScore) -> None:
        sides, points, twenties, outcomes, _ = score
        for side, entrants in enumerate(sides):
            self._partners.update(permutations(entrants, 2))
            for counts in map(self._counts.__getitem__, entrants):
                counts["played"] += 1
                counts[_OUTCOME_COLUMNS[outcomes[side]]] += 1
                counts["points"] += points[side]
                counts["twenties"] += twenties[side]
        for own, other in permutations(range(len(sides)), 2):
            for entrant in sides[own]:
                self._opposing_sides[entrant][sides[other]] += 1
            for lead in map(self._leads.__getitem__, product(sides[own], sides[other])):
                lead["played"] += 1
                lead["head_to_head"] += score.lead(own, other)
                lead["head_to_head_twenties"] += twenties[own] - twenties[other]

    def add_rest(self, entrant: str, paid: int) -> None:
        for column, number in (("rests", 1), ("rest_points", paid), ("points", paid)):
            self._counts[entrant][column] += number

    def rank(
        self, names: Mapping[str, str], order: Sequence[str], teams: Mapping[str, str] | None = None
    ) -> list[Standing]:
        """The standings of these entrants, by id, best first. Those who share a rank stay in this order.

        `teams` has the fixed team of each who is in one. A team takes one rank, by whoever has played most.
        """
        members: dict[str, list[str]] = defaultdict(list)
        for entrant in names:
            members[(teams or {}).get(entrant, entrant)].append(entrant)
        team_of = {max(team, key=lambda one: self._counts[one]["played"]): team for team in members.values()}
        return [
            Standing(
                rank,
                entrant,
                names[entrant],
                points_per_game=float(self._value("points_per_game", entrant)),
                buchholz=float(self._value("buchholz", entrant)),
                ahead_on=ahead_on if entrant == team_of[ranked][-1] else None,
                **{column: self._counts[entrant][column] for column in _COUNTED},
            )
            for rank, ranked, ahead_on in rank_by_criteria(team_of, order, self._measure)
            for entrant in team_of[ranked]
        ]

    def _value(self, criterion: str, entrant: str) -> int | Fraction:
        counts = self._counts[entrant]
        if criterion == "points_per_game":
            return points_per_game(counts["points"], counts["rest_points"], counts["played"])
        if criterion == "buchholz":
            return sum(
                Fraction(times * sum(self._counts[one]["points"] for one in side), len(side))
                for side, times in self._opposing_sides[entrant].items()
            )
        return counts[criterion]

    def _measure(self, criterion: str, level: Sequence[str]) -> Sequence[int | Fraction]:
        if not criterion.startswith("head_to_head"):
            return [self._value(criterion, entrant) for entrant in level]
        have_met = (pair in self._leads or pair in self._partners for pair in combinations(level, 2))
        if self._by_mean_lead and not all(have_met):
            return [0] * len(level)
        return [
            sum(
                Fraction(lead[criterion], lead["played"]) if self._by_mean_lead else lead[criterion]
                for other in level
                if (lead := self._leads.get((entrant, other)))
            )
            for entrant in level
        ]
