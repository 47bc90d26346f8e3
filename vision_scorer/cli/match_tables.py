"""Matches and standings as tables for people."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from vision_scorer.results import PlayerStatistics
from vision_scorer.system.printable import printable

ID_LENGTH = 8  # enough of a UUID to name one match among thousands
OUTCOME_COLUMNS = {"played": "Played", "wins": "Won", "draws": "Drawn", "losses": "Lost"}

Document = Mapping[str, Any]  # as a service answers


def format_list(matches: Sequence[Document]) -> str:
    """A table with one row for each match."""
    rows = [
        (match["id"][:ID_LENGTH], _start_time(match), match["format"]["name"], _names(match), _outcome(match))
        for match in matches
    ]
    return text_table(("Match", "Started", "Format", "Sides", "Result"), rows) if rows else "No matches yet."


def format_match(match: Document, statistics: Document) -> str:
    """A title, a table of the rounds that count, the result, and the players' statistics."""
    rows = [
        (
            f"{played['game']}.{played['number']}" if match["format"]["games"] > 1 else played["number"],
            match["sides"][played["hammer"]]["name"],
            _dashed(played["totals"] or ()),
            _dashed(played["twenties"]),
            "waiting" if played["waiting"] else _dashed(played["paid"]),
            _dashed(played["points"]),
        )
        for played in match["rounds"]
        if played["counts"]
    ]
    title = printable(f"{_names(match)}: {match['format']['title']}, {_start_time(match)}")
    table = text_table(("Round", "Hammer", "Tallies", "20s", "Paid", "Score"), rows)
    return f"{title}\n{table}\n{printable(_outcome(match))}\n\n{format_statistics(statistics)}".rstrip()


def format_statistics(document: Document) -> str:
    """Empty when nothing is known."""
    from vision_scorer.cli.statistics_text import statistics_lines
    from vision_scorer.inputs.result_json import result_from_dict

    return "\n".join(
        statistics_lines([result_from_dict(PlayerStatistics, row) for row in document["players"]])
    )


def format_standings(standings: Document, labels: Mapping[str, str]) -> str:
    """The standings of ordinary matches, and a line that gives their order. Empty with no entrant."""
    if not (rows := standings["standings"]):
        return ""
    table = standings_table(rows, OUTCOME_COLUMNS | {"points": "Points", "twenties": "20s"}, labels)
    return f"{table}\n{order_text(standings['order'], labels)}"


def standings_table(rows: Iterable[Document], columns: Mapping[str, str], labels: Mapping[str, str]) -> str:
    """`columns` has each field's heading, and `labels` each criterion's name for people."""
    cells = (
        (
            row["rank"],
            row["name"] + " (left)" * (row.get("present") is False),
            *(number_text(row[field]) for field in columns),
            labels.get(row["ahead_on"], ""),
        )
        for row in rows
    )
    return text_table(("", "Name", *columns.values(), "Ahead on"), cells)


def order_text(order: Iterable[str], labels: Mapping[str, str]) -> str:
    return f"Ordered by {', then '.join(labels[name] for name in order)}."


def number_text(value: float) -> str:
    return f"{round(value, 2):g}"


def _start_time(match: Document) -> str:
    return f"{datetime.fromisoformat(match['started']).astimezone():%Y-%m-%d %H:%M}"


def _names(match: Document) -> str:
    return " v ".join(side["name"] for side in match["sides"])


def _dashed(numbers: Iterable[int]) -> str:
    return "-".join(map(str, numbers))


def winner_text(sides: Sequence[Document], winner: int | None) -> str:
    return "Drawn" if winner is None else f"{sides[winner]['name']} won"


def _outcome(match: Document) -> str:
    if card := match["card"]:
        return f"{winner_text(match['sides'], card['winning_side'])} by its card, {_dashed(card['points'])}"
    score = (
        f"{_dashed(match['games_won'])} in games"
        if match["format"]["games"] > 1
        else _dashed(match["points"])
    )
    if not match["finished"]:
        return f"In play, {score}"
    result = winner_text(match["sides"], match["winner"])
    how = {"forfeit": " by forfeit", "time": " on time", None: ""}[match["ended_by"]]
    return f"{result}{how}, {score}"


def text_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Every cell goes in as Text, which Rich never reads as markup."""
    from rich import box  # here, to keep `crokinole --help` quick
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(file=sys.stdout, highlight=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get().rstrip("\n")


def added_lines(report: Document) -> list[str]:
    """What became of each match of a batch, with its notes below it, and then the sum of that."""
    lines = []
    for match in report["matches"]:
        stored = f" as {match['id'][:ID_LENGTH]}" if match["id"] else ""
        table = f", game {match['game']}, table {match['table']}" if match["event"] else ""
        outcome = match["outcome"].replace("_", " ")
        lines.append(f"{match['label']}: {' v '.join(match['sides'])}: {outcome}{stored}{table}")
        lines += [f"  {note}" for note in match["notes"]]
    return [*lines, report["message"]]
