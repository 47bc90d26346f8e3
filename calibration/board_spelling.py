"""Read a board as a person gives it: a preset's name, or measurements such as `outer=560,disc=28.6`."""

import re
import unicodedata
from fractions import Fraction

from .presets import PRESETS, Preset

EXAMPLE = "outer=560,disc=28.6"
MAX_LENGTH = 200  # twice what every measurement with its unit takes
MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0} | dict.fromkeys(("in", "inch", "inches", '"', "\u201d"), 25.4)
OUTER_RANGE_MM = (150, 2000)  # across. A number of inches or centimetres with no unit falls below this
# Each other measurement's least and greatest share of an earlier one. All are wider than any real board's.
PROPORTIONS = {
    "middle": ("outer", 0.5, 0.85),
    "inner": ("outer", 0.15, 0.49),
    "disc": ("outer", 0.025, 0.125),
    "hole": ("disc", 1.0, 2.0),
    "height": ("disc", 0.1, 0.7),
}
NAMES = ("outer", *PROPORTIONS)

_SEPARATOR = re.compile(r"[,;\s]+(?=[a-z_]+\s*=)")
# A comma before three digits could mark thousands, so it is not taken for a decimal point.
_LENGTH = re.compile(
    r"(?:(?:(?P<whole>\d+)[ -]+)?(?P<fraction>\d/[1-9]\d?|\d\d/(?:16|32|64))"
    r"|(?P<decimal>\d*\.\d+|\d+(?:,\d\d?)?))"
    r"\s*(?P<unit>\D*)",
    re.ASCII,
)


def standard_spelling(text: str) -> str:
    """The one spelling of a board: its preset's name, or its measurements in order and in millimetres.

    Raises ValueError, with a message for the person who typed it.
    """
    if len(text) > MAX_LENGTH:
        raise ValueError(f"The board is given in over {MAX_LENGTH} characters. Write, say, {EXAMPLE}.")
    text = text.strip().casefold()
    if text in PRESETS:
        return text
    sizes_mm = _sizes_mm(text)
    return ",".join(f"{name}={sizes_mm[name]:g}" for name in NAMES if name in sizes_mm)


def preset_of(board: str | None) -> Preset | None:
    """What is known of a board, given in its standard spelling. None for None."""
    if board is None or board in PRESETS:
        return PRESETS.get(board or "")
    sizes_mm = _sizes_mm(board)
    return Preset(
        disc_mm=sizes_mm["disc"],
        disc_height_mm=sizes_mm.get("height"),
        hole_mm=sizes_mm.get("hole"),
        rings_across_mm=(sizes_mm.get("inner"), sizes_mm.get("middle"), sizes_mm["outer"]),
    )


def given_radius_mm(board: str | None) -> float | None:
    """A disc's radius, with the outer ring at 304.8 mm, when `board` is measurements; otherwise None."""
    known = None if board in PRESETS else preset_of(board)
    return known.disc_mm / 2 / known.scale if known and known.scale else None


def _sizes_mm(text: str) -> dict[str, float]:
    if "=" not in text:
        raise ValueError(
            f"{text!r} is not a board. Choose from {', '.join(PRESETS)}, or give measurements: {EXAMPLE}."
        )
    sizes_mm: dict[str, float] = {}
    for item in _SEPARATOR.split(text.strip(",; ")):
        name, _, value = (part.strip() for part in item.partition("="))
        if name not in NAMES:
            raise ValueError(f"{name!r} is not a measurement of a board. Choose from {', '.join(NAMES)}.")
        if name in sizes_mm:
            raise ValueError(f"The board's '{name}' is given twice. Give each measurement once.")
        sizes_mm[name] = _length_mm(name, value)
    if not {"outer", "disc"} <= sizes_mm.keys():
        raise ValueError(f"Give both the outer ring and a disc, in millimetres across: {EXAMPLE}.")
    for name in NAMES:
        if name in sizes_mm:
            _check_size(name, sizes_mm)
    return sizes_mm


def _length_mm(name: str, value: str) -> float:
    # A fraction that is one character, as phones type it, is spelled out apart from its whole number.
    spaced = re.sub("(?=[\u00bc-\u00be\u2150-\u215e])", " ", value).strip()
    found = _LENGTH.fullmatch(unicodedata.normalize("NFKC", spaced).replace("\u2044", "/"))
    if not found or found["unit"] not in MM_PER_UNIT:
        raise ValueError(
            f"Cannot read the board's '{name}' from {value!r}. Write a length such as 28.6, 56cm or 1 1/8in."
        )
    number = Fraction(found["fraction"] or found["decimal"].replace(",", ".")) + int(found["whole"] or 0)
    return round(float(number) * MM_PER_UNIT[found["unit"]], 2)


def _check_size(name: str, sizes_mm: dict[str, float]) -> None:
    least_mm: float
    most_mm: float
    least_mm, most_mm, context = *OUTER_RANGE_MM, ""
    if name in PROPORTIONS:
        other, least, most = PROPORTIONS[name]
        least_mm, most_mm = least * sizes_mm[other], most * sizes_mm[other]
        context = f" when '{other}' is {sizes_mm[other]:g} mm"
    if not least_mm <= sizes_mm[name] <= most_mm:
        raise ValueError(
            f"The board's '{name}' is {sizes_mm[name]:g} mm, and must be {least_mm:.4g} to {most_mm:.4g} mm"
            f"{context}. Measure right across, not from the centre, and write 'in' after any inches."
        )
