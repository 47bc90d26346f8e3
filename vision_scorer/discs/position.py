"""Decide which candidates are discs, and whose they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.candidates import CERTAIN_LOG_ODDS, DISC_DOUBT_LOG_ODDS
from vision_scorer.discs.hole_measurement import SUNK_TOP_HEIGHTS
from vision_scorer.discs.measurement import Measurements
from vision_scorer.discs.sides import SideColour, sort_into_sides
from vision_scorer.discs.twenty import most_twenty_log_odds, other_side, twenty_log_odds

# The thresholds of the decisions.
HOLE_DOUBT_LOG_ODDS = 2.5  # wider than a disc's, as the hole is worth 20
# The close-up network learns from far more stacks than photos have.
STACKED_LOGITS = (1.5, 3.5)  # from above, and from low down, where one disc behind another looks like a stack
LEANING_PRIOR_LOG_ODDS = -2.0  # the hole network learns from holes of which one in eight has such a disc
BESIDE_SUNK_RADII = 1.4  # a candidate this near the centre must be any sunk disc, as no other fits there
LEANING_RADII = 0.45  # one this near may be flat in the hole
# A disc this near the outer line, with a hand this near it, is about to be shot.
SHOOTING_BAND_RADII = 2.2
FINGER_REACH_RADII = 2.0
MIN_HOLE_SLACK_MM = 0.5  # a sunk disc's place is uncertain by the gap round it, and by at least this


@dataclass(frozen=True, eq=False)
class DetectedDisc:
    """One disc on the board or in the hole."""

    xy_mm: Array
    top_mm: float  # the height of its top face
    sigma_mm: float  # of its outline, on the side away from the centre
    colour: str
    alternative_colour: str | None  # the side that it may be on instead
    in_hole: bool = False
    doubtful: bool = False  # it may be no disc at all
    may_be_sunk: bool = False
    may_be_stacked: bool = False


@dataclass(frozen=True, eq=False)
class Position:
    """What lies on the board, and what could not be decided."""

    discs: tuple[DetectedDisc, ...]
    sides: tuple[SideColour, ...]
    more_colours: bool  # the discs show more colours than there are sides
    sunk_log_odds: float  # of a disc's being in the hole
    maybe_discs_mm: Array  # (N, 2): candidates that were not counted but may be discs
    held_discs_mm: Array  # (N, 2): discs left out because a shooter has a hand on them
    other_words: dict[str, str] = field(default_factory=dict)  # for each side's word in doubt, what it may be

    @property
    def hole_in_doubt(self) -> bool:
        return abs(self.sunk_log_odds) < HOLE_DOUBT_LOG_ODDS


def centres_mm(discs: Sequence[DetectedDisc]) -> Array:
    """The discs' centres, (N, 2)."""
    return np.array([disc.xy_mm for disc in discs]).reshape(-1, 2)


def judge_position(
    measurements: Measurements,
    side_count: int,
    known: Sequence[SideColour] = (),
    empty_hole_lab: Array | None = None,
    sunk_log_odds: float | None = None,
    ruled_out: Array | None = None,
) -> Position:
    """The position that the measurements show. `known` sides and `empty_hole_lab` come from a saved table.

    Footage knows more than one picture does, and may give `sunk_log_odds`, of a disc's being in the hole,
    and `ruled_out`, a mask of the candidates that are not discs at rest. Otherwise both are estimated here.
    """
    discs, hole, face_lab = measurements.discs, measurements.hole, measurements.face_lab
    from_centre_radii = length(discs.xy_mm) / discs.radius_mm
    over_hole, beside_hole = measurements.over_hole, from_centre_radii < BESIDE_SUNK_RADII
    log_odds, washed_out = measurements.log_odds, measurements.washed_out
    held = _held_by_shooter(measurements) if ruled_out is None else ruled_out
    if sunk_log_odds is None:  # sorting is slow, and needless when no colour could make the hole doubtful
        most_log_odds = most_twenty_log_odds(measurements, empty_hole_lab)
        sunk_log_odds = most_log_odds if most_log_odds < -HOLE_DOUBT_LOG_ODDS else None
    if sunk_log_odds is None:
        clear_lab = face_lab[(log_odds > DISC_DOUBT_LOG_ODDS) & ~held & ~over_hole & ~washed_out]
        in_play = sort_into_sides(clear_lab, side_count, known, measurements.lighting)
        sunk_log_odds = twenty_log_odds(measurements, [*in_play.sides, *known], side_count, empty_hole_lab)
        # A certain disc that overhangs the hole leaves no room for a sunk one.
        sunk_log_odds -= float(log_odds[beside_hole].max(initial=CERTAIN_LOG_ODDS)) - CERTAIN_LOG_ODDS
    if ruled_out is None and not (over_hole & (log_odds > 0)).any():
        # A disc that seems to lean in, and was not found on the surface, may well be flat in the hole.
        leaning_log_odds = min(hole.leaning_logit + LEANING_PRIOR_LOG_ODDS, HOLE_DOUBT_LOG_ODDS / 2)
        sunk_log_odds = max(sunk_log_odds, leaning_log_odds)
    sunk = bool(sunk_log_odds > 0)
    on_surface = ~held & ~(beside_hole & sunk)
    counted = np.flatnonzero(on_surface & (log_odds > 0))
    assigned = sort_into_sides(
        np.vstack([face_lab[counted], *[hole.lab] * sunk]),
        side_count,
        known,
        measurements.lighting,
        np.append(washed_out[counted], np.zeros(int(sunk), bool)),
    )
    stacked = measurements.close_ups.stacked > STACKED_LOGITS[measurements.is_from_low_down]
    found = [
        DetectedDisc(
            discs.xy_mm[i],
            discs.height_mm,
            discs.edge_sigma_mm(int(i), discs.xy_mm[i] / length(discs.xy_mm[i])),
            assigned.colours[row],
            assigned.alternatives.get(row),
            doubtful=bool(log_odds[i] < DISC_DOUBT_LOG_ODDS),
            may_be_sunk=bool(from_centre_radii[i] < LEANING_RADII),
            may_be_stacked=bool(stacked[i]),
        )
        for row, i in enumerate(counted)
    ]
    if sunk:
        found.append(
            DetectedDisc(
                hole.xy_mm,
                SUNK_TOP_HEIGHTS * discs.height_mm,
                max(hole.radius_mm - discs.radius_mm, MIN_HOLE_SLACK_MM),
                assigned.colours[-1],
                assigned.alternatives.get(len(counted))
                or other_side(hole, assigned.colours[-1], assigned.sides),
                in_hole=True,
            )
        )
    return Position(
        discs=tuple(found),
        sides=assigned.sides,
        more_colours=assigned.more_colours,
        sunk_log_odds=sunk_log_odds,
        maybe_discs_mm=discs.xy_mm[on_surface & (log_odds <= 0) & (log_odds > -DISC_DOUBT_LOG_ODDS)],
        held_discs_mm=discs.xy_mm[held & (log_odds > 0)],
        other_words=assigned.other_words,
    )


def _held_by_shooter(measurements: Measurements) -> Array:
    """The mask of candidates that are by the outer line and next to a hand."""
    discs = measurements.discs
    near_line = length(discs.xy_mm) / discs.radius_mm > OUTER_RING_MM / discs.radius_mm - SHOOTING_BAND_RADII
    seen_mm = measurements.apparent_mm(discs.xy_mm)
    to_hand_mm = length(seen_mm[:, None] - measurements.occluded_mm).min(axis=1, initial=np.inf)
    return near_line & (to_hand_mm < FINGER_REACH_RADII * discs.radius_mm)
