"""Encode frames as a phone's page does, for measurements and tests."""

import io
from collections.abc import Iterable, Iterator
from fractions import Fraction

import av

from vision_scorer.images.frames import Frame

PIECE_S = 0.25
TICKS_PER_S = 1000
_ENCODER_OPTIONS = {
    "libx264": {"preset": "ultrafast", "tune": "zerolatency"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"},
}


def pieces_of(
    frames: Iterable[Frame], encoder: str = "libx264", bits_per_s: int = 2_000_000
) -> Iterator[tuple[float, bytes]]:
    """Each piece as an IVF file, with the time of its last frame. Only the first is sure of a key frame."""
    context, packets, sent_s = None, list[av.Packet](), None
    for frame in frames:
        if context is None:
            context = av.CodecContext.create(encoder, "w")
            assert isinstance(context, av.VideoCodecContext)
            (context.width, context.height), context.pix_fmt = frame.size, "yuv420p"
            context.time_base, context.framerate = Fraction(1, TICKS_PER_S), Fraction(15)
            context.bit_rate, context.options = bits_per_s, _ENCODER_OPTIONS[encoder]
            context.thread_count, context.colorspace = 1, 6  # BT.601, to which PyAV converts
        picture = av.VideoFrame.from_ndarray(frame.rgb(), "rgb24")
        picture.pts = round(frame.time_s * TICKS_PER_S)
        packets += context.encode(picture)
        sent_s = frame.time_s if sent_s is None else sent_s
        if packets and frame.time_s - sent_s >= PIECE_S:
            yield frame.time_s, _ivf(packets, context.codec.canonical_name, frame.size)
            packets, sent_s = [], frame.time_s


def _ivf(packets: list[av.Packet], codec: str, size: tuple[int, int]) -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", format="ivf") as container:
        stream = container.add_mux_stream("vp8", width=size[0], height=size[1])
        stream.time_base = Fraction(1, TICKS_PER_S)
        for packet in packets:
            packet.stream = stream
            container.mux(packet)
    # FFmpeg reads H.264 in IVF, and will not write it.
    return file.getvalue().replace(b"VP80", b"H264", codec == "h264")
