"""The one model of a round: the scorer's reading, a person's corrections, and the tally that follows.

A correction is tied to a place on the board and not to a disc's number, so it applies to later readings too.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from vision_scorer.errors import BadOptionError, UnknownSideError
from vision_scorer.matches.errors import ConflictError
from vision_scorer.results import SAME_PLACE_MM, Disc, Player, Point, Round, Score
from vision_scorer.rules.matches import RoundResult
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.rules.round_facts import hammer_colour, has_every_shot
from vision_scorer.rules.sides import MAX_SIDES, MIN_SIDES, PLACEHOLDERS, TappedColour, match_sides


@dataclass(frozen=True)
class DiscCorrection:
    """A person's change to the disc at one place. None keeps the reading's side or value."""

    xy_mm: Point
    side: int | None = None
    value: int | None = None
    removed: bool = False
    added_px: Point | None = None  # where they tapped, for a disc that the reading does not list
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
    """Everything that people changed in a round. `board_points` or a `winner` replaces the discs."""

    extra_twenties: tuple[int, ...] = ()  # on top of those that the reading has set aside
    fixes: tuple[DiscCorrection, ...] = ()
    dismissed: tuple[Dismissal, ...] = ()
    board_points: tuple[int, ...] | None = None
    winner: int | Literal["tie"] | None = None
    second: int | None = None  # beside a `winner` among three or more. None is a tie for second place


@dataclass(frozen=True)
class CorrectedDisc:
    """A disc with its correction applied. `detected` is None for one that a person added."""

    xy_mm: Point
    xy_px: Point
    side: int
    value: int
    detected: Disc | None
    correction: DiscCorrection | None

    @property
    def removed(self) -> bool:
        return bool(self.correction and self.correction.removed)


@dataclass(frozen=True)
class RoundRecord:
    """One round. `colours` holds each side's colour word, and each `with_` method returns a changed copy."""

    colours: tuple[str, ...]
    reading: Round | Score | None = None
    corrections: Corrections = Corrections()
    names: tuple[str, ...] = ()  # of a quick score's sides, with "" for one that goes by its colour
    photographed: datetime | None = None  # when a quick score's photo was first sent
    discs_each: int | None = None  # what a side shoots, when the discs and 20s are to be checked against it
    tapped_colours: tuple[TappedColour, ...] = ()  # what its photo's discs were sorted by, if a person tapped
    colours_guessed: bool = False  # it was watched while nobody knew who had which colour

    @property
    def sides(self) -> range:
        return range(len(self.colours))

    @property
    def is_typed(self) -> bool:
        """Whether typed points or a typed winner replace the discs."""
        return self.corrections.board_points is not None or self.corrections.winner is not None

    @property
    def is_blank(self) -> bool:
        """Whether there is neither a reading nor a typed result."""
        return self.reading is None and not self.is_typed

    @property
    def twenties_known(self) -> bool:
        """Whether the 20s set aside were seen in footage or given by a person."""
        was_seen = all(player.set_aside is not None for player in self._players)
        return was_seen or bool(self.corrections.extra_twenties)

    @property
    def _players(self) -> tuple[Player, ...]:
        return self.reading.players if self.reading else ()

    @cached_property
    def _colour_matching(self) -> tuple[dict[str, int], list[str]]:
        players = self._players
        discs = self.reading.discs if self.reading else ()
        in_view = {disc.player for disc in discs} | {each.colour for each in players if each.total}
        seen = [each.colour for each in players if each.colour in in_view or each.colour not in PLACEHOLDERS]
        try:
            by_word = match_sides(seen, self.colours, len(self.colours)).by_word
            owners = {by_word[word]: side for side, word in enumerate(self.colours)}
        except UnknownSideError:
            owners = {word: side for side, word in enumerate(self.colours) if word in seen}
        unmatched = [colour for colour in seen if colour in in_view and colour not in owners]
        free = [side for side in self.sides if side not in owners.values()]
        owners = dict(zip(unmatched, [*free, *[0] * len(unmatched)], strict=False)) | owners
        guessed = sorted((word for word in seen if word in owners), key=owners.__getitem__)
        return owners, guessed if self.colours_guessed else unmatched

    @property
    def owners(self) -> dict[str, int]:
        """The side that each colour in the reading belongs to."""
        return self._colour_matching[0]

    @property
    def unmatched_colours(self) -> list[str]:
        """Colours in the reading whose side is only a guess."""
        return self._colour_matching[1]

    @cached_property
    def discs(self) -> tuple[CorrectedDisc, ...]:
        """The detected discs, then the added ones. Removed ones are listed, so that they can be put back."""
        fixes, listed = self.corrections.fixes, []
        for disc in self.reading.discs if self.reading else ():
            found = next((each for each in fixes if not each.added_px and _applies_to(each, disc)), None)
            side = self.owners[disc.player] if found is None or found.side is None else found.side
            value = disc.value if found is None or found.value is None else found.value
            listed.append(CorrectedDisc(disc.xy_mm, disc.xy_px, side, value, disc, found))
        added = (
            CorrectedDisc(each.xy_mm, each.added_px, each.side or 0, each.value or 0, None, each)
            for each in fixes
            if each.added_px
        )
        return (*listed, *added)

    def disc_count(self, side: int) -> int:
        """How many of a side's discs the round accounts for: those listed, and the 20s set aside."""
        return self.set_aside[side] + sum(disc.side == side and not disc.removed for disc in self.discs)

    @property
    def seen_set_aside(self) -> list[int]:
        """Each side's 20s that were lifted out, by the reading alone."""
        return [
            sum(player.set_aside or 0 for player in self._players if self.owners.get(player.colour) == side)
            for side in self.sides
        ]

    @property
    def set_aside(self) -> tuple[int, ...]:
        """Each side's 20s that were lifted out: the reading's, as people adjusted them."""
        extras = self.corrections.extra_twenties or [0] * len(self.colours)
        return tuple(max(0, seen + extra) for seen, extra in zip(self.seen_set_aside, extras, strict=True))

    @cached_property
    def result(self) -> RoundResult:
        """Each side's total and 20s, with every correction applied."""
        typed, winner = self.corrections.board_points, self.corrections.winner
        if winner is not None:
            won = None if winner == "tie" else winner
            return RoundResult(
                None, self.set_aside, won, second=self.corrections.second, starter=self._starter
            )
        discs = [] if typed else [disc for disc in self.discs if not disc.removed]
        values = [[disc.value for disc in discs if disc.side == side] for side in self.sides]
        aside, on_board = self.set_aside, typed or [sum(own) for own in values]
        in_hole = [own.count(HOLE_POINTS) for own in values]
        return RoundResult(
            tuple(on_board[side] + HOLE_POINTS * aside[side] for side in self.sides),
            tuple(aside[side] + in_hole[side] for side in self.sides),
            starter=self._starter,
        )

    @property
    def _starter(self) -> int | None:
        """The side after the one that had the last shot, when a camera saw every shot."""
        seen = self.reading
        if not (isinstance(seen, Round) and has_every_shot(seen.complete, seen.warnings)):
            return None
        last = hammer_colour([shot.player for shot in seen.shots], len(self.colours))
        if last not in self.owners or last in self.unmatched_colours:
            return None
        return (self.owners[last] + 1) % len(self.colours)

    def corrected(self, **changes: Any) -> "RoundRecord":
        """A copy with these fields of its Corrections replaced."""
        return replace(self, corrections=replace(self.corrections, **changes))

    def check(self) -> None:
        """Raise ValueError unless its names and corrections are for as many sides as it has."""
        corrections, count = self.corrections, len(self.colours)
        lists = (self.names, corrections.extra_twenties, corrections.board_points)
        sides = (corrections.winner, corrections.second, *(fix.side for fix in corrections.fixes))
        if (
            not MIN_SIDES <= count <= MAX_SIDES
            or any(len(each) != count for each in lists if each)
            or any(isinstance(side, int) and side not in self.sides for side in sides)
            or min(corrections.board_points or [0]) < 0
        ):
            raise ValueError("a name or a correction does not fit the sides")

    def check_side(self, side: int) -> int:
        """Return `side`, or raise BadOptionError if this round has no such side."""
        if side not in self.sides:
            raise BadOptionError(f"Sides are numbered from 0 to {len(self.colours) - 1}.")
        return side

    def with_set_aside(self, side: int, count: int) -> "RoundRecord":
        """Set a side's 20s to `count`. Any more that a camera sees later are added to it."""
        extras = list(self.corrections.extra_twenties or [0] * len(self.colours))
        extras[side] = max(0, count) - self.seen_set_aside[self.check_side(side)]
        return self.corrected(extra_twenties=tuple(extras))

    def with_tallies(
        self, colours: Sequence[str], board_points: Sequence[int], set_aside: Sequence[int]
    ) -> "RoundRecord":
        """The round with these sides and typed numbers, in place of every earlier correction."""
        record = replace(
            self, colours=tuple(colours), corrections=Corrections(board_points=tuple(board_points))
        )
        for side, count in enumerate(set_aside):
            record = record.with_set_aside(side, count)
        return record

    def with_sides(self, order: Sequence[int], colours: Sequence[str]) -> "RoundRecord":
        """The round with its sides renumbered: new side n is old side `order[n]`, and has `colours[n]`."""
        old = self.corrections
        if old.board_points:
            points, aside = old.board_points, self.set_aside
            typed = self.with_tallies(colours, [points[n] for n in order], [aside[n] for n in order])
            return typed.corrected(dismissed=old.dismissed)
        return replace(self, colours=tuple(colours)).corrected(
            extra_twenties=old.extra_twenties and tuple(old.extra_twenties[n] for n in order),
            fixes=tuple(
                each if each.side is None else replace(each, side=order.index(each.side))
                for each in old.fixes
            ),
            winner=order.index(old.winner) if isinstance(old.winner, int) else old.winner,
            second=None if old.second is None else order.index(old.second),
        )

    def with_colour(self, side: int, colour: str) -> "RoundRecord":
        """Give a side this colour. Whoever had it takes the side's old one."""
        old = self.colours[self.check_side(side)]
        swap = {old: colour, colour: old}
        return self.with_colours([swap.get(word, word) for word in self.colours])

    def with_colours(self, colours: Sequence[str]) -> "RoundRecord":
        """Say which colour each side played. A corrected disc goes to whoever now has its colour."""
        changed = replace(self, colours=tuple(colours))
        moves = {side: colours.index(word) for side, word in enumerate(self.colours) if word in colours}
        moves |= {side: changed.owners[word] for word, side in self.owners.items() if word in changed.owners}
        fixes = self.corrections.fixes
        return changed.corrected(
            fixes=tuple(
                fix if fix.side is None else replace(fix, side=moves.get(fix.side, fix.side)) for fix in fixes
            )
        )

    def disc_at(self, xy_mm: Point) -> CorrectedDisc:
        """The listed disc at this place. Raises ConflictError when none lies there."""
        disc = min(self.discs, key=lambda disc: math.dist(disc.xy_mm, xy_mm), default=None)
        if disc is None or not _same_place(disc.xy_mm, xy_mm):
            raise ConflictError("No disc lies there any more. Look at the newest picture.")
        return disc

    def with_fix(self, xy_mm: Point, **changes: Any) -> "RoundRecord":
        """Set the `side`, `value` or `removed` of the disc at this place. Raises as `disc_at` does."""
        disc = self.disc_at(xy_mm)
        chosen: dict[str, Any] = {"options": ()} if "value" in changes else {}
        return self._with_correction(
            replace(disc.correction or DiscCorrection(disc.xy_mm), stale=False, **chosen, **changes),
            disc.correction,
        )

    def with_added(self, correction: DiscCorrection) -> "RoundRecord":
        """Add a disc that the reading lacks. The same tap sent again changes nothing."""
        earlier = next((old for old in self.corrections.fixes if old.added_px == correction.added_px), None)
        return self if earlier and not earlier.removed else self._with_correction(correction, earlier)

    def _with_correction(
        self, correction: DiscCorrection, instead_of: DiscCorrection | None
    ) -> "RoundRecord":
        fixes = self.corrections.fixes
        if instead_of:
            return self.corrected(fixes=tuple(correction if old is instead_of else old for old in fixes))
        return self.corrected(fixes=(*fixes, correction))

    def with_photo(self, reading: Score | None, discs_each: int | None = None) -> "RoundRecord":
        """A fresh start from another picture, or from none. Of the tally, only the 20s carry over."""
        fresh = replace(self, reading=reading, discs_each=discs_each, colours_guessed=False)
        return replace(fresh, corrections=Corrections(self.set_aside))

    def read_again(self, reading: Round | Score) -> "RoundRecord":
        """A later reading from the same camera, with the corrections that still apply."""
        shot_since = _shot_count(reading) != _shot_count(self.reading)
        fixes = []
        for correction in self.corrections.fixes:
            near = [disc for disc in reading.discs if _applies_to(correction, disc)]
            if correction.added_px and near:  # the new reading lists it
                if not correction.removed:
                    value = None if correction.options else correction.value
                    fixes.append(DiscCorrection(near[0].xy_mm, correction.side, value))
            elif correction.added_px:
                fixes.append(replace(correction, stale=correction.stale or shot_since))
            elif near or not shot_since:
                fixes.append(correction)
        dismissed = (
            each
            for each in self.corrections.dismissed
            if not shot_since or each.time_s is not None or each.code == "doubtful_disc"
        )
        return replace(self, reading=reading).corrected(fixes=tuple(fixes), dismissed=tuple(dismissed))


def place_name(xy_mm: Point) -> str:
    """A disc's place to the millimetre, for use in an id."""
    return f"{xy_mm[0]:.0f},{xy_mm[1]:.0f}"


def _same_place(one_mm: Point, other_mm: Point) -> bool:
    return math.dist(one_mm, other_mm) <= SAME_PLACE_MM


def _applies_to(correction: DiscCorrection, disc: Disc) -> bool:
    if correction.added_px:
        return math.dist(correction.added_px, disc.xy_px) <= max(disc.top_px) / 2
    return _same_place(correction.xy_mm, disc.xy_mm)


def _shot_count(reading: Score | None) -> int:
    return len(reading.shots) if isinstance(reading, Round) else 0
