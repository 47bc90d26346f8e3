"""All that follows from an event and its matches: results, standings, and the games that come next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal

from vision_scorer.club import planning, playoff
from vision_scorer.club.cuts import StageRanks, Tie, field_by_lot
from vision_scorer.club.disagreements import Disagreement, of_playoff, of_pools
from vision_scorer.club.event import ClubEvent, EventGame, EventPlayer, EventTable, Side
from vision_scorer.club.rests import resting_in_each_game
from vision_scorer.rules.matches import Match, RoundResult, play_match, round_outcome
from vision_scorer.rules.names import name_key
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
    colours: tuple[str, ...] | None = None  # each side's, once they are known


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
            result = TableResult("card", card.points, card.twenties, card.winning_side, version)
            return TableOutcome(result, played.has_match, played.rounds_played, colours=played.colours)
        return played

    def has_score(self, table: EventTable) -> bool:
        outcome = self.outcome(table)
        return bool(outcome.result or outcome.rounds_played)

    def is_finished(self, game_number: int) -> bool:
        return all(outcome.result for outcome in self.outcomes[game_number - 1])

    @cached_property
    def stages(self) -> list["EventProgress"]:
        """The progress of the event as each stage left it. The last is this one."""
        if not self.event.earlier:
            return [self]
        return [*replace(self, event=self.event.at_stage(len(self.event.earlier))).stages, self]

    @cached_property
    def overall(self) -> list[Standing]:
        """Everyone in one table, whatever their pools, over all the stages."""
        totals = self._totals_of(self.stages) if self.event.earlier else self._totals
        return self._ranked([player.id for player in self.event.players], totals)

    @cached_property
    def standings(self) -> list[Standing]:
        """Each pool of the last stage in turn, ranked by itself. Those in no pool come last."""
        players = self._in_stage
        pools = sorted({player.pool for player in players}, key=lambda pool: (pool is None, pool))
        if len(pools) < 2:
            return self._one_table
        members = ([player.id for player in players if player.pool == pool] for pool in pools)
        return [row for people in members for row in self._ranked(people, self._totals)]

    @cached_property
    def ranks(self) -> StageRanks:
        return StageRanks(self.event, self.standings, self._one_table)

    @property
    def seeds(self) -> tuple[Side, ...]:
        """Each bracket's sides in turn, best first, or none while too few people are present."""
        return self._seeding[0]

    @property
    def seed_ties(self) -> list[Tie]:
        """The ties across the cut of a play-off that is about to start."""
        return [] if self.missing_results else self._seeding[1]

    @property
    def ties(self) -> list[Tie]:
        """Those that the organiser has to settle before the next game."""
        return [tie for each in self.unsettled for tie in each.ties] or self.seed_ties

    @cached_property
    def brackets(self) -> list[playoff.Bracket]:
        return playoff.brackets(self.event, self.seeds, self._winner_at)

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        """Where pools, seeds or seats do not follow from the results, the earliest first."""
        event, found = self.event, []
        if event.regrouping:
            before = self.stages[-2]
            found += [*before.disagreements, *of_pools(event, event.regrouping, before.ranks)]
        if event.playoff:
            found += of_playoff(self.ranks, self._winner_at)
        return found

    @property
    def unsettled(self) -> list[Disagreement]:
        return [each for each in self.disagreements if each.key not in self.event.kept]

    @cached_property
    def missing_results(self) -> list[tuple[int, int]]:
        """The game and the table of each that has started and has no result."""
        return [
            (number, table.number)
            for number, game in enumerate(self.event.started, 1)
            for table, outcome in zip(game.tables, self.outcomes[number - 1], strict=True)
            if not outcome.result
        ]

    @property
    def game_count(self) -> int:
        """The number of the last game before any play-off, whether or not it can be drawn yet."""
        event = self.event
        started, left = sum(not game.stage for game in event.started), len(event.planned)
        if event.settings.has_set_length:
            left = max(left, event.settings.games - len(event.regular_games))
        return started if event.playoff else started + left

    @cached_property
    def blocked(self) -> str | None:
        """Why the next game cannot start, as a sentence. None if it can, or if no more are to come."""
        event, chosen = self.event, self.event.playoff
        if chosen and not self.seeds:
            return playoff.too_few(event, chosen)
        if self.unsettled:
            return self.unsettled[0].text
        if chosen is None:
            if event.regular_games and not self.has_more_games:
                return None
            if event.earlier and not event.regular_games and self.missing_results:
                return self.waiting("The next stage")
            is_swiss = event.settings.pairing == "swiss"
            return planning.draw_problem(event) or (self.waiting("The next game") if is_swiss else None)
        if not chosen.seeds:
            return self.waiting("The play-off") or " ".join(tie.text(event) for tie in self.seed_ties) or None
        if all(each.sides_left <= 2 for each in self.brackets) or playoff.games_to_start(
            event, self.brackets
        ):
            return None
        return self.waiting("The next stage", self.game_count)

    @cached_property
    def upcoming(self) -> list[EventGame]:
        """The games not yet started, as far as they can be drawn."""
        event = self.event
        if self.blocked:
            return []
        if event.playoff:
            return playoff.games_to_start(event, self.brackets)
        if event.settings.pairing != "swiss" or not self.has_more_games:
            return list(event.planned)
        per_game = event.settings.rest_rule == "per_game"
        points = {row.id: row.points_per_game if per_game else row.points for row in self._one_table}
        return [planning.swiss_game(event, dict.fromkeys(event.by_id, 0.0) | points)]

    @property
    def state(self) -> EventState:
        event = self.event
        if event.playoff:
            is_over = event.playoff.seeds and all(each.played[1] is None for each in self.brackets)
            return "finished" if is_over and not self.unsettled else "playoff"
        if not event.started:
            return "check_in"
        return "playing" if self.has_more_games or self.missing_results or self.unsettled else "finished"

    @property
    def has_more_games(self) -> bool:
        event = self.event
        if not event.settings.has_set_length:
            return bool(event.planned or (event.present[1:] and planning.draw_problem(event)))
        return len(event.regular_games) < event.settings.games

    def _winner_at(self, table: EventTable) -> int | None:
        result = self.outcome(table).result
        return result.winner if result else None

    @cached_property
    def _seeding(self) -> tuple[tuple[Side, ...], list[Tie]]:
        chosen = self.event.playoff
        if chosen is None or chosen.seeds:
            return chosen.seeds if chosen else (), []
        return playoff.seeds_from(self.ranks, chosen, field_by_lot(self.event))

    @property
    def _in_stage(self) -> list[EventPlayer]:
        return [player for player in self.event.players if player.pool or not self.event.earlier]

    @cached_property
    def _one_table(self) -> list[Standing]:
        """Everyone in the last stage, whatever their pools."""
        if not self.event.earlier:
            return self.overall
        return self._ranked([player.id for player in self._in_stage], self._totals)

    @cached_property
    def _totals(self) -> Totals:
        """Of the last stage, and of those whose points were carried into it."""
        plans = [stage.regrouping for stage in self.event.stages]
        first = max(index for index, plan in enumerate(plans) if not (plan and plan.carry))
        return self._totals_of(self.stages[first:])

    def _totals_of(self, stages: Sequence["EventProgress"]) -> Totals:
        """These stages' results, and their rests in games that have finished or been followed."""
        totals = Totals(by_mean_lead=True)
        for event in (stage.event for stage in stages):
            first = sum(game.stage_number < event.stage_number for game in event.started)
            rest_points = event.settings.drawn_points if event.settings.rest_rule == "drawn" else 0
            for number, resting in enumerate(resting_in_each_game(event), first + 1):
                for person in resting if number < len(self.event.started) or self.is_finished(number) else ():
                    totals.add_rest(person, rest_points)
            for game, outcomes in zip(event.regular_games, self.outcomes[first:], strict=False):
                for table, outcome in zip(game.tables, outcomes, strict=True):
                    if result := outcome.result:
                        won = [round_outcome(RoundResult(None, (), result.winner), side) for side in (0, 1)]
                        totals.add(TableScore(table.sides, result.points, result.twenties, won))
        return totals

    def _ranked(self, people: list[str], totals: Totals) -> list[Standing]:
        players, settings = self.event.by_id, self.event.settings
        names = {
            one: players[one].name for one in sorted(people, key=lambda one: name_key(players[one].name))
        }
        teams = {one: team for one in people if (team := players[one].team)}
        return totals.rank(names, ranking_order(settings.order, settings.rest_rule), teams)

    def waiting(self, subject: str, games_skipped: int = 0) -> str | None:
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
    colours = tuple(team.colour for team in match.teams) if match.colours_known else None
    if state.finished and not (must_be_decided and state.winner is None):
        twenties = (state.twenties[0], state.twenties[1])
        result = TableResult("match", (first, second), twenties, state.winner, version)
        return TableOutcome(result, True, played, colours=colours)
    is_waiting = any(each.result.waiting for each in state.rounds)
    problem = _LEVEL if state.finished else None
    return TableOutcome(None, True, played, (first, second), is_waiting, problem, colours)
