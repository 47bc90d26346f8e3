"""Four colours on a board: tapping a disc of each, in real Chromium against each backend."""

from PIL import Image
from playwright.sync_api import expect

from tests.support.four_colours import picture, places_px, relit


def test_a_match_keeps_the_tapped_colours_and_four_sides_make_a_quick_score(backend, tmp_path):
    Image.fromarray(picture()).save(tmp_path / "four.jpg", quality=92)
    Image.fromarray(relit(picture())).save(tmp_path / "later.jpg", quality=92)
    places = places_px()
    with backend.open() as phone:
        phone.new_match(format="doubles")
        phone.take_photo("Score this round", tmp_path / "four.jpg")
        expect(phone.page.locator(".dock")).to_contain_text("Sort the colours")
        phone.tap("Sort the colours")
        phone.tap("Partners play different colours")
        phone.tap_picture((550, 780))  # bare wood
        expect(phone.page.get_by_role("alert")).to_contain_text("No disc was found there")
        phone.tap_picture(places["red"])
        phone.tap_picture(places["red"])
        expect(phone.page.get_by_role("alert")).to_contain_text("tapped already")
        phone.tap_picture(places["blue"])
        phone.shows(".dock h2", "Tap one disc for Bo")
        phone.page.reload()
        phone.shows(".dock h2", "Tap one disc for Bo")
        phone.tap_picture(places["black"])
        phone.tap_picture(places["natural"])
        phone.tap("Score it")
        phone.shows(".total", 45, 40)
        phone.tap("Add round")
        phone.shows(".score strong", 5, 0)

        other = phone.second_tab()
        other.take_photo("Score this round", tmp_path / "later.jpg")
        other.shows(".total", 45, 40)
        expect(other.control("Add round")).to_be_visible()
        other.tap("Sort the colours")
        other.tap("4 sides")
        for xy_px in places.values():
            other.tap_picture(xy_px)
        other.tap("Score it")
        other.shows("h1", "Quick score")
        assert sorted(map(int, other.page.locator(".total").all_inner_texts())) == [15, 15, 25, 30]
        expect(other.control("Sort the colours")).to_be_visible()
