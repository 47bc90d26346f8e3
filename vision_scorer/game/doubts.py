"""A watched round in, and its doubts out: each is the ways in which its score may be off, with their chances.

The chances are rough, and serve only to put the other possible scores in order.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from vision_scorer.results import RestingDisc, Round, ScoreWarning, Shot
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.tracking.observations import Gap

WARNED_CHANCE = 0.3  # that a reading with a warning on it is wrong
UNWARNED_CHANCE = 0.01  # that one with none is
# The chance that an unseen shot sank its disc. An open shot that leaves nothing on the board mostly has.
OPEN_TWENTY_CHANCE = 0.6
CONTACT_TWENTY_CHANCE = 0.25
OTHER_SIDE_TWENTY_CHANCE = 0.05  # it sank an opposing disc, or was not that side's shot
# Against a shot's going unseen in one pause in plain view: that it did so in a gap, or was never played.
GAP_ODDS, UNPLAYED_ODDS = 20.0, 5.0


@dataclass(frozen=True)
class Correction:
    """What to add to each colour's total and 20s, if a doubt falls one way. `time_s` is where it shows."""

    chance: float
    time_s: float
    totals: Counter[str] = field(default_factory=Counter)
    twenties: Counter[str] = field(default_factory=Counter)


# At most one of a doubt's corrections is right. The chance that they leave over is that none is needed.
Doubt = list[Correction]


def revalued(chance: float, time_s: float, old: tuple[str, int], new: tuple[str, int]) -> Correction:
    """The correction for a disc that was given one colour and value, and has another. No disc is worth 0."""
    correction = Correction(chance, time_s)
    for sign, (colour, value) in ((-1, old), (1, new)):
        correction.totals[colour] += sign * value
        correction.twenties[colour] += sign * (value == HOLE_POINTS)
    return correction


def _twenty(chance: float, time_s: float, colour: str) -> Correction:
    return revalued(chance, time_s, (colour, 0), (colour, HOLE_POINTS))


def round_doubts(result: Round, shot_count: int, gaps: Sequence[Gap]) -> list[Doubt]:
    """The doubts of a round that should have `shot_count` shots, and had these gaps in or before it."""
    return [
        *(_warned_doubt(result, warning) for warning in result.warnings),
        *(_hidden_twenty_doubt(result, shot, gaps) for shot in result.shots),
        *_unseen_shot_doubts(result, shot_count, gaps),
    ]


def _colours(result: Round) -> list[str]:
    return [player.colour for player in result.players]


def _warned_doubt(result: Round, warning: ScoreWarning) -> Doubt:
    """The other options of a warning about one disc, one place or one 20."""
    time_s = result.end_s if warning.time_s is None else warning.time_s
    disc = next((disc for disc in result.discs if disc.id == warning.disc), None)
    options, colours = warning.options or (), _colours(result)
    if warning.code == "doubtful_twenty":
        counted = str(options[0]), HOLE_POINTS
        others = [(colour, HOLE_POINTS * (colour != counted[0])) for colour in colours]
        return [
            revalued(WARNED_CHANCE / (1 + bool(new[1])) / len(others), time_s, counted, new) for new in others
        ]
    if not (disc or warning.xy_px):
        return []
    if disc:
        counted = disc.player, disc.value
        others = [(each, disc.value) if isinstance(each, str) else (disc.player, each) for each in options]
    else:
        counted = colours[0], 0
        others = [
            (colour, value) for colour in colours for value in options if isinstance(value, int) and value
        ]
    others = [new for new in others if new != counted and new[0] in colours]
    return [revalued(WARNED_CHANCE / len(others), time_s, counted, new) for new in others]


def _hidden_twenty_doubt(result: Round, shot: Shot, gaps: Sequence[Gap]) -> Doubt:
    """A 20 for each side that lost a disc in this shot."""
    lost = Counter([shot.player, *(disc.player for disc in shot.before or ())])
    lost.subtract([*(shot.sank or ()), *(disc.player for disc in shot.after or ())])
    chance, time_s = UNWARNED_CHANCE, shot.time_s
    if shot.sank is None:
        chance = CONTACT_TWENTY_CHANCE if shot.facing else OPEN_TWENTY_CHANCE
        before_s = max((other.time_s for other in result.shots if other.time_s < time_s), default=-math.inf)
        gap = longest_gap([gap for gap in gaps if before_s < gap.start_s <= time_s and gap.reason != "start"])
        time_s = gap.start_s if gap else time_s
    return [
        _twenty(chance if colour == shot.player else min(chance, CONTACT_TWENTY_CHANCE) / 2, time_s, colour)
        for colour in _colours(result)
        if lost[colour] > 0
    ]


