"""The command line: what it parses, prints, writes and refuses."""

import errno
import json
import os
import socket
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner
from vision_scorer.calibration.hints import Hint

import vision_scorer
from tests.support import fake_scores
from vision_scorer.cli.app import app

JPEG = fake_scores.encoded(fake_scores.picture())


@pytest.fixture(autouse=True)
def vision(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CROKINOLE_DEBUG", raising=False)
    Path("a.jpg").write_bytes(JPEG)
    return fake_scores.FakeVision().install(monkeypatch)


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("group", [(), ("match",), ("event",)])
def test_the_help_cuts_no_summary_short(group):
    listed = run(*group, "--help").stdout.partition("Commands:")[2]
    assert listed and "..." not in listed


def test_version():
    assert run("--version").stdout == f"crokinole {vision_scorer.__version__}\n"


def test_the_table_shows_each_side_and_the_verdict():
    result = run("score", "a.jpg", "--twenties", "RED=2", "--player", "red=Ada")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert ["Ada", "(red)", "2", "1", "0", "1", "60"] in rows
    assert ["Ada", "wins", "by", "50"] in rows


def test_a_users_text_stays_text():
    result = run("score", "a.jpg", "[/b]\x1b[2J.jpg", "--player", "red=[/bold]:smile:\x1b[2J")
    assert r"[/bold]:smile:\x1b[2J wins" in result.stdout
    assert r"[/b]\x1b[2J.jpg" in result.stderr
    assert "\x1b[2J" not in result.output


def test_json_has_one_line_for_each_input_in_order_and_failures_do_not_stop_it():
    Path("empty.jpg").touch()
    result = run("score", "empty.jpg", "a.jpg", "gone.jpg", "--json", "--overlay", "out")
    assert result.exit_code == 1
    assert [(line["source"], line.get("error", {}).get("code")) for line in lines(result)] == [
        ("empty.jpg", "unreadable"),
        ("a.jpg", None),
        ("gone.jpg", "unreadable"),
    ]
    assert lines(result)[1] == fake_scores.score(source="a.jpg").to_dict()


def test_every_option_reaches_the_library(vision):
    Path("table.json").write_text('{"colours": ["blue"]}')
    options = (
        "--twenties red=2,black=0 --player red=A=B,C --calibration table.json --line-rule Outline --sides 3 "
        "--board crokette --box 9,8,1,2 --point 3,4 --point inner:5.5,-6"
    )
    assert run("score", "a.jpg", *options.split()).exit_code == 0
    assert vision.calls == [
        {
            "twenties": {"red": 2, "black": 0},
            "players": {"red": "A=B,C"},
            "profile": fake_scores.FakeProfile(("blue",)),
            "line_rule": "outline",
            "board": "crokette",
            "sides": 3,
            "hint": Hint((1, 2, 9, 8), (("outer", 3, 4), ("inner", 5.5, -6))),
        }
    ]


@pytest.mark.parametrize(
    "options",
    [
        *(f"--twenties {text}" for text in ("red", "red=x", "red=-1", "=2", "red=1,RED=2", "red=999")),
        *(f"--box {text}" for text in ("1,2,3", "1,2,1,9", "nan,0,5,5")),
        *(f"--point {text}" for text in ("rim:1,2", "5", "inf,2")),
        *(f"--overlay {text}" for text in ("a.jpg", "./a.jpg", "out.gif", "a.jpg/inside.jpg")),
        "a.jpg --overlay one.jpg",
        "--player red=",
        "--twenties red=1 black=2",
        "--sides 5",
        "--sides two",
        "--board huge",
        "--line-rule top",
        "--calibration a.jpg",
        "--unheard-of",
    ],
)
def test_bad_usage_exits_2_before_any_work(vision, options):
    result = run("score", "a.jpg", "--json", *options.split())
    assert (result.exit_code, result.stdout, vision.calls) == (2, "", [])
    assert "Error" in result.stderr
    assert Path("a.jpg").read_bytes() == JPEG


def test_a_word_that_fits_no_side_fails_that_photo():
    result = run("score", "a.jpg", "--twenties", "green=1", "--json")
    assert (result.exit_code, lines(result)[0]["error"]["code"]) == (1, "unknown_side")


def test_a_folder_gives_its_photos_in_counting_order():
    Path("in/deeper.jpg").mkdir(parents=True)
    for name in ("r10.JPG", "r2.jpg", "r3", ".hidden.jpg", "r2.overlay.jpg", "table.check.jpg"):
        Path("in", name).write_bytes(JPEG)
    Path("in/truth.json").write_text("{}")
    assert [Path(line["source"]).name for line in lines(run("score", "in", "--json"))] == [
        "r2.jpg",
        "r3",
        "r10.JPG",
    ]


def test_a_folder_with_no_photos_is_a_failure():
    Path("in").mkdir()
    result = run("score", "in", "--json")
    assert (result.exit_code, lines(result)[0]["error"]["code"]) == (1, "unreadable")


@pytest.mark.parametrize(
    ("name", "format_name"), [("o.jpg", "JPEG"), ("new/o.PNG", "PNG"), ("o.webp", "WEBP")]
)
def test_an_overlay_takes_its_format_from_its_name(name, format_name):
    assert run("score", "a.jpg", "--overlay", name).exit_code == 0
    with Image.open(name) as image:
        assert image.format == format_name


def test_overlays_of_photos_with_one_name_are_all_kept():
    Path("A.png").write_bytes(JPEG)
    assert run("score", "a.jpg", "A.png", "--overlay", "out").exit_code == 0
    assert sorted(os.listdir("out")) == ["A-2.overlay.jpg", "a.overlay.jpg"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_overwritten_through_a_link(link):
    link("a.jpg", "twin.jpg")
    assert run("score", "a.jpg", "--overlay", "twin.jpg").exit_code == 2
    assert Path("twin.jpg").read_bytes() == JPEG


def test_a_failed_write_keeps_the_old_file_and_still_gives_the_score(monkeypatch):
    Path("o.jpg").write_text("old")
    monkeypatch.setattr(os, "fsync", raising(OSError(errno.ENOSPC, "No space left")))
    result = run("score", "a.jpg", "--overlay", "o.jpg", "--json")
    assert (result.exit_code, lines(result)[0]["winner"]) == (1, "red")
    assert "No space left" in result.stderr
    assert (Path("o.jpg").read_text(), sorted(os.listdir())) == ("old", ["a.jpg", "o.jpg"])


def test_a_bug_fails_each_photo_and_shows_its_traceback_only_on_request(vision, monkeypatch):
    vision.before = raising(ZeroDivisionError("oops"))
    result = run("score", "a.jpg", "a.jpg", "--json")
    assert (result.exit_code, [line["error"]["code"] for line in lines(result)]) == (1, ["failed"] * 2)
    monkeypatch.setenv("CROKINOLE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run("score", "a.jpg")


def test_ctrl_c_exits_quietly(vision):
    vision.before = raising(KeyboardInterrupt())
    result = run("score", "a.jpg")
    assert (result.exit_code, result.output.strip()) == (130, "")


def test_calibrate_saves_a_table_and_a_picture(vision):
    result = run("calibrate", "a.jpg", "-o", "club/one.json", "--box", "1,2,3,4")
    assert result.exit_code == 0
    assert "101.6 / 203.2 / 304.8 mm" in result.stdout
    assert vision.calls[0] == {"board": None, "sides": None, "hint": Hint((1, 2, 3, 4))}
    assert sorted(os.listdir("club")) == ["one.check.jpg", "one.json"]
    assert lines(run("calibrate", "a.jpg", "--json")) == [json.loads(Path("club/one.json").read_text())]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("a.jpg -o a.jpg", 2), ("a.jpg --overlay a.jpg", 2), ("a.jpg -o .", 2), ("gone.jpg", 1)],
)
def test_a_failed_calibration_writes_nothing(arguments, status):
    assert run("calibrate", *arguments.split()).exit_code == status
    assert (os.listdir(), Path("a.jpg").read_bytes()) == (["a.jpg"], JPEG)


def test_a_port_in_use_gets_a_plain_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1
    assert "Choose another --port" in result.stderr
