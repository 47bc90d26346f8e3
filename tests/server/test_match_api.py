"""The routes under /v1/matches."""

import base64
import io
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ExifTags, Image

import vision_scorer
from benchmarks.robustness.server_kills import kill_repeatedly
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO, HttpClient
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.service import QUICK_LISTED
from vision_scorer.results import ScoreWarning
from vision_scorer.server.app import create_app

IMAGE = {"image": ("round.jpg", fake_scores.encoded(fake_scores.picture()))}  # red 20, black 10
OTHER_IMAGE = {"image": ("round.png", fake_scores.encoded(fake_scores.picture(), "PNG"))}


@pytest.fixture
def vision(monkeypatch):
    return fake_scores.FakeVision().install(monkeypatch)


@pytest.fixture
def api(tmp_path):
    return HttpClient(create_app(data=tmp_path))


def add(api, match, round_id, points, **more):
    return api.json("POST", f"{match}/rounds", {"id": round_id, "board_points": points, **more})["match"]


def test_later_totals_follow_an_edit_an_undo_and_a_redo(api):
    match = api.start()
    add(api, match, "a", [45, 25], set_aside=[1, 0])
    add(api, match, "b", [0, 30])
    assert add(api, match, "c", [60, 0])["winner"] == 0

    def after(method, round_id, body=None):
        state = api.json(method, f"{match}/rounds/{round_id}", body)["match"]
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


def test_a_retry_adds_nothing_even_at_once_or_after_an_edit_an_undo_or_the_end(api):
    match_id = str(uuid.uuid4())
    match = api.start(id=match_id)
    with ThreadPoolExecutor(4) as senders:
        assert {
            len(state["rounds"]) for state in senders.map(lambda _: add(api, match, "a", [5, 0]), range(8))
        } == {1}
    api.json("PATCH", f"{match}/rounds/a", {"board_points": [10, 0]})
    assert add(api, match, "a", [5, 0])["points"] == [10, 0]
    api.json("DELETE", f"{match}/rounds/a")
    assert add(api, match, "a", [5, 0])["rounds"] == []
    assert add(api, match, "b", [100, 0]) == add(api, match, "b", [100, 0])
    assert api.refusal("POST", f"{match}/rounds", {"id": "c", "board_points": [5, 0]}) == (409, "conflict")
    assert api.start(id=match_id) == match
    assert len(api.json("GET", "/v1/matches")["matches"]) == 1


def test_20s_tapped_during_play_join_the_photo_and_a_repeated_photo_keeps_its_corrections(api, vision):
    match = api.start()
    this = api.open_round(match)
    api.json("PATCH", this, {"set_aside": [None, 2]})
    assert api.json("PUT", f"{this}/photo", files=IMAGE)["round"]["totals"] == [20, 50]
    api.json("PATCH", this, {"disc": {"xy_mm": fake_scores.DISCS[0].xy_mm, "side": 1}})
    for _ in range(2):
        api.json("PUT", f"{this}/photo", files=IMAGE)
        played = api.json("PATCH", this, {"status": "played"})
    assert (played["match"]["points"], played["match"]["open_round"]["set_aside"]) == ([0, 60], [0, 0])
    assert played["round"]["reading"] == fake_scores.score().to_dict()
    assert played["round"]["corrections"]["fixes"][0]["side"] == 1
    assert api.refusal("PUT", f"{this}/photo", files=OTHER_IMAGE) == (409, "conflict")


def test_a_match_remembers_its_table_and_measures_again_on_another_board(api, vision, monkeypatch):
    match = api.start()
    for round_id in "ab":
        api.json("PUT", f"{match}/rounds/{round_id}/photo", files=IMAGE)
    assert [call.get("profile", "calibrate") for call in vision.calls] == [
        None,
        "calibrate",
        fake_scores.FakeProfile(),
    ]

    def score_photo(photo, profile, **options):
        return fake_scores.score(warnings=[ScoreWarning("other_board", "")] if profile else [])

    monkeypatch.setitem(vars(vision_scorer), "score_photo", score_photo)
    assert api.json("PUT", f"{match}/rounds/c/photo", files=IMAGE)["match"]["points"] == [30, 0]


