"""Version 1 of the saved table's JSON, and the values that each field may hold.

The field names here are the stored keys: they never change. A field may be added if it
has a default. The ranges are far wider than any real table, and only refuse a damaged file.
"""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, ValidationInfo, field_validator

from vision_scorer.calibration.board_spelling import standard_spelling
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.sides import MAX_SIDES

MIN_DETERMINANT = 1e-6  # below this, the homography cannot be inverted
MIN_INNER_RING_SHARE = 0.1  # of the outer ring's radius; about a third on real boards
# The least and greatest of each width, as shares of the outer ring's radius, so that any size of board fits.
WIDTH_SHARES = {"line_mm": (0.0005, 0.05), "hole_mm": (0.02, 0.5), "disc_mm": (0.02, 0.5)}

_Pixels = Annotated[StrictFloat, Field(ge=1, le=1e6)]
_Coefficient = Annotated[StrictFloat, Field(ge=-1e7, le=1e7)]
_Row = tuple[_Coefficient, _Coefficient, _Coefficient]
_RadiusMm = Annotated[StrictFloat, Field(ge=5, le=2000)]
_LabChannel = Annotated[StrictFloat, Field(ge=-130, le=130)]
_Lab = tuple[_LabChannel, _LabChannel, _LabChannel]


class SideV1(BaseModel):
    """One side's colour word, and its discs' CIE L*, a*, b*."""

    colour: str
    tone: _Lab


class TableV1(BaseModel):
    """The fields after `format` and `version`. Unknown ones are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)

    image_size: tuple[_Pixels, _Pixels]
    board_to_image: tuple[_Row, _Row, _Row]
    lens_k: StrictFloat = Field(ge=-0.6, le=0.2)
    tilt_deg: StrictFloat = Field(ge=0, le=90)
    preset: str | None = None
    rings_mm: tuple[_RadiusMm, _RadiusMm, _RadiusMm]
    line_mm: StrictFloat
    dark_lines: StrictBool
    inner_line_shows: StrictBool
    hole_mm: StrictFloat
    disc_mm: StrictFloat
    surface_tone: _Lab
    empty_hole_tone: _Lab | None = None
    sides: tuple[SideV1, ...] = Field(max_length=MAX_SIDES)

    @field_validator("board_to_image")
    @classmethod
    def _check_homography(cls, rows: tuple[_Row, ...]) -> tuple[_Row, ...]:
        if abs(np.linalg.det(rows)) <= MIN_DETERMINANT or rows[2][2] <= 0:
            raise ValueError("not a view of a board in front of the camera")
        return rows

    @field_validator("preset")
    @classmethod
    def _check_preset(cls, preset: str | None) -> str | None:
        return None if preset is None else standard_spelling(preset)

    @field_validator("rings_mm")
    @classmethod
    def _check_rings(cls, rings_mm: tuple[float, ...]) -> tuple[float, ...]:
        inner_mm, middle_mm, outer_mm = rings_mm
        if not MIN_INNER_RING_SHARE * outer_mm < inner_mm < middle_mm < outer_mm:
            raise ValueError("not three radii from inner to outer")
        return rings_mm

    @field_validator(*WIDTH_SHARES)
    @classmethod
    def _check_width(cls, width_mm: float, info: ValidationInfo) -> float:
        least, greatest = WIDTH_SHARES[str(info.field_name)]
        rings_mm = info.data.get("rings_mm")  # absent when it has been refused itself
        if rings_mm and not least * rings_mm[2] <= width_mm <= greatest * rings_mm[2]:
            raise ValueError("out of proportion to the rings")
        return width_mm

    @field_validator("sides")
    @classmethod
    def _check_colours(cls, sides: tuple[SideV1, ...]) -> tuple[SideV1, ...]:
        if len({side.colour for side in sides} & set(COLOUR_WORDS)) < len(sides):
            raise ValueError("not a different colour word for each side")
        return sides
