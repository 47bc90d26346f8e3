"""Write the observations of a game without pixels, as a faultless observer would."""

import math
from collections import Counter
from dataclasses import replace

from vision_scorer.game.options import FILE_OPTIONS, GameRules
from vision_scorer.game.referee import Referee
from vision_scorer.results import Board, Disc
from vision_scorer.rules.discs import Line, call_disc
from vision_scorer.tracking.observations import (
    HOLE_MM,
    Gap,
    HoleEntry,
    Idle,
    Movement,
    ScoredDiscs,
    SeenDisc,
    SettledPosition,
    unmatched_discs,
)

RINGS_MM, RADIUS_MM, SIGMA_MM = (101.6, 203.2, 304.8), 15.9, 0.3
BOARD = Board(
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)), RINGS_MM, 2 * RADIUS_MM, "base", 1.6, 35.0, 0.0, None, 0.0, ()
)
SIDES = ("red", "black")
SEAT_Y_MM = {"red": 280.0, "black": -280.0}
PLAIN_FLICK, PLAIN_PUSH, PLAIN_ENTRY = 4.0, -5.0, 7.0  # log odds


def _call(xy_mm):
    return call_disc(math.hypot(*xy_mm), RADIUS_MM, [Line(mm, 1.6) for mm in RINGS_MM], SIGMA_MM, "base")


def disc(colour, x_mm, y_mm):
    return SeenDisc((x_mm, y_mm), SIGMA_MM, colour, _call((x_mm, y_mm)).options, 4.0)


def red(x_mm, y_mm):
    return disc("red", x_mm, y_mm)


def black(x_mm, y_mm):
    return disc("black", x_mm, y_mm)


def with_discs(position, discs):
    scored = tuple(
        Disc(i, each.colour, _call(each.xy_mm).value, (0, 0), each.xy_mm, 9, SIGMA_MM, 0, False, (9, 9))
        for i, each in enumerate(discs)
    )
    return replace(position, discs=tuple(discs), scored=ScoredDiscs((640, 480), scored, BOARD, ()))


class Script:
    """Each call adds a position a few seconds after the last. Footage starts on an empty board."""

    def __init__(self, *discs):
        self.log, self.time_s, self.view, self.discs, self.twenties = (
            [Gap(0, 0, "start")],
            0.0,
            0,
            (),
            Counter(),
        )
        self._previous_s = None
        self.shows(*discs, after_s=0)

    def shows(self, *discs, after_s=1.0, **fields):
        """The discs lie so, and nothing was seen to move them."""
        self.time_s += after_s
        position = SettledPosition(
            self.time_s,
            self.view,
            (),
            SIDES,
            RINGS_MM[0],
            RADIUS_MM,
            None,
            self._previous_s,
            self.time_s,
            0.07,
            **fields,
        )
        self.log.append(with_discs(position, discs))
        self.discs, self._previous_s = discs, self.time_s
        return self

    def shot(
        self,
        colour,
        *discs,
        sinks=None,
        odds=PLAIN_ENTRY,
        flick=PLAIN_FLICK,
        after_s=4.0,
        seconds=0.5,
        leaves=True,
    ):
        """A shot from that side's seat towards the hole, which leaves these discs on the surface.

        With `leaves`, any disc that it takes off is seen on its way to the ditch.
        """
        end_s = self.time_s + after_s
        path_mm = tuple((0.0, SEAT_Y_MM[colour] * share / 5) for share in range(5, -1, -1))
        if leaves and len(discs) + bool(sinks) <= len(self.discs):
            path_mm += ((200.0, 0.0),)
        likeness = {side: 0.6 if side == colour else -0.6 for side in SIDES}
        movement = Movement(end_s - seconds - 0.3, seconds, path_mm[0], path_mm, flick, likeness)
        entry = sinks and HoleEntry(end_s - 0.3, odds, sinks)
        return self.shows(
            *discs, after_s=after_s, movement=movement, hole_entry=entry, hole_occupied=bool(sinks)
        )

    def twenty(self, colour, **options):
        """An open 20, and its lifting out."""
        return self.shot(colour, *self.discs, sinks=colour, **options).hand(*self.discs)

    def hand(self, *discs, **fields):
        """A hand reaches in, and leaves these discs."""
        gone, new = unmatched_discs(self.discs, discs)
        return self.shows(*discs, handled_mm=(*(each.xy_mm for each in (*gone, *new)), HOLE_MM), **fields)

    def push(self, pushed, flick=PLAIN_PUSH):
        """A finger sends a disc sliding into the ditch."""
        movement = Movement(self.time_s + 0.4, 0.3, pushed.xy_mm, (pushed.xy_mm, (300.0, 0.0)), flick)
        return self.hand(*(each for each in self.discs if each != pushed), movement=movement)

    def gap(self, seconds, reason="no_board", *, new_view=False):
        self.log.append(Gap(self.time_s + 0.1, self.time_s + 0.1 + seconds, reason))
        self.time_s, self.view = self.time_s + 0.1 + seconds, self.view + new_view
        return self

    def wait(self, seconds):
        self.time_s += seconds
        self.log.append(Idle(self.time_s))
        return self

    def events(self, discs_each=None):
        referee = Referee(GameRules(2, discs_each, "touching"))
        return [event for observation in self.log for event in referee.update(observation)]

    def running(self):
        return self.events()[-1].score

    def rounds(self, discs_each=None):
        return refereed(self.log, discs_each)


def refereed(log, discs_each=None):
    """The rounds in a whole log."""
    referee = Referee(GameRules(2, discs_each, "touching"), "", FILE_OPTIONS)
    events = [*(event for observation in log for event in referee.update(observation)), *referee.finish()]
    return [event.score for event in events if event.kind == "round"]


def totals(score):
    return {player.colour: player.total for player in score.players}


def codes(score):
    return [warning.code for warning in score.warnings]
