"""The camera following one table of a club night."""

from contextlib import contextmanager

import pytest

from tests.live.test_live import FakeCamera, finished, reading
from tests.support.local_cameras import use_feed
from vision_scorer.cli import serve
from vision_scorer.cli.camera_options import CameraOptions
from vision_scorer.live import session

EVENT = "/v1/club/events/night"


@pytest.fixture
def serving(tmp_path, monkeypatch):
    """Starts `crokinole serve --camera` up to where it would listen, with a scripted camera."""

    @contextmanager
    def serving():
        scene = FakeCamera(None)
        use_feed(monkeypatch, lambda source: scene)
        monkeypatch.setattr(session, "Watcher", lambda *_, **__: scene)
        monkeypatch.setattr(serve, "run_server", lambda app, *_: setattr(scene, "app", app))
        serve.serve(CameraOptions(["0"]), data=str(tmp_path), port=0)
        try:
            yield scene
        finally:
            scene.app.state.cameras.close()

    return serving


def start_game(scene, game):
    """The match at table 2, if that is in use."""
    tables = scene.json("PUT", f"{EVENT}/games/{game}", {"state": "playing"})["games"][game - 1]["tables"]
    return next((each["match"] for each in tables if each["table"] == 2), None)


def watched(scene):
    scene.app.state.cameras.first.check()  # as the server does each second
    status = scene.json("GET", "/v1/live")
    return status["state"], status["match"]


def test_the_camera_follows_its_table_from_game_to_game_and_across_a_restart(serving):
    with serving() as scene:
        night = {"id": "night", "names": ["Ada", "Bo", "Cy", "Di"], "tables": 2, "games": 5}
        ada = scene.json("POST", "/v1/club/events", night)["players"][0]["id"]
        assert scene.json("PUT", f"{EVENT}/camera", {"table": 2})["camera_table"] == 2
        assert watched(scene) == ("setup", None)
        first = start_game(scene, 1)
        assert watched(scene) == ("playing", first)
        scene.match = f"/v1/matches/{first}"
        scene.show(finished(reading()))
        assert scene.json("GET", f"{EVENT}/tables/2")["current"]["rounds_played"] == 1
        scene.command("pause")
        assert watched(scene) == ("paused", first)
        second = start_game(scene, 2)
        assert watched(scene) == ("playing", second)

    with serving() as scene:
        assert watched(scene) == ("playing", second)
        scene.json("PATCH", f"{EVENT}/players/{ada}", {"present": False})
        assert start_game(scene, 3) is None and watched(scene) == ("paused", second)
        scene.json("PATCH", f"{EVENT}/players/{ada}", {"present": True})
        fourth = start_game(scene, 4)
        assert watched(scene) == ("playing", fourth)
        scene.json("PUT", f"{EVENT}/camera", {"table": None})
        start_game(scene, 5)
        assert watched(scene) == ("paused", fourth)


def test_the_next_game_waits_for_a_match_that_a_person_moved_the_camera_to(serving):
    with serving() as scene:
        scene.json(
            "POST", "/v1/club/events", {"id": "night", "names": ["Ada", "Bo", "Cy", "Di"], "tables": 2}
        )
        scene.json("PUT", f"{EVENT}/camera", {"table": 2})
        first = start_game(scene, 1)
        assert watched(scene) == ("playing", first)
        friendly = scene.start()
        friendly_id = scene.command("start", match=friendly.rpartition("/")[2], take_over=True)["match"]
        second = start_game(scene, 2)
        assert watched(scene) == ("playing", friendly_id)
        scene.json("PATCH", friendly, {"ending": {"kind": "time"}})
        assert watched(scene) == ("playing", second)
