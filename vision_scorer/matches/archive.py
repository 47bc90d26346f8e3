"""The results of a batch: ordinary matches, whose rounds also say where in the footage they are."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from vision_scorer.matches.corrected_play import corrected_play
from vision_scorer.matches.facts import match_facts
from vision_scorer.matches.match import StoredMatch, StoredRound
from vision_scorer.matches.questions import is_dismissed
from vision_scorer.results import REVIEW_CODES, PlayerStatistics, Rate, Round, Score, Shot
from vision_scorer.rules.matches import Match, MatchState, RoundResult, RoundState, Team
from vision_scorer.rules.names import side_key
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.round_facts import RoundFacts
from vision_scorer.rules.standings import Standing
from vision_scorer.system.packed import Packed

Action = Literal["correct", "accept", "discard", "add"]


def full_clock(time_s: float) -> str:
    """A time as H:MM:SS, the one spelling that spreadsheets read alike in every country."""
    return str(timedelta(seconds=int(time_s)))


class Note(NamedTuple):
    """A message about a file, or about a moment in it."""

    file: str
    message: str
    time_s: float | None = None


class Span(NamedTuple):
    """A round's place in one file, and what the scorer saw there. A photo has no times."""

    file: str
    start_s: float | None
    end_s: float | None = None
    number: int | None = None  # among the file's scored rounds. None for one that a person added
    reading: Round | Score | None = None


@dataclass(frozen=True)
class GameReference:
    """A table in one of an event's games. A schedule that was read from a file has no `event_id`."""

    event_id: str | None
    game: int
    table: int


class MatchQuestion(NamedTuple):
    """A doubt about a match as a whole, to be looked at in the round with this id.

    `start`: does a match start at that round? A split or a join answers it. `names`: are the `expected`
    players this match's? `colours`: they are, but who has which colour? A naming answers those two.
    """

    kind: Literal["start", "names", "colours"]
    round_id: str
    message: str


@dataclass(frozen=True)
class ContinuedShot(Shot):
    """A shot in the second file of a round that a camera split.

    Its `view` is made unlike any of the first file's, as the two need not share their axes.
    """

    file: str = ""
    view_in_file: int | None = None


@dataclass(frozen=True, kw_only=True)
class FootageRound(StoredRound):
    """A stored round and its place. One that was discarded, or not seen whole, has the status `undone`."""

    spans: tuple[Span, ...]  # two when a camera split it over two files
    checks: tuple[Note, ...] = ()  # doubts that come from the roster, the match or the split
    action: Action | None = None  # of the saved correction that it follows
    correction: int | None = None  # that one's index in the corrections file
    fits_match: bool = True  # its sides are its match's teams, in their order

    def with_check(self, message: str, time_s: float | None) -> "FootageRound":
        return replace(self, checks=(*self.checks, Note(self.spans[0].file, message, time_s)))

    @property
    def middle_s(self) -> float | None:
        """The time that a correction is tied to: it is still in the round when a scorer moves its ends."""
        span = self.spans[0]
        return round((span.start_s or 0) / 2 + span.end_s / 2, 2) if span.end_s else span.start_s

    @property
    def shots(self) -> tuple[Shot, ...]:
        return corrected_play(self.record).shots

    @property
    def scorer_totals(self) -> dict[str, int] | None:
        """The totals by colour before any roster or correction. None for a round that a person added."""
        reading = self.record.reading
        return {player.colour: player.total for player in reading.players} if reading else None

    @property
    def hammer(self) -> int | None:
        """The side that was seen to have the last shot."""
        starter = self.record.result.starter
        return None if starter is None else (starter - 1) % len(self.record.colours)

    @cached_property
    def doubts(self) -> list[Note]:
        """All that a person should check: the scorer's warnings that are not settled, then the `checks`."""
        return [
            Note(span.file, warning.message, span.end_s if warning.time_s is None else warning.time_s)
            for span in self.spans
            if span.reading and not self.record.is_typed
            for warning in span.reading.warnings
            if warning.code in REVIEW_CODES and not is_dismissed(self.record, span.reading, warning)
        ] + [*self.checks]

    @property
    def export_status(self) -> str:
        if self.status != "played":
            return "discarded" if self.action == "discard" else "fragment"
        if self.doubts:
            return "doubtful"
        if not self.record.twenties_known:
            return "twenties_unknown"
        return "added" if self.action == "add" else "corrected" if self.action else "ok"

    @property
    def in_doubt(self) -> bool:
        return self.export_status in ("fragment", "doubtful")


