"""A tournament in real Chromium: pools, pools by rank, play-offs, and the rulings that they need."""

import re

from playwright.sync_api import expect

from tests.support.backends import server_only
from tests.support.browser import TELEVISION, opened

NAMES = [f"Player {number}" for number in range(10, 58)]  # the lower number is the better player


def new_event(organiser, event_id, names, **settings):
    """Show a new event, and return its address."""
    organiser.page.on("dialog", lambda dialog: dialog.accept())
    organiser.request("POST", "v1/club/events", {"id": event_id, "names": names, "seed": 1, **settings})
    organiser.go(f"#/club/{event_id}")
    return f"v1/club/events/{event_id}"


def pools_of(event):
    """The names in each pool of the last stage, best player first."""
    count = event["settings"]["pools"]
    return [sorted(p["name"] for p in event["players"] if p["pool"] == pool + 1) for pool in range(count)]


def seats(game):
    return [[side["name"] for side in table["sides"]] for table in game["tables"]]


def import_results(organiser, event, drawn):
    """Import a result for every planned table. The better player wins 6-2, but the two in `drawn` draw."""
    rows = ["Stage,Game,Player 1,Player 2,Points 1,Points 2"]
    for game in (game for game in event["games"] if game["state"] == "planned"):
        for first, second in seats(game):
            points = "4,4" if {first, second} == set(drawn) else "6,2" if first < second else "2,6"
            rows.append(f"{game['stage_number']},{game['number']},{first},{second},{points}")
    organiser.tap("More")
    organiser.tap("Import a schedule or results")
    organiser.page.get_by_label("Type the rows").fill("\n".join(rows))
    organiser.tap("Import")
    organiser.tap("Standings")


def choose(screen, label, option):
    screen.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)


def type_card(organiser, label, text):
    table = organiser.page.locator("a.table", has_text=label)
    table.click()
    organiser.page.get_by_label("Type the whole card").fill(text)
    organiser.tap("Save")
    expect(table).to_contain_text("Card")


def send_cards(organiser, url, text):
    """The same card for each table of the current game that has no result."""
    for missing in organiser.request("GET", url)["missing_results"]:
        organiser.request("PUT", "{}/games/{game}/tables/{table}/card".format(url, **missing), {"text": text})


def test_four_pools_then_three_by_rank_then_a_playoff_for_each(backend):
    with backend.open() as organiser:
        page = organiser.page
        url = new_event(organiser, "open", NAMES, pairing="round-robin", pools=4)
        morning = pools_of(event := organiser.request("GET", url))
        fourth, fifth = morning[0][3:5]
        import_results(organiser, event, drawn=(fourth, fifth))

        # The tie for the last place in pool A goes to a shoot-out, and two players change pools by hand.
        organiser.tap("Regroup for another stage")
        page.get_by_label("Pools").fill("3")
        expect(page.locator(".entrants")).to_have_count(3)
        expect(page.locator(".ruling [role=alert]")).to_contain_text(fifth)
        choose(organiser, "Goes through", fifth)
        organiser.tap("Settle the tie")
        expect(page.locator(".entrants").first).to_contain_text(fifth)
        down, up = morning[1][7:9]
        choose(organiser, f"Pool for {down}", "Pool C")
        choose(organiser, f"Pool for {up}", "Pool B")
        expect(page.locator(".entrants").nth(1)).to_contain_text(up)
        other = organiser.second_tab() if backend.kind == "server" else None
        if other:
            expect(other.page.locator(".entrants")).to_have_count(4)
        organiser.double_tap(organiser.control("Draw this stage"), 0.15)
        expect(organiser.control("Start game 12")).to_be_visible()
        if other:
            expect(other.page.get_by_text("this stage was set up on another screen")).to_be_visible()
            other.page.close()
        morning[0][3:5], morning[1][7:9] = (fifth, fourth), (up, down)
        ranked = [sorted(name for pool in morning for name in pool[top : top + 4]) for top in (0, 4, 8)]
        event = organiser.request("GET", url)
        assert (len(event["stages"]), pools_of(event)) == (2, ranked)

        # Pool A's last play-off place goes by lot.
        import_results(organiser, event, drawn=ranked[0][3:5])
        expect(page.locator(".tie-break")).to_contain_text(fifth)
        expect(page.locator(".ranking:visible tbody bdi")).to_have_text([n for pool in ranked for n in pool])
        page.get_by_text("Length of each round").click()
        choose(organiser, "Final", "Race to 11")
        choose(organiser, "Decided by", "Drawing lots")
        organiser.tap("Draw the lots")
        expect(page.locator(".ruling")).to_have_count(0)
        organiser.tap("Draw the play-off")

        organiser.tap("Start the semi-final")
        drawn = page.locator("a.table", has_text="Pool A: Semi-final 1").locator("bdi").last.text_content()
        assert drawn in ranked[0][3:5]
        type_card(organiser, "Pool A: Semi-final 1", "2-6")
        send_cards(organiser, url, "6-2")
        organiser.tap("Start the final")
        type_card(organiser, "Pool A: Final", "7-11")
        send_cards(organiser, url, "11-5")
        organiser.tap("See the standings")
        best = ranked[0]
        organiser.shows(".places bdi", drawn, best[1], best[0], best[2], *ranked[1][:4], *ranked[2][:4])
        expect(page.locator(".tie-break")).to_contain_text([fifth, drawn])
        final = organiser.request("GET", url)["games"][-1]["tables"][0]
        assert organiser.request("GET", f"v1/matches/{final['match']}")["format"]["target"] == 11

        if backend.kind == "server":
            with opened(backend.browser, f"{backend.url}room?show=playoff#open", TELEVISION) as tv:
                for pool in "ABC":
                    for slide in ("final places", "play-off"):
                        tv.shows("h1", f"Pool {pool}: {slide}")
                        tv.page.keyboard.press("ArrowRight")


