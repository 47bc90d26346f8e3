"""Advice on the camera's place, for the sample photo and for faults made in it."""

from dataclasses import replace

import numpy as np
from PIL import Image

from tests.support.browser import SAMPLES
from vision_scorer import score_photo
from vision_scorer.live.placing import placing_advice


def test_each_fault_is_named_and_a_good_place_has_none():
    rgb = np.array(Image.open(SAMPLES / "overhead.jpg"))
    board = score_photo(rgb).board
    rings_px = np.array(board.rings_px)
    (left, top), (right, bottom) = rings_px[-1].min(axis=0).astype(int), rings_px[-1].max(axis=0).astype(int)
    glaring = rgb.copy()
    glaring[top:bottom, left : left + (right - left) // 5] = 255
    cases = {
        None: (board, rgb),
        "cut_off": (board, rgb[:, : right - 5]),
        "too_small": (replace(board, rings_px=rings_px * 250 / (right - left)), rgb),
        "too_low": (replace(board, tilt_deg=75), rgb),
        "glare": (board, glaring),
    }
    found = {code: [each.code for each in placing_advice(*case)] for code, case in cases.items()}
    assert found == {code: [code] if code else [] for code in cases}
