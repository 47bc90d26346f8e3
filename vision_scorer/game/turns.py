"""One shot: whether it was valid, and whether a disc that it sank counts as a 20."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from vision_scorer.game.options import TurnOptions
from vision_scorer.results import Sunk
from vision_scorer.rules.shots import OpenBoardRule, rule_on_contact, rule_on_open_board
from vision_scorer.tracking.observations import (
    Discs,
    Movement,
    SeenDisc,
    SettledPosition,
    match_discs,
    unmatched_discs,
)


@dataclass(frozen=True, eq=False)
class Turn:
    """A shot, with the discs on the surface before and after it."""

    time_s: float
    player: str | None  # None for a side that has shown no disc yet
    movement: Movement | None  # None when only the outcome was seen
    before: Discs
    after: SettledPosition
    sunk: Sunk | None
    is_sunk_sure: bool
    hole_log_odds: float | None  # of any sign of a disc in the hole, until a hand has been there
    across_gap: bool  # the picture broke while it was played
    may_hide_lift: bool  # and for long enough that a 20 could have been lifted out
    has_sparse_frames: bool  # so far apart that a hand may reach the hole before the discs are measured
    was_hole_handled: bool  # a hand was at the hole before the outcome was seen
    open_board: OpenBoardRule
    options: TurnOptions

    @cached_property
    def gains(self) -> Counter[str]:
        """For each colour, how many more discs it has in play and in the hole. A loss is negative."""
        gains = Counter(disc.colour for disc in self.after.discs if max(disc.values))
        gains.update([self.sunk.player] if self.sunk else [])
        gains.subtract(disc.colour for disc in self.before if max(disc.values))
        return gains

    @property
    def extra_discs(self) -> int:
        """How many more discs there are than this shot can have added."""
        return sum(max(gain - (colour == self.player), 0) for colour, gain in self.gains.items())

    @property
    def may_hide_twenty(self) -> bool:
        """Whether a disc left the board unseen, and could have been sunk and lifted out."""
        is_suspect = self.lost_disc_at_hole or (self.hole_log_odds is not None and not self.sunk)
        is_flick_seen = self.movement is not None and self.movement.flick_log_odds > 0
        is_unfollowed = not is_flick_seen or (self.has_sparse_frames and is_suspect)
        is_unseen = self.may_hide_lift or (is_unfollowed and self.was_hole_handled)
        return is_unseen and self.gains.total() < 1

    @cached_property
    def lost_disc_at_hole(self) -> bool:
        """Whether a disc has gone, though things moved near the hole and nothing was seen to leave."""
        are_all_seen = self.gains.total() >= 1 or len(self.after.discs) > len(self.before)  # one on the line
        if not (self.movement and self.movement.path_mm) or self.sunk or are_all_seen:
            return False
        radii_mm = [math.hypot(*xy_mm) for xy_mm in self.movement.path_mm]
        afterwards_mm = radii_mm[radii_mm.index(min(radii_mm)) :]
        return min(radii_mm) < self.options.near_hole_mm and max(afterwards_mm) < self.options.leaving_mm

    @property
    def twenty(self) -> Sunk | None:
        """The 20 that this shot adds: any disc that it sank, except the shooter's own on a clear foul."""
        sank_own = self.sunk and self.sunk.player == self.player
        return None if sank_own and self.valid is False else self.sunk

    @cached_property
    def moved_own_discs(self) -> Discs:
        """The shooter's discs that this shot left in new places, which a foul takes off."""
        _, new = unmatched_discs(self.before, self.after.discs)
        return tuple(disc for disc in new if disc.colour == self.player)

    @property
    def has_recoloured_disc(self) -> bool:
        """Whether a disc that did not move seemed to change sides."""
        matches = match_discs(self.before, self.after.discs).items()
        return any(self.before[i].colour != self.after.discs[j].colour for i, j in matches)

    @cached_property
    def opposing(self) -> Discs:
        """The other sides' discs that were in play. One on the outer line is not, though it may lie there."""
        return tuple(disc for disc in self.before if disc.colour != self.player and max(disc.values))

    @cached_property
    def valid(self) -> bool | None:
        """By the rule of contact, or the open-board rule. None if the view cannot tell."""
        ruling = self._ruling()
        # An arm or a gap may be hiding the disc that made the shot valid.
        return None if ruling is False and (self.after.hidden_cells or self.across_gap) else ruling

    def _ruling(self) -> bool | None:
        after, own_mm = self.after, [disc.xy_mm for disc in self.moved_own_discs]
        sigma_mm = max([self.options.min_sigma_mm, *(disc.sigma_mm for disc in self.opposing)])
        if not self.opposing:
            from_centre_mm = [*(math.hypot(*xy_mm) for xy_mm in own_mm), *[0.0] * bool(self.sunk)]
            return rule_on_open_board(
                from_centre_mm, after.disc_radius_mm, after.inner_ring_mm, sigma_mm, self.open_board
            )
        moves_mm = [
            min(
                (math.dist(disc.xy_mm, now.xy_mm) for now in after.discs if now.colour == disc.colour),
                default=math.inf,
            )
            for disc in self.opposing
        ]
        path_mm = [*own_mm, *(self.movement.path_mm if self.movement else ())]
        reach_mm = 2 * after.disc_radius_mm + self.options.graze_mm
        grazed = any(math.dist(xy_mm, disc.xy_mm) < reach_mm for xy_mm in path_mm for disc in self.opposing)
        return rule_on_contact(moves_mm, sigma_mm, grazed or not self.movement)

    def allows_lifting(self, disc: SeenDisc) -> bool:
        """Whether the rules then take a disc off: it may be on the outer line, or part of a foul."""
        return 0 in disc.values or (
            self.valid is not True and bool(match_discs((disc,), self.moved_own_discs))
        )

    def seat_cosine(self, other: "Turn") -> float | None:
        """How nearly two shots came from one direction: 1 for the same. None if that was not seen."""
        if not (self.movement and other.movement) or self.after.view != other.after.view:
            return None
        ours, theirs = (math.atan2(*turn.start_mm) for turn in (self.movement, other.movement))
        return math.cos(ours - theirs)
