"""The referee's decisions, each from a short list of observations. No picture is involved."""

from dataclasses import replace

import pytest

from tests.support.observations import Script, black, codes, red, totals
from vision_scorer.game.options import GameRules
from vision_scorer.game.referee import Referee
from vision_scorer.game.rounds import with_first_round_checked
from vision_scorer.results import ScoreWarning
from vision_scorer.tracking.observations import HOLE_MM

FINAL = red(60, 0), red(0, 150), black(-150, 0), black(0, -250)
FINAL_TOTALS = {"red": 25, "black": 15}


def four_shots(script, first="red", **last):
    """Each shot after the first moves an opposing disc. They leave FINAL."""
    if first == "red":
        script.shot("red", red(0, 60)).shot("black", red(0, 150), black(-60, 0))
        return script.shot("red", red(0, 150), black(-150, 0), red(-50, 45)).shot("black", *FINAL, **last)
    script.shot("black", black(-60, 0)).shot("red", black(-150, 0), red(0, 60))
    return script.shot("black", black(-150, 0), red(0, 150), black(0, -60)).shot("red", *FINAL, **last)


def twenties(script, count, first="red"):
    for number in range(count):
        script.twenty("red" if (number % 2 == 0) == (first == "red") else "black")
    return script


def whole_round(script, first="red", shots=12):
    return four_shots(twenties(script, shots - 4, first), first)


WHOLE_TOTALS = {"red": 105, "black": 95}


def verdicts(rounds):
    return [(totals(each), each.complete, each.needs_review) for each in rounds]


def test_a_disc_sunk_on_a_valid_shot_is_one_twenty():
    events = Script().twenty("red").events()
    assert [event.sunk.player for event in events if event.kind == "sunk"] == ["red"]
    assert totals(events[-1].score) == {"red": 20, "black": 0}
    assert not events[-1].score.needs_review


def test_a_disc_sunk_without_touching_the_opposing_disc_is_a_foul_and_no_twenty():
    score = Script().shot("black", black(80, 0)).shot("red", black(80, 0), sinks="red").running()
    assert [taken.valid for taken in score.shots] == [True, False]
    assert totals(score) == {"red": 0, "black": 15}


def test_an_opposing_disc_knocked_into_the_hole_is_its_owners_twenty():
    score = Script().shot("black", black(0, 50)).shot("red", red(0, 150), sinks="black").running()
    assert [taken.player for taken in score.shots] == ["black", "red"]
    assert totals(score) == {"red": 10, "black": 20}


@pytest.mark.parametrize(
    "script",
    [
        Script().shot("red", sinks="red", odds=1),
        Script().shot("black", black(30, 58)).shot("red", black(30, 58), sinks="red"),
        Script().gap(0, "jump").shot("red", sinks="red", odds=3),
    ],
    ids=["hard to see", "may have grazed", "not seen to arrive in a broken picture"],
)
def test_an_unsure_twenty_counts_and_asks_for_review(script):
    score = script.running()
    assert (totals(score)["red"], codes(score), score.needs_review) == (20, ["doubtful_twenty"], True)


def test_a_fouled_disc_stops_scoring_when_it_is_lifted():
    target = black(80, 0)
    score = Script().shot("black", target).shot("red", target, red(0, 150)).hand(target).running()
    assert totals(score) == {"red": 0, "black": 15}


def test_a_fouled_disc_that_is_left_scores():
    target, left = black(80, 0), red(0, 150)
    score = Script().shot("black", target).shot("red", target, left).hand(target, left).running()
    assert (totals(score), [shot.valid for shot in score.shots]) == ({"red": 10, "black": 15}, [True, False])


def test_clearing_the_board_ends_the_round_at_once_with_the_position_before_the_counting():
    script = whole_round(Script())
    end_s = script.time_s
    assert "round" not in [event.kind for event in script.hand(*FINAL[:2]).events()]
    (ended,) = (event.score for event in script.hand().events() if event.kind == "round")
    assert (verdicts([ended]), ended.end_s) == ([(WHOLE_TOTALS, True, False)], end_s)


def test_a_push_that_looks_a_little_like_a_flick_is_counting():
    script = whole_round(Script()).push(FINAL[0], flick=0.5).push(FINAL[2]).hand()
    (ended,) = script.rounds(discs_each=6)
    assert (verdicts([ended]), len(ended.shots)) == ([(WHOLE_TOTALS, True, False)], 12)


