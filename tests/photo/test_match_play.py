"""What a tournament's camera sees besides discs: hands and lamps."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from training.render.match_play import draw_lamp_reflection
from training.render.renderer import render
from training.render.scene import Hand, aim_camera
from training.samples import SAMPLES, lay_out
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
