"""One shot as the referee understands it: who shot, whether it was valid, and what it sank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.view import Array, length
from vision_scorer.rules.shots import OpenBoardRule, rule_on_contact, rule_on_open_board
from vision_scorer.tracking.observations import Arrival, Discs, Flight, Settled, differences, places_mm

# How much each sign of who shot counts. A side with one disc more than before has surely shot.
GAINED, LOOKED_LIKE, SAME_SEAT, LOST_ONE, ITS_TURN = 10.0, 4.0, 1.5, 0.7, 1.5
LEAST_SIGMA_MM = 0.9  # two readings of a disc that has not moved differ by about this much
GRAZE_MM = 1.5


@dataclass(frozen=True, eq=False)
class Turn:
    """A shot, and the positions on either side of it. `player` is None for a side with no disc seen yet."""

    flight: Flight
    before: Discs
    after: Discs
    arrival: Arrival | None
    player: str | None
    valid: bool | None
    after_cut: bool

    @property
    def twenty(self) -> Arrival | None:
        """The 20 that this shot adds: none when the shooter sank their own disc on a clear foul."""
        return (
            None
            if self.valid is False and self.arrival and self.arrival.colour == self.player
            else self.arrival
        )

    @property
    def moved_own(self) -> Discs:
        """The shooter's discs that this shot left in new places, which a foul takes off."""
        return tuple(disc for disc in differences(self.before, self.after)[1] if disc.colour == self.player)

    @property
    def heading(self) -> Array:
        """The unit vector towards the seat that the shot came from."""
        return self.flight.path_mm[0] / (length(self.flight.path_mm[0]) + 1e-6)


def _shooter(
    flight: Flight,
    before: Discs,
    after: Discs,
    arrival: Arrival | None,
    sides: Sequence[str],
    earlier: Sequence[Turn],
    side_count: int,
) -> str | None:
    gains = Counter(disc.colour for disc in after) + Counter([arrival.colour] if arrival else [])
    gains.subtract(disc.colour for disc in before)
    if len(sides) < side_count and max(gains.values(), default=0) < 1:
        moved_in = differences(before, after)[1]
        if not moved_in or (earlier and earlier[-1].player in sides):
            return None
    heading = flight.path_mm[0] / (length(flight.path_mm[0]) + 1e-6)
    recent = [turn for turn in earlier[-8:] if not turn.after_cut]

    def signs(colour: str) -> float:
        seat = max((float(turn.heading @ heading) for turn in recent if turn.player == colour), default=0.0)
        waited = colour not in [turn.player for turn in earlier[-(side_count - 1) :]]
        return (
            GAINED * (gains[colour] > 0)
            - LOST_ONE * (gains[colour] < 0)
            + LOOKED_LIKE * flight.colours.get(colour, 0)
            + SAME_SEAT * max(seat, 0)
            + ITS_TURN * waited
        )

    return max(sides, key=signs, default=None)


def judge_turn(
    flight: Flight,
    before: Discs,
    after: Settled,
    arrival: Arrival | None,
    *,
    sides: Sequence[str],
    side_count: int,
    earlier: Sequence[Turn],
    rule: OpenBoardRule,
    after_cut: bool,
) -> Turn:
    """Name the shooter among `sides` and rule on the shot, from what moved."""
    player = _shooter(flight, before, after.discs, arrival, sides, earlier, side_count)
    radius_mm, rings_mm = (
        after.reading.measurements.discs.radius_mm,
        after.reading.measurements.board.rings.radii_mm,
    )
    # A disc on the outer line is out of play, though it may not have been lifted yet.
    opposing = [
        disc for disc in before if disc.colour != player and length(disc.xy_mm) < rings_mm[2] - radius_mm
    ]
    own_mm = places_mm(tuple(disc for disc in differences(before, after.discs)[1] if disc.colour == player))
    sigma_mm = max([LEAST_SIGMA_MM, *(disc.sigma_mm for disc in opposing)])
    if opposing:
        moves_mm = [
            float(
                length(places_mm(tuple(d for d in after.discs if d.colour == disc.colour)) - disc.xy_mm).min(
                    initial=np.inf
                )
            )
            for disc in opposing
        ]
        camera, height_mm = (
            after.reading.measurements.board.camera,
            after.reading.measurements.discs.height_mm,
        )
        trail_mm = np.vstack([own_mm, camera.beneath(flight.path_mm, height_mm / 2)])
        grazed = length(trail_mm[:, None] - places_mm(tuple(opposing))).min() < 2 * radius_mm + GRAZE_MM
        valid = rule_on_contact(moves_mm, sigma_mm, bool(grazed))
    else:
        distances_mm = [*length(own_mm).tolist(), *[0.0] * bool(arrival)]
        valid = rule_on_open_board(distances_mm, radius_mm, float(rings_mm[0]), sigma_mm, rule)
    if valid is False and len(after.reading.measurements.hidden_mm):
        valid = None
    return Turn(flight, before, after.discs, arrival, player, valid, after_cut)
