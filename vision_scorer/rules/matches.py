"""A match as a list of rounds, and the state that follows from them. Sides are numbered from 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from vision_scorer.errors import BadOptionError
from vision_scorer.rules.formats import Format
from vision_scorer.rules.names import PARTNER_SEPARATOR
from vision_scorer.rules.round import find_lead

WIN_POINTS, TIE_POINTS = 2, 1

Outcome = Literal["win", "tie", "loss"]
OUTCOME_POINTS: dict[Outcome, int] = {"win": WIN_POINTS, "tie": TIE_POINTS, "loss": 0}


@dataclass(frozen=True)
class Team:
    """One side of a match. With no players named it goes by its colour."""

    colour: str
    players: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return PARTNER_SEPARATOR.join(self.names)

    @property
    def names(self) -> tuple[str, ...]:
        """Its players, or else its colour."""
        return self.players or (self.colour.capitalize(),)


@dataclass(frozen=True)
class RoundResult:
    """Each side's tally, 20s included. With no `totals` only the `winner` is known, and None is a tie."""

    totals: tuple[int, ...] | None
    twenties: tuple[int, ...]
    winner: int | None = None
    waiting: bool = False  # holds its place but pays nothing, and keeps its game open, until it is settled
    second: int | None = None  # with only a `winner`, among three or more. None is a tie for it, or unknown
    starter: int | None = None  # the side that was seen to shoot first. None leaves it to the order of play


@dataclass(frozen=True)
class Ending:
    """Why a match stopped short. `side` is the one that forfeits."""

    kind: Literal["forfeit", "time"]
    side: int | None = None


@dataclass(frozen=True)
class Match:
    """All that is known of a match. `teams` sit clockwise, and `first` starts the first round."""

    id: str  # a UUID
    started: datetime  # with its time zone
    format: Format
    teams: tuple[Team, ...]
    rounds: tuple[RoundResult, ...] = ()
    first: int = 0
    ending: Ending | None = None
    colours_known: bool = True  # False while the teams' colours are only a guess


@dataclass(frozen=True)
class RoundState:
    """What one round did to its game. Games and rounds are counted from 1."""

    result: RoundResult
    game: int
    number: int
    starter: int
    hammer: int
    winner: int | None
    paid: tuple[int, ...]
    points: tuple[int, ...]  # in its game, after it


@dataclass(frozen=True)
class GameState:
    """One game's score. `winner` is None until it is finished, and for a draw."""

    points: tuple[int, ...]
    winner: int | None
    finished: bool


@dataclass(frozen=True)
class MatchState:
    """`rounds` stops where the match was decided: any later ones do not count."""

    rounds: tuple[RoundState, ...]
    games: tuple[GameState, ...]  # the last is the one in play, until the match is finished
    games_won: tuple[int, ...]
    twenties: tuple[int, ...]
    finished: bool
    winner: int | None  # None until finished, and for a draw
    starter: int | None  # of the next round
    hammer: int | None  # has that round's last shot
    ended_by: Literal["forfeit", "time"] | None = None  # None when its rounds decide it, whatever its ending

    @property
    def points(self) -> tuple[int, ...]:
        return self.games[-1].points

    @property
    def forfeit_paid(self) -> tuple[int, ...]:
        """What a forfeit paid each side for the unplayed rounds: all of its last game that no round paid."""
        paid = [each.paid for each in self.rounds if each.game == len(self.games)]
        return tuple(points - sum(own[side] for own in paid) for side, points in enumerate(self.points))


def round_winner(result: RoundResult) -> int | None:
    """The side that won a round, by its totals when it has them. None is a tie."""
    return result.winner if result.totals is None else find_lead(result.totals).winner


def round_outcome(result: RoundResult, side: int) -> Outcome:
    """How a round went for one side. Among three or four, only those level on top have tied."""
    if (winner := round_winner(result)) is not None:
        return "win" if side == winner else "loss"
    return "tie" if result.totals is None or result.totals[side] == max(result.totals) else "loss"


def pay_round(format: Format, result: RoundResult) -> tuple[int, ...]:
    """What a round pays each side. Raises BadOptionError when the format needs tallies that it lacks.

    >>> from vision_scorer.rules.formats import FORMATS
    >>> pay_round(FORMATS["classic"], RoundResult((65, 25), (0, 0)))
    (40, 0)
    """
    totals = result.totals
    if totals is None:
        if format.pays != "rank":
            raise BadOptionError(f"{format.title} needs each side's points, not only the winner.")
        totals = _placings(result, format.sides)
    if len(totals) != format.sides or len(result.twenties) != format.sides:
        raise BadOptionError(f"{format.title} has {format.sides} sides: give a number for each.")
    if format.pays == "tally":
        return totals
    best, second = sorted(totals, reverse=True)[:2]
    if format.pays == "difference":
        pays = {best: best - second}
    elif best == second:
        pays = {best: TIE_POINTS}
    else:
        pays = {best: WIN_POINTS, second: TIE_POINTS if format.sides > 2 and totals.count(second) == 1 else 0}
    return tuple(pays.get(total, 0) for total in totals)


