"""The exports of a batch, each as pieces of text so that none is held whole in memory."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.sources import Source
from vision_scorer.draw.archive_results import ArchiveResults, ArchiveRound, full_clock
from vision_scorer.matches.csv_writer import escape_text
from vision_scorer.matches.exports import to_cmn
from vision_scorer.rules.sides import MIN_SIDES

VERSION = 1
ROUND_COLUMNS = (
    "version",
    "file",
    "start",
    "end",
    "end_file",
    "match",
    "game",
    "round",
    "status",
    "winner",
    "differential",
)
SIDE_COLUMNS = ("name", "colour", "total", "twenties", "points")
STANDING_COLUMNS = ("rank", "name", "played", "wins", "draws", "losses", "points", "twenties", "ahead_on")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would turn into a number, a date or a truth value: 007, 1-2, 3e4, May 5.
_NOT_LEFT_AS_TEXT = re.compile(
    rf"(?![1-9][0-9]{{0,9}}$)(?=.*[0-9])(?:[0-9 .,:/%$()+-]|(?<=[0-9])e|{_MONTH}\b)+|true|false",
    re.IGNORECASE,
)


def rounds_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    sides = max((len(entry.sides) for entry in results.entries), default=MIN_SIDES)
    of_sides = [f"{column}_{side}" for side in range(1, sides + 1) for column in SIDE_COLUMNS]
    return _csv([*ROUND_COLUMNS, "doubts", *of_sides], map(_round_row, results.entries), delimiter)


def standings_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    rows = (
        [VERSION, *(getattr(row, column) for column in STANDING_COLUMNS), "yes" if partial else "no"]
        for row, partial in results.standings
    )
    return _csv(["version", *STANDING_COLUMNS, "partial"], rows, delimiter)


def rounds_jsonl(results: ArchiveResults) -> Iterator[str]:
    return (_line(_round_object(entry)) for entry in results.entries)


def files_jsonl(sources: Sequence[Source], saved: ResultCache) -> Iterator[str]:
    return (
        _line({"file": source.name, "kind": source.kind} | saved.outcome(source).result) for source in sources
    )


def matches_cmn(results: ArchiveResults) -> Iterator[str]:
    """CMN holds only two sides. Its readers ignore the two fields that are added."""
    matches = [played for played in results.matches if played.match.format.sides == 2 and played.state.rounds]
    document = to_cmn([played.match for played in matches])
    for item, played in zip(document.get("matches", [document]), matches, strict=True):
        item["match"] |= {"label": played.label, "partial": bool(played.reasons)}
        for game, entry in zip(item["match"]["games"], (e for e in played.entries if e.state), strict=True):
            if not entry.twenties_known:
                del game["twenties"]
    yield from json.JSONEncoder(indent=1).iterencode(document)
    yield "\n"


def _line(fields: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION} | fields) + "\n"


def _round_object(entry: ArchiveRound) -> dict[str, Any]:
    state = entry.state
    return {
        "file": entry.file,
        "start_s": entry.start_s,
        "end_file": entry.picture[0] if entry.picture else entry.file,
        "end_s": entry.end_s,
        "match": entry.match or None,
        "game": state and state.game,
        "round": state and state.number,
        "status": entry.status,
        "players": [
            {
                "colour": side.colour,
                "name": side.name,
                "total": side.total,
                "twenties": side.twenties if entry.twenties_known else None,
                "points": state and state.points[number],
            }
            for number, side in enumerate(entry.sides)
        ],
        "winner": entry.winner and entry.winner.colour,
        "differential": entry.differential,
        "doubts": [asdict(doubt) for doubt in entry.doubts],
    }


def _round_row(entry: ArchiveRound) -> list[Any]:
    told = _round_object(entry)
    times = (None if time_s is None else _Time(full_clock(time_s)) for time_s in (entry.start_s, entry.end_s))
    verdict = (entry.winner and entry.winner.name, entry.differential) if entry.counts else (None, None)
    return [
        *(VERSION, entry.file, *times),
        None if told["end_file"] == entry.file else told["end_file"],
        *(told[column] for column in ("match", "game", "round", "status")),
        *verdict,
        " ".join(doubt.message for doubt in entry.doubts),
        *(player[column] for player in told["players"] for column in SIDE_COLUMNS),
    ]


class _Time(str):
    """Text that a spreadsheet is meant to read as a time."""


def _csv(columns: Sequence[str], rows: Iterable[Sequence[Any]], delimiter: str) -> Iterator[str]:
    yield "\ufeff"  # without it Excel does not take the file for UTF-8
    yield delimiter.join(columns) + "\r\n"
    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(
            [*map(_cell, row), *[None] * (len(columns) - len(row))]
        )
        yield line.getvalue()


def _cell(value: Any) -> Any:
    if type(value) is not str:
        return value
    return f"'{value}" if _NOT_LEFT_AS_TEXT.fullmatch(value) else escape_text(value)
