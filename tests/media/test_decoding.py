"""Damage to a file or a stream leaves a gap in the frames, and smears none."""

import av
import cv2
import numpy as np
import pytest

from tests.support.fake_videos import write_video
from tests.support.stream_server import NetworkCamera
from vision_scorer.media import cameras
from vision_scorer.media.decoding import Decoder
from vision_scorer.media.videos import open_video

FRAME_COUNT, RATE, TRANSPORT_PACKET_BYTES = 48, 25, 188
# After an error, FFmpeg's H.264 decoder carries leftover coefficients into one block of a later frame.
BLOCK_PIXELS = 16 * 16
TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 255, (80, 100, 3), np.uint8), (400, 320))
X264 = "keyint=12:scenecut=0:b-adapt=0:cabac=0"
CODECS = {
    "h264": ("libx264", {"x264-params": f"{X264}:bframes=0"}),
    "h264 with B-frames": ("libx264", {"x264-params": f"{X264}:bframes=2:open-gop=1"}),
    "hevc": (
        "libx265",
        {"x265-params": "log-level=none:pools=none:keyint=12:scenecut=0:bframes=2:b-adapt=0"},
    ),
    "mpeg2": ("mpeg2video", {"g": "12", "bf": "2", "sc_threshold": "1000000000"}),
    "mpeg4": ("mpeg4", {"g": "12"}),
}


def panning(number):
    rgb = TEXTURE[number : number + 96, 2 * number : 2 * number + 128].copy()
    return cv2.circle(rgb, (number * 37 % 128, 48), 16, (255, 0, 0), -1)


def write_clip(path, codec, options=None, count=FRAME_COUNT, **more):
    return write_video(path, codec, ticks=range(count), pictures=panning, options=options, **more)


def pictures_of(path):
    """The y plane of each frame that is given, by its number, and whether the file is cut short."""
    with open_video(path) as video:
        return {round(frame.time_s * RATE): frame.planes()[0] for frame in video.frames()}, video.cut_short


def damage(path, packet_number, kind):
    """Lose a transport packet from the middle of a frame, or overwrite part of the frame."""
    with av.open(str(path)) as file:
        packet = list(file.demux())[packet_number]
    content = bytearray(path.read_bytes())
    at = packet.pos + packet.size // 2 // TRANSPORT_PACKET_BYTES * TRANSPORT_PACKET_BYTES
    if kind == "lost":
        del content[at : at + TRANSPORT_PACKET_BYTES]
    else:
        content[at + 20 : at + 180] = bytes(160)
    path.write_bytes(content)


def is_same(picture, other):
    return np.count_nonzero(cv2.absdiff(picture, other) > 2) <= BLOCK_PIXELS


def smeared(given, clean):
    return [number for number, picture in given.items() if not is_same(picture, clean[number])]


@pytest.mark.parametrize(
    ("codec", "kind"),
    [*((codec, "lost") for codec in CODECS), ("h264", "zeros"), ("mpeg2", "zeros"), ("mpeg4", "zeros")],
)
def test_frames_that_depend_on_a_damaged_one_are_left_out(tmp_path, codec, kind):
    path = write_clip(tmp_path / "a.ts", *CODECS[codec])
    (clean, _), whole = pictures_of(path), path.read_bytes()
    assert list(clean) == list(range(FRAME_COUNT))
    for packet_number in range(10, 17):  # on both sides of a key frame
        path.write_bytes(whole)
        damage(path, packet_number, kind)
        given, cut_short = pictures_of(path)
        assert smeared(given, clean) == []
        assert set(range(28, FRAME_COUNT)) <= set(given) and not cut_short


