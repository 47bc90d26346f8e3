"""Describe a round's shots for the public result: what each faced, moved and scored."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle

from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.game.hypotheses import RoundInPlay
from vision_scorer.game.turns import Turn
from vision_scorer.results import Point, RestingDisc, RestingPlace, Shot
from vision_scorer.rules.round import HOLE_POINTS
from vision_scorer.tracking.observations import (
    HOLE_MM,
    Discs,
    Movement,
    ScoredDiscs,
    SeenDisc,
    match_discs,
    unmatched_discs,
)

# A disc is first seen some way from the finger. Farther in than this, it may be one that the shot struck.
NEAREST_START_MM = 150.0
# The path holds everything that moved. The flicked disc's next place is among its first few points, is far
# enough on to give a direction but within a frame's travel, and lies towards the middle of the board.
FIRST_STRETCH_POINTS = 6
MIN_APPROACH_MM, MAX_STRETCH_MM = 25.0, 200.0
INWARD_COSINE = 0.75


def describe_shots(played: RoundInPlay, colours: Sequence[str]) -> tuple[Shot, ...]:
    """The round's turns as public shots. `colours` are those of its sides."""
    turns, twenties = played.turns, Counter[str]()
    shots: list[Shot] = []
    for turn, player, following in zip(turns, _players(turns, colours), [*turns[1:], None], strict=True):
        if following:
            after = _left_in_play(turn, following.before, following.after.view)
        else:
            after = _left_in_play(turn, played.scoring_position.discs, played.scoring_position.view)
        twenties.update([turn.twenty.player] if turn.twenty else [])
        since_s = shots[-1].time_s if shots else 0.0
        follows_unseen = any(since_s < (warning.time_s or 0) < turn.time_s for warning in played.missed)
        tallies = {
            colour: HOLE_POINTS * twenties[colour]
            + sum(likeliest_value(disc, turn.after.scored) for disc in after if disc.colour == colour)
            for colour in colours
        }
        # With other discs about, one often leaves unseen: it takes a hand at the hole to make it suspect.
        is_suspect = not turn.before or any(warning.time_s == turn.time_s for warning in played.warnings)
        may_have_sunk = turn.may_hide_twenty or (turn.lost_disc_at_hole and is_suspect)
        shots.append(
            _shot(
                turn, player, after, tallies, is_start_known=not follows_unseen, may_have_sunk=may_have_sunk
            )
        )
    return tuple(shots)


def likeliest_value(disc: SeenDisc, scored: ScoredDiscs) -> int:
    """The likeliest value of a disc of the position that was scored as `scored`."""
    if len(disc.values) == 1:
        return disc.values[0]
    scale = scored.board.rings_mm[-1] / OUTER_RING_MM
    at_mm = disc.xy_mm[0] * scale, disc.xy_mm[1] * scale
    called = min(scored.discs, key=lambda each: math.dist(each.xy_mm, at_mm), default=None)
    return called.value if called and called.value in disc.values else disc.values[0]


def _players(turns: Sequence[Turn], colours: Sequence[str]) -> Iterator[str]:
    """Each turn's side. One with no known player goes to the side whose place it is in the order."""
    by_place = {
        index % len(colours): turn.player for index, turn in reversed(list(enumerate(turns))) if turn.player
    }
    spare = [colour for colour in colours if colour not in by_place.values()] or list(colours)
    places = [place for place in range(len(colours)) if place not in by_place]
    by_place |= dict(zip(places, cycle(spare)))
    return (turn.player or by_place[index % len(colours)] for index, turn in enumerate(turns))


def _left_in_play(turn: Turn, later: Discs, later_view: int) -> Discs:
    """What the shot left on the board, less the discs that were then lifted by the rules."""
    discs = _in_play(turn.after.discs)
    if later_view != turn.after.view:
        return tuple(disc for disc in discs if not (turn.valid is False and disc in turn.moved_own_discs))
    kept = match_discs(discs, later)
    return tuple(disc for i, disc in enumerate(discs) if i in kept or not turn.allows_lifting(disc))