def test_colours_that_a_person_gives_carry_on_and_earlier_rounds_keep_theirs(api, vision):
    match = api.start()
    api.json("PUT", f"{match}/rounds/a/photo", files=IMAGE)
    this = api.open_round(match)
    api.json("PUT", f"{this}/photo", files=IMAGE)
    state = api.json("PATCH", this, {"colours": ["black", "red"], "status": "played"})["match"]
    assert [row["totals"] for row in state["rounds"]] == [[20, 10], [10, 20]]
    assert [side["colour"] for side in state["open_round"]["sides"]] == ["black", "red"]


def test_the_stored_picture_has_no_location(api, vision, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Telltale"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (43.0, 19.0, 12.0)
    tagged = fake_scores.encoded(fake_scores.picture(), exif=exif)
    assert Image.open(io.BytesIO(tagged)).getexif().get_ifd(ExifTags.IFD.GPSInfo)
    picture = api.json("PUT", "/v1/matches/quick/rounds/a/photo", files={"image": tagged})["round"]["picture"]
    image = Image.open(io.BytesIO(api.ask("GET", picture["url"]).content))
    left, top, width, _ = picture["box_px"]
    x, y = (
        (part - low) * image.width / width
        for part, low in zip(fake_scores.DISCS[0].xy_px, (left, top), strict=True)
    )
    assert image.getpixel((x, y)) == pytest.approx(fake_scores.PAINTS["red"], abs=12)
    assert not image.getexif()
    assert not any(b"Telltale" in path.read_bytes() for path in tmp_path.iterdir())


def test_quick_scores_are_no_match_and_none_is_dropped(api, vision):
    rounds = [f"/v1/matches/quick/rounds/r{number}" for number in range(QUICK_LISTED + 1)]
    for round_ in rounds:
        api.json("PUT", f"{round_}/photo", files=IMAGE)
    assert {api.ask("GET", f"{round_}/picture").status_code for round_ in rounds} == {200}
    assert api.json("GET", "/v1/matches") == {"matches": [], "more": False}


def test_a_forfeit_can_be_taken_back_and_a_match_deleted(api):
    match = api.start(format="tournament")
    api.json("POST", f"{match}/rounds", {"id": "a", "winner": 1})
    assert api.json("PATCH", match, {"ending": {"kind": "forfeit", "side": 1}})["points"] == [6, 2]
    assert [row["name"] for row in api.json("GET", "/v1/matches/standings")["standings"]] == ["Ada", "Bo"]
    assert api.json("PATCH", match, {"ending": None})["points"] == [0, 2]
    api.json("DELETE", match)
    assert api.refusal("GET", f"{match}/rounds/a") == (404, "not_found")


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
def test_a_bad_edit_is_refused_and_changes_nothing(api, edit):
    match = api.start()
    before = api.json("GET", match)
    assert api.refusal("PATCH", api.open_round(match), edit) == (400, "bad_option")
    assert api.json("GET", match) == before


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
def test_a_match_that_makes_no_sense_is_refused(api, fields):
    request = {
        "content": json.dumps({"sides": ADA_AND_BO} | fields),
        "headers": {"content-type": "application/json"},
    }
    assert api.refusal("POST", "/v1/matches", **request) == (400, "bad_option")


def test_killing_the_server_loses_no_acknowledged_round_and_doubles_none(tmp_path):
    counts = kill_repeatedly(tmp_path, 3)
    assert counts["acknowledged"] >= 3
    assert (counts["lost"], counts["doubled"], counts["damaged"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "", {"sides": [{"colour": 5}], "frist": 1}),
        ("POST", "/{match}/rounds", {"id": "a b", "board_points": [7, -5]}),
        ("PATCH", "/{match}", {"ending": {"kind": "rain"}}),
        ("GET", "?limit=0", None),
        ("GET", "/{match}/export?kind=xls", None),
        ("GET", "/a.b", None),
    ],
)
def test_a_route_and_the_service_word_bad_fields_alike(api, method, path, body):
    service, match_id = api.app.state.matches, api.start().rpartition("/")[2]
    same_call = {
        "": lambda: service.start_match(body),
        "/{match}/rounds": lambda: service.add_round(match_id, body),
        "/{match}": lambda: service.edit_match(match_id, body=body),
        "?limit=0": lambda: service.list_matches(0),
        "/{match}/export?kind=xls": lambda: service.export_match(match_id, kind="xls"),
        "/a.b": lambda: service.get_match("a.b"),
    }[path]
    with pytest.raises(BadOptionError) as refusal:
        same_call()
    assert (
        api.ask(method, "/v1/matches" + path.format(match=match_id), json=body).json()
        == refusal.value.to_dict()
    )


