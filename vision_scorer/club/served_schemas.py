"""The views that are served under /v1/club. Their fields are released: add to them, never rename.

`view` fills each field from the model's attribute of the same name.
"""

from typing import Literal

from typing_extensions import TypedDict  # before Python 3.12, pydantic cannot describe typing's

from vision_scorer.club.event import EventPlayer, TieMethod
from vision_scorer.club.progress import EventState, TableResult
from vision_scorer.club.settings import EventSettings
from vision_scorer.matches.served_schemas import DamagedJson
from vision_scorer.matches.views import Served, with_fields_of
from vision_scorer.rules.formats import Format
from vision_scorer.rules.season import SeasonMeasure, SeasonStanding
from vision_scorer.rules.standings import RestPay, Standing


class PersonJson(TypedDict):
    """A person, whose id is the same in every event."""

    id: str
    name: str


class TableSideJson(TypedDict):
    """One player, or two partners."""

    name: str
    players: list[PersonJson]


class EventTableJson(TypedDict):
    """One table in one game. The first side starts. `problem` says why it has no result or no match.

    `colours` are the sides', once a person has given them or a camera has seen the game's first shot.
    """

    table: int
    label: str | None
    sides: list[TableSideJson]
    match: str | None
    state: Literal["planned", "playing", "waiting", "finished"]
    rounds_played: int
    result: Served[TableResult] | None
    running_points: list[int] | None
    colours: list[str] | None
    problem: str | None


class EventGameJson(TypedDict):
    """One game at every table. Only a play-off's games have a `stage`."""

    number: int
    state: Literal["planned", "playing", "finished"]
    stage: str | None
    stage_number: int
    tables: list[EventTableJson]
    resting: list[PersonJson]


class ClockJson(TypedDict):
    """The room's clock, as of this answer."""

    state: Literal["off", "ready", "running", "paused", "ended"]
    duration_s: int
    warning_s: int
    remaining_s: float


@with_fields_of(Standing)
class EventStandingJson(TypedDict):
    """One person. `points` includes `rest_points`. `ahead_on` is what puts them above the next."""

    pool: int | None
    present: bool


class EventStandingsJson(TypedDict):
    """The standings, without the play-off. `order` is the criteria that were used."""

    order: list[str]
    labels: dict[str, str]
    rest_pay: RestPay
    rest_text: str
    rows: list[EventStandingJson]


class SeedJson(TypedDict):
    """A side in the play-off."""

    seed: int
    name: str


class PlaceJson(TypedDict):
    """A place that the play-off has decided."""

    place: int
    name: str


class TieJson(TypedDict):
    """Those who are level for `places` places. A fixed team has its first player's id."""

    text: str
    places: int
    level: list[PersonJson]


class TieBreakJson(TypedDict):
    """How a tie across a cut was settled, and who was put first."""

    text: str
    by: TieMethod
    order: list[PersonJson]


class BracketJson(TypedDict):
    """One knock-out. Only one that is for a single `pool` has a `name`."""

    pool: int | None
    name: str
    size: int
    seeds: list[SeedJson]
    places: list[PlaceJson]


class PlayoffJson(TypedDict):
    """The seeds follow the standings until the play-off's first game starts.

    `seeds` and `places` are the first bracket's. `lengths` is by the name of a round.
    """

    size: int
    third: bool
    seeds: list[SeedJson]
    places: list[PlaceJson]
    format: str | None
    sizes: list[int]
    lengths: dict[str, dict[str, int]]
    brackets: list[BracketJson]
    tie_breaks: list[TieBreakJson]


class StageJson(TypedDict):
    """One stage. With `carry`, its standings include those of the stage before."""

    number: int
    name: str
    settings: Served[EventSettings]
    carry: bool
    sizes: list[int]
    moves: dict[str, int]
    pool_names: list[str]
    standings: EventStandingsJson
    tie_breaks: list[TieBreakJson]


