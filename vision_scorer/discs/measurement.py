"""Everything that one picture shows of the discs, before any of it is judged."""

from dataclasses import dataclass

import numpy as np

from calibration.board import Calibration
from calibration.presets import OUTER_RING_MM, Preset
from calibration.view import Array, inside, length
from vision_scorer.discs.cylinders import NETWORK_RADIUS_SIGMA, Cylinders, ShapeGuess, fit_cylinders
from vision_scorer.discs.detector import INNER_CELLS, Detections, detect_discs
from vision_scorer.discs.face_colour import Light
from vision_scorer.discs.hole import Hole, look_at_hole
from vision_scorer.discs.networks import Networks
from vision_scorer.discs.top_down import BOARD_GRID, CELL_PX, rectify

# Height over radius: 0.47 on the Crokette, 0.60 in tournaments and 0.72 on traditional boards.
USUAL_HEIGHT_RADII, TALLNESS_SIGMA, PRESET_TALLNESS_SIGMA = 0.62, 0.09, 0.015
USUAL_DISC_RADIUS_MM = 15.9
SURE_SPOT = 0.6
IN_HOLE_RADII = 0.2  # a disc nearer than this to the middle has dropped in, and is the hole's to judge
MOST_DISCS = 64  # more than four sides own: past this the picture is not of a game
CLIPPED_LEVEL = 250  # JPEG's ringing keeps a clipped channel a little under 255


@dataclass(frozen=True, eq=False)
class Measurements:
    """Candidate discs on the surface, the hole, and the parts of the scoring area that cannot be seen."""

    board: Calibration
    discs: Cylinders
    likelihoods: Array
    face_lab: Array
    surface_rgb: Array
    hole: Hole
    occluded_mm: Array  # (N, 2): the middles of cells that a hand or a caption covers
    hidden_mm: Array  # those of them in the scoring area
    out_of_frame_mm: Array  # cells of the scoring area that lie outside the picture
    overexposed_share: float  # of the scoring area


def _shape_guess(spots: Detections, preset: Preset | None, radius_mm: float | None) -> ShapeGuess:
    sure = spots.likelihoods > SURE_SPOT
    sizes_mm = spots.radii_mm[sure] if sure.any() else spots.radii_mm
    seen_mm = float(np.median(sizes_mm)) if len(sizes_mm) else radius_mm or USUAL_DISC_RADIUS_MM
    sigma = NETWORK_RADIUS_SIGMA
    if radius_mm and abs(np.log(radius_mm / seen_mm)) < 2 * sigma:
        seen_mm, sigma = radius_mm, sigma / 2
    if preset:
        return ShapeGuess(
            seen_mm, sigma * seen_mm, 2 * preset.disc_height_mm / preset.disc_mm, PRESET_TALLNESS_SIGMA
        )
    return ShapeGuess(seen_mm, sigma * seen_mm, USUAL_HEIGHT_RADII, TALLNESS_SIGMA)


def _bleached_share(top_down_rgb: Array) -> float:
    """Where two channels are clipped, no hue is left. One alone clips on any warm, well-lit wood."""
    clipped = top_down_rgb[::CELL_PX, ::CELL_PX][INNER_CELLS] >= CLIPPED_LEVEL
    return float(np.mean(clipped.sum(axis=1) >= 2))


def measure_discs(
    rgb: Array,
    board: Calibration,
    networks: Networks,
    preset: Preset | None = None,
    radius_mm: float | None = None,
) -> Measurements:
    """Find and measure the discs. `radius_mm` is their size if known, with the outer ring at 304.8 mm."""
    camera = board.camera
    top_down = rectify(rgb, board.view, camera, BOARD_GRID)
    spots = detect_discs(top_down, camera, networks.discs)
    guess = _shape_guess(spots, preset, radius_mm)
    from_centre_mm = length(camera.beneath(spots.seen_mm, guess.radius_mm * guess.tallness / 2))
    on_surface = (from_centre_mm > IN_HOLE_RADII * guess.radius_mm) & (
        from_centre_mm < OUTER_RING_MM + guess.radius_mm / 2
    )
    kept = np.flatnonzero(on_surface & inside(rgb, board.view.to_image(spots.seen_mm)))[:MOST_DISCS]
    discs = fit_cylinders(rgb, board, spots.seen_mm[kept], guess)
    light = Light(rgb, board, discs, top_down)
    # A disc that scores has its middle at least a radius inside the outer line.
    scoring = length(camera.beneath(spots.cells_mm, discs.height_mm / 2)) < OUTER_RING_MM - discs.radius_mm
    cells_mm = spots.cells_mm[scoring]
    framed = inside(rgb, board.view.to_image(cells_mm))
    hidden_mm = cells_mm[framed & spots.hidden[scoring]]
    hole = look_at_hole(rgb, board, discs, light, networks.hole)
    occluded_mm = spots.cells_mm[spots.hidden]
    return Measurements(
        board,
        discs,
        spots.likelihoods[kept],
        light.disc_labs(),
        light.surface_rgb,
        hole,
        occluded_mm,
        hidden_mm,
        cells_mm[~framed],
        _bleached_share(top_down),
    )
