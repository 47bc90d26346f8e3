"""Troubles of the edit, the camera and the stream. Each is added to a recording whose play is finished."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from training.simulate import faults
from training.simulate.appearance import COLOUR_PAIRS, random_appearance
from training.simulate.cameras import WIDE_PX, CameraPlace, random_camera
from training.simulate.edit import Clip, EditPoint
from training.simulate.faults import Stretch
from training.simulate.play import SINGLES, Play, PlayedRound, PlayedShot
from training.simulate.players import Players, RoundPlan
from training.simulate.recording import Neighbour, Recording

Rounds = Sequence[PlayedRound]
Apply = Callable[[Recording, Rounds, Random], None]

MAIN, OTHER = "main", "other"  # the names of a lifelike game's cameras
DISSOLVE_S = (0.3, 1.0)
MARGIN_S = 0.3  # between a shot and a break in the picture that is not meant to hide it
SEEDS = 2**31


@dataclass(frozen=True)
class Trouble:
    """`apply` adds the trouble to the rounds that `choose` picks from a game's."""

    apply: Apply
    choose: Callable[[Rounds, Random], Rounds]
    needs_twenty: bool  # each round must have a 20 on an empty board


# In the order in which they are applied: the start and end of the footage come first, so that the
# others can keep within it.
TROUBLES: dict[str, Trouble] = {}


def trouble(
    choose: Callable[[Rounds, Random], Rounds] = lambda rounds, _: rounds, *, needs_twenty: bool = False
) -> Callable[[Apply], Apply]:
    """Register a function in `TROUBLES` under its name."""

    def register(apply: Apply) -> Apply:
        TROUBLES[apply.__name__] = Trouble(apply, choose, needs_twenty)
        return apply

    return register


def _one_round(rounds: Rounds, rng: Random) -> Rounds:
    return [rng.choice(rounds)]


def _pairs_in_footage(recording: Recording, played: PlayedRound) -> list[tuple[PlayedShot, PlayedShot]]:
    """Each shot and the next, where both are between the footage's start and its end."""
    edit = recording.edit
    return list(pairwise(shot for shot in played.shots if edit.start_s < shot.flick_s < edit.end_s))


def _gap(shot: PlayedShot, following: PlayedShot, rng: Random, dissolve_s: float = 0) -> tuple[float, float]:
    """A stretch between two shots that hides neither. It may end with the next disc already on the line."""
    leave_s = shot.end_s + MARGIN_S
    return leave_s, max(leave_s, following.flick_s - dissolve_s - rng.uniform(MARGIN_S, 2))


def _any_gap(
    recording: Recording, played: PlayedRound, rng: Random, dissolve_s: float = 0
) -> tuple[float, float]:
    return _gap(*rng.choice(_pairs_in_footage(recording, played)), rng, dissolve_s)


def _long_gap(recording: Recording, played: PlayedRound, rng: Random) -> tuple[float, float]:
    """Nearly all the time between two shots, where that is longest or second longest."""
    pairs = sorted(_pairs_in_footage(recording, played), key=lambda pair: pair[0].end_s - pair[1].flick_s)
    shot, following = rng.choice(pairs[:2])
    return shot.end_s + MARGIN_S, following.flick_s - MARGIN_S


def _over_a_shot(recording: Recording, played: PlayedRound, rng: Random) -> tuple[float, float]:
    """A stretch that hides one whole shot, and what is lifted after it. It is a 20, if there is one."""
    shots = [shot for shot, _ in _pairs_in_footage(recording, played)]
    shot = rng.choice([shot for shot in shots[1:] if shot.shot.sunk] or shots[1:] or shots)
    return shot.flick_s - rng.uniform(0.6, 0.9), shot.end_s + rng.uniform(0.2, 0.6)


def _stretch_of_play(played: PlayedRound, rng: Random, least_s: float, most_s: float) -> tuple[float, float]:
    """A stretch of about this length that begins just before a shot."""
    start_s = rng.choice(played.shots[:-2]).flick_s - rng.uniform(0.5, 1.5)
    return start_s, start_s + rng.uniform(least_s, most_s)


