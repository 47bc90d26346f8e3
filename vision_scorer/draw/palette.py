"""The colours and badge shapes, read from `web/palette.css`, which the pages use too."""

import re
from importlib.resources import files
from typing import NamedTuple

Colour = tuple[int, int, int]  # red, green, blue

PALETTE_CSS = (files("vision_scorer") / "web" / "palette.css").read_text("utf-8")


class DiscColours(NamedTuple):
    """A side's badge, and the text on it."""

    fill: Colour
    text: Colour


def _property(name: str, css: str = PALETTE_CSS) -> str:
    """The value of the custom property `--name`, which `css` must set exactly once."""
    (value,) = re.findall(rf"--{name}:\s*([^;]+);", css)
    return str(value)


def _colour(name: str, css: str = PALETTE_CSS) -> Colour:
    red, green, blue = bytes.fromhex(_property(name, css).removeprefix("#"))
    return red, green, blue


BACKGROUND = _colour("dark-page")
TEXT = _colour("dark-foreground")
FAINT_TEXT = _colour("dark-soft")
DOUBT = _colour("doubt-mark")
RING = _colour("ring")

# For each side, the (x, y) corners of its badge at a radius of 1.
BADGE_CORNERS = tuple(
    tuple(tuple(map(float, corner.split(","))) for corner in _property(name).split())
    for name in re.findall(r"--(badge-\d):", PALETTE_CSS)
)
_DISC_COLOURS = {
    word: DiscColours(_colour("disc", rule), _colour("on-disc", rule))
    for word, rule in re.findall(r'\[data-colour(?:="(\w+)")?\]\s*\{(.*?)\}', PALETTE_CSS, re.DOTALL)
}


def disc_colours(word: str) -> DiscColours:
    """The colours for a side's colour word. Any other word, such as "unknown", gets a neutral pair."""
    return _DISC_COLOURS.get(word, _DISC_COLOURS[""])
