"""The neural networks that scoring needs. The caller supplies them."""

from dataclasses import dataclass

from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array
from vision_scorer.calibration.networks import BoardNetworks, Network
from vision_scorer.discs.top_down import Grid, exposure, network_input


@dataclass(frozen=True)
class Networks(BoardNetworks):
    """The networks that find the board, and the three that find its discs."""

    discs: Network  # (1, 6, 336, 336) to (1, 5, 84, 84), as `detector.detect_discs` describes
    close_up: Network  # (N, 6, 48, 48) to (N, 4), in the order of `close_up.CloseUps`
    hole: Network  # (N, 11, 64, 64) to (N, 8), as `hole_measurement.ask_hole_network` describes


def run_network(network: Network, top_down_rgb: Array, grid: Grid, camera: Camera) -> Array:
    """The network's output for one top-down picture on `grid`, without the batch axis."""
    return network(network_input(top_down_rgb, exposure(top_down_rgb), grid.points_mm(), camera)[None])[0]
