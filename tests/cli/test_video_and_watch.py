"""`crokinole video`, `watch` and `cameras`: what they parse, print and refuse."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields

import av
import pytest
from typer.testing import CliRunner

import vision_scorer
from tests.support.fake_videos import write_video
from tests.support.stream_server import PASSWORD, NetworkCamera
from training.simulate.games import Game
from vision_scorer.cli import watch
from vision_scorer.cli.app import app
from vision_scorer.cli.play_options import parse_time_s
from vision_scorer.results import Player, Round, ScoreWarning, VideoScore

COMMAND = [sys.executable, "-m", "vision_scorer"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def fake_round(start_s, complete, *warnings):
    players = Player("red", "[/b]Ada\x1b", 2, 2, 65), Player("black", "black", 0, 0, 25)
    totals = {"players": players, "winner": "red", "differential": 40, "warnings": warnings}
    timed = {"start_s": start_s, "end_s": start_s + 70, "complete": complete}
    return Round(**dict.fromkeys((field.name for field in fields(Round)), ()) | totals | timed)


@pytest.fixture
def boardless(tmp_path):
    return write_video(tmp_path / "a.mp4")


def test_video_prints_each_round_and_passes_its_options_on(monkeypatch):
    doubt = ScoreWarning("doubtful_twenty", "That 20 may not stand.", time_s=3661)
    rounds, asked = (fake_round(0, False), fake_round(3599.5, True, doubt)), {}

    def score_video(path, **options):
        asked.update(options)
        return VideoScore(path, rounds, (ScoreWarning("cut_short", "Cut off."),))

    monkeypatch.setitem(vars(vision_scorer), "score_video", score_video)
    options = "--start 1:30 --end 1:02:00.5 --discs 8 --player RED=Ada --board crokette --sides 3"
    result = run("video", "a.mp4", *options.split(), "--line-rule", "outline", "--open-board", "off")
    assert result.stdout.splitlines() == [
        "a.mp4",
        r"Part of a round  0:00 to 1:10  [/b]Ada\x1b (red) 65 [2 x 20], black 25  "
        "Not seen whole, so not counted",
        r"Round 1  59:59 to 1:01:09  [/b]Ada\x1b (red) 65 [2 x 20], black 25  [/b]Ada\x1b wins by 40",
        "  Check at 1:01:01: That 20 may not stand.",
        "Note: Cut off.",
    ]
    assert callable(asked.pop("on_progress"))
    assert asked == {
        **{"start_s": 90, "end_s": 3720.5, "discs": 8, "players": {"red": "Ada"}, "board": "crokette"},
        **{"sides": 3, "line_rule": "outline", "open_board": "off", "profile": None, "on_event": None},
        **{"hint": None, "save_log": None},
    }


@pytest.mark.parametrize(("text", "time_s"), [("0", 0), ("75.5", 75.5), ("90:00", 5400), (" 1:00:01 ", 3601)])
def test_times_are_read_as_a_player_shows_them(text, time_s):
    assert parse_time_s(text) == time_s


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"video --start {text}" for text in ("nan", "-1", "1:60", "soon")),
        "video --start 10 --end 10",
        "video --end 0",
        *(
            f"{command} {option}"
            for command in ("video", "watch")
            for option in ("--discs 0", "--open-board sometimes", "--calibration missing.json", "--sides 9")
        ),
    ],
)
def test_bad_usage_is_refused_before_any_source_is_opened(arguments):
    result = run(*arguments.split(), "missing.mp4", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: ")


def test_video_goes_on_past_a_file_that_is_no_video(tmp_path, boardless):
    (tmp_path / "notes.mp4").write_text("Scores for Tuesday")
    result = run("video", tmp_path / "notes.mp4", boardless, "--json")
    failed, scored = objects(result.stdout)
    assert (result.exit_code, failed["error"]["code"]) == (1, "unreadable")
    assert (scored["source"], scored["rounds"]) == (str(boardless), [])
    assert [warning["code"] for warning in scored["warnings"]] == ["no_board"]


def test_a_cut_off_file_gives_the_rounds_before_the_cut(tmp_path):
    game, path = Game("no_twenties"), tmp_path / "a.mp4"
    game.write(path)
    with av.open(str(path)) as file:
        cut_s = game.rounds[1].shots[3].time_s
        cut_at = next(packet.pos for packet in file.demux() if packet.pts * packet.time_base > cut_s)
    path.write_bytes(path.read_bytes()[:cut_at])
    result = run("video", path, "--json")
    (scored,) = objects(result.stdout)
    assert result.exit_code == 0
    assert [warning["code"] for warning in scored["warnings"]] == ["cut_short"]
    assert [played["complete"] for played in scored["rounds"]] == [True, False]
    assert {side["colour"]: side["total"] for side in scored["rounds"][0]["players"]} == game.rounds[0].totals


def test_the_progress_bar_goes_to_a_terminal_and_not_into_the_results(boardless):
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "video", boardless.name, "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        cwd=boardless.parent,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        drawn = b""
        with (
            suppress(OSError),
            open(screen, "rb", buffering=0) as shown,
        ):  # Linux ends a terminal with an error
            while part := shown.read(4096):
                drawn += part
        assert [result["source"] for result in objects(process.stdout.read())] == ["a.mp4"]
    assert b"a.mp4" in drawn and b"%" in drawn


class InterruptedFeed:
    """A game at no set speed, whose source drops out between two shots."""

    name, state = "camera 0", "live"

    def __init__(self, game):
        drop_s = game.rounds[0].shots[3].time_s - 1.2
        self._frames = game.frames()
        self._is_lost = lambda frame: drop_s < frame.time_s < drop_s + 0.3
        self._outage_s = lambda frame: 20 * (frame.time_s > drop_s)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.state = "ended"

    def read(self, timeout_s):
        frame = next(self._frames, None)
        self.state = "ended" if frame is None else "reconnecting" if self._is_lost(frame) else "live"
        if self.state != "live":
            return None
        frame.time_s += self._outage_s(frame)
        return frame


def test_watch_shows_the_running_tally_and_keeps_the_round_through_a_drop(monkeypatch):
    game = Game("twenty_on_a_foul")
    monkeypatch.setattr(watch, "open_feed", lambda _: InterruptedFeed(game))
    result = run("watch", "0", "--player", "red=Ada")
    lines, totals = result.stdout.splitlines(), game.rounds[0].totals
    assert result.exit_code == 0
    assert "Reconnecting" in result.stderr and "camera 0 is back" in result.stderr
    assert any("Ada (red) 20 [1 x 20]" in line for line in lines)
    (finished,) = [line for line in lines if line.startswith(("Round", "Part"))]
    assert finished.startswith("Round 1")
    assert f"Ada (red) {totals['red']} [1 x 20]" in finished and f"black {totals['black']}" in finished


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_watch_outlives_a_killed_stream_and_stops_cleanly(boardless, stop):
    with NetworkCamera(boardless) as camera:
        command = [*COMMAND, "watch", camera.url("rtsp"), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert "{env:NAME}" in process.stderr.readline()  # the advice for a typed password
                assert f"Watching rtsp://127.0.0.1:{camera.port}," in process.stderr.readline()
                camera.kill()
                assert json.loads(process.stdout.readline())["event"] == "source_lost"
                camera.start()
                assert json.loads(process.stdout.readline())["event"] == "source_back"
                process.send_signal(stop)
                assert (*process.communicate(timeout=30), process.returncode) == ("", "", 0)
            finally:
                process.kill()


def test_a_source_that_fails_is_reported_without_its_password(boardless):
    with NetworkCamera(boardless) as camera:
        result = run("watch", camera.url("nothing"), "--json")
    (failure,) = objects(result.stdout)
    assert (result.exit_code, failure["error"]["code"]) == (1, "unreadable")
    assert PASSWORD not in result.output


def test_cameras_lists_devices_or_says_that_there_are_none(monkeypatch):
    infos = [av.DeviceInfo("/dev/video2", "Table\x1b Cam", False, [])]
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: infos)
    assert run("cameras").stdout == "2  Table\\x1b Cam  (/dev/video2)\n"
    assert objects(run("cameras", "--json").stdout) == [
        {"index": 2, "name": "Table\x1b Cam", "device": "/dev/video2"}
    ]
    infos.clear()
    result = run("cameras", "--json")
    assert (result.exit_code, result.stdout) == (0, "") and "No camera" in result.stderr