def longest_gap(gaps: Sequence[Gap]) -> Gap | None:
    """The longest of these. The start of the footage is given only when there is no other."""
    return max(gaps, key=lambda gap: (gap.reason != "start", gap.time_s - gap.start_s), default=None)


@dataclass(frozen=True)
class _Pause:
    """The time between two seen shots, or before the first or after the last."""

    time_s: float  # where to look
    odds: float  # that shots went unseen in it, against another pause
    board: tuple[RestingDisc, ...] | None  # what lay there meanwhile; None if that changed unseen


def _unseen_shot_doubts(result: Round, shot_count: int, gaps: Sequence[Gap]) -> Iterator[Doubt]:
    """A possible 20 for each shot that a side is short of."""
    colours, pauses = _colours(result), list(_pauses(result, gaps))
    shortfalls = Counter(dict.fromkeys(colours, shot_count // len(colours)))
    shortfalls.subtract(shot.player for shot in result.shots)
    for (earlier, later), pause in zip(pairwise(result.shots), pauses[1:], strict=False):
        if earlier.player == later.player:  # so every other side's turn came between
            for colour in (colour for colour in colours if colour != later.player):
                shortfalls[colour] -= 1
                yield _unseen_shot_doubt(colour, colours, [pause], 0.0)
    if shortfalls.total() < len(colours):  # only whole turns fit between two shots that are in order
        pauses = [pauses[0], pauses[-1], *(pause for pause in pauses[1:-1] if pause.board is None)]
    elif shortfalls.total() > len(colours):  # discs may have come and gone, and left the board as it was
        pauses = [replace(pause, board=None) for pause in pauses]
    for colour in colours:
        for _ in range(shortfalls[colour]):
            yield _unseen_shot_doubt(colour, colours, pauses, UNPLAYED_ODDS)
    time_s = max(pauses, key=lambda pause: pause.odds).time_s
    yield [_twenty(UNWARNED_CHANCE, time_s, colour) for colour in colours]  # the count itself may be wrong


def _pauses(result: Round, gaps: Sequence[Gap]) -> Iterator[_Pause]:
    shots = result.shots
    warned_s = [warning.time_s or 0.0 for warning in result.warnings if warning.code == "missed_play"]
    for earlier, later in pairwise([None, *shots, None]):
        from_s, to_s = earlier.time_s if earlier else -math.inf, later.time_s if later else math.inf
        gap = longest_gap([gap for gap in gaps if from_s < gap.start_s <= to_s])
        signs_s = [*([gap.start_s] if gap else []), *(each for each in warned_s if from_s < each <= to_s)]
        board = earlier.after if earlier else None if shots[0].before else ()
        if earlier and later and later.before is None and earlier.player != later.player:
            board = None
        yield _Pause(
            signs_s[0] if signs_s else (later or shots[-1]).time_s, GAP_ODDS if signs_s else 1, board
        )


def _unseen_shot_doubt(
    player: str, colours: Sequence[str], pauses: Sequence[_Pause], unplayed_odds: float
) -> Doubt:
    """A 20 from one shot, which fell in one of these pauses or, with those odds, was never played."""
    all_odds = unplayed_odds + sum(pause.odds for pause in pauses)
    own = [(pause.odds / all_odds * _twenty_chance(player, pause), pause.time_s) for pause in pauses]
    own_chance, (_, time_s) = sum(chance for chance, _ in own), max(own)
    other_chance = OTHER_SIDE_TWENTY_CHANCE * (1 - unplayed_odds / all_odds)
    return [_twenty(own_chance if colour == player else other_chance, time_s, colour) for colour in colours]


def _twenty_chance(player: str, pause: _Pause) -> float:
    if pause.board is None:
        return CONTACT_TWENTY_CHANCE
    # A shot that left opposing discs as they lay was a foul, unless they were misread.
    is_foul = any(disc.player != player for disc in pause.board)
    return CONTACT_TWENTY_CHANCE / 2 if is_foul else OPEN_TWENTY_CHANCE
