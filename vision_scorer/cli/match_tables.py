"""Matches and standings as tables for people."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vision_scorer.cli.statistics_text import statistics_lines
from vision_scorer.matches.match import StoredMatch
from vision_scorer.matches.statistics_documents import player_rows
from vision_scorer.rules.standings import CRITERIA
from vision_scorer.system.printable import printable

ID_LENGTH = 8  # enough of a UUID to name one match among thousands


def format_list(matches: Sequence[StoredMatch]) -> str:
    """A table with one row for each match."""
    rows = (
        (
            stored.id[:ID_LENGTH],
            _start_time(stored),
            stored.setup.format.name,
            _names(stored),
            _outcome(stored),
        )
        for stored in matches
    )
    return (
        text_table(("Match", "Started", "Format", "Sides", "Result"), rows) if matches else "No matches yet."
    )


def format_match(stored: StoredMatch) -> str:
    """A title, a table of the rounds that count, the result, and the players' statistics."""
    teams, rows = stored.setup.teams, []
    for played in stored.state.rounds:
        result = played.result
        number = f"{played.game}.{played.number}" if stored.setup.format.games > 1 else played.number
        paid = "waiting" if result.waiting else _dashed(played.paid)
        numbers = (_dashed(result.totals or ()), _dashed(result.twenties), paid, _dashed(played.points))
        rows.append((number, teams[played.hammer].name, *numbers))
    title = printable(f"{_names(stored)}: {stored.setup.format.title}, {_start_time(stored)}")
    table = text_table(("Round", "Hammer", "Tallies", "20s", "Paid", "Score"), rows)
    records = statistics_lines(player_rows([stored]))
    return "\n".join([title, table, printable(_outcome(stored)), *(["", *records] if records else [])])


def format_standings(document: Mapping[str, Any]) -> str:
    """The table of a standings document, and a line that gives its order."""
    fields = ("rank", "name", "played", "wins", "draws", "losses", "points", "twenties")
    rows = [
        (*(row[field] for field in fields), CRITERIA.get(row["ahead_on"], ""))
        for row in document["standings"]
    ]
    headings = ("", "Name", "Played", "Won", "Drawn", "Lost", "Points", "20s", "Ahead on")
    order = ", then ".join(CRITERIA[name] for name in document["order"])
    return f"{text_table(headings, rows)}\nOrdered by {order}." if rows else "No match has been finished."


def _start_time(stored: StoredMatch) -> str:
    return f"{stored.started.astimezone():%Y-%m-%d %H:%M}"


def _names(stored: StoredMatch) -> str:
    return " v ".join(team.name for team in stored.setup.teams)


def _dashed(numbers: Iterable[int]) -> str:
    return "-".join(map(str, numbers))


def _outcome(stored: StoredMatch) -> str:
    state, ending = stored.state, stored.setup.ending
    score = f"{_dashed(state.games_won)} in games" if stored.setup.format.games > 1 else _dashed(state.points)
    if not state.finished:
        return f"In an event, {score} so far" if stored.event_id else f"In play, {score}"  # a card may end it
    how = {"forfeit": " by forfeit", "time": " on time"}[ending.kind] if ending else ""
    return (
        f"{'Drawn' if state.winner is None else stored.setup.teams[state.winner].name + ' won'}{how}, {score}"
    )


def text_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Every cell goes in as Text, which Rich never reads as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(file=sys.stdout, highlight=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get().rstrip("\n")
