"""What a tournament's camera sees besides discs: hands, players, titles, lamps and stacks."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from training.render import clutter
from training.render.match_play import draw_lamp_reflection
from training.render.renderer import render
from training.render.scene import Hand, SceneDisc, aim_camera
from training.samples import PAINTS, SAMPLES, lay_out
from vision_scorer import score_photo

DISCS = lay_out(red=[(52, 200), (150, 310)], black=[(140, 15), (248, 235)])
TOTALS = {"red": 25, "black": 15}
SIDE = replace(SAMPLES["overhead"], viewpoint=aim_camera((1000, 460), 69, 2000, 2300), discs=DISCS)


def outcome(rgb):
    score = score_photo(rgb)
    codes = {warning.code for warning in score.warnings} - {"twenties_unknown"}
    return {player.colour: player.total for player in score.players}, codes


def drawn_on(rgb, draw):
    image = rgb.astype(np.float32) / 255
    draw(image)
    return cv2.convertScaleAbs(image, alpha=255)


@pytest.fixture(scope="module")
def side():
    return render(SIDE).rgb


@pytest.mark.parametrize("seed", range(3))
def test_a_lamps_reflection_is_not_a_disc(side, seed):
    def draw(image):
        rng = np.random.default_rng(seed)
        for xy_mm in ((-200, 60), (30, 190), (190, -130)):
            draw_lamp_reflection(image, SIDE, np.array(xy_mm, float), rng)

    assert outcome(drawn_on(side, draw)) == (TOTALS, set())


@pytest.mark.parametrize(("tip_mm", "codes"), [(-285, set()), (-190, {"hidden_area"})])
def test_a_hand_asks_for_review_only_when_it_could_hide_a_scoring_disc(tip_mm, codes):
    assert outcome(render(replace(SIDE, hands=(Hand((tip_mm, 0, 10), np.pi),))).rgb) == (TOTALS, codes)


def test_a_stack_on_the_surface_is_not_counted_and_asks_for_review():
    stack = [SceneDisc((-60.0, 200.0), "red", PAINTS["red"], "holder", 9.5 * level) for level in range(4)]
    assert outcome(render(replace(SIDE, discs=(*DISCS, *stack))).rgb) == (TOTALS, {"hidden_area"})


@pytest.mark.parametrize("seed", range(3))
def test_a_player_in_front_of_the_board_asks_for_review(side, seed):
    def draw(image):
        clutter.draw_person(image, np.array([780.0, 370.0]), 75, np.random.default_rng(seed))

    assert "hidden_area" in outcome(drawn_on(side, draw))[1]


def test_a_title_that_does_not_reach_the_rim_asks_for_review(side):
    titled = side.copy()
    cv2.rectangle(titled, (250, 245), (430, 285), (20, 40, 130), -1)
    cv2.putText(titled, "FINAL", (275, 278), cv2.FONT_HERSHEY_DUPLEX, 1.3, (255, 255, 255), 2)
    assert "hidden_area" in outcome(titled)[1]
