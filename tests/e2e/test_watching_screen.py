"""The watching screen: a server's camera playing the sample clip, and the app with Chromium's fake camera."""

import pytest
from playwright.sync_api import expect

from tests.e2e import test_live_pages
from tests.e2e.test_live_pages import FIRST, HeldFeed
from tests.support.backends import app_only
from tests.support.browser import opened
from tests.support.camera import (
    FAKE_WAKE_LOCK,
    SET_HIDDEN,
    WATCH_CAMERA,
    camera_showing,
    eventually,
    write_still_board,
)

url = test_live_pages.url  # the fixture: a server whose camera is the `HeldFeed`

UPRIGHT, ON_ITS_SIDE = {"width": 360, "height": 700}, {"width": 700, "height": 360}
EVENT = "v1/club/events/night"
FAKE_VOICES = """(voices) => {
  window.spoken = [];
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  speechSynthesis.getVoices = () => voices;
  speechSynthesis.speak = ({ text, voice }) => text && spoken.push([voice.name, text]);
}"""
REMOTE_VOICE = {"name": "remote", "lang": "en-US", "localService": False, "default": True}
LOCAL_VOICE = {"name": "local", "lang": "en-GB", "localService": True}
SMALLEST_TALLY_PX = 70  # about 9 mm high on a phone, which is read from 2 m


def test_one_tap_keeps_the_score_of_a_servers_camera(chromium, url):
    with opened(chromium, url) as phone:
        page = phone.page
        phone.double_tap(phone.control("Watch the board"), 0.15)
        phone.shows("h1", "Round 1")
        assert len(phone.request("GET", "v1/matches")["matches"]) == 1

        page.evaluate(FAKE_VOICES, [REMOTE_VOICE])
        phone.tap("Speak the score")
        expect(page.get_by_text("it cannot speak")).to_be_visible()
        page.evaluate(FAKE_VOICES, [REMOTE_VOICE, LOCAL_VOICE])
        phone.tap("Speak the score")

        phone.tap("Options")
        page.get_by_text("More rules").click()
        expect(page.get_by_label("Discs for each side")).to_have_value("")
        page.get_by_label("Discs for each side").fill("6")
        phone.name_sides("<b>Bo</b>", "Ada")
        phone.tap("Save")
        phone.shows(".left", "6 left", "6 left")

        HeldFeed.until_s = FIRST["shots"][4]["time_s"] + 3.5
        phone.shows(".left", "4 left", "3 left")
        phone.shows(".twenties dd", 0, 1)
        expect(page.locator(".side.shooting")).to_contain_text("<b>Bo</b>")
        for size in (ON_ITS_SIDE, UPRIGHT):
            page.set_viewport_size(size)
            for part in (*page.locator(".side, .camera-view .rings").all(), phone.control("End round")):
                expect(part).to_be_in_viewport(ratio=1)
            assert page.locator(".tally dd").first.bounding_box()["height"] >= SMALLEST_TALLY_PX

        HeldFeed.until_s = FIRST["end_s"] + 8
        black, red = FIRST["totals"]["black"], FIRST["totals"]["red"]
        rounds = page.get_by_role("log").get_by_role("listitem")
        expect(rounds).to_have_text([f"Round 1 <b>Bo</b> {black} Ada {red}"])
        said = ["Speaking the score.", "Twenty, Ada.", f"Round 1: <b>Bo</b> {black}, Ada {red}."]
        assert page.evaluate("spoken") == [["local", words] for words in said]

        rounds.click()
        expect(phone.control("Done")).to_be_visible()  # until then, the round is as it was in play
        phone.tap("One more 20 for Ada")
        phone.wait_until_saved()
        phone.tap("Back")
        expect(rounds).to_contain_text([f"Ada {red + 20}"])
        phone.tap("Pause")
        expect(phone.control("Resume")).to_be_visible()
        page.reload()
        expect(phone.control("Resume")).to_be_visible()
        phone.tap("Back")
        phone.tap("Watch the board")
        expect(rounds).to_have_count(1)
        phone.tap("Stop")
        expect(phone.control("Resume")).to_be_visible()


