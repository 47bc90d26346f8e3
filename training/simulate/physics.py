"""Simulate discs sliding on a tournament board, and search for a shot of a given kind.

Positions are complex numbers, x + iy, in millimetres from the centre. Rulings are worked out here from
the collisions, and not by the product's rules.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from random import Random

from training.render.random_scenes import peg_positions_mm
from training.samples import MAPLE, TOURNAMENT_DISC

STEP_S = 0.002
FRICTION_MM_S2 = 2400.0  # a disc reaches the centre in half a second
DISC_BOUNCE, PEG_BOUNCE = 0.85, 0.6
RADIUS_MM, PEG_RADIUS_MM = TOURNAMENT_DISC.radius_mm, 4.5
PEGS = tuple(complex(x, y) for x, y in peg_positions_mm(MAPLE))
DROP_MM, DROP_MM_S = 8.0, 450.0  # a disc this near the centre and this slow drops into the hole
INNER_MM, _, OUTER_MM = MAPLE.rings_mm
QUADRANT_RAD = 0.7  # a disc is shot from within this angle of its player's seat
# What a viewer could not be sure of is never simulated: a close call, a near miss or the faintest touch.
CLEAR_OF_LINE_MM, CLEAR_MISS_MM, CLEAR_HIT_MM = 5.0, 25.0, 30.0
TRIES = 1500
TRIES_OF_A_RANDOM_KIND = 80  # few, because another kind will do
# The odds of each kind of shot in random play, with no opposing disc on the board and with one.
OPEN_ODDS = {"twenty": 40, "stay": 48, "foul": 9, "miss": 3}
FACING_ODDS = {
    "takeout": 28,
    "stay": 36,
    "roll-off": 9,
    "twenty": 7,
    "foul": 5,
    "miss": 5,
    "edge": 5,
    "gift": 3,
    "foul-twenty": 2,
}


@dataclass(frozen=True)
class SimulatedDisc:
    """The identity of one disc. `side` is 0 or 1."""

    number: int
    side: int
    colour_word: str


@dataclass
class SimulatedShot:
    """The result of one shot. `paths` has (seconds after the shot, position) for each disc that moved."""

    shooter: SimulatedDisc
    before: Mapping[SimulatedDisc, complex]
    heading: complex
    paths: dict[SimulatedDisc, list[tuple[float, complex]]] = field(default_factory=lambda: defaultdict(list))
    resting: dict[SimulatedDisc, complex] = field(default_factory=dict)
    ditched: list[SimulatedDisc] = field(default_factory=list)
    sunk: list[SimulatedDisc] = field(default_factory=list)
    nearest_miss_mm: float = math.inf  # between a moving disc of the shooter's and an opposing one
    seconds: float = 0.0

    @property
    def start(self) -> complex:
        """Where the shooter's disc lay before the shot."""
        return self.paths[self.shooter][0][1]

    @property
    def facing(self) -> list[SimulatedDisc]:
        """The opposing discs that were on the board."""
        return [disc for disc in self.before if disc.side != self.shooter.side]

    @property
    def removed(self) -> list[SimulatedDisc]:
        """The opposing discs that ended in the ditch or on the outer line."""
        return [disc for disc in self.facing if disc not in self.after and disc not in self.sunk]

    @property
    def struck(self) -> list[SimulatedDisc]:
        """The opposing discs that moved."""
        return [disc for disc in self.paths if disc.side != self.shooter.side]

    @property
    def valid(self) -> bool:
        if self.facing:
            return bool(self.struck)
        return bool(self.sunk) or any(abs(self.resting.get(disc, OUTER_MM)) < INNER_MM for disc in self.paths)

    @property
    def to_lift(self) -> list[SimulatedDisc]:
        """The discs that the rules remove: those moved by a foul, and any on the outer line."""
        fouled = () if self.valid else self.paths
        return [d for d, at in self.resting.items() if d in fouled or abs(at) > OUTER_MM - RADIUS_MM]

    @property
    def after(self) -> dict[SimulatedDisc, complex]:
        """The discs on the surface once `to_lift` are removed."""
        lifted = self.to_lift
        return {disc: at for disc, at in self.resting.items() if disc not in lifted}

    @property
    def is_unambiguous(self) -> bool:
        """Whether a viewer could be sure of it: no close call, near miss, faint touch or double 20."""
        for disc, path in self.paths.items():
            if abs(path[-1][1] - path[0][1]) < CLEAR_HIT_MM:
                return False
            if disc in self.resting and not _lies_clear(abs(self.resting[disc])):
                return False
        return len(self.sunk) < 2 and (bool(self.struck) or self.nearest_miss_mm > CLEAR_MISS_MM)


