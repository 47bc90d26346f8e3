"""20s are given by a player's name as well as by a colour: in Python, on the command line and over HTTP."""

import json

import pytest
from typer.testing import CliRunner

from tests.server.test_server import IMAGE, ask
from tests.support import fake_scores
from vision_scorer import BadOptionError, UnknownSideError
from vision_scorer.cli.app import app
from vision_scorer.inputs.options import parse_round_options
from vision_scorer.rules.round import tally_round


def set_aside(twenties, players, colours=("red", "black")):
    tally = tally_round(colours, [], twenties, players)
    return {side.colour: side.set_aside for side in tally.players if side.set_aside}, tally.warnings


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Ada", " ADA "),
        ("Pat O\u2019Neil", "pat  o'neil"),
        ("Ada & Cy", "cy&ada"),
        ("Ada & Cy", "Cy"),
        ("7", "7"),
    ],
)
def test_a_name_stands_for_its_side_however_it_is_spelt(name, key):
    assert set_aside({key: 2, "black": 1}, {"crimson": name}) == ({"red": 2, "black": 1}, ())


def test_a_named_side_needs_no_disc_in_view():
    assert set_aside({"Bo": 3}, {"blue": "Bo"}, ["red"]) == ({"blue": 3}, ())


@pytest.mark.parametrize("colours", [("red", "black"), ("black",)])
@pytest.mark.parametrize("name", ["Rose", "Green"])
def test_a_colour_that_no_side_has_is_the_players_name(name, colours):
    assert set_aside({name: 2}, {"black": name}, colours) == ({"black": 2}, ())


@pytest.mark.parametrize(
    ("name", "side", "colours", "others"),
    [
        ("Black", "black", ("red", "black"), {}),
        ("Olive", "green", ("red", "green"), {}),
        ("White", "natural", ("red", "natural"), {}),
        ("Black", "black", ("red",), {"black": "Bo"}),
    ],
)
def test_a_sides_colour_comes_before_a_name_with_a_notice(name, side, colours, others):
    counts, (notice,) = set_aside({name: 2}, {"red": name} | others, colours)
    assert (counts, notice.code, notice.options) == ({side: 2}, "name_is_colour", (side, "red"))


def test_a_side_named_after_its_own_colour_needs_no_notice():
    assert set_aside({"red": 2}, {"red": "Red"}) == ({"red": 2}, ())


@pytest.mark.parametrize(
    ("twenties", "players", "error", "words"),
    [
        ({"Ada": 1, "red": 2}, {"red": "Ada"}, UnknownSideError, "same side"),
        ({"Ada": 1, "Cy": 2}, {"red": "Ada & Cy"}, UnknownSideError, "same side"),
        ({"Ada": 1}, {"red": "Ada", "black": "ada"}, UnknownSideError, "Two sides"),
        ({"Adda": 1}, {"red": "Ada"}, UnknownSideError, "No side is 'adda'"),
        ({"Ada Lee": 1}, None, BadOptionError, "or a name given for a player"),
        ({"Ada": 25}, {"red": "Ada"}, BadOptionError, "20s for Ada"),
        (
            {"a" * (1 + n % 20) + "b" * (n // 20): 1 for n in range(101)},
            None,
            BadOptionError,
            "at most 4 sides",
        ),
    ],
)
def test_a_name_that_picks_out_no_one_side_is_refused(twenties, players, error, words):
    with pytest.raises(error, match=words):
        set_aside(twenties, players)


def test_a_typed_name_may_hold_a_comma_or_an_equals_sign():
    options = parse_round_options(["Lee, Ada=2, E=mc=1"], ["red=Lee, Ada", "black=E=mc"], "base")
    assert set_aside(options["twenties"], options["players"]) == ({"red": 2, "black": 1}, ())


def test_the_command_and_the_server_take_a_name(monkeypatch, tmp_path):
    fake_scores.FakeVision().install(monkeypatch)
    (tmp_path / "a.jpg").write_bytes(IMAGE["image"][1])
    fields = {"twenties": "ada lee=2", "player": "red=Ada Lee"}
    flags = [f"--{name}={value}" for name, value in fields.items()]
    printed = json.loads(CliRunner().invoke(app, ["score", str(tmp_path / "a.jpg"), "--json", *flags]).stdout)
    assert printed["players"] == ask(files=IMAGE, data=fields).json()["players"]
    assert {side["name"]: side["set_aside"] for side in printed["players"]} == {"Ada Lee": 2, "black": 0}
