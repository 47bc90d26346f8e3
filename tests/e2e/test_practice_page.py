"""Practice by taps, as it is used: double taps, a second tab, a hanging scorer, a reload and Back."""

from playwright.sync_api import expect

COUNTS = ".practice-counts dd"
DASH = "\N{EN DASH}"


def test_a_practice_is_counted_corrected_kept_and_deleted(backend):
    with backend.open() as screen:
        page = screen.page
        screen.tap("Practice")
        page.get_by_label("Your name").fill("<b>Zoë")
        screen.double_tap(screen.control("Start with taps"), 0.15)
        screen.shows(COUNTS, "0 of 0", DASH, 0, 0)
        screen.double_tap(screen.control("20"), 0.15)
        for name in ("20", "Miss", "Miss", "That was a 20"):
            screen.tap(name)
        screen.shows(COUNTS, "3 of 4", "75%", 1, 2)

        with screen.writes_held():  # each Take back means the shot before, saved or not
            for name in ("Miss", "Take back", "Take back"):
                screen.tap(name)
            screen.shows(".recent-shots li", 20, 20, DASH)
        screen.shows(COUNTS, "2 of 3", "67%", 0, 2)

        other = screen.second_tab()
        other.tap("20")
        screen.shows(COUNTS, "3 of 4", "75%", 1, 2)
        other.page.close()
        page.reload()
        screen.shows(COUNTS, "3 of 4", "75%", 1, 2)

        page.go_back()
        screen.shows(".trend tbody tr:first-child td", "75%3 of 4", DASH)
        screen.shows(".list small", "<b>Zoë · 3 of 4 · best streak 2")
        page.locator(".list a").click()
        page.get_by_text("More").click()
        page.once("dialog", lambda dialog: dialog.accept())
        screen.tap("Delete this practice")
        expect(page.get_by_text("Your rate will show here")).to_be_visible()
        assert screen.request("GET", "v1/practices")["practices"] == []
