"""Procedural textures: wood, a decorated playing surface, and a cluttered background."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions, even_angles

from training.render import paints
from training.render.scene import Colour, SceneBoard
from training.render.solids import blend, coverage

TEXTURE_RADIUS_MM = 350.0
LETTERS = list("ABCDEGHKMNOOQRSTaeocbd&0123456789")


def smooth_noise(rng: Generator, size_px: tuple[int, int], cells_xy: tuple[Any, Any]) -> Array:
    """Smooth noise of about unit standard deviation, interpolated from a grid of `cells_xy`."""
    coarse = rng.standard_normal(cells_xy[::-1], dtype=np.float32)
    return cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC)


def wood(rng: Generator, size_px: int, colour: Colour, contrast: float) -> Array:
    """A square of wood with streaks, growth rings and joined planks, whose strength is `contrast`."""
    size = (size_px, size_px)
    across = np.linspace(0, 1, size_px, dtype=np.float32)[:, None]
    swirl = smooth_noise(rng, size, (rng.integers(2, 7), rng.integers(3, 14))) * rng.uniform(0.005, 0.06)
    growth = np.abs(np.sin((across + swirl) * rng.uniform(40, 220))) ** 3 - 0.4
    shade = growth * rng.uniform(-1, 0.5) + smooth_noise(
        rng, size, (rng.integers(4, 30), size_px // 2)
    ) * rng.uniform(0.1, 0.5)
    shade += smooth_noise(rng, size, (rng.integers(2, 40), rng.integers(8, 60))) * rng.uniform(0.1, 0.5)
    shade += smooth_noise(rng, size, (size_px // rng.integers(2, 12), size_px)) * rng.uniform(0, 0.5)  # pores
    for _ in range(rng.integers(0, 3)):
        shade[rng.integers(size_px) :] += rng.normal(0, 1.1)
    shade = np.maximum(shade, -0.6 / (contrast + 1e-3))
    return cv2.merge(
        [part * (1 + shade * (contrast * depth)) for part, depth in zip(colour, (0.8, 1, 1.25), strict=True)]
    )


def paint_mask(image: Array, mask: Array, centre_px: Array, colour: Colour, opacity: float = 1.0) -> None:
    """Paint an 8-bit mask onto the image, if it fits there whole."""
    left, top = (centre_px - np.array(mask.shape[::-1]) / 2).astype(int)
    patch = image[max(top, 0) : top + mask.shape[0], max(left, 0) : left + mask.shape[1]]
    if patch.shape[:2] == mask.shape:
        blend(patch, colour, mask * np.float32(opacity / 255))


def text_mask(text: str, height_px: float, weight: int, angle_rad: float) -> Array:
    """An 8-bit mask of the text, rotated by `angle_rad`."""
    side = 34 * len(text) + 30
    mask = np.zeros((side, side), np.uint8)
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 1.3, 1)
    cv2.putText(
        mask,
        text,
        ((side - width) // 2, (side + height) // 2),
        cv2.FONT_HERSHEY_SIMPLEX,
        1.3,
        (255,),
        1,
        cv2.LINE_AA,
    )
    rotation = cv2.getRotationMatrix2D((side / 2, side / 2), np.degrees(angle_rad), 1)
    turned = cv2.warpAffine(cv2.dilate(mask, np.ones((weight, weight), np.uint8)), rotation, (side, side))
    final = max(2, int(side * height_px / 28))
    return cv2.resize(turned, (final, final), interpolation=cv2.INTER_AREA)


def _paint_zones(texture: Array, board: SceneBoard) -> None:
    """Paint inside each ring, leaving the grain to show through."""
    axis_mm = (np.arange(len(texture), dtype=np.float32) / len(texture) * 2 - 1) * TEXTURE_RADIUS_MM
    radius_mm, grain = np.hypot(axis_mm, axis_mm[:, None]), texture / np.array(board.surface, np.float32)
    for ring_mm, colour in reversed(list(zip(board.rings_mm, board.zones, strict=False))):
        blend(texture, grain * colour, coverage(float(ring_mm) - radius_mm))


def surface_texture(rng: Generator, board: SceneBoard, size_px: int, degradation: float) -> Array:
    """The playing surface with everything printed on it but the three rings, which are drawn exactly."""
    contrast = (0.015 + 0.24 * degradation * rng.random()) if board.wooden else rng.uniform(0, 0.02)
    rotation = cv2.getRotationMatrix2D((size_px / 2, size_px / 2), rng.uniform(0, 360), 1)
    texture = cv2.warpAffine(
        wood(rng, size_px, board.surface, contrast),
        rotation,
        (size_px, size_px),
        borderMode=cv2.BORDER_REFLECT,
    )
    if board.zones:
        _paint_zones(texture, board)
    px_per_mm = size_px / 2 / TEXTURE_RADIUS_MM

    def at(radius_mm: float, angle: float) -> Array:
        return size_px / 2 + directions(np.array(angle)) * radius_mm * px_per_mm

    inner, middle, outer = board.rings_mm
    marks = np.zeros((size_px, size_px), np.uint8)
    start_mm = middle if rng.random() < 0.85 else rng.choice([0, inner])
    for angle in even_angles(4) + board.turn_rad + np.pi / 4:
        ends = [tuple((at(radius, angle) * 16).astype(int).tolist()) for radius in (start_mm, outer)]
        cv2.line(
            marks,
            ends[0],
            ends[1],
            (min(255, int(200 * board.line_mm * px_per_mm)),),
            max(1, int(board.line_mm * px_per_mm * 0.8)),
            cv2.LINE_AA,
            4,
        )
    for _ in range(rng.poisson(6 * degradation)):  # scratches
        stroke = rng.uniform(0, size_px, 2) + np.cumsum(rng.normal(0, size_px / 60, (3, 2)), axis=0)
        cv2.polylines(marks, [stroke.astype(np.int32)], False, (int(rng.uniform(15, 90)),), 1, cv2.LINE_AA)
    paint_mask(texture, marks, np.array([size_px / 2, size_px / 2]), board.paint)
    if rng.random() < 0.55:
        height_px, weight = rng.uniform(8, 25) * px_per_mm, int(rng.integers(1, 6))
        places = {"20": board.hole_radius_mm + rng.uniform(14, 24), "15": inner * rng.uniform(0.7, 0.85)}
        for text, radius_mm in {**places, "10": (inner + middle) / 2, "5": (middle + outer) / 2}.items():
            for angle in even_angles(4) + board.turn_rad:
                paint_mask(
                    texture,
                    text_mask(text, height_px, weight, np.pi / 2 - angle),
                    at(radius_mm, angle),
                    board.paint,
                )
    for _ in range(rng.poisson(2.5 * degradation)):
        logo_colour = board.paint if rng.random() < 0.6 else paints.random_paint(rng)
        place = at(rng.uniform(45, outer), rng.uniform(0, 2 * np.pi))
        paint_mask(texture, _logo(rng, px_per_mm), place, logo_colour, rng.uniform(0.3, 1))
    return texture


def _logo(rng: Generator, px_per_mm: float) -> Array:
    """An 8-bit mask of a mark that must not be taken for a disc: a word, leaf, monogram or knot."""
    kind = rng.random()
    if kind < 0.4:
        text = "".join(rng.choice(LETTERS, rng.integers(1, 6)))
        return text_mask(text, rng.uniform(8, 32) * px_per_mm, int(rng.integers(1, 5)), rng.uniform(0, 7))
    mask = np.zeros((96, 96), np.uint8)
    if kind < 0.65:
        corners = int(rng.integers(2, 9)) * 2
        radii = np.where(np.arange(corners) % 2, rng.uniform(8, 28), 46) * rng.uniform(0.7, 1, corners)
        cv2.fillPoly(
            mask,
            [(48 + directions(even_angles(corners) + rng.random()) * radii[:, None]).astype(np.int32)],
            (255,),
        )
    elif kind < 0.8:
        mask = cv2.resize(
            text_mask("".join(rng.choice(LETTERS, 2)), 28, 3, rng.uniform(0, 7)), (96, 96)
        ).astype(np.uint8)
        cv2.circle(mask, (48, 48), 43, (255,), int(rng.integers(2, 7)))
    else:
        cv2.ellipse(
            mask,
            (48, 48),
            (int(rng.uniform(5, 26)), int(rng.uniform(4, 13))),
            rng.uniform(0, 180),
            0,
            360,
            (200,),
            -1,
        )
        mask = cv2.GaussianBlur(mask, (0, 0), rng.uniform(2, 7)).astype(np.uint8)
    side = max(3, int(rng.uniform(16, 70) * px_per_mm))
    return cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA)


def background(rng: Generator, size_px: tuple[int, int], degradation: float) -> Array:
    """RGB floats of a floor with random shapes on it, more of them at a higher `degradation`."""
    floor = (
        paints.random_wood(rng)
        if rng.random() < 0.5
        else paints.as_colour(rng.random() + rng.normal(0, 0.04, 3))
    )
    image = cv2.resize(wood(rng, 256, floor, rng.uniform(0.01, 0.12)), size_px)
    for _ in range(rng.poisson(30 * degradation**2)):
        centre = rng.random(2) * size_px
        extent = np.exp(rng.uniform(-5, -1.6, 2)) * size_px[0]
        outline = cv2.ellipse2Poly(
            centre.astype(int).tolist(),
            (extent + 1).astype(int).tolist(),
            int(rng.integers(180)),
            0,
            360,
            int(rng.choice([10, 90, 90])),
        )
        cv2.fillPoly(image, [np.array(outline)], paints.random_paint(rng))
    return image
