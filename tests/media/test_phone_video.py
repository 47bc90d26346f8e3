"""A phone's pieces of video: their order, their times and their limits."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.support.phone_video import pieces_of
from tests.support.fake_videos import QUARTERS, number_of, numbered_picture, quarters_of
from vision_scorer.errors import ScorerError, TooLargeError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media.frame_rate import FULL_FPS
from vision_scorer.media.phone_video import MAX_LEAP_S, PhoneFeed, read_piece


def encoded(start_s=100.0, encoder="libx264", count=16, size=(96, 64)):
    """Pieces of 16 frames a second, with four in each."""
    frames = (Frame.from_rgb(numbered_picture(n, size), start_s + n / 16) for n in range(count))
    return [content for _, content in pieces_of(frames, encoder)]


class Phone:
    """Sends to a feed whose clock stands at `now_s`."""

    def __init__(self):
        self.feed, self.now_s = PhoneFeed(), 10.0
        self.feed._now_s = lambda: self.now_s

    def send(self, number, content, sender="a"):
        return self.feed.add(read_piece(sender, number, content))

    def frames(self):
        return list(iter(lambda: self.feed.read(0), None))


@pytest.mark.parametrize("encoder", ["libx264", "libvpx"])
def test_frames_keep_the_phones_spacing_however_they_arrive_and_a_repeat_adds_none(encoder):
    phone, pieces = Phone(), encoded(encoder=encoder)
    for number, delay_s in ((0, 0), (1, 0.9), (1, 0.1), (2, 0), (3, 0)):
        phone.now_s += delay_s
        assert phone.send(number, pieces[number])
    frames = phone.frames()
    assert list(map(number_of, frames)) == list(range(16))
    assert np.diff([frame.time_s for frame in frames]) == pytest.approx(1 / 16, abs=0.002)
    assert np.abs(quarters_of(frames[-1].rgb()) - QUARTERS).max() <= 8


def test_a_missing_piece_or_another_phones_is_refused_until_a_new_start():
    phone, pieces = Phone(), encoded()
    assert phone.feed.state == "reconnecting" and not phone.send(1, pieces[1])
    assert phone.send(0, pieces[0]) and phone.feed.state == "live"
    assert not phone.send(2, pieces[2]) and not phone.send(1, pieces[1])
    assert phone.send(0, encoded(101)[0]) and not phone.send(1, pieces[1], sender="b")
    assert list(map(number_of, phone.frames())) == 2 * [0, 1, 2, 3]


@pytest.mark.parametrize(("phones_gap_s", "our_gap_s"), [(6, 6), (0, 6), (-100, 6), (6, 0.5)])
def test_neither_a_delay_nor_a_phones_clock_hides_a_gap(phones_gap_s, our_gap_s):
    phone = Phone()
    phone.send(0, encoded(100)[0])
    before = phone.frames()
    phone.now_s += our_gap_s
    phone.send(0, encoded(100.01 + phones_gap_s)[0])
    assert phone.frames()[0].time_s - before[0].time_s == pytest.approx(6, abs=0.02)


def test_a_clock_that_leaps_ahead_is_held_near_ours():
    phone = Phone()
    phone.send(0, encoded(0)[0])
    phone.send(0, encoded(1e9)[0])
    times_s = [frame.time_s for frame in phone.frames()]
    assert np.diff(times_s).min() > 0 and times_s[-1] < phone.now_s + MAX_LEAP_S + 0.01


def test_each_sleep_of_our_computer_is_a_whole_gap_and_the_frames_after_it_keep_their_spacing():
    phone = Phone()
    for start_s in (100, 400, 700):
        phone.now_s += 0.25
        phone.send(0, encoded(start_s)[0])
    steps_s = np.diff([frame.time_s for frame in phone.frames()])
    assert steps_s == pytest.approx([*(3 * [1 / 16] + [300 - 3 / 16]) * 2, *3 * [1 / 16]], abs=0.002)


def test_a_phone_whose_clock_stood_still_must_start_again():
    phone, pieces = Phone(), encoded()
    phone.send(0, pieces[0])
    phone.frames()
    phone.now_s += 60
    assert not phone.send(1, pieces[1])


def test_a_phone_is_asked_for_fewer_frames_while_they_keep_waiting_and_then_for_all_again():
    phone, rates = Phone(), []
    for second, wait_s in enumerate(6 * [0.9] + 40 * [0.0]):
        phone.now_s = 10.0 + second
        assert phone.send(0, encoded(second, count=4)[0])
        phone.now_s += wait_s
        assert len(phone.frames()) == 4
        rates.append(phone.feed.rate.fps)
    assert rates[5] < FULL_FPS / 2 and rates[-1] == FULL_FPS


def test_video_that_waits_too_long_is_dropped_and_the_phone_starts_again():
    phone, pieces = Phone(), encoded()
    phone.send(0, pieces[0])
    phone.now_s += 4
    assert not phone.send(1, pieces[1]) and phone.frames() == []


@pytest.mark.parametrize("encoder", ["libx264", "libvpx"])
def test_a_start_with_no_key_frame_gives_no_picture_and_is_asked_for_again(encoder):
    phone, pieces = Phone(), encoded(encoder=encoder)
    phone.send(0, pieces[1])
    assert phone.frames() == [] and not phone.send(1, pieces[2])


def test_a_picture_that_is_larger_than_its_header_says_is_not_decoded():
    phone, (piece,) = Phone(), encoded(count=4, size=(2560, 1920))
    with pytest.raises(TooLargeError):
        read_piece("a", 0, piece)
    phone.send(0, piece[:12] + struct.pack("<HH", 96, 64) + piece[16:])
    assert phone.frames() == []


def test_what_is_no_piece_is_refused():
    (piece,) = encoded(count=4)
    for content in (b"", piece[:32], piece[:-1], piece + b"x", piece.replace(b"H264", b"AV01"), b"x" * 99):
        with pytest.raises(UnreadableError):
            read_piece("a", 0, content)
    with pytest.raises(TooLargeError):
        read_piece("a", 0, piece + 20 * piece[32:])


PIECES = [encoded(encoder=encoder, count=4)[0] for encoder in ("libx264", "libvpx")]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(PIECES), st.dictionaries(st.integers(0, 300), st.integers(0, 255), max_size=4))
def test_a_damaged_piece_is_refused_or_gives_frames_in_order(piece, damage):
    phone = Phone()
    try:
        phone.send(0, bytes(damage.get(index, byte) for index, byte in enumerate(piece)))
    except ScorerError:
        return
    assert (np.diff([frame.time_s for frame in phone.frames()]) > 0).all()
