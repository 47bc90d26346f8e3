"""The exports of a batch, each as pieces of text so that none is held whole in memory."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from vision_scorer.batch.result_cache import ResultCache
from vision_scorer.batch.sources import Source
from vision_scorer.matches.archive import ArchiveResults, ArchiveRound, full_clock
from vision_scorer.matches.csv_writer import Verbatim, csv_lines
from vision_scorer.matches.exports import to_cmn
from vision_scorer.rules.matches import Team
from vision_scorer.rules.sides import MIN_SIDES

VERSION = 1
ROUND_COLUMNS = (
    *("version", "file", "start", "end", "end_file", "match", "game", "round"),
    *("status", "winner", "differential", "doubts"),
)
SIDE_COLUMNS = ("name", "colour", "total", "twenties", "points")
STANDING_COLUMNS = ("rank", "name", "played", "wins", "draws", "losses", "points", "twenties", "ahead_on")


def rounds_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    side_count = max((len(round_.record.colours) for round_ in results.rounds), default=MIN_SIDES)
    side_columns = [f"{column}_{side}" for side in range(1, side_count + 1) for column in SIDE_COLUMNS]
    rows = (_round_row(round_, side_count) for round_ in results.rounds)
    return csv_lines([*ROUND_COLUMNS, *side_columns, "hammer"], rows, delimiter)


def standings_csv(results: ArchiveResults, delimiter: str) -> Iterator[str]:
    rows = (
        [VERSION, *(getattr(row, column) for column in STANDING_COLUMNS), "yes" if partial else "no"]
        for row, partial in results.standings
    )
    return csv_lines(["version", *STANDING_COLUMNS, "partial"], rows, delimiter)


def rounds_jsonl(results: ArchiveResults) -> Iterator[str]:
    return (_json_line(_round_object(round_)) for round_ in results.rounds)


def files_jsonl(sources: Sequence[Source], cache: ResultCache) -> Iterator[str]:
    return (
        _json_line({"file": source.name, "kind": source.kind} | cache.outcome(source).result)
        for source in sources
    )


def matches_cmn(results: ArchiveResults) -> Iterator[str]:
    """The two-sided matches, since CMN holds no others. Its readers ignore the two fields that are added."""
    matches = [each for each in results.matches if each.match.format.sides == 2 and each.state.rounds]
    document = to_cmn([each.match for each in matches])
    for item, each in zip(document.get("matches", [document]), matches, strict=True):
        item["match"] |= {"label": each.label, "partial": bool(each.partial_reasons)}
        counting = (round_ for round_ in each.rounds if round_.state)
        for game, round_ in zip(item["match"]["games"], counting, strict=True):
            if not round_.record.twenties_known:
                del game["twenties"]
    yield from json.JSONEncoder(indent=1).iterencode(document)
    yield "\n"


def _json_line(fields: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION} | fields) + "\n"


def _hammer(round_: ArchiveRound) -> Team | None:
    """The side that had the last shot. None when that is unknown, or the round has no result."""
    teams = [side.team for side in round_.sides] if round_.is_scored else []
    return next((team for team in teams if team.colour == round_.hammer), None)


def _round_object(round_: ArchiveRound) -> dict[str, Any]:
    state, winner, hammer = round_.state, round_.winner, _hammer(round_)
    return {
        "file": round_.file,
        "start_s": round_.start_s,
        "end_file": round_.end_file,
        "end_s": round_.end_s,
        "match": round_.match or None,
        "game": state and state.game,
        "round": state and state.number,
        "status": round_.status,
        "players": [
            {
                "colour": side.team.colour,
                "name": side.team.name,
                "total": side.total,
                "twenties": side.twenties if round_.record.twenties_known else None,
                "points": state and state.points[number],
            }
            for number, side in enumerate(round_.sides)
        ],
        "winner": winner and winner.colour,
        "differential": round_.differential,
        "doubts": [asdict(doubt) for doubt in round_.doubts],
        "hammer": hammer and hammer.colour,
    }


def _round_row(round_: ArchiveRound, side_count: int) -> list[Any]:
    """The cells of a round, with empty ones for the sides that it has fewer than `side_count`."""
    fields, winner, hammer = _round_object(round_), round_.winner, _hammer(round_)
    times_s = round_.start_s, round_.end_s
    players = fields["players"] + [{}] * (side_count - len(fields["players"]))
    return [
        *(VERSION, round_.file),
        *(None if time_s is None else Verbatim(full_clock(time_s)) for time_s in times_s),
        None if round_.end_file == round_.file else round_.end_file,
        *(fields[column] for column in ("match", "game", "round", "status")),
        *((winner and winner.name, round_.differential) if round_.is_scored else (None, None)),
        " ".join(doubt["message"] for doubt in fields["doubts"]),
        *(player.get(column) for player in players for column in SIDE_COLUMNS),
        hammer and hammer.name,
    ]
