"""The running score as WebVTT subtitles."""

import html
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

from vision_scorer.channel.rounds import FilmedRound
from vision_scorer.results import Shot
from vision_scorer.rules.round import find_lead
from vision_scorer.system.printable import printable

LEAD_S = 2.0  # a round's first cue comes this long before its first flick
SETTLING_S = 2.0  # the discs have stopped this long after a flick, and its tally can be shown
RESULT_S = 8.0  # how long a result stays, unless the next round starts

_Change = tuple[float, str]  # the text on show from this time; it is empty for none


def subtitles_text(rounds: Sequence[FilmedRound]) -> str:
    """A WebVTT file, with one cue on show at a time."""
    earliest_s = (
        max(0.0, played.start_s - LEAD_S, min(played.start_s, (earlier and earlier.end_s) or 0.0))
        for earlier, played in zip([None, *rounds], rounds, strict=False)
    )
    starts_s = accumulate(earliest_s, max)
    changes = [
        (round(1000 * min(time_s, next_s)), text)
        for played, (start_s, next_s) in zip(rounds, pairwise([*starts_s, math.inf]), strict=True)
        for time_s, text in _changes(played, start_s)
    ]
    distinct = [next(same) for _, same in groupby(changes, itemgetter(1))]
    cues = (
        f"\n{_timestamp(start_ms)} --> {_timestamp(end_ms)}\n{html.escape(printable(text), quote=False)}\n"
        for (start_ms, text), (end_ms, _) in pairwise(distinct)
        if text and start_ms < end_ms
    )
    return "WEBVTT\n" + "".join(cues)


def _changes(played: FilmedRound, start_s: float) -> Iterator[_Change]:
    doubt = " (unconfirmed)" if played.is_doubtful or played.is_corrected else ""
    if played.end_s is None:  # there is no telling when its result would stop being a spoiler
        yield from [(start_s, f"{played.title}: {played.sides_text()}"), (start_s + RESULT_S, "")]
        return
    yield start_s, f"{played.title}: {played.sides_text()}{doubt}"
    next_times_s = [*(shot.time_s for shot in played.shots[1:]), played.end_s]
    for shot, next_s in zip(played.shots, next_times_s, strict=False):
        arrivals_s = (each.time_s for each in played.sunk if shot.time_s <= each.time_s < next_s)
        shown_s = max([min(shot.time_s + SETTLING_S, next_s), *arrivals_s])
        yield shown_s, f"{played.title}: {_tally_text(played, shot, shown_s)}{doubt}"
    if played.totals is not None:
        yield played.end_s, _result_text(played, played.totals)
    yield played.end_s + RESULT_S, ""


def _tally_text(played: FilmedRound, shot: Shot, time_s: float) -> str:
    """The tallies after a shot, or where they are unknown the 20s so far."""
    sides = range(len(played.names))
    if shot.tallies is not None:
        tallies = {played.sides_of.get(colour): tally for colour, tally in shot.tallies.items()}
        return played.sides_text([tallies.get(side, 0) for side in sides])
    twenties = Counter(played.sides_of.get(each.player) for each in played.sunk if each.time_s <= time_s)
    return f"20s so far, {played.sides_text([twenties[side] for side in sides])}"


def _result_text(played: FilmedRound, totals: Sequence[int]) -> str:
    lead = find_lead(totals)
    outcome = "Tied" if lead.winner is None else f"{played.names[lead.winner]} wins by {lead.differential}"
    doubt = " (unconfirmed)" if played.is_doubtful else ""
    return f"{played.title}: {played.sides_text(totals)}. {outcome}{doubt}"


def _timestamp(time_ms: int) -> str:
    minutes, ms = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms // 1000:02}.{ms % 1000:03}"
