"""One damaged match spoils no other, and the database can be read whatever the state of its disk."""

import gc
import os
import shutil
import sqlite3
import tempfile
import time
import weakref
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.permissions import bound_by_permissions
from tests.support.stored_matches import damage, execute, in_set, play, with_photo
from vision_scorer.matches.documents import export, match_list_document
from vision_scorer.matches.edits import undo
from vision_scorer.matches.errors import DamagedMatchError, StorageError
from vision_scorer.matches.match import QUICK
from vision_scorer.matches.store import MatchStore
from vision_scorer.system.data_folder import DATABASE_FILE

NOT_UTF8 = "CAST(x'7bff' AS TEXT)"


def in_match(change):
    return f"UPDATE record_sets SET {change} WHERE id = 'bad'"


def in_record(key, change):
    return f"UPDATE records SET {change} WHERE {in_set('bad')} AND key = '{key}'"


def in_value(key, path, value):
    return in_record(key, f"value = json_set(value, '$.{path}', json('{value}'))")


def added(key, value):
    row = f"number, '{key}', 1, 'x', '', NULL, 1, NULL, '{value}'"
    return f"INSERT INTO records SELECT {row} FROM record_sets WHERE id = 'bad'"


DAMAGE = [
    *(in_record("format", f"value = {text}") for text in ("'{'", "'[]'", "7", "x'00'", NOT_UTF8, "NULL")),
    *(
        in_record("started", f"value = '{text}'")
        for text in ("0", '"today"', '"2020-01-01"', '"9999-12-31T23:59Z"')
    ),
    in_match("revision = 'many'"),
    in_match("seen = '['"),
    in_record("colours", "counter = 'one'"),
    in_record("colours", "value = '[]'"),
    added("first", "2"),
    added("ending", '{"kind": "forfeit", "side": 5}'),
    in_value("format", "players", "[]"),
    in_value("format", "rounds", "null"),
    in_value("format", "games", "0"),
    *(
        in_record("one/result", f"value = {text}")
        for text in ("substr(value, 1, 99)", "'7'", "x'00'", NOT_UTF8)
    ),
    in_record("one/status", """value = '"lost"'"""),
    in_record("one/status", """value = '"open"'"""),
    in_record("place:1", "key = 'place:first'"),
    in_record("one/colours", """value = '["red"]'"""),
    in_record("one/colours", """value = '["red", "black", "blue"]'"""),
    in_value("one/result", "reading.players[0].total", '"ten"'),
    in_value("one/result", "reading.discs[0].player", '"green"'),
    in_value("one/result", "reading.discs[0].xy_px", "[1e999, 0]"),
    in_value("one/result", "winner", "2"),
    in_value("one/result", "board_points", "[5]"),
    in_value("one/result", "board_points", "[-5, 0]"),
    added("one/twenties:0", '"two"'),
    added("one/disc:0,0;", '["digest", {"xy_mm": [0, 0], "side": -1}]'),
    added("other/result", "{"),
    added("other/result", "[" * 5000),
]


@pytest.fixture(scope="module")
def two_matches(tmp_path_factory):
    store = MatchStore(tmp_path_factory.mktemp("matches"))
    play(store, "good")
    play(store, "bad", "Cy", "Di")
    store.database.close()
    return store.database.path


@pytest.fixture
def store(two_matches, tmp_path):
    shutil.copy(two_matches, tmp_path)
    store = MatchStore(tmp_path)
    yield store
    store.database.close()


def ids(found):
    return [match.id for match in found.matches], [error.match_id for error in found.damaged]


@pytest.mark.parametrize("statement", DAMAGE, ids=range(len(DAMAGE)))
def test_a_damaged_match_is_named_and_left_until_it_is_deleted(store, tmp_path, statement):
    execute(tmp_path, statement)
    found = store.recent(limit=1)
    assert ids(found) == (["good"], ["bad"])
    assert "crokinole match delete bad" in found.damaged[0].message
    assert "Match bad is damaged" in match_list_document(found)["damaged"][0]["message"]
    assert b"Ada" in export(found.matches, "json")
    assert ids(store.results(datetime.now(UTC) - timedelta(days=1))) == (["good"], ["bad"])
    with pytest.raises(DamagedMatchError):
        store.change_setup("bad", lambda setup: setup)
    assert store.ids() == ["bad", "good"]
    store.delete("bad")
    assert ids(store.recent()) == (["good"], [])


@pytest.mark.parametrize("text", ["NULL", NOT_UTF8, "'a/b'", "x'626164'"])
def test_a_match_whose_id_is_damaged_goes_by_its_row(store, tmp_path, text):
    execute(tmp_path, in_match(f"id = {text}"))
    assert ids(store.recent()) == ids(store.results()) == (["good"], ["row-2"])
    store.delete("row-2")
    assert store.ids() == ["good"]


@pytest.mark.parametrize("change", [f"profile = {NOT_UTF8}", "profile = x'00ff'", f"changed = {NOT_UTF8}"])
def test_a_damaged_saved_table_or_time_of_change_does_not_cost_the_match(store, tmp_path, change):
    execute(tmp_path, in_match(change))
    assert store.get("bad").state.winner == 0 and isinstance(store.get("bad").profile, str | None)
    assert sorted(ids(store.recent())[0]) == ["bad", "good"]