@dataclass(frozen=True, kw_only=True)
class FootageMatch(StoredMatch):
    """A stored match that was cut from footage. With no `label` it only holds rounds that have no result."""

    label: str
    declared: bool  # by a roster or a format; otherwise it is only a file's rounds
    discs_each: int | None  # by the command or a format; otherwise the setup's number is only an upper limit
    partial_reasons: tuple[str, ...] = ()  # why its result may still change
    gaps: tuple[str, ...] = ()  # those of them that say why some of its play may be missing
    end_in_doubt: bool = False  # the next match has a question about its start
    questions: tuple[MatchQuestion, ...] = ()
    expected: tuple[tuple[str, ...], ...] = ()  # each side's players by a list, while they are in question
    game: GameReference | None = None  # by a schedule, once it is sure which game this is

    @property
    def listed(self) -> list[FootageRound]:
        """Its rounds in order, whether or not they count."""
        return [each for each in self.rounds if isinstance(each, FootageRound)]

    @property
    def scored(self) -> list[FootageRound]:
        return [each for each in self.listed if each.status == "played"]

    @property
    def placed(self) -> list[FootageRound]:
        """The scored rounds that were played before it was decided."""
        return self.scored[: len(self.state.rounds)]

    @property
    def late(self) -> list[FootageRound]:
        """The scored rounds that were played after that."""
        return self.scored[len(self.state.rounds) :]

    @cached_property
    def match(self) -> Match:
        """Nobody is there to answer, so a doubtful round counts as read. One of other sides pays nothing."""
        unknown = RoundResult(None, (0,) * self.setup.format.sides, waiting=True)
        results = tuple(each.record.result if each.fits_match else unknown for each in self.scored)
        return Match(self.id, self.started, self.setup.format, self.setup.teams, results)

    @cached_property
    def states(self) -> dict[str, RoundState]:
        """The state of each round that counts, by its id."""
        pairs = zip(self.placed, self.state.rounds, strict=True)
        return {each.id: state for each, state in pairs if each.fits_match}

    def teams_in(self, round_: FootageRound) -> list[Team]:
        """A round's sides, with their colours in that round."""
        players = [team.players for team in self.setup.teams if round_.fits_match]
        colours = round_.record.colours
        return [Team(colour, names or ()) for colour, names in zip_longest(colours, players[: len(colours)])]

    @cached_property
    def facts(self) -> list[RoundFacts]:
        """Its `match_facts`, less what only a match that was set up by hand can be taken to say."""
        trusted = (Counter(shot.player for shot in each.shots) for each in self.placed if not each.in_doubt)
        most_shots = max((count for counts in trusted for count in counts.values()), default=None)
        opening = next((each for each in self.listed if each.action != "discard"), None)
        return [
            replace(
                facts,
                result=replace(facts.result, waiting=round_.in_doubt),
                hammer=round_.hammer,
                paid=facts.paid if self.declared else None,
                discs_each=self.discs_each or most_shots,
                follows_fragment=bool(opening and opening.status != "played"),
            )
            if round_.fits_match
            else RoundFacts(self.setup.teams, facts.result)
            for round_, facts in zip(self.placed, match_facts(self), strict=True)
        ]

    def describe(self, round_: FootageRound) -> dict[str, Any]:
        """A round as `rounds.jsonl` gives it."""
        record, state = round_.record, self.states.get(round_.id)
        first, last = round_.spans[0], round_.spans[-1]
        totals, hammer = record.result.totals or (), round_.hammer if round_.status == "played" else None
        winner, differential = find_lead(totals)
        return {
            "file": first.file,
            "start_s": first.start_s,
            "end_file": last.file,
            "end_s": last.end_s,
            "match": self.label or None,
            "game": state and state.game,
            "round": state and state.number,
            "status": round_.export_status,
            "players": [
                {
                    "colour": team.colour,
                    "name": team.name,
                    "total": totals[side],
                    "twenties": record.result.twenties[side] if record.twenties_known else None,
                    "points": state and state.points[side],
                }
                for side, team in enumerate(self.teams_in(round_))
            ],
            "winner": None if winner is None else record.colours[winner],
            "differential": differential,
            "doubts": [doubt._asdict() for doubt in round_.doubts],
            "hammer": None if hammer is None else record.colours[hammer],
        }


class MatchSummary(NamedTuple):
    """What the report and CMN need of a FootageMatch, without its readings."""

    match: Match
    state: MatchState
    label: str
    declared: bool
    partial_reasons: tuple[str, ...]
    twenties_known: list[bool]  # in each of its placed rounds
    round_ids: list[str]
    has_statistics: bool


@dataclass
class ArchiveResults:
    """All that one run found. Of each match it keeps only what the outputs show."""

    paths: dict[str, str]  # of each file, by its name
    order: tuple[str, ...]  # the criteria that rank the standings
    durations_s: dict[str, float | None] = field(default_factory=dict)  # of each video that was scored
    matches: Packed[MatchSummary] = field(default_factory=Packed)
    rounds: Packed[dict[str, Any]] = field(default_factory=Packed)  # each as `describe` gives it
    cards: Packed[dict[str, Any]] = field(default_factory=Packed)  # what else the report shows of each
    play: Packed[tuple[str, str]] = field(default_factory=Packed)  # the id and JSON of the report's charts
    shot_lines: Packed[str] = field(default_factory=Packed)  # of shots.csv
    filmed: dict[str, Packed[Any]] = field(default_factory=lambda: defaultdict(Packed))  # rounds, by video
    filmed_matches: Packed[Any] = field(default_factory=Packed)  # for the matches' own videos
    counts: Counter[str] = field(default_factory=Counter)  # of the rounds of each kind that is reported
    standings: list[Standing] = field(default_factory=list)
    players: list[PlayerStatistics] = field(default_factory=list)
    twenties: dict[tuple[str, ...], Rate] = field(default_factory=dict)  # in their rounds, by `side_key`
    partial_reasons: list[str] = field(default_factory=list)  # why the standings may still change
    partial_keys: set[tuple[str, ...]] = field(default_factory=set)  # the `side_key` of everyone in those
    failures: list[Note] = field(default_factory=list)  # files that could not be scored
    notes: list[Note] = field(default_factory=list)

    def twenties_per_round(self, name: str) -> Rate:
        """The 20s of a player's or a pair's side, in the rounds where they are known and not in doubt."""
        return self.twenties.get(side_key([name]), Rate(0, 0))

    def is_partial(self, name: str) -> bool:
        """Whether a match of this player or pair may still change."""
        return side_key([name]) in self.partial_keys
