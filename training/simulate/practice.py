"""One player shooting at an open 20, with the habits of practice, on a random board."""

import cmath
import math
from dataclasses import dataclass
from random import Random

from training.samples import MAPLE
from training.simulate.appearance import COLOUR_PAIRS, random_appearance
from training.simulate.cameras import random_camera, usual_size_px
from training.simulate.edit import Edit
from training.simulate.footage import Footage
from training.simulate.hands import PlayerHand
from training.simulate.keyframes import Keyframes
from training.simulate.physics import (
    FRICTION_MM_S2,
    OUTER_MM,
    QUADRANT_RAD,
    RADIUS_MM,
    SimulatedDisc,
    SimulatedShot,
    is_clear,
    slide,
)
from training.simulate.play import SINGLES, Play
from training.simulate.recording import Recording
from training.simulate.troubles import MAIN, SEEDS

CAMERAS = ("above", "side")  # in rotation, by seed
LEFT_LYING = (0, 3, 0, 5, 2)  # the most misses that stay on the board, in rotation
DISCS = 8
AIM_ERROR_MM = (4.0, 10.0)  # the spread across the line of the best player and of the worst
LENGTH_ERRORS = 4.0  # the spread along it is this many times that
WILD_SHARE, WILD_ERROR_MM, WILD_SPARE_MM = 0.15, 40.0, (250.0, 1000.0)  # shots that are far too hard
LOOKING_SHARE = 0.8  # of the lanes that a disc blocks are passed over, and all that a peg does
CLOSING_S = 2.0


@dataclass(frozen=True)
class TruePracticeShot:
    """When a disc was flicked, whether the shot sank one, and how far from the centre it stopped."""

    time_s: float
    is_twenty: bool
    distance_mm: float | None  # None in the hole or the ditch


class _Player:
    """The first seat's player, who clears the board once more than `left_lying` discs are on it."""

    def __init__(self, play: Play, left_lying: int, is_mixed: bool) -> None:
        self._play, self._rng, self._left_lying = play, play.rng, left_lying
        self._hand = PlayerHand(play, 0)
        PlayerHand(play, 1)  # someone looks on
        self._error_mm = self._rng.uniform(*AIM_ERROR_MM)
        self._reuse_odds = self._rng.choice(
            [0.1, 0.9]
        )  # of taking a disc from the board straight to the line
        self._held: SimulatedDisc | None = None
        for number in range(DISCS):
            disc = play.new_disc(number * is_mixed)
            place = play.ditch_place(disc, self._hand.outward * cmath.rect(1, -0.7))
            play.discs[disc] = Keyframes([0.0], [(place, -MAPLE.ditch_depth_mm)])
        play.wait(1.5)

    def take_shot(self) -> TruePracticeShot:
        """Place a disc, flick it, and lift off what must not stay."""
        play, rng, hand = self._play, self._rng, self._hand
        shot = self._plan(self._held or self._fetch())
        at, z_mm = play.discs[shot.shooter].positions[-1]
        if z_mm == 0 and is_clear(at, shot.start, play.board.values()) and rng.random() < 0.5:
            hand.drag(shot.shooter, shot.start)  # it slides back under a finger
        hand.place_on_line(shot, rng.choice([0, 0, 0, 1, 2]))
        hand.aim(shot, hand.free_s + 0.35 + 1.5 * rng.random() ** 3)
        play.wait_until(hand.free_s)
        flick_s, rest = play.now_s, shot.resting.get(shot.shooter)
        hand.flick(shot)
        play.slide(shot)
        self._clear(shot)
        return TruePracticeShot(flick_s, bool(shot.sunk), None if rest is None else abs(rest))

    def _fetch(self) -> SimulatedDisc:
        """Grip a disc in the ditch: mostly the nearest, and now and then one that went across."""
        play, hand = self._play, self._hand
        nearest_first = sorted(play.ditch, key=lambda disc: abs(play.ditch[disc] - hand.outward * OUTER_MM))
        disc = nearest_first[-1] if self._rng.random() < 0.25 else self._rng.choice(nearest_first[:3])
        hand.grip(disc)
        del play.ditch[disc]
        return disc

    def _plan(self, disc: SimulatedDisc) -> SimulatedShot:
        """A try at the hole. The physics has no lip, so one that stops over the hole is tried again."""
        rng, board = self._rng, self._play.board
        while True:
            start = self._hand.outward * cmath.rect(OUTER_MM, rng.uniform(-QUADRANT_RAD, QUADRANT_RAD))
            is_wild = rng.random() < WILD_SHARE
            aim = start / OUTER_MM * 1j * rng.gauss(0, WILD_ERROR_MM if is_wild else self._error_mm)
            spare_mm = (
                rng.uniform(*WILD_SPARE_MM) if is_wild else rng.gauss(15, LENGTH_ERRORS * self._error_mm)
            )
            speed = math.sqrt(2 * FRICTION_MM_S2 * max(OUTER_MM + spare_mm, RADIUS_MM))
            in_the_way = board.values() if rng.random() < LOOKING_SHARE else ()
            is_crowded = any(abs(at - start) < 3 * RADIUS_MM for at in board.values())
            if is_crowded or not is_clear(start, 0, in_the_way):
                continue
            shot = slide(board, disc, start, (aim - start) / abs(aim - start) * speed)
            if len(shot.sunk) < 2 and all(abs(at) > MAPLE.hole_radius_mm for at in shot.resting.values()):
                return shot

    def _clear(self, shot: SimulatedShot) -> None:
        """Lift a 20 out, and the misses if there are too many. The last may stay in the fingers."""
        play, rng, hand = self._play, self._rng, self._hand
        self._held, lifted = None, [*shot.sunk]
        hand.hold(play.now_s + 0.1 + 1.5 * rng.random() ** 2 - hand.free_s)
        is_crowded = len(play.board) > self._left_lying
        is_swept = is_crowded and len(play.board) > 1 and rng.random() < 0.7
        lifted += play.board if is_crowded and not is_swept else []
        for disc in lifted:
            hand.grip(disc)
            play.board.pop(disc, None)
            if disc == lifted[-1] and not is_swept and rng.random() < self._reuse_odds:
                self._held = disc
            else:
                hand.drop_in_ditch(disc)
        if is_swept:
            play.wait_until(hand.free_s)
            play.wait(play.rake(0, [*play.board]))
            play.board = {}
        if not self._held and rng.random() < 0.1:
            hand.hover()


def practice(seed: int, shots: int) -> tuple[Footage, list[TruePracticeShot]]:
    """A practice and its true shots. The seed decides the board, the discs, the camera and the habits."""
    rng, kind = Random(f"practice {seed} filming"), CAMERAS[seed % len(CAMERAS)]
    first, second = rng.choice(COLOUR_PAIRS)[:: rng.choice([1, -1])]
    play = Play(f"practice {seed}", SINGLES, (first, second))
    player = _Player(play, LEFT_LYING[seed % len(LEFT_LYING)], is_mixed=rng.random() < 0.5)
    truth = [player.take_shot() for _ in range(shots)]
    play.wait_until(play.hands[0].times_s[-1] + CLOSING_S)
    appearance = random_appearance(rng.randrange(SEEDS), play.colour_words, len(SINGLES))
    camera = random_camera(kind, SINGLES, usual_size_px(kind), rng)
    return Footage(Recording(play, appearance, {MAIN: camera}, Edit(MAIN), usual_size_px(kind))), truth
