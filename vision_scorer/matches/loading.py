"""Records to matches. A match whose records make no sense raises DamagedMatchError, whatever is wrong."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Generic, TypeVar

from pydantic import ValidationError

import vision_scorer
from vision_scorer.inputs.result_json import from_fields
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError, is_disk_failure
from vision_scorer.matches.event_cards import card_of
from vision_scorer.matches.match import QUICK, RoundPicture, Setup, StoredMatch, StoredRound
from vision_scorer.matches.match_records import round_reader, round_values, setup_from
from vision_scorer.matches.questions import must_wait, open_questions
from vision_scorer.matches.record_sets import StateCache, set_numbers
from vision_scorer.matches.records import Connection, Parts, RecordSet, to_json
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.matches import Match, pay_round

QUICK_SETUP = Setup(FORMATS["classic"], ())
CACHED_MATCHES = 4096  # at about 6 kB each: every open page asks for the standings after each change
START_YEARS = range(1970, 3000)  # every system can give these in local time

# A start time that is damaged may be of any night, so its match is always selected.
STARTED_BETWEEN = """started >= :since AND (:until = '' OR started < :until)
    OR started NOT GLOB '[1-9][0-9][0-9][0-9]-*+00:00'"""
AMONG_IDS = "id IN (SELECT value FROM json_each(:ids))"
IN_NO_EVENT = "id NOT IN (SELECT match_id FROM match_events)"
_TEXT_OF_RECORDS = """SELECT CAST(group_concat(key || counter || revision || ifnull(value, '')) AS BLOB)
    FROM records WHERE set_number = record_sets.number"""
_RESULTS = f"""SELECT CAST(results AS BLOB), checksum, CAST(quote(id) || revision || seen AS BLOB),
    ({_TEXT_OF_RECORDS}) FROM record_sets WHERE kind = 'match' AND id = ?"""

_KNOWN_RESULTS: StateCache[Match] = StateCache(CACHED_MATCHES)
_Loaded = TypeVar("_Loaded", StoredMatch, Match)


@dataclass(frozen=True)
class MatchList(Generic[_Loaded]):
    """The matches that could be loaded, and an error for each one that could not."""

    matches: list[_Loaded] = field(default_factory=list)
    damaged: list[DamagedMatchError] = field(default_factory=list)
    more: bool = False  # whether a limit left any out


def match_records(db: Connection, match_id: str) -> RecordSet:
    """Raises NotFoundError or DamagedMatchError."""
    with checking(match_id, "a row"):
        found = RecordSet.load(db, "match", match_id)
        if found.exists:
            return found
    if match_id.startswith("row-") and match_id in set_numbers(db, "match"):
        raise DamagedMatchError(match_id, "its id cannot be read")
    raise NotFoundError("There is no such match. It may have been deleted.")


def load_match(db: Connection, match_id: str) -> StoredMatch:
    """A match in full, but for its pictures' bytes. Raises NotFoundError or DamagedMatchError."""
    return match_from(match_records(db, match_id))


def match_from(records: RecordSet) -> StoredMatch:
    """The match that these records make. Raises DamagedMatchError."""
    db, match_id = records.db, records.id
    with checking(match_id, "its setup"):
        values = records.values()
        setup = setup_from(values)
        setup.check_stored()
        started = datetime.fromisoformat(json.loads(values["started"]))
        if started.tzinfo is None or started.year not in START_YEARS:
            raise ValueError("not a time that was stored")
        by_round = round_values(values)
    rounds = []
    for number, (round_id, own) in enumerate(by_round.items(), 1):
        with checking(match_id, f"round {number}"):
            rounds.append(each := _round(records, round_id, own, setup.colours))
            if len(each.record.colours) != setup.format.sides or (each.status == "open") != (
                number == len(by_round)
            ):
                raise ValueError("the wrong number of sides, or of open rounds")
            pay_round(setup.format, each.record.result)
            if each.status != "played":  # a played round's questions are tried with its match's score
                must_wait(each.record, setup.format)
    with checking(match_id, "its score"):
        # A damaged saved table costs nothing: the next photo fails to parse it, and measures the board again.
        query = "SELECT nullif(CAST(profile AS TEXT), '') FROM record_sets WHERE number = ?"
        (profile,) = db.execute(query, (records.number,)).fetchone()
        event_id = event_of(db, match_id)
        card = card_of(db, event_id, match_id) if event_id else None
        changed = max(each.changed for each in records.records)
        stored = StoredMatch(
            match_id, started, records.revision, setup, tuple(rounds), profile, event_id, (), card, changed
        )
        _ = stored.state  # worked out here, where a failure is blamed on this match alone
    return stored


