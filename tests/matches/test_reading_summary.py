"""A round held without its discs has the whole reading's tallies, and takes the same corrections."""

import pytest

from tests.support import fake_scores
from vision_scorer.matches.questions import dismiss_doubts, open_doubts
from vision_scorer.matches.round import ReadingSummary, RoundRecord
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.matches import RoundResult

DISCS = (*fake_scores.DISCS, fake_scores.disc(3, "black", 20))
DOUBT = ScoreWarning("hidden_area", "A hand hides the board.")


def records(twenties=None):
    reading, colours = fake_scores.score(DISCS, [DOUBT], twenties=twenties), ("red", "black")
    summary = ReadingSummary(reading.players, reading.warnings)
    return RoundRecord(colours, reading), RoundRecord(colours, summary=summary)


@pytest.mark.parametrize(
    ("twenties", "result"),
    [(None, RoundResult((20, 30), (0, 1))), ({"red": 2}, RoundResult((60, 30), (2, 1)))],
)
def test_a_summary_gives_the_readings_result(twenties, result):
    for record in records(twenties):
        assert (record.result, record.twenties_known) == (result, twenties is not None)
        assert record.with_set_aside(1, 0).twenties_known


def test_typed_tallies_replace_the_reading_and_follow_their_sides():
    for record in records({"red": 2}):
        typed = record.with_tallies(["blue", "red"], [5, 10], [1, 0])
        assert typed.result == RoundResult((25, 10), (1, 0))
        assert typed.with_sides([1, 0], ["red", "blue"]).result == RoundResult((10, 25), (0, 1))


def test_corrections_follow_their_sides_into_a_new_order():
    record = records()[0].with_set_aside(0, 1).with_fix(DISCS[0].xy_mm, side=1)
    assert record.with_sides([1, 0], ["black", "red"]).result == RoundResult((45, 25), (1, 1))
    assert record.corrected(winner=0).with_sides([1, 0], ["black", "red"]).result.winner == 1


def test_doubts_are_settled_by_dismissing_them_or_by_typing():
    record = records()[1]
    assert open_doubts(record) == [DOUBT]
    assert not open_doubts(dismiss_doubts(record)) and not dismiss_doubts(record).twenties_known
    assert not open_doubts(record.with_tallies(record.colours, [5, 0], [0, 0]))
