"""A stored match: how it was set up, and every round's record."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import NotFoundError, StorageError
from vision_scorer.matches.questions import must_wait
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import COLOUR_WORDS, LineRule, Round
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Ending, Match, MatchState, Team, play_match
from vision_scorer.rules.names import check_names
from vision_scorer.rules.round import find_lead

QUICK = "quick"  # the id under which photos that belong to no match are stored

Status = Literal["open", "played", "undone"]
ColoursFrom = Literal["person", "first_shot", "guess"]
Box = tuple[float, float, float, float]  # left, top, width, height


@dataclass(frozen=True)
class Setup:
    """All of a match but its rounds. While its colours are a guess, a watched round asks whose they are."""

    format: Format
    teams: tuple[Team, ...]
    first: int = 0
    ending: Ending | None = None
    line_rule: LineRule = "base"
    board: str | None = None
    colours_from: ColoursFrom = "person"

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(team.colour for team in self.teams)

    def with_colours(self, colours: Sequence[str]) -> "Setup":
        teams = (replace(team, colour=word) for team, word in zip(self.teams, colours, strict=True))
        return replace(self, teams=tuple(teams))

    def check(self, stored: "Setup | None" = None) -> None:
        """Raise BadOptionError for whatever does not fit the format. Names in the `stored` setup pass."""
        format, sides = self.format, range(self.format.sides)
        if len(self.teams) != format.sides:
            raise BadOptionError(f"{format.title} has {format.sides} sides.")
        if len(set(self.colours) & set(COLOUR_WORDS)) != format.sides:
            raise BadOptionError(f"Give each side a different colour, from {', '.join(COLOUR_WORDS)}.")
        if self.first not in sides:
            raise BadOptionError(f"The side that starts is a number from 0 to {format.sides - 1}.")
        if self.ending and self.ending.side not in (sides if self.ending.kind == "forfeit" else [None]):
            raise BadOptionError("A forfeit needs the number of the side that gives up, and time takes none.")
        check_names(
            [team.names for team in self.teams], [team.names for team in stored.teams] if stored else ()
        )

    def check_stored(self) -> None:
        """Raise for a setup that no version has written. Limits on new formats do not apply to it."""
        format = self.format
        if min(format.target or format.rounds or 0, format.games, format.discs, *format.players) < 1:
            raise ValueError("its format never ends, or has no discs or players")
        self.check(self)


@dataclass(frozen=True)
class Card:
    """A result from paper. Only a level card in a play-off has a `winner`."""

    points: tuple[int, int]
    twenties: tuple[int, int] = (0, 0)
    winner: int | None = None

    @property
    def winning_side(self) -> int | None:
        """None for a draw."""
        return find_lead(self.points).winner if self.winner is None else self.winner


@dataclass(frozen=True)
class RoundPicture:
    """The part `box_px` of a round's full-size picture. `digest` is a hash of its source."""

    digest: str
    box_px: Box
    jpeg: bytes | None = None  # left out when a match is loaded


@dataclass(frozen=True)
class Replay:
    """The seconds in doubt in a watched round, as one picture of frames of `frame_px`, row by row.

    `clips_s` has the time of each frame, clip by clip. `gaps_s` has the start and end of what went unseen.
    """

    digest: str
    frame_px: tuple[int, int]
    columns: int
    clips_s: tuple[tuple[float, ...], ...]
    gaps_s: tuple[tuple[float, float], ...] = ()
    jpeg: bytes | None = None  # left out when a match is loaded


@dataclass(frozen=True)
class RoundLog:
    """What a camera observed in a round: the file of `watching/observation_log.py`, compressed by gzip."""

    digest: str
    content: bytes | None = None  # left out when a match is loaded


@dataclass(frozen=True)
class StoredRound:
    """A match has one open round, which gathers 20s and readings until it is played."""

    id: str
    status: Status
    record: RoundRecord
    picture: RoundPicture | None = None
    replay: Replay | None = None
    log: RoundLog | None = None

    @property
    def has_photo(self) -> bool:
        """Whether its picture is a still one, and not a camera's running reading."""
        return self.picture is not None and not isinstance(self.record.reading, Round)


@dataclass(frozen=True)
class StoredMatch:
    """`revision` rises with every change. `profile` is the saved table that its photos start from."""

    id: str
    started: datetime
    revision: int
    setup: Setup
    rounds: tuple[StoredRound, ...]
    profile: str | None = None
    event_id: str | None = None  # of the club event that it belongs to
    damaged_rounds: tuple[str, ...] = ()  # ids of quick scores that could not be loaded
    card: Card | None = None  # its event's, which stands in place of its rounds
    changed: str = field(default="", compare=False)  # when it last was, as times are stored

    @property
    def twenties_so_far(self) -> tuple[int, ...]:
        """Each side's 20s, with those of a round that waits for an answer and of the round in play."""
        results = [each.result for each in self.state.rounds]
        results += [] if self.state.finished else [self.open_round.record.result]
        return tuple(sum(each.twenties[side] for each in results) for side in range(self.setup.format.sides))

    @property
    def played(self) -> list[StoredRound]:
        return [each for each in self.rounds if each.status == "played"]

    @property
    def open_round(self) -> StoredRound:
        return next(each for each in self.rounds if each.status == "open")

    @property
    def is_in_play(self) -> bool:
        """Whether more rounds can be played: it is neither finished nor ended."""
        return not (self.state.finished or self.setup.ending)

    @property
    def has_play(self) -> bool:
        """Whether anything has been scored: a round, an ending, or a photo or 20 in the open round."""
        record = self.open_round.record
        return bool(self.played or self.setup.ending or not record.is_blank or any(record.set_aside))

    def find(self, round_id: str) -> StoredRound | None:
        return next((each for each in self.rounds if each.id == round_id), None)

    def round(self, round_id: str) -> StoredRound:
        """As `find`, but raises NotFoundError for an unknown id."""
        if found := self.find(round_id):
            return found
        if round_id in self.damaged_rounds:
            raise StorageError("This quick score is damaged. Score the photo again.")
        raise NotFoundError("There is no such round. Load the match again.")

    @cached_property
    def match(self) -> Match:
        """The setup and the played rounds' results, as the rules take them."""
        setup = self.setup
        results = tuple(
            replace(each.record.result, waiting=must_wait(each.record, setup.format)) for each in self.played
        )
        match = Match(self.id, self.started, setup.format, setup.teams, results, setup.first, setup.ending)
        return replace(match, colours_known=setup.colours_from != "guess")

    @cached_property
    def state(self) -> MatchState:
        return play_match(self.match)
