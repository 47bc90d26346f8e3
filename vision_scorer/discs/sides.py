"""Assign discs to sides by their colour, with no set-up."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.clustering import likely_partitions, ward_labels
from vision_scorer.discs.colour_names import WordEvidence, choose_words, name_sides, other_word
from vision_scorer.discs.colour_space import (
    OTHER_PAINT_DISTANCE,
    SAME_PAINT_DISTANCE,
    colour_distance,
    to_lab,
    to_rgb,
    to_weighted_lab,
)
from vision_scorer.discs.lighting import DAYLIGHT, GAMMA, BoardLight

DOUBTFUL_PROBABILITY = 0.1  # a disc is in doubt when it is this likely to be on another side
# So is one that glare or a peg has moved from its side's colour by this share of its distance from
# the next side's.
OUTLIER_SHARE = 0.4
# Among tapped colours, a disc is in doubt once it is this share as far from its own as from another side's.
TAPPED_DOUBT_SHARE = 0.5
MIN_UNTAPPED_DISCS = 2  # so many discs far from every tapped colour are another colour, and not one odd disc
GLARES = np.linspace(0, 1, 21) ** 2  # the shares of white light that are tried on a washed-out disc


@dataclass(frozen=True)
class SideColour:
    """A colour word, and the Lab colour of its discs."""

    colour: str
    lab: tuple[float, float, float]
    is_tapped: bool = False  # a person pointed at a disc of this colour


@dataclass(frozen=True)
class SideAssignment:
    """Which side each disc is on."""

    sides: tuple[SideColour, ...]  # those in view, darkest first
    colours: tuple[str, ...]  # each disc's colour word
    alternatives: dict[int, str]  # for the index of each disc in doubt, the other word that it may have
    more_colours: bool = False  # the discs show more colours than there are sides
    other_words: dict[str, str] = field(default_factory=dict)  # for each word in doubt, what it may be


def sort_into_sides(
    face_lab: Array,
    side_count: int,
    known: Sequence[SideColour] = (),
    lighting: BoardLight | None = None,
    washed_out: Array | None = None,
) -> SideAssignment:
    """Split the discs' Lab colours (N, 3) into at most `side_count` sides.

    `known` sides keep their words, and tapped ones are the only sides there are. Other colours are judged
    against `lighting`, or else as in daylight. The mask `washed_out` (N,) marks discs under a flash or
    glare, which are always in doubt, and shape no side unless they are alone.
    """
    if not len(face_lab):
        return SideAssignment((), (), {})
    light = lighting or DAYLIGHT
    if washed_out is not None and washed_out.any():
        return _sort_with_glare(face_lab, side_count, known, light, washed_out)
    if any(side.is_tapped for side in known):
        return _sort_by_nearest(face_lab, known)
    balanced_lab, evidence = light.balanced(face_lab), WordEvidence(face_lab, light)
    partitions, probabilities = likely_partitions(
        to_weighted_lab(balanced_lab), side_count, lambda labels: evidence.density(labels, side_count).sum()
    )
    labels = partitions[probabilities.argmax()]
    centres = _cluster_medians(face_lab, labels)
    words, other_words = _known_words(centres, known), {}
    if unnamed := [label for label in range(len(centres)) if label not in words]:
        word_probabilities = evidence.probabilities(labels, side_count)
        words |= zip(unnamed, choose_words(word_probabilities[unnamed], tuple(words.values())), strict=True)
        others = {words[label]: other_word(word_probabilities[label], words[label]) for label in unnamed}
        other_words = {word: other for word, other in others.items() if other}
    doubt = probabilities @ np.array([_changes_side(labels, other, side_count) for other in partitions])
    distances = colour_distance(balanced_lab[:, None], _cluster_medians(balanced_lab, labels))
    to_own = distances[np.arange(len(face_lab)), labels]
    to_other = np.where(np.eye(len(centres), dtype=bool)[labels], np.inf, distances).min(axis=1)
    outlier = to_own > np.clip(OUTLIER_SHARE * to_other, SAME_PAINT_DISTANCE, OTHER_PAINT_DISTANCE)
    if len(face_lab) == 2 and len(centres) == 1 and not known:
        # Two discs alone show nothing of how far one paint spreads, and their median is near both.
        outlier[face_lab[:, 0].argmax()] |= colour_distance(*balanced_lab) > SAME_PAINT_DISTANCE
    alternatives = {}
    for disc in np.flatnonzero((doubt > DOUBTFUL_PROBABILITY) | outlier).tolist():
        nearest = [words[label] for label in distances[disc].argsort() if label != labels[disc]]
        may_be_new_side = len(words) < side_count and to_other[disc] > OTHER_PAINT_DISTANCE
        alternatives[disc] = (
            name_sides(face_lab[[disc]], light, tuple(words.values()))[0] if may_be_new_side else nearest[0]
        )
    sides = tuple(
        SideColour(words[label], tuple(np.round(centres[label], 1).tolist()))
        for label in np.argsort(centres[:, 0])
    )
    colours = tuple(words[label] for label in labels)
    # A further colour leaves some disc about halfway to it from its side's, at the least.
    more_colours = bool(to_own.max() > OTHER_PAINT_DISTANCE / 2) and _has_more_colours(
        balanced_lab, side_count
    )
    return SideAssignment(sides, colours, alternatives, more_colours, other_words)


def _sort_with_glare(
    face_lab: Array, side_count: int, known: Sequence[SideColour], lighting: BoardLight, washed_out: Array
) -> SideAssignment:
    """Sort the clear discs, and give each other one to the side whose paint under white light is nearest."""
    clear = np.flatnonzero(~washed_out | washed_out.all()).tolist()
    assigned = sort_into_sides(face_lab[clear], side_count, known, lighting)
    absent = [side for side in known if side.colour not in assigned.colours]
    sides = [*assigned.sides, *absent][:side_count]
    colours = dict(zip(clear, assigned.colours, strict=True))
    alternatives = {clear[row]: word for row, word in assigned.alternatives.items()}
    linear = (to_rgb(np.array([side.lab for side in sides])) / 255) ** GAMMA + GLARES[:, None, None]
    glaring_lab = to_lab(255 * linear ** (1 / GAMMA)).reshape(linear.shape)
    for disc in np.flatnonzero(washed_out).tolist():
        nearest = [
            sides[i].colour for i in colour_distance(face_lab[disc], glaring_lab).min(axis=0).argsort()
        ]
        own = colours.setdefault(disc, nearest[0])
        others = [word for word in nearest if word != own] or name_sides(face_lab[[disc]], lighting, (own,))
        alternatives[disc] = others[0]
    return replace(
        assigned,
        sides=_in_view(sides, colours.values()),
        colours=tuple(colours[disc] for disc in sorted(colours)),
        alternatives=alternatives,
    )


def _sort_by_nearest(face_lab: Array, tapped: Sequence[SideColour]) -> SideAssignment:
    """Give each disc the word of the nearest tapped colour. Partners' colours may share a word."""
    words = np.array([side.colour for side in tapped])
    distances = colour_distance(face_lab[:, None], np.array([side.lab for side in tapped]))
    colours, to_own = words[distances.argmin(axis=1)], distances.min(axis=1)
    to_others = np.where(colours[:, None] == words, np.inf, distances)
    is_far = to_own > OTHER_PAINT_DISTANCE
    in_doubt = np.flatnonzero(is_far | (to_own > TAPPED_DOUBT_SHARE * to_others.min(axis=1))).tolist()
    return SideAssignment(
        _in_view(tapped, colours.tolist()),
        tuple(colours.tolist()),
        {disc: str(words[to_others[disc].argmin()]) for disc in in_doubt},
        bool(is_far.sum() >= MIN_UNTAPPED_DISCS),
    )


