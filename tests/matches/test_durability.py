"""The settings that the database is opened with."""

import sqlite3
from contextlib import closing

from vision_scorer.matches.database import Database


def test_the_database_opens_as_new_pythons_require_and_flushes_as_macos_requires(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **keywords: connect(path, **keywords))
    with closing(Database(tmp_path)) as database, database.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1
