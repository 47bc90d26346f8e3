"""The exports of a batch, each as pieces of text so that none is held whole in memory."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.sources import Source
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, MatchSummary, full_clock
from vision_scorer.matches.csv_writer import Verbatim, csv_lines
from vision_scorer.matches.exports import cmn_document, cmn_refusal
from vision_scorer.matches.statistics_csv import shots_csv
from vision_scorer.rules.sides import MIN_SIDES

VERSION = 1
ROUND_COLUMNS = (
    *("version", "file", "start", "end", "end_file", "match", "game", "round"),
    *("status", "winner", "differential", "doubts"),
)
SIDE_COLUMNS = ("name", "colour", "total", "twenties", "points")
STANDING_COLUMNS = ("rank", "name", "played", "wins", "draws", "losses", "points", "twenties", "ahead_on")


def keep_for_exports(results: ArchiveResults, match: FootageMatch, delimiter: str) -> None:
    """Add a match's summary, its rounds and its shots to `results`."""
    summary = MatchSummary(
        match.match,
        match.state,
        match.label,
        match.declared,
        match.partial_reasons,
        [each.record.twenties_known for each in match.placed],
        [each.id for each in match.listed],
        bool(match.states),
    )
    results.matches.extend([summary])
    results.rounds.extend(map(match.describe, match.listed))
    lines = shots_csv([(match.label, match.facts)], delimiter)
    results.shot_lines.extend(islice(lines, 2, None))  # those after the byte-order mark and the heading


def rounds_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    side_count = max([MIN_SIDES, *(len(each["players"]) for each in results.rounds)])
    side_columns = [f"{column}_{side}" for side in range(1, side_count + 1) for column in SIDE_COLUMNS]
    rows = (_round_row(each, side_count) for each in results.rounds)
    return csv_lines([*ROUND_COLUMNS, *side_columns, "hammer"], rows, delimiter)


def standings_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    rows = (
        [
            VERSION,
            *(getattr(row, column) for column in STANDING_COLUMNS),
            "yes" if results.is_partial(row.name) else "no",
        ]
        for row in results.standings
    )
    return csv_lines(["version", *STANDING_COLUMNS, "partial"], rows, delimiter)


def rounds_jsonl(results: ArchiveResults) -> Iterator[str]:
    return map(_json_line, results.rounds)


def files_jsonl(sources: Sequence[Source], cache: ResultCache) -> Iterator[str]:
    return (
        _json_line({"file": source.name, "kind": source.kind} | cache.outcome(source).result)
        for source in sources
    )


def matches_cmn(results: ArchiveResults) -> Iterator[str]:
    """The matches that CMN can hold. Its readers ignore the two fields that are added."""
    kept = [each for each in results.matches if not cmn_refusal(each.match)]
    document = cmn_document([each.match for each in kept])
    for item, each in zip(document.get("matches", [document]), kept, strict=True):
        item["match"] |= {"label": each.label, "partial": bool(each.partial_reasons)}
        for game, has_twenties in zip(item["match"]["games"], each.twenties_known, strict=True):
            if not has_twenties:
                del game["twenties"]
    yield from json.JSONEncoder(indent=1).iterencode(document)
    yield "\n"


def _json_line(fields: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION} | fields) + "\n"


def _round_row(fields: dict[str, Any], side_count: int) -> list[Any]:
    """The cells of a round's object, with empty ones for the sides that it has fewer than `side_count`."""
    names = {player["colour"]: player["name"] for player in fields["players"]}
    players = fields["players"] + [{}] * (side_count - len(names))
    has_result = fields["status"] not in ("fragment", "discarded")
    return [
        *(VERSION, fields["file"]),
        *(None if fields[key] is None else Verbatim(full_clock(fields[key])) for key in ("start_s", "end_s")),
        None if fields["end_file"] == fields["file"] else fields["end_file"],
        *(fields[column] for column in ("match", "game", "round", "status")),
        *((names.get(fields["winner"]), fields["differential"]) if has_result else (None, None)),
        " ".join(doubt["message"] for doubt in fields["doubts"]),
        *(player.get(column) for player in players for column in SIDE_COLUMNS),
        names.get(fields["hammer"]),
    ]
