"""Discs and pegs as small pictures, each ray-cast once and then reused from frame to frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.render import solids
from training.render.scene import Viewpoint
from training.samples import MAPLE, TOURNAMENT_DISC
from training.simulate.appearance import Appearance
from training.simulate.cameras import LOW_TILT_DEG
from training.simulate.keyframes import Keyframes
from training.simulate.physics import PEG_RADIUS_MM, PEGS, RADIUS_MM
from training.simulate.play import RIM_MM, Play

Window = tuple[slice, slice]

SHUTTER_S = 1 / 90
BLUR_SIGMA_PX = 0.55
PEG_HEIGHT_MM, RIM_WIDTH_MM = 18.0, 12.0
BLUR_CELL_MM = 60  # a blurred disc looks the same this far around, so one sprite serves
SOLID_ALPHA = 0.8  # no shadow is as dark as this


@dataclass(frozen=True, eq=False)
class Sprite:
    """(H, W, 4) floats of premultiplied RGB and alpha, and the pixel of their top left corner."""

    layers: Array
    corner_px: tuple[int, int]

    @cached_property
    def window(self) -> Window:
        """The rows and columns that the sprite covers. They may run past a picture's far edges."""
        (left, top), (height, width) = self.corner_px, self.layers.shape[:2]
        return np.s_[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]

    def _within(self, rgb: Array, window: Window) -> tuple[Array, Array]:
        """The picture and the layers where the sprite overlaps `window`."""
        rows, columns = (
            slice(max(own.start, other.start), min(own.stop, other.stop))
            for own, other in zip(self.window, window, strict=True)
        )
        patch, (left, top) = rgb[rows, columns], self.corner_px
        return patch, self.layers[rows.start - top :, columns.start - left :][: len(patch), : patch.shape[1]]

    def copy_solid_part(self, source: Array, rgb: Array) -> None:
        """Copy from `source` to `rgb` the pixels that this sprite hides, which leaves out its shadow."""
        patch, layers = self._within(rgb, self.window)
        np.copyto(patch, source[self.window], where=layers[..., 3:] > SOLID_ALPHA)

    def composite_onto(self, rgb: Array, window: Window) -> None:
        """Draw the part of the sprite that is in `window`."""
        if self.window[1].stop <= window[1].start or window[1].stop <= self.window[1].start:
            return
        patch, layers = self._within(rgb, window)
        patch[:] = np.clip(patch * (1 - layers[..., 3:]) + layers[..., :3] * 255 + 0.5, 0, 255)

    def motion_blurred(self, shifts_px: Array) -> "Sprite":
        """The mean of this sprite moved by each of (N, 2) shifts."""
        low = np.floor(shifts_px.min(axis=0)).astype(int)
        size = (self.layers.shape[1::-1] + np.ceil(shifts_px.max(axis=0) - low).astype(int)).tolist()
        moves = (np.array([[1, 0, x], [0, 1, y]]) for x, y in shifts_px - low)
        layers = np.mean([cv2.warpAffine(self.layers, move, size) for move in moves], axis=0)
        return Sprite(layers, (self.corner_px[0] + int(low[0]), self.corner_px[1] + int(low[1])))


def drawn_layers(draw: Callable[[Array], None], canvas: Array, window: Window) -> Array:
    """The premultiplied RGBA of what `draw` draws in `window`, found by drawing on black and on white."""
    drawn = []
    for level in (0, 1):
        canvas[window] = level
        draw(canvas)
        drawn.append(canvas[window].copy())
    return np.dstack([drawn[0], 1 - (drawn[1] - drawn[0])[..., 1]])


def as_xy(place: complex) -> Array:
    return np.array([place.real, place.imag])


