"""Rendered photos with known truth, through `score_photo`."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from vision_scorer.calibration.geometry import directions, even_angles

from benchmarks.accuracy import line_calls
from training.render.renderer import render
from training.render.scene import DiscShape, Hand, SceneDisc, aim_camera
from training.samples import FOLDER, MAPLE, PAINTS, SAMPLES, lay_out, true_totals
from vision_scorer import (
    BadOptionError,
    BadProfileError,
    Hint,
    NoBoardError,
    Profile,
    calibrate_photo,
    score_photo,
)

CLEAR = lay_out(red=[(52, 200), (150, 310), (255, 35), (352, 170)], black=[(140, 15), (248, 235), (353, 320)])
PLAIN = replace(SAMPLES["overhead"], viewpoint=aim_camera((1100, 1000), 12, 900, 1050), discs=CLEAR)
STORED = Path(__file__).parents[1] / "contract" / "stored"


def photo(**changes):
    return render(replace(PLAIN, **changes)).rgb


def totals(score):
    return {player.colour: player.total for player in score.players}


def codes(score):
    return {warning.code for warning in score.warnings} - {"twenties_unknown"}


@pytest.fixture(scope="module")
def plain():
    return photo()


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_score_their_stated_truth(name):
    truth = json.loads((FOLDER / "truth.json").read_text(encoding="utf-8"))[f"{name}.jpg"]
    assert totals(score_photo(FOLDER / f"{name}.jpg")) == truth == true_totals(SAMPLES[name])


def test_a_plain_photo_is_exact_and_needs_no_review(plain):
    score = score_photo(plain)
    assert (totals(score), score.needs_review) == ({"red": 30, "black": 15}, False)
    assert score.board.disc_mm == pytest.approx(31.75, abs=0.4)
    assert score.board.hole_mm == pytest.approx(34.9, abs=2)
    on_surface = [true_disc for true_disc in CLEAR if true_disc.place == "surface"]
    for disc in score.discs:
        true_disc = min(on_surface, key=lambda true_disc: np.hypot(*np.subtract(true_disc.xy_mm, disc.xy_mm)))
        assert disc.xy_mm == pytest.approx(true_disc.xy_mm, abs=0.6)
        assert disc.xy_px == pytest.approx(PLAIN.viewpoint.project(np.array(true_disc.xy_mm), 9.5), abs=1)


def test_a_close_call_names_its_disc_and_the_line_rule_decides_it():
    overhanging = photo(discs=(*CLEAR, *lay_out(black=[(101.6 - 0.9 - 15.875 + 0.45, 85)])))
    at_base, by_outline = (score_photo(overhanging, line_rule=rule) for rule in ("base", "outline"))
    (doubt,) = (warning for warning in at_base.warnings if warning.code == "close_call")
    assert doubt.options == (10, 15) and at_base.needs_review
    assert (at_base.discs[doubt.disc].value, by_outline.discs[doubt.disc].value) == (15, 10)
    assert by_outline.discs[doubt.disc].margin_mm == pytest.approx(-0.45, abs=0.3)


@pytest.mark.parametrize("tilt_deg", [10, 68])
def test_a_sunk_disc_is_twenty_and_a_floor_of_its_colour_is_nothing(tilt_deg):
    viewpoint = aim_camera((1400, 1100), tilt_deg, 1200, 1600)
    sunk = SceneDisc((0.5, 0.5), "red", PAINTS["red"], "hole", -MAPLE.hole_depth_mm)
    score = score_photo(photo(viewpoint=viewpoint, discs=(*CLEAR, sunk)))
    assert [(player.colour, player.twenties, player.total) for player in score.players] == [
        ("black", 0, 15),
        ("red", 1, 50),
    ]
    assert (
        totals(score_photo(photo(viewpoint=viewpoint, board=replace(MAPLE, hole_floor=PAINTS["red"]))))["red"]
        == 30
    )


def test_set_aside_twenties_count_on_an_empty_board():
    score = score_photo(photo(discs=()), twenties={"Red": 2})
    assert (totals(score), score.winner, score.differential) == ({"red": 40, "unknown": 0}, "red", 40)


def test_touching_discs_and_discs_the_colour_of_the_wood_are_found():
    row = [SceneDisc((130 + 31.8 * i, 30), "natural", PAINTS["natural"]) for i in range(2)]
    assert totals(score_photo(photo(discs=(*row, *lay_out(black=[(60, 100)]))))) == {
        "natural": 20,
        "black": 15,
    }


def test_discs_in_a_holder_are_not_counted_from_the_side():
    place_mm = (120.0, 370.0)
    stack = [SceneDisc(place_mm, "red", PAINTS["red"], "holder", 8 + 9.5 * i) for i in range(3)]
    score = score_photo(
        photo(
            viewpoint=aim_camera((1280, 720), 71, 2000, 2800), discs=(*CLEAR, *stack), holders_mm=(place_mm,)
        )
    )
    assert totals(score) == {"red": 30, "black": 15}


def test_a_disc_under_a_shooters_fingers_is_not_counted():
    held = SceneDisc((-282.0, 0.0), "black", PAINTS["black"], "fingers")
    assert totals(score_photo(photo(discs=(*CLEAR, held), hands=(Hand((-296, 0, 12), np.pi),)))) == {
        "red": 30,
        "black": 15,
    }


def test_an_arm_or_a_cropped_board_asks_for_review(plain):
    assert "hidden_area" in codes(score_photo(photo(hands=(Hand((-40, 150, 40), 2.2),))))
    assert "out_of_frame" in codes(score_photo(plain[:, 260:]))


def test_a_bleached_board_asks_for_review_and_a_bright_one_does_not(plain):
    def brightened(level):
        """With the surface's middle channel at about this level."""
        return np.clip(plain * (level / np.median(plain[300:700, 400:800, 1])), 0, 255).astype(np.uint8)

    bleached = score_photo(brightened(275))
    assert "overexposed" in codes(bleached) and bleached.needs_review
    assert "overexposed" not in codes(score_photo(brightened(230)))


