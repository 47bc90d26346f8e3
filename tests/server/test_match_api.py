"""Kept matches through both doors: the routes under /v1/matches, and `crokinole match`."""

import io
import json
import shutil
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

import vision_scorer
from benchmarks.robustness.server_kills import kill_repeatedly
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO, HttpClient
from vision_scorer.cli.app import app as command_line
from vision_scorer.matches import store
from vision_scorer.matches.database import FILE_NAME, Database
from vision_scorer.matches.documents import start_of_tonight
from vision_scorer.results import ScoreWarning
from vision_scorer.server.app import create_app

STORED = Path(__file__).parents[1] / "contract" / "stored"
IMAGE = {"image": ("round.jpg", fake_scores.encoded(fake_scores.picture()))}  # red 20, black 10
OTHER_IMAGE = {"image": ("round.png", fake_scores.encoded(fake_scores.picture(), "PNG"))}


@pytest.fixture
def vision(monkeypatch):
    return fake_scores.FakeVision().install(monkeypatch)


@pytest.fixture
def door(tmp_path):
    return HttpClient(create_app(data=tmp_path))


def add(door, match, round_id, points, **more):
    return door.json("POST", f"{match}/rounds", {"id": round_id, "board_points": points, **more})["match"]


def run(folder, *arguments):
    return CliRunner().invoke(command_line, ["match", *arguments, "--data", str(folder)])


def cells_by_position(content):
    """Each line of a CSV as a dict, so that `holds` allows columns to be added only at the end."""
    return [dict(enumerate(line.split(b","))) for line in content.splitlines()]


