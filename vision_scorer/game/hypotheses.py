"""Hypotheses: the sequences of shots and rounds that may explain the observations so far."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from vision_scorer.game.interpretations import Interpretation
from vision_scorer.game.options import GameRules, RefereeOptions
from vision_scorer.game.turns import Turn
from vision_scorer.results import ScoreWarning
from vision_scorer.tracking.observations import Gap, SettledPosition


class Phase(Enum):
    """What the players are doing."""

    BETWEEN_ROUNDS = auto()
    PRACTICE = auto()
    PLAYING = auto()
    COUNTING = auto()  # hands have moved discs that the rules leave on the board


class RoundEnding(Enum):
    """How a round came to be over."""

    CLEARED = auto()  # the players counted, or took the discs off
    FOLLOWED = auto()  # the next round began, or the board was left alone
    REQUESTED = auto()
    UNSEEN = auto()  # it was over when the board next showed, or the footage stopped


@dataclass(frozen=True, eq=False)
class RoundInPlay:
    """A round from its first shot on."""

    turns: tuple[Turn, ...]
    scoring_position: SettledPosition  # after the last shot and the removals that the rules call for
    sides: tuple[str, ...]  # their colours, as of the last shot
    first_shown_s: float | None = None  # when the scoring position settled, if this is a later view of it
    seen_until_s: float = 0.0  # when it was last seen, before any counting
    dismissed_flick_s: float | None = None  # when something much like a shot was taken for none
    follows_practice: bool = False  # with no clearing between, so its first shot is uncertain
    follows_short_round: bool = False  # likewise, and then its shots may add up by chance
    missed: tuple[ScoreWarning, ...] = ()  # one for each shot that must have gone unseen
    unseen_fouls: int = 0  # other such shots, which cannot have scored
    warnings: tuple[ScoreWarning, ...] = ()  # any others that arose between shots
    is_recoloured: bool = False  # a disc of the scoring position has since seemed to be another side's
    has_skipped_play: bool = False  # so many that they cannot be counted

    @property
    def shot_count(self) -> int:
        return len(self.turns) + len(self.missed) + self.unseen_fouls

    @property
    def end_s(self) -> float:
        """When the scoring position settled."""
        return self.scoring_position.time_s if self.first_shown_s is None else self.first_shown_s

    def with_warning(self, warning: ScoreWarning) -> "RoundInPlay":
        return self if warning in self.warnings else replace(self, warnings=(*self.warnings, warning))

    def with_last_turn(self, turn: Turn) -> "RoundInPlay":
        return replace(self, turns=(*self.turns[:-1], turn))

    def scored_by(self, position: SettledPosition) -> "RoundInPlay":
        return replace(self, scoring_position=position, first_shown_s=None, is_recoloured=False)

    @property
    def from_empty_board(self) -> bool:
        return not self.turns[0].before

    @cached_property
    def twenties(self) -> Counter[str]:
        return Counter(turn.twenty.player for turn in self.turns if turn.twenty)

    @cached_property
    def tally(self) -> tuple[tuple[str, int], ...]:
        """Each scoring disc's colour and value, sorted. A 20 that was lifted out is given the value 0."""
        on_board = [(disc.player, disc.value) for disc in self.scoring_position.scored.discs if disc.value]
        return tuple(sorted([*on_board, *((colour, 0) for colour in self.twenties.elements())]))


