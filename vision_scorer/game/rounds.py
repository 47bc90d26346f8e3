"""A hypothesis's round in, and the public `Round` out: its score, its shots and its warnings."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import quantiles

from vision_scorer.game.alternatives import Explanation, with_alternatives
from vision_scorer.game.colours import without_settled_colour_doubts
from vision_scorer.game.doubts import longest_gap, round_doubts
from vision_scorer.game.hypotheses import FinishedRound, RoundEnding, RoundInPlay
from vision_scorer.game.last_shot import last_shot_doubts, last_shot_warnings
from vision_scorer.game.options import DEFAULT_OPTIONS, GameRules
from vision_scorer.game.positions import score_position
from vision_scorer.game.shots import describe_shots
from vision_scorer.game.turns import Turn
from vision_scorer.results import Round, ScoreWarning, Shot, needs_review
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.tracking.observations import Gap, GapReason

FEWEST_SHOTS_LOST = 4  # for a round of 8 discs each to pass for one of 6
QUICKEST_SHOT_S = 2.0  # from one flick to the next
FEWEST_PACED_SHOTS = 6  # to judge the pace of play by
SPED_UP_SHOT_S = 1.6  # nobody plays a quarter of a round's shots this soon after the one before
_STREAM_BREAKS = ("frozen", "no_frames", "covered")  # unlike an edit, these last as long as what they hide
_GAP_WORDS: dict[GapReason, str] = {
    "start": "it may have begun before the footage did",
    "cut": "the picture is cut here",
    "jump": "the picture jumps here",
    "no_board": "the board was out of view here",
    "no_frames": "frames are missing here",
    "frozen": "the picture froze here",
    "covered": "the board was covered here",
    "replay": "play may have gone on behind a replay here",
}


def with_warnings(result: Round, *more: ScoreWarning) -> Round:
    warnings = (*result.warnings, *more)
    return replace(result, warnings=warnings, needs_review=needs_review(warnings))


def with_own_alternatives(result: Round, shot_count: int) -> Round:
    """The round with alternatives from its own shots and warnings, for a doubt raised after refereeing.

    `shot_count` is how many shots it should have had.
    """
    return with_alternatives(result, [Explanation(result, round_doubts(result, shot_count, ()))])


def running_result(played: RoundInPlay, source: str, rules: GameRules) -> Round:
    """The round so far: the scoring position's score, with the 20s, the shots and their warnings."""
    score = score_position(played.scoring_position, source, played.sides, rules.side_count, played.twenties)
    score = without_settled_colour_doubts(score, played)
    shots = describe_shots(played, [player.colour for player in score.players])
    result = Round(
        **vars(score),
        start_s=shots[0].time_s,
        end_s=played.end_s,
        complete=False,
        shots=shots,
        sunk=tuple(turn.twenty for turn in played.turns if turn.twenty),
    )
    return with_warnings(
        result,
        *played.missed,
        *played.warnings,
        *(warning for turn in played.turns for warning in _turn_warnings(turn)),
        *_count_warnings(played, shots, rules.discs_each or max(DEFAULT_OPTIONS.usual_discs_each)),
    )


def final_result(finished: FinishedRound, source: str, rules: GameRules) -> Round:
    """The round's result, which asks for review unless its shots add up or it was plainly conceded."""
    played = finished.played
    result = replace(running_result(played, source, rules), complete=finished.is_complete)
    result = with_warnings(result, *_pace_warnings(played))
    if not finished.is_complete:
        is_cut_by_footage = all(gap.reason == "start" for gap in finished.gaps)
        return result if is_cut_by_footage else with_warnings(result, *_shortfall_warnings(finished, result))
    return with_warnings(result, *last_shot_warnings(played), *_shortfall_warnings(finished, result))


def with_first_round_checked(rounds: Sequence[Round]) -> list[Round]:
    """The rounds, with a warning on the first whole one if the next shows that it had too few shots."""
    whole = [each for each in rounds if each.complete]
    if len(whole) < 2 or len(whole[1].shots) - len(whole[0].shots) < FEWEST_SHOTS_LOST:
        return list(rounds)
    first, second = whole[:2]
    if any(warning.code == "missed_play" for warning in first.warnings):
        return list(rounds)
    message = f"Only {len(first.shots)} shots were seen, and the next round has {len(second.shots)}."
    flagged = with_warnings(first, ScoreWarning("missed_play", message, time_s=first.start_s))
    flagged = with_own_alternatives(flagged, len(second.shots))
    return [flagged if each is first else each for each in rounds]


