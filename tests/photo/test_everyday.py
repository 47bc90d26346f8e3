"""Everyday things that must not change a score unnoticed: marks, caps, flashes, stacks and odd boards."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.accuracy.scenes import benchmark_scene
from benchmarks.robustness.labelled_photos import faults, photo_of
from training.render import everyday
from training.render.board import draw_empty_board
from training.render.match_play import draw_lamp_reflection
from training.render.renderer import add_camera_effects, draw_objects, render
from training.render.scene import Flash, SceneDisc, aim_camera
from training.samples import MAPLE, PAINTS, SAMPLES, lay_out
from vision_scorer import score_photo
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.matches.wording import warning_text
from vision_scorer.photo import analyse_photo
from vision_scorer.scoring.settings import Settings

DISCS = lay_out(red=[(60, 200), (150, 310), (255, 35)], black=[(150, 15), (248, 235), (255, 150)])
ABOVE = replace(SAMPLES["overhead"], viewpoint=aim_camera((1100, 1000), 12, 900, 1150), discs=DISCS)
STANDING = replace(ABOVE, viewpoint=aim_camera((1100, 800), 45, 1100, 1400))
LOW = replace(ABOVE, viewpoint=aim_camera((1000, 460), 72, 2000, 2300))


def outcome(scene):
    """The score's faults, and its warnings."""
    photo = photo_of(scene, "scene")
    score = score_photo(photo.rgb)
    return faults(photo, score), [warning for warning in score.warnings if warning.code != "twenties_unknown"]


@pytest.mark.parametrize("scene", [ABOVE, STANDING], ids=["above", "standing"])
@pytest.mark.parametrize("kind", ["number", "sticker", "logo"])
def test_marked_discs_stay_on_their_sides(scene, kind):
    rng = np.random.default_rng(1)
    marked = [replace(disc, mark=everyday.random_mark(kind, disc.colour, rng)) for disc in DISCS[1:5]]
    assert outcome(replace(scene, discs=(DISCS[0], *marked, DISCS[5]))) == ([], [])


@pytest.mark.parametrize("kind", ["cap", "coin", "die", "lid"])
def test_a_thing_on_the_board_is_not_scored(kind):
    assert outcome(everyday.with_things(ABOVE, np.random.default_rng(2), 2, kind))[0] == []


@pytest.mark.parametrize("peak", [0.8, 1.3])
def test_a_flash_on_a_disc_asks_about_that_place(peak):
    _, warnings = outcome(replace(ABOVE, flashes=(Flash(DISCS[3].xy_mm, 18, peak),)))
    assert {warning.code for warning in warnings} & {"glare", "doubtful_side", "doubtful_disc"}
    assert all(warning.disc is not None or warning.xy_px for warning in warnings)


@pytest.mark.parametrize("scene", [STANDING, LOW], ids=["standing", "low"])
def test_a_stack_of_two_asks_for_review(scene):
    on_top = replace(DISCS[1], place="stack", z_mm=scene.shape.height_mm)
    assert "doubtful_disc" in {warning.code for warning in outcome(replace(scene, discs=(*DISCS, on_top)))[1]}


def test_a_small_blurred_red_disc_in_the_hole_is_a_twenty():
    sunk = SceneDisc((0, 0), "red", PAINTS["red"], "hole", -MAPLE.hole_depth_mm)
    rgb = cv2.GaussianBlur(render(replace(LOW, discs=(*DISCS[1:], sunk))).rgb, (0, 0), 1.6)
    assert [disc.player for disc in score_photo(rgb).discs if disc.value == 20] == ["red"]


def test_a_hole_too_dark_to_see_into_asks_while_black_may_be_playing():
    board = replace(MAPLE, hole_floor=(0.01,) * 3, hole_wall=(0.01,) * 3)
    rgb = cv2.subtract(render(replace(ABOVE, board=board, discs=DISCS[1:3])).rgb, (12,) * 3)
    assert "doubtful_hole" in {warning.code for warning in score_photo(rgb).warnings}


def test_a_lamps_sheen_beside_the_pegs_asks_nothing_from_low_down():
    rng = np.random.default_rng(0)
    image = draw_empty_board(LOW, rng)
    for x_mm in range(-60, 61, 15):
        for y_mm in (130, 190):
            draw_lamp_reflection(image, LOW, np.array([x_mm, y_mm], float), rng)
    draw_objects(image, LOW, rng)
    assert not score_photo(add_camera_effects(image, 0, rng)).needs_review


HOME_MADE = {
    "other ratios": {"rings_mm": (128, 222, 304.8), "rim_sides": 8, "extra_rings_mm": (45.0,)},
    "painted": {"zones": ((0.2, 0.45, 0.3), (0.85, 0.8, 0.3)), "ornaments": 1, "has_screws": True},
    "travel": {"cut_mm": 285, "rim_sides": 4, "ditch_mm": 20},
}


@pytest.mark.parametrize("name", HOME_MADE)
def test_a_home_made_board_is_scored(name):
    assert outcome(replace(ABOVE, board=replace(MAPLE, **HOME_MADE[name])))[0] == []


def test_a_fourth_ring_among_the_three_asks_which_ones_score():
    _, warnings = outcome(replace(ABOVE, board=replace(MAPLE, extra_rings_mm=(178.0,))))
    assert "weak_fit" in {warning.code for warning in warnings}


def test_a_thin_disc_that_overhangs_the_hole_is_no_twenty_from_low_down():
    scene = benchmark_scene(3_000_083)
    assert 20 not in [disc.value for disc in score_photo(render(scene).rgb, board="crokette").discs]


def test_a_side_whose_word_the_light_leaves_unclear_asks_with_both_words():
    scored = analyse_photo(ArrayPhoto(render(ABOVE).rgb), Settings.of(None, None, None))[0]
    unclear = replace(
        scored, position=replace(scored.position, other_words={"black": "blue", "green": "grey"})
    )
    (warning,) = unclear.place_warnings()
    assert (warning.code, warning.options) == ("doubtful_side", ("black", "blue"))
    assert "black may be blue" in warning_text(warning)
