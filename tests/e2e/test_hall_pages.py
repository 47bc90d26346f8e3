"""A camera on every table, as the organiser, the TV, an overlay and a scoreboard show it."""

import pytest
from playwright.sync_api import expect

from tests.support import doubts
from tests.support.browser import TELEVISION, opened
from tests.support.club_nights import NAMES
from tests.support.scripted_hall import EVENT, scripted_hall

HOSTILE = "<img src=x onerror=alert(1)>"
TABLES = f"/club/{EVENT}/tables"
DROPPED_OUT = {"camera": "reconnecting", "problem": "No picture is coming."}
BUTTON_PLACES = """() => [...document.querySelectorAll(".station a")].map(
  (each) => each.getBoundingClientRect().top + scrollY)"""


@pytest.fixture
def hall(tmp_path, monkeypatch):
    """Three tables."""
    with scripted_hall(tmp_path, monkeypatch, [HOSTILE, *NAMES[:5]]) as hall:
        yield hall


def add_doubt(hall, game, table):
    doubts.record(
        hall.store, hall.table(game, table)["match"], doubts.doubtful_round("TsssT", {"red": (-10, 0)})
    )


def test_the_organiser_places_cameras_and_sees_each_tables_health_and_score(chromium, hall):
    first, second, phone = hall.add_camera(), hall.add_camera(), hall.add_phone(3)
    with opened(chromium, hall.link(fragment=f"/club/{EVENT}/more")) as screen:
        page = screen.page
        screen.tap("The camera scores: choose tables")
        screen.shows(".health b", "No camera", "No camera", "Ready")
        page.get_by_label("Camera 1 scores").select_option(label="Table 2")
        screen.shows(".health small", "Camera 1", "A phone")
        screen.tap("Camera 1 at table 1, 2 at 2")
        screen.shows(".health small", "Camera 1", "Camera 2", "A phone")
        hall.start(1)
        screen.shows(".health b", "Scoring", "Scoring", "Scoring")
        screen.shows(".meeting bdi", *(name for table in (1, 2, 3) for name in hall.names(1, table)))
        expect(page.locator(".station a.table")).to_have_count(3)  # a camera's news can outrun the game's
        places = page.evaluate(BUTTON_PLACES)

        first.report(totals=[35, 20], twenties=[1, 0], overloaded=True)
        second.report(totals=[5, 5], twenties=[0, 0], **DROPPED_OUT)
        phone.report(totals=[10, 0], twenties=[0, 0], match="another")
        screen.shows(".health b", "Overloaded", "Dropped out", "Watching something else")
        screen.shows(".meeting small", "Round 1: 35\u201320 · 20s 1\u20130", "Playing", "Playing")
        expect(page.locator(".to-do")).to_contain_text("takes fewer frames from 1")
        assert page.evaluate(BUTTON_PLACES) == places
        assert first.pictures > 0 and phone.pictures == 0  # that table has not been in view

        page.once("dialog", lambda dialog: dialog.accept())
        screen.tap("Take phone off")
        screen.shows(".health b", "Overloaded", "Dropped out", "No camera")
        screen.tap("Game")
        screen.shows(".meeting small", "Playing", "Camera: dropped out", "Playing")
        screen.tap("Check the camera: tables 1, 2.")
        hall.app.state.events.close()
        screen.shows(".health b", "Not known", "Not known", "No camera")
        screen.shows(".meeting small", "Playing", "Playing", "Playing")


def test_the_organiser_answers_each_tables_doubt_in_turn_even_of_an_earlier_game(chromium, hall):
    hall.start(1)
    with opened(chromium, hall.link(fragment=TABLES)) as screen:
        page, fetched = screen.page, []
        page.on("request", lambda request: "/v1/matches/" in request.url and fetched.append(request.url))
        add_doubt(hall, 1, 3)
        screen.shows(".dock .heading h2", "Table 3 · Game 1")
        add_doubt(hall, 1, 1)
        hall.start(2)
        screen.shows(".meeting bdi", *(name for table in (1, 2, 3) for name in hall.names(2, table)))
        screen.shows(".dock .heading h2", "Table 3 · Game 1 1 more to answer")
        assert all(hall.table(1, 3)["match"] in url for url in fetched)

        screen.tap("Later")
        page.get_by_role("listitem", name="Table 1").get_by_role("button", name="Answer").click()
        screen.shows(".dock .asked h2", "Who is playing red?")
        screen.tap(hall.names(1, 1)[0])
        expect(page.locator(".dock .replay image[href]")).to_be_visible()
        screen.double_tap(
            page.locator(".dock .choices button").first,
            0.2,
            lambda: screen.shows(".dock .heading h2", "Table 3 · Game 1"),
        )
        assert [hall.table(1, table)["state"] for table in (1, 3)] == ["playing", "waiting"]
        other = screen.second_tab()
        other.tap(hall.names(1, 3)[0])
        other.page.locator(".dock .doubt button").first.click()
        expect(page.locator(".dock")).to_have_count(0)


