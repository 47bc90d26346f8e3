"""A club event as it is stored. Results and standings are worked out from it, in `progress.py`."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

from vision_scorer.club.clock import EventClock
from vision_scorer.club.settings import EventSettings, side_format
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.matches.match import Card as Card
from vision_scorer.rules.formats import Format
from vision_scorer.rules.names import PARTNER_SEPARATOR
from vision_scorer.rules.playoff import FINAL, THIRD_PLACE, round_names

Side = tuple[str, ...]  # the ids of one person, or of two partners
TieMethod = Literal["shoot_out", "lot", "hand"]

SITTING_OUT = 0  # the pool of someone who does not go on to a stage
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def id_from(*parts: object) -> str:
    """An id that every copy of an event works out alike."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(parts)))


def pool_name(number: int, is_by_rank: bool) -> str:
    """Pools that were drawn have numbers, and those made by rank have letters while there are any."""
    return f"Pool {_LETTERS[number - 1] if is_by_rank and number <= len(_LETTERS) else number}"


@dataclass(frozen=True)
class KnownPerson:
    """Someone who is remembered across events, with the spellings and ids that were merged into them."""

    id: str
    name: str
    created: str = ""  # in UTC
    spellings: tuple[str, ...] = ()
    former_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class EventPlayer:
    """A person in one event. The name is repeated here, so that an event can be read by itself."""

    id: str
    name: str
    present: bool = True
    team: str | None = None
    pool: int | None = None


@dataclass(frozen=True)
class EventTable:
    """One table in one game. The first side starts. Its card, if it has one, overrides its match."""

    number: int
    sides: tuple[Side, Side]
    label: str | None = None  # its place in a play-off
    match_id: str | None = None
    card: Card | None = None
    redraw: str = ""  # an id, once a correction has changed its seats

    @property
    def people(self) -> Side:
        return (*self.sides[0], *self.sides[1])


@dataclass(frozen=True)
class EventGame:
    """One game at every table. A player who is neither seated nor resting was absent."""

    tables: tuple[EventTable, ...]
    resting: Side = ()
    stage: str | None = None  # of a play-off
    is_extra: bool = False  # added after a round robin
    id: str = ""  # once it has started. Copies that start the same draw give it the same id
    stage_number: int = 1  # of the event's stages. A play-off's games have the last

    @property
    def seated(self) -> set[str]:
        return {person for table in self.tables for person in table.people}

    def find(self, number: int) -> EventTable | None:
        return next((table for table in self.tables if table.number == number), None)


@dataclass(frozen=True)
class TieBreak:
    """Of the entrants who are `level`, those in `order` come first. A team goes by its first player's id."""

    level: Side
    order: Side
    by: TieMethod


@dataclass(frozen=True)
class RoundLength:
    """The matches of one round of a play-off: a race to some points, or the best of some games."""

    round: str
    race_to: int | None = None
    best_of: int | None = None


@dataclass(frozen=True)
class Playoff:
    """One bracket of `size`, or with `sizes` one for each pool.

    `seeds` has each bracket's in turn, and `field` those from whom they were taken, in the order of a lot.
    Both are empty until its first game starts, as until then they follow the standings.
    """

    size: int
    third: bool
    format: str | None = None
    seeds: tuple[Side, ...] = ()
    sizes: tuple[int, ...] = ()
    lengths: tuple[RoundLength, ...] = ()
    field: Side = ()
    tie_breaks: tuple[TieBreak, ...] = ()
    stage_number: int = 1  # of the stage that seeds it

    @property
    def brackets(self) -> list[tuple[int | None, int]]:
        """Each one's pool, if it has one, and its size."""
        return [(pool, size) for pool, size in enumerate(self.sizes, 1) if size] or [(None, self.size)]

    def format_of(self, round: str, settings: EventSettings) -> Format:
        """Level matches go on to extra rounds. The game for third is as long as the final."""
        length = next(
            (e for e in self.lengths if e.round == (FINAL if round == THIRD_PLACE else round)), None
        )
        format = side_format(self.format, None, settings.play) if self.format else settings.match_format
        if length and length.race_to:
            return replace(side_format("race", None, settings.play), target=length.race_to)
        if length and length.best_of:
            format = replace(format, games=length.best_of, stops_early=bool(format.rounds))
        return replace(format, tie="round") if format.rounds else format

    def check(self, settings: EventSettings) -> None:
        """Raise BadOptionError for a format or a length that cannot be played."""
        self.format_of(FINAL, settings)
        for each in self.lengths:
            if each.round not in (names := round_names(self.size)):
                raise BadOptionError(f"This play-off has no {each.round[:40]!r}. It has: {', '.join(names)}.")
            if bool(each.race_to) == bool(each.best_of) or (each.best_of or 1) % 2 == 0:
                raise BadOptionError(f"{each.round} is either a race, or the best of an odd number of games.")


