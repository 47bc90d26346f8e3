"""Drive a live session from a camera. One thread owns both, and runs commands between frames."""

import os
import queue
import re
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from vision_scorer.calibration.hints import Hint
from vision_scorer.cameras.schemas import VideoReceipt
from vision_scorer.club.event import id_from
from vision_scorer.errors import UnreadableError
from vision_scorer.live.schemas import LiveCommand, LiveStatus
from vision_scorer.live.session import Publish, Session
from vision_scorer.matches.errors import ConflictError, NotFoundError
from vision_scorer.matches.pictures import JPEG_QUALITY
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.cameras import Feed, open_feed
from vision_scorer.media.encoding import encode_crop, encode_reduced_jpeg
from vision_scorer.media.phone_video import PhoneFeed, Piece
from vision_scorer.scoring.profile import Profile

POLL_S = 0.1  # how long a command waits when no frames are coming
COMMAND_TIMEOUT_S = 30.0  # far longer than reading a frame or opening a camera takes
PAUSE_AFTER_FAILURE_S = 1.0  # so that a failure on every frame does not flood the log
FRAME_WAIT_S = 2.0  # End round after a gap waits this long for each frame
REREAD_S = 1.0  # how soon the status follows a person's change to the match
KEY_DIGITS = 8  # hexadecimal: enough to tell a club's cameras apart, and too few to tell a password by
NOT_ANSWERING = "The camera is not answering. Check it, and try again."
_NO_PICTURE = "No picture is coming. Check that the camera is on and connected."
_USER_AND_PASSWORD = re.compile(r"(?<=://).*@", re.S)


@dataclass(frozen=True)
class CameraSource:
    """Where a camera's frames come from: an `address` for `open_feed`, or with none, a phone.

    `key` is the same at each start, and shows nothing of the address. So is `device`, which a video lacks:
    that may be played into any number of matches.
    """

    address: str | None = field(repr=False)
    key: str
    device: str | None = None
    profile: Profile | None = None
    hint: Hint | None = None

    @classmethod
    def of_address(cls, address: str, profile: Profile | None = None, hint: Hint | None = None) -> Self:
        is_video = os.path.isfile(address)
        place = os.path.realpath(address) if is_video else _USER_AND_PASSWORD.sub("", address)
        key = _key(place, hint and hint.box_px)
        return cls(address, key, None if is_video else key, profile, hint)

    @classmethod
    def of_phone(cls, event_id: str, table: int) -> Self:
        return cls(None, f"phone-{_key(event_id, table)}")


def _key(*parts: object) -> str:
    return id_from(*parts)[:KEY_DIGITS]


class CameraDriver:
    """Feeds `source` to a `Session`. `status` is its LiveStatus as JSON, published first and at each change.

    Raises UnreadableError when `source` gives no picture. A video file plays from its start for each match.
    One thread calls `step` over and over, and others may call the rest.
    """

    def __init__(self, source: CameraSource, store: MatchStore, publish: Publish) -> None:
        self._source, self._publish = source, publish
        self._feed = feed = self._open_feed()
        self._feed_has_ended = False
        self._read_match_s = 0.0
        self._session = Session(
            store,
            encode_crop,
            publish,
            feed.name,
            is_recording=feed.is_recording,
            profile=source.profile,
            hint=source.hint,
        )
        self._status: LiveStatus | None = None
        self._publish_status()
        self._commands: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()

    def command(self, command: LiveCommand) -> None:
        """Have the session do this at the next step, wait for it, and raise as it does."""
        frames = iter(lambda: self._feed.read(FRAME_WAIT_S), None)
        done: Future[None] = Future()
        self._commands.put((partial(self._session.command, command, frames, self._rewind), done))
        try:
            done.result(COMMAND_TIMEOUT_S)
        except TimeoutError:
            done.cancel()
            raise ConflictError(NOT_ANSWERING) from None

    def preview_jpeg(self, size_px: int) -> bytes:
        """The newest frame, reduced. Raises NotFoundError before the first."""
        if (frame := self._session.frame) is None:
            raise NotFoundError("The camera has sent no picture yet.")
        return encode_reduced_jpeg(frame.rgb(), size_px, JPEG_QUALITY)

    def add_video(self, piece: Piece) -> VideoReceipt:
        """Take a piece of a phone's video."""
        assert isinstance(self._feed, PhoneFeed)
        return VideoReceipt(restart=not self._feed.add(piece), fps=self._feed.rate.fps)

    def step(self) -> None:
        """Run the commands that are waiting, and take the next frame if one comes soon."""
        while not self._commands.empty():
            self._run_command(*self._commands.get())
        try:
            self._read_frame()
        except Exception as error:  # a scoreboard that has stopped counting must say so
            self._session.stop(error)
            time.sleep(PAUSE_AFTER_FAILURE_S)
        self._publish_status()

    def _run_command(self, command: Callable[[], None], done: Future[None]) -> None:
        if done.set_running_or_notify_cancel():
            try:
                command()
                self._publish_status()
                done.set_result(None)
            except Exception as error:  # handed to whoever asked
                done.set_exception(error)

    def _read_frame(self) -> None:
        if time.monotonic() - self._read_match_s > REREAD_S:
            self._read_match_s = time.monotonic()
            self._session.read_match()
        if frame := self._feed.read(POLL_S):
            self._session.feed(frame)
        elif self._feed.state == "ended":
            if not self._feed_has_ended:
                self._feed_has_ended = True
                self._session.finish()
            time.sleep(POLL_S)
        elif self._feed.state == "reconnecting":
            self._session.has_gap = True

    def _open_feed(self) -> Feed | PhoneFeed:
        return PhoneFeed() if self._source.address is None else open_feed(self._source.address)

    def _rewind(self) -> None:
        """Open a video file again, or a camera that has ended."""
        if self._feed.is_recording or self._feed.state == "ended":
            self._feed.close()
            try:
                self._feed, self._feed_has_ended = self._open_feed(), False
            except UnreadableError as error:
                raise UnreadableError(error.message, _NO_PICTURE) from None

    def _publish_status(self) -> None:
        camera = self._feed.state
        problem = (self._feed.problem or _NO_PICTURE) if camera == "reconnecting" else None
        if (status := self._session.status(camera, problem, self._feed.rate.is_lowered)) != self._status:
            self._status, self.status = status, status.model_dump(mode="json")
            self._publish("live", self.status)
