"""Pictures that a broadcast shows instead of the board."""

from functools import cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.render import clutter, paints, textures

CUTAWAYS = ("black", "title", "crowd", "player", "hall")


@cache
def cutaway_picture(name: str, size_px: tuple[int, int]) -> Array:
    """One of `CUTAWAYS`, as 8-bit RGB."""
    (width, height), rng = size_px, np.random.default_rng(11)
    rgb: Array = np.zeros((height, width, 3), np.uint8)
    if name == "title":
        rgb[:] = (20, 45, 100)
        place, font = (width // 6, height // 2), cv2.FONT_HERSHEY_DUPLEX
        cv2.putText(rgb, "CLUB FINAL", place, font, width / 320, (240, 240, 240), 3, cv2.LINE_AA)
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
