"""What is served of a server's cameras."""

from typing import Literal

from pydantic import BaseModel, Field

from vision_scorer.live.schemas import LiveStatus, NoCamera

Health = Literal["good", "starting", "no_board", "overloaded", "dropped_out", "stopped", "ended"]


class CameraStatus(LiveStatus):
    """One camera. A `fixed` one keeps its `id` across restarts for as long as its source is the same."""

    id: str
    name: str
    kind: Literal["fixed", "phone"]
    event: str | None = Field(description="With `table`, where it follows a club night's draw.")
    table: int | None
    health: Health = Field(description="`stopped` is a camera that works, and has a `problem`.")


class CameraGone(NoCamera):
    """In the event stream: a camera has left a table, or a phone has stopped being one."""

    id: str
    event: str | None
    table: int | None


class CameraList(BaseModel):
    """The fixed cameras in the order given, and then the phones. `overload` says when there are too many."""

    cameras: list[CameraStatus]
    overload: str | None


class VideoReceipt(BaseModel):
    """With `restart`, the piece could not be used: send piece 0 next. Send at most `fps` frames a second."""

    restart: bool
    fps: float
