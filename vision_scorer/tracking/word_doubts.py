"""Follow which of the sides' colour words are in doubt, as the light changes."""

from collections.abc import Sequence

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_names import WordEvidence, other_word
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.lighting import BoardLight
from vision_scorer.discs.sides import SideColour


class WordDoubts:
    """`others` has, for each side whose word is in doubt, what it may be."""

    def __init__(self) -> None:
        self.others: dict[str, str] = {}
        self._judged_lab: dict[str, Array] = {}  # each side's colour when its word was last judged

    def check(self, sides: Sequence[SideColour], lighting: BoardLight) -> None:
        """Judge the sides' words again, if one is in doubt or its colour has drifted since."""
        if not any(side.colour in self.others or self._has_drifted(side) for side in sides):
            return
        self._judged_lab |= {side.colour: np.array(side.lab) for side in sides}
        evidence = WordEvidence(np.array([side.lab for side in sides]), lighting)
        chances = evidence.probabilities(np.arange(len(sides)), len(sides))
        for side, own in zip(sides, chances, strict=True):
            self.others.pop(side.colour, None)
            if other := other_word(own, side.colour):
                self.others[side.colour] = other

    def _has_drifted(self, side: SideColour) -> bool:
        judged_lab = self._judged_lab.setdefault(side.colour, np.array(side.lab))
        return bool(colour_distance(judged_lab, np.array(side.lab)) > OTHER_PAINT_DISTANCE / 2)
