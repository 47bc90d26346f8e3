"""The frames that are kept for a replay, and the log that is kept of a round."""

import gzip
from dataclasses import replace

import numpy as np
import pytest

from tests.support.doubts import position_at
from tests.support.observations import Script, black, red, refereed, totals
from vision_scorer.game.options import GameRules
from vision_scorer.images.frames import Frame, Layout
from vision_scorer.live.evidence import Evidence
from vision_scorer.live.replays import ReplayFrames
from vision_scorer.tracking.observations import Gap, Idle, ScoredDiscs
from vision_scorer.video import score_log

SIZE_PX, BUDGET_BYTES = (80, 60), 12 * 10**6  # which holds 11 s of frames of the largest size
RING_PX = ((30.0, 10.0), (70.0, 50.0))  # with its margin, the box is from (26, 6) to (74, 54)


def aimed(budget_bytes=BUDGET_BYTES, size_px=SIZE_PX, ring_px=RING_PX):
    frames, position = ReplayFrames(budget_bytes), position_at(0.0)
    board = replace(position.scored.board, rings_px=(ring_px,))
    frames.observe(replace(position, scored=ScoredDiscs(size_px, (), board, ())))
    return frames


def play(frames, start_s, end_s, size_px=SIZE_PX, is_covered=False):
    for tenth in range(10 * start_s, 10 * end_s):
        grey = np.full(size_px[::-1], 128, np.uint8)
        frames.add(Frame.from_yuv((grey - tenth % 100, grey, grey), tenth / 10))
        if tenth % 20 == 0 and not is_covered:
            frames.observe(Idle(tenth / 10))


def replay_of(frames, *moments_s):
    sheets = []
    replay = frames.replay(moments_s, lambda photo, *_: sheets.append(photo.pixels().rgb) or b"jpeg")
    return replay, sheets[0] if sheets else None


def test_memory_is_bounded_and_an_early_doubt_keeps_its_frames():
    frames = aimed(size_px=(320, 320), ring_px=((0.0, 0.0), (320.0, 320.0)))
    play(frames, 0, 14, (320, 320))
    frames.favour([10.0])
    play(frames, 14, 60, (320, 320))
    assert 0.9 * BUDGET_BYTES < frames.size_bytes <= BUDGET_BYTES
    (doubted,), (ordinary,) = (replay_of(frames, time_s)[0].clips_s for time_s in (10.0, 30.0))
    assert len(doubted) >= 15 and 1 <= len(ordinary) <= 3


def test_a_gap_is_shown_by_the_seconds_before_and_after_it():
    play(frames := aimed(), 0, 10)
    play(frames, 10, 50, is_covered=True)
    frames.observe(Gap(10.0, 49.0, "covered"))
    play(frames, 50, 53)
    replay, _ = replay_of(frames, 10.0)
    ((*times_s,),) = replay.clips_s
    assert replay.gaps_s == ((10.0, 49.0),) and (times_s[0], times_s[-1]) == (9.0, 51.5)
    assert sum(time_s <= 10 for time_s in times_s) >= 5 and not any(10 < time_s < 49 for time_s in times_s)


def test_moments_share_a_clip_when_near_and_one_with_no_frames_has_none():
    play(frames := aimed(), 0, 10)
    replay, sheet = replay_of(frames, 7.0, 2.0, 2.5)
    assert [(clip[0], clip[-1]) for clip in replay.clips_s] == [(1.0, 4.5), (6.0, 9.5)]
    assert sheet.shape == (7 * 48, 7 * 48, 3) and (replay.columns, replay.frame_px) == (7, (48, 48))
    assert replay_of(frames, 30.0) == (None, None)


@pytest.mark.parametrize("turns", [(a, b, c) for a in (0, 1) for b in (0, 1) for c in (0, 1)])
def test_a_replay_is_upright_and_shows_nothing_but_the_board(turns):
    layout = Layout(SIZE_PX[::-1] if turns[0] else SIZE_PX, 1.0, *map(bool, turns))
    upright = np.full(SIZE_PX[::-1], 235, np.uint16)  # the room
    upright[5:55, 25:75], upright[5:20, 25:50] = 16, 126  # the board, and its top left corner
    stored = upright[:: -1 if turns[2] else 1, :: -1 if turns[1] else 1]
    stored = np.ascontiguousarray(stored.T if turns[0] else stored) << 2
    frame = Frame(1.0, layout)
    frame.depth_bits, frame.planes = 10, lambda: (stored, *[np.full_like(stored[::2, ::2], 512)] * 2)
    (frames := aimed()).add(frame)
    _, sheet = replay_of(frames, 1.0)
    assert sheet.max() < 135 and sheet[:10, :20].min() > 120
    assert sheet[18:].max() < 5 and sheet[:, 28:].max() < 5


def test_a_later_rounds_log_scores_that_round_again_by_itself(tmp_path):
    script, one, two = Script(), red(0, 50), black(150, 0)
    script.shot("red", one).shot("black", two).shot("red", one).shot("black", two)
    script.shows(after_s=6, handled_mm=(two.xy_mm,))
    script.shot("black", sinks="black").shows(handled_mm=((0.0, 0.0),))
    script.shot("red", one).shot("black", two).shot("red", one)
    first, second = refereed(script.log, 2)
    evidence = Evidence(lambda: GameRules(2, 2, "touching"))
    board = position_at(0.0).scored.board
    for each in script.log:
        has_board = each.kind == "position"
        evidence.observe(replace(each, scored=replace(each.scored, board=board)) if has_board else each)
    evidence.forget(first)
    (tmp_path / "log.jsonl").write_bytes(gzip.decompress(evidence.log(second).content))
    (again,) = score_log(tmp_path / "log.jsonl").rounds
    assert (totals(again), again.needs_review) == (totals(second), second.needs_review)
    assert totals(second) != totals(first) and again.shots == second.shots
