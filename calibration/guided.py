"""Find the board from a person's rough points, or from where it last was."""

from dataclasses import replace

import cv2
import numpy as np

from .alignment import align_rings
from .fit import REACHES_STEPS, BoardFit, fit_board, fit_lines
from .geometry import Array, length, resize, transform
from .hints import RING_NAMES
from .networks import BoardNetworks
from .rings import USUAL_RINGS_MM, Rings
from .search import FoundBoard
from .verify import is_plausible, verify_board
from .view import BoardView, CameraImage, Lens

POINTS_FOR_A_RING = 5  # an ellipse has five unknowns
NARROWEST_PX, WIDEST_HALF_DIAGONALS, FLATTEST = 10, 8, 0.05  # beyond these the points lie along a line
# Where perspective may put the centre, in ellipse radii: mostly towards the top of the picture.
TRIED_CENTRES = np.array([(x, y) for x in np.arange(-0.1, 0.11, 0.05) for y in np.arange(-0.35, 0.11, 0.05)])
NEARLY_AS_GOOD_MM = 12  # summed over the points: a fingertip cannot choose between such fits

# How far a person's points may be from the lines.
ROUGH_RADIUS_PX = 260  # at this size a point that is a finger's width out is still within reach
ROUGH_REACHES_STEPS = (24, 12)
FARTHEST_POINT_MM = 20  # the median miss of points that are on the board that was found
# A person has said that this is a board, so its lines need only show well enough to be traced.
LEAST_COVERAGE = 0.5


def recentring(centres: Array) -> Array:
    """The homographies (K, 3, 3) that keep the unit circle and take each of the centres to the origin."""
    gamma = 1 / np.sqrt(1 - (centres**2).sum(axis=1))[:, None]
    maps = np.empty((len(centres), 3, 3))
    maps[:, :2, :2] = (
        np.eye(2) + (gamma**2 / (gamma + 1))[..., None] * centres[:, :, None] * centres[:, None, :]
    )
    maps[:, :2, 2] = maps[:, 2, :2] = -gamma * centres
    maps[:, 2, 2] = gamma[:, 0]
    return maps


def rings_through(points_px: Array, ring_names: list[str], lens: Lens) -> list[Rings]:
    """Rough rings through the points: one set if two rings have points, or else a range of perspectives.

    Raises ValueError when no ring has five points that make an ellipse.
    """
    rings = np.array([RING_NAMES.index(name) for name in ring_names])
    main = int(np.bincount(rings).argmax())
    on_main = np.unique(points_px[rings == main].astype(np.float32), axis=0)
    if len(on_main) < POINTS_FOR_A_RING:
        raise ValueError(f"Give at least {POINTS_FOR_A_RING} different points on one ring, spread round it.")
    centre_px, widths_px, angle_deg = cv2.fitEllipseDirect(on_main)
    spread = np.linalg.svd(on_main - on_main.mean(axis=0), compute_uv=False)
    if not (
        min(widths_px) > NARROWEST_PX
        and max(widths_px) < WIDEST_HALF_DIAGONALS * lens.unit_px
        and spread[1] > FLATTEST * spread[0]
    ):
        raise ValueError("The points do not lie round a ring. Spread them all the way round it.")
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    turning = np.array([[cos, -sin], [sin, cos]])
    axes_px = turning * (np.array(widths_px) / 2) @ turning.T
    to_image = np.vstack([np.column_stack([axes_px, centre_px]), [0, 0, 1]])
    per_mm = 1 / USUAL_RINGS_MM[main]
    centres = TRIED_CENTRES
    maps = to_image @ np.linalg.inv(recentring(centres * (main + 1) / 3)) @ np.diag([per_mm, per_mm, 1])
    misses_mm = np.array(
        [np.abs(length(transform(np.linalg.inv(m), points_px)) - USUAL_RINGS_MM[rings]).sum() for m in maps]
    )
    return [
        Rings(BoardView(m, lens), USUAL_RINGS_MM, True)
        for m in maps[misses_mm < misses_mm.min() + NEARLY_AS_GOOD_MM]
    ]


def find_board_through(
    picture: CameraImage, networks: BoardNetworks, points_px: Array, ring_names: list[str]
) -> FoundBoard | None:
    """The board that a person's points lie on: aligned by the ring network, or else traced from them."""
    guesses = rings_through(points_px, ring_names, picture.lens)
    rough = guesses[len(guesses) // 2]
    wanted_mm = USUAL_RINGS_MM[[RING_NAMES.index(name) for name in ring_names]]
    alignment = align_rings(picture, networks.rings, rough)
    misses_mm = np.abs(length(alignment.rings.view.to_board(points_px)) - wanted_mm)
    if verify_board(alignment) and np.median(misses_mm) < FARTHEST_POINT_MM:
        return FoundBoard(fit_board(picture.grey, alignment), alignment.board_logit)
    resized, to_resized = resize(picture.grey, min(1.0, ROUGH_RADIUS_PX / rough.radius_px))
    starts = [
        replace(guess, view=guess.view.in_picture(to_resized), dark_lines=dark_lines)
        for guess in guesses
        for dark_lines in (True, False)
    ]
    fits = (fit_lines(resized, start, ROUGH_REACHES_STEPS) for start in starts)
    best = max(fits, key=lambda fit: fit.coverage).rings
    best = replace(best, view=BoardView(np.linalg.inv(to_resized) @ best.view.board_to_image, picture.lens))
    traced = find_board_again(picture, best)
    return FoundBoard(traced) if traced else None


def find_board_again(picture: CameraImage, last: Rings) -> BoardFit | None:
    """The board, if it lies within a few millimetres of these rings."""
    fit = fit_lines(picture.grey, last, REACHES_STEPS)
    return fit if fit.coverage > LEAST_COVERAGE and is_plausible(fit.rings) else None
