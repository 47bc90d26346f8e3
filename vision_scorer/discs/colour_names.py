"""Name the sides' colours with the words that a person would use."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from calibration.geometry import Array
from vision_scorer.discs.colour_space import colour_distance

# For each word, a penalty for its rarity among disc sets, and the Lab colours that it has in photos:
# in bright and dim light, under a warm lamp, and washed out by glare.
_WORDS: dict[str, tuple[float, list[tuple[int, int, int]]]] = {
    "black": (0, [(8, 0, 0), (24, 1, 3), (38, 2, 5), (48, 0, 0)]),
    "natural": (0, [(80, 4, 28), (65, 14, 42), (93, -2, 19), (60, 7, 22), (68, 24, 55), (78, -6, 34)]),
    "white": (0, [(94, 0, 2), (78, 0, 0), (88, -2, -8)]),
    "red": (0, [(44, 62, 42), (28, 42, 26), (50, 36, 12), (45, 48, 26)]),
    "blue": (0, [(18, 8, -24), (36, 14, -50), (55, -3, -38), (72, -14, -24), (34, 3, -26)]),
    "green": (0, [(52, -45, 28), (34, -24, 14), (38, -8, 36), (68, -24, 8), (60, -35, 48)]),
    "brown": (1, [(30, 14, 15), (40, 18, 24), (46, 12, 14)]),
    "pink": (1, [(74, 38, -4), (84, 18, -3), (62, 56, -6)]),
    "purple": (1, [(36, 44, -46), (56, 28, -34), (26, 26, -22)]),
    "yellow": (2, [(86, -4, 80), (76, -4, 66)]),
    "orange": (2, [(63, 46, 66), (60, 40, 50)]),
    "grey": (5, [(58, 0, 0), (68, 0, 0)]),
}
_PALE_WORDS = {"natural", "white"}


@dataclass(frozen=True)
class NamingOptions:
    # Nobody plays natural against white, so of two pale sides the darker is more likely something else.
    pale_pair_penalty: float = 8.0
    words_tried: int = 4  # for each side; with at most four sides, that always leaves each a word


NAMING_OPTIONS = NamingOptions()


def _word_costs(lab: Array) -> dict[str, float]:
    return {
        word: penalty + float(colour_distance(lab, np.array(examples_lab, float)).min())
        for word, (penalty, examples_lab) in _WORDS.items()
    }


def name_sides(
    sides_lab: Array, taken: tuple[str, ...] = (), options: NamingOptions = NAMING_OPTIONS
) -> list[str]:
    """A different word for each Lab colour (N, 3), none of them in `taken`, at the least total cost."""
    costs = [_word_costs(lab) for lab in sides_lab]
    choices = [
        sorted((word for word in cost if word not in taken), key=cost.__getitem__)[: options.words_tried]
        for cost in costs
    ]

    def total(words: tuple[str, ...]) -> float:
        penalty = options.pale_pair_penalty * _PALE_WORDS.issubset(words)
        return penalty + sum(cost[word] for cost, word in zip(costs, words, strict=True))

    return list(min((words for words in product(*choices) if len(set(words)) == len(words)), key=total))
