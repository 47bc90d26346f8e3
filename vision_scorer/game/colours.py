"""Settle an unclear colour by the count of each side's discs: a shot adds only its shooter's."""

from dataclasses import replace

from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.game.hypotheses import RoundInPlay
from vision_scorer.results import Score
from vision_scorer.tracking.observations import SeenDisc, is_among, match_discs


def without_settled_colour_doubts(score: Score, played: RoundInPlay) -> Score:
    """The score, less each doubt about a disc's colour that the count of the sides' discs settles."""
    position = played.scoring_position
    scale = position.scored.board.rings_mm[-1] / OUTER_RING_MM
    settled_mm = [disc.xy_mm for disc in position.discs if _is_colour_settled(disc, played)]
    settled = {
        disc.id
        for disc in score.discs
        if is_among((disc.xy_mm[0] / scale, disc.xy_mm[1] / scale), settled_mm)
    }
    warnings = tuple(
        each for each in score.warnings if each.code != "doubtful_side" or each.disc not in settled
    )
    return replace(score, warnings=warnings)


def _is_colour_settled(disc: SeenDisc, played: RoundInPlay) -> bool:
    """Whether the shot that left a disc of unclear colour in its place could not have left the other."""
    for turn in reversed(played.turns if disc.other_colour else ()):
        if turn.after.view != played.scoring_position.view or turn.across_gap:
            break
        if not match_discs((disc,), turn.before):
            other, unclear = disc.other_colour or "", [*turn.before, *turn.after.discs]
            is_only_doubt = sum(bool(each.other_colour) for each in unclear) == 1
            return is_only_doubt and not turn.extra_discs and turn.gains[other] >= (other == turn.player)
    return False