def _lies_clear(distance_mm: float) -> bool:
    """Whether a disc this far from the centre is no close call on any line, nor at the hole."""
    if abs(distance_mm - OUTER_MM) < RADIUS_MM - CLEAR_OF_LINE_MM:
        return True  # plainly on the outer line
    rims_mm = (MAPLE.hole_radius_mm, *MAPLE.rings_mm)
    return all(abs(distance_mm - rim_mm) > RADIUS_MM + CLEAR_OF_LINE_MM for rim_mm in rims_mm) and (
        distance_mm > MAPLE.hole_radius_mm
    )


def slide(
    before: Mapping[SimulatedDisc, complex], shooter: SimulatedDisc, start: complex, velocity: complex
) -> SimulatedShot:
    """Simulate a shot from `start`, at `velocity` in mm/s, until every disc has stopped."""
    shot = SimulatedShot(shooter, before, velocity / abs(velocity))
    positions, moving = {**before, shooter: start}, {shooter: velocity}
    while moving:
        for disc in list(moving):
            shot.paths[disc].append((shot.seconds, positions[disc]))
            speed = abs(moving[disc])
            if speed <= FRICTION_MM_S2 * STEP_S:
                del moving[disc]
                continue
            moving[disc] *= 1 - FRICTION_MM_S2 * STEP_S / speed
            positions[disc] += moving[disc] * STEP_S
            _collide(disc, positions, moving, shot)
            drops = abs(positions[disc]) < DROP_MM and speed < DROP_MM_S
            if drops or abs(positions[disc]) > MAPLE.surface_mm:
                (shot.sunk if drops else shot.ditched).append(disc)
                del moving[disc], positions[disc]
        shot.seconds += STEP_S
    shot.resting = positions
    return shot


def _collide(
    disc: SimulatedDisc,
    positions: dict[SimulatedDisc, complex],
    moving: dict[SimulatedDisc, complex],
    shot: SimulatedShot,
) -> None:
    """Bounce `disc` off any peg or disc that it touches, updating the velocities in `moving`."""
    at = positions[disc]
    if abs(abs(at) - INNER_MM) < RADIUS_MM + PEG_RADIUS_MM:
        for peg in PEGS:
            if abs(peg - at) < RADIUS_MM + PEG_RADIUS_MM:
                moving[disc] -= (1 + PEG_BOUNCE) * _approach_velocity(moving[disc], peg - at)
    for other, there in positions.items():
        gap_mm = abs(there - at) - 2 * RADIUS_MM
        if other.side != disc.side:
            shot.nearest_miss_mm = min(shot.nearest_miss_mm, gap_mm)
        if gap_mm < 0 and other is not disc:
            push = (1 + DISC_BOUNCE) / 2 * _approach_velocity(moving[disc] - moving.get(other, 0), there - at)
            if push:
                moving[disc] -= push
                moving[other] = moving.get(other, 0) + push


def _approach_velocity(velocity: complex, towards: complex) -> complex:
    """The component of `velocity` in the direction `towards`; zero when it heads away."""
    return max((velocity / towards).real, 0) * towards


def is_clear(start: complex, end: complex, discs: Iterable[complex]) -> bool:
    """Whether a disc can go straight from `start` to `end` without touching a peg or any of `discs`."""

    def distance_mm(at: complex) -> float:
        share = min(max(((at - start) / (end - start)).real, 0), 1) if end != start else 0
        return abs(at - start - share * (end - start))

    return all(distance_mm(at) > 2 * RADIUS_MM for at in discs) and all(
        distance_mm(peg) > RADIUS_MM + PEG_RADIUS_MM for peg in PEGS
    )


def _stays(shot: SimulatedShot) -> bool:
    return shot.valid and shot.shooter in shot.after and not shot.sunk and not shot.to_lift