def test_a_round_with_every_disc_shot_ends_after_the_idle_time():
    script = four_shots(Script()).wait(7.9)
    assert "round" not in [event.kind for event in script.events(discs_each=2)]
    assert [event.score.complete for event in script.wait(0.2).events(2) if event.kind == "round"] == [True]


def test_an_empty_board_does_not_end_a_round_even_across_a_long_pause():
    script = twenties(Script(), 4).wait(30).gap(300, "no_frames").shows().wait(1)
    assert verdicts(whole_round(script, shots=8).hand().rounds(discs_each=6)) == [(WHOLE_TOTALS, True, False)]


def test_a_round_that_ends_on_an_empty_board_is_told_from_the_next_by_who_starts():
    script = whole_round(twenties(Script(), 12), first="black").hand()
    assert verdicts(script.rounds()) == [
        ({"red": 120, "black": 120}, True, False),
        (WHOLE_TOTALS, True, False),
    ]


def test_one_side_shooting_alone_is_no_round():
    script, discs = Script(), [red(x_mm, 0) for x_mm in (-80, -40, 40, 80)]
    for count in (1, 2, 3, 4):
        script.shot("red", *discs[:count])
    assert not script.hand().rounds()


def test_a_shot_each_for_the_start_is_no_round():
    script = Script().shot("red", red(50, 0)).shot("black", red(150, 0), black(0, 50)).hand()
    assert verdicts(whole_round(script).hand().rounds()) == [(WHOLE_TOTALS, True, False)]


@pytest.mark.parametrize("discs_each", [None, 6])
def test_footage_that_starts_after_an_opening_twenty_asks_for_review(discs_each):
    (ended,) = four_shots(twenties(Script(), 7, first="black")).hand().rounds(discs_each)
    assert codes(ended) == ["missed_play"]
    assert "before the footage" in ended.warnings[0].message


def test_a_first_round_shorter_than_the_second_asks_for_review():
    script = whole_round(whole_round(Script()).hand(), first="black", shots=16).hand()
    assert [each.needs_review for each in with_first_round_checked(script.rounds())] == [True, False]


def test_footage_that_starts_with_discs_on_the_board_gives_part_of_a_round():
    script = Script(red(0, 150), black(-60, 0)).shot("red", red(0, 150), black(-150, 0), red(-50, 45))
    assert [each.complete for each in script.shot("black", *FINAL).hand().rounds()] == [False]


def test_footage_that_stops_in_mid_round_gives_part_of_a_round():
    assert verdicts(four_shots(Script()).rounds()) == [(FINAL_TOTALS, False, False)]


