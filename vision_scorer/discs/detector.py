"""Decode the disc network's output into candidate discs and an occlusion map."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.discs.networks import Network, run_network
from vision_scorer.discs.top_down import BOARD_GRID, CELL_PX, USUAL_RADIUS_MM, Grid, facing

CELLS = Grid(BOARD_GRID.size_px // CELL_PX, BOARD_GRID.mm_per_px * CELL_PX)  # the network's output grid
_CELL_DISTANCES_MM = length(CELLS.points_mm())
INNER_CELLS = _CELL_DISTANCES_MM < OUTER_RING_MM
_MAX_LOGIT = 30  # keeps the exponential finite in float32

MIN_PROBABILITY = 0.02  # weaker candidates are not worth measuring
MIN_VOTE_PROBABILITY = 0.01  # the cells round a peak are weaker than it, and still help to place it
VOTE_REACH_RADII = 0.3  # votes this near the strongest are for the same centre, and are averaged
SUPPRESSION_RADII = 1.1  # two discs' centres are never nearer than two radii
PEAK_WINDOW_CELLS = 5  # a little wider than a disc
UNCLEAR_LOGIT = 2.0  # a peak nearer to even odds than this is worth a second, mirrored pass
# Hysteresis for occlusion: a region over the first probability counts if it passes the second at the rim.
# An arm comes in from there, and bold grain does not.
OCCLUDED_PROBABILITY = 0.5
RIM_OCCLUDED_PROBABILITY = 0.85
# a region this large and as sure need only reach the outer line, as a sleeve may go unmarked
HAND_CELLS = 100
# A title or a stack of discs need not reach the rim, so a region also counts if it passes this anywhere.
# From higher up than this tilt, a logo printed on the board looks just like a title.
INNER_OCCLUDED_PROBABILITY = 0.8
MIN_INNER_TILT_DEG = 45.0
RIM_MARGIN_MM = 15.0  # the rim starts this far beyond the outer line, clear of any disc that scores


@dataclass(frozen=True, eq=False)
class Detections:
    """Candidate discs, the most probable first, and a map of what is occluded."""

    seen_mm: Array  # (N, 2): the point of the surface that the middle of each disc hides
    radii_mm: Array
    probabilities: Array
    cells_mm: Array  # (rows, columns, 2): the centres of the map's cells, on the board
    occluded: Array  # (rows, columns): whether a hand or a caption covers each cell


def detect_discs(top_down_rgb: Array, camera: Camera, network: Network) -> Detections:
    """Run the disc network on a picture on `BOARD_GRID`, and on its mirror image too if a peak is unclear.

    The network gives five values for each cell: the logit of a disc's centre being near, the x and y offset
    to that centre in cells, the disc's log radius, and the logit of being occluded.
    """
    outputs = run_network(network, top_down_rgb, BOARD_GRID, camera)
    window = np.ones((PEAK_WINDOW_CELLS,) * 2, np.uint8)
    peaks = outputs[0][(outputs[0] == cv2.dilate(outputs[0], window)) & INNER_CELLS]
    if (np.abs(peaks) < UNCLEAR_LOGIT).any():
        mirrored = run_network(network, cv2.flip(top_down_rgb, 1), BOARD_GRID, camera)[..., ::-1]
        mirrored[1] *= -1
        outputs = (outputs + mirrored) / 2
    centre_logit, offset_x, offset_y, log_radius, occluded_logit = outputs
    probability, cells_mm, to_board = _sigmoid(centre_logit), CELLS.points_mm(), facing(camera).T
    voting = probability > MIN_VOTE_PROBABILITY
    votes_mm = (cells_mm + cv2.merge([offset_x, offset_y]) * CELLS.mm_per_px)[voting]
    found = _merge_votes(votes_mm, USUAL_RADIUS_MM * np.exp(log_radius[voting]), probability[voting])
    occluded = _occluded_cells(_sigmoid(occluded_logit), camera)
    return Detections(found[:, :2] @ to_board, found[:, 2], found[:, 3], cells_mm @ to_board, occluded)


def _sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-np.clip(logits, -_MAX_LOGIT, _MAX_LOGIT)))


def _merge_votes(votes_mm: Array, radii_mm: Array, probabilities: Array) -> Array:
    """Non-maximum suppression with weighted averaging. Gives rows of x, y, radius and probability."""
    rows, circles_mm = [], np.column_stack([votes_mm, radii_mm])
    while probabilities.size and probabilities.max() > MIN_PROBABILITY:
        best = probabilities.argmax()
        apart_radii = length(votes_mm - votes_mm[best]) / radii_mm[best]
        weights = probabilities**2 * (apart_radii < VOTE_REACH_RADII)
        rows.append([*(weights @ circles_mm / weights.sum()), probabilities[best]])
        probabilities = probabilities * (apart_radii > SUPPRESSION_RADII)
    return np.array(rows, float).reshape(-1, 4)


def _occluded_cells(probability: Array, camera: Camera) -> Array:
    """The mask of occluded regions that reach the board's rim, or are beyond doubt in a side view."""
    _, labels = cv2.connectedComponents((probability > OCCLUDED_PROBABILITY).view(np.uint8))
    on_rim = OUTER_RING_MM + RIM_MARGIN_MM < _CELL_DISTANCES_MM
    from_rim = np.isin(labels, labels[on_rim & (probability > RIM_OCCLUDED_PROBABILITY)])
    is_large = np.bincount(labels.ravel(), probability.ravel() > RIM_OCCLUDED_PROBABILITY) > HAND_CELLS
    at_line = OUTER_RING_MM - RIM_MARGIN_MM < _CELL_DISTANCES_MM
    from_rim |= np.isin(labels, labels[at_line]) & np.isin(labels, np.flatnonzero(is_large)) & (labels > 0)
    if camera.tilt_deg < MIN_INNER_TILT_DEG:
        return from_rim
    inner = np.isin(labels, labels[probability > INNER_OCCLUDED_PROBABILITY]) & ~from_rim
    # A stack is no wider than a disc, so without this margin it would seem too narrow to hide one.
    return from_rim | (cv2.dilate(inner.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)
