"""The JSON objects that a live table publishes. Their fields are released: add to them, never rename."""

from collections.abc import Sequence
from typing import Literal

from typing_extensions import TypedDict  # before Python 3.12, pydantic cannot describe typing's

from vision_scorer.results import Point

State = Literal["setup", "playing", "paused"]
Action = Literal["start", "pause", "end_round", "discard"]


class LiveStatusJson(TypedDict):
    """What the camera is doing. `rings_px` is null with no board in view."""

    state: State
    match: str | None
    camera: Literal["live", "reconnecting", "ended"]
    problem: str | None
    image_size: tuple[int, int] | None
    rings_px: Sequence[Sequence[Point]] | None
    colours: list[str]
    advice: list[str]


class NoCameraJson(TypedDict):
    """The status of a server that has no camera."""

    state: Literal["off"]


class SunkJson(TypedDict):
    """A 20 that has dropped. `player` is a colour, and `side` is null when it is no side's."""

    match: str
    side: int | None
    time_s: float
    player: str


class ShotJson(SunkJson):
    """A shot that has settled. `valid` is null when the view cannot tell."""

    valid: bool | None
