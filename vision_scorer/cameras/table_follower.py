"""Move a camera from game to game at one table of a club night."""

from collections.abc import Callable
from contextlib import suppress

from vision_scorer.live.schemas import LiveCommand
from vision_scorer.matches.errors import CameraInUseError, ConflictError, NotFoundError


class TableFollower:
    """Starts a camera on each of the table's matches once, so that a person may pause or move it.

    A match in play that a person moved it to keeps it. `started` is the table's match once the camera has
    been started on it, and `refusal` says why it has not been, if a person can put that right.
    """

    def __init__(self, command: Callable[[LiveCommand], None]) -> None:
        self._command = command
        self.started: str | None = None
        self.refusal: str | None = None
        self._last_started: str | None = None

    def follow(self, wanted: str | None, watched: str | None, again: bool = False) -> None:
        """Move the camera from the match `watched` if the table's, `wanted`, has changed.

        `again` also takes it back from a person.
        """
        self.refusal = None
        if wanted == self.started and not again:
            return
        if self.started not in (None, wanted):  # other people are about to play there
            with suppress(ConflictError):  # it is watching nothing
                self._command(LiveCommand(action="pause", match=self.started))
        self.started = None
        if not wanted:
            return
        take_over = again or watched == self._last_started
        try:  # a refusal is tried again at the next call: the camera may be free, or a last round undone
            self._command(LiveCommand(action="start", match=wanted, take_over=take_over))
            self.started = self._last_started = wanted
        except CameraInUseError as error:
            self.refusal = None if watched and not take_over else error.phone_message
        except (ConflictError, NotFoundError):
            pass
