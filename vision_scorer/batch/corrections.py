"""The changes that a person makes in the report, as the file that the next run reads."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vision_scorer.batch.csv_reader import read_small_file
from vision_scorer.errors import BadOptionError
from vision_scorer.rules.round import HOLE_POINTS, MAX_SET_ASIDE
from vision_scorer.rules.sides import MAX_SIDES, MAX_WORD_LENGTH, MIN_SIDES

FORMAT, VERSION = "crokinole-corrections", 1
POINT_STEP = 5  # every disc is worth a multiple of this
_Colour = Annotated[str, Field(pattern=r"^\p{Ll}+[23]?$", max_length=MAX_WORD_LENGTH)]


class Tally(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    colour: _Colour
    total: int = Field(ge=0, le=HOLE_POINTS * MAX_SET_ASIDE, multiple_of=POINT_STEP)
    twenties: int = Field(ge=0, le=MAX_SET_ASIDE)

    @model_validator(mode="after")
    def _includes_its_twenties(self) -> Self:
        if self.total < HOLE_POINTS * self.twenties:
            raise ValueError("a total includes its 20s, so it cannot be less than they are")
        return self


class Correction(BaseModel):
    """It belongs to the round that was in play in `file` at `time_s`, or to a photo's only round."""

    model_config = ConfigDict(strict=True, frozen=True)

    action: Literal["correct", "discard", "add"]
    file: str
    time_s: float | None = Field(default=None, ge=0, le=10**6)
    sides: list[Tally] = Field(default=[], max_length=MAX_SIDES)
    seen: dict[str, int] | None = None  # the scorer's totals then, to show when they have changed since

    @model_validator(mode="after")
    def _has_its_sides(self) -> Self:
        colours = {side.colour for side in self.sides}
        if self.action != "discard" and not MIN_SIDES <= len(colours) == len(self.sides):
            raise ValueError("a round needs at least two sides, of different colours")
        return self


def read_corrections(path: Path) -> list[Correction]:
    """Raises BadOptionError, since results without a person's corrections would be wrong."""
    remedy = "Save it again from the report."
    try:
        document = json.loads(read_small_file(path))
        json.dumps(document, ensure_ascii=False).encode()  # refuses half of a surrogate pair
        is_ours = document["format"] == FORMAT and isinstance(document["corrections"], list)
    except (ValueError, TypeError, KeyError, RecursionError):
        is_ours = False
    if not is_ours:
        raise BadOptionError(f"{path} is not a file of corrections. {remedy}")
    if document.get("version") != VERSION:
        raise BadOptionError(f"{path} is from another version of the scorer. Upgrade the scorer.")
    corrections = []
    for number, item in enumerate(document["corrections"], 1):
        try:
            corrections.append(Correction.model_validate(item))
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f", {step}" for step in first["loc"] if isinstance(step, str))
            raise BadOptionError(f"{path}, correction {number}{where}: {first['msg']}. {remedy}") from None
    return corrections
