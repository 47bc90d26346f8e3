"""An event's play-off: who is seeded, how far each bracket has got, and its games still to start."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from vision_scorer.club.cuts import StageRanks, Tie, listed
from vision_scorer.club.event import ClubEvent, EventGame, EventTable, Playoff, Side, pool_name
from vision_scorer.rules.playoff import THIRD_PLACE, PlayoffStage, next_stage, pair_best_with_last, places

WinnerAt = Callable[[EventTable], int | None]


def too_few(event: ClubEvent, chosen: Playoff) -> str:
    """That those who are here cannot fill the brackets, as a sentence."""
    per_side = 1 if event.settings.play == "singles" else 2
    needed = [
        f"{per_side * size} players here"
        + (f" in {bracket_name(event, pool or 1)}" if pool or event.earlier else "")
        for pool, size in chosen.brackets
    ]
    return f"This play-off needs {listed(needed)}. Check more in, or make it smaller."


def bracket_name(event: ClubEvent, pool: int | None) -> str:
    """Empty for the one bracket of a play-off across all pools."""
    return pool_name(pool, is_by_rank=bool(event.earlier)) if pool else ""


def seeds_from(ranks: StageRanks, chosen: Playoff, field: Side) -> tuple[tuple[Side, ...], list[Tie]]:
    """Each bracket's seeds in turn, or none if `field` has too few, and the ties across their cuts.

    A single bracket after a regrouping is for pool A, which has the best.
    """
    event, seeds, ties = ranks.event, list[Side](), []
    for pool, size in chosen.brackets:
        source = pool or (1 if event.earlier else None)
        own = tuple(one for one in field if one in event.by_id and source in (None, event.by_id[one].pool))
        count = 2 * size if event.settings.play == "partners" else size
        over = f"the play-off of {bracket_name(event, pool)}" if pool else "the play-off"
        ranking = ranks.cut(own, chosen.tie_breaks, [(over, count)])
        if len(best := ranking.order[:count]) < count:
            return (), []
        ties += ranking.ties
        if event.settings.play == "partners":
            seeds += pair_best_with_last([person for (person,) in best])
        else:
            seeds += _with_pools_apart(event, best, ranking.place_in_pool)
    return tuple(seeds), ties


def _with_pools_apart(event: ClubEvent, best: list[Side], place: Mapping[Side, int]) -> tuple[Side, ...]:
    """Two lower seeds with the same place in their pools change over, if that spares a first-game rematch."""
    seeds = list(best)
    lower = range(len(seeds) // 2, len(seeds))

    def is_rematch(side: Side, index: int) -> bool:
        return event.by_id[side[0]].pool == event.by_id[seeds[-1 - index][0]].pool

    for one, other in sorted(permutations(lower, 2), key=lambda pair: abs(pair[0] - pair[1])):
        helps = is_rematch(seeds[one], one) and not (
            is_rematch(seeds[one], other) or is_rematch(seeds[other], one)
        )
        if helps and place[seeds[one]] == place[seeds[other]]:
            seeds[one], seeds[other] = seeds[other], seeds[one]
    return tuple(seeds)


@dataclass(frozen=True)
class Bracket:
    """One knock-out. `tables` are all the play-off's that have started, by their labels."""

    pool: int | None
    name: str
    seeds: tuple[Side, ...]
    third: bool
    tables: Mapping[str | None, EventTable]
    winner_at: WinnerAt

    @cached_property
    def played(self) -> tuple[list[list[int]], PlayoffStage[Side] | None]:
        """The winners of each round that is over, and the round after those, if there is one.

        A side that sits in a later game counts as the winner here. `due` says whether it should sit there.
        """
        winners: list[list[int]] = []
        for index, labels in enumerate(self._labels):
            stage = self._round(winners)
            later = [
                self.tables[each] for own in self._labels[index + 1 :] for each in own if each in self.tables
            ]
            decided = [
                self._went_on(self.tables.get(label), pairing.sides, later)
                for label, pairing in zip(labels, stage.pairings if stage else (), strict=True)
            ]
            if None in decided:
                return winners, stage
            winners.append([side for side in decided if side is not None])
        return winners, None

    @property
    def sides_left(self) -> int:
        return len(self.seeds) >> len(self.played[0])

    @property
    def places(self) -> list[tuple[int, Side]]:
        return places(self.seeds, self.played[0], self.third)

    @property
    def due(self) -> dict[str, tuple[Side, Side] | None]:
        """By its label, who belongs at each table, or None while a result that decides that is missing."""
        first = self._round([])
        due: dict[str, tuple[Side, Side] | None] = {
            each.label: each.sides for each in (first.pairings if first else ())
        }
        order = {side: index for index, side in enumerate(self.seeds)}
        for before, labels in zip(self._labels, self._labels[1:], strict=False):
            for index, label in enumerate(labels):
                is_third = label.endswith(THIRD_PLACE)
                feeders = before if is_third else before[2 * index : 2 * index + 2]
                sides = [
                    table.sides[winner ^ is_third]
                    for table in map(self.tables.get, feeders)
                    if table and (winner := self.winner_at(table)) is not None
                ]
                sides.sort(key=lambda side: order.get(side, len(order)))
                due[label] = (sides[0], sides[1]) if len(set(sides)) == 2 else None
        return due

    @cached_property
    def _labels(self) -> list[list[str]]:
        """Of each round's tables."""
        rounds: list[list[str]] = []
        while stage := self._round([[0] * len(labels) for labels in rounds]):
            rounds.append([pairing.label for pairing in stage.pairings])
        return rounds

    def _round(self, winners: Sequence[Sequence[int]]) -> PlayoffStage[Side] | None:
        stage = next_stage(self.seeds, winners, self.third)
        if stage is None or not self.name:
            return stage
        pairings = tuple(replace(each, label=f"{self.name}: {each.label}") for each in stage.pairings)
        return replace(stage, pairings=pairings)

    def _went_on(
        self, table: EventTable | None, sides: tuple[Side, Side], later: Sequence[EventTable]
    ) -> int | None:
        """Which of `sides` the `later` tables treat as the winner of `table`, or else which won."""
        if table is None or set(table.sides) != set(sides):
            return None
        for other in later:
            for side in (0, 1):
                if sides[side] in other.sides:
                    return side ^ (other.label or "").endswith(THIRD_PLACE)
        winner = self.winner_at(table)
        return None if winner is None else sides.index(table.sides[winner])


