"""The shortcut that the standings take gives what the full model gives."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import fake_scores
from vision_scorer.matches.questions import answer, must_wait, open_questions
from vision_scorer.matches.round import DiscCorrection, RoundRecord
from vision_scorer.matches.round_summary import SUMMARY_SQL, summary_result
from vision_scorer.matches.stored_schemas import round_to_json
from vision_scorer.results import ScoreWarning
from vision_scorer.rules.formats import FORMATS

CLOSE_CALL = ScoreWarning("close_call", "", 0, (10, 15))


def shortcut(text, format):
    with closing(sqlite3.connect(":memory:")) as db:
        (summary,) = db.execute(f"SELECT {SUMMARY_SQL} FROM (SELECT ? AS sheet)", (text,)).fetchone()
    return summary_result(summary, format)


def random_round(rng, format):
    colours = ("red", "natural", "blue")[: format.sides]
    discs = tuple(
        fake_scores.disc(n, rng.choice(colours), rng.choice((0, 5, 10, 15, 20)), (40.0 * n, 0.0))
        for n in range(rng.randrange(8))
    )
    warnings = [
        ScoreWarning(code, "", disc.id, options)
        for disc in discs
        for code, options, chance in (
            ("close_call", (abs(disc.value - 5), disc.value), 0.2),
            ("doubtful_side", colours, 0.04),
            ("doubtful_disc", (0, disc.value), 0.04),
            ("doubtful_hole", (0, 20), 0.04),
        )
        if rng.random() < chance
    ]
    elsewhere = (
        ScoreWarning("hidden_area", "", xy_px=(5.0, 5.0), time_s=1.0),
        ScoreWarning("doubtful_disc", "", options=(0, 10), xy_px=(500.0, 500.0)),
        ScoreWarning("doubtful_twenty", "", options=("red",), time_s=3.0),
    )
    warnings += [each for each in elsewhere if rng.random() < 0.1]
    twenties = rng.choice((None, {"red": rng.randrange(3)}))
    reading = fake_scores.score(
        discs, warnings, twenties=twenties if len({d.player for d in discs} | {"red"}) < 3 else None
    )
    words = ["red", rng.choice(("natural", "natural", "white", "green")), "blue"][: format.sides]
    record = RoundRecord(tuple(rng.sample(words, len(words))), reading)
    for _ in range(rng.randrange(6)):
        side, questions = rng.choice(record.sides), open_questions(record)
        if questions and rng.random() < 0.8:
            question = rng.choice(questions)
            record = answer(record, question.id, rng.randrange(len(question.choices)))
        elif discs and record.reading and rng.random() < 0.3:
            change = rng.choice(({"side": side}, {"value": 20}, {"removed": True}))
            record = record.with_fix(rng.choice(discs).xy_mm, **change)
        elif rng.random() < 0.2:
            doubt = rng.choice(({}, {"stale": True}, {"options": (5, 10)}))
            record = record.with_added(DiscCorrection((0.0, 99.0), side, 10, added_px=(9.0, 9.0), **doubt))
        elif rng.random() < 0.15:
            points = {"board_points": tuple(5 * rng.randrange(9) for _ in record.sides)}
            typed = {"winner": rng.choice((side, "tie"))} if format.pays == "rank" and side else points
            record = replace(record, reading=rng.choice((None, reading))).corrected(**typed)
        else:
            record = record.with_set_aside(side, rng.randrange(3))
    return record


@pytest.mark.parametrize("name", ["classic", "tournament", "three-colours"])
def test_the_shortcut_agrees_with_the_model_or_declines(name):
    rng, format, taken = random.Random(name), FORMATS[name], Counter()
    for _ in range(500):
        record = random_round(rng, format)
        if result := shortcut(round_to_json(record), format):
            assert result == replace(record.result, waiting=must_wait(record, format)), record
            taken[result.waiting] += 1
    assert taken[False] > 150 and taken[True] > 5


@pytest.mark.parametrize(("name", "waiting"), [("classic", True), ("tournament", False)])
def test_an_open_close_call_takes_the_shortcut(name, waiting):
    record = RoundRecord(("red", "black"), fake_scores.score(warnings=[CLOSE_CALL]))
    result = shortcut(round_to_json(record), FORMATS[name])
    assert (result.totals, result.waiting) == ((20, 10), waiting)


def test_a_total_that_its_reading_contradicts_is_not_believed():
    text = round_to_json(RoundRecord(("red", "black"), fake_scores.score()))
    assert shortcut(text, FORMATS["classic"])
    assert shortcut(text.replace('"total":10', '"total":90'), FORMATS["classic"]) is None
