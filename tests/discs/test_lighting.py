"""Sides keep their words, and stay apart, under dim, warm and cool light and under a low camera's sheen."""

from dataclasses import replace

import numpy as np
import pytest

from training.render.paints import DISC_SHADES
from training.render.renderer import render
from training.samples import MAPLE, SAMPLES, lay_out
from vision_scorer import score_photo
from vision_scorer.discs.colour_space import to_lab, to_rgb
from vision_scorer.discs.lighting import GAMMA, BoardLight
from vision_scorer.discs.sides import SideColour, sort_into_sides

MAPLE_RGB, WHITE_RGB = np.array([230, 200, 155]), np.full(3, 238)
LIGHTS = {
    "daylight": (1, 1, 1),
    "dim": (0.35, 0.35, 0.35),
    "warm": (1, 0.83, 0.62),
    "dim and warm": (0.5, 0.42, 0.33),
    "cool": (0.7, 0.8, 1),
    "green": (0.88, 1, 0.85),
}


def lit_board(words, gains, sheen=0.0, tilt_deg=10.0):
    """The Lab colours of one disc of each word on a maple board, and what the picture shows of the light."""
    paints = np.array([DISC_SHADES[word][-1 if word == "natural" else 0] for word in words]) / 255
    faces_rgb = 255 * (paints**GAMMA + sheen) ** (1 / GAMMA) * gains
    white_rgb = WHITE_RGB * gains
    return to_lab(faces_rgb), BoardLight(MAPLE_RGB * gains, white_rgb.max(), white_rgb, 1.0, tilt_deg)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    "words", [("natural", "black"), ("pink", "black"), ("red", "blue"), ("red", "green"), ("natural",)]
)
def test_the_words_do_not_change_with_the_light(words, light):
    face_lab, lighting = lit_board(words, np.array(LIGHTS[light]))
    assert sort_into_sides(face_lab, 2, lighting=lighting).colours == words


@pytest.mark.parametrize("light", ["daylight", "dim", "cool"])  # in warm light it looks just like natural
def test_white_stays_white(light):
    face_lab, lighting = lit_board(("white", "blue"), np.array(LIGHTS[light]))
    assert sort_into_sides(face_lab, 2, lighting=lighting).colours == ("white", "blue")


@pytest.mark.parametrize("light", ["daylight", "cool"])
def test_a_low_cameras_sheen_leaves_black_black_and_red_red(light):
    face_lab, lighting = lit_board(("black", "red"), np.array(LIGHTS[light]), sheen=0.16, tilt_deg=72)
    assert sort_into_sides(face_lab, 2, lighting=lighting).colours == ("black", "red")


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    ("words", "paints_rgb"),
    [
        (("blue", "black"), [(24, 34, 78), (24, 24, 26)]),
        (("red", "orange"), [(205, 35, 35), (240, 115, 25)]),
        (("natural", "white"), [(232, 204, 158), (240, 238, 232)]),
        (("brown", "black"), [(88, 54, 38), (28, 26, 26)]),
    ],
)
def test_near_paints_are_two_sides_and_either_alone_is_one(words, paints_rgb, light):
    gains = np.array(LIGHTS[light])
    shades = np.array([0.93, 1, 1.05])[:, None]
    face_lab = to_lab(np.vstack([paint * shades for paint in paints_rgb]) * gains)
    lighting = lit_board(words, gains)[1]
    first, second = np.reshape(sort_into_sides(face_lab, 2, lighting=lighting).colours, (2, 3))
    assert len({*first}) == len({*second}) == 1 and first[0] != second[0]
    for alone_lab in face_lab.reshape(2, 3, 3):
        alone = sort_into_sides(alone_lab, 2, lighting=lighting)
        assert (len(alone.sides), alone.alternatives) == (1, {})


@pytest.mark.parametrize("red_rgb", [(255, 75, 45), (255, 95, 60), (250, 85, 35)])
def test_a_red_that_clips_under_a_warm_lamp_is_not_orange(red_rgb):
    lighting = BoardLight(np.array([255.0, 232, 160]), 255, np.array([255.0, 245, 215]), 1.0, 70)
    assert sort_into_sides(to_lab(np.array([red_rgb])), 2, lighting=lighting).colours == ("red",)


@pytest.mark.parametrize("word", ["black", "red", "blue", "green"])
def test_a_small_disc_keeps_its_word_when_the_woods_colour_bleeds_into_it(word):
    face_lab, lighting = lit_board((word,), np.ones(3), sheen=0.04, tilt_deg=72)
    face_lab[:, 1:] += 0.3 * (to_lab(MAPLE_RGB)[:, 1:] - face_lab[:, 1:])
    assigned = sort_into_sides(face_lab, 2, lighting=lighting)
    assert (assigned.colours, assigned.other_words) == ((word,), {})


def test_sides_hold_their_measured_colours_so_that_a_saved_tables_still_match():
    face_lab, lighting = lit_board(("natural",), np.array(LIGHTS["dim"]))
    saved = SideColour("brown", tuple(face_lab[0].round(1)))
    assert sort_into_sides(face_lab, 2, [saved], lighting=lighting).sides == (saved,)


def test_lab_converts_back_to_rgb():
    rgb = np.array([shades[0] for shades in DISC_SHADES.values()], float)
    assert to_rgb(to_lab(rgb)) == pytest.approx(rgb, abs=2)


@pytest.mark.parametrize("zone", [(), ((0.86, 0.62, 0.36),)], ids=["plain", "a pale centre"])
def test_a_pale_zone_on_a_dark_board_is_not_taken_for_bright_light(zone):
    navy = replace(MAPLE, surface=(0.08, 0.16, 0.24), paint=(0.9, 0.9, 0.85), wooden=False, zones=zone)
    discs = lay_out(natural=[(55, 40), (45, 170)], blue=[(150, 200)])
    scene = replace(SAMPLES["standing"], board=navy, discs=discs)
    score = score_photo(render(scene).rgb)
    assert {player.colour: player.total for player in score.players} == {"natural": 30, "blue": 10}
