"""The statistics of stored matches: what each kind of round feeds, and how they follow corrections."""

import csv
from contextlib import closing
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import damage, set_started
from tests.support.watched_matches import add_round, watched_round
from vision_scorer.matches import statistics_documents
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.results import ScoreWarning, Shot

# Ada sinks two open 20s and takes a disc out. Bo misses an open 20, fouls, and sinks one against her disc.
SCRIPT = "TsxfTT"
DOUBTED = "DsxfTT"


class Club:
    def __init__(self, store):
        self.store, self.service = store, MatchService(store, None)

    def start(self, sides=ADA_AND_BO, **fields):
        self.id = self.service.start_match({"format": "tournament", "sides": sides} | fields)["id"]

    def watch(self, round_id, script=SCRIPT, **options):
        add_round(self.store, self.id, round_id, watched_round(script, **options))

    def type(self, round_id, **fields):
        self.service.add_round(self.id, {"id": round_id} | fields)

    def edit(self, round_id, **fields):
        self.service.edit_round(self.id, round_id, fields)

    @property
    def statistics(self):
        return self.service.match_statistics(self.id)

    def rates(self, name):
        return rates(self.statistics, name)

    def csv(self, kind, **query):
        file = self.service.export_matches(kind, **query)
        assert (file.name.endswith(f"-{kind}.csv"), file.media_type) == (True, "text/csv")
        return list(csv.DictReader(file.content.decode("utf-8-sig").splitlines()))


def rates(document, name):
    return {row["name"]: (row[name]["count"], row[name]["of"]) for row in document["players"]}


@pytest.fixture
def club(tmp_path):
    store = MatchStore(tmp_path)
    with closing(store.database):
        club = Club(store)
        club.start()
        yield club


def test_a_watched_round_feeds_every_rate_and_gives_its_shots(club):
    club.watch("one")
    assert club.rates("open_twenties") == {"Ada": (2, 2), "Bo": (0, 1)}
    assert club.rates("other_twenties") == {"Ada": (0, 1), "Bo": (1, 2)}
    assert club.rates("take_outs") == {"Ada": (1, 1), "Bo": (0, 2)}
    assert club.rates("fouls") == {"Ada": (0, 3), "Bo": (1, 3)}
    assert club.rates("steals") == {"Ada": (1, 1), "Bo": (0, 0)}
    [played] = club.statistics["rounds"]
    assert played["players"] == club.statistics["players"]
    assert [shot["shooter"] for shot in played["shots"]] == ["Ada", "Bo"] * 3
    assert played["shots"][-1]["tallies"] == list(played["totals"]) == [55, 20]
    described = TypeAdapter(statistics_documents.MatchStatisticsJson)
    assert described.dump_python(described.validate_python(club.statistics)).keys() == club.statistics.keys()


def test_typed_and_photographed_rounds_feed_only_what_they_can(club):
    club.type("typed", board_points=[0, 10], set_aside=[8, 0])
    club.type("tied", winner="tie")
    add_round(club.store, club.id, "photo", fake_scores.score(twenties={"red": 0, "black": 1}))
    add_round(club.store, club.id, "no-twenties", fake_scores.score())
    assert club.rates("rounds_won") == {"Ada": (2, 4), "Bo": (1, 4)}
    assert club.rates("points_per_round") == {"Ada": (180, 2), "Bo": (40, 2)}
    assert club.rates("perfect_rounds") == {"Ada": (1, 2), "Bo": (0, 2)}
    assert club.rates("open_twenties") == {"Ada": (0, 0), "Bo": (0, 0)}


def test_shots_stored_without_measurements_give_only_fouls(club):
    reading = watched_round(SCRIPT)
    bare = tuple(Shot(shot.time_s, shot.player, shot.valid) for shot in reading.shots)
    add_round(club.store, club.id, "one", replace(reading, shots=bare))
    assert (club.rates("fouls")["Bo"], club.rates("open_twenties")["Ada"]) == ((1, 3), (0, 0))
    assert {shot["tallies"] for shot in club.statistics["rounds"][0]["shots"]} == {None}


@pytest.mark.parametrize(("choice", "open_twenties", "first_tallies"), [(0, (2, 2), 20), (1, (1, 2), 0)])
def test_a_doubtful_twenty_counts_once_it_is_answered(club, choice, open_twenties, first_tallies):
    club.watch("one", DOUBTED)
    assert (club.rates("open_twenties")["Ada"], club.rates("rounds_won")["Ada"]) == ((1, 1), (0, 0))
    [question] = club.service.get_round(club.id, "one")["round"]["questions"]
    club.edit("one", answer={"question": question["id"], "choice": choice})
    assert (club.rates("open_twenties")["Ada"], club.rates("rounds_won")["Ada"]) == (open_twenties, (1, 1))
    [played] = club.statistics["rounds"]
    assert played["shots"][0]["tallies"] == [first_tallies, 0]
    assert played["shots"][-1]["tallies"] == list(played["totals"])


