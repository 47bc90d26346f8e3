"""A live match followed in real Chromium: the sample clip, through the real engine, onto three screens."""

import json
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.support.server_process import serving
from tests.support.browser import PHONE, SAMPLES, TELEVISION, opened
from tests.support.local_cameras import add_camera, use_feed
from tests.support.threaded_server import serving_here
from tests.support.watched_matches import add_round, watched_round
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.frame_rate import FrameRate
from vision_scorer.media.videos import open_video
from vision_scorer.server.app import create_app

CLIP = SAMPLES / "match.mp4"
FIRST, SECOND = json.loads(CLIP.with_suffix(".json").read_text())["rounds"]


class HeldFeed:
    """Every frame of the clip up to `until_s`, so that a busy machine drops none and nothing is timed."""

    name, problem, state, is_recording, until_s = CLIP.name, None, "live", True, 1.0
    rate = FrameRate()

    def __init__(self, source):
        self._frames, self._time_s = self._play(source), 0.0

    def _play(self, source):
        with open_video(source) as video:
            yield from video.frames()

    def read(self, timeout_s):
        if self._time_s >= self.until_s or self.state == "ended":
            return time.sleep(timeout_s)
        frame = next(self._frames, None)
        self.state, self._time_s = ("live", frame.time_s) if frame else ("ended", self._time_s)
        return frame

    def close(self):
        self._frames.close()


@pytest.fixture
def url(tmp_path, monkeypatch):
    use_feed(monkeypatch, HeldFeed)
    monkeypatch.setattr(HeldFeed, "until_s", HeldFeed.until_s)
    app = create_app(data=tmp_path)
    add_camera(app, CLIP)
    with serving_here(app) as address:
        yield address


def test_a_live_match_from_a_clip(chromium, url):
    foul_s = next(shot["time_s"] for shot in FIRST["shots"] if not shot["valid"])
    first_pay, second_pay = (each["totals"]["red"] - each["totals"]["black"] for each in (FIRST, SECOND))
    with (
        opened(chromium, f"{url}/scoreboard", TELEVISION) as wall,
        opened(chromium, f"{url}/overlay", TELEVISION) as overlay,
        opened(chromium, url) as phone,
    ):
        expect(wall.page.locator(".preview .rings")).to_be_visible()
        wall.name_sides("Ada", "Bo")
        wall.page.get_by_label("Play to").fill(str(first_pay + second_pay))
        wall.page.get_by_text("More rules").click()
        wall.page.get_by_label("Discs for each side").fill("6")
        wall.tap("Start")
        wall.shows(".left", "6 left", "6 left")
        phone.page.get_by_role("link", name="Ada v Bo").click()
        expect(wall.control("Foul notices")).to_have_attribute("aria-pressed", "false")
        wall.tap("Foul notices")

        HeldFeed.until_s = foul_s + 3.5
        wall.shows(".banner", "That looked like a foul by Ada")
        assert "foul" not in overlay.page.locator(".strip").inner_text()
        wall.shows(".left", "3 left", "4 left")
        wall.shows(".twenties dd", 1, 0)
        phone.tap("Pause")
        wall.shows(".banner", "Paused")
        overlay.shows(".strip p", "Paused")
        wall.tap("Resume")
        expect(phone.control("Pause")).to_be_visible()
        phone.tap("One more 20 for Bo")  # a correction, which every later reading must keep

        HeldFeed.until_s = SECOND["start_s"] - 0.5
        wall.shows(".points", 0, 20 - first_pay)
        phone.page.locator(".history a").click()
        phone.shows(".total", FIRST["totals"]["red"], FIRST["totals"]["black"] + 20)
        phone.tap("One 20 fewer for Bo")
        phone.tap("Done")
        overlay.shows("td:last-child", first_pay, 0)
        figures = [(FIRST["totals"][colour], FIRST["twenties"][colour]) for colour in ("red", "black")]
        wall.shows(".side dd", *figures[0], *figures[1])
        overlay.shows("thead th", "Round 2", "Left", "Last round", "20s", "Score")
        overlay.shows("tbody td", 6, *figures[0], first_pay, 6, *figures[1], 0)
        assert overlay.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"

        HeldFeed.until_s = float("inf")
        expect(wall.page.locator(".chips li")).to_have_count(2)
        wall.shows(".tally dd", SECOND["totals"]["red"], SECOND["totals"]["black"])
        if wall.page.locator(".chips .waiting").count():  # the engine may ask, but it may not be wrong
            wall.tap("The score is right")
        wall.shows(".points", first_pay + second_pay, 0)
        phone.shows(".winner", "Ada wins")
        assert wall.page.locator(".puck").count() > 0


