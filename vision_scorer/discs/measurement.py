"""Measure one picture: detect candidate discs, fit them, sample their colours, and measure the hole."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, inside, length
from vision_scorer.calibration.presets import OUTER_RING_MM, Preset
from vision_scorer.discs.candidates import Candidates
from vision_scorer.discs.close_up import look_closely
from vision_scorer.discs.cylinders import Cylinders, ShapePrior, fit_cylinders
from vision_scorer.discs.detector import CELLS, INNER_CELLS, Detections, detect_discs
from vision_scorer.discs.face_colour import FaceColourSampler
from vision_scorer.discs.hole_measurement import measure_hole
from vision_scorer.discs.lighting import BoardLight
from vision_scorer.discs.networks import Networks
from vision_scorer.discs.top_down import BOARD_GRID, CELL_PX, Grid, facing, rectify

USUAL_DISC_RADIUS_MM = 15.9  # a tournament disc
USUAL_HEIGHT_RADII = 0.62  # 0.47 on the Crokette, 0.60 in tournaments and 0.72 on traditional boards

# The prior for the discs' shape, which candidates are fitted.
SIZING_PROBABILITY = 0.6  # only candidates this probable set the radius, if there are any
RADIUS_SIGMA_SHARE = 0.04  # the error of the network's radius
# A radius known beforehand replaces the network's when they agree within this many of those sigmas.
KNOWN_RADIUS_SIGMAS = 2
KNOWN_RADIUS_SIGMA_SHARE = 0.02
HEIGHT_SIGMA_RADII = 0.09  # covers every kind of board
PRESET_HEIGHT_SIGMA_RADII = 0.015  # covers the makers of one kind
IN_HOLE_RADII = 0.2  # a disc this near the centre has dropped in, and is left to the hole network
BEYOND_LINE_RADII = 0.5  # one centred farther than this past the outer line is in the ditch
MAX_DISCS = 64  # more than four sides own: past this the picture is not of a game
MARKED_LOGIT = 2.0  # for sampling a disc's colour; bold grain is a little like a mark
HIDING_SHARE = 0.7  # a disc with less of it covered than this still shows
CLIPPED_LEVEL = 250  # JPEG's ringing keeps a clipped channel a little under 255


@dataclass(frozen=True, eq=False)
class Measurements(Candidates):
    """Candidate discs on the surface, the hole, and the parts of the scoring area that cannot be seen."""

    surface_rgb: Array
    lighting: BoardLight
    top_down_rgb: Array  # the picture on `BOARD_GRID`
    occluded_mm: Array  # (M, 2): the centres of the cells that a hand or a caption covers
    hidden_mm: Array  # the cells in which a disc would score, and be too covered to show
    out_of_frame_mm: Array  # cells of the scoring area that lie outside the picture
    overexposed_share: float  # of the scoring area


def measure_discs(
    rgb: Array,
    board: Calibration,
    networks: Networks,
    preset: Preset | None = None,
    radius_mm: float | None = None,
) -> Measurements:
    """Find and measure the discs in the picture that `board` describes. `radius_mm` is theirs, if known."""
    top_down_rgb = rectify(rgb, board.view, board.camera, BOARD_GRID)
    detections = detect_discs(top_down_rgb, board.camera, networks.discs)
    sure = detections.probabilities > SIZING_PROBABILITY
    prior = _shape_prior(detections.radii_mm[sure] if sure.any() else detections.radii_mm, preset, radius_mm)
    chosen = _on_surface(rgb, board, detections, prior)
    seen_mm = detections.seen_mm[chosen]
    discs = fit_cylinders(rgb, board, seen_mm, prior)
    close_ups = look_closely(rgb, board.view, board.camera, seen_mm, prior.radius_mm, networks.close_up)
    colours = FaceColourSampler(rgb, board, discs, top_down_rgb)
    covered_shares = _covered_shares(detections.occluded, discs.radius_mm)
    hidden_mm, out_of_frame_mm = _unseen_cells_mm(
        rgb, board, detections.cells_mm, covered_shares > HIDING_SHARE, discs
    )
    is_size_known = bool(radius_mm or sure[chosen].any())
    return Measurements(
        board=board,
        discs=discs,
        probabilities=detections.probabilities[chosen],
        close_ups=close_ups,
        covered_shares=covered_shares[CELLS.indexes(seen_mm @ facing(board.camera))],
        face_lab=colours.disc_lab(close_ups.marked > MARKED_LOGIT),
        surface_rgb=colours.surface_rgb,
        lighting=colours.lighting,
        top_down_rgb=top_down_rgb,
        hole=measure_hole(rgb, board, discs, colours, networks.hole, is_size_known),
        occluded_mm=detections.cells_mm[detections.occluded],
        hidden_mm=hidden_mm,
        out_of_frame_mm=out_of_frame_mm,
        overexposed_share=_overexposed_share(top_down_rgb),
    )


def _shape_prior(radii_mm: Array, preset: Preset | None, known_radius_mm: float | None) -> ShapePrior:
    radius_mm = float(np.median(radii_mm)) if len(radii_mm) else known_radius_mm or USUAL_DISC_RADIUS_MM
    sigma_share = RADIUS_SIGMA_SHARE
    if known_radius_mm and abs(np.log(known_radius_mm / radius_mm)) < KNOWN_RADIUS_SIGMAS * sigma_share:
        radius_mm, sigma_share = known_radius_mm, KNOWN_RADIUS_SIGMA_SHARE
    if preset and preset.disc_height_mm:
        height = 2 * preset.disc_height_mm / preset.disc_mm, PRESET_HEIGHT_SIGMA_RADII
    else:
        height = USUAL_HEIGHT_RADII, HEIGHT_SIGMA_RADII
    return ShapePrior(radius_mm, sigma_share * radius_mm, *height)


def _on_surface(rgb: Array, board: Calibration, detections: Detections, prior: ShapePrior) -> Array:
    """The indices of the candidates that are in the picture, and neither in the hole nor in the ditch."""
    from_centre_mm = length(
        board.camera.beneath(detections.seen_mm, prior.radius_mm * prior.height_radii / 2)
    )
    past_hole = from_centre_mm > IN_HOLE_RADII * prior.radius_mm
    before_ditch = from_centre_mm < OUTER_RING_MM + BEYOND_LINE_RADII * prior.radius_mm
    in_picture = inside(rgb, board.view.to_image(detections.seen_mm))
    return np.flatnonzero(past_hole & before_ditch & in_picture)[:MAX_DISCS]


def _unseen_cells_mm(
    rgb: Array, board: Calibration, cells_mm: Array, hiding: Array, discs: Cylinders
) -> tuple[Array, Array]:
    """The centres of the scoring area's cells in which a disc would be hidden, and be out of the picture."""
    # A disc that scores has its centre at least a radius inside the outer line.
    from_centre_mm = length(board.camera.beneath(cells_mm, discs.height_mm / 2))
    scoring = from_centre_mm < OUTER_RING_MM - discs.radius_mm
    cells_mm = cells_mm[scoring]
    in_picture = inside(rgb, board.view.to_image(cells_mm))
    return cells_mm[in_picture & hiding[scoring]], cells_mm[~in_picture]


def _covered_shares(occluded: Array, radius_mm: float) -> Array:
    """For each cell, the share of a disc centred there that the mask `occluded` covers."""
    window = Grid(2 * round(radius_mm / CELLS.mm_per_px) + 1, CELLS.mm_per_px)
    face = np.clip(0.5 + (radius_mm - length(window.points_mm())) / CELLS.mm_per_px, 0, 1)
    return cv2.filter2D(occluded.astype(np.float32), -1, (face / face.sum()).astype(np.float32))


def _overexposed_share(top_down_rgb: Array) -> float:
    """The share of the scoring area with two channels clipped, which leaves no hue.

    One channel alone clips on any warm, well-lit wood.
    """
    clipped = top_down_rgb[::CELL_PX, ::CELL_PX][INNER_CELLS] >= CLIPPED_LEVEL
    return float(np.mean(clipped.sum(axis=1) >= 2))
