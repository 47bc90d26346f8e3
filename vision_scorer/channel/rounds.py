"""A round as it appears in one recording, which is all that scoreboards, chapters and highlights need."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from vision_scorer.results import Round, Shot, Sunk
from vision_scorer.rules.matches import Team
from vision_scorer.rules.namesakes import with_namesakes_apart

FRAGMENT_TITLE = "Part of a round"
DOUBT_MARK = " (unconfirmed)"


@dataclass(frozen=True)
class MatchScore:
    """How a match stands, with a number for each side."""

    title: str  # of the points, such as "Match" or "Game 2"
    points: tuple[int, ...]
    is_doubtful: bool = False
    games: tuple[int, ...] | None = None  # won, in a match of several
    outcome: str = ""  # once it is decided, such as "Ada wins the match"


@dataclass(frozen=True)
class FilmedRound:
    """One round, with its names and corrections. Times are the recording's."""

    title: str  # such as "Round 2"
    names: tuple[str, ...]  # of its sides
    colours: tuple[str, ...]
    sides_of: Mapping[str, int]  # the side of each colour that its shots and 20s name
    start_s: float
    end_s: float | None  # None when nobody saw it: the round was added by hand
    totals: tuple[int, ...] | None  # None when it has no result in this recording
    twenties: tuple[int, ...] | None = None  # in that result
    shots: Sequence[Shot] = ()
    sunk: Sequence[Sunk] = ()
    is_doubtful: bool = False
    has_every_twenty: bool = True  # False when a correction leaves it unknown when the 20s were sunk
    earlier_sunk: Sequence[Sunk] | None = None  # in its first half, if it began in another file
    match_before: MatchScore | None = None
    match_after: MatchScore | None = None

    def sides_text(self, numbers: Sequence[int] | None = None) -> str:
        """`Ada 45, Bo 35`, or without numbers `Ada v Bo`."""
        if numbers is None:
            return " v ".join(self.names)
        return ", ".join(f"{name} {number}" for name, number in zip(self.names, numbers, strict=True))

    def shifted(self, shift_s: float) -> "FilmedRound":
        """The round with `shift_s` added to its times."""
        return replace(
            self,
            start_s=self.start_s + shift_s,
            end_s=None if self.end_s is None else self.end_s + shift_s,
            shots=[replace(shot, time_s=shot.time_s + shift_s) for shot in self.shots],
            sunk=[replace(each, time_s=each.time_s + shift_s) for each in self.sunk],
        )


def filmed_rounds(rounds: Sequence[Round]) -> Iterator[FilmedRound]:
    """One recording's rounds. The complete ones are numbered from 1.

    With no format there is no match, so the score is of the rounds won since the colours last changed.
    """
    number, colours_before, wins, is_doubtful = 0, set[str](), Counter[str | None](), False
    for played in map(with_namesakes_apart, rounds):
        colours = tuple(player.colour for player in played.players)
        if played.complete and set(colours) != colours_before:
            is_doubtful &= not number  # a part of a round before the first still leaves the count open
            colours_before, wins = set(colours), Counter()
        before = MatchScore("Rounds won", tuple(wins[colour] for colour in colours), is_doubtful)
        number += played.complete
        wins[played.winner] += played.complete
        is_doubtful |= played.needs_review or not played.complete
        yield FilmedRound(
            f"Round {number}" if played.complete else FRAGMENT_TITLE,
            tuple(
                Team(player.colour).name if player.name == player.colour else player.name
                for player in played.players
            ),
            colours,
            {colour: side for side, colour in enumerate(colours)},
            played.start_s,
            played.end_s,
            tuple(player.total for player in played.players) if played.complete else None,
            tuple(player.twenties for player in played.players),
            played.shots,
            played.sunk,
            played.needs_review,
            match_before=before,
            match_after=MatchScore(before.title, tuple(wins[colour] for colour in colours), is_doubtful),
        )


def with_halves_joined(rounds: Iterable[FilmedRound]) -> list[FilmedRound]:
    """The rounds of a video that was put together from several files. One that they split is whole again."""
    joined: list[FilmedRound] = []
    for played in rounds:
        if played.earlier_sunk is None or not joined:
            joined.append(played)
            continue
        first = joined[-1]
        joined[-1] = replace(
            played,
            title=first.title,
            start_s=first.start_s,
            shots=[*first.shots, *played.shots],
            sunk=[*first.sunk, *played.sunk],
            earlier_sunk=None,
        )
    return joined


def last_time_s(rounds: Iterable[FilmedRound]) -> float:
    """The latest moment that these rounds show the recording to have."""
    return max((played.end_s or played.start_s for played in rounds), default=0.0)
