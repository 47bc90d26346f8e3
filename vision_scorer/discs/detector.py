"""Where the network sees discs, and what hides the board."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.camera import Camera
from calibration.presets import OUTER_RING_MM
from calibration.view import Array, length
from vision_scorer.discs.networks import Network, run_network
from vision_scorer.discs.top_down import BOARD_GRID, CELL_PX, USUAL_RADIUS_MM, Grid, facing

CELLS = Grid(BOARD_GRID.size_px // CELL_PX, BOARD_GRID.mm_per_px * CELL_PX)
FAINTEST_SPOT = 0.02  # spots less likely than this are not worth a second look
UNCLEAR_LOGIT = 2.0
SURELY_HIDDEN = 0.85
INNER_CELLS = length(CELLS.points_mm()) < OUTER_RING_MM
_RIM_CELLS = length(CELLS.points_mm()) > OUTER_RING_MM + 15
SAME_DISC_RADII = 1.1  # two discs' centres are never nearer than two radii


@dataclass(frozen=True, eq=False)
class Detections:
    """Likely discs, the surest first, and a map of what is hidden."""

    seen_mm: Array  # (N, 2): the spot on the surface that the middle of each disc hides
    radii_mm: Array
    likelihoods: Array
    cells_mm: Array  # (rows, columns, 2): the middles of the map's cells, on the board
    hidden: Array  # for each cell, whether a hand or a caption covers it


def _sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def _from_outside(hidden: Array) -> Array:
    """The hidden cells that are joined to the rim: an arm comes from there, and bold grain does not."""
    _, labels = cv2.connectedComponents((hidden > 0.5).view(np.uint8))
    return np.isin(labels, labels[_RIM_CELLS & (hidden > SURELY_HIDDEN)])


def detect_discs(top_down_rgb: Array, camera: Camera, network: Network) -> Detections:
    """Run the disc network, and again on the mirrored picture if anything is unclear.

    Each cell gives the logit of a centre near it, the way there in cells, the disc's log radius, and the
    logit of being hidden.
    """
    answers = run_network(network, top_down_rgb, BOARD_GRID, camera)
    peaks = answers[0][(answers[0] == cv2.dilate(answers[0], np.ones((5, 5), np.uint8))) & INNER_CELLS]
    if (np.abs(peaks) < UNCLEAR_LOGIT).any():
        mirrored = run_network(network, cv2.flip(top_down_rgb, 1), BOARD_GRID, camera)[..., ::-1]
        mirrored[1] *= -1
        answers = (answers + mirrored) / 2
    centre, (way_x, way_y, log_radius), hidden = (
        _sigmoid(answers[0]),
        answers[1:4],
        _from_outside(_sigmoid(answers[4])),
    )
    cells_mm, to_board = CELLS.points_mm(), facing(camera).T
    firing = centre > FAINTEST_SPOT / 2
    votes_mm = (cells_mm + cv2.merge([way_x, way_y]) * CELLS.mm_per_px)[firing]
    strengths, radii_mm = centre[firing], USUAL_RADIUS_MM * np.exp(log_radius[firing])
    rows = []
    while strengths.size and strengths.max() > FAINTEST_SPOT:
        best = strengths.argmax()
        apart = length(votes_mm - votes_mm[best]) / radii_mm[best]
        weights = strengths**2 * (apart < 0.3)
        rows.append(
            [*np.average(np.column_stack([votes_mm, radii_mm]), axis=0, weights=weights), strengths[best]]
        )
        strengths = strengths * (apart > SAME_DISC_RADII)
    found = np.array(rows, float).reshape(-1, 4)
    return Detections(found[:, :2] @ to_board, found[:, 2], found[:, 3], cells_mm @ to_board, hidden)
