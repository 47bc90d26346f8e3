"""A camera feeding a match, with the watcher's part scripted, and the event stream."""

import json
import queue
import signal
import threading
from dataclasses import replace

import pytest

from benchmarks.support.server_process import TIMEOUT_S, serving
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO, HttpClient
from tests.support.local_cameras import add_camera, use_feed
from vision_scorer.cameras import driver
from vision_scorer.game.events import Event
from vision_scorer.images.frames import Frame
from vision_scorer.live import session
from vision_scorer.live.schemas import LiveCommand, LiveStatus, SunkEvent
from vision_scorer.matches.errors import CameraInUseError
from vision_scorer.media.frame_rate import FrameRate
from vision_scorer.results import Round, ScoreWarning, Shot, Sunk
from vision_scorer.server.app import create_app

RGB = fake_scores.picture()
CLOSE = ScoreWarning("close_call", "", 1, (10, 15))


def reading(*warnings, shots=3, twenties=None):  # red 20, black 10
    fields = vars(fake_scores.score(warnings=warnings, twenties=twenties or {"red": 0}))
    taken = tuple(Shot(number, ("red", "black")[number % 2], True) for number in range(shots))
    return Round(**fields, start_s=0, end_s=9, complete=True, shots=taken, sunk=())


class FakeCamera(HttpClient):
    """Stands in for both the feed and the watcher: each `show` is one frame, and what is seen in it."""

    name, state, problem, is_recording, rate = "camera", "live", None, False, FrameRate()

    def __init__(self, app):
        super().__init__(app)
        self.frames, self.taken, self.in_hand = queue.Queue(), threading.Semaphore(0), None
        self.published, self.discards, self.running = [], 0, None

    def show(self, *events):
        self.frames.put(events)
        assert self.taken.acquire(timeout=TIMEOUT_S)
        return self.json("GET", self.match)

    def command(self, action, **fields):
        return self.json("POST", "/v1/live", {"action": action, **fields})

    def read(self, timeout_s):
        if self.in_hand is not None:
            self.in_hand = None
            self.taken.release()
        try:
            self.in_hand = self.frames.get(timeout=0.005)
        except queue.Empty:
            return None
        return Frame.from_rgb(RGB, 0)

    def feed(self, frame):
        for event in self.in_hand:
            if isinstance(event, Exception):
                raise event
            self.running = (
                event.score if event.kind == "position" and isinstance(event.score, Round) else None
            )
        return self.in_hand

    def end_round(self):
        ended, self.running = self.running, None
        return [finished(ended)] if ended else []

    finish = end_round

    def set_discs(self, discs):
        self.discs = discs

    def discard_round(self):
        self.discards, self.running = self.discards + 1, None

    def close(self):
        self.state = "ended"


def position(score):
    return Event("position", 0, score)


def finished(score):
    return Event("round", 0, score, rgb=RGB)


@pytest.fixture
def scene(tmp_path, monkeypatch):
    scene = FakeCamera(create_app(data=tmp_path))
    use_feed(monkeypatch, lambda source: scene)
    monkeypatch.setattr(session, "Watcher", lambda *_, **__: scene)
    monkeypatch.setattr(scene.app.state.cameras, "_publish", lambda *event: scene.published.append(event))
    live, scene.match = add_camera(scene.app), scene.start()
    scene.command("start", match=scene.match.rpartition("/")[2])
    yield scene
    live.close()


def test_the_running_tally_follows_play_and_a_finished_round_enters_by_itself(scene):
    foul = Event("shot", 2, shot=Shot(2, "black", False))
    running = scene.show(foul, position(reading(twenties={"black": 1})))["open_round"]
    assert (running["totals"], running["twenties"], running["discs_left"]) == ([20, 30], [0, 1], [10, 11])
    whose = {"match": running["match"], "side": 1, "player": "black"}
    assert [event for name, event in scene.published if name == "shot"] == [
        {**whose, "time_s": 2, "valid": False}
    ]
    match = scene.show(finished(reading(twenties={"black": 1})), position(fake_scores.score()))
    assert (match["points"], match["open_round"]["totals"]) == ([0, 10], [0, 0])


@pytest.mark.parametrize("doubtful", [reading(CLOSE), replace(reading(), complete=False)])
def test_a_doubtful_round_waits_for_one_tap_while_play_goes_on(scene, doubtful):
    match = scene.show(finished(doubtful), finished(reading()))
    assert (match["points"], [row["waiting"] for row in match["rounds"]]) == ([10, 0], [True, False])
    first = f"{scene.match}/rounds/{match['rounds'][0]['id']}"
    (question,) = scene.json("GET", first)["round"]["questions"]
    assert scene.json("PATCH", first, {"answer": {"question": question["id"], "choice": 0}})["match"][
        "points"
    ] == [20, 0]


