"""Matches as JSON, CSV and Crokinole Match Notation. Nothing here needs the database."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import vision_scorer
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.csv_writer import Verbatim, csv_lines
from vision_scorer.matches.match import StoredMatch
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import (
    Match,
    RoundState,
    Team,
    forfeiter,
    match_outcome,
    play_match,
    round_outcome,
)
from vision_scorer.rules.names import partners

CSV_VERSION = 1
CSV_COLUMNS = (
    *("version", "match", "date", "format", "game", "round", "side", "name", "colour"),
    *("total", "twenties", "result", "paid", "points", "started", "hammer", "match_result", "forfeit"),
    "forfeit_paid",
)
CMN_VERSION = "1.0"


def timestamp(moment: datetime) -> str:
    """A time in ISO 8601 and UTC."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def to_csv(matches: Iterable[StoredMatch]) -> str:
    """One row for each side in each round that counts. A match with none has a row a side, for its result."""
    rows = ([row.get(column) for column in CSV_COLUMNS] for stored in matches for row in _csv_rows(stored))
    return "".join(csv_lines(CSV_COLUMNS, rows))


def _csv_rows(stored: StoredMatch) -> Iterator[dict[str, Any]]:
    match, state, gave_up = stored.match, stored.state, forfeiter(stored.match, stored.state)
    counted: list[tuple[RoundState | None, tuple[str, ...]]] = [
        (played, source.record.colours)
        for played, source in zip(state.rounds, stored.played, strict=False)  # later ones do not count
        if not played.result.waiting
    ]
    counted = counted or [(None, stored.setup.colours)]
    for number, (played, colours) in enumerate(counted, 1):
        for side, (team, colour) in enumerate(zip(match.teams, colours, strict=True)):
            yield {
                "version": CSV_VERSION,
                "match": match.id,
                "date": Verbatim(timestamp(match.started)),
                "format": match.format.name,
                "side": side + 1,
                "name": Team(colour, team.players).name,
                "colour": colour,
                "match_result": match_outcome(match, state, side) if state.finished else None,
                "forfeit": int(side == gave_up),
                "forfeit_paid": state.forfeit_paid[side] if number == len(counted) else 0,  # once, so it sums
            } | (_round_cells(played, side) if played else {})


def _round_cells(played: RoundState, side: int) -> dict[str, Any]:
    return {
        "game": played.game,
        "round": played.number,
        "total": played.result.totals[side] if played.result.totals else "",
        "twenties": played.result.twenties[side],
        "result": round_outcome(played.result, side),
        "paid": played.paid[side],
        "points": played.points[side],
        "started": int(played.starter == side),
        "hammer": int(played.hammer == side),
    }


def cmn_document(matches: Sequence[Match]) -> dict[str, Any]:
    """One match as a CMN document, or any other number as a batch.

    A batch names in `left_out` the matches that CMN cannot hold. Raises BadOptionError if it holds none.
    """
    head = {"cmn": CMN_VERSION, "source": {"app": "crokinole-scorer", "version": vision_scorer.__version__}}
    reasons = list(map(cmn_refusal, matches))
    if matches and all(reasons):
        raise BadOptionError(f"{' '.join(dict.fromkeys(filter(None, reasons)))} Export JSON or CSV instead.")
    entries, left_out = [], []
    for match, reason in zip(matches, reasons, strict=True):
        if reason:
            left_out.append({"id": match.id, "message": reason})
        else:
            entries.append({"id": match.id, "match": _cmn_match(match)})
    if len(matches) == 1:
        return head | entries[0]
    return head | {"batch": True, "matches": entries, "left_out": left_out}


def cmn_refusal(match: Match) -> str | None:
    """Why CMN cannot hold a match, as a sentence, or None if it can."""
    if match.format.sides != 2:
        return "CMN holds only two sides."
    if [len(names) for names in _cmn_players(match)] not in ([1, 1], [2, 2]):
        return "CMN holds only singles and doubles."
    return None if play_match(match).finished else "CMN holds only finished matches."


def _cmn_players(match: Match) -> list[list[str]]:
    """Each side's people. Where a side of two has one name or none, the other is that one's partner."""
    sides = [[person for name in team.names for person in partners(name) or [name]] for team in match.teams]
    return [
        names + [f"{names[0]}'s partner"] * (size - len(names))
        for names, size in zip(sides, match.format.players, strict=True)
    ]


def _cmn_match(match: Match) -> dict[str, Any]:
    state, players = play_match(match), _cmn_players(match)
    return {
        "date": timestamp(match.started),
        "format": "doubles" if len(players[0]) > 1 else "singles",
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
