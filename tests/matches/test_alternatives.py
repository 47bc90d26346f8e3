"""A watched round's alternatives as one question, and the replay and log that are stored with it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support import doubts
from tests.support.doubts import MISSED, doubtful_round
from tests.support.stored_matches import execute, import_backup
from vision_scorer.matches import backups
from vision_scorer.matches.errors import NotFoundError, StaleError
from vision_scorer.matches.questions import answer, must_wait, open_questions
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.formats import FORMATS
from vision_scorer.worker.store import BrowserStore

STORED = Path(__file__).parents[1] / "contract" / "stored" / "version-3" / "watched.sqlite3"
PLAY = "TsssT"  # red 55 with two 20s, and black 30 with none
RED_20, BLACK_20, NO_RED_20 = {"red": (20, 1)}, {"black": (20, 1)}, {"red": (-20, -1)}


def record_of(reading):
    return RoundRecord(("red", "black"), reading)


@pytest.mark.parametrize(
    ("changes", "text", "choices"),
    [
        ([NO_RED_20], "Did that go in?", {"Yes": (55, 30, 2, 0), "No": (35, 30, 1, 0)}),
        ([BLACK_20], "Did that go in?", {"Yes": (55, 50, 2, 1), "No": (55, 30, 2, 0)}),
        (
            [BLACK_20, RED_20],
            "Did a 20 go in?",
            {1: (55, 50, 2, 1), 0: (75, 30, 3, 0), "No": (55, 30, 2, 0)},
        ),
        ([{"red": (-10, 0)}], "Red 55 or 45?", {"55": (55, 30, 2, 0), "45": (45, 30, 2, 0)}),
        (
            [{"black": (5, 1)}, BLACK_20],
            "Black 30, 35 or 50?",
            {"30": (55, 30, 2, 0), "35": (55, 35, 2, 1), "50": (55, 50, 2, 1)},
        ),
        (
            [NO_RED_20 | BLACK_20],
            "Which score is right?",
            {"55\N{EN DASH}30": (55, 30, 2, 0), "35\N{EN DASH}50": (35, 50, 1, 1)},
        ),
    ],
)
def test_one_answer_gives_its_totals_and_twenties_and_settles_every_doubt(changes, text, choices):
    close = ScoreWarning("close_call", "", 0, (10, 15))
    record = record_of(doubtful_round(PLAY, *changes, warnings=(MISSED, close)))
    (question,) = open_questions(record)
    assert question.text == text
    given = {}
    for index, choice in enumerate(question.choices):
        answered = answer(record, question.id, index)
        assert (answered.result.totals, answered.result.twenties) == (choice.totals, choice.twenties)
        assert not open_questions(answered)
        given[choice.label or choice.side] = (*choice.totals, *choice.twenties)
    assert given == choices


def test_a_twenty_that_may_have_been_a_foul_is_not_asked_about_as_one_that_missed():
    reading = doubtful_round("ssTs", NO_RED_20)
    shots = tuple(replace(shot, valid=None) for shot in reading.shots)
    assert open_questions(record_of(replace(reading, shots=shots)))[0].text == "Does that 20 count?"


def test_twenties_added_by_hand_stay_and_an_answer_to_older_choices_is_not_applied():
    record = record_of(doubtful_round(PLAY, BLACK_20))
    (before,) = open_questions(record)
    record = record.with_set_aside(0, 3)
    assert answer(record, before.id, 0) == record
    answered = answer(record, open_questions(record)[0].id, 0)
    assert (answered.result.twenties, answered.is_typed) == ((3, 1), False)


def test_a_twenty_that_was_ruled_on_in_play_is_not_taken_off_twice():
    record = record_of(doubtful_round("TsDs", warnings=(replace(MISSED, time_s=3.0),)))
    record = answer(record, open_questions(record)[0].id, 1)
    finished = record.read_again(doubtful_round("TsDs", NO_RED_20, warnings=(replace(MISSED, time_s=3.0),)))
    assert (finished.result.twenties, open_questions(finished)[0].code) == ((1, 0), "missed_play")


def test_a_round_waits_only_if_it_matters_or_if_the_choices_may_not_be_all():
    calls = [ScoreWarning("close_call", "", disc, (10, 15)) for disc in (0, 1)]
    small, tournament = {"black": (-5, 0)}, FORMATS["tournament"]
    harmless = record_of(doubtful_round(PLAY, small, warnings=calls))
    assert open_questions(harmless)[0].text == "Black 30 or 25?" and not must_wait(harmless, tournament)
    assert must_wait(harmless, FORMATS["classic"])
    assert must_wait(record_of(doubtful_round(PLAY, BLACK_20, warnings=calls)), tournament)
    assert must_wait(record_of(doubtful_round(PLAY, small)), tournament)


def test_the_question_about_a_fragment_says_that_it_is_one():
    whole = doubtful_round(PLAY, BLACK_20)
    notes = [open_questions(record_of(each))[0].note for each in (whole, replace(whole, complete=False))]
    assert notes == [None, "Part of this round was not seen."]


def test_a_lone_line_call_is_still_asked_over_the_magnified_disc():
    close = ScoreWarning("close_call", "", 0, (10, 15))
    (question,) = open_questions(record_of(doubtful_round(PLAY, {"black": (-5, 0)}, warnings=[close])))
    assert question.code == "close_call" and question.xy_px


def test_play_goes_on_and_of_two_answers_the_first_counts_in_the_statistics(tmp_path):
    service = MatchService(store := MatchStore(tmp_path))
    unsure = doubtful_round("TsDs", NO_RED_20, warnings=())
    stored = doubts.record(store, "m", unsure, doubtful_round(PLAY, warnings=()))
    assert [(row["waiting"], row["paid"]) for row in service.get_match("m")["rounds"]] == [
        (True, (0, 0)),
        (False, (2, 0)),
    ]
    first = stored.played[0]

    def choose(choice, screen):
        reply = {"question": open_questions(first.record)[0].id, "choice": choice}
        body = {"answer": reply, "revision": stored.revision, "screen": screen, "edit_id": screen}
        return service.edit_round("m", first.id, body)["match"]

    assert choose(1, "one") == choose(1, "one")
    with pytest.raises(StaleError):
        choose(0, "two")
    assert (service.get_match("m")["points"], service.get_match("m")["twenties"]) == ((2, 2), (3, 0))
    ada = next(each for each in service.match_statistics("m")["players"] if each["name"] == "Ada")
    assert ada["open_twenties"]["count"] + ada["other_twenties"]["count"] == 3


def files_of(store):
    (played,) = store.get("m").played
    return played.replay, store.replay("m", played.id), store.log("m", played.id)


def file_count(store):
    with store.database.transaction() as db:
        return db.execute("SELECT count(*) FROM round_pictures").fetchone()[0]


def test_the_replay_and_log_are_backed_up_merged_and_deleted_with_their_round(tmp_path):
    phone, computer = MatchStore(tmp_path / "phone"), MatchStore(tmp_path / "computer")
    (played,) = doubts.record(phone, "m", doubtful_round(PLAY, BLACK_20)).played
    MatchService(phone).edit_round("m", played.id, {"board_points": [5, 5]})
    backups.write_backup(phone, tmp_path / "backup")
    import_backup(computer, tmp_path / "backup")
    assert files_of(computer) == files_of(phone) and file_count(computer) == 3
    computer.delete("m")
    assert file_count(computer) == 0


def test_a_stored_replay_and_log_open_and_damage_to_them_costs_no_score(tmp_path):
    import_backup(store := MatchStore(tmp_path), STORED)
    replay, jpeg, log = files_of(store)
    assert (replay.clips_s, replay.gaps_s) == (((20.2, 20.5, 20.8, 21.0, 27.0),), ((21.0, 27.0),))
    assert jpeg.startswith(b"\xff\xd8") and json.loads(log.splitlines()[-1])["reason"] == "frozen"
    execute(tmp_path, "UPDATE records SET value = '[1]' WHERE key GLOB '*/replay:*'")
    execute(tmp_path, "UPDATE round_pictures SET jpeg = substr(jpeg, 1, 40)")
    (played,) = store.get("m").played
    assert played.replay is None and open_questions(played.record)[0].text == "Did that go in?"
    with pytest.raises(NotFoundError, match="damaged"):
        store.log("m", played.id)


def test_a_browser_takes_the_pictures_out_and_keeps_the_log(tmp_path):
    store = BrowserStore(tmp_path, lambda _: None, lambda _: None)
    doubts.record(store, "m", doubtful_round(PLAY, BLACK_20))
    taken = dict(store.take_pictures())
    _, name, log = files_of(store)
    assert len(taken) == 2 and taken[name.decode()].startswith(b"\xff\xd8") and log.startswith(b"{")