def lopsided(script, shots):
    """Black sinks every shot, and red misses every one."""
    for _ in range(shots // 2):
        script.twenty("black").shot("red")
    return script.shot("black", black(50, 0))


def test_a_hopeless_round_that_is_cleared_early_is_conceded_and_trusted():
    conceded = lopsided(whole_round(Script()).hand(), 8).hand().wait(70).rounds()[1]
    assert verdicts([conceded]) == [({"red": 0, "black": 95}, True, False)]


def test_a_gap_that_left_both_sides_discs_unmoved_hid_no_points():
    script = whole_round(whole_round(Script()).hand(), first="black", shots=8).gap(9).shows(*FINAL)
    assert verdicts(script.hand().rounds()[1:]) == [({"red": 65, "black": 55}, True, False)]


def test_a_close_round_that_is_cleared_early_asks_for_review():
    short = whole_round(whole_round(Script()).hand(), first="black", shots=6).hand().rounds()[1]
    assert (short.complete, codes(short)) == (True, ["missed_play"])


def test_a_short_round_with_a_gap_asks_for_review_and_names_the_gap():
    script = lopsided(whole_round(Script()).hand().twenty("black").shot("red").gap(9, "frozen").shows(), 6)
    (doubt,) = script.hand().rounds()[1].warnings
    frozen = next(each for each in script.log if getattr(each, "reason", None) == "frozen")
    assert (doubt.code, doubt.time_s, "froze" in doubt.message) == ("missed_play", frozen.start_s, True)


def test_a_twenty_lost_in_a_freeze_asks_for_review_and_does_not_split_the_round():
    script = twenties(Script(), 3).gap(4, "frozen").shows()
    (ended,) = whole_round(script, shots=8).hand().rounds()
    assert (len(ended.shots), codes(ended)) == (11, ["missed_play"])


def test_a_dissolve_to_an_empty_board_parts_two_rounds():
    script = whole_round(whole_round(Script()).shows(), first="black").hand()
    assert verdicts(script.rounds()) == [(WHOLE_TOTALS, True, False)] * 2


def test_a_slow_replay_of_an_open_twenty_counts_nothing_even_with_no_cut_seen():
    script = Script().twenty("red").shot("red", sinks="red", seconds=1.2).shows()
    script = four_shots(twenties(script, 7, first="black")).hand()
    assert verdicts(script.rounds(discs_each=6)) == [(WHOLE_TOTALS, True, False)]


def test_a_replay_from_a_camera_across_the_table_adds_no_shot():
    def opposite(*discs):
        return [replace(disc, xy_mm=(-disc.xy_mm[0], -disc.xy_mm[1])) for disc in discs]

    script = whole_round(Script()).gap(0, "cut", new_view=True)
    script.shows(*opposite(red(0, 150), black(-150, 0), red(-50, 45))).shot("black", *opposite(*FINAL))
    (ended,) = script.gap(0, "cut", new_view=True).shows(*FINAL).hand().rounds(discs_each=6)
    assert (len(ended.shots), codes(ended), totals(ended)) == (12, [], WHOLE_TOTALS)


def test_a_cut_to_a_position_never_seen_asks_for_review():
    script = Script().shot("red", red(0, 60)).shot("black", red(0, 150), black(-60, 0))
    score = script.gap(5).shows(*FINAL).running()
    assert (totals(score), codes(score)) == (FINAL_TOTALS, ["missed_play"])


def test_a_cut_while_a_disc_is_being_dragged_off_does_not_end_the_round():
    script = four_shots(Script()).hand(*FINAL[:3], black(40, -210)).gap(0, "cut").shows(*FINAL[:3])
    events = script.shot("red", *FINAL[:2], black(-150, 90), red(-50, 50)).events()
    assert "round" not in [event.kind for event in events]
    assert len(events[-1].score.shots) == 5


def test_more_shots_than_discs_asks_for_review():
    rounds = (
        four_shots(twenties(Script(), 8)).shot("red", red(-50, 50), *FINAL[:2]).hand().rounds(discs_each=6)
    )
    assert rounds[0].needs_review


@pytest.mark.parametrize("shots", [16, 24])
def test_play_that_goes_on_past_the_given_discs_is_not_cut_into_a_trusted_round(shots):
    assert all(each.needs_review for each in whole_round(Script(), shots=shots).hand().rounds(6)[:1])


def test_a_long_gap_in_a_first_round_that_could_be_longer_asks_for_review():
    script = whole_round(twenties(Script(), 4).gap(25, "no_frames").shows(), shots=8).hand()
    assert [each.needs_review for each in (*script.rounds(), *script.rounds(discs_each=6))] == [True, False]


def test_a_close_call_on_the_outer_line_that_is_lifted_at_the_end_asks_for_review():
    script = twenties(Script(), 10).shot("red", red(0, 60)).shot("black", red(287.6, 0), black(150, 0))
    assert codes(script.hand(black(150, 0)).hand().rounds()[0]) == ["doubtful_disc"]


def test_a_live_round_that_waits_for_a_runner_up_is_reported_in_time_and_survives_a_discard():
    script, referee = (
        whole_round(Script()).gap(3).shows(),
        Referee(GameRules(2, None, "touching")),
    )
    events = [event for observation in script.log for event in referee.update(observation)]
    assert "round" not in [event.kind for event in events]
    assert [totals(each.score) for each in script.wait(9).events() if each.kind == "round"] == [WHOLE_TOTALS]
    referee.discard_round()
    assert [totals(event.score) for event in referee.update(script.log[-1])] == [WHOLE_TOTALS]


def test_a_disc_lost_near_the_hole_is_a_doubt_once_a_hand_goes_there():
    script = Script().shot("red", red(0, 45)).shot("black", black(0, -60), leaves=False)
    assert codes(script.running()) == []
    assert codes(script.hand(black(0, -60)).running()) == ["missed_play"]


@pytest.mark.parametrize(("step_s", "expected"), [(0.07, []), (0.4, ["missed_play"])])
def test_with_few_frames_a_disc_lost_while_a_hand_is_at_the_hole_is_a_doubt(step_s, expected):
    script = Script().shot("red", leaves=False)
    script.log[-1] = replace(script.log[-1], frame_step_s=step_s, handled_mm=(HOLE_MM,))
    assert codes(script.running()) == expected


def test_a_disc_that_a_hand_hides_and_takes_after_the_last_shot_still_counts():
    script = twenties(Script(), 8).shot("red", red(0, 60)).shot("black", red(0, 150), black(-60, 0))
    script.shot("red", red(0, 150), black(-150, 0), red(-50, 45)).shot("black", *FINAL)
    script.shows(*FINAL[:3], handled_mm=(FINAL[3].xy_mm,), revealed_mm=(FINAL[3].xy_mm,))
    assert verdicts(script.hand().rounds(discs_each=6)) == [(WHOLE_TOTALS, True, False)]


def test_a_disc_found_as_an_arm_moves_away_belongs_to_the_last_shot():
    script = twenties(Script(), 8).shot("red", red(0, 60)).shot("black", red(0, 150), black(-60, 0))
    script.shot("red", red(0, 150), black(-150, 0), red(-50, 45)).shot("black", *FINAL[:3])
    script.shows(*FINAL, handled_mm=(FINAL[3].xy_mm,), revealed_mm=(FINAL[3].xy_mm,))
    assert verdicts(script.hand().rounds(discs_each=6)) == [(WHOLE_TOTALS, True, False)]


def test_a_lone_short_game_asks_if_the_footage_may_have_begun_within_a_longer_one():
    prompt, after_a_wait = (whole_round(Script().wait(seconds)).hand() for seconds in (0, 10))
    (asked,) = prompt.rounds()
    assert asked.needs_review and "Give the number of discs" in asked.warnings[0].message
    trusted = [*after_a_wait.rounds(), *prompt.rounds(discs_each=6)]
    assert verdicts(trusted) == [(WHOLE_TOTALS, True, False)] * 2


def test_shots_that_come_faster_than_people_play_say_that_the_footage_is_sped_up():
    script = Script()
    for colour in ("red", "black") * 8:
        script.shot(colour, sinks=colour, after_s=1.0, seconds=0.15).hand(after_s=0.3)
    (ended,) = script.rounds()
    assert ended.needs_review and any("sped up" in warning.message for warning in ended.warnings)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("carried", [False, True], ids=["lifted", "seen to be carried"])
def test_both_discs_of_a_last_foul_stop_scoring_when_they_are_lifted_in_turn(order, carried):
    target, own, fouled = red(150, 0), black(-60, 60), [black(-150, 20), black(-45, -150)]
    script = twenties(Script(), 12).shot("red", red(60, 0)).shot("black", red(70, 40), black(-50, -45))
    script.shot("red", target, own).shot("black", target, *fouled)
    for disc in (fouled[index] for index in order):
        script.push(disc) if carried else script.hand(*(each for each in script.discs if each != disc))
    assert verdicts(script.hand().rounds()) == [({"red": 130, "black": 120}, True, False)]


def test_a_fouled_disc_by_the_outer_line_is_no_doubt_when_it_is_lifted():
    script = twenties(Script(), 14).shot("red", red(60, 0)).shot("black", red(60, 0), black(-287.6, 0))
    assert codes(script.hand(red(60, 0)).hand().rounds()[0]) == []


def test_another_table_that_is_shown_between_rounds_belongs_to_neither():
    script = whole_round(Script()).gap(0.3, new_view=True).shows(red(90, 90), black(-200, 100), red(0, -60))
    script = whole_round(script.gap(0.3, new_view=True).shows(), first="black").hand()
    assert [(totals(each), each.complete) for each in script.rounds()] == [(WHOLE_TOTALS, True)] * 2


def test_a_fouled_disc_that_goes_only_with_the_counting_is_asked_about_though_another_was_lifted():
    target, second = red(150, 0), black(-45, -150)
    script = twenties(Script(), 12).shot("red", red(60, 0)).shot("black", red(70, 40), black(-50, -45))
    script.shot("red", target, black(-60, 60)).shot("black", target, black(-150, 20), second)
    (ended,) = script.hand(target, second).hand().rounds()
    assert codes(ended) == ["doubtful_disc"]
    assert ended.alternatives[0].totals == {"red": 130, "black": 120}


@pytest.mark.parametrize(("on_board", "expected"), [((red(60, 0),), []), ((), ["missed_play"])])
def test_an_unseen_shot_is_no_doubt_when_it_had_a_disc_to_hit_and_moved_none(on_board, expected):
    script = twenties(Script(), 12).shot("red", *on_board).shot("red", *on_board, red(0, 60))
    (ended,) = script.shot("black", red(0, 150), *on_board, black(-60, 0)).hand().rounds(discs_each=8)
    assert codes(ended) == expected


def test_a_sweep_that_knocks_off_a_disc_that_no_hand_touched_still_ends_a_conceded_round():
    script = whole_round(whole_round(Script()).hand(), first="black", shots=10)
    script.shows(handled_mm=tuple(disc.xy_mm for disc in FINAL[:3]))
    assert verdicts(script.rounds()[1:]) == [({"red": 85, "black": 75}, True, False)]


def test_a_last_shot_that_hits_a_disc_under_the_shooters_hand_is_no_counting():
    script = twenties(Script(), 14).shot("red", red(0, -250)).hand(red(60, -240), black(0, -255))
    assert verdicts(script.hand().rounds()) == [({"red": 145, "black": 145}, True, False)]


def test_a_board_in_an_opening_title_is_no_part_of_the_first_round():
    script = Script(*FINAL, red(90, 90), black(90, -90), red(-90, 90)).gap(0.5, new_view=True).shows()
    (ended,) = whole_round(script, shots=16).hand().rounds()
    assert (len(ended.shots), codes(ended)) == (16, [])


@pytest.mark.parametrize(("shot_disc", "expected"), [((red(50, 50),), []), ((), ["doubtful_side"])])
def test_an_unclear_colour_is_no_doubt_when_the_other_side_cannot_have_one_more(shot_disc, expected):
    unclear = replace(black(150, 0), other_colour="red")
    script = Script().shot("black", black(60, 0)).shot("red", unclear, *shot_disc)
    warning = ScoreWarning("doubtful_side", "It is black or red.", 0, ("black", "red"))
    script.log[-1] = replace(script.log[-1], scored=replace(script.log[-1].scored, warnings=(warning,)))
    assert codes(script.running()) == expected


@pytest.mark.parametrize(("flick_s", "expected"), [(-0.2, []), (3.0, ["missed_play"])])
def test_a_disc_lost_across_a_gap_is_a_doubt_unless_its_flick_was_seen_just_before(flick_s, expected):
    script = Script().shot("black", black(60, 0)).wait(3)
    gap_s = 0.3 if flick_s < 0 else 3.0
    start_s = script.time_s + 0.1
    script.gap(gap_s).shot("red", black(150, 0), after_s=0.3)
    moved = replace(script.log[-1].movement, time_s=start_s + flick_s)
    script.log[-1] = replace(script.log[-1], movement=moved)
    assert codes(script.running()) == expected


def test_a_disc_that_was_seen_twice_and_goes_with_no_hand_seen_is_counting():
    script = whole_round(Script(), shots=16).hand(*FINAL).shows(*FINAL[1:])
    assert totals(script.hand().rounds()[0]) == {"red": 145, "black": 135}


def test_a_disc_that_vanishes_from_the_edge_of_the_hole_may_have_been_a_twenty():
    script = Script().shot("black", black(60, 0)).shot("red", black(150, 0), red(15, 0))
    script.shows(black(150, 0), revealed_mm=((15, 0),))
    assert any("edge of the hole" in warning.message for warning in script.running().warnings)


def test_a_shot_lost_in_a_freeze_is_a_doubt_when_the_discs_were_not_seen_again_before_the_next():
    script = twenties(Script(), 12).shot("red", red(60, 0)).gap(5, "frozen")
    script.shot("red", red(70, 8), red(0, 60))
    (ended,) = script.shot("black", red(0, 150), red(70, 8), black(-60, 0)).hand().rounds(discs_each=8)
    assert codes(ended) == ["missed_play"]
