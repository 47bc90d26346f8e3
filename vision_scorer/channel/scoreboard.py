"""The score to show at each moment of a recording. Subtitles and the burned-in score both show this."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from vision_scorer.channel.rounds import FilmedRound, MatchScore
from vision_scorer.results import Shot
from vision_scorer.rules.round import find_lead

LEAD_S = 2.0  # a round is announced this long before its first flick
SETTLING_S = 2.0  # the discs have stopped this long after a flick, and its tally can be shown
RESULT_S = 8.0  # time to read a result
LONGEST_ROUND_S = 240.0  # 24 shots at 10 s: a round whose end nobody saw is over by then


@dataclass(frozen=True)
class Scoreboard:
    """The score from `time_s` until the next one. Numbers that are not known are None."""

    time_s: float
    stale_s: float  # when its round has been over for long enough to be put away
    played: FilmedRound
    match: MatchScore | None
    totals: tuple[int, ...] | None = None
    twenties: tuple[int, ...] | None = None
    outcome: str = ""  # once the round is over, such as "Ada wins by 15"


def scoreboards(rounds: Sequence[FilmedRound], duration_s: float | None) -> Iterator[Scoreboard]:
    """Each change to the score, in order of time. No round's goes on once the next round is announced."""
    earliest_s = (
        max(0.0, played.start_s - LEAD_S, min(played.start_s, (earlier and earlier.end_s) or 0.0))
        for earlier, played in zip([None, *rounds], rounds, strict=False)
    )
    starts_s = [*accumulate(earliest_s, max), math.inf]
    for played, (start_s, next_s) in zip(rounds, pairwise(starts_s), strict=True):
        end_s = played.end_s
        if end_s is None:  # as late as can be, so that its result spoils nothing
            last_s = min(next_s, duration_s or math.inf) - RESULT_S
            end_s = max(played.start_s, min(last_s, played.start_s + LONGEST_ROUND_S))
        yield from _of_round(played, start_s, max(start_s, min(end_s, next_s)))


def _of_round(played: FilmedRound, start_s: float, end_s: float) -> Iterator[Scoreboard]:
    stale_s, match = end_s + RESULT_S, played.match_before
    yield Scoreboard(start_s, stale_s, played, match)
    next_times_s = [*(shot.time_s for shot in played.shots[1:]), end_s]
    for shot, next_s in zip(played.shots, next_times_s, strict=False):
        arrivals_s = (each.time_s for each in played.sunk if shot.time_s <= each.time_s < next_s)
        shown_s = min(max([start_s, min(shot.time_s + SETTLING_S, next_s), *arrivals_s]), end_s)
        yield Scoreboard(shown_s, stale_s, played, match, _tallies(played, shot), _twenties(played, shown_s))
    if played.totals is not None:
        lead = find_lead(played.totals)
        outcome = (
            "Tied" if lead.winner is None else f"{played.names[lead.winner]} wins by {lead.differential}"
        )
        yield Scoreboard(end_s, stale_s, played, played.match_after, played.totals, played.twenties, outcome)


def _tallies(played: FilmedRound, shot: Shot) -> tuple[int, ...] | None:
    if shot.tallies is None:
        return None
    tallies = {played.sides_of.get(colour): tally for colour, tally in shot.tallies.items()}
    return tuple(tallies.get(side, 0) for side in range(len(played.names)))


def _twenties(played: FilmedRound, time_s: float) -> tuple[int, ...] | None:
    if not played.has_every_twenty:
        return None
    so_far = [*(played.earlier_sunk or ()), *(each for each in played.sunk if each.time_s <= time_s)]
    counts = Counter(played.sides_of.get(each.player) for each in so_far)
    return tuple(counts[side] for side in range(len(played.names)))