class DisagreementJson(TypedDict):
    """Pools, seeds or seats that do not follow from the results. Unless it is `kept`, no game can start.

    `played` is whether drawing it again erases a score.
    """

    text: str
    played: bool
    kept: bool


class GameTableJson(TypedDict):
    """A table in a game."""

    game: int
    table: int


class RegroupedJson(PersonJson):
    """A player or a fixed team, as the stage before left them. `moved` is by hand."""

    from_pool: int | None
    rank: int | None
    points: int
    moved: bool


class ProposedPoolJson(TypedDict):
    """Pool 0 has those who sit the stage out."""

    pool: int
    name: str
    entrants: list[RegroupedJson]


class ProposalJson(TypedDict):
    """What a request would do. `problem` is why it would be refused."""

    ties: list[TieJson]
    problem: str | None


class StagePreviewJson(ProposalJson):
    """Who would go where."""

    pools: list[ProposedPoolJson]


class DatedEventJson(TypedDict):
    """An event and its day, as YYYY-MM-DD."""

    id: str
    name: str
    date: str


class ClubEventJson(DatedEventJson):
    """A whole event. `next_game` is the first planned game, and `blocked` says why none can start.

    `settings` has the numbers in force, with no null for a default. A round robin takes as many games as it
    needs, whatever `games` says. The two players of a fixed team share its `team`.

    `settings`, `standings` and the players' pools are the last stage's. `game_count` is the number of the
    last game before any play-off, and planning `game_to_add` adds one.
    """

    revision: int
    state: EventState
    settings: Served[EventSettings]
    players: list[Served[EventPlayer]]
    current_game: int | None
    next_game: int | None
    blocked: str | None
    games: list[EventGameJson]
    clock: ClockJson
    standings: EventStandingsJson
    playoff: PlayoffJson | None
    stages: list[StageJson]
    game_count: int
    game_to_add: int | None
    missing_results: list[GameTableJson]
    ties: list[TieJson]
    disagreements: list[DisagreementJson]
    camera_table: int | None  # the lowest that a fixed camera follows


class ImportJson(TypedDict):
    """The event after an import, what went into it, and `notes` of what to check."""

    event: ClubEventJson
    message: str
    notes: list[str]


class EventSummaryJson(DatedEventJson):
    """An event in a list, with the number of its players."""

    state: EventState
    players: int


class EventListJson(TypedDict):
    """The newest first. `more` is whether the limit left any out.

    `current` is the id of tonight's event; or else of last night's if it is still being played; or else
    of the next to come; or else of the latest.
    """

    events: list[EventSummaryJson]
    current: str | None
    damaged: list[DamagedJson]
    more: bool


class DeletedEventJson(TypedDict):
    """What became of a deleted event's matches. `message` says it in words."""

    id: str
    matches_kept: int
    matches_deleted: int
    message: str


class NextSeatsJson(TypedDict):
    """Who sits at a table in the next game."""

    game: int
    sides: list[TableSideJson]


class TableViewJson(TypedDict):
    """All that one table's code may read. `format` is the current game's. `organiser` is false for a code."""

    event: DatedEventJson
    table: int
    game: int | None
    stage: str | None
    clock: ClockJson
    format: Served[Format]
    current: EventTableJson | None
    next: NextSeatsJson | None
    organiser: bool


class KnownPersonJson(PersonJson):
    """Someone who is remembered, with the number of their events and the date of the last."""

    events: int
    last_played: str | None


class PeopleJson(TypedDict):
    """Everyone who is remembered, by name."""

    players: list[KnownPersonJson]


class SeasonJson(TypedDict):
    """The events from `since` to `until`, both included, oldest first.

    Of their `match_formats`, only `match_format` counts, and `left_out` names the other events in a sentence.
    """

    since: str | None
    until: str | None
    best: int | None
    by: SeasonMeasure
    match_format: str | None
    match_formats: list[str]
    left_out: str | None
    events: list[DatedEventJson]
    standings: list[Served[SeasonStanding]]
    damaged: list[DamagedJson]
