"""Draw the manual's pictures of how a sample is scored: `python -m training.figures`."""

import argparse
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

from calibration.board import ring_points_px
from calibration.curves import find_curves
from calibration.geometry import Array, length, resizing, transform
from calibration.presets import OUTER_RING_MM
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
WHITE = (255, 255, 255)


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
    """Four panels: the arcs, the fitted rings, what the network sees, and one fitted disc."""
    board, discs = measurements.board, measurements.discs
    rings_px = ring_points_px(board, 90)
    low_px, high_px = rings_px[2].min(axis=0), rings_px[2].max(axis=0)
    whole, to_panel = _panel(rgb, (low_px + high_px) / 2, 0.6 * (high_px - low_px).max())
    arcs = whole // 3
    _trace(arcs, find_curves(cv2.cvtColor(whole, cv2.COLOR_RGB2GRAY)).line_arcs, WHITE, closed=False)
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
    return np.hstack([np.pad(p, ((0, 0), (3, 3), (0, 0))) for p in (arcs, whole, top_down, close)])


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    side = FOLDER / "side.jpg"
    Image.fromarray(draw_overlay(open_photo(side), score_photo(side, twenties={"red": 1}))).save(
        IMAGES / "overlay.jpg"
    )
    image = WorkingImage.of(open_photo(FOLDER / "standing.jpg"), None)
    rgb = image.picture.rgb
    Image.fromarray(_steps(rgb, measure_discs(rgb, locate_board(image)[0], SHIPPED_NETWORKS))).save(
        IMAGES / "steps.jpg", quality=88
    )
    overhead = FOLDER / "overhead.jpg"
    close_call = Image.fromarray(draw_overlay(open_photo(overhead), score_photo(overhead)))
    close_call.reduce(2).save(IMAGES / "close-call.jpg", quality=88)


if __name__ == "__main__":
    main()
