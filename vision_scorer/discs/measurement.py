"""Measure one picture: detect candidate discs, fit them, sample their colours, and measure the hole."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.geometry import Array, inside, length
from vision_scorer.calibration.presets import OUTER_RING_MM, Preset
from vision_scorer.discs.cylinders import (
    CYLINDER_OPTIONS,
    CylinderOptions,
    Cylinders,
    ShapePrior,
    fit_cylinders,
)
from vision_scorer.discs.detector import (
    CELLS,
    DETECTION_OPTIONS,
    INNER_CELLS,
    DetectionOptions,
    Detections,
    detect_discs,
)
from vision_scorer.discs.face_colour import FACE_COLOUR_OPTIONS, FaceColourOptions, FaceColourSampler
from vision_scorer.discs.hole_measurement import Hole, measure_hole
from vision_scorer.discs.lighting import BoardLight
from vision_scorer.discs.networks import Networks
from vision_scorer.discs.top_down import BOARD_GRID, CELL_PX, Grid, facing, rectify

USUAL_DISC_RADIUS_MM = 15.9  # a tournament disc
USUAL_HEIGHT_RADII = 0.62  # 0.47 on the Crokette, 0.60 in tournaments and 0.72 on traditional boards


@dataclass(frozen=True)
class MeasurementOptions:
    """The prior for the discs' shape, which candidates are fitted, and the options of each step."""

    sizing_probability: float = 0.6  # only candidates this probable set the radius, if there are any
    radius_sigma_share: float = 0.04  # the error of the network's radius
    # A radius known beforehand replaces the network's when they agree within this many of those sigmas.
    known_radius_sigmas: float = 2
    known_radius_sigma_share: float = 0.02
    height_sigma_radii: float = 0.09  # covers every kind of board
    preset_height_sigma_radii: float = 0.015  # covers the makers of one kind
    in_hole_radii: float = 0.2  # a disc this near the centre has dropped in, and is left to the hole network
    beyond_line_radii: float = 0.5  # one centred farther than this past the outer line is in the ditch
    max_discs: int = 64  # more than four sides own: past this the picture is not of a game
    hiding_share: float = 0.7  # a disc with less of it covered than this still shows
    clipped_level: int = 250  # JPEG's ringing keeps a clipped channel a little under 255
    max_glare_surface_level: int = 200  # in its darkest channel; on a paler surface, discs clip too
    detection: DetectionOptions = DETECTION_OPTIONS
    cylinders: CylinderOptions = CYLINDER_OPTIONS
    colour: FaceColourOptions = FACE_COLOUR_OPTIONS


MEASUREMENT_OPTIONS = MeasurementOptions()


@dataclass(frozen=True, eq=False)
class Measurements:
    """Candidate discs on the surface, the hole, and the parts of the scoring area that cannot be seen."""

    board: Calibration
    discs: Cylinders
    probabilities: Array  # for each candidate, the network's probability that it is a disc
    covered_shares: Array  # for each candidate, the share of it that a hand or a caption covers
    burnt_out: Array  # for each candidate, whether it is clipped white on a surface that is not
    face_lab: Array  # (N, 3): each candidate's colour
    surface_rgb: Array
    lighting: BoardLight
    top_down_rgb: Array  # the picture on `BOARD_GRID`
    hole: Hole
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
    options: MeasurementOptions = MEASUREMENT_OPTIONS,
) -> Measurements:
    """Find and measure the discs in the picture that `board` describes. `radius_mm` is theirs, if known."""
    top_down_rgb = rectify(rgb, board.view, board.camera, BOARD_GRID)
    detections = detect_discs(top_down_rgb, board.camera, networks.discs, options.detection)
    prior = _shape_prior(detections, preset, radius_mm, options)
    chosen = _on_surface(rgb, board, detections, prior, options)
    discs = fit_cylinders(rgb, board, detections.seen_mm[chosen], prior, options.cylinders)
    colours = FaceColourSampler(rgb, board, discs, top_down_rgb, options.colour)
    covered_shares = _covered_shares(detections.occluded, discs.radius_mm)
    hidden_mm, out_of_frame_mm = _unseen_cells_mm(
        rgb, board, detections.cells_mm, covered_shares > options.hiding_share, discs
    )
    top_down_mm = detections.seen_mm[chosen] @ facing(board.camera)
    return Measurements(
        board=board,
        discs=discs,
        probabilities=detections.probabilities[chosen],
        covered_shares=covered_shares[CELLS.indexes(top_down_mm)],
        burnt_out=_burnt_out(top_down_rgb, top_down_mm, options),
        face_lab=colours.disc_lab(),
        surface_rgb=colours.surface_rgb,
        lighting=colours.lighting,
        top_down_rgb=top_down_rgb,
        hole=measure_hole(rgb, board, discs, colours, networks.hole),
        occluded_mm=detections.cells_mm[detections.occluded],
        hidden_mm=hidden_mm,
        out_of_frame_mm=out_of_frame_mm,
        overexposed_share=_overexposed_share(top_down_rgb, options.clipped_level),
    )


