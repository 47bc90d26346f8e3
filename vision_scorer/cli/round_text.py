"""Watched rounds as lines of text for people."""

from collections.abc import Iterable

from vision_scorer.channel.clock import clock
from vision_scorer.draw.phrases import player_label, result_line
from vision_scorer.results import REVIEW_CODES, Alternative, Round, Score, ScoreWarning
from vision_scorer.system.printable import printable


def totals_text(score: Score) -> str:
    """Each side's total and 20s, such as `black 35, Ada (red) 45 [1 x 20]`."""
    return ", ".join(_tally_text(player_label(each), each.total, each.twenties) for each in score.players)


def _tally_text(label: str, total: int, twenties: int) -> str:
    return f"{printable(label)} {total}" + (f" [{twenties} x 20]" if twenties else "")


def round_lines(played: Round, number: int) -> list[str]:
    """A line for the round, then each other score and warning. A part of a round gets no number or winner."""
    span = f"{clock(played.start_s)} to {clock(played.end_s)}"
    if played.complete:
        line = f"Round {number}  {span}  {totals_text(played)}  {printable(result_line(played))}"
    else:
        line = f"Part of a round  {span}  {totals_text(played)}  Not seen whole, so not counted"
    doubts = [*map(_alternative_line, played.alternatives), *warning_lines(played.warnings)]
    return [line, *(f"  {doubt}" for doubt in doubts)]


def _alternative_line(other: Alternative) -> str:
    """Such as `or black 45, red 40 [1 x 20]: look at 0:41`."""
    tallies = (_tally_text(colour, total, other.twenties[colour]) for colour, total in other.totals.items())
    return f"or {', '.join(tallies)}: look at {clock(other.time_s)}"


def warning_lines(warnings: Iterable[ScoreWarning]) -> list[str]:
    """A line for each warning: `Check` if it could change a total, and otherwise `Note`."""
    return [
        ("Check" if warning.code in REVIEW_CODES else "Note")
        + ("" if warning.time_s is None else f" at {clock(warning.time_s)}")
        + f": {printable(warning.message)}"
        for warning in warnings
    ]
