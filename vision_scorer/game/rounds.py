"""A round in play: its turns, the position that would score if it ended, and its result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from calibration.geometry import length
from calibration.presets import OUTER_RING_MM
from vision_scorer.game.fouls_and_twenties import Turn
from vision_scorer.game.options import RefereeOptions
from vision_scorer.game.positions import score_position
from vision_scorer.results import Round, ScoreWarning, Shot, Sunk, needs_review
from vision_scorer.tracking.observations import Discs, SettledPosition, match_discs, unmatched_discs


def repeat_indexes(turns: Sequence[Turn]) -> list[int]:
    """The indexes of the shots taken by the side that had just shot."""
    return [
        i for i, (last, turn) in enumerate(pairwise(turns), 1) if turn.player == last.player and turn.player
    ]


def is_practice(turns: Sequence[Turn], options: RefereeOptions) -> bool:
    """Whether the sides fail to take turns more often than missed shots could explain."""
    count = len(repeat_indexes(turns))
    return count >= options.min_practice_repeats and count > options.max_repeat_share * (len(turns) - 1)


@dataclass(eq=False)
class RoundInPlay:
    """The state of a round from its first shot until the referee ends it."""

    scoring_position: SettledPosition  # after the last shot and the removals that the rules call for
    seen_from_start: bool
    options: RefereeOptions
    sides: tuple[str, ...] = ()  # their colours, as of the last shot
    turns: list[Turn] = field(default_factory=list)
    warnings: list[ScoreWarning] = field(default_factory=list)  # of play that was missed
    counting: bool = False  # hands have moved discs that the rules do not take off

    def add_turn(self, turn: Turn, position: SettledPosition) -> None:
        """Record a shot, and the position that it left."""
        self.turns.append(turn)
        self.scoring_position, self.sides, self.counting = position, position.sides, False

    def add_hand_move(self, position: SettledPosition) -> None:
        """Take `position` as the one that scores, unless the players have begun to count."""
        last = self.scoring_position
        gone, new = unmatched_discs(last.discs, position.discs)
        self.counting = bool(new) or not self._may_be_lifted(gone)
        if self.counting:
            return
        if gone or (last.hole_occupied and not position.hole_occupied):
            self.scoring_position = position
        elif position.hidden_cells <= last.hidden_cells and position.hand_cells <= last.hand_cells:
            self.scoring_position = replace(position, time_s=last.time_s)  # the same, seen as well or better

    def _may_be_lifted(self, discs: Discs) -> bool:
        """Whether the rules take all of these off: each may be on the outer line, or part of a foul."""
        scored, last = self.scoring_position.scored, self.turns[-1]
        return all(
            (
                length(disc.xy_mm) > OUTER_RING_MM / 2
                and 0 in scored.call(disc.xy_mm, disc.sigma_mm)[0].options
            )
            or (last.valid is not True and match_discs((disc,), last.moved_own_discs))
            for disc in discs
        )

    def turns_after_practice(self) -> list[Turn]:
        """The turns, less any practice that led straight into the round on an empty board."""
        turns = self.turns
        for repeat in reversed(repeat_indexes(turns)):
            starts = [
                i
                for i in range(repeat, min(repeat + self.options.practice_end_shots, len(turns)))
                if not turns[i].before and is_practice(turns[: i + 1], self.options)
            ]
            if starts:
                return turns[max(starts, key=lambda i: turns[i].time_s - turns[i - 1].time_s) :]
        return turns

    def result(self, source: str, side_count: int, discs_each: int | None, *, ended: bool) -> Round:
        """The round so far: the scoring position's score, with the 20s, the shots and every warning."""
        turns = self.turns_after_practice()
        sunk = tuple(Sunk(turn.twenty.time_s, turn.twenty.colour) for turn in turns if turn.twenty)
        twenties = Counter(twenty.player for twenty in sunk)
        score = score_position(self.scoring_position, source, self.sides, side_count, twenties)
        shots = _shots(turns, [player.colour for player in score.players])
        warnings = (
            *score.warnings,
            *(warning for warning in self.warnings if (warning.time_s or 0) >= turns[0].time_s),
            *_twenty_warnings(turns),
            *_repeat_warnings(turns),
            *self._count_warnings(shots, twenties, discs_each or max(self.options.usual_discs_each)),
            *(self._last_shot_warnings(turns[-1]) if ended else ()),
        )
        return Round(
            **vars(replace(score, warnings=warnings, needs_review=needs_review(warnings))),
            start_s=shots[0].time_s,
            end_s=self.scoring_position.time_s,
            complete=ended and self.seen_from_start,
            shots=shots,
            sunk=sunk,
        )

    def _count_warnings(
        self, shots: Sequence[Shot], twenties: Counter[str], discs_each: int
    ) -> Iterator[ScoreWarning]:
        """A warning for each side with more shots than discs, or more discs scoring than shots."""
        position, nothing_missed = self.scoring_position, self.seen_from_start and not self.warnings
        for colour, count in Counter(shot.player for shot in shots).items():
            scoring = sum(disc.colour == colour for disc in position.discs) + twenties[colour]
            if count > discs_each or (nothing_missed and scoring > count):
                message = (
                    f"The {colour} side took {count} shots and has {scoring} discs scoring, which cannot be."
                )
                yield ScoreWarning("impossible_count", message, time_s=position.time_s)

    def _last_shot_warnings(self, last: Turn) -> Iterator[ScoreWarning]:
        """A warning if the players left or lifted the last shot's disc against the ruling."""
        if last.valid is True or not last.moved_own_discs:
            return
        stayed = bool(match_discs(last.moved_own_discs, self.scoring_position.discs))
        if stayed == (last.valid is False):
            outcome = (
                "seemed a foul, but its disc stayed and was counted"
                if stayed
                else "may have been valid, but its disc was lifted and not counted"
            )
            yield ScoreWarning("doubtful_disc", f"The last shot {outcome}.", time_s=last.time_s)


def _shots(turns: Sequence[Turn], colours: Sequence[str]) -> tuple[Shot, ...]:
    """The turns as public shots. One with no known player goes to a side whose turn it could have been."""
    shots: list[Shot] = []
    previous = next((turn.player for turn in turns if turn.player), None)
    for turn in turns:
        previous = turn.player or next(colour for colour in colours if colour != previous)
        shots.append(Shot(turn.time_s, previous, turn.valid))
    return tuple(shots)


def _twenty_warnings(turns: Sequence[Turn]) -> Iterator[ScoreWarning]:
    """A warning for each 20 that was hard to see, or that the shooter sank on what may have been a foul."""
    for turn in turns:
        twenty = turn.twenty
        if twenty and not (twenty.sure and (turn.valid or twenty.colour != turn.player)):
            why = "the shot may have been a foul" if twenty.sure else "the hole was hard to see"
            message = f"A {twenty.colour} 20 was counted, but {why}."
            yield ScoreWarning("doubtful_twenty", message, options=(twenty.colour,), time_s=twenty.time_s)


def _repeat_warnings(turns: Sequence[Turn]) -> Iterator[ScoreWarning]:
    """A warning at the first time that a side shot twice running."""
    for i in repeat_indexes(turns)[:1]:
        message = f"The {turns[i].player} side seemed to shoot twice running, so a shot may have been missed."
        yield ScoreWarning("missed_play", message, time_s=turns[i].time_s)
