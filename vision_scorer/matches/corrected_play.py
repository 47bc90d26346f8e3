"""What can still be said of a watched round's running score once a person has corrected its result.

A correction gives the score at the end, and seldom says at which shot the camera went wrong.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from vision_scorer.matches.questions import is_dismissed
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round, Shot, Sunk
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.round_facts import doubted_twenties_s


class CorrectedPlay(NamedTuple):
    """A round's shots, and those of its 20s that no correction may have taken away."""

    shots: tuple[Shot, ...]
    sunk: tuple[Sunk, ...]
    has_every_twenty: bool = True


def corrected_play(record: RoundRecord) -> CorrectedPlay:
    """The play of a round, with no tally that its corrections contradict.

    Where they only take away 20s, and it is plain which, the tallies lose those 20s. After any other change
    the last shot has the corrected totals, and the tallies before it are unknown.
    """
    reading, result, owners = record.reading, record.result, record.owners
    if not isinstance(reading, Round):
        return CorrectedPlay((), ())
    withdrawn: list[Sunk] = []
    has_every_twenty = has_same_discs = True
    for side in record.sides:
        seen = [player for player in reading.players if owners.get(player.colour) == side]
        excess = sum(player.twenties for player in seen) - result.twenties[side]
        own = [each for each in reading.sunk if owners.get(each.player) == side]
        suspects = _suspect_twenties(record, reading, own, excess)
        withdrawn += suspects
        has_every_twenty &= len(suspects) == excess
        total = sum(player.total for player in seen) - HOLE_POINTS * excess
        has_same_discs &= result.totals is None or result.totals[side] == total
    sunk = tuple(each for each in reading.sunk if each not in withdrawn)
    if has_every_twenty and has_same_discs and not withdrawn:
        return CorrectedPlay(reading.shots, sunk)
    is_each_shot_known = sum(len(shot.sank or ()) for shot in reading.shots) == len(reading.sunk)
    if has_every_twenty and has_same_discs and is_each_shot_known:
        shots = list(_without_twenties(reading, withdrawn))
    else:
        shots = [replace(shot, tallies=None, tally_change=None) for shot in reading.shots]
    if shots and (totals := result.totals):
        shots[-1] = replace(shots[-1], tallies={colour: totals[side] for colour, side in owners.items()})
    return CorrectedPlay(tuple(shots), sunk, has_every_twenty)


def _suspect_twenties(record: RoundRecord, reading: Round, own: Sequence[Sunk], excess: int) -> list[Sunk]:
    """Those of a side's 20s that may be among the `excess` that it lost.

    They are the ones that a person ruled on, if there are enough; or else the doubted ones; or else any.
    """
    if excess <= 0 or not own:
        return []
    answered = [warning for warning in reading.warnings if is_dismissed(record, reading, warning)]
    for times_s in map(doubted_twenties_s, (answered, reading.warnings)):
        nearest = {min(reading.sunk, key=lambda each: abs(each.time_s - time_s)) for time_s in times_s}
        if len(suspects := [each for each in own if each in nearest]) >= excess:
            return suspects
    return list(own)


def _without_twenties(reading: Round, withdrawn: Sequence[Sunk]) -> Iterator[Shot]:
    """The shots, with the points of these 20s taken from their tallies."""
    twenties, lost_so_far = iter(reading.sunk), Counter[str]()
    for shot in reading.shots:
        own = [next(twenties) for _ in shot.sank or ()]
        lost = Counter(each.player for each in own if each in withdrawn)
        lost_so_far += lost
        yield replace(
            shot, tallies=_less(shot.tallies, lost_so_far), tally_change=_less(shot.tally_change, lost)
        )


def _less(points: dict[str, int] | None, twenties: Counter[str]) -> dict[str, int] | None:
    return points and {colour: own - HOLE_POINTS * twenties[colour] for colour, own in points.items()}
