"""A saved table: where its board lies in the picture, its measurements, its empty hole and its sides.

The fields are the file's keys. `profile_schema` checks them, and is imported only then, as pydantic is slow.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vision_scorer.calibration.fit import LEAST_UNSEEN_SIGMA_MM
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.rings import Rings
from vision_scorer.calibration.view import BoardView, Lens
from vision_scorer.discs.sides import SideColour
from vision_scorer.errors import BadProfileError
from vision_scorer.inputs.arguments import checked_path, wrong_type
from vision_scorer.system.files import write_atomically

FORMAT, VERSION = "crokinole-table", 1
MAX_PROFILE_BYTES = 100_000  # a profile is about one kilobyte
_REMEDY = "Make a new one with `crokinole calibrate`."


@dataclass(frozen=True)
class SavedSide:
    """One side of a saved table: its colour word, and its discs' CIE L*, a*, b*."""

    colour: str
    tone: tuple[float, float, float]


@dataclass(frozen=True)
class Profile:
    """One table as one camera saw it. Lengths are real millimetres, as in a score's `board`."""

    image_size: tuple[int, int]
    board_to_image: tuple[tuple[float, ...], ...]
    lens_k: float
    tilt_deg: float
    preset: str | None
    rings_mm: tuple[float, ...]
    line_mm: float
    dark_lines: bool
    inner_line_shows: bool  # False when the inner ring was placed by its pegs
    hole_mm: float
    disc_mm: float  # judged from the hole when no side was in view
    surface_tone: tuple[float, ...]  # tones are CIE L*, a*, b*
    empty_hole_tone: tuple[float, ...] | None  # None when a disc was in or over the hole
    sides: tuple[SavedSide, ...]

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(side.colour for side in self.sides)

    @property
    def side_colours(self) -> tuple[SideColour, ...]:
        """The sides, as the known colours that discs are sorted by."""
        return tuple(SideColour(side.colour, side.tone) for side in self.sides)

    @property
    def scale(self) -> float:
        """Real millimetres to each one of a board whose outer ring is taken as 304.8."""
        return self.rings_mm[2] / OUTER_RING_MM

    def rings(self) -> Rings:
        """The rings in the full-size picture, with the outer one taken as 304.8 mm."""
        view = BoardView(
            np.array(self.board_to_image) * (self.scale, self.scale, 1),
            Lens.of_picture(self.image_size, self.lens_k),
        )
        return Rings(
            view,
            np.array(self.rings_mm) / self.scale,
            self.dark_lines,
            self.line_mm / self.scale,
            (0.0 if self.inner_line_shows else LEAST_UNSEEN_SIGMA_MM, 0.0, 0.0),
        )

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **asdict(self)}, indent=1) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the profile as JSON, whole or not at all."""
        write_atomically(checked_path("path", path), self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Profile":
        """Read a saved profile. Raises BadProfileError."""
        path = checked_path("path", path, "the path of a saved table")
        try:
            if not Path(path).is_file():
                raise BadProfileError(f"There is no profile at {path}. {_REMEDY}")
            with open(path, "rb") as file:
                return cls.from_json(file.read(MAX_PROFILE_BYTES + 1))
        except OSError as error:
            raise BadProfileError(f"The profile cannot be read: {error.strerror}.") from None

    @classmethod
    def from_json(cls, text: str | bytes) -> "Profile":
        """Parse a profile; unknown fields are ignored. Raises BadProfileError."""
        if not isinstance(text, str | bytes | bytearray):
            raise wrong_type("text", "JSON, as str or bytes", text)
        try:
            fields = (
                json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text)
                if len(text) <= MAX_PROFILE_BYTES
                else None
            )
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise BadProfileError(
                f"This is not a saved table: its JSON breaks at {where}. {_REMEDY}"
            ) from None
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise BadProfileError(f"This is not a saved table. {_REMEDY}")
        version = fields.get("version")
        if isinstance(version, int) and version > VERSION:
            raise BadProfileError(
                f"This table was saved by a newer crokinole-scorer. Upgrade, or {_REMEDY.lower()}"
            )
        if version != VERSION:
            raise _damaged("version")
        return _parse(fields)


def _damaged(field: str) -> BadProfileError:
    return BadProfileError(f"The saved table's {field} is missing or impossible. {_REMEDY}")


def _parse(fields: dict[str, Any]) -> Profile:
    """The profile in a version 1 file's fields. Raises BadProfileError, naming the first damaged one."""
    from pydantic import ValidationError

    from vision_scorer.scoring.profile_schema import TableV1

    try:
        stored = TableV1.model_validate(fields)
    except ValidationError as error:
        raise _damaged(str(error.errors()[0]["loc"][0])) from None
    width, height = stored.image_size
    sides = tuple(SavedSide(side.colour, side.tone) for side in stored.sides)
    values: dict[str, Any] = dict(stored, image_size=(int(width), int(height)), sides=sides)
    return Profile(**values)
