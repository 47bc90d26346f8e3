"""No command's output replaces an input, a database, or a file that is the user's own."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.cli.test_video_outputs import footage, rounds  # noqa: F401
from tests.support import fake_scores
from vision_scorer.cli.app import app

PHOTO = fake_scores.encoded(fake_scores.picture())
# A command, and a file that it writes under a name that the user did not type.
DERIVED = [
    ("score a.jpg --overlay .", "a.overlay.jpg"),
    ("calibrate a.jpg", "table.json"),
    ("calibrate a.jpg -o club.json", "club.check.jpg"),
    ("video a.mp4 --csv .", "players.csv"),
    ("video a.mp4 --csv . --semicolons", "shots.csv"),
    ("video a.mp4 --clips .", "a-00h00m02s-twenty.mp4"),
]
# A command with a place for the name of an output, and the ending that this needs.
NAMED = [
    ("score a.jpg --overlay {}", ".jpg"),
    ("calibrate a.jpg -o {}", ".json"),
    ("calibrate a.jpg --overlay {}", ".jpg"),
    ("video a.mp4 --chapters {}", ".txt"),
    ("video a.mp4 --subtitles {}", ".vtt"),
    ("video a.mp4 --save-log {}", ".jsonl"),
    ("video a.mp4 --render {}", ".mp4"),
    ("video a.mp4 --reel {}", ".mp4"),
]


@pytest.fixture(autouse=True)
def inputs(rounds, monkeypatch):  # noqa: F811
    Path("a.jpg").write_bytes(PHOTO)
    fake_scores.FakeVision().install(monkeypatch)


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(command, reason):
    before = files()
    result = run(command)
    assert (result.exit_code, result.stdout, files()) == (2, "", before)
    assert reason in result.stderr


def make_database(name):
    with closing(sqlite3.connect(name)) as database:
        database.execute("CREATE TABLE members (name)")


@pytest.mark.parametrize(("command", "name"), DERIVED)
def test_a_name_that_we_chose_replaces_our_own_file_and_no_other(command, name):
    own = {".jpg": PHOTO, ".mp4": Path("a.mp4").read_bytes()}.get(Path(name).suffix, b"name,club\nAda,Elm\n")
    Path(name).write_bytes(own)
    assert_refused(command, f"{name}, which is not an earlier output")
    Path(name).unlink()
    assert run(command).exit_code == 0
    first = Path(name).stat().st_ino
    assert run(command).exit_code == 0
    is_kept = "--clips" in command  # a clip that would be the same is not cut again
    assert (Path(name).stat().st_ino == first) == is_kept


def test_a_name_that_the_user_typed_replaces_any_ordinary_file():
    Path("table.json").write_text("old")
    assert run("calibrate a.jpg -o table.json").exit_code == 0
    assert "crokinole-table" in Path("table.json").read_text()


@pytest.mark.parametrize(("command", "ending"), NAMED)
def test_no_output_replaces_a_database_or_an_input(command, ending):
    make_database(f"members{ending}")
    assert_refused(command.format(f"members{ending}"), "a database")
    Path(f"link{ending}").symlink_to(command.split()[1])
    assert_refused(command.format(f"link{ending}"), "overwrite")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("members.db-wal", "a database"),
        ("members.db-shm", "a database"),
        ("new/../members.db", "a database"),
        ("matches.sqlite3", "a database"),  # ours, though too damaged to be known by its content
        ("access-token", "the access token"),
    ],
)
def test_the_files_of_a_data_folder_are_kept(name, reason):
    make_database("members.db")
    for other in ("members.db-wal", "matches.sqlite3", "access-token"):
        Path(other).write_text("kept")
    assert_refused(f"calibrate a.jpg -o {name}", reason)


@pytest.mark.parametrize("reel", ["r.mp4", "new/../r.mp4", "R.mp4"])
def test_two_outputs_are_never_one_file(reel):
    assert_refused(f"video a.mp4 --render r.mp4 --reel {reel}", "another of this command's outputs")
