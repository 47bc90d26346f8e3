"""Matches from footage, as the database takes them. A round is known by its file's content and its time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from vision_scorer.matches.match import Setup, StoredRound
from vision_scorer.matches.match_records import round_from, round_parts
from vision_scorer.matches.records import to_json
from vision_scorer.matches.round import RoundRecord
from vision_scorer.rules.matches import Team
from vision_scorer.rules.names import side_key


@dataclass(frozen=True)
class FileSpan:
    """Some seconds of a file, whatever it is called and wherever it lies. A photo has 0 for both times."""

    content_stamp: str
    start_s: float
    end_s: float

    def is_same_round(self, other: "FileSpan") -> bool:
        """Whether either holds the other's middle, as another scoring may move a round's ends."""
        return self.content_stamp == other.content_stamp and (
            self.start_s <= (other.start_s + other.end_s) / 2 <= self.end_s
            or other.start_s <= (self.start_s + self.end_s) / 2 <= other.end_s
        )


def share_a_round(spans: Iterable[FileSpan], others: Sequence[FileSpan]) -> bool:
    return any(span.is_same_round(other) for span in spans for other in others)


@dataclass(frozen=True)
class RoundToAdd:
    """A round that counts, `as_loaded`. It has two `spans` when a camera split it."""

    spans: tuple[FileSpan, ...]
    record: RoundRecord


@dataclass(frozen=True)
class MatchToAdd:
    """One match of a batch. With a `problem`, which says what to do, it must not be stored."""

    label: str
    started: datetime
    setup: Setup
    rounds: tuple[RoundToAdd, ...]
    corrected: tuple[FileSpan, ...] = ()  # of its rounds that have a correction, discarded ones included
    event_id: str | None = None  # of the event whose schedule named it
    game: int | None = None  # its number in that schedule
    problem: str | None = None

    @property
    def spans(self) -> list[FileSpan]:
        return [span for each in self.rounds for span in each.spans]

    def with_sides(self, order: Sequence[int]) -> "MatchToAdd":
        """The match with its sides renumbered: new side n is old side `order[n]`."""
        return replace(
            self,
            setup=replace(self.setup, teams=tuple(self.setup.teams[side] for side in order)),
            rounds=tuple(replace(each, record=reordered(each.record, order)) for each in self.rounds),
        )


@dataclass(frozen=True)
class BatchMatches:
    """The matches of one results folder, in the order of play."""

    folder_digest: str  # of the folder's path, which tells a correction taken back from one never made
    content_stamps: frozenset[str]  # of the files in which rounds were found
    corrected: tuple[FileSpan, ...]  # of every round that has a correction
    matches: tuple[MatchToAdd, ...]


def pairing(teams: Sequence[Team]) -> list[tuple[str, ...]]:
    """Equal for the same sides in any order."""
    return sorted(side_key(team.players) for team in teams)


def as_loaded(record: RoundRecord) -> RoundRecord:
    """The round as the database will give it back, so that the two can be compared."""
    parts = round_parts(StoredRound("", "played", record), ())
    texts = tuple((key.removeprefix("/"), text) for key, part in parts.items() if (text := to_json(part)))
    return round_from("", texts, ()).record


def reordered(record: RoundRecord, order: Sequence[int]) -> RoundRecord:
    """The round with its sides renumbered, each keeping its colour."""
    if list(order) == list(record.sides):
        return record
    return record.with_sides(order, [record.colours[side] for side in order])


def colour_order(colours: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The side that has each `wanted` colour. When they are other colours, the sides stay in order."""
    is_same = sorted(colours) == sorted(wanted)
    return [colours.index(word) for word in wanted] if is_same else list(range(len(colours)))
