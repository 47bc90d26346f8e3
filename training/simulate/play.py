"""The record of what happens at one board: the motion of each disc and hand, and the rounds played.

Times are the play's own, which differ from the video's after a replay or skipped play.
"""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random

from training.render.scene import SceneDisc
from training.samples import MAPLE, SAMPLES, true_value
from training.simulate.keyframes import HandKeyframes, Keyframes
from training.simulate.physics import RADIUS_MM, SimulatedDisc, SimulatedShot, find_shot

# The direction of each seat, in the order of play. Seats 0 and 2 play the first colour.
SINGLES: tuple[complex, ...] = (-1, 1)
DOUBLES: tuple[complex, ...] = (-1, -1j, 1, 1j)
DITCH_MM = MAPLE.surface_mm + MAPLE.ditch_mm / 2
RIM_MM = MAPLE.surface_mm + MAPLE.ditch_mm  # its inner edge
HOME_MM = 425.0  # where a hand starts, just outside the rim
TABLETOP_MM = -25.0  # the height of the tabletop
REACH_S = 0.45
PLANS_TRIED = 30


@dataclass(frozen=True)
class PlayedShot:
    """A shot, who took it, and when."""

    shot: SimulatedShot
    seat: int
    flick_s: float
    twenty_lifted_s: float | None  # when a disc that it sank left the hole
    end_s: float  # when every disc that had to be lifted off was put down

    @property
    def rest_s(self) -> float:
        """When the last disc stopped."""
        return self.flick_s + self.shot.seconds


@dataclass
class PlayedRound:
    """A round's shots, and the names of whatever makes it hard to follow."""

    colour_words: tuple[str, str]
    shots: list[PlayedShot] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)


def value_at(at: complex) -> int:
    """The points of a disc that rests here on the surface."""
    return true_value(SceneDisc((at.real, at.imag), "", (0, 0, 0)), SAMPLES["overhead"])


