"""`crokinole event`, as an organiser uses it, mistakes included."""

import json
import shlex

import pytest
from typer.testing import CliRunner

from vision_scorer.cli.event import commands


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line, checks its exit status, and gives all that it printed, or its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        result = CliRunner().invoke(commands, [*shlex.split(line), "--data", "data"], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in line else result.output

    return run


def seated(event, game):
    return [[side["name"] for side in table["sides"]] for table in event["games"][game - 1]["tables"]]


def test_an_evening_from_check_in_to_the_play_off(run, tmp_path):
    assert "crokinole event new" in run("show", 1) and not (tmp_path / "data").exists()
    (tmp_path / "names.csv").write_text("Sign-up\nName;Paid\nAda Lee;yes\n\n[b]Bo;no\n", "utf-16")
    run("new Tuesday --players names.csv --tables 2 --games 3 --rest-pay none --order points,Twenties")
    assert "Checked in: Cy Day, Di. Here: 4." in run("check-in Cy Day, Di, ada lee")
    assert "no file nmes.csv" in run("check-in nmes.csv", 2)
    assert "No game has started" in run("card 1 5-3", 1)
    (first, second), (third, fourth) = seated(run("start --json"), 1)
    assert "'crokinole event start 2'" in run("start", 1)

    assert f"{first} v {second}: 3-5, 20s 7-4" in run("card 1 3-5, 20s 7-4")
    assert "--replace" in run("card 1 8-0", 1)
    assert f"8-0, 20s 7-4 (card)\n{first} won." in run("card 1 8-0 --replace")
    assert "8 points" in run("card 2 9-3", 2) and "no table 3" in run("card 3 5-3", 1)
    assert "starts game 2" in run("card 2 5-3")
    ranked = [(row["name"], row["points"]) for row in run("standings --json")["rows"]]
    assert ranked == [(first, 8), (third, 5), (fourth, 3), (second, 0)]
    assert "[b]Bo" in run("standings") and "Ordered by points, then 20s." in run("standings")

    assert "Did you mean 'Ada Lee'?" in run("leave Di ada", 1) and "Here (4)" in run("show")
    run(f"leave '{second.upper()}'")
    assert [second in names for names in seated(run("start --json"), 2)] == [False]
    assert run("start --undo --json")["current_game"] == 1
    assert seated(run("redraw --seed 5 --json"), 2) == seated(run("redraw --seed 5 --json"), 2)

    assert f"seeds: 1 {first}, 2 {third}" in run("playoff --size 2 --no-third")
    run("start")
    assert "--winner" in run("card 1 4-4", 2)
    run(f"card 1 4-4 --winner '{third}'")
    assert f"places: 1 {third}, 2 {first}" in run("show")
    assert [(row["name"], row["points"]) for row in run("standings --json")["rows"]] == ranked
    assert "Every game of the play-off has started" in run("start", 1)
    assert "Every game of the play-off has started" in run("start 3", 1)


def test_a_round_robin_that_people_have_left_says_why_no_game_starts(run):
    run("new --pairing round-robin")
    run("check-in Ada Bo Cy")
    run("start")
    run("card 1 5-3")
    run("leave Ada Bo")
    assert "(1 here, 2 gone)" in run("start 2", 1)
    run("leave Cy")
    assert "(0 here, 3 gone)" in run("start", 1) and "event check-in" in run("start 2", 1)
    run("check-in Ada Bo Cy")
    run("start")
    run("start 3")
    assert "Every game of the round robin has started" in run("start", 1)


def test_the_clock_is_kept_between_commands(run):
    run("new --minutes 12")
    run("check-in Ada Bo")
    run("start")
    assert run("clock --json")["state"] == "running"
    run("clock pause")
    assert run("clock --left 2:30") == run("clock") == "Clock paused, 2:30 left.\n"
    assert "2:30" in run("clock --left soon", 2)
    assert "180 minutes" in run("clock --left 999", 2)
    assert run("clock reset") == "Clock ready, 12:00 left.\n"
    run("card 1 5-3")
    run("playoff --size 2 --no-third")
    run("start")
    run("clock start")
    assert "Clock running" in run("show")
    run("card 1 6-2")
    assert "Clock" not in run("show")


def test_a_season_joins_two_spellings_and_counts_the_best(run, tmp_path):
    for day, ada, points in (("2026-03-10", "Ada", 6), ("'3 March 2026'", "Adda", 8)):
        event_id = run(f"new --date {day} --json")["id"][:6]
        run(f"check-in {ada} Bo -e {event_id}")
        starts = seated(run(f"start -e {event_id} --json"), 1)[0][0] == ada
        run(f"card 1 {points if starts else 8 - points}-{8 - points if starts else points} -e {event_id}")
    assert run("show --json")["date"] == "2026-03-10"
    run("merge adda Ada")
    run("rename Bo 'Bo Li'")
    assert [each["name"] for each in run("players --json")["players"]] == ["Ada", "Bo Li"]
    totals = [
        run(f"season {more} --json")["standings"][0]["total"]
        for more in ("", "--best 1", "--since 2026-03-04")
    ]
    assert totals == [14, 8, 6] and "8 (6)" in run("season --best 1")
    run("season -o season.html")
    assert "Bo Li" in (tmp_path / "season.html").read_text("utf-8")
    assert "No event's id starts" in run("show -e zz", 1)
    run(f"delete {event_id}")
    assert event_id not in run("list") and "2026-03-10" in run("list")


def test_commands_go_to_tonights_event_and_a_season_says_which_format_it_left_out(run):
    for name, format, card in (("Race", "race", "9-3"), ("Tonight", "tournament", "5-3")):
        run(f"new {name} --format {format}")
        run("check-in Ada, Bo")
        run("start")
        run(f"card 1 {card}")
    assert "To work on this one, add --event" in run("new Later --date 2099-01-01")
    assert run("show --json")["name"] == "Tonight"
    assert "Left out: Race" in run("season")
    assert run("season --format race --json")["standings"][0]["total"] == 9


def test_exports_and_codes_are_written_as_their_names_promise(run, tmp_path):
    run("new '<b>Night' --tables 2")
    run("check-in Ada Bo")
    assert run("export").startswith("version,event,date")
    for wrong in ("export --format cards -o a.csv", "export -o a.xlsx", "codes --address a.example -o a.pdf"):
        assert "End FILE with" in run(wrong, 2) and not list(tmp_path.glob("a.*"))
    assert run("export -o new/a.csv") == "" and (tmp_path / "new" / "a.csv").exists()
    links = run("codes --address 'http://table.example:8000/?token=secret' -o codes.html --json")
    page = (tmp_path / "codes.html").read_text("utf-8")
    assert links["tables"][1]["url"].startswith("http://table.example:8000/?table=")
    assert links["tables"][1]["short_url"] in page and "secret" not in page and "<b>" not in page
    again, renewed = (run(f"codes --address table.example:8000 --json {more}") for more in ("", "--new"))
    assert links == again != renewed
    for given, root in [
        ("https://192.0.2.7:8001/?token=secret", "http://192.0.2.7:8001"),
        ("https://192.0.2.7:8000/#/club", "http://192.0.2.7:8000"),
        ("https://club.example/?token=secret", "https://club.example"),
    ]:
        assert run(f"codes --address '{given}' --json")["room"].startswith(f"{root}/room")


@pytest.mark.parametrize("command", ["export", "season", "codes --new --address a.example"])
def test_no_output_replaces_the_database(run, tmp_path, command):
    run("new Night")
    before = (tmp_path / "data" / "matches.sqlite3").read_bytes()
    assert "would overwrite a database" in run(f"{command} -o data/matches.sqlite3", 2)
    assert (tmp_path / "data" / "matches.sqlite3").read_bytes() == before
