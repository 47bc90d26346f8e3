"""Draw the rings, each disc's value and the running score on the frames of a video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.draw import phrases, shapes
from vision_scorer.draw.badges import draw_badge, place_badges
from vision_scorer.draw.curves import ring_curves_px
from vision_scorer.draw.palette import BACKGROUND, DOUBT, FAINT_TEXT, RING, TEXT
from vision_scorer.media.text import draw_text
from vision_scorer.results import Disc, Point, Score

REFERENCE_SIDE_PX = 900  # marks are drawn as if the picture's short side were this long, then scaled to it
PANEL_WIDTH_PX, PANEL_ROW_PX, PANEL_MARGIN_PX = 370, 56, 16
BADGE_REACH_PX = 32
MOVED_LEVELS = 28  # a disc's place that changes this much in some colour is covered, or the disc has gone


@dataclass(frozen=True)
class Caption:
    """What to draw from `time_s` on. With no `score` the board is out of view."""

    time_s: float
    score: Score | None
    title: str = ""
    tally: Score | None = None  # whose totals are shown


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


class FrameAnnotator:
    """Draws captions on the frames of one video, which must come in order of time."""

    def __init__(self, captions: Sequence[Caption], size_px: tuple[int, int]) -> None:
        self._pending = sorted(captions, key=lambda caption: caption.time_s)[::-1]
        self._size_px, self._zoom = size_px, REFERENCE_SIDE_PX / min(size_px)
        self._fixed: list[_Layer] = []
        self._discs: list[tuple[Disc, _Layer]] = []
        self._reference_colours: dict[Point, np.ndarray] = {}
        self._scale = np.ones(2)

    def annotate(self, rgb: np.ndarray, time_s: float) -> np.ndarray:
        """A copy of the frame at `size_px`, drawn on. A disc's value shows only while it is seen in place."""
        self._scale = np.divide(self._size_px, rgb.shape[1::-1])
        annotated = cv2.resize(rgb, self._size_px)
        caption = None
        while self._pending and self._pending[-1].time_s <= time_s:
            caption = self._pending.pop()
        if caption:
            self._start_caption(caption, annotated)
        in_place = [
            layer
            for disc, layer in self._discs
            if np.abs(self._mean_colour(annotated, disc) - self._reference_colours[disc.xy_px]).max()
            < MOVED_LEVELS
        ]
        for layer in (*self._fixed[:1], *in_place, *self._fixed[1:]):
            layer.blend_into(annotated)
        return annotated

    def _mean_colour(self, rgb: np.ndarray, disc: Disc) -> np.ndarray:
        """The mean RGB over the middle of the disc's place."""
        size = tuple(max(1, int(across_px / 2)) for across_px in disc.top_px * self._scale)
        centre = np.clip(disc.xy_px * self._scale, 0, np.subtract(self._size_px, 1)).tolist()
        return cv2.getRectSubPix(rgb, size, centre).mean(axis=(0, 1))

    def _start_caption(self, caption: Caption, rgb: np.ndarray) -> None:
        self._fixed, self._discs = [], []
        if score := caption.score:
            gain = self._scale * self._zoom
            curves = (ring_curves_px(score.board) + 0.5) * gain - 0.5
            self._fixed.append(self._rings_layer(curves))
            centres = (np.array([disc.xy_px for disc in score.discs]).reshape(-1, 2) + 0.5) * gain - 0.5
            radii = np.array([disc.top_px for disc in score.discs]).reshape(-1, 2) * gain / 2
            places = place_badges(centres, radii, [round(side * self._zoom) for side in self._size_px])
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
        if caption.tally:
            self._fixed.append(self._score_layer(caption.title, caption.tally))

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

    def _score_layer(self, title: str, score: Score) -> _Layer:
        width, height = PANEL_WIDTH_PX, PANEL_ROW_PX * (len(score.players) + 1)
        box = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + PANEL_MARGIN_PX

        def draw(rgb: np.ndarray, corner: np.ndarray) -> None:
            left, top = box[0] - corner + (14, PANEL_ROW_PX / 2)
            shapes.fill(rgb, box - corner, BACKGROUND)
            draw_text(
                rgb, (left, top), title, 24, DOUBT if score.needs_review else TEXT, max_width_px=width - 28
            )
            for side, player in enumerate(score.players):
                y = top - 4 + PANEL_ROW_PX * (side + 1)
                draw_badge(rgb, (left + 24, y), side, player.colour, "")
                draw_text(rgb, (left + 60, y), phrases.player_label(player), 24, TEXT, max_width_px=140)
                if player.twenties:
                    draw_text(rgb, (left + 272, y), f"{player.twenties} x 20", 20, FAINT_TEXT, "rm")
                draw_text(rgb, (left + width - 28, y), str(player.total), 34, TEXT, "rm")

        return self._render_layer(box, 2, draw)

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
