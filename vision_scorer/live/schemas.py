"""What a live session publishes. The fields are released: add to them, never rename."""

from typing import Literal

from pydantic import BaseModel

from vision_scorer.results import Point

State = Literal["setup", "playing", "paused"]
Action = Literal["start", "pause", "end_round", "discard"]
CameraState = Literal["live", "reconnecting", "ended"]


class LiveStatus(BaseModel):
    """What the camera is doing. `rings_px` is null with no board in view."""

    state: State
    match: str | None
    camera: CameraState
    problem: str | None
    image_size: tuple[int, int] | None
    rings_px: tuple[tuple[Point, ...], ...] | None
    colours: list[str]
    advice: list[str]


class NoCamera(BaseModel):
    """The status of a server that has no camera."""

    state: Literal["off"]


class SunkEvent(BaseModel):
    """A 20 that has dropped. `player` is a colour, and `side` is null when it is no side's."""

    match: str
    side: int | None
    time_s: float
    player: str


class ShotEvent(SunkEvent):
    """A shot that has settled. `valid` is null when the view cannot tell."""

    valid: bool | None
