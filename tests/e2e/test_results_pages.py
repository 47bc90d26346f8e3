"""Finding results on the phone page: every format to its end, the lists, the standings and the exports."""

import csv
import json

from playwright.sync_api import expect

from tests.support.http_client import ADA_AND_BO
from vision_scorer.rules.formats import CASUAL, FORMATS

ENDING_FORMATS = {name: format for name, format in FORMATS.items() if format != CASUAL}


def exported(phone, kind):
    with phone.page.expect_download() as download:
        phone.tap(f"Export {kind.upper()}")
    assert download.value.suggested_filename.endswith(".csv" if kind == "csv" else ".json")
    text = download.value.path().read_text(encoding="utf-8-sig")
    return list(csv.DictReader(text.splitlines())) if kind == "csv" else json.loads(text)


def test_every_format_is_played_to_its_end_and_exported(backend):
    with backend.open() as phone:
        page = phone.page
        for format in ENDING_FORMATS.values():
            phone.go("#/new")
            page.get_by_role("combobox", name="Format").select_option(format.name)
            if format.pays == "rank":  # so that two rounds end it
                length = page.get_by_role("spinbutton", name="Play to" if format.target else "Rounds")
                length.fill("4" if format.target else "2" if format.games == 1 else "1")
            phone.name_sides(f"Winner of {format.name}")
            phone.tap("Start the match")
            for played in (1, 2):
                phone.tap("Type it in")
                page.locator("input.total").first.fill("60")
                phone.tap("Add round")
                expect(page.locator(".history li")).to_have_count(played)
            phone.shows(".winner", f"Winner of {format.name} wins")

        page.get_by_text("Match options").click()
        assert len(exported(phone, "json")["matches"]) == 1
        expect(phone.control("Export CMN")).to_have_count(0)  # the last format has four sides
        phone.tap("Standings")
        for period in ("Tonight", "All nights"):
            phone.tap(period)
            expect(page.locator("tbody th", has_text="Winner of")).to_have_count(len(ENDING_FORMATS))
            assert {match["format"]["name"] for match in exported(phone, "json")["matches"]} >= set(
                ENDING_FORMATS
            )
        assert "Winner of playoff" in str(exported(phone, "csv"))
        left_out = exported(phone, "cmn")["left_out"]
        assert (
            len(left_out)
            >= sum(format.players not in ((1, 1), (2, 2)) for format in ENDING_FORMATS.values())
            > 0
        )


def test_typed_rounds_give_statistics_that_follow_a_correction(backend):
    with backend.open() as phone:
        match = phone.new_match(format="tournament", rounds=2)
        phone.add_rounds(match, [40, 10])
        phone.tap("Statistics")
        labels = ["Rounds won", "Hammer wins", "Steals", "Perfect rounds", "Points per round"]
        phone.shows(".records tbody th", *labels)
        phone.tap("Back")
        phone.add_rounds(match, [25, 30])
        won = ".records tr:has-text('Rounds won') b"
        phone.shows(won, "1 of 2", "1 of 2")
        last = phone.saved_match()["rounds"][-1]["id"]
        phone.request("PATCH", f"v1/matches/{match['id']}/rounds/{last}", {"board_points": [35, 30]})
        phone.shows(won, "2 of 2", "0 of 2")
        expect(phone.page.locator(".lead-chart figcaption")).to_contain_text("Ada leads by 4")
        with phone.page.expect_download() as download:
            phone.tap("Save players.csv")
        rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
        assert [(row["name"], row["rounds_won"]) for row in rows] == [("Ada", "2"), ("Bo", "0")]
        phone.request("DELETE", f"v1/matches/{match['id']}")


def test_every_earlier_match_and_quick_score_can_be_found(backend):
    with backend.open() as phone:
        page = phone.page
        oldest = [{"colour": "red", "players": ["Oldest"]}, ADA_AND_BO[1]]
        for sides in (oldest, *[ADA_AND_BO] * 20):
            phone.request("POST", "v1/matches", {"sides": sides})
        phone.tap("All matches")
        expect(page.locator(".list li")).to_have_count(20)
        phone.tap("Show older matches")
        page.get_by_role("link", name="Oldest v Bo").click()
        phone.shows(".score .side-label", "Oldest", "Bo")
        phone.tap("Back")
        phone.shows("h1", "Matches")
        phone.tap("Back")

        page.get_by_label("Colours on the board").select_option("3")
        phone.take_photo("Score the board", "standing.jpg")  # which has two colours
        phone.shows(".tallies .side-label", "Blue", "Natural", "Side 3")
        phone.tap("Name the sides")
        page.get_by_label("Side 3, name").fill("Cy")
        page.get_by_label("Side 3, colour").select_option("green")
        phone.tap("Save")
        phone.shows(".tallies .side-label", "Blue", "Natural", "Cy")
        expect(page.locator(".tallies .shape").last).to_have_attribute("data-colour", "green")
        phone.tap("Back")
        page.get_by_role("link", name="Blue v Natural v Cy").click()
        phone.shows(".total", 25, 45, 0)
        phone.go("#/quick")
        page.get_by_role("link", name="Blue v Natural v Cy").click()
        phone.tap("Back")
        phone.shows("h1", "Quick scores")
