"""The simulator's truth agrees with its own play and with the frames that it writes."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from training.simulate.appearance import Appearance
from training.simulate.cameras import CAMERA_KINDS, random_camera
from training.simulate.edit import Clip, Edit, EditPoint
from training.simulate.footage import Footage
from training.simulate.games import Game
from training.simulate.lifelike import GamePlan, dealt_troubles, lifelike, record
from training.simulate.physics import SimulatedDisc, slide
from training.simulate.play import DOUBLES, SINGLES
from training.simulate.players import HABITS, RoundPlan
from training.simulate.situations import SITUATIONS
from training.simulate.troubles import TROUBLES
from training.simulate.truth import read_truth, write_truth
from training.simulate.video_frames import GameRenderer
from vision_scorer.media.videos import open_video

SMALL_PX = (96, 72)
HIDE_PLAY = {"late_start", "early_end", "jump_cut", *(name for name in TROUBLES if "over_a_shot" in name)}


@pytest.fixture(scope="module")
def clean():
    return record(GamePlan((RoundPlan(6, "twenty stay stay"),)), "clean", Appearance())


def troubled(clean, name):
    recording = replace(deepcopy(replace(clean, play=None)), play=clean.play)
    TROUBLES[name].apply(recording, clean.play.rounds, Random(0))
    return recording


def test_the_benchmarks_seeds_deal_every_trouble_three_times_and_at_most_two_a_game():
    dealt = [dealt_troubles(seed) for seed in range(52)]
    counts = Counter(name for names in dealt for name in names)
    assert {len(names) for names in dealt} == {0, 1, 2}
    assert min(counts[name] for name in TROUBLES) >= 3


def test_each_trouble_and_habit_has_a_situation():
    assert {*TROUBLES, *HABITS} <= set(SITUATIONS)


def test_a_seed_fixes_its_game_and_the_truth_survives_its_file(tmp_path):
    write_truth(tmp_path / "a.json", lifelike(3).rounds)
    assert read_truth(tmp_path / "a.json") == lifelike(3).rounds


@pytest.mark.parametrize("counting", ["pushed_off", "pairs_lifted_off", "slid_together"])
def test_the_drawn_discs_are_the_true_ones_after_each_round_and_gone_before_the_next(counting):
    plan = RoundPlan(8, "twenty stay stay stay", tuple(HABITS), counting)
    play = record(GamePlan((plan, plan), doubles=counting == "pushed_off"), counting).play

    def on_surface(time_s):
        places = {disc: keyframes.at(time_s) for disc, keyframes in play.discs.items()}
        return {disc: now[0] for disc, now in places.items() if now and abs(now[0]) < 330}

    for played in play.rounds:
        first, last = played.shots[0], played.shots[-1]
        assert on_surface(first.flick_s) == pytest.approx({first.shot.shooter: first.shot.start})
        assert on_surface(last.end_s + 0.3) == pytest.approx(last.shot.after, abs=0.1)
    assert on_surface(play.now_s) == {}


def test_doubles_go_round_four_seats_and_each_shoots_from_its_own_quadrant():
    game = Game("doubles")
    shots = game.rounds[0].shots
    assert [(shot.seat, shot.player) for shot in shots] == [
        (0, "red"),
        (1, "black"),
        (2, "red"),
        (3, "black"),
    ] * 2
    right = game.recording.cameras["main"].picture_right
    assert all(
        abs(np.angle(complex(*shot.from_mm) * right / DOUBLES[shot.seat])) < np.pi / 4 for shot in shots
    )


@pytest.mark.parametrize(
    ("target", "speed", "removed", "sunk"),
    [(-200, 2000, 1, 0), (-200, 850, 0, 0), (-60, 1220, 0, 1), (-200 + 60j, 900, 0, 0)],
    ids=["takeout", "nudge", "knocked into the hole", "miss"],
)
def test_only_an_opposing_disc_that_leaves_play_is_removed(target, speed, removed, sunk):
    shot = slide(
        {SimulatedDisc(0, 1, "black"): complex(target)}, SimulatedDisc(1, 0, "red"), -304.8 + 0j, speed + 0j
    )
    assert (len(shot.facing), len(shot.removed), len(shot.sunk)) == (1, removed, sunk)


@pytest.mark.parametrize("kind", CAMERA_KINDS)
def test_true_points_run_to_the_pictures_right_and_bottom(kind):
    camera = random_camera(kind, SINGLES, (960, 540), Random(1))
    places = np.array([0, 10, 10j]) * camera.picture_right
    hole, right, down = camera.viewpoint((960, 540)).project(np.column_stack([places.real, places.imag]), 0)
    assert np.arctan2(*(right - hole)[::-1]) == pytest.approx(0, abs=0.02)
    assert down[1] > hole[1]


def test_an_edit_maps_the_plays_time_past_a_replay_and_skipped_play():
    points = [EditPoint(20, 26), EditPoint(10, 10, Clip("other", 4, from_s=8, speed=0.5), dissolve_s=1)]
    edit = Edit("main", points, start_s=2, end_s=30)
    assert [edit.video_time(time_s) for time_s in (1, 9, 11, 23, 27)] == [-1, 7, 13, 22, 23]
    assert edit.shows(3, 19) and edit.shows(26.1, 29)
    assert not any(edit.shows(*stretch) for stretch in [(1, 3), (19, 21), (25, 27), (29, 31)])


@pytest.mark.parametrize("name", TROUBLES)
def test_a_trouble_changes_the_video_and_the_truth_says_whether_it_hides_play(clean, name):
    plain, game = Footage(clean), Footage(troubled(clean, name))
    assert plain.rounds[0].all_in_view
    assert game.rounds[0].all_in_view == (name not in HIDE_PLAY)
    assert game.rounds[0].totals == plain.rounds[0].totals
    before, after = (GameRenderer(footage.recording, SMALL_PX, noisy=False) for footage in (plain, game))
    assert list(before.frame_times(15)) != list(after.frame_times(15)) or any(
        (before.picture(time_s) != after.picture(time_s)).any()
        for time_s in np.arange(0, game.duration_s, 0.5)
    )


def test_a_frame_does_not_depend_on_the_frames_drawn_before_it(clean):
    renderer, flick_s = GameRenderer(clean, SMALL_PX, noisy=False), clean.play.rounds[0].shots[3].flick_s
    empty = renderer.picture(0.1)
    assert any((renderer.picture(flick_s + step / 10) != empty).any() for step in range(5))
    assert (renderer.picture(0.1) == empty).all()


def test_a_frozen_picture_repeats_one_frame_while_time_goes_on(clean):
    recording = troubled(clean, "freeze_over_a_shot")
    (freeze,) = recording.timing_faults
    frames = [f for f in Footage(recording).frames(SMALL_PX, 4) if freeze.start_s < f.time_s < freeze.end_s]
    assert len(frames) >= 4 and all((frame.rgb() == frames[0].rgb()).all() for frame in frames)


def test_a_file_keeps_the_colours_and_the_true_times_of_uneven_frames(clean, tmp_path):
    recording = troubled(clean, "low_frame_rate")
    (slow,) = recording.timing_faults
    recording.edit.start_s, recording.edit.end_s = slow.start_s - 0.5, slow.start_s + 2
    game = Footage(recording)
    game.write(tmp_path / "a.mp4", (320, 240))
    drawn = list(game.frames((320, 240)))
    with open_video(tmp_path / "a.mp4") as video:
        read = list(video.frames())
    times_s = [frame.time_s for frame in drawn]
    assert np.diff(times_s).min() < 0.07 and np.diff(times_s).max() > 0.19
    assert [frame.time_s for frame in read] == pytest.approx(times_s, abs=0.001)
    assert read[0].rgb().mean(axis=(0, 1)) == pytest.approx(drawn[0].rgb().mean(axis=(0, 1)), abs=2)
