"""A film played over and over in real time, as a network camera or as a table's phone."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import av
import httpx

from benchmarks.support.phone_video import (
    FILE_HEADER,
    PIECE_S,
    PIECES_PER_KEY_FRAME,
    TICKS_PER_S,
    encoded_frames,
    pieces_of,
)
from vision_scorer.images.frames import Frame
from vision_scorer.media.videos import open_video

CAMERA_FPS, CAMERA_BITS_PER_S = 30, 3_000_000
PHONE_FPS, PHONE_BITS_PER_S = 15, 2_000_000
LOWER_PHONE_FPS = (8, 4)  # a page can take any rate that it is asked for, but these are encoded beforehand

Timed = list[tuple[float, bytes]]  # frames or pieces, each with the time in the film at which it is sent


@dataclass(frozen=True)
class Loop:
    """Every film starts at `began_s` on the monotonic clock, and again after each `period_s`."""

    began_s: float
    period_s: float
    is_over: threading.Event

    def due_s(self, lap: int, time_s: float) -> float:
        return self.began_s + lap * self.period_s + time_s

    def play(self, timed: Timed) -> Iterator[tuple[int, int, bytes]]:
        """The lap, the index and the bytes of each item, as it falls due."""
        joined_s = time.monotonic()
        for lap in count(math.floor((joined_s - self.began_s) / self.period_s)):
            for index, (time_s, content) in enumerate(timed):
                if (due_s := self.due_s(lap, time_s)) >= joined_s:
                    if self.is_over.wait(due_s - time.monotonic()):
                        return
                    yield lap, index, content


def camera_frames(film: Path, period_s: float) -> Timed:
    return list(encoded_frames(_frames(film, period_s, CAMERA_FPS), "libx264", CAMERA_BITS_PER_S, CAMERA_FPS))


def phone_pieces(film: Path, period_s: float) -> dict[int, Timed]:
    """By frame rate. Each rate has the same number of pieces, with its key frames in the same ones."""
    return {
        fps: list(pieces_of(_frames(film, period_s, fps), "libx264", PHONE_BITS_PER_S, PHONE_FPS))
        for fps in (PHONE_FPS, *LOWER_PHONE_FPS)
    }


def _frames(film: Path, period_s: float, fps: int) -> Iterator[Frame]:
    """The film, filled out to `period_s` with its first frame."""
    with open_video(film) as video:
        first, number = video.frame_at(0).rgb(), 0
        for frame in video.frames():
            if round(frame.time_s * fps, 2) >= number:
                yield frame
                number += 1
    yield from (Frame.from_rgb(first, each / fps) for each in range(number, int(period_s * fps)))


@contextmanager
def network_camera(frames: Timed, loop: Loop) -> Iterator[str]:
    """Yields the address, on loopback, of a transport stream of these frames."""

    class Stream(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: video/mp2t\r\n\r\n")
            options = {"flush_packets": "1", "omit_video_pes_length": "0"}
            with (
                suppress(OSError, av.FFmpegError),  # the scorer has gone
                av.open(self.wfile, "w", "mpegts", container_options=options) as output,
            ):
                stream = output.add_mux_stream("h264")
                for lap, index, content in loop.play(frames):
                    packet = av.Packet(content)
                    packet.stream, packet.time_base = stream, Fraction(1, TICKS_PER_S)
                    packet.pts = packet.dts = round(
                        ((lap + 1) * loop.period_s + frames[index][0]) * TICKS_PER_S
                    )
                    output.mux(packet)

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def send_as_phone(pieces: dict[int, Timed], loop: Loop, phone: httpx.Client, table_path: str) -> None:
    """Send until the loop is over. It starts again, or changes its rate, at the next key frame.

    As on the page, all that fell due while a request was slow goes in the next one.
    """
    number: int | None = None
    fps, asked_fps, unsent = PHONE_FPS, PHONE_FPS, b""
    for lap, index, _ in loop.play(pieces[PHONE_FPS]):
        if index % PIECES_PER_KEY_FRAME == 0:
            fps = max((each for each in pieces if each <= asked_fps), default=min(pieces))
            if index == 0 or number is None:
                number, unsent = 0, b""
        time_s, content = pieces[PHONE_FPS][index][0], pieces[fps][index][1]
        unsent += content[FILE_HEADER.size :] if unsent else content
        if number is not None and time.monotonic() < loop.due_s(lap, time_s) + PIECE_S:
            answer = phone.post(f"{table_path}/camera/video?sender=a&piece={number}", content=unsent)
            receipt = answer.json() if answer.is_success else {"restart": True, "fps": fps}
            number, asked_fps, unsent = None if receipt["restart"] else number + 1, receipt["fps"], b""
