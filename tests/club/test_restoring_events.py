"""A backup's events and people are merged with nothing lost and nothing doubled."""

import pytest

from tests.support.club_nights import NAMES, Night, column, seated, seating
from tests.support.stored_matches import damage, execute


@pytest.fixture
def computer(tmp_path):
    return Night(tmp_path / "computer")


def restore(source, target):
    """What became of the events, without the empty lists."""
    report = target.restore(source.back_up())
    return {outcome: len(ids) for outcome, ids in vars(report.events).items() if ids}


def test_an_event_is_added_brought_up_to_date_and_never_put_back(night, computer, tmp_path):
    night.create(5)
    night.start()
    night.type_rounds(1, 1, [0, 1])
    assert restore(night, computer) == {"added": 1} and computer.event == night.event
    assert night.id in computer.heard
    older = Night(tmp_path / "older")
    restore(night, older)
    night.type_rounds(1, 1, [0, 0])
    night.card(1, 2, "4-4")
    assert restore(night, computer) == {"updated": 1} and computer.event == night.event
    assert restore(night, computer) == restore(older, computer) == {"unchanged": 1}
    assert computer.event == night.event and computer.club.list_people() == night.club.list_people()
    assert len(computer.store.ids()) == 2 and computer.store.results().matches == []


def test_people_are_matched_by_name_and_a_later_name_wins_without_a_second_copy(night, computer):
    earlier = Night(computer.folder, "earlier")
    earlier.now_s -= 1
    earlier.create(["ADA", "Zed"])
    earlier.play()
    night.create(2)
    night.play()
    restore(night, computer)
    night.now_s += 1
    night.club.rename_person(night.person("Bo"), {"name": "Bob"})
    night.card(1, 1, "4-4")
    assert restore(night, computer) == {"updated": 1} and restore(night, computer) == {"unchanged": 1}
    totals = {row["name"]: row["total"] for row in computer.club.season()["standings"]}
    assert totals == {"ADA": 10, "Bob": 4, "Zed": 2}
    assert computer.matches.get_match(computer.table(1, 1)["match"])["event"] == night.id


def test_an_old_backup_does_not_undo_a_merge(night, computer):
    night.create(["Adda", "Bo"])
    Night(night.folder, "second").create(["Ada", "Bo"])
    restore(night, computer)
    computer.club.merge_person(computer.person("Adda"), {"into": computer.person("Ada")})
    night.play()
    assert restore(night, computer) == {"updated": 1, "unchanged": 1}
    assert column(computer.event, "points") == {"Ada": 6, "Bo": 2}
    assert len(computer.club.list_people()["players"]) == 2


def test_two_who_played_each_other_stay_two_although_they_are_one_here(night, computer):
    for event_id, name in (("a", "Ada"), ("b", "Bo")):
        Night(computer.folder, event_id).create([name])
    computer.club.merge_person(computer.person("Bo"), {"into": computer.person("Ada")})
    night.create(2)
    night.play()
    restore(night, computer)
    assert column(computer.event, "points") == {"Ada": 6, "Bo": 2}


def exchange(one, other):
    """Restore each to the other. Returns the conflicts, on which both then agree."""
    mine, theirs = one.back_up(), other.back_up()
    found = one.restore(theirs).conflicts
    assert other.restore(mine).conflicts == found
    assert one.event["standings"] == other.event["standings"] and seating_of(one) == seating_of(other)
    assert len(one.club.list_events()["events"]) == 1
    return found


def seating_of(night):
    return [seating(game) for game in night.event["games"]]


@pytest.fixture
def started(night, computer):
    night.create()
    night.start()
    restore(night, computer)


def test_cards_entered_on_two_copies_both_count_once(night, computer, started):
    night.card(1, 1, "8-0")
    computer.card(1, 2, "5-3")
    assert exchange(night, computer) == []
    assert sorted(row["total"] for row in night.club.season()["standings"]) == [0, 3, 5, 8]


def test_a_card_that_was_removed_stays_removed_and_hides_no_round(night, computer, started):
    night.card(1, 1, "8-0")
    restore(night, computer)
    night.club.delete_card(night.id, 1, 1)
    night.type_rounds(1, 1, [1] * 4)
    computer.card(1, 2, "4-4")
    assert exchange(night, computer) == []
    assert (night.table(1, 1)["result"]["source"], list(night.table(1, 1)["result"]["points"])) == (
        "match",
        [0, 8],
    )