class BoardSprites:
    """The pegs and discs of one board, as seen from `viewpoint`."""

    def __init__(self, viewpoint: Viewpoint, appearance: Appearance) -> None:
        self.viewpoint, self._appearance, self._lighting = viewpoint, appearance, appearance.lighting
        self.eye = complex(*viewpoint.camera.position_mm[:2])
        self.is_low_view = viewpoint.camera.tilt_deg > LOW_TILT_DEG
        self._canvas = np.zeros((*viewpoint.size_px[::-1], 3), np.float32)
        self._pegs = [(peg, 0.0, self._peg(peg)) for peg in PEGS]
        self._disc = lru_cache(maxsize=1024)(self._draw_disc)

    def at(self, play: Play, time_s: float) -> list[tuple[complex, float, Sprite]]:
        """The place, height and sprite of each peg and disc at this time, in drawing order."""
        sprites = list(self._pegs)
        for disc, keyframes in play.discs.items():
            if now := keyframes.at(time_s):
                sprites.append((*now, self._disc_in_motion(disc.colour_word, keyframes, time_s, *now)))
        return sorted(sprites, key=lambda item: (item[1], -abs(item[0] - self.eye)))

    def _disc_in_motion(
        self, word: str, keyframes: Keyframes, time_s: float, at: complex, z_mm: float
    ) -> Sprite:
        if keyframes.at(time_s - SHUTTER_S) == (at, z_mm):
            return self._disc(word, at, z_mm)
        cell = complex(*np.round(as_xy(at) / BLUR_CELL_MM)) * BLUR_CELL_MM
        exposed = [keyframes.at(moment_s) or (at, z_mm) for moment_s in time_s - np.linspace(0, SHUTTER_S, 5)]
        tops_px = np.array(
            [
                self.viewpoint.project(as_xy(xy), z + TOURNAMENT_DISC.height_mm)
                for xy, z in [(cell, 0.0), *exposed]
            ]
        )
        return self._disc(word, cell, 0.0).motion_blurred(tops_px[1:] - tops_px[0])

    def _draw_disc(self, word: str, at: complex, z_mm: float) -> Sprite:
        sunk = at == 0 and z_mm < 0
        paint = self._appearance.disc_paint(word)
        pattern = solids.disc_pattern(np.random.default_rng(0), RADIUS_MM, 0.015, 0.08, 0.06)
        profile, top_mm = TOURNAMENT_DISC.profile_at(z_mm), TOURNAMENT_DISC.height_mm + z_mm

        def draw(image: Array) -> None:
            if sunk:
                self.draw_hole(image, (0.0, 0.0, RADIUS_MM))
            if top_mm > 0:
                solids.cast_shadow(image, self.viewpoint, as_xy(at), RADIUS_MM, top_mm, self._lighting)
            within = self._appearance.board if sunk else None
            solids.draw_solid(
                image,
                self.viewpoint,
                as_xy(at),
                profile,
                paint,
                self._lighting,
                pattern=pattern,
                sheen=0.4,
                within=within,
            )

        sprite = self._sprite(draw, at, RADIUS_MM + 14, z_mm, top_mm)
        return self._behind_board(sprite, at) if self.is_low_view and z_mm < 0 and not sunk else sprite

    def _behind_board(self, sprite: Sprite, at: complex) -> Sprite:
        """The sprite of a disc in the ditch or on the tabletop, less what the rim and the surface hide."""
        ground = self.viewpoint.surface_xy(sprite.window)
        at_rim_mm = np.hypot(*solids.at_height(self.viewpoint, *ground, MAPLE.rim_height_mm))
        if abs(at) < RIM_MM:
            shown_mm = np.minimum(np.hypot(*ground) - MAPLE.surface_mm, RIM_MM - at_rim_mm)
        elif abs(at - self.eye) > abs(self.eye):
            shown_mm = at_rim_mm - RIM_MM - RIM_WIDTH_MM
        else:
            return sprite
        return Sprite(sprite.layers * solids.coverage(shown_mm)[..., None], sprite.corner_px)

    def _peg(self, at: complex) -> Sprite:
        def draw(image: Array) -> None:
            solids.cast_shadow(image, self.viewpoint, as_xy(at), PEG_RADIUS_MM, PEG_HEIGHT_MM, self._lighting)
            for profile, paint in (
                (solids.cylinder_profile(0, PEG_HEIGHT_MM, PEG_RADIUS_MM), self._appearance.peg),
                (solids.cylinder_profile(PEG_HEIGHT_MM - 1, PEG_HEIGHT_MM + 2, 3.4, 3), (0.8, 0.68, 0.36)),
            ):
                solids.draw_solid(image, self.viewpoint, as_xy(at), profile, paint, self._lighting)

        return self._sprite(draw, at, PEG_RADIUS_MM + 20, 0, PEG_HEIGHT_MM)

    def draw_hole(self, image: Array, occupant_mm: tuple[float, float, float] | None) -> None:
        rng = np.random.default_rng([self._appearance.seed, 5])
        solids.draw_hole(image, self.viewpoint, self._appearance.board, self._lighting, rng, occupant_mm)

    def _sprite(self, draw: Callable[[Array], None], at: complex, reach_mm: float, *z_mm: float) -> Sprite:
        window = self.viewpoint.window_around(as_xy(at), reach_mm, 0, *z_mm)
        if window is None:
            return Sprite(np.zeros((1, 1, 4), np.float32), (0, 0))
        layers = cv2.GaussianBlur(drawn_layers(draw, self._canvas, window), (0, 0), BLUR_SIGMA_PX)
        return Sprite(layers, (int(window[1].start), int(window[0].start)))
