"""A card reads and writes only what it needs, and goes in while a backup is written or restored."""

from dataclasses import replace

from tests.support.club_nights import Night
from vision_scorer.club import loading
from vision_scorer.matches.operations import Caller
from vision_scorer.matches.records import Record, RecordSet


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
