"""What a game looks like: its board, discs, light and players."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from training.render import clutter, paints
from training.render.board import SEEDED_STYLE, BoardStyle
from training.render.scene import Colour, Lighting, SceneBoard
from training.samples import MAPLE, PAINTS, ROOM_LIGHT

PLAIN_BOARD = 24  # the seed of a tournament board with a dark ditch
TOURNAMENT_STYLE = BoardStyle(rim=(0.72, 0.56, 0.38), ditch=(0.22, 0.2, 0.2), round_rim=True)
# Pairs that are sold together; the commonest are listed twice.
COLOUR_PAIRS = (
    ("red", "black"),
    ("red", "black"),
    ("black", "natural"),
    ("black", "natural"),
    ("natural", "red"),
    ("blue", "natural"),
    ("red", "blue"),
    ("white", "black"),
    ("green", "red"),
    ("yellow", "blue"),
    ("orange", "black"),
    ("purple", "white"),
    ("green", "natural"),
)
NAVY = [(25, 55, 90), (35, 45, 70), (30, 70, 95)]
WHITE = [(235, 235, 238), (205, 203, 198)]
SURFACES = (paints.PALE_WOODS, paints.WARM_WOODS, paints.DARK_WOODS, NAVY, WHITE)
SURFACE_ODDS = (0.45, 0.2, 0.12, 0.15, 0.08)
LIGHT_LINES = [(235, 120, 70), (240, 235, 225), (225, 190, 110)]
HOME_MADE_SHARE = 1 / 3
LEAST_CONTRAST = 0.12  # in RGB, from 0 to 1: nobody plays with discs nearer than this to the surface's colour


@dataclass(frozen=True)
class Person:
    """A player's colours and build."""

    skin: Colour
    shirt: Colour
    hair: Colour
    sleeve: float  # the share of the forearm that it covers
    size: float


@dataclass(frozen=True)
class Appearance:
    """A board, its discs and its players."""

    seed: int = PLAIN_BOARD  # of the textures, the markings and the room
    board: SceneBoard = MAPLE
    style: BoardStyle = SEEDED_STYLE
    lighting: Lighting = ROOM_LIGHT
    peg: Colour = (0.3, 0.22, 0.15)
    disc_paints: tuple[tuple[str, Colour], ...] = tuple(PAINTS.items())
    degradation: float = 0.1  # uneven light, glare and blur, as in `Scene`
    people: tuple[Person, ...] = ()  # by seat

    def disc_paint(self, word: str) -> Colour:
        return dict(self.disc_paints).get(word) or paints.as_colour(
            np.array(paints.DISC_SHADES[word][0]) / 255
        )


def random_people(seed: int, count: int) -> tuple[Person, ...]:
    rng = np.random.default_rng([seed, 31])
    return tuple(
        Person(
            skin=paints.mix(rng, paints.SKINS),
            shirt=clutter.any_colour(rng),
            hair=paints.mix(rng, [(30, 25, 22), (110, 75, 45), (190, 185, 180)]),
            sleeve=float(rng.choice([0, 0, 0.4, 0.92])),
            size=rng.uniform(0.88, 1.08),
        )
        for _ in range(count)
    )


def random_appearance(seed: int, colour_words: tuple[str, str], seat_count: int) -> Appearance:
    """A board of wood or paint on which discs of these colours show, with a person for each seat."""
    rng = np.random.default_rng([seed, 30])
    disc_paints = [paints.mix(rng, paints.DISC_SHADES[word]) for word in colour_words]
    board = _random_board(rng, disc_paints)
    board = _with_makers_touches(board, disc_paints, np.random.default_rng([seed, 32]))
    lamps = tuple(
        (rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5), rng.uniform(0.3, 1) * most, rng.uniform(0.2, 0.5))
        for most in (0.4, 0.15)
    )
    return Appearance(
        seed,
        board,
        BoardStyle(round_rim=rng.random() < 0.6),
        Lighting(lamps, contact_shadow=rng.uniform(0.15, 0.45), gloss=rng.uniform(0.1, 0.6)),
        peg=[(0.07, 0.07, 0.07), paints.random_wood(rng), paints.random_paint(rng)][rng.integers(3)],
        disc_paints=tuple(zip(colour_words, disc_paints, strict=True)),
        degradation=rng.uniform(0.05, 0.3),
        people=random_people(seed, seat_count),
    )


def _shows_discs(paint: Colour, disc_paints: list[Colour]) -> bool:
    return bool(np.linalg.norm(np.subtract(disc_paints, paint), axis=1).min() > LEAST_CONTRAST)


def _with_makers_touches(board: SceneBoard, disc_paints: list[Colour], rng: Generator) -> SceneBoard:
    """The board with another hole and, one time in three, the paint and ornaments of a home-made one."""
    board = replace(
        board,
        hole_floor=paints.mix(rng, paints.DISC_SHADES["black"]) if rng.random() < 0.15 else board.hole_floor,
        hole_varnish=rng.choice([0, 0, 0.5]) * rng.random(),
        hole_radius_mm=board.hole_radius_mm * rng.uniform(0.98, 1.08),
    )
    if rng.random() > HOME_MADE_SHARE:
        return board
    zone = paints.random_wood(rng) if rng.random() < 0.6 else paints.random_paint(rng)
    return replace(
        board,
        line_mm=rng.triangular(0.9, 2, 4.5),
        zones=(zone,) * (rng.random() < 0.4 and _shows_discs(zone, [*disc_paints, board.paint])),
        ornaments=int(rng.integers(3)),
        extra_rings_mm=(rng.uniform(28, 65),) * (rng.random() < 0.25),
        rim_sides=int(rng.choice([0, 4, 8])),
    )


def _random_board(rng: Generator, disc_paints: list[Colour]) -> SceneBoard:
    """A board of the tournament's measurements, which the physics assumes, in random colours."""
    while True:
        shades = SURFACES[rng.choice(len(SURFACES), p=SURFACE_ODDS)]
        surface = paints.mix(rng, shades)
        if _shows_discs(surface, disc_paints):
            break
    dark_line = paints.as_colour(np.array(surface) * rng.uniform(0.05, 0.3))
    shaded = paints.as_colour(np.array(surface) * 0.87)
    floors = [shaded, shaded, dark_line, paints.random_paint(rng), disc_paints[rng.integers(2)]]
    return replace(
        MAPLE,
        line_mm=rng.uniform(1.4, 2.8),
        surface=surface,
        paint=paints.mix(rng, LIGHT_LINES) if shades in (paints.DARK_WOODS, NAVY) else dark_line,
        hole_floor=floors[rng.integers(len(floors))],
        wooden=shades not in (NAVY, WHITE),
    )
