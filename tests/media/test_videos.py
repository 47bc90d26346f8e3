"""What cameras write becomes upright frames in true colours, with true times."""

import wave
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from unittest.mock import create_autospec

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support.fake_videos import (
    QUARTERS,
    SIZE,
    noisy_card,
    number_of,
    numbered_picture,
    quarters_of,
    write_video,
)
from vision_scorer.errors import BadOptionError, TooLargeError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media import videos
from vision_scorer.media.decoding import Decoder
from vision_scorer.media.frames import FrameFactory
from vision_scorer.media.timing import FrameClock
from vision_scorer.media.videos import open_video

B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=16:scenecut=0"}
FAST_START = {"movflags": "faststart"}
SRGB_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def read(path, *window, **options):
    with open_video(path) as video:
        frames = list(video.frames(*window, **options))
    return frames, video


def times(frames):
    return [frame.time_s for frame in frames]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {}),
        ("709.mp4", "libx264", {"matrix": "ITU709"}),
        ("full.mp4", "libx264", {"matrix": "ITU709", "full_range": True}),
        ("422.mov", "libx264", {"pixel_format": "yuv422p10le"}),
        ("10-bit.mov", "libx265", {"pixel_format": "yuv420p10le"}),
        ("a.mpg", "mpeg2video", {}),
        ("a.ts", "mpeg2video", {}),
        ("a.m2ts", "libx264", {}),
        ("a.webm", "libvpx-vp9", {}),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mjpeg", {"pixel_format": "yuvj422p", "full_range": True}),
        ("b-frames.avi", "libx264", {}),
        ("no-timestamps.h264", "libx264", {}),
        ("rgb.mkv", "ffv1", {"pixel_format": "bgr0", "full_range": True}),
        ("odd: [name] %d?.mp4", "libx264", {}),
    ],
)
def test_each_codec_gives_every_frame_in_true_colours(tmp_path, name, codec, options):
    path = write_video(tmp_path / name, codec, **options)
    frames, video = read(path)
    assert [number_of(frame) for frame in frames] == list(range(30))
    assert times(frames) == pytest.approx(np.arange(30) / 25, abs=1e-3)
    assert np.abs(quarters_of(frames[0].rgb()) - QUARTERS).max() <= 5
    y, u, v = frames[0].planes()
    assert y.shape == SIZE[::-1] and u.shape == v.shape
    assert frames[0].depth_bits == (10 if "10" in options.get("pixel_format", "") else 8)
    assert quarters_of(y)[1, 1] / 2 ** frames[0].depth_bits == pytest.approx(0.73, abs=0.04)
    assert not video.cut_short
    assert [number_of(frame) for frame in read(path, 0.8, 0.9)[0]] == [20, 21, 22]


@pytest.mark.parametrize("transfer", ["HLG", "PQ"])
def test_hdr_comes_out_as_the_same_scene_in_ordinary_video(tmp_path, transfer):
    nits = 203 * (((numbered_picture() / 255 + 0.055) / 1.055) ** 2.4) @ SRGB_TO_BT2020.T
    if transfer == "PQ":
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-6)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)

    def tag(stream):
        stream.codec_context.color_primaries = 9
        stream.codec_context.color_trc = 16 if transfer == "PQ" else 18

    path = write_video(
        tmp_path / "hdr.mov",
        "libx265",
        pictures=lambda _: (signal * 65535).astype(np.uint16),
        pixel_format="yuv420p10le",
        matrix="BT2020",
        prepare=tag,
    )
    assert np.abs(quarters_of(read(path)[0][0].rgb()) - QUARTERS).max() <= 12


