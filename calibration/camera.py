"""Where the camera stands, which is all that correcting for a disc's height needs."""

from dataclasses import dataclass

import numpy as np

from .geometry import Array
from .view import BoardView

LOG_FOCAL_STEPS = np.linspace(-1.6, 2.6, 421)  # from a fifth of the expected focal length to 13 times it

# What is believed of the focal length before the board's shape is looked at.
# A phone's main camera is a 26 mm equivalent, and the 35 mm frame's half-diagonal is 21.6 mm.
USUAL_HALF_DIAGONALS = 26 / 21.63
GUESSED_SIGMA = 0.45  # of its logarithm: wide lenses and zooms are both common
EXIF_SIGMA = 0.06  # EXIF is rounded, and knows nothing of later cropping
# How far a board seen through the right focal length may still seem from round: paint, lens, cropping.
ROUNDNESS_SIGMA = 0.004


@dataclass(frozen=True, eq=False)
class Camera:
    """The lens's position (x, y, z) in board millimetres, and the doubt in it as a share of its distance."""

    position_mm: Array
    doubt: float = 0.0

    @property
    def tilt_deg(self) -> float:
        """The angle from the vertical at which the centre of the board is seen."""
        x, y, z = self.position_mm
        return float(np.degrees(np.arctan2(np.hypot(x, y), z)))

    def lean(self, xy_mm: Array) -> Array:
        """How far a point over `xy_mm` seems to slide across the surface for each millimetre of height."""
        return (xy_mm - self.position_mm[:2]) / self.position_mm[2]

    def seen_at(self, xy_mm: Array, height_mm: float | Array) -> Array:
        """Project a point `height_mm` above `xy_mm` onto the surface, along the camera's line of sight."""
        foot, z = self.position_mm[:2], self.position_mm[2]
        return foot + (xy_mm - foot) * (z / (z - height_mm))

    def beneath(self, seen_mm: Array, height_mm: float | Array) -> Array:
        """The inverse of `seen_at`."""
        foot, z = self.position_mm[:2], self.position_mm[2]
        return foot + (seen_mm - foot) * ((z - height_mm) / z)


def _student_t_cost(squared_errors: Array, freedom: int = 4) -> Array:
    """The negative log density of Student's t, less a constant."""
    return (freedom + 1) / 2 * np.log1p(squared_errors / freedom)


def locate_camera(view: BoardView, focal_px: float | None) -> Camera:
    """Recover the camera from a view of the surface.

    The right focal length makes the board's two axes equally long and square to each other. That says
    much at a slant and nothing from overhead, so it is weighed against EXIF or, without, a usual phone.
    """
    centred = view.board_to_image / view.board_to_image[2, 2]
    centred = centred - np.outer([*view.lens.centre_px, 0], centred[2])
    expected_px = focal_px or USUAL_HALF_DIAGONALS * view.lens.unit_px
    poses = np.repeat(centred[None], len(LOG_FOCAL_STEPS), axis=0)
    poses[:, 2] *= expected_px * np.exp(LOG_FOCAL_STEPS)[:, None]
    stretches = np.linalg.svd(poses[:, :, :2], compute_uv=False)
    unroundness = np.log(stretches[:, 0] / stretches[:, 1])
    prior = (LOG_FOCAL_STEPS / (EXIF_SIGMA if focal_px else GUESSED_SIGMA)) ** 2
    # Both terms have heavy tails, so that a wrong EXIF tag or an off-centre crop cannot win alone.
    cost = _student_t_cost(prior) + _student_t_cost((unroundness / ROUNDNESS_SIGMA) ** 2)
    weights = np.exp(cost.min() - cost)
    best = int(np.argmin(cost))
    spread = float(np.sqrt(np.average((LOG_FOCAL_STEPS - LOG_FOCAL_STEPS[best]) ** 2, weights=weights)))
    left, sizes, right = np.linalg.svd(poses[best][:, :2], full_matrices=False)
    axes = left @ right
    origin = poses[best][:, 2] / sizes.mean()
    height_mm = abs(float(np.cross(axes[:, 0], axes[:, 1]) @ origin))
    return Camera(np.array([*(-axes.T @ origin), height_mm]), min(spread, GUESSED_SIGMA))
