"""Games with lifelike hands and filming, from a plan or at random."""

from dataclasses import dataclass, replace
from random import Random

from training.simulate.appearance import (
    COLOUR_PAIRS,
    TOURNAMENT_STYLE,
    Appearance,
    random_appearance,
    random_people,
)
from training.simulate.cameras import CAMERA_KINDS, FIXED_CAMERAS, random_camera, usual_size_px
from training.simulate.counting import WAYS_TO_COUNT
from training.simulate.edit import Edit
from training.simulate.footage import Footage
from training.simulate.play import DOUBLES, SINGLES, Play
from training.simulate.players import Players, Practice, RoundPlan
from training.simulate.recording import Recording
from training.simulate.troubles import DISSOLVE_S, MAIN, OTHER, SEEDS, TROUBLES, Apply

CLOSING_S = 1.5  # the footage runs on for so long after the last clearing
COUNTING_S = 3.0  # footage that leaves a finished round sooner than this does not show its counting
# How many troubles each seed gets, in rotation. 52 games then deal every trouble three times.
TROUBLE_COUNTS = (2, 2, 1, 2, 2, 2, 0, 2, 2, 2, 1, 2, 2)
CAMERA_ROTATION = ("above", "side", "side", "angled", "side", "above", "side")
TWENTY_OPENINGS = ("twenty", "twenty twenty", "twenty twenty twenty", "stay peel twenty")
CROWDED_OPENING = "stay stay stay any stay stay any stay"
OPENINGS = (*TWENTY_OPENINGS, *[CROWDED_OPENING] * 7, *[""] * 12)
COUNTINGS = (None, "pushed_off", "pushed_off", "pairs_lifted_off", "slid_together")
# The chance of each habit in a round. One that is listed twice may happen twice.
HABIT_ODDS = (
    ("long_rest", 0.25),
    ("resting_through_a_shot", 0.25),
    ("hovering", 0.5),
    ("pointing", 0.6),
    ("shifting", 0.8),
    ("shifting", 0.4),
    ("long_aim", 0.7),
    ("late_lift", 0.25),
    ("quick_restart", 0.35),
)


@dataclass(frozen=True)
class GamePlan:
    """What a game is to contain. With only its rounds it is a clean game. The seed decides the rest."""

    rounds: tuple[RoundPlan | Practice, ...]
    troubles: tuple[str, ...] = ()  # keys of `TROUBLES`
    camera: str = "above"  # one of `CAMERA_KINDS`
    discs: int = 6  # for each player
    doubles: bool = False
    pace: float = 0.3  # as for `Players`
    dissolves: bool = False  # whether titles, cutaways and replays are dissolved to
    edit: Apply | None = None  # a scripted edit, made before the troubles
    hole_colour_word: str | None = None  # with a given appearance, paints the hole's floor like those discs


def record(plan: GamePlan, seed: str, appearance: Appearance | None = None) -> Recording:
    """Play and film a plan.

    Given an `appearance`, red plays black before a fixed camera. Otherwise all of those are random.
    """
    rng, seats, size_px = (
        Random(f"{seed} filming"),
        DOUBLES if plan.doubles else SINGLES,
        usual_size_px(plan.camera),
    )
    play = Play(seed, seats)
    if appearance:
        appearance = replace(
            appearance, style=TOURNAMENT_STYLE, people=random_people(appearance.seed, len(seats))
        )
        if plan.hole_colour_word:
            floor = appearance.disc_paint(plan.hole_colour_word)
            appearance = replace(appearance, board=replace(appearance.board, hole_floor=floor))
        main = replace(FIXED_CAMERAS[plan.camera], azimuth_deg=45 if plan.doubles else 0)
    else:
        play.colour_words, play.starter = rng.choice(COLOUR_PAIRS), rng.randrange(len(seats))
        appearance = random_appearance(rng.randrange(SEEDS), play.colour_words, len(seats))
        main = random_camera(plan.camera, seats, size_px, rng)
    other = random_camera(
        rng.choice([kind for kind in CAMERA_KINDS if kind != plan.camera]), seats, size_px, rng
    )
    players = Players(play, plan.discs, plan.pace)
    for round_plan in plan.rounds:
        if isinstance(round_plan, Practice):
            players.practise(round_plan)
        else:
            players.play_round(round_plan)
    play.wait(CLOSING_S)
    dissolve_s = rng.uniform(*DISSOLVE_S) if plan.dissolves else 0.0
    recording = Recording(play, appearance, {MAIN: main, OTHER: other}, Edit(MAIN), size_px, dissolve_s)
    if plan.edit:
        plan.edit(recording, play.rounds, rng)
    for name in sorted(plan.troubles, key=list(TROUBLES).index):
        rounds = TROUBLES[name].choose(play.rounds, rng)
        TROUBLES[name].apply(recording, rounds, rng)
        for played in rounds:
            played.troubles.append(name)
    for played in play.rounds:
        if not recording.shows(played.shots[-1].end_s, played.shots[-1].end_s + COUNTING_S):
            played.troubles = [name for name in played.troubles if name not in WAYS_TO_COUNT]
        played.troubles.append(f"camera_{recording.cameras[MAIN].kind}")
        played.troubles.append("doubles" if plan.doubles else f"{plan.discs}_discs")
    return recording


def dealt_troubles(seed: int) -> tuple[str, ...]:
    """Up to two keys of `TROUBLES`. Seeds draw in turn from a shuffled list, so each comes equally often."""
    rotations, place = divmod(seed, len(TROUBLE_COUNTS))
    first = rotations * sum(TROUBLE_COUNTS) + sum(TROUBLE_COUNTS[:place])
    draws = (divmod(first + offset, len(TROUBLES)) for offset in range(TROUBLE_COUNTS[place]))
    names = (Random(shuffle).sample(sorted(TROUBLES), len(TROUBLES))[index] for shuffle, index in draws)
    return tuple(dict.fromkeys(names))


def random_plan(seed: int) -> GamePlan:
    """Two rounds with ordinary habits, and the seed's troubles."""
    rng, troubles = Random(f"plan {seed}"), dealt_troubles(seed)
    doubles = rng.random() < 0.08 and "second_board" not in troubles  # that board stands where a seat would
    discs = 8 if rng.random() < 0.15 and not doubles else 6
    all_shots = discs * len(DOUBLES if doubles else SINGLES)
    needs_twenty = any(TROUBLES[name].needs_twenty for name in troubles)
    rounds = tuple(
        RoundPlan(
            shots=all_shots - rng.randint(1, 4) if rng.random() < 0.12 else all_shots,
            opening=rng.choice(TWENTY_OPENINGS if needs_twenty else OPENINGS),
            habits=tuple(habit for habit, odds in HABIT_ODDS if rng.random() < odds),
            counting=rng.choice(COUNTINGS),
        )
        for _ in range(2)
    )
    camera, pace = CAMERA_ROTATION[seed % len(CAMERA_ROTATION)], rng.choice([0.3, 0.6, 1, 2])
    return GamePlan(rounds, troubles, camera, discs, doubles, pace, dissolves=rng.random() < 0.5)


def lifelike(seed: int) -> Footage:
    """A random game of two rounds. The same seed always gives the same game."""
    return Footage(record(random_plan(seed), f"lifelike {seed}"))
