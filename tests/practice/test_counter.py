"""What counts as a practice shot, from scripted observations and from a short simulated practice."""

from collections import Counter

import pytest

from benchmarks.accuracy.practice import counted_shots, outcomes
from tests.practice.test_practices import Phone
from tests.support.observations import Script, black, red
from training.simulate.practice import practice
from vision_scorer.practice.recorder import PracticeRecorder
from vision_scorer.tracking.observations import Movement


@pytest.fixture
def phone(tmp_path):
    phone = Phone(tmp_path)
    phone.practice.start_practice({"id": "p"})
    phone.recorder = PracticeRecorder(phone.store, "p", lambda *_: None)
    return phone


def watch(phone, script):
    """Feed what the script has gained, and return where each stored shot stopped."""
    while script.log:
        phone.recorder.observe(script.log.pop(0))
    return [shot["rest_mm"] or shot["rests_in"] for shot in phone.practice.get_practice("p")["shots"]]


def test_shots_of_any_colour_count_and_clearing_does_not(phone):
    short, long = red(0, 60), black(5, -90)
    script = Script().twenty("red").shot("red", short).shot("black", short, long).twenty("black")
    script.push(short).hand().shot("red").hand(red(0, 305)).hand().twenty("red")
    assert watch(phone, script) == ["hole", (0, 60), (5, -90), "hole", "ditch", "hole"]
    assert phone.script() == "T--T-T"


def test_a_disc_that_slides_right_across_is_a_shot_even_if_its_flick_was_unclear(phone):
    assert watch(phone, Script().shot("red", flick=-3).shot("red", flick=-3, seconds=0.1)) == ["ditch"]


def test_a_twenty_that_the_hole_does_not_show_counts_and_lifting_it_is_no_shot(phone):
    lifted = Movement(5.5, 0.3, (0, 20), ((0, 20), (0, 140), (0, 280)), flick_log_odds=3.0)
    script = Script().shot("black", leaves=False).hand(movement=lifted, after_s=2)
    assert watch(phone, script) == ["hole"]


def test_a_hard_shot_that_is_first_seen_on_its_way_out_counts(phone):
    rebound = Movement(0.5, 0.1, (0, 140), ((0, 140), (30, 175)), flick_log_odds=3.0)
    assert watch(phone, Script().shows(movement=rebound)) == ["ditch"]


def test_discs_that_lie_there_at_the_start_or_after_a_gap_are_no_shots(phone):
    assert watch(phone, Script(red(0, 60)).gap(30).shows(red(0, 60), red(70, 0))) == []


def test_a_miss_that_stopped_under_an_arm_is_placed_when_it_shows(phone):
    script = Script().shot("red", leaves=False)
    assert watch(phone, script) == ["hole"]  # it was last seen there
    assert watch(phone, script.shows(red(0, 60), revealed_mm=((0, 60),))) == [(0, 60)]


@pytest.mark.parametrize("left", [[], [None]])
def test_the_camera_does_not_undo_a_persons_correction(phone, left):
    watch(phone, script := Script().shot("red", leaves=False))
    (shot,) = phone.practice.get_practice("p")["shots"]
    if left:
        phone.practice.put_shot("p", shot["id"], {"twenty": False})
    else:
        phone.practice.take_back_shot("p", shot["id"])
    assert watch(phone, script.shows(red(0, 60), revealed_mm=((0, 60),))) == left


def test_a_simulated_practice_is_counted(tmp_path):
    footage, truth = practice(1, 4)
    found = Counter(name for name, _ in outcomes(truth, counted_shots(footage, tmp_path / "log.jsonl")))
    assert found == {"shots": 4, "right": 4, "on the board": 1, "placed": 1}
