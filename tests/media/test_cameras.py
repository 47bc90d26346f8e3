"""Live sources: real streams on loopback, and a file at real speed."""

import logging
import threading
import time
import traceback
from contextlib import nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import av
import av.logging
import numpy as np
import pytest

from tests.support.fake_videos import QUARTERS, SIZE, number_of, quarters_of, write_video
from tests.support.stream_server import PASSWORD, NetworkCamera
from vision_scorer.errors import UnreadableError
from vision_scorer.media import cameras, frame_rate
from vision_scorer.media.addresses import public_name
from vision_scorer.media.cameras import open_feed
from vision_scorer.media.timing import LiveClock

GIVE_UP_S = 30


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("live") / "a.mp4", container_options={"movflags": "faststart"})


@pytest.fixture
def camera(clip, monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    with NetworkCamera(clip) as camera:
        yield camera


@pytest.fixture
def ffmpeg_log(caplog):
    caplog.set_level(logging.DEBUG)
    av.logging.set_level(av.logging.TRACE)
    yield caplog
    av.logging.set_level(None)


def no_feed_is_reading():
    return "crokinole-feed" not in [thread.name for thread in threading.enumerate()]


def wait_until(condition):
    deadline_s = time.monotonic() + GIVE_UP_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


@pytest.mark.parametrize("kind", ["mjpeg", "ts", "rtsp", "mp4", "indexed_mp4"])
def test_a_stream_that_is_killed_and_restarted_goes_on_with_rising_times(camera, kind, ffmpeg_log, capfd):
    with open_feed(camera.url(kind)) as feed:
        frames = list(islice(feed, 5))
        assert feed.state == "live"
        wait_until(lambda: not feed.is_recording)
        camera.kill()
        wait_until(lambda: "refused" in (feed.problem or ""))
        list(iter(partial(feed.read, 0), None))
        assert feed.state == "reconnecting" and feed.read(0.05) is None
        camera.start()
        frames += [feed.read(GIVE_UP_S) for _ in range(5)]
        assert feed.state == "live"
    steps_s = np.diff([frame.time_s for frame in frames])
    assert steps_s.min() > 0 and steps_s.argmax() == 4  # the outage is a gap in time
    assert np.abs(quarters_of(frames[-1].rgb()) - QUARTERS).max() <= 8
    assert feed.state == "ended" and feed.read() is None
    assert PASSWORD not in f"{feed.name} {feed.problem} {feed!r} {ffmpeg_log.text} {capfd.readouterr()}"


def test_a_stream_that_hangs_is_opened_again(camera):
    with open_feed(camera.url("stall"), stall_s=0.7) as feed:
        wait_until(lambda: feed.problem)
        list(iter(partial(feed.read, 0), None))
        assert feed.read(GIVE_UP_S)


def test_a_slow_reader_gets_a_few_frames_from_all_through_its_wait_and_the_newest(clip, monkeypatch):
    monkeypatch.setattr(frame_rate, "MAX_WAITING_PIXELS", 6 * SIZE[0] * SIZE[1])
    with open_feed(clip) as feed:
        wait_until(no_feed_is_reading)
        numbers = [number_of(frame) for frame in feed]
    assert len(numbers) == 6 and numbers[-1] == 29 and np.diff([0, *numbers]).max() <= 10


def test_a_file_that_stays_late_goes_on_from_a_later_key_frame(tmp_path, monkeypatch):
    clip = write_video(tmp_path / "a.mp4", ticks=range(60), options={"g": "10", "sc_threshold": "0"})
    monkeypatch.setattr(cameras, "MAX_BEHIND_S", -1.0)  # so every frame is late
    monkeypatch.setattr(frame_rate.FrameRate, "is_lowered", True)
    with open_feed(clip) as feed:
        numbers = [round(frame.time_s * 25) for frame in feed]
    assert numbers == sorted(set(numbers)) and all(number % 10 == 0 for number in numbers)


@pytest.mark.parametrize(
    ("kind", "password", "advice"),
    [("rtsp", "wrong-word", "password"), ("ts", "wrong-word", "password"), ("nothing", PASSWORD, "404")],
)
def test_a_stream_that_cannot_be_opened_says_why_without_its_password(camera, kind, password, advice):
    url = camera.url(kind, password)
    with pytest.raises(UnreadableError, match=advice) as caught:
        open_feed(url)
    assert password not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("rtsp://ada:word@cam.local:554/main", "rtsp://cam.local:554"),
        ("RTSP://ada:wo@rd@[::1]/main", "rtsp://[::1]"),
        ("http://cam/video?user=ada&pwd=word", "http://cam"),
        ("rtsp://cam/user=ada_password=word.sdp", "rtsp://cam"),
        ("rtsp://ada:12/34@cam/main", "rtsp://..."),
        ("http://cam?pwd=wo@rd", "http://..."),
        ("rtsp://ada:word", "rtsp://..."),
        ("rtsp:/ada:word@cam", "the source"),
        ("ada:word@cam", "the source"),
        (0, "camera 0"),
        ("final.mp4", "final.mp4"),
    ],
)
def test_a_name_holds_no_secret(source, shown):
    assert public_name(source) == shown


