"""Who may send a table's video, and how much."""

import pytest

from tests.live.test_live import FakeCamera
from tests.media.test_phone_video import encoded
from tests.support.local_cameras import add_camera, use_feed
from tests.support.table_codes import EVENT, ORGANISER, Night
from vision_scorer.cameras import group, uploads
from vision_scorer.media.phone_video import Piece

PIECES = encoded()


class Phones(Night):
    def send(self, table, number=0, sender="a", code=None, content=None, **query):
        """The receipt's `restart`, or the code of the refusal."""
        query |= {"sender": sender, "piece": number, "table": self.codes[code or table]}
        path = f"{EVENT}/tables/{table}/camera/video"
        answer = self.ask("POST", path, params=query, content=content or PIECES[number]).json()
        return answer["error"]["code"] if "error" in answer else answer["restart"]

    def cameras(self):
        for camera in self.app.state.cameras.all():
            camera.check()
        return [(each["table"], each["match"]) for each in self.organise("GET", "/v1/cameras")["cameras"]]


@pytest.fixture
def night(tmp_path, monkeypatch):
    use_feed(monkeypatch, lambda _: FakeCamera(None))
    night = Phones(tmp_path)
    yield night
    night.app.state.cameras.close()


def test_a_code_feeds_only_its_table_whose_phone_then_follows_the_draw(night):
    assert [night.send(2, code=code) for code in (1, "tv")] == ["forbidden"] * 2
    assert night.send(1, content=b"no video") == "unreadable" and night.cameras() == []
    assert [night.send(1, number) for number in (0, 1, 3)] == [False, False, True]
    assert night.cameras() == [(1, night.match(2, 1))]
    night.start_game(3)
    assert night.cameras() == [(1, night.match(3, 1))]
    assert night.organise("GET", "/v1/live") == {"state": "off"}


def test_a_code_commands_its_camera_only_about_its_own_game(night):
    night.send(1)
    night.cameras()
    path, table = f"{EVENT}/tables/1/camera", night.holding(1)
    assert night.json("POST", path, {"action": "pause"}, **table)["state"] == "paused"
    for more in (
        {"match": night.match(2, 2)},
        {"match": night.plain},
        {"new_match": True},
        {"practice": "p"},
    ):
        assert night.ask("POST", path, json={"action": "start", **more}, **table).status_code in (403, 409)
    assert night.json("POST", path, {"action": "start"}, **table)["match"] == night.match(2, 1)


def test_a_second_phone_must_take_over_or_wait_for_silence(night, monkeypatch):
    assert [night.send(1), night.send(1, sender="b")] == [False, "camera_in_use"]
    assert [night.send(1, sender="b", take_over=True), night.send(1, 1)] == [False, "camera_in_use"]
    path = f"{EVENT}/tables/1/camera/video"
    assert night.json("DELETE", f"{path}?sender=a&table={night.codes[1]}")["kind"] == "phone"
    monkeypatch.setattr(uploads, "SILENCE_S", 0)
    assert night.send(1) is False
    assert night.json("DELETE", f"{path}?sender=a&table={night.codes[1]}") == {"state": "off"}


def test_a_phone_that_the_organiser_takes_off_stays_off_until_it_is_tapped(night):
    night.send(1)
    night.organise("DELETE", f"{EVENT}/tables/1/camera/video")
    assert night.send(1, 1) == "camera_in_use" and night.cameras() == []
    assert [night.send(1, take_over=True), night.send(1, 1)] == [False, False]


def test_a_fixed_camera_replaces_a_tables_phone_and_a_silent_phone_is_let_go(night, monkeypatch):
    camera = add_camera(night.app)
    night.send(1), night.send(2), night.cameras()
    night.organise("PUT", f"{EVENT}/camera", {"table": 1, "camera": camera.id})
    assert [night.send(1), night.send(1, take_over=True)] == ["camera_in_use", "conflict"]
    assert night.cameras() == [(1, night.match(2, 1)), (2, night.match(2, 2))]
    monkeypatch.setattr(group, "PHONE_KEPT_S", 0)
    night.app.state.cameras.remove_silent_phones()
    assert night.cameras() == [(1, night.match(2, 1))]


def test_the_size_of_a_piece_and_the_number_of_phones_are_limited(night, monkeypatch):
    assert night.send(1, content=bytes(uploads.MAX_PIECE_BYTES + 1)) == "too_large"
    absent = f"{EVENT}/tables/9/camera/video?sender=a&piece=0"
    assert night.refusal("POST", absent, content=PIECES[0], **ORGANISER) == (400, "bad_option")
    for name, value in (("core_count", lambda: 1), ("CAMERAS_PER_CORE", 0), ("MOST_CAMERAS_PER_CORE", 1)):
        monkeypatch.setattr(group, name, value)
    assert [night.send(1), night.send(2)] == [False, "conflict"]
    assert "1 camera on 1 core" in night.organise("GET", "/v1/cameras")["overload"]


@pytest.mark.parametrize(
    ("pieces_per_s", "frames", "frame_bytes", "share"),
    [(4, 4, 23_000, 1.0), (4, 4, 47_000, 0.5), (4, 15, 100, 0.5), (20, 1, 100, 0.5)],
)
def test_video_past_the_rate_is_refused(monkeypatch, pieces_per_s, frames, frame_bytes, share):
    now_s, admitted, count = 0.0, 0, 200 * pieces_per_s
    monkeypatch.setattr(uploads, "monotonic", lambda: now_s)
    upload, piece = uploads.Upload(), Piece("a", 0, "vp8", ((0.0, bytes(frame_bytes)),) * frames)
    for _ in range(count):
        now_s += 1 / pieces_per_s
        try:
            upload.admit(piece, take_over=False)
            admitted += 1
        except uploads.BusyError:
            continue
    assert admitted / count == pytest.approx(share, abs=0.02)
