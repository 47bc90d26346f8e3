"""One camera for a match and one match for a camera, on one server and on two that share a data folder."""

import os
import shutil
import time
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.live.test_live import FakeCamera
from tests.support.http_client import HttpClient
from tests.support.local_cameras import add_camera, use_feed
from vision_scorer.cameras.claims import CLAIMS_FOLDER, NOTHING, RESUME_S, Claim, ClaimFile
from vision_scorer.cameras.driver import NOT_ANSWERING
from vision_scorer.live.schemas import LiveCommand
from vision_scorer.matches.errors import ConflictError
from vision_scorer.server.app import create_app

IN_USE = (409, "camera_in_use")
EVENT = "/v1/club/events/night"


class Server(HttpClient):
    """A server whose cameras, numbered from 0, show nothing."""

    def __init__(self, folder, *addresses):
        super().__init__(create_app(data=folder))
        self.cameras = [add_camera(self.app, address) for address in addresses]

    def new_match(self):
        return self.start().rpartition("/")[2]

    def command(self, number, action, **fields):
        return self.ask("POST", f"/v1/cameras/{self.cameras[number].id}", json={"action": action, **fields})

    def watch(self, number, match, **fields):
        """None, or the refusal."""
        answer = self.command(number, "start", match=match, **fields)
        return None if answer.status_code == 200 else (answer.status_code, answer.json()["error"]["code"])

    def listed(self, field):
        for camera in self.cameras:
            camera.check()  # as each does every second
        return [camera[field] for camera in self.json("GET", "/v1/cameras")["cameras"]]

    def close(self):
        self.app.state.cameras.close()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    use_feed(monkeypatch, lambda _: FakeCamera(None))
    servers = []
    yield lambda *addresses: servers.append(Server(tmp_path, *addresses)) or servers[-1]
    for server in servers:
        server.close()


def test_cameras_are_listed_in_order_and_live_is_the_first(serve):
    server = serve("rtsp://ada:secret@one/main", "0")
    first, second = server.new_match(), server.new_match()
    server.json("POST", "/v1/live", {"action": "start", "match": first})
    assert server.watch(1, second) is None
    listed = server.json("GET", "/v1/cameras")
    assert [camera["match"] for camera in listed["cameras"]] == [first, second]
    assert listed["cameras"][0] == server.json("GET", "/v1/live") and "secret" not in str(listed)
    assert server.refusal("POST", "/v1/cameras/3", {"action": "pause"}) == (404, "not_found")


@pytest.mark.parametrize("is_one_server", [True, False])
def test_a_match_has_one_camera_until_another_takes_over_or_it_stops(serve, is_one_server):
    one = serve("0", "1") if is_one_server else serve("0")
    other, number = (one, 1) if is_one_server else (serve("1"), 0)
    match = one.new_match()
    assert one.watch(0, match) is None and other.watch(number, match) == IN_USE
    one.command(0, "pause")
    assert other.watch(number, match) == IN_USE
    assert other.watch(number, match, take_over=True) is None
    assert one.command(0, "end_round").status_code == 409 and one.listed("state")[0] == "setup"
    assert one.watch(0, match) == IN_USE and other.listed("match")[number] == match
    other.command(number, "stop")
    assert one.watch(0, match) is None


def test_two_servers_cannot_play_one_camera_into_two_matches(serve):
    one, other = serve("rtsp://ada:old@cam/main"), serve("rtsp://cam/main")
    assert one.watch(0, one.new_match()) is None
    assert other.watch(0, other.new_match()) == IN_USE


def test_two_cameras_that_each_start_a_nameless_match_get_one_each(serve):
    server = serve("0", "1")
    matches = [server.command(number, "start", new_match=True).json()["match"] for number in (0, 1, 1)]
    assert matches[0] != matches[1] == matches[2]


def test_each_camera_resumes_its_own_match_in_any_order_unless_paused_or_long_ago(serve, tmp_path):
    server = serve("0", "1", "2", "3")
    matches = [server.new_match() for _ in server.cameras]
    for number, match in enumerate(matches):
        server.watch(number, match)
    server.command(2, "pause")
    server.close()
    long_ago_s = time.time() - RESUME_S - 1
    os.utime(tmp_path / CLAIMS_FOLDER / f"{server.cameras[3].id}.json", (long_ago_s, long_ago_s))
    assert serve("3", "2", "1", "0").listed("match") == [None, None, matches[1], matches[0]]