def _stops_behind_hole(shot: SimulatedShot) -> bool:
    """The disc stops just past the hole, where the other player can knock it straight in."""
    beyond = shot.after.get(shot.shooter, 0) * (1 if shot.shooter.side == 0 else -1)
    return _stays(shot) and 45 < beyond.real < 75 and abs(beyond.imag) < 14


SHOT_KINDS: dict[str, Callable[[SimulatedShot], bool]] = {
    "stay": lambda shot: _stays(shot) and not shot.ditched,  # a draw to the 15, or a nudge
    "takeout": lambda shot: _stays(shot) and any(disc in shot.ditched for disc in shot.struck),
    "peel": lambda shot: shot.valid and not shot.resting and not shot.sunk,  # leaves the board bare
    "roll-off": lambda shot: bool(shot.removed) and shot.shooter in shot.ditched and not shot.sunk,
    "miss": lambda shot: shot.ditched == [shot.shooter] and len(shot.paths) == 1,  # a foul into the ditch
    "edge": lambda shot: shot.valid and bool(shot.to_lift) and not shot.sunk,  # one ends on the outer line
    "twenty": lambda shot: shot.valid and shot.sunk == [shot.shooter],
    "foul": lambda shot: not shot.valid and shot.to_lift == [shot.shooter] and len(shot.paths) == 1,
    "double-foul": lambda shot: not shot.valid and len(shot.to_lift) == 2,  # it moves a disc of its own side
    "foul-twenty": lambda shot: not shot.valid and shot.sunk == [shot.shooter] and len(shot.paths) == 1,
    "tee-up": _stops_behind_hole,
    "gift": lambda shot: any(disc in shot.sunk for disc in shot.struck),  # a 20 for the opponent
}


def find_shot(
    before: Mapping[SimulatedDisc, complex],
    shooter: SimulatedDisc,
    seat: complex,
    kind: str,
    rng: Random,
    tries: int = TRIES,
) -> SimulatedShot | None:
    """A shot that satisfies `SHOT_KINDS[kind]`, from the quadrant in the direction `seat`; or else None.

    The kind "any" is drawn at random, at odds like those of club play.
    """
    if kind == "any":
        odds = FACING_ODDS if any(disc.side != shooter.side for disc in before) else OPEN_ODDS
        kinds = sorted(odds, key=lambda kind: rng.expovariate(odds[kind]))  # a weighted shuffle
        shots = (find_shot(before, shooter, seat, kind, rng, TRIES_OF_A_RANDOM_KIND) for kind in kinds)
        return next(filter(None, shots), None)
    targets = [at for disc, at in before.items() if (disc.side == shooter.side) == (kind == "double-foul")]
    for _ in range(tries):
        start = seat * cmath.rect(OUTER_MM, rng.uniform(-QUADRANT_RAD, QUADRANT_RAD))
        if any(abs(at - start) < 3 * RADIUS_MM for at in before.values()):
            continue
        aim, spare_mm = _aim(kind, targets, rng)
        speed = math.sqrt(2 * FRICTION_MM_S2 * (abs(aim - start) + spare_mm))
        shot = slide(before, shooter, start, (aim - start) / abs(aim - start) * speed)
        if SHOT_KINDS[kind](shot) and shot.is_unambiguous:
            return shot
    return None


def _aim(kind: str, targets: list[complex], rng: Random) -> tuple[complex, float]:
    """A point to aim at, and how many millimetres past it the disc would slide if it hit nothing."""
    scatter = cmath.rect(rng.random(), rng.uniform(0, math.tau))
    if kind == "foul-twenty" or (kind == "twenty" and not targets):
        return 4 * scatter, rng.uniform(0, 30)
    if kind == "miss":
        return 190 * scatter, rng.uniform(500, 1200)
    if kind == "foul" or not targets:
        return (190 if kind == "foul" else 80) * scatter, 0.0
    hard = kind in ("takeout", "peel", "edge", "roll-off")
    spare_mm = rng.uniform(300, 1500) if hard else rng.uniform(40, 300)
    return rng.choice(targets) + 1.7 * RADIUS_MM * scatter, spare_mm
