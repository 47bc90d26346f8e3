"""The strips above and below the board: banners, magnified close calls and notes."""

from collections.abc import Sequence

import numpy as np

from vision_scorer.draw import phrases, shapes
from vision_scorer.draw.badges import draw_badge, draw_doubt_mark
from vision_scorer.draw.curves import line_beside_px
from vision_scorer.draw.palette import BACKGROUND, DOUBT, FAINT_TEXT, TEXT, Colour
from vision_scorer.images.crop import Crop
from vision_scorer.images.photo import Photo
from vision_scorer.media.text import draw_text, wrap
from vision_scorer.results import Disc, Score
from vision_scorer.rules.discs import base_inset_mm

WIDTH_PX = 1280
MARGIN_PX = 28
CONTENT_WIDTH_PX = WIDTH_PX - 2 * MARGIN_PX
BANNER_PX = 156
INSETS_IN_A_ROW = 4
INSET_GAP_PX = 16
INSET_PX = (CONTENT_WIDTH_PX - (INSETS_IN_A_ROW - 1) * INSET_GAP_PX) // INSETS_IN_A_ROW
INSET_SPAN_DISCS = 1.7  # the whole disc, the line, and a little of the board beyond it
NOTE_SIZE_PX, NOTE_STEP_PX = 21, 32


def score_banner(score: Score) -> np.ndarray:
    """Who wins, and each side's badge, name and total."""
    cautions = [("Check the marked doubts", DOUBT)] if score.needs_review else []
    if any(player.set_aside is None for player in score.players):
        cautions.append(("20s set aside are not counted", FAINT_TEXT))
    rgb = _banner(phrases.result_line(score), cautions)
    cell_px = CONTENT_WIDTH_PX / len(score.players)
    for side, player in enumerate(score.players):
        left = MARGIN_PX + side * cell_px
        draw_badge(rgb, (left + 24, 110), side, player.colour, "")
        draw_text(
            rgb, (left + 64, 92), phrases.player_label(player), 20, FAINT_TEXT, max_width_px=cell_px - 76
        )
        draw_text(rgb, (left + 64, 124), str(player.total), 32, TEXT)
        if player.twenties:
            after_total = left + 76 + 19 * len(str(player.total))
            draw_text(rgb, (after_total, 128), f"with {player.twenties} x 20", 20, FAINT_TEXT)
    return rgb


def calibration_banner(score: Score) -> np.ndarray:
    """The board's measurements."""
    rgb = _banner("Calibration", [("The drawn rings should lie on the printed lines", FAINT_TEXT)])
    rows = phrases.measurements(score.board)
    shares = np.cumsum([0, *(len(value) + 4 for _, value in rows)])
    for (what, value), left in zip(
        rows, MARGIN_PX + CONTENT_WIDTH_PX * shares[:-1] / shares[-1], strict=True
    ):
        draw_text(rgb, (left, 92), what, 20, FAINT_TEXT)
        draw_text(rgb, (left, 124), value, 30, TEXT)
    return rgb


def inset_row(photo: Photo, score: Score, calls: Sequence[tuple[str, Disc]]) -> np.ndarray:
    """Up to INSETS_IN_A_ROW (letter, disc) close calls, magnified with nothing drawn over the gap."""
    rgb = shapes.blank(WIDTH_PX, INSET_GAP_PX + INSET_PX + 72, BACKGROUND)
    for column, (letter, disc) in enumerate(calls):
        left, top = MARGIN_PX + column * (INSET_PX + INSET_GAP_PX), INSET_GAP_PX
        rgb[top : top + INSET_PX, left : left + INSET_PX] = _inset(photo, score, disc)
        draw_doubt_mark(rgb, (left + 20, top + 20), letter)
        options = next(
            (w.options for w in score.warnings if (w.code, w.disc) == ("close_call", disc.id)), None
        )
        title = f"{disc.player} {disc.value}" + "".join(f" or {n}?" for n in options or () if n != disc.value)
        doubt_mm = disc.sigma_mm + base_inset_mm(score.board.disc_mm / 2, score.board.line_rule)
        gap = f"gap {disc.margin_mm:+.1f} mm, give or take {doubt_mm:.1f}"
        draw_text(rgb, (left, top + INSET_PX + 22), title, 23, TEXT, max_width_px=INSET_PX)
        draw_text(rgb, (left, top + INSET_PX + 50), gap, 19, FAINT_TEXT, max_width_px=INSET_PX)
    return rgb


def note(letter: str, message: str) -> np.ndarray:
    """A doubt in words, beside its letter."""
    indent_px = 38
    lines = wrap(message, NOTE_SIZE_PX, CONTENT_WIDTH_PX - indent_px)
    rgb = shapes.blank(WIDTH_PX, NOTE_STEP_PX * len(lines) + 12, BACKGROUND)
    draw_doubt_mark(rgb, (MARGIN_PX + 12, 26), letter)
    for number, line in enumerate(lines):
        draw_text(rgb, (MARGIN_PX + indent_px, 26 + number * NOTE_STEP_PX), line, NOTE_SIZE_PX, TEXT)
    return rgb


def _banner(title: str, cautions: Sequence[tuple[str, Colour]]) -> np.ndarray:
    rgb = shapes.blank(WIDTH_PX, BANNER_PX, BACKGROUND)
    draw_text(rgb, (MARGIN_PX, 42), title, 38, TEXT, max_width_px=CONTENT_WIDTH_PX * 0.7)
    for number, (text, colour) in enumerate(cautions):
        y_px = 44 + 28 * (number - (len(cautions) - 1) / 2)
        draw_text(rgb, (WIDTH_PX - MARGIN_PX, y_px), text, 22, colour, "rm")
    return rgb


def _inset(photo: Photo, score: Score, disc: Disc) -> np.ndarray:
    line_px = line_beside_px(score.board, disc)
    reach_px = float(np.linalg.norm(line_px - disc.xy_px))
    span_px = max(INSET_SPAN_DISCS * max(disc.top_px), 2 * reach_px, 1)
    crop = Crop((line_px + disc.xy_px) / 2, INSET_PX / span_px, (INSET_PX, INSET_PX))
    rgb = crop.render(photo, BACKGROUND, full_size=True)
    # A pointer from beyond the line, stopping short of the place to look.
    away = (line_px - disc.xy_px) / max(reach_px, 1e-6)
    tip, across = crop.from_full(line_px) + 24 * away, np.array([-away[1], away[0]])
    pointer = np.array([tip, tip + 22 * away + 9 * across, tip + 22 * away - 9 * across])
    shapes.stroke(rgb, pointer, BACKGROUND, 3)
    shapes.fill(rgb, pointer, DOUBT)
    return rgb
