"""`crokinole match add`: a batch's matches go into the database or an event, and count once."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.batch_inputs import STORED
from tests.support.fake_archive import Archive, doubt_at, measured, played
from vision_scorer.batch.club_matches import matches_to_add
from vision_scorer.cli.app import app
from vision_scorer.club import footage
from vision_scorer.club.footage_records import load_added
from vision_scorer.club.service import ClubService
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore

ROSTER = "file,colour,player\na.mp4,red,Ada\na.mp4,black,Bo\n"
TWO_ROUNDS = ("--format", "tournament", "--rounds", "2")
BO_WINS = [{"colour": "red", "total": 5, "twenties": 0}, {"colour": "black", "total": 45, "twenties": 2}]


def at(time_s, action, **fields):
    return {"action": action, "file": "weekend/a.mp4", "time_s": time_s, **fields}


def named(time_s, red, black):
    return at(time_s, "name", players={"red": [red], "black": [black]})


class Club:
    def __init__(self, folder):
        self.store = MatchStore(Path(folder).absolute())
        self.events, self.matches = ClubService(self.store), MatchService(self.store)

    def add(self, event=None, results="results", anyway=()):
        self.report = self.events.add_footage(matches_to_add(Path(results)), event, anyway)
        self.notes = " ".join(note for each in self.report["matches"] for note in each["notes"])
        return [each["outcome"] for each in self.report["matches"]]

    def standings(self, event=None):
        table = (
            self.events.get_event(event)["standings"] if event else self.matches.standings(all_nights=True)
        )
        return {
            row["name"]: (row["points"], row["twenties"])
            for row in table["rows" if event else "standings"]
            if row["played"]
        }

    def rounds(self):
        """Every round that counts anywhere, as each player's total."""
        return sorted(
            sorted(zip((team.name for team in stored.setup.teams), each.record.result.totals, strict=True))
            for stored in self.store.recent().matches
            for each in stored.played
        )

    def only_match(self):
        (stored,) = (each for each in self.store.recent().matches if each.played)
        return stored

    def retype(self, number, **points):
        stored = self.only_match()
        body = {"board_points": [points[team.name] for team in stored.setup.teams], "set_aside": [0, 0]}
        self.matches.edit_round(stored.id, stored.played[number].id, body)

    def event(self, *games, start=1):
        """An event of two-round games, each given as its tables' "Ada,Bo"."""
        self.events.create_event({"id": "cup", "name": "Cup", "rounds": 2})
        rows = [f"{number},{pair}" for number, game in enumerate(games, 1) for pair in game]
        self.events.import_sheet("cup", {"text": "\n".join(["Game,Player 1,Player 2", *rows])})
        for number in range(1, start + 1):
            self.events.set_game("cup", number, {"state": "playing"})

    def restore(self, other):
        return self.events.import_backup(other.store.database.path)


@pytest.fixture
def archive(monkeypatch, tmp_path):
    """Ada, in red, beats Bo in two rounds, with one 20."""
    archive = Archive(monkeypatch, tmp_path)
    archive.video("a.mp4", played(0, twenties={"red": 1}), played(60, red=35))
    archive.run(*TWO_ROUNDS, roster=ROSTER)
    return archive


@pytest.fixture
def four_rounds(archive):
    archive.video("a.mp4", *(played(60 * number, red=30 + 5 * number) for number in range(4)))
    archive.run(roster=ROSTER)
    return archive


@pytest.fixture
def clubs(archive):
    clubs = [Club("data"), Club("other")]
    yield clubs
    for each in clubs:
        each.store.database.close()


@pytest.fixture
def club(clubs):
    return clubs[0]


