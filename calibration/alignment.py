"""Align rough rings with the board, by where the ring network expects its lines.

The network reads the pegs, the hole and the surface's edge too, so it can place a line that does not show.
"""

from dataclasses import dataclass, replace

import numpy as np

from .geometry import Array, directions, length, resizing
from .networks import ANSWER_ANGLES, POLAR_RADII_MM, WRAPPED_ROWS, Network, polar_input, polar_reduction
from .presets import OUTER_RING_MM
from .rings import Rings, fit_points
from .view import CameraImage

MOST_PASSES = 4  # each starts from the last one's fit, and so sees straighter lines
SETTLED_MM = 5.0  # a pass that moves the outer ring less than this needs no other
# The same when every ring is placed within this error, as then its line shows and will be traced.
SURE_SETTLED_MM = 20.0
SURE_SIGMA_MM = 2.0
HOPELESS_LOGIT = -0.5  # a better alignment does not turn this into a board
PEAK_MM = 9.0  # a line is placed by the belief this near its peak, as the edge may rival it
TOLERANCE_SIGMAS = 2.0
# The first steps are loose, since a robust fit cannot find points that start far from their ring.
LOOSE_SCHEDULE = (1e6, 1e6, 3, 1.5, 1)


@dataclass(frozen=True, eq=False)
class Alignment:
    """The rings where the network puts them, the log odds that they are a board's, and each one's error."""

    rings: Rings
    board_logit: float
    sigmas_mm: Array


def align_rings(picture: CameraImage, network: Network, rough: Rings) -> Alignment:
    """Fit rings to the network's points, from a start within about a tenth of the radius.

    For each direction the network gives the logits of each ring at each distance. The means of its other two
    maps are the logits of being a board and of dark lines.
    """
    rings = rough
    for _ in range(MOST_PASSES):
        factor = polar_reduction(rings.view)  # reduced here, so that every pass shares the copy
        unrolled = polar_input(
            picture.reduced(factor), rings.view.in_picture(resizing((1 / factor, 1 / factor)))
        )
        outputs = network(unrolled[None])[0]
        outputs = outputs[:, WRAPPED_ROWS // 2 : -WRAPPED_ROWS // 2].astype(float)
        board_logit, dark_logit = outputs[3:].mean(axis=(1, 2)).tolist()
        distances_mm, sigmas_mm = _peaks_mm(outputs[:3])
        points_px = rings.view.to_image(distances_mm[..., None] * directions(ANSWER_ANGLES))
        before_px, typical_mm = rings.outline_px, np.median(distances_mm, axis=1)
        start = replace(rings, radii_mm=typical_mm * OUTER_RING_MM / typical_mm[2], dark_lines=dark_logit > 0)
        trust = np.ones_like(sigmas_mm)
        rings = fit_points(start, points_px, sigmas_mm, trust, TOLERANCE_SIGMAS, LOOSE_SCHEDULE)
        moved_mm = np.abs(length(rings.view.to_board(before_px)) - OUTER_RING_MM).max()
        is_sure = np.median(sigmas_mm, axis=1).max() < SURE_SIGMA_MM
        if not moved_mm > (SURE_SETTLED_MM if is_sure else SETTLED_MM) or board_logit < HOPELESS_LOGIT:
            break
    return Alignment(rings, board_logit, np.median(sigmas_mm, axis=1))


def _peaks_mm(logits: Array) -> tuple[Array, Array]:
    """For logits (ring, direction, distance): the likeliest distance, and the spread about it."""
    belief = np.exp(logits - logits.max(axis=2, keepdims=True))
    near = belief * (np.abs(POLAR_RADII_MM - POLAR_RADII_MM[logits.argmax(axis=2), None]) < PEAK_MM)
    distances_mm = near @ POLAR_RADII_MM / near.sum(axis=2)
    squares_mm2 = (POLAR_RADII_MM - distances_mm[..., None]) ** 2
    return distances_mm, np.sqrt((belief * squares_mm2).sum(axis=2) / belief.sum(axis=2) + 1e-2)