def test_of_two_boards_the_larger_is_scored_with_a_warning(plain):
    smaller = photo(viewpoint=aim_camera((900, 1000), 12, 900, 750), discs=())
    score = score_photo(np.hstack([smaller, plain]))
    assert totals(score) == {"red": 30, "black": 15} and "several_boards" in codes(score)
    assert score_photo(np.hstack([smaller, plain]), hint=Hint(box_px=(120, 170, 780, 830))).discs == ()


def test_a_crokette_scores_alike_with_and_without_its_preset():
    scale = 19 / 56
    small = photo(
        shape=DiscShape(28, 4.5 / scale, 0.6, 1),
        board=replace(MAPLE, hole_radius_mm=31),
        discs=lay_out(natural=[(58, 200), (150, 310)], black=[(250, 90)]),
    )
    preset, measured = score_photo(small, board="crokette"), score_photo(small)
    assert totals(preset) == totals(measured) == {"natural": 25, "black": 5}
    assert (preset.board.disc_mm, measured.board.rings_mm[2]) == (19, 304.8)
    assert preset.board.rings_mm[2] == pytest.approx(304.8 * scale, rel=0.02)
    assert "preset_mismatch" in codes(score_photo(small, board="tournament"))


def test_four_colours_need_their_number():
    four = photo(discs=(*CLEAR, *lay_out(blue=[(160, 120), (260, 150)], natural=[(60, 60), (150, 250)])))
    assert totals(score_photo(four, sides=4)) == {"red": 30, "black": 15, "blue": 15, "natural": 25}
    assert "doubtful_side" in codes(score_photo(four))


def test_rough_points_find_a_board_that_the_search_refuses():
    rgb = photo().copy()
    for radius_mm in (
        40,
        60,
        80,
        125,
        145,
        165,
        185,
        225,
        245,
        265,
        285,
    ):  # so many circles make it a target to the search
        for x, y in PLAIN.viewpoint.view.to_image(directions(even_angles(4000)) * radius_mm).astype(int):
            rgb[y : y + 2, x : x + 2] = 60
    with pytest.raises(NoBoardError, match="points"):
        score_photo(rgb)
    taps_px = PLAIN.viewpoint.view.to_image(directions(even_angles(5)) * 304.8) + np.random.default_rng(
        1
    ).normal(0, 4, (5, 2))
    profile = calibrate_photo(rgb, hint=Hint(points_px=tuple(("outer", x, y) for x, y in taps_px)))
    assert profile.rings_mm == pytest.approx(MAPLE.rings_mm, abs=0.5)
    assert totals(score_photo(rgb, profile=profile)) == {"red": 30, "black": 15}


