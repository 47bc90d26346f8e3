"""A score as a table for people."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vision_scorer.draw.phrases import player_label, result_line
from vision_scorer.results import REVIEW_CODES, Score
from vision_scorer.rules.discs import RING_POINTS
from vision_scorer.system.printable import printable


def format_score(score: Score) -> str:
    """The table and warnings, styled for standard output.

    A user's words go in as Text, which Rich never reads as markup.
    """
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    table.add_column("Side", overflow="fold")
    for heading in ("20s", *(f"{points}s" for points in RING_POINTS), "Total"):
        table.add_column(heading, justify="right", no_wrap=True)
    for player in score.players:
        values = [disc.value for disc in score.discs if disc.player == player.colour]
        table.add_row(
            Text(printable(player_label(player))),
            *map(str, (player.twenties, *map(values.count, RING_POINTS), player.total)),
            style="bold" if player.colour == score.winner else None,
        )

    console = Console(file=sys.stdout, highlight=False)
    with console.capture() as captured:
        console.print(Text(printable(score.source), "underline"), soft_wrap=True)
        console.print(table)
        console.print(Text(printable(result_line(score)), "bold"), soft_wrap=True)
        for warning in score.warnings:
            lead, style = ("Check", "yellow") if warning.code in REVIEW_CODES else ("Note", "dim")
            advice = " Use --twenties COLOUR=COUNT." if warning.code == "twenties_unknown" else ""
            console.print(Text(f"{lead}: {printable(warning.message)}{advice}", style), soft_wrap=True)
    return captured.get()
