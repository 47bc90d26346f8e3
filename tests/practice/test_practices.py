"""Practices are kept, counted, merged and joined to their player's matches."""

import shutil
from pathlib import Path

import pytest

from tests.support.club_nights import Night
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import damage, execute, in_set, set_started
from tests.support.watched_matches import add_round, watched_round
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.practice.service import PracticeService
from vision_scorer.practice.store import DamagedPracticeError
from vision_scorer.system.data_folder import DATABASE_FILE

STORED = Path(__file__).parents[1] / "contract" / "stored" / "version-3" / "practice.sqlite3"


class Phone(Night):
    def __init__(self, folder):
        super().__init__(folder)
        self.practice = PracticeService(self.store, lambda name, data: self.heard.append((name, data["id"])))

    def shoot(self, script, practice_id="p", player="Ada", first=0):
        """`T` is a 20, and any other letter a miss. The shots' ids count on from `first`."""
        self.practice.start_practice({"id": practice_id, "player": player})
        for number, letter in enumerate(script, first):
            answer = self.practice.put_shot(practice_id, f"{number:02}", {"twenty": letter == "T"})
        return answer["practice"]

    def script(self, practice_id="p"):
        return "".join("-T"[shot["twenty"]] for shot in self.practice.get_practice(practice_id)["shots"])


@pytest.fixture
def phone(tmp_path):
    return Phone(tmp_path / "phone")


@pytest.fixture
def other(tmp_path):
    return Phone(tmp_path / "other")


@pytest.mark.parametrize(("script", "streak", "best"), [("-", 0, 0), ("TTT-T", 1, 3), ("T--TT", 2, 2)])
def test_it_counts_attempts_twenties_and_streaks(phone, script, streak, best):
    found = phone.shoot(script)
    assert found["twenties"] == {"count": script.count("T"), "of": len(script)}
    assert (found["streak"], found["best_streak"]) == (streak, best)
    assert phone.heard == [("practice", "p")] * (1 + len(script))


def test_a_retry_adds_nothing_and_does_not_undo_a_taking_back(phone):
    assert phone.shoot("T-T") == phone.shoot("T-T")
    phone.practice.take_back_shot("p", "01")
    assert phone.shoot("T-T")["streak"] == 2
    phone.practice.put_shot("p", "00", {"twenty": False})
    assert phone.script() == "-T"


def test_bad_requests_are_refused(phone):
    with pytest.raises(BadOptionError, match="one line"):
        phone.practice.start_practice({"player": "A\nda"})
    with pytest.raises(NotFoundError, match="no such practice"):
        phone.practice.put_shot("p", "1", {"twenty": True})
    assert phone.practice.list_practices()["practices"] == []


def test_two_copies_merge_with_no_shot_lost_or_doubled(phone, other):
    phone.shoot("T-T")
    assert other.restore(phone.back_up()).message == "Added 1 practice."
    phone.shoot("T", first=10)
    other.shoot("--", first=20)
    other.practice.take_back_shot("p", "01")
    backups = phone.back_up(), other.back_up()
    reports = [each.restore(backup) for each in (phone, other) for backup in backups]
    assert phone.script() == other.script() == "TTT--"
    assert reports[1].practices.updated == ["p"] and not any(report.conflicts for report in reports)


def test_a_shot_changed_on_both_copies_is_asked_about(phone, other):
    phone.shoot("T-")
    other.restore(phone.back_up())
    phone.practice.put_shot("p", "01", {"twenty": True})
    other.practice.take_back_shot("p", "01")
    (conflict,) = phone.restore(other.back_up()).conflicts
    assert conflict.text.startswith("Ada's practice") and conflict.choices == ("A 20", "Taken back")
    phone.settle(conflict, 1)
    assert phone.script() == "T"


def test_a_deleted_practice_is_offered_back(phone):
    phone.shoot("T-")
    backup = phone.back_up()
    phone.practice.delete_practice("p")
    report = phone.restore(backup)
    assert report.practices.deleted == ["p"] and phone.practice.list_practices()["practices"] == []
    phone.settle(report.conflicts[0], 1)
    assert phone.script() == "T-"


def test_a_damaged_practice_spoils_no_other_and_a_backup_mends_it(phone):
    phone.shoot("T-")
    phone.shoot("TT", "q")
    backup = phone.back_up()
    damage(phone.folder, "p", "shot:01")
    with pytest.raises(DamagedPracticeError):
        phone.shoot("T", first=2)
    listed, trend = phone.practice.list_practices(), phone.practice.practice_trend("Ada")
    assert [[each["id"] for each in listed[part]] for part in ("practices", "damaged")] == [["q"], ["p"]]
    assert (trend["practice"], trend["damaged"]) == ({"count": 2, "of": 2}, 1)
    assert phone.restore(backup).practices.updated == ["p"] and phone.script() == "T-"


def test_the_trend_joins_a_players_practices_and_matches_by_name_and_day(phone):
    phone.shoot("T--T")
    phone.shoot("T", "q", " ADA ")
    phone.shoot("---", "r", "Bo")
    earlier = "json_set(value, '$.taken', '2020-03-14T20:00:00+00:00')"
    execute(phone.folder, f"UPDATE records SET value = {earlier} WHERE {in_set('p')} AND key = 'shot:00'")
    match_id = phone.matches.start_match({"sides": ADA_AND_BO})["id"]
    add_round(phone.store, match_id, "one", watched_round("TTTTsx"))
    set_started(phone.folder, match_id, "2020-03-14T20:00:00+00:00")
    trend = phone.practice.practice_trend("ada")
    rates = [[tuple(day[part].values()) for part in ("practice", "matches")] for day in trend["days"]]
    assert rates == [[(1, 1), (2, 3)], [(2, 4), (0, 0)]]
    assert (trend["practice"], trend["matches"]) == ({"count": 3, "of": 5}, {"count": 2, "of": 3})


@pytest.mark.parametrize("as_backup", [False, True])
def test_a_stored_practice_opens_whole(tmp_path, as_backup):
    phone = Phone(tmp_path)
    phone.restore(STORED) if as_backup else shutil.copy(STORED, tmp_path / DATABASE_FILE)
    found = phone.practice.get_practice("p")
    assert (found["practice"]["player"], phone.script()) == ("Zoë", "TT-")
    assert found["shots"][-1] | {"taken": None} == {
        **{"id": "seen", "taken": None, "twenty": False, "rests_in": "board", "axes": "camera-0"},
        **{"rest_mm": (12.5, -40.0), "from_mm": (0.0, 304.8)},
    }