def lone_round_warnings(finished: FinishedRound, side_count: int) -> Iterator[ScoreWarning]:
    """A warning if a round that no other bears out adds up only to a short game, and may have had more.

    Its first shots may precede the footage, unless that opens with a longer wait than any within the round.
    """
    played = finished.played
    gaps = tuple(
        gap
        for gap in finished.gaps
        if gap.reason == "start" or (gap.reason != "jump" and gap.start_s > played.turns[0].time_s)
    )
    gap = _likeliest_gap(replace(finished, gaps=gaps), side_count)
    if not (gap and finished.adds_up and finished.may_be_longer and finished.is_complete):
        return
    if finished.full_shot_count > min(DEFAULT_OPTIONS.usual_discs_each) * side_count:
        return
    if gap.reason != "start" or played.turns[0].time_s - gap.time_s < max(_intervals_s(played)):
        yield _short_game_warning(gap)


def _short_game_warning(gap: Gap) -> ScoreWarning:
    message = f"The shots add up to a short game, but {_GAP_WORDS[gap.reason]}. Give the number of discs."
    return ScoreWarning("missed_play", message, time_s=gap.start_s)


def _intervals_s(played: RoundInPlay) -> list[float]:
    """The time from each flick to the next."""
    return [later.time_s - earlier.time_s for earlier, later in pairwise(played.turns)]


def _pace_warnings(played: RoundInPlay) -> Iterator[ScoreWarning]:
    """A warning if the shots come faster than people play. Hands then pass for flicks, and hide 20s."""
    if len(played.turns) >= FEWEST_PACED_SHOTS and quantiles(_intervals_s(played))[0] < SPED_UP_SHOT_S:
        message = (
            "The shots come faster than people play, so the footage seems to be sped up, and shots may be "
            "missed. Score it at its original speed."
        )
        yield ScoreWarning("missed_play", message, time_s=played.turns[0].time_s)


def lost_shot_warning(finished: FinishedRound, side_count: int) -> ScoreWarning | None:
    """The warning that a runner-up raises, if its round is short of shots and a gap may have hidden them."""
    if not (gap := _gap_with_shortfall(finished, side_count)):
        return None
    message = f"A shot may have been missed, as {_GAP_WORDS[gap.reason]}."
    return ScoreWarning("missed_play", message, time_s=gap.start_s)


def gap_evidence(finished: FinishedRound, side_count: int) -> float:
    """The log odds that a gap adds for a short round, against one that has all its shots without it.

    The gap accounts for the shortfall, and the longer it is the more surely it held a shot.
    """
    if not (gap := _gap_with_shortfall(finished, side_count)):
        return 0.0
    played, gap_s = finished.played, gap.time_s - gap.start_s
    expected_shots = len(played.turns) * gap_s / max(played.end_s - played.turns[0].time_s, gap_s)
    return DEFAULT_OPTIONS.play.short_round[True] + min(expected_shots, finished.shortfall)


def _gap_with_shortfall(finished: FinishedRound, side_count: int) -> Gap | None:
    """A gap with room for all the shots that the round is short of, and where they fit the order of play."""
    turns, shortfall = finished.played.turns, finished.shortfall
    gaps = tuple(
        gap
        for gap in finished.gaps
        if gap.reason != "replay"
        and 0 < shortfall * QUICKEST_SHOT_S <= gap.time_s - gap.start_s
        and (shortfall % side_count == 0 or not turns[0].time_s < gap.start_s < turns[-1].time_s)
    )
    return _likeliest_gap(replace(finished, gaps=gaps), side_count)


def explanation(
    finished: FinishedRound, source: str, rules: GameRules, cost: float, time_s: float | None
) -> Explanation:
    """A hypothesis's round with its doubts. It costs so much more than the best, and parts from it then."""
    result = final_result(finished, source, rules)
    doubts = round_doubts(result, finished.full_shot_count, finished.gaps)
    return Explanation(result, [*doubts, *last_shot_doubts(finished.played)], cost, time_s)


