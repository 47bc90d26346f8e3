"""A card reads and writes only what it needs, and goes in while a backup is written or restored."""

import sqlite3
from dataclasses import replace
from threading import Thread
from unittest.mock import Mock

import pytest

from tests.support.club_nights import Night
from tests.support.stored_matches import execute, in_set
from vision_scorer.club import documents, loading, restoring
from vision_scorer.matches.operations import Caller
from vision_scorer.matches.records import Connection, Record, RecordSet


def stored_and_remembered(night):
    with night.store.database.transaction() as db:
        return loading.event_of_records(RecordSet.load(db, "event", night.id)), loading.load_event(
            db, night.id
        )


def test_a_tables_card_reads_as_many_records_in_a_large_event_as_in_a_small_one(tmp_path, monkeypatch):
    counts, make = [], Record.__init__

    def counted(*values, **named):
        counts[-1] += 1
        make(*values, **named)

    for players in (4, 16):
        (night := Night(tmp_path / str(players))).create(players, games=3)
        night.play(1)
        night.start()
        phone = night.club.for_caller(Caller(is_organiser=False))
        counts.append(0)
        with monkeypatch.context() as patch:
            patch.setattr(Record, "__init__", counted)
            table = phone.put_card(night.id, 2, 1, {"text": "5-3", "replaces": None})
        assert table["current"]["result"]["points"] == [5, 3]
    assert 0 < counts[0] == counts[1]


def test_the_event_that_is_remembered_after_a_card_is_the_one_that_is_stored(tmp_path):
    (night := Night(tmp_path)).create(4, games=2)
    night.play(1)
    night.start()

    def card_and_name(write, event):
        return replace(event.with_table(1, replace(event.started[0].tables[1], card=None)), name="Open")

    for change in (
        lambda: night.card(2, 2, "5-3, 20s 1-2"),
        lambda: night.card(1, 1, "8-0"),
        lambda: night.club.delete_card(night.id, 2, 2),
        lambda: night.club._store.change(night.id, card_and_name),
    ):
        before, _ = stored_and_remembered(night)
        change()
        stored, remembered = stored_and_remembered(night)
        assert stored == remembered and stored.revision == before.revision + 1
    assert (stored.name, stored.started[0].tables[1].card) == ("Open", None)


@pytest.fixture
def laptop(tmp_path):
    """A game in play."""
    (night := Night(tmp_path / "laptop")).create(4, games=2)
    night.start()
    return night


@pytest.fixture
def backup(tmp_path):
    """Two events that were played elsewhere, by the laptop's players and two more."""
    for event_id in ("spring", "summer"):
        (night := Night(tmp_path / "phone", event_id)).create(6, games=1)
        night.start()
        night.type_rounds(1, 1, [0, 0, 0, 1])
    return night.back_up()


def after_each_write(night, monkeypatch, call):
    monkeypatch.setattr(night.club._store, "announce", lambda write: call())


def test_cards_go_in_all_through_a_restore_and_no_event_is_seen_in_part(laptop, backup, monkeypatch):
    table, seen = Night(laptop.folder), []  # as another process, which fails if it finds the file locked

    def enter_a_card_and_look():
        table.card(1, 1, f"5-3, 20s {len(seen) % 9}-0")
        seen.append(len(listed := table.club.list_events()["events"]))
        everyone = {each["name"] for each in table.club.list_people()["players"]}
        for event in (table.club.get_event(each["id"]) for each in listed):
            assert all(each["match"] for each in event["games"][0]["tables"])
            assert {each["name"] for each in event["players"]} <= everyone
        assert all(match.event_id for match in table.store.recent().matches)

    after_each_write(laptop, monkeypatch, enter_a_card_and_look)
    assert laptop.club.import_backup(backup)["events"]["added"] == ["spring", "summer"]
    assert set(seen) == {1, 2, 3}
    assert laptop.table(1, 1)["result"]["twenties"] == [(len(seen) - 1) % 9, 0]


@pytest.mark.parametrize("writes", [1, 2, 3, 5])
def test_a_restore_that_is_cut_short_is_finished_by_restoring_again(laptop, backup, monkeypatch, writes):
    announce = Mock(side_effect=[*[None] * (writes - 1), KeyboardInterrupt])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        after_each_write(laptop, patch, announce)
        laptop.club.import_backup(backup)
    assert laptop.restore(backup).conflicts == []
    events = {each["name"]: each["events"] for each in laptop.club.list_people()["players"]}
    assert events == {"Ada": 3, "Bo": 3, "Cy": 3, "Di": 3, "Ed": 2, "Flo": 2}
    assert len(laptop.store.ids()) == 8


def test_a_writer_that_waits_goes_in_between_two_writes_of_another(laptop):
    database, order = laptop.store.database, []

    def write(name):
        with database.transaction(write=True):
            order.append(name)

    with database.transaction(write=True):
        (card := Thread(target=write, args=("card",))).start()
        while card.is_alive() and not database._next_write_lock.locked():
            card.join(0.001)
    write("restore")
    card.join()
    assert order == ["card", "restore"]


def test_a_card_goes_in_while_a_backup_is_written(laptop, monkeypatch):
    def copy_in_steps(db, target):
        table = Night(laptop.folder)
        sqlite3.Connection.backup(db, target, pages=4, progress=lambda *_: table.card(1, 1, "5-3"))

    monkeypatch.setattr(Connection, "backup", copy_in_steps)
    path = laptop.back_up()
    assert laptop.table(1, 1)["result"]["points"] == [5, 3]
    assert Night(laptop.folder / "other").restore(path).events.added == ["night"]


@pytest.mark.parametrize("pairing", ["rotating", "swiss", "round-robin"])
def test_a_table_is_shown_what_the_whole_event_would_show_it(tmp_path, pairing):
    (night := Night(tmp_path)).create(4, games=3, pairing=pairing)

    def compare():
        with night.store.database.transaction() as db:
            whole = loading.load_progress(db, loading.load_event(db, night.id))
        for table in (1, 2, 3):
            expected = documents.table_document(whole, table, night.now_s, is_organiser=True)
            assert night.club.table_view(night.id, table) == expected

    for game in (1, 2, 3):
        if game == 2:
            night.club.set_stage(night.id, 2, {"pools": 1, "pairing": pairing, "cut_short": True})
        compare()
        night.start()
        compare()
        night.card(game, 1, "5-3")
        compare()
        night.type_rounds(game, 2, [0, 0, 0, 1])
    compare()


@pytest.mark.parametrize("setting", ["games", "tables", "pools"])
def test_an_event_too_large_to_draw_is_left_out_of_a_restore(laptop, tmp_path, setting):
    where = f"{in_set('night')} AND key = 'setting:{setting}'"
    execute(laptop.folder, f"UPDATE records SET value = json_object('{setting}', 1000000000) WHERE {where}")
    assert Night(tmp_path / "other").restore(laptop.back_up()).events.damaged == ["night"]


def test_a_large_events_matches_go_in_before_it_and_end_up_in_it(laptop, backup, monkeypatch):
    monkeypatch.setattr(restoring, "MATCHES_WITH_EVENT", 1)
    seen = []
    after_each_write(
        laptop, monkeypatch, lambda: seen.append((len(laptop.store.ids()), len(laptop.club.revisions())))
    )
    laptop.club.import_backup(backup)
    assert seen[:3] == [(6, 1), (7, 2), (8, 3)]
    assert all(match.event_id for match in laptop.store.recent().matches)
