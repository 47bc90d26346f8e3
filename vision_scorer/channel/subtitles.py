"""The running score as WebVTT subtitles."""

import html
import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

from vision_scorer.channel.rounds import DOUBT_MARK, FilmedRound, MatchScore
from vision_scorer.channel.scoreboard import Scoreboard, scoreboards
from vision_scorer.system.printable import printable


def subtitles_text(rounds: Sequence[FilmedRound], duration_s: float | None = None) -> str:
    """A WebVTT file, with one cue on show at a time: a line for the round, and one for the match."""
    changes = _changes(list(scoreboards(rounds, duration_s)), duration_s or math.inf)
    distinct = [next(same) for _, same in groupby(changes, itemgetter(1))]
    cues = (
        f"\n{_timestamp(start_ms)} --> {_timestamp(end_ms)}\n{text}\n"
        for (start_ms, text), (end_ms, _) in pairwise(distinct)
        if text and start_ms < end_ms
    )
    return "WEBVTT\n" + "".join(cues)


def _changes(shown: Sequence[Scoreboard], duration_s: float) -> Iterator[tuple[int, str]]:
    """The text on show from each time in milliseconds. It is empty for none."""
    next_times_s = [*(score.time_s for score in shown[1:]), math.inf]
    for score, next_s in zip(shown, next_times_s, strict=False):
        lines = [_round_line(score), *([_match_line(score.played, score.match)] if score.match else [])]
        yield (
            round(1000 * score.time_s),
            "\n".join(html.escape(printable(line), quote=False) for line in lines),
        )
        end_s = min(score.stale_s, duration_s) if score.time_s < duration_s else score.stale_s
        if end_s < next_s:
            yield round(1000 * end_s), ""


def _round_line(score: Scoreboard) -> str:
    """The tallies, or where they are unknown the 20s so far."""
    played = score.played
    text = played.sides_text(score.totals)
    if score.outcome:
        text += f". {score.outcome}"
    elif score.totals is None and score.twenties is not None:
        text = f"20s so far, {played.sides_text(score.twenties)}"
    return f"{played.title}: {text}{DOUBT_MARK * played.is_doubtful}"


def _match_line(played: FilmedRound, match: MatchScore) -> str:
    games = f"Games: {played.sides_text(match.games)}" if match.games else ""
    parts = f"{match.title}: {played.sides_text(match.points)}", games, match.outcome
    return ". ".join(filter(None, parts)) + DOUBT_MARK * match.is_doubtful


def _timestamp(time_ms: int) -> str:
    minutes, ms = divmod(time_ms, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms // 1000:02}.{ms % 1000:03}"