@pytest.mark.parametrize(
    "options",
    [
        {"board": "carrom"},
        {"sides": 5},
        {"line_rule": "edge"},
        {"profile": 3},
        {"hint": Hint(box_px=(5, 5, 2, 2))},
        {"hint": Hint(points_px=(("outer", 5, 5),))},
        {"hint": Hint(points_px=(("rim", 5, 5),) * 5)},
    ],
)
def test_bad_options_are_refused(plain, options):
    with pytest.raises(BadOptionError):
        score_photo(plain, **options)


@pytest.mark.parametrize("shape", [(1, 1, 3), (40, 3000, 3), (300, 400, 3)])
def test_noise_of_any_size_is_no_board(shape):
    with pytest.raises(NoBoardError):
        score_photo(np.random.default_rng(0).integers(0, 256, shape, np.uint8))


def test_a_saved_table_is_refitted_when_moved_and_set_aside_for_another_board(plain, tmp_path):
    calibrate_photo(plain).save(tmp_path / "table.json")
    profile = Profile.load(tmp_path / "table.json")
    assert profile == calibrate_photo(plain) and sorted(profile.colours) == ["black", "red"]
    assert totals(score_photo(photo(discs=CLEAR[:2]), profile=profile)) == {"red": 25, "black": 0}
    moved = score_photo(photo(viewpoint=aim_camera((1100, 1000), 25, 950, 1050, (30, 0))), profile=profile)
    assert (totals(moved), codes(moved), moved.needs_review) == (
        {"red": 30, "black": 15},
        {"board_moved"},
        False,
    )
    other = score_photo(photo(board=replace(MAPLE, rings_mm=(104, 219, 304.8))), profile=profile)
    assert codes(other) == {"other_board"} and other.board.rings_mm[1] == pytest.approx(219, abs=0.5)


def test_a_board_with_the_same_rings_but_other_wood_and_discs_is_another_board():
    profile = calibrate_photo(FOLDER / "side.jpg")
    assert "other_board" in codes(score_photo(FOLDER / "standing.jpg", profile=profile))


def test_a_table_of_format_version_one_opens_whole():
    text = (STORED / "table-1.json").read_text(encoding="utf-8")
    assert Profile.from_json(text).to_dict() == json.loads(text)
    assert "other_board" not in codes(score_photo(FOLDER / "overhead.jpg", profile=STORED / "table-1.json"))


@pytest.mark.parametrize("damage", [None, "x", [], float("nan"), -1e9, [[0] * 3] * 3])
def test_any_damaged_field_of_a_table_is_named(damage):
    fields = json.loads((STORED / "table-1.json").read_text(encoding="utf-8"))
    allowed = {("preset", "None"), ("empty_hole_tone", "None"), ("sides", "[]")}
    for name in (name for name in fields if name != "format" and (name, repr(damage)) not in allowed):
        with pytest.raises(BadProfileError, match=name):
            Profile.from_json(json.dumps(fields | {name: damage}))


def test_a_table_from_a_later_release_says_so():
    with pytest.raises(BadProfileError, match="newer"):
        Profile.from_json('{"format": "crokinole-table", "version": 2}')


def test_unflagged_calls_in_benchmark_scenes_are_right(tmp_path):
    outcomes = [
        one for seed in range(3_000_001, 3_000_013, 2) for one in line_calls.score_scene(seed, tmp_path, True)
    ]
    unflagged = [outcome for outcome in outcomes if not outcome.flagged]
    assert len(unflagged) > len(outcomes) / 2 and all(outcome.right for outcome in unflagged)
    assert np.median([abs(outcome.error_mm) for outcome in unflagged if outcome.error_mm is not None]) < 0.5


def test_the_renderer_repeats_itself_and_neither_it_nor_the_product_needs_pytorch(plain):
    assert np.array_equal(plain, photo())
    program = "import sys, training.render.renderer, vision_scorer; vision_scorer.score_photo(sys.argv[1])"
    program += "; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program, FOLDER / "side.jpg"], check=True, cwd=FOLDER.parent)


def test_a_scale_taken_from_the_discs_widens_sigma_far_from_a_line():
    rgb = photo(discs=lay_out(red=[(150, 310), (186, 100)], black=[(140, 15)]))
    fixed, from_discs = (
        sorted(score_photo(rgb, board=board).discs, key=lambda disc: abs(disc.margin_mm))
        for board in ("tournament", "traditional")
    )
    near, *_, far = (other.sigma_mm / disc.sigma_mm for disc, other in zip(fixed, from_discs, strict=True))
    assert far > 1.3 * near
