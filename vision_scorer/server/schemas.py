"""The forms and commands that only HTTP takes, and the photo routes' answers and failures for OpenAPI."""

from dataclasses import dataclass
from typing import Any

from fastapi import UploadFile
from pydantic import BaseModel, Field, model_validator
from typing_extensions import TypedDict

from vision_scorer.inputs.options import HELP
from vision_scorer.live.schemas import Action
from vision_scorer.matches.edits import ID_PATTERN, Body
from vision_scorer.results import Score

OVERLAY_FIELD = "overlay_jpeg_base64"


class PhotoForm(Body):
    """A form with a photo. A blank field counts as not given."""

    image: UploadFile = Field(description="The photo: JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP.")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value != "" or name not in cls.model_fields}


class CalibrateForm(PhotoForm):
    """A photo, and what is known about its board. Values are spelled as on the command line."""

    board: str | None = Field(None, description=HELP["board"], examples=["tournament"])
    sides: int | None = Field(None, description=HELP["sides"], examples=[2])
    box: str | None = Field(None, description=HELP["box"], examples=["200,150,1800,1400"])
    point: list[str] = Field([], description=HELP["point"], examples=[["outer:412,630"]])
    overlay: bool = Field(False, description=f"Also return a picture of the result, in `{OVERLAY_FIELD}`.")


class ScoreForm(CalibrateForm):
    """A photo at round end, and what it cannot show."""

    twenties: list[str] = Field([], description=HELP["twenties"], examples=[["red=2"]])
    player: list[str] = Field([], description=HELP["player"], examples=[["red=Ada"]])
    line_rule: str = Field("base", description=HELP["line_rule"], examples=["base", "outline"])
    profile: UploadFile | str | None = Field(
        None, description="A saved table from /v1/calibrate: the file, or its JSON text. Never a path."
    )


class PreviewJson(TypedDict):
    """`size` is the upright photo's full width and height. The copy is at most 2400 pixels a side."""

    size: list[int]
    jpeg_base64: str


class LiveCommand(Body):
    """What the camera is to do."""

    action: Action
    match: str | None = Field(
        None, pattern=ID_PATTERN, description="The match to play into, or that is meant."
    )
    round: str | None = Field(
        None, pattern=ID_PATTERN, description="The open round that is meant, so that a retry spares the next."
    )
    take_over: bool = Field(
        False, description="For start: take the camera from another match in play, and not be refused."
    )


@dataclass(frozen=True)
class ScoreBody(Score):
    """A scored photo, with its overlay when that was asked for."""

    overlay_jpeg_base64: str | None = None


class Problem(BaseModel):
    code: str
    message: str = Field(description="What went wrong, and what to do.")


class Failure(BaseModel):
    source: str | None = Field(description="The upload's file name, if the request got that far.")
    error: Problem


def _failure(description: str, code: str, message: str) -> dict[str, Any]:
    example = {"source": "round.jpg", "error": {"code": code, "message": message}}
    return {
        "model": Failure,
        "description": description,
        "content": {"application/json": {"example": example}},
    }


FAILURES: dict[int | str, dict[str, Any]] = {
    400: _failure("A field is missing or wrong.", "bad_option", "'red' is given twice. Give each side once."),
    "4XX": _failure("The request is refused.", "not_found", "There is no such match."),
}
PHOTO_FAILURES: dict[int | str, dict[str, Any]] = {
    **FAILURES,
    503: _failure("The queue is full. See Retry-After.", "busy", "The scorer is busy. Try again shortly."),
    413: _failure("The photo is too large.", "too_large", "The file is over 100 MB."),
    422: _failure(
        "The photo cannot be scored.", "unreadable", "The file is empty. Copy or send the photo again."
    ),
}

SCORE_EXAMPLE = {
    "source": "round.jpg",
    "image_size": [4032, 3024],
    "players": [
        {"colour": "black", "name": "black", "set_aside": 0, "twenties": 0, "total": 10},
        {"colour": "red", "name": "Ada", "set_aside": 2, "twenties": 2, "total": 40},
    ],
    "winner": "red",
    "differential": 30,
    "discs": [
        {
            "id": 0,
            "player": "black",
            "value": 10,
            "xy_px": [2262.4, 1763.7],
            "xy_mm": [61.0, 62.3],
            "margin_mm": -0.6,
            "sigma_mm": 0.4,
            "overlap": 0.01,
            "close_call": True,
            "top_px": [128.6, 128.6],
        }
    ],
    "board": {
        "board_to_image": [[4.0, 0.0, 2015.5], [0.0, 4.0, 1511.5], [0.0, 0.0, 1.0]],
        "rings_mm": [101.6, 203.2, 304.8],
        "disc_mm": 31.8,
        "line_rule": "base",
        "line_mm": 1.6,
        "hole_mm": 34.9,
        "tilt_deg": 0.0,
        "preset": "tournament",
        "lens_k": 0.0,
        "rings_px": [[[2421.9, 1511.5]], [[2828.3, 1511.5]], [[3234.7, 1511.5]]],
    },
    "needs_review": True,
    "warnings": [
        {
            "code": "close_call",
            "message": "One black disc is 10 or 15: look at it.",
            "disc": 0,
            "options": [10, 15],
        }
    ],
}
SCORED: dict[str, Any] = {
    "model": ScoreBody,
    "description": "The score. The example shows the first of each ring's 24 points.",
    "content": {"application/json": {"example": SCORE_EXAMPLE}},
}
CALIBRATED: dict[str, Any] = {
    "model": dict[str, Any],
    "description": "The saved table. Keep it whole, and send it as `profile` to /v1/score.",
}