def test_the_command_stores_rounds_shots_and_the_date_once(archive, club):
    def run(*words):
        result = CliRunner().invoke(app, ["match", *words, "--data", "data"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    archive.video("a.mp4", measured(0, sank=[1], shots=16), measured(60, sank=[0, 1, 3], shots=16))
    archive.run(*TWO_ROUNDS, roster=ROSTER)
    assert "Ada v Bo: added as" in run("add", "results")
    assert json.loads(run("add", "results", "--json"))["message"] == "Already had 1 match."
    assert club.standings() == {"Ada": (4, 3), "Bo": (0, 1)}
    assert str(club.only_match().started) == "2025-06-07 09:30:00+00:00"
    run("export", "-o", "players.csv")
    assert Path("players.csv").read_bytes() == Path("results/players.csv").read_bytes()


def test_renamed_copied_or_rescored_footage_adds_nothing(archive, club):
    club.add()
    revision = club.only_match().revision
    os.renames("weekend/a.mp4", "moved/b.mp4")
    shutil.copy("moved/b.mp4", "moved/c.mp4")
    archive.folder, roster = "moved", "file,colour,player\nb,black,Bo\nb,red,Ada\nc,red,Ada\nc,black,Bo"
    archive.run("-o", "again", *TWO_ROUNDS, roster=roster)
    assert club.add(results="again") == ["unchanged", "left_out"] and "same footage" in club.notes
    assert club.only_match().revision == revision
    archive.misread = lambda video: (
        video | {"rounds": [r | {"start_s": r["start_s"] + 3} for r in video["rounds"]]}
    )
    archive.run("-o", "later", *TWO_ROUNDS, roster=roster)
    assert club.add(results="later")[0] == "updated" and len(club.rounds()) == 2


def test_corrections_follow_but_a_persons_changes_stand(archive, club):
    club.add()
    club.retype(0, Ada=15, Bo=15)
    sides = [{"colour": "red", "players": ["Ada Lee"]}, {"colour": "black", "players": ["Bo"]}]
    club.matches.edit_match(club.only_match().id, {"sides": sides})
    assert club.add() == ["unchanged"] and "Round 1 was changed in the database" in club.notes
    archive.correct(at(9, "correct", sides=BO_WINS), at(69, "correct", sides=BO_WINS), named(9, "Ada", "Bob"))
    assert club.add() == ["updated"] and club.add() == ["unchanged"]
    assert club.rounds() == [[("Ada Lee", 5), ("Bob", 45)], [("Ada Lee", 15), ("Bob", 15)]]
    archive.correct(named(9, "Bob", "Ada"))
    club.add()
    assert "names were changed in the database" in club.notes and set(club.standings()) == {"Ada Lee", "Bob"}


def test_results_without_the_corrections_do_not_undo_them(archive, club):
    archive.correct(at(9, "correct", sides=BO_WINS))
    club.add()
    archive.run("-o", "plain", *TWO_ROUNDS, roster=ROSTER)
    assert club.add(results="plain") == ["left_out"] and club.standings()["Bo"] == (2, 2)
    archive.correct()
    assert club.add() == ["updated"] and club.standings()["Bo"] == (0, 0)


def test_a_split_and_a_join_move_rounds_with_a_persons_changes(four_rounds, club):
    club.add()
    club.retype(3, Ada=0, Bo=15)
    club.matches.undo_round(club.only_match().id, club.only_match().played[2].id)
    whole = club.rounds()
    four_rounds.correct(at(130, "split"), named(130, "Cy", "Di"))
    assert club.add() == ["updated", "added"] and club.add() == ["unchanged"] * 2
    assert club.rounds() == [[("Ada", 30), ("Bo", 10)], [("Ada", 35), ("Bo", 10)], [("Cy", 0), ("Di", 15)]]
    four_rounds.correct()
    assert club.add() == ["updated"] and club.rounds() == whole and len(club.matches.ids()) == 1


def test_a_deleted_match_returns_only_when_asked_for(four_rounds, club):
    club.add()
    club.matches.delete_match(club.only_match().id)
    assert club.add() == ["left_out"] and "--anyway 'weekend/a.mp4'" in club.notes
    four_rounds.correct(at(130, "split"), named(130, "Cy", "Di"))
    assert club.add() == ["left_out"] * 2 and not club.matches.ids()
    assert club.add(anyway=("weekend/a.mp4",)) == ["added", "left_out"]
    with pytest.raises(BadOptionError, match="labelled 'Final'"):
        club.add(anyway=("Final",))


def test_a_doubt_is_stored_and_keeps_its_match_out_of_the_standings(archive, club):
    archive.video("a.mp4", played(0, twenties={"red": 1}, doubt=doubt_at(5)), played(60))
    archive.run(*TWO_ROUNDS, roster=ROSTER)
    assert club.add() == ["added"] and "doubt is open in 1 round" in club.notes and not club.standings()
    archive.correct(at(9, "accept"))
    assert club.add() == ["updated"] and club.standings()["Ada"] == (4, 1)


@pytest.mark.parametrize(
    ("second", "roster", "said"),
    [
        (played(60), "file,colour,player\na.mp4,red,Ada\n", "no name"),
        (played(60, complete=False), ROSTER, "not seen whole"),
        (played(60, totals={"blue": 10, "red": 30}), ROSTER, "look"),
    ],
)
def test_a_match_that_may_be_wrong_is_left_out(archive, club, second, roster, said):
    archive.video("a.mp4", played(0), second)
    archive.run(*TWO_ROUNDS, roster=roster)
    assert set(club.add()) == {"left_out"} and said in club.notes and not club.matches.ids()


def test_a_match_that_is_discarded_afterwards_is_taken_back_and_can_return(archive, club):
    club.add()
    archive.correct(at(9, "discard"), at(69, "discard"))
    assert club.add() == [] and "Took back 2 rounds" in club.report["message"] and not club.matches.ids()
    archive.correct()
    assert club.add() == ["added"]


def test_another_encoding_of_the_same_play_is_left_out(archive, club):
    club.add()
    archive.video("a.mp4", played(1, twenties={"red": 1}), played(61, red=35))
    archive.run(*TWO_ROUNDS, roster=ROSTER)
    assert club.add() == ["left_out"] and "same players" in club.notes


@pytest.mark.parametrize("pair", ["ADA,Bo", "Bo,ADA"])
def test_a_stored_match_moves_to_its_table_with_a_persons_changes(archive, club, pair):
    club.add()
    club.retype(1, Ada=0, Bo=15)
    club.event(["Cy,Di", pair])
    assert club.add("cup") == ["updated"] and club.add() == club.add("cup") == ["unchanged"]
    assert club.standings("cup") == {"ADA": (2, 1), "Bo": (2, 0)}
    assert not club.standings() and len(club.rounds()) == len(club.matches.ids()) == 2
    archive.correct(named(9, "Bo", "Ada"))
    assert club.add() == ["updated"] and club.standings("cup") == {"ADA": (2, 0), "Bo": (2, 1)}
    ada = next(each for each in club.events.list_people()["players"] if each["name"] == "ADA")
    club.events.rename_person(ada["id"], {"name": "Ada Lee"})
    assert club.add() == ["unchanged"] and "Ada Lee" in club.standings("cup")
    archive.correct(named(9, "Cy", "Di"))
    club.add()
    assert "names were changed" in club.notes


def test_a_match_that_is_renamed_changes_tables(archive, club):
    club.event(["Cy,Di", "Ada,Bo"])
    club.add("cup")
    archive.correct(named(9, "Di", "Cy"))
    assert club.add() == ["updated"] and club.standings("cup") == {"Di": (4, 1), "Cy": (0, 0)}
    archive.correct(named(9, "Di", "Eve"))
    assert club.add() == ["updated"] and "outside the event" in club.notes and not club.standings("cup")
    assert club.standings() == {"Di": (4, 1), "Eve": (0, 0)}


def test_games_are_started_in_turn_whatever_the_order_of_the_footage(four_rounds, club):
    club.event(["Cy,Di"], ["Ada,Bo"], start=0)
    four_rounds.correct(at(130, "split"), named(130, "Cy", "Eve"))
    assert club.add("cup") == ["left_out"] * 2 and "Start the games before it" in club.notes
    four_rounds.correct(at(130, "split"), named(130, "Cy", "Di"))
    assert club.add("cup") == ["added"] * 2 and club.events.get_event("cup")["state"] == "finished"


def test_a_round_that_one_copy_moved_while_another_added_it_counts_once(four_rounds, clubs):
    for each in clubs:
        each.add()
    four_rounds.correct(at(130, "split"), named(130, "Cy", "Di"))
    clubs[1].add()
    clubs[0].restore(clubs[1])
    assert clubs[0].rounds() == clubs[1].rounds()


def test_a_card_and_a_score_from_the_table_stand(archive, clubs):
    carded, scored = clubs
    carded.event(["Bo,Ada"], start=0)
    carded.events.import_sheet("cup", {"text": "Player 1,Player 2,Points 1,Points 2\nBo,Ada,3,1"})
    assert carded.add("cup") == ["added"] and carded.standings("cup")["Bo"] == (3, 0)
    assert "card of Bo v Ada is 3-1, 20s 0-0, and stands. The footage gives 0-4, 20s 0-1." in carded.notes
    scored.event(["Ada,Bo"])
    for round_id in ("one", "two"):
        scored.matches.add_round(scored.matches.ids()[0], {"id": round_id, "board_points": [5, 10]})
    scored.add("cup")
    assert "score of Ada v Bo is 0-4" in scored.notes and scored.add() == ["unchanged"]
    assert scored.rounds() == [[("Ada", 5), ("Bo", 10)]] * 2


def test_sides_that_meet_twice_need_a_card_or_a_schedule(archive, clubs):
    for each in clubs:
        each.event(["Ada,Bo"], ["Bo,Ada"], ["Ada,Bo"], start=2)
    by_card, by_schedule = clubs
    assert by_card.add("cup") == ["left_out"] and "games 1, 2 and 3" in by_card.notes
    by_card.events.put_card("cup", 2, 1, {"text": "0-4, 20s 0-1"})
    assert by_card.add("cup") == ["added"] and by_card.report["matches"][0]["game"] == 2
    batch = matches_to_add(Path("results"))
    batch = replace(batch, matches=(replace(batch.matches[0], event_id="cup", game=3),))
    assert by_schedule.events.add_footage(batch)["matches"][0]["game"] == 3
    assert by_schedule.standings("cup")["Ada"] == (4, 1)


@pytest.mark.parametrize("into", [0, 1])
@pytest.mark.parametrize("difference", ["none", "event", "split"])
def test_two_copies_that_each_added_it_merge_to_one(four_rounds, clubs, difference, into):
    clubs[0].add()
    if difference != "none":
        four_rounds.correct(at(130, "split"), named(130, "Cy", "Di"))
    if difference == "event":
        clubs[1].event(["Bo,Ada", "Cy,Di"])
    clubs[1].add("cup" if difference == "event" else None)
    expected = clubs[1].rounds()
    report = clubs[into].restore(clubs[1 - into])
    assert clubs[into].rounds() == expected and len(expected) == 4
    assert difference != "none" or not report["conflicts"]
    assert set(clubs[into].add()) == {"unchanged"}


def test_two_runs_at_once_or_a_failed_one_leave_it_whole(club, monkeypatch):
    batch = matches_to_add(Path("results"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(footage, "delete_emptied", lambda _: 1 / 0)
        club.add()
    twin = Club("data")
    with ThreadPoolExecutor() as pool:
        reports = pool.map(lambda each: each.events.add_footage(batch)["message"], (club, twin))
    twin.store.database.close()
    assert sorted(reports) == ["Added 1 match.", "Already had 1 match."] and len(club.rounds()) == 2


def test_stored_footage_is_restored_with_what_was_added(club):
    club.events.import_backup(STORED.parent / "version-3" / "with-footage.sqlite3")
    with club.store.database.transaction() as db:
        added = load_added(db).changed
    assert club.standings() == {"Ada": (2, 0), "Bo": (2, 0)}
    assert [each.is_edited(club.only_match().round(each.id)) for each in added] == [True, False]


def test_a_match_that_an_events_schedule_named_goes_to_its_game(archive, club):
    club.event(["Ada,Bo"], start=0)
    archive.run("--event", "cup", "--data", "data")
    assert club.add() == ["left_out"] and not club.matches.ids()
    archive.correct(named(9, "Bo", "Ada"))
    assert club.add() == ["added"] and club.standings("cup") == {"Bo": (4, 1), "Ada": (0, 0)}