def _skip_clearing(recording: Recording, rng: Random, dissolve_s: float, clip: Clip | None = None) -> None:
    """Go from the final position of each round to just before the next one's first shot."""
    for played, following in pairwise(recording.play.rounds):
        leave_s = played.shots[-1].end_s + rng.uniform(0.8, 1.2)
        resume_s = following.shots[0].flick_s - dissolve_s - rng.uniform(1, 2)
        recording.edit.points.append(EditPoint(leave_s, resume_s, clip, dissolve_s=dissolve_s))


# The edit


@trouble(lambda rounds, _: rounds[:1], needs_twenty=True)
def late_start(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """The footage starts after one to three shots: as a rule after a 20, on an empty board."""
    shots = rounds[0].shots[:3]
    on_empty_board = [shot for shot in shots if not shot.shot.after]
    last_missed = rng.choice(on_empty_board if on_empty_board and rng.random() < 0.7 else shots)
    recording.edit.start_s = last_missed.end_s + MARGIN_S


@trouble(lambda rounds, _: rounds[-1:])
def early_end(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """The footage ends with one to three shots still to come."""
    recording.edit.end_s = rounds[0].shots[-rng.randint(1, 3)].flick_s - rng.uniform(MARGIN_S, 1)


def _change_cameras(recording: Recording, played: PlayedRound, rng: Random, dissolve_s: float) -> None:
    times_s = sorted(_gap(*pair, rng)[0] for pair in rng.sample(_pairs_in_footage(recording, played), 2))
    for time_s, camera in zip(times_s, (OTHER, MAIN), strict=True):
        recording.edit.points.append(EditPoint(time_s, time_s, camera=camera, dissolve_s=dissolve_s))


@trouble()
def camera_change(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """A hard cut to another camera between two shots, and later back."""
    for played in rounds:
        _change_cameras(recording, played, rng, 0)


@trouble()
def dissolves(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """Dissolves to another camera and back, and from one round straight to the next."""
    for played in rounds:
        _change_cameras(recording, played, rng, rng.uniform(*DISSOLVE_S))
    _skip_clearing(recording, rng, rng.uniform(*DISSOLVE_S))


@trouble()
def fades(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """Fades through black between two shots, and from one round to the next."""
    fade_s = rng.uniform(*DISSOLVE_S)
    black = Clip("black", fade_s + rng.uniform(0, 0.6))
    for played in rounds:
        recording.edit.points.append(
            EditPoint(*_any_gap(recording, played, rng, fade_s), black, None, fade_s)
        )
    _skip_clearing(recording, rng, fade_s, black)


@trouble()
def titles(recording: Recording, _: Rounds, rng: Random) -> None:
    """The footage opens on a title, a logo or another board, which comes again between rounds."""
    seconds, start_s = rng.uniform(1.5, 3), recording.edit.start_s
    title = Clip(rng.choice(["title", "logo", "table"]), seconds)
    recording.edit.points.append(EditPoint(start_s, start_s, title, dissolve_s=recording.dissolve_s))
    _skip_clearing(recording, rng, recording.dissolve_s, title)


def _cut_away(recording: Recording, leave_s: float, resume_s: float, rng: Random) -> None:
    clip = Clip(rng.choice(["crowd", "player", "hall", "table"]), rng.uniform(1.5, 4))
    recording.edit.points.append(EditPoint(leave_s, resume_s, clip, dissolve_s=recording.dissolve_s))


@trouble()
def cutaway(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """The crowd, a player, the hall or another table is shown between two shots."""
    for played in rounds:
        _cut_away(recording, *_any_gap(recording, played, rng, recording.dissolve_s), rng)


@trouble(_one_round)
def cutaway_over_a_shot(recording: Recording, rounds: Rounds, rng: Random) -> None:
    _cut_away(recording, *_over_a_shot(recording, rounds[0], rng), rng)


@trouble(_one_round)
def jump_cut(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """Two shots are edited out with no change of camera, so that the sides still seem to alternate."""
    pairs = _pairs_in_footage(recording, rounds[0])
    first = rng.randrange(len(pairs) - 2)
    recording.edit.points.append(EditPoint(*_gap(pairs[first][0], pairs[first + 2][1], rng)))


def _replay(recording: Recording, rounds: Rounds, rng: Random, camera: str, of_open_twenty: bool) -> None:
    for played in rounds:
        pairs = _pairs_in_footage(recording, played)
        wanted = [
            pair for pair in pairs if (bool(pair[0].shot.sunk) and not pair[0].shot.before) == of_open_twenty
        ]
        shot, following = rng.choice(wanted or pairs)
        speed, dissolve_s = rng.uniform(0.3, 0.6), recording.dissolve_s
        from_s = shot.flick_s - rng.uniform(0.3, 0.9) - dissolve_s * speed
        to_s = shot.end_s if rng.random() < 0.3 else shot.rest_s  # with or without the lifting
        clip = Clip(camera, (min(to_s, shot.rest_s + 2.5) + MARGIN_S - from_s) / speed, from_s, speed)
        recording.edit.points.append(
            EditPoint(*_gap(shot, following, rng, dissolve_s), clip, None, dissolve_s)
        )


@trouble(needs_twenty=True)
def twenty_replay(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """A 20 on an empty board is shown again slowly, which leaves the board just as it found it."""
    _replay(recording, rounds, rng, MAIN, of_open_twenty=True)


@trouble(needs_twenty=True)
def twenty_replay_from_another_camera(recording: Recording, rounds: Rounds, rng: Random) -> None:
    _replay(recording, rounds, rng, OTHER, of_open_twenty=True)


@trouble()
def shot_replay(recording: Recording, rounds: Rounds, rng: Random) -> None:
    _replay(recording, rounds, rng, MAIN, of_open_twenty=False)


@trouble()
def shot_replay_from_another_camera(recording: Recording, rounds: Rounds, rng: Random) -> None:
    _replay(recording, rounds, rng, OTHER, of_open_twenty=False)


@trouble()
def caption(recording: Recording, _: Rounds, rng: Random) -> None:
    words = " v ".join(recording.play.colour_words).upper()
    bar = faults.caption_bar(
        words, rng.choice([(15, 30, 90), (10, 10, 10), (150, 20, 25)]), rng.uniform(0.5, 0.9)
    )
    recording.stream_faults.append(Stretch(bar))


# The camera


def _rove(recording: Recording, rng: Random, shift: float, zooms: tuple[float, float], most_s: float) -> None:
    """Reframe every few seconds throughout, taking up to `most_s` each time. The board stays in view."""
    framing, time_s = recording.edit.framing, rng.uniform(2, 5)
    del framing.times_s[1:], framing.positions[1:]
    while time_s < recording.play.now_s:
        seconds = rng.uniform(most_s / 3, most_s)
        place = complex(rng.uniform(-shift, shift), rng.uniform(-shift, shift) / 6)
        framing.move(time_s, seconds, place, rng.uniform(*zooms))
        time_s += seconds + rng.uniform(1, 8)


@trouble()
def panning(recording: Recording, _: Rounds, rng: Random) -> None:
    _rove(recording, rng, shift=0.1, zooms=(1, 1), most_s=4)


@trouble()
def zooming(recording: Recording, _: Rounds, rng: Random) -> None:
    """Slow zooms in and out, which also pan if the camera was panning."""
    is_panning = len(recording.edit.framing.positions) > 1
    _rove(recording, rng, shift=0.08 if is_panning else 0.02, zooms=(0.85, 1.14), most_s=10)


@trouble()
def swaying(recording: Recording, _: Rounds, rng: Random) -> None:
    recording.sway = faults.Sway(rng.randrange(SEEDS), rng.uniform(0.6, 1.5))


@trouble()
def lamp_bands(recording: Recording, _: Rounds, rng: Random) -> None:
    bands_per_s = rng.choice([-1, 1]) * math.exp(rng.uniform(-1.5, 1.2))
    bands = faults.lamp_bands(rng.uniform(0.08, 0.25), rng.uniform(1.5, 5), bands_per_s)
    recording.camera_faults.append(Stretch(bands))


def _jump_gains(
    recording: Recording, rng: Random, gains: Callable[[float], tuple[float, float, float]]
) -> None:
    """Every few seconds the colours jump to `gains` of a number between -1 and 1, and later back."""
    time_s = rng.uniform(3, 8)
    while time_s < recording.play.now_s:
        end_s, amount = time_s + rng.uniform(1, 12), rng.choice([-1, 1]) * rng.uniform(0.5, 1)
        recording.camera_faults.append(Stretch(faults.colour_gains(*gains(amount)), time_s, end_s))
        time_s = end_s + rng.uniform(2, 10)


@trouble()
def white_balance_jumps(recording: Recording, _: Rounds, rng: Random) -> None:
    _jump_gains(recording, rng, lambda warmth: (1.15**warmth, 1, 1.25**-warmth))


@trouble()
def exposure_jumps(recording: Recording, _: Rounds, rng: Random) -> None:
    _jump_gains(recording, rng, lambda light: (0.9 * 1.35**light,) * 3)


@trouble()
def second_board(recording: Recording, _: Rounds, rng: Random) -> None:
    """Another game goes on behind the board, or from above beside it and partly out of the picture."""
    main, way = recording.cameras[MAIN], rng.choice([-1, 1])
    if main.kind == "side":
        main = CameraPlace(69, main.roll_deg, 2900, 780, (way * 60, -250), rng.uniform(-12, 12))
        at = complex(way * rng.uniform(200, 450), -rng.uniform(1150, 1300))
    else:
        main = CameraPlace(8, main.roll_deg, 1500, 870, (way * 280, 12), 90)
        at = cmath.rect(rng.uniform(860, 920), way * math.pi / 2)
    recording.cameras, recording.size_px = (
        {MAIN: main, OTHER: random_camera("above", SINGLES, WIDE_PX, rng)},
        WIDE_PX,
    )
    seed, words = rng.randrange(SEEDS), rng.choice([recording.play.colour_words, rng.choice(COLOUR_PAIRS)])
    play = Play(f"neighbour {seed}", SINGLES, words)
    players = Players(play, 6, pace=rng.uniform(0.7, 1.5))
    while play.now_s < recording.play.now_s:
        players.play_round(RoundPlan(12, habits=("shifting", "pointing"), counting="pushed_off"))
    recording.neighbour = Neighbour(play, random_appearance(seed, words, len(SINGLES)), at)


# The stream


@trouble(_one_round, needs_twenty=True)
def freeze_over_a_shot(recording: Recording, rounds: Rounds, rng: Random) -> None:
    recording.timing_faults.append(Stretch(faults.frozen, *_over_a_shot(recording, rounds[0], rng)))


@trouble()
def freeze_between_shots(recording: Recording, rounds: Rounds, rng: Random) -> None:
    for played in rounds:
        recording.timing_faults.append(Stretch(faults.frozen, *_long_gap(recording, played, rng)))


@trouble(_one_round)
def drop_over_a_shot(recording: Recording, rounds: Rounds, rng: Random) -> None:
    recording.timing_faults.append(Stretch(faults.dropped, *_over_a_shot(recording, rounds[0], rng)))


@trouble()
def drop_between_shots(recording: Recording, rounds: Rounds, rng: Random) -> None:
    for played in rounds:
        recording.timing_faults.append(Stretch(faults.dropped, *_long_gap(recording, played, rng)))


@trouble()
def stutter(recording: Recording, rounds: Rounds, rng: Random) -> None:
    for played in rounds:
        fault = faults.stuttering(rng.randrange(SEEDS))
        recording.timing_faults.append(Stretch(fault, *_stretch_of_play(played, rng, 8, 25)))


@trouble()
def low_frame_rate(recording: Recording, rounds: Rounds, rng: Random) -> None:
    for played in rounds:
        fault = faults.few_frames(rng.uniform(3, 5))
        recording.timing_faults.append(Stretch(fault, *_stretch_of_play(played, rng, 6, 15)))


@trouble()
def damaged_blocks(recording: Recording, rounds: Rounds, rng: Random) -> None:
    """A few times a round, part of the picture is garbled until the next key frame."""
    for played in rounds:
        for _ in range(rng.randint(2, 5)):
            start_s = rng.uniform(played.shots[0].flick_s, played.shots[-1].flick_s)
            fault = faults.damaged_blocks(rng.randrange(SEEDS))
            recording.stream_faults.append(Stretch(fault, start_s, start_s + rng.uniform(0.3, 1.5)))


@trouble()
def lost_colour(recording: Recording, rounds: Rounds, rng: Random) -> None:
    for played in rounds:
        recording.stream_faults.append(Stretch(faults.without_colour, *_stretch_of_play(played, rng, 3, 9)))
