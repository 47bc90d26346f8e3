"""Nothing that a release offered has gone or changed. Only the public surface is used to find out."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import vision_scorer
from tests.contract.compare import RELEASES, assert_compatible, breaks
from tests.contract.interfaces import manual
from tests.contract.product import serving
from tests.contract.snapshot import DESCRIBERS
from tests.contract.stored_files import STORED


@pytest.mark.parametrize("name", sorted({*DESCRIBERS, *(path.stem for path in RELEASES.glob("*/*.json"))}))
def test_the_code_is_compatible_with_each_release(name, tmp_path):
    assert_compatible(name, DESCRIBERS[name](tmp_path))


def test_each_public_name_is_documented():
    assert [name for name in vision_scorer.__all__ if f"`{name}" not in manual("api.md")] == []


def test_a_stored_table_opens_whole_and_is_saved_as_the_same_bytes(tmp_path):
    stored = STORED / "table-1.json"
    fields, profile = json.loads(stored.read_bytes()), vision_scorer.Profile.load(stored)
    assert [{"colour": side.colour, "tone": list(side.tone)} for side in profile.sides] == fields["sides"]
    for name in fields.keys() - {"format", "version", "sides"}:
        assert json.loads(json.dumps(getattr(profile, name))) == fields[name]
    profile.save(tmp_path / "table.json")
    assert (tmp_path / "table.json").read_text("utf-8") == stored.read_text("utf-8")


def json_columns(path):
    """A database's JSON values, by table and id."""
    queries = {
        "setup": "SELECT id, setup FROM matches",
        "profile": "SELECT id, profile FROM matches WHERE profile NOTNULL",
        "played": "SELECT match_id || '/rounds/' || id, sheet FROM rounds WHERE status = 'played'",
        "box_px": "SELECT match_id || '/rounds/' || round_id, box_px FROM pictures",
    }
    with closing(sqlite3.connect(path)) as database:
        rows = {name: database.execute(query).fetchall() for name, query in queries.items()}
    return {name: {key: json.loads(text) for key, text in each} for name, each in rows.items()}


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.sqlite3")))
def test_stored_rounds_are_written_back_with_every_key_and_value(name, tmp_path):
    path = shutil.copy(STORED / name, tmp_path / "matches.sqlite3")
    before = json_columns(path)
    with serving(tmp_path) as http:
        for route in before["played"]:
            for status in ("undone", "played"):
                answer = http.patch(f"/v1/matches/{route}", json={"status": status})
                assert answer.raise_for_status().json()["round"]["status"] == status
    assert before["played"] and breaks(before, json_columns(path), (name,)) == []
