"""The operations under /v1/live, for a server's camera and for a phone's own. They need no image library."""

from typing import Any, Protocol, cast

from vision_scorer.live.schemas import LiveCommand, LiveStatus, NoCamera
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.operations import Service, operation
from vision_scorer.matches.views import Served

NO_CAMERA = "This scorer has no camera. Score the round from a photo, or type it in."


class Driver(Protocol):
    """What feeds a camera's frames to a session. `status` is a LiveStatus as JSON."""

    @property
    def status(self) -> dict[str, Any]: ...

    def command(self, command: LiveCommand) -> None: ...


class LiveService(Service):
    """The camera behind `driver`, if there is one."""

    def __init__(self, driver: Driver | None) -> None:
        self._driver = driver

    @operation("GET", "/v1/live")
    def live_status(self) -> Served[LiveStatus | NoCamera]:
        """What the camera is doing."""
        return cast(Any, self._driver.status if self._driver else {"state": "off"})

    @operation("POST", "/v1/live")
    def live_command(self, body: LiveCommand) -> Served[LiveStatus]:
        """Start, pause or stop watching, or end or discard the round in play.

        After a pause or a drop-out, `end_round` reads the board afresh, which can take up to 8 seconds.
        `hand_over` is for when others are about to play: it enters the `match`'s round as it stands, and
        pauses. The others but `start` do nothing when given a `match` that is not the one watched.
        """
        if not self._driver:
            raise ConflictError(NO_CAMERA)
        self._driver.command(body)
        return cast(Any, self._driver.status)
