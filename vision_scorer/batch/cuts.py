"""Find where the matches in a sequence of rounds start, and which of those places are in doubt.

Each way to cut the sequence has a cost, like a negative log-likelihood: what its matches do against the
format, less the evidence for a start at each of its cuts. The cheapest is found by dynamic programming.
"""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vision_scorer.batch.roster import RosterPart
from vision_scorer.batch.start_evidence import CERTAIN, StartEvidence, start_evidence
from vision_scorer.matches.archive import FootageRound, MatchQuestion, full_clock
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Match, RoundResult, play_match

SHORT_MATCH_COST = 4.0  # about one match in 50 is stopped by the clock, or has a missed or misread round
LONG_MATCH_COST = 4.5  # a few less have a round after they were decided, as a warm-up makes it seem
LATE_ROUND_COST = 2.0  # of each further round after a match was decided
CUT_OFF_COST = 1.0  # of a last match that is unfinished, since a recording may stop at any time
NO_FORMAT_COST = 1.0  # of each match when no format says how long one is: most rounds do not start one
SURE_MARGIN = 3.0  # a choice that wins by less, about 20 to 1, is put to a person


class Cuts(NamedTuple):
    starts: list[int]  # the index of the first round of each match but the first
    questions: list[MatchQuestion]


def find_cuts(
    rounds: Sequence[FootageRound],
    parts: Sequence[RosterPart | None],
    formats: Sequence[Format],
    ruled: Mapping[str, bool],
    table_changes: Mapping[str, Sequence[float]],
) -> Cuts:
    """Cut `rounds`, each of which lies in one of `parts`, into matches that are played by `formats`.

    `ruled` says, by a round's id, whether a person started a match there. Only rounds with a result are
    weighed. The others go with the next such round, unless the evidence for a start lies after them.
    """
    evidence = start_evidence(rounds, parts, bool(formats), ruled, table_changes)
    scored = [index for index, each in enumerate(rounds) if each.status == "played"]
    places = [_likeliest_start(evidence, range(a + 1, b + 1)) for a, b in pairwise(scored)]
    ends = _match_ends(formats, [rounds[index] for index in scored])
    cut, margins = _cheapest_cuts([evidence[place].weight for place in places], ends)
    starts = {index for index, each in enumerate(evidence) if index and each.weight >= CERTAIN}
    questions, first = [], 0
    for number, (place, margin) in enumerate(zip(places, margins, strict=True), 1):
        own, is_cut = evidence[place], number in cut
        is_decided = any(each[first] <= number for each in ends)
        if is_cut:
            starts.add(place)
            first = number
            conflicts = bool(formats) and not is_decided and own.weight < 2 * SURE_MARGIN
        else:
            conflicts = own.weight >= SURE_MARGIN
        if abs(own.weight) < CERTAIN and (conflicts or margin < SURE_MARGIN):
            questions.append(_question(rounds[place], own, is_cut, is_decided if formats else None))
    return Cuts(sorted(starts), questions)


def _likeliest_start(evidence: Sequence[StartEvidence], places: range) -> int:
    """Of the rounds between two results, the one at which a match would start."""
    joined = [place for place in places if evidence[place].weight <= -CERTAIN]
    best = max(places, key=lambda place: max(0, evidence[place].weight))
    return joined[0] if joined and evidence[best].weight < CERTAIN else best


def _match_ends(formats: Sequence[Format], rounds: Sequence[FootageRound]) -> list[list[float]]:
    """`_decided_after` for each different format. A match may have any, unless in turn they fit exactly."""
    ends = {format: _decided_after(format, rounds) for format in dict.fromkeys(formats)}
    in_turn: dict[int, float] = {}
    end = 0.0
    for format in formats:
        if end >= len(rounds):
            return list(ends.values())
        in_turn[int(end)] = ends[format][int(end)]
        end = in_turn[int(end)]
    known = in_turn if end == len(rounds) else {}
    return [[known.get(start, each) for start, each in enumerate(own)] for own in ends.values()]


def _decided_after(format: Format, rounds: Sequence[FootageRound]) -> list[float]:
    """For a match that starts at each round, the index after the round that decides it, or infinity."""
    tie = RoundResult((0,) * format.sides, (0,) * format.sides)  # for a round whose sides are not known
    results = tuple(
        each.record.result if len(each.record.colours) == format.sides and each.fits_match else tie
        for each in rounds
    )
    now = datetime.now(UTC)
    states = (play_match(Match("", now, format, (), results[start:])) for start in range(len(results)))
    return [start + len(state.rounds) if state.finished else math.inf for start, state in enumerate(states)]


def _cheapest_cuts(weights: Sequence[float], ends: Sequence[Sequence[float]]) -> tuple[set[int], list[float]]:
    """The rounds that start a match, and for each gap how much more the other choice there would cost.

    `weights` has the evidence for a start in each gap, and `ends` each format's `_decided_after`.
    """
    count = len(weights) + 1
    if count == 1:
        return set(), []
    gains = np.array([*weights, 0.0])

    def costs_from(start: int) -> np.ndarray:
        """The cost of a match from `start` up to each later round, with that of the cut after it."""
        stops = np.arange(start + 1, count + 1)
        misfits = [_misfit_costs(stops - each[start]) for each in ends]
        return (np.min(misfits, axis=0) if ends else NO_FORMAT_COST) - gains[start:]

    after, next_start = np.zeros(count + 1), [count] * count  # the least cost from a start to the end
    for start in reversed(range(count)):
        totals = costs_from(start) + after[start + 1 :]
        next_start[start] = count - int(np.argmin(totals[::-1]))  # of equals, the longest match
        after[start] = totals.min()
    before = np.array([0.0, *[math.inf] * count])  # the least cost up to a start
    uncut = np.full(count, math.inf)  # the least cost in all, with no start at a round
    for start in range(count):
        reached = before[start] + costs_from(start)
        before[start + 1 :] = np.minimum(before[start + 1 :], reached)
        spanning = np.minimum.accumulate((reached + after[start + 1 :])[::-1])[::-1]
        uncut[start + 1 :] = np.minimum(uncut[start + 1 :], spanning[1:])
    cut, start = set(), 0
    while (start := next_start[start]) < count:
        cut.add(start)
    return cut, np.abs((before + after)[1:count] - uncut[1:]).round(3).tolist()


def _misfit_costs(late_rounds: np.ndarray) -> np.ndarray:
    """The cost of each length of a match, by how far it is past its decision. The last ends the sequence."""
    costs = np.select(
        [late_rounds < 0, late_rounds > 0],
        [SHORT_MATCH_COST, LONG_MATCH_COST + LATE_ROUND_COST * (late_rounds - 1)],
    )
    if late_rounds[-1] < 0:
        costs[-1] = CUT_OFF_COST
    return costs


def _question(
    round_: FootageRound, evidence: StartEvidence, is_cut: bool, is_decided: bool | None
) -> MatchQuestion:
    start_s = round_.spans[0].start_s
    reasons = [*evidence.reasons]
    if is_decided is not None:
        reasons.append(f"The match before is {'' if is_decided else 'not '}decided.")
    where = "here" if start_s is None else f"at {full_clock(start_s)}"
    taken = "It is taken to start one." if is_cut else "It is taken to go on with the match before."
    return MatchQuestion(
        "start", round_.id, " ".join([f"Does the round {where} start a match?", *reasons, taken])
    )
