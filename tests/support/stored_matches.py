"""Match databases for tests, and ways to damage them."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace

from tests.support import fake_scores
from vision_scorer.club import restoring
from vision_scorer.club.store import ClubStore
from vision_scorer.matches.match import RoundPicture, Setup
from vision_scorer.rules.formats import choose_format
from vision_scorer.rules.matches import Team
from vision_scorer.system.data_folder import DATABASE_FILE

PICTURE = RoundPicture("digest", (0.0, 0.0, 100.0, 100.0), b"jpeg")


def with_photo(old):
    return replace(
        old,
        record=replace(old.record, colours=("red", "black"), reading=fake_scores.score()),
        picture=PICTURE,
    )


def play(store, match_id, red="Ada", black="Bo"):
    """Store a match of one photographed round, which red wins."""
    teams = Team("red", (red,)), Team("black", (black,))
    store.create(Setup(choose_format("tournament", rounds=1), teams), match_id)
    return store.change_round(match_id, "one", with_photo, create=True)


def import_backup(store, path):
    return restoring.import_backup(ClubStore(store, None, time.time), path)


def in_set(set_id):
    return f"set_number = (SELECT number FROM record_sets WHERE id = '{set_id}')"


def damage(folder, set_id, key="*"):
    """Spoil the records of a match, a quick score, an event or a person."""
    execute(folder, f"UPDATE records SET value = '{{' WHERE {in_set(set_id)} AND key GLOB '{key}'")


def set_started(folder, match_id, started):
    execute(folder, f"UPDATE record_sets SET started = '{started}' WHERE id = '{match_id}'")
    execute(
        folder, f"UPDATE records SET value = '\"{started}\"' WHERE {in_set(match_id)} AND key = 'started'"
    )


def execute(folder, statement):
    """Run a statement as another program would, with no constraint checked."""
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as db, db:
        db.execute("PRAGMA ignore_check_constraints = ON")
        assert db.execute(statement).rowcount > 0