@dataclass(frozen=True, eq=False)
class FinishedRound:
    """A round that is over, with how it ended and the gaps in it."""

    played: RoundInPlay
    ending: RoundEnding
    time_s: float  # when that was seen
    gaps: tuple[Gap, ...]
    adds_up: bool  # it has as many shots as a round should
    full_shot_count: int  # the least that it should have, as far as is known
    has_expected_starter: bool
    may_be_longer: bool  # nothing has shown how many discs are played, and a usual game has more

    @property
    def is_complete(self) -> bool:
        return self.played.from_empty_board and (self.adds_up or self.ending is not RoundEnding.UNSEEN)

    @property
    def shortfall(self) -> int:
        """How many shots were not played, or went unseen with no sign."""
        return self.full_shot_count - self.played.shot_count

    def scores_as(self, other: "FinishedRound") -> bool:
        return (self.played.tally, self.is_complete) == (other.played.tally, other.is_complete)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The game under one interpretation of each step so far. `cost` is its negative log-likelihood."""

    rules: GameRules
    options: RefereeOptions
    cost: float = 0.0
    phase: Phase = Phase.BETWEEN_ROUNDS
    board: SettledPosition | None = None  # what lies on it, which a replay does not show
    replay_since_s: float | None = None
    has_replayed_shot: bool = False  # in that replay
    round: RoundInPlay | None = None  # or the practice
    finished: tuple[FinishedRound, ...] = ()  # those not yet reported
    last_turns: tuple[Turn, ...] = ()  # of the last round, to know its replays by
    learned_discs_each: int | None = None
    gaps: tuple[Gap, ...] = ()  # since the last round
    activity_s: float = 0.0  # when a disc was last moved, or may have been
    history: tuple[tuple[float, Interpretation], ...] = ()  # of each recent step, with its time

    @property
    def discs_each(self) -> int | None:
        return self.rules.discs_each or self.learned_discs_each

    @property
    def most_shots(self) -> int:
        return (self.discs_each or max(self.options.usual_discs_each)) * self.rules.side_count

    @property
    def all_discs_shot(self) -> bool:
        return self.round is not None and self.round.shot_count == self.most_shots

    @property
    def recent_turns(self) -> tuple[Turn, ...]:
        return (*self.last_turns, *(self.round.turns if self.round else ()))

    @property
    def state(self) -> object:
        """All that later costs and the scores depend on. Of hypotheses with equal states, one is kept."""
        played = self.round
        last = played and played.turns[-1]
        return (
            self.phase,
            self.replay_since_s is None,
            self.board,
            self.learned_discs_each,
            played and (played.shot_count, played.has_skipped_play, played.from_empty_board, played.tally),
            last and last.player,
            tuple((each.played.tally, each.is_complete, each.adds_up) for each in self.finished),
        )

    def with_cost(self, cost: float) -> "Hypothesis":
        return replace(self, cost=self.cost + cost) if cost else self

    def with_gap(self, gap: Gap) -> "Hypothesis":
        """The hypothesis with this gap on record."""
        gaps = (*self.gaps[-self.options.remembered_steps :], gap)
        return replace(self, gaps=gaps, activity_s=max(self.activity_s, gap.time_s))

    def closed(self, ending: RoundEnding, time_s: float) -> "Hypothesis":
        """This hypothesis with its round in `finished`, and that round's cost. Practice leaves none."""
        played, costs, options = self.round, self.options.play, self.options
        if not played:
            return self
        # A gap since the last shot may have hidden the start of the next round too.
        later_gaps = tuple(gap for gap in self.gaps if gap.time_s > played.turns[-1].after.time_s)
        between = replace(self, phase=Phase.BETWEEN_ROUNDS, round=None, gaps=later_gaps)
        if self.phase is Phase.PRACTICE and ending is not RoundEnding.REQUESTED:
            return between
        count, side_count = played.shot_count, self.rules.side_count
        allowed = [self.rules.discs_each] if self.rules.discs_each else options.usual_discs_each
        full_count = min((each * side_count for each in allowed if each * side_count >= count), default=0)
        learned_count = (self.learned_discs_each or 0) * side_count
        is_usual = count == full_count and not played.has_skipped_play
        adds_up = is_usual and count >= learned_count
        cost = costs.other_disc_count if is_usual else costs.short_round[bool(self.gaps)]
        cost *= bool(full_count) and not adds_up  # shots past the most allowed were paid for as they came
        if not adds_up and self._is_no_round(played, ending):
            return between.with_cost(cost)
        if played.from_empty_board and not played.has_skipped_play:
            cost += costs.early_concession * max(full_count - count - options.usual_unplayed_shots, 0)
        last_starter = self.last_turns[0].player if self.last_turns else None
        was_counted = self.phase is Phase.COUNTING and ending is not RoundEnding.REQUESTED
        finished = FinishedRound(
            played,
            RoundEnding.CLEARED if was_counted else ending,
            time_s,
            self.gaps,
            adds_up,
            max(full_count or count, learned_count),
            has_expected_starter=last_starter is None or last_starter != played.turns[0].player,
            may_be_longer=self.discs_each is None and count < self.most_shots,
        )
        is_learned = is_usual and (adds_up or not self.gaps) and finished.is_complete
        return replace(
            between,
            cost=self.cost + cost,
            finished=(*self.finished, finished),
            last_turns=played.turns,
            learned_discs_each=count // side_count if is_learned else self.learned_discs_each,
        )

    def _is_no_round(self, played: RoundInPlay, ending: RoundEnding) -> bool:
        """Whether a shot or two were only for the start, or the tidying of discs, and no part of a round."""
        if played.shot_count >= self.options.min_shots or ending is RoundEnding.REQUESTED:
            return False
        is_blank = not any(turn.sunk or turn.after.discs for turn in played.turns)
        if played.from_empty_board:
            return is_blank or ending is not RoundEnding.UNSEEN
        # The footage may have started in the middle of a round, or a gap have hidden most of one.
        return is_blank or (bool(self.last_turns) and (not self.gaps or ending is not RoundEnding.UNSEEN))


Successors = Iterator[
    tuple[Interpretation, Hypothesis]
]  # each way to take a step, and the hypothesis after it