def holds(new, old):
    """Equal, but that fields may have been added."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], part) for name, part in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_later_totals_follow_an_edit_an_undo_and_a_redo(door):
    match = door.start()
    add(door, match, "a", [45, 25], set_aside=[1, 0])
    add(door, match, "b", [0, 30])
    assert add(door, match, "c", [60, 0])["winner"] == 0

    def after(method, round_id, body=None):
        state = door.json(method, f"{match}/rounds/{round_id}", body)["match"]
        return [(row["id"], row.get("points")) for row in state["rounds"]], state["finished"]

    assert after("PATCH", "a", {"set_aside": [0, None]}) == (
        [("a", [20, 0]), ("b", [20, 30]), ("c", [80, 30])],
        False,
    )
    assert after("DELETE", "b") == ([("a", [20, 0]), ("c", [80, 0])], False)
    assert after("PATCH", "b", {"status": "played"})[0][1] == ("b", [20, 30])
    assert after("PATCH", "a", {"board_points": [125, 25]}) == (
        [("a", [100, 0]), ("b", None), ("c", None)],
        True,
    )


def test_a_retry_adds_nothing_even_at_once_or_after_an_edit_an_undo_or_the_end(door):
    match_id = str(uuid.uuid4())
    match = door.start(id=match_id)
    with ThreadPoolExecutor(4) as senders:
        assert {
            len(state["rounds"]) for state in senders.map(lambda _: add(door, match, "a", [5, 0]), range(8))
        } == {1}
    door.json("PATCH", f"{match}/rounds/a", {"board_points": [10, 0]})
    assert add(door, match, "a", [5, 0])["points"] == [10, 0]
    door.json("DELETE", f"{match}/rounds/a")
    assert add(door, match, "a", [5, 0])["rounds"] == []
    assert add(door, match, "b", [100, 0]) == add(door, match, "b", [100, 0])
    assert door.refusal("POST", f"{match}/rounds", {"id": "c", "board_points": [5, 0]}) == (409, "conflict")
    assert door.start(id=match_id) == match
    assert len(door.json("GET", "/v1/matches")["matches"]) == 1


def test_20s_tapped_during_play_join_the_photo_and_a_repeated_photo_keeps_its_corrections(door, vision):
    match = door.start()
    this = door.open_round(match)
    door.json("PATCH", this, {"set_aside": [None, 2]})
    assert door.json("PUT", f"{this}/photo", files=IMAGE)["round"]["totals"] == [20, 50]
    door.json("PATCH", this, {"disc": {"xy_mm": fake_scores.DISCS[0].xy_mm, "side": 1}})
    for _ in range(2):
        door.json("PUT", f"{this}/photo", files=IMAGE)
        kept = door.json("PATCH", this, {"status": "played"})
    assert (kept["match"]["points"], kept["match"]["open_round"]["set_aside"]) == ([0, 60], [0, 0])
    assert kept["round"]["reading"] == fake_scores.score().to_dict()
    assert kept["round"]["corrections"]["fixes"][0]["side"] == 1
    assert door.refusal("PUT", f"{this}/photo", files=OTHER_IMAGE) == (409, "conflict")


def test_a_match_remembers_its_table_and_measures_again_on_another_board(door, vision, monkeypatch):
    match = door.start()
    for round_id in "ab":
        door.json("PUT", f"{match}/rounds/{round_id}/photo", files=IMAGE)
    assert [call.get("profile", "calibrate") for call in vision.calls] == [
        None,
        "calibrate",
        fake_scores.FakeProfile(),
    ]

    def score_photo(photo, profile, **options):
        return fake_scores.score(warnings=[ScoreWarning("other_board", "")] if profile else [])

    monkeypatch.setitem(vars(vision_scorer), "score_photo", score_photo)
    assert door.json("PUT", f"{match}/rounds/c/photo", files=IMAGE)["match"]["points"] == [30, 0]


def test_colours_that_a_person_gives_carry_on_and_earlier_rounds_keep_theirs(door, vision):
    match = door.start()
    door.json("PUT", f"{match}/rounds/a/photo", files=IMAGE)
    this = door.open_round(match)
    door.json("PUT", f"{this}/photo", files=IMAGE)
    state = door.json("PATCH", this, {"colours": ["black", "red"], "status": "played"})["match"]
    assert [row["totals"] for row in state["rounds"]] == [[20, 10], [10, 20]]
    assert [side["colour"] for side in state["open_round"]["sides"]] == ["black", "red"]


def test_the_kept_picture_has_no_location(door, vision, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Telltale"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (43.0, 19.0, 12.0)
    tagged = fake_scores.encoded(fake_scores.picture(), exif=exif)
    assert Image.open(io.BytesIO(tagged)).getexif().get_ifd(ExifTags.IFD.GPSInfo)
    picture = door.json("PUT", "/v1/matches/quick/rounds/a/photo", files={"image": tagged})["round"][
        "picture"
    ]
    image = Image.open(io.BytesIO(door.ask("GET", picture["url"]).content))
    left, top, width, _ = picture["box_px"]
    x, y = (
        (part - low) * image.width / width
        for part, low in zip(fake_scores.DISCS[0].xy_px, (left, top), strict=True)
    )
    assert image.getpixel((x, y)) == pytest.approx(fake_scores.PAINTS["red"], abs=12)
    assert not image.getexif()
    assert not any(b"Telltale" in path.read_bytes() for path in tmp_path.iterdir())


def test_quick_scores_are_no_match_and_only_the_latest_are_kept(door, vision, monkeypatch):
    monkeypatch.setattr(store, "QUICK_SCORES_KEPT", 2)
    for round_id in "abc":
        door.json("PUT", f"/v1/matches/quick/rounds/{round_id}/photo", files=IMAGE)
    assert [door.ask("GET", f"/v1/matches/quick/rounds/{name}/picture").status_code for name in "abc"] == [
        404,
        200,
        200,
    ]
    assert door.json("GET", "/v1/matches") == {"matches": []}


def test_a_forfeit_can_be_taken_back_and_a_match_deleted(door):
    match = door.start(format="tournament")
    door.json("POST", f"{match}/rounds", {"id": "a", "winner": 1})
    assert door.json("PATCH", match, {"ending": {"kind": "forfeit", "side": 1}})["points"] == [6, 2]
    assert [row["name"] for row in door.json("GET", "/v1/matches/standings")["standings"]] == ["Ada", "Bo"]
    assert door.json("PATCH", match, {"ending": None})["points"] == [0, 2]
    door.json("DELETE", match)
    assert door.refusal("GET", f"{match}/rounds/a") == (404, "not_found")


@pytest.mark.parametrize(
    "edit",
    [
        {"winner": 0},  # a classic round pays the difference
        {"status": "played"},
        {"board_points": [5]},
        {"board_points": [7, 0]},
        {"set_aside": [-1, 0]},
        {"colours": ["red", "red"]},
        {"set_aside": [1, 1], "totls": [5, 0]},
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(door, edit):
    match = door.start()
    before = door.json("GET", match)
    assert door.refusal("PATCH", door.open_round(match), edit) == (400, "bad_option")
    assert door.json("GET", match) == before


@pytest.mark.parametrize(
    "fields",
    [
        {"format": "three-colours"},
        {"first": 2},
        {"sides": [ADA_AND_BO[0], {"colour": "red"}]},
        {"sides": [ADA_AND_BO[0], {"colour": "blue", "players": ["ada"]}]},
        {"sides": [ADA_AND_BO[0], {"colour": "blue", "players": ["a\x1b[2J"]}]},
        {"sides": [ADA_AND_BO[0], {"colour": "blue", "players": ["\ud800"]}]},
    ],
)
def test_a_match_that_makes_no_sense_is_refused(door, fields):
    request = {
        "content": json.dumps({"sides": ADA_AND_BO} | fields),
        "headers": {"content-type": "application/json"},
    }
    assert door.refusal("POST", "/v1/matches", **request) == (400, "bad_option")


@pytest.mark.parametrize(("now", "day"), [("2030-03-02 00:30", 1), ("2030-03-02 19:00", 2)])
def test_tonight_runs_past_midnight(now, day):
    assert start_of_tonight(datetime.fromisoformat(now)) == datetime(2030, 3, day, 5).astimezone()


def test_the_command_line_lists_shows_and_ranks_what_the_server_kept(door, tmp_path):
    match = door.start(sides=[{"colour": "red", "players": ["[bold]Zoë"]}, ADA_AND_BO[1]])
    state = add(door, match, "a", [110, 5])
    assert json.loads(run(tmp_path, "show", state["id"][:6], "--json").stdout) == state
    assert "[bold]Zoë won, 105-0" in run(tmp_path, "show").stdout
    assert state["id"][:8] in run(tmp_path, "list").stdout
    assert "Ordered by wins, then 20s." in run(tmp_path, "standings", "--order", "wins,twenties").stdout
    failures = [("show", "zz"), ("standings", "--order", "luck"), ("export", "--format", "xls")]
    assert [run(tmp_path, *arguments).exit_code for arguments in failures] == [1, 2, 2]


@pytest.mark.parametrize("name", ["matches-1.json", "matches-1.csv", "matches-1.cmn"])
def test_a_version_1_database_gives_the_version_1_exports(tmp_path, monkeypatch, name):
    monkeypatch.setattr(vision_scorer, "__version__", "0.1.0")
    shutil.copy(STORED / "matches-1.sqlite3", tmp_path / FILE_NAME)
    done = run(tmp_path, "export", "-o", str(tmp_path / name))
    assert done.exit_code == 0, done.output
    parse = cells_by_position if name.endswith("csv") else json.loads
    assert holds(parse((tmp_path / name).read_bytes()), parse((STORED / name).read_bytes()))


def test_a_version_1_saved_table_still_loads():
    assert holds(
        vision_scorer.Profile.load(STORED / "table-1.json").to_dict(),
        json.loads((STORED / "table-1.json").read_bytes()),
    )


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("PRAGMA user_version = 2", "newer"),
        ("PRAGMA application_id = 7", "another program"),
        (None, "--data"),
    ],
)
def test_a_newer_foreign_or_damaged_database_is_refused_and_left_alone(tmp_path, statement, advice):
    path = Path(shutil.copy(STORED / "matches-1.sqlite3", tmp_path / FILE_NAME))
    if statement:
        with closing(sqlite3.connect(path)) as database:
            database.execute(statement)
    else:
        path.write_bytes(b"not a database" * 100)
    before, done = path.read_bytes(), run(tmp_path, "list")
    assert (done.exit_code, advice in done.stderr, path.read_bytes()) == (1, True, before)


def test_the_database_opens_as_new_pythons_require_and_flushes_as_macos_requires(tmp_path, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **keywords: connect(path, **keywords))
    with closing(Database(tmp_path)) as database, database.transaction() as db:
        assert db.execute("PRAGMA fullfsync").fetchone()[0] == 1


def test_killing_the_server_loses_no_acknowledged_round_and_doubles_none(tmp_path):
    counts = kill_repeatedly(tmp_path, 3)
    assert counts["acknowledged"] >= 3
    assert (counts["lost"], counts["doubled"], counts["damaged"]) == (0, 0, 0)
