"""The ways in which players count a finished round. Each returns whether the position allowed it."""

import cmath
import math
from collections.abc import Callable, Sequence

from training.samples import MAPLE
from training.simulate.hands import FINGER_MM, PlayerHand
from training.simulate.physics import FRICTION_MM_S2, RADIUS_MM, SimulatedDisc, SimulatedShot, is_clear, slide
from training.simulate.play import Play

PUSHES_TRIED = 30
SLOW_LIFT_PAUSE_S = 2.0
ROW_MM, ROW_STEP_RAD = 255.0, 0.13  # discs slid together lie in the 5 zone, just touching


def push_off(play: Play, hands: Sequence[PlayerHand]) -> bool:
    """Discs are pushed towards the ditch one at a time, those that cancel first, and slide on freely."""
    had_discs = bool(play.board)
    while play.board:
        for disc in play.cancelling_pair() or [play.rng.choice(list(play.board))]:
            if disc in play.board:  # or else the first of the pair knocked it off
                _push(play, hands[play.nearest_seat(play.board[disc])], disc)
        play.wait(play.rng.choice([0.1, 0.4, 1.5]) * play.rng.random())
    return had_discs


def _push(play: Play, hand: PlayerHand, disc: SimulatedDisc) -> None:
    at, slid = play.board[disc], _find_push(play, hand.outward, disc)
    if slid is None or len(slid.paths[disc]) < 2:  # hemmed in by pegs and discs
        _lift_off(play, hand, disc)
        return
    behind = -slid.heading * (RADIUS_MM + FINGER_MM)
    hand.move(at + behind, 35, "pointing")
    hand.move(at + behind, FINGER_MM, "pointing", 0.1)
    play.wait_until(hand.free_s)
    (_, release), (step_s, ahead) = slid.paths[disc][:2]
    push_s = 2 * abs(release - at) * step_s / abs(ahead - release)  # speeding up evenly from rest
    for share in (0, 0.25, 0.5, 0.75, 1):
        place = at + (release - at) * share**2
        play.discs[disc].add(play.now_s + share * push_s, place)
        hand.pass_through(play.now_s + share * push_s, place + behind, FINGER_MM)
    play.wait(push_s)
    hand.move(release, 30, "pointing", 0.12)
    play.slide(slid)


def _find_push(play: Play, outward: complex, disc: SimulatedDisc) -> SimulatedShot | None:
    """The disc's free slide into the ditch, from where the finger leaves it. It may glance off others."""
    rng, at = play.rng, play.board[disc]
    others = {other: there for other, there in play.board.items() if other != disc}
    for _ in range(PUSHES_TRIED):
        heading = cmath.rect(1, cmath.phase(rng.choice([at, at, outward])) + rng.gauss(0, 0.6))
        along_mm, across_mm = (at / heading).real, (at / heading).imag
        to_edge_mm = math.sqrt(MAPLE.surface_mm**2 - across_mm**2) - along_mm
        release = at + heading * min(rng.uniform(20, 90), to_edge_mm / 2)
        if is_clear(at, release, others.values()):
            speed = math.sqrt(2 * FRICTION_MM_S2 * (to_edge_mm + rng.uniform(0, 200)))
            slid = slide(others, disc, release, heading * speed)
            if disc in slid.ditched and not slid.sunk:
                return slid
    return None


def _lift_off(play: Play, hand: PlayerHand, disc: SimulatedDisc) -> None:
    hand.grip(disc)
    play.wait_until(hand.free_s)
    hand.drop_in_ditch(disc)
    del play.board[disc]


def lift_pairs(play: Play, hands: Sequence[PlayerHand]) -> bool:
    """Discs that cancel are lifted off, a pair at a time."""
    had_pair = bool(play.cancelling_pair())
    while pair := play.cancelling_pair():
        for disc in pair:
            _lift_off(play, hands[play.nearest_seat(play.board[disc])], disc)
        play.wait(play.rng.uniform(0.5, 1.6))
    return had_pair


def slide_together(play: Play, hands: Sequence[PlayerHand]) -> bool:
    """A player of each side draws its discs into a row, lifting any that have no clear way."""
    for side, hand in enumerate(hands[:2]):
        row = [hand.outward * cmath.rect(ROW_MM, ROW_STEP_RAD * step) for step in range(-6, 12)]
        row.sort(key=lambda place: -(place / hand.outward).real)
        for disc in [disc for disc in play.board if disc.side == side]:
            at = play.board.pop(disc)
            place = next((place for place in row if is_clear(place, place, play.board.values())), at)
            hand.grip(disc)
            (hand.drag if is_clear(at, place, play.board.values()) else hand.carry)(disc, place, 0.0)
            play.board[disc] = place
        play.wait_until(hand.free_s + play.rng.uniform(0.2, 1.2))
        hand.rest_on_rim()
    return bool(play.board)


def lift_slowly(play: Play, hands: Sequence[PlayerHand]) -> bool:
    """Every disc is lifted off, with a pause after each."""
    discs = list(play.board)
    for disc in discs:
        _lift_off(play, hands[play.nearest_seat(play.board[disc])], disc)
        play.wait(SLOW_LIFT_PAUSE_S)
    return bool(discs)


WAYS_TO_COUNT: dict[str, Callable[[Play, Sequence[PlayerHand]], bool]] = {
    "pushed_off": push_off,
    "pairs_lifted_off": lift_pairs,
    "slid_together": slide_together,
    "slow_clearing": lift_slowly,
}
