"""The phone page in real Chromium, against each backend and the real vision."""

import json

import pytest
from PIL import Image
from playwright.sync_api import expect

import vision_scorer
from benchmarks.support.server_process import serving
from tests.support.backends import server_only
from tests.support.browser import SAMPLES, TELEVISION, opened
from tests.support.stored_matches import damage, play
from vision_scorer.matches.store import MatchStore

MARKUP = "<img src=x onerror=boom()>"


@server_only  # the app plays its own, offline, in test_app_storage
def test_a_match_to_100_from_photos(backend):
    with backend.open() as phone, opened(backend.browser, f"{backend.url}scoreboard", TELEVISION) as wall:
        phone.tap("Start a match")
        phone.name_sides("Ada", MARKUP)
        phone.page.reload()
        phone.tap("Start the match")

        phone.tap("One more 20 for Ada")  # during play
        phone.take_photo("Score this round", "overhead.jpg")  # red 40, black 30 with a close call
        phone.shows(".asked h2", "10 or 15?")
        expect(phone.page.get_by_role("img", name="The place, magnified")).to_be_visible()
        expect(phone.control("Add round")).to_have_count(0)
        phone.tap("15")
        phone.shows(".verdict", "Ada wins by 25")
        phone.page.reload()
        phone.shows(".total", 60, 35)
        phone.tap("Add round")
        phone.shows(".score strong", 25, 0)

        phone.take_photo("Score this round", "side.jpg")  # red 40, black 20
        phone.control("Ada, 15 points").locator("ellipse").tap(force=True)
        phone.tap("10")
        phone.shows(".total", 35, 20)
        phone.tap("Add round")
        wall.shows(".points", 40, 0)
        phone.tap("Undo last round")
        phone.shows(".score strong", 25, 0)
        wall.shows(".points", 25, 0)

        phone.take_photo("Score this round", "side.jpg")
        for _ in range(3):
            phone.tap("One more 20 for Ada")
        phone.shows(".verdict", "Ada wins by 80")
        phone.tap("Add round")
        phone.shows(".winner", "Ada wins")
        phone.shows(".score strong", 105, 0)
        wall.shows(".banner", "Ada wins")

        phone.page.locator(".history a").last.click()  # the first round had no 20 after all
        phone.tap("One 20 fewer for Ada")
        phone.tap("Done")
        phone.shows(".score strong", 85, 0)
        phone.tap("Type it in")
        phone.page.get_by_label("Ada", exact=True).fill("15")
        phone.page.reload()
        phone.tap("Add round")
        phone.shows(".score strong", 100, 0)

        phone.tap("Swap colours")
        phone.shows("h1", "Round 1")
        phone.shows(".score .side-label", "Ada", MARKUP)
        expect(phone.page.locator(".score .shape").first).to_have_attribute("data-colour", "black")
        wall.shows(".side h2", "Ada", MARKUP)
        phone.tap("Standings")
        phone.shows("tbody th", "Ada", MARKUP)


def test_a_quick_score_is_corrected_by_taps_and_by_keys(backend):
    rings_px = vision_scorer.score_photo(SAMPLES / "standing.jpg").board.rings_px
    free_ten_px = [(inner + middle) / 2 for inner, middle in zip(rings_px[0][0], rings_px[1][0], strict=True)]
    with backend.open(color_scheme="dark") as phone:
        phone.take_photo("Score the board", "standing.jpg")
        phone.tap("Blue 0, Natural 0")
        phone.shows(".verdict", "Natural wins by 20")
        phone.tap_picture(free_ten_px)
        phone.tap("Blue")
        phone.shows(".total", 35, 45)

        phone.control("Natural, 5 points").press("Enter")
        expect(phone.page.get_by_role("dialog")).to_be_focused()
        phone.control("Blue").press("Enter")
        phone.shows(".verdict", "Tied")
        phone.control("Natural, 15 points").last.press("Tab")
        expect(phone.control("Natural, 10 points")).to_be_focused()
        phone.page.keyboard.press("Space")
        phone.control("Remove").press("Enter")
        phone.shows(".verdict", "Blue wins by 10")
        expect(phone.control("Natural, removed")).to_be_focused()


