"""Names in new matches, and in stored matches whose names are not clean."""

import pytest

from tests.support.http_client import HttpClient
from vision_scorer.matches.match import Setup
from vision_scorer.matches.store import MatchStore
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.matches import Team
from vision_scorer.server.app import create_app

WIN = {"id": "a", "board_points": [100, 0]}


@pytest.fixture
def client(tmp_path):
    return HttpClient(create_app(data=tmp_path))


@pytest.fixture
def store_unchecked(tmp_path, monkeypatch):
    def store(red, black):
        with monkeypatch.context() as patch:
            patch.setattr(Setup, "check", lambda *_: None)
            match = MatchStore(tmp_path).create(
                Setup(FORMATS["doubles"], (Team("red", red), Team("black", black)))
            )
        return f"/v1/matches/{match.id}"

    return store


def sides(red, black):
    return [{"colour": "red", "players": red}, {"colour": "black", "players": black}]


def test_new_names_are_cleaned(client):
    match = client.json("GET", client.start(sides=sides([" Ada\xa0 \u202eLee"], ["\u200b"])))
    assert [side["name"] for side in match["sides"]] == ["Ada Lee", "Black"]


def test_a_pair_cannot_play_itself(client):
    body = {"sides": sides(["Ada", "Bo"], ["Bo", "Ada"])}
    assert client.refusal("POST", "/v1/matches", body | {"format": "doubles"})[1] == "bad_option"
    assert client.refusal("PATCH", client.start(format="doubles"), body)[1] == "bad_option"


def test_stored_spellings_are_one_entrant(client, store_unchecked):
    for name in ("Zoë O'Neil", "Zoë  O\u2019Neil", "zoe\u0308\xa0o'neil", "\u202aZoë O'Neil"):
        client.json("POST", store_unchecked((name, "Cy"), ("Bo & Di",)) + "/rounds", WIN)
    rows = client.json("GET", "/v1/matches/standings")["standings"]
    assert [(row["name"].lower().replace("\u2019", "'"), row["played"]) for row in rows] == [
        ("zoë o'neil & cy", 4),
        ("bo & di", 4),
    ]


def test_a_stored_match_with_names_that_would_be_refused_can_be_edited(client, store_unchecked):
    red, black = ("Ada\u200b", "Bo"), ("Bo", "Ada")
    match = store_unchecked(red, black)
    assert client.json("PATCH", match, {"first": 1})["first"] == 1
    client.json("PATCH", client.open_round(match), {"colours": ["blue", "black"]})
    assert client.json("PATCH", match, {"sides": sides(red, black)})["sides"][0]["colour"] == "red"
    assert client.json("POST", f"{match}/rounds", WIN)["match"]["winner"] == 0
    assert client.json("PATCH", match, {"sides": sides(red, ["Cy", "Di"])})["sides"][1]["name"] == "Cy & Di"
