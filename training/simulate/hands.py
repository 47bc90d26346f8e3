"""The movements of one player's hand. Each waits for the play's time and for the movement before it."""

import cmath
from collections.abc import Sequence

from training.samples import MAPLE, TOURNAMENT_DISC
from training.simulate.keyframes import Pose
from training.simulate.physics import (
    OUTER_MM,
    QUADRANT_RAD,
    RADIUS_MM,
    SimulatedDisc,
    SimulatedShot,
    is_clear,
)
from training.simulate.play import RIM_MM, Play

FINGER_MM = 8.0  # a fingertip's radius, and so its height when it touches the surface
ON_DISC_MM = TOURNAMENT_DISC.height_mm + FINGER_MM / 2  # its height above the base of a disc that it holds
LEAST_MOVE_S, HAND_MM_S = 0.16, 1100.0  # a movement takes this long, plus its length at this speed
CARRY_HEIGHT_MM = 30.0  # clear of the pegs


class PlayerHand:
    """The hand of the player in `seat`, who has a speed and a way of holding a disc of their own."""

    def __init__(self, play: Play, seat: int) -> None:
        self._play, self._rng, self._keyframes = play, play.rng, play.hands[seat]
        self.outward = play.seats[seat]
        self._slowness = self._rng.uniform(0.85, 1.2)
        self._grip_mm = self._rng.uniform(-4, 14)  # how far behind a disc's centre the fingertip holds it
        self._keyframes.handedness = self._rng.choice([1, 1, 1, -1])
        self._keyframes.positions[0] = self._rim_place()

    @property
    def free_s(self) -> float:
        """When the next movement can start."""
        return max(self._play.now_s, self._keyframes.times_s[-1])

    def hold(self, seconds: float) -> None:
        self._keyframes.add(self.free_s + max(seconds, 0), *self._keyframes.positions[-1])

    def move(self, place: complex, z_mm: float, pose: Pose, seconds: float | None = None) -> None:
        """Take the fingertip to this place, at the hand's own speed unless `seconds` is given."""
        if pose != self._keyframes.poses[-1][1]:
            self._keyframes.poses.append((self.free_s, pose))
        distance_mm = abs(place - self._keyframes.positions[-1][0])
        seconds = seconds or (LEAST_MOVE_S + distance_mm / HAND_MM_S) * self._slowness
        self._keyframes.move(self.free_s, seconds, place, z_mm)

    def pass_through(self, time_s: float, place: complex, z_mm: float) -> None:
        """Be at this place at this time, without slowing down."""
        self._keyframes.add(time_s, place, z_mm)

    def _rim_place(self) -> tuple[complex, float]:
        angle = -self._keyframes.handedness * self._rng.uniform(0, 0.45)
        place = self.outward * cmath.rect(RIM_MM + self._rng.uniform(-40, 5), angle)
        return place, MAPLE.rim_height_mm + FINGER_MM

    def rest_on_rim(self) -> None:
        self.move(*self._rim_place(), "flat")

    # Holding a disc

    def grip(self, disc: SimulatedDisc) -> None:
        """Reach over to a disc, and close the fingers on it."""
        at, z_mm = self._play.discs[disc].positions[-1]
        self.move(at + self.outward * self._grip_mm, max(z_mm, 0) + CARRY_HEIGHT_MM, "pinching")
        self.move(at + self.outward * self._grip_mm, z_mm + ON_DISC_MM, "pinching", 0.1)

    def drag(
        self, disc: SimulatedDisc, place: complex, z_mm: float = 0.0, seconds: float | None = None
    ) -> None:
        """Move the disc in the fingers straight to this place."""
        start_s = self.free_s
        self.move(place + self.outward * self._grip_mm, z_mm + ON_DISC_MM, "pinching", seconds)
        self._play.discs[disc].move(start_s, self.free_s - start_s, place, z_mm)

    def carry(self, disc: SimulatedDisc, place: complex, z_mm: float) -> None:
        """Lift the disc in the fingers, and put it down at this place."""
        at, from_z_mm = self._play.discs[disc].positions[-1]
        self.drag(disc, at, max(from_z_mm, CARRY_HEIGHT_MM), 0.1)
        self.drag(disc, place, max(z_mm, CARRY_HEIGHT_MM / 2))
        self.drag(disc, place, z_mm, 0.08)

    def drop_in_ditch(self, disc: SimulatedDisc) -> None:
        """Carry the disc in the fingers to the ditch in front of the seat."""
        near = self._play.discs[disc].positions[-1][0] + self.outward * 400
        self.carry(disc, self._play.ditch_place(disc, near), -MAPLE.ditch_depth_mm)

    # Shooting

    def place_on_line(self, shot: SimulatedShot, shifts: int) -> None:
        """Put the disc in the fingers on the line, and shift it along so many times to the shot's start."""
        places = [shot.start]
        for _ in range(shifts):
            angle = cmath.phase(places[-1] / self.outward) + self._rng.uniform(-0.35, 0.35)
            place = self.outward * cmath.rect(OUTER_MM, min(max(angle, -QUADRANT_RAD), QUADRANT_RAD))
            places.append(place if is_clear(places[-1], place, shot.before.values()) else places[-1])
        self.carry(shot.shooter, places.pop(), 0.0)
        while places:
            if self._rng.random() < 0.35:  # lets go, looks, and thinks better of it
                self._cock(self._play.discs[shot.shooter].positions[-1][0], shot.heading, 35)
                self.hold(self._rng.uniform(0.3, 1.0))
                self.grip(shot.shooter)
            self.hold(self._rng.uniform(0.05, 0.3))
            self.drag(shot.shooter, places.pop(), seconds=self._rng.uniform(0.25, 0.6))

    def _cock(self, disc_at: complex, heading: complex, gap_mm: float) -> None:
        self.move(disc_at - heading * (RADIUS_MM + FINGER_MM + gap_mm), FINGER_MM, "cocked")

    def aim(self, shot: SimulatedShot, until_s: float) -> None:
        """Hold a cocked finger behind the disc until then, drawing it back now and again."""
        self._cock(shot.start, shot.heading, 2)
        while until_s - self.free_s > 1.6:
            self.hold(self._rng.uniform(0.4, 1.1))
            self._cock(shot.start, shot.heading, self._rng.uniform(4, 16))
            self._cock(shot.start, shot.heading, 2)
        self.hold(until_s - self.free_s)

    def flick(self, shot: SimulatedShot) -> None:
        """Strike the disc, follow through, and go back to the rim."""
        self.move(shot.start + shot.heading * 8, 12, "pointing", 0.06)
        ahead = shot.start + shot.heading * self._rng.uniform(12, 100)
        self.move(ahead, self._rng.uniform(20, 70), "pointing", 0.25)
        self.hold(self._rng.choice([0, 0.2, 0.9]) * self._rng.random())
        self.rest_on_rim()

    # Thinking

    def over_surface(self, nearest_mm: float, farthest_mm: float) -> complex:
        """A random place in front of the seat, between these distances from the hole."""
        return self.outward * cmath.rect(
            self._rng.uniform(nearest_mm, farthest_mm), self._rng.uniform(-QUADRANT_RAD, QUADRANT_RAD)
        )

    def hover(self) -> None:
        """Drift about above the board for a few seconds."""
        self.move(self.over_surface(80, 260), self._rng.uniform(50, 120), "flat")
        for _ in range(self._rng.randint(1, 3)):
            place = self._keyframes.positions[-1][0] + cmath.rect(50, self._rng.uniform(0, cmath.tau))
            self.move(place, self._rng.uniform(50, 120), "flat", self._rng.uniform(0.5, 1.1))

    def point_at(self, places: Sequence[complex]) -> None:
        """Point at each place in turn, from just above it."""
        for at in places:
            self.move(at + self.outward * self._rng.uniform(5, 45), self._rng.uniform(28, 55), "pointing")
            self.hold(self._rng.uniform(0.2, 0.8))
