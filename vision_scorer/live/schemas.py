"""What a live session takes and publishes. The fields are released: add to them, never rename."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.edits import ID_PATTERN, Body
from vision_scorer.results import Point

State = Literal["setup", "playing", "paused"]
Action = Literal["start", "pause", "end_round", "discard", "stop", "hand_over"]
CameraState = Literal["live", "reconnecting", "ended"]
PlacingCode = Literal["no_board", "cut_off", "too_small", "too_low", "glare"]


class LiveCommand(Body):
    """What the camera is to do."""

    action: Action
    match: str | None = Field(
        default=None, pattern=ID_PATTERN, description="The match to play into, or that is meant."
    )
    round: str | None = Field(
        default=None,
        pattern=ID_PATTERN,
        description="The open round that is meant, so that a retry spares the next.",
    )
    take_over: bool = Field(
        default=False,
        description="For start: take the camera from another match in play, and not be refused.",
    )
    new_match: bool = Field(
        default=False,
        description="For start: play into a match with no names, whose sides are the colours seen.",
    )

    practice: str | None = Field(
        default=None, pattern=ID_PATTERN, description="For start and pause: a practice, in place of a match."
    )

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if self.new_match and (self.match or self.practice or self.action != "start"):
            raise BadOptionError("A new match goes with the action start, and with no other match.")
        if self.practice and (self.match or self.action not in ("start", "pause")):
            raise BadOptionError("A practice goes with the action start or pause, and with no match.")
        if self.action == "hand_over" and not self.match:
            raise BadOptionError("Say which match to hand over.")
        return self


class Resume(LiveCommand):
    """A `start` that a server gives itself after a restart. Nobody has checked what was played meanwhile."""


class PlacingAdvice(BaseModel):
    """A fault of the camera's place, and what to do about it."""

    code: PlacingCode
    text: str


class LiveStatus(BaseModel):
    """What the camera is doing. `rings_px` is null with no board in view."""

    state: State
    match: str | None
    practice: str | None
    camera: CameraState
    problem: str | None
    image_size: tuple[int, int] | None
    rings_px: tuple[tuple[Point, ...], ...] | None
    colours: list[str]
    advice: list[str]
    placing: list[PlacingAdvice] = Field(description="Empty when the camera is well placed.")
    to_shoot: int | None = Field(description="The side whose shot it is, once the round has begun.")
    discs_left: list[int] | None = Field(description="Each side's, once the number of discs is known.")
    totals: tuple[int, ...] | None = Field(description="Each side's in the round in play, once it has begun.")
    twenties: tuple[int, ...] | None
    overloaded: bool = Field(description="Fewer frames are being taken, so as not to fall behind.")

    @classmethod
    def without_picture(cls, problem: str) -> Self:
        """The status of a camera that has no session."""
        known = {"state": "setup", "camera": "reconnecting", "problem": problem, "overloaded": False}
        lists: dict[str, list[str]] = {"colours": [], "advice": [], "placing": []}
        return cls.model_validate(dict.fromkeys(cls.model_fields) | known | lists)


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