def test_corrections_made_in_play_survive_into_the_finished_round(scene):
    scene.show(position(reading(CLOSE)))
    edit = {"set_aside": [1, None], "disc": {"xy_mm": fake_scores.DISCS[1].xy_mm, "value": 15}}
    scene.json("PATCH", scene.open_round(scene.match), edit)
    scene.show(position(reading(CLOSE, shots=4)))
    assert scene.show(finished(reading(CLOSE, shots=4)))["points"] == [25, 0]


def test_pause_sees_nothing_and_end_round_counts_once(scene):
    round_id = scene.show(position(reading()))["open_round"]["id"]
    assert scene.command("pause")["state"] == "paused"
    assert scene.show(finished(reading()))["rounds"] == []
    scene.command("start")
    scene.show(position(reading()))
    scene.command("end_round", round=round_id)
    scene.show(position(fake_scores.score()))  # the same discs still lie there
    scene.command("end_round", round=round_id)
    assert scene.refusal("POST", "/v1/live", {"action": "end_round"}) == (409, "conflict")
    assert scene.json("GET", scene.match)["points"] == [10, 0]


def test_end_round_scores_the_board_when_no_shot_was_seen(scene):
    scene.show(position(fake_scores.score()))
    scene.command("end_round")
    assert scene.json("GET", scene.match)["points"] == [10, 0]


def test_a_discarded_round_can_be_brought_back(scene):
    scene.show(position(reading()))
    scene.command("discard")
    match = scene.json("GET", scene.match)
    assert (match["rounds"], match["open_round"]["reading"], scene.discards) == ([], None, 1)
    restored = scene.json("PATCH", f"{scene.match}/rounds/{match['undone'][0]}", {"status": "played"})
    assert restored["match"]["points"] == [10, 0]


def test_a_round_typed_in_meanwhile_is_not_counted_again(scene):
    scene.show(position(reading()))
    scene.json("PATCH", scene.open_round(scene.match), {"board_points": [35, 0], "status": "played"})
    assert scene.show(finished(reading()))["points"] == [35, 0]


def test_a_cameras_impossible_reading_is_recorded(scene):
    assert scene.show(finished(reading(twenties={"red": 13})))["rounds"][0]["totals"] == [280, 10]


def test_the_status_and_a_20_are_published_as_their_schemas_say(scene):
    scene.show(Event("sunk", 2, sunk=Sunk(2, "red")), position(reading()))
    published = dict(scene.published)
    for schema, event in ((LiveStatus, published["live"]), (SunkEvent, published["sunk"])):
        assert schema.model_validate_json(json.dumps(event), strict=True).model_dump(mode="json") == event
    assert (published["live"]["colours"], published["sunk"]["side"]) == (["black", "red"], 0)


def test_practice_shots_leave_no_trace(scene):
    scene.show(position(reading(twenties={"red": 2})))
    assert scene.show(position(fake_scores.score(discs=())))["open_round"]["totals"] == [0, 0]


def test_a_failure_is_shown_and_starting_again_keeps_the_20s_seen(scene):
    scene.show(position(reading(twenties={"red": 2})))
    scene.show(RuntimeError("a secret"))
    status = scene.json("GET", "/v1/live")
    assert (
        status["state"] == "setup"
        and "has stopped" in status["problem"]
        and "secret" not in status["problem"]
    )
    scene.command("start", match=scene.match.rpartition("/")[2])
    assert scene.show(position(reading(twenties={"red": 1})))["open_round"]["twenties"] == [3, 0]


def restart(scene):
    """Stop watching and start again, with the round in play left as it is."""
    scene.show(RuntimeError())
    scene.running = None
    scene.command("start", match=scene.match.rpartition("/")[2])


def twenties_and_waiting(match):
    return [(row["twenties"], row["waiting"]) for row in match["rounds"]]


@pytest.fixture
def interrupted(scene, monkeypatch):
    monkeypatch.setattr(driver, "PAUSE_AFTER_FAILURE_S", 0)
    scene.show(position(reading(twenties={"red": 2})))
    restart(scene)
    return scene


def test_a_round_that_is_interrupted_twice_keeps_each_20_once_and_waits(interrupted):
    interrupted.show(position(reading(twenties={"red": 1})))
    restart(interrupted)
    match = interrupted.show(finished(reading(twenties={"black": 1})), finished(reading()))
    assert twenties_and_waiting(match) == [([3, 1], True), ([0, 0], False)]


@pytest.mark.parametrize("last_shots", [0, 2])
def test_an_interrupted_round_that_is_cleared_gives_no_20s_to_the_next(interrupted, last_shots):
    interrupted.show(position(reading(shots=last_shots) if last_shots else fake_scores.score()))
    interrupted.show(position(fake_scores.score(discs=())))
    match = interrupted.show(position(reading()), finished(reading()))
    assert twenties_and_waiting(match) == [([2, 0], True), ([0, 0], False)]
    assert match["rounds"][0]["totals"] == [60, 10]


