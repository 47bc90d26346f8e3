"""A long video made of short ones, without encoding anything again."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av


def join_videos(films: Iterable[Path], path: Path) -> None:
    """Write the films' pictures end to end, in the container that `path` names. They must be coded alike."""
    with av.open(str(path), "w") as joined:
        start_s = Fraction(0)
        for film in films:
            with av.open(str(film)) as source:
                own = source.streams.video[0]
                assert own.time_base and own.duration, f"{film} states no length"
                stream = joined.streams.video[0] if start_s else joined.add_stream_from_template(own)
                shift = round(start_s / own.time_base)
                for packet in source.demux(own):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        joined.mux(packet)
                start_s += own.duration * own.time_base
