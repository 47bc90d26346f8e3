"""A club night on a server whose cameras watch nothing, and report what the test tells them to."""

from concurrent.futures import Future
from contextlib import contextmanager

from tests.support import fake_scores
from tests.support.local_cameras import add_camera
from tests.support.threaded_server import serving_here
from vision_scorer.cameras import camera
from vision_scorer.cameras.schemas import VideoReceipt
from vision_scorer.club.bodies import CameraTable
from vision_scorer.live.schemas import LiveStatus
from vision_scorer.media.phone_video import Piece
from vision_scorer.server.app import create_app

EVENT, TOKEN = "night", "a-token-for-the-hall"
STATES = {"start": "playing", "pause": "paused", "hand_over": "paused", "stop": "setup"}


class ScriptedProcess:
    """Stands in for a `CameraProcess`. `pictures` counts those that were asked for."""

    run = 1

    def __init__(self, source, store, publish):
        self._publish, self.first_try, self.pictures = publish, Future(), 0
        self.first_try.set_result(None)
        self.jpeg = fake_scores.encoded(fake_scores.picture())
        seen = {"image_size": fake_scores.SIZE_PX, "rings_px": fake_scores.score().board.rings_px}
        self.status = LiveStatus.without_picture("").model_dump() | seen | {"camera": "live", "problem": None}

    def report(self, **fields):
        self.status = self.status | fields
        self._publish("live", self.status)

    def command(self, command):
        self.report(state=STATES[command.action], match=command.match or self.status["match"])

    def preview_jpeg(self, size_px):
        self.pictures += 1
        return self.jpeg

    def add_video(self, piece):
        return VideoReceipt(restart=False, fps=15)

    def close(self):
        pass


class Hall:
    def __init__(self, app, url):
        self.app, self.url, self.club, self.store = app, url, app.state.club, app.state.store

    def link(self, page="", query="", fragment=""):
        """The organiser's."""
        return f"{self.url}/{page}?token={TOKEN}&{query}#{fragment}"

    def table(self, game, number):
        return self.club.get_event(EVENT)["games"][game - 1]["tables"][number - 1]

    def names(self, game, number):
        return [side["name"] for side in self.table(game, number)["sides"]]

    def start(self, game):
        self.club.set_game(EVENT, game, {"state": "playing"})
        for each in self.app.state.cameras.all():
            each.check()

    def add_camera(self, table=None):
        added = add_camera(self.app, f"camera-{len(self.app.state.cameras.all())}")
        self.app.state.cameras.set_table(EVENT, CameraTable(camera=added.id, table=table))
        return added.driver

    def add_phone(self, table):
        self.app.state.cameras.add_video(EVENT, table, Piece("phone", 0, "vp8", ()), take_over=False)
        added = self.app.state.cameras.at_table(EVENT, table)
        added.check()
        return added.driver


@contextmanager
def scripted_hall(folder, monkeypatch, names):
    """Yields a `Hall` whose event has two games drawn."""
    monkeypatch.setattr(camera, "CameraProcess", ScriptedProcess)
    app = create_app(data=folder, token=TOKEN)
    app.state.club.create_event({"id": EVENT, "name": "Friday night", "names": names, "games": 2, "seed": 1})
    with serving_here(app) as url:
        yield Hall(app, url)
