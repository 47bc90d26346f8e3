"""Render a simulated game's frames. For speed, the table is drawn once and discs and arms are sprites."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import cv2
import numpy as np

from calibration.geometry import Array
from training.render import paints, solids, textures
from training.render.hands import draw_hand
from training.render.renderer import add_camera_effects
from training.render.scene import Hand, Scene, SceneBoard, aim_camera
from training.render.table import draw_table
from training.samples import MAPLE, PAINTS, ROOM_LIGHT, TOURNAMENT_DISC
from training.simulate.physics import PEG_RADIUS_MM, PEGS, RADIUS_MM, seat_direction
from training.simulate.simulator import GameSimulator, Keyframes

# Tilt and roll in degrees, distance in millimetres, and the picture's height at the board in millimetres.
CAMERAS = {"above": (10, 0, 1100, 830), "angled": (34, 0, 1200, 760), "turned": (20, 25, 1300, 860)}
CUTAWAYS = ("black", "title", "crowd")
ARM_SEEDS = (3, 8)
SHUTTER_S = 1 / 90
BLUR_SIGMA_PX = 0.55
PAN_MARGIN = 0.2  # of the picture's width, rendered on each side when the camera moves
SHOULDER_MM, PEG_HEIGHT_MM = 950.0, 18.0
BLUR_CELL_MM = 60  # a blurred disc looks the same this far around, so one sprite serves
NOISE_LEVELS, DRIFT, DRIFT_PERIOD_S = 1.5, 0.05, 23.0  # the sensor's noise, and the exposure's drift


@dataclass(frozen=True, eq=False)
class Sprite:
    """(H, W, 4) floats of premultiplied RGB and alpha, and the pixel of their top left corner."""

    layers: Array
    corner_px: tuple[int, int]

    def composite_onto(self, rgb: Array) -> None:
        (left, top), (height, width) = self.corner_px, self.layers.shape[:2]
        patch = rgb[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        layers = self.layers[max(-top, 0) :, max(-left, 0) :][: patch.shape[0], : patch.shape[1]]
        patch[:] = np.clip(patch * (1 - layers[..., 3:]) + layers[..., :3] * 255 + 0.5, 0, 255)

    def motion_blurred(self, shifts_px: Array) -> "Sprite":
        """The mean of this sprite moved by each of (N, 2) shifts."""
        low = np.floor(shifts_px.min(axis=0)).astype(int)
        size = (self.layers.shape[1::-1] + np.ceil(shifts_px.max(axis=0) - low).astype(int)).tolist()
        moves = (np.array([[1, 0, x], [0, 1, y]]) for x, y in shifts_px - low)
        layers = np.mean([cv2.warpAffine(self.layers, move, size) for move in moves], axis=0)
        return Sprite(layers, (self.corner_px[0] + int(low[0]), self.corner_px[1] + int(low[1])))


def _layers(draw: Callable[[Array], None], canvas: Array, window: tuple[slice, slice]) -> Array:
    """The premultiplied RGBA of what `draw` draws in `window`, found by drawing on black and on white."""
    drawn = []
    for level in (0, 1):
        canvas[window] = level
        draw(canvas)
        drawn.append(canvas[window].copy())
    return np.dstack([drawn[0], 1 - (drawn[1] - drawn[0])[..., 1]])


def _xy(place: complex) -> Array:
    return np.array([place.real, place.imag])


class TableRenderer:
    """Draws the table from one of `CAMERAS`, with an extra `margin_px` on every side."""

    def __init__(
        self, camera: str, table: int, board: SceneBoard, size_px: tuple[int, int], margin_px: int
    ) -> None:
        tilt_deg, roll_deg, distance_mm, span_mm = CAMERAS[camera]
        whole_px = (size_px[0] + 2 * margin_px, size_px[1] + 2 * margin_px)
        focal_px = size_px[1] * distance_mm / span_mm
        self.viewpoint = aim_camera(whole_px, tilt_deg, distance_mm, focal_px, (0, 1.6 * tilt_deg), roll_deg)
        self._board, self._seed = board, table
        scene = Scene(table, self.viewpoint, board, TOURNAMENT_DISC, ROOM_LIGHT, (), degradation=0.2)
        self._canvas = draw_table(scene, np.random.default_rng([table, 1]))
        self._draw_hole(self._canvas, None)
        self._table = add_camera_effects(self._canvas.copy(), 0.1, np.random.default_rng([table, 4]))
        self._pegs = [(peg, 0.0, self._peg(peg)) for peg in PEGS]
        self._disc = lru_cache(maxsize=1024)(self._draw_disc)

    def picture(self, game: GameSimulator, time_s: float) -> Array:
        """The 8-bit RGB picture at the table's time `time_s`."""
        sprites = list(self._pegs)
        for disc, keyframes in game.discs.items():
            if now := keyframes.at(time_s):
                sprites.append((*now, self._disc_in_motion(disc.colour_word, keyframes, time_s, *now)))
        eye = complex(*self.viewpoint.camera.position_mm[:2])
        rgb = self._table.copy()
        for *_, sprite in sorted(sprites, key=lambda item: (item[1], -abs(item[0] - eye))):
            sprite.composite_onto(rgb)
        for side, hand in enumerate(game.hands):
            tip, z_mm = hand.at(time_s) or hand.positions[0]
            sway = complex(np.sin(1.3 * time_s + side), np.sin(2.1 * time_s + 2 * side))  # no arm is still
            self._draw_arm(rgb, side, tip + sway * (1.0 + max(z_mm - 14, 0) / 8), z_mm)
        return rgb

    def _disc_in_motion(
        self, word: str, keyframes: Keyframes, time_s: float, at: complex, z_mm: float
    ) -> Sprite:
        if keyframes.at(time_s - SHUTTER_S) == (at, z_mm):
            return self._disc(word, at, z_mm)
        cell = complex(*np.round(_xy(at) / BLUR_CELL_MM)) * BLUR_CELL_MM
        exposed = [keyframes.at(moment_s) or (at, z_mm) for moment_s in time_s - np.linspace(0, SHUTTER_S, 5)]
        tops_px = np.array(
            [
                self.viewpoint.project(_xy(xy), z + TOURNAMENT_DISC.height_mm)
                for xy, z in [(cell, 0.0), *exposed]
            ]
        )
        return self._disc(word, cell, 0.0).motion_blurred(tops_px[1:] - tops_px[0])

    def _draw_disc(self, word: str, at: complex, z_mm: float) -> Sprite:
        sunk = at == 0 and z_mm < 0
        paint = PAINTS.get(word) or paints.as_colour(np.array(paints.DISC_SHADES[word][0]) / 255)
        pattern = solids.disc_pattern(np.random.default_rng(0), RADIUS_MM, 0.015, 0.08, 0.06)
        profile, top_mm = TOURNAMENT_DISC.profile_at(z_mm), TOURNAMENT_DISC.height_mm + z_mm

        def draw(image: Array) -> None:
            if sunk:
                self._draw_hole(image, (0.0, 0.0, RADIUS_MM))
            if top_mm > 0:
                solids.cast_shadow(image, self.viewpoint, _xy(at), RADIUS_MM, top_mm, ROOM_LIGHT)
            within = self._board if sunk else None
            solids.draw_solid(
                image,
                self.viewpoint,
                _xy(at),
                profile,
                paint,
                ROOM_LIGHT,
                pattern=pattern,
                sheen=0.4,
                within=within,
            )

        return self._sprite(draw, at, RADIUS_MM + 14, z_mm, top_mm)

    def _peg(self, at: complex) -> Sprite:
        def draw(image: Array) -> None:
            solids.cast_shadow(image, self.viewpoint, _xy(at), PEG_RADIUS_MM, PEG_HEIGHT_MM, ROOM_LIGHT)
            for profile, paint in (
                (solids.cylinder_profile(0, PEG_HEIGHT_MM, PEG_RADIUS_MM), (0.3, 0.22, 0.15)),
                (solids.cylinder_profile(PEG_HEIGHT_MM - 1, PEG_HEIGHT_MM + 2, 3.4, 3), (0.8, 0.68, 0.36)),
            ):
                solids.draw_solid(image, self.viewpoint, _xy(at), profile, paint, ROOM_LIGHT)

        return self._sprite(draw, at, PEG_RADIUS_MM + 20, 0, PEG_HEIGHT_MM)

    def _draw_hole(self, image: Array, occupant_mm: tuple[float, float, float] | None) -> None:
        rng = np.random.default_rng([self._seed, 5])
        solids.draw_hole(image, self.viewpoint, self._board, ROOM_LIGHT, rng, occupant_mm)

    def _sprite(self, draw: Callable[[Array], None], at: complex, reach_mm: float, *z_mm: float) -> Sprite:
        window = self.viewpoint.window_around(_xy(at), reach_mm, 0, *z_mm)
        if window is None:
            return Sprite(np.zeros((1, 1, 4), np.float32), (0, 0))
        layers = cv2.GaussianBlur(_layers(draw, self._canvas, window), (0, 0), BLUR_SIGMA_PX)
        return Sprite(layers, (int(window[1].start), int(window[0].start)))

    def _draw_arm(self, rgb: Array, side: int, tip: complex, z_mm: float) -> None:
        arm, tip_px = _arm(side)
        back = seat_direction(side) * SHOULDER_MM - tip
        corners = np.array([0, arm.shape[1], complex(arm.shape[1], len(arm)), 1j * len(arm)])
        positions = tip + (corners - tip_px) * back / abs(back)
        from_px = np.stack([corners.real, corners.imag], axis=1).astype(np.float32)
        to_px = self.viewpoint.project(np.stack([positions.real, positions.imag], axis=1), z_mm)
        if window := self.viewpoint.window(to_px):
            patch = rgb[window]
            to_patch = (to_px - (window[1].start, window[0].start)).astype(np.float32)
            warped = cv2.warpPerspective(
                arm, cv2.getPerspectiveTransform(from_px, to_patch), patch.shape[1::-1]
            )
            seen = cv2.cvtColor(255 - cv2.extractChannel(warped, 3), cv2.COLOR_GRAY2RGB)
            patch[:] = cv2.add(
                cv2.multiply(patch, seen, scale=1 / 255), cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB)
            )