def quick_score_from(records: RecordSet) -> StoredRound:
    """Raises DamagedMatchError."""
    with checking(records.id, "it"):
        values = {key.partition("/")[2]: text for key, text in records.values().items() if "/" in key}
        loaded = _round(records, records.id, values, ())
        open_questions(loaded.record)
        _ = loaded.record.result
    return loaded


def load_quick_scores(db: Connection, ids: list[str]) -> StoredMatch:
    """These quick scores, as the rounds of the match QUICK. A damaged one affects no other."""
    rounds, damaged = [], []
    for round_id in ids:
        try:
            with checking(round_id, "it"):
                if (records := RecordSet.load(db, "quick", round_id)).exists:
                    rounds.append(quick_score_from(records))
        except DamagedMatchError:
            damaged.append(round_id)
    (revision,) = db.execute("SELECT max(revision + 0) FROM record_sets WHERE kind = 'quick'").fetchone()
    return StoredMatch(
        QUICK,
        datetime.now(UTC),
        int(revision or 1),
        QUICK_SETUP,
        tuple(rounds),
        damaged_rounds=tuple(damaged),
    )


def load_results(db: Connection, where: str, values: Parts) -> MatchList[Match]:
    """The `match` of each match that meets a condition, from `remember_result` where that still holds."""
    found: MatchList[Match] = MatchList()
    for match_id, state in set_numbers(db, "match", where, values, column="state").items():
        try:
            found.matches.append(_KNOWN_RESULTS.get(state, partial(_load_result, db, match_id)))
        except DamagedMatchError as error:
            found.damaged.append(error)
    return found


def remember_result(records: RecordSet, stored: StoredMatch) -> None:
    """Store what the rules need of a match, which spares the standings scoring each of its rounds again."""
    _, _, *content = records.db.execute(_RESULTS, (records.id,)).fetchone()
    results = to_json(stored.match) or ""
    values = (results, _checksum(results.encode(), *content), records.number)
    records.db.execute("UPDATE record_sets SET results = ?, checksum = ? WHERE number = ?", values)


def remembered_result(db: Connection, match_id: str) -> Match | None:
    """None once a byte of the match has changed, or the scorer's version has."""
    with suppress(sqlite3.DatabaseError, TypeError):
        results, checksum, *content = db.execute(_RESULTS, (match_id,)).fetchone()
        return from_fields(Match, json.loads(results)) if checksum == _checksum(results, *content) else None
    return None


def event_of(db: Connection, match_id: str) -> str | None:
    """The id of the club event that a match belongs to."""
    row = db.execute(
        "SELECT event_id FROM match_events WHERE match_id = ? ORDER BY event_id", (match_id,)
    ).fetchone()
    return row[0] if row else None


@contextmanager
def checking(match_id: str, part: str) -> Iterator[None]:
    """Turn whatever bad data raises into a DamagedMatchError that names this part of the match."""
    try:
        yield
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"][1:]))
        raise DamagedMatchError(match_id, f"{part} cannot be read" + f" at {where}" * bool(where)) from None
    except Exception as error:  # stored data may be anything, and must never stop the other matches
        if is_disk_failure(error) or isinstance(error, DamagedMatchError):
            raise
        raise DamagedMatchError(match_id, f"{part} makes no sense") from None


def _round(
    records: RecordSet, round_id: str, values: Mapping[str, str], colours: tuple[str, ...]
) -> StoredRound:
    """A round with its picture's box. One whose picture is missing or damaged keeps its score."""
    loaded = round_reader(records.id, round_id)(tuple(values.items()), colours)
    if loaded.picture is None:
        return loaded
    db, digest, picture = records.db, loaded.picture.digest, None
    with suppress(sqlite3.DatabaseError, ValueError, TypeError):
        (box,) = db.execute("SELECT box_px FROM round_pictures WHERE digest = ?", (digest,)).fetchone()
        picture = from_fields(RoundPicture, {"digest": digest, "box_px": json.loads(box)})
    return replace(loaded, picture=picture if picture and min(picture.box_px[2:]) > 0 else None)


def _checksum(*content: bytes) -> int:
    return zlib.crc32(b"".join((vision_scorer.__version__.encode(), *content)))


def _load_result(db: Connection, match_id: str) -> Match:
    return remembered_result(db, match_id) or load_match(db, match_id).match
