"""Which drop-outs make a watched round ask."""

import pytest

from tests.support.http_client import ADA_AND_BO
from tests.support.scripted_table import WON
from vision_scorer.live.schemas import LiveCommand, Resume


def test_a_drop_out_in_a_round_just_before_it_or_over_its_sweep_asks(game):
    game.play()
    game.play(drop_out_s=1)
    game.drop_out(2)
    game.play()
    game.shoot()
    game.drop_out(3)
    game.sweep()
    assert game.rounds() == [WON, None, None, None]
    assert game.question(3)["text"].startswith("The camera dropped out for 3 s.")


def test_a_short_drop_out_between_whole_rounds_does_not_ask(game):
    game.play()
    game.drop_out(10)
    game.wait(4)
    game.play()
    assert game.rounds() == [WON, WON]


@pytest.mark.parametrize("is_restart", [False, True])
def test_a_drop_out_long_enough_for_a_round_asks_at_once(game, is_restart):
    game.play()
    if is_restart:
        game.pass_time(40)
        game.restart()
        game.follow()
    else:
        game.drop_out(40)
        game.show_board()
    assert game.rounds() == [None] and "a whole round may be missing" in game.question(0)["text"]
    game.wait(4)
    game.play()
    game.answer(0)
    assert game.rounds() == [WON, WON]


@pytest.mark.parametrize(("start", "totals"), [(LiveCommand, WON), (Resume, None)])
def test_a_plain_match_asks_about_a_lost_round_if_no_person_resumed_it(table, start, totals):
    table.id = table.night.matches.start_match({"sides": ADA_AND_BO})["id"]
    table.session.start(table.id)
    table.show_board()
    table.play()
    table.pass_time(60)
    table.restart()
    table.session.command(start(action="start", match=table.id))
    table.show_board()
    assert table.rounds() == [totals]
