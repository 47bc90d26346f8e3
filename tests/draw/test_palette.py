"""Python and the pages read the same colours and badge shapes from one file."""

import re
from importlib.resources import files

import pytest

from benchmarks.support.server_process import serving
from tests.support.browser import opened
from vision_scorer.draw import palette
from vision_scorer.results import COLOUR_WORDS
from vision_scorer.rules.sides import MAX_SIDES

WORDS = (*COLOUR_WORDS, "unknown")
READ_BADGES = """async (badges) => {
  const { mark } = await import("/web/shared/parts.js");
  const { patch } = await import("/web/shared/view.js");
  return badges.map(([side, word]) => {
    const holder = document.body.appendChild(document.createElement("div"));
    patch(holder, mark(side, word));
    const shape = holder.querySelector("polygon");
    shape.style.color = "var(--on-disc)";
    const { fill, color } = getComputedStyle(shape);
    return [fill, color, [...shape.points].flatMap(({ x, y }) => [x, y])];
  });
}"""


def luminance(colour):
    """As the Web Content Accessibility Guidelines define it."""
    linear = [c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in colour]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def test_every_colour_word_has_its_own_fill_and_readable_text():
    pairs = [palette.disc_colours(word) for word in WORDS]
    assert len({pair.fill for pair in pairs}) == len(WORDS)
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


@pytest.mark.parametrize("folder", ["web", "draw/page"])
def test_style_sheets_use_only_properties_that_are_set(folder):
    sheets = list((files("vision_scorer") / folder).rglob("*.css"))
    css = palette.PALETTE_CSS + "".join(entry.read_text("utf-8") for entry in sheets)
    assert sheets and set(re.findall(r"var\((--[\w-]+)\)", css)) <= set(re.findall(r"(--[\w-]+):", css))


def test_the_phone_page_draws_the_badges_that_python_draws(chromium, tmp_path):
    badges = [(number % MAX_SIDES, word) for number, word in enumerate(WORDS)]
    with serving(tmp_path) as served, opened(chromium, served.url) as phone:
        shown = phone.page.evaluate(READ_BADGES, badges)
    for (side, word), (fill, text, corners) in zip(badges, shown, strict=True):
        assert [fill, text] == [f"rgb{colour}" for colour in palette.disc_colours(word)]
        assert corners == pytest.approx([part for corner in palette.BADGE_CORNERS[side] for part in corner])
