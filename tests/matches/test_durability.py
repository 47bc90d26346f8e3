"""How the database is opened and checkpointed."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.stored_matches import play
from vision_scorer.matches import database
from vision_scorer.matches.backups import write_backup
from vision_scorer.matches.errors import StorageError
from vision_scorer.matches.store import MatchStore
from vision_scorer.system.data_folder import DATABASE_FILE


def test_the_database_opens_as_new_pythons_require_and_flushes_as_macos_requires(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **keywords: connect(path, **keywords))
    with closing(database.Database(tmp_path)) as opened, opened.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1


def test_a_backup_renamed_into_place_takes_a_write_during_a_read(tmp_path):
    play(first := MatchStore(tmp_path / "first"), "old")
    write_backup(first, tmp_path / DATABASE_FILE)
    store = MatchStore(tmp_path)
    with store.database.transaction() as db:
        assert db.execute("SELECT count(*) FROM record_sets").fetchone() == (1,)
        play(store, "new")
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_lock_is_not_blamed_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_S", 0.01)
    play(store := MatchStore(tmp_path), "first")
    with closing(sqlite3.connect(store.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="Another program is using it"):
            store.delete("first")


def test_the_log_stays_short_and_is_checkpointed_only_while_nobody_can_write(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "CHECKPOINT_BYTES", 100_000)
    connect, could_write = database.connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(tmp_path / DATABASE_FILE, timeout=0)) as other:
                try:
                    could_write.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    could_write.append(False)

    monkeypatch.setattr(
        database, "connect", lambda path: (db := connect(path)).set_trace_callback(try_to_write) or db
    )
    store = MatchStore(tmp_path)
    for number in range(15):
        play(store, f"m{number}")
    assert set(could_write) == {False} and (tmp_path / f"{DATABASE_FILE}-wal").stat().st_size < 200_000
    with store.database.transaction(write=True) as db:
        assert db.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
