"""An event and a season as CSV, and as pages to print or publish."""

import csv
import html
import re

import pytest

from vision_scorer.club.exports import EVENT_FORMATS, SEASON_FORMATS
from vision_scorer.club.service import ClubService
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.store import MatchStore

NAMES = ["=1+1", "<i>Bo</i>", "Cy", "Di", "Zoë"]
TITLE = "</title><i>Night"


@pytest.fixture
def club(tmp_path):
    return ClubService(MatchStore(tmp_path))


def first_game_played(club, event_id="night", points=(5, 3), **fields):
    """One table's card is in. Returns the two names at it, and the event."""
    settings = {"id": event_id, "name": TITLE, "date": "2027-03-25", "games": 3, "seed": 1, "names": NAMES}
    club.create_event(settings | fields)
    club.set_game(event_id, 1, {"state": "playing"})
    event = club.put_card(event_id, 1, 1, {"points": points, "twenties": [7, 4]})
    return [side["name"] for side in event["games"][0]["tables"][0]["sides"]], event


def csv_rows(file):
    assert file.media_type == "text/csv"
    rows = list(csv.DictReader(file.content.decode("utf-8-sig").splitlines()))
    assert {row["version"] for row in rows} == {"1"}
    return [row | {"name": row["name"].removeprefix("'")} for row in rows]


def text_of(file):
    """The words of a page's body, with one space between them."""
    body = re.sub(r"</?(bdi|b|span)>", "", file.content.decode().partition("<body>")[2])
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def test_the_csv_files_hold_the_standings_the_results_and_every_seat(club):
    (winner, loser), event = first_game_played(club)
    top = csv_rows(club.export_event("night", "standings"))[0]
    wanted = {"name": winner, "date": "2027-03-25", "points": "5", "twenties": "7", "ahead_on": "points"}
    assert top.items() >= (wanted | {"order": "points head_to_head twenties"}).items()
    results = csv_rows(club.export_event("night", "results"))
    assert [(row["name"], row["points"], row["twenties"], row["result"]) for row in results] == [
        (winner, "5", "7", "win"),
        (loser, "3", "4", "loss"),
    ]
    seats = csv_rows(club.export_event("night", "schedule"))
    assert sorted((row["game"], row["name"]) for row in seats) == sorted((g, n) for g in "123" for n in NAMES)
    assert [(row["table"], row["starts"]) for row in seats[:2]] == [("1", "1"), ("1", "0")]
    assert [row["name"] for row in seats if row["rests"] == "1"] == [
        g["resting"][0]["name"] for g in event["games"]
    ]


def test_the_page_gives_the_tie_breaks_the_pools_and_the_play_off(club):
    (winner, loser), _ = first_game_played(club, pairing="round-robin", pools=2, tables=1, rest_pay="drawn")
    club.start_playoff("night", {"size": 2, "third": False, "tie_breaks": [{"by": "lot"}]})
    club.set_game("night", 2, {"state": "playing"})
    final = club.put_card("night", 2, 1, {"points": [2, 6], "twenties": [0, 1]})["games"][1]["tables"][0]
    first, second = (side["name"] for side in final["sides"])
    text = text_of(club.export_event("night", "page"))
    assert "Ranked by points, then head to head, then 20s. A rest pays a drawn game: 4 points." in text
    assert "Pool 2" in text and f"1 {winner} 1 1 0 0 0 5 5.00 7" in text
    assert f"1 {winner} 5\N{EN DASH}3 {loser} 7\N{EN DASH}4" in text
    assert f"Place Name 1 {second} 2 {first}" in text


@pytest.mark.parametrize(("pairing", "named_count"), [("rotating", 5), ("swiss", 1)])
def test_there_is_a_card_for_each_result_still_owed_and_spare_ones_fill_the_sheet(club, pairing, named_count):
    first_game_played(club, pairing=pairing)
    text = text_of(club.export_event("night", "cards"))
    assert re.findall(r"Game (\d), table (\d)", text) == [
        tuple(pair) for pair in ("12", "21", "22", "31", "32")
    ]
    assert (text.count("starts"), text.count("Game ____")) == (named_count, 11)


def test_the_schedule_gives_each_player_their_tables(club):
    _, event = first_game_played(club, play="partners", games=1)
    game, text = event["games"][0], text_of(club.export_event("night", "schedule-page"))
    starters, others = (side["players"] for side in game["tables"][0]["sides"])
    for people, seat in ((starters, "1*"), (others, "1"), (game["resting"], "rest")):
        assert all(
            f"{person['name']} {seat} " in f"{text.partition('find your table')[2]} " for person in people
        )
    assert csv_rows(club.export_event("night", "schedule"))[0]["partner"].endswith(starters[1]["name"])


def test_a_season_marks_the_scores_that_do_not_count(club):
    (winner, _), _ = first_game_played(club, names=NAMES[2:4])
    first_game_played(club, "later", points=(8, 0), date="2027-04-01", names=NAMES[2:4])
    rows = csv_rows(club.export_season("csv", best=1))
    assert sorted((row["score"], row["counts"]) for row in rows if row["date"] == "2027-04-01") == [
        ("0", "0"),
        ("8", "1"),
    ]
    page = club.export_season("page", since="1 March 2027", best=1)
    assert page.name == "crokinole-season-from-2027-03-01.html"
    assert f"1 {winner} 8 2 (5) 8" in text_of(page)


def test_names_stay_text_in_every_file(club):
    first_game_played(club)
    club.put_card("night", 1, 2, {"points": [4, 4]})
    files = [
        *(club.export_event("night", each) for each in EVENT_FORMATS),
        *map(club.export_season, SEASON_FORMATS),
    ]
    for file in files:
        text = file.content.decode()
        if file.media_type == "text/html":
            assert "&lt;i&gt;Night" in text and "<i>" not in text
        else:
            assert ",'=1+1" in text and ",=" not in text


def test_an_empty_event_exports_and_an_unknown_format_is_refused(club):
    club.create_event({"id": "empty"})
    assert all(club.export_event("empty", format).content for format in EVENT_FORMATS)
    assert "Events: 0." in text_of(club.export_season("page"))
    with pytest.raises(BadOptionError, match="standings, results, schedule, page"):
        club.export_event("empty", "xls")
