"""A rendered board with discs of four colours, and where to tap one of each."""

from dataclasses import replace
from functools import cache

import numpy as np

from training.render.renderer import render
from training.render.scene import aim_camera
from training.samples import SAMPLES, lay_out
from vision_scorer import score_photo

# Red has 30, black 15, blue 15 and natural 25.
DISCS = lay_out(
    red=[(52, 200), (150, 310), (255, 35)],
    black=[(140, 15), (248, 235)],
    blue=[(160, 120), (260, 150)],
    natural=[(60, 60), (150, 250)],
)
SCENE = replace(SAMPLES["overhead"], viewpoint=aim_camera((1100, 1000), 12, 900, 1050), discs=DISCS)


@cache
def picture():
    return render(SCENE).rgb


def relit(rgb):
    """The picture in a dimmer and cooler light."""
    return (rgb * np.array([0.6, 0.68, 0.8])).astype(np.uint8)


@cache
def places_px():
    """A disc of each colour of the scene, found by its place on the board and not by its colour."""
    found = score_photo(picture()).discs
    distances_mm = {"red": 52, "black": 140, "blue": 160, "natural": 60}
    return {
        word: min(found, key=lambda disc: abs(np.hypot(*disc.xy_mm) - distance_mm)).xy_px
        for word, distance_mm in distances_mm.items()
    }
