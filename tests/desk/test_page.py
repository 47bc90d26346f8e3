"""The desk in a browser, used by keyboard and as roughly as people use a page."""

import os
import re
import signal
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.desk_page import opened_desk, press, reviewing
from tests.support.fake_videos import NUMBER_LEVELS, write_video

NAME = "<img src=x>'{{7*7}}"
# The page's clock then moves only with the pause before each key, however slow the machine is.
STOP_THE_CLOCK = "{ const stopped = performance.now(); performance.now = () => stopped + pausedMs; }"
FRAME_ON_SHOW = """video => {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight).getContext("2d");
  canvas.drawImage(video, 0, 0);
  return Math.floor(canvas.getImageData(video.videoWidth / 2, 3, 1, 1).data[1] / 8);
}"""


def is_at(screen, place):
    expect(screen.page.locator(".place")).to_contain_text(place)


def test_every_doubt_is_answered_by_keyboard_and_the_exports_follow(chromium, archive):
    with opened_desk(chromium) as (served, screen):
        page = screen.page
        screen.shows(".left", "3 doubts left")
        is_at(screen, "Round 2")
        page.evaluate(STOP_THE_CLOCK)
        press(screen, "2", saved="Saved: red 10")
        is_at(screen, "Round 3")
        page.evaluate("isHurried = true")
        page.keyboard.press("2")  # the second press of a double press
        page.evaluate("isHurried = false")
        press(screen, "ArrowRight", "d", saved="Saved: discarded (0:05:20")
        is_at(screen, "Round 3")  # the one that was skipped
        press(screen, "t", ["2"], "Tab", "Tab", ["5"], "Enter", saved="Not saved. A total includes its 20s")
        press(screen, ["5"], "Enter", saved="Saved: red 55 with 2")
        screen.shows(".verdict h2", "Nothing is in doubt")

        page.reload()
        expect(page.locator("nav")).to_be_visible()
        press(screen, "z", saved="Undone: red 55")
        is_at(screen, "Round 3")
        press(screen, "n", [NAME], "Enter", saved=f"Saved: {NAME} with red")
        expect(page.locator("nav .match")).to_contain_text(f"{NAME} v Bo")
        is_at(screen, "Round 3")
        press(screen, "a", ["1:00"], "Tab", ["1"], "Enter", saved="Saved: red 20 with 1")
        screen.shows(".outputs", "The report and CSVs are up to date.")
        assert archive.table("rounds", "status") == ["ok", "added", "corrected", "doubtful", "discarded"]

        press(screen, "ArrowRight", "1", saved="Saved: red 30")
        served.process.send_signal(signal.SIGINT)
        served.process.wait()
    assert archive.standings() == [f"{NAME} 7 2 no", "Bo 1 0 no"]


def test_no_answer_is_lost_or_misplaced_by_a_second_tab_a_kill_or_a_closed_tab(chromium, archive):
    with opened_desk(chromium) as (served, screen):
        other = screen.second_tab()
        is_at(other, "Round 2")
        other.page.keyboard.press("t")
        press(screen, "2", saved="Saved: red 10")
        screen.shows(".left", "2 doubts left")
        other.shows(".left", "2 doubts left")
        press(other, "Enter", saved="Not saved. That was changed meanwhile")
        expect(other.page.locator("form")).to_have_count(0)

        served.process.kill()
        served.process.wait()
        press(screen, "2", saved="Your answer is kept")
        screen.page.close()
        with reviewing(port=served.url.rpartition(":")[2]):
            other.shows(".left", "1 doubt left")
            other.shows(".outputs", "The report and CSVs are up to date.")
    assert archive.table("rounds", "status", "total_1")[1:3] == ["corrected 10", "corrected 10"]


def test_ctrl_c_stops_it_cleanly_while_a_browser_holds_a_download_open(archive):
    os.truncate(write_video("weekend/t #1.mp4"), 100_000_000)
    request = {"params": {"file": "weekend/t #1.mp4"}, "headers": {"Range": "bytes=0-"}}
    with reviewing() as served, served.client().stream("GET", "/v1/desk/footage", **request) as download:
        assert download.status_code == 206
        served.process.send_signal(signal.SIGINT)
        served.process.wait()
        assert len(served.log.splitlines()) == 1


def test_ctrl_c_twice_during_a_request_that_outlasts_the_exit_shows_no_traceback(archive):
    os.truncate(write_video("weekend/t #1.mp4"), 100_000_000)
    with reviewing() as served, served.client() as client:
        with client.stream("GET", "/v1/desk/footage", params={"file": "weekend/t #1.mp4"}):
            for _ in range(2):
                served.process.send_signal(signal.SIGINT)
                time.sleep(0.2)  # or the two would arrive as one
            served.process.wait()
        assert "Traceback" not in served.log


@pytest.mark.parametrize(
    ("name", "codec", "first_tick", "source"),
    [("a.mp4", "libx264", 0, "footage"), ("a.mkv", "libx265", 201, "clip"), ("a.ts", "libx264", 0, "clip")],
)
def test_the_seconds_of_a_doubt_loop_whatever_the_footage(chromium, archive, name, codec, first_tick, source):
    write_video(name, codec, ticks=range(first_tick, first_tick + 260), rate=2, options={"bf": "0"})
    Path(name).replace("weekend/t #1.mp4")
    with opened_desk(chromium) as (_, screen):
        video = screen.page.locator("video")
        for shown in ("0:01:52", "0:01:49"):  # near the end of its loop, and round again
            screen.shows(".time-line output", shown)
        screen.page.keyboard.press(" ")
        for _ in range(3):
            screen.page.keyboard.press(",")
        expect(video).to_have_js_property("seeking", False)
        assert video.evaluate(FRAME_ON_SHOW) == int(2 * 108.5) % NUMBER_LEVELS
        assert f"/{source}?" in video.get_attribute("src")
        screen.page.keyboard.press("w")
        expect(screen.page.locator(".time-line output")).to_have_text(re.compile("0:01:4[0-7]"))
