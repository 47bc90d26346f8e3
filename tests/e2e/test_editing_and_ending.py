"""Correcting rounds and ending matches on the phone page, with nothing changed by accident."""

from playwright.sync_api import expect

from tests.support.backends import server_only
from tests.support.browser import PHONE

SHORT_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}


def stored(phone, match):
    return phone.request("GET", f"v1/matches/{match['id']}")


def tallies(phone, match):
    return [(row["totals"], row["twenties"], row["winner"]) for row in stored(phone, match)["rounds"]]


def option(phone, name):
    expect(phone.page.locator(".scores")).to_be_visible()
    phone.page.locator("details").evaluate("menu => (menu.open = true)")
    phone.tap(name)


@server_only
def test_a_typed_round_changes_only_when_it_is_saved(backend):
    with backend.open() as phone:
        page, match = phone.page, phone.new_match(format="tournament")
        ada, twenties = page.get_by_label("Ada", exact=True), ".stepper b"

        for leave in (lambda: phone.tap("Back"), page.go_back):
            phone.tap("Type it in")
            expect(ada).to_have_value("")
            ada.fill("35")
            phone.tap("One more 20 for Ada")
            phone.shows(twenties, 1, 0)
            leave()
            phone.shows(".score strong", 0, 0)
            phone.shows(twenties, 0, 0)
        assert stored(phone, match)["revision"] == match["revision"]

        phone.tap("Type it in")
        phone.tap("Add round")
        expect(page.get_by_role("alert")).to_contain_text("Type the points first")
        ada.fill("200")
        phone.tap("One more 20 for Bo")
        phone.tap("Add round")
        expect(page.get_by_role("alert")).to_contain_text("cannot have 200 on the board")
        page.reload()
        expect(ada).to_have_value("200")
        phone.shows(twenties, 0, 1)
        assert stored(phone, match)["revision"] == match["revision"]
        phone.tap("Bo")
        phone.shows(".score strong", 0, 2)
        assert tallies(phone, match) == [(None, [0, 1], 1)]

        page.locator(".history a").click()
        phone.tap("Type it in")
        expect(phone.control("Bo")).to_have_attribute("aria-pressed", "true")
        phone.tap("A tie")
        phone.tap("Back")
        phone.shows(".verdict", "Bo wins")
        phone.tap("Type it in")
        phone.tap("One more 20 for Ada")
        phone.tap("Save")
        phone.shows(".score strong", 0, 2)
        assert tallies(phone, match) == [(None, [1, 1], 1)]

        phone.tap("Type it in")
        ada.fill("0")
        phone.tap("Add round")
        phone.shows(".history .what", "0\N{EN DASH}0", "No tallies")

        name = page.get_by_label("Side 1, name")
        for leave in (lambda: phone.tap("Back"), page.go_back):
            option(phone, "Names, colours and who starts")
            expect(name).to_have_value("Ada")
            name.fill("Cy")
            page.reload()
            expect(name).to_have_value("Cy")
            leave()
            phone.shows(".score .side-label", "Ada", "Bo")
        option(phone, "Names, colours and who starts")
        name.fill("Cy")
        phone.tap("Save")
        phone.shows(".score .side-label", "Cy", "Bo")
        phone.tap("Back")
        phone.shows("h1", "Crokinole")


