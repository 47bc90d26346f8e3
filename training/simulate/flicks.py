"""Slide discs across a tournament board, and search for a flick that turns out as wanted.

Places are complex numbers, x + iy, in millimetres from the centre. Rulings are worked out here from the
contacts that happened, and not by the product's rules.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random

from training.render.random_scenes import peg_places_mm
from training.samples import MAPLE, TOURNAMENT_DISC

STEP_S = 0.002
FRICTION_MM_S2 = 2400.0  # a disc reaches the centre in half a second
DISC_BOUNCE, PEG_BOUNCE = 0.85, 0.6
RADIUS_MM, PEG_RADIUS_MM = TOURNAMENT_DISC.radius_mm, 4.5
PEGS = tuple(complex(x, y) for x, y in peg_places_mm(MAPLE))
DROP_MM, DROP_MM_S = 8.0, 450.0  # a disc this near the centre and this slow drops into the hole
INNER_MM, _, OUTER_MM = MAPLE.rings_mm
# What a viewer could not be sure of is never staged: a close call, a near miss or the faintest touch.
CLEAR_OF_LINE_MM, CLEAR_MISS_MM, CLEAR_HIT_MM = 5.0, 25.0, 30.0
TRIES = 1500


@dataclass(frozen=True)
class Counter:
    """One disc, as itself: `side` is 0 or 1."""

    number: int
    side: int
    word: str


@dataclass
class Flick:
    """What came of one shot. `paths` hold (seconds after the flick, place) for each disc that moved."""

    shooter: Counter
    before: Mapping[Counter, complex]
    heading: complex
    paths: dict[Counter, list[tuple[float, complex]]] = field(default_factory=lambda: defaultdict(list))
    resting: dict[Counter, complex] = field(default_factory=dict)
    ditched: list[Counter] = field(default_factory=list)
    sunk: list[Counter] = field(default_factory=list)
    nearest_miss_mm: float = math.inf  # between a moving disc of the shooter's and an opposing one
    seconds: float = 0.0

    @property
    def is_open(self) -> bool:
        return all(disc.side == self.shooter.side for disc in self.before)

    @property
    def struck(self) -> list[Counter]:
        return [disc for disc in self.paths if disc.side != self.shooter.side]

    @property
    def valid(self) -> bool:
        if not self.is_open:
            return bool(self.struck)
        return bool(self.sunk) or any(abs(self.resting.get(disc, OUTER_MM)) < INNER_MM for disc in self.paths)

    @property
    def to_lift(self) -> list[Counter]:
        """What the rules take off the surface: the discs of a foul, and any on the outer line."""
        fouled = () if self.valid else self.paths
        return [d for d, at in self.resting.items() if d in fouled or abs(at) > OUTER_MM - RADIUS_MM]

    @property
    def after(self) -> dict[Counter, complex]:
        lifted = self.to_lift
        return {disc: at for disc, at in self.resting.items() if disc not in lifted}

    @property
    def is_plain_to_see(self) -> bool:
        for disc, path in self.paths.items():
            if abs(path[-1][1] - path[0][1]) < CLEAR_HIT_MM:
                return False
            if disc in self.resting and not _lies_clear(abs(self.resting[disc])):
                return False
        return len(self.sunk) < 2 and (bool(self.struck) or self.nearest_miss_mm > CLEAR_MISS_MM)


def _lies_clear(distance_mm: float) -> bool:
    if abs(distance_mm - OUTER_MM) < RADIUS_MM - CLEAR_OF_LINE_MM:
        return True  # plainly on the outer line
    rims_mm = (MAPLE.hole_radius_mm, *MAPLE.rings_mm)
    return all(abs(distance_mm - rim_mm) > RADIUS_MM + CLEAR_OF_LINE_MM for rim_mm in rims_mm) and (
        distance_mm > MAPLE.hole_radius_mm
    )


def slide(before: Mapping[Counter, complex], shooter: Counter, start: complex, velocity: complex) -> Flick:
    """Follow a flick from `start`, at `velocity` in mm/s, until everything has stopped."""
    flick = Flick(shooter, before, velocity / abs(velocity))
    places, moving = {**before, shooter: start}, {shooter: velocity}
    while moving:
        for disc in list(moving):
            flick.paths[disc].append((flick.seconds, places[disc]))
            speed = abs(moving[disc])
            if speed <= FRICTION_MM_S2 * STEP_S:
                del moving[disc]
                continue
            moving[disc] *= 1 - FRICTION_MM_S2 * STEP_S / speed
            places[disc] += moving[disc] * STEP_S
            _collide(disc, places, moving, flick)
            drops = abs(places[disc]) < DROP_MM and speed < DROP_MM_S
            if drops or abs(places[disc]) > MAPLE.surface_mm:
                (flick.sunk if drops else flick.ditched).append(disc)
                del moving[disc], places[disc]
        flick.seconds += STEP_S
    flick.resting = places
    return flick


def _collide(
    disc: Counter, places: dict[Counter, complex], moving: dict[Counter, complex], flick: Flick
) -> None:
    at = places[disc]
    if abs(abs(at) - INNER_MM) < RADIUS_MM + PEG_RADIUS_MM:
        for peg in PEGS:
            if abs(peg - at) < RADIUS_MM + PEG_RADIUS_MM:
                moving[disc] -= (1 + PEG_BOUNCE) * _closing(moving[disc], peg - at)
    for other, there in places.items():
        gap_mm = abs(there - at) - 2 * RADIUS_MM
        if other.side != disc.side:
            flick.nearest_miss_mm = min(flick.nearest_miss_mm, gap_mm)
        if gap_mm < 0 and other is not disc:
            push = (1 + DISC_BOUNCE) / 2 * _closing(moving[disc] - moving.get(other, 0), there - at)
            if push:
                moving[disc] -= push
                moving[other] = moving.get(other, 0) + push


def _closing(velocity: complex, towards: complex) -> complex:
    """The part of `velocity` that heads in the direction `towards`; nothing when it heads away."""
    return max((velocity / towards).real, 0) * towards


def _stays(flick: Flick) -> bool:
    return flick.valid and flick.shooter in flick.after and not flick.sunk and not flick.to_lift


def _tees_up(flick: Flick) -> bool:
    """The disc stops just past the hole, where the other player can knock it straight in."""
    beyond = flick.after.get(flick.shooter, 0) * (1 if flick.shooter.side == 0 else -1)
    return _stays(flick) and 45 < beyond.real < 75 and abs(beyond.imag) < 14


WANTS: dict[str, Callable[[Flick], bool]] = {
    "stay": lambda flick: _stays(flick) and not flick.ditched,  # a draw to the 15, or a nudge
    "takeout": lambda flick: _stays(flick) and any(disc in flick.ditched for disc in flick.struck),
    "peel": lambda flick: flick.valid and not flick.resting and not flick.sunk,  # leaves the board bare
    "edge": lambda flick: (
        flick.valid and bool(flick.to_lift) and not flick.sunk
    ),  # one ends on the outer line
    "twenty": lambda flick: flick.valid and flick.sunk == [flick.shooter],
    "foul": lambda flick: not flick.valid and flick.to_lift == [flick.shooter] and len(flick.paths) == 1,
    "foul-twenty": lambda flick: not flick.valid and flick.sunk == [flick.shooter] and len(flick.paths) == 1,
    "tee-up": _tees_up,
    "gift": lambda flick: any(disc in flick.sunk for disc in flick.struck),  # a 20 for the opponent
}


def seat_of(side: int) -> complex:
    """The direction in which a side sits: the first on the left, the second on the right."""
    return -1 if side == 0 else 1


def find_flick(before: Mapping[Counter, complex], shooter: Counter, want: str, rng: Random) -> Flick | None:
    """A flick from the shooter's quadrant that turns out as `WANTS[want]`; None when none is found."""
    targets = [at for disc, at in before.items() if disc.side != shooter.side]
    for _ in range(TRIES):
        start = seat_of(shooter.side) * cmath.rect(OUTER_MM, rng.uniform(-0.7, 0.7))
        if any(abs(at - start) < 3 * RADIUS_MM for at in before.values()):
            continue
        aim, spare_mm = _aim(want, targets, rng)
        speed = math.sqrt(2 * FRICTION_MM_S2 * (abs(aim - start) + spare_mm))
        flick = slide(before, shooter, start, (aim - start) / abs(aim - start) * speed)
        if WANTS[want](flick) and flick.is_plain_to_see:
            return flick
    return None


def _aim(want: str, targets: list[complex], rng: Random) -> tuple[complex, float]:
    """A place to shoot at, and how far past it the disc would slide if it met nothing."""
    scatter = cmath.rect(rng.random(), rng.uniform(0, math.tau))
    if want == "foul-twenty" or (want == "twenty" and not targets):
        return 4 * scatter, rng.uniform(0, 30)
    if want == "foul" or not targets:
        return (190 if want == "foul" else 80) * scatter, 0.0
    hard = want in ("takeout", "peel", "edge")
    spare_mm = rng.uniform(300, 1500) if hard else rng.uniform(40, 300)
    return rng.choice(targets) + 1.7 * RADIUS_MM * scatter, spare_mm
