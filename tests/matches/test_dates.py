"""Dates as people type them, and the nights that they choose in every interface."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
from typer.testing import CliRunner

from tests.support.http_client import HttpClient
from tests.support.stored_matches import set_started
from vision_scorer.cli.app import app as command_line
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import parse_date, tonight
from vision_scorer.server.app import create_app
from vision_scorer.worker.routes import WorkerApi

# Each match's winner, and when it began by this computer's clock.
STARTS = {
    "Ada": "2020-03-24 20:00",
    "Bo": "2020-03-25 04:59",
    "Cy": "2020-03-25 05:00",
    "Di": "2020-03-26 05:00",
}
CHOICES = [
    ({}, ["Ed"]),
    ({"since": "2020-03-25"}, ["Cy", "Di", "Ed"]),
    ({"until": "24 March 2020"}, ["Ada", "Bo"]),
    ({"since": "25/3/2020", "until": "25/3/2020"}, ["Cy"]),
]


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-25", " 2027/3/25 ", "2027.03.25", "20270325", "25/3/2027", "3/25/2027", "25.03.2027"),
        *("25 march 2027", "MAR 25, 2027", "Thu, the 25th of March 2027", "25-Mar-27", "2027 Mar 25"),
    ],
)
def test_every_spelling_is_the_same_day(text):
    assert parse_date(text) == date(2027, 3, 25)


def test_a_day_that_equals_its_month_and_a_word_are_not_ambiguous():
    assert parse_date("4/4/2027") == date(2027, 4, 4)
    assert parse_date("Sept 2, 2027") == parse_date("2 September 2027") == date(2027, 9, 2)
    assert parse_date("1st August 2027") == date(2027, 8, 1)
    assert parse_date("Yesterday") == parse_date("today") - timedelta(days=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4/3/2027", "could be 4 March or 3 April. Write 2027-03-04 or 2027-04-03"),
        *(
            (text, "not a day in")
            for text in (
                "2027-02-29",
                "13/13/2027",
                "March April 2027",
                "25 Mars 2027",
                "0001-01-01",
                "9999-12-31",
            )
        ),
        ("2027-1-" + "9" * 30, "not a day in"),
        *((text, "a full year") for text in ("", "25 March", "25/3/27", "2027-03", "soon", "9" * 5000)),
        *((text, "a full year") for text in ("2027-03-25T19:00", "2027325")),
    ],
)
def test_a_bad_date_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadOptionError, match=f"^since: .*{cause}") as refusal:
        parse_date(text, "since")
    assert len(refusal.value.message) < 200


@pytest.mark.parametrize(("now", "day"), [("2030-03-02 04:59", 1), ("2030-03-02 05:00", 2)])
def test_tonight_runs_past_midnight(now, day):
    assert tonight(datetime.fromisoformat(now)) == date(2030, 3, day)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Ed won tonight, and the others at STARTS. All of them beat Zed."""
    folder = tmp_path_factory.mktemp("nights")
    api = HttpClient(create_app(data=folder))
    for name in (*STARTS, "Ed"):
        path = api.start(
            sides=[{"colour": "red", "players": [name]}, {"colour": "black", "players": ["Zed"]}]
        )
        match = api.json("POST", f"{path}/rounds", {"id": "a", "board_points": [110, 5]})["match"]
        if name in STARTS:
            started = datetime.fromisoformat(STARTS[name]).astimezone(UTC).isoformat(timespec="microseconds")
            set_started(folder, match["id"], started)
    return folder


def winners(text):
    return [name for name in (*STARTS, "Ed") if f'"{name}"' in text]


@pytest.mark.parametrize("route", ["standings", "statistics", "export"])
def test_dates_choose_the_nights_over_http(folder, route):
    api = HttpClient(create_app(data=folder))
    for dates, expected in [*CHOICES, ({"since": "", "all_nights": "true"}, [*STARTS, "Ed"])]:
        query = "&".join(f"{name}={text}" for name, text in dates.items())
        assert winners(api.ask("GET", f"/v1/matches/{route}?{query}").text) == expected
    for query, cause in (("since=4/3/2020", "could be"), ("since=2020-03-26&until=2020-03-25", "later than")):
        refusal = api.ask("GET", f"/v1/matches/{route}?{query}")
        assert refusal.status_code == 400 and cause in refusal.json()["error"]["message"]


def test_dates_choose_the_nights_in_the_app(tmp_path):
    worker = WorkerApi(str(tmp_path), encode_crop=None)
    sides = [{"colour": "red", "players": ["Ed"]}, {"colour": "black", "players": ["Zed"]}]
    match = json.loads(worker.handle("POST", "v1/matches", json.dumps({"sides": sides})).text)
    worker.handle("POST", f"v1/matches/{match['id']}/rounds", '{"id": "a", "board_points": [110, 5]}')
    assert winners(worker.handle("GET", "v1/matches/standings?since=yesterday").text) == ["Ed"]
    assert winners(worker.handle("GET", "v1/matches/standings?until=yesterday").text) == []
    assert worker.handle("GET", "v1/matches/standings?until=soon").status == 400
    saved = worker.handle("GET", "v1/matches/export?kind=csv&since=20200301&until=25+Mar+2020")
    assert saved.name == "crokinole-from-2020-03-01-to-2020-03-25.csv"


@pytest.mark.parametrize("command", [["standings", "--json"], ["stats", "--json"], ["export"]])
def test_dates_choose_the_nights_on_the_command_line(folder, command):
    def run(*arguments):
        return CliRunner().invoke(command_line, ["match", *command, *arguments, "--data", str(folder)])

    for dates, expected in CHOICES[1:]:
        assert winners(run(*(f"--{name}={text}" for name, text in dates.items())).stdout) == expected
    refusal = run("--until", "4/3/2020")
    assert refusal.exit_code == 2 and "could be 4 March or 3 April" in refusal.output
    assert run("last", "--since", "today").exit_code == 2
