"""Giving a board's measurements in a match's set-up."""

from playwright.sync_api import expect


def test_a_boards_measurements_are_checked_stored_and_remembered(backend):
    with backend.open() as phone:
        page = phone.page
        phone.tap("Start a match")
        phone.name_sides("Ada", "Bo")
        page.get_by_text("More rules").click()
        page.get_by_role("combobox", name="Board").select_option("Another size")
        page.get_by_label("Outer ring").fill("22")
        page.get_by_label("Disc, across").fill("28,6")
        phone.tap("Start the match")
        expect(page.locator(".notices")).to_contain_text("'outer' is 22 mm")
        page.get_by_label("Outer ring").fill("22 in")
        phone.tap("Start the match")
        phone.shows(".score strong", 0, 0)
        expect(page.locator(".refusal")).to_have_count(0)
        assert phone.saved_match()["board"] == "outer=558.8,disc=28.6"

        phone.go("#/new")
        expect(page.get_by_label("Outer ring")).to_have_value("558.8")