@dataclass(frozen=True)
class Regrouping:
    """How a stage's pools come from the standings before it: by rank into `sizes`, then the `moves` by hand.

    `field` is those who could go on, in the order of a lot. With `carry`, their points go on with them.
    """

    name: str
    sizes: tuple[int, ...]
    carry: bool
    field: Side
    moves: tuple[tuple[str, int], ...] = ()
    tie_breaks: tuple[TieBreak, ...] = ()


@dataclass(frozen=True)
class Stage:
    """What each stage has of its own, besides its games. The first has no `regrouping`."""

    settings: EventSettings
    pools: tuple[tuple[str, int], ...]  # by a person's id
    extra_games: int = 0
    regrouping: Regrouping | None = None


@dataclass(frozen=True)
class ClubEvent:
    """Games count from 1, through `started` and then `planned`. Swiss and play-off games are never planned.

    `settings`, `planned`, `extra_games`, `regrouping` and the players' pools are those of the last stage.

    Copies of one event share its `origin`, which is random, as people may give two events the same id.
    """

    id: str
    name: str
    date: date
    created: str  # in UTC
    settings: EventSettings
    players: tuple[EventPlayer, ...] = ()
    started: tuple[EventGame, ...] = ()
    planned: tuple[EventGame, ...] = ()
    extra_games: int = 0  # after a round robin
    playoff: Playoff | None = None
    clock: EventClock = EventClock()  # noqa: RUF009 - it is immutable
    camera_tables: tuple[tuple[str, int], ...] = ()  # the table of each of this copy's cameras, by its id
    revision: int = 0
    origin: str = ""
    earlier: tuple[Stage, ...] = ()
    regrouping: Regrouping | None = None
    kept: tuple[str, ...] = ()  # the keys of the disagreements that the organiser has let stand

    @property
    def stage_number(self) -> int:
        return len(self.earlier) + 1

    @property
    def stage_name(self) -> str:
        return (self.regrouping and self.regrouping.name) or f"Stage {self.stage_number}"

    @property
    def pool_names(self) -> list[str]:
        count = self.settings.pool_count
        return [pool_name(n + 1, bool(self.earlier)) for n in range(count) if count > 1 or self.earlier]

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        pools = sorted((player.id, player.pool) for player in self.players if player.pool is not None)
        return (*self.earlier, Stage(self.settings, tuple(pools), self.extra_games, self.regrouping))

    def at_stage(self, number: int) -> "ClubEvent":
        """The event without the stages after this one."""
        if number == self.stage_number:
            return self
        started = tuple(game for game in self.started if game.stage_number <= number)
        return replace(self.with_stages(self.stages[:number]), started=started, planned=(), playoff=None)

    def with_stages(self, stages: tuple[Stage, ...]) -> "ClubEvent":
        last = stages[-1]
        return replace(
            self.with_pools(dict(last.pools)),
            earlier=stages[:-1],
            settings=last.settings,
            extra_games=last.extra_games,
            regrouping=last.regrouping,
        )

    def with_pools(self, pools: Mapping[str, int | None]) -> "ClubEvent":
        return replace(self, players=tuple(replace(each, pool=pools.get(each.id)) for each in self.players))

    def with_games(self, count: int) -> "ClubEvent":
        """The event with only its first `count` starts. A play-off with none of them has no seeds."""
        started, playoff = self.started[:count], self.playoff
        if playoff and not any(game.stage for game in started):
            playoff = replace(playoff, seeds=(), field=())
        clock = self.clock if started == self.started else EventClock()
        return replace(self, started=started, playoff=playoff, clock=clock)

    def with_ids_in_choices(self, new_ids: Mapping[str, str]) -> "ClubEvent":
        """The event with some people's ids replaced in its earlier stages, fields, moves and tie-breaks."""

        def side(people: Side) -> Side:
            return tuple(dict.fromkeys(new_ids.get(one, one) for one in people))

        def pools(pairs: tuple[tuple[str, int], ...]) -> tuple[tuple[str, int], ...]:
            return tuple(sorted({new_ids.get(one, one): pool for one, pool in pairs}.items()))

        def ties(choices: tuple[TieBreak, ...]) -> tuple[TieBreak, ...]:
            return tuple(TieBreak(side(each.level), side(each.order), each.by) for each in choices)

        def plan(old: Regrouping | None) -> Regrouping | None:
            return old and replace(
                old, field=side(old.field), moves=pools(old.moves), tie_breaks=ties(old.tie_breaks)
            )

        own = self.playoff
        return replace(
            self,
            earlier=tuple(
                replace(s, pools=pools(s.pools), regrouping=plan(s.regrouping)) for s in self.earlier
            ),
            regrouping=plan(self.regrouping),
            playoff=own and replace(own, field=side(own.field), tie_breaks=ties(own.tie_breaks)),
        )

    @cached_property
    def by_id(self) -> dict[str, EventPlayer]:
        return {player.id: player for player in self.players}

    @cached_property
    def entrants(self) -> list[Side]:
        """Whoever is drawn as one, in the order of check-in: each person, or each whole fixed team."""
        if self.settings.play != "teams":
            return [(player.id,) for player in self.players]
        teams: dict[str, Side] = {}
        for player in self.players:
            if player.team:
                teams[player.team] = (*teams.get(player.team, ()), player.id)
        return list(teams.values())

    @property
    def present(self) -> list[Side]:
        """The entrants who are here, but for those who sit this stage out."""
        return [e for e in self.entrants if (one := self.by_id[e[0]]).present and one.pool != SITTING_OUT]

    @property
    def table_count(self) -> int:
        return self.settings.tables or max(1, len(self.present) // self.settings.entrants_a_table)

    @property
    def regular_games(self) -> tuple[EventGame, ...]:
        """The games that have started and that count in the last stage's standings."""
        return tuple(g for g in self.started if not g.stage and g.stage_number == self.stage_number)

    @property
    def match_ids(self) -> list[str]:
        return [table.match_id for game in self.started for table in game.tables if table.match_id]

    def names(self, side: Side) -> tuple[str, ...]:
        return tuple(self.by_id[person].name for person in side)

    def side_name(self, side: Side) -> str:
        return PARTNER_SEPARATOR.join(self.names(side))

    def has_played(self, person: str) -> bool:
        """Whether they have had a seat in a game that has started, or a seed in a play-off that has."""
        seeds = self.playoff.seeds if self.playoff else ()
        return any(person in game.seated for game in self.started) or any(person in side for side in seeds)

    def with_partner(self, person: str) -> Side:
        """This person, and their partner if they have a fixed one. Raises NotFoundError."""
        if person not in self.by_id:
            raise NotFoundError("That player is not in this event. Load the event again.")
        return next((entrant for entrant in self.entrants if person in entrant), (person,))

    def format_of(self, game: EventGame | None) -> Format:
        """How a game's matches are played."""
        if game and game.stage and self.playoff:
            return self.playoff.format_of(game.stage, self.settings)
        is_earlier = game and game.id and game.stage_number < self.stage_number
        return (self.earlier[game.stage_number - 1] if game and is_earlier else self).settings.match_format

    def current_table(self, number: int) -> EventTable | None:
        """That table in the game that started last."""
        return self.started[-1].find(number) if self.started else None

    def with_table(self, game_number: int, table: EventTable) -> "ClubEvent":
        """The event with one table of a started game replaced."""
        games = list(self.started)
        game = games[game_number - 1]
        tables = tuple(table if old.number == table.number else old for old in game.tables)
        games[game_number - 1] = replace(game, tables=tables)
        return replace(self, started=tuple(games))
