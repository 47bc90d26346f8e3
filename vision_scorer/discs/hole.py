"""Judge the hole, whose painted floor can look just like a sunk disc."""

from dataclasses import dataclass

import numpy as np

from calibration.board import Calibration
from calibration.view import Array
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.face_colour import Light
from vision_scorer.discs.networks import Network, run_network
from vision_scorer.discs.top_down import HOLE_GRID, USUAL_RADIUS_MM, facing, rectify

SUNK_TOP_HEIGHTS = 0.35  # a sunk disc stands this share of its height above the surface


@dataclass(frozen=True, eq=False)
class Hole:
    """The hole as it looks in one picture."""

    xy_mm: Array
    radius_mm: float
    shape_logit: float  # the log odds of a sunk disc, from the gap round it and its relief alone
    lab: Array  # of what lies where a sunk disc's face would be


def look_at_hole(rgb: Array, board: Calibration, discs: Cylinders, light: Light, network: Network) -> Hole:
    camera, patch = board.camera, rectify(rgb, board.view, board.camera, HOLE_GRID)
    straight, mirrored = (
        run_network(network, np.ascontiguousarray(p), HOLE_GRID, camera) for p in (patch, patch[:, ::-1])
    )
    logit, x, y, log_radius = (straight + mirrored * (1, -1, 1, 1)) / 2
    xy_mm = np.array([x, y]) @ facing(camera).T
    face_mm = camera.seen_at(xy_mm[None], SUNK_TOP_HEIGHTS * discs.height_mm)
    lab = light.labs(face_mm, discs.radius_mm, np.ones((len(discs.xy_mm), 1), bool))[0]
    return Hole(xy_mm, float(USUAL_RADIUS_MM * np.exp(log_radius)), float(logit), lab)
