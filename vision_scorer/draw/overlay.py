"""The picture that explains a score, and the one that checks a calibration."""

from collections.abc import Mapping
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from vision_scorer.draw import panels, shapes
from vision_scorer.draw.badges import (
    BADGE_RADIUS_PX,
    draw_badge,
    draw_doubt_mark,
    place_badges,
    place_doubt_mark,
)
from vision_scorer.draw.curves import ring_curves_px
from vision_scorer.draw.palette import BACKGROUND, DOUBT, RING, TEXT
from vision_scorer.errors import ScorerError
from vision_scorer.images.crop import Crop
from vision_scorer.images.photo import Photo
from vision_scorer.media.photos import open_photo
from vision_scorer.results import REVIEW_CODES, Point, Score

MARGIN_SHARE = 0.16  # shown beyond the outer ring, as a share of its width: enough for the ditch and rim
MAX_CROP_HEIGHT_PX = 1280
BOTTOM_MARGIN_PX = 16
JPEG_ERROR_LEVELS = 3  # the most that saving changes a flat colour by

Doubt = int | Point | None  # what a letter marks: a disc's id, a place, or the picture as a whole


def draw_overlay(photo: Photo, score: Score) -> np.ndarray:
    """The board with its rings and each disc's value, under the tallies and over any doubts.

    Each close call is magnified from the full-size pixels. Returns an RGB array.
    """
    return _compose(photo, score, panels.score_banner(score))


def draw_calibration(photo: Photo, score: Score) -> np.ndarray:
    """The same drawing under the board's measurements, to check a calibration by."""
    return _compose(photo, score, panels.calibration_banner(score))


def is_drawing(path: Path) -> bool:
    """Whether the file holds one of those two drawings, going by its width and its banner's blank margin."""
    try:
        rgb = open_photo(path).pixels().rgb
    except ScorerError:
        return False
    margin = rgb[: panels.BANNER_PX // 2, : panels.MARGIN_PX // 2].astype(int)
    return rgb.shape[1] == panels.WIDTH_PX and bool(np.abs(margin - BACKGROUND).max() <= JPEG_ERROR_LEVELS)


def _compose(photo: Photo, score: Score, banner: np.ndarray) -> np.ndarray:
    """The banner, the board, the magnified close calls and the notes, from top to bottom."""
    calls = [disc for disc in score.discs if disc.close_call]
    notes: list[tuple[Doubt, str]] = [
        (_subject(warning.disc, warning.xy_px), warning.message)
        for warning in score.warnings
        if warning.code in REVIEW_CODES
        and not (warning.code == "close_call" and any(disc.id == warning.disc for disc in calls))
    ]
    doubts = dict.fromkeys([disc.id for disc in calls] + [doubt for doubt, _ in notes if doubt is not None])
    letters: dict[Doubt, str] = {
        doubt: ascii_uppercase[index % len(ascii_uppercase)] for index, doubt in enumerate(doubts)
    }

    below = [
        panels.inset_row(photo, score, [(letters[d.id], d) for d in calls[at : at + panels.INSETS_IN_A_ROW]])
        for at in range(0, len(calls), panels.INSETS_IN_A_ROW)
    ]
    below += [panels.note(letters.get(doubt, "!"), message) for doubt, message in notes]
    if below:
        below.append(shapes.blank(panels.WIDTH_PX, BOTTOM_MARGIN_PX, BACKGROUND))
    return np.vstack([banner, _draw_board(photo, score, letters), *below])


def _subject(disc: int | None, xy_px: Point | None) -> Doubt:
    if disc is not None:
        return int(disc)
    return None if xy_px is None else (xy_px[0], xy_px[1])


def board_crop(score: Score) -> Crop:
    """A crop of the board and its rim, or of the whole photo when it holds several boards."""
    low, high = np.full(2, -0.5), np.array(score.image_size) - 0.5
    if not any(warning.code == "several_boards" for warning in score.warnings):
        outer = np.array(score.board.rings_px[-1])
        margin_px = MARGIN_SHARE * np.ptp(outer, axis=0).max()
        low, high = np.clip([outer.min(axis=0) - margin_px, outer.max(axis=0) + margin_px], low, high)
    width_px, height_px = np.maximum(high - low, 1)
    zoom = min(panels.WIDTH_PX / width_px, MAX_CROP_HEIGHT_PX / height_px)
    return Crop((low + high) / 2, zoom, (panels.WIDTH_PX, max(1, round(height_px * zoom))))


def _draw_board(photo: Photo, score: Score, letters: Mapping[Doubt, str]) -> np.ndarray:
    """The cropped photo with its rings, disc outlines, badges, and the letter of each doubt."""
    crop = board_crop(score)
    plain = crop.render(photo, BACKGROUND)
    rgb = plain.copy()
    for curve in crop.from_full(ring_curves_px(score.board)):
        shapes.stroke(rgb, curve, RING, 2.2)

    centres = crop.from_full(np.array([disc.xy_px for disc in score.discs], float).reshape(-1, 2))
    radii = np.array([disc.top_px for disc in score.discs], float).reshape(-1, 2) * crop.zoom / 2
    tops = np.zeros_like(rgb)
    for centre, radius in zip(centres, radii, strict=True):
        shapes.fill(tops, shapes.polygon(centre, radius), (1, 1, 1))
    np.copyto(rgb, plain, where=tops > 0)  # the rings pass under the discs, as the paint does

    places = place_badges(centres, radii, crop.size_px)
    edges = [DOUBT if disc.id in letters else TEXT for disc in score.discs]
    for centre, radius, place, edge in zip(centres, radii, places, edges, strict=True):
        outline = shapes.polygon(centre, radius + 2)
        nearest = outline[np.argmin(np.linalg.norm(outline - place, axis=1))]
        shapes.stroke(rgb, outline, edge, 2.5 if edge == DOUBT else 1.2)
        for colour, width_px in ((BACKGROUND, 3), (edge, 1.5)):
            shapes.stroke(rgb, np.array([nearest, place]), colour, width_px, closed=False)
    sides = [player.colour for player in score.players]
    for disc, place, edge in zip(score.discs, places, edges, strict=True):
        draw_badge(rgb, place, sides.index(disc.player), disc.player, str(disc.value), edge)
    for index, disc in enumerate(score.discs):
        if disc.id in letters:
            others = np.vstack([centres, np.delete(places, index, axis=0)])
            draw_doubt_mark(rgb, place_doubt_mark(places[index], others), letters[disc.id])

    for doubt, letter in letters.items():
        if isinstance(doubt, tuple):
            _mark_place(rgb, crop.from_full(doubt), radii.max(initial=BADGE_RADIUS_PX) * 1.3, letter)
    return rgb


def _mark_place(rgb: np.ndarray, centre: np.ndarray, radius_px: float, letter: str) -> None:
    """A dashed circle round a place where no disc is listed."""
    for dash in shapes.polygon(centre, radius_px).reshape(-1, 4, 2)[:, :3]:
        shapes.stroke(rgb, dash, BACKGROUND, 4, closed=False)
        shapes.stroke(rgb, dash, DOUBT, 2, closed=False)
    draw_doubt_mark(rgb, centre - (0, radius_px + 12), letter)
