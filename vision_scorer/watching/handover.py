"""Observe a long recording in parts, so that workers can share it.

Each part has a new observer, which starts beside the one before and takes over once the two see the same
board at rest. One process does just what several do, so the observations do not depend on who made them.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision_scorer.calibration.hints import Hint
from vision_scorer.images.frames import Frame
from vision_scorer.results import Board
from vision_scorer.scoring.settings import Settings
from vision_scorer.tracking.observations import Idle, Observation, SettledPosition, match_discs
from vision_scorer.tracking.observer import Observer
from vision_scorer.watching.axes import turn_between, turned

SHORTEST_PART_S = 135.0  # a handover takes about a tenth of this, in which the footage is watched twice
MOST_PARTS = 48  # a file with no index is read through to the start of each
LONGEST_OVERLAP_S = 90.0  # time to see both sides shoot after a pause; an observer that still differs goes
STEADY_VIEW_S = 8.0  # longer than a replay, or than a 20 stays in the hole
SAME_FIT_MM = 1.0  # a disc that seemed to move farther at a handover could be taken for one that was struck


def part_starts_s(length_s: float | None) -> list[float]:
    """When each part of a recording starts. There is one, or else an even number, to suit two workers."""
    count = min(2 * int((length_s or 0) / (2 * SHORTEST_PART_S)), MOST_PARTS)
    return [0.0, *(float(round((length_s or 0) * number / count)) for number in range(1, count))]


@dataclass(frozen=True)
class Handover:
    """The observer of the part that starts at `start_s` takes over after the frame at `time_s`."""

    start_s: float
    time_s: float


class HandoverError(Exception):
    """Two parts do not meet, as when a file's frames have other times after a seek."""