def test_a_damaged_jpeg_frame_is_left_out(tmp_path):
    path = write_clip(tmp_path / "a.avi", "mjpeg", count=8, pixel_format="yuvj420p", full_range=True)
    with av.open(str(path)) as file:
        packet = list(file.demux())[4]
    content, at = bytearray(path.read_bytes()), packet.pos + packet.size // 2
    content[at : at + 2] = b"\xff\xd9"  # the picture ends here, as when a USB transfer is cut short
    path.write_bytes(content)
    assert list(pictures_of(path)[0]) == [0, 1, 2, 3, 5, 6, 7]


def test_a_stream_with_intra_refresh_and_no_key_frames_recovers(tmp_path):
    path = write_clip(tmp_path / "a.ts", "libx264", {"x264-params": f"{X264}:bframes=0:intra-refresh=1"}, 72)
    clean, _ = pictures_of(path)
    damage(path, 14, "lost")
    given, _ = pictures_of(path)
    assert smeared(given, clean) == [] and set(range(50, 72)) <= set(given)


def test_damage_that_lasts_to_the_end_of_a_file_is_a_cut(tmp_path):
    path = write_clip(tmp_path / "a.ts", "libx264", {"x264-params": "scenecut=0:bframes=0"})
    damage(path, 20, "lost")
    given, cut_short = pictures_of(path)
    assert cut_short and 10 < len(given) <= 20


def test_a_file_that_begins_between_key_frames_starts_at_the_next(tmp_path):
    path = write_clip(tmp_path / "a.ts", *CODECS["mpeg4"])
    clean, _ = pictures_of(path)
    with av.open(str(path)) as file:
        start = list(file.demux())[5].pos
    path.write_bytes(path.read_bytes()[start:])
    assert smeared(given := {number + 5: each for number, each in pictures_of(path)[0].items()}, clean) == []
    assert min(given) == 12


def test_pieces_whose_packet_counters_restart_lose_only_the_frames_at_the_join(tmp_path):
    pieces = [
        write_video(tmp_path / f"{first}.ts", ticks=range(first, first + 24), options={"bf": "0"})
        for first in (10, 34)
    ]
    path = tmp_path / "joined.ts"
    path.write_bytes(b"".join(piece.read_bytes() for piece in pieces))
    with av.open(str(path)) as file:
        assert any(packet.is_corrupt for packet in file.demux())
    assert {*range(18), *range(24, 48)} <= set(pictures_of(path)[0])


def test_a_packet_of_metadata_alone_costs_no_frames(tmp_path):
    delimiter = b"\0\0\0\x01\x09\xf0"
    with av.open(str(write_clip(tmp_path / "a.ts", *CODECS["h264"]))) as file:
        decoder, frames = Decoder(file.streams.video[0]), []
        for packet in (each for each in file.demux() if each.size):
            frames += [*decoder.decode(packet), *decoder.decode(av.Packet(delimiter))]
        assert len([*frames, *decoder.drain()]) == FRAME_COUNT


@pytest.mark.parametrize("kind", ["lost", "zeros"])
def test_a_damaged_stream_leaves_a_gap_in_a_feeds_times(tmp_path, monkeypatch, kind):
    monkeypatch.delenv("http_proxy", raising=False)
    path = write_clip(tmp_path / "a.mkv" if kind == "zeros" else tmp_path / "a.ts", *CODECS["h264"])
    clean, _ = pictures_of(path)
    damage(path, 15, kind)
    frames, publish = [], cameras.Feed._publish
    monkeypatch.setattr(
        cameras.Feed, "_publish", lambda feed, frame: (frames.append(frame), publish(feed, frame))
    )
    with NetworkCamera(path) as camera, cameras.open_feed(camera.url("file")) as feed:
        while not (frames and is_same(frames[-1].planes()[0], clean[FRAME_COUNT - 1])) and feed.read():
            pass
    numbers = [[n for n, picture in clean.items() if is_same(frame.planes()[0], picture)] for frame in frames]
    assert all(numbers) and [15] not in numbers
    after_gap = numbers.index([24])
    assert kind == "lost" or frames[after_gap].time_s - frames[after_gap - 1].time_s >= 9 / RATE
