"""Nothing that a release offered has gone or changed. Only the public surface is used to find out."""

import json
import shutil

import pytest

import vision_scorer
from tests.contract.compare import INTENDED_CHANGES, RELEASES, assert_compatible
from tests.contract.interfaces import manual
from tests.contract.product import TREE, serving
from tests.contract.snapshot import DESCRIBERS
from tests.contract.stored_files import STORED, VERSION_2, describe_version_2


@pytest.mark.parametrize("name", sorted({*DESCRIBERS, *(path.stem for path in RELEASES.glob("*/*.json"))}))
def test_the_code_is_compatible_with_each_release(name, tmp_path):
    assert_compatible(name, DESCRIBERS[name](tmp_path))


def test_a_version_2_backup_restores_all_that_its_database_holds(tmp_path):
    assert_compatible("stored-version-2", describe_version_2(tmp_path, as_backup=True))


def test_a_table_code_printed_with_version_2_still_opens_its_own_table_only(tmp_path):
    shutil.copy(VERSION_2 / "matches.sqlite3", tmp_path)
    with serving(tmp_path, CROKINOLE_TOKEN="a-long-enough-token") as http:
        answers = [http.get(f"/v1/club/events/swiss/tables/{n}?table=j0JKdJ5qg-FrWWpt") for n in (1, 2)]
    assert [answer.status_code for answer in answers] == [200, 403]


def test_the_changelog_names_each_intended_change():
    changelog = (TREE / "CHANGELOG.md").read_text("utf-8")
    assert [words for words in INTENDED_CHANGES if words not in changelog] == []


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


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.glob("*.sqlite3")))
def test_stored_rounds_lose_nothing_by_being_written_again(name, tmp_path):
    shutil.copy(STORED / name, tmp_path / "matches.sqlite3")
    with serving(tmp_path) as http:
        matches = http.get("/v1/matches").json()["matches"]
        routes = [
            f"/v1/matches/{match['id']}/rounds/{each['id']}" for match in matches for each in match["rounds"]
        ]

        def read_rounds():
            return [http.get(route).raise_for_status().json()["round"] | {"revision": 0} for route in routes]

        before = read_rounds()
        for route in routes:
            for status in ("undone", "played"):
                assert http.patch(route, json={"status": status}).json()["round"]["status"] == status
        assert before and read_rounds() == before