def test_ending_a_match_accounts_for_every_round_and_can_be_taken_back(backend):
    with backend.open() as phone:
        match = phone.new_match()
        with phone.writes_held():
            phone.tap("One more 20 for Bo")
            option(phone, "Time is up: end the match")
            expect(phone.page.locator(".decision")).to_contain_text("Round 1 has not been scored")
        phone.tap("Score it first")
        phone.tap("One 20 fewer for Bo")

        phone.take_photo("Score this round", "overhead.jpg")  # red 40, black 30 with a close call
        phone.shows(".asked h2", "10 or 15?")
        phone.tap("Back")
        option(phone, "Time is up: end the match")
        expect(phone.page.locator(".decision")).to_contain_text("has not been added: Ada leads")
        phone.tap("End without it")
        phone.shows(".winner", "A draw on time")
        phone.tap("Play on after all")
        phone.shows("h1", "Round 1")

        phone.take_photo("Score this round", "overhead.jpg")
        phone.shows(".asked h2", "10 or 15?")
        phone.tap("Back")
        option(phone, "Time is up: end the match")
        phone.tap("Add it and end the match")
        phone.shows(".dock .hint", "Time is up. The result waits for round 1.")
        phone.tap("Play on after all")
        option(phone, "Ada forfeits")
        phone.shows(".winner", "Bo wins by forfeit")
        phone.tap("Play on after all")
        option(phone, "Time is up: end the match")
        phone.tap("Answer its question")
        phone.tap("15")
        phone.tap("Done")
        phone.shows(".winner", "Ada wins on time")
        phone.shows(".score strong", 5, 0)

        phone.tap("Play on after all")
        option(phone, "Ada forfeits")
        phone.shows(".winner", "Bo wins by forfeit")
        phone.page.locator(".history a").click()  # a correction shows that Ada had won before she gave up
        for count in range(1, 6):
            phone.tap("One more 20 for Ada")
            phone.shows(".stepper b", count, 0)
        phone.tap("Done")
        phone.shows(".winner", "Ada wins")
        expect(phone.control("Play on after all")).to_have_count(0)

        phone.tap("Next match")
        phone.shows("h1", "Round 1")
        next_url = phone.page.url
        phone.go(f"#/match/{match['id']}")
        phone.page.reload()
        expect(phone.control("See the match after this")).to_be_visible()
        expect(phone.control("Next match")).to_have_count(0)
        phone.tap("See the match after this")
        expect(phone.page).to_have_url(next_url)


def test_every_added_disc_counts(backend):
    with backend.open() as phone:
        phone.take_photo("Score the board", "standing.jpg")
        phone.shows(".total", 25, 45)
        discs = phone.page.locator(".disc")
        before = discs.count()
        for number, side in enumerate(("Blue", "Blue", "Natural"), 1):
            phone.tap("Add a disc")
            phone.page.get_by_role("dialog").get_by_role("button", name=side).click()
            expect(discs).to_have_count(before + number)
        phone.wait_until_saved()
        discs.last.press("Enter")
        phone.tap("Add beside")
        phone.page.get_by_role("dialog").get_by_role("button", name="Natural").click()
        expect(discs).to_have_count(before + 4)


@server_only
def test_the_totals_stay_in_view_above_a_question_and_the_editor(backend):
    def check(count):
        totals = phone.page.locator(".totals-strip b")
        expect(totals).to_have_text(phone.page.locator(".total").all_inner_texts())
        expect(totals).to_have_count(count)
        for shown in (*totals.all(), phone.page.locator(".dock")):
            expect(shown).to_be_in_viewport(ratio=1)

    with backend.open(SHORT_PHONE) as phone:
        for count, format in ((2, "classic"), (3, "three-individuals"), (4, "four-individuals")):
            colours = ("red", "black", "blue", "green")[:count]
            sides = [
                {"colour": colour, "players": [f"Maximiliana {colour}-Featherstone"]} for colour in colours
            ]
            phone.new_match(format=format, sides=sides)
            phone.take_photo("Score this round", "overhead.jpg")
            expect(phone.page.locator(".asked h2")).to_be_visible()
            check(count)
            phone.page.locator(".disc").first.press("Enter")
            expect(phone.page.get_by_role("dialog")).to_be_visible()
            check(count)
            phone.tap("Add beside")
            check(count)


@server_only
def test_an_open_form_does_not_overwrite_another_screens_change_unnoticed(backend):
    with backend.open() as phone:
        page, match = phone.page, phone.new_match()
        url = f"v1/matches/{match['id']}"
        phone.tap("Type it in")
        page.get_by_label("Ada", exact=True).fill("35")
        phone.request("POST", f"{url}/rounds", {"id": match["open_round"]["id"], "board_points": [10, 30]})
        phone.shows("main [role=alert]", "Meanwhile this round was saved as: Bo wins, 10\N{EN DASH}30.")
        expect(phone.control("Replace it")).to_be_visible()
        phone.tap("Back")
        phone.shows(".score strong", 0, 20)

        option(phone, "Names, colours and who starts")
        page.get_by_label("Side 1, name").fill("Cy")
        phone.request("PATCH", url, {"sides": [{"colour": "red", "players": ["Di"]}, {"colour": "blue"}]})
        phone.tap("Save")
        expect(page.locator(".refusal")).to_be_visible()
        expect(page.get_by_label("Side 1, name")).to_have_value("Cy")
        assert stored(phone, match)["sides"][0]["name"] == "Di"
