"""Round things that are not boards: targets, dartboards, clocks, plates, trays and logos."""

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles
from vision_scorer.calibration.presets import OUTER_RING_MM

from training.render import paints, textures
from training.render.clutter import any_colour, draw_words, fill_shape, oval
from training.render.solids import blend

FACE_PX, RADIUS_PX = 256, 120
_MIDDLE = (FACE_PX // 2, FACE_PX // 2)


def _circle(face: Array, share: float, colour: tuple[float, ...], width_px: int = -1) -> None:
    cv2.circle(face, _MIDDLE, int(share * RADIUS_PX), colour, width_px)


def _point(share: float, angle_rad: float) -> list[int]:
    return (_MIDDLE + directions(np.array(angle_rad)) * share * RADIUS_PX).astype(int).tolist()


def _target(face: Array, rng: Generator) -> None:
    count, filled = int(rng.integers(3, 12)), rng.random() < 0.7
    for number in range(count, 0, -1):
        if filled and (count < 6 or number % 2 == count % 2):
            _circle(face, number / count, paints.random_paint(rng))
        _circle(face, number / count, (0.1, 0.1, 0.1), 1)


def _dartboard(face: Array, rng: Generator) -> None:
    plain, bright = ((0.08, 0.08, 0.08), paints.random_wood(rng)), ((0.8, 0.1, 0.1), (0.1, 0.5, 0.2))
    _circle(face, 1, plain[0])
    for share, colours in ((0.76, bright), (0.72, plain), (0.48, bright), (0.44, plain)):
        for sector in range(20):
            radii = (int(share * RADIUS_PX),) * 2
            cv2.ellipse(face, _MIDDLE, radii, 0, 18 * sector, 18 * sector + 18, colours[sector % 2], -1)
    _circle(face, 0.07, bright[1])


def _clock(face: Array, rng: Generator) -> None:
    ink = any_colour(rng)
    _circle(face, rng.uniform(0.8, 0.95), any_colour(rng))
    for angle in even_angles(12):
        cv2.line(face, _point(0.68, angle), _point(0.78, angle), ink, 3)
    for share in (0.45, 0.7):
        cv2.line(face, _MIDDLE, _point(share, rng.uniform(0, 7)), ink, int(rng.integers(2, 6)))


def _plate(face: Array, rng: Generator) -> None:
    """A plate, a bowl, a tray or a bare round of wood."""
    face[:] = textures.wood(
        rng, FACE_PX, paints.random_wood(rng) if rng.random() < 0.6 else any_colour(rng), 0.15 * rng.random()
    )
    for share in rng.uniform(0.5, 0.98, rng.integers(0, 3)):
        _circle(
            face, share, (face.mean(axis=(0, 1)) * rng.uniform(0.4, 1.2)).tolist(), int(rng.integers(1, 9))
        )
    for _ in range(rng.poisson(1)):
        fill_shape(
            face, oval(_MIDDLE + rng.normal(0, 30, 2), rng.uniform(5, 40, 2), rng), any_colour(rng), rng
        )


def _logo(face: Array, rng: Generator) -> None:
    """A badge with a name across it. Many are drawings of a board."""
    ink, width_px = paints.random_paint(rng), int(rng.integers(2, 6))
    _circle(face, rng.uniform(0.75, 0.95), paints.random_wood(rng) if rng.random() < 0.4 else any_colour(rng))
    if rng.random() < 0.6:
        for share in np.array([0.27, 0.53, 0.8]) * rng.uniform(0.85, 1.1):
            _circle(face, share, ink, width_px)
        for angle in even_angles(8) if rng.random() < 0.5 else ():
            cv2.circle(face, _point(0.27, angle), 4, ink, -1)
    for _ in range(rng.poisson(1.5)):
        fill_shape(
            face, oval(_MIDDLE + rng.normal(0, 35, 2), rng.uniform(8, 45, 2), rng), any_colour(rng), rng
        )
    if rng.random() < 0.5:
        face[100:160] = any_colour(rng)
    for _ in range(rng.integers(1, 3)):
        draw_words(
            face, rng.uniform((10, 125), (50, 155)), rng.uniform(28, 48), paints.random_paint(rng), rng
        )


def draw_decoy(image: Array, board_to_image: Array, rng: Generator) -> None:
    """Draw a random round thing about where a board with this homography would be."""
    face = np.full((FACE_PX, FACE_PX, 3), any_colour(rng), np.float32)
    [_target, _dartboard, _clock, _plate, _plate, _logo, _logo][rng.integers(7)](face, rng)
    mask = np.zeros(face.shape[:2], np.float32)
    _circle(mask, 1, (1,))
    mm_per_px = OUTER_RING_MM * rng.uniform(1, 1.3) / RADIUS_PX
    cos, sin = directions(rng.uniform(0, 7, ()) * rng.integers(2)) * mm_per_px
    face_to_board = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ [
        [1, 0, -_MIDDLE[0]],
        [0, 1, -_MIDDLE[1]],
        [0, 0, 1],
    ]
    seen, opacity = (
        cv2.warpPerspective(
            cv2.GaussianBlur(layer, (0, 0), 0.7), board_to_image @ face_to_board, image.shape[1::-1]
        )
        for layer in (face, mask)
    )
    blend(image, seen, opacity)