def test_a_table_keeps_its_camera_in_any_order_and_has_only_one(serve):
    server = serve("0", "1")
    server.json("POST", "/v1/club/events", {"id": "night", "names": list("ABCD"), "tables": 2})
    for table, camera in zip((2, 1), server.cameras, strict=True):
        server.json("PUT", f"{EVENT}/camera", {"table": table, "camera": camera.id})
    tables = server.json("PUT", f"{EVENT}/games/1", {"state": "playing"})["games"][0]["tables"]
    first, second = (table["match"] for table in tables)
    assert server.listed("match") == [second, first]
    server.close()

    server = serve("1", "0")
    assert server.listed("match") == [first, second]
    server.json("PUT", f"{EVENT}/camera", {"table": 2})  # the first camera, in place of the other
    assert (server.listed("table"), server.listed("match")) == ([2, None], [second, None])


def start_night(server):
    """Gives table 1 to the first camera, and returns its match."""
    server.json("POST", "/v1/club/events", {"id": "night", "names": list("AB"), "games": 2})
    server.json("PUT", f"{EVENT}/camera", {"table": 1})
    return server.json("PUT", f"{EVENT}/games/1", {"state": "playing"})["games"][0]["tables"][0]["match"]


def test_the_first_camera_of_another_server_does_not_follow_the_table_too(serve):
    one, other = serve("0"), serve("1")
    match = start_night(one)
    assert (other.listed("table"), other.listed("match"), one.listed("match")) == ([None], [None], [match])


def hang_at_next_command(camera):
    """Returns the driver that worked."""
    working, hung = camera.driver, Mock(run=1, status=camera.driver.status)

    def command(_):
        hung.status = working.status | {"problem": NOT_ANSWERING}
        raise ConflictError(NOT_ANSWERING)

    camera.driver, hung.command = hung, command
    return working


def test_a_camera_that_hangs_gives_its_table_up_and_leaves_the_match_alone_on_its_return(serve):
    server = serve("0", "1")
    match = start_night(server)
    assert server.listed("match") == [match, None]
    working = hang_at_next_command(server.cameras[0])
    server.json("PUT", f"{EVENT}/camera", {"table": 1, "camera": server.cameras[1].id})
    assert server.listed("state")[1] == "playing"
    server.cameras[0].driver = working
    assert server.listed("match") == [None, match]


def test_a_camera_that_hangs_as_the_next_game_starts_is_restarted_on_that_game(serve):
    server = serve("0")
    first, (camera,) = start_night(server), server.cameras
    assert server.listed("match") == [first]
    working = hang_at_next_command(camera)
    games = server.json("PUT", f"{EVENT}/games/2", {"state": "playing"})["games"]
    camera.check()
    working.command(LiveCommand(action="stop"))  # as a new process is
    working.run, camera.driver = 2, working
    assert server.listed("match") == [games[1]["tables"][0]["match"]]


def test_a_camera_pauses_when_its_event_is_deleted(serve):
    server = serve("0")
    start_night(server)
    assert server.listed("state") == ["playing"]
    server.json("DELETE", EVENT)
    assert server.listed("state") == ["paused"]


def test_a_claim_outlasts_a_start_that_fails_but_not_a_take_over(tmp_path):
    claim, first = Claim(match="final"), ClaimFile(tmp_path, "a")
    first.take(claim, "never")
    first.close()
    for _ in range(2):
        failed = ClaimFile(tmp_path, "a")
        failed.close()
        assert failed.left == claim
    other = ClaimFile(tmp_path, "b")
    other.take(claim, "never")
    assert ClaimFile(tmp_path, "a").left == NOTHING


def test_a_stored_claim_of_version_1_is_resumed_and_a_damaged_one_is_not(tmp_path):
    (tmp_path / CLAIMS_FOLDER).mkdir()
    shutil.copy(
        Path(__file__).parents[1] / "contract/stored/claim-1.json", tmp_path / CLAIMS_FOLDER / "a.json"
    )
    (tmp_path / CLAIMS_FOLDER / "b.json").write_text("{")
    assert [ClaimFile(tmp_path, key).left for key in "ab"] == [Claim(match="final", device="a"), NOTHING]
