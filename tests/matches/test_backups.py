"""Backing up, and merging a backup with nothing lost and nothing doubled."""

import shutil
from dataclasses import asdict, replace
from itertools import count

import pytest

from tests.support.http_client import HttpClient
from tests.support.stored_matches import PICTURE, damage, import_backup, play, with_photo
from vision_scorer.club.service import ClubService
from vision_scorer.errors import ScorerError
from vision_scorer.matches import backups
from vision_scorer.matches.match import QUICK
from vision_scorer.matches.store import MatchStore
from vision_scorer.rules.formats import choose_format
from vision_scorer.server.app import create_app


@pytest.fixture
def phone(tmp_path):
    store = MatchStore(tmp_path / "phone")
    play(store, "m")
    return store


@pytest.fixture
def computer(tmp_path):
    return MatchStore(tmp_path / "computer")


@pytest.fixture
def back_up(tmp_path):
    numbers = count()

    def write(store):
        path = tmp_path / f"back up ?#% {next(numbers)}.sqlite3"
        backups.write_backup(store, path)
        return path

    return write


def merged(store, path):
    """The fields of the report that are not empty, but for its message."""
    report = asdict(import_backup(store, path))
    assert not any(ids for kind in ("events", "practices") for ids in report.pop(kind).values())
    return {name: value for name, value in report.items() if value and name != "message"}


def set_twenties(store, number, match_id="m", round_id="one"):
    store.change_round(
        match_id, round_id, lambda old: replace(old, record=old.record.with_set_aside(0, number))
    )


def twenties(store):
    return sorted(match.round("one").record.set_aside[0] for match in store.recent().matches)


def test_a_backup_imported_twice_adds_its_matches_and_pictures_once(phone, computer, back_up):
    play(computer, "own")
    backup = back_up(phone)
    content = backup.read_bytes()
    assert merged(computer, backup) == {"added": ["m"]}
    assert merged(computer, backup) == {"unchanged": ["m"]}
    assert sorted(computer.ids()) == ["m", "own"]
    assert computer.get("m") == phone.get("m")
    assert computer.picture("m", "one") == PICTURE.jpeg
    assert backup.read_bytes() == content


def test_a_newer_copy_replaces_an_older_and_never_the_reverse(phone, computer, back_up):
    older = back_up(phone)
    merged(computer, older)
    set_twenties(phone, 1)
    set_twenties(phone, 2)
    assert merged(computer, back_up(phone)) == {"updated": ["m"]}
    assert merged(computer, older) == {"unchanged": ["m"]}
    assert twenties(computer) == [2]
    set_twenties(computer, 3)
    assert merged(phone, back_up(computer)) == {"updated": ["m"]}


def settle(store, conflict, label):
    choice = next(number for number, each in enumerate(conflict["choices"]) if label in each)
    ClubService(store).settle_conflicts({"choices": {conflict["id"]: choice}})


def test_changes_to_different_records_both_survive(phone, computer, back_up):
    merged(computer, back_up(phone))
    set_twenties(computer, 1)
    phone.change_round("m", "one", lambda old: replace(old, record=old.record.with_set_aside(1, 2)))
    phone.change_setup("m", lambda setup: replace(setup, first=1))
    assert merged(computer, back_up(phone)) == merged(phone, back_up(computer)) == {"updated": ["m"]}
    for store in (phone, computer):
        assert (store.get("m").round("one").record.set_aside, store.get("m").setup.first) == ((1, 2), 1)


def test_two_values_of_one_record_are_shown_and_a_choice_settles_both_copies(phone, computer, back_up):
    merged(computer, back_up(phone))
    set_twenties(computer, 1)
    set_twenties(phone, 3)
    (conflict,) = merged(computer, back_up(phone))["conflicts"]
    assert conflict["text"].startswith("Ada v Bo") and "round 1 differs" in conflict["text"]
    assert conflict["choices"] == (
        "Ada 80 (red, 20s 3), Bo 10 (black, 20s 0)",
        "Ada 40 (red, 20s 1), Bo 10 (black, 20s 0)",
    )
    assert merged(phone, back_up(computer))["conflicts"] == [conflict]
    assert twenties(computer) == twenties(phone) == [3]
    settle(phone, conflict, "Ada 40")
    assert merged(computer, back_up(phone)) == {"updated": ["m"]} and twenties(computer) == [1]


def test_a_round_entered_on_both_copies_counts_once_or_is_asked_about(phone, computer, back_up):
    phone.create(replace(phone.get("m").setup, format=choose_format("tournament")), "long")
    merged(computer, back_up(phone))
    for store in (phone, computer):
        for round_id in (store.get("long").open_round.id, store.database.path.parent.name):
            store.change_round("long", round_id, lambda old: replace(with_photo(old), status="played"), True)
    (conflict,) = merged(computer, back_up(phone))["conflicts"]
    assert "round 2" in conflict["text"] and conflict["choices"][0].startswith("Both were played")
    assert len(computer.get("long").played) == 3
    settle(computer, conflict | {"choices": ("", "one")}, "one")
    assert [each.status for each in computer.get("long").rounds] == ["played", "played", "undone", "open"]


