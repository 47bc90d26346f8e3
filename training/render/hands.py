"""Draw arms and hands as tapered limbs."""

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, length

from training.render import paints
from training.render.scene import Colour, Hand, Viewpoint
from training.render.solids import blend
from training.render.textures import smooth_noise

Limb = tuple[Array, Array, float, float, Colour]  # two ends (x, y, z), their radii, and a colour


def _limbs(hand: Hand, rng: Generator) -> list[Limb]:
    """The limbs of a randomly posed hand and sleeve, in drawing order."""
    back = np.array([*directions(np.array(hand.from_rad)), 0])
    side, up = np.array([-back[1], back[0], 0]) * rng.choice([-1, 1]), np.array([0, 0, 1])
    size, skin = rng.uniform(0.85, 1.35), paints.mix(rng, paints.SKINS)
    tip = np.array(hand.tip_mm)
    knuckle = tip + (back * rng.uniform(35, 75) + up * rng.uniform(20, 50)) * size
    wrist = knuckle + (back * 85 + side * 25 + up * rng.uniform(-15, 25)) * size
    elbow = wrist + back * 330 + side * rng.normal(0, 90) + up * rng.uniform(0, 110)
    cuff = wrist + (elbow - wrist) * rng.choice([0.05, 0.3, 0.9])
    limbs = [
        (elbow, wrist, 42 * size, 26 * size, skin),
        (elbow, cuff, 54 * size, 36 * size, paints.random_paint(rng)),
    ]
    for finger in (3, 2, 1, 0, -1):  # -1 is the thumb
        root = knuckle + side * finger * 19 * size + back * (38 if finger < 0 else finger * 4) * size
        end = (
            tip + (side * finger * rng.uniform(13, 27) + back * abs(rng.normal(0, 22) * finger) ** 0.9) * size
        )
        joint = (root + end) / 2 + (up * rng.uniform(5, 18) - back * 8) * size
        limbs += [(wrist, root, 26 * size, 13 * size, skin), (joint, end, 9.5 * size, 8 * size, skin)]
        limbs.append((root, joint, 11.5 * size, 9.5 * size, skin))
    return limbs


def draw_hand(image: Array, hidden: Array, viewpoint: Viewpoint, hand: Hand, rng: Generator) -> None:
    """Draw a hand and its shadow on `image`, and mark the pixels that it covers in the mask `hidden`."""
    limbs = _limbs(hand, rng)
    shadow, slope = np.zeros(image.shape[:2], np.float32), rng.normal(0, 0.4, 2)
    px_per_mm = float(length(np.diff(viewpoint.view.to_image(np.array([[0.0, 0], [1, 0]])), axis=0))[0])
    for start, end, radius_mm, _, _ in limbs:
        ends = viewpoint.view.to_image(np.array([point[:2] + slope * point[2] for point in (start, end)]))
        cv2.line(
            shadow,
            *np.clip(ends, -9999, 9999).astype(int).tolist(),
            (1,),
            max(1, int(1.5 * radius_mm * px_per_mm)),
        )  # type: ignore[call-overload]
    soft_px = 1 + int(rng.uniform(6, 45) * px_per_mm)
    image *= (1 - rng.uniform(0.05, 0.45) * cv2.blur(shadow, (soft_px, soft_px)))[..., None]
    mottle = 1 + 0.06 * smooth_noise(rng, viewpoint.size_px, (40, 40))
    roundness, light = rng.uniform(0.15, 0.5), rng.uniform(0.5, 1.1)
    for start, end, start_mm, end_mm, colour in limbs:
        a, b = (
            viewpoint.project(point[:2], min(point[2], viewpoint.camera.position_mm[2] * 0.6))
            for point in (start, end)
        )
        a_px, b_px = (
            r * viewpoint.focal_px / np.linalg.norm(p - viewpoint.camera.position_mm)
            for p, r in ((start, start_mm), (end, end_mm))
        )
        window = viewpoint.window(np.array([a, b]), max(a_px, b_px) + 2)
        if window is None:
            continue
        y, x = (axis.astype(np.float32) for axis in np.ogrid[window])
        (a_x, a_y), (run_x, run_y) = a.tolist(), (b - a).tolist()
        along = np.clip(((x - a_x) * run_x + (y - a_y) * run_y) / (run_x**2 + run_y**2 + 1e-6), 0, 1)
        radius_px = float(a_px) + float(b_px - a_px) * along
        depth_px = radius_px - np.hypot(x - a_x - along * run_x, y - a_y - along * run_y)
        cover = np.clip(depth_px + 0.5, 0, 1)
        shade = light * (1 - roundness * np.clip(1 - depth_px / radius_px, 0, 1) ** 2) * mottle[window]
        blend(image[window], shade[..., None] * np.array(colour, np.float32), cover)
        hidden[window] = np.maximum(hidden[window], cover)
