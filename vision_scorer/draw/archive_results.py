"""An archive's results as people read them: what the report and the exports are both made from."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

from vision_scorer.rules.matches import Match, MatchState, RoundState, Team
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.standings import Standing

Hand = Literal["corrected", "added", "discarded"]


def full_clock(time_s: float) -> str:
    """H:MM:SS, the one spelling that spreadsheets read alike in every country."""
    return str(timedelta(seconds=int(time_s)))


@dataclass(frozen=True, slots=True)
class Side:
    colour: str
    total: int
    twenties: int
    players: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return Team(self.colour, self.players).name


@dataclass(frozen=True, slots=True)
class Note:
    """Something said of a file, or of a moment in it."""

    file: str
    message: str
    time_s: float | None = None


@dataclass(frozen=True, slots=True)
class PlayEvent:
    """A shot or a 20."""

    file: str
    time_s: float
    colour: str
    kind: Literal["valid", "foul", "unjudged", "twenty"]


@dataclass(slots=True, eq=False)
class ArchiveRound:
    """One round. A photo's has no times, and one that a camera split ends in another file."""

    file: str
    sides: tuple[Side, ...]
    start_s: float | None = None
    end_s: float | None = None
    complete: bool = True
    twenties_known: bool = True
    doubts: tuple[Note, ...] = ()
    happenings: tuple[PlayEvent, ...] = ()
    picture: tuple[str, int] | None = None  # the file that it ends in, and its place among that file's rounds
    seen: dict[str, int] | None = None  # the scorer's own totals
    hand: Hand | None = None
    correction: int | None = None  # its place in the corrections
    seated: bool = True  # its sides are in the order of its match's teams
    match: str = ""
    state: RoundState | None = None  # None when it does not count towards a match

    @property
    def counts(self) -> bool:
        return self.complete and self.hand != "discarded"

    @property
    def status(self) -> str:
        if self.hand == "discarded":
            return "discarded"
        if not self.complete:
            return "fragment"
        if self.doubts:
            return "doubtful"
        return self.hand or ("ok" if self.twenties_known else "twenties_unknown")

    @property
    def in_doubt(self) -> bool:
        return self.status in ("fragment", "doubtful")

    @property
    def winner(self) -> Side | None:
        side = find_lead([side.total for side in self.sides]).winner
        return None if side is None else self.sides[side]

    @property
    def differential(self) -> int:
        return find_lead([side.total for side in self.sides]).differential


@dataclass(frozen=True, slots=True)
class ArchiveMatch:
    """One match. It is partial for each of its `reasons`."""

    label: str
    match: Match
    state: MatchState
    entries: tuple[ArchiveRound, ...]
    reasons: tuple[str, ...]
    declared: bool  # by a roster or a format; otherwise it is only a file's rounds


@dataclass(slots=True)
class PlayerRecord:
    name: str
    rounds: int = 0
    won: int = 0
    twenties: int = 0
    rounds_with_twenties: int = 0  # those whose 20s are known
    partial: bool = False


@dataclass(frozen=True, slots=True)
class FileSection:
    """Where a round can be added by hand: a file, or a match's part of one."""

    file: str
    is_video: bool
    sides: tuple[Team, ...]
    match: str = ""
    from_s: float = 0.0
    to_s: float | None = None


@dataclass
class ArchiveResults:
    paths: dict[str, str]  # of each file, by its name
    corrections: list[dict[str, Any]]
    entries: list[ArchiveRound] = field(default_factory=list)
    places: list[FileSection] = field(default_factory=list)
    matches: list[ArchiveMatch] = field(default_factory=list)
    standings: list[tuple[Standing, bool]] = field(
        default_factory=list
    )  # each row, and whether it is partial
    order: tuple[str, ...] = ()
    reasons: list[str] = field(default_factory=list)  # why the standings are partial
    players: list[PlayerRecord] = field(default_factory=list)
    failures: list[Note] = field(default_factory=list)  # files that gave nothing
    notes: list[Note] = field(default_factory=list)
