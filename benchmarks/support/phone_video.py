"""Encode frames as a phone's page or a network camera does, for measurements and tests."""

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby

import av
from av.video.frame import PictureType

from vision_scorer.images.frames import Frame

PIECE_S = 0.25
PIECES_PER_KEY_FRAME = 8
TICKS_PER_S = 1000
FILE_HEADER = struct.Struct("<4sHH4sHHII8x")  # of an IVF file
BT601 = 6  # the colour matrix to which PyAV converts
_ENCODERS = {
    "libx264": (b"H264", {"preset": "superfast", "tune": "zerolatency", "profile": "baseline"}),
    "libvpx": (b"VP80", {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"}),
}


def encoded_frames(
    frames: Iterable[Frame], encoder: str, bits_per_s: int, fps: int
) -> Iterator[tuple[float, bytes]]:
    """Each frame's time and bytes. A key frame comes at the start of every few pieces."""
    frames = iter(frames)
    first, key_number = next(frames), -1
    context = av.CodecContext.create(encoder, "w")
    assert isinstance(context, av.VideoCodecContext)
    (context.width, context.height), context.pix_fmt, context.colorspace = first.size, "yuv420p", BT601
    context.time_base, context.framerate = Fraction(1, TICKS_PER_S), Fraction(fps)
    context.bit_rate, context.options, context.thread_count = bits_per_s, _ENCODERS[encoder][1], 1
    for frame in chain([first], frames):
        picture = av.VideoFrame.from_ndarray(frame.rgb(), "rgb24").reformat(format="yuv420p")
        picture.pts = round(frame.time_s * TICKS_PER_S)
        number = int((frame.time_s - first.time_s) / PIECE_S) // PIECES_PER_KEY_FRAME
        picture.pict_type, key_number = PictureType.I if number > key_number else PictureType.NONE, number
        yield from ((frame.time_s, bytes(packet)) for packet in context.encode(picture))


def pieces_of(
    frames: Iterable[Frame], encoder: str = "libx264", bits_per_s: int = 2_000_000, fps: int = 15
) -> Iterator[tuple[float, bytes]]:
    """Each piece as an IVF file, with the time of its last frame."""
    frames = iter(frames)
    first = next(frames)
    header = FILE_HEADER.pack(b"DKIF", 0, 32, _ENCODERS[encoder][0], *first.size, TICKS_PER_S, 1)
    encoded = encoded_frames(chain([first], frames), encoder, bits_per_s, fps)
    for _, group in groupby(encoded, lambda each: int((each[0] - first.time_s) / PIECE_S)):
        own = list(group)
        parts = (struct.pack("<IQ", len(data), round(time_s * TICKS_PER_S)) + data for time_s, data in own)
        yield own[-1][0], header + b"".join(parts)
