"""Checking in from a list that needs a look, undoing Remove, and replacing a partner, in real Chromium."""

from playwright.sync_api import expect

from tests.e2e.test_club_night import new_event


def test_a_sheet_a_namesake_an_undo_and_a_new_partner(backend):
    with backend.open() as organiser:
        page = organiser.page
        roster = page.locator(".roster li bdi")

        def paste(text):
            page.get_by_label("one on each line").fill(text)
            page.get_by_role("button", name="Check in", exact=True).dblclick()

        new_event(organiser, ["Cy", "José"])
        organiser.tap("Players")
        paste("Vorname;Name\nAda;Kim\nBo;Li\nWaiting list:\nEd;Orr")
        expect(page.locator(".previewed bdi").first).to_have_text("Kim")
        page.get_by_label("Column of names").select_option(label="Vorname + Name")
        expect(page.locator(".previewed bdi").first).to_have_text("Ada Kim")
        expect(roster).to_have_count(2)
        organiser.tap("Check in 2")
        expect(roster).to_have_text(["Ada Kim", "Bo Li", "Cy", "José"])

        paste("Cy\nJose")
        expect(page.get_by_text("Already here: Cy.")).to_be_visible()
        expect(page.get_by_text("spelt much like José")).to_be_visible()
        organiser.tap("Check in as Cy 2")
        page.get_by_label("Jose", exact=True).uncheck()
        organiser.tap("Check in 1")
        expect(roster).to_have_text(["Ada Kim", "Bo Li", "Cy", "Cy 2", "José"])

        organiser.tap("Remove: Cy 2")
        expect(roster).to_have_count(4)
        organiser.tap("Undo")
        expect(roster).to_have_count(5)

        event = {"id": "pairs", "play": "teams", "names": "Di and Ed\nFlo and Gus"}
        organiser.request("POST", "v1/club/events", event)
        page.evaluate("window.prompt = () => 'Hal'; location.hash = '#/club/pairs/players'")
        organiser.tap("Replace: Ed")
        expect(roster).to_have_text(["Di", "Flo", "Gus", "Hal"])
