"""Measure the centre hole, whose painted floor can look just like a sunk disc."""

from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.face_colour import FaceColourSampler
from vision_scorer.discs.networks import Network, run_network
from vision_scorer.discs.top_down import HOLE_GRID, USUAL_RADIUS_MM, facing, rectify

SUNK_TOP_HEIGHTS = 0.35  # a sunk disc stands this share of its height above the surface


@dataclass(frozen=True, eq=False)
class Hole:
    """The hole as it looks in one picture. `position.judge_position` decides whether it holds a 20."""

    xy_mm: Array
    radius_mm: float
    shape_logit: float  # the log odds of a sunk disc, from the gap round it and its relief alone
    lab: Array  # the colour where a sunk disc's face would be


def measure_hole(
    rgb: Array, board: Calibration, discs: Cylinders, colours: FaceColourSampler, network: Network
) -> Hole:
    """Average the hole network over a patch on `HOLE_GRID` and its mirror image, and sample the colour.

    The network gives the logit of a sunk disc, the hole's x and y in millimetres, and its log radius.
    """
    camera, patch = board.camera, rectify(rgb, board.view, board.camera, HOLE_GRID)
    straight, mirrored = (
        run_network(network, np.ascontiguousarray(p), HOLE_GRID, camera) for p in (patch, patch[:, ::-1])
    )
    logit, x, y, log_radius = (straight + mirrored * (1, -1, 1, 1)) / 2
    xy_mm = np.array([x, y]) @ facing(camera).T
    face_mm = camera.seen_at(xy_mm[None], SUNK_TOP_HEIGHTS * discs.height_mm)
    lab = colours.lab_at(face_mm, np.ones((len(discs.xy_mm), 1), bool))[0]
    return Hole(xy_mm, float(USUAL_RADIUS_MM * np.exp(log_radius)), float(logit), lab)
