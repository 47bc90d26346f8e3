"""Sort discs into sides by their colour, with no set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from calibration.view import Array
from vision_scorer.discs.colour_words import appearance, difference, name_sides

# Distances in `appearance`. One paint spreads up to about ALIKE across a board; two paints that a player
# can tell apart at a glance are over DISTINCT apart.
ALIKE, DISTINCT = 11.0, 21.0
CLEAN_GAP = 2.2  # between the two, groups count as sides if this many times farther apart than they are wide
BORDERLINE = 0.6  # a disc is in doubt when its own side is no nearer than this share of the next


@dataclass(frozen=True)
class Side:
    """A colour word, and the Lab tone of its discs."""

    colour: str
    tone: tuple[float, float, float]


@dataclass(frozen=True)
class Sorting:
    """The sides in view, each disc's side, and for each disc in doubt the other side that it may be on."""

    sides: tuple[Side, ...]
    owners: tuple[str, ...]
    rivals: dict[int, str]
    more_colours: bool = False  # the discs show more colours than there are sides


def _groupings(points: Array, most: int) -> list[Array]:
    """Labels for 1, 2 ... `most` groups, by Ward's merging of the two groups that add least spread."""
    labels, found = np.arange(len(points)), []
    centres, sizes = points.copy(), np.ones(len(points))
    for count in range(len(points), 0, -1):
        if count <= most:
            found.append(np.unique(labels, return_inverse=True)[1])
        costs = (
            ((centres[:, None] - centres) ** 2).sum(axis=2)
            * sizes[:, None]
            * sizes
            / (sizes[:, None] + sizes + 1e-9)
        )
        costs[np.eye(len(points), dtype=bool) | (sizes[:, None] * sizes == 0)] = np.inf
        keep, merged = np.unravel_index(costs.argmin(), costs.shape)
        centres[keep] = np.average(centres[[keep, merged]], axis=0, weights=sizes[[keep, merged]] + 1e-9)
        sizes[keep], sizes[merged], labels[labels == merged] = sizes[keep] + sizes[merged], 0, keep
    return found[::-1]


def _group_tones(tones: Array, labels: Array) -> Array:
    return np.array([np.median(tones[labels == group], axis=0) for group in range(labels.max() + 1)])


def _separation(tones: Array, labels: Array) -> float:
    """How surely the two most alike groups are different sides: over 1 they are, under 0 they are not."""
    centres, verdicts = _group_tones(tones, labels), [np.inf]
    widths = difference(tones, centres[labels])
    for pair in combinations(range(len(centres)), 2):
        apart = float(difference(*centres[list(pair)]))
        clean = apart > CLEAN_GAP * 2 * widths[np.isin(labels, pair)].max()
        named_apart = len({name_sides(centres[[group]])[0] for group in pair}) == 2
        verdicts.append(
            (apart - ALIKE) / (DISTINCT - ALIKE) + 0.35 * (clean + named_apart + (clean and named_apart) - 1)
        )
    return min(verdicts)


def _words(centres: Array, known: Sequence[Side]) -> list[str]:
    """Known sides keep their words; the rest are named afresh."""
    pairs = sorted(
        (float(difference(tone, np.array(side.tone))), group, side.colour)
        for group, tone in enumerate(centres)
        for side in known
    )
    words: dict[int, str] = {}
    for apart, group, colour in pairs:
        if apart < DISTINCT and group not in words and colour not in words.values():
            words[group] = colour
    fresh = [group for group in range(len(centres)) if group not in words]
    words.update(zip(fresh, name_sides(centres[fresh], tuple(words.values())), strict=True))
    return [words[group] for group in range(len(centres))]


def sort_into_sides(tones: Array, side_count: int, known: Sequence[Side] = ()) -> Sorting:
    """Split Lab tones (N, 3) into at most `side_count` sides, darkest first."""
    if not len(tones):
        return Sorting((), (), {})
    groupings = _groupings(appearance(tones), side_count + 1)
    separations = [_separation(tones, labels) for labels in groupings]
    chosen = max(i for i in range(min(side_count, len(groupings))) if separations[i] > 0.5)
    centres = _group_tones(tones, groupings[chosen])
    centres = centres[np.argsort(centres[:, 0])]
    words = _words(centres, known)
    distances = difference(tones[:, None], centres)
    ranked = distances.argsort(axis=1)
    rivals = {}
    if chosen:
        own, next_best = np.take_along_axis(distances, ranked[:, :2], 1).T
        unsure = (
            (own > BORDERLINE * next_best)
            | (own > DISTINCT)
            | ((separations[chosen] < 1) & (next_best < DISTINCT))
        )
        rivals = {int(disc): words[ranked[disc, 1]] for disc in np.flatnonzero(unsure)}
    finer = separations[chosen + 1] if chosen + 1 < len(groupings) else -np.inf
    if chosen + 1 < side_count and finer > 0:  # a side with no disc may be hiding among these
        odd_one = int(distances.min(axis=1).argmax())
        rivals.setdefault(odd_one, name_sides(tones[[odd_one]], tuple(words))[0])
    sides = tuple(
        Side(word, tuple(np.round(centre, 1).tolist())) for word, centre in zip(words, centres, strict=True)
    )
    return Sorting(
        sides, tuple(words[group] for group in ranked[:, 0]), rivals, chosen + 1 == side_count and finer > 1.4
    )