def _shortfall_warnings(finished: FinishedRound, result: Round) -> Iterator[ScoreWarning]:
    """A warning if shots are unaccounted for, and the round was not plainly conceded."""
    played, side_count = finished.played, len(result.players)
    if played.follows_short_round:
        message = "The round before was short and was not seen to end, so this one may have begun elsewhere."
        yield ScoreWarning("missed_play", message, time_s=played.turns[0].time_s)
    if played.missed or played.follows_short_round:
        return
    gap = _likeliest_gap(finished, side_count)
    if finished.adds_up and played.from_empty_board:
        is_long = (
            gap
            and gap.time_s - gap.start_s > FEWEST_SHOTS_LOST * QUICKEST_SHOT_S
            and gap.start_s > result.start_s
        )
        if gap and is_long and finished.may_be_longer:
            yield _short_game_warning(gap)
        return
    time_s, unplayed = played.turns[-1].after.time_s, finished.shortfall
    is_hopeless = result.differential >= HOLE_POINTS * math.ceil(unplayed / side_count)
    if gap:
        why, time_s = _GAP_WORDS[gap.reason], gap.start_s
    elif played.follows_practice or not finished.has_expected_starter or not played.from_empty_board:
        why, time_s = "its first shot may have been missed", played.turns[0].time_s
    elif finished.ending in (RoundEnding.FOLLOWED, RoundEnding.UNSEEN):
        why = "nobody was seen to count or clear the board"
    elif played.dismissed_flick_s is not None:
        why, time_s = "something here moved like another", played.dismissed_flick_s
    elif played.unseen_fouls:
        why = "a side seemed to shoot twice running"
    elif unplayed == 1:
        why = "the last may have been missed"
    elif unplayed > DEFAULT_OPTIONS.usual_unplayed_shots and not is_hopeless:
        why = "the rest could have changed who won"
    else:
        return
    count = f"Only {len(played.turns)} of {finished.full_shot_count}" if unplayed > 0 else len(played.turns)
    yield ScoreWarning("missed_play", f"{count} shots were seen, and {why}.", time_s=time_s)


def _likeliest_gap(finished: FinishedRound, side_count: int) -> Gap | None:
    """The gap in which points were likeliest to go unseen."""
    played = finished.played
    gaps = [
        gap
        for gap in finished.gaps
        if gap.start_s <= finished.time_s and _may_hide_points(gap, played, side_count)
    ]
    # A jump after the last shot is mostly a quick arm in the counting, so any other gap comes first.
    others = [gap for gap in gaps if gap.reason != "jump" or gap.start_s < played.end_s]
    return longest_gap(others or gaps)


def _may_hide_points(gap: Gap, played: RoundInPlay, side_count: int) -> bool:
    """False if every side had a disc in play and none moved: then any shot in the gap was a foul.

    False too for a gap between shots that is too short for a shot each, as fewer would upset the turns. An
    edit can hide more than it lasts, so there a disc must have stayed in play.
    """
    turn = next((turn for turn in played.turns if turn.after.time_s >= gap.time_s), None)
    if gap.reason == "replay" or (turn is None and played.seen_until_s < gap.time_s):
        return True  # what was taken for a replay may itself have been play
    if turn and turn.across_gap:
        return True
    discs = turn.before if turn else played.scoring_position.discs
    sides_in_play = len({disc.colour for disc in discs if max(disc.values)})
    is_brief = turn is not played.turns[0] and gap.time_s - gap.start_s < side_count * QUICKEST_SHOT_S
    if turn and is_brief and (sides_in_play or gap.reason in _STREAM_BREAKS):
        return False
    return sides_in_play < side_count


def _turn_warnings(turn: Turn) -> Iterator[ScoreWarning]:
    """A warning for a 20 that was hard to see or may be a foul, and for a disc that went unseen in a gap."""
    twenty = turn.twenty
    if twenty and not (turn.is_sunk_sure and (turn.valid or twenty.player != turn.player)):
        why = "the shot may have been a foul" if turn.is_sunk_sure else "the hole was hard to see"
        message = f"A {twenty.player} 20 was counted, but {why}."
        yield ScoreWarning("doubtful_twenty", message, options=(twenty.player,), time_s=twenty.time_s)
    if turn.may_hide_twenty:
        message = "A shot was not seen whole, and a disc that left the board may have been a 20."
        yield ScoreWarning("missed_play", message, time_s=turn.time_s)


def _count_warnings(played: RoundInPlay, shots: Sequence[Shot], discs_each: int) -> Iterator[ScoreWarning]:
    """A warning for each side with more shots than discs, or more discs scoring than shots."""
    position, nothing_missed = played.scoring_position, played.from_empty_board and not played.missed
    counts = Counter(shot.player for shot in shots)
    for colour in dict.fromkeys([*counts, *(disc.colour for disc in position.discs), *played.twenties]):
        scoring = sum(disc.colour == colour for disc in position.discs) + played.twenties[colour]
        if counts[colour] > discs_each:
            message = (
                f"The {colour} side took {counts[colour]} shots, and should have only {discs_each} discs."
            )
            yield ScoreWarning("impossible_count", message, time_s=position.time_s)
        elif nothing_missed and scoring > counts[colour]:
            message = f"The {colour} side has {scoring} discs scoring from only {counts[colour]} shots."
            yield ScoreWarning("impossible_count", message, time_s=position.time_s)
