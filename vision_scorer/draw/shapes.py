"""Anti-aliased shapes and text on an RGB array, at sub-pixel (x, y) positions."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision_scorer.draw.phrases import printable

Colour = tuple[int, int, int]
Place = Sequence[float] | np.ndarray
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
    return np.full((height_px, width_px, 3), colour, np.uint8)


def polygon(
    centre: Place, radii_px: Place | float, corners: int = CIRCLE_CORNERS, turn: float = 0
) -> np.ndarray:
    """(corners, 2) points round an upright ellipse, starting `turn` of a step from its right-hand end."""
    angles = (np.arange(corners) + turn) * (2 * np.pi / corners)
    return np.asarray(centre) + np.stack([np.cos(angles), np.sin(angles)], axis=1) * radii_px


def stroke(rgb: np.ndarray, points: np.ndarray, colour: Colour, width_px: float, closed: bool = True) -> None:
    thickness = round(width_px * OVERSAMPLING)
    with _stencil(rgb, points, colour, width_px) as (mask, fine_points):
        cv2.polylines(mask, [fine_points], closed, (255,), thickness)


def fill(rgb: np.ndarray, points: np.ndarray, colour: Colour) -> None:
    with _stencil(rgb, points, colour, 0) as (mask, fine_points):
        cv2.fillPoly(mask, [fine_points], (255,))


def write(
    rgb: np.ndarray,
    place: Place,
    text: str,
    size_px: int,
    colour: Colour,
    anchor: str = "lm",
    room_px: float = FAR_PX,
) -> None:
    """One line of text, shortened to fit `room_px`. `anchor` is Pillow's: "lm" is left, middle."""
    text, font = _spell(printable(text), size_px)
    kept = len(text)
    while kept and font.getlength(text) > room_px:
        kept -= 1
        text = text[:kept] + "..."
    top = max(0, int(place[1]) - 2 * size_px)
    rows = rgb[top : max(top, int(place[1]) + 2 * size_px)]
    if rows.size:
        band = Image.fromarray(rows)
        ImageDraw.Draw(band).text((place[0] + 0.5, place[1] - top + 0.5), text, colour, font, anchor)
        rows[:] = np.asarray(band)


def wrap(text: str, size_px: int, room_px: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _own_font(size_px).getlength(f"{lines[-1]} {word}") <= room_px:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


@contextmanager
def _stencil(
    rgb: np.ndarray, points: np.ndarray, colour: Colour, reach_px: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A fine mask round `points`, and the points in it. What is drawn there is painted onto `rgb`.

    OpenCV's own anti-aliasing leaves visible steps on curves, and has only whole widths.
    """
    size = np.array(rgb.shape[1::-1])
    low = np.clip(points.min(axis=0) - reach_px - 1, 0, size - 1).astype(int)
    high = np.clip(points.max(axis=0) + reach_px + 2, low + 1, size).astype(int)
    width, height = (high - low).tolist()
    mask = np.zeros((height * OVERSAMPLING, width * OVERSAMPLING), np.uint8)
    yield mask, np.floor((np.clip(points, -FAR_PX, FAR_PX) - low + 0.5) * OVERSAMPLING).astype(np.int32)
    cover = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)
    patch, touched = rgb[low[1] : high[1], low[0] : high[0]], np.nonzero(cover)
    share = cover[touched][:, None] / 255
    patch[touched] = np.round(patch[touched] * (1 - share) + share * colour)


@cache
def _own_font(size_px: int) -> Font:
    return ImageFont.load_default(size_px)


@lru_cache(maxsize=64)
def _system_font(name: str, size_px: int) -> Font | None:
    try:
        return ImageFont.truetype(name, size_px)
    except OSError:
        return None


def _spell(text: str, size_px: int) -> tuple[str, Font]:
    """A font that can draw `text`; failing that, the text without its accents and with ? for the rest."""
    own = _own_font(size_px)
    if _can_draw(own, text):
        return text, own
    for name in _SYSTEM_FONTS:
        font = _system_font(name, size_px)
        if font and _can_draw(font, text):
            return text, font
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return "".join(letter if letter.isascii() else "?" for letter in letters), own


def _can_draw(font: Font, text: str) -> bool:
    return all(
        letter.isascii() or bytes(font.getmask(letter)) != bytes(font.getmask(_NO_GLYPH)) for letter in text
    )
