"""Measure the centre hole, whose painted floor can look just like a sunk disc."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision_scorer.calibration.board import Calibration
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, length
from vision_scorer.discs.cylinders import Cylinders
from vision_scorer.discs.face_colour import FaceColourSampler
from vision_scorer.discs.networks import Network
from vision_scorer.discs.top_down import (
    BLACK_LEVEL,
    CHANNELS,
    HOLE_GRID,
    LOG_LEVELS,
    USUAL_RADIUS_MM,
    exposure,
    facing,
    network_input,
    rectify,
)

HOLE_CHANNELS, HOLE_OUTPUTS = CHANNELS + 5, 8
SIDEWAYS_CHANNEL = 3  # of `network_input`: the parallax to the right, which a mirror reverses
_POINTS_MM = HOLE_GRID.points_mm()
_DISTANCES_MM = length(_POINTS_MM)
OUTLINE_MM = 3.0  # the softness of the outline that the network is shown
SUNK_TOP_HEIGHTS = 0.35  # a sunk disc stands this share of its height above the surface


def hole_input(
    patch_rgb: Array, camera: Camera, disc_radius_mm: float | None, empty_rgb: Array | None
) -> Array:
    """The network's input for a patch on `HOLE_GRID`. What is not known is left as zeros.

    After the channels of `network_input` come the change in log colour since `empty_rgb`, whether that was
    given, and the outline that a disc would have, as a painted floor is a tenth wider.
    """
    channels = np.zeros((HOLE_CHANNELS, *patch_rgb.shape[:2]), np.float32)
    channels[:CHANNELS] = network_input(patch_rgb, exposure(patch_rgb), _POINTS_MM, camera)
    if empty_rgb is not None:
        change = (cv2.LUT(patch_rgb, LOG_LEVELS) - cv2.LUT(empty_rgb, LOG_LEVELS)).transpose(2, 0, 1)
        channels[CHANNELS:-2] = 4 * (change - np.median(change[:, ::4, ::4], axis=(1, 2), keepdims=True))
        channels[-2] = 1
    if disc_radius_mm:
        channels[-1] = 1 + np.tanh((disc_radius_mm - _DISTANCES_MM) / OUTLINE_MM)
    return channels


def ask_hole_network(network: Network, channels: Array) -> Array:
    """The network's answers for `hole_input`, averaged with those for its mirror image.

    They are the logit of a sunk disc, the hole's x and y in millimetres and its log radius, that disc's log
    colour against the patch's exposure, and the logit of a disc that leans into the hole.
    """
    mirrored = channels[..., ::-1].copy()
    mirrored[SIDEWAYS_CHANNEL] *= -1
    straight, other = network(np.stack([channels, mirrored]))
    other[1] *= -1
    return (straight + other).astype(float) / 2


@dataclass(frozen=True, eq=False)
class Hole:
    """The hole as it looks in one picture. `position.judge_position` decides whether it holds a 20."""

    xy_mm: Array
    radius_mm: float
    sunk_logit: float  # the log odds of a sunk disc, among holes of which three in eight hold one
    leaning_logit: float
    lab: Array  # the colour where a sunk disc's face would be
    paint_lab: Array  # that disc's own colour, without the blur of the surface round it
    patch_rgb: Array  # on `HOLE_GRID`


def measure_hole(
    rgb: Array,
    board: Calibration,
    discs: Cylinders,
    colours: FaceColourSampler,
    network: Network,
    is_size_known: bool,
) -> Hole:
    """The hole in the picture that `board` describes. `is_size_known` says if discs gave their radius."""
    camera, patch = board.camera, rectify(rgb, board.view, board.camera, HOLE_GRID)
    channels = hole_input(patch, camera, discs.radius_mm if is_size_known else None, None)
    logit, x, y, log_radius, *log_paint, leaning_logit = ask_hole_network(network, channels).tolist()
    xy_mm = np.array([x, y]) @ facing(camera).T
    face_mm = camera.seen_at(xy_mm[None], SUNK_TOP_HEIGHTS * discs.height_mm)
    paint_rgb = np.clip(np.exp(np.array(log_paint) + exposure(patch)) - BLACK_LEVEL, 0, 255)
    lab, paint_lab = colours.hole_lab(face_mm, paint_rgb)
    return Hole(
        xy_mm, float(USUAL_RADIUS_MM * np.exp(log_radius)), logit, leaning_logit, lab, paint_lab, patch
    )
