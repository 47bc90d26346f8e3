"""What is in doubt about a round's last shot, which no later one checks: as warnings, and as corrections."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from vision_scorer.game.doubts import WARNED_CHANCE, Correction, Doubt, revalued
from vision_scorer.game.hypotheses import RoundInPlay
from vision_scorer.game.options import DEFAULT_OPTIONS
from vision_scorer.game.shots import likeliest_value
from vision_scorer.results import ScoreWarning
from vision_scorer.tracking.observations import Discs, SeenDisc, SettledPosition, match_discs


def last_shot_warnings(played: RoundInPlay) -> Iterator[ScoreWarning]:
    """A warning if the last shot added too many discs, or its disc was left or lifted against the ruling."""
    last = played.turns[-1]
    if last.movement is None and last.gains.total() < 1:
        message = "The last shot was not seen to move, and cannot be told from the start of the counting."
        yield ScoreWarning("missed_play", message, time_s=last.time_s)
    for disc in _lifted_close_calls(played):
        message = f"A {disc.colour} disc close to the outer line was lifted, and was not counted."
        yield ScoreWarning("doubtful_disc", message, time_s=played.end_s)
    if _has_changed_colour(played):
        yield ScoreWarning(
            "doubtful_side", "A disc seemed to change colour at the end of the round.", time_s=played.end_s
        )
    if last.extra_discs:
        message = "The last shot left more discs than it could have, so one may be misread."
        yield ScoreWarning("impossible_count", message, time_s=last.time_s)
    if _against_ruling(played):
        outcome = (
            "seemed a foul, but its disc stayed and was counted"
            if last.valid is False
            else "may have been valid, but its disc was lifted and not counted"
        )
        yield ScoreWarning("doubtful_disc", f"The last shot {outcome}.", time_s=last.time_s)


def last_shot_doubts(played: RoundInPlay) -> Iterator[Doubt]:
    """How the score would differ, if one of those warnings is borne out."""
    last, position, end_s = played.turns[-1], played.scoring_position, played.end_s
    counted = [(disc.colour, likeliest_value(disc, position.scored)) for disc in position.discs]
    for disc in _lifted_close_calls(played):
        yield [revalued(WARNED_CHANCE, end_s, (disc.colour, 0), (disc.colour, max(disc.values)))]
    for turn in played.turns[-2:]:
        for i, j in match_discs(turn.before, position.discs).items():
            if (earlier := turn.before[i].colour) != counted[j][0]:
                correction = revalued(WARNED_CHANCE, end_s, counted[j], (earlier, counted[j][1]))
                correction.totals.subtract(_points(_fouled_discs(played, turn.before[i]), position))
                yield [correction]
    misreadings = [  # a disc is another side's, or is none
        ((colour, value), (side, value * (side != colour)))
        for colour, value in counted
        if played.is_recoloured or last.gains[colour] > (colour == last.player)
        for side in played.sides
    ]
    yield [revalued(WARNED_CHANCE / len(misreadings), end_s, old, new) for old, new in misreadings]
    if last.valid is False and _has_changed_colour(played):  # so it may have been valid, and its discs count
        stayed = _against_ruling(played)
        lifted = tuple(disc for disc in last.moved_own_discs if disc not in stayed)
        yield [Correction(WARNED_CHANCE, last.time_s, _points(lifted, last.after))]
    if last.gains.total() < 1 and any(last_shot_warnings(played)):  # it may have been the counting
        totals = _points(last.before, position)
        totals.subtract(_points(position.discs, position))
        yield [Correction(WARNED_CHANCE, last.time_s, totals)]
    if discs := _against_ruling(played):
        sign, points = -1 if last.valid is False else 1, _points(discs, last.after)
        yield [
            Correction(WARNED_CHANCE, last.time_s, Counter({side: sign * points[side] for side in points}))
        ]


def _has_changed_colour(played: RoundInPlay) -> bool:
    """Whether a disc seemed to change sides in the last two shots, or since."""
    return played.is_recoloured or any(turn.has_recoloured_disc for turn in played.turns[-2:])


def _fouled_discs(played: RoundInPlay, unmoved: SeenDisc) -> Discs:
    """The counted discs that a foul takes off, if only this disc's change of colour passed for a hit."""
    last = played.turns[-1]
    places = match_discs((unmoved,), last.after.discs).values()
    discs = tuple(unmoved if i in places else disc for i, disc in enumerate(last.after.discs))
    corrected = replace(last, after=replace(last.after, discs=discs))
    if last.valid is False or corrected.valid is not False:
        return ()
    counted = match_discs(corrected.moved_own_discs, played.scoring_position.discs)
    return tuple(corrected.moved_own_discs[i] for i in counted)


def _points(discs: Discs, position: SettledPosition) -> Counter[str]:
    """Each colour's points from these discs, with close calls as that position has them."""
    points: Counter[str] = Counter()
    for disc in discs:
        points[disc.colour] += likeliest_value(disc, position.scored)
    return points


def _lifted_close_calls(played: RoundInPlay) -> Discs:
    """The discs that were lifted after the last shot, though they may have been clear of the outer line.

    A foul's discs go wherever they lie.
    """
    last, position = played.turns[-1], played.scoring_position
    after, fouled = last.after, last.moved_own_discs if last.valid is False else ()
    kept = match_discs(after.discs, position.discs, DEFAULT_OPTIONS.across_cameras_mm)
    lifted = (disc for i, disc in enumerate(after.discs) if i not in kept and after.view == position.view)
    return tuple(disc for disc in lifted if len(disc.values) > 1 and 0 in disc.values and disc not in fouled)


def _against_ruling(played: RoundInPlay) -> Discs:
    """The shooter's discs that stayed after a foul, or were lifted after what may have been none."""
    last, position = played.turns[-1], played.scoring_position
    moved = last.moved_own_discs if last.valid is not True else ()
    if last.after.view == position.view:
        stayed = set(match_discs(moved, position.discs))
    else:  # only their number can be compared
        now, before = (
            sum(disc.colour == last.player for disc in each.discs) for each in (position, last.after)
        )
        stayed = set(range(before - now, len(moved)))
    return tuple(disc for i, disc in enumerate(moved) if (i in stayed) == (last.valid is False))
