"""The other scores that a doubtful round offers, and the moments that they point at."""

from dataclasses import replace

import pytest

from tests.support.observations import SIDES, Script, black, red, totals
from vision_scorer.cli.round_text import round_lines
from vision_scorer.game.rounds import with_first_round_checked
from vision_scorer.results import Round, ScoreWarning


def misses(script, first, count):
    """So many shots into the ditch, by each side in turn."""
    for number in range(count):
        script.shot(SIDES[(SIDES.index(first) + number) % 2], *script.discs)
    return script


def offers(played):
    """Black's total, red's and the moment, for each alternative."""
    return [(*other.totals.values(), round(other.time_s, 1)) for other in played.alternatives]


def frozen_over_a_shot(reason="frozen"):
    script = misses(Script(), "red", 4).gap(6, reason).shows()
    return misses(script, "black", 6).shot("black", black(60, 0)).hand().rounds(6)[0]


def test_a_trusted_round_has_none():
    (played,) = misses(Script(), "red", 11).shot("black", black(60, 0)).hand().rounds(6)
    assert (played.needs_review, played.alternatives) == (False, ())


@pytest.mark.parametrize("reason", ["frozen", "cut", "covered"])
def test_a_shot_lost_in_a_gap_may_have_been_a_20_for_its_side_or_else_the_other(reason):
    played = frozen_over_a_shot(reason)
    assert totals(played) == {"black": 15, "red": 0}
    assert offers(played)[:2] == [(15, 20, 16.1), (35, 0, 16.1)]
    assert played.alternatives[0].twenties == {"black": 0, "red": 1}


def test_a_20_may_have_gone_in_before_the_watching_began():
    (played,) = misses(Script(), "black", 10).shot("black", black(60, 0)).hand().rounds(6)
    assert offers(played)[0] == (15, 20, 0)


def test_the_doubt_is_the_freeze_though_a_push_in_the_counting_makes_up_the_shots():
    script = misses(Script().gap(7, "frozen"), "black", 9)
    script.shot("red", red(60, 0)).shot("black", red(150, 0), black(-60, 0))
    script.push(red(150, 0), flick=4.0).hand()
    (played,) = script.rounds(6)
    assert [warning.time_s for warning in played.warnings if warning.code == "missed_play"] == [0.1]
    assert (15, 30, 0.1) in offers(played)


@pytest.mark.parametrize(
    ("code", "options", "expected"),
    [
        ("close_call", (15, 10), (10, 0)),
        ("doubtful_disc", (0, 15), (0, 0)),
        ("doubtful_side", SIDES, (0, 15)),
    ],
)
def test_a_doubtful_disc_offers_its_other_option(code, options, expected):
    script = misses(Script(), "red", 11).shot("black", black(60, 0))
    last = script.log[-1]
    script.log[-1] = replace(
        last, scored=replace(last.scored, warnings=(ScoreWarning(code, "", 0, options),))
    )
    assert offers(script.hand().rounds(6)[0])[0] == (*expected, 48)


def test_a_first_round_that_the_next_shows_to_be_short_gains_them():
    script = misses(Script(), "red", 11).shot("black", black(60, 0)).hand()
    rounds = misses(script, "black", 15).shot("red", red(60, 0)).hand().rounds()
    assert rounds[0].alternatives == ()
    assert {offer[:2] for offer in offers(with_first_round_checked(rounds)[0])} >= {(35, 0), (15, 20)}


def test_they_are_printed_and_survive_json_which_may_also_lack_them():
    played = frozen_over_a_shot()
    assert round_lines(played, 1)[1] == "  or black 15, red 20 [1 x 20]: look at 0:16"
    assert Round.from_json(played.to_json()).alternatives == played.alternatives
    earlier = {name: value for name, value in played.to_dict().items() if name != "alternatives"}
    assert Round.from_dict(earlier).alternatives == ()
