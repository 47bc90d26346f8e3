"""Name the sides' colours with the words that a person would use, and say how probable each word is.

Each word has a few paints. A colour's likelihood is summed over those, over the sheen on the disc and over
the lights that the board may be under, and weighed by how often each set of colours is played with.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_space import to_unclipped_lab, to_weighted_lab
from vision_scorer.discs.lighting import DAYLIGHT, GAMMA, BoardLight

# For each word, how common it is among disc sets, and its paints and stains in daylight, as sRGB.
_PAINTS: dict[str, tuple[float, list[tuple[int, int, int]]]] = {
    "black": (10, [(16, 16, 18), (34, 34, 36), (54, 54, 58), (56, 49, 42)]),
    "natural": (
        6,
        [(242, 224, 182), (232, 203, 155), (215, 180, 130), (200, 150, 90), (205, 140, 70), (190, 162, 125)],
    ),
    "white": (2, [(245, 245, 242), (220, 218, 212)]),
    "red": (6, [(200, 25, 35), (140, 20, 28), (215, 55, 50), (250, 62, 38), (170, 45, 55), (105, 28, 32)]),
    "blue": (
        2.5,
        [(25, 70, 180), (20, 35, 100), (50, 120, 205), (26, 36, 76), (45, 60, 135), (80, 155, 215)],
    ),
    "green": (1.5, [(25, 140, 70), (20, 95, 55), (95, 150, 45), (76, 90, 22), (70, 175, 95), (30, 140, 125)]),
    "brown": (1, [(105, 60, 38), (82, 52, 38), (130, 88, 60)]),
    "pink": (0.4, [(245, 150, 190), (235, 95, 160), (245, 195, 212)]),
    "purple": (0.4, [(115, 50, 160), (140, 100, 195), (85, 40, 105)]),
    "yellow": (0.8, [(245, 215, 30), (235, 205, 60)]),
    "orange": (0.4, [(245, 125, 20), (235, 105, 25)]),
    "grey": (0.1, [(125, 125, 128), (152, 153, 156)]),
}
# Light that a disc mirrors, as a share of white in red, green and blue, then its probability from above and
# from a low camera.
SHEENS = np.array(
    [
        (0, 0, 0, 0.55, 0.17),
        (0.02, 0.02, 0.02, 0.25, 0.25),
        (0.06, 0.06, 0.06, 0.08, 0.17),
        (0.13, 0.13, 0.13, 0.03, 0.1),
        (0.26, 0.26, 0.26, 0.01, 0.03),
        (0.08, 0.055, 0.028, 0.05, 0.09),  # the wood round it
        (0.035, 0.04, 0.06, 0.02, 0.11),  # a window, in a picture balanced for the lamps
        (0.12, 0.135, 0.2, 0.01, 0.08),
    ]
)
# How much more often two colours meet than their own frequencies suggest. Sets are made to be told apart.
_PAIR_FACTORS = {
    ("black", "natural"): 2,
    ("black", "red"): 1.5,
    ("black", "white"): 1.5,
    ("brown", "natural"): 3,
    ("red", "green"): 2,
    ("red", "blue"): 1.5,
    ("blue", "yellow"): 3,
    ("black", "blue"): 0.5,
    ("black", "brown"): 0.3,
    ("natural", "white"): 0.2,
    ("natural", "yellow"): 0.3,
    ("red", "orange"): 0.5,
    ("red", "brown"): 0.3,
}
SAME_WORD_FACTOR = 0.003  # such as a light blue against a dark one
# What else a person might call discs of each colour, without taking them for the other side's.
_ALSO_CALLED = {
    "black": "brown grey",
    "natural": "white yellow orange",
    "white": "natural grey",
    "red": "pink brown",
    "blue": "black",
    "brown": "black red",
    "pink": "red",
    "purple": "blue",
    "yellow": "natural orange",
    "orange": "red yellow",
    "grey": "black white",
}
NEAR_WORD_WORTH = 0.5  # of the right word's, when words are chosen
DOUBTFUL_WORD_PROBABILITY = 0.3  # a word is in doubt when it is this likely to be plainly wrong

# How far a side's colour lies from the nearest of those looks, in weighted Lab. The tails are
# Student's, so that a paint that is not listed still gets the nearest word.
PAINT_SCATTER = (3.5, 2.4, 2.8)
_TAIL_FREEDOM = 5  # at which the density falls as a fourth power, which is quick to work out

WORDS = list(_PAINTS)
_PAINTS_RGB = np.concatenate([paints for _, paints in _PAINTS.values()])
_PAINT_SHARES = np.repeat(  # (paint, word)
    np.diag([1 / len(paints) for _, paints in _PAINTS.values()]),
    [len(paints) for _, paints in _PAINTS.values()],
    axis=0,
)
_IS_FAIR = np.array(  # (true word, word given)
    [[word in (true, *_ALSO_CALLED.get(true, "").split()) for word in WORDS] for true in WORDS]
)
_PEAK_DENSITY = 0.0725  # of Student's distribution in three dimensions, at that freedom and unit scatter


@cache
def _set_probabilities(count: int) -> Array:
    """The prior probability of each sequence of words for `count` sides, with an axis for each side."""
    factors = np.where(np.eye(len(WORDS)), SAME_WORD_FACTOR, 1)
    for pair, factor in _PAIR_FACTORS.items():
        indexes = [WORDS.index(word) for word in pair]
        factors[indexes, indexes[::-1]] = factor
    words = np.indices((len(WORDS),) * count)
    odds = np.array([frequency for frequency, _ in _PAINTS.values()])[words].prod(axis=0)
    for first, second in combinations(words, 2):
        odds = odds * factors[first, second]
    return odds / odds.sum()


def _scaled(lab: Array) -> Array:
    """Lab colours (..., 3) as rows of points, in units of the tails' scale."""
    return (to_weighted_lab(lab) / PAINT_SCATTER / _TAIL_FREEDOM**0.5).astype(np.float32).reshape(-1, 3)


