"""Score a settled position, and recognise one that is seen again from another camera."""

import cmath
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vision_scorer.results import Score, ScoreWarning, needs_review
from vision_scorer.rules.round import MAX_SET_ASIDE, tally_round
from vision_scorer.rules.sides import MAX_SIDES
from vision_scorer.tracking.observations import Discs, SettledPosition, match_discs


def score_position(
    position: SettledPosition, source: str, sides: Sequence[str], side_count: int, twenties: Mapping[str, int]
) -> Score:
    """The score of the discs on the surface, plus each colour's count of `twenties`."""
    scored = position.scored
    scoring = list(dict.fromkeys([*(disc.player for disc in scored.discs), *twenties]))[:MAX_SIDES]
    colours = sorted(list(dict.fromkeys([*scoring, *sides]))[: max(side_count, len(scoring))])
    set_aside = {colour: min(twenties.get(colour, 0), MAX_SET_ASIDE) for colour in colours}
    discs = tuple(disc for disc in scored.discs if disc.player in colours)
    tally = tally_round(colours, discs, set_aside, None, max(side_count, len(colours)))
    found = [*scored.warnings]
    if len(colours) > side_count:
        found.append(ScoreWarning("doubtful_side", f"Discs of more than {side_count} colours were counted."))
    warnings = tuple(replace(warning, time_s=position.time_s) for warning in found)
    return Score(
        source,
        scored.image_size,
        tally.players,
        tally.winner,
        tally.differential,
        discs,
        scored.board,
        needs_review(warnings),
        warnings,
    )


def turned_onto(first: Discs, second: Discs, within_mm: float) -> Discs:
    """`first`, turned about the centre so that most of its discs lie on ones of their colour in `second`."""
    turns = [
        cmath.rect(1, cmath.phase(new) - cmath.phase(old))
        for a in first
        for b in second
        if a.colour == b.colour
        and abs(abs(old := complex(*a.xy_mm)) - abs(new := complex(*b.xy_mm))) < 2 * within_mm
    ]
    best, most = first, _match_count(first, second, within_mm)
    for turn in turns if most < min(len(first), len(second)) else ():
        turned = tuple(
            replace(disc, xy_mm=((at := complex(*disc.xy_mm) * turn).real, at.imag)) for disc in first
        )
        if (count := _match_count(turned, second, within_mm)) > most:
            best, most = turned, count
    return best


def same_position(first: Discs, second: Discs, within_mm: float, *, may_turn: bool) -> bool:
    """Whether each disc of `first` lies on one of its colour in `second`, after a turn if one is allowed."""
    if sorted(disc.colour for disc in first) != sorted(disc.colour for disc in second):
        return False
    turned = turned_onto(first, second, within_mm) if may_turn else first
    return _match_count(turned, second, within_mm) == len(first)


def _match_count(first: Discs, second: Discs, within_mm: float) -> int:
    return sum(first[i].colour == second[j].colour for i, j in match_discs(first, second, within_mm).items())
