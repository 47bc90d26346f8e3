"""The true rounds of a recording, and their JSON file.

Times are the video's: play before its start has negative times, and play that is edited out has the time of
the cut. Points are millimetres from the hole, x to the right and y to the bottom of the opening camera's
picture.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from training.simulate.play import PlayedRound, PlayedShot, value_at
from training.simulate.recording import Recording
from vision_scorer.system.files import write_atomically

LIFTING_S = 0.3  # lifting a 20 is in view when so long before and after it leaves the hole is


@dataclass(frozen=True)
class TrueShot:
    """One flick."""

    time_s: float
    player: str  # the colour of its disc
    valid: bool
    facing: int  # opposing discs on the board before it
    removed: int  # how many of those ended in the ditch or on the outer line
    seat: int  # in the order of play; partners have 0 and 2, or 1 and 3
    from_mm: tuple[float, float]
    rest_mm: tuple[float, float] | None  # where its disc stopped: (0, 0) in the hole, None in the ditch


@dataclass(frozen=True)
class TrueTwenty:
    """A 20 that counts, at its arrival in the hole."""

    time_s: float
    player: str


@dataclass(frozen=True)
class TrueRound:
    """A round as it was played, whether or not the video shows it all. Totals include the 20s."""

    start_s: float
    end_s: float
    totals: dict[str, int]
    twenties: dict[str, int]
    shots: tuple[TrueShot, ...]
    sunk: tuple[TrueTwenty, ...]
    values: dict[str, tuple[int, ...]]  # of the discs left on the board, from low to high
    all_in_view: bool  # every shot from flick to rest, and the lifting of every 20
    troubles: tuple[str, ...]


@dataclass(frozen=True)
class TrueTally:
    """The running totals after the shot at `shot_s`, which hold from `stopped_s`."""

    shot_s: float
    stopped_s: float  # when the discs stopped; after a foul, when they were lifted off
    totals: dict[str, int]


def true_rounds(recording: Recording) -> list[TrueRound]:
    return [_true_round(recording, played) for played in recording.play.rounds]


def true_tallies(recording: Recording) -> list[TrueTally]:
    """The running totals after every shot of every round."""
    video_time = recording.edit.video_time
    return [
        TrueTally(
            video_time(last.flick_s),
            video_time(last.rest_s if last.shot.valid else last.end_s),
            _totals(played.colour_words, played.shots[:count]),
        )
        for played in recording.play.rounds
        for count, last in enumerate(played.shots, 1)
    ]


def _twenties(shots: Sequence[PlayedShot]) -> list[tuple[float, str]]:
    """The play's time and the colour of each 20 that counts."""
    return [
        (played.flick_s + played.shot.paths[disc][-1][0], disc.colour_word)
        for played in shots
        if played.shot.valid
        for disc in played.shot.sunk
    ]


def _values(word: str, last: PlayedShot) -> tuple[int, ...]:
    return tuple(sorted(value_at(at) for disc, at in last.shot.after.items() if disc.colour_word == word))


def _totals(colour_words: Sequence[str], shots: Sequence[PlayedShot]) -> dict[str, int]:
    sunk = [word for _, word in _twenties(shots)]
    return {word: 20 * sunk.count(word) + sum(_values(word, shots[-1])) for word in colour_words}


def _is_in_view(recording: Recording, played: PlayedShot) -> bool:
    lifted_s = played.twenty_lifted_s
    return recording.shows(played.flick_s, played.rest_s) and (
        lifted_s is None or recording.shows(lifted_s - LIFTING_S, lifted_s + LIFTING_S)
    )


def _true_round(recording: Recording, played: PlayedRound) -> TrueRound:
    right = recording.cameras[recording.edit.camera].picture_right

    def video_time(play_s: float) -> float:
        return round(recording.edit.video_time(play_s), 2)

    def point_mm(at: complex) -> tuple[float, float]:
        return round((at / right).real, 1) + 0, round((at / right).imag, 1) + 0  # adding 0 turns -0.0 to 0.0

    def true_shot(turn: PlayedShot) -> TrueShot:
        shot = turn.shot
        return TrueShot(
            time_s=video_time(turn.flick_s),
            player=shot.shooter.colour_word,
            valid=shot.valid,
            facing=len(shot.facing),
            removed=len(shot.removed),
            seat=turn.seat,
            from_mm=point_mm(shot.start),
            rest_mm=None if shot.shooter in shot.ditched else point_mm(shot.resting.get(shot.shooter, 0)),
        )

    words, last = played.colour_words, played.shots[-1]
    sunk = tuple(TrueTwenty(video_time(play_s), word) for play_s, word in _twenties(played.shots))
    return TrueRound(
        start_s=video_time(played.shots[0].flick_s),
        end_s=video_time(last.end_s),
        totals=_totals(words, played.shots),
        twenties={word: sum(twenty.player == word for twenty in sunk) for word in words},
        shots=tuple(map(true_shot, played.shots)),
        sunk=sunk,
        values={word: _values(word, last) for word in words},
        all_in_view=all(_is_in_view(recording, turn) for turn in played.shots),
        troubles=tuple(played.troubles),
    )


def write_truth(path: Path, rounds: Sequence[TrueRound]) -> None:
    text = json.dumps({"rounds": [asdict(true_round) for true_round in rounds]}, indent=1) + "\n"
    write_atomically(path, text.encode())


def read_truth(path: Path) -> list[TrueRound]:
    """The rounds in a file from `write_truth`. Raises ValueError for any other file."""
    return TypeAdapter(list[TrueRound]).validate_python(json.loads(path.read_bytes()).get("rounds"))
