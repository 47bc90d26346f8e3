"""Draw what one camera sees. For speed, the room and the boards are drawn once, and discs are sprites."""

from collections.abc import Sequence
from operator import attrgetter

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array, directions, even_angles

from training.render import clutter, solids, textures
from training.render.board import draw_empty_board
from training.render.renderer import add_camera_effects
from training.render.scene import Scene, Viewpoint
from training.samples import TOURNAMENT_DISC
from training.simulate.appearance import Appearance
from training.simulate.arms import Figure, Projection, draw_lower_body, joints_mm
from training.simulate.cameras import CameraPlace
from training.simulate.play import DOUBLES, SINGLES, TABLETOP_MM, Play
from training.simulate.sprites import BoardSprites, Sprite

TABLETOP_RADIUS_MM, TABLETOP_THICKNESS_MM = 540.0, 25.0
MARKINGS = 0.2  # the `Scene.degradation` that decides how many logos and scratches a board has
FINGERS_REACH_MM = 70.0  # a disc or peg this near the forefinger's tip may hide a fingertip


class CameraRenderer:
    """Draws boards, each an appearance and the place of its centre, with `margin_px` more on every side."""

    def __init__(
        self,
        camera: CameraPlace,
        boards: tuple[tuple[Appearance, complex], ...],
        size_px: tuple[int, int],
        margin_px: int,
    ) -> None:
        self._appearances = [appearance for appearance, _ in boards]
        self._sprites = [
            BoardSprites(camera.viewpoint(size_px, margin_px, at), appearance) for appearance, at in boards
        ]
        self._projections = [Projection(sprites.viewpoint) for sprites in self._sprites]
        self._far_to_near = sorted(range(len(boards)), key=lambda index: -abs(self._sprites[index].eye))
        self._empty = self._draw_empty_boards()
        self._without_hands = self._empty.copy()
        self._drawn: set[Sprite] = set()

    def _draw_empty_boards(self) -> Array:
        main = self._appearances[0]
        image = self._draw_room()
        for index in self._far_to_near:
            appearance, sprites = self._appearances[index], self._sprites[index]
            seed, board, lighting = appearance.seed, appearance.board, appearance.lighting
            scene = Scene(seed, sprites.viewpoint, board, TOURNAMENT_DISC, lighting, (), degradation=MARKINGS)
            image = draw_empty_board(scene, np.random.default_rng([seed, 1]), image, appearance.style)
            sprites.draw_hole(image, None)
        return add_camera_effects(image, main.degradation, np.random.default_rng([main.seed, 4]))

    def _draw_room(self) -> Array:
        """RGB floats of the floor or the hall, the players from the hips down, and the tabletops."""
        rng, main = np.random.default_rng([self._appearances[0].seed, 6]), self._sprites[0]
        size_px = main.viewpoint.size_px
        room = clutter.room(rng, size_px) if main.is_low_view else textures.background(rng, size_px, 0.3)
        rgb = cv2.convertScaleAbs(room, alpha=255)
        for appearance, projection in zip(self._appearances, self._projections, strict=True):
            seats = DOUBLES if len(appearance.people) == len(DOUBLES) else SINGLES
            for outward, person in zip(seats, appearance.people, strict=True):
                draw_lower_body(rgb, projection, outward, person)
        image = rgb / np.float32(255)
        for index in self._far_to_near:
            _draw_tabletop(image, self._sprites[index].viewpoint, self._appearances[index].seed)
        return image

    def picture(self, plays: Sequence[Play], time_s: float) -> Array:
        """The 8-bit RGB picture at this time, given the play on each board."""
        placed = [sprites.at(play, time_s) for sprites, play in zip(self._sprites, plays, strict=True)]
        self._redraw([item[2] for index in self._far_to_near for item in placed[index]])
        rgb = self._without_hands.copy()
        for index in self._far_to_near:
            self._draw_people(rgb, index, plays[index], placed[index], time_s)
        return rgb

    def _draw_people(
        self, rgb: Array, index: int, play: Play, placed: list[tuple[complex, float, Sprite]], time_s: float
    ) -> None:
        """Draw the players at one board, whose pegs and discs are `placed`."""
        appearance, sprites, projection = (
            self._appearances[index],
            self._sprites[index],
            self._projections[index],
        )
        figures = [
            Figure.of(person, joints_mm(hand, outward, person, time_s), projection, sprites.viewpoint.size_px)
            for hand, outward, person in zip(play.hands, play.seats, appearance.people, strict=True)
        ]
        for figure in figures:
            figure.cast_shadow(rgb, appearance.lighting)
        for figure in sorted(figures, key=attrgetter("depth_mm"), reverse=True):
            figure.draw_fingertips(rgb)
            tip, tip_z_mm = complex(*figure.joints_mm[0, :2]), figure.joints_mm[0, 2]
            if sprites.is_low_view and 0 < tip_z_mm < TOURNAMENT_DISC.height_mm:
                for at, z_mm, sprite in placed:
                    is_nearer = abs(at - sprites.eye) < abs(tip - sprites.eye)
                    if z_mm == 0 and is_nearer and abs(at - tip) < FINGERS_REACH_MM:
                        sprite.copy_solid_part(self._without_hands, rgb)
            figure.draw_above_fingertips(rgb)

    def _redraw(self, sprites: list[Sprite]) -> None:
        """Make `_without_hands` show these sprites, drawing only where one has come or gone."""
        for changed in self._drawn.symmetric_difference(sprites):
            self._without_hands[changed.window] = self._empty[changed.window]
            for sprite in sprites:
                sprite.composite_onto(self._without_hands, changed.window)
        self._drawn = set(sprites)


def _draw_tabletop(image: Array, viewpoint: Viewpoint, seed: int) -> None:
    """Draw a round or square tabletop under the board."""
    rng = np.random.default_rng([seed, 7])
    corners = int(rng.choice([4, 48]))
    outline_mm = (
        directions(even_angles(corners) + np.pi / corners) * TABLETOP_RADIUS_MM / np.cos(np.pi / corners)
    )
    top = cv2.resize(textures.wood(rng, 256, clutter.any_colour(rng), 0.05), viewpoint.size_px)
    for z_mm, paint in ((TABLETOP_MM - TABLETOP_THICKNESS_MM, top / 2), (TABLETOP_MM, top)):
        mask = np.zeros(image.shape[:2], np.uint8)
        cv2.fillConvexPoly(mask, viewpoint.project(outline_mm, z_mm).astype(np.int32), (255,), cv2.LINE_AA)
        solids.blend(image, paint, mask / np.float32(255))
