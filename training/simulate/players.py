"""Play rounds as people do: at an uneven pace, with hands that stay at the board and overlap in time."""

import cmath
from dataclasses import dataclass

from training.samples import MAPLE, TOURNAMENT_DISC
from training.simulate.counting import WAYS_TO_COUNT
from training.simulate.hands import ON_DISC_MM, PlayerHand
from training.simulate.keyframes import Keyframes
from training.simulate.physics import SimulatedDisc, SimulatedShot
from training.simulate.play import RIM_MM, TABLETOP_MM, Play, PlayedRound, PlayedShot

HABITS = {
    "long_rest": "Before a shot, its player leans a forearm over the board for 5 to 15 s",
    "resting_through_a_shot": "The next player's hand lies over the surface's edge for 5 to 15 s",
    "lingering_arms": "The next player's hand hides a disc during a shot, and again after the last",
    "hovering": "A hand drifts above the board",
    "pointing": "A player points at discs",
    "shifting": "The disc is shifted along the line two to four times",
    "long_aim": "The finger waits behind the disc for 2 to 6 s",
    "late_lift": "Each 20 lies in the hole for 2.5 to 6 s, while the next player gets ready",
    "quick_restart": "The round starts as soon as the board is bare, with discs taken from where they lie",
}
REST_S = (5.0, 15.0)
LINGER_S, LONG_PAUSE_S = 3.0, 5.0
PALM_MM = 110.0  # behind the fingertip
LEAST_GAP_S = 1.3  # from the end of one shot to the flick of the next
BESIDE_MM, STACK_STEP_RAD, STACK_DISCS = 445.0, 0.09, 3  # stacks on the tabletop
CLEAR_OF_HAND_MM = 90.0  # a resting hand is put where no disc will pass this near


@dataclass(frozen=True)
class RoundPlan:
    """What a round is to contain. One with too few `shots` for the discs is conceded."""

    shots: int
    opening: str = ""  # the first shots, as keys of `physics.SHOT_KINDS`; the rest are random
    habits: tuple[str, ...] = ()  # keys of `HABITS`; one that is listed twice happens twice
    counting: str | None = None  # a key of `WAYS_TO_COUNT`; with none, the board is just swept
    pause_before_turn: int | None = None  # counted from 0: nothing happens for `LONG_PAUSE_S` before it
    colour_words: tuple[str, str] | None = None  # of new discs, from this round on


@dataclass(frozen=True)
class Practice:
    """Shots that are no round. Each seat in turn plays its keys of `physics.SHOT_KINDS` in a row."""

    kinds_by_seat: tuple[str, ...]