def _in_play(discs: Discs) -> Discs:
    return tuple(disc for disc in discs if max(disc.values))


def _shot(
    turn: Turn,
    player: str,
    after: Discs,
    tallies: dict[str, int],
    *,
    is_start_known: bool,
    may_have_sunk: bool,
) -> Shot:
    before = _in_play(turn.before)
    facing = sum(disc.colour != player for disc in before)
    sank_opposing = bool(turn.sunk and turn.sunk.player != player)
    removed = facing - sum(disc.colour != player for disc in after) - sank_opposing
    # A disc that seems to have gone may lie under an arm, or have been sunk and lifted out.
    may_hide_disc = may_have_sunk or (turn.after.hidden_cells > 0 and turn.gains.total() < 1)
    is_outcome_known = is_start_known and not (may_hide_disc or turn.extra_discs or turn.has_recoloured_disc)
    rests_in, rest_mm = _resting_place(turn, player) if is_outcome_known else (None, None)
    removed_if_unseen = 0 if is_start_known and not facing else None
    return Shot(
        turn.time_s,
        player,
        turn.valid,
        facing=facing if is_start_known else None,
        removed=removed if is_outcome_known and removed >= 0 else removed_if_unseen,
        sank=(turn.twenty.player,) if turn.twenty else None if may_have_sunk else (),
        from_mm=start_on_line(turn.movement) if turn.movement and not turn.across_gap else None,
        rests_in=rests_in,
        rest_mm=rest_mm,
        tallies=tallies,
        tally_change=_tally_change(turn, before, after, list(tallies)) if is_outcome_known else None,
        before=tuple(map(_resting, before)) if is_start_known else None,
        after=tuple(map(_resting, after)),
        view=turn.after.view,
    )


def _resting_place(turn: Turn, player: str) -> tuple[RestingPlace | None, Point | None]:
    """Where the flicked disc stopped. One side's discs look alike, so it is lost among any that it moved."""
    gone, new = (
        [disc for disc in discs if disc.colour == player]
        for discs in unmatched_discs(turn.before, turn.after.discs)
    )
    sank_own = bool(turn.sunk and turn.sunk.player == player)
    if not (new or sank_own):
        return "ditch", None
    if gone or len(new) + sank_own > 1:
        return None, None
    return ("hole", HOLE_MM) if sank_own else ("board", _resting(new[0]).xy_mm)


def _tally_change(turn: Turn, before: Discs, after: Discs, colours: Sequence[str]) -> dict[str, int] | None:
    """What each side gained. None if a disc that came or went is too close to a line to call."""
    gone, new = unmatched_discs(before, after)
    if any(len(disc.values) > 1 for disc in (*gone, *new)):
        return None
    change = Counter({turn.twenty.player: HOLE_POINTS} if turn.twenty else {})
    for sign, discs in ((-1, gone), (1, new)):
        for disc in discs:
            change[disc.colour] += sign * disc.values[0]
    return {colour: change[colour] for colour in colours}


def start_on_line(movement: Movement) -> Point | None:
    """Where the disc's first stretch, followed back, meets the outer line. None if that was not seen."""
    first = complex(*movement.start_mm)
    if abs(first) < NEAREST_START_MM:
        return None
    for later in (complex(*xy_mm) for xy_mm in movement.path_mm[:FIRST_STRETCH_POINTS]):
        if abs(later) < abs(first) - MIN_APPROACH_MM and abs(first - later) < MAX_STRETCH_MM:
            backwards = (first - later) / abs(first - later)
            local = first / backwards  # along the path, and across it
            if local.real > INWARD_COSINE * abs(first):
                along_mm = math.sqrt(max(OUTER_RING_MM**2 - local.imag**2, 0))
                start = complex(along_mm, local.imag) * backwards
                return round(start.real, 1) + 0, round(start.imag, 1) + 0  # adding 0 turns -0.0 to 0.0
    return None


def _resting(disc: SeenDisc) -> RestingDisc:
    return RestingDisc(disc.colour, (round(disc.xy_mm[0], 1), round(disc.xy_mm[1], 1)))