@pytest.mark.parametrize("served", [None, "file", "unsized_file"])
def test_a_recording_plays_once_and_no_faster_than_life(clip, camera, served):
    opened_s = time.monotonic()
    with open_feed(camera.url(served) if served else clip) as feed:
        seen = [(frame.time_s, time.monotonic() - opened_s) for frame in feed]
        assert feed.state == "ended" and feed.is_recording
    assert all(time_s <= wall_s for time_s, wall_s in seen)
    assert seen[-1][0] >= 29 / 25 - 1e-6


@pytest.mark.parametrize("names_a_local_file", [False, True])
def test_a_served_playlist_plays_its_own_pieces_and_no_local_file(tmp_path, monkeypatch, names_a_local_file):
    monkeypatch.delenv("http_proxy", raising=False)
    piece = write_video(tmp_path / "a.ts")
    address = piece.as_uri() if names_a_local_file else piece.name
    (tmp_path / "a.m3u8").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1.2,\n{address}\n#EXT-X-ENDLIST\n"
    )
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            with (
                pytest.raises(UnreadableError) if names_a_local_file else nullcontext(),
                open_feed(f"http://127.0.0.1:{server.server_port}/a.m3u8") as feed,
            ):
                assert number_of(list(feed)[-1]) == 29
        finally:
            server.shutdown()


def test_closing_from_another_thread_wakes_the_reader(camera):
    with open_feed(camera.url("mjpeg")) as feed:
        camera.kill()
        threading.Timer(0.2, feed.close).start()
        list(feed)
        assert feed.state == "ended"
    wait_until(no_feed_is_reading)


def test_live_times_keep_the_cameras_spacing_through_jitter():
    clock, late_s = LiveClock(paced=False), np.random.default_rng(0).uniform(0, 0.03, 200)
    times_s = np.array([clock.time_s(900 + n / 30, n / 30 + late_s[n]) for n in range(200)])
    assert (times_s <= np.arange(200) / 30 + late_s + 1e-9).all()
    assert np.abs(np.diff(times_s[50:]) - 1 / 30).mean() < np.abs(np.diff(late_s)).mean() / 4


def test_live_times_keep_the_wall_clocks_pace_when_timestamps_are_invented():
    clock = LiveClock(paced=False)
    times_s = [clock.time_s(n / 25, n / 10) for n in range(100)]
    assert np.diff(times_s[50:]) == pytest.approx(0.1, abs=0.002)


def test_a_paced_clock_leaves_a_gap_for_frames_that_were_dropped():
    clock = LiveClock(paced=True)
    assert [clock.time_s(stamp_s, 0.0) for stamp_s in (100, 108, 5000)] == [0, 8, 0]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (9999, "no camera with that number"),
        ("typo.mp4", "no such camera or file"),
        ("typo://x", "must start"),
    ],
)
def test_a_source_that_is_not_there_says_what_to_do(monkeypatch, source, advice):
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: [])
    with pytest.raises(UnreadableError, match=advice):
        open_feed(source)
