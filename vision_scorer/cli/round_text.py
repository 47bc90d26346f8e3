"""Watched rounds as lines of text for people."""

from collections.abc import Iterable

from vision_scorer.channel.clock import clock
from vision_scorer.draw.phrases import player_label, result_line
from vision_scorer.results import REVIEW_CODES, Round, Score, ScoreWarning
from vision_scorer.system.printable import printable


def totals_text(score: Score) -> str:
    """Each side's total and 20s, such as `black 35, Ada (red) 45 [1 x 20]`."""
    return printable(
        ", ".join(
            f"{player_label(player)} {player.total}"
            + (f" [{player.twenties} x 20]" if player.twenties else "")
            for player in score.players
        )
    )


def round_lines(played: Round, number: int) -> list[str]:
    """A line for the round, then one for each warning. An incomplete round gets no number or winner."""
    span = f"{clock(played.start_s)} to {clock(played.end_s)}"
    if played.complete:
        line = f"Round {number}  {span}  {totals_text(played)}  {printable(result_line(played))}"
    else:
        line = f"Part of a round  {span}  {totals_text(played)}  Not seen whole, so not counted"
    return [line, *(f"  {warning}" for warning in warning_lines(played.warnings))]


def warning_lines(warnings: Iterable[ScoreWarning]) -> list[str]:
    """A line for each warning: `Check` if it could change a total, and otherwise `Note`."""
    return [
        ("Check" if warning.code in REVIEW_CODES else "Note")
        + ("" if warning.time_s is None else f" at {clock(warning.time_s)}")
        + f": {printable(warning.message)}"
        for warning in warnings
    ]