def test_a_twenty_added_by_hand_leaves_that_sides_twenty_rates_unknown(club):
    club.watch("one")
    club.edit("one", set_aside=[None, 2])
    assert club.rates("open_twenties") == {"Ada": (2, 2), "Bo": (0, 0)}
    assert club.rates("points_per_round")["Bo"] == (40, 1)


def test_shots_follow_a_change_of_colours_and_a_side_keeps_its_name(club):
    club.start([{"colour": "red"}, {"colour": "black"}])
    club.watch("one")
    club.edit("one", colours=["black", "red"])
    assert club.rates("open_twenties") == {"Red": (0, 1), "Black": (2, 2)}
    assert club.statistics["rounds"][0]["shots"][0]["tallies"] == [0, 20]


def test_shots_of_a_colour_whose_side_is_a_guess_go_to_nobody_until_that_is_answered(club):
    club.watch("one", colours=("blue", "green"))
    assert [row["shots"] for row in club.statistics["players"]] == [0, 0]
    club.edit("one", answer={"question": "colour:blue", "choice": 1})
    assert club.rates("open_twenties") == {"Ada": (0, 1), "Bo": (2, 2)}


def test_undone_rounds_and_those_after_the_deciding_one_are_left_out(club):
    club.start(format="classic")
    club.type("first", board_points=[10, 0])
    club.watch("second")
    club.service.undo_round(club.id, "second")
    assert club.rates("fouls")["Bo"] == (0, 0)
    club.edit("second", status="played")
    assert club.rates("fouls")["Bo"] == (1, 3)
    club.edit("first", board_points=[100, 0])
    assert (club.rates("fouls")["Bo"], len(club.statistics["rounds"])) == ((0, 0), 1)


@pytest.mark.parametrize(("warnings", "hammer"), [((), 0), ([ScoreWarning("missed_play", "A gap.")], 1)])
def test_the_hammer_is_the_one_seen_or_else_the_matchs(club, warnings, hammer):
    club.watch("one", starter=1, warnings=warnings)
    assert club.statistics["rounds"][0]["hammer"] == hammer


@pytest.mark.parametrize(
    ("format", "points", "steals"),
    [("tournament", [10, 10], 1), ("classic", [10, 10], 0), ("three-individuals", [5, 10, 15], 0)],
)
def test_points_without_a_win_are_a_steal_only_where_rounds_pay_by_rank(club, format, points, steals):
    club.start([*ADA_AND_BO, {"colour": "blue"}][: len(points)], format=format)
    club.type("one", board_points=points)
    assert club.rates("steals")["Ada"] == (steals, 1)


def test_partners_are_credited_by_seat_even_when_typed_as_one_name(club):
    sides = [{"colour": "red", "players": ["Ada & Cy"]}, {"colour": "black", "players": ["Bo", "Di"]}]
    club.start(sides, format="doubles")
    club.watch("one", "TsxfTTTf", seats=4)
    assert club.statistics["side_of"] == {"Ada & Cy": 0, "Ada": 0, "Cy": 0, "Bo & Di": 1, "Bo": 1, "Di": 1}
    assert [club.rates("fouls")[name] for name in ("Bo & Di", "Bo", "Di")] == [(2, 4), (0, 2), (2, 2)]


def test_an_archive_joins_a_players_matches_and_names_a_damaged_one(club, tmp_path):
    club.watch("one")
    set_started(tmp_path, club.id, "2001-01-01T20:00:00.000000+00:00")
    oldest = club.id
    club.start([{"colour": "red", "players": ["ADA"]}, {"colour": "black", "players": ["=Cy"]}])
    club.watch("one")
    club.start()
    damage(tmp_path, club.id)

    assert rates(club.service.statistics(), "open_twenties") == {"ADA": (2, 2), "=Cy": (0, 1)}
    everything = club.service.statistics(all_nights=True, player=" ada ")
    assert rates(everything, "open_twenties") == {"Ada": (4, 4)}
    assert [each["id"] for each in everything["damaged"]] == [club.id]
    with pytest.raises(NotFoundError, match="Nobody called 'Bo'"):
        club.service.statistics(player="Bo")

    players = club.csv("players", all_nights=True)
    assert [(row["name"], row["shots"]) for row in players] == [("Ada", "6"), ("Bo", "3"), ("'=Cy", "3")]
    shots = club.csv("shots", all_nights=True)
    assert (len(shots), shots[0]["match"], len(club.csv("shots"))) == (12, oldest, 6)


def test_a_match_deleted_while_an_archive_is_read_is_skipped(club):
    first = club.id
    club.start()
    matches = club.store.each(None, damaged := [])
    assert next(matches).id == first
    club.service.delete_match(club.id)
    assert (list(matches), damaged) == ([], [])
