"""All that follows from an event and its matches: results, standings, and the games that come next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from vision_scorer.club import planning, playoff
from vision_scorer.club.event import ClubEvent, EventGame, EventTable, Side
from vision_scorer.club.rests import resting_in_each_game
from vision_scorer.rules.matches import Match, RoundResult, play_match, round_outcome
from vision_scorer.rules.names import name_key
from vision_scorer.rules.playoff import PlayoffStage, places
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.standings import Standing, TableScore, Totals, ranking_order

EventState = Literal["check_in", "playing", "playoff", "finished"]

CACHED_OUTCOMES = 4096  # more tables than a day's event has
MOST_TABLES_NAMED = 6  # in a sentence on a phone

_DELETED = "This table's match was deleted. Enter a card, or start the game again for a fresh match."
_DAMAGED = "This table's match is damaged. Enter a card, or start the game again for a fresh match."
_LEVEL = "This play-off match was ended level. Resume it for an extra round, or enter a card with a winner."


@dataclass(frozen=True)
class TableResult:
    """A finished table. In a format of several games, `points` are the games won."""

    source: Literal["card", "match"]
    points: tuple[int, int]
    twenties: tuple[int, int]
    winner: int | None
    version: str  # different after each change to its card or its match. A card gives it as `replaces`


@dataclass(frozen=True)
class TableOutcome:
    """How far a table in a started game has got."""

    result: TableResult | None = None
    has_match: bool = False
    rounds_played: int = 0
    running_points: tuple[int, int] | None = None
    is_waiting: bool = False  # for the answer to a question about a round
    problem: str | None = None


@dataclass(frozen=True)
class EventProgress:
    """An event, its `matches` by their ids, and the ids of those that are `damaged`."""

    event: ClubEvent
    matches: Mapping[str, Match]
    damaged: frozenset[str] = frozenset()
    versions: Mapping[str, str] = field(default_factory=dict)  # of each table's result, by its match's id

    @cached_property
    def outcomes(self) -> list[list[TableOutcome]]:
        """For each started game, of each table."""
        return [[self.outcome(table) for table in game.tables] for game in self.event.started]

    def outcome(self, table: EventTable) -> TableOutcome:
        match = self.matches.get(table.match_id or "")
        version = self.versions.get(table.match_id or "", "")
        if match and match.format.sides == len(table.sides):
            played = _match_outcome(match, version, must_be_decided=bool(table.label))
        else:
            played = TableOutcome(problem=_DAMAGED if match or table.match_id in self.damaged else _DELETED)
        if card := table.card:
            winner = find_lead(card.points).winner if card.winner is None else card.winner
            result = TableResult("card", card.points, card.twenties, winner, version)
            return TableOutcome(result, played.has_match, played.rounds_played)
        return played

    def is_finished(self, game_number: int) -> bool:
        return all(outcome.result for outcome in self.outcomes[game_number - 1])

    @cached_property
    def overall(self) -> list[Standing]:
        """Everyone in one table, whatever their pools."""
        return self._ranked([player.id for player in self.event.players])

    @cached_property
    def standings(self) -> list[Standing]:
        """Each pool in turn, ranked by itself. Those in no pool come last."""
        players = self.event.players
        pools = sorted({player.pool for player in players}, key=lambda pool: (pool is None, pool))
        if len(pools) < 2:
            return self.overall
        return [row for pool in pools for row in self._ranked([p.id for p in players if p.pool == pool])]

    @cached_property
    def seeds(self) -> tuple[Side, ...]:
        """The play-off's sides, best first, or none while too few people are present."""
        event, chosen = self.event, self.event.playoff
        if chosen is None or chosen.seeds:
            return chosen.seeds if chosen else ()
        overall = [row.id for row in self.overall]
        return playoff.seeds_from(event, chosen.size, [row.id for row in self.standings], overall)

    @property
    def places(self) -> list[tuple[int, Side]]:
        chosen = self.event.playoff
        return places(chosen.seeds, self._bracket[0], chosen.third) if chosen and chosen.seeds else []

    @cached_property
    def blocked(self) -> str | None:
        """Why the next game cannot start, as a sentence. None if it can, or if no more are to come."""
        event, chosen = self.event, self.event.playoff
        if chosen is None:
            if event.started and not self._has_more_games:
                return None
            is_swiss = event.settings.pairing == "swiss"
            return planning.draw_problem(event) or (self._waiting("The next game") if is_swiss else None)
        if not self.seeds:
            needed = playoff.people_needed(event, chosen.size)
            return f"This play-off needs {needed} players here. Check more in, or make it smaller."
        if not chosen.seeds:
            return self._waiting("The play-off")
        winners, stage = self._bracket
        is_final = chosen.size >> len(winners) == 2
        if stage is None or is_final or playoff.games_to_start(event, stage):
            return None
        return self._waiting("The next stage", len(event.regular_games))

    @cached_property
    def upcoming(self) -> list[EventGame]:
        """The games not yet started, as far as they can be drawn."""
        event = self.event
        if self.blocked:
            return []
        if event.playoff:
            stage = self._bracket[1]
            return playoff.games_to_start(event, stage) if stage else []
        if event.settings.pairing != "swiss" or not self._has_more_games:
            return list(event.planned)
        per_game = event.settings.rest_pay == "per_game"
        points = {row.id: row.points_per_game if per_game else row.points for row in self.overall}
        return [planning.swiss_game(event, points)]

    @property
    def state(self) -> EventState:
        event = self.event
        if event.playoff:
            return "finished" if event.playoff.seeds and self._bracket[1] is None else "playoff"
        if not event.started:
            return "check_in"
        return "playing" if self._has_more_games or self._waiting("") else "finished"

    @property
    def _has_more_games(self) -> bool:
        event = self.event
        if event.settings.pairing == "round-robin":
            return bool(event.planned or (event.present[1:] and planning.draw_problem(event)))
        return len(event.started) < event.settings.games

    @cached_property
    def _bracket(self) -> tuple[list[list[int]], PlayoffStage[Side] | None]:
        def winner_at(table: EventTable) -> int | None:
            result = self.outcome(table).result
            return result.winner if result else None

        third = bool(self.event.playoff and self.event.playoff.third)
        return playoff.bracket(self.event, self.seeds, third, winner_at)

    @cached_property
    def _totals(self) -> Totals:
        """The results before the play-off, and the rests in games that have finished or been followed."""
        event, totals = self.event, Totals(by_mean_lead=True)
        rest_points = event.settings.drawn_points if event.settings.rest_pay == "drawn" else 0
        for number, resting in enumerate(resting_in_each_game(event), 1):
            for person in resting if number < len(event.started) or self.is_finished(number) else ():
                totals.add_rest(person, rest_points)
        for game, outcomes in zip(event.regular_games, self.outcomes, strict=False):
            for table, outcome in zip(game.tables, outcomes, strict=True):
                if result := outcome.result:
                    won = [round_outcome(RoundResult(None, (), result.winner), side) for side in (0, 1)]
                    totals.add(TableScore(table.sides, result.points, result.twenties, won))
        return totals

    def _ranked(self, people: list[str]) -> list[Standing]:
        players, settings = self.event.by_id, self.event.settings
        names = {
            one: players[one].name for one in sorted(people, key=lambda one: name_key(players[one].name))
        }
        teams = {one: team for one in people if (team := players[one].team)}
        return self._totals.rank(names, ranking_order(settings.order, settings.rest_pay), teams)

    def _waiting(self, subject: str, games_skipped: int = 0) -> str | None:
        """A sentence that names the tables with no result in the first game that has any."""
        for number, game in list(enumerate(self.event.started, 1))[games_skipped:]:
            own = zip(game.tables, self.outcomes[number - 1], strict=True)
            if missing := [str(table.number) for table, outcome in own if not outcome.result]:
                named = f"table{'s' * bool(missing[1:])} {', '.join(missing)}"
                tables = f"{len(missing)} tables" if missing[MOST_TABLES_NAMED:] else named
                return f"{subject} is waiting for the result of {tables} in game {number}."
        return None


@lru_cache(maxsize=CACHED_OUTCOMES)
def _match_outcome(match: Match, version: str, must_be_decided: bool) -> TableOutcome:
    state = play_match(match)
    first, second = state.games_won if match.format.games > 1 else state.points
    played = len(state.rounds)
    if state.finished and not (must_be_decided and state.winner is None):
        twenties = (state.twenties[0], state.twenties[1])
        result = TableResult("match", (first, second), twenties, state.winner, version)
        return TableOutcome(result, True, played)
    is_waiting = any(each.result.waiting for each in state.rounds)
    return TableOutcome(None, True, played, (first, second), is_waiting, _LEVEL if state.finished else None)