class Players:
    """The people of `play`, who have `discs` each. `pace` multiplies their pauses."""

    def __init__(self, play: Play, discs: int, pace: float) -> None:
        self._play, self._rng, self._discs, self._pace = play, play.rng, discs, pace
        self._hands = [PlayerHand(play, seat) for seat in range(len(play.seats))]
        self._spares_in_ditch, self._twenties_on_rim = self._rng.random() < 0.4, self._rng.random() < 0.5
        self._spares: list[SimulatedDisc] = []  # yet to be shot
        self._twenties: list[SimulatedDisc] = []  # set aside
        self._settled_s = 0.0  # when the last shot's dead discs are all put down
        self._has_played = False
        self._lay_out_spares(at_once=True)
        play.wait(0.8)

    def play_round(self, plan: RoundPlan) -> None:
        """Play a round, count it and clear the board."""
        play = self._play
        play.colour_words = plan.colour_words or play.colour_words
        played, is_quick = PlayedRound(play.colour_words), self._has_played and "quick_restart" in plan.habits
        if is_quick:
            self._spares = [*play.ditch, *play.beside]
        elif self._has_played:
            self._gather()
        kinds = (plan.opening.split() + ["any"] * plan.shots)[: plan.shots]
        turns = play.plan_round(kinds)
        habit_turns = [(habit, self._rng.randrange(1, plan.shots)) for habit in plan.habits]
        for turn, (seat, shot) in enumerate(turns):
            habits = {habit for habit, at_turn in habit_turns if at_turn == turn}
            play.wait(LONG_PAUSE_S if turn == plan.pause_before_turn else 0)
            played.shots.append(self._take_turn(seat, shot, habits, is_late="late_lift" in plan.habits))
        if "lingering_arms" in plan.habits:
            self._cover_a_disc(self._hands[0])
        happened = {
            "quick_restart": is_quick,
            "late_lift": "late_lift" in plan.habits and any(shot.sunk for _, shot in turns),
            "opening_twenties": all(shot.sunk for _, shot in turns[:2]),
            "conceded": plan.shots < self._discs * len(play.seats),
        }
        played.troubles += [
            name for name, did in (dict.fromkeys(plan.habits, True) | happened).items() if did
        ]
        self._wait_for_hands()
        self._pause(0.6, 1.8)
        if plan.counting and WAYS_TO_COUNT[plan.counting](play, self._hands):
            played.troubles.append(plan.counting)
        self._clear()
        play.rounds.append(played)

    def practise(self, practice: Practice) -> None:
        """Shoot out of turn, and clear the board. No round is recorded."""
        if self._has_played:
            self._gather()
        for seat, kinds in enumerate(practice.kinds_by_seat):
            for shot in self._play.plan_shots([(seat, kind) for kind in kinds.split()]):
                self._take_turn(seat, shot, set(), is_late=False)
        self._wait_for_hands()
        self._pause(0.6, 1.8)
        self._clear()

    def _clear(self) -> None:
        self._wait_for_hands()
        self._play.sweep()
        for hand in self._hands:
            hand.rest_on_rim()
        self._has_played = True

    def _pause(self, least_s: float, most_s: float) -> None:
        self._play.wait(least_s + (most_s - least_s) * self._rng.random() ** 2 * self._pace)

    def _wait_for_hands(self) -> None:
        self._play.wait_until(max(hand.free_s for hand in self._hands))

    # One turn

    def _take_turn(self, seat: int, shot: SimulatedShot, habits: set[str], is_late: bool) -> PlayedShot:
        self._think(seat, shot, habits)
        flick_s = self._shoot(seat, shot, habits)
        lifted_s = self._lift_dead_discs(seat, shot, is_late)
        return PlayedShot(shot, seat, flick_s, lifted_s, self._settled_s)

    def _cover_a_disc(self, hand: PlayerHand) -> None:
        """Hold the palm over the disc nearest the seat for a while, clear of any that slides."""
        nearest = min(self._play.board.values(), key=lambda at: abs(at - hand.outward * RIM_MM), default=0j)
        hand.move(nearest - hand.outward * PALM_MM, 45, "flat")
        hand.hold(LINGER_S)
        hand.rest_on_rim()

    def _think(self, seat: int, shot: SimulatedShot, habits: set[str]) -> None:
        play, rng, hand = self._play, self._rng, self._hands[seat]
        waiting = self._hands[(seat + 1) % len(self._hands)]
        self._pause(0.05, 1.0)
        if "pointing" in habits:
            pointer, places = rng.choice(self._hands), [*shot.before.values()] or [0j]
            pointer.point_at(rng.sample(places, min(len(places), rng.randint(1, 3))))
            play.wait_until(pointer.free_s)
            pointer.rest_on_rim()
        if "hovering" in habits:
            hand.hover()
        if "long_rest" in habits:
            hand.move(hand.over_surface(30, 200), 24, "flat")
            hand.hold(rng.uniform(*REST_S))
        play.wait_until(hand.free_s)
        if "resting_through_a_shot" in habits:
            passed = [at for path in shot.paths.values() for _, at in path[::10]]
            place = max(
                (waiting.over_surface(230, 290) for _ in range(12)),
                key=lambda place: min(CLEAR_OF_HAND_MM, *(abs(place - at) for at in passed)),
            )
            waiting.move(place, 22, "flat")
            waiting.hold(rng.uniform(*REST_S))
        elif "lingering_arms" in habits:
            self._cover_a_disc(waiting)
        elif rng.random() < 0.3:  # fidgets while the other shoots
            waiting.hold(rng.uniform(0, 1.5))
            waiting.rest_on_rim()

    def _shoot(self, seat: int, shot: SimulatedShot, habits: set[str]) -> float:
        """Take a disc, place it, aim and flick. Once the discs stop, returns the flick's time."""
        play, rng, hand = self._play, self._rng, self._hands[seat]
        self._take_spare(hand, shot.shooter)
        hand.place_on_line(shot, rng.randint(2, 4) if "shifting" in habits else int(rng.random() < 0.2))
        aim_s = rng.uniform(2, 6) if "long_aim" in habits else 0.35 + 0.9 * rng.random() ** 2 * self._pace
        hand.aim(shot, max(hand.free_s + aim_s, self._settled_s + LEAST_GAP_S))
        play.wait_until(hand.free_s)
        flick_s = play.now_s
        hand.flick(shot)
        play.slide(shot)
        return flick_s

    def _lift_dead_discs(self, seat: int, shot: SimulatedShot, is_late: bool) -> float | None:
        """Take off a sunk disc and any that the rules remove. Returns when the sunk one left the hole."""
        play, lifted_s = self._play, None
        self._settled_s = play.now_s
        for disc in (*shot.to_lift, *shot.sunk):
            at = play.discs[disc].positions[-1][0]
            hand = self._hands[
                self._rng.choice([seat, play.nearest_seat(at)] if at else [seat, seat, seat - 1])
            ]
            if hand.free_s > play.now_s + 1.5:  # it is resting
                hand = self._hands[seat]
            lies_long = is_late and disc in shot.sunk
            delay_s = self._rng.uniform(2.5, 6) if lies_long else self._rng.uniform(0.1, 0.9)
            hand.hold(play.now_s + delay_s - hand.free_s)
            hand.grip(disc)
            lifted_s = hand.free_s if disc in shot.sunk else None
            if not lies_long:
                play.wait_until(hand.free_s)
            if disc in shot.sunk and shot.valid:
                hand.carry(disc, *self._twenty_place(hand, disc))
            else:
                hand.drop_in_ditch(disc)
            play.board.pop(disc, None)
            self._settled_s = max(self._settled_s, hand.free_s)
            hand.rest_on_rim()
        return lifted_s

    # Discs off the board

    def _twenty_place(self, hand: PlayerHand, disc: SimulatedDisc) -> tuple[complex, float]:
        """Give the disc a place on top of the 20s by this hand's seat, one stack to a colour."""
        radius_mm, z_mm = (
            (RIM_MM + 6, MAPLE.rim_height_mm) if self._twenties_on_rim else (BESIDE_MM, TABLETOP_MM)
        )
        place = hand.outward * cmath.rect(radius_mm, 0.55 + STACK_STEP_RAD * disc.side)
        stacked = sum(self._play.discs[other].positions[-1][0] == place for other in self._twenties)
        self._twenties.append(disc)
        self._play.beside.append(disc)
        return place, z_mm + stacked * TOURNAMENT_DISC.height_mm

    def _take_spare(self, hand: PlayerHand, shooter: SimulatedDisc) -> None:
        """Grip a spare disc, which from then on is `shooter`: an old 20 first, or else the nearest on top."""
        play = self._play

        def order(disc: SimulatedDisc) -> tuple[bool, float, float]:
            at, z_mm = play.discs[disc].positions[-1]
            return disc not in self._twenties, abs(at - hand.outward * RIM_MM), -z_mm

        spare = min((disc for disc in self._spares if disc.side == shooter.side), key=order)
        hand.hold(play.discs[spare].times_s[-1] - hand.free_s)
        hand.grip(spare)
        play.discs[spare].gone_s = hand.free_s
        play.discs[shooter] = Keyframes([hand.free_s], play.discs[spare].positions[-1:])
        play.ditch.pop(spare, None)
        for discs in (self._spares, self._twenties, play.beside):
            if spare in discs:
                discs.remove(spare)

    def _gather(self) -> None:
        self._wait_for_hands()
        self._play.gather()
        self._spares, self._twenties = [], []
        self._lay_out_spares(at_once=False)
        self._wait_for_hands()
        self._pause(0.1, 3.0)

    def _lay_out_spares(self, at_once: bool) -> None:
        """Each player puts their discs in a row in the ditch, or in stacks on the tabletop."""
        play = self._play
        for seat, hand in enumerate(self._hands):
            for number in range(self._discs):
                disc = play.new_disc(seat)
                if self._spares_in_ditch:
                    place = play.ditch_place(disc, hand.outward * cmath.rect(1, -0.7))
                    z_mm = -MAPLE.ditch_depth_mm
                else:
                    stack, level = divmod(number, STACK_DISCS)
                    place = hand.outward * cmath.rect(BESIDE_MM, -0.5 - STACK_STEP_RAD * stack)
                    z_mm = TABLETOP_MM + level * TOURNAMENT_DISC.height_mm
                    play.beside.append(disc)
                if not at_once:
                    hand.move(place, z_mm + ON_DISC_MM, "pinching", 0.08 if number else None)
                play.discs[disc] = Keyframes([hand.free_s], [(place, z_mm)])
                self._spares.append(disc)
            if not at_once:
                hand.rest_on_rim()
