"""Simulate a game: the motion of each disc and hand, the camera cuts, and the true scores."""

import cmath
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from random import Random

from training.render.scene import SceneDisc
from training.samples import MAPLE, SAMPLES, true_value
from training.simulate.physics import RADIUS_MM, SimulatedDisc, SimulatedShot, find_shot, seat_direction
from vision_scorer.results import Shot, Sunk

DITCH_MM = MAPLE.surface_mm + MAPLE.ditch_mm / 2
HOME_MM, PILE_MM = 425.0, 450.0  # where a hand waits and where the 20s are piled, just outside the rim
CARRY_HEIGHT_MM, TABLE_MM = 35.0, -25.0
REACH_S, GRIP_S, AIM_S, SETTLED_PAUSE_S = 0.45, 0.15, 0.55, 0.85
TWENTY_PAUSE_S = 0.7  # how long a sunk or dead disc lies before a hand reaches for it
PLANS_TRIED = 30


@dataclass
class Keyframes:
    """A position and a height over time, linear between waypoints."""

    times_s: list[float] = field(default_factory=list)
    positions: list[tuple[complex, float]] = field(default_factory=list)
    gone_s: float = float("inf")

    def add(self, time_s: float, place: complex, z_mm: float = 0.0) -> None:
        self.times_s.append(max([time_s, *self.times_s[-1:]]))
        self.positions.append((place, z_mm))

    def move(self, start_s: float, seconds: float, place: complex, z_mm: float = 0.0) -> None:
        """Wait until `start_s`, then go to `place`, starting and stopping gently."""
        old_place, old_z_mm = self.positions[-1]
        for share in (step / 6 for step in range(7)):
            eased = share * share * (3 - 2 * share)
            at = old_place + (place - old_place) * eased if share < 1 else place
            self.add(start_s + share * seconds, at, old_z_mm + (z_mm - old_z_mm) * eased)

    def at(self, time_s: float) -> tuple[complex, float] | None:
        """The (position, z_mm) at this time; None before the first waypoint and from `gone_s` on."""
        index = bisect_right(self.times_s, time_s)
        if index == 0 or time_s >= self.gone_s:
            return None
        if index == len(self.times_s):
            return self.positions[-1]
        (start, start_z), (end, end_z) = self.positions[index - 1 : index + 1]
        share = (time_s - self.times_s[index - 1]) / (self.times_s[index] - self.times_s[index - 1])
        return start + (end - start) * share, start_z + (end_z - start_z) * share


@dataclass(frozen=True)
class CameraCut:
    """From `video_s` in the video, `camera` shows the table from its time `table_s` on, at `speed`."""

    video_s: float
    table_s: float
    camera: str
    speed: float = 1.0


@dataclass(frozen=True)
class TrueRound:
    """A round as it was played. Times are the video's; totals include the 20s."""

    start_s: float
    end_s: float
    totals: dict[str, int]
    twenties: dict[str, int]
    shots: tuple[Shot, ...]
    sunk: tuple[Sunk, ...]


@dataclass(frozen=True)
class TrueTally:
    """The running totals after the shot at `shot_s`, which hold from `stopped_s`."""

    shot_s: float
    stopped_s: float  # when the discs stopped; after a foul, when they were lifted off
    totals: dict[str, int]


