"""Pictures that a broadcast shows instead of the board."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.render import clutter, paints, textures
from training.render.renderer import render
from training.render.scene import aim_camera
from training.samples import SAMPLES

CUTAWAYS = ("black", "title", "crowd", "player", "hall", "table", "logo")


def _other_board(size_px: tuple[int, int], tilt_deg: float) -> Array:
    """A board with natural and blue discs on it."""
    viewpoint = aim_camera(size_px, tilt_deg, 1400, 1.7 * size_px[1])
    return render(replace(SAMPLES["standing"], viewpoint=viewpoint)).rgb


@cache
def cutaway_picture(name: str, size_px: tuple[int, int]) -> Array:
    """One of `CUTAWAYS`, as 8-bit RGB."""
    (width, height), rng = size_px, np.random.default_rng(11)
    rgb: Array = np.zeros((height, width, 3), np.uint8)
    if name == "title":
        rgb[:] = (20, 45, 100)
        place, font = (width // 6, height // 2), cv2.FONT_HERSHEY_DUPLEX
        cv2.putText(rgb, "CLUB FINAL", place, font, width / 320, (240, 240, 240), 3, cv2.LINE_AA)
    elif name == "table":
        rgb = _other_board(size_px, tilt_deg=55)
    elif name == "logo":
        side_px = height * 3 // 4
        rgb[:] = (20, 45, 100)
        rgb[height // 8 :, width // 4 :][:side_px, :side_px] = _other_board((side_px, side_px), tilt_deg=0)
    elif name == "crowd":
        rgb = cv2.convertScaleAbs(textures.background(rng, size_px, 1.0), alpha=200)
        head_px = height // 16
        for x, y in sorted((rng.random((40, 2)) * size_px).astype(int).tolist(), key=lambda xy: xy[1]):
            shirt, skin = (
                np.multiply(paint, 255) for paint in (paints.random_paint(rng), paints.mix(rng, paints.SKINS))
            )
            cv2.ellipse(rgb, (x, y + 3 * head_px), (2 * head_px, 2 * head_px), 0, 0, 360, shirt.tolist(), -1)
            cv2.circle(rgb, (x, y), head_px, skin.tolist(), -1, cv2.LINE_AA)
    elif name in ("player", "hall"):
        room = clutter.room(rng, size_px)
        for _ in range(1 if name == "player" else 9):
            neck, head_share = ((0.5, 0.5), 0.18) if name == "player" else (rng.uniform(0.05, 0.9, 2), 0.04)
            clutter.draw_person(room, np.multiply(neck, size_px), head_share * height, rng)
        rgb = cv2.convertScaleAbs(room, alpha=255)
    return rgb