def test_threads_that_share_an_hdr_frame_all_get_its_true_colours():
    def hdr_frame():
        decoded = av.VideoFrame.from_ndarray(numbered_picture(0, (1920, 1080)), "rgb24").reformat(
            format="yuv420p10le"
        )
        decoded.color_primaries, decoded.color_trc = 9, 18
        return FrameFactory(None)(decoded, 0.0)

    alone = hdr_frame().rgb()
    with ThreadPoolExecutor(2) as threads:
        for _ in range(3):
            first, second = threads.map(lambda frame: frame.rgb(), [hdr_frame()] * 2)
            assert np.array_equal(first, alone) and first is second


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_rotation_mirroring_and_pixel_shape_are_applied(tmp_path, quarter_turns, mirrored):
    def tag(stream):
        stream.set_display_rotation(90 * quarter_turns, hflip=mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    frame = read(write_video(tmp_path / "a.mov", prepare=tag))[0][0]
    shown = np.rot90(QUARTERS, quarter_turns)[:, :: -1 if mirrored else 1]
    assert frame.size == frame.rgb().shape[1::-1] == ((64, 128) if quarter_turns % 2 else (128, 64))
    assert np.abs(quarters_of(frame.rgb()) - shown).max() <= 5

    width, height = frame.size
    edges = frame.upright_to_stored @ [[-0.5, width - 0.5], [-0.5, height - 0.5], [1, 1]]
    assert np.sort(edges[:2]) == pytest.approx(np.array([[-0.5, 95.5], [-0.5, 63.5]]))
    x, y, _ = (frame.upright_to_stored @ [width / 4, height / 4, 1]).astype(int)
    assert numbered_picture()[y, x].tolist() == shown[0, 0].tolist()


def test_interlacing_leaves_no_comb(tmp_path):
    combed = np.full((64, 96, 3), 50, np.uint8)
    combed[::2] = 200

    def tag(stream):
        stream.codec_context.flags |= av.codec.context.Flags.interlaced_dct

    path = write_video(tmp_path / "a.mp4", pictures=lambda _: combed, prepare=tag)
    frame = read(path)[0][5]
    assert np.ptp(frame.planes()[0][20:40, 48]) > 100
    assert np.abs(frame.rgb()[20:40, 48].astype(int) - 125).max() <= 6


def test_planes_are_the_decoders_own_memory(tmp_path):
    frame = read(write_video(tmp_path / "a.mp4"))[0][0]
    assert not any(plane.flags.owndata for plane in frame.planes())
    assert frame.rgb() is frame.rgb()


def test_a_frame_made_from_rgb_has_planes_too():
    frame = Frame.from_rgb(numbered_picture(), 1.5)
    y, u, v = map(quarters_of, frame.planes())
    assert (frame.time_s, frame.size, frame.depth_bits) == (1.5, SIZE, 8)
    assert (y.argmax(), u.argmax(), v.argmax()) == (3, 2, 0)  # the pale, the blue and the red quarters


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_follow_a_variable_rate_from_the_first_frame(tmp_path, name):
    ticks = np.array([*range(15), *range(15, 60, 3), 200])
    path = write_video(tmp_path / name, ticks=(ticks + 250).tolist(), options=B_FRAMES)
    frames, video = read(path)
    assert times(frames) == pytest.approx(ticks / 25, abs=1e-3)
    assert not video.cut_short
    with open_video(path) as video:
        assert [number_of(video.frame_at(time_s)) for time_s in (-1, 0.6, 0.71, 0.72, 7, 99)] == [
            *(0, 15, 15, 16, 29, 30)
        ]


def test_a_transport_streams_clock_may_wrap_round(tmp_path):
    wrap = 2**33 * 25 // 90_000
    frames, _ = read(write_video(tmp_path / "a.ts", ticks=range(wrap - 15, wrap + 15)))
    assert times(frames) == pytest.approx(np.arange(30) / 25, abs=1e-3)


@pytest.mark.parametrize("second_starts", [0, 1_000_000])
def test_joined_recordings_run_on_one_clock(tmp_path, second_starts):
    parts = [write_video(tmp_path / f"{n}.ts", ticks=range(n + 10, n + 74)) for n in (1, second_starts)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames, _ = read(tmp_path / "joined.ts")
    assert times(frames) == pytest.approx(np.arange(128) / 25, abs=0.05)
    later, _ = read(tmp_path / "joined.ts", 4.0)
    assert [(f.time_s, number_of(f)) for f in later] == [(f.time_s, number_of(f)) for f in frames[100:]]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.none() | st.floats(-1e5, 1e5), min_size=2, max_size=20))
def test_times_rise_from_zero_whatever_the_timestamps(stamps_s):
    clock = FrameClock(0.04)
    times_s = [clock.time_s(stamp_s) for stamp_s in stamps_s]
    assert times_s[0] == 0 and (np.diff(times_s) > 0).all()


@pytest.mark.parametrize(("least_fps", "frame_count"), [(12, 17), (13, 33)])
def test_frames_go_undecoded_only_while_the_rate_holds(tmp_path, least_fps, frame_count):
    path = write_video(tmp_path / "a.mp4", ticks=range(33), options={"x264-params": "b-adapt=0:scenecut=0"})
    frames, _ = read(path, least_fps=least_fps)
    assert len(frames) == frame_count
    assert np.diff(times(frames)).max() <= 1 / least_fps
    assert [number_of(frame) for frame in frames] == [round(25 * time_s) % 32 for time_s in times(frames)]


