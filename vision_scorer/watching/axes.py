"""Turn one observer's positions onto another's axes.

An observer sets its axes by its first picture, and keeps them on the board when the camera moves. So one that
starts later sees the same discs turned a little about the centre. A turn is a complex number of length 1.
"""

import cmath
from dataclasses import replace

import numpy as np

from vision_scorer.game.positions import turned_onto
from vision_scorer.results import SAME_PLACE_MM, Point
from vision_scorer.tracking.observations import Discs, SettledPosition, match_discs


def turn_between(discs: Discs, target: Discs) -> complex:
    """The turn that lays these discs most closely on the target's. With none to go by, it is 1."""
    matches = match_discs(turned_onto(discs, target, SAME_PLACE_MM), target)
    total = sum(complex(*target[j].xy_mm) * complex(*discs[i].xy_mm).conjugate() for i, j in matches.items())
    return cmath.rect(1, cmath.phase(total))


def turned(position: SettledPosition, turn: complex) -> SettledPosition:
    """The position with every point of the board turned. Each is still at its place in the picture."""
    if turn == 1:
        return position

    def point(xy_mm: Point) -> Point:
        at_mm = complex(*xy_mm) * turn
        return round(at_mm.real, 2), round(at_mm.imag, 2)

    scored, movement = position.scored, position.movement
    back = np.array([[turn.real, turn.imag, 0], [-turn.imag, turn.real, 0], [0, 0, 1]])
    board_to_image = tuple(map(tuple, (scored.board.board_to_image @ back).tolist()))
    if movement:
        path_mm = tuple(map(point, movement.path_mm))
        movement = replace(movement, start_mm=point(movement.start_mm), path_mm=path_mm)
    return replace(
        position,
        discs=tuple(replace(disc, xy_mm=point(disc.xy_mm)) for disc in position.discs),
        scored=replace(
            scored,
            discs=tuple(replace(disc, xy_mm=point(disc.xy_mm)) for disc in scored.discs),
            board=replace(scored.board, board_to_image=board_to_image),
        ),
        movement=movement,
        handled_mm=tuple(map(point, position.handled_mm)),
        revealed_mm=tuple(map(point, position.revealed_mm)),
    )
