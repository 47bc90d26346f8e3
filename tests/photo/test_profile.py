"""The saved table's schema: the edges of its ranges, and that only those who use a table load it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from vision_scorer import BadProfileError, Profile

ROOT = Path(__file__).parents[2]
TABLE = json.loads((ROOT / "tests" / "contract" / "stored" / "table-1.json").read_bytes())


def sides(*colours):
    return [{"colour": colour, "tone": [50, 0, 0]} for colour in colours]


@pytest.mark.parametrize(
    ("field", "allowed", "refused"),
    [
        ("image_size", [1, 1], [0, 1]),
        ("board_to_image", [[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0, -1]]),
        ("board_to_image", [[1, 1, 0], [0, 1, 0], [0, 0, 1]], [[1, 1, 0], [1, 1, 0], [0, 0, 1]]),
        ("lens_k", -0.6, -0.61),
        ("tilt_deg", 1, True),
        ("tilt_deg", 90, "90"),
        ("preset", "tournament", "kitchen"),
        ("rings_mm", [31, 203, 305], [30, 203, 305]),
        ("rings_mm", [202, 203, 305], [203, 203, 305]),
        ("line_mm", 15.2, 15.3),
        ("hole_mm", 6.1, 6.0),
        ("disc_mm", 152, 153),
        ("dark_lines", False, 0),
        ("empty_hole_tone", [130, 0, 0], [131, 0, 0]),
        ("sides", sides("red", "blue"), sides("red", "red")),
        ("sides", sides("red"), sides("reddish")),
        ("sides", sides("red", "blue", "green", "black"), sides("red", "blue", "green", "black", "white")),
    ],
)
def test_a_field_is_read_up_to_its_limit_and_named_past_it(field, allowed, refused):
    assert Profile.from_json(json.dumps(TABLE | {field: allowed})).to_dict() == TABLE | {field: allowed}
    with pytest.raises(BadProfileError, match=f"table's {field} is missing or impossible"):
        Profile.from_json(json.dumps(TABLE | {field: refused}))


def test_unknown_fields_are_ignored():
    assert Profile.from_json(json.dumps(TABLE | {"lighting": "dim"})).to_dict() == TABLE


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (("-c", "import sys, vision_scorer; vision_scorer.score_photo(sys.argv[1])"), "pydantic"),
        (("-m", "vision_scorer", "score"), "profile_schema"),  # Typer loads pydantic itself
    ],
)
def test_scoring_without_a_table_does_not_load_its_schema(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *arguments, "sample_images/side.jpg"]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "vision_scorer.scoring.profile" in imports
    assert unwanted not in imports
