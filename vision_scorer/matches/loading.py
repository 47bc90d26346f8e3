"""Rows of the database to matches. A match whose rows make no sense raises DamagedMatchError."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Generic, TypeVar, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from vision_scorer.errors import ScorerError
from vision_scorer.matches.database import error_code
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError
from vision_scorer.matches.match import QUICK, Box, RoundPicture, Setup, Status, StoredMatch, StoredRound
from vision_scorer.matches.questions import must_wait, open_questions
from vision_scorer.matches.round_summary import SUMMARY_SQL, summary_result
from vision_scorer.matches.schemas import round_from_json, setup_from_json
from vision_scorer.rules.formats import FORMATS, Format
from vision_scorer.rules.matches import Match, pay_round

QUICK_SETUP = Setup(FORMATS["classic"], ())
START_YEARS = range(1970, 3000)  # every system can give these in local time

_ID = re.compile(rb"[A-Za-z0-9_-]{1,64}")
_STATUSES: dict[bytes, Status] = {status.encode(): status for status in get_args(Status)}
_BOX = TypeAdapter(Box, config=ConfigDict(allow_inf_nan=False))

# Text is fetched as bytes: sqlite3 fails a whole query at one cell that is not UTF-8.
_MATCH_ROW = """SELECT CAST(started AS BLOB) AS started, CAST(setup AS BLOB) AS setup,
    CAST(profile AS BLOB) AS profile, iif(typeof(revision) = 'integer', revision, NULL) AS revision
    FROM matches WHERE id = ?"""
_ROUND_COLUMNS = "CAST(id AS BLOB), CAST(status AS BLOB), typeof(position) = 'integer'"
_ROUND_ROWS = f"""SELECT {_ROUND_COLUMNS}, CAST(sheet AS BLOB), CAST(digest AS BLOB), CAST(box_px AS BLOB)
    FROM rounds LEFT JOIN pictures ON pictures.match_id = rounds.match_id AND round_id = id
    WHERE rounds.match_id = ? ORDER BY position"""
_SUMMARY_ROWS = f"""SELECT {_ROUND_COLUMNS}, iif(status = 'played', {SUMMARY_SQL}, NULL)
    FROM rounds WHERE match_id = ? ORDER BY position"""

_Loaded = TypeVar("_Loaded", StoredMatch, Match)


@dataclass(frozen=True)
class MatchList(Generic[_Loaded]):
    """The matches that could be loaded, and an error for each one that could not."""

    matches: list[_Loaded] = field(default_factory=list)
    damaged: list[DamagedMatchError] = field(default_factory=list)


def match_rowids(db: sqlite3.Connection, since: str = "") -> dict[str, int]:
    """The rowid of each match by its id, the last changed first. A damaged id is given as `row-N`.

    With `since`, a stored time, matches that are known to have started earlier are left out.
    """
    rows = db.execute(
        """SELECT rowid, iif(typeof(id) = 'text', CAST(id AS BLOB), x'') FROM matches
        WHERE id IS NOT ? AND (started >= ? OR started NOT GLOB '[1-9][0-9][0-9][0-9]-*+00:00'
            OR julianday(started) IS NULL)
        ORDER BY julianday(changed) IS NULL, changed DESC""",
        (QUICK, since),
    )
    return {name.decode() if _ID.fullmatch(name) else f"row-{rowid}": rowid for rowid, name in rows}


def load_each(
    db: sqlite3.Connection,
    load: Callable[[sqlite3.Connection, str], _Loaded],
    since: str = "",
    limit: int | None = None,
) -> MatchList[_Loaded]:
    """Load matches, the last changed first, until `limit` of them have loaded."""
    found: MatchList[_Loaded] = MatchList()
    for match_id in match_rowids(db, since):
        if len(found.matches) == limit:
            break
        try:
            found.matches.append(load(db, match_id))
        except DamagedMatchError as error:
            found.damaged.append(error)
    return found


def load_match(db: sqlite3.Connection, match_id: str) -> StoredMatch:
    """A match in full, but for its pictures' bytes. Raises NotFoundError or DamagedMatchError."""
    with _checking(match_id, "a row"):
        row = db.execute(_MATCH_ROW, (match_id,)).fetchone()
        round_rows = db.execute(_ROUND_ROWS, (match_id,)).fetchall()
    if row is None:
        if match_id.startswith("row-") and match_id in match_rowids(db):
            raise DamagedMatchError(match_id, "its id cannot be read")
        raise NotFoundError("There is no such match. It may have been deleted.")
    if match_id == QUICK:
        return _quick_scores(round_rows)

    with _checking(match_id, "its setup"):
        setup = _setup(row)
    with _checking(match_id, "its start time"):
        started = _started(row)
    if row["revision"] is None or row["revision"] < 1:
        raise DamagedMatchError(match_id, "its revision is not a count")
    rounds = []
    for number, round_row in enumerate(round_rows, 1):
        with _checking(match_id, f"round {number}"):
            rounds.append(_round(round_row, setup.format))
    if (open_count := sum(each.status == "open" for each in rounds)) != 1:
        raise DamagedMatchError(match_id, f"it has {open_count} open rounds, not one")
    # A damaged saved table costs nothing: the next photo fails to parse it, and measures the board again.
    profile = row["profile"] and row["profile"].decode(errors="replace")
    stored = StoredMatch(match_id, started, row["revision"], setup, tuple(rounds), profile or None)
    with _checking(match_id, "its score"):
        _ = stored.state  # worked out here, where a failure is blamed on this match alone
    return stored


