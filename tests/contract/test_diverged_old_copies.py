"""Two version 2 copies that went different ways before the upgrade lose nothing unasked when they meet."""

import shutil

import pytest

from tests.contract.test_database_versions import VERSION_2
from tests.support.club_nights import Night, column
from tests.support.stored_matches import execute
from vision_scorer.system.data_folder import DATABASE_FILE

PLAYED = "7fb62216-428f-4f6f-b94a-63bca6cb5623"  # at table 1 in game 1, which has no card
CY = "f7c9d09cdee0"


@pytest.fixture
def copies(tmp_path):
    folders = tmp_path / "here", tmp_path / "there"
    for folder in folders:
        folder.mkdir()
        shutil.copyfile(VERSION_2, folder / DATABASE_FILE)
    return folders


def change_event(folder, path, value):
    record = f"json_set(record, '{path}', json('{value}'), '$.changes[#]', '{folder.name}')"
    execute(folder, f"UPDATE events SET record = {record} WHERE id = 'night'")


def test_a_card_that_only_one_has_hides_no_rounds_unasked(copies):
    here, there = copies
    change_event(here, "$.started[0].tables[1].card.points", "[5, 3]")
    change_event(there, "$.started[0].tables[0].card", '{"points": [8, 0]}')
    (conflict,) = Night(here).restore(there / DATABASE_FILE).conflicts
    assert conflict.choices == ("8-0, 20s 0-0", "No card")


def test_a_game_that_each_started_with_matches_of_its_own_is_asked_about(copies):
    here, there = copies
    change_event(here, "$.started[0].tables[1].card.points", "[5, 3]")
    change_event(there, "$.started[0].tables[0].match_id", '"another"')
    (conflict,) = Night(here).restore(there / DATABASE_FILE).conflicts
    assert "game 1" in conflict.text
    assert sorted("Cy v Di (no score)" in choice for choice in conflict.choices) == [False, True]


def test_twenties_that_one_took_away_do_not_come_back_unasked(copies):
    here, there = copies
    for folder, twenties, year in ((there, "[2, 0]", 2030), (here, "[0, 0]", 2031)):
        sheet = f"json_set(sheet, '$.corrections.extra_twenties', json('{twenties}'))"
        execute(folder, f"UPDATE rounds SET sheet = {sheet} WHERE match_id = '{PLAYED}' AND id = 'r1'")
        execute(folder, f"UPDATE matches SET changed = '{year}-01-01' WHERE id = '{PLAYED}'")
    (conflict,) = Night(here).restore(there / DATABASE_FILE).conflicts
    assert ["20s 2" in choice for choice in conflict.choices] == [False, True]


def test_an_event_whose_players_were_given_other_ids_by_a_restore_is_the_same_event(copies):
    here, there = copies
    execute(there, f"UPDATE events SET record = replace(record, '{CY}', 'other')")
    record = f"json_set(record, '$.former_ids[#]', '{CY}')"
    execute(there, f"UPDATE people SET id = 'other', record = {record} WHERE id = '{CY}'")
    night = Night(here)
    before = column(night.event, "points")
    report = night.restore(there / DATABASE_FILE)
    assert report.events.damaged == report.conflicts == [] and column(night.event, "points") == before


def test_a_second_copy_that_was_kept_in_place_of_the_first_is_not_counted_beside_it(copies):
    here, there = copies
    record = "json_set(record, '$.name', 'Club night (second copy)')"
    execute(here, f"UPDATE events SET id = 'second', record = {record} WHERE id = 'night'")
    assert Night(here).restore(there / DATABASE_FILE).events.added == []