@pytest.mark.parametrize(
    ("name", "muxing"),
    [
        ("a.mp4", FAST_START),
        ("fragments.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", None),
        ("a.ts", None),
        ("a.avi", None),
    ],
)
def test_a_cut_off_file_gives_what_came_before_and_says_so(tmp_path, name, muxing):
    path = write_video(
        tmp_path / name, ticks=range(100), pictures=noisy_card, options=B_FRAMES, container_options=muxing
    )
    assert not read(path)[1].cut_short
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    frames, video = read(path)
    assert video.cut_short and 30 < len(frames) < 70
    assert [number_of(frame) for frame in frames[:30]] == list(range(30))
    with open_video(path) as video:
        assert video.frame_at(3.9).time_s == frames[-1].time_s


def test_the_half_frame_at_a_cut_never_reaches_the_decoder(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.avi", pictures=noisy_card, options=B_FRAMES)
    with av.open(str(path)) as file:
        last = list(file.demux())[20]
    path.write_bytes(path.read_bytes()[: last.pos + last.size // 2])
    decode = create_autospec(Decoder.decode, side_effect=Decoder.decode)
    monkeypatch.setattr(Decoder, "decode", decode)
    frames, video = read(path)
    assert video.cut_short and len(frames) == 20
    assert not any(call.args[1].is_corrupt for call in decode.call_args_list)


def test_an_avi_that_ends_just_after_a_key_frame_has_true_times_at_its_end(tmp_path):
    with open_video(write_video(tmp_path / "a.avi", ticks=range(33), options=B_FRAMES)) as video:
        last = video.frame_at(60)
    assert (last.time_s, number_of(last)) == (pytest.approx(32 / 25), 0)


def test_damage_in_the_middle_does_not_stop_the_reading(tmp_path):
    path = write_video(tmp_path / "a.mp4", ticks=range(100), pictures=noisy_card, options=B_FRAMES)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 20_000] = bytes(20_000)
    path.write_bytes(data)
    frames, video = read(path)
    assert len(frames) < 100 and frames[-1].time_s == pytest.approx(3.96) and not video.cut_short


def test_sound_that_outlasts_the_picture_is_no_cut(tmp_path):
    with (
        av.open(str(write_video(tmp_path / "mute.mkv"))) as mute,
        av.open(str(tmp_path / "a.mkv"), "w") as file,
    ):
        picture = file.add_stream_from_template(mute.streams.video[0])
        sound = file.add_stream("pcm_s16le", 8000, layout="mono")
        for packet in mute.demux():
            if packet.size:
                packet.stream = picture
                file.mux(packet)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.int16), "s16", "mono")
        silence.rate, silence.pts = 8000, 0
        file.mux(sound.encode(silence))
    frames, video = read(tmp_path / "a.mkv")
    assert len(frames) == 30 and not video.cut_short


def test_a_start_after_the_end_is_refused(tmp_path):
    with pytest.raises(BadOptionError, match=r"ends at 1\.2 s"):
        read(write_video(tmp_path / "a.mp4"), 60)


def test_an_mp4_that_lost_its_index_says_so(tmp_path):
    path = write_video(tmp_path / "a.mp4", pictures=noisy_card)
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(UnreadableError, match="lost its index"):
        open_video(path)


@pytest.mark.parametrize(
    "name",
    [
        "missing.mp4",
        ".",
        "empty.mp4",
        "notes.txt",
        "notes.mp4",
        "a.jpg",
        "a.png",
        "a.avif",
        "a.wav",
        "one.mp4",
    ],
)
def test_what_is_no_video_is_unreadable(tmp_path, name):
    path = tmp_path / name
    if name.startswith(("empty", "notes")):
        path.write_text("Scores for Tuesday\n" * 500 * name.startswith("notes"))
    elif name == "one.mp4":
        write_video(path, ticks=[0])
    elif name == "a.wav":
        with wave.open(str(path), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(16_000))
    elif name.startswith("a."):
        Image.fromarray(numbered_picture()).save(path)
    with pytest.raises(UnreadableError):
        open_video(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:1.2,\na.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile a.ts\n"),
    ],
)
def test_a_playlist_cannot_open_other_files(tmp_path, name, text):
    write_video(tmp_path / "a.ts")
    (tmp_path / name).write_text(text)
    with av.open(str(tmp_path / name)) as unguarded:
        assert next(unguarded.decode(video=0)).width == SIZE[0]
    with pytest.raises(UnreadableError):
        open_video(tmp_path / name)


def test_a_path_is_never_read_as_a_protocol(tmp_path):
    with pytest.raises(UnreadableError, match="no such file"):
        open_video(f"concat:{write_video(tmp_path / 'a.ts')}")


def test_frames_beyond_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(videos, "MAX_FRAME_PIXELS", SIZE[0] * SIZE[1] - 1)
    with pytest.raises(TooLargeError):
        open_video(write_video(tmp_path / "a.mp4"))
