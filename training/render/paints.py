"""Random colours for boards, discs and skin."""

import numpy as np
from numpy.random import Generator

from training.render.scene import Colour

# For each colour word, shades that the colour is mixed from, as 8-bit red, green and blue.
DISC_SHADES = {
    "black": [(18, 18, 20), (45, 45, 50), (58, 52, 46)],
    "white": [(245, 245, 242), (228, 226, 220)],
    "natural": [(235, 205, 155), (200, 150, 90), (240, 220, 175), (215, 175, 125)],
    "red": [(200, 25, 35), (140, 20, 28), (215, 55, 50)],
    "blue": [(25, 70, 180), (20, 35, 100), (50, 120, 205)],
    "green": [(25, 140, 70), (20, 95, 55), (95, 150, 45)],
    "brown": [(105, 60, 38), (85, 52, 36)],
    "yellow": [(245, 215, 30), (235, 205, 50)],
    "orange": [(245, 120, 20), (235, 105, 25)],
    "pink": [(245, 150, 190), (235, 95, 160)],
    "purple": [(115, 50, 160), (140, 100, 195)],
    "grey": [(125, 125, 128), (150, 152, 156)],
}
DISC_COLOUR_ODDS = np.array([8, 2, 8, 4, 2, 1.5, 1.5, 0.7, 0.6, 0.7, 0.7, 0.3])
PALE_WOODS = [
    (240, 215, 170),
    (225, 190, 140),
    (245, 230, 195),
    (235, 210, 120),
    (235, 225, 130),
    (215, 195, 170),
]
WARM_WOODS = [
    (190, 125, 55),
    (170, 125, 45),
    (210, 130, 80),
    (165, 110, 70),
    (225, 170, 110),
    (175, 110, 25),
    (140, 100, 20),
]
DARK_WOODS = [(105, 65, 50), (130, 75, 45), (75, 50, 40)]
METALS = [(235, 235, 230), (200, 170, 90), (90, 90, 90)]
SKINS = [(235, 190, 165), (205, 145, 120), (170, 115, 90), (100, 65, 48), (220, 165, 150)]


def as_colour(values: np.ndarray) -> Colour:
    """Three floats, clipped to the range of a `Colour`."""
    red, green, blue = np.clip(values, 0.01, 1).tolist()
    return red, green, blue


def mix(rng: Generator, shades: list[tuple[int, int, int]], jitter: float = 0.03) -> Colour:
    """A random blend of 8-bit RGB shades; `jitter` is each channel's relative standard deviation."""
    blend = rng.dirichlet(np.full(len(shades), 0.4)) @ np.array(shades) / 255
    return as_colour(blend * (1 + rng.normal(0, jitter, 3)))


def random_colour_words(rng: Generator, count: int) -> list[str]:
    """`count` different keys of `DISC_SHADES`, the common colours being likelier."""
    odds = DISC_COLOUR_ODDS / DISC_COLOUR_ODDS.sum()
    return [str(word) for word in rng.choice(list(DISC_SHADES), count, replace=False, p=odds)]


def random_wood(rng: Generator) -> Colour:
    return mix(rng, [PALE_WOODS, WARM_WOODS, DARK_WOODS][rng.choice(3, p=[0.5, 0.38, 0.12])])


def random_paint(rng: Generator) -> Colour:
    if rng.random() < 0.3:
        return as_colour(rng.random(3) * rng.uniform(0.3, 1))
    word = rng.choice(["black", "red", "blue", "green", "white", "grey"], p=[0.3, 0.3, 0.15, 0.1, 0.1, 0.05])
    return as_colour(np.array(mix(rng, DISC_SHADES[word], 0.1)) * rng.uniform(0.65, 1))
