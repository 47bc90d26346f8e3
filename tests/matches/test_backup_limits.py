"""A backup that would unpack to something huge is refused before anything is changed."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.stored_matches import import_backup
from vision_scorer.errors import TooLargeError, UnreadableError
from vision_scorer.matches import backup_limits
from vision_scorer.matches.store import MatchStore

STORED = Path(__file__).parents[1] / "contract" / "stored"
FILES = {1: "matches-1.sqlite3", 2: "version-2/backup.sqlite3", 3: "version-3/backup.sqlite3"}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
A_MATCH = "(SELECT min(number) FROM record_sets WHERE kind = 'match' AND NOT deleted)"


def numbers(count):
    return f"({ENDLESS} LIMIT {count})"


def records(key, count, value="1"):
    cells = f"{A_MATCH}, {key}, i, 'd', '', NULL, 1, NULL, {value}"
    return f"INSERT INTO records SELECT {cells} FROM {numbers(count)}"


def changed(folder, version, script):
    path = Path(shutil.copyfile(STORED / FILES[version], folder / "backup"))
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous = OFF; BEGIN; {script}; COMMIT")
    return path


def assert_refused(path, error, words):
    store = MatchStore(path.parent / "data")
    with pytest.raises(error, match=words):
        import_backup(store, path)
    assert not store.database.path.exists()


@pytest.mark.parametrize(
    ("version", "script"),
    [
        (
            3,
            f"DROP TABLE match_events; CREATE VIEW match_events AS {ENDLESS}",
        ),
        (1, f"CREATE VIEW more AS {ENDLESS}"),
        (3, "CREATE VIRTUAL TABLE more USING fts5 (text)"),
        (3, "ALTER TABLE records ADD more AS (zeroblob(900000000))"),
        (2, "ALTER TABLE rounds ADD more AS (zeroblob(900000000))"),
        (3, "DROP INDEX records_by_key"),
        (3, "DROP INDEX pictures_by_digest"),
        (
            2,
            "CREATE TABLE t AS SELECT * FROM matches; DROP TABLE matches; ALTER TABLE t RENAME TO matches",
        ),
        pytest.param(3, ";".join(f"CREATE TABLE t{n} (a)" for n in range(800)), id="many tables"),
    ],
)
def test_tables_that_do_more_than_store_rows_by_their_keys_are_refused(tmp_path, version, script):
    assert_refused(changed(tmp_path, version, script), UnreadableError, "damaged, so nothing was restored")


@pytest.mark.parametrize(
    ("version", "script", "words"),
    [
        (3, "INSERT INTO round_pictures VALUES ('a', 'a', '', zeroblob(20000001))", "over 20 MB"),
        (1, "UPDATE rounds SET sheet = hex(zeroblob(10000001)) WHERE rowid = 1", "over 20 MB"),
        (3, records("i", 3, "zeroblob(7000000)"), "over 20 MB"),
        (3, records("i", 30_001), "over 30,000 records"),
        (3, records("'first'", 101), "too many devices"),
        (
            3,
            f"UPDATE record_sets SET seen = (SELECT json_group_object(i, i) FROM {numbers(80_000)}) "
            f"WHERE number = {A_MATCH}",
            "too many devices",
        ),
        (
            2,
            f"INSERT INTO people SELECT i, '' FROM {numbers(200_001)}",
            "over 200,000 matches, events and players",
        ),
    ],
)
def test_too_much_of_anything_is_refused(tmp_path, version, script, words):
    assert_refused(changed(tmp_path, version, script), TooLargeError, words)


def test_rows_that_a_default_makes_long_are_refused(tmp_path):
    script = f"""INSERT INTO people SELECT i, '' FROM {numbers(25_000)};
        ALTER TABLE people ADD more DEFAULT '{"x" * 9000}'"""
    path = changed(tmp_path, 2, script)
    assert path.stat().st_size < 10**6
    assert_refused(path, TooLargeError, "over 200 MB besides its pictures")


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(backup_limits, "MAX_ROWS", 1000)
    assert_refused(changed(tmp_path, 3, records("i", 1001)), TooLargeError, "over 1,000 records")


@pytest.mark.parametrize(
    ("version", "script"),
    [
        (3, f"UPDATE records SET value = DEEP WHERE key = 'colours' AND set_number = {A_MATCH}"),
        (2, "UPDATE matches SET setup = DEEP WHERE id = (SELECT min(id) FROM matches WHERE id != 'quick')"),
    ],
)
def test_json_that_is_nested_too_deeply_costs_only_its_match(tmp_path, version, script):
    path = changed(tmp_path, version, script.replace("DEEP", "printf('%.100000c', '[')"))
    report = import_backup(MatchStore(tmp_path / "data"), path)
    assert len(report.damaged) == 1 and report.added


def test_a_backups_triggers_never_run(tmp_path):
    script = f"CREATE TRIGGER endless AFTER INSERT ON matches BEGIN SELECT count(*) FROM ({ENDLESS}); END"
    assert import_backup(MatchStore(tmp_path / "data"), changed(tmp_path, 2, script)).added