def test_a_shot_after_an_interrupted_rounds_last_begins_the_next_round(interrupted):
    interrupted.show(position(reading(shots=24)))
    restart(interrupted)
    match = interrupted.show(position(reading(shots=1)))
    assert (twenties_and_waiting(match), match["open_round"]["twenties"]) == ([([2, 0], True)], [0, 0])


def test_end_round_straight_after_a_restart_keeps_the_20s_and_waits(interrupted):
    interrupted.show(position(fake_scores.score(discs=fake_scores.DISCS[:2])))
    interrupted.command("end_round")
    (row,) = interrupted.json("GET", interrupted.match)["rounds"]
    assert (row["totals"], row["waiting"]) == ([55, 10], True)


def test_the_camera_is_taken_from_a_match_in_play_only_when_the_client_says_so(scene):
    first, second = (path.rpartition("/")[2] for path in (scene.match, scene.start()))
    if_free = {"action": "start", "match": second, "take_over": False}
    refusal = scene.ask("POST", "/v1/live", json=if_free)
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (409, "camera_in_use")
    assert "Ada v Bo" in refusal.json()["error"]["message"]
    scene.command("pause")
    assert scene.refusal("POST", "/v1/live", if_free) == (409, "camera_in_use")
    assert scene.command("start", match=first, take_over=False)["state"] == "playing"
    with pytest.raises(CameraInUseError):
        scene.app.state.cameras.first.command(LiveCommand(action="start", match=second))
    assert scene.command("start", match=second, take_over=True)["match"] == second
    assert scene.command("pause", match=first)["state"] == "playing"


@pytest.mark.parametrize(("method", "body"), [("PATCH", {"ending": {"kind": "time"}}), ("DELETE", None)])
def test_a_match_that_is_over_does_not_hold_the_camera(scene, method, body):
    scene.json(method, scene.match, body)
    second = scene.start().rpartition("/")[2]
    assert scene.command("start", match=second, take_over=False)["match"] == second


def stopped_for(scene, *frames):
    """The match after a red 20, "Time is up", these frames' events, and the taking back of "Time is up"."""
    scene.show(position(reading(twenties={"red": 1})))
    stopped = scene.json("PATCH", scene.match, {"ending": {"kind": "time"}})
    for events in frames:
        assert scene.show(*events) == stopped
    assert scene.refusal("POST", "/v1/live", {"action": "end_round"}) == (409, "conflict")
    scene.json("PATCH", scene.match, {"ending": None})
    return scene.show()


def test_undoing_time_is_up_brings_in_a_20_sunk_meanwhile(scene):
    match = stopped_for(scene, [position(reading(twenties={"red": 1, "black": 1}))])
    assert (match["rounds"], match["open_round"]["twenties"]) == ([], [1, 1])


@pytest.mark.parametrize(
    ("events", "twenties"), [([], [1, 0]), ([finished(reading(twenties={"red": 2}))], [2, 0])]
)
def test_undoing_time_is_up_keeps_the_20s_of_a_round_swept_up_meanwhile(scene, events, twenties):
    cleared = position(fake_scores.score(discs=()))
    match = stopped_for(scene, [*events, cleared], [position(reading(twenties={"black": 1}))])
    assert (twenties_and_waiting(match), match["open_round"]["twenties"]) == ([(twenties, True)], [0, 0])


def test_the_stream_sends_the_present_then_each_change_and_ends_with_the_server(tmp_path):
    with serving(tmp_path) as served, served.client() as http:
        match = http.post("/v1/matches", json={"sides": ADA_AND_BO}).json()
        with http.stream("GET", "/v1/events") as stream:
            lines = (line.partition(" ")[2] for line in stream.iter_lines() if line[:5] in ("event", "data:"))
            events = (
                (name, json.loads(data)) for name, data in zip(lines, lines, strict=True) if name != "beat"
            )
            assert [next(events), next(events)] == [("live", {"state": "off"}), ("match", match)]
            added = http.post(f"/v1/matches/{match['id']}/rounds", json={"id": "a", "board_points": [5, 0]})
            assert next(events) == ("match", added.json()["match"])
            served.process.send_signal(signal.SIGTERM)
            assert list(events) == []
        served.process.wait(TIMEOUT_S)
        assert "Traceback" not in served.log


def test_a_camera_that_is_not_there_gets_a_plain_message(tmp_path):
    with (
        pytest.raises(RuntimeError, match="Error: There is no such camera"),
        serving(tmp_path, "--camera", str(tmp_path / "gone.mp4")),
    ):
        pass