def _shape_prior(
    detections: Detections, preset: Preset | None, known_radius_mm: float | None, options: MeasurementOptions
) -> ShapePrior:
    sure = detections.probabilities > options.sizing_probability
    radii_mm = detections.radii_mm[sure] if sure.any() else detections.radii_mm
    radius_mm = float(np.median(radii_mm)) if len(radii_mm) else known_radius_mm or USUAL_DISC_RADIUS_MM
    sigma_share = options.radius_sigma_share
    if (
        known_radius_mm
        and abs(np.log(known_radius_mm / radius_mm)) < options.known_radius_sigmas * sigma_share
    ):
        radius_mm, sigma_share = known_radius_mm, options.known_radius_sigma_share
    if preset and preset.disc_height_mm:
        height = 2 * preset.disc_height_mm / preset.disc_mm, options.preset_height_sigma_radii
    else:
        height = USUAL_HEIGHT_RADII, options.height_sigma_radii
    return ShapePrior(radius_mm, sigma_share * radius_mm, *height)


def _on_surface(
    rgb: Array, board: Calibration, detections: Detections, prior: ShapePrior, options: MeasurementOptions
) -> Array:
    """The indices of the candidates that are in the picture, and neither in the hole nor in the ditch."""
    from_centre_mm = length(
        board.camera.beneath(detections.seen_mm, prior.radius_mm * prior.height_radii / 2)
    )
    past_hole = from_centre_mm > options.in_hole_radii * prior.radius_mm
    before_ditch = from_centre_mm < OUTER_RING_MM + options.beyond_line_radii * prior.radius_mm
    in_picture = inside(rgb, board.view.to_image(detections.seen_mm))
    return np.flatnonzero(past_hole & before_ditch & in_picture)[: options.max_discs]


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


def _burnt_out(top_down_rgb: Array, top_down_mm: Array, options: MeasurementOptions) -> Array:
    """Whether each point is clipped in all three channels, on a surface that is well short of that."""
    surface_level = np.median(top_down_rgb[::CELL_PX, ::CELL_PX][INNER_CELLS].min(axis=1))
    levels = top_down_rgb[BOARD_GRID.indexes(top_down_mm)].min(axis=1)
    return (levels >= options.clipped_level) & (surface_level < options.max_glare_surface_level)


def _overexposed_share(top_down_rgb: Array, clipped_level: int) -> float:
    """The share of the scoring area with two channels clipped, which leaves no hue.

    One channel alone clips on any warm, well-lit wood.
    """
    clipped = top_down_rgb[::CELL_PX, ::CELL_PX][INNER_CELLS] >= clipped_level
    return float(np.mean(clipped.sum(axis=1) >= 2))