def test_the_photo_form_refuses_impossible_20s_and_stores_nothing(api, vision):
    match = api.start(format="tournament")
    photo = f"{match}/rounds/a/photo"
    assert api.refusal("PUT", photo, files=IMAGE, data={"set_aside": [8, 0]}) == (400, "bad_option")
    assert api.json("GET", match)["rounds"] == []
    assert api.json("PUT", photo, files=IMAGE, data={"set_aside": [6, 0]})["round"]["totals"] == [140, 10]


def test_every_json_answer_is_described(api):
    description = api.json("GET", "/openapi.json")
    paths, defined = description["paths"], description["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([\w-]+)", json.dumps(description))) == set(defined)
    assert "discs_left" in defined["RoundJson"]["required"]
    assert description == api.json("GET", "/openapi.json")
    undescribed = [
        (method, path)
        for path, item in paths.items()
        for method, operation in item.items()
        if path.startswith("/v1/")
        and operation["responses"]["200"]["content"].get("application/json", {}).get("schema") == {}
    ]
    assert "/v1/matches" in paths and undescribed == []


def test_a_revision_goes_in_json_a_form_or_a_query(api, vision):
    match = api.start()
    round, stale = api.open_round(match), {"revision": 1, "screen": "b", "edit_id": "1"}
    api.json("PATCH", round, {"board_points": [20, 0]})
    assert {
        api.refusal("PATCH", round, {"board_points": [0, 20]} | stale),
        api.refusal("PUT", f"{round}/photo", files=IMAGE, data=stale),
        api.refusal("DELETE", round, params=stale),
        api.refusal("DELETE", match, params=stale),
    } == {(409, "stale")}
    assert api.refusal("DELETE", round, params={"revision": -1}) == (400, "bad_option")
    assert api.json("PUT", f"{round}/photo", files=IMAGE, data={"revision": 2})["round"]["totals"] == [20, 10]


def test_a_preview_is_upright_and_reduced(api):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = fake_scores.encoded(Image.new("RGB", (3000, 600)), exif=exif)
    preview = api.json("POST", "/v1/preview", files={"image": ("round.jpg", photo)})
    assert preview["size"] == [600, 3000]
    assert Image.open(io.BytesIO(base64.b64decode(preview["jpeg_base64"]))).size == (480, 2400)


def test_no_refusal_that_a_phone_can_get_names_a_command_or_a_path(api, tmp_path):
    (tmp_path / "file").touch()
    photo, blank = "/v1/matches/quick/rounds/a/photo", fake_scores.encoded(Image.new("RGB", (40, 40)))
    refusals = [
        api.ask("PUT", photo, files={"image": ("clip.mp4", b"not a photo")}),
        api.ask("POST", "/v1/preview", files={"image": ("clip.mp4", b"not a photo")}),
        api.ask("PUT", photo, files={"image": ("wall.jpg", blank)}),
        api.ask("PUT", photo, files={"image": ("wall.jpg", blank)}, data={"point": "outer:5,5"}),
        api.ask("POST", "/v1/live", json={"action": "pause"}),
        HttpClient(api.app, ("192.0.2.1", 1)).ask("GET", "/"),
        *(
            HttpClient(create_app(token="a" * 16, data=tmp_path)).ask("GET", path)
            for path in ("/", "/v1/live")
        ),
        HttpClient(create_app(data=tmp_path / "file")).ask("GET", "/v1/matches"),
    ]
    forbidden = rf"crokinole (serve|video|match)|--[a-z]|\bbox\b|{re.escape(str(tmp_path))}"
    assert [each.text for each in refusals if each.is_success or re.search(forbidden, each.text)] == []
    assert "mark a box" in api.ask("POST", "/v1/score", files={"image": ("wall.jpg", blank)}).text