def test_a_page_asks_before_it_takes_the_camera_from_a_match_in_play(chromium, url):
    with opened(chromium, url) as phone:
        first = phone.new_match()
        phone.tap("Watch this match")
        expect(phone.control("Pause")).to_be_visible()
        second = phone.new_match(sides=[{"colour": "red", "players": ["Cy"]}, {"colour": "black"}])
        questions = []

        def answer(agree):
            phone.page.once("dialog", lambda dialog: dialog.accept() if agree else dialog.dismiss())
            with phone.page.expect_event("dialog") as asked:
                phone.tap("Watch this match")
            questions.append(asked.value.message)

        answer(agree=False)
        assert phone.request("GET", "v1/live")["match"] == first["id"]
        answer(agree=True)
        expect(phone.control("Pause")).to_be_visible()
        assert phone.request("GET", "v1/live")["match"] == second["id"]
        assert all("Ada v Bo" in question and "Cy v Black" in question for question in questions)


# The names that run past their panel or the window, or that have part of their text hidden.
CUT_OFF_NAMES = """() => [...document.querySelectorAll(".side-label bdi")].filter((name) => {
  const text = document.createRange();
  text.selectNodeContents(name);
  const inner = text.getBoundingClientRect();
  return [name, name.closest(".card, .strip"), document.documentElement].some((each) => {
    const outer = each.getBoundingClientRect();
    const isWider = inner.left < outer.left - 1 || inner.right > outer.right + 1;
    const isTaller = inner.top < outer.top - 4 || inner.bottom > outer.bottom + 4;
    return isWider || (isTaller && each !== document.documentElement);
  });
}).map((name) => name.textContent)"""


@pytest.mark.parametrize(
    "names",
    [
        ["Alexandra Reinman-Tracey", "Christopher Slater", "Jon Conrad", "Maximilian Featherstonehaugh"],
        [f"{letter}{'Wolfeschlegelstein ' * 4}" for letter in "ABCD"],
    ],
)
def test_doubles_names_are_shown_whole(chromium, url, names):
    sides = [{"colour": "red", "players": names[:2]}, {"colour": "black", "players": names[2:]}]
    with opened(chromium, url) as screen:
        match = screen.new_match(format="doubles", sides=sides)
        for page, size in (
            (f"#/match/{match['id']}", PHONE),
            ("scoreboard", TELEVISION),
            ("overlay", TELEVISION),
        ):
            screen.page.set_viewport_size(size["viewport"])
            screen.page.goto(f"{url}/{page}" if page.startswith("#") else f"{url}/{page}?match={match['id']}")
            screen.shows(".side-label bdi", *(name.strip() for name in names))
            assert screen.page.evaluate(CUT_OFF_NAMES) == []


def test_statistics_and_shot_maps_show_between_rounds_and_follow_an_answer(chromium, url, tmp_path):
    sides = [{"colour": "red", "players": ["<b>Ada", "Cy"]}, {"colour": "black", "players": ["Bo", "Di"]}]
    open_twenties = ".records:first-of-type tr:has-text('Open 20s') b"
    store = MatchStore(tmp_path)
    with closing(store.database), opened(chromium, url) as phone:
        match = phone.request("POST", "v1/matches", {"sides": sides, "format": "doubles"})
        add_round(store, match["id"], "one", watched_round("DsxfTTTf", seats=4))
        phone.go(f"#/match/{match['id']}/statistics")
        phone.page.reload()  # the server did not hear of that round
        phone.shows(open_twenties, "2 of 2", "0 of 1")
        phone.shows(".shot-map figcaption bdi", "<b>Ada", "Cy", "Bo", "Di")
        phone.page.get_by_label("Statistics of").select_option("one")

        with opened(chromium, f"{url}/scoreboard?match={match['id']}", TELEVISION) as wall:
            score = wall.page.locator(".points").first
            wall.tap("No")
            for screen in (phone, wall):
                screen.shows(open_twenties, "2 of 3", "0 of 1")
            expect(phone.page.locator(".lead-chart figcaption")).to_contain_text("(55\u201320)")
            place = score.bounding_box()
            next_round = f"v1/matches/{match['id']}/rounds/{match['open_round']['id']}"
            phone.request("PATCH", next_round, {"set_aside": [1, 0]})
            expect(wall.page.locator(".records")).to_have_count(0)
            assert score.bounding_box() == place


def test_serve_with_a_camera_shows_its_picture_and_rings(chromium, tmp_path):
    with (
        serving(tmp_path, "--camera", str(CLIP)) as served,
        opened(chromium, f"{served.url}/scoreboard") as phone,
    ):
        expect(phone.page.locator(".preview .rings")).to_be_visible()
        expect(phone.page.get_by_alt_text("What the camera sees")).to_have_js_property("naturalWidth", 960)
        phone.tap("Start")
        expect(phone.control("End round")).to_be_visible()
