"""A table of entrants across finished matches, and what separates each from the next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, permutations

from vision_scorer.errors import BadOptionError
from vision_scorer.rules.matches import TIE_POINTS, WIN_POINTS, Match, MatchState, Team, play_match

CRITERIA = {"points": "match points", "twenties": "20s", "head_to_head": "head to head", "wins": "wins"}
DEFAULT_ORDER = ("points", "twenties", "head_to_head")

_Key = tuple[str, ...]


@dataclass(frozen=True)
class Standing:
    """One entrant. Those that nothing separates share a rank."""

    rank: int
    name: str
    played: int
    wins: int
    draws: int
    losses: int
    points: int
    twenties: int
    ahead_on: str | None  # the criterion that puts it above the next row


def parse_order(text: str) -> tuple[str, ...]:
    """Criteria separated by commas. Raises BadOptionError."""
    order = tuple(word.strip().replace("-", "_") for word in text.split(","))
    if not set(order) <= set(CRITERIA) or len(set(order)) < len(order):
        raise BadOptionError(f"The order is a list of {', '.join(CRITERIA)}, with commas and no repeats.")
    return order


def match_points(match: Match, state: MatchState) -> tuple[int, ...]:
    """The 2/1/0 points of its rounds where the format pays those; otherwise 2 for a win and 1 for a draw."""
    if match.format.pays == "rank":
        return tuple(map(sum, zip(*(game.points for game in state.games), strict=True)))
    by_outcome = {"wins": WIN_POINTS, "draws": TIE_POINTS, "losses": 0}
    return tuple(by_outcome[_outcome(match, state, side)] for side in range(match.format.sides))


def rank_entrants(matches: Iterable[Match], order: Sequence[str] = DEFAULT_ORDER) -> list[Standing]:
    """Rank by each criterion in turn. Head to head counts only the matches among those still level."""
    names: dict[_Key, str] = {}
    counts: dict[_Key, Counter[str]] = defaultdict(Counter)
    lead_over: Counter[tuple[_Key, _Key]] = Counter()
    for match in matches:
        state = play_match(match)
        if not state.finished:
            continue
        keys, points = [_key(team) for team in match.teams], match_points(match, state)
        for side, key in enumerate(keys):
            names.setdefault(key, match.teams[side].name)
            counts[key].update({"played": 1, _outcome(match, state, side): 1})
            counts[key].update(points=points[side], twenties=state.twenties[side])
        for side, other in permutations(range(len(keys)), 2):
            lead_over[keys[side], keys[other]] += points[side] - points[other]

    marks: dict[_Key, tuple[int, ...]] = dict.fromkeys(names, ())
    for criterion in order:
        if criterion == "head_to_head":
            mark = {
                key: sum(lead_over[key, other] for other in marks if marks[other] == marks[key])
                for key in marks
            }
        else:
            mark = {key: counts[key][criterion] for key in marks}
        marks = {key: (*marks[key], -mark[key]) for key in marks}

    ranked = sorted(names, key=lambda key: (marks[key], key))
    table: list[Standing] = []
    for _, level in groupby(ranked, marks.__getitem__):
        rank = len(table) + 1
        for key in level:
            below = marks[ranked[min(len(table) + 1, len(ranked) - 1)]]
            apart = (name for name, own, other in zip(order, marks[key], below, strict=True) if own != other)
            columns = (counts[key][name] for name in ("played", "wins", "draws", "losses"))
            played, wins, draws, losses = columns
            earned = counts[key]["points"], counts[key]["twenties"]
            table.append(Standing(rank, names[key], played, wins, draws, losses, *earned, next(apart, None)))
    return table


def _key(team: Team) -> _Key:
    """A pair is the same entrant in either order, and a name in any case."""
    return tuple(sorted(name.casefold() for name in team.players or (team.name,)))


def _outcome(match: Match, state: MatchState, side: int) -> str:
    if state.winner is not None:
        return "wins" if side == state.winner else "losses"
    forfeiter = match.ending.side if match.ending else None
    rest = [other for other in range(match.format.sides) if other != forfeiter]
    level = {other: (state.games_won[other], state.points[other] * (len(rest) > 2)) for other in rest}
    return "draws" if level.get(side) == max(level.values()) else "losses"
