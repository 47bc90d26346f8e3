"""The ways to play a match: what a round pays, and when play ends."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from vision_scorer.errors import BadOptionError

Pays = Literal["difference", "rank", "tally"]
Tie = Literal["stands", "round", "pair"]

# Beyond these a number is a typing slip: no club plays so long.
MAX_TARGET, MAX_ROUNDS, MAX_GAMES, MAX_DISCS = 1000, 50, 9, 24


@dataclass(frozen=True)
class Format:
    """A game ends at a `target` or after a number of `rounds`, and a match is the best of `games`."""

    name: str
    title: str
    pays: Pays  # the winner's lead; 2, 1 or 0 by rank; or each side's own tally
    players: tuple[int, ...]  # on each side
    discs: int  # for each side
    target: int | None = None
    rounds: int | None = None
    tie: Tie = "stands"  # level after `rounds`: a draw, or extra rounds one or two at a time
    stops_early: bool = False  # once the rounds that are left cannot change the winner
    games: int = 1

    @property
    def sides(self) -> int:
        return len(self.players)

    @property
    def agreed_discs(self) -> int | None:
        """`discs`, or None where a camera is to learn the number from play."""
        return None if (self.name, self.discs) == (CASUAL.name, CASUAL.discs) else self.discs


# For people who have agreed nothing: the limits are beyond any evening's play.
CASUAL = Format("casual", "Just playing", "difference", (1, 1), MAX_DISCS, target=MAX_TARGET)

FORMATS = {
    format.name: format
    for format in (
        Format("classic", "Classic singles", "difference", (1, 1), 12, target=100),
        Format("doubles", "Classic doubles", "difference", (2, 2), 12, target=100),
        Format("crokette", "Crokette", "difference", (1, 1), 8, target=100),
        Format("tournament", "Tournament singles", "rank", (1, 1), 8, rounds=4),
        Format("tournament-doubles", "Tournament doubles", "rank", (2, 2), 12, rounds=4),
        Format("tournament-long", "Tournament, long rounds", "rank", (1, 1), 12, rounds=2),
        Format("race", "Race", "rank", (1, 1), 8, target=9),
        Format("best-of", "Best of N rounds", "rank", (1, 1), 8, rounds=10, stops_early=True),
        Format("playoff", "Playoff", "rank", (1, 1), 8, rounds=4, tie="round", stops_early=True, games=3),
        Format("two-against-one", "Two against one", "difference", (2, 1), 12, target=100),
        Format("three-colours", "Three colours", "rank", (1, 1, 1), 12, target=8),
        Format("three-individuals", "Three individuals", "tally", (1, 1, 1), 8, target=120),
        Format("four-individuals", "Four individuals", "tally", (1, 1, 1, 1), 6, target=120),
        CASUAL,
    )
}


def choose_format(
    name: str = "classic",
    *,
    target: int | None = None,
    rounds: int | None = None,
    games: int | None = None,
    tie: str | None = None,
    discs: int | None = None,
) -> Format:
    """A named format, with any of its numbers agreed otherwise. Raises BadOptionError.

    A game of a fixed number of rounds stops once decided when it is one of several.

    >>> choose_format("race", target=5).target
    5
    """
    if name not in FORMATS:
        raise BadOptionError(f"{name[:40]!r} is not a format. Choose from {', '.join(FORMATS)}.")
    format = FORMATS[name]
    if format.target and (rounds is not None or tie not in (None, "stands")):
        raise BadOptionError(f"{format.title} is played to a target, so it takes no rounds or tie rule.")
    if format.rounds and target is not None:
        raise BadOptionError(f"{format.title} lasts a number of rounds, so it takes no target.")
    for what, number, most in (
        ("target", target, MAX_TARGET),
        ("number of rounds", rounds, MAX_ROUNDS),
        ("number of games", games, MAX_GAMES),
        ("number of discs", discs, MAX_DISCS),
    ):
        if number is not None and not 1 <= number <= most:
            raise BadOptionError(f"The {what} must be from 1 to {most}.")
    ties = [rule for rule in get_args(Tie) if rule == (tie or format.tie)]
    if not ties:
        raise BadOptionError(f"The tie rule must be one of {', '.join(get_args(Tie))}.")
    games = games or format.games
    return replace(
        format,
        target=target or format.target,
        rounds=rounds or format.rounds,
        games=games,
        discs=discs or format.discs,
        tie=ties[0],
        stops_early=format.stops_early or bool(format.rounds and games > 1),
    )
