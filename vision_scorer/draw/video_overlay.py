"""Draw the rings, each disc's value and the running score on the frames of a video."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np

from vision_scorer.channel.scoreboard import Scoreboard
from vision_scorer.draw import shapes
from vision_scorer.draw.badges import draw_badge, place_badges
from vision_scorer.draw.curves import ring_curves_px
from vision_scorer.draw.palette import DOUBT, RING, TEXT
from vision_scorer.draw.score_panel import draw_panel, panel_box
from vision_scorer.results import Disc, Point, Score

REFERENCE_SIDE_PX = 900  # marks are drawn as if the picture's short side were this long, then scaled to it
BADGE_REACH_PX = 32
MOVED_LEVELS = 28  # a disc's place that changes this much in some colour is covered, or the disc has gone


@dataclass(frozen=True)
class SeenBoard:
    """The board and its discs from `time_s` on. With no `score` the board is out of view."""

    time_s: float
    score: Score | None


@dataclass(frozen=True, eq=False)
class _Layer:
    """A drawing that is rendered once and blended into many frames."""

    region: tuple[slice, slice]  # the frame's rows and columns
    premultiplied_rgb: np.ndarray
    transparency: np.ndarray  # 0 to 255, for each channel

    def blend_into(self, rgb: np.ndarray) -> None:
        rgb[self.region] = cv2.add(
            cv2.multiply(rgb[self.region], self.transparency, scale=1 / 255), self.premultiplied_rgb
        )


_Timed = TypeVar("_Timed", SeenBoard, Scoreboard)


class _Timeline(Generic[_Timed]):
    """Goes forward through things that each last from their time until the next one's."""

    def __init__(self, items: Iterable[_Timed]) -> None:
        self._items: Iterator[_Timed] = iter(items)
        self._coming: _Timed | None = next(self._items, None)
        self.shown: _Timed | None = None

    def advance(self, time_s: float) -> bool:
        """Whether another is `shown` at this time."""
        before = self.shown
        while self._coming and self._coming.time_s <= time_s:
            self.shown, self._coming = self._coming, next(self._items, None)
        return self.shown is not before


class FrameAnnotator:
    """Draws on the frames of one video. They, the scores and the views each come in order of time."""

    def __init__(self, scores: Iterable[Scoreboard], views: Iterable[SeenBoard]) -> None:
        self._scores, self._views = _Timeline(scores), _Timeline(views)
        self._size_px, self._zoom = (0, 0), 1.0
        self._rings: _Layer | None = None
        self._panel: _Layer | None = None
        self._discs: list[tuple[Disc, _Layer]] = []
        self._reference_colours: dict[Point, np.ndarray] = {}

    def annotate(self, rgb: np.ndarray, time_s: float) -> np.ndarray:
        """A copy of the frame, drawn on. A disc's value shows only while it is seen in place."""
        size_px = rgb.shape[1], rgb.shape[0]
        is_resized, self._size_px = size_px != self._size_px, size_px
        self._zoom = REFERENCE_SIDE_PX / min(size_px)
        annotated = rgb.copy()
        if (self._views.advance(time_s) or is_resized) and self._views.shown:
            self._start_view(self._views.shown.score, annotated)
        if (self._scores.advance(time_s) or is_resized) and (score := self._scores.shown):
            box = panel_box(score)
            self._panel = self._render_layer(box, 2, lambda rgb, corner: draw_panel(rgb, box - corner, score))
        in_place = [
            layer
            for disc, layer in self._discs
            if np.abs(self._mean_colour(annotated, disc) - self._reference_colours[disc.xy_px]).max()
            < MOVED_LEVELS
        ]
        for layer in filter(None, (self._rings, *in_place, self._panel)):
            layer.blend_into(annotated)
        return annotated

    def _mean_colour(self, rgb: np.ndarray, disc: Disc) -> np.ndarray:
        """The mean RGB over the middle of the disc's place."""
        size = tuple(max(1, int(across_px / 2)) for across_px in disc.top_px)
        centre = np.clip(disc.xy_px, 0, np.subtract(self._size_px, 1)).tolist()
        return cv2.getRectSubPix(rgb, size, centre).mean(axis=(0, 1))

    def _start_view(self, score: Score | None, rgb: np.ndarray) -> None:
        self._rings, self._discs = None, []
        if score is None or tuple(score.image_size) != self._size_px:
            return
        zoom = self._zoom
        self._rings = self._rings_layer((ring_curves_px(score.board) + 0.5) * zoom - 0.5)
        centres = (np.array([disc.xy_px for disc in score.discs]).reshape(-1, 2) + 0.5) * zoom - 0.5
        radii = np.array([disc.top_px for disc in score.discs]).reshape(-1, 2) * zoom / 2
        places = place_badges(centres, radii, [round(side * zoom) for side in self._size_px])
        sides = [player.colour for player in score.players]
        self._discs = [
            (disc, self._disc_layer(disc, sides.index(disc.player), *geometry))
            for disc, *geometry in zip(score.discs, centres, radii, places, strict=True)
        ]
        # While hands count, the score still lists discs that have gone: keep their earlier colours.
        self._reference_colours = {
            disc.xy_px: self._reference_colours.get(disc.xy_px, self._mean_colour(rgb, disc))
            for disc in score.discs
        }

    def _rings_layer(self, curves: np.ndarray) -> _Layer:
        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            for curve in curves:
                shapes.stroke(rgb, curve - corner, RING, 2.2)

        return self._render_layer(curves[-1], 4, draw)

    def _disc_layer(
        self, disc: Disc, side: int, centre: np.ndarray, radius: np.ndarray, place: np.ndarray
    ) -> _Layer:
        edge, outline = DOUBT if disc.close_call else TEXT, shapes.polygon(centre, radius + 2)
        nearest = outline[np.argmin(np.linalg.norm(outline - place, axis=1))]

        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            shapes.stroke(rgb, outline - corner, edge, 1.5)
            shapes.stroke(rgb, np.array([nearest, place]) - corner, edge, 1.5, closed=False)
            draw_badge(rgb, place - corner, side, disc.player, str(disc.value), edge)

        return self._render_layer(np.vstack([outline, place]), BADGE_REACH_PX, draw)

    def _render_layer(
        self, points: np.ndarray, reach_px: float, draw: Callable[[np.ndarray, np.ndarray], None]
    ) -> _Layer:
        """The layer that `draw(rgb, corner)` makes near `points`. Black and white canvases give its alpha."""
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
        region = slice(low[1], high[1]), slice(low[0], high[0])
        return _Layer(region, drawn[0], cv2.subtract(drawn[1], drawn[0]))
