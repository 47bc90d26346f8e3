"""`crokinole event draw`."""

import json

import pytest
from typer.testing import CliRunner

from vision_scorer.cli.app import app

FIVE = "Ada\nBo\nCy\nDi\nZoë\n"
TEAMS = "Ada & Bo\nCy&Di\nEd & Flo\n"


@pytest.fixture
def run(tmp_path):
    def invoke(content, options=""):
        path = tmp_path / "players.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(app, ["event", "draw", str(path), *options.split()])

    return invoke


@pytest.mark.parametrize(("play", "side_size"), [("singles", 1), ("partners", 2)])
def test_the_draw_is_one_line_of_json(run, play, side_size):
    (line,) = run(FIVE, f"--tables 2 --games 5 --play {play} --json").stdout.splitlines()
    document = json.loads(line)
    assert list(document) == ["games"]
    assert sorted(name for game in document["games"] for name in game["resting"]) == FIVE.split()
    for game in document["games"]:
        assert list(game) == ["tables", "resting"]
        shapes = [(list(table), table["table"], list(map(len, table["sides"]))) for table in game["tables"]]
        assert shapes == [(["table", "sides"], at + 1, [side_size] * 2) for at in range(2 // side_size)]


def test_the_text_shows_the_same_draw_and_a_seed_changes_it(run):
    game = json.loads(run(FIVE, "--play partners --json").stdout)["games"][0]
    (a, b), (c, d) = game["tables"][0]["sides"]
    listed, _, text = run(FIVE, "--play partners").stdout.partition("\n\n")
    assert listed == "In the draw (5): Ada; Bo; Cy; Di; Zoë"
    assert text.startswith(f"Game 1\n  Table 1: {a} & {b} v {c} & {d}\n  Resting: {game['resting'][0]}\n")
    assert run(FIVE, "--json").stdout == run(FIVE, "--json").stdout != run(FIVE, "--json --seed 1").stdout


def test_teams_pools_and_swiss(run):
    games = json.loads(run(TEAMS, "--play teams --pairing round-robin --json").stdout)["games"]
    assert sorted(game["resting"] for game in games) == [["Ada", "Bo"], ["Cy", "Di"], ["Ed", "Flo"]]
    pooled = json.loads(run(FIVE, "--pairing round-robin --pools 2 --tables 1 --json").stdout)
    assert (sorted(map(len, pooled["pools"])), len(pooled["games"])) == ([2, 3], 4)
    assert len(json.loads(run(FIVE, "--pairing swiss --json").stdout)["games"]) == 1


def test_a_file_saved_by_windows_gives_the_same_draw(run):
    assert "Zoë" in run(FIVE).stdout
    assert run(FIVE.replace("\n", "\r\n").encode("utf-16")).stdout == run(FIVE).stdout


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", "", "has no names"),
        (b"PK\x03\x04", "", "is a workbook"),
        ("Ada\nBo\nada", "", "players.txt: Line 3, 'ada', is listed twice"),
        ("Ada\nBo\nCy", "--play partners", "at least 4"),
        (FIVE, "--play teams", "'Ada' is not a team of two"),
        (TEAMS, "", "use --play teams"),
        (FIVE, "--games 0", "1 to 256 games"),
        (FIVE, "--tables 0", "1 to 256 tables"),
        (FIVE, "--pools 2", "Only a round robin"),
        (FIVE, "--pairing round-robin --pools 3", "fewer pools"),
        (FIVE, "--pairing round-robin --games 2", "takes 5 games"),
        (FIVE, "--pairing swiss --games 2", "depend on results"),
        (FIVE, "--pairing swiss --play partners", "Partners always rotate"),
    ],
)
def test_what_cannot_be_drawn_gets_a_message_and_no_output(run, content, options, message):
    result = run(content, f"{options} --json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_files_encoding_can_be_named(run):
    assert "Zoė" in run("Ada\nZoė\n".encode("cp1257"), "--encoding cp1257").stdout
