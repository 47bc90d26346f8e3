"""Cutting spans out of a recording: the right frames, their sound, and little else decoded."""

import math
from fractions import Fraction
from functools import partial

import av
import numpy as np
import pytest

from tests.support import fake_videos
from tests.support.fake_videos import QUARTERS, SIZE, quarters_of
from vision_scorer.media import reels
from vision_scorer.media.decoding import Decoder
from vision_scorer.media.recordings import open_recording
from vision_scorer.media.reels import Excerpt, write_copy, write_reels
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.videos import open_video

FPS, RATE = 10, 32_000
PRIMING_S = 0.04  # AAC starts this much before its first sample
NUMBER_LEVELS = fake_videos.NUMBER_LEVELS // 2  # every other grey, as a reel is compressed twice


def numbered_picture(number, size=SIZE):
    return fake_videos.numbered_picture(2 * number, size)


def number_of(frame):
    return (fake_videos.number_of(frame) + 1) // 2


write_video = partial(fake_videos.write_video, pictures=numbered_picture)


def filmed(
    path, length_s, beeps_s=(), codec="libx264", sound_codec="aac", clock_s=0, first_number=0, delay_s=0
):
    """Numbered frames with a key frame every 2 s, and a beep of one frame's length at each of these times.

    The picture starts `delay_s` after the sound, or before it if that is negative.
    """
    with av.open(str(path), "w") as file:
        picture = file.add_stream(codec, FPS, {"g": "20", "bf": "2"}, width=SIZE[0], height=SIZE[1])
        picture.bit_rate = 2_000_000
        sound = file.add_stream(sound_codec, RATE, layout="mono")
        for number in range(length_s * FPS):
            frame = av.VideoFrame.from_ndarray(numbered_picture(first_number + number), "rgb24")
            tick = clock_s * FPS + number
            frame.pts, frame.time_base = tick + round(max(0, delay_s) * FPS), Fraction(1, FPS)
            wave = np.sin(np.arange(RATE // FPS) / 4) * 20_000 * (number / FPS in beeps_s)
            block = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
            block.sample_rate, block.time_base = RATE, Fraction(1, RATE)
            block.pts = tick * RATE // FPS + round(max(0, -delay_s) * RATE)
            file.mux([*picture.encode(frame), *sound.encode(block)])
        file.mux([*picture.encode(None), *sound.encode(None)])
    return path


def cut(paths, *spans):
    output = paths[0].with_name("reel.mp4")
    write_reels(paths, {output: [TimeSpan(*span) for span in spans]})
    return output


def frames_of(path):
    with open_video(path) as video:
        return list(video.frames())


def numbers(*ranges):
    return [number % NUMBER_LEVELS for own in ranges for number in range(*own)]


def beeps_in(path):
    with av.open(str(path)) as file:
        blocks = list(file.decode(audio=0))
    loud = np.flatnonzero(np.concatenate([block.to_ndarray()[0] for block in blocks]) > 0.2)
    return (blocks[0].time + loud[np.diff(loud, prepend=-1e9) > 2000] / blocks[0].sample_rate).tolist()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.mp4", {}),
        ("a.mov", {"clock_s": 7, "sound_codec": "pcm_s16le"}),
        ("a.mkv", {"clock_s": 100}),
        ("a.ts", {"clock_s": 5000, "sound_codec": "mp2", "codec": "mpeg2video"}),
        ("b.ts", {"clock_s": 5000}),
        ("a.avi", {"codec": "mpeg4", "sound_codec": "pcm_s16le"}),
    ],
)
def test_a_reel_has_just_its_spans_with_their_sound_in_step(tmp_path, name, kind):
    source = filmed(tmp_path / name, 12, beeps_s=(0.5, 3, 6.5, 8, 11), **kind)
    spans_s = np.array([(0, 1.05), (6.05, 7.05), (7.55, 8.55), (10.55, 15)])
    reel = cut([source], *(spans_s + frames_of(source)[0].time_s).tolist())
    frames = frames_of(reel)
    assert list(map(number_of, frames)) == numbers((0, 10), (60, 70), (75, 85), (105, 120))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(45) / FPS, abs=0.002)
    assert beeps_in(reel) == pytest.approx([0.5, 1.5, 2.5, 3.5], abs=0.04)


