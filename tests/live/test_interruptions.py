"""Pauses, drop-outs and restarts in mid-round, with the real watcher on the sample clip."""

import json
import threading
from dataclasses import replace

import pytest

from tests.support.browser import SAMPLES
from tests.support.http_client import HttpClient
from tests.support.local_cameras import add_camera, use_feed
from vision_scorer.cameras import driver
from vision_scorer.cameras.group import Cameras
from vision_scorer.media.frame_rate import FrameRate
from vision_scorer.media.videos import open_video
from vision_scorer.server.app import create_app

CLIP = SAMPLES / "match.mp4"
FIRST = json.loads(CLIP.with_suffix(".json").read_text())["rounds"][0]
FIRST_TOTALS = [FIRST["totals"]["red"], FIRST["totals"]["black"]]
GIVE_UP_S, LEAST_FPS = 120, 14
# Moments in the first round. It opens with a red 20, and has no other.
TWENTY_IN_HOLE_S, TWENTY_LIFTED_S, AFTER_TWO_SHOTS_S = 3.4, 5.3, 8.2
AFTER_LAST_SHOT_S, CLEARED_S, NEXT_ROUND_BEGUN_S = FIRST["end_s"] + 0.7, 42.0, 45.5


class ClipServer(HttpClient):
    """A server, and its camera: that gives each frame of the clip which a test asks for, and drops none."""

    name, problem, rate = str(CLIP), None, FrameRate()

    def __init__(self, folder, is_recording=False):
        super().__init__(create_app(data=folder))
        self.state, self.is_recording, self.time_s, self.published = "live", is_recording, 0.0, []
        self.delay_s = 0.0  # how far the camera's clock is ahead of the clip's
        self._present_frames = iter(())
        self._frames, self._is_idle, self._changed = iter(()), False, threading.Condition()
        self.match = self.start(discs=6)

    def start_server(self):
        """Start, or start again, and watch the match."""
        state = self.app.state
        state.cameras.close()
        state.cameras = Cameras(state.store, state.club, lambda name, _: self.published.append(name))
        add_camera(self.app, CLIP)
        self.command("start", match=self.match.rpartition("/")[2])

    def command(self, action, **fields):
        self.json("POST", "/v1/live", {"action": action, **fields})

    def play(self, end_s, start_s=None):
        """Send the frames up to `end_s`, and return the match once they have been handled."""
        with open_video(CLIP) as video, self._changed:
            first_s = self.time_s + 0.01 if start_s is None else start_s
            self._frames, self._is_idle = video.frames(first_s, end_s, least_fps=LEAST_FPS), False
            assert self._changed.wait_for(lambda: self._is_idle, GIVE_UP_S)
        return self.json("GET", self.match)

    def end_round_at(self, time_s):
        """The answer to End round, pressed while the camera shows the clip from `time_s`."""
        with open_video(CLIP) as video:
            self._present_frames = video.frames(time_s)
            return self.ask("POST", "/v1/live", json={"action": "end_round"})

    def rounds(self):
        """Each played round's totals and 20s, and whether it waits."""
        return [
            (row["totals"], row["twenties"], row["waiting"]) for row in self.json("GET", self.match)["rounds"]
        ]

    def read(self, timeout_s):
        if timeout_s == driver.FRAME_WAIT_S:
            return next(self._present_frames, None) if self.state == "live" else None
        with self._changed:
            if frame := next(self._frames, None):
                self.time_s = frame.time_s
                frame.time_s += self.delay_s
                return frame
            self._is_idle = True
            self._changed.notify_all()
            self._changed.wait(0.01)
            return None

    def close(self):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch, request):
    server = ClipServer(tmp_path, is_recording=getattr(request, "param", None) == "file")
    use_feed(monkeypatch, lambda source: server)
    server.start_server()
    yield server
    server.app.state.cameras.close()


def test_end_round_while_paused_pays_the_present_board_and_the_20s_seen(server):
    before = server.play(AFTER_TWO_SHOTS_S)["open_round"]
    assert before["twenties"] == [1, 0] and before["totals"] != FIRST_TOTALS
    server.command("pause")
    server.end_round_at(AFTER_LAST_SHOT_S)
    assert server.end_round_at(AFTER_LAST_SHOT_S).status_code == 409  # the same discs are not paid again
    assert server.rounds() == [(FIRST_TOTALS, [1, 0], True)]
    assert server.json("GET", "/v1/live")["state"] == "paused"


def test_end_round_straight_after_resume_pays_the_present_board(server):
    server.play(TWENTY_LIFTED_S)
    server.command("pause")
    server.command("start")
    server.end_round_at(AFTER_LAST_SHOT_S)
    assert server.rounds() == [(FIRST_TOTALS, [1, 0], True)]


