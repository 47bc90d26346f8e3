"""The result types as JSON, their codes, and what importing the package loads."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import vision_scorer
from tests.support import fake_scores
from vision_scorer.errors import NoBoardError, ScorerError
from vision_scorer.results import REVIEW_CODES, ScoreWarning

API_PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def test_a_score_is_plain_json_even_when_built_from_numpy_numbers():
    disc = replace(fake_scores.DISCS[0], value=np.int64(15), close_call=np.True_, xy_mm=np.float32([1, 2]))
    result = fake_scores.score((disc,)).to_dict()
    assert json.loads(json.dumps(result)) == result
    assert result["discs"][0]["xy_mm"] == [1, 2]
    assert result["players"][0] == {
        "colour": "red",
        "name": "red",
        "set_aside": None,
        "twenties": 0,
        "total": 15,
    }


def test_a_warning_lists_only_the_fields_that_apply():
    result = fake_scores.score(warnings=[ScoreWarning("close_call", "Look.", 0, (10, 15))]).to_dict()
    assert result["warnings"][0] == {"code": "close_call", "message": "Look.", "disc": 0, "options": [10, 15]}
    assert set(result["warnings"][1]) == {"code", "message"}


def test_a_failure_names_its_source():
    failure = NoBoardError("Stand back.").to_dict("a.jpg")
    assert failure == {"source": "a.jpg", "error": {"code": "no_board", "message": "Stand back."}}


def test_each_code_is_documented():
    notices = {"twenties_unknown", "name_is_colour", "board_moved", "cut_short", "no_board", "no_rounds"}
    codes = REVIEW_CODES | notices | {error.code for error in ScorerError.__subclasses__()}
    page = API_PAGE.read_text(encoding="utf-8") + API_PAGE.with_name("http.md").read_text(encoding="utf-8")
    assert [code for code in codes if f"`{code}`" not in page] == []


def test_a_misspelt_name_is_an_attribute_error():
    assert not hasattr(vision_scorer, "score_foto")


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("vision_scorer.cli.app", {"cv2", "numpy", "PIL", "rich", "fastapi", "pydantic"}),
        (
            "vision_scorer.cli.app, vision_scorer.cli.paths, vision_scorer.media.photos",
            {"rich", "fastapi", "pydantic", "pillow_heif", "torch", "training"},
        ),
    ],
)
def test_start_up_loads_only_what_it_needs(module, unwanted):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not unwanted & set(loaded.split())
