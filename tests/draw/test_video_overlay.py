"""A copy of a video with the score drawn on."""

import json
import math
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from tests.support import fake_scores
from tests.support.fake_videos import QUARTERS, quarters_of, write_video
from vision_scorer.channel.rounds import FilmedRound
from vision_scorer.channel.scoreboard import Scoreboard
from vision_scorer.cli.app import app
from vision_scorer.draw.palette import BACKGROUND, RING
from vision_scorer.draw.video_overlay import FrameAnnotator, SeenBoard
from vision_scorer.media.reels import Excerpt, write_copy
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.videos import open_video

SAMPLE = str(Path(__file__).parents[2] / "sample_images" / "match.mp4")


def run(*arguments):
    return CliRunner().invoke(app, ["video", *map(str, arguments)], catch_exceptions=False)


def changed_near(annotated, plain, xy_px, reach_px):
    x, y = map(round, xy_px)
    return (annotated != plain).any(axis=2)[y - reach_px : y + reach_px, x - reach_px : x + reach_px].any()


def test_rings_values_and_score_are_drawn_from_their_time_and_a_value_leaves_with_its_disc():
    score, plain, lone = fake_scores.score(), fake_scores.picture(), fake_scores.DISCS[1].xy_px
    played = FilmedRound("Round 1", ("Ada", "Bo"), ("red", "black"), {}, 1, 3, None)
    annotator = FrameAnnotator(
        [Scoreboard(1, 9, played, None, (15, 5))], [SeenBoard(1, score), SeenBoard(4, None)]
    )
    assert (annotator.annotate(plain, 0.9) == plain).all()
    annotated = annotator.annotate(plain, 1)
    x, y = map(round, fake_scores.to_px(fake_scores.RINGS_MM[2], 0))
    assert np.abs(annotated[y, x - 1 : x + 2].astype(int) - RING).max(axis=1).min() < 20
    assert tuple(annotated[30, 30]) == BACKGROUND
    assert changed_near(annotated, plain, lone, 30)
    swept = fake_scores.picture(fake_scores.DISCS[::2])
    assert not changed_near(annotator.annotate(swept, 2), swept, lone, 30)
    assert (annotator.annotate(plain, 4) == plain)[plain.shape[0] // 4 :].all()  # below the panel


def copy_video(path, output, start_s=0, end_s=math.inf, **options):
    excerpt = Excerpt([path], TimeSpan(start_s, end_s)).within_footage()
    write_copy([excerpt], output, lambda rgb, _: rgb, {}, **options)


def test_the_copy_keeps_each_frames_time_and_colours(tmp_path):
    ticks = [0, 1, 2, 5, 6, 12, 13, 20]
    copy_video(write_video(tmp_path / "a.mp4", ticks=ticks), tmp_path / "b.mp4", 0.08, 0.56)
    with open_video(tmp_path / "b.mp4") as copy:
        frames = list(copy.frames())
    assert [frame.time_s for frame in frames] == pytest.approx([(tick - 2) / 25 for tick in ticks[2:-1]])
    assert np.abs(quarters_of(frames[0].rgb()) - QUARTERS).max() < 8


def test_the_sound_stays_with_its_picture(tmp_path):
    rate, beep_s = 22_050, 1.5
    wave = np.sin(np.arange(3 * rate) / 4) * (np.arange(3 * rate) > beep_s * rate)
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        picture = file.add_stream("mpeg4", 10, width=64, height=48)
        sound = file.add_stream("pcm_s16le", rate, layout="mono")
        for tenth, samples in enumerate((wave * 20_000).astype(np.int16).reshape(30, 1, -1)):
            block = av.AudioFrame.from_ndarray(samples, "s16", "mono")
            block.sample_rate, block.pts, block.time_base = rate, tenth * rate // 10, Fraction(1, rate)
            file.mux([*picture.encode(av.VideoFrame(64, 48)), *sound.encode(block)])
        file.mux(picture.encode(None))
    copy_video(tmp_path / "a.mkv", tmp_path / "b.mp4", 1.0, 2.5)
    with av.open(str(tmp_path / "b.mp4")) as copy:
        blocks = list(copy.decode(audio=0))
    assert next(block.time for block in blocks if block.to_ndarray().max() > 0.2) == pytest.approx(
        0.5, abs=0.05
    )
    assert blocks[-1].time == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize("second_starts_s", [0, 5000])
def test_the_sound_goes_on_where_joined_recordings_change_their_clock(tmp_path, second_starts_s):
    rate = 48_000

    def recording(starts_s, loudness):
        with av.open(str(tmp_path / "part.ts"), "w") as file:
            picture = file.add_stream("libx264", 10, width=64, height=48)
            sound = file.add_stream("mp2", rate, layout="mono")
            samples = (np.sin(np.arange(rate // 10) / 4) * loudness).astype(np.int16)[None]
            for tenth in range(10 * starts_s, 10 * starts_s + 20):
                frame, block = av.VideoFrame(64, 48), av.AudioFrame.from_ndarray(samples, "s16", "mono")
                frame.pts, frame.time_base = tenth, Fraction(1, 10)
                block.sample_rate, block.pts, block.time_base = rate, tenth * rate // 10, Fraction(1, rate)
                file.mux([*picture.encode(frame), *sound.encode(block)])
            file.mux([*picture.encode(None), *sound.encode(None)])
        return (tmp_path / "part.ts").read_bytes()

    (tmp_path / "a.ts").write_bytes(recording(50, 0) + recording(second_starts_s, 20_000))
    copy_video(tmp_path / "a.ts", tmp_path / "b.mp4")
    with av.open(str(tmp_path / "b.mp4")) as copy:
        loud_s = [block.time for block in copy.decode(audio=0) if block.to_ndarray().max() > 0.2]
    assert loud_s[:1] + loud_s[-1:] == pytest.approx([2, 4], abs=0.25)


def test_an_interrupted_copy_leaves_the_old_file(tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "b.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        copy_video(write_video(tmp_path / "a.mp4"), tmp_path / "b.mp4", on_progress=interrupt)
    assert (tmp_path / "b.mp4").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_the_command_prints_the_same_score_and_shows_a_tally_once_play_begins(tmp_path):
    options = SAMPLE, "--end", "11", "--json"
    assert json.loads(run(*options, "--render", tmp_path / "a.mp4").stdout) == json.loads(
        run(*options).stdout
    )
    with open_video(tmp_path / "a.mp4") as copy:
        before, during = (copy.frame_at(time_s).rgb()[18:22, 18:22].mean(axis=(0, 1)) for time_s in (0, 10))
    assert np.abs(during - BACKGROUND).max() < 15 < np.abs(before - BACKGROUND).max()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("a.mp4 --render a.mp4", "overwrite"),
        ("a.mp4 --render b.gif", ".mp4"),
        ("a.mp4 --render a.mp4/b.mp4", "Cannot make the folder"),
        ("a.mp4 a.mp4 --render b.mp4", "one file"),
    ],
)
def test_a_bad_output_is_refused_before_scoring(tmp_path, monkeypatch, arguments, reason):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "a.mp4")
    result = run(*arguments.split())
    assert result.exit_code == 2 and reason in result.stderr