@cache
def _looks() -> Array:
    """The `_scaled` colour of every paint under each of SHEENS in turn."""
    return _scaled(
        to_unclipped_lab(255 * ((_PAINTS_RGB / 255) ** GAMMA + SHEENS[:, None, :3]) ** (1 / GAMMA))
    )


@dataclass(frozen=True, eq=False)
class WordEvidence:
    """What the measured Lab colours (N, 3) of discs under one light say of their words."""

    face_lab: Array
    lighting: BoardLight

    @cached_property
    def _log_densities(self) -> tuple[Array, Array]:
        """The log density (N, light, word) of each disc's colour, and the lights' probabilities."""
        lab, light_shares, weights = self.lighting.in_daylight(self.face_lab)
        points, looks = _scaled(lab), _looks()
        kernels = points @ (-2 * looks.T)  # the steps are in place, as there may be 300,000 of these
        kernels += (looks**2).sum(axis=1)
        kernels += 1 + (points**2).sum(axis=1, keepdims=True)
        np.square(np.square(np.reciprocal(kernels, kernels), kernels), kernels)
        shares = self.lighting.by_tilt(SHEENS[:, 3:])[:, None, None] * _PAINT_SHARES
        densities = kernels @ shares.reshape(len(looks), -1).astype(np.float32)
        by_light = (densities.reshape(*lab.shape[:3], -1) * weights[..., None]).sum(axis=2)
        return np.log(by_light * _PEAK_DENSITY / np.prod(PAINT_SCATTER)), light_shares

    def density(self, labels: Array, side_count: int) -> Array:
        """The joint density of the colours and the words, with an axis of WORDS for each side.

        `labels` (N,) gives each disc's side. A side's discs share a paint, so together they count as one.
        """
        log_densities, joint = self._log_densities
        member = labels == np.arange(side_count)[:, None]
        weights = member / np.maximum(member.sum(axis=1, keepdims=True), 1)
        *others, last = np.exp(np.tensordot(weights, log_densities, 1))
        for densities in others:
            joint = np.einsum("k...,kw->k...w", joint, densities)
        return np.tensordot(joint, last, (0, 0)) * _set_probabilities(side_count)

    def probabilities(self, labels: Array, side_count: int) -> Array:
        """The probability (side, word) of each of WORDS for each side, when the discs have these `labels`."""
        joint = self.density(labels, side_count)
        each = [np.moveaxis(joint, side, 0).reshape(len(WORDS), -1).sum(axis=1) for side in range(side_count)]
        return np.array(each) / joint.sum()


def choose_words(probabilities: Array, taken: tuple[str, ...] = ()) -> list[str]:
    """A different word for each side's probabilities, none of them in `taken`. The surest go first."""
    worth = NEAR_WORD_WORTH * probabilities @ _IS_FAIR + (1 - NEAR_WORD_WORTH) * probabilities
    worth[:, np.isin(WORDS, taken)] = -1
    words = {}
    for _ in probabilities:
        side, word = np.unravel_index(worth.argmax(), worth.shape)
        words[side], worth[side], worth[:, word] = WORDS[word], -1, -1
    return [words[side] for side in sorted(words)]


def other_word(probabilities: Array, word: str) -> str | None:
    """The likeliest colour that nobody would call `word`, if a side's probabilities leave a doubt."""
    wrong = probabilities * ~_IS_FAIR[:, WORDS.index(word)]
    return WORDS[wrong.argmax()] if wrong.sum() > DOUBTFUL_WORD_PROBABILITY else None


def name_sides(
    sides_lab: Array, lighting: BoardLight | None = None, taken: tuple[str, ...] = ()
) -> list[str]:
    """A different word for each Lab colour (N, 3), none in `taken`. With no `lighting`, it is daylight."""
    count = len(sides_lab)
    probabilities = WordEvidence(sides_lab, lighting or DAYLIGHT).probabilities(
        np.arange(count), max(count, 2)
    )
    return choose_words(probabilities[:count], taken)
