"""Name the sides' colours with the words that a person would use."""

from itertools import product

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_space import to_weighted_lab
from vision_scorer.discs.lighting import BoardLight

# For each word, a penalty for its rarity among disc sets, and the Lab colours that it has in photos:
# in bright and dim light, under a warm lamp, and washed out by glare.
_WORDS: dict[str, tuple[float, list[tuple[int, int, int]]]] = {
    "black": (0, [(8, 0, 0), (24, 1, 3), (38, 2, 5), (48, 0, 0), (30, 2, -6), (46, 3, -7)]),
    "natural": (
        0,
        [(80, 4, 28), (65, 14, 42), (93, -2, 19), (60, 7, 22), (68, 24, 55), (78, -6, 34), (62, 13, 20)],
    ),
    "white": (0, [(94, 0, 2), (78, 0, 0), (88, -2, -8)]),
    "red": (0, [(44, 62, 42), (28, 42, 26), (50, 36, 12), (45, 48, 26), (61, 25, 11)]),
    "blue": (0, [(18, 8, -24), (36, 14, -50), (55, -3, -38), (72, -14, -24), (34, 3, -26)]),
    "green": (0, [(52, -45, 28), (34, -24, 14), (38, -8, 36), (68, -24, 8), (60, -35, 48)]),
    "brown": (1, [(30, 14, 15), (40, 18, 24), (46, 12, 14)]),
    "pink": (1, [(74, 38, -4), (84, 18, -3), (84, 16, 2), (62, 56, -6)]),
    "purple": (1, [(36, 44, -46), (56, 28, -34), (26, 26, -22)]),
    "yellow": (2, [(86, -4, 80), (76, -4, 66)]),
    "orange": (2, [(63, 46, 66), (60, 40, 50)]),
    "grey": (5, [(58, 0, 0), (68, 0, 0)]),
}
_NAMES = np.array(list(_WORDS))
_IS_PALE = np.isin(_NAMES, ("natural", "white"))
_RARITIES = np.array([rarity for rarity, _ in _WORDS.values()])
_EXAMPLES = to_weighted_lab(np.concatenate([examples for _, examples in _WORDS.values()]))
_FIRST_EXAMPLES = np.cumsum([0, *(len(examples) for _, examples in _WORDS.values())])[:-1]

# Few play natural against white, so of two pale sides the darker is more likely something else.
PALE_PAIR_PENALTY = 3.0
WORDS_TRIED = 4  # for each side; with at most four sides, that always leaves each a word


def _word_costs(lab: Array) -> Array:
    """The cost (..., word) of each word for the Lab colours (..., 3)."""
    points = to_weighted_lab(lab)
    squared = (points**2).sum(axis=-1, keepdims=True) - 2 * points @ _EXAMPLES.T + (_EXAMPLES**2).sum(axis=1)
    return np.sqrt(np.abs(np.minimum.reduceat(squared, _FIRST_EXAMPLES, axis=-1))) + _RARITIES


def name_sides(
    sides_lab: Array, lighting: BoardLight | None = None, taken: tuple[str, ...] = ()
) -> list[str]:
    """A different word for each Lab colour (N, 3), none of them in `taken`, at the least total cost.

    All the sides are under one light, which is chosen with the words. With no `lighting`, it is daylight.
    """
    lab, light_costs = lighting.in_daylight(sides_lab) if lighting else (sides_lab[None], np.zeros(1))
    costs = _word_costs(lab)
    costs[..., np.isin(_NAMES, taken)] = np.inf
    likeliest = (costs + light_costs[:, None, None]).min(axis=0).argsort(axis=1)[:, :WORDS_TRIED]
    choices = np.array([words for words in product(*likeliest) if len(set(words)) == len(words)])
    totals = (costs[:, np.arange(len(sides_lab)), choices].sum(axis=2) + light_costs[:, None]).min(axis=0)
    totals += PALE_PAIR_PENALTY * (_IS_PALE[choices].sum(axis=1) > 1)
    return _NAMES[choices[totals.argmin()]].tolist()
