"""Players' statistics as lines of text for people."""

from collections.abc import Sequence
from io import StringIO

from vision_scorer.results import PlayerStatistics
from vision_scorer.rules.statistics import RATE_LABELS, rate_text
from vision_scorer.system.printable import printable

WIDTH_COLUMNS = 80
PLAYERS_ACROSS = 3  # as many as fit in that width with rates such as "1234 of 2345 (53%)"
UNKNOWN = "-"


def statistics_lines(rows: Sequence[PlayerStatistics]) -> list[str]:
    """Tables with a column for each player, parted by empty lines. There are none if nothing is known."""
    lines: list[str] = []
    for first in range(0, len(rows), PLAYERS_ACROSS):
        if table := _table_lines(rows[first : first + PLAYERS_ACROSS]):
            lines += ["", *table]
    return lines[1:]


def _table_lines(players: Sequence[PlayerStatistics]) -> list[str]:
    """Names go in as Text, which Rich never reads as markup."""
    from rich.console import Console  # slow to import, and --json does without it
    from rich.table import Table
    from rich.text import Text

    cells = {"Shots": [str(player.shots or "") for player in players]}
    cells |= {label: [rate_text(player, name) for player in players] for name, label in RATE_LABELS.items()}
    table = Table(box=None, pad_edge=False)
    table.add_column("Statistics", no_wrap=True)
    for player in players:
        table.add_column(Text(printable(player.name)), overflow="fold")
    for label, texts in cells.items():
        if any(texts):
            table.add_row(label, *(text or UNKNOWN for text in texts))
    if not table.row_count:
        return []
    output = StringIO()
    Console(file=output, width=WIDTH_COLUMNS, color_system=None).print(table)
    return [line.rstrip() for line in output.getvalue().splitlines()]
