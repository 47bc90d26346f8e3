"""The camera over one table of a club night, which it follows from game to game."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock

from vision_scorer.live.schemas import LiveCommand
from vision_scorer.live.service import Driver
from vision_scorer.matches.errors import ConflictError, NotFoundError


class TableFollower:
    """Starts `camera` on each of the table's matches once, so that a person may pause or move it.

    A match in play that a person moved it to keeps it.
    `wanted` gives the event that has the camera and the match at its table, or None for either.
    """

    def __init__(self, camera: Driver, wanted: Callable[[], tuple[str, str | None] | None]) -> None:
        self._camera, self._wanted = camera, wanted
        self._started: str | None = None  # the table's match, once the camera has been started on it
        self._last_started: str | None = None
        self._lock = Lock()

    def follow(self, again: bool = False) -> None:
        """Move the camera if the table's match has changed. `again` also takes it back from a person."""
        with self._lock:
            _, wanted = self._wanted() or (None, None)
            if wanted == self._started and not again:
                return
            if self._started not in (None, wanted):  # other people are about to play there
                with suppress(ConflictError):  # it is watching nothing
                    self._camera.command(LiveCommand(action="pause", match=self._started))
            self._started = None
            if wanted:
                take_over = again or self._camera.status["match"] == self._last_started
                # A refusal is tried again at the next call: the camera may be free, or a last round undone.
                with suppress(ConflictError, NotFoundError):
                    self._camera.command(LiveCommand(action="start", match=wanted, take_over=take_over))
                    self._started = self._last_started = wanted
