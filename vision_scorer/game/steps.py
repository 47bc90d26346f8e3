"""A step is one settled position and the motion that led to it. This module gives its evidence as costs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from vision_scorer.game.options import GameRules, RefereeOptions
from vision_scorer.game.positions import same_position, turned_onto
from vision_scorer.game.turns import Turn
from vision_scorer.results import SAME_PLACE_MM, Sunk
from vision_scorer.tracking.observations import (
    HOLE_MM,
    Discs,
    Gap,
    SeenDisc,
    SettledPosition,
    is_among,
    match_discs,
)

UNSEEN_FLIGHT_S = 0.3  # a shot that was not seen to move is put this long before the board changed


def cost_of(log_odds: float) -> float:
    """The negative log probability of something that has these log odds."""
    return max(-log_odds, 0) + math.log1p(math.exp(-abs(log_odds)))


class Visibility(IntEnum):
    """How close together a step's frames were. It indexes the costs that come in threes."""

    DENSE = 0
    SPARSE = 1
    MISSING = 2


@dataclass(frozen=True)
class Change:
    """How a position differs from an earlier one, whose discs are turned to fit this view."""

    before: Discs
    gone: Discs
    new: Discs
    recoloured: Discs

    @property
    def discs(self) -> Discs:
        return (*self.gone, *self.new, *self.recoloured)

    @property
    def added(self) -> Discs:
        """The new discs in play of each colour that has more of those than have gone."""
        new = [disc for disc in self.new if max(disc.values)]
        more = Counter(disc.colour for disc in new) - Counter(disc.colour for disc in self.gone)
        return tuple(disc for disc in new if more[disc.colour])