def brackets(event: ClubEvent, seeds: Sequence[Side], winner_at: WinnerAt) -> list[Bracket]:
    """The play-off's brackets with these seeds. None without seeds."""
    if not (event.playoff and seeds):
        return []
    tables = {table.label: table for game in event.started if game.stage for table in game.tables}
    found, left = [], tuple(seeds)
    for pool, size in event.playoff.brackets:
        third = event.playoff.third and size > 2
        found.append(Bracket(pool, bracket_name(event, pool), left[:size], third, tables, winner_at))
        left = left[size:]
    return found


def games_to_start(event: ClubEvent, own: Sequence[Bracket]) -> list[EventGame]:
    """What is left of the earliest round, in as many games as the tables need.

    Smaller brackets wait for larger ones, so that finals come together. A final waits for the game for third.
    """
    most = max((each.sides_left for each in own), default=0)
    stages = [stage for each in own if each.sides_left == most and (stage := each.played[1])]
    started = {table.label for game in event.started for table in game.tables}
    left = [each for stage in stages for each in stage.pairings if each.label not in started]
    if len(left) > (count := event.table_count):
        left.sort(key=lambda each: not each.label.endswith(THIRD_PLACE))
    games = []
    for first in range(0, len(left), count):
        seats = left[first : first + count]
        tables = tuple(EventTable(number, each.sides, each.label) for number, each in enumerate(seats, 1))
        is_third = all(each.label.endswith(THIRD_PLACE) for each in seats)
        name = THIRD_PLACE if is_third else stages[0].name
        games.append(EventGame(tables, stage=name, stage_number=event.stage_number))
    return games