def load_setup(db: sqlite3.Connection, match_id: str) -> Setup:
    """A match's setup alone. Raises as `load_match` does."""
    with _checking(match_id, "its setup"):
        if row := db.execute(_MATCH_ROW, (match_id,)).fetchone():
            return _setup(row)
    return load_match(db, match_id).setup


def load_results(db: sqlite3.Connection, match_id: str) -> Match:
    """The same as `load_match(...).match`, several times faster.

    It may not notice damage that has no bearing on the score, such as to a picture or a board's geometry.
    """
    try:
        match = _match_from_summaries(db, match_id)
    except (ValueError, sqlite3.DatabaseError):
        match = None
    return match or load_match(db, match_id).match


def _match_from_summaries(db: sqlite3.Connection, match_id: str) -> Match | None:
    row = db.execute(_MATCH_ROW, (match_id,)).fetchone()
    if row is None or (row["revision"] or 0) < 1:
        return None
    setup, results, open_count = _setup(row), [], 0
    for _, status, has_position, summary in db.execute(_SUMMARY_ROWS, (match_id,)).fetchall():
        if status not in _STATUSES or not has_position:
            return None
        open_count += status == b"open"
        if status == b"played":
            if (result := summary_result(summary, setup.format)) is None:
                return None
            results.append(result)
    if open_count != 1:
        return None
    return Match(
        match_id, _started(row), setup.format, setup.teams, tuple(results), setup.first, setup.ending
    )


@contextmanager
def _checking(match_id: str, part: str) -> Iterator[None]:
    """Turn whatever bad data raises into a DamagedMatchError that names this part of the match."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        problem = f"{where}: " * bool(where) + fault["msg"].removeprefix("Value error, ")
        raise DamagedMatchError(match_id, f"{part} cannot be read ({problem})") from None
    except (ValueError, TypeError, LookupError, ArithmeticError, ScorerError):
        raise DamagedMatchError(match_id, f"{part} makes no sense") from None
    except sqlite3.DatabaseError as error:
        if error_code(error) != sqlite3.SQLITE_CORRUPT:
            raise
        raise DamagedMatchError(match_id, "its part of the database file is corrupt") from None


def _setup(row: sqlite3.Row) -> Setup:
    setup = setup_from_json(row["setup"])
    if not setup.teams:
        raise ValueError("no sides")
    return setup


def _started(row: sqlite3.Row) -> datetime:
    started = datetime.fromisoformat((row["started"] or b"").decode())
    if started.tzinfo is None or started.year not in START_YEARS:
        raise ValueError("not a time that was stored")
    return started


def _round(row: sqlite3.Row, format: Format | None) -> StoredRound:
    """Raises for a round that cannot be parsed or scored. A quick score has no `format`."""
    round_id, status, has_position, text, digest, box_px = row
    picture = RoundPicture(digest.decode(), _BOX.validate_json(box_px)) if digest else None
    stored = StoredRound(str(round_id, "utf-8"), _STATUSES[status], round_from_json(text), picture)
    if not has_position or (picture and min(picture.box_px[2:]) <= 0):
        raise ValueError("no position, or an empty picture")
    record, result = stored.record, stored.record.result
    if format is None:
        open_questions(record)
        return stored
    if len(record.colours) != format.sides or (stored.status == "played" and record.is_blank):
        raise ValueError("the wrong number of sides, or nothing to score")
    pay_round(format, result)
    if stored.status != "played":  # a played round's questions are tried with its match's score
        must_wait(record, format)
    return stored


def _quick_scores(rows: list[sqlite3.Row]) -> StoredMatch:
    """Quick scores have no bearing on each other, so a damaged one is left out of the rest."""
    rounds, damaged = [], []
    for row in rows:
        try:
            with _checking(QUICK, "it"):
                rounds.append(_round(row, None))
        except DamagedMatchError:
            damaged.append((row[0] or b"").decode(errors="replace"))
    return StoredMatch(QUICK, datetime.now(UTC), 1, QUICK_SETUP, tuple(rounds), damaged_rounds=tuple(damaged))
