"""`crokinole match`, on what the server stored and on files that it must not touch."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.http_client import ADA_AND_BO, HttpClient
from tests.support.watched_matches import add_round, watched_round
from vision_scorer.cli.app import app as command_line
from vision_scorer.server.app import create_app
from vision_scorer.system.data_folder import DATABASE_FILE

STORED = Path(__file__).parents[1] / "contract" / "stored"


def run(folder, *arguments):
    return CliRunner().invoke(command_line, ["match", *arguments, "--data", str(folder)])


def test_the_command_line_lists_shows_and_ranks_what_the_server_stored(tmp_path):
    api = HttpClient(create_app(data=tmp_path))
    match = api.start(sides=[{"colour": "red", "players": ["[bold]Zoë"]}, ADA_AND_BO[1]])
    state = api.json("POST", f"{match}/rounds", {"id": "a", "board_points": [110, 5]})["match"]
    assert json.loads(run(tmp_path, "show", state["id"][:6], "--json").stdout) == state
    assert "[bold]Zoë won, 105-0" in run(tmp_path, "show").stdout
    assert state["id"][:8] in run(tmp_path, "list").stdout
    assert "Ordered by wins, then 20s." in run(tmp_path, "standings", "--order", "wins,twenties").stdout
    failures = [("show", "zz"), ("standings", "--order", "luck"), ("export", "--format", "xls")]
    assert [run(tmp_path, *arguments).exit_code for arguments in failures] == [1, 2, 2]


def test_the_command_line_gives_statistics_as_text_json_and_csv(tmp_path):
    app = create_app(data=tmp_path)
    api = HttpClient(app)
    match_id = api.start().rpartition("/")[2]
    assert "No round has been scored tonight" in run(tmp_path, "stats").stdout
    add_round(app.state.store, match_id, "one", watched_round("TsxfTT"))
    for arguments in (["show"], ["stats"], ["stats", "last"], ["stats", "--all", "--player", "ada"]):
        assert re.search(r"Open 20s +2 of 2 \(100%\)", run(tmp_path, *arguments).stdout)
    assert "Ada" not in run(tmp_path, "stats", match_id[:6], "--player", "Bo").stdout
    assert json.loads(run(tmp_path, "stats", "--json").stdout) == api.json("GET", "/v1/matches/statistics")
    for kind in ("shots", "players"):
        run(tmp_path, "export", "--format", kind, "-o", str(tmp_path / "file.csv"))
        served = api.ask("GET", f"/v1/matches/{match_id}/export?kind={kind}").content
        assert (tmp_path / "file.csv").read_bytes() == served
    failures = [run(tmp_path, "stats", *arguments) for arguments in (["--player", "Zed"], ["last", "--all"])]
    assert [each.exit_code for each in failures] == [1, 2] and "Nobody called 'Zed'" in failures[0].stderr


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("PRAGMA user_version = 4", "newer"),
        ("PRAGMA application_id = 7", "another program"),
        (None, "--data"),
    ],
)
def test_a_newer_foreign_or_damaged_database_is_refused_and_left_alone(tmp_path, statement, advice):
    path = Path(shutil.copy(STORED / "matches-1.sqlite3", tmp_path / DATABASE_FILE))
    if statement:
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    else:
        path.write_bytes(b"not a database" * 100)
    before, done = path.read_bytes(), run(tmp_path, "list")
    assert (done.exit_code, advice in done.stderr, path.read_bytes()) == (1, True, before)


def test_import_makes_the_data_folder_and_names_a_file_that_it_cannot_use(tmp_path):
    missing = run(tmp_path / "new", "import", str(tmp_path / "none.sqlite3"))
    assert missing.exit_code == 1 and "There is no file" in missing.stderr
    assert "not a crokinole backup" in run(tmp_path / "new", "import", str(STORED / "matches-1.json")).stderr
    backup = shutil.copy(STORED / "matches-1.sqlite3", tmp_path)
    added = json.loads(run(tmp_path / "new", "import", backup, "--json").stdout)["added"]
    listed = run(tmp_path / "new", "list", "--json").stdout.splitlines()
    assert added and sorted(added) == sorted(json.loads(line)["id"] for line in listed)


def test_a_forfeit_is_not_named_once_a_correction_has_decided_the_match(tmp_path):
    api = HttpClient(create_app(data=tmp_path))
    match = api.start()
    api.json("POST", f"{match}/rounds", {"id": "a", "board_points": [10, 5]})
    api.json("PATCH", match, {"ending": {"kind": "forfeit", "side": 0}})
    assert "Bo won by forfeit" in run(tmp_path, "show").stdout
    api.json("PATCH", f"{match}/rounds/a", {"board_points": [110, 5]})
    assert all("Ada won, 105-0" in run(tmp_path, command).stdout for command in ("show", "list"))


def test_a_files_name_chooses_the_export_which_is_the_servers(tmp_path):
    api = HttpClient(create_app(data=tmp_path))
    api.json("POST", f"{api.start()}/rounds", {"id": "a", "board_points": [110, 5]})
    api.start()
    names = {
        "shots.csv": "shots",
        "A-Players.CSV": "players",
        "a.csv": "csv",
        "a.json": "json",
        "a.cmn": "cmn",
    }
    for name, kind in names.items():
        done = run(tmp_path, "export", "-o", str(tmp_path / name))
        assert (tmp_path / name).read_bytes() == api.ask("GET", f"/v1/matches/export?kind={kind}").content
        assert ("only finished matches. That leaves out 1" in done.stderr) == (kind == "cmn")
    refused = run(tmp_path, "export", "-o", str(tmp_path / DATABASE_FILE))
    assert refused.exit_code == 2 and "would overwrite a database" in refused.stderr
    assert len(run(tmp_path, "list", "--json").stdout.splitlines()) == 2


def test_a_deleted_match_is_offered_by_an_import_and_brought_back_by_a_choice(tmp_path):
    assert run(tmp_path, "import", str(STORED / "matches-1.sqlite3")).exit_code == 0
    before = run(tmp_path, "list").stdout
    run(tmp_path, "delete", "last", "--yes")
    assert "crokinole match conflicts" in run(tmp_path, "import", str(STORED / "matches-1.sqlite3")).stdout
    choice = next(
        line.split()[0] for line in run(tmp_path, "conflicts").stdout.splitlines() if "Bring" in line
    )
    assert run(tmp_path, "conflicts", choice + "0").exit_code != 0 and run(tmp_path, "list").stdout != before
    assert "nothing to settle" in run(tmp_path, "conflicts", choice).stdout
    assert run(tmp_path, "list").stdout == before