def test_a_deletion_is_neither_undone_nor_final_until_a_person_says_so(phone, computer, back_up):
    merged(computer, before := back_up(phone))
    phone.delete("m")
    for store, backup in ((computer, back_up(phone)), (phone, before)):
        report = merged(store, backup)
        assert (report["deleted"], store.ids(), store.results().matches) == (["m"], [], [])
    settle(computer, report["conflicts"][0], "Bring it back")
    assert computer.get("m").state.winner == 0 and computer.picture("m", "one") == PICTURE.jpeg
    assert merged(phone, back_up(computer)) == {"added": ["m"]}


def test_a_match_deleted_on_one_copy_and_changed_on_the_other_is_kept_whole(phone, computer, back_up):
    merged(computer, back_up(phone))
    phone.delete("m")
    set_twenties(computer, 2)
    (conflict,) = merged(phone, back_up(computer))["conflicts"]
    assert phone.get("m").played[0].record.result.totals == (60, 10)
    settle(phone, conflict, "Delete it")
    assert merged(computer, back_up(phone))["deleted"] == ["m"]


def test_a_deleted_match_can_be_brought_back_beside_a_new_one_with_its_id(phone, back_up):
    before = back_up(phone)
    phone.delete("m")
    play(phone, "m", "Cy", "Di")
    settle(phone, merged(phone, before)["conflicts"][0], "Bring it back")
    assert sorted(each.teams[0].name for each in phone.results().matches) == ["Ada", "Cy"]


def test_damage_on_either_side_costs_only_that_match(phone, computer, back_up, tmp_path):
    play(phone, "other")
    play(phone, "ahead")
    merged(computer, back_up(phone))
    set_twenties(computer, 1, "ahead")
    damage(tmp_path / "phone", "other")
    for match_id in ("m", "ahead"):
        damage(tmp_path / "computer", match_id, "one/result")
    assert merged(computer, back_up(phone)) == {
        "damaged": ["other"],
        "updated": ["m"],
        "second_copies": ["ahead"],
    }
    assert merged(computer, back_up(phone)) == {"damaged": ["other"], "unchanged": ["m", "ahead"]}
    assert (len(computer.recent().matches), len(computer.recent().damaged)) == (3, 1)


def test_quick_scores_merge_as_rounds_do(phone, computer, back_up):
    phone.change_round(QUICK, "q", with_photo, create=True)
    assert merged(computer, as_read := back_up(phone))["quick_scores_added"] == 1
    assert computer.picture(QUICK, "q") == PICTURE.jpeg
    set_twenties(computer, 1, QUICK, "q")
    assert merged(computer, as_read) == {"unchanged": ["m"]}
    set_twenties(phone, 2, QUICK, "q")
    assert len(merged(computer, back_up(phone))["conflicts"]) == 1
    assert [each.record.set_aside[0] for each in computer.quick_scores(9).matches[0].rounds] == [2]


def test_a_data_folders_own_database_is_read_with_its_log(phone, computer, tmp_path):
    copy = shutil.copytree(tmp_path / "phone", tmp_path / "copy")
    assert (copy / "matches.sqlite3-wal").stat().st_size
    assert merged(computer, copy / "matches.sqlite3") == {"added": ["m"]}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: b"", "not a crokinole backup"),
        (lambda content: b'{"format": "crokinole-matches"}' * 99, "not a crokinole backup"),
        (lambda content: content[:68] + b"ELSE" + content[72:], "not a crokinole backup"),
        (lambda content: content[:63] + b"\x04" + content[64:], "newer version"),
        (lambda content: content[: len(content) // 2], "cut short or damaged"),
        (lambda content: content[:4096] + b"\xff" * 4096 + content[8192:], "cut short or damaged"),
        (lambda content: content.replace(b" screen TEXT", b" scream TEXT"), "cut short or damaged"),
    ],
)
def test_a_file_that_is_no_whole_backup_changes_nothing(phone, computer, back_up, spoil, words):
    path = back_up(phone)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ScorerError, match=words):
        import_backup(computer, path)
    assert not computer.database.path.exists()


def test_a_backup_goes_from_server_to_server_within_its_limit(phone, tmp_path, monkeypatch):
    download = HttpClient(create_app(data=tmp_path / "phone")).ask("GET", "/v1/matches/backup")
    assert download.headers["content-disposition"].endswith('.sqlite3"')
    other = HttpClient(create_app(data=tmp_path / "computer"))
    assert other.json("POST", "/v1/matches/import", content=download.content)["added"] == ["m"]
    assert other.ask("GET", "/v1/matches/m/rounds/one/picture").content == PICTURE.jpeg
    assert other.refusal("POST", "/v1/matches/import", content=b"text") == (422, "unreadable")
    monkeypatch.setattr(backups, "MAX_BACKUP_BYTES", len(download.content) - 1)
    assert other.refusal("POST", "/v1/matches/import", content=download.content) == (413, "too_large")
