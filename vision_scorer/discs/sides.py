"""Sort discs into sides by their colour, with no set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from calibration.view import Array
from vision_scorer.discs.colour_space import (
    OTHER_PAINT_DISTANCE,
    SAME_PAINT_DISTANCE,
    colour_distance,
    to_weighted_lab,
)
from vision_scorer.discs.colour_words import name_sides
from vision_scorer.discs.grouping import merged_groups, weigh_groupings

DOUBTFUL_SHARE = 0.06  # a disc is in doubt when this much of the belief puts it on another side
# So is one that glare or a peg has moved from its side's tone, by this share of its distance from another's.
STRAYED_SHARE = 0.4


@dataclass(frozen=True)
class SideColour:
    """A colour word, and the Lab tone of its discs."""

    colour: str
    lab: tuple[float, float, float]


@dataclass(frozen=True)
class Sorting:
    """The sides in view, each disc's side, and for each disc in doubt the other side that it may be on."""

    sides: tuple[SideColour, ...]
    owners: tuple[str, ...]
    rivals: dict[int, str]
    more_colours: bool = False  # the discs show more colours than there are sides


def _words(centres: Array, known: Sequence[SideColour]) -> list[str]:
    """Known sides keep their words; the rest are named afresh."""
    pairs = sorted(
        (float(colour_distance(lab, np.array(side.lab))), group, side.colour)
        for group, lab in enumerate(centres)
        for side in known
    )
    words: dict[int, str] = {}
    for apart, group, colour in pairs:
        if apart < OTHER_PAINT_DISTANCE and group not in words and colour not in words.values():
            words[group] = colour
    fresh = [group for group in range(len(centres)) if group not in words]
    words.update(zip(fresh, name_sides(centres[fresh], tuple(words.values())), strict=True))
    return [words[group] for group in range(len(centres))]


def _centres(labs: Array, labels: Array) -> Array:
    return np.array([np.median(labs[labels == group], axis=0) for group in range(labels.max() + 1)])


def sort_into_sides(labs: Array, side_count: int, known: Sequence[SideColour] = ()) -> Sorting:
    """Split Lab tones (N, 3) into at most `side_count` sides, darkest first."""
    if not len(labs):
        return Sorting((), (), {})
    groupings, odds = weigh_groupings(to_weighted_lab(labs), side_count)
    best = groupings[odds.argmax()]
    labels = np.unique(best, return_inverse=True)[1]
    centres = _centres(labs, labels)
    words = _words(centres, known)
    # Each grouping's groups are called by the best one's that they share most discs with, largest first.
    doubt = np.zeros(len(labs))
    for grouping, weight in zip(groupings, odds, strict=True):
        if weight > 0.002:
            shared = np.zeros((side_count, side_count), int)
            np.add.at(shared, (labels, grouping), 1)
            matched = np.full(side_count, -1)
            for _ in range(side_count):
                ours, theirs = np.unravel_index(shared.argmax(), shared.shape)
                matched[ours], shared[ours], shared[:, theirs] = theirs, -1, -1
            doubt += weight * (matched[labels] != grouping)
    distances = colour_distance(labs[:, None], centres)
    own = distances[np.arange(len(labs)), labels]
    other = np.where(np.eye(len(centres), dtype=bool)[labels], np.inf, distances).min(axis=1)
    strayed = own > np.clip(STRAYED_SHARE * other, SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE)
    rivals = {}
    for disc in np.flatnonzero((doubt > DOUBTFUL_SHARE) | strayed).tolist():
        others = [words[group] for group in distances[disc].argsort() if group != labels[disc]]
        spare = (
            len(words) < side_count
            and np.sort(distances[disc])[1:].min(initial=np.inf) > OTHER_PAINT_DISTANCE
        )
        rivals[disc] = name_sides(labs[[disc]], tuple(words))[0] if spare else others[0]
    sides = tuple(
        SideColour(words[group], tuple(np.round(centres[group], 1).tolist()))
        for group in np.argsort(centres[:, 0])
    )
    return Sorting(
        sides, tuple(words[group] for group in labels), rivals, _has_more_colours(labs, side_count)
    )


def _has_more_colours(labs: Array, side_count: int) -> bool:
    labels = merged_groups(to_weighted_lab(labs), side_count + 1)[-1]
    pairs = list(combinations(_centres(labs, labels), 2))
    return labels.max() == side_count and all(colour_distance(*pair) > OTHER_PAINT_DISTANCE for pair in pairs)
