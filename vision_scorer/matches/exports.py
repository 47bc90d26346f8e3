"""Matches as JSON, CSV and Crokinole Match Notation. Nothing here needs the database."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC
from typing import Any

import vision_scorer
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Match, RoundState, play_match

CSV_VERSION = 1
CSV_COLUMNS = (
    *("version", "match", "date", "format", "game", "round", "side", "name", "colour"),
    *("total", "twenties", "result", "paid", "points", "started", "hammer", "match_result"),
)
CMN_VERSION = "1.0"
_FORMULA_LEADS = ("=", "+", "-", "@", "\t", "\r")


def timestamp(match: Match) -> str:
    return match.started.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def match_summary(match: Match) -> dict[str, Any]:
    """The match and its state as a JSON object."""
    state = play_match(match)
    return {
        "id": match.id,
        "started": timestamp(match),
        "format": asdict(match.format),
        "sides": [
            {"colour": team.colour, "players": list(team.players), "name": team.name} for team in match.teams
        ],
        "first": match.first,
        "ending": match.ending and asdict(match.ending),
        **asdict(state),
        "points": state.points,
        "rounds": [_round_summary(played) for played in state.rounds],
    }


def _round_summary(played: RoundState) -> dict[str, Any]:
    summary = asdict(played)
    del summary["result"]
    return summary | {"totals": played.result.totals, "twenties": played.result.twenties}


def spreadsheet_text(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_LEADS) or text.lstrip().startswith(_FORMULA_LEADS) else text


def to_csv(matches: Iterable[Match]) -> str:
    """One row for each side in each round that counts. A match with none has a row a side, for its result."""
    text = io.StringIO()
    writer = csv.DictWriter(text, CSV_COLUMNS)
    writer.writeheader()
    for match in matches:
        state = play_match(match)
        counted: Sequence[RoundState | None] = [each for each in state.rounds if not each.result.waiting]
        for played in counted or [None]:
            for side, team in enumerate(match.teams):
                row = {
                    "version": CSV_VERSION,
                    "match": spreadsheet_text(match.id),
                    "date": timestamp(match),
                    "format": match.format.name,
                    "side": side + 1,
                    "name": spreadsheet_text(team.name),
                    "colour": spreadsheet_text(team.colour),
                    "match_result": _verdict(state.winner, side) if state.finished else "",
                }
                writer.writerow(row | (_round_cells(played, side) if played else {}))
    return text.getvalue()


def _verdict(winner: int | None, side: int) -> str:
    return "tie" if winner is None else "win" if winner == side else "loss"


def _round_cells(played: RoundState, side: int) -> dict[str, Any]:
    return {
        "game": played.game,
        "round": played.number,
        "total": played.result.totals[side] if played.result.totals else "",
        "twenties": played.result.twenties[side],
        "result": _verdict(played.winner, side),
        "paid": played.paid[side],
        "points": played.points[side],
        "started": int(played.starter == side),
        "hammer": int(played.hammer == side),
    }


def to_cmn(matches: Sequence[Match]) -> dict[str, Any]:
    """One match as a CMN document, or any other number as a batch. Raises BadOptionError past two sides."""
    head = {"cmn": CMN_VERSION, "source": {"app": "crokinole-scorer", "version": vision_scorer.__version__}}
    entries = [{"id": match.id, "match": _cmn_match(match)} for match in matches]
    return head | entries[0] if len(entries) == 1 else head | {"batch": True, "matches": entries}


def _cmn_match(match: Match) -> dict[str, Any]:
    if match.format.sides != 2:
        raise BadOptionError(
            f"CMN holds only two sides, and {match.format.title} has more. Export it as JSON or CSV."
        )
    state = play_match(match)
    players = [team.players or (team.name,) for team in match.teams]
    return {
        "date": timestamp(match),
        "format": "doubles" if max(*match.format.players, *map(len, players)) > 1 else "singles",
        "teams": [{"players": [{"name": name} for name in names]} for names in players],
        **_cmn_format(match.format),
        "games": [
            {"winner": played.winner, "twenties": list(played.result.twenties)}
            | ({"scores": list(played.result.totals)} if played.result.totals else {})
            for played in state.rounds
            if not played.result.waiting
        ],
        "winner": state.winner,
    }


def _cmn_format(format: Format) -> dict[str, Any]:
    """CMN has no words for a playoff of several games, or for one that adds rounds or stops early."""
    if format.games > 1 or format.tie != "stands" or format.stops_early:
        return {}
    if format.rounds:
        return {"gameFormat": {"type": "fixed", "count": format.rounds}}
    return {"gameFormat": {"type": "first_to", "target": format.target}}
