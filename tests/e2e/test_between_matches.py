"""What a page keeps from one match, tab or backup to the next."""

import uuid

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.support.server_process import serving
from tests.support.backends import server_only
from tests.support.browser import SAMPLES, TELEVISION, opened
from tests.support.http_client import ADA_AND_BO


@pytest.fixture(scope="module")
def phone(backend):
    with backend.open() as phone:
        phone.page.on("dialog", lambda dialog: dialog.accept())
        yield phone


def finish(phone, match):
    phone.add_rounds(match, [100, 0])
    phone.shows(".winner", "Ada wins")


def restore(phone, path):
    phone.go("#/")
    with phone.page.expect_file_chooser() as chooser:
        phone.tap("Restore")
    chooser.value.set_files(path)


def test_a_deleted_next_match_can_be_started_again(phone):
    match = phone.new_match()
    finish(phone, match)
    for _ in range(2):
        phone.tap("Next match")
        phone.shows(".stepper b", 0, 0)
        phone.tap("One more 20 for Bo")
        assert phone.saved_match()["open_round"]["set_aside"] == [0, 1]
        other = phone.second_tab()  # which is told that the match is gone
        other.shows(".stepper b", 0, 1)
        other.page.on("dialog", lambda dialog: dialog.accept())
        other.page.get_by_text("Match options").click()
        other.tap("Delete this match")
        expect(other.control("Start a match")).to_be_visible()
        other.page.close()
        expect(phone.page.locator("main .empty")).to_contain_text("There is no such match")
        phone.go(f"#/match/{match['id']}")


def test_each_tab_has_its_own_unsaved_form(phone):
    phone.new_match()
    phone.tap("Type it in")
    phone.page.locator("input.total").first.fill("35")
    other = phone.second_tab()
    expect(other.page.locator("input.total").first).to_have_value("")
    other.go("#/new")
    other.name_sides("Cy")
    phone.page.reload()
    expect(phone.page.locator("input.total").first).to_have_value("35")
    phone.go("#/new")
    phone.name_sides("Di")
    other.page.reload()
    expect(other.page.get_by_label("Side 1, name")).to_have_value("Cy")
    other.page.close()


@server_only
def test_the_overlay_goes_on_to_the_next_match_and_the_scoreboard_stays(backend, phone):
    match = phone.new_match()
    finish(phone, match)
    with (
        opened(backend.browser, f"{backend.url}overlay?match={match['id']}", TELEVISION) as overlay,
        opened(backend.browser, f"{backend.url}scoreboard?match={match['id']}", TELEVISION) as wall,
    ):
        overlay.shows("td:last-child", 100, 0)
        phone.tap("Next match")
        phone.shows("h1", "Round 1")
        phone.add_rounds(phone.saved_match(), [0, 15])
        phone.new_match()  # the same players, at another table
        overlay.shows("td:last-child", 0, 15)
        overlay.page.reload()
        overlay.shows("td:last-child", 0, 15)
        wall.shows(".points", 100, 0)
        wall.tap("See the match after this")
        wall.shows(".points", 0, 15)


def test_restored_quick_scores_show_at_once(phone, tmp_path):
    photo = {"image": (SAMPLES / "side.jpg").read_bytes()}
    with serving(tmp_path / "data") as served, httpx.Client(base_url=served.url, timeout=None) as http:
        for _ in range(5):
            http.put(f"/v1/matches/quick/rounds/{uuid.uuid4()}/photo", files=photo).raise_for_status()
        (tmp_path / "backup").write_bytes(http.get("/v1/matches/backup").content)
    restore(phone, tmp_path / "backup")
    rows = phone.page.locator("a[href*='/quick/']")
    expect(rows).to_have_count(4)
    phone.tap("All quick scores")
    expect(rows).to_have_count(5)


def test_swapping_sides_moves_a_corrected_disc_with_the_rest(phone):
    phone.new_match()
    phone.take_photo("Score this round", "side.jpg")
    phone.shows(".total", 40, 20)
    phone.control("Ada, 15 points").locator("ellipse").tap(force=True)
    phone.tap("Bo")
    phone.shows(".total", 25, 35)
    phone.tap("Swap sides")
    phone.shows(".total", 35, 25)


def test_second_place_among_three_colours_is_asked_for_and_paid(phone):
    colours = {"red": "Ada", "black": "Bo", "blue": "Cy"}
    phone.new_match(format="three-colours", sides=[{"colour": c, "players": [n]} for c, n in colours.items()])
    for second, points in (("Cy", (2, 0, 1)), ("They tied", (4, 0, 1))):
        phone.tap("Type it in")
        phone.tap("Ada")
        phone.page.get_by_role("group", name="Who came second").get_by_role("button", name=second).click()
        phone.shows(".score strong", *points)


def test_what_a_backup_holds_of_deleted_matches_is_offered_back(phone):
    matches = []
    for name in ("Ann", "Ben", "Cat"):
        matches.append(phone.new_match(sides=[{"colour": "red", "players": [name]}, ADA_AND_BO[1]]))
        phone.shows(".score .side-label", name, "Bo")
        phone.add_rounds(matches[-1], [5, 0])
    phone.go("#/")
    with phone.page.expect_download() as download:
        phone.tap("Back up")
    for match in matches:
        phone.request("DELETE", f"v1/matches/{match['id']}")
    restore(phone, download.value.path())
    cards = phone.page.locator(".decision")
    cards.filter(has_text="Ann v Bo").get_by_role("button", name="Leave it deleted").click()
    expect(cards).to_have_count(2)
    phone.tap("Back")
    phone.tap("A restored backup has left choices to make")
    phone.tap("Bring back all")
    phone.shows("main .empty", "Nothing is left to settle.")
    phone.tap("Back")
    for name, count in (("Ben", 1), ("Cat", 1), ("Ann", 0)):
        expect(phone.page.get_by_role("link", name=f"{name} v Bo")).to_have_count(count)
    expect(phone.page.locator("a.alert")).to_have_count(0)