def _in_view(sides: Sequence[SideColour], colours: Collection[str]) -> tuple[SideColour, ...]:
    """The first side of each of these colour words, darkest first."""
    first = {side.colour: side for side in reversed(sides) if side.colour in colours}
    return tuple(sorted(first.values(), key=lambda side: side.lab[0]))


def _cluster_medians(face_lab: Array, labels: Array) -> Array:
    return np.array([np.median(face_lab[labels == label], axis=0) for label in range(labels.max() + 1)])


def _known_words(centres_lab: Array, known: Sequence[SideColour]) -> dict[int, str]:
    """A known side's word for each cluster whose colour matches it, nearest first."""
    pairs = sorted(
        (float(colour_distance(lab, np.array(side.lab))), label, side.colour)
        for label, lab in enumerate(centres_lab)
        for side in known
    )
    words: dict[int, str] = {}
    for distance, label, colour in pairs:
        if distance < OTHER_PAINT_DISTANCE and label not in words and colour not in words.values():
            words[label] = colour
    return words


def _changes_side(labels: Array, other_labels: Array, side_count: int) -> Array:
    """Which discs two partitions disagree on, once their clusters are paired greedily by overlap."""
    overlap = np.zeros((side_count, side_count), int)
    np.add.at(overlap, (labels, other_labels), 1)
    paired = np.full(side_count, -1)
    for _ in range(side_count):
        ours, theirs = np.unravel_index(overlap.argmax(), overlap.shape)
        paired[ours], overlap[ours], overlap[:, theirs] = theirs, -1, -1
    return paired[labels] != other_labels


def _has_more_colours(face_lab: Array, side_count: int) -> bool:
    """Whether the discs fall into one more clearly different colour than there are sides."""
    labels = ward_labels(to_weighted_lab(face_lab), side_count + 1)[-1]
    pairs = list(combinations(_cluster_medians(face_lab, labels), 2))
    return labels.max() == side_count and all(colour_distance(*pair) > OTHER_PAINT_DISTANCE for pair in pairs)
