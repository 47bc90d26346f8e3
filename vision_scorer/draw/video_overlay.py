"""What is burned into each frame of a video: the rings, each disc's value and the running score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.draw import phrases, shapes
from vision_scorer.draw.badges import DOUBT, FAINT_INK, INK, PAPER, RING, draw_badge, place_badges
from vision_scorer.draw.curves import ring_curves_px
from vision_scorer.results import Disc, Point, Score

DRAWN_PX = 900  # marks are drawn as if the picture's short side were this long, then scaled to it
PANEL_WIDTH_PX, PANEL_ROW_PX, PANEL_MARGIN_PX = 370, 56, 16
BADGE_REACH_PX = 32
MOVED_LEVELS = 28  # a disc's place that changes this much in some colour is covered, or the disc has gone


@dataclass(frozen=True)
class Caption:
    """What is known from `time_s` on. With no `score` the board is out of view."""

    time_s: float
    score: Score | None
    title: str = ""
    tally: Score | None = None  # whose totals are shown


@dataclass(frozen=True, eq=False)
class _Sticker:
    """A drawing's rows and columns, the light that it adds there, and how much of 255 shows through."""

    where: tuple[slice, slice]
    light: np.ndarray
    through: np.ndarray

    def lay_on(self, rgb: np.ndarray) -> None:
        rgb[self.where] = cv2.add(cv2.multiply(rgb[self.where], self.through, scale=1 / 255), self.light)


class Painter:
    """Paints the frames of one video, given in order of time."""

    def __init__(self, captions: Sequence[Caption], size_px: tuple[int, int]) -> None:
        self._to_come = sorted(captions, key=lambda caption: caption.time_s)[::-1]
        self._size_px, self._zoom = size_px, DRAWN_PX / min(size_px)
        self._fixed: list[_Sticker] = []
        self._discs: list[tuple[Disc, _Sticker]] = []
        self._looks: dict[Point, np.ndarray] = {}
        self._scale = np.ones(2)

    def paint(self, rgb: np.ndarray, time_s: float) -> np.ndarray:
        """A painted copy, at the painter's size. A disc's value shows only while it is seen in place."""
        self._scale = np.divide(self._size_px, rgb.shape[1::-1])
        painted = cv2.resize(rgb, self._size_px)
        caption = None
        while self._to_come and self._to_come[-1].time_s <= time_s:
            caption = self._to_come.pop()
        if caption:
            self._prepare(caption, painted)
        in_place = [
            sticker
            for disc, sticker in self._discs
            if np.abs(self._look(painted, disc) - self._looks[disc.xy_px]).max() < MOVED_LEVELS
        ]
        for sticker in (*self._fixed[:1], *in_place, *self._fixed[1:]):
            sticker.lay_on(painted)
        return painted

    def _look(self, rgb: np.ndarray, disc: Disc) -> np.ndarray:
        size = tuple(max(1, int(across_px / 2)) for across_px in disc.top_px * self._scale)
        centre = np.clip(disc.xy_px * self._scale, 0, np.subtract(self._size_px, 1)).tolist()
        return cv2.getRectSubPix(rgb, size, centre).mean(axis=(0, 1))

    def _prepare(self, caption: Caption, rgb: np.ndarray) -> None:
        self._fixed, self._discs = [], []
        if score := caption.score:
            gain = self._scale * self._zoom
            curves = (ring_curves_px(score.board) + 0.5) * gain - 0.5
            self._fixed.append(self._rings(curves))
            centres = (np.array([disc.xy_px for disc in score.discs]).reshape(-1, 2) + 0.5) * gain - 0.5
            radii = np.array([disc.top_px for disc in score.discs]).reshape(-1, 2) * gain / 2
            places = place_badges(centres, radii, [round(side * self._zoom) for side in self._size_px])
            sides = [player.colour for player in score.players]
            self._discs = [
                (disc, self._value(disc, sides.index(disc.player), *geometry))
                for disc, *geometry in zip(score.discs, centres, radii, places, strict=True)
            ]
            # While hands count, the score still lists discs that have gone: keep how those looked.
            self._looks = {
                disc.xy_px: self._looks.get(disc.xy_px, self._look(rgb, disc)) for disc in score.discs
            }
        if caption.tally:
            self._fixed.append(self._panel(caption.title, caption.tally))

    def _rings(self, curves: np.ndarray) -> _Sticker:
        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            for curve in curves:
                shapes.stroke(rgb, curve - corner, RING, 2.2)

        return self._sticker(curves[-1], 4, draw)

    def _value(
        self, disc: Disc, side: int, centre: np.ndarray, radius: np.ndarray, place: np.ndarray
    ) -> _Sticker:
        edge, outline = DOUBT if disc.close_call else INK, shapes.polygon(centre, radius + 2)
        nearest = outline[np.argmin(np.linalg.norm(outline - place, axis=1))]

        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            shapes.stroke(rgb, outline - corner, edge, 1.5)
            shapes.stroke(rgb, np.array([nearest, place]) - corner, edge, 1.5, closed=False)
            draw_badge(rgb, place - corner, side, disc.player, str(disc.value), edge)

        return self._sticker(np.vstack([outline, place]), BADGE_REACH_PX, draw)

    def _panel(self, title: str, score: Score) -> _Sticker:
        width, height = PANEL_WIDTH_PX, PANEL_ROW_PX * (len(score.players) + 1)
        box = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + PANEL_MARGIN_PX

        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            left, top = box[0] - corner + (14, PANEL_ROW_PX / 2)
            shapes.fill(rgb, box - corner, PAPER)
            shapes.write(
                rgb, (left, top), title, 24, DOUBT if score.needs_review else INK, room_px=width - 28
            )
            for side, player in enumerate(score.players):
                y = top - 4 + PANEL_ROW_PX * (side + 1)
                draw_badge(rgb, (left + 24, y), side, player.colour, "")
                shapes.write(rgb, (left + 60, y), phrases.player_label(player), 24, INK, room_px=140)
                if player.twenties:
                    shapes.write(rgb, (left + 272, y), f"{player.twenties} x 20", 20, FAINT_INK, "rm")
                shapes.write(rgb, (left + width - 28, y), str(player.total), 34, INK, "rm")

        return self._sticker(box, 2, draw)

    def _sticker(
        self, points: np.ndarray, reach_px: float, draw: Callable[[np.ndarray, np.ndarray], None]
    ) -> _Sticker:
        """What `draw` does near `points`, learned by letting it draw on black and on white."""
        size = np.array(self._size_px)
        low = np.clip((points.min(axis=0) - reach_px) / self._zoom, 0, size - 1).astype(int)
        high = np.clip((points.max(axis=0) + reach_px) / self._zoom + 1, low + 1, size).astype(int)
        width_px, height_px = np.maximum(1, np.round((high - low) * self._zoom)).astype(int).tolist()
        method = cv2.INTER_AREA if self._zoom > 1 else cv2.INTER_LINEAR
        drawn = []
        for level in (0, 255):
            canvas = shapes.blank(width_px, height_px, (level,) * 3)
            draw(canvas, low * self._zoom)
            drawn.append(cv2.resize(canvas, (high - low).tolist(), interpolation=method))
        where = slice(low[1], high[1]), slice(low[0], high[0])
        return _Sticker(where, drawn[0], cv2.subtract(drawn[1], drawn[0]))
