"""`crokinole video` saves a log and referees it again, and scores the pieces of a recording as one."""

import json
from pathlib import Path

import av
import pytest

from tests.cli.test_video_and_watch import run
from training.samples import FOLDER

MATCH = FOLDER / "match.mp4"
STORED_LOG = Path(__file__).parents[1] / "contract" / "stored" / "observations-1.jsonl"
SPLIT_S = 15  # in the middle of the first round


def result(*arguments):
    done = run("video", *arguments, "--json")
    return json.loads(done.stdout)


def tallies(scored):
    return [
        ({side["colour"]: side["total"] for side in each["players"]}, each["needs_review"])
        for each in scored["rounds"]
    ]


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "match.jsonl"
    return result(MATCH, "--save-log", log), log


def test_a_saved_log_gives_the_same_rounds_and_names_no_file(watched):
    scored, log = watched
    assert len(scored["rounds"]) == 2
    assert result(log)["rounds"] == [each | {"source": str(log)} for each in scored["rounds"]]
    assert "match" not in log.read_text(encoding="utf-8")


def test_a_log_is_refereed_under_other_options(watched):
    rounds = result(watched[1], "--discs", 8, "--player", "red=Ada")["rounds"]
    assert [each["needs_review"] for each in rounds] == [True, False]
    assert "Ada" in [side["name"] for side in rounds[0]["players"]]


def test_a_log_that_an_editor_has_saved_reads_the_same(watched, tmp_path):
    edited = tmp_path / "EDITED.JSONL"
    edited.write_bytes(b"\xef\xbb\xbf" + watched[1].read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert tallies(result(edited)) == tallies(watched[0])


def test_a_version_1_log_still_gives_its_round():
    assert tallies(result(STORED_LOG, "--discs", "6")) == [({"black": 35, "red": 45}, False)]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"version":1', b'"version":2', "version 2"),
        (b"crokinole-observations", b"rounds", "not a log"),
        (b'"colour":"red"', b'"colour":"<b>"', "is damaged"),
        (b'"sigma_mm":', b'"sigma_mm":NaN,"was":', "is damaged"),
        (b'"kind":"idle"', b'"kind":"' + b"x" * 300_000 + b'"', "is damaged"),
    ],
    ids=["newer", "another file", "no colour", "no number", "long line"],
)
def test_a_bad_log_is_refused_with_the_reason(tmp_path, old, new, words):
    (tmp_path / "bad.jsonl").write_bytes(STORED_LOG.read_bytes().replace(old, new))
    error = result(tmp_path / "bad.jsonl")["error"]
    assert error["code"] == "unreadable" and words in error["message"]


def test_options_for_footage_are_refused_with_a_log():
    assert result(STORED_LOG, "--start", 5)["error"]["code"] == "bad_option"


def test_a_log_cannot_replace_a_video_or_be_left_by_a_failure(tmp_path):
    video = tmp_path / "a.mp4"
    video.write_bytes(MATCH.read_bytes())
    assert result(MATCH, "--save-log", video)["error"]["code"] == "bad_option"
    assert result(video, "--start", 9999, "--save-log", tmp_path / "a.jsonl")["error"]["code"] == "bad_option"
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]
    assert video.read_bytes() == MATCH.read_bytes()


def test_footage_that_starts_after_the_opening_twenty_asks_for_review():
    (first,) = result(MATCH, "--start", 5, "--end", 42, "--discs", 6)["rounds"]
    assert first["needs_review"] and [each["code"] for each in first["warnings"]] == ["missed_play"]


def split_at_key_frame(folder):
    """The sample's packets in two files, as a camera writes them."""
    paths = [folder / "first.mp4", folder / "second.mp4"]
    with (
        av.open(str(MATCH)) as whole,
        av.open(str(paths[0]), "w") as first,
        av.open(str(paths[1]), "w") as second,
    ):
        source = whole.streams.video[0]
        streams = {piece: piece.add_stream_from_template(source) for piece in (first, second)}
        piece, start = first, 0
        for packet in (packet for packet in whole.demux(source) if packet.size):
            if piece is first and packet.is_keyframe and packet.pts * source.time_base > SPLIT_S:
                piece, start = second, packet.pts
            packet.pts, packet.dts, packet.stream = packet.pts - start, packet.dts - start, streams[piece]
            piece.mux(packet)
    return paths


def test_pieces_split_in_mid_round_score_as_the_whole(watched, tmp_path):
    joined = result(*split_at_key_frame(tmp_path), "--join")
    assert tallies(joined) == tallies(watched[0])
    assert [each["start_s"] for each in joined["rounds"]] == pytest.approx(
        [each["start_s"] for each in watched[0]["rounds"]], abs=0.2
    )


def test_a_box_outside_the_picture_is_refused():
    assert result(MATCH, "--box", "5000,5000,6000,6000")["error"]["code"] == "bad_option"
