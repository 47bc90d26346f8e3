"""`crokinole match` with a damaged match among the others, and deleting one."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.stored_matches import damage, play
from vision_scorer.cli.app import app
from vision_scorer.matches.store import MatchStore


@pytest.fixture
def run(tmp_path):
    store = MatchStore(tmp_path)
    play(store, "aa11")
    play(store, "aa22", "Cy", "Di")
    store.database.close()
    damage(tmp_path, "aa22", "*/result")
    return lambda *arguments: CliRunner().invoke(app, ["match", *arguments, "--data", str(tmp_path)])


@pytest.mark.parametrize(
    "command",
    ["list", "list --json", "standings", "standings --all --json", "export", "export --format csv --tonight"],
)
def test_the_other_matches_are_printed_and_the_damaged_one_is_named(run, command):
    done = run(*command.split())
    assert done.exit_code == 0 and "Ada" in done.stdout and "Cy" not in done.stdout
    assert "Match aa22 is damaged" in done.stderr


@pytest.mark.parametrize("command", ["show", "show aa2", "export aa11 aa22"])
def test_asking_for_the_damaged_match_is_an_error_that_says_what_to_do(run, command):
    done = run(*command.split())
    assert (done.exit_code, done.stdout) == (1, "") and "crokinole match delete aa22" in done.stderr


@pytest.mark.parametrize("name", ["aa22", "AA2", "last"])
def test_delete_removes_only_the_match_that_is_named(run, name):
    assert "Deleted match aa22" in run("delete", name).stderr
    listed = run("list", "--json")
    assert (json.loads(listed.stdout)["id"], listed.stderr) == ("aa11", "")


@pytest.mark.parametrize("name", ["aa", "zz", ""])
def test_delete_refuses_a_name_that_is_not_one_match(run, tmp_path, name):
    assert run("delete", name).exit_code == 1
    assert MatchStore(tmp_path).ids() == ["aa22", "aa11"]


def test_at_a_terminal_delete_asks_first(run, tmp_path, monkeypatch):
    monkeypatch.setattr("vision_scorer.cli.match_options.is_interactive", lambda: True)
    assert "for good?" in run("delete", "aa11").stderr and len(MatchStore(tmp_path).ids()) == 2
    assert run("delete", "aa11", "--yes").exit_code == 0 and MatchStore(tmp_path).ids() == ["aa22"]


def test_empty_standings_say_which_matches_they_cover(run):
    said = run("standings", "--until", "2001-01-01").stdout
    assert "outside a club event has been finished on those dates" in said and "event standings" in said
