"""One round's score sheet: the machine's reading, a person's corrections, and the tally that follows.

A correction is tied to a place on the board and not to a disc's number, so it outlasts a later reading.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.results import Disc, Point, Round, Score
from vision_scorer.rules.matches import RoundResult
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.sides import PLACEHOLDERS, match_sides

SAME_PLACE_MM = 3.0  # two readings of a disc at rest agree within this


@dataclass(frozen=True)
class DiscCorrection:
    """What a person said of the disc at one place. None leaves the machine's word standing."""

    xy_mm: Point
    side: int | None = None
    value: int | None = None
    removed: bool = False
    added_px: Point | None = None  # where they tapped, for a disc that the machine did not list
    options: tuple[int, ...] = ()  # an added disc's possible values, until one is chosen
    stale: bool = False  # it was added, and a shot since may have moved it


@dataclass(frozen=True)
class Dismissal:
    """A warning about no listed disc, which a person has dealt with."""

    code: str
    xy_px: Point | None = None
    time_s: float | None = None


@dataclass(frozen=True)
class Corrections:
    """All that people have said. `board_points` or a `winner` stands in for the discs."""

    extra_twenties: tuple[int, ...] = ()  # on top of those that the machine saw set aside
    fixes: tuple[DiscCorrection, ...] = ()
    dismissed: tuple[Dismissal, ...] = ()
    board_points: tuple[int, ...] | None = None
    winner: int | Literal["tie"] | None = None


@dataclass(frozen=True)
class CorrectedDisc:
    """A disc as it now stands, with the reading and the fix that it comes from."""

    xy_mm: Point
    xy_px: Point
    side: int
    value: int
    read: Disc | None
    fix: DiscCorrection | None

    @property
    def removed(self) -> bool:
        return bool(self.fix and self.fix.removed)


