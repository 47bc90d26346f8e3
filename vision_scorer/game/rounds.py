"""A round in play: its shots, the position that stands to be scored, and how it is told."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from calibration.presets import OUTER_RING_MM
from calibration.view import length
from vision_scorer.game.turns import Turn
from vision_scorer.results import Round, Score, ScoreWarning, Shot, Sunk, needs_review
from vision_scorer.rules.round import MAX_SET_ASIDE, tally_round
from vision_scorer.tracking.observations import Discs, Settled, differences, pair_up

USUAL_DISCS_EACH = (6, 8, 12)
FEWEST_SHOTS = 3  # one each is shooting for the start
# In play sides take turns, but for a shot that the camera missed. In practice they mostly do not.
MOST_REPEATS_IN_PLAY = 0.34


def repeats(turns: Sequence[Turn]) -> list[int]:
    """The indexes of the shots taken by the side that had just shot."""
    return [
        i for i, (last, turn) in enumerate(pairwise(turns), 1) if turn.player == last.player and turn.player
    ]


def is_practice(turns: Sequence[Turn]) -> bool:
    count = len(repeats(turns))
    return count >= 2 and count > MOST_REPEATS_IN_PLAY * (len(turns) - 1)


def tell_position(
    settled: Settled,
    source: str,
    sides: Sequence[str],
    side_count: int,
    twenties: dict[str, int] | None = None,
) -> Score:
    """The score of what lies on the surface, with these 20s."""
    reading = settled.reading
    reading = replace(reading, position=replace(reading.position, discs=settled.discs))
    discs, doubts = reading.discs
    colours = sorted({*sides, *(disc.player for disc in discs), *(twenties or ())})
    tally = tally_round(
        colours,
        discs,
        {colour: min((twenties or {}).get(colour, 0), MAX_SET_ASIDE) for colour in colours},
        None,
        side_count,
    )
    told = tuple(replace(warning, time_s=settled.time_s) for warning in (*doubts, *reading.place_warnings()))
    return Score(
        source,
        settled.size_px,
        tally.players,
        tally.winner,
        tally.differential,
        discs,
        reading.board(),
        needs_review(told),
        told,
    )


@dataclass(eq=False)
class RoundInPlay:
    """`standing` is the position after the last shot and its legal removals; later hand moves leave it be."""

    standing: Settled
    seen_from_start: bool
    turns: list[Turn] = field(default_factory=list)
    doubts: list[ScoreWarning] = field(default_factory=list)
    counting: bool = False  # hands have moved discs that the rules do not take off

    def take_hand_move(self, now: Settled) -> None:
        gone, new = differences(self.standing.discs, now.discs)
        self.counting = bool(new) or not all(self._may_be_lifted(gone, index) for index in range(len(gone)))
        if self.counting:
            return
        had_twenty = len(self.standing.reading.position.discs) > len(self.standing.discs)
        lifted_twenty = had_twenty and len(now.reading.position.discs) == len(now.discs)
        clearer = len(now.reading.measurements.hidden_mm) <= len(self.standing.reading.measurements.hidden_mm)
        if gone or lifted_twenty:
            self.standing = now
        elif clearer and not len(now.reading.measurements.occluded_mm) > len(
            self.standing.reading.measurements.occluded_mm
        ):
            self.standing = replace(now, time_s=self.standing.time_s)

    def _may_be_lifted(self, gone: Discs, index: int) -> bool:
        disc, last = gone[index], self.turns[-1]
        on_outer_line = (
            length(disc.xy_mm) > OUTER_RING_MM / 2
            and 0 in self.standing.reading.call(disc.xy_mm, disc.sigma_mm)[0].options
        )
        return bool(on_outer_line or (last.valid is not True and pair_up((disc,), last.moved_own)))

    def play(self) -> list[Turn]:
        """The shots of the round itself, less any practice that led straight into it on an empty board."""
        turns = self.turns
        for last_repeat in reversed(repeats(turns)):
            starts = [
                i
                for i in range(last_repeat, min(last_repeat + 3, len(turns)))
                if not turns[i].before and is_practice(turns[: i + 1])
            ]
            if starts:
                return turns[max(starts, key=lambda i: turns[i].flight.time_s - turns[i - 1].flight.time_s) :]
        return turns

    def tell(
        self, source: str, sides: Sequence[str], side_count: int, discs_each: int | None, *, ended: bool
    ) -> Round:
        turns = self.play()
        sunk = tuple(Sunk(turn.twenty.time_s, turn.twenty.colour) for turn in turns if turn.twenty)
        score = tell_position(
            self.standing, source, sides, side_count, Counter(twenty.player for twenty in sunk)
        )
        shots: list[Shot] = []
        for turn in turns:  # a side that had shown no disc yet is known by whose turn it was
            near = [other.player for other in turns if other.player][:1] if not shots else [shots[-1].player]
            waiting = next(player.colour for player in score.players if player.colour not in near)
            shots.append(Shot(turn.flight.time_s, turn.player or waiting, turn.valid))
        doubts = [doubt for doubt in self.doubts if (doubt.time_s or 0) >= turns[0].flight.time_s]
        told = (*score.warnings, *doubts, *self._doubts_of_play(turns, shots, discs_each, ended))
        return Round(
            **vars(replace(score, warnings=told, needs_review=needs_review(told))),
            start_s=shots[0].time_s,
            end_s=self.standing.time_s,
            complete=ended and self.seen_from_start,
            shots=tuple(shots),
            sunk=sunk,
        )

    def _doubts_of_play(
        self, turns: list[Turn], shots: list[Shot], discs_each: int | None, ended: bool
    ) -> list[ScoreWarning]:
        doubts = []
        for turn in turns:
            if turn.twenty and not (turn.twenty.sure and (turn.valid or turn.twenty.colour != turn.player)):
                why = "the shot may have been a foul" if turn.twenty.sure else "the hole was hard to see"
                message = f"A {turn.twenty.colour} 20 was counted, but {why}."
                doubts.append(
                    ScoreWarning(
                        "doubtful_twenty", message, options=(turn.twenty.colour,), time_s=turn.twenty.time_s
                    )
                )
        for i in repeats(turns)[:1]:
            message = (
                f"The {turns[i].player} side seemed to shoot twice running, so a shot may have been missed."
            )
            doubts.append(ScoreWarning("missed_play", message, time_s=turns[i].flight.time_s))
        for colour, count in Counter(shot.player for shot in shots).items():
            in_play = sum(disc.colour == colour for disc in self.standing.discs) + sum(
                bool(turn.twenty and turn.twenty.colour == colour) for turn in turns
            )
            if count > (discs_each or max(USUAL_DISCS_EACH)) or (
                self.seen_from_start and not self.doubts and in_play > count
            ):
                message = (
                    f"The {colour} side took {count} shots and has {in_play} discs scoring, which cannot be."
                )
                doubts.append(ScoreWarning("impossible_count", message, time_s=self.standing.time_s))
        last = turns[-1]
        if ended and last.valid is not True and last.moved_own:
            stayed = bool(pair_up(last.moved_own, self.standing.discs))
            if stayed == (last.valid is False):
                fate = (
                    "seemed a foul, but its disc stayed and was counted"
                    if stayed
                    else "may have been valid, but its disc was lifted and not counted"
                )
                doubts.append(
                    ScoreWarning("doubtful_disc", f"The last shot {fate}.", time_s=last.flight.time_s)
                )
        return doubts
