"""The referee's decisions, each from a short list of observations. No picture is involved."""

from dataclasses import replace

import numpy as np
import pytest

from calibration.camera import Camera
from vision_scorer.discs.position import DetectedDisc
from vision_scorer.game.options import RefereeOptions
from vision_scorer.game.referee import Referee
from vision_scorer.results import Disc
from vision_scorer.rules.discs import Line, call_disc
from vision_scorer.tracking.observations import (
    BoardGeometry,
    HoleEntry,
    Observation,
    SettledPosition,
    Trajectory,
)

GEOMETRY = BoardGeometry(np.array([101.6, 203.2, 304.8]), 15.9, 9.5, Camera(np.array([0, 0, 1500.0])))
SEAT_Y_MM = {"red": 290.0, "black": -290.0}
INTERVAL_S = 5


class ExactLines:
    """A ScoredPosition of a board whose lines are perfect circles."""

    def __init__(self, discs):
        values = [self.call(disc.xy_mm, disc.sigma_mm)[0].value for disc in discs]
        scored = [
            Disc(i, disc.colour, values[i], (0, 0), tuple(disc.xy_mm), 0, 0, 0, False, (0, 0))
            for i, disc in enumerate(discs)
        ]
        self.discs = tuple(scored), []

    def call(self, xy_mm, sigma_mm):
        lines = [Line(radius_mm, 1.6) for radius_mm in GEOMETRY.rings_mm]
        return call_disc(np.hypot(*xy_mm), GEOMETRY.disc_radius_mm, lines, sigma_mm, "base"), sigma_mm

    def place_warnings(self):
        return []

    def board(self):
        return None


def red(x_mm, y_mm):
    return DetectedDisc(np.array([x_mm, y_mm], float), GEOMETRY.disc_height_mm, 0.3, "red", None)


def black(x_mm, y_mm):
    return replace(red(x_mm, y_mm), colour="black")


def seen(cause, *discs):
    position = SettledPosition(0, discs, ("red", "black"), GEOMETRY, ExactLines(discs), (1920, 1080))
    return Observation(cause, position)


def shot(colour, *discs, sinks=None, sure=True):
    """A shot from that side's seat towards the hole, which leaves these discs on the surface."""
    path_mm = np.linspace((0, SEAT_Y_MM[colour]), (0, 0), 6)
    entry = sinks and HoleEntry(0, sinks, sure)
    return replace(seen("shot", *discs), trajectory=Trajectory(0, path_mm, {colour: 1}), hole_entry=entry)


def play(*observations, referee=None):
    """The events from these observations, made INTERVAL_S apart on a board that starts empty."""
    referee, events = referee or Referee(2, None, "touching", ""), []
    for i, untimed in enumerate([seen("cut"), *observations]):
        parts = {name: getattr(untimed, name) for name in ("position", "trajectory", "hole_entry")}
        timed = {name: replace(part, time_s=i * INTERVAL_S) for name, part in parts.items() if part}
        events += referee.update(replace(untimed, **timed))
    return events


def rounds(events):
    return [event.score for event in events if event.kind == "round"]


def totals(score):
    return {player.colour: player.total for player in score.players}


def codes(score):
    return [warning.code for warning in score.warnings]


# Each shot after the first moves an opposing disc. They leave red 15 + 10 and black 10 + 5.
FINAL = red(60, 0), red(0, 150), black(-150, 0), black(0, -250)
FOUR_SHOTS = (
    shot("red", red(0, 60)),
    shot("black", red(0, 150), black(-60, 0)),
    shot("red", red(0, 150), black(-150, 0), red(-60, 0)),
    shot("black", *FINAL),
)


def test_a_disc_sunk_on_a_valid_shot_is_one_twenty():
    events = play(shot("red", sinks="red"), seen("hand"))
    assert [event.sunk.player for event in events if event.kind == "sunk"] == ["red"]
    assert totals(events[-1].score) == {"red": 20, "black": 0}
    assert not events[-1].score.needs_review


def test_a_disc_sunk_without_touching_the_opposing_disc_is_a_foul_and_no_twenty():
    score = play(shot("black", black(80, 0)), shot("red", black(80, 0), sinks="red"))[-1].score
    assert [taken.valid for taken in score.shots] == [True, False]
    assert totals(score) == {"red": 0, "black": 15}


def test_an_opposing_disc_knocked_into_the_hole_is_its_owners_twenty():
    score = play(shot("black", black(0, 50)), shot("red", red(0, 150), sinks="black"))[-1].score
    assert [taken.player for taken in score.shots] == ["black", "red"]
    assert totals(score) == {"red": 10, "black": 20}


@pytest.mark.parametrize(
    "observations",
    [
        [shot("red", sinks="red", sure=False)],
        [shot("black", black(30, 58)), shot("red", black(30, 58), sinks="red")],
    ],
    ids=["hard to see", "may have grazed"],
)
def test_an_unsure_twenty_counts_and_asks_for_review(observations):
    score = play(*observations)[-1].score
    assert (totals(score)["red"], codes(score), score.needs_review) == (20, ["doubtful_twenty"], True)


def test_a_fouled_disc_stops_scoring_when_it_is_lifted():
    target = black(80, 0)
    score = play(shot("black", target), shot("red", target, red(0, 150)), seen("hand", target))[-1].score
    assert totals(score) == {"red": 0, "black": 15}


def test_clearing_the_board_ends_the_round_with_the_position_before_the_counting():
    counting = [*FOUR_SHOTS, seen("hand", *FINAL[:2])]
    assert not rounds(play(*counting))
    (ended,) = rounds(play(*counting, seen("hand")))
    assert (totals(ended), ended.complete, ended.end_s) == ({"red": 25, "black": 15}, True, 4 * INTERVAL_S)
    assert not ended.needs_review


def test_a_round_with_every_disc_shot_ends_after_the_idle_time():
    referee = Referee(2, 2, "touching", "", RefereeOptions(idle_s=3))
    last_s = play(*FOUR_SHOTS, referee=referee)[-1].time_s
    assert not rounds(referee.advance_to(last_s + 2.9))
    assert [ended.complete for ended in rounds(referee.advance_to(last_s + 3.1))] == [True]


def test_one_side_shooting_alone_is_no_round():
    discs = [red(x_mm, 0) for x_mm in (-80, -40, 40, 80)]
    assert not rounds(play(*(shot("red", *discs[:count]) for count in (1, 2, 3, 4)), seen("hand")))


def test_a_replay_from_a_camera_across_the_table_adds_no_shot():
    def opposite(observation):
        return [replace(disc, xy_mm=-disc.xy_mm) for disc in observation.position.discs]

    replay = seen("cut", *opposite(FOUR_SHOTS[2])), shot("black", *opposite(FOUR_SHOTS[3]))
    (ended,) = rounds(play(*FOUR_SHOTS, *replay, seen("cut", *FINAL), seen("hand")))
    assert (len(ended.shots), codes(ended)) == (4, [])


def test_a_cut_to_a_position_never_seen_asks_for_review():
    score = play(*FOUR_SHOTS[:2], seen("cut", *FINAL))[-1].score
    assert (totals(score), codes(score)) == ({"red": 25, "black": 15}, ["missed_play"])


def test_a_cut_while_a_disc_is_being_dragged_off_does_not_end_the_round():
    dragging = seen("hand", *FINAL[:3], black(40, -210)), seen("cut", *FINAL[:3])
    events = play(*FOUR_SHOTS, *dragging, shot("red", *FINAL[:3], red(-50, 50)))
    assert not rounds(events)
    assert len(events[-1].score.shots) == 5
