"""A round's corrections, the questions that doubts become, and when a round must wait."""

from dataclasses import replace

import pytest

from tests.support import fake_scores
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.questions import answer, must_wait, open_questions
from vision_scorer.matches.round import RoundRecord
from vision_scorer.matches.taps import tapped_disc
from vision_scorer.results import Round, ScoreWarning, Shot
from vision_scorer.rules.formats import FORMATS

RED_15, BLACK_10, RED_5 = fake_scores.DISCS  # red 20, black 10
HOLE_PX = fake_scores.to_px(0, 0)
CLOSE = ScoreWarning("close_call", "", 1, (10, 15))


def record(*warnings, discs=fake_scores.DISCS, colours=("red", "black"), twenties=None):
    return RoundRecord(colours, fake_scores.score(discs, warnings, twenties=twenties))


def watched(discs, shots, *warnings, twenties=None):
    fields = vars(fake_scores.score(discs, warnings, twenties=twenties))
    return Round(**fields, start_s=0, end_s=1, complete=False, shots=(Shot(0, "red", True),) * shots, sunk=())


@pytest.mark.parametrize(
    ("warning", "text", "outcomes"),
    [
        (CLOSE, "10 or 15?", [(20, 10), (20, 15)]),
        (ScoreWarning("doubtful_hole", "", 0, (15, 20)), "15 or 20?", [(20, 10), (25, 10)]),
        (ScoreWarning("doubtful_hole", "", 0, (0, 20)), "Is a disc in the hole?", [(25, 10), (5, 10)]),
        (ScoreWarning("doubtful_disc", "", 2, (0, 5)), "Is this a disc?", [(20, 10), (15, 10)]),
        (ScoreWarning("doubtful_side", "", 2, ("red", "black")), "Whose disc is this?", [(20, 10), (15, 15)]),
        (
            ScoreWarning("doubtful_hole", "", None, (0, 20), HOLE_PX),
            "Is a disc in the hole?",
            [(40, 10), (20, 30), (20, 10)],
        ),
        (
            ScoreWarning("doubtful_disc", "", None, (0, 10), fake_scores.to_px(150, 0)),
            "Is a disc here?",
            [(30, 10), (20, 20), (20, 10)],
        ),
        (ScoreWarning("hidden_area", "An arm.", xy_px=HOLE_PX), "An arm.", [(20, 10)]),
        (ScoreWarning("glare", "Glare.", xy_px=HOLE_PX), "Glare.", [(20, 10)]),
        (
            ScoreWarning("glare", "", None, (0, 15), HOLE_PX),
            "Is a disc here?",
            [(35, 10), (20, 25), (20, 10)],
        ),
        (ScoreWarning("glare", "", 2), "Is this a disc?", [(20, 10), (15, 10)]),
        (ScoreWarning("glare", "", 2, ("red", "black")), "Whose disc is this?", [(20, 10), (15, 15)]),
    ],
)
def test_each_doubt_is_one_question_that_one_answer_settles(warning, text, outcomes):
    doubtful = record(warning)
    (question,) = open_questions(doubtful)
    answered = [answer(doubtful, question.id, choice) for choice in range(len(question.choices))]
    assert (question.text, [each.result.totals for each in answered]) == (text, outcomes)
    assert question.xy_px == (warning.xy_px or doubtful.discs[warning.disc].xy_px)
    assert not any(map(open_questions, answered))
    assert answer(answered[-1], question.id, 0) == answered[-1]


def test_each_doubtful_place_is_pointed_at_in_turn():
    arm_px = fake_scores.to_px(150, 0)
    doubtful = record(
        ScoreWarning("blurred", "Blur."),
        ScoreWarning("glare", "Glare.", xy_px=HOLE_PX),
        ScoreWarning("hidden_area", "An arm.", xy_px=arm_px),
    )
    for text, xy_px in (("Glare. Blur.", HOLE_PX), ("An arm.", arm_px)):
        (question,) = open_questions(doubtful)
        assert (question.text, question.xy_px) == (text, xy_px)
        doubtful = answer(doubtful, question.id, 0)
    assert not open_questions(doubtful)


def test_a_doubtful_twenty_can_be_removed():
    doubtful = record(
        ScoreWarning("doubtful_twenty", "", options=("black",), time_s=3.0), twenties={"black": 2}
    )
    assert answer(doubtful, open_questions(doubtful)[0].id, 1).result.twenties == (0, 1)


