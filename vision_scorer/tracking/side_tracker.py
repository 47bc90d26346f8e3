"""Track the sides' disc colours, so that each side has one colour word across cuts and changes of light."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_space import OTHER_PAINT_DISTANCE, colour_distance
from vision_scorer.discs.position import DetectedDisc, Position
from vision_scorer.discs.sides import SideColour
from vision_scorer.tracking.word_doubts import WordDoubts

# How the sides' colours are followed.
LEARNING_RATE = 0.3  # follows a change of light in a few shots, but not one bad measurement
CLEAR_LEVELS = 25.0  # in grey, a disc this much nearer to one side's brightness is on that side


class SideTracker:
    """Holds every side seen so far, the most recently seen first, and which of them are playing."""

    def __init__(self, side_count: int, known: tuple[SideColour, ...]) -> None:
        self._side_count = side_count
        self._sides = {side.colour: side for side in known}
        self._playing: dict[str, bool] = {}  # for each, whether this view has shown it on the surface
        self._expected = list(self._sides)  # the sides that were playing before, the latest first
        self._last_round: tuple[str, ...] = ()  # the sides when the board was last cleared
        self.words = WordDoubts()
        self.yuv: dict[str, Array] = {}  # each side's Y, U and V, to know a moving disc by

    @property
    def known(self) -> tuple[SideColour, ...]:
        return tuple(self._sides.values())

    @property
    def likely_colours(self) -> tuple[str, ...]:
        """The playing sides' colours, filled up with those before while some have shown no disc."""
        return tuple(dict.fromkeys([*self._playing, *self._expected]))[: self._side_count]

    @property
    def all_sides(self) -> tuple[SideColour, ...] | None:
        """The likely sides, or None until as many have been seen as play."""
        if len(self.likely_colours) < self._side_count:
            return None
        return tuple(self._sides[colour] for colour in self.likely_colours)

    @property
    def knows_every_side(self) -> bool:
        """Whether each side's look on the grid has been learned."""
        return sum(colour in self.yuv for colour in self.likely_colours) == self._side_count

    def allow_new_colours(self) -> None:
        """Forget which sides are playing, so that the next discs seen may be of other colours."""
        if self.all_sides:
            self._last_round = self.likely_colours
        self._playing, self._expected = {}, list(self.likely_colours)

    def start_view(self) -> None:
        """The next picture is from another camera, and may be of another table."""
        self._playing = dict.fromkeys(self._playing, False)

    def _distance(self, side: SideColour, colour: str) -> float:
        return float(colour_distance(np.array(side.lab), np.array(self._sides[colour].lab)))

    def _is_distinct(self, side: SideColour) -> bool:
        """Whether it is plainly another paint than each likely side's."""
        return all(self._distance(side, colour) > OTHER_PAINT_DISTANCE for colour in self.likely_colours)

    def _make_room(self, colour: str, position: Position) -> None:
        """Drop any side that must give way to this distinct colour.

        One that this view's surface has not shown may be another table's, or the hole's floor. And if the
        colour played in the last round, a side that is new since then and has no disc in view was a shadow.
        """
        if colour in self._last_round:
            real = {*self._last_round, *(side.colour for side in position.sides)}
            self._playing = {each: is_shown and each in real for each, is_shown in self._playing.items()}
        if len(self._playing) == self._side_count:
            self._playing = {each: True for each, is_shown in self._playing.items() if is_shown}
        if len(self._playing) < self._side_count:
            self._expected = []

    def by_brightness(self, position: Position, levels: Sequence[float]) -> Position:
        """A position from a picture without colour, with each disc on the side nearest its level."""
        discs = []
        for disc, level in zip(position.discs, levels, strict=True):
            (near, colour), (far, other), *_ = sorted(
                (abs(level - self.yuv[colour][0]), colour) for colour in self.likely_colours
            )
            is_clear = far - near > CLEAR_LEVELS
            discs.append(replace(disc, colour=colour, alternative_colour=None if is_clear else other))
        return replace(position, discs=tuple(discs), sides=self.known)

    def update(self, position: Position) -> Position:
        """Learn from a position, and return it with the playing sides' colour words.

        Once every side is playing, a further colour goes to the nearest side, as a doubt if it is distinct.
        But see `_make_room`.
        """
        words, unexpected = {}, set()
        for side in sorted(position.sides, key=lambda side: side.colour not in self._playing):
            own = [disc for disc in position.discs if disc.colour == side.colour]
            sure = not all(disc.doubtful for disc in own)
            words[side.colour], lab = side.colour, np.array(side.lab)
            if sure and side.colour not in self.likely_colours and self._is_distinct(side):
                self._make_room(side.colour, position)
            may_join = len(self._playing) < self._side_count and (sure or not self._playing)
            if side.colour in self._playing or may_join:
                is_on_surface = not all(disc.in_hole for disc in own)
                self._playing[side.colour] = self._playing.get(side.colour) or is_on_surface
                if side.colour in position.other_words:
                    self.words.others[side.colour] = position.other_words[side.colour]
                last_lab = np.array(self._sides.pop(side.colour, side).lab)
                lab = last_lab + LEARNING_RATE * (lab - last_lab)
                self._sides = {side.colour: replace(side, lab=tuple(lab.tolist())), **self._sides}
                continue
            words[side.colour] = min(self.likely_colours, key=partial(self._distance, side))
            if self._is_distinct(side):
                unexpected.add(side.colour)

        def renamed(disc: DetectedDisc) -> DetectedDisc:
            colour = words[disc.colour]
            in_doubt = disc.alternative_colour or disc.colour in unexpected
            alternative = next((other for other in self.likely_colours if other != colour and in_doubt), None)
            is_doubtful = disc.doubtful or disc.colour in unexpected  # it may be a numeral
            return replace(disc, colour=colour, alternative_colour=alternative, doubtful=is_doubtful)

        return replace(
            position,
            discs=tuple(map(renamed, position.discs)),
            sides=tuple(self._sides[colour] for colour in dict.fromkeys(words.values())),
        )
