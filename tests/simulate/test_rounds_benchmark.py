"""How the benchmark of rounds judges what the scorer reports."""

from dataclasses import replace

import pytest

from benchmarks.robustness.rounds import judge, table, unmet_bars
from tests.support.fake_scores import DISCS, disc, score
from training.simulate.truth import TrueRound, TrueShot
from vision_scorer import Round
from vision_scorer.results import Alternative


def played(start_s, end_s, all_in_view=True):
    shots = tuple(TrueShot(time_s, "red", True, 0, 0, 0, (0, 0), None) for time_s in (start_s, end_s - 1))
    totals, twenties = {"red": 40, "black": 10}, {"red": 1, "black": 0}
    values = {"red": (5, 15), "black": (10,)}
    return TrueRound(start_s, end_s, totals, twenties, shots, (), values, all_in_view, ("fades",))


def seen(start_s, end_s, discs=DISCS[:3], red_twenties=1, complete=True, needs_review=False):
    fields = vars(score(discs, twenties={"red": red_twenties})) | {"needs_review": needs_review}
    return Round(**fields, start_s=start_s, end_s=end_s, complete=complete, shots=(), sunk=())


TRUTH = [played(5, 50), played(60, 110)]
TWO_TENS = (disc(0, "red", 10), disc(1, "red", 10), disc(2, "black", 10))
BLUE_FOR_RED = (disc(0, "red", 10), disc(1, "blue", 15), disc(2, "blue", 5))


def outcomes(rounds):
    names = ("exact", "flagged", "silent")
    return [" ".join(name for name in names if getattr(verdict, name)) for verdict in judge(TRUTH, rounds)]


@pytest.mark.parametrize(
    ("reports", "outcome"),
    [
        ([seen(5.3, 51)], "exact"),
        ([seen(5, 50, needs_review=True)], "exact flagged"),
        ([seen(5, 50, red_twenties=2)], "silent"),
        ([seen(5, 50, red_twenties=2, needs_review=True)], "flagged"),
        ([seen(5, 50, TWO_TENS)], "silent"),
        ([seen(5, 50, BLUE_FOR_RED)], "silent"),
        ([], "silent"),
        ([seen(5, 50, complete=False)], ""),
        ([seen(5, 20, complete=False), seen(25, 50)], "silent"),
        ([seen(5, 20, complete=False), seen(25, 50, needs_review=True)], "flagged"),
        ([seen(5, 20, needs_review=True), seen(25, 50)], "flagged silent"),
        ([seen(5, 50), seen(20, 21, complete=False)], "exact"),
    ],
)
def test_the_outcome_of_a_round(reports, outcome):
    assert outcomes([*reports, seen(60, 110)]) == [outcome, "exact"]


def test_merged_rounds_are_silent_even_when_their_scores_agree():
    assert outcomes([seen(5, 110)]) == ["silent", "silent"]
    assert outcomes([seen(5, 110, needs_review=True)]) == ["flagged", "flagged"]


def test_a_round_that_was_never_played_is_silent_unless_flagged_or_a_part():
    right = [seen(5, 50), seen(60, 110)]
    for options, outcome in [({}, "silent"), ({"needs_review": True}, "flagged"), ({"complete": False}, "")]:
        assert outcomes([*right, seen(53, 57, **options)]) == ["exact", "exact", outcome]
    assert "| fades | 2 | 2 | 0 | 0 | 1 |" in table(judge(TRUTH, [*right, seen(53, 57)]))


@pytest.mark.parametrize(
    ("red_total", "red_twenties", "is_offered"), [(40, 1, True), (40, 2, False), (35, 1, False)]
)
def test_a_flagged_round_is_offered_if_an_alternative_has_its_totals_and_20s(
    red_total, red_twenties, is_offered
):
    other = Alternative({"red": red_total, "black": 10}, {"red": red_twenties, "black": 0}, 9)
    report = replace(seen(5, 50, red_twenties=0, needs_review=True), alternatives=(other,))
    assert judge(TRUTH[:1], [report])[0].offered == is_offered


def test_the_bar_for_offered_rounds_holds_at_its_limit_and_fails_past_it():
    truth = [played(5, 50, all_in_view=False)]
    right, wrong = (judge(truth, [seen(5, 50, red_twenties=count, needs_review=True)]) for count in (1, 0))
    assert [len(unmet_bars(right * (100 - count) + wrong * count)) for count in (5, 6)] == [0, 1]


@pytest.mark.parametrize(
    ("change", "allowed"),
    [({"silent": True}, 0), ({"exact": False}, 5), ({"flagged": True, "offered": True}, 20)],
)
def test_each_bar_holds_at_its_limit_and_fails_past_it(change, allowed):
    good = judge(TRUTH[:1], [seen(5, 50)])[0]
    unseen = judge([played(5, 50, all_in_view=False)], [seen(5, 50, needs_review=True)])
    for count in (allowed, allowed + 1):
        verdicts = [replace(good, **change)] * count + [good] * (100 - count) + unseen * 30
        assert len(unmet_bars(verdicts)) == count - allowed
