"""A card's screen names the winner back and keeps the 20s, and time asks before it records 0-0."""

from playwright.sync_api import expect

DASH = "\N{EN DASH}"


def test_a_card_is_read_back_with_the_tables_twenties_and_they_can_be_corrected_alone(backend):
    with backend.open() as phone:
        event = "v1/club/events/night"
        phone.request("POST", "v1/club/events", {"id": "night", "names": ["Ada", "Bo"]})
        (table,) = phone.request("PUT", f"{event}/games/1", {"state": "playing"})["games"][0]["tables"]
        first, second = (side["name"] for side in table["sides"])

        def result():
            return phone.request("GET", event)["games"][0]["tables"][0]["result"]

        phone.request("PUT", f"{event}/clock", {"state": "running", "remaining_s": 0})
        phone.go("#/table/night/1")
        phone.tap("Time is up: end the match")
        phone.shows(".decision h2", "No round has been played")
        assert result() is None

        scored = {"id": "one", "board_points": [10, 5], "set_aside": [2, 1]}
        phone.request("POST", f"v1/matches/{table['match']}/rounds", scored)
        phone.go("#/table/night/1/card/1")
        phone.page.reload()
        phone.page.get_by_label("Type the whole card").fill("3-5")
        asked = []
        phone.page.on(
            "dialog", lambda box: (asked.append(box.message), box.accept() if asked[1:] else box.dismiss())
        )
        with phone.page.expect_event("dialog"):
            phone.tap("Save")
        assert result() is None
        phone.tap("Save")
        phone.shows(".winner h2", f"{second} wins")
        assert asked == [f"{second} wins.\n{first}: 3, 20s 2\n{second}: 5, 20s 1\nSave this card?"] * 2

        phone.tap("Correct the card")
        phone.tap(f"One more 20 for {second}")
        phone.tap("Save the 20s")
        expect(phone.page.get_by_text(f"3{DASH}5, 20s 2{DASH}2")).to_be_visible()
        phone.go("#/")
        expect(phone.page.get_by_text(f"{second} wins, by its card")).to_be_visible()
        expect(phone.page.locator("a.in-play")).to_have_count(0)


def test_correcting_a_semi_final_asks_about_a_final_that_has_been_played(backend):
    with backend.open() as phone:
        event = "v1/club/events/cup"
        phone.request("POST", "v1/club/events", {"id": "cup", "names": ["Ada", "Bo", "Cy", "Di"]})
        for game, cards in enumerate((["8-0", "6-2"], ["6-2", "6-2"], ["6-2"]), 1):
            if game == 2:
                phone.request("POST", f"{event}/playoff", {"size": 4, "third": False})
            played = phone.request("PUT", f"{event}/games/{game}", {"state": "playing"})
            for table, text in enumerate(cards, 1):
                phone.request("PUT", f"{event}/games/{game}/tables/{table}/card", {"text": text})
        winner = played["games"][1]["tables"][0]["sides"][1]
        phone.page.on("dialog", lambda box: box.accept())
        phone.go("#/club/cup/result/2/1")
        phone.tap(f"2{DASH}6")
        phone.tap("Save, and draw them again")
        expect(phone.page.get_by_label("Type the whole card")).to_have_count(0)
        (final,) = phone.request("GET", event)["games"][2]["tables"]
        assert winner in final["sides"] and final["result"] is None
