"""A seeded knock-out bracket, in which the two best seeds can meet only in the final.

`seeds` are the entrants, best first. `winners` has a list for each stage that is over, holding the side
(0 or 1) that won each of that stage's pairings, in their order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from vision_scorer.errors import BadOptionError

Seed = TypeVar("Seed")

FINAL = "Final"
_STAGE_NAMES = {2: FINAL, 4: "Semi-final", 8: "Quarter-final", 16: "Last 16"}  # by the entrants left
PLAYOFF_SIZES = tuple(_STAGE_NAMES)
THIRD_PLACE = "Third place"


@dataclass(frozen=True)
class PlayoffPairing(Generic[Seed]):
    label: str  # "Semi-final 2", "Final", "Third place"
    sides: tuple[Seed, Seed]  # the better seed first


@dataclass(frozen=True)
class PlayoffStage(Generic[Seed]):
    name: str
    pairings: tuple[PlayoffPairing[Seed], ...]


def round_names(size: int) -> list[str]:
    """Of a bracket of this size, in the order of play."""
    return [name for left, name in reversed(_STAGE_NAMES.items()) if left <= size]


def next_stage(
    seeds: Sequence[Seed], winners: Sequence[Sequence[int]], third: bool
) -> PlayoffStage[Seed] | None:
    """The stage to play next, or None after the final. A game for third follows the final in its stage.

    Raises BadOptionError for a number of seeds that is not in PLAYOFF_SIZES.
    """
    pairs, _ = _play(len(seeds), winners, third)
    if not pairs:
        return None
    name = _STAGE_NAMES[len(seeds) >> len(winners)]
    labels = [name, THIRD_PLACE] if name == FINAL else [f"{name} {n + 1}" for n in range(len(pairs))]
    sides = [(seeds[better], seeds[worse]) for better, worse in pairs]
    return PlayoffStage(name, tuple(map(PlayoffPairing, labels, sides)))


def places(seeds: Sequence[Seed], winners: Sequence[Sequence[int]], third: bool) -> list[tuple[int, Seed]]:
    """(place, entrant) for the places settled so far, best first. A stage's losers share a place."""
    _, settled = _play(len(seeds), winners, third)
    return [(place, seeds[index]) for place, index in sorted(settled)]


def pair_best_with_last(people: Sequence[Seed]) -> list[tuple[Seed, Seed]]:
    """An even number of people, best first, as partners: the first with the last, and so on inwards."""
    return [(people[index], people[-1 - index]) for index in range(len(people) // 2)]


def _play(
    size: int, winners: Sequence[Sequence[int]], third: bool
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The next stage's pairs of indices into the seeds, and (place, index) for those who have finished."""
    if size not in PLAYOFF_SIZES:
        raise BadOptionError(f"A play-off is for 2, 4, 8 or 16 sides, not {size}.")
    bracket = [0]
    while len(bracket) < size:
        bracket = [seed for index in bracket for seed in (index, 2 * len(bracket) - 1 - index)]
    left = size
    settled: list[tuple[int, int]] = []
    for stage in winners:
        results = list(zip(_neighbours(bracket), stage, strict=True))
        won, lost = [pair[side] for pair, side in results], [pair[1 - side] for pair, side in results]
        left //= 2
        if left == 1:
            finishers = [index for pair in zip(won, lost, strict=True) for index in pair]
            return [], [*settled, *enumerate(finishers, start=1)]
        if left == 2 and third:
            bracket = won + lost
        else:
            bracket = won
            settled += [(left + 1, index) for index in lost]
    return _neighbours(bracket), settled


def _neighbours(bracket: Sequence[int]) -> list[tuple[int, int]]:
    return [(min(pair), max(pair)) for pair in zip(bracket[::2], bracket[1::2], strict=True)]
