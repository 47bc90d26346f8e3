"""The panel in a video's corner: the names, the round's tally and the match's score."""

import math
from typing import NamedTuple

import numpy as np

from vision_scorer.channel.scoreboard import Scoreboard
from vision_scorer.draw import shapes
from vision_scorer.draw.badges import draw_badge
from vision_scorer.draw.palette import BACKGROUND, DOUBT, FAINT_TEXT, TEXT
from vision_scorer.media.text import draw_text, text_width_px

MARGIN_PX, PADDING_PX = 16, 14
TITLE_PX, HEADINGS_PX, ROW_PX = 44, 18, 50  # heights
BADGE_PX, TWENTIES_PX, COLUMN_PX = 58, 72, 84  # widths
LEAST_NAME_PX, MOST_NAME_PX = 140, 440  # with the most, the panel still fits across an upright picture
TEXT_PX = 24


class _Column(NamedTuple):
    heading: str
    numbers: tuple[int, ...] | None
    is_doubtful: bool


def panel_box(score: Scoreboard) -> np.ndarray:
    """The panel's (4, 2) corners, clockwise from the top left."""
    widths_px = [LEAST_NAME_PX, *(text_width_px(label, TEXT_PX) for label in _labels(score))]
    name_px = min(math.ceil(max(widths_px)), MOST_NAME_PX)
    width = 2 * PADDING_PX + BADGE_PX + name_px + TWENTIES_PX + COLUMN_PX * len(_columns(score))
    height = TITLE_PX + HEADINGS_PX + ROW_PX * len(score.played.names) + PADDING_PX // 2
    height += TITLE_PX if score.match and score.match.outcome else 0
    return np.array([(0, 0), (width, 0), (width, height), (0, height)]) + MARGIN_PX


def draw_panel(rgb: np.ndarray, box: np.ndarray, score: Scoreboard) -> None:
    """Draw it within these corners. What is in doubt has a colour of its own, and a question mark."""
    played, match, columns = score.played, score.match, _columns(score)
    (left, top), (right, bottom) = box[0] + (PADDING_PX, 0), box[2] - (PADDING_PX, 0)

    def write_line(y: float, text: str, is_doubtful: bool) -> None:
        colour = DOUBT if is_doubtful else TEXT
        draw_text(rgb, (left, y), text + "?" * is_doubtful, TEXT_PX, colour, max_width_px=right - left)

    shapes.fill(rgb, box, BACKGROUND)
    title = f"{played.title}: {score.outcome}" if score.outcome else played.title
    write_line(top + TITLE_PX / 2, title, played.is_doubtful and bool(score.outcome))
    if match and match.outcome:
        write_line(bottom - TITLE_PX / 2, match.outcome, match.is_doubtful)
    headings_y, names_end = top + TITLE_PX + HEADINGS_PX / 2, right - COLUMN_PX * len(columns)
    if any(column.is_doubtful for column in columns):
        draw_text(rgb, (left, headings_y), "unconfirmed", 15, DOUBT)
    rows_y = [top + TITLE_PX + HEADINGS_PX + ROW_PX * (side + 0.5) for side in range(len(played.names))]
    for side, (y, label, colour) in enumerate(zip(rows_y, _labels(score), played.colours, strict=True)):
        draw_badge(rgb, (left + 24, y), side, colour, "")
        draw_text(rgb, (left + BADGE_PX, y), label, TEXT_PX, TEXT, max_width_px=MOST_NAME_PX)
        if score.twenties and (twenties := score.twenties[side]):
            draw_text(rgb, (names_end, y), f"{twenties} x 20", 20, FAINT_TEXT, "rm")
    for number, (heading, numbers, is_doubtful) in enumerate(columns):
        x = names_end + COLUMN_PX * (number + 0.5)
        draw_text(rgb, (x, headings_y), heading, 15, FAINT_TEXT, "mm")
        for side, y in enumerate(rows_y):
            text = "-" if numbers is None else f"{numbers[side]}{'?' * is_doubtful}"
            draw_text(rgb, (x, y), text, 34, DOUBT if is_doubtful else TEXT, "mm")


def _labels(score: Scoreboard) -> list[str]:
    """Each side's name, with its colour unless the name says it."""
    return [
        name if name.casefold() == colour or name.endswith(f"({colour})") else f"{name} ({colour})"
        for name, colour in zip(score.played.names, score.played.colours, strict=True)
    ]


def _columns(score: Scoreboard) -> list[_Column]:
    columns = [_Column("Points", score.totals, score.played.is_doubtful)]
    if match := score.match:
        columns.append(_Column(match.title, match.points, match.is_doubtful))
        columns += [_Column("Games", match.games, match.is_doubtful)] if match.games else []
    return columns
