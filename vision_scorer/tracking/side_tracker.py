"""The sides at a table, whose words hold across cuts and change only with the discs."""

from dataclasses import replace

import numpy as np

from calibration.view import Array
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.position import DetectedDisc, Position
from vision_scorer.discs.sides import SideColour

LEARNING_RATE = 0.3  # how fast a side's tone follows the light


class SideTracker:
    """Every side seen so far, the most recently seen first, and which of them play this round."""

    def __init__(self, side_count: int, known: tuple[SideColour, ...]) -> None:
        self._side_count = side_count
        self._sides = {side.colour: side for side in known}
        self._playing: list[str] = []
        self.looks: dict[str, Array] = {}  # each side's Y, U and V, to know a moving disc by

    @property
    def known(self) -> tuple[SideColour, ...]:
        return tuple(self._sides.values())

    @property
    def likely(self) -> tuple[str, ...]:
        """This round's sides, made up from the last round's while some have not shown a disc."""
        return tuple(dict.fromkeys([*self._playing, *self._sides]))[: self._side_count]

    @property
    def full_set(self) -> tuple[SideColour, ...] | None:
        """The likely sides, once there are as many as play."""
        return (
            tuple(self._sides[colour] for colour in self.likely)
            if len(self._sides) >= self._side_count
            else None
        )

    def new_round(self) -> None:
        self._playing = []

    def enrol(self, position: Position) -> Position:
        """The position in this table's words. A colour that the round has no room for is a doubt."""
        words, strangers = {}, set()
        for side in sorted(position.sides, key=lambda side: side.colour not in self._playing):
            sure = any(disc.colour == side.colour and not disc.doubtful for disc in position.discs)
            words[side.colour], lab = side.colour, np.array(side.lab)
            if side.colour in self._playing or (
                len(self._playing) < self._side_count and (sure or not self._playing)
            ):
                self._playing = list(dict.fromkeys([*self._playing, side.colour]))
                last = np.array(self._sides.pop(side.colour, side).lab)
                self._sides = {
                    side.colour: replace(side, lab=tuple((last + LEARNING_RATE * (lab - last)).tolist())),
                    **self._sides,
                }
                continue
            apart = {
                colour: float(colour_distance(lab, np.array(self._sides[colour].lab)))
                for colour in self.likely
            }
            words[side.colour] = min(apart, key=apart.__getitem__)
            strangers |= {side.colour} if min(apart.values()) > OTHER_PAINT_DISTANCE else set()

        def renamed(disc: DetectedDisc) -> DetectedDisc:
            colour = words[disc.colour]
            in_doubt = disc.alternative_colour or disc.colour in strangers
            return replace(
                disc,
                colour=colour,
                alternative_colour=next((c for c in self.likely if c != colour and in_doubt), None),
            )

        return replace(
            position,
            discs=tuple(map(renamed, position.discs)),
            sides=tuple(self._sides[c] for c in dict.fromkeys(words.values())),
        )