@server_only
def test_with_no_board_found_it_says_why_and_takes_points_on_a_ring(backend, tmp_path):
    Image.new("RGB", (800, 600), "tan").save(tmp_path / "blank.jpg")
    ring_px = vision_scorer.score_photo(SAMPLES / "standing.jpg").board.rings_px[1]
    lost = {"source": None, "error": {"code": "no_board", "message": "Too faint."}}
    with backend.open() as phone:
        phone.take_photo("Score the board", tmp_path / "blank.jpg")
        expect(phone.page.get_by_role("alert")).to_contain_text("whole board must be in view")
        # The samples are always found, so the first search is made to fail. The points get the real one.
        phone.page.route("**/photo", lambda route: route.fulfill(status=422, json=lost), times=1)
        phone.take_photo("Take it again", "standing.jpg")
        phone.shows("[role=alert]", "Too faint.")
        phone.tap("Tap the rings")
        phone.tap_picture(ring_px[2])
        phone.tap("Undo point")
        phone.tap("Middle")
        for xy_px in ring_px[::5]:
            phone.tap_picture(xy_px)
        phone.page.evaluate(
            "{ const { append } = FormData.prototype; window.sent = [];"
            "FormData.prototype.append = function (...all) {"
            "sent.push(all[0] + all[1]); append.apply(this, all) }; 0 }"
        )
        phone.tap("Score it")
        phone.shows(".total", 25, 45)
        sent = [
            field.removeprefix("pointmiddle:") for field in phone.page.evaluate("sent") if "point" in field
        ]
        assert [json.loads(f"[{xy}]") for xy in sent] == [pytest.approx(xy, abs=8) for xy in ring_px[::5]]


@server_only
def test_a_dropped_connection_and_a_reload_lose_nothing_and_double_nothing(backend):
    with backend.open() as phone:
        phone.new_match()
        page = phone.page
        page.route("**/rounds/**", lambda route: route.abort())
        phone.tap("One more 20 for Bo")
        phone.tap("One more 20 for Bo")
        expect(page.locator(".trouble")).to_contain_text("2 changes are not saved yet")
        phone.take_photo("Score this round", "side.jpg")
        expect(page.locator(".progress-words")).to_contain_text("The photo is kept")
        page.reload()
        expect(page.locator(".progress-words")).to_contain_text("The photo is kept")
        page.unroute("**/rounds/**")
        phone.shows(".total", 40, 60)

        page.route(
            "**/rounds/*", lambda route: (route.fetch(), route.abort()), times=1
        )  # only the answer is lost
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            phone.tap("Add round")
        phone.shows(".score strong", 0, 20)
        phone.shows(".history .what", "40\N{EN DASH}60")


def test_a_tournament_game_takes_bare_winners_and_a_forfeit(backend):
    with backend.open() as phone:
        phone.new_match(format="tournament")
        for said, points, hammer in (("Bo", (0, 2), "Ada"), ("A tie", (1, 3), "Bo")):
            phone.tap("Type it in")
            phone.tap(said)
            phone.shows(".score strong", *points)
            phone.shows(".score:has(.tag) .side-label", hammer)
        phone.page.get_by_text("Match options").click()
        phone.tap("Bo forfeits")
        phone.shows(".winner", "Ada wins by forfeit")
        with phone.page.expect_download() as download:
            phone.tap("Export CMN")
        assert json.loads(download.value.path().read_text())["match"]["winner"] == 0


def test_the_scanned_address_lets_a_phone_in_for_good(chromium, tmp_path):
    with serving(tmp_path, "--lan") as locked, opened(chromium, locked.url) as phone:
        phone.shows("h1", "Scan the code")
        phone.page.goto(f"{locked.url}/?token={(tmp_path / 'access-token').read_text().strip()}")
        expect(phone.page).to_have_url(f"{locked.url}/")
        phone.page.reload()
        phone.tap("Start a match")
        phone.tap("Start the match")
        phone.shows(".score .side-label", "Red", "Black")


def test_a_damaged_match_is_named_beside_the_others(chromium, tmp_path):
    store = MatchStore(tmp_path)
    play(store, "good")
    play(store, "bad")
    store.database.close()
    damage(tmp_path, "bad")
    with serving(tmp_path) as served, opened(chromium, served.url) as phone:
        expect(phone.page.locator(".list li")).to_have_count(1)
        expect(phone.page.get_by_text("Match bad is damaged")).to_be_visible()
        phone.tap("Standings")
        expect(phone.page.locator(".standings tbody tr")).to_have_count(2)
        expect(phone.page.get_by_text("Match bad is damaged")).to_be_visible()
        expect(phone.page.locator("main")).not_to_contain_text("crokinole match")
        phone.page.once("dialog", lambda dialog: dialog.accept())
        phone.tap("Delete it")
        expect(phone.page.get_by_text("Match bad is damaged")).to_have_count(0)


def test_start_the_match_is_disabled_until_its_form_has_loaded(backend):
    hold_formats = """async () => {
      const { backend } = await import("./web/backend.js");
      const { request } = backend;
      const released = new Promise((resolve) => (window.releaseFormats = resolve));
      backend.request = async (method, path, ...rest) => {
        if (path === "v1/matches/formats") await released;
        return request(method, path, ...rest);
      };
    }"""
    with backend.open() as phone:
        phone.page.evaluate(hold_formats)
        phone.tap("Start a match")
        phone.shows(".empty", "Loading…")
        assert phone.control("Start the match").is_disabled()
        phone.page.evaluate("releaseFormats()")
        phone.tap("Start the match")
        phone.shows(".score strong", 0, 0)
