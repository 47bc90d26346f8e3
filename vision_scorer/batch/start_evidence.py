"""The evidence that a match starts at a round: the pause before it, new colours, and another table.

A weight is like a log-likelihood ratio: above 0 it speaks for a start, and below 0 against.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from vision_scorer.batch.roster import RosterPart
from vision_scorer.batch.rounds import order_sides
from vision_scorer.matches.archive import FootageRound, full_clock
from vision_scorer.rules.sides import PLACEHOLDERS

CERTAIN = 1e6  # a person or the roster said so. It is finite, so that costs can still be compared
LONG_PAUSE = 4.0  # at least four times the usual one: players have left the table
SHORT_PAUSE = -4.0  # no longer than usual: too short to change seats
LONG_PAUSE_RATIO, SHORT_PAUSE_RATIO = 4.0, 1.5
LEAST_USUAL_PAUSE_S = 10.0  # counting and clearing a board takes this long, unless it was edited out
NEW_COLOURS = 8.0  # players keep their discs for a match, so this outweighs the format
ONE_NEW_COLOUR = 3.5  # not sure by itself, as another light can change a colour's word
ODD_COLOURS = 2.0  # for one round only, which is more likely misread
NEW_TABLE = 3.5  # not sure by itself, as a very different camera can look like one


class StartEvidence(NamedTuple):
    weight: float
    reasons: tuple[str, ...] = ()  # as sentences


def start_evidence(
    rounds: Sequence[FootageRound],
    parts: Sequence[RosterPart | None],
    has_format: bool,
    ruled: Mapping[str, bool],
    table_changes: Mapping[str, Sequence[float]],
) -> list[StartEvidence]:
    """The evidence at each round. `table_changes` has those of each video, as `tables.py` gives them.

    The roster's named match is never cut. Nor are its players' rounds, unless there is a format.
    """
    evidence = []
    for round_, part, pause, colours in zip(
        rounds, parts, _pauses(rounds, has_format), _colour_changes(rounds), strict=True
    ):
        span = round_.spans[0]
        changes = table_changes.get(span.file, ())
        table = (
            NEW_TABLE * changes[span.number] if span.number is not None and span.number < len(changes) else 0
        )
        cues = [pause, StartEvidence(table, ("The table looks different.",) if table else ())]
        if round_.id in ruled:
            cues = [StartEvidence(CERTAIN if ruled[round_.id] else -CERTAIN)]
        elif part and (part.match or (part.sides and not has_format)):
            cues = [StartEvidence(-CERTAIN)]
        elif not (part and part.sides):
            cues.append(colours)
        if cues[0].weight < 0 and sum(each.weight for each in cues[1:]) >= NEW_TABLE:
            cues = cues[1:]  # a stream that moves to other players does not wait for them
        reasons = tuple(reason for each in cues for reason in each.reasons)
        evidence.append(StartEvidence(sum(each.weight for each in cues), reasons))
    return evidence


def _pauses(rounds: Sequence[FootageRound], has_format: bool) -> list[StartEvidence]:
    """The evidence of the pause before each round, against the usual pause.

    In footage with no long pause at all, a short one says nothing against the format.
    """
    pauses_s = [None, *(_pause_s(before, after) for before, after in pairwise(rounds))][: len(rounds)]
    known_s = [each for each in pauses_s if each is not None]
    usual_s = max(LEAST_USUAL_PAUSE_S, median_low(known_s or [0]))

    def weight(pause_s: float) -> float:
        ratio = min(max(pause_s / usual_s, SHORT_PAUSE_RATIO), LONG_PAUSE_RATIO)
        share = math.log(ratio / SHORT_PAUSE_RATIO, LONG_PAUSE_RATIO / SHORT_PAUSE_RATIO)
        return SHORT_PAUSE + share * (LONG_PAUSE - SHORT_PAUSE)

    says_nothing = has_format and weight(max(known_s, default=0)) <= 0
    return [
        StartEvidence(0 if has_format else SHORT_PAUSE)
        if pause_s is None or says_nothing
        else StartEvidence(
            weight(pause_s), (f"The pause is {full_clock(pause_s)}, where {full_clock(usual_s)} is usual.",)
        )
        for pause_s in pauses_s
    ]


def _pause_s(before: FootageRound, after: FootageRound) -> float | None:
    """None between photos or files, and beside a round that a person added, whose length is not known."""
    last, first = before.spans[-1], after.spans[0]
    if last.file != first.file or last.end_s is None or first.start_s is None or first.end_s is None:
        return None
    return max(0, first.start_s - last.end_s)


def _colour_changes(rounds: Sequence[FootageRound]) -> Iterator[StartEvidence]:
    """The evidence of each round's colours. Between photos, which have no other, new ones are certain."""
    colours: list[str] = []
    for index, round_ in enumerate(rounds):
        seen = [colour for colour in round_.record.colours if colour not in PLACEHOLDERS]
        if order_sides(round_.record, colours)[1]:
            colours = max(colours, seen, key=len)
            yield StartEvidence(0)
            continue
        reasons = (f"The colours change from {' and '.join(colours)} to {' and '.join(seen)}.",)
        is_photo = round_.spans[0].start_s is None
        if not is_photo and any(
            order_sides(each.record, colours)[1] for each in rounds[index + 1 : index + 2]
        ):
            yield StartEvidence(ODD_COLOURS, reasons)
        else:
            weight = ONE_NEW_COLOUR if {*colours} & {*seen} else NEW_COLOURS
            yield StartEvidence(CERTAIN if is_photo else weight, reasons)
            colours = seen
