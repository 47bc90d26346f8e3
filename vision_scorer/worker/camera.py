"""Drive a live session from the frames that the app's page sends."""

from collections import deque
from typing import Any

from vision_scorer.images.frames import Frame
from vision_scorer.live.schemas import LiveCommand
from vision_scorer.live.session import Publish, Session
from vision_scorer.matches.pictures import CropEncoder
from vision_scorer.matches.store import MatchStore

RECENT_FRAMES = 5  # enough for a new watcher to find a still board and measure it


class PageCamera:
    """A `Session` with no thread. `status` is its LiveStatus as JSON, published at each change."""

    def __init__(self, store: MatchStore, encode_crop: CropEncoder, publish: Publish) -> None:
        self.session, self._publish = Session(store, encode_crop, publish, "camera"), publish
        self._recent: deque[Frame] = deque(maxlen=RECENT_FRAMES)
        self._status = self.session.status("reconnecting")
        self.status: dict[str, Any] = self._status.model_dump(mode="json")

    def feed(self, frame: Frame | None) -> None:
        """Take the next frame, or None when they have stopped coming."""
        if frame is None:
            self._recent.clear()
            self.session.has_gap = True
        else:
            self._recent.append(frame)
            try:
                self.session.feed(frame)
            except Exception as error:  # a scoreboard that has stopped counting must say so
                self.session.stop(error)
        self.publish_status()

    def command(self, command: LiveCommand) -> None:
        """Have the session do this, and raise as it does."""
        self.session.command(command, self._recent)
        self.publish_status()

    def publish_status(self) -> None:
        """Publish the status, if it has changed."""
        if (status := self.session.status("live" if self._recent else "reconnecting")) != self._status:
            self._status, self.status = status, status.model_dump(mode="json")
            self._publish("live", self.status)
