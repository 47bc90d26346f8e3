"""Kept matches and rounds as the JSON objects that the pages, the API and the exports share."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.exports import match_summary, to_cmn, to_csv
from vision_scorer.matches.match import QUICK, StoredMatch, StoredRound
from vision_scorer.matches.questions import Question, must_wait, open_questions
from vision_scorer.matches.round import CorrectedDisc, RoundRecord
from vision_scorer.results import Round
from vision_scorer.rules.matches import Team, pay_round, round_winner
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.sides import PLACEHOLDERS
from vision_scorer.rules.standings import rank_entrants

EXPORT_FORMAT, EXPORT_VERSION = "crokinole-matches", 1
EXPORT_KINDS = {"json": ".json", "csv": ".csv", "cmn": ".cmn.json"}
NIGHT_ENDS_HOUR = 5  # a club night may run past midnight


def start_of_tonight(now: datetime | None = None) -> datetime:
    """The last time that it was five in the morning, by this computer's clock."""
    day = (now or datetime.now()) - timedelta(hours=NIGHT_ENDS_HOUR)
    return day.replace(hour=NIGHT_ENDS_HOUR, minute=0, second=0, microsecond=0).astimezone()


def match_document(kept: StoredMatch) -> dict[str, Any]:
    """`rounds` lists the played rounds. Those after the deciding one have `counts` false."""
    summary = match_summary(kept.match)
    counted = summary["rounds"]
    rounds = [
        {"id": each.id, "counts": number < len(counted), "waiting": result.waiting}
        | {"totals": result.totals, "twenties": result.twenties}
        | (counted[number] if number < len(counted) else {})
        for number, (each, result) in enumerate(zip(kept.played, kept.match.rounds, strict=True))
    ]
    return summary | {
        "revision": kept.revision,
        "line_rule": kept.setup.line_rule,
        "board": kept.setup.board,
        "rounds": rounds,
        "undone": [each.id for each in kept.rounds if each.status == "undone" and not each.record.is_blank],
        "open_round": None if kept.state.finished else round_document(kept, kept.open_round),
    }


def round_document(kept: StoredMatch, played: StoredRound) -> dict[str, Any]:
    """A round as it now stands, with the reading and the corrections that it comes from."""
    record, result, format = played.record, played.record.result, kept.setup.format
    is_quick, totals, picture = kept.id == QUICK, result.totals, played.picture
    players = [()] * len(record.colours) if is_quick else [team.players for team in kept.setup.teams]
    url = f"/v1/matches/{kept.id}/rounds/{played.id}"
    return {
        "id": played.id,
        "match": kept.id,
        "status": played.status,
        "sides": [_side(number, team) for number, team in enumerate(map(Team, record.colours, players))],
        "totals": totals,
        "set_aside": record.set_aside,
        "twenties": result.twenties,
        "winner": round_winner(result),
        "differential": find_lead(totals).differential if totals else None,
        "paid": None if is_quick else pay_round(format, result),
        "waiting": bool(open_questions(record)) if is_quick else must_wait(record, format),
        "questions": [_question(question) for question in open_questions(record)],
        "discs": [_disc(disc) for disc in record.discs],
        "discs_left": _discs_left(record, format.discs),
        "picture": picture and {"url": f"{url}/picture?v={picture.digest}", "box_px": picture.box_px},
        "reading": record.reading and record.reading.to_dict(),
        "corrections": asdict(record.corrections),
    }


def standings_document(matches: Sequence[StoredMatch], order: Sequence[str]) -> dict[str, Any]:
    rows = rank_entrants([kept.match for kept in matches], order)
    return {"order": list(order), "standings": [asdict(row) for row in rows]}


def export(matches: Sequence[StoredMatch], kind: str) -> bytes:
    """An export's file, oldest match first. Raises BadOptionError."""
    matches = sorted(matches, key=lambda kept: kept.started)
    if kind not in EXPORT_KINDS:
        raise BadOptionError(f"An export is one of {', '.join(EXPORT_KINDS)}.")
    if kind == "csv":
        return to_csv(kept.match for kept in matches).encode()
    if kind == "cmn":
        return json.dumps(to_cmn([kept.match for kept in matches]), indent=1).encode() + b"\n"
    whole = {"format": EXPORT_FORMAT, "version": EXPORT_VERSION, "matches": list(map(_in_full, matches))}
    return json.dumps(whole, indent=1).encode() + b"\n"


def _in_full(kept: StoredMatch) -> dict[str, Any]:
    document = match_document(kept)
    for row, played in zip(document["rounds"], kept.played, strict=True):
        detail = round_document(kept, played)
        row.update({name: detail[name] for name in ("sides", "discs", "reading", "corrections")})
    return {name: part for name, part in document.items() if name not in ("open_round", "undone", "revision")}


def _side(number: int, team: Team) -> dict[str, str]:
    return {"colour": team.colour, "name": f"Side {number + 1}" if team.colour in PLACEHOLDERS else team.name}


def _question(question: Question) -> dict[str, Any]:
    choices = [{"label": choice.label, "side": choice.side} for choice in question.choices]
    return vars(question) | {"choices": choices}


def _disc(disc: CorrectedDisc) -> dict[str, Any]:
    return {
        "xy_mm": disc.xy_mm,
        "xy_px": disc.xy_px,
        "top_px": disc.read and disc.read.top_px,
        "side": disc.side,
        "value": disc.value,
        "removed": disc.removed,
        "added": disc.read is None,
    }


def _discs_left(record: RoundRecord, discs_each: int) -> list[int] | None:
    if not isinstance(record.reading, Round):
        return None
    shooters = [record.owners.get(shot.player) for shot in record.reading.shots]
    return [max(0, discs_each - shooters.count(side)) for side in record.sides]