@pytest.mark.parametrize(
    ("warnings", "format", "waits"),
    [
        ([], "classic", False),
        ([CLOSE], "classic", True),
        ([CLOSE], "tournament", False),  # red wins either way
        ([CLOSE, ScoreWarning("close_call", "", 0, (10, 15))], "tournament", True),  # together they can tie
        ([ScoreWarning("doubtful_hole", "", 0, (15, 20))], "tournament", True),  # only the 20s would change
        ([ScoreWarning("missed_play", "", time_s=1.0)], "tournament", True),
        ([ScoreWarning("board_moved", "")], "classic", False),
    ],
)
def test_a_round_waits_only_when_an_answer_could_change_its_pay_or_the_20s(warnings, format, waits):
    assert must_wait(record(*warnings), FORMATS[format]) is waits


def test_typed_points_settle_every_doubt_and_the_20s_are_added_to_them():
    typed = record(CLOSE).corrected(board_points=(5, 30)).with_set_aside(0, 2)
    assert (open_questions(typed), typed.result.totals) == ([], (45, 30))


def test_colours_are_matched_by_their_words_or_else_asked_about():
    assert record(colours=("black", "red")).result.totals == (10, 20)
    unmatched = record(colours=("blue", "green"))
    (question,) = open_questions(unmatched)
    assert (question.text, must_wait(unmatched, FORMATS["classic"])) == ("Who is playing black?", True)
    answered = answer(unmatched, question.id, 1)
    assert (answered.colours, answered.result.totals, open_questions(answered)) == (
        ("red", "black"),
        (20, 10),
        [],
    )


@pytest.mark.parametrize(
    ("distance_mm", "value", "options"),
    [(50, 15, ()), (150, 10, ()), (85, 15, (10, 15)), (0, 15, (15, 20)), (325, 0, ())],
)
def test_a_tapped_disc_is_valued_by_the_rules_and_asked_about_near_a_line(distance_mm, value, options):
    tapped = tapped_disc(fake_scores.score(), fake_scores.to_px(distance_mm, 0), 1)
    added = record().with_added(tapped).with_added(tapped)
    assert (tapped.options, added.result.totals) == (options, (20, 10 + value))
    assert len(open_questions(added)) == bool(options)


def test_a_tap_off_the_board_or_on_a_disc_that_has_gone_is_refused():
    with pytest.raises(BadOptionError, match="off the board"):
        tapped_disc(fake_scores.score(), (5.0, 5.0), 0)
    with pytest.raises(ConflictError):
        record().with_fix((200.0, 200.0), value=5)


def test_corrections_survive_a_later_reading_that_renumbers_the_discs():
    first = RoundRecord(("red", "black"), watched((RED_15, BLACK_10), 2, CLOSE))
    corrected = first.with_fix(BLACK_10.xy_mm, value=15).with_set_aside(1, 1)
    jittered = replace(BLACK_10, id=7, xy_mm=(-150.6, 20.4))
    later = watched((jittered, RED_15, RED_5), 4, replace(CLOSE, disc=7), twenties={"black": 1})
    again = corrected.read_again(later)
    assert (again.result.totals, open_questions(again)) == ((20, 15 + 2 * 20), [])


def test_a_correction_goes_when_its_disc_is_knocked_away():
    corrected = RoundRecord(("red", "black"), watched((BLACK_10,), 1)).with_fix(BLACK_10.xy_mm, value=15)
    successor = replace(BLACK_10, player="red")
    assert corrected.read_again(watched((), 2)).read_again(watched((successor,), 3)).result.totals == (10, 0)


def test_an_added_disc_is_counted_once_when_seen_and_asked_about_after_another_shot():
    reading = watched((RED_15,), 2)
    added = RoundRecord(("red", "black"), reading).with_added(tapped_disc(reading, BLACK_10.xy_px, 1))
    assert added.read_again(watched((RED_15, BLACK_10), 2)).result.totals == (15, 10)
    assert open_questions(added.read_again(reading)) == []
    assert "still here" in open_questions(added.read_again(watched((RED_15,), 3)))[0].text


def test_corrections_follow_their_sides_into_a_new_order():
    fixed = record().with_set_aside(0, 1).with_fix(RED_15.xy_mm, side=1)
    assert fixed.with_sides([1, 0], ["black", "red"]).result.totals == (25, 25)
    assert fixed.corrected(winner=0).with_sides([1, 0], ["black", "red"]).result.winner == 1
    typed = record(twenties={"red": 2}).with_tallies(["blue", "red"], [5, 10], [1, 0])
    assert typed.with_sides([1, 0], ["red", "blue"]).result.totals == (10, 25)