def test_a_card_from_one_copy_undoes_no_new_name_on_the_other(night, computer, started):
    night.club.edit_event(night.id, {"name": "Winter Open"})
    night.club.rename_person(night.person("Bo"), {"name": "Bob"})
    computer.card(1, 1, "8-0")
    assert exchange(night, computer) == []
    assert night.event["name"] == computer.event["name"] == "Winter Open" and "Bob" in column(
        night.event, "points"
    )


def test_two_cards_for_one_table_are_shown_for_a_person_to_settle(night, computer, started):
    night.card(1, 1, "8-0")
    computer.card(1, 1, "0-8")
    (conflict,) = exchange(night, computer)
    assert "the card of" in conflict.text and conflict.choices == ("0-8, 20s 0-0", "8-0, 20s 0-0")
    computer.settle(conflict, 1)
    assert exchange(night, computer) == [] and list(night.table(1, 1)["result"]["points"]) == [8, 0]


def test_a_game_started_and_a_player_checked_in_on_both_are_there_once(night, computer, started):
    for copy, table in ((night, 1), (computer, 2)):
        copy.club.check_in(copy.id, {"names": ["Ed"]})
        copy.start(2)
        copy.type_rounds(2, table, [0] * 4)
    assert exchange(night, computer) == []
    assert len(night.store.ids()) == 4 and len(night.event["players"]) == 5
    assert all(list(night.table(2, table)["result"]["points"]) == [8, 0] for table in (1, 2))


def test_the_games_to_come_are_drawn_for_those_checked_in_on_either_copy(night, computer, started):
    night.club.check_in(night.id, {"names": ["Ed"]})
    computer.club.check_in(night.id, {"names": ["Flo"]})
    assert exchange(night, computer) == [] and seated(night.event["games"][1]) == set(NAMES[:6])


def test_a_card_keeps_its_game_from_being_taken_back_unasked(night, computer, started):
    night.take_back(1)
    computer.card(1, 1, "8-0")
    (conflict,) = exchange(night, computer)
    assert conflict.choices[1] == "Not started" and list(night.table(1, 1)["result"]["points"]) == [8, 0]


def test_two_events_that_were_given_one_id_stay_two(night, computer):
    night.create()
    computer.create(["Yan", "Zed"])
    assert restore(night, computer) == {"added": 1} and restore(night, computer) == {"unchanged": 1}
    assert restore(computer, night) == {"added": 1, "unchanged": 1}


def test_a_deleted_event_is_offered_with_its_matches(night):
    night.create()
    night.start()
    night.type_rounds(1, 1, [0] * 4)
    before, backup = night.event["standings"], night.back_up()
    night.club.delete_event(night.id, "delete")
    (conflict,) = night.restore(backup).conflicts
    assert conflict.was_deleted and night.club.list_events()["events"] == night.store.ids() == []
    night.settle(conflict, 1)
    assert (
        night.event["standings"] == before
        and len(night.store.ids()) == 2
        and not night.store.results().matches
    )


def test_a_backup_repairs_a_damaged_match_and_a_damaged_event(night, computer, started):
    ids = [night.type_rounds(1, table, [0] * 4) for table in (1, 2)]
    restore(night, computer)
    damage(computer.folder, ids[1])
    restore(night, computer)
    assert computer.event["standings"] == night.event["standings"] and computer.store.results().matches == []
    damage(computer.folder, night.id)
    assert restore(computer, night) == {"damaged": 1} and restore(night, computer) == {"updated": 1}
    assert computer.event["standings"] == night.event["standings"]


def test_a_backup_holds_no_access_code(night, started):
    code = night.club.codes(night.id).room
    assert code.encode() not in night.back_up().read_bytes()


@pytest.mark.parametrize(
    "statement",
    [
        """UPDATE record_sets SET seen = '{"device": "one"}' WHERE kind = 'event'""",
        "UPDATE records SET changed = x'00' WHERE key = 'date'",
        "UPDATE records SET key = 'deleted', value = '5' WHERE key = 'setting:seed'",
    ],
)
def test_an_event_whose_stamps_are_damaged_is_left_out(statement, night, computer):
    night.create()
    execute(night.folder, statement)
    assert restore(night, computer) == {"damaged": 1}


def test_two_play_offs_are_told_apart_in_words(night, computer):
    night.create()
    night.play()
    restore(night, computer)
    night.club.start_playoff(night.id, {"size": 2})
    computer.club.start_playoff(night.id, {"size": 4})
    (conflict,) = exchange(night, computer)
    assert conflict.choices == ("The top 4, with a game for third place", "The top 2")
