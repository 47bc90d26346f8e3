"""Flat pictures of what surrounds a board: rooms, people, titles and captions. Images are RGB floats."""

import cv2
import numpy as np
from numpy.random import Generator
from vision_scorer.calibration.geometry import Array, directions

from training.render import paints, textures
from training.render.scene import Colour
from training.render.solids import blend

FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX)


def any_colour(rng: Generator) -> Colour:
    """A colour of clothes, furniture or walls: mostly dull, and now and then that of wood or skin."""
    kind = rng.random()
    if kind < 0.45:
        return paints.as_colour(rng.random() ** 1.3 + rng.normal(0, 0.03, 3))
    if kind < 0.6:
        return paints.random_wood(rng)
    return paints.mix(rng, paints.SKINS) if kind < 0.68 else paints.random_paint(rng)


def fill_shape(image: Array, outline_px: Array, colour: Colour, rng: Generator) -> Array:
    """Fill a polygon with shaded, perhaps striped, colour. Returns its mask over the whole image."""
    mask = np.zeros(image.shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.clip(outline_px, -5000, 5000).astype(np.int32)], (255,), cv2.LINE_AA)
    left, top, width, height = cv2.boundingRect(mask)
    if min(width, height) < 2:
        return mask
    cells = rng.integers(2, 9, 2)
    shade = 1 + rng.uniform(0.02, 0.25) * textures.smooth_noise(rng, (width, height), (cells[0], cells[1]))
    y, x = np.ogrid[:height, :width]
    for _ in range(rng.choice(3, p=[0.8, 0.1, 0.1])):
        wave_x, wave_y = rng.normal(0, 0.4, 2)
        shade *= 1 + rng.uniform(0.1, 0.5) * np.sign(np.sin(x * wave_x + y * wave_y), dtype=np.float32)
    window = np.s_[top : top + height, left : left + width]
    blend(image[window], shade[..., None] * np.array(colour, np.float32), mask[window] / np.float32(255))
    return mask


def oval(centre_px: Array, radii_px: Array, rng: Generator, corners: int = 24) -> Array:
    """An uneven, tilted oval."""
    angles = np.arange(corners) * 2 * np.pi / corners + np.pi / corners
    points = directions(angles) * radii_px * rng.normal(1, 0.03, (corners, 1))
    cos, sin = directions(rng.normal(0, 0.3, ()))
    return centre_px + points @ np.array([[cos, sin], [-sin, cos]])


def draw_person(image: Array, neck_px: Array, head_px: float, rng: Generator) -> Array:
    """Draw a torso, arms and a head of radius `head_px`. Returns the mask of what they cover."""
    shirt, skin = any_colour(rng), paints.mix(rng, paints.SKINS)
    parts = [((0.0, 3.0), (2.1, 3.2), shirt), ((0, -0.8), (0.85, 1.1), skin)]
    parts.append(((0, -1.3), (0.9, rng.uniform(0.4, 1.0)), paints.as_colour(np.array(skin) * rng.random())))
    for side in (-1, 1):
        parts.append(((side * 2.1, 2.2), (0.7, 1.9), shirt))
        parts.append(((side * rng.uniform(0.5, 3), rng.uniform(3, 4.5)), (1.6, 0.45), skin))
    masks = [
        fill_shape(
            image, oval(neck_px + np.multiply(at, head_px), np.multiply(radii, head_px), rng), colour, rng
        )
        for at, radii, colour in parts
    ]
    return np.maximum.reduce(masks)


def draw_words(image: Array, start_px: Array, height_px: float, colour: Colour, rng: Generator) -> Array:
    """Draw a line of random letters. Returns their mask."""
    mask = np.zeros(image.shape[:2], np.uint8)
    words = "".join(rng.choice([*textures.LETTERS, " ", " "], rng.integers(2, 16)))
    weight = max(1, int(height_px * rng.uniform(0.06, 0.16)))
    place = start_px.astype(int).tolist()
    cv2.putText(mask, words, place, int(rng.choice(FONTS)), height_px / 22, (255,), weight, cv2.LINE_AA)
    image[mask > 127] = colour
    return mask


def room(rng: Generator, size_px: tuple[int, int]) -> Array:
    """A floor or a table, often under a jumble of furniture and people."""
    image, size = textures.background(rng, size_px, rng.random()), np.array(size_px)
    busy = rng.choice([0, 0.3, 1], p=[0.2, 0.2, 0.6])
    for _ in range(rng.poisson(22 * busy)):
        radii_px = np.exp(rng.uniform(-4.5, -1.5) + rng.normal(0, 0.6, 2)) * size[0]
        outline = oval(rng.random(2) * size, radii_px, rng, int(rng.choice([4, 4, 5, 24])))
        fill_shape(image, outline, any_colour(rng), rng)
    for _ in range(rng.poisson(16 * busy)):  # legs of chairs, ropes and the edges of tiles
        start = rng.random(2) * size
        end = start + rng.normal(0, (0.08, 0.2)) * size
        ends = np.array([start, end]).astype(int).tolist()
        cv2.line(image, ends[0], ends[1], any_colour(rng), int(rng.integers(1, 6)))
    for _ in range(rng.poisson(3 * busy)):
        draw_person(image, rng.uniform((0, -0.2), (1, 0.45)) * size, rng.uniform(0.015, 0.06) * size[0], rng)
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.5))


def draw_titles(image: Array, rng: Generator) -> Array:
    """Draw a broadcast's bar or box with words on it, or a title. Returns the mask of what is hidden."""
    height, width = image.shape[:2]
    hidden, kind = np.zeros((height, width), np.uint8), rng.random()
    top = int(height * rng.uniform(0.7, 0.85))
    left, right = (0, width) if kind < 0.45 else sorted(rng.integers(0, width, 2).tolist())
    if kind < 0.45:
        image[top:] += (rng.choice([0, 0, 1]) - image[top:]) * rng.uniform(0.4, 0.85)
    elif kind < 0.8:
        hidden[top:, left:right] = 255
        for row in range(top, height, max(4, (height - top) // 4)):
            image[row:, left:right] = paints.random_paint(rng)
    for _ in range(rng.integers(1, 5)):
        is_title = kind >= 0.8
        start = (
            rng.uniform((0, 0.1), (0.5, 1)) * (width, height)
            if is_title
            else rng.uniform((left, top), (right + 1, height))
        )
        size_px = height * (rng.uniform(0.06, 0.12) if is_title else rng.uniform(0.02, 0.05))
        hidden |= draw_words(image, start, size_px, paints.random_paint(rng), rng)
    return hidden
