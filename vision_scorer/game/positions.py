"""Score a settled position, and recognise one that is seen again from another camera."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibration.geometry import length
from vision_scorer.results import Score, needs_review
from vision_scorer.rules.round import MAX_SET_ASIDE, tally_round
from vision_scorer.tracking.observations import Discs, SettledPosition, match_discs


def score_position(
    position: SettledPosition, source: str, sides: Sequence[str], side_count: int, twenties: Mapping[str, int]
) -> Score:
    """The score of the discs on the surface, plus each colour's count of `twenties`."""
    scored = position.scored
    discs, doubts = scored.discs
    colours = sorted({*sides, *(disc.player for disc in discs), *twenties})
    set_aside = {colour: min(twenties.get(colour, 0), MAX_SET_ASIDE) for colour in colours}
    tally = tally_round(colours, discs, set_aside, None, side_count)
    warnings = tuple(
        replace(warning, time_s=position.time_s) for warning in (*doubts, *scored.place_warnings())
    )
    return Score(
        source,
        position.image_size,
        tally.players,
        tally.winner,
        tally.differential,
        discs,
        scored.board(),
        needs_review(warnings),
        warnings,
    )


def same_position(first: Discs, second: Discs, within_mm: float) -> bool:
    """Whether some rotation about the centre puts each disc of `first` on one of its colour in `second`."""
    if sorted(disc.colour for disc in first) != sorted(disc.colour for disc in second):
        return False
    if not first:
        return True
    farthest = max(first, key=lambda disc: float(length(disc.xy_mm)))  # it fixes the angle best
    angles_rad = (
        np.angle(complex(*disc.xy_mm) / complex(*farthest.xy_mm))
        for disc in second
        if disc.colour == farthest.colour
    )
    return any(
        len(match_discs(_rotated(first, angle), second, within_mm)) == len(first) for angle in angles_rad
    )


def _rotated(discs: Discs, angle_rad: float) -> Discs:
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    return tuple(replace(disc, xy_mm=disc.xy_mm @ np.array([[cos, sin], [-sin, cos]])) for disc in discs)
