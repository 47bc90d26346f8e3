"""Stored matches as the views of `served_schemas.py`. Only fields that no model has are named here."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

from vision_scorer.matches import served_schemas as served
from vision_scorer.matches.edits import next_match_id
from vision_scorer.matches.errors import DamagedMatchError
from vision_scorer.matches.exports import cmn_document, to_csv
from vision_scorer.matches.facts import match_facts
from vision_scorer.matches.loading import MatchList
from vision_scorer.matches.match import QUICK, StoredMatch, StoredRound
from vision_scorer.matches.questions import must_wait, open_questions
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.statistics_csv import players_csv, shots_csv
from vision_scorer.matches.views import view
from vision_scorer.results import Round
from vision_scorer.rules.matches import Team, pay_round, round_winner
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.sides import PLACEHOLDERS
from vision_scorer.rules.statistics import statistics

EXPORT_FORMAT, EXPORT_VERSION = "crokinole-matches", 1
EXPORT_KINDS = {
    "json": ".json",
    "csv": ".csv",
    "cmn": ".cmn.json",
    "shots": "-shots.csv",
    "players": "-players.csv",
}

_View = TypeVar("_View")


def match_document(stored: StoredMatch, prefix: str = "") -> served.MatchJson:
    """A match with a line for each played round, and its open round in full. `prefix` starts its URLs."""
    return _match(
        served.MatchJson,
        stored,
        event=stored.event_id,
        next_id=next_match_id(stored.id),
        rounds=_played_rounds(stored),
        undone=[each.id for each in stored.rounds if each.status == "undone" and not each.record.is_blank],
        open_round=None if stored.state.finished else round_document(stored, stored.open_round, prefix),
    )


def round_document(stored: StoredMatch, round: StoredRound, prefix: str = "") -> served.RoundJson:
    """A round's corrected tally and open questions, with the reading and the corrections behind them."""
    record, result, format = round.record, round.record.result, stored.setup.format
    is_quick, questions = stored.id == QUICK, open_questions(record)
    no_remedy = {} if round.has_photo else {"retake": False, "rings": False}

    def linked(kind: type[_View], part: str) -> _View | None:
        kept = getattr(round, part)
        path = kept and f"v1/matches/{stored.id}/rounds/{round.id}/{part}?v={kept.digest}"
        return view(kind, kept, url=f"{prefix}/{path}", path=path) if kept else None

    return view(
        served.RoundJson,
        round,
        record,
        result,
        **_sides_and_discs(stored, record),
        match=stored.id,
        revision=stored.revision,
        winner=round_winner(result),
        differential=find_lead(result.totals).differential if result.totals else None,
        paid=None if is_quick else pay_round(format, result),
        waiting=bool(questions) and (is_quick or must_wait(record, format)),
        questions=[view(served.QuestionJson, question, **no_remedy) for question in questions],
        discs_left=_discs_left(record, format.discs),
        picture=linked(served.PictureJson, "picture"),
        replay=linked(served.ReplayJson, "replay"),
        has_log=round.log is not None,
    )


def match_list_document(found: MatchList[StoredMatch], prefix: str = "") -> served.MatchListJson:
    matches = (match_document(stored, prefix) for stored in found.matches)
    return view(served.MatchListJson, matches=matches, more=found.more, **damage(found.damaged))


def export(matches: Iterable[StoredMatch], kind: str) -> bytes:
    """The file of one of EXPORT_KINDS.

    `shots` and `players` take the matches one at a time, as they come. The others put the oldest first.
    """
    if kind == "shots":
        return "".join(shots_csv((stored.id, match_facts(stored)) for stored in matches)).encode()
    if kind == "players":
        return "".join(players_csv(statistics(map(match_facts, matches)))).encode()
    matches = sorted(matches, key=lambda stored: stored.started)
    if kind == "csv":
        return to_csv(matches).encode()
    if kind == "cmn":
        return json.dumps(cmn_document([stored.match for stored in matches]), indent=1).encode() + b"\n"
    exported = (_match(served.ExportedMatchJson, each, rounds=_exported_rounds(each)) for each in matches)
    document = view(served.ExportJson, format=EXPORT_FORMAT, version=EXPORT_VERSION, matches=exported)
    return json.dumps(document, indent=1).encode() + b"\n"


def damage(errors: Sequence[DamagedMatchError]) -> dict[str, Any]:
    """The field `damaged` of an answer about several matches. It is there only when some did not load."""
    listed = [{"id": error.match_id, "message": error.phone_message} for error in errors]
    return {"damaged": listed} if listed else {}


def _match(kind: type[_View], stored: StoredMatch, **given: object) -> _View:
    return view(kind, stored, stored.setup, stored.state, sides=stored.setup.teams, **given)


def _played_rounds(stored: StoredMatch) -> Iterator[served.PlayedRoundJson]:
    for played, result, state in zip_longest(stored.played, stored.match.rounds, stored.state.rounds):
        row = view(served.PlayedRoundJson, state, result, id=played.id, counts=state is not None)
        if state is None:
            del row["winner"]
        yield row


def _exported_rounds(stored: StoredMatch) -> Iterator[dict[str, object]]:
    for row, played in zip(_played_rounds(stored), stored.played, strict=True):
        yield {
            **row,
            **view(served.RoundDetailJson, played.record, **_sides_and_discs(stored, played.record)),
        }


def _sides_and_discs(stored: StoredMatch, record: RoundRecord) -> dict[str, object]:
    players = [team.players for team in stored.setup.teams]
    if stored.id == QUICK:
        players = [(name,) if name else () for name in record.names or [""] * len(record.colours)]
    return {
        "sides": [
            {"colour": team.colour, "name": f"Side {number}"}
            if team.colour in PLACEHOLDERS and not team.players
            else team
            for number, team in enumerate(map(Team, record.colours, players), 1)
        ],
        "discs": [
            view(
                served.DiscJson, disc, top_px=disc.detected and disc.detected.top_px, added=not disc.detected
            )
            for disc in record.discs
        ],
    }


def _discs_left(record: RoundRecord, discs_each: int) -> list[int] | None:
    """The shots that each side has still to take, or None when no camera counted them."""
    if not isinstance(record.reading, Round):
        return None
    shooters = [record.owners.get(shot.player) for shot in record.reading.shots]
    return [max(0, discs_each - shooters.count(side)) for side in record.sides]
