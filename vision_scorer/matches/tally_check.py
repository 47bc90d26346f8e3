"""Refuse an edit that takes a round's tally beyond what its discs can make.

Only increases are refused. So a round that was stored or read with an impossible tally can still be
played, undone and corrected a step at a time.
"""

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.round import RoundRecord
from vision_scorer.rules.round import HOLE_POINTS, check_tally
from vision_scorer.rules.sides import PLACEHOLDERS


def check_increases(before: RoundRecord, after: RoundRecord, discs_each: int) -> None:
    """Raise BadOptionError if `after` raises a side's points, 20s or added discs past what is possible."""
    names = [_side_name(after, side) for side in after.sides]
    for side in after.sides:
        count = after.disc_count(side)
        if count > discs_each and _count_added(after, side) > _count_added(before, side):
            raise BadOptionError(
                f"{names[side]} would have {count} discs, 20s included, and a side shoots {discs_each}. "
                "Remove a wrong disc or a 20 first."
            )
    points, old_points = _board_points(after), _board_points(before)
    if after.corrections.board_points and not before.corrections.board_points:
        old_points = [0] * len(points)  # an impossible reading is no excuse for typed points
    set_aside, old_set_aside = list(after.set_aside), before.set_aside
    try:
        check_tally(old_points, old_set_aside, discs_each)
    except BadOptionError:  # impossible already, so judge only the sides that went up
        for side in after.sides:
            if points[side] <= old_points[side] and set_aside[side] <= old_set_aside[side]:
                points[side] = set_aside[side] = 0
    check_tally(points, set_aside, discs_each, names)


def _board_points(record: RoundRecord) -> list[int]:
    """Each side's points without the 20s set aside: 0 when only the winner is known."""
    totals = record.result.totals
    return [totals[side] - HOLE_POINTS * record.set_aside[side] if totals else 0 for side in record.sides]


def _side_name(record: RoundRecord, side: int) -> str:
    colour = record.colours[side]
    return f"Side {side + 1}" if colour in PLACEHOLDERS else colour.capitalize()


def _count_added(record: RoundRecord, side: int) -> int:
    return sum(disc.side == side and not disc.removed and disc.detected is None for disc in record.discs)