def test_watching_goes_on_to_the_next_match_and_a_tables_next_game(chromium, url):
    with opened(chromium, url) as phone:
        page = phone.page
        match = phone.new_match(target=20)
        phone.tap("Watch this match")
        expect(phone.control("Pause")).to_be_enabled()
        phone.request("POST", f"v1/matches/{match['id']}/rounds", {"id": "won", "board_points": [25, 0]})
        phone.shows(".camera-advice", "Ada wins")
        phone.double_tap(phone.control("Next match"), 0.15)
        phone.shows("h1", "Round 1")
        assert phone.request("GET", "v1/live")["match"] == match["next_id"]

        phone.request("POST", "v1/club/events", {"id": "night", "names": "Cy; Di; Ed; Flo", "games": 2})
        phone.request("PUT", f"{EVENT}/games/1", {"state": "playing"})
        phone.go("#/table/night/1")
        page.once("dialog", lambda take_over: take_over.accept())
        phone.tap("Watch this match")
        phone.shows(".titles p", "Game 1, table 1")
        expect(page.get_by_role("timer")).to_be_in_viewport(ratio=1)
        for table in (1, 2):
            phone.request("PUT", f"{EVENT}/games/1/tables/{table}/card", {"text": "5-3, 20s 7-4"})
        phone.request("PUT", f"{EVENT}/games/2", {"state": "playing"})
        phone.shows(".titles p", "Game 2, table 1")
        expect(page.get_by_role("log")).to_be_attached()


@pytest.fixture
def with_camera(backend, tmp_path):
    """`backend`, with a camera that shows a still board."""
    with camera_showing(backend, write_still_board(tmp_path / "still.y4m")) as filming:
        yield filming


def expect_watching(phone):
    expect(phone.page.locator(".camera-view .rings")).to_be_visible()
    expect(phone.control("Pause")).to_be_enabled()


@app_only
def test_the_phones_camera_comes_back_after_every_interruption(backend, with_camera):
    with with_camera.open(permissions=["camera"]) as phone:
        page, advice = phone.page, phone.page.locator(".camera-advice")
        page.evaluate(WATCH_CAMERA)
        page.evaluate(FAKE_WAKE_LOCK)
        page.evaluate("cameraError = 'NotAllowedError'")
        phone.double_tap(phone.control("Watch the board"), 0.15)
        expect(advice).to_contain_text("Allow it for this page")
        assert phone.request("GET", "v1/matches")["matches"] == []
        page.evaluate("cameraError = null")
        phone.tap("Try again")
        phone.shows("h1", "Round 1")
        expect_watching(phone)
        address = page.url

        for hidden, count in ((True, 0), (False, 1)):
            page.evaluate(SET_HIDDEN, hidden)
            eventually(phone, "running()", count)
            eventually(phone, "locks", count)
        expect_watching(phone)
        page.evaluate("streams.at(-1).getTracks()[0].dispatchEvent(new Event('ended'))")
        expect(advice).to_contain_text("The camera has stopped")
        expect_watching(phone)

        phone.tap("Use the other camera")
        expect_watching(phone)
        assert page.evaluate("streams.at(-1).getTracks()[0].getConstraints().facingMode") == "user"

        asked = page.evaluate("asked")
        phone.tap("Options")
        phone.tap("One more 20 for Black")
        phone.wait_until_saved()
        page.go_back()
        phone.shows(".twenties dd", 1, 0)
        assert page.evaluate("[asked, running()]") == [asked, 1]

        page.go_back()
        phone.shows("h1", "Crokinole")
        eventually(phone, "running() + locks", 0)
        phone.tap("Watch the board")
        expect_watching(phone)
        assert page.url == address

        other = phone.second_tab()  # it opens as a reload does, with no tap
        expect_watching(other)
        other.shows(".twenties dd", 1, 0)
        expect(advice).to_contain_text("Another tab is watching")
        assert page.evaluate("running()") == 0
        other.page.close()
        expect_watching(phone)

        phone.tap("Pause")
        expect(advice).to_have_text("Paused")
        page.reload()
        expect(page.locator(".flip")).to_be_visible()
        phone.tap("Resume")
        expect_watching(phone)
        assert len(phone.request("GET", "v1/matches")["matches"]) == 1