class Play:
    """One board, with a hand for each seat. Each action starts at the time `now_s`."""

    def __init__(
        self,
        seed: str,
        seats: tuple[complex, ...] = SINGLES,
        colour_words: tuple[str, str] = ("red", "black"),
    ) -> None:
        self.seats, self.colour_words = seats, colour_words
        self.rng = Random(seed)
        self.starter = 0  # the seat that starts the next round
        self.now_s = 0.0
        self.discs: dict[SimulatedDisc, Keyframes] = {}
        self.hands = tuple(HandKeyframes([0.0], [(seat * HOME_MM, 10.0)]) for seat in seats)
        self.rounds: list[PlayedRound] = []
        self.board: dict[SimulatedDisc, complex] = {}
        self.ditch: dict[SimulatedDisc, complex] = {}
        self.beside: list[SimulatedDisc] = []  # on the rim or the tabletop
        self._numbers = count()

    def wait(self, seconds: float) -> None:
        self.now_s += seconds

    def wait_until(self, time_s: float) -> None:
        self.now_s = max(self.now_s, time_s)

    def new_disc(self, seat: int) -> SimulatedDisc:
        return SimulatedDisc(next(self._numbers), seat % 2, self.colour_words[seat % 2])

    def nearest_seat(self, at: complex) -> int:
        return max(range(len(self.seats)), key=lambda seat: (at / self.seats[seat]).real)

    def plan_round(self, kinds: Sequence[str]) -> list[tuple[int, SimulatedShot]]:
        """The seat and the shot for each of these kinds, in turn from the starter. The start passes on."""
        seats = [(self.starter + turn) % len(self.seats) for turn in range(len(kinds))]
        self.starter = (self.starter + 1) % len(self.seats)
        return list(zip(seats, self.plan_shots(list(zip(seats, kinds, strict=True))), strict=True))

    def plan_shots(self, turns: Sequence[tuple[int, str]]) -> list[SimulatedShot]:
        """A shot for each (seat, kind), from the present position. Raises ValueError when none is found."""
        for _ in range(PLANS_TRIED):
            board, shots = dict(self.board), []
            for seat, kind in turns:
                shot = find_shot(board, self.new_disc(seat), self.seats[seat], kind, self.rng)
                if shot is None:
                    break
                shots.append(shot)
                board = shot.after
            else:
                return shots
        raise ValueError(f"No way was found to play: {' '.join(kind for _, kind in turns)}")

    def slide(self, shot: SimulatedShot) -> None:
        """Record the paths of a shot's discs, and wait until they stop."""
        for disc, path in shot.paths.items():
            keyframes, (last_s, last) = self.discs[disc], path[-1]
            keyframes.add(self.now_s + path[0][0], path[0][1])
            for seconds, at in (*path[1::5], path[-1]):
                keyframes.add(self.now_s + seconds, at)
            if disc in shot.sunk:
                keyframes.add(self.now_s + last_s + 0.03, 0j, -MAPLE.hole_depth_mm)
            elif disc in shot.ditched:
                keyframes.add(self.now_s + last_s + 0.08, self.ditch_place(disc, last), -MAPLE.ditch_depth_mm)
        self.board = dict(shot.resting)
        self.wait(shot.seconds)

    def ditch_place(self, disc: SimulatedDisc, near: complex) -> complex:
        """Give the disc a free place in the ditch, in about the direction of `near`."""
        place = cmath.rect(DITCH_MM, cmath.phase(near))
        while any(abs(place - other) < 2.1 * RADIUS_MM for other in self.ditch.values()):
            place *= cmath.rect(1, 0.02)
        self.ditch[disc] = place
        return place

    def cancelling_pair(self) -> Sequence[SimulatedDisc]:
        """Two opposing discs of equal value on the board, or nothing."""
        discs = [(disc, value_at(at)) for disc, at in self.board.items()]
        pairs = (
            (a, b) for a, a_value in discs for b, b_value in discs if a.side < b.side and a_value == b_value
        )
        return next(pairs, ())

    def sweep(self) -> None:
        """All players rake their part of the board into the ditch."""
        parts = [
            [d for d, at in self.board.items() if self.nearest_seat(at) == s] for s in range(len(self.seats))
        ]
        self.wait(max(self.rake(seat, part) for seat, part in enumerate(parts)))
        self.board = {}

    def rake(self, seat: int, part: list[SimulatedDisc]) -> float:
        """A hand rakes in these discs, farthest first. Returns the seconds that this takes."""
        outward, hand, seconds = self.seats[seat], self.hands[seat], 0.0
        part.sort(key=lambda disc: (self.board[disc] / outward).real)
        for number, disc in enumerate(part):
            at = self.board[disc]
            step_s = 0.1 + abs(at - hand.positions[-1][0]) / 1000
            hand.move(self.now_s + seconds, step_s, at - outward * 30, 12)
            for rank, raked in enumerate(part[:number], 1):  # they trail under the palm
                self.discs[raked].move(self.now_s + seconds, step_s, at + outward * 2 * RADIUS_MM * rank)
            seconds += step_s
        if not part:
            return 0.0
        hand.move(self.now_s + seconds, REACH_S, outward * (DITCH_MM - 30), 12)
        for disc in part:
            place = self.ditch_place(disc, outward)
            self.discs[disc].move(self.now_s + seconds, REACH_S, outward * DITCH_MM)
            self.discs[disc].add(self.now_s + seconds + REACH_S + 0.1, place, -MAPLE.ditch_depth_mm)
        return seconds + REACH_S + 0.2

    def gather(self) -> None:
        """The hands start to take away every disc that is off the surface."""
        lying = {disc: self.discs[disc].positions[-1][0] for disc in (*self.ditch, *self.beside)}
        for seat, (outward, hand) in enumerate(zip(self.seats, self.hands, strict=True)):
            across, seconds = 1j if outward.real else 1, 0.0
            for disc in sorted(lying, key=lambda disc: (lying[disc] / across).real):
                if self.nearest_seat(lying[disc]) == seat:
                    step_s = 0.08 + abs(lying[disc] - hand.positions[-1][0]) / 1200
                    hand.move(self.now_s + seconds, step_s, lying[disc] - outward * 20, 10)
                    seconds += step_s
                    self.discs[disc].gone_s = self.now_s + seconds
        self.ditch, self.beside = {}, []
