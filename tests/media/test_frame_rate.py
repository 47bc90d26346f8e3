"""Keeping up with a live source, on a simulated clock."""

import numpy as np
import pytest

from vision_scorer.images.frames import Frame
from vision_scorer.media.frame_rate import FULL_FPS, MAX_BEHIND_S, DecodingBacklog, FrameQueue, FrameRate

RGB = np.zeros((720, 1280, 3), np.uint8)


def watch(cost_s, seconds=60):
    """The time, wait and rate of each frame taken from 15 a second, when one at `t` takes `cost_s(t)`."""
    rate = FrameRate()
    queue, free_s, taken = FrameQueue(rate), 0.0, []
    for now_s in np.arange(0, seconds, 1 / 300):
        if round(now_s * 300) % 20 == 0:
            queue.add(Frame.from_rgb(RGB, now_s))
        if now_s >= free_s and (frame := queue.take(now_s, 0.0)):
            free_s = now_s + cost_s(frame.time_s)
            taken.append((frame.time_s, now_s - frame.time_s, rate.fps))
    return np.array(taken).T


def test_a_search_for_the_board_loses_no_frame_and_is_no_overload():
    times_s, waits_s, rates = watch(lambda time_s: 1.5 if round(time_s * 15) % 150 == 0 else 0.005)
    assert np.diff(times_s).max() < 0.07 and waits_s.max() > 1 and set(rates) == {FULL_FPS}


def test_a_scorer_that_cannot_keep_up_gets_fewer_frames_and_then_all_of_them_again():
    times_s, waits_s, rates = watch(lambda time_s: 0.125 if time_s < 60 else 0.005, seconds=100)
    slow = (times_s > 20) & (times_s < 60)
    assert rates[slow].max() < FULL_FPS and rates[-1] == FULL_FPS
    assert np.median(waits_s[slow]) < 0.5 and np.diff(times_s[slow]).max() < 0.3 and slow.sum() > 6 * 40


@pytest.mark.parametrize(("decoding_s", "share"), [(0.03, 1.0), (0.08, 0.5)])
def test_a_decoder_that_falls_behind_leaves_out_packets_up_to_a_key_frame(decoding_s, share):
    backlog, wanted = DecodingBacklog(), []
    for number in range(5000):
        wanted.append(backlog.wants(number / 25, is_key_frame=number % 25 == 0))
        backlog.note(decoding_s * wanted[-1])
        assert backlog.behind_s < MAX_BEHIND_S + decoding_s
    assert np.mean(wanted) == pytest.approx(share, abs=0.03)
    assert all(number % 25 == 0 for number in np.flatnonzero(np.diff(np.int8(wanted)) > 0) + 1)
