"""Nothing that a release offered has gone or changed. Only the public surface is used to find out."""

import json

import pytest

import vision_scorer
from tests.contract.compare import RELEASES, assert_compatible
from tests.contract.interfaces import manual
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