def test_the_tv_shows_live_scores_only_while_they_are_live(chromium, hall):
    hall.start(1)
    code = hall.club.codes(EVENT).room
    with opened(chromium, f"{hall.url}/room?table={code}&show=live#{EVENT}", TELEVISION) as screen:
        screen.shows("h1", "Game 1 · Find your table")
        first, second = hall.add_camera(1), hall.add_phone(2)
        screen.shows("h1", "Game 1 · Live scores")
        screen.shows(
            ".sides > .line > .name", *(name for table in (1, 2, 3) for name in hall.names(1, table))
        )
        first.report(totals=[35, 20], twenties=[1, 0])
        second.report(totals=[15, 40], twenties=[0, 2])
        figures = ".line:not(.headings) span.figure"
        screen.shows(figures, 35, 1, 20, 0, 15, 0, 40, 2)
        second.report(**DROPPED_OUT)
        screen.shows(".where small", "live", "not live", "not live")
        screen.shows(
            ".headings .name", "Round 1 · Colours not confirmed", "Round 1 · Camera: dropped out", "Round 1"
        )
        colours = ("blue", "white")
        sides = [
            {"colour": each, "players": [name]} for each, name in zip(colours, hall.names(1, 1), strict=True)
        ]
        hall.app.state.matches.edit_match(hall.table(1, 1)["match"], {"sides": sides})
        for colour in colours:
            expect(screen.page.locator(f".match [data-colour={colour}]")).to_be_visible()
        screen.shows(figures, 35, 1, 20, 0)
        second.report(camera="live", problem=None, match="another", totals=[5, 5])
        first.report(totals=[45, 20])
        screen.shows(figures, 45, 1, 20, 0)
        hall.app.state.events.close()
        screen.shows(".where small", "not live", "not live", "not live")


def test_an_overlay_follows_a_table_by_its_number_or_its_code(chromium, hall):
    hall.start(1)
    camera, codes = hall.add_camera(2), hall.club.codes(EVENT).tables
    with (
        opened(chromium, hall.link("overlay", "table=2"), TELEVISION) as by_number,
        opened(chromium, f"{hall.url}/overlay?table={codes[2]}", TELEVISION) as by_code,
    ):

        def both_show(selector, *texts):
            for screen in (by_number, by_code):
                screen.shows(selector, *texts)

        both_show(".side-label bdi", *hall.names(1, 2))
        camera.report(**DROPPED_OUT)
        both_show(".strip p", "The camera has dropped out")
        hall.club.put_card(EVENT, 1, 2, {"text": "6-2, 20s 3-0"})
        both_show("tbody td", 3, 6, 0, 2)
        assert codes[2] not in by_code.page.url
        by_code.page.reload()
        by_number.page.reload()
        hall.start(2)
        both_show(".side-label bdi", *hall.names(2, 2))
        for screen in (by_number, by_code):  # each already holds the token, or another table's code
            screen.page.goto(f"{hall.url}/overlay?table={codes[1]}")
        both_show(".side-label bdi", *hall.names(2, 1))


def test_a_scoreboard_offers_the_cameras_and_drives_the_chosen_one(chromium, hall):
    first, second = hall.add_camera(), hall.add_camera()
    with opened(chromium, hall.link("scoreboard"), TELEVISION) as wall:
        wall.page.get_by_role("link", name="Camera 2").click()
        expect(wall.page.locator(".preview .rings")).to_be_visible()
        wall.name_sides(HOSTILE, "Bo")
        wall.tap("Start")
        wall.tap("Pause")
        wall.shows(".banner", "Paused")
        assert (first.status["state"], second.status["state"]) == ("setup", "paused")
        wall.page.go_back()
        wall.shows(".cameras bdi", "Not in use", f"{HOSTILE} v Bo")

        hall.start(1)
        wall.page.goto(f"{hall.url}/overlay?camera={hall.app.state.cameras.all()[1].id}")
        wall.shows(".side-label bdi", HOSTILE, "Bo")
        wall.page.goto(f"{hall.url}/scoreboard?camera=7")
        wall.shows(".empty", "This scorer has no camera 7.")
        wall.page.goto(hall.link(fragment=TABLES))
        wall.page.goto(f"{hall.url}/{wall.control('Scoreboard').last.get_attribute('href')}")
        wall.shows(".side-label bdi", *hall.names(1, 3))