class BoardState:
    """What one observer has last said of the board."""

    def __init__(self) -> None:
        self.latest: Observation | None = None
        self.position: SettledPosition | None = None
        self._view_since_s = 0.0

    def add(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            self.latest = observation
            if isinstance(observation, SettledPosition):
                if not self.position or self.position.view != observation.view:
                    self._view_since_s = observation.time_s
                self.position = observation

    def agrees_with(self, other: "BoardState") -> bool:
        """Whether both have nothing left to report and see the same, or neither has yet seen a board."""
        if not (self.position and other.position):
            return self.latest is None and other.latest is None
        since_s = max(self.position.time_s, other.position.time_s)
        return (
            self._has_rested_after(since_s)
            and other._has_rested_after(since_s)
            and _is_same(self.position, other.position)
        )

    def _has_rested_after(self, time_s: float) -> bool:
        earliest_s = max(time_s, self._view_since_s + STEADY_VIEW_S)
        return isinstance(self.latest, Idle) and self.latest.time_s > earliest_s


def _is_same(first: SettledPosition, second: SettledPosition) -> bool:
    """Whether two positions have the same board, sides and discs, with none hidden or in the hole."""
    if any(each.hole_occupied or each.hole_entry or each.hidden_cells for each in (first, second)):
        return False
    discs = turned(second, turn_between(second.discs, first.discs)).discs
    pairs = [(first.discs[i], discs[j]) for i, j in match_discs(first.discs, discs).items()]
    return (
        _is_in_same_place(first.scored.board, second.scored.board)
        and set(first.sides) == set(second.sides)
        and len(first.discs) == len(second.discs) == len(pairs)
        and all(a.colour == b.colour and math.dist(a.xy_mm, b.xy_mm) < SAME_FIT_MM for a, b in pairs)
    )


def _is_in_same_place(first: Board, second: Board) -> bool:
    """Whether two boards' centres are closer in the picture than the inner ring is wide."""
    ring_px, other_px = np.array(first.rings_px[0]), np.array(second.rings_px[0])
    return math.dist(ring_px.mean(axis=0), other_px.mean(axis=0)) < np.ptp(ring_px, axis=0).min()


class PartObserver:
    """Observes from the first of `starts_s`, and tries out an observer from each of the others in turn.

    Once one agrees, `handover` is set, and the rest of the frames are for that `successor`.
    """

    def __init__(self, settings: Settings, hint: Hint | None, starts_s: Sequence[float]) -> None:
        self._settings, self._hint = settings, hint
        self.start_s, *self._later_s = starts_s
        self.observer, self.state = Observer(settings, hint), BoardState()
        self.successor: PartObserver | None = None
        self.handover: Handover | None = None

    def feed(self, frame: Frame) -> list[Observation]:
        """Take the next frame, and return what it showed. Raises BadOptionError for a bad hint."""
        observations = self.observer.feed(frame)
        self.state.add(observations)
        while self._later_s and frame.time_s >= self._later_s[0]:
            self.successor = PartObserver(self._settings, self._hint, self._later_s)
            del self._later_s[0]
        if self.successor and frame.time_s > self.successor.start_s + LONGEST_OVERLAP_S:
            self.successor = None
        if successor := self.successor:
            # A log can be cut only after one of its observations, or before them all.
            may_cut = successor.feed(frame) or successor.state.latest is None
            has_looked = frame.time_s > successor.start_s + STEADY_VIEW_S
            if may_cut and has_looked and self.state.agrees_with(successor.state):
                self.handover = Handover(successor.start_s, frame.time_s)
        return observations


class Joiner:
    """Gives the observations of one part after another as if they were one observer's."""

    def __init__(self) -> None:
        self._last: SettledPosition | None = None  # as it was given
        # For the part's view at its handover, the number that it had before and the turn onto those axes.
        self._carried_views: dict[int, tuple[int, complex]] = {}
        self._view_offset = self._view_count = 0

    def start_part(self, state: BoardState) -> None:
        """Go on with the observer whose state this is, at its handover."""
        self._view_offset = self._view_count
        if state.position and self._last:
            turn = turn_between(state.position.discs, self._last.discs)
            self._carried_views = {state.position.view: (self._last.view, turn)}

    def __call__(self, observation: Observation) -> Observation:
        if not isinstance(observation, SettledPosition):
            return observation
        view, turn = self._carried_views.get(observation.view, (self._view_offset + observation.view, 1))
        previous_s = self._last.time_s if self._last else None
        self._view_count = max(self._view_count, view + 1)
        self._last = replace(turned(observation, turn), view=view, previous_s=previous_s)
        return self._last


class RecordingObserver:
    """Observes every part of a recording in turn. `current` is the observer that has taken over."""

    def __init__(self, settings: Settings, hint: Hint | None, starts_s: Sequence[float]) -> None:
        self._part, self._joiner = PartObserver(settings, hint, starts_s), Joiner()

    @property
    def current(self) -> Observer:
        return self._part.observer

    def feed(self, frame: Frame) -> list[Observation]:
        """Take the next frame, and return what it showed. Raises BadOptionError for a bad hint."""
        observations = [*map(self._joiner, self._part.feed(frame))]
        if self._part.handover and self._part.successor:
            self._part = self._part.successor
            self._joiner.start_part(self._part.state)
        return observations


def joined(parts: Iterable[tuple[Sequence[Observation], Handover | None]]) -> Iterator[Observation]:
    """What a RecordingObserver would give, from each PartObserver's observations and its handover.

    Raises HandoverError when a part does not agree with the one before.
    """
    joiner, before, handover_s = Joiner(), BoardState(), -math.inf
    for observations, handover in parts:
        idle_counts = (
            count
            for count, each in enumerate(observations, 1)
            if isinstance(each, Idle) and each.time_s <= handover_s
        )
        overlap, state = max(idle_counts, default=0), BoardState()
        state.add(observations[:overlap])
        if not before.agrees_with(state):
            raise HandoverError
        joiner.start_part(state)
        yield from map(joiner, observations[overlap:])
        state.add(observations[overlap:])
        before, handover_s = state, round(handover.time_s, 2) if handover else math.inf
