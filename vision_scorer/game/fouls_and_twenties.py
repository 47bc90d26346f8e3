"""Judge one shot: who took it, whether it was valid, and whether a disc that it sank counts as a 20."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.geometry import Array, length
from vision_scorer.game.options import DEFAULT_OPTIONS, TurnOptions
from vision_scorer.rules.shots import OpenBoardRule, rule_on_contact, rule_on_open_board
from vision_scorer.tracking.observations import (
    BoardGeometry,
    Discs,
    HoleEntry,
    Observation,
    Trajectory,
    centres_mm,
    unmatched_discs,
)


@dataclass(frozen=True, eq=False)
class Turn:
    """A shot, with the discs on the surface before and after it."""

    trajectory: Trajectory
    before: Discs
    after: Discs
    hole_entry: HoleEntry | None
    after_cut: bool  # it is the first shot since the picture broke
    player: str | None = None  # None for a side that has shown no disc yet
    valid: bool | None = None  # None when the view cannot settle it

    @property
    def time_s(self) -> float:
        return self.trajectory.time_s

    @property
    def twenty(self) -> HoleEntry | None:
        """The 20 that this shot adds: any disc that it sank, except the shooter's own on a clear foul."""
        sank_own = self.hole_entry and self.hole_entry.colour == self.player
        return None if sank_own and self.valid is False else self.hole_entry

    @property
    def moved_own_discs(self) -> Discs:
        """The shooter's discs that this shot left in new places, which a foul takes off."""
        _, new = unmatched_discs(self.before, self.after)
        return tuple(disc for disc in new if disc.colour == self.player)

    @property
    def seat_direction(self) -> Array:
        """The unit vector from the centre towards where the shot came from."""
        start_mm = self.trajectory.path_mm[0]
        return start_mm / (length(start_mm) + 1e-6)


def judge_turn(
    shot: Observation,
    before: Discs,
    earlier: Sequence[Turn],
    *,
    side_count: int,
    open_board: OpenBoardRule,
    after_cut: bool,
    options: TurnOptions = DEFAULT_OPTIONS.turn,
) -> Turn:
    """Judge an observation with a trajectory, given the discs `before` and the round's `earlier` turns."""
    assert shot.trajectory
    position = shot.position
    turn = Turn(shot.trajectory, before, position.discs, shot.hole_entry, after_cut)
    turn = replace(turn, player=_shooter(turn, position.sides, earlier, side_count, options))
    valid = _is_valid(turn, position.geometry, open_board, options)
    # An arm may be hiding the disc that made the shot valid.
    return replace(turn, valid=None if valid is False and position.hidden_cells else valid)


def _shooter(
    turn: Turn, sides: Sequence[str], earlier: Sequence[Turn], side_count: int, options: TurnOptions
) -> str | None:
    """The likeliest of `sides` to have shot, or None if it was probably a side that has shown no disc."""
    gains = Counter(disc.colour for disc in turn.after)
    gains.update([turn.hole_entry.colour] if turn.hole_entry else [])
    gains.subtract(disc.colour for disc in turn.before)
    if len(sides) < side_count and max(gains.values(), default=0) < 1:
        _, new = unmatched_discs(turn.before, turn.after)
        if not new or (earlier and earlier[-1].player in sides):
            return None
    recent = [other for other in earlier[-options.seat_memory_turns :] if not other.after_cut]
    just_shot = [other.player for other in earlier[-(side_count - 1) :]]

    def evidence(colour: str) -> float:
        seats = [
            float(other.seat_direction @ turn.seat_direction) for other in recent if other.player == colour
        ]
        return (
            options.gained_disc_weight * (gains[colour] > 0)
            - options.lost_disc_weight * (gains[colour] < 0)
            + options.colour_weight * turn.trajectory.colour_likeness.get(colour, 0)
            + options.same_seat_weight * max([0.0, *seats])
            + options.its_turn_weight * (colour not in just_shot)
        )

    return max(sides, key=evidence, default=None)


def _is_valid(
    turn: Turn, geometry: BoardGeometry, open_board: OpenBoardRule, options: TurnOptions
) -> bool | None:
    """Apply the rule of contact, or with no opposing disc the open-board rule. None if it is too close."""
    radius_mm, (inner_mm, _, outer_mm) = geometry.disc_radius_mm, geometry.rings_mm.tolist()
    # A disc on the outer line is out of play, though it may not have been lifted yet.
    opposing = tuple(
        disc
        for disc in turn.before
        if disc.colour != turn.player and length(disc.xy_mm) < outer_mm - radius_mm
    )
    own_mm = centres_mm(turn.moved_own_discs)
    sigma_mm = max([options.min_sigma_mm, *(disc.sigma_mm for disc in opposing)])
    if not opposing:
        from_centre_mm = [*length(own_mm).tolist(), *[0.0] * bool(turn.hole_entry)]
        return rule_on_open_board(from_centre_mm, radius_mm, inner_mm, sigma_mm, open_board)
    moves_mm = []
    for disc in opposing:
        same_side_mm = centres_mm(tuple(other for other in turn.after if other.colour == disc.colour))
        moves_mm.append(float(length(same_side_mm - disc.xy_mm).min(initial=np.inf)))
    path_mm = geometry.camera.beneath(turn.trajectory.path_mm, geometry.disc_height_mm / 2)
    closest_mm = length(np.vstack([own_mm, path_mm])[:, None] - centres_mm(opposing)).min()
    return rule_on_contact(moves_mm, sigma_mm, bool(closest_mm < 2 * radius_mm + options.graze_mm))