def play_match(match: Match) -> MatchState:
    """The match's state, worked out from its rounds alone, so that an edit to one changes later totals."""
    format, zeros = match.format, (0,) * match.format.sides
    rounds: list[RoundState] = []
    games: list[GameState] = []
    points, played, waiting, finished = zeros, 0, False, False
    first = match.first  # the match's first starter, as the latest round with an observed starter implies
    for result in match.rounds:
        if result.starter is not None:
            first = result.starter - len(games) - played
        paid = zeros if result.waiting else pay_round(format, result)
        points, waiting = _add(points, paid), waiting or result.waiting
        won = None if result.waiting else round_winner(result)
        turns = _turns(format, first + len(games) + played)
        played += 1
        rounds.append(RoundState(result, len(games) + 1, played, *turns, won, paid, points))
        if not waiting and _game_is_over(format, points, played):
            games.append(GameState(points, find_lead(points).winner, True))
            if finished := _is_decided(_games_won(format, games), format.games - len(games)):
                break
            points, played = zeros, 0

    starter, hammer = _turns(format, first + len(games) + played)
    winner = find_lead(_games_won(format, games)).winner if finished else None
    ending, ended_by = match.ending, None
    # A waiting round cannot change who wins when a forfeit leaves only one side.
    if not finished and ending and (not waiting or (ending.kind == "forfeit" and format.sides == 2)):
        games.append(_cut_short(format, ending, points, played))
        finished, ended_by = True, ending.kind
        winner = find_lead(_without(_games_won(format, games), ending.side)).winner
    elif not finished:
        games.append(GameState(points, None, False))
    return MatchState(
        rounds=tuple(rounds),
        games=tuple(games),
        games_won=_games_won(format, games),
        twenties=_add(zeros, *(state.result.twenties for state in rounds if not state.result.waiting)),
        finished=finished,
        winner=winner,
        starter=None if finished else starter,
        hammer=None if finished else hammer,
        ended_by=ended_by,
    )


def match_outcome(match: Match, state: MatchState, side: int) -> Outcome:
    """How a finished match went for one side.

    With no winner, the sides with most games have tied; or, when no game was won, those with most points.
    """
    if state.winner is not None:
        return "win" if side == state.winner else "loss"
    excluded = forfeiter(match, state)
    games_won = _without(state.games_won, excluded)
    scores = games_won if max(games_won) else _without(state.points, excluded)
    return "tie" if scores[side] == max(scores) else "loss"


def forfeiter(match: Match, state: MatchState) -> int | None:
    """The side that gave up, unless a later correction decided the match before it did."""
    return match.ending.side if match.ending and state.ended_by == "forfeit" else None


def _add(*rows: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(sum, zip(*rows, strict=True)))


def _placings(result: RoundResult, sides: int) -> tuple[int, ...]:
    """Numbers that rank the sides as a round's `winner` and `second` do. With no winner, all are level."""
    heights = {} if result.winner is None else {result.second: 1, result.winner: 2}
    return tuple(heights.get(side, 0) for side in range(sides))


def _turns(format: Format, passes: int) -> tuple[int, int]:
    """The starter and the hammer, once the start has passed on so many times from side 0.

    It passes on with each round, and a game's first start passes on from game to game.
    """
    return passes % format.sides, (passes - 1) % format.sides


def _games_won(format: Format, games: Sequence[GameState]) -> tuple[int, ...]:
    return tuple(sum(game.winner == side for game in games) for side in range(format.sides))


def _is_decided(scores: Sequence[int], still_to_win: int) -> bool:
    """Whether nothing is left to play for, or too little for anyone to catch the leader."""
    return still_to_win == 0 or find_lead(scores).differential > still_to_win


def _game_is_over(format: Format, points: tuple[int, ...], played: int) -> bool:
    has_leader = find_lead(points).winner is not None
    if format.rounds is None:
        return has_leader and max(points) >= (format.target or 0)
    left = format.rounds - played
    if left > 0:
        return format.stops_early and _is_decided(points, left * WIN_POINTS)
    return format.tie == "stands" or (has_leader and (format.tie == "round" or left % 2 == 0))


def _without(numbers: Sequence[int], excluded: int | None) -> list[int]:
    """`numbers`, with the `excluded` side's put below all the others."""
    return [-1 if side == excluded else number for side, number in enumerate(numbers)]


def _cut_short(format: Format, ending: Ending, points: tuple[int, ...], played: int) -> GameState:
    """On time the leader takes the game. A forfeit also hands over the unplayed rounds of a fixed game."""
    if ending.kind == "forfeit" and format.rounds:
        unplayed_points = WIN_POINTS * max(0, format.rounds - played)
        points = tuple(own + unplayed_points * (side != ending.side) for side, own in enumerate(points))
    return GameState(points, find_lead(_without(points, ending.side)).winner, True)


def score_text(points: Iterable[int], twenties: Iterable[int]) -> str:
    """As a card is written: `5-3, 20s 7-4`."""
    return f"{'-'.join(map(str, points))}, 20s {'-'.join(map(str, twenties))}"
