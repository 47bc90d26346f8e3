"""Draw the manual's pictures of how a sample is scored: `python -m training.figures`."""

import argparse
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image
from vision_scorer.calibration.geometry import (
    Array,
    directions,
    even_angles,
    length,
    resizing,
    sample,
    transform,
)
from vision_scorer.calibration.networks import ANSWER_ANGLES, POLAR_RADII_MM, WRAPPED_ROWS, polar_input
from vision_scorer.calibration.presets import OUTER_RING_MM
from vision_scorer.calibration.proposals import finder_square, propose_boards
from vision_scorer.calibration.search import find_board
from vision_scorer.calibration.view import CameraImage, Lens

from training.render.hall import render_hall
from training.samples import FOLDER
from vision_scorer import score_photo
from vision_scorer.discs.measurement import Measurements, measure_discs
from vision_scorer.discs.silhouettes import silhouettes
from vision_scorer.discs.top_down import BOARD_GRID, facing, rectify
from vision_scorer.draw.overlay import draw_overlay
from vision_scorer.draw.palette import DOUBT, RING
from vision_scorer.media.photos import open_photo
from vision_scorer.scoring.locate import WorkingImage, locate_board
from vision_scorer.scoring.onnx_networks import SHIPPED_NETWORKS

IMAGES = FOLDER.parent / "docs" / "images"
PANEL_PX = 400
SUBPIXEL_BITS = 4
HALL_SEED = 5_000_114  # a low camera, among players


def _panel(rgb: Array, centre_px: Array, reach_px: float) -> tuple[Array, Array]:
    """A square crop around a point at the panel's size, and the 3 x 3 map from `rgb` onto it."""
    zoom = PANEL_PX / (2 * reach_px)
    to_panel = resizing((zoom, zoom), tuple((reach_px - centre_px) * zoom))
    if zoom < 1:
        rgb = cv2.GaussianBlur(rgb, (0, 0), 0.4 / zoom)
    size = (PANEL_PX, PANEL_PX)
    return cv2.warpAffine(
        rgb, to_panel[:2], size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    ), to_panel


def _trace(panel: Array, curves_px: Iterable[Array], colour: tuple[int, ...], *, closed: bool = True) -> None:
    points = [np.rint(curve * 2**SUBPIXEL_BITS).astype(np.int32) for curve in curves_px]
    cv2.polylines(panel, points, closed, colour, 2, cv2.LINE_AA, SUBPIXEL_BITS)


def _steps(rgb: Array, measurements: Measurements) -> Array:
    """Three panels: the fitted rings, what the network sees, and one fitted disc."""
    board, discs = measurements.board, measurements.discs
    rings_px = board.view.to_image(board.rings.points_mm(90))
    low_px, high_px = rings_px[2].min(axis=0), rings_px[2].max(axis=0)
    whole, to_panel = _panel(rgb, (low_px + high_px) / 2, 0.6 * (high_px - low_px).max())
    _trace(whole, transform(to_panel, rings_px), RING)

    middle_px = BOARD_GRID.to_px(np.zeros(2))
    top_down, to_panel = _panel(rectify(rgb, board.view, board.camera, BOARD_GRID), middle_px, middle_px[0])
    seen_mm = board.camera.seen_at(discs.xy_mm, discs.height_mm / 2) @ facing(board.camera)
    for x, y in transform(to_panel, BOARD_GRID.to_px(seen_mm)).round().astype(int).tolist():
        cv2.circle(top_down, (x, y), 16, DOUBT, 2, cv2.LINE_AA)

    outlines_px = board.view.to_image(silhouettes(discs.xy_mm, discs.shape_mm, board.camera)[0])
    outline_px = outlines_px[np.abs(length(discs.xy_mm) - OUTER_RING_MM / 3).argmin()]
    close, to_panel = _panel(rgb, outline_px.mean(axis=0), 1.1 * np.ptp(outline_px, axis=0).max())
    _trace(close, [transform(to_panel, outline_px)], DOUBT)
    _trace(close, transform(to_panel, rings_px), RING)
    return np.hstack([np.pad(p, ((0, 0), (3, 3), (0, 0))) for p in (whole, top_down, close)])


def _finder(rgb: Array) -> Array:
    """Three panels: the proposal, the board unrolled about it with the ring network's points, and the fit."""
    picture, whole_px = (
        CameraImage(rgb, Lens.of_picture((rgb.shape[1], len(rgb)))),
        np.array([(0, 0), rgb.shape[1::-1]]),
    )
    square, to_square = finder_square(rgb, whole_px)
    rough = propose_boards(picture, SHIPPED_NETWORKS.finder, whole_px)[0].rings
    proposed, to_panel = _panel(square, np.full(2, len(square) / 2), len(square) / 2)
    _trace(proposed, [transform(to_panel @ to_square, rough.outline_px)], DOUBT)

    rays_mm = (
        directions(even_angles(PANEL_PX))[:, None] * np.linspace(0, POLAR_RADII_MM[-1], PANEL_PX)[:, None]
    )
    unrolled = sample(rgb, rough.view.to_image(rays_mm))
    logits = SHIPPED_NETWORKS.rings(polar_input(rgb, rough.view)[None])[
        0, :3, WRAPPED_ROWS // 2 : -WRAPPED_ROWS // 2
    ]
    for columns in POLAR_RADII_MM[logits.argmax(axis=2)] / POLAR_RADII_MM[-1] * PANEL_PX:
        for x, y in zip(columns, ANSWER_ANGLES / (2 * np.pi) * PANEL_PX, strict=True):
            cv2.circle(unrolled, (round(x), round(y)), 3, RING, -1, cv2.LINE_AA)

    found = find_board(picture, SHIPPED_NETWORKS)
    assert found is not None
    rings = found.fit.rings
    fitted, to_panel = _panel(rgb, rings.centre_px, 1.3 * rings.radius_px)
    _trace(
        fitted,
        transform(to_panel, rings.view.to_image(rings.radii_mm[:, None, None] * directions(even_angles(90)))),
        RING,
    )
    return np.hstack([np.pad(p, ((0, 0), (3, 3), (0, 0))) for p in (proposed, unrolled, fitted)])


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    side = FOLDER / "side.jpg"
    Image.fromarray(draw_overlay(open_photo(side), score_photo(side, twenties={"red": 1}))).save(
        IMAGES / "overlay.jpg"
    )
    image = WorkingImage.of(open_photo(FOLDER / "standing.jpg"), None)
    rgb = image.picture.rgb
    Image.fromarray(
        _steps(rgb, measure_discs(rgb, locate_board(image, SHIPPED_NETWORKS)[0], SHIPPED_NETWORKS))
    ).save(IMAGES / "steps.jpg", quality=88)
    Image.fromarray(_finder(render_hall(HALL_SEED).rgb)).save(IMAGES / "finder.jpg", quality=88)
    overhead = FOLDER / "overhead.jpg"
    close_call = Image.fromarray(draw_overlay(open_photo(overhead), score_photo(overhead)))
    close_call.reduce(2).save(IMAGES / "close-call.jpg", quality=88)


if __name__ == "__main__":
    main()
