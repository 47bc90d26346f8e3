"""Text drawn on an RGB array, in a font that has its letters."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision_scorer.system.printable import printable

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow's own font has little beyond ASCII. Other names use the first of these that has their letters.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "segoeui.ttf",
    "Arial Unicode.ttf",
    "NotoSansCJK-Regular.ttc",
    "msyh.ttc",
)
_NO_GLYPH = "\U0010fffd"  # private use: every font draws its missing-letter box for it


def draw_text(
    rgb: np.ndarray,
    place: Sequence[float] | np.ndarray,
    text: str,
    size_px: int,
    colour: tuple[int, int, int],
    anchor: str = "lm",
    max_width_px: float = math.inf,
) -> None:
    """One line of text, shortened to fit `max_width_px`. `anchor` is Pillow's: "lm" is left, middle."""
    text, font = _text_and_font(printable(text), size_px)
    length = len(text)
    while length and font.getlength(text) > max_width_px:
        length -= 1
        text = text[:length] + "..."
    top = max(0, int(place[1]) - 2 * size_px)
    rows = rgb[top : max(top, int(place[1]) + 2 * size_px)]
    if rows.size:
        band = Image.fromarray(rows)
        ImageDraw.Draw(band).text((place[0] + 0.5, place[1] - top + 0.5), text, colour, font, anchor)
        rows[:] = np.asarray(band)


def text_width_px(text: str, size_px: int) -> float:
    """The width of the line that `draw_text` would draw."""
    text, font = _text_and_font(printable(text), size_px)
    return font.getlength(text)


def wrap(text: str, size_px: int, max_width_px: float) -> list[str]:
    """`text` broken at spaces into lines that fit `max_width_px`."""
    lines: list[str] = []
    for word in text.split():
        if lines and _default_font(size_px).getlength(f"{lines[-1]} {word}") <= max_width_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@cache
def _default_font(size_px: int) -> Font:
    return ImageFont.load_default(size_px)


@lru_cache(maxsize=64)
def _system_font(name: str, size_px: int) -> Font | None:
    try:
        return ImageFont.truetype(name, size_px)
    except OSError:
        return None


def _text_and_font(text: str, size_px: int) -> tuple[str, Font]:
    """A font that can draw `text`; failing that, the text without its accents and with ? for the rest."""
    default = _default_font(size_px)
    if _can_draw(default, text):
        return text, default
    for name in _SYSTEM_FONTS:
        font = _system_font(name, size_px)
        if font and _can_draw(font, text):
            return text, font
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return "".join(letter if letter.isascii() else "?" for letter in letters), default


def _can_draw(font: Font, text: str) -> bool:
    return all(
        letter.isascii() or bytes(font.getmask(letter)) != bytes(font.getmask(_NO_GLYPH)) for letter in text
    )
