"""A board given by its measurements: how they are spelled, and what they do to a score."""

import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.photo.test_photo import codes, photo, totals
from vision_scorer import BadOptionError, Profile, calibrate_photo, score_photo
from vision_scorer.cli.app import app
from vision_scorer.inputs.options import parse_board_options

HALF_SIZE = "outer=304.8,disc=15.88"  # a picture has no scale, so a tournament board's also shows this one


def spelled(text):
    return parse_board_options(text, None, None, [])["board"]


@pytest.fixture(scope="module")
def plain():
    return photo()


@pytest.mark.parametrize(
    "text",
    [
        "outer=558.8,disc=31.75",
        " Disc = 31,75 mm; OUTER = 55.88cm, ",
        "outer=22in disc=1.25in",
        'outer=22",disc=1-1/4"',
        "outer=22\u201d,disc=1\u00bc inches",
        "outer=22\u00a0in,disc=1 1/4 in",
    ],
)
def test_every_way_to_write_a_board_has_one_spelling(text):
    assert spelled(text) == "outer=558.8,disc=31.75"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("huge", "not a board"),
        ("outer=560", "both the outer ring and a disc"),
        ("outer=22,disc=1.125", "'outer' is 22 mm.*inches"),
        ("outer=22in,disc=1.25", "'disc' is 1.25 mm.*inches"),
        ("outer=22in,disc=11/8in", "Cannot read"),
        ("outer=1,000,disc=40", "Cannot read"),
        ("outer=560,disc=28,disc=29", "twice"),
        ("radius=280,disc=28", "not a measurement"),
        ("outer=560,disc=28,hole=20", "'hole' is 20 mm"),
        ("outer=560,disc=28,inner=380,middle=190", "'middle' is 190 mm"),
        ("outer=560,disc=28,height=0", "'height' is 0 mm"),
        *((f"outer={value},disc=28", "Cannot read") for value in ("", "nan", "-560", "1e3", "2ft", "1/0")),
        ("outer=" + "9" * 5000, "over 200 characters"),
    ],
)
def test_an_impossible_or_ambiguous_board_is_refused_before_the_photo_is_read(text, words):
    with pytest.raises(BadOptionError, match=words):
        spelled(text)
    with pytest.raises(BadOptionError, match=words):
        score_photo("absent.jpg", board=text)


def test_results_are_in_the_given_boards_millimetres(plain):
    full, half = score_photo(plain), score_photo(plain, board=f"{HALF_SIZE},middle=8in,inner=4in,hole=17.5")
    assert (totals(half), codes(half)) == (totals(full), set())
    assert half.board.rings_mm == pytest.approx((50.8, 101.6, 152.4), abs=0.3)
    assert half.board.disc_mm == pytest.approx(15.88, abs=0.2)
    for small, large in zip(half.discs, full.discs, strict=True):
        assert small.margin_mm == pytest.approx(large.margin_mm / 2, abs=0.15)


def test_a_roughly_measured_disc_does_not_override_the_picture(plain):
    assert score_photo(plain, board="outer=610,disc=30").board.disc_mm == pytest.approx(31.75, abs=0.4)


@pytest.mark.parametrize(
    "board",
    ["outer=305,disc=31.75", f"{HALF_SIZE},middle=230", f"{HALF_SIZE},inner=80", f"{HALF_SIZE},hole=28"],
)
def test_a_picture_that_contradicts_a_measurement_asks_for_review(plain, board):
    score = score_photo(plain, board=board)
    assert "preset_mismatch" in codes(score) and score.needs_review


def test_a_table_saved_from_an_empty_board_has_the_given_sizes(plain):
    table = Profile.from_json(calibrate_photo(photo(discs=()), board=HALF_SIZE).to_json())
    assert (table.preset, table.disc_mm) == (HALF_SIZE, 15.88)
    score = score_photo(plain, profile=table)
    assert (score.board.rings_mm[2], codes(score)) == (152.4, set())


def test_a_batch_scores_again_when_the_measurements_change(plain, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(plain).save(tmp_path / "in" / "round.jpg", quality=92)
    for board, outer_mm in ((HALF_SIZE, 152.4), ("outer=24in,disc=1.25in", 304.8)):
        command = ["batch", str(tmp_path / "in"), "-o", str(tmp_path / "out"), "--board", board]
        assert CliRunner().invoke(app, command).exit_code == 0
        row = json.loads((tmp_path / "out" / "files.jsonl").read_text(encoding="utf-8"))
        assert row["board"]["rings_mm"][2] == outer_mm
