"""A saved table: where its board lies in the picture, its measurements, its empty hole and its sides."""

import json
import math
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibration.presets import OUTER_RING_MM, PRESETS
from calibration.rings import Rings
from calibration.view import BoardView, Lens
from vision_scorer.discs.sides import SideColour
from vision_scorer.errors import BadProfileError
from vision_scorer.files import write_atomically
from vision_scorer.results import COLOUR_WORDS

FORMAT, VERSION = "crokinole-table", 1
MAX_PROFILE_BYTES = 100_000  # a profile is about one kilobyte
_REMEDY = "Make a new one with `crokinole calibrate`."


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
    sides: tuple[SideColour, ...]

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(side.colour for side in self.sides)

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
            self.inner_line_shows,
        )

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        sides = [{"colour": side.colour, "tone": side.lab} for side in self.sides]
        stored = {"format": FORMAT, "version": VERSION, **asdict(self), "sides": sides}
        return json.dumps(stored, indent=1) + "\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the profile as JSON, whole or not at all."""
        write_atomically(path, self.to_json().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Profile":
        """Read a saved profile. Raises BadProfileError."""
        try:
            if not Path(path).is_file():
                raise BadProfileError(f"There is no profile at {os.fsdecode(path)}. {_REMEDY}")
            with open(path, "rb") as file:
                return cls.from_json(file.read(MAX_PROFILE_BYTES + 1))
        except OSError as error:
            raise BadProfileError(f"The profile cannot be read: {error.strerror}.") from None

    @classmethod
    def from_json(cls, text: str | bytes) -> "Profile":
        """Parse a profile; unknown fields are ignored. Raises BadProfileError."""
        try:
            fields = (
                json.loads(text.lstrip("\ufeff") if isinstance(text, str) else text)
                if len(text) <= MAX_PROFILE_BYTES
                else None
            )
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise BadProfileError(f"This is not a saved table. {_REMEDY}")
        version = fields.get("version")
        if isinstance(version, int) and version > VERSION:
            raise BadProfileError(
                f"This table was saved by a newer crokinole-scorer. Upgrade, or {_REMEDY.lower()}"
            )
        try:
            _require(version == VERSION, "version")
            return _parse(fields)
        except _DamageError as damage:
            raise BadProfileError(f"The saved table's {damage} is missing or impossible. {_REMEDY}") from None


class _DamageError(Exception):
    """Carries the name of the field that makes no sense."""


def _require(holds: bool, name: str) -> None:
    if not holds:
        raise _DamageError(name)


def _number(value: Any, name: str, low: float, high: float) -> float:
    _require(isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high, name)
    return float(value)


def _numbers(values: Any, name: str, count: int, low: float, high: float) -> tuple[float, ...]:
    _require(isinstance(values, list) and len(values) == count, name)
    return tuple(_number(value, name, low, high) for value in values)


def _tone(values: Any, name: str) -> tuple[float, float, float]:
    lightness, green_red, blue_yellow = _numbers(values, name, 3, -130, 130)
    return lightness, green_red, blue_yellow


def _parse(fields: dict[str, Any]) -> Profile:
    get = fields.get
    rows, sides, preset = get("board_to_image"), get("sides"), get("preset")
    _require(isinstance(rows, list) and len(rows) == 3, "board_to_image")
    homography = tuple(_numbers(row, "board_to_image", 3, -1e7, 1e7) for row in fields["board_to_image"])
    _require(1e-6 < abs(np.linalg.det(homography)) < math.inf and homography[2][2] > 0, "board_to_image")
    inner, middle, outer = rings_mm = _numbers(get("rings_mm"), "rings_mm", 3, 5, 2000)
    _require(0.1 * outer < inner < middle < outer, "rings_mm")
    _require(
        isinstance(sides, list) and len(sides) <= 4 and all(isinstance(side, dict) for side in sides), "sides"
    )
    colours = [side.get("colour") for side in fields["sides"]]
    _require(all(colour in COLOUR_WORDS for colour in colours) and len(set(colours)) == len(colours), "sides")
    _require(preset is None or preset in list(PRESETS), "preset")
    for flag in ("dark_lines", "inner_line_shows"):
        _require(isinstance(get(flag), bool), flag)
    width, height = _numbers(get("image_size"), "image_size", 2, 1, 1e6)
    return Profile(
        image_size=(int(width), int(height)),
        board_to_image=homography,
        lens_k=_number(get("lens_k"), "lens_k", -0.6, 0.2),
        tilt_deg=_number(get("tilt_deg"), "tilt_deg", 0, 90),
        preset=preset,
        rings_mm=rings_mm,
        line_mm=_number(get("line_mm"), "line_mm", 0.0005 * outer, 0.05 * outer),
        dark_lines=fields["dark_lines"],
        inner_line_shows=fields["inner_line_shows"],
        hole_mm=_number(get("hole_mm"), "hole_mm", 0.02 * outer, 0.5 * outer),
        disc_mm=_number(get("disc_mm"), "disc_mm", 0.02 * outer, 0.5 * outer),
        surface_tone=_tone(get("surface_tone"), "surface_tone"),
        empty_hole_tone=None
        if get("empty_hole_tone") is None
        else _tone(get("empty_hole_tone"), "empty_hole_tone"),
        sides=tuple(SideColour(side["colour"], _tone(side.get("tone"), "sides")) for side in fields["sides"]),
    )