@server_only
def test_a_missing_result_an_added_swiss_game_and_a_changed_semi_final(backend):
    with backend.open() as organiser:
        page = organiser.page
        url = new_event(organiser, "swiss", NAMES[:4], pairing="swiss", games=2)
        organiser.tap("Schedule")
        organiser.tap("Add a game")
        organiser.tap("Game")
        organiser.shows(".game h2", "Next: Game 1 of 3")
        for number, cards in enumerate((("8-0", "5-3"), ("7-1", "6-2, 20s 1-0"), ("6-2", "6-2, 20s 4-2")), 1):
            organiser.request("PUT", f"{url}/games/{number}", {"state": "playing"})
            for table, text in enumerate(cards, 1):
                organiser.request("PUT", f"{url}/games/{number}/tables/{table}/card", {"text": text})
        organiser.shows(".still-out", "Every result is in")
        organiser.request("DELETE", f"{url}/games/1/tables/1/card")
        organiser.shows(".still-out", "1 earlier result is missing")
        send_cards(organiser, url, "8-0")
        organiser.go("#/club/swiss/settings")
        expect(page.get_by_role("combobox", name="Play")).to_be_disabled()

        # A semi-final is scored round by round, and corrected after the final has been played.
        organiser.go("#/club/swiss/standings")
        organiser.tap("Draw the play-off")
        organiser.tap("Start the semi-final")
        expect(page.locator("a.table", has_text="Playing")).to_have_count(2)
        semi = organiser.request("GET", url)["games"][-1]
        rounds = f"v1/matches/{semi['tables'][0]['match']}/rounds"
        for number, points in enumerate(([20, 0], [20, 0], [0, 20], [20, 0])):
            organiser.request("POST", rounds, {"id": f"r{number}", "board_points": points})
        send_cards(organiser, url, "6-2")
        organiser.tap("Start the final")
        expect(page.locator("a.table").first).to_contain_text("Final · Playing")
        type_card(organiser, "Final", "6-2")
        for number in (0, 1):
            organiser.request("PATCH", f"{rounds}/r{number}", {"board_points": [0, 20]})
        loser, winner = seats(semi)[0]
        expect(page.locator(".ruling [role=alert]")).to_contain_text(loser)
        organiser.tap("Erase those games and play them again")
        expect(page.locator(".notices")).to_contain_text(re.compile(f"Final is now [^.]*{winner}"))
        expect(page.locator("a.table").first).to_contain_text("Final · Playing")
        expect(page.locator(".ruling")).to_have_count(0)