@dataclass(frozen=True)
class RoundRecord:
    """`colours` holds each side's colour word in this round."""

    colours: tuple[str, ...]
    reading: Round | Score | None = None
    corrections: Corrections = Corrections()

    @property
    def sides(self) -> range:
        return range(len(self.colours))

    @property
    def is_typed(self) -> bool:
        return self.corrections.board_points is not None or self.corrections.winner is not None

    @property
    def is_blank(self) -> bool:
        return self.reading is None and not self.is_typed

    @cached_property
    def _seating(self) -> tuple[dict[str, int], list[str]]:
        players = self.reading.players if self.reading else ()
        discs = self.reading.discs if self.reading else ()
        in_view = {disc.player for disc in discs} | {each.colour for each in players if each.set_aside}
        seen = [each.colour for each in players if each.colour in in_view or each.colour not in PLACEHOLDERS]
        try:
            by_word = match_sides(seen, self.colours, len(self.colours)).by_word
            owners = {by_word[word]: side for side, word in enumerate(self.colours)}
        except UnknownSideError:
            owners = {word: side for side, word in enumerate(self.colours) if word in seen}
        strays = [colour for colour in seen if colour in in_view and colour not in owners]
        free = [side for side in self.sides if side not in owners.values()]
        return dict(zip(strays, [*free, *[0] * len(strays)], strict=False)) | owners, strays

    @property
    def owners(self) -> dict[str, int]:
        """The side that each colour in the reading belongs to."""
        return self._seating[0]

    @property
    def strays(self) -> list[str]:
        """Colours in the reading whose side is only a guess."""
        return self._seating[1]

    @cached_property
    def discs(self) -> tuple[CorrectedDisc, ...]:
        """Removed discs are listed too, so that they can be put back."""
        fixes, placed = self.corrections.fixes, []
        for disc in self.reading.discs if self.reading else ():
            near = (fix for fix in fixes if not fix.added_px and _same_place(fix.xy_mm, disc.xy_mm))
            fix = next(near, None)
            side = self.owners[disc.player] if fix is None or fix.side is None else fix.side
            value = disc.value if fix is None or fix.value is None else fix.value
            placed.append(CorrectedDisc(disc.xy_mm, disc.xy_px, side, value, disc, fix))
        for fix in fixes:
            if fix.added_px:
                placed.append(
                    CorrectedDisc(fix.xy_mm, fix.added_px, fix.side or 0, fix.value or 0, None, fix)
                )
        return tuple(placed)

    @property
    def _seen_aside(self) -> list[int]:
        players = self.reading.players if self.reading else ()
        return [
            sum(player.set_aside or 0 for player in players if self.owners.get(player.colour) == side)
            for side in self.sides
        ]

    @property
    def set_aside(self) -> tuple[int, ...]:
        extras = self.corrections.extra_twenties or [0] * len(self.colours)
        return tuple(max(0, seen + extra) for seen, extra in zip(self._seen_aside, extras, strict=True))

    @cached_property
    def result(self) -> RoundResult:
        typed, winner = self.corrections.board_points, self.corrections.winner
        if winner is not None:
            return RoundResult(None, self.set_aside, None if winner == "tie" else winner)
        discs = [] if typed else [disc for disc in self.discs if not disc.removed]
        values = [[disc.value for disc in discs if disc.side == side] for side in self.sides]
        aside, on_board = self.set_aside, typed or [sum(own) for own in values]
        return RoundResult(
            tuple(on_board[side] + HOLE_POINTS * aside[side] for side in self.sides),
            tuple(aside[side] + values[side].count(HOLE_POINTS) for side in self.sides),
        )

    def corrected(self, **changes: Any) -> "RoundRecord":
        return replace(self, corrections=replace(self.corrections, **changes))

    def check_side(self, side: int) -> int:
        if side not in self.sides:
            raise BadOptionError(f"Sides are numbered from 0 to {len(self.colours) - 1}.")
        return side

    def with_set_aside(self, side: int, count: int) -> "RoundRecord":
        extras = list(self.corrections.extra_twenties or [0] * len(self.colours))
        extras[side] = max(0, count) - self._seen_aside[self.check_side(side)]
        return self.corrected(extra_twenties=tuple(extras))

    def with_colour(self, side: int, colour: str) -> "RoundRecord":
        """Give a side this colour. Whoever had it takes the side's old one."""
        old = self.colours[self.check_side(side)]
        swap = {old: colour, colour: old}
        return replace(self, colours=tuple(swap.get(word, word) for word in self.colours))

    def with_fix(self, xy_mm: Point, **changes: Any) -> "RoundRecord":
        """Change the disc at this place. Raises ConflictError when none lies there."""
        disc = min(self.discs, key=lambda disc: math.dist(disc.xy_mm, xy_mm), default=None)
        if disc is None or not _same_place(disc.xy_mm, xy_mm):
            raise ConflictError("No disc lies there any more. Look at the newest picture.")
        chosen: dict[str, Any] = {"options": ()} if "value" in changes else {}
        return self._with(
            replace(disc.fix or DiscCorrection(disc.xy_mm), stale=False, **chosen, **changes), disc.fix
        )

    def with_added(self, fix: DiscCorrection) -> "RoundRecord":
        """The same tap sent again changes nothing."""
        earlier = next((old for old in self.corrections.fixes if old.added_px == fix.added_px), None)
        return self if earlier and not earlier.removed else self._with(fix, earlier)

    def _with(self, fix: DiscCorrection, instead_of: DiscCorrection | None) -> "RoundRecord":
        fixes = self.corrections.fixes
        if instead_of:
            return self.corrected(fixes=tuple(fix if old is instead_of else old for old in fixes))
        return self.corrected(fixes=(*fixes, fix))

    def with_photo(self, reading: Score | None) -> "RoundRecord":
        """A fresh start from another picture, or from none. Only the 20s carry over."""
        return RoundRecord(self.colours, reading, Corrections(self.set_aside))

    def read_again(self, reading: Round | Score) -> "RoundRecord":
        """A later reading from the same camera, with the corrections that still apply."""
        shot_since = _shot_count(reading) != _shot_count(self.reading)
        fixes = []
        for fix in self.corrections.fixes:
            near = [disc for disc in reading.discs if _is_about(fix, disc)]
            if fix.added_px and near:  # the machine now sees it too
                if not fix.removed:
                    fixes.append(DiscCorrection(near[0].xy_mm, fix.side, None if fix.options else fix.value))
            elif fix.added_px:
                fixes.append(replace(fix, stale=fix.stale or shot_since))
            elif near or not shot_since:
                fixes.append(fix)
        lasting = (
            each
            for each in self.corrections.dismissed
            if not shot_since or each.time_s is not None or each.code == "doubtful_disc"
        )
        return replace(self, reading=reading).corrected(fixes=tuple(fixes), dismissed=tuple(lasting))


def _same_place(one_mm: Point, other_mm: Point) -> bool:
    return math.dist(one_mm, other_mm) <= SAME_PLACE_MM


def _is_about(fix: DiscCorrection, disc: Disc) -> bool:
    if fix.added_px:
        return math.dist(fix.added_px, disc.xy_px) <= max(disc.top_px) / 2
    return _same_place(fix.xy_mm, disc.xy_mm)


def _shot_count(reading: Score | None) -> int:
    return len(reading.shots) if isinstance(reading, Round) else 0
