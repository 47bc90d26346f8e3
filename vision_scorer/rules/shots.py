"""Whether a shot was valid, from what it moved."""

from collections.abc import Sequence
from typing import Literal

# With no opposing disc on the board, the shooter must leave a disc touching the 15 line (tournaments),
# wholly inside it (the Crokette), or anywhere at all (many homes).
OpenBoardRule = Literal["touching", "inside", "off"]
OPEN_BOARD_RULES: tuple[OpenBoardRule, ...] = ("touching", "inside", "off")
UNSURE_SIGMAS = 2.0


def rule_on_contact(moves_mm: Sequence[float], sigma_mm: float, grazed: bool) -> bool | None:
    """Rule on a shot at opposing discs, given how far each moved (infinity for one that left the board).

    A graze may move a disc less than a camera can measure, so a path that touched one leaves it unsure.
    """
    farthest_mm = max(moves_mm)
    if farthest_mm > 2 * UNSURE_SIGMAS * sigma_mm:
        return True
    return None if grazed or farthest_mm > UNSURE_SIGMAS * sigma_mm else False


def rule_on_open_board(
    distances_mm: Sequence[float], radius_mm: float, line_mm: float, sigma_mm: float, rule: OpenBoardRule
) -> bool | None:
    """Rule on a shot at an open board, given how far from the centre each disc that it moved came to rest.

    `line_mm` is the radius of the 15 line.
    """
    if rule == "off":
        return True
    limit_mm = line_mm + radius_mm if rule == "touching" else line_mm - radius_mm
    spare_mm = limit_mm - min(distances_mm, default=float("inf"))
    return None if abs(spare_mm) < UNSURE_SIGMAS * sigma_mm else spare_mm > 0
