"""One damaged match spoils no other, and the database can be read whatever the state of its disk."""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.stored_matches import execute, play, with_photo
from vision_scorer.matches.database import FILE_NAME
from vision_scorer.matches.documents import export, match_list_document
from vision_scorer.matches.errors import DamagedMatchError, StorageError
from vision_scorer.matches.match import QUICK
from vision_scorer.matches.store import MatchStore

NOBODY = 65534
NOT_UTF8 = "CAST(x'7bff' AS TEXT)"


def in_match(change):
    return f"UPDATE matches SET {change} WHERE id = 'bad'"


def in_round(change, status="played"):
    return f"UPDATE rounds SET {change} WHERE match_id = 'bad' AND status = '{status}'"


def in_setup(path, value):
    return in_match(f"setup = json_set(setup, '$.{path}', json('{value}'))")


def in_record(path, value, status="played"):
    return in_round(f"sheet = json_set(sheet, '$.{path}', json('{value}'))", status)


def in_picture(change):
    return f"UPDATE pictures SET {change} WHERE match_id = 'bad'"


DAMAGE_TO_THE_SCORE = [
    *(in_match(f"setup = {text}") for text in ("'{'", "'[]'", "7", "x'00'", NOT_UTF8)),
    *(in_match(f"started = {text}") for text in ("''", "'0'", "'today'", "'2020-01-01'", NOT_UTF8)),
    in_match("started = '9999-12-31T23:59:59+00:00'"),
    in_match("revision = 'many'"),
    in_setup("first", "2"),
    in_setup("teams", "[]"),
    in_setup("ending", '{"kind": "forfeit", "side": 5}'),
    in_setup("format.players", "[]"),
    in_setup("format.rounds", "null"),
    in_setup("format.games", "0"),
    *(in_round(f"sheet = {text}") for text in ("substr(sheet, 1, 99)", "'null'", "x'00'", NOT_UTF8)),
    in_round("status = 'lost'"),
    in_round("status = 'open'"),
    in_round("status = 'undone'", "open"),
    in_round("position = 'first'"),
    in_record("colours", '["red"]'),
    in_record("colours", '["red", "black", "blue"]'),
    in_record("reading", "null"),
    in_record("reading.players[0].total", '"ten"'),
    in_record("corrections.winner", "2"),
    in_record("corrections.board_points", "[5]"),
    in_record("corrections.board_points", "[-5, 0]"),
    in_record("corrections.extra_twenties", "[1, 2, 3]"),
    in_record("corrections.fixes", '[{"xy_mm": [0, 0], "side": -1}]'),
    "DELETE FROM rounds WHERE match_id = 'bad'",
]
OTHER_DAMAGE = [
    in_round("sheet = '{'", "open"),
    in_record("colours", '["red", "black", "blue"]', "open"),
    in_record("reading.discs[0].player", '"green"'),
    in_record("reading.discs[0].xy_px", "[1e999, 0]"),
    in_record("reading.board.board_to_image", "[]"),
    in_round(f"id = {NOT_UTF8}"),
    *(
        in_picture(f"box_px = {text}")
        for text in ("'['", "'7'", "'[1, 2]'", "'[0, 0, NaN, 1]'", "'[0,0,0,0]'")
    ),
    in_picture(f"digest = {NOT_UTF8}"),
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


@pytest.mark.parametrize("damage", DAMAGE_TO_THE_SCORE + OTHER_DAMAGE)
def test_a_damaged_match_is_named_and_left_until_it_is_deleted(store, tmp_path, damage):
    execute(tmp_path, damage)
    found = store.recent(limit=1, since=datetime.now(UTC) - timedelta(days=1))
    assert ids(found) == (["good"], ["bad"])
    assert "crokinole match delete bad" in found.damaged[0].message
    assert "Match bad is damaged" in match_list_document(found)["damaged"][0]["message"]
    assert b"Ada" in export(found.matches, "json")
    assert ids(store.results()) == (
        (["good"], ["bad"]) if damage in DAMAGE_TO_THE_SCORE else (["bad", "good"], [])
    )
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
    assert ids(store.recent()) == (["good", "bad"] if "changed" in change else ["bad", "good"], [])


def test_a_corrupt_page_costs_only_the_match_on_it(store, tmp_path):
    execute(tmp_path, in_record("reading.source", '"' + "marker" * 4000 + '"'))
    content = bytearray(store.database.path.read_bytes())
    page_bytes = int.from_bytes(content[16:18])
    start = content.index(b"marker" * (page_bytes // 7)) // page_bytes * page_bytes
    content[start : start + page_bytes] = b"\xff" * page_bytes
    store.database.path.write_bytes(content)
    assert ids(store.recent()) == ids(store.results()) == (["good"], ["bad"])


@pytest.mark.parametrize("change", ["sheet = '{'", f"sheet = {NOT_UTF8}", "position = 'last'"])
def test_a_damaged_quick_score_blocks_no_other(store, tmp_path, change):
    for round_id in "ab":
        store.change_round(QUICK, round_id, with_photo, create=True)
    execute(tmp_path, f"UPDATE rounds SET {change} WHERE id = 'a'")
    execute(tmp_path, "UPDATE matches SET setup = '{', started = '' WHERE id = 'quick'")
    quick = store.change_round(QUICK, "c", with_photo, create=True)
    assert [each.id for each in quick.rounds] == ["b", "c"]
    with pytest.raises(StorageError, match="damaged"):
        quick.round("a")


def test_a_write_goes_through_during_a_read_which_sees_none_of_it(store):
    with store.database.transaction() as db:
        before = db.execute("SELECT count(*) FROM matches").fetchone()[0]
        play(store, "new")
        assert db.execute("SELECT count(*) FROM matches").fetchone()[0] == before == len(store.ids()) - 1


def test_a_new_database_opens_although_another_process_is_creating_it(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / FILE_NAME, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")  # the lock that it holds while it switches to WAL
        monkeypatch.setattr(time, "sleep", lambda _: other.rollback())
        assert play(MatchStore(tmp_path), "first").state.finished
        assert not other.in_transaction


@contextmanager
def read_only(folder):
    """Permissions do not bind root, so root becomes another user meanwhile."""
    for path in folder.iterdir():
        path.chmod(0o444)
    folder.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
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
    with tempfile.TemporaryDirectory(suffix=" 100% #?") as name:  # tmp_path is closed to other users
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
    execute(tmp_path, in_record("corrections.board_points", "[5, 45]"))
    assert store.results().matches[0].rounds[0].totals == (5, 45)
    assert store.results().matches == [stored.match for stored in store.recent().matches]