@dataclass(eq=False)
class Step:
    """A position, the one shown before it, and the last gap between the two."""

    position: SettledPosition
    shown: SettledPosition | None
    gap: Gap | None
    rules: GameRules
    options: RefereeOptions
    worst_cost: float = math.inf  # a hypothesis that costs more falls off the beam, so it is not made
    _turns: dict[Discs, list[tuple[float, Turn]]] = field(default_factory=dict, init=False)
    _changes: dict[SettledPosition, Change] = field(default_factory=dict)
    _likenesses: dict[tuple[Discs, int, bool], bool] = field(default_factory=dict)

    @cached_property
    def is_across_gap(self) -> bool:
        """Whether the picture broke and hid what changed. A cut well before a shot hides nothing of it."""
        movement = self.position.movement
        if self.gap is None or movement is None:
            return self.gap is not None
        return movement.time_s <= self.gap.time_s and self.gap.reason != "jump"

    @property
    def _is_briefly_unseen(self) -> bool:
        """Whether a flick was seen before the gap, and its outcome too soon after for a 20 to be lifted."""
        position, movement = self.position, self.position.movement
        if not (movement and self.gap and movement.flick_log_odds > 0):
            return False
        return position.time_s - self.options.turn.quickest_lift_s < movement.time_s < self.gap.start_s

    @property
    def visibility(self) -> Visibility:
        is_sparse = self.position.frame_step_s > self.options.evidence.sparse_step_s
        seen = Visibility.SPARSE if is_sparse else Visibility.DENSE
        return Visibility.MISSING if self.is_across_gap else seen

    @cached_property
    def flick_log_odds(self) -> float:
        movement = self.position.movement
        by_visibility = self.options.evidence.unseen_flick_log_odds
        unseen = by_visibility[self.visibility]
        if self._is_hit_under_hand:
            unseen = max(unseen, by_visibility[Visibility.SPARSE])
        return max(movement.flick_log_odds, unseen) if movement else unseen

    @property
    def _is_hit_under_hand(self) -> bool:
        """Whether a side gained a disc and another's moved, too near the fingers for a flight to show."""
        change = self.change_from(self.shown or self.position)
        added = filter(self.was_handled, change.added)
        return any(new.colour != old.colour for new in added for old in change.gone)

    @property
    def no_shot_cost(self) -> float:
        """The cost of the motion's being anything but a flick."""
        return cost_of(-self.flick_log_odds) if self.position.movement else 0.0

    def change_from(self, earlier: SettledPosition) -> Change:
        if earlier not in self._changes:
            before, after, within_mm = earlier.discs, self.position.discs, SAME_PLACE_MM
            if earlier.view != self.position.view:
                within_mm = self.options.across_cameras_mm
                before = turned_onto(before, after, within_mm)
            matches = match_discs(before, after, within_mm)
            if earlier.view != self.position.view:  # or a ruling would take the cameras' error for a hit
                before = tuple(after[matches[i]] if i in matches else disc for i, disc in enumerate(before))
            self._changes[earlier] = Change(
                before,
                tuple(disc for i, disc in enumerate(before) if i not in matches),
                tuple(disc for j, disc in enumerate(after) if j not in matches.values()),
                tuple(after[j] for i, j in matches.items() if before[i].colour != after[j].colour),
            )
        return self._changes[earlier]

    def shows(self, discs: Discs, view: int, *, before: bool = False) -> bool:
        """Whether this position, or else the one shown before it, has these discs from that view."""
        position = self.shown if before else self.position
        if position is None:
            return False
        if not 0 <= len(position.discs) - len(discs) <= sum(map(self.is_doubtful, position.discs)):
            return False
        if (key := (discs, view, before)) not in self._likenesses:
            within_mm, may_turn = self.options.across_cameras_mm, view != position.view
            clear = tuple(disc for disc in position.discs if not self.is_doubtful(disc))
            shown = position.discs if len(position.discs) == len(discs) else clear
            self._likenesses[key] = same_position(discs, shown, within_mm, may_turn=may_turn)
        return self._likenesses[key]

    def is_doubtful(self, disc: SeenDisc) -> bool:
        return disc.log_odds < self.options.evidence.unsure_extra_disc

    def was_handled(self, disc: SeenDisc) -> bool:
        return is_among(disc.xy_mm, self.position.handled_mm)

    def is_sweep(self, change: Change) -> bool:
        """Whether the board is now bare, and a hand was over most of its discs. Those knock off the rest."""
        return not self.position.discs and 2 * sum(map(self.was_handled, change.gone)) > len(change.gone)

    def was_revealed(self, disc: SeenDisc) -> bool:
        return is_among(disc.xy_mm, self.position.revealed_mm)

    def hand_cost(
        self,
        change: Change,
        *,
        is_counting: bool,
        is_between_rounds: bool = False,
        is_due_lifting: bool = False,
        is_after_replayed_twenty: bool = False,
    ) -> float:
        """The cost of the step's being the work of hands, or of nobody."""
        costs, position = self.options.evidence, self.position
        each = costs.untouched_change
        if self.is_across_gap:
            each = costs.change_in_gap
        elif self.is_sweep(change) or (position.movement and any(map(self.was_handled, change.gone))):
            each = costs.knocked_change
        changes = sum(min(each, disc.log_odds) for disc in change.discs if not self.was_handled(disc))
        brought = [
            disc
            for disc in change.new
            if max(disc.values) and not (self.is_doubtful(disc) or self.is_across_gap)
        ]
        added = Counter(disc.colour for disc in brought) - Counter(disc.colour for disc in change.gone)
        changes += added.total() * costs.added_by_hand * (not is_counting)
        changes += costs.revealed_by_hand * any(map(self.was_revealed, change.discs))
        if self.is_across_gap and is_between_rounds:  # a title or a cutaway may show any discs
            changes = min(changes, costs.change_in_gap)
        motion = self.no_shot_cost / (2 if is_due_lifting else 1)  # a disc carried off moves like one flicked
        hole = 0.0 if is_after_replayed_twenty else self.empty_hole_cost  # that 20 may still be lying there
        return motion + min(changes, costs.max_changes) + hole

    @property
    def empty_hole_cost(self) -> float:
        """The cost of believing that no shot sank a disc in this step."""
        entry, costs = self.position.hole_entry, self.options.evidence
        if not entry:
            return 0.0
        by_hand = HOLE_MM in self.position.handled_mm and self.flick_log_odds < 0
        return min(cost_of(-entry.log_odds), costs.dropped_in_by_hand if by_hand else costs.max_changes)

    def sinkings(self) -> Iterator[tuple[float, Sunk | None, bool]]:
        """What may have happened at the hole: each with its cost, the disc sunk, and whether it is sure."""
        entry, costs, turn = self.position.hole_entry, self.options.evidence, self.options.turn
        sure_log_odds = turn.sure_twenty_after_break_log_odds if self.gap else turn.sure_twenty_log_odds
        yield cost_of(-entry.log_odds) if entry else 0.0, None, True
        for colour in dict.fromkeys([entry.colour, *self.position.sides]) if entry else ():
            assert entry
            if colour is not None:
                was_seen = colour in (entry.colour, entry.other_colour)
                colour_cost = costs.second_colour if was_seen or entry.colour is None else costs.other_colour
                is_sure = was_seen and entry.log_odds >= sure_log_odds
                cost = cost_of(entry.log_odds) + colour_cost * (colour != entry.colour)
                yield cost, Sunk(entry.time_s, colour), is_sure

    def turns(self, before: Discs, cost_so_far: float) -> list[tuple[float, Turn]]:
        """Each shot worth keeping that leads from these discs to this position, with its cost."""
        position = self.position
        has_left_sign = before or position.discs or position.movement or position.hole_entry
        if not has_left_sign or cost_so_far + cost_of(self.flick_log_odds) > self.worst_cost:
            return []
        if before not in self._turns:
            self._turns[before] = list(self._all_turns(before))
        return [(cost, turn) for cost, turn in self._turns[before] if cost_so_far + cost < self.worst_cost]

    def _all_turns(self, before: Discs) -> Iterator[tuple[float, Turn]]:
        position, movement = self.position, self.position.movement
        time_s = movement.time_s if movement else round(max(position.changed_s - UNSEEN_FLIGHT_S, 0), 2)
        players = [*position.sides, *[None] * (len(position.sides) < self.rules.side_count)]
        for hole_cost, sunk, is_sure in self.sinkings():
            for player in players:
                turn = Turn(
                    time_s,
                    player,
                    movement,
                    before,
                    position,
                    sunk,
                    is_sure,
                    position.hole_entry.log_odds if position.hole_entry else None,
                    self.is_across_gap,
                    self.is_across_gap and not self._is_briefly_unseen,
                    self.visibility is Visibility.SPARSE,
                    HOLE_MM in position.handled_mm,
                    self.rules.open_board,
                    self.options.turn,
                )
                cost = cost_of(self.flick_log_odds) + hole_cost + self.outcome_cost(turn)
                may_be_hands = self.is_all_handled and turn.gains[player or ""] < 1
                yield cost + self.options.evidence.all_handled * may_be_hands, turn

    @cached_property
    def is_all_handled(self) -> bool:
        """Whether discs have left their places, and a hand was over every one."""
        gone = self.change_from(self.shown).gone if self.shown else ()
        return bool(gone) and all(map(self.was_handled, gone))

    def outcome_cost(self, turn: Turn) -> float:
        """The cost of a shot's being that side's, from the discs that it left and its own colour."""
        costs, likeness = self.options.evidence, turn.movement.colour_likeness if turn.movement else {}
        is_unsure = any(
            disc.other_colour or self.is_doubtful(disc) for disc in (*turn.before, *turn.after.discs)
        )
        cost = turn.extra_discs * (costs.unsure_extra_disc if is_unsure else costs.extra_disc)
        cost += costs.multiple_takeout * max(-turn.gains.total() - 1 - bool(turn.movement) / 2, 0)
        if turn.player is None or turn.gains[turn.player] < 1:
            unlike = max(likeness.values(), default=0) - likeness.get(turn.player or "", 0)
            cost += costs.shot_disc_lost + min(costs.colour_weight * max(unlike, 0), costs.max_colour)
        return cost

    def is_from_other_seat(self, turn: Turn, earlier: Sequence[Turn]) -> bool:
        """Whether this side has shot before, in this view, and never from there."""
        cosines = [
            cosine
            for other in earlier
            if other.player == turn.player and (cosine := turn.seat_cosine(other)) is not None
        ]
        return bool(cosines) and max(cosines) < self.options.evidence.same_seat_cosine
