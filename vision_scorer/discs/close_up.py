"""Look closely at each candidate disc: whether it is one, and whether it is stacked, marked or washed out.

Training and scoring both make the network's input here, so its numbers cannot be tuned.
"""

from dataclasses import dataclass

import numpy as np

from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, length, sample
from vision_scorer.calibration.networks import Network
from vision_scorer.calibration.view import BoardView
from vision_scorer.discs.top_down import LOG_LEVELS

CLOSE_UP_PX, CLOSE_UP_CHANNELS, CLOSE_UP_OUTPUTS = 48, 6, 4
PX_PER_RADIUS = 12  # fine enough to show a bottle cap's teeth
STRETCH_PER_LEAN = 0.35  # from lower down a patch takes in more of the surface, so that a stack fits in it
USUAL_LOG_LEVEL = 5.0  # of a well-lit board


@dataclass(frozen=True, eq=False)
class CloseUps:
    """The network's log odds (N,) for each candidate."""

    disc: Array
    stacked: Array  # that it lies on another disc, or under one
    marked: Array  # that a number, a sticker or a logo is on its top
    washed_out: Array  # that a spot of light hides its colour


def cut_patches(
    rgb: Array, view: BoardView, camera: Camera, seen_mm: Array, radius_mm: float, size_px: int = CLOSE_UP_PX
) -> tuple[Array, Array]:
    """A patch (N, size, size, 3) round each point, with the camera towards the bottom.

    Also returns (N, 2): how much things lean there, and the logarithm of the picture's pixels to a patch's.
    """
    lean = camera.lean(seen_mm) - (0, 1e-6)  # from straight above, the camera is at +y
    down = -lean / length(lean)[:, None] * radius_mm / PX_PER_RADIUS
    steps_mm = np.stack([down[:, ::-1] * (1, -1), down * (1 + STRETCH_PER_LEAN * length(lean))[:, None]], 1)
    centres_px = view.to_image(seen_mm)
    axes_px = view.to_image(seen_mm[:, None] + steps_mm) - centres_px[:, None]
    steps = np.arange(size_px, dtype=np.float32) - (size_px - 1) / 2
    centre, right, below = (  # as complex numbers, which NumPy adds several times as fast as pairs
        (xy_px @ (1, 1j)).astype(np.complex64)[:, None, None]
        for xy_px in (centres_px, *axes_px.swapaxes(0, 1))
    )
    points_px = (centre + right * steps + below * steps[:, None]).view(np.float32)
    patches = sample(rgb, points_px.reshape(-1, size_px, 2)).reshape(-1, size_px, size_px, 3)
    return patches, np.column_stack([length(lean), np.log(length(axes_px[:, 0]))])


def close_up_input(patches: Array, geometry: Array) -> Array:
    """(N, 6, size, size): log colour about each patch's mean, that mean, and the two of `cut_patches`."""
    levels = LOG_LEVELS[patches.transpose(0, 3, 1, 2)]
    means = levels.mean(axis=(1, 2, 3), keepdims=True)
    channels = np.empty((len(patches), CLOSE_UP_CHANNELS, *patches.shape[1:3]), np.float32)
    channels[:, :3], channels[:, 3:4] = (levels - means) * 2.5, means - USUAL_LOG_LEVEL
    channels[:, 4:] = (geometry * (0.4, 0.7))[..., None, None]
    return channels


def look_closely(
    rgb: Array, view: BoardView, camera: Camera, seen_mm: Array, radius_mm: float, network: Network
) -> CloseUps:
    """The network's answers for candidates seen at `seen_mm` (N, 2), among discs of this radius."""
    if not len(seen_mm):
        return CloseUps(*np.zeros((CLOSE_UP_OUTPUTS, 0)))
    return CloseUps(
        *network(close_up_input(*cut_patches(rgb, view, camera, seen_mm, radius_mm))).T.astype(float)
    )