@cache
def _arm(side: int) -> tuple[Array, complex]:
    """An arm from above as an 8-bit sprite at one pixel a millimetre, and its fingertip's pixel."""
    size_px, wrist_px, far_mm = (520, 360), 260, 9000
    viewpoint = aim_camera(size_px, 0, far_mm, far_mm, (200, 0))

    def draw(image: Array) -> None:
        hidden = np.zeros(image.shape[:2], np.float32)
        draw_hand(image, hidden, viewpoint, Hand((0, 0, 8), 0), np.random.default_rng(ARM_SEEDS[side]))

    layers = _layers(draw, np.zeros((*size_px[::-1], 3), np.float32), np.s_[:, :])
    # The forearm is drawn out to three times its length, so that it always leaves the picture.
    layers = np.hstack([layers[:, :wrist_px], cv2.resize(layers[:, wrist_px:], None, fx=3, fy=1)])
    rows = np.flatnonzero(layers[..., 3].max(axis=1) > 0.004)
    tip_px = complex(*viewpoint.project(np.zeros(2), 0)) - 1j * rows[0]
    return cv2.convertScaleAbs(cv2.GaussianBlur(layers[rows[0] : rows[-1]], (0, 0), 1), alpha=255), tip_px


_table_renderer = lru_cache(maxsize=6)(TableRenderer)


