"""Ranking by one criterion after another, which every table of standings shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby

from vision_scorer.errors import BadOptionError

# Each group of level entrants, with the criterion that puts it above the next group.
_Groups = Iterator[tuple[list[str], str | None]]


def checked_order(words: Iterable[str], criteria: Iterable[str]) -> tuple[str, ...]:
    """The words as names among `criteria`. Raises BadOptionError."""
    order, known = tuple(word.strip().replace("-", "_") for word in words), list(criteria)
    if not order or not set(order) <= set(known) or len(set(order)) < len(order):
        raise BadOptionError(f"The order is a list of {', '.join(known)}, with commas and no repeats.")
    return order


def rank_by_criteria(
    entrants: Iterable[str],
    order: Sequence[str],
    measure: Callable[[str, Sequence[str]], Sequence[int | Fraction]],
) -> Iterator[tuple[int, str, str | None]]:
    """Each rank, its entrant, and the criterion that puts it above the next, best first.

    Those that nothing separates share a rank, and stay in the order given.
    `measure(criterion, level)` gives a value for each of the entrants that the earlier criteria left level.
    The greater value ranks higher. A criterion that splits a group is applied again to each part that is
    still level, as head to head depends on who is in the group.
    """

    def divided(level: list[str], left: Sequence[str], ahead_on: str | None) -> _Groups:
        if len(level) < 2 or not left:
            yield level, ahead_on
            return
        values = dict(zip(level, measure(left[0], level), strict=True))
        best_first = sorted(level, key=values.__getitem__, reverse=True)
        *higher, lowest = (list(part) for _, part in groupby(best_first, values.__getitem__))
        for part in higher:
            yield from divided(part, left, left[0])
        yield from divided(lowest, left if higher else left[1:], ahead_on)

    rank = 1
    for level, ahead_on in divided(list(entrants), order, None):
        yield from ((rank, one, ahead_on if one == level[-1] else None) for one in level)
        rank += len(level)