@pytest.mark.parametrize("action", ["end_round", "discard"])
def test_end_round_while_paused_does_not_pay_a_round_that_is_settled(server, action):
    server.play(AFTER_TWO_SHOTS_S)
    server.command(action)
    settled = server.rounds()
    server.command("pause")
    assert server.end_round_at(AFTER_TWO_SHOTS_S).status_code == 409
    assert server.rounds() == settled


def test_a_round_played_wholly_in_a_pause_is_paid_on_its_discs_and_waits(server):
    server.play(1.0)
    server.command("pause")
    server.end_round_at(AFTER_LAST_SHOT_S)
    assert server.rounds() == [([FIRST_TOTALS[0] - 20, FIRST_TOTALS[1]], [0, 0], True)]


@pytest.mark.parametrize("camera", ["live", "reconnecting"])
def test_end_round_after_a_gap_with_shots_to_come_waits_though_no_change_was_seen(server, camera):
    before = server.play(AFTER_TWO_SHOTS_S)["open_round"]
    server.state = camera
    if camera == "live":
        server.command("pause")
    server.play(server.time_s)  # no frames come
    server.end_round_at(AFTER_TWO_SHOTS_S)
    assert server.rounds() == [(before["totals"], [1, 0], True)]


def test_end_round_while_paused_after_the_last_shot_counts_at_once(server):
    server.play(AFTER_LAST_SHOT_S)
    server.command("pause")
    server.end_round_at(AFTER_LAST_SHOT_S)
    assert server.rounds() == [(FIRST_TOTALS, [1, 0], False)]


def test_a_pause_on_an_empty_board_does_not_split_the_round(server):
    before = server.play(TWENTY_LIFTED_S)["open_round"]
    assert (before["discs"], before["twenties"]) == ([], [1, 0])
    server.command("pause")
    server.delay_s = 180.0
    server.play(TWENTY_LIFTED_S + 0.2)
    server.command("start")
    server.play(CLEARED_S)
    assert [row[:2] for row in server.rounds()] == [(FIRST_TOTALS, [1, 0])]


@pytest.mark.parametrize("server", ["file"], indirect=True)
def test_a_restart_on_a_file_counts_no_20_and_no_round_twice(server):
    server.play(AFTER_TWO_SHOTS_S)
    server.json("PATCH", server.open_round(server.match), {"set_aside": [None, 1]})
    server.start_server()
    assert server.end_round_at(0).status_code == 409
    assert server.play(TWENTY_LIFTED_S, start_s=0)["open_round"]["twenties"] == [1, 1]
    server.play(CLEARED_S)
    played = [([FIRST_TOTALS[0], FIRST_TOTALS[1] + 20], [1, 1], False)]
    assert server.rounds() == played

    server.start_server()
    assert server.play(AFTER_TWO_SHOTS_S, start_s=0)["open_round"]["reading"] is None
    next_round = server.play(NEXT_ROUND_BEGUN_S, start_s=AFTER_LAST_SHOT_S - 6)["open_round"]
    assert server.rounds() == played and server.published.count("sunk") == 1
    assert next_round["twenties"] == [0, 0] and next_round["reading"]


@pytest.mark.parametrize("restart_s", [TWENTY_IN_HOLE_S, TWENTY_LIFTED_S])
def test_a_restart_on_a_camera_keeps_the_20_once_and_the_round_waits(server, restart_s):
    assert server.play(restart_s)["open_round"]["twenties"] == [1, 0]
    server.start_server()
    server.play(CLEARED_S)
    assert server.rounds() == [(FIRST_TOTALS, [1, 0], True)]


def test_the_first_shot_tells_the_colours_and_a_round_counts_when_the_next_game_begins(server):
    match_id = server.match.rpartition("/")[2]
    server.app.state.store.change_setup(
        match_id, lambda setup: replace(setup.with_colours(("black", "red")), colours_from="guess")
    )
    server.play(AFTER_LAST_SHOT_S)
    server.command("hand_over", match=match_id)
    assert server.rounds() == [(FIRST_TOTALS, [1, 0], False)]


def test_a_drop_out_asks_with_a_replay_though_the_shots_add_up(server):
    server.play(TWENTY_LIFTED_S - 0.4)
    row = server.play(CLEARED_S, start_s=TWENTY_LIFTED_S + 0.7)["rounds"][0]
    asked = server.json("GET", f"{server.match}/rounds/{row['id']}")["round"]
    assert (asked["totals"], asked["discs_left"], asked["waiting"]) == (FIRST_TOTALS, [0, 0], True)
    assert asked["replay"]["gaps_s"] and "dropped out" in asked["questions"][0]["text"]