def test_a_span_runs_on_from_one_piece_into_the_next_and_a_silent_piece_gives_silence(tmp_path):
    pieces = [
        filmed(tmp_path / "a.mp4", 3, beeps_s=[2.5]),
        filmed(tmp_path / "b.mp4", 3, beeps_s=[0.5], first_number=30),
        write_video(tmp_path / "c.mp4", rate=FPS, pictures=lambda n: numbered_picture(n, (48, 64))),
    ]
    reel = cut(pieces, (2.05, 4.05), (7.05, 8.05))
    frames = frames_of(reel)
    assert list(map(number_of, frames)) == numbers((20, 40), (10, 20))
    assert frames[-1].size == SIZE and frames[-1].rgb()[:, :20].max() < 10  # bars, and no stretching
    assert beeps_in(reel) == pytest.approx([0.5, 1.5], abs=0.02)


@pytest.mark.parametrize("delay_s", [2.5, -1])
@pytest.mark.parametrize(("name", "clock_s"), [("a.mp4", 0), ("a.mov", 7), ("a.mkv", 0), ("a.ts", 5000)])
def test_times_are_a_players_whether_the_picture_or_the_sound_starts_first(tmp_path, name, clock_s, delay_s):
    source = filmed(tmp_path / name, 4, beeps_s=(1, 3), clock_s=clock_s, delay_s=delay_s)
    picture_s, sound_s = max(0, delay_s), max(0, -delay_s)
    with open_video(source) as video:
        assert [frame.time_s for frame in video.frames()] == pytest.approx(
            picture_s + np.arange(40) / FPS, abs=PRIMING_S
        )
        assert number_of(video.frame_at(picture_s + 3.05)) == 30 % NUMBER_LEVELS
        assert video.duration_s >= picture_s + 4 - PRIMING_S and not video.cut_short
    reel = cut([source], (0.55, picture_s + 2.55))
    assert number_of(frames_of(reel)[-1]) == 24 % NUMBER_LEVELS
    assert beeps_in(reel)[0] == pytest.approx(sound_s + 0.5, abs=0.06)
    copy = tmp_path / "copy.mp4"
    write_copy([Excerpt([source], TimeSpan(0, math.inf)).within_footage()], copy, lambda rgb, _: rgb, {})
    assert frames_of(copy)[10].time_s == pytest.approx(picture_s + 1, abs=PRIMING_S)
    assert beeps_in(copy)[0] == pytest.approx(sound_s + 1, abs=PRIMING_S)


@pytest.mark.parametrize(("suffix", "second_starts_s"), [(".mp4", 4), (".ts", 3)])
def test_a_later_piece_keeps_its_delay_unless_it_was_split_from_a_stream(tmp_path, suffix, second_starts_s):
    pieces = [filmed(tmp_path / f"{n}{suffix}", 2, first_number=20 * n, delay_s=1) for n in range(2)]
    with open_recording(pieces) as recording:
        times_s = [frame.time_s for frame in recording.frames()]
        assert times_s[::20] == pytest.approx([1, second_starts_s], abs=PRIMING_S)
        assert recording.duration_s == pytest.approx(second_starts_s + 2, abs=PRIMING_S)
    reel = cut(pieces, (second_starts_s + 0.55, second_starts_s + 1.05))
    assert list(map(number_of, frames_of(reel))) == numbers((25, 30))


def test_a_large_picture_is_shrunk_on_request(tmp_path):
    for long_side_px, size in ((48, (48, 32)), (960, SIZE)):
        write_reels([write_video(tmp_path / "a.mp4")], {tmp_path / "b.mp4": [TimeSpan(0, 1)]}, long_side_px)
        assert frames_of(tmp_path / "b.mp4")[0].size == size


