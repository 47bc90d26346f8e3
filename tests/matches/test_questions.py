"""Questions are built and answered without NumPy, which the phone app loads only after it has started."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support import fake_scores
from vision_scorer.matches.questions import answer, open_questions
from vision_scorer.matches.round import DiscCorrection, RoundRecord
from vision_scorer.results import REVIEW_CODES, Score, ScoreWarning

ANSWER_EVERYTHING = """
import pickle, sys
sys.modules["numpy"] = None
from vision_scorer.matches.questions import answer, must_wait, open_questions
from vision_scorer.rules.formats import FORMATS
for record in pickle.load(sys.stdin.buffer):
    must_wait(record, FORMATS["tournament"])
    for question in open_questions(record):
        for choice in range(len(question.choices)):
            answered = answer(record, question.id, choice)
            assert answered != record and answered.result.totals
        print(question.text)
"""


def doubtful(*warnings, colours=("red", "black")):
    reading = fake_scores.score(fake_scores.DISCS, warnings)
    return RoundRecord(colours, Score.from_dict(reading.to_dict()))  # as stored: no NumPy numbers


def test_every_kind_of_question_is_asked_and_answered_without_numpy():
    hole_px = tuple(map(float, fake_scores.to_px(0, 0)))
    added = DiscCorrection((0, 0), 0, 15, added_px=hole_px, options=(15, 20), stale=True)
    records = [
        doubtful(colours=("blue", "green")),
        doubtful().with_added(added),
        doubtful(ScoreWarning("close_call", "", 1, (10, 15))),
        doubtful(ScoreWarning("doubtful_hole", "", 0, (0, 20))),
        doubtful(ScoreWarning("doubtful_disc", "", 2, (0, 5))),
        doubtful(ScoreWarning("doubtful_side", "", 2, ("red", "black"))),
        doubtful(ScoreWarning("doubtful_twenty", "", None, ("red",), time_s=3.0)),
        *(doubtful(ScoreWarning(code, "Check.", None, (0, 20), hole_px)) for code in REVIEW_CODES),
    ]
    command = [sys.executable, "-c", ANSWER_EVERYTHING]
    done = subprocess.run(command, input=pickle.dumps(records), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert set(done.stdout.decode().splitlines()) >= {
        "Who is playing black?",
        "Is the disc that you added still here?",
        "10 or 15?",
        "15 or 20?",
        "Is a disc in the hole?",
        "Is this a disc?",
        "Whose disc is this?",
        "Does this 20 stand?",
        "Is a disc here?",
        "Check.",
    }


@pytest.mark.parametrize(
    ("board_to_image", "xy_mm"),
    [
        (((2, 1, 100), (-1, 3, 300), (0.01, 0.02, 1)), (60, 20)),  # (240, 300, 2) in the picture
        (((0, 0, 0), (0, 0, 0), (0, 0, 0)), (0, 0)),
        (((1, 2, 3), (2, 4, 6), (0, 0, 1)), (0, 0)),
    ],
)
def test_a_disc_added_by_an_answer_lies_where_the_doubt_was_or_else_at_the_centre(board_to_image, xy_mm):
    record = doubtful(ScoreWarning("doubtful_disc", "", None, (0, 10), (120, 150)))
    board = replace(record.reading.board, board_to_image=board_to_image)
    record = replace(record, reading=replace(record.reading, board=board))
    assert answer(record, open_questions(record)[0].id, 0).discs[-1].xy_mm == xy_mm