class GameRenderer:
    """Draws a game's frames, with its cuts, pans and noise. `table` seeds the board's appearance."""

    def __init__(self, game: GameSimulator, table: int, size_px: tuple[int, int], noisy: bool) -> None:
        self._game, self._table, self._size_px = game, table, size_px
        self._board = (
            replace(MAPLE, hole_floor=PAINTS[game.hole_colour_word]) if game.hole_colour_word else MAPLE
        )
        self._margin_px = round(PAN_MARGIN * size_px[0]) if len(game.framing.positions) > 1 else 0
        noise = np.random.default_rng(0).normal(0, NOISE_LEVELS * noisy, (size_px[1] + 97, size_px[0], 1))
        self._noise = np.rint(128 + noise).astype(np.uint8).repeat(3, axis=2)

    def picture(self, video_s: float) -> Array:
        """The 8-bit RGB frame at this time in the video."""
        cut = next(cut for cut in reversed(self._game.cuts) if cut.video_s <= video_s)
        time_s = cut.table_s + (video_s - cut.video_s) * cut.speed
        if cut.camera in CUTAWAYS:
            rgb = np.roll(_cutaway(cut.camera, self._size_px), round(12 * (video_s - cut.video_s)), axis=1)
        else:
            renderer = _table_renderer(cut.camera, self._table, self._board, self._size_px, self._margin_px)
            rgb = renderer.picture(self._game, time_s)
            rgb = self._framed(rgb, time_s) if self._margin_px else rgb
        exposure = 1 + DRIFT * (np.sin(2 * np.pi * video_s / DRIFT_PERIOD_S) - 0.5)
        first_row = round(video_s * 1009) % 97
        return cv2.addWeighted(rgb, exposure, self._noise[first_row : first_row + len(rgb)], 1, -128)

    def _framed(self, rgb: Array, time_s: float) -> Array:
        shift, zoom = self._game.framing.at(time_s) or (0j, 1.0)
        centre_px = (np.array(self._size_px) - 1) / 2
        x, y = centre_px + _xy(shift) * self._size_px[0] - zoom * (centre_px + self._margin_px)
        move = np.array([[zoom, 0, x], [0, zoom, y]])
        return cv2.warpAffine(rgb, move, self._size_px, borderMode=cv2.BORDER_REFLECT)


@cache
def _cutaway(picture: str, size_px: tuple[int, int]) -> Array:
    (width, height), rng = size_px, np.random.default_rng(11)
    rgb: Array = np.zeros((height, width, 3), np.uint8)
    if picture == "title":
        rgb[:] = (20, 45, 100)
        place, font = (width // 6, height // 2), cv2.FONT_HERSHEY_DUPLEX
        cv2.putText(rgb, "CLUB FINAL", place, font, width / 320, (240, 240, 240), 3, cv2.LINE_AA)
    elif picture == "crowd":
        rgb = cv2.convertScaleAbs(textures.background(rng, size_px, 1.0), alpha=200)
        head_px = height // 16
        for x, y in sorted((rng.random((40, 2)) * size_px).astype(int).tolist(), key=lambda xy: xy[1]):
            shirt, skin = (
                np.multiply(paint, 255) for paint in (paints.random_paint(rng), paints.mix(rng, paints.SKINS))
            )
            cv2.ellipse(rgb, (x, y + 3 * head_px), (2 * head_px, 2 * head_px), 0, 0, 360, shirt.tolist(), -1)
            cv2.circle(rgb, (x, y), head_px, skin.tolist(), -1, cv2.LINE_AA)
    return rgb