def test_a_reel_is_cut_again_only_when_its_spans_or_its_footage_change(tmp_path):
    source = write_video(tmp_path / "a.mp4")
    first_ns = cut([source], (0, 1)).stat().st_mtime_ns
    assert cut([source], (0, 1)).stat().st_mtime_ns == first_ns
    assert len(frames_of(cut([source], (0, 0.4)))) == 10
    assert len(frames_of(cut([write_video(source, rate=10)], (0, 0.4)))) == 4


def test_clips_are_cut_in_one_pass(tmp_path):
    source = filmed(tmp_path / "a.mp4", 6, beeps_s=(1.5, 4.2))
    clips = {tmp_path / "1.mp4": [TimeSpan(1.05, 2.05)], tmp_path / "2.mp4": [TimeSpan(4.05, 5.05)]}
    write_reels([source], clips)
    assert [list(map(number_of, frames_of(clip))) for clip in clips] == [numbers((10, 20)), numbers((40, 50))]
    assert [beeps_in(clip)[0] for clip in clips] == pytest.approx([0.5, 0.2], abs=0.02)


def test_uneven_frames_keep_their_times_and_a_silent_file_gives_a_silent_reel(tmp_path):
    source = write_video(tmp_path / "a.mp4", ticks=[0, 1, 2, 20, 21, 25, 60, 61, 62, 63], rate=FPS)
    reel = cut([source], (1, 4), (6.05, 9))
    frames = frames_of(reel)
    assert list(map(number_of, frames)) == [2, 3, 4, 5, 5, 6, 7, 8, 9]
    assert [frame.time_s for frame in frames] == pytest.approx([0, 1, 1.1, 1.5, 2.9, 3, 3.1, 3.2, 3.3])
    with av.open(str(reel)) as file:
        assert not file.streams.audio


def test_a_turned_hdr_video_with_wide_pixels_comes_out_as_it_is_shown(tmp_path):
    def prepare(stream):
        stream.set_display_rotation(90)
        stream.codec_context.sample_aspect_ratio = Fraction(97, 64)
        stream.codec_context.color_primaries, stream.codec_context.color_trc = 9, 18  # BT.2020, HLG

    source = write_video(tmp_path / "a.mp4", pixel_format="yuv420p10le", matrix="BT2020", prepare=prepare)
    shown, made = frames_of(source)[0], frames_of(cut([source], (0, 0.5)))[0]
    assert made.size == shown.size == (64, 146)
    assert np.abs(quarters_of(made.rgb()) - quarters_of(shown.rgb())).max() < 8
    assert np.abs(quarters_of(made.rgb()) - np.rot90(QUARTERS)).max() > 20


def test_a_stream_with_no_timestamps_is_counted_through(tmp_path):
    reel = cut([write_video(tmp_path / "a.h264", rate=FPS)], (1.05, 1.55), (2.05, 2.55))
    assert list(map(number_of, frames_of(reel))) == numbers((10, 15), (20, 25))


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_long_footage_costs_no_more_decoding(tmp_path, monkeypatch, suffix):
    decoded, decode, counts = [], Decoder.decode, []
    monkeypatch.setattr(Decoder, "decode", lambda self, packet: decoded.append(1) or decode(self, packet))
    for length_s in (12, 60):
        source = write_video(
            tmp_path / f"{length_s}{suffix}",
            ticks=range(length_s * FPS),
            rate=FPS,
            options={"g": "20", "sc_threshold": "0"},
        )
        decoded.clear()
        cut([source], (1, 2), (length_s - 3, length_s - 2))
        counts.append(len(decoded))
    assert 20 < counts[1] <= counts[0] + 4 < 90


def test_an_interrupted_reel_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(reels, "_fitted", interrupt)
    (tmp_path / "reel.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        cut([write_video(tmp_path / "a.mp4")], (0, 1))
    assert (tmp_path / "reel.mp4").read_text() == "old" and len(list(tmp_path.iterdir())) == 2
