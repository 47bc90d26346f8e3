"""Estimate the light on a board, so that its discs' colours can be named as they would look in daylight.

One picture cannot settle its light: wood may be dark or dimly lit. So several lights are proposed, from the
brightest things on and near the board, and each is costed by how usual it makes the playing surface look.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_space import colour_distance, to_lab, to_rgb, to_unclipped_lab

GAMMA = 2.2  # sheen adds to linear light, which is this power of a level
_WARMTH = np.array([0.45, 0.0, -0.55])  # the change in log R, G and B as log(R / B) rises by 1

# Playing surfaces in daylight: a cost for their rarity, and their Lab colour.
_SURFACES = np.array(
    [
        (0, 88, 2, 22),  # maple and birch
        (0, 84, 6, 32),
        (1, 91, -4, 42),  # yellowed varnish
        (2, 72, 10, 36),
        (5, 58, 18, 42),  # oak and cherry
        (9, 42, 18, 24),  # walnut
        (4, 94, 0, 2),  # painted
        (8, 70, 0, 2),
        (6, 28, -2, -18),
    ],
    float,
)

# The lights that are tried, and their costs, which are on the scale of `colour_distance`.
WHITE_LEVEL = 235  # the brightest things on a well-lit board
MAX_GAIN = 8.0  # past this, a picture is mostly noise
# Multiples of the gain that brings the brightest things to that level. They may be clipped, or a lamp's
# reflection, or not white at all.
EXPOSURES = (0.72, 0.86, 1, 1.2, 1.45)
EXPOSURE_COST = 12  # for each unit of the multiple's logarithm
# A light has a share of the brightest things' tint, and may be warmer or cooler still, in log(R / B).
TINT_SHARES = (0, 0.5, 1)
EXTRA_WARMTHS = (-0.32, -0.16, 0, 0.16)
# For each unit of log tint in a warm light and in a cool one, as cameras correct most of either.
WARM_LIGHT_COST = 8
COOL_LIGHT_COST = 18
# For each unit left in the brightest things, which are seldom blue or green. If warm, they may be wood.
COOL_WHITE_COST = 50
# Light that a disc's top mirrors, as a share of white. Its cost falls between two tilts of the camera.
SHEENS = (0, 0.03, 0.07, 0.13)
SHEEN_TILTS_DEG = (40, 70)
SHEEN_COSTS = (120, 50)  # for each unit of sheen
MAX_SHEEN_SHARE = 0.85  # of a colour's weakest channel, as no paint reflects nothing
SURFACE_WEIGHT = 0.4  # surfaces vary more than one word's discs do
MAX_SURFACE_DISTANCE = 25  # a surface farther than this from all the usual ones says nothing


def _tint_cost(tints: Array, warm_cost: float, cool_cost: float) -> Array:
    """The cost (K,) of log tints (K, 3), for blue's being below red, and blue's or green's above it."""
    red, _, blue = tints.T
    return warm_cost * np.maximum(red - blue, 0) + cool_cost * (tints.max(axis=1) - red)


@dataclass(frozen=True, eq=False)
class BoardLight:
    """What a picture shows of its light. Levels are from 0 to 255, as they are in the picture."""

    surface_rgb: Array
    board_white_level: float  # of the brightest things on the board: its surface, paint, rim or discs
    white_rgb: Array  # each channel's level in the brightest things on and near the board
    face_gain: float  # by which the discs' measured colours are already brightened
    tilt_deg: float

    @property
    def _gain(self) -> float:
        """The gain that brings the brightest things on the board to white."""
        return min(max(WHITE_LEVEL / (self.board_white_level + 1), 1), MAX_GAIN)

    @cached_property
    def _lights(self) -> tuple[Array, Array]:
        """The gains (K, 3) that would undo each proposed light, and the costs (K,)."""
        tint = np.log(self.white_rgb + 1) - np.log(self.white_rgb.max() + 1)
        exposure, share, warmth = np.array(list(product(EXPOSURES, TINT_SHARES, EXTRA_WARMTHS))).T[..., None]
        light_tint = share * tint + warmth * _WARMTH
        gains = self._gain * exposure * np.exp(light_tint.max(axis=1, keepdims=True) - light_tint)
        costs = EXPOSURE_COST * np.abs(np.log(exposure[:, 0]))
        costs += _tint_cost(light_tint, WARM_LIGHT_COST, COOL_LIGHT_COST)
        costs += _tint_cost(tint - light_tint, 0, COOL_WHITE_COST)
        surface_lab = to_lab(self.surface_rgb * gains)
        unusual = (colour_distance(surface_lab[:, None], _SURFACES[:, 1:]) + _SURFACES[:, 0]).min(axis=1)
        surface_cost = SURFACE_WEIGHT * np.minimum(unusual, MAX_SURFACE_DISTANCE)
        return gains, costs + surface_cost

    def balanced(self, face_lab: Array) -> Array:
        """The faces' Lab colours (N, 3) with the likeliest light's tint and dimness undone."""
        gains, costs = self._lights
        likeliest = gains[costs.argmin()]
        return to_unclipped_lab(to_rgb(face_lab) / self.face_gain * likeliest / likeliest.min() * self._gain)

    def in_daylight(self, face_lab: Array) -> tuple[Array, Array]:
        """The Lab colours (K, N, 3) of the faces (N, 3) with each of K lights undone, and the costs (K,)."""
        gains, costs = self._lights
        sheens = np.array(SHEENS)
        linear = (to_rgb(face_lab) / self.face_gain * gains[:, None] / 255) ** GAMMA
        weakest = linear.min(axis=2, keepdims=True)
        matte = linear - np.minimum(sheens[:, None, None, None], MAX_SHEEN_SHARE * weakest)
        lab = to_unclipped_lab(255 * matte ** (1 / GAMMA))
        sheen_costs = sheens * np.interp(self.tilt_deg, SHEEN_TILTS_DEG, SHEEN_COSTS)
        return lab.reshape(-1, len(face_lab), 3), (sheen_costs[:, None] + costs).ravel()
