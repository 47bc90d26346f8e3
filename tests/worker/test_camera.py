"""The app's worker watching frames, with the watcher's part scripted."""

import json
import shutil
from dataclasses import replace

import pytest

from tests.live.test_live import RGB, finished, position, reading
from vision_scorer.images.frames import Frame
from vision_scorer.live import session
from vision_scorer.media.encoding import encode_crop
from vision_scorer.results import Score
from vision_scorer.worker.routes import WorkerApi


class Tab:
    """A worker, which also stands in for its own watchers."""

    def __init__(self, folder, monkeypatch):
        self.api, self.events, self.discs = WorkerApi(str(folder), encode_crop), (), "unset"
        monkeypatch.setattr(session, "Watcher", lambda *_, **__: self)
        monkeypatch.setattr(session.Evidence, "log", lambda *_: None)
        self.match = "v1/matches/" + self.ask("POST", "v1/live", action="start", new_match=True)["match"]

    def ask(self, method, path, **body):
        return json.loads(self.api.handle(method, path, json.dumps(body or None)).text)

    def show(self, *events):
        self.events = events
        self.api.feed(Frame.from_rgb(RGB, 0))
        return self.ask("GET", self.match)

    def feed(self, frame):
        return self.events

    def set_discs(self, discs):
        self.discs = discs


@pytest.fixture
def tab(tmp_path, monkeypatch):
    return Tab(tmp_path, monkeypatch)


def in_blue(round):
    """The same round, with blue for black."""
    return type(round).from_json(round.to_json().replace('"black"', '"blue"'))


def test_a_match_with_nothing_filled_in_takes_the_colours_seen_and_learns_the_discs(tab):
    assert tab.match.endswith(tab.ask("POST", "v1/live", action="start", new_match=True)["match"])
    match = tab.show(position(in_blue(reading())))
    assert [side["colour"] for side in match["sides"]] == ["blue", "red"]
    status = tab.ask("GET", "v1/live")
    assert (status["to_shoot"], status["discs_left"], tab.discs) == (0, None, None)
    (played,) = tab.show(finished(in_blue(reading(shots=16))), position(in_blue(reading())))["rounds"]
    assert (played["totals"], played["waiting"]) == ([10, 20], False)
    assert tab.ask("GET", "v1/live")["discs_left"] == [7, 6]
    again = tab.ask("POST", "v1/live", action="start", new_match=True)
    assert again["error"]["code"] == "camera_in_use"


def test_a_named_side_keeps_its_colour(tab):
    tab.ask("PATCH", tab.match, sides=[{"colour": "black", "players": ["Ada"]}, {"colour": "red"}])
    assert tab.show(position(in_blue(reading())))["sides"][0]["colour"] == "black"


def test_the_format_and_the_discs_can_be_set_in_mid_round(tab):
    tab.show(position(reading()))
    match = tab.ask("PATCH", tab.match, format="tournament", discs=6)
    assert (match["format"]["rounds"], match["open_round"]["totals"], tab.discs) == (4, [10, 20], 6)
    assert dict(json.loads(tab.api.events()))["live"]["discs_left"] == [5, 4]
    assert tab.ask("PATCH", tab.match, rounds=2)["format"]["discs"] == 6
    assert "has 3 sides" in tab.ask("PATCH", tab.match, format="three-colours")["error"]["message"]
    tab.ask("POST", f"{tab.match}/rounds", id="typed", winner=0)
    assert tab.ask("PATCH", tab.match, format="classic")["error"]["code"] == "bad_option"


def test_a_round_whose_end_was_not_stored_is_kept_and_asks(tab, tmp_path):
    database = tab.api.store.database
    tab.show(position(reading(shots=16, twenties={"black": 1})))
    shutil.copy(database.path, tmp_path / "stored")
    tab.show(finished(reading(shots=16, twenties={"black": 1})))
    database.close()
    shutil.copy(tmp_path / "stored", database.path)
    tab.api.reload()
    empty = Score(**{name: vars(reading())[name] for name in Score.__dataclass_fields__})
    (played,) = tab.show(position(replace(empty, discs=())))["rounds"]
    assert (played["totals"], played["twenties"]) == ([30, 20], [1, 0])
    assert tab.ask("GET", f"{tab.match}/rounds/{played['id']}")["round"]["questions"]


def test_the_status_says_when_frames_stop_and_when_they_cannot_be_stored(tab):
    tab.show()
    assert tab.ask("GET", "v1/live")["camera"] == "live"
    tab.api.stop_watching("It is full.")
    tab.api.feed(None)
    status = tab.ask("GET", "v1/live")
    assert (status["camera"], status["state"]) == ("reconnecting", "setup")
    assert "It is full." in status["problem"]
