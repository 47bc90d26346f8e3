"""Estimate the light on a board, so that its discs' colours can be named as they would look in daylight.

One picture cannot settle its light: wood may be dark or dimly lit. So several lights are proposed, from the
brightest things on and near the board, and each is costed by how usual it makes the playing surface look.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.colour_space import colour_distance, to_rgb, to_unclipped_lab

GAMMA = 2.2  # sheen and glare add to linear light, which is this power of a level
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
EXPOSURES = (0.66, 0.82, 1, 1.22)
EXPOSURE_COST = 9  # for each unit of the multiple's logarithm
# A light has a share of the brightest things' tint, and may be warmer or cooler still, in log(R / B).
TINT_SHARES = (0, 0.5, 1)
EXTRA_WARMTHS = (-0.3, -0.15, 0, 0.15, 0.3)
EXTRA_GREENS = (0, 0.06)  # in log G, as under a fluorescent tube
# For each unit of log tint in a warm light and in a cool one, as cameras correct most of either.
WARM_LIGHT_COST = 8
COOL_LIGHT_COST = 18
# For each unit left in the brightest things, which are seldom blue or green.
COOL_WHITE_COST = 50
WARM_WHITE_COST = 15
# Warm ones may be wood instead: the surface itself for nothing, or at this cost a paler wood, when they are
# this much less warm than the surface in log(R / B).
PALER_WOOD_COST = 3.5
WHITER_THAN_WOOD = 0.3
_PROPOSALS = np.array(list(product(EXPOSURES, TINT_SHARES, EXTRA_WARMTHS, EXTRA_GREENS)))
TOO_BRIGHT_COST = 60  # for each unit of log level by which the surface would reflect more than white does
SURFACE_WEIGHT = 0.4  # surfaces vary more than one word's discs do
MAX_SURFACE_DISTANCE = 25  # a surface farther than this from all the usual ones says nothing
COST_PER_LOG_ODDS = 2.0
LIGHTS_KEPT = 32  # the likeliest, under which colours are named

LOW_TILTS_DEG = (35, 70)  # between these, a camera goes from being above the board to being low
# The share of the surface's hue that a disc takes on, by reflection, blur and JPEG's coarse colour, with its
# probability from above and from a low camera.
BLEEDS = np.array([(0, 0.75, 0.55), (0.14, 0.25, 0.45)])
_LUMA = np.array([0.299, 0.587, 0.114])
LAB_POWER = 0.4  # weighted Lab grows about as this power of a level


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
        exposure, share, warmth, green = _PROPOSALS.T[..., None]
        light_tint = share * tint + warmth * _WARMTH + green * (0, 1, 0)
        gains = self._gain * exposure * np.exp(light_tint.max(axis=1, keepdims=True) - light_tint)
        costs = EXPOSURE_COST * np.abs(np.log(exposure[:, 0]))
        costs += _tint_cost(light_tint, WARM_LIGHT_COST, COOL_LIGHT_COST)
        red, _, blue = np.log(self.surface_rgb + 1) - tint
        warmth_left = np.minimum(tint[0] - tint[2], (tint - light_tint) @ (1, 0, -1)).clip(0)
        wood_cost = np.interp(red - blue, (0, WHITER_THAN_WOOD), (0, PALER_WOOD_COST))
        costs += np.minimum(WARM_WHITE_COST * warmth_left, wood_cost)
        costs += _tint_cost(tint - light_tint, 0, COOL_WHITE_COST)
        surface_rgb = self.surface_rgb * gains
        costs += TOO_BRIGHT_COST * np.log(np.maximum(surface_rgb.max(axis=1) / 255, 1))
        surface_lab = to_unclipped_lab(surface_rgb)
        unusual = (colour_distance(surface_lab[:, None], _SURFACES[:, 1:]) + _SURFACES[:, 0]).min(axis=1)
        surface_cost = SURFACE_WEIGHT * np.minimum(unusual, MAX_SURFACE_DISTANCE)
        return gains, costs + surface_cost

    @property
    def _balance(self) -> Array:
        """The gains (3,) that undo the likeliest light's tint and dimness."""
        gains, costs = self._lights
        likeliest = gains[costs.argmin()]
        return likeliest / likeliest.min() * self._gain

    def balanced(self, face_lab: Array) -> Array:
        """The faces' Lab colours (N, 3) with the likeliest light's tint and dimness undone."""
        return to_unclipped_lab(to_rgb(face_lab) / self.face_gain * self._balance)

    def by_tilt(self, values: Array) -> Array:
        """Pairs (..., 2) of a value from above and one from a low camera, interpolated to this tilt."""
        lowness = np.interp(self.tilt_deg, LOW_TILTS_DEG, (0, 1))
        return values @ np.array([1 - lowness, lowness])

    def in_daylight(self, face_lab: Array) -> tuple[Array, Array, Array]:
        """The Lab colours (N, light, bleed, 3) of the faces (N, 3) with each light and each bleed undone.

        Also gives the lights' probabilities, and weights (light, bleed) that turn densities of these colours
        into densities of the `balanced` ones: a bleed's probability, times the growth of a small volume.
        """
        gains, costs = self._lights
        kept = costs.argsort()[:LIGHTS_KEPT]
        gains, odds = gains[kept], np.exp(-costs[kept] / COST_PER_LOG_ODDS)
        face_rgb, bleeds = to_rgb(face_lab)[:, None] / self.face_gain, BLEEDS[:, :1]
        from_surface = face_rgb - self.surface_rgb
        own_rgb = face_rgb + bleeds / (1 - bleeds) * (from_surface - (from_surface @ _LUMA)[..., None])
        lab = to_unclipped_lab(own_rgb[:, None] * gains[:, None]).reshape(len(face_lab), len(kept), -1, 3)
        growths = (gains / self._balance).prod(axis=1, keepdims=True) ** LAB_POWER / (1 - bleeds.T) ** 2
        return lab, odds / odds.sum(), growths * self.by_tilt(BLEEDS[:, 1:])


# A maple board, well lit and seen from above.
DAYLIGHT = BoardLight(np.array([232.0, 210, 172]), WHITE_LEVEL, np.full(3, float(WHITE_LEVEL)), 1.0, 0.0)
