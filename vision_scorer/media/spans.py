"""Stretches of a recording, and the packets that must be decoded to show them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import av

MOST_HELD_BYTES = 64_000_000  # a stream may never mark a key frame


class TimeSpan(NamedTuple):
    """A stretch of time. Wherever there are several, they are in order and do not overlap."""

    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


def widened(spans: Iterable[TimeSpan], margin_s: float, shift_s: float) -> list[TimeSpan]:
    """The spans moved by `shift_s`, each with a margin at both ends. Those that then meet are one."""
    merged: list[TimeSpan] = []
    for span in spans:
        start_s = span.start_s + shift_s - margin_s
        if merged and start_s <= merged[-1].end_s:
            start_s = merged.pop().start_s
        merged.append(TimeSpan(start_s, span.end_s + shift_s + margin_s))
    return merged


def packet_runs(packets: Iterable[av.Packet], spans: Sequence[TimeSpan]) -> Iterator[Iterator[av.Packet]]:
    """Unbroken runs of one stream's packets, which cover each span from the last key frame before it.

    The spans are on the packets' own clock. Each run must be read before the next.
    """
    for _, run in groupby(_numbered_packets(packets, deque(spans)), itemgetter(0)):
        yield map(itemgetter(1), run)


def _numbered_packets(packets: Iterable[av.Packet], left: deque[TimeSpan]) -> Iterator[tuple[int, av.Packet]]:
    held: list[av.Packet] = []
    run = held_bytes = 0
    for packet in packets:
        if not left:
            return
        stamps_s = [float(each * packet.time_base) for each in (packet.dts, packet.pts) if each is not None]
        is_early = not stamps_s or max(stamps_s) <= left[0].start_s
        if stamps_s and is_early and packet.is_keyframe and held:
            held, held_bytes, run = [], 0, run + 1
        held.append(packet)
        held_bytes += packet.size
        if not is_early or held_bytes > MOST_HELD_BYTES:
            yield from ((run, each) for each in held)
            held, held_bytes = [], 0
        while left and stamps_s and min(stamps_s) > left[0].end_s:
            left.popleft()
    yield from ((run, each) for each in held)
