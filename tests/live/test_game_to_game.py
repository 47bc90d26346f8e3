"""A watched game's result, and the round in play when the draw moves on."""

import pytest

from tests.support.scripted_table import SHOTS, WON
from vision_scorer.club.camera_tables import TablePlace


def test_a_doubt_in_an_earlier_round_holds_the_result_and_warming_up_does_not_count(game):
    game.play()
    game.play(drop_out_s=2)
    for _ in range(3):  # the last is after the game
        game.play()
    assert game.result is None
    game.answer(1)
    game.play()
    assert (game.result["source"], game.result["points"]) == ("match", [8, 0])


def test_a_card_stands_whatever_the_camera_goes_on_to_see(game):
    game.play()
    game.night.card(1, 1, "3-5, 20s 1-2")
    card = game.result
    for _ in range(3):
        game.play()
    assert game.result == card and (card["source"], card["points"]) == ("card", [3, 5])


@pytest.mark.parametrize(("shots", "last"), [(SHOTS, WON), (SHOTS - 2, None)])
@pytest.mark.parametrize("by_time", [False, True])
def test_the_next_game_or_time_ends_the_round_in_play(game, by_time, shots, last):
    old = game.id
    game.play()
    game.shoot("black", "red", shots=shots)
    if by_time:
        game.edit(ending={"kind": "time"})
        assert game.result is None
        game.session.read_match()
        assert bool(game.result) == bool(last)
    else:
        game.next_game(is_clear=False)
        game.play(shots=2)  # among the discs that were left
        assert game.rounds() == []
    assert game.rounds(old) == [WON, last]


def test_a_round_that_was_left_open_by_a_restart_asks_once_the_draw_has_moved_on(game):
    old = game.id
    game.play()
    game.shoot()
    game.restart(left=old)
    game.next_game()
    assert game.rounds(old) == [WON, None] and game.rounds() == []


def test_a_camera_that_leaves_its_table_leaves_the_round_in_play(game):
    game.shoot()
    game.follower.follow(TablePlace("night", 2, None), game.id)
    assert game.rounds() == [] and game.match["open_round"]["reading"]


def test_a_game_whose_start_is_taken_back_is_watched_afresh_when_it_starts_again(game):
    game.night.club.set_game("night", 1, {"state": "planned"})
    game.follower.follow(TablePlace("night", 1, None), game.id)
    assert game.session.status().state == "setup"
    game.next_game()
    game.play()
    assert game.rounds() == [WON]
