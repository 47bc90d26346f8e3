"""Databases and backups of each schema version open whole, and the migration cannot be left half done."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.contract.test_version_1_files import STORED, holds
from tests.matches.test_store import read_only
from tests.support.club_nights import Night
from tests.support.stored_matches import execute
from vision_scorer.matches.errors import StorageError
from vision_scorer.system.data_folder import DATABASE_FILE

VERSION_1 = [STORED / "before-events" / name for name in ("matches.sqlite3", "phone-backup.sqlite3")]
VERSION_2 = STORED / "with-events" / "matches.sqlite3"
# Runs its second argument, and is killed when SQLite is about to run a statement that starts with its third.
KILLED = """
import os, pathlib, sqlite3, sys
from tests.support.club_nights import Night

def die():
    os._exit(9)  # closes and flushes nothing

def connect(*arguments, plain=sqlite3.connect, **named):
    db = plain(*arguments, **named)
    db.set_trace_callback(lambda statement: armed and statement.startswith(sys.argv[3]) and die())
    return db

armed, sqlite3.connect, night = False, connect, Night(pathlib.Path(sys.argv[1]))
exec(sys.argv[2])
"""


def killed(folder, program, statement):
    done = subprocess.run([sys.executable, "-c", KILLED, folder, program, statement], cwd=STORED.parents[2])
    assert done.returncode == 9


def query(path, statement):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable={int(STORED in path.parents)}", uri=True)) as db:
        return db.execute(statement).fetchall()


def pictures(path):
    table = "pictures" if STORED in path.parents else "round_pictures"
    return query(path, f"SELECT DISTINCT digest, box_px, jpeg FROM {table} ORDER BY 1")


def assert_whole(night, stored):
    exported = json.loads(night.matches.export_matches("json", all_nights=True).content)["matches"]
    expected = json.loads(stored.with_suffix(".json").read_bytes())
    for row in expected[0]["rounds"][1:]:  # the camera saw the other side start the second round
        row["starter"], row["hammer"] = row["hammer"], row["starter"]
    assert holds(exported, expected)
    assert len(night.matches.list_quick_scores()["rounds"]) == len(night.store.results().matches) == 1


@pytest.mark.parametrize("stored", VERSION_1, ids=lambda path: path.stem)
def test_version_1_is_migrated_whole_and_is_the_same_as_its_own_backup(stored, tmp_path):
    path, night = shutil.copy(stored, tmp_path / DATABASE_FILE), Night(tmp_path)
    assert_whole(night, stored)
    assert night.club.list_events()["events"] == night.club.list_people()["players"] == []
    assert query(path, "PRAGMA user_version") == [(3,)] and pictures(path) == pictures(stored) != []
    report = night.restore(stored)
    assert (len(report.unchanged), report.added, report.quick_scores_added, report.conflicts) == (
        1,
        [],
        0,
        [],
    )


def test_rows_that_make_no_sense_are_kept_as_they_were_and_spoil_no_other(tmp_path):
    path = shutil.copy(STORED / "version-2" / "matches.sqlite3", tmp_path / DATABASE_FILE)
    (bad,), *others = query(path, "SELECT id FROM matches WHERE id != 'quick'")
    execute(tmp_path, f"UPDATE rounds SET sheet = '{{marker' WHERE match_id = '{bad}'")
    execute(tmp_path, "UPDATE events SET record = CAST(x'7bff' AS TEXT) WHERE rowid = 1")
    night = Night(tmp_path)
    found = night.store.recent()
    assert ([each.match_id for each in found.damaged], len(found.matches)) == ([bad], len(others))
    assert len(night.club.list_events()["damaged"]) == 1
    assert query(path, "SELECT count(*) FROM records WHERE instr(value, '{marker')") == [(1,)]


def test_an_old_backup_changes_nothing_in_what_grew_from_it(tmp_path):
    shutil.copy(VERSION_2, tmp_path / DATABASE_FILE)
    night = Night(tmp_path)
    night.club.delete_card(
        night.id,
        1,
        next(
            t["table"]
            for t in night.event["games"][0]["tables"]
            if (t["result"] or {}).get("source") == "card"
        ),
    )
    night.club.rename_person(night.person("Bo"), {"name": "Bob"})
    before = night.event
    assert night.restore(VERSION_2).conflicts == [] and night.event == before


@pytest.mark.parametrize("stored", VERSION_1, ids=lambda path: path.stem)
def test_a_version_1_backup_is_restored_whole_beside_an_event(stored, tmp_path):
    night = Night(tmp_path)
    event = night.create()
    assert [len(night.restore(stored).added) for _ in range(2)] == [1, 0]
    assert pictures(tmp_path / DATABASE_FILE) == pictures(stored) and night.event == event
    assert_whole(night, stored)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_version_1_on_a_read_only_disk_is_read_and_left_alone():
    with tempfile.TemporaryDirectory() as name:
        path, night = shutil.copy(VERSION_1[0], Path(name, DATABASE_FILE)), Night(Path(name))
        with read_only(Path(name)):
            assert_whole(night, VERSION_1[0])
            assert night.club.list_events()["events"] == []
            with pytest.raises(StorageError, match="was not saved"):
                night.store.delete("any")
        assert path.read_bytes() == VERSION_1[0].read_bytes()


def test_a_migration_that_is_killed_leaves_version_1_and_several_at_once_make_version_3(tmp_path):
    path = shutil.copy(VERSION_1[0], tmp_path / DATABASE_FILE)
    schema = query(path, "SELECT * FROM sqlite_master")
    killed(tmp_path, "armed = True; night.create()", "DROP TABLE IF EXISTS matches")
    assert (
        query(path, "PRAGMA user_version") == [(1,)] and query(path, "SELECT * FROM sqlite_master") == schema
    )
    nights = [Night(tmp_path, f"night{number}") for number in range(4)]  # each with its own connections
    with ThreadPoolExecutor(len(nights)) as pool:
        list(pool.map(Night.create, nights))
    assert [each["events"] for each in nights[0].club.list_people()["players"]] == [4] * 4
    assert_whole(nights[0], VERSION_1[0])


def test_a_process_killed_while_starting_a_game_loses_nothing_and_leaves_no_half_game(tmp_path):
    evening = "night.create(); night.start(); night.card(1, 1, '5-3'); night.type_rounds(1, 2, [0, 0])"
    killed(tmp_path, f"{evening}; armed = True; night.start(2)", "COMMIT")
    night = Night(tmp_path)
    night.now_s += 200
    first, second = night.event["games"][0]["tables"]
    assert (first["result"]["points"], second["running_points"]) == ([5, 3], [4, 0])
    assert (night.event["clock"]["state"], night.event["clock"]["remaining_s"]) == ("running", 400)
    assert (night.event["current_game"], len(night.store.ids())) == (1, 2)


@pytest.mark.parametrize("as_backup", [False, True])
def test_version_2_opens_whole_as_a_database_and_as_a_backup(as_backup, tmp_path):
    night, expected = (
        Night(tmp_path),
        json.loads(
            re.sub(
                r',"version":"\w+"', "", VERSION_2.with_suffix(".json").read_text("utf-8")
            )  # which is opaque
        ),
    )
    night.now_s = expected["now_s"]
    for event in (each for each in expected["events"] if each["settings"]["play"] == "teams"):
        for row in event["standings"]["rows"]:  # that version ranked teams 1, 3, 5, counting both partners
            row["rank"] = (row["rank"] + 1) // 2
    if as_backup:
        night.restore(VERSION_2)
        expected["events"][0]["camera_table"] = None
    else:
        shutil.copy(VERSION_2, tmp_path / DATABASE_FILE)
        assert night.club.table_grant(expected["code"]).table == 2
    assert holds([night.club.get_event(each["id"]) for each in expected["events"]], expected["events"])
    assert holds(night.club.list_people(), expected["people"])
    assert night.club.check_in("night", {"names": "Adda"})["revision"] == expected["events"][0]["revision"]


@pytest.mark.parametrize("as_backup", [False, True])
def test_version_3_opens_whole_with_its_conflict(as_backup, tmp_path):
    stored, night = STORED / "version-3" / "backup.sqlite3", Night(tmp_path)
    night.restore(stored) if as_backup else shutil.copy(stored, tmp_path / DATABASE_FILE)
    found = {
        "standings": night.event["standings"]["rows"],
        "matches": json.loads(night.matches.export_matches("json", all_nights=True).content)["matches"],
        "conflicts": [each["choices"] for each in night.club.list_conflicts()["conflicts"]],
    }
    assert holds(found, json.loads(stored.with_suffix(".json").read_bytes()))
