"""Anti-aliased shapes and text on an RGB array, at sub-pixel (x, y) positions."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision_scorer.draw.palette import Colour
from vision_scorer.draw.phrases import printable

XY = Sequence[float] | np.ndarray  # one (x, y) point, or a pair of radii
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

OVERSAMPLING = 4
FAR_PX = 1e4  # well outside any picture drawn here, and safe in OpenCV's integers
CIRCLE_CORNERS = 48
# Pillow's own font has little beyond ASCII. Other names use the first of these that has their letters.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "segoeui.ttf",
    "Arial Unicode.ttf",
    "NotoSansCJK-Regular.ttc",
    "msyh.ttc",
)
_NO_GLYPH = "\U0010fffd"  # private use: every font draws its missing-letter box for it


def blank(width_px: int, height_px: int, colour: Colour) -> np.ndarray:
    """A new (height, width, 3) image of one colour."""
    return np.full((height_px, width_px, 3), colour, np.uint8)


def polygon(centre: XY, radii_px: XY | float, corners: int = CIRCLE_CORNERS) -> np.ndarray:
    """(corners, 2) points round an upright ellipse, starting from its right-hand end."""
    angles = np.arange(corners) * (2 * np.pi / corners)
    return np.asarray(centre) + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii_px


def stroke(rgb: np.ndarray, points: np.ndarray, colour: Colour, width_px: float, closed: bool = True) -> None:
    """Draw a line through (N, 2) points."""
    thickness = round(width_px * OVERSAMPLING)
    with _antialiased(rgb, points, colour, width_px) as (mask, fine_points):
        cv2.polylines(mask, [fine_points], closed, (255,), thickness)


def fill(rgb: np.ndarray, points: np.ndarray, colour: Colour) -> None:
    """Fill the polygon with these (N, 2) corners."""
    with _antialiased(rgb, points, colour, 0) as (mask, fine_points):
        cv2.fillPoly(mask, [fine_points], (255,))


def draw_text(
    rgb: np.ndarray,
    place: XY,
    text: str,
    size_px: int,
    colour: Colour,
    anchor: str = "lm",
    max_width_px: float = FAR_PX,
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


def wrap(text: str, size_px: int, max_width_px: float) -> list[str]:
    """`text` broken at spaces into lines that fit `max_width_px`."""
    lines: list[str] = []
    for word in text.split():
        if lines and _default_font(size_px).getlength(f"{lines[-1]} {word}") <= max_width_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@contextmanager
def _antialiased(
    rgb: np.ndarray, points: np.ndarray, colour: Colour, reach_px: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield an oversampled mask round `points`, and the points in its pixels; then blend it into `rgb`.

    OpenCV's own anti-aliasing leaves visible steps on curves, and has only whole widths.
    """
    size = np.array(rgb.shape[1::-1])
    low = np.clip(points.min(axis=0) - reach_px - 1, 0, size - 1).astype(int)
    high = np.clip(points.max(axis=0) + reach_px + 2, low + 1, size).astype(int)
    width, height = (high - low).tolist()
    mask = np.zeros((height * OVERSAMPLING, width * OVERSAMPLING), np.uint8)
    yield mask, np.floor((np.clip(points, -FAR_PX, FAR_PX) - low + 0.5) * OVERSAMPLING).astype(np.int32)
    coverage = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)
    patch, touched = rgb[low[1] : high[1], low[0] : high[0]], np.nonzero(coverage)
    share = coverage[touched][:, None] / 255
    patch[touched] = np.round(patch[touched] * (1 - share) + share * colour)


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
