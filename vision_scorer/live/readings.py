"""A camera's readings as they are recorded: with their picture, as rounds, and with further doubts."""

import math
from dataclasses import dataclass, fields, replace

from vision_scorer.calibration.geometry import Array
from vision_scorer.matches.match import StoredMatch
from vision_scorer.results import SAME_PLACE_MM, Round, Score, ScoreWarning


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A score, and the picture that it was read from at `time_s`."""

    score: Score
    rgb: Array
    time_s: float


def as_round(position: Snapshot, seen: Round | None) -> Round:
    """The discs of `position`, as a round with no 20s that has the shots of `seen`."""
    time_s = round(position.time_s, 2)
    start_s, shots = (seen.start_s, seen.shots) if seen else (time_s, ())
    score = {field.name: getattr(position.score, field.name) for field in fields(Score)}
    return Round(**score, start_s=start_s, end_s=time_s, complete=False, shots=shots, sunk=())


def with_warning(reading: Round, message: str, time_s: float) -> Round:
    """`reading` with a doubt that the referee did not know of, and that its alternatives cannot settle."""
    warning = ScoreWarning("missed_play", message, time_s=round(time_s, 2))
    return replace(reading, warnings=(warning, *reading.warnings), needs_review=True, alternatives=())


def has_all_shots(reading: Round, stored: StoredMatch) -> bool:
    return len(reading.shots) >= stored.setup.format.discs * stored.setup.format.sides


def has_same_discs(before: Score, after: Score) -> bool:
    return len(before.discs) == len(after.discs) and all(
        any(math.dist(old.xy_mm, new.xy_mm) <= SAME_PLACE_MM for new in after.discs) for old in before.discs
    )


def totals_text(score: Score) -> str:
    return ", ".join(f"{player.colour} {player.total}" for player in score.players)
