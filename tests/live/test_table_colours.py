"""Who has which colour at an event's table."""

import pytest

from tests.support.club_nights import Night
from tests.support.scripted_table import LOST, SHOTS, WON
from vision_scorer.results import Alternative, ScoreWarning
from vision_scorer.tracking.observations import Gap


@pytest.mark.parametrize(
    ("colours", "totals"), [(("red", "black"), WON), (("black", "red"), LOST), (("blue", "green"), WON)]
)
def test_the_first_shot_tells_who_has_which_colour_and_the_tally_follows_it(game, colours, totals):
    game.shoot(*colours)
    assert list(game.session.status().totals) == totals and game.night.table(1, 1)["colours"] is None
    game.sweep()
    assert game.rounds() == [totals] and game.match["colours_from"] == "first_shot"
    assert game.night.table(1, 1)["colours"] == list(colours)


def start_late(table):
    table.pass_time(60)
    table.next_game()


def drop_out_first(table):
    table.next_game()
    table.drop_out(2)
    table.wait(5)


def hide_the_board(table):
    table.next_game()
    table.observe(Gap(table.time_s, table.time_s + 30, "no_board"))
    table.wait(30)


def discard_a_round(table):
    table.next_game()
    table.shoot()
    table.session.discard()


@pytest.mark.parametrize("begin", [start_late, drop_out_first, hide_the_board, discard_a_round])
def test_one_answer_settles_a_game_whose_first_shot_may_have_been_missed(table, begin):
    begin(table)
    table.play("red", "black")
    table.play("black", "red")
    assert table.rounds() == [None, None] and table.night.table(1, 1)["state"] == "waiting"
    assert (table.question(0)["code"], table.question(0)["text"]) == ("whose_colour", "Who is playing red?")
    table.answer(0, 1)
    table.pass_time(0)
    table.restart()
    table.follow()
    table.wait(4)
    table.play()
    assert table.rounds() == [LOST] * 3


def play_out(table):
    table.next_game()
    for _ in range(4):
        table.play()


def enter_a_card(table):
    table.next_game()
    table.night.card(table.game, 1, "6-2, 20s 3-0")
    table.session.read_match()


def wait_for_the_first_game(table):
    table.wait(4)


@pytest.mark.parametrize("before", [wait_for_the_first_game, play_out, enter_a_card])
@pytest.mark.parametrize("is_swept", [True, False])
def test_a_round_before_the_game_was_started_leaves_the_colours_to_be_asked(table, before, is_swept):
    before(table)
    table.shoot("red", "black")
    if is_swept:
        table.sweep()
    table.next_game()
    table.play("black", "red")
    assert table.rounds() == [None] and table.question(0)["code"] == "whose_colour"
    table.say("red", "black")
    assert table.rounds() == [WON]
    table.next_game()
    table.play()
    assert table.match["colours_from"] == "first_shot"


def test_a_few_shots_between_games_or_a_long_wait_leave_the_first_shot_to_tell(table):
    play_out(table)
    table.play(shots=SHOTS // 2)
    table.wait(60)
    table.next_game()
    table.play()
    assert table.rounds() == [WON]


@pytest.mark.parametrize(("paused_s", "colours_from"), [(5, "first_shot"), (60, "guess")])
def test_a_pause_before_the_start_that_could_hide_a_round_leaves_the_colours(table, paused_s, colours_from):
    play_out(table)
    table.session.pause()
    table.wait(paused_s)
    table.next_game()
    table.play()
    assert table.match["colours_from"] == colours_from


def test_a_first_round_that_is_short_or_follows_a_typed_one_tells_nothing(game):
    game.play(shots=SHOTS - 1)
    assert game.question(0)["code"] == "whose_colour"
    game.next_game()
    game.night.matches.add_round(game.id, {"id": "typed", "board_points": [5, 0]})
    game.play("black", "red")
    assert game.rounds() == [[5, 0], None]
    game.say("red", "black")  # as they were guessed
    assert game.rounds() == [[5, 0], WON]


def test_swapping_a_rounds_sides_answers_for_the_game(table):
    start_late(table)
    table.play()
    table.play()
    table.edit_round(1, colours=["black", "red"])
    assert table.rounds() == [LOST, LOST]


def test_a_persons_word_beats_the_first_shot(game):
    game.say("red", "black")
    game.play("black", "red")
    assert game.rounds() == [WON]


def test_other_colours_than_were_said_are_asked_about_once(game):
    game.say("red", "black")
    game.play("yellow", "white")
    game.play("yellow", "white")
    assert game.rounds() == [None, None]
    game.answer(1, int("yellow" in game.question(1)["text"]))
    game.play("yellow", "white")
    assert game.rounds() == [LOST] * 3


@pytest.mark.parametrize(
    "swap",
    [
        lambda game: game.say("black", "red", every_round=True),
        lambda game: game.say("black", "red"),
        lambda game: game.edit_round(0, colours=["black", "red"]),
        lambda game: game.edit(first=1),
    ],
)
def test_one_change_swaps_the_colours_of_a_game_that_the_wrong_player_started(game, swap):
    game.play()
    game.play("black", "red")
    game.shoot()
    swap(game)
    game.sweep()
    assert game.rounds() == [LOST] * 3


def test_a_swap_leaves_typed_points_with_the_player_and_a_chosen_score_with_the_colour(game):
    other = Alternative({"red": 35, "black": 10}, {"red": 0, "black": 0}, 1.0)
    game.play()
    game.edit_round(0, board_points=[15, 5])
    game.play("black", "red", warnings=(ScoreWarning("missed_play", "", time_s=1),), alternatives=(other,))
    game.answer(1, 1)
    game.say("black", "red", every_round=True)
    assert game.rounds() == [[15, 5], [10, 35]]
    game.say("red", "black", every_round=True)
    assert game.rounds() == [[15, 5], [35, 10]]


def test_undoing_the_round_that_told_makes_the_colours_a_guess_again(game):
    game.play()
    game.play("black", "red")
    game.edit_round(0, status="undone")
    assert game.rounds() == [None] and game.question(0)["code"] == "whose_colour"


def test_a_backup_carries_the_question_and_a_merge_its_answer(table, tmp_path):
    start_late(table)
    table.play()
    other = Night(tmp_path / "other")
    other.restore(table.night.back_up())
    assert other.table(1, 1)["state"] == "waiting"
    table.answer(0, 1)
    other.restore(table.night.back_up())
    assert other.table(1, 1)["running_points"] == [0, 2] and other.table(1, 1)["colours"] == ["black", "red"]
