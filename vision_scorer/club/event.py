"""A club event as it is stored. Results and standings are worked out from it, in `progress.py`."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from vision_scorer.club.clock import EventClock
from vision_scorer.club.settings import EventSettings, side_format
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.rules.formats import Format
from vision_scorer.rules.names import PARTNER_SEPARATOR

Side = tuple[str, ...]  # the ids of one person, or of two partners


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
class Card:
    """A result from paper. Only a level card in a play-off has a `winner`."""

    points: tuple[int, int]
    twenties: tuple[int, int] = (0, 0)
    winner: int | None = None


@dataclass(frozen=True)
class EventTable:
    """One table in one game. The first side starts. Its card, if it has one, overrides its match."""

    number: int
    sides: tuple[Side, Side]
    label: str | None = None  # its place in a play-off
    match_id: str | None = None
    card: Card | None = None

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

    @property
    def seated(self) -> set[str]:
        return {person for table in self.tables for person in table.people}

    def find(self, number: int) -> EventTable | None:
        return next((table for table in self.tables if table.number == number), None)


@dataclass(frozen=True)
class Playoff:
    """`seeds` are empty until its first game starts, as until then they follow the standings."""

    size: int
    third: bool
    format: str | None = None
    seeds: tuple[Side, ...] = ()


@dataclass(frozen=True)
class ClubEvent:
    """Games count from 1, through `started` and then `planned`. Swiss and play-off games are never planned.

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
    camera_table: int | None = None
    revision: int = 0
    origin: str = ""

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
        return [entrant for entrant in self.entrants if self.by_id[entrant[0]].present]

    @property
    def table_count(self) -> int:
        return self.settings.tables or max(1, len(self.present) // self.settings.entrants_a_table)

    @property
    def regular_games(self) -> tuple[EventGame, ...]:
        """The games that have started and that count in the standings."""
        return tuple(game for game in self.started if not game.stage)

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
        """How a game's matches are played. In a play-off, level matches go on to extra rounds."""
        format = self.settings.match_format
        if not (game and game.stage):
            return format
        if self.playoff and self.playoff.format:
            format = side_format(self.playoff.format, None, self.settings.play)
        return replace(format, tie="round") if format.rounds else format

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