class GameSimulator:
    """Records a scripted game. Each action starts at the table's time `now_s`, and advances it."""

    def __init__(self, seed: str, camera: str = "above") -> None:
        self.colour_words = ("red", "black")
        self.hole_colour_word: str | None = None  # paints the hole's floor like the discs of that colour
        self.starter = 0
        self.lingering = False  # hands stay over the board between shots
        self.now_s = 0.0
        self.discs: dict[SimulatedDisc, Keyframes] = {}
        self.hands = tuple(Keyframes([0.0], [(seat_direction(side) * HOME_MM, 10.0)]) for side in (0, 1))
        self.cuts = [CameraCut(0.0, 0.0, camera)]
        self.framing = Keyframes(
            [0.0], [(0j, 1.0)]
        )  # the picture's shift, as a share of its width, and its zoom
        self.rounds: list[TrueRound] = []
        self.tallies: list[TrueTally] = []
        self.board: dict[SimulatedDisc, complex] = {}
        self._ditch: dict[SimulatedDisc, complex] = {}
        self._piles: list[SimulatedDisc] = []
        self._rng, self._numbers = Random(seed), count()
        self.wait(1.0)

    @property
    def video_s(self) -> float:
        """The video's current time. It differs from `now_s` after a replay or skipped play."""
        return self.cuts[-1].video_s + self.now_s - self.cuts[-1].table_s

    def wait(self, seconds: float) -> None:
        self.now_s += seconds

    # Play

    def play_round(self, kinds: str) -> None:
        """Play a round, given keys of `physics.SHOT_KINDS` separated by spaces. The board is not cleared."""
        for _ in self.shot_by_shot(kinds):
            pass

    def shot_by_shot(self, kinds: str) -> Iterator[int]:
        """As `play_round`, but yields each shot's number after it, so that a script can act between shots."""
        shot_kinds = kinds.split()
        shots: list[Shot] = []
        sunk: list[Sunk] = []
        for shot in self._plan(shot_kinds, [(self.starter + turn) % 2 for turn in range(len(shot_kinds))]):
            shot_s, end_s = self._play_shot(shot)
            shots.append(Shot(round(shot_s, 2), shot.shooter.colour_word, shot.valid))
            for disc in shot.sunk if shot.valid else ():
                sunk.append(Sunk(round(shot_s + shot.paths[disc][-1][0], 2), disc.colour_word))
            twenties = {word: sum(twenty.player == word for twenty in sunk) for word in self.colour_words}
            totals = {word: 20 * twenties[word] for word in self.colour_words}
            for disc, at in self.board.items():
                totals[disc.colour_word] += _value(at)
            self.tallies.append(TrueTally(shot_s, shot_s + shot.seconds if shot.valid else end_s, totals))
            yield len(shots)
        self.rounds.append(
            TrueRound(shots[0].time_s, round(end_s, 2), totals, twenties, tuple(shots), tuple(sunk))
        )
        self.starter = 1 - self.starter
        self.wait(1.0)

    def practise(self, side: int, kinds: str) -> None:
        """One player shoots several discs in a row. No round is recorded."""
        shot_kinds = kinds.split()
        for shot in self._plan(shot_kinds, [side] * len(shot_kinds)):
            self._play_shot(shot)

    def _plan(self, kinds: list[str], sides: list[int]) -> list[SimulatedShot]:
        """A sequence of shots of these kinds, by these sides. Raises ValueError when none is found."""
        for _ in range(PLANS_TRIED):
            board, shots = dict(self.board), []
            for kind, side in zip(kinds, sides, strict=True):
                shot = find_shot(
                    board, SimulatedDisc(next(self._numbers), side, self.colour_words[side]), kind, self._rng
                )
                if shot is None:
                    break
                shots.append(shot)
                board = shot.after
            else:
                return shots
        raise ValueError(f"No way was found to play: {' '.join(kinds)}")

    def _play_shot(self, shot: SimulatedShot) -> tuple[float, float]:
        """Place, aim, shoot and remove dead discs. Returns the video times of the shot and of its end."""
        side, start = shot.shooter.side, shot.paths[shot.shooter][0][1]
        hand = self.hands[side]
        if self.lingering:
            self._reach(side, seat_direction(side) * HOME_MM)
        self.discs[shot.shooter] = Keyframes([self.now_s], [(hand.positions[-1][0], CARRY_HEIGHT_MM)])
        self._carry(side, shot.shooter, start, 0.0)
        hand.move(self.now_s, 0.2, start - shot.heading * (RADIUS_MM + 10), 8)
        self.wait(AIM_S + self._rng.uniform(0, 0.2))
        shot_s = self.video_s
        hand.move(self.now_s - 0.03, 0.08, start + shot.heading * 8, 12)
        self._withdraw(side, after_s=0.2)
        self._slide(shot)
        if shot.sunk or shot.to_lift:
            self.wait(TWENTY_PAUSE_S)
        for disc in shot.sunk:
            self._lift(disc, self._pile_place(disc) if shot.valid else None)
        for disc in shot.to_lift:
            self._lift(disc)
        settled_s = self.video_s
        self.wait(SETTLED_PAUSE_S + self._rng.uniform(0, 0.2))
        return shot_s, settled_s

    def _slide(self, shot: SimulatedShot) -> None:
        for disc, path in shot.paths.items():
            keyframes, (last_s, last) = self.discs[disc], path[-1]
            keyframes.add(self.now_s + path[0][0], path[0][1])
            for seconds, at in (*path[1::5], path[-1]):
                keyframes.add(self.now_s + seconds, at)
            if disc in shot.sunk:
                keyframes.add(self.now_s + last_s + 0.03, 0j, -MAPLE.hole_depth_mm)
            elif disc in shot.ditched:
                keyframes.add(
                    self.now_s + last_s + 0.08, self._ditch_place(disc, last), -MAPLE.ditch_depth_mm
                )
        self.board = dict(shot.resting)
        self.wait(shot.seconds)

    # Hands

    def _reach(self, side: int, place: complex, z_mm: float = 14.0) -> None:
        self.hands[side].move(self.now_s, REACH_S, place, z_mm)
        self.wait(REACH_S)

    def _withdraw(self, side: int, after_s: float = 0.0) -> None:
        distance_mm, z_mm = (self._rng.uniform(210, 330), 50) if self.lingering else (HOME_MM, 10)
        place = seat_direction(side) * cmath.rect(distance_mm, self._rng.uniform(-0.3, 0.3))
        self.hands[side].move(self.now_s + after_s, REACH_S, place, z_mm)

    def _carry(self, side: int, disc: SimulatedDisc, place: complex, z_mm: float) -> None:
        self.discs[disc].move(self.now_s, REACH_S, place, z_mm)
        self._reach(side, place + seat_direction(side) * 6, z_mm + 14)

    def _lift(self, disc: SimulatedDisc, pile: complex | None = None) -> None:
        """The nearer hand takes a disc to its pile of 20s, or else to the ditch."""
        at = self.discs[disc].positions[-1][0]
        side = disc.side if abs(at.real) < 60 else int(at.real > 0)
        self._reach(side, at)
        self.discs[disc].move(self.now_s + GRIP_S / 2, GRIP_S / 2, at, 4.0)
        self.wait(GRIP_S)
        if pile is None:
            self._carry(
                side, disc, self._ditch_place(disc, at + seat_direction(side) * 300), -MAPLE.ditch_depth_mm
            )
        else:
            self._carry(side, disc, pile, TABLE_MM)
        self.board.pop(disc, None)
        self._withdraw(side)

    def cover_a_disc(self, side: int) -> None:
        """A hand comes to rest over the disc nearest its seat, and stays until it is next needed."""
        nearest = min(self.board.values(), key=lambda at: abs(at - seat_direction(side) * HOME_MM))
        self._reach(side, nearest - seat_direction(side) * 110, 45)

    def withdraw_hands(self) -> None:
        self.lingering = False
        for side in (0, 1):
            self._withdraw(side)
        self.wait(REACH_S)

    def _ditch_place(self, disc: SimulatedDisc, near: complex) -> complex:
        place = cmath.rect(DITCH_MM, cmath.phase(near))
        while any(abs(place - other) < 2.1 * RADIUS_MM for other in self._ditch.values()):
            place *= cmath.rect(1, 0.02)
        self._ditch[disc] = place
        return place

    def _pile_place(self, disc: SimulatedDisc) -> complex:
        earlier = sum(other.side == disc.side for other in self._piles)
        self._piles.append(disc)
        return seat_direction(disc.side) * cmath.rect(PILE_MM, 0.45 + 0.085 * earlier)

    # After the last shot

    def count_by_pairs(self) -> None:
        """Discs that cancel are lifted off, a pair at a time."""
        if not self._cancelling_pair():
            raise ValueError("No two discs cancel. Simulate the round from another seed.")
        while pair := self._cancelling_pair():
            for disc in pair:
                self._lift(disc)
            self.wait(1.2)

    def _cancelling_pair(self) -> Sequence[SimulatedDisc]:
        discs = [(disc, _value(at)) for disc, at in self.board.items()]
        pairs = (
            (a, b) for a, a_value in discs for b, b_value in discs if a.side < b.side and a_value == b_value
        )
        return next(pairs, ())

    def slide_together(self) -> None:
        """Each player draws their discs into a row in the 5 zone, to count them."""
        for side in (0, 1):
            own = [disc for disc in self.board if disc.side == side]
            for number, disc in enumerate(own):
                self._reach(side, self.board[disc])
                self.board[disc] = seat_direction(side) * cmath.rect(255, 0.13 * (number - len(own) / 2))
                self._carry(side, disc, self.board[disc], 0.0)
            self._withdraw(side)
            self.wait(1.5)

    def clear_slowly(self) -> None:
        for disc in list(self.board):
            self._lift(disc)
            self.wait(1.3)
        self.clear()

    def clear(self) -> None:
        """Both players sweep their half into the ditch, then gather their discs from it."""
        self.wait(max(self._sweep(side) for side in (0, 1)))
        self.board = {}
        self._gather()

    def _sweep(self, side: int) -> float:
        """A hand rakes in the discs of its half, farthest first. Returns the seconds that this takes."""
        seat, hand, seconds = seat_direction(side), self.hands[side], 0.0
        half = [disc for disc, at in self.board.items() if (at.real > 0) == side]
        half.sort(key=lambda disc: abs(self.board[disc].real))
        for number, disc in enumerate(half):
            at = self.board[disc]
            step_s = 0.1 + abs(at - hand.positions[-1][0]) / 1000
            hand.move(self.now_s + seconds, step_s, at - seat * 30, 12)
            for rank, raked in enumerate(half[:number], 1):  # they trail under the palm
                self.discs[raked].move(self.now_s + seconds, step_s, at + seat * 2 * RADIUS_MM * rank)
            seconds += step_s
        if not half:
            return 0.0
        hand.move(self.now_s + seconds, REACH_S, seat * (DITCH_MM - 30), 12)
        for disc in half:
            place = self._ditch_place(disc, seat)
            self.discs[disc].move(self.now_s + seconds, REACH_S, seat * DITCH_MM)
            self.discs[disc].add(self.now_s + seconds + REACH_S + 0.1, place, -MAPLE.ditch_depth_mm)
        return seconds + REACH_S + 0.2

    def _gather(self) -> None:
        """Both hands take away the discs in the ditch and the piles of 20s."""
        lying = {disc: self.discs[disc].positions[-1][0] for disc in (*self._ditch, *self._piles)}
        longest_s = 0.0
        for side in (0, 1):
            seconds = 0.0
            for disc in sorted(lying, key=lambda disc: lying[disc].imag):
                if (lying[disc].real > 0) == side:
                    step_s = 0.08 + abs(lying[disc] - self.hands[side].positions[-1][0]) / 1200
                    self.hands[side].move(
                        self.now_s + seconds, step_s, lying[disc] - seat_direction(side) * 20, 10
                    )
                    seconds += step_s
                    self.discs[disc].gone_s = self.now_s + seconds
            self._withdraw(side, after_s=seconds)
            longest_s = max(longest_s, seconds)
        self._ditch, self._piles = {}, []
        self.wait(longest_s + REACH_S + 1.0)

    # The camera and the edit

    def cut_to(self, camera: str) -> None:
        """Cut to one of `video_frames.CAMERAS` or `video_frames.CUTAWAYS`."""
        self.cuts.append(CameraCut(self.video_s, self.now_s, camera))

    def cut_away(self, picture: str, seconds: float, back_to: str | None = None) -> None:
        camera = back_to or self.cuts[-1].camera
        self.cut_to(picture)
        self.wait(seconds)
        self.cut_to(camera)

    def replay(self, from_s: float, camera: str, speed: float) -> None:
        """Show again what happened since `now_s` was `from_s`, then go back to the game."""
        live, video_s = self.cuts[-1].camera, self.video_s
        self.cuts.append(CameraCut(video_s, from_s, camera, speed))
        self.cuts.append(CameraCut(video_s + (self.now_s - from_s) / speed, self.now_s, live))

    @contextmanager
    def edited_out(self) -> Iterator[None]:
        """Play inside this block is left out of the video."""
        video_s = self.video_s
        yield
        self.cuts.append(CameraCut(video_s, self.now_s, self.cuts[-1].camera))

    def reframe(self, shift: complex, zoom: float, seconds: float) -> None:
        """Start to pan, by a share of the picture's width, and to zoom. Play goes on meanwhile."""
        self.framing.move(self.now_s, seconds, shift, zoom)


def _value(at: complex) -> int:
    return true_value(SceneDisc((at.real, at.imag), "", (0, 0, 0)), SAMPLES["overhead"])
