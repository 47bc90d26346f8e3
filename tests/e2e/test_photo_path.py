"""From the first screen to a finished score: the 20s, a move into a match, a deletion, and failed photos."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.backends import server_only


def test_a_quick_score_asks_for_its_20s_and_moves_into_the_match_in_play(backend):
    with backend.open() as phone:
        phone.new_match()
        phone.go("#/")
        phone.shows(".in-play strong", 0, 0)
        phone.take_photo("Score the board", "standing.jpg")  # blue 25, natural 45
        expect(phone.page.locator(".verdict")).to_contain_text("Natural leads by")
        phone.double_tap(phone.control("Blue 2, Natural 0"), 0.15)
        phone.shows(".verdict", "Blue wins by 20")
        phone.tap("Move into a match")
        phone.page.get_by_role("button", name="Ada v Bo").click()
        phone.shows(".asked h2", "Who played Blue?")
        with phone.writes_held():
            phone.tap("Bo")
            expect(phone.page.get_by_text("Moving it into the match")).to_be_visible()
        phone.shows(".score strong", 0, 20)
        phone.page.go_back()
        phone.shows(".in-play strong", 0, 20)
        expect(phone.page.locator("a[href*='/quick/']")).to_have_count(0)


@server_only
def test_failed_photos_do_not_pile_up_and_a_quick_score_can_be_deleted(backend, tmp_path):
    Image.new("RGB", (80, 60), "tan").save(tmp_path / "blank.jpg")
    with backend.open() as phone:
        for _ in range(2):
            phone.take_photo("Score the board", tmp_path / "blank.jpg")
            expect(phone.control("Take it again")).to_be_visible()
            phone.tap("Back")
            phone.shows(".photo-banner a", "A photo was not scored")
        phone.take_photo("Score the board", "standing.jpg")
        phone.tap("Blue 0, Natural 1")
        expect(phone.page.locator(".photo-banner")).to_have_count(0)
        phone.wait_until_saved()
        phone.page.once("dialog", lambda dialog: dialog.accept())
        phone.tap("Delete this score")
        phone.shows("h1", "Crokinole")
        assert phone.request("GET", "v1/matches/quick-scores")["rounds"] == []
        expect(phone.page.locator("a[href*='/quick/']")).to_have_count(0)


@server_only
@pytest.mark.parametrize(("is_retyped", "was_tapped_in"), [(True, False), (False, False), (True, True)])
def test_typing_over_a_photo_counts_the_20_in_the_hole_once(backend, is_retyped, was_tapped_in):
    with backend.open() as phone:
        phone.new_match()
        if was_tapped_in:
            phone.tap("One more 20 for Ada")
        phone.take_photo("Score this round", "side.jpg")  # red 40, black 20
        phone.control("Ada, 15 points").press("Enter")
        phone.tap("20")
        phone.shows(".total", 65 if was_tapped_in else 45, 20)
        phone.tap("Type it in")
        if was_tapped_in:
            phone.shows("main .hint", "One question first, so that the 20s start right.")
            phone.tap("Yes, count it once")
        phone.shows(".stepper b", 1, 0)
        if is_retyped:
            phone.page.get_by_label("Bo", exact=True).fill("10")
        phone.tap("Add round")
        phone.shows(".score strong", 35 if is_retyped else 25, 0)
        assert phone.saved_match()["twenties"] == [1, 0]
