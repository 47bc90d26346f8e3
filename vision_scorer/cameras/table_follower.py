"""Move a camera from game to game at one table of a club night."""

from collections.abc import Callable
from contextlib import suppress

from vision_scorer.club.camera_tables import TablePlace
from vision_scorer.live.schemas import LiveCommand
from vision_scorer.matches.errors import CameraInUseError, ConflictError, DamagedMatchError, NotFoundError


class TableFollower:
    """Starts a camera on each of the table's matches once, so that a person may pause or move it.

    A match in play that a person moved it to keeps it. `started` is the table's match once the camera has
    been started on it, and `refusal` says why it has not been, if a person can put that right. `left` is
    the table's match that the camera was on before a restart.
    """

    def __init__(self, command: Callable[[LiveCommand], None], left: str | None = None) -> None:
        self._command, self._left = command, left
        self.started: str | None = None
        self.refusal: str | None = None
        self._last_started: str | None = None
        self._table: tuple[str, int] | None = None

    def follow(self, place: TablePlace | None, watched: str | None, again: bool = False) -> None:
        """Move the camera from the match `watched` if the one at its `place` has changed.

        `again` also takes it back from a person. A table's next game ends the round in play. A camera that
        leaves its table leaves that round as it is, for another.
        """
        self.refusal = None
        table, wanted = (place[:2], place.match_id) if place else (None, None)
        has_moved, self._table = bool(self.started) and table != self._table, table
        if (last := self.started or self._left) not in (None, wanted):
            with suppress(ConflictError, NotFoundError, DamagedMatchError):
                self._command(LiveCommand(action="pause" if has_moved else "hand_over", match=last))
        elif wanted == self.started and not again:
            return
        self.started = self._left = None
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
