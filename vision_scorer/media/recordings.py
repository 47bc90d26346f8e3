"""Read the files into which a camera split one recording as a single video."""

import hashlib
import math
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from vision_scorer.errors import BadOptionError, TooLargeError, UnreadableError
from vision_scorer.images.frames import Frame
from vision_scorer.media.sound import SAMPLE_RATE, TimedSound, has_sound, sound_around
from vision_scorer.media.spans import TimeSpan
from vision_scorer.media.videos import FrameSource, Video, open_video

CUT_GAP_S = 2.0  # the least time left empty after a piece that is cut short: enough to hide a shot
COMPARED_BYTES = 1 << 20  # two files of one size that agree this far from each end are copies


@dataclass(frozen=True)
class Cut:
    """A piece that breaks off early. `time_s` is that of its last frame, in the whole recording."""

    name: str
    time_s: float


class SplitRecording(FrameSource):
    """Video files that follow one another. Times are the first's, and run on from the end of each picture.

    `start_s` is the time of the first frame, and `duration_s` the sum of the lengths that the files state, or
    None. `cuts` lists the pieces that reading has found to break off early, and `cut_short` says if any do.
    """

    def __init__(self, pieces: Sequence[Video]) -> None:
        self._pieces = pieces
        self.name, self.start_s, self.step_s = pieces[0].name, pieces[0].start_s, pieces[0].step_s
        self.cuts: list[Cut] = []
        lengths_s = [piece.duration_s for piece in pieces if piece.duration_s is not None]
        overlaps_s = sum(piece.overlap_s for piece in pieces[1:])
        self.duration_s = sum(lengths_s) - overlaps_s if len(lengths_s) == len(pieces) else None

    @property
    def cut_short(self) -> bool:
        return bool(self.cuts)

    def close(self) -> None:
        for piece in self._pieces:
            piece.close()

    def frames_near(self, time_s: float, least_fps: float | None) -> Generator[Frame, None, None]:
        # A stated length may include sound, or be a guess, so each piece ends where its frames do. Of a piece
        # that is over before `time_s`, that costs only the frames from its last key frame.
        start_s = 0.0
        for piece in self._pieces:
            is_last, last_s = piece is self._pieces[-1], None
            if piece is not self._pieces[0]:
                start_s -= piece.overlap_s
            with _named_errors(piece.name, len(self._pieces)):
                with closing(piece.frames_near(time_s - start_s, least_fps)) as frames:
                    for frame in frames:
                        last_s = frame.time_s
                        frame.time_s += start_s
                        yield frame
                if last_s is None:  # its last key frame is damaged
                    last_s = piece.frame_at(time_s - start_s).time_s
            length_s = _length_s(piece, last_s)
            if piece.cut_short:
                cut = Cut(piece.name, start_s + last_s)
                if (is_last or start_s + length_s > time_s) and cut not in self.cuts:
                    self.cuts.append(cut)
            start_s += length_s

    def has_sound(self) -> bool:
        return any(map(has_sound, self._pieces))

    def frames_around(self, spans: Sequence[TimeSpan]) -> Generator[Frame, None, None]:
        """In order, the frames on show during these spans, and a few on each side of them."""
        for piece, place, own in self._shared_out(spans):
            with closing(piece.frames_around(own)) as frames:
                for frame in frames:
                    frame.time_s += place.start_s
                    yield frame

    def sound_around(self, spans: Sequence[TimeSpan]) -> Generator[TimedSound, None, None]:
        """The sound in these spans, and a little more. A piece's own ends where its picture does."""
        for piece, place, own in self._shared_out(spans):
            with closing(sound_around(piece, own)) as blocks:
                for start_s, samples in blocks:
                    left_s = min(place.end_s - place.start_s - start_s, samples.shape[1] / SAMPLE_RATE)
                    if left_s > 0:
                        yield place.start_s + start_s, samples[:, : round(left_s * SAMPLE_RATE)]

    def _shared_out(self, spans: Sequence[TimeSpan]) -> Iterator[tuple[Video, TimeSpan, list[TimeSpan]]]:
        """Each piece that the spans reach, with its place in the recording and those spans in its times."""
        for piece, place in zip(self._pieces, self._places, strict=True):
            own = [
                TimeSpan(span.start_s - place.start_s, span.end_s - place.start_s)
                for span in spans
                if span.start_s < place.end_s and span.end_s > place.start_s
            ]
            if own:
                yield piece, place, own

    @cached_property
    def _places(self) -> list[TimeSpan]:
        """When each piece starts, and when the next does."""
        starts_s = [0.0]
        for piece, following in pairwise(self._pieces):
            length_s = _length_s(piece, piece.frame_at(math.inf).time_s)
            starts_s.append(starts_s[-1] + length_s - following.overlap_s)
        return list(map(TimeSpan, starts_s, [*starts_s[1:], math.inf]))


def _length_s(piece: Video, last_s: float) -> float:
    """The time that a piece takes up, once it has been read to its last frame at `last_s`."""
    length_s = last_s + piece.step_s
    return max(length_s + CUT_GAP_S, piece.duration_s or 0.0) if piece.cut_short else length_s


def open_recording(paths: Sequence[str | os.PathLike[str]]) -> SplitRecording:
    """Open local video files as one recording, in the order given.

    Raises as `open_video` does, naming the file when there are several, and BadOptionError for no files
    or for one that is given twice.
    """
    if not paths:
        raise BadOptionError("Give at least one video file.")
    pieces: dict[bytes, Video] = {}
    for path in paths:
        with _named_errors(os.fspath(path), len(paths)):
            piece = open_video(path)
        first = pieces.setdefault(_content_digest(path), piece)
        if first is not piece:
            repeat = "is given twice" if first.name == piece.name else f"is the same video as {first.name}"
            raise BadOptionError(f"{piece.name} {repeat}. Give each piece once, in the order of recording.")
    return SplitRecording(list(pieces.values()))


def _content_digest(path: str | os.PathLike[str]) -> bytes:
    """A hash of a file's size and both its ends, which is the same for a link to it or a copy of it."""
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        head = file.read(COMPARED_BYTES)
        file.seek(max(0, size - COMPARED_BYTES))
        return hashlib.blake2b(b"%d %b%b" % (size, head, file.read())).digest()


@contextmanager
def _named_errors(name: str, piece_count: int) -> Iterator[None]:
    try:
        yield
    except (UnreadableError, TooLargeError) as error:
        if piece_count == 1:
            raise
        raise type(error)(f"{name}: {error.message}") from None
