"""The forms and commands that only HTTP takes, and the photo routes' answers and failures for OpenAPI."""

from dataclasses import dataclass
from typing import Any

from fastapi import UploadFile
from pydantic import BaseModel, Field, model_validator
from typing_extensions import TypedDict

from vision_scorer.inputs.options import HELP
from vision_scorer.matches.edits import Body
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


@dataclass(frozen=True)
class ScoreBody(Score):
    """A scored photo, with its overlay when that was asked for."""

    overlay_jpeg_base64: str | None = None


class Problem(BaseModel):
    code: str
    message: str = Field(description="What went wrong, and what to do.")


class Failure(BaseModel):
    """The answer to any request that fails."""

    source: str | None = Field(description="The upload's file name, if the request got that far.")
    error: Problem


def _failures(descriptions: dict[int | str, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": text} for status, text in descriptions.items()}


FAILURES = _failures(
    {400: "A field is missing or wrong.", "4XX": "The request is refused.", 503: "Busy: see Retry-After."}
)
PHOTO_FAILURES = FAILURES | _failures({413: "The photo is too large.", 422: "The photo cannot be scored."})
