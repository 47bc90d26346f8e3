"""Who goes through from a stage's standings, to a play-off or to the pools of the next stage."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from vision_scorer.club.event import ClubEvent, Regrouping, Side, TieBreak, pool_name
from vision_scorer.rules.draws.chance import Chance
from vision_scorer.rules.standings import Standing

_HOW = {"shoot_out": "by a shoot-out", "lot": "by lot", "hand": "by the organiser's choice"}


@dataclass(frozen=True)
class Tie:
    """Entrants whom nothing separates, of whom only `places` can have what they are level `over`."""

    level: tuple[Side, ...]
    places: int
    over: str  # "the play-off", "Pool A"
    group: Side  # one id for each who is level on results, which a TieBreak repeats

    def text(self, event: ClubEvent) -> str:
        places = "the last place" if self.places == 1 else f"the last {self.places} places"
        return f"{listed(sorted(map(event.side_name, self.level)))} are level for {places} in {self.over}."


@dataclass(frozen=True)
class Ranking:
    """Entrants, best first. Across any of `ties`, their order is only the lot's and must not be used."""

    order: list[Side]
    place_in_pool: dict[Side, int]
    ties: list[Tie]


@dataclass(frozen=True)
class StageRanks:
    """A stage's standings: each pool `by_pool`, and everyone in `one_table`."""

    event: ClubEvent
    by_pool: Sequence[Standing]
    one_table: Sequence[Standing]

    def cut(self, field: Side, choices: Sequence[TieBreak], bands: Sequence[tuple[str, int]]) -> Ranking:
        """Rank those of `field` for `bands`, each a name and its number of places.

        Every pool's winner comes before any runner-up. Those who are level go by `choices`, and then by
        their order in `field`.
        """
        event, own_rank = self.event, {row.id: row.rank for row in self.by_pool}
        entrant_of = {entrant[0]: entrant for entrant in event.entrants}
        entrants = [entrant_of[one] for one in field if one in entrant_of and one in own_rank]
        in_pool = _Sorted({e: (event.by_id[e[0]].pool or 0, own_rank[e[0]]) for e in entrants}, choices)
        place, ahead = {}, Counter[int | None]()
        for entrant in in_pool.order:
            pool = event.by_id[entrant[0]].pool
            place[entrant] = ahead[pool]
            ahead[pool] += 1
        # A larger pool plays more games, and where its rests pay nothing only the mean compares.
        by_mean = event.settings.rest_rule == "none" and event.settings.order[:1] == ("points",)
        merit = {row.id: (-row.points_per_game * by_mean, row.rank) for row in self.one_table}
        across = _Sorted({e: (place[e], *merit[e[0]]) for e in entrants}, choices)
        ends = list(accumulate(size for _, size in bands))
        band = {entrant: bisect_right(ends, index) for index, entrant in enumerate(across.order)}
        names = [name for name, _ in bands]
        return Ranking(across.order, place, in_pool.ties(band, names) or across.ties(band, names))

    def regroup(self, plan: Regrouping) -> tuple[dict[str, int], list[Tie]]:
        """Each person's pool in the next stage, or 0 to sit it out, and the ties that are still to settle."""
        bands = [(pool_name(number, is_by_rank=True), size) for number, size in enumerate(plan.sizes, 1)]
        ranking = self.cut(plan.field, plan.tie_breaks, bands)
        numbers = [number for number, size in enumerate(plan.sizes, 1) for _ in range(size)]
        by_rank = dict.fromkeys(ranking.order, 0) | dict(zip(ranking.order, numbers, strict=False))
        moved = dict(plan.moves)
        pools = {one: pool for entrant, pool in by_rank.items() for one in entrant} | moved
        return pools, [tie for tie in ranking.ties if any(each[0] not in moved for each in tie.level)]


class _Sorted:
    """Entrants by their keys, then by any choice among just those with one key, then as they were given."""

    def __init__(self, keys: dict[Side, tuple[float, ...]], choices: Sequence[TieBreak]) -> None:
        groups = defaultdict(list)
        for entrant, key in keys.items():
            groups[key].append(entrant)
        chosen = {frozenset(choice.level): choice.order for choice in choices}
        self.order: list[Side] = []
        self._level: list[tuple[Side, list[Side]]] = []
        for _, group in sorted(groups.items()):
            by_id = {entrant[0]: entrant for entrant in group}
            first = [by_id[one] for one in chosen.get(frozenset(by_id), ())]
            rest = [entrant for entrant in group if entrant not in first]
            self.order += first + rest
            self._level.append((tuple(by_id), rest))

    def ties(self, band: dict[Side, int], names: Sequence[str]) -> list[Tie]:
        found = []
        for group, level in self._level:
            if len(counts := Counter(band[entrant] for entrant in level)) > 1:
                found.append(Tie(tuple(level), counts[min(counts)], names[min(counts)], group))
        return found


def field_by_lot(event: ClubEvent) -> Side:
    """One id for each entrant who can go on, in an order that the event's seed draws."""
    here = set(event.present)
    return tuple(each[0] for each in Chance(event.settings.seed).shuffled(event.entrants) if each in here)


def tie_break_text(event: ClubEvent, choice: TieBreak) -> str:
    def names(people: Side) -> list[str]:
        return [event.side_name(event.with_partner(one)) for one in people if one in event.by_id]

    level, order = listed(sorted(names(choice.level))), ", then ".join(names(choice.order))
    return f"{level} were level. Put first {_HOW[choice.by]}: {order}."


def listed(names: Sequence[str]) -> str:
    """As in "Ada, Bo and Cy"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