@pytest.mark.parametrize("box", ["'['", "'7'", "'[1, 2]'", "'[0, 0, NaN, 1]'", "'[0,0,0,0]'", NOT_UTF8])
def test_a_damaged_picture_costs_only_itself(store, tmp_path, box):
    execute(tmp_path, f"UPDATE round_pictures SET box_px = {box}")
    assert store.get("bad").state.winner == 0 and store.get("bad").round("one").picture is None


def test_a_corrupt_page_costs_only_the_match_on_it(store, tmp_path):
    execute(tmp_path, in_value("one/result", "reading.source", '"' + "marker" * 4000 + '"'))
    content = bytearray(store.database.path.read_bytes())
    page_bytes = int.from_bytes(content[16:18])
    start = content.index(b"marker" * (page_bytes // 7)) // page_bytes * page_bytes
    content[start : start + page_bytes] = b"\xff" * page_bytes
    store.database.path.write_bytes(content)
    assert ids(store.recent()) == ids(store.results()) == (["good"], ["bad"])


def test_a_damaged_quick_score_blocks_no_other(store, tmp_path):
    for round_id in "ab":
        store.change_round(QUICK, round_id, with_photo, create=True)
    damage(tmp_path, "a")
    store.change_round(QUICK, "c", with_photo, create=True)
    assert [each.id for each in store.quick_scores(9).matches[0].rounds] == ["c", "b"]
    with pytest.raises(StorageError, match="damaged"):
        store.get(QUICK, "a").round("a")


def test_no_quick_score_is_dropped_and_they_come_in_pages(store):
    for number in range(32):
        store.change_round(QUICK, f"q{number}", with_photo, create=True)
    store.change_round(QUICK, "q1", undo)
    first, last = store.quick_scores(30), store.quick_scores(30, 30)
    assert (len(first.matches[0].rounds), first.more, last.more) == (30, True, False)
    assert [each.id for each in last.matches[0].rounds] == ["q0"] and store.picture(QUICK, "q0") == b"jpeg"


def test_only_the_last_version_of_a_round_stays_in_memory(store):
    def set_twenties(count):
        def change(old):
            return replace(old, record=old.record.corrected(extra_twenties=(count, 0)))

        store.change_round("good", "one", change)
        return weakref.ref(store.get("good").round("one").record)

    earlier, last = set_twenties(1), set_twenties(2)
    gc.collect()
    assert earlier() is None and last() is store.get("good").round("one").record


def test_a_picture_goes_with_the_last_round_that_shows_it(store):
    for match_id, left in (("good", 1), ("bad", 0)):
        store.delete(match_id)
        with store.database.transaction() as db:
            assert db.execute("SELECT count(*) FROM round_pictures").fetchone() == (left,)


def test_a_write_goes_through_during_a_read_which_sees_none_of_it(store):
    with store.database.transaction() as db:
        before = db.execute("SELECT count(*) FROM record_sets").fetchone()[0]
        play(store, "new")
        assert db.execute("SELECT count(*) FROM record_sets").fetchone()[0] == before == len(store.ids()) - 1


def test_a_new_database_opens_although_another_process_is_creating_it(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")  # the lock that it holds while it switches to WAL
        monkeypatch.setattr(time, "sleep", lambda _: other.rollback())
        assert play(MatchStore(tmp_path), "first").state.finished
        assert not other.in_transaction


@contextmanager
def read_only(folder):
    for path in folder.iterdir():
        path.chmod(0o444)
    folder.chmod(0o555)
    try:
        with bound_by_permissions():
            yield
    finally:
        for path in (folder, *folder.iterdir()):
            path.chmod(0o700)


@contextmanager
def full(_):
    """No file can grow, whoever the user is."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and resource limits")
@pytest.mark.parametrize("disk", [read_only, full])
@pytest.mark.parametrize("leftovers", [(), ("-wal",), ("-wal", "-shm")])
def test_a_database_that_cannot_be_written_is_read_whole_and_refuses_changes(store, disk, leftovers):
    play(store, "latest")  # only in the log until the database is closed, as after a crash
    expected = ids(store.recent())
    if not leftovers:
        store.database.close()
    with tempfile.TemporaryDirectory(suffix=" 100% #?") as name:
        copy = MatchStore(Path(name))
        for suffix in ("", *leftovers):
            shutil.copy(f"{store.database.path}{suffix}", name)
        with disk(Path(name)):
            assert ids(copy.recent()) == ids(copy.results()) == expected
            with pytest.raises(StorageError, match="was not saved"):
                copy.delete("good")
            assert ids(copy.recent()) == expected
        copy.delete("good")
        assert copy.ids() == ["latest", "bad"]
        copy.database.close()


def test_the_standings_follow_a_change_that_leaves_the_revision_as_it_was(store, tmp_path):
    assert store.results().matches[0].rounds[0].totals == (20, 10)
    execute(tmp_path, in_value("one/result", "board_points", "[5, 45]"))
    assert store.results().matches[0].rounds[0].totals == (5, 45)
    assert store.results().matches == [stored.match for stored in store.recent().matches]
