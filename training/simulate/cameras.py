"""Where the cameras stand."""

import cmath
import math
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from vision_scorer.calibration.camera import Camera

from training.render.scene import Viewpoint, aim_camera

CAMERA_KINDS = ("above", "angled", "side")
NARROW_PX, WIDE_PX = (640, 480), (960, 540)
LOW_TILT_DEG = 55  # from lower than this, the rim and the surface hide discs in the ditch
SEAT_CLEARANCE_DEG = 40  # a camera any nearer to the line of a seat would be filming that player's back


@dataclass(frozen=True)
class CameraPlace:
    """A camera on a tripod. At an azimuth of 0 it stands at +y, with the first seat on the picture's left."""

    tilt_deg: float
    roll_deg: float
    distance_mm: float
    span_mm: float  # the picture's height at the board
    target_mm: tuple[float, float]  # the picture's centre: to the right of the hole, and towards the camera
    azimuth_deg: float = 0.0

    @property
    def kind(self) -> str:
        """One of `CAMERA_KINDS`."""
        return "side" if self.tilt_deg > LOW_TILT_DEG else "angled" if self.tilt_deg > 25 else "above"

    @property
    def picture_right(self) -> complex:
        """The direction on the board that runs to the picture's right."""
        roll, tilt = math.radians(self.roll_deg), math.radians(self.tilt_deg)
        turn = math.atan2(math.sin(roll), math.cos(roll) * math.cos(tilt))
        return cmath.rect(1, math.radians(self.azimuth_deg) + turn)

    def viewpoint(self, size_px: tuple[int, int], margin_px: int = 0, board_at: complex = 0) -> Viewpoint:
        """The view of a board whose centre is at `board_at`, with an extra `margin_px` on every side."""
        whole_px = (size_px[0] + 2 * margin_px, size_px[1] + 2 * margin_px)
        focal_px = size_px[1] * self.distance_mm / self.span_mm
        aimed = aim_camera(whole_px, self.tilt_deg, self.distance_mm, focal_px, self.target_mm, self.roll_deg)
        turn = cmath.rect(1, -math.radians(self.azimuth_deg))
        shift = board_at * turn
        move = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
        x, y, z = aimed.camera.position_mm
        foot = complex(x, y) / turn - board_at
        return replace(
            aimed,
            view=replace(aimed.view, board_to_image=aimed.view.board_to_image @ move),
            camera=Camera(np.array([foot.real, foot.imag, z])),
        )


FIXED_CAMERAS = {
    "above": CameraPlace(10, 0, 1100, 830, (0, 16)),
    "angled": CameraPlace(34, 0, 1200, 760, (0, 54.4)),
    "side": CameraPlace(69, 0, 2000, 620, (0, -80)),
}


def usual_size_px(kind: str) -> tuple[int, int]:
    """The size of picture for one of `CAMERA_KINDS`."""
    return WIDE_PX if kind == "side" else NARROW_PX


def random_camera(
    kind: str, seats: tuple[complex, ...], size_px: tuple[int, int], rng: Random
) -> CameraPlace:
    """A camera of one of `CAMERA_KINDS` that shows the whole board, from any azimuth clear of the seats."""
    between_deg, slack_deg = 360 / len(seats), 180 / len(seats) - SEAT_CLEARANCE_DEG
    azimuth_deg = 90 + between_deg * (rng.randrange(len(seats)) + 0.5) + rng.uniform(-slack_deg, slack_deg)
    if kind == "above":
        tilt_deg, distance_mm, span_mm = rng.uniform(0, 18), rng.uniform(1000, 1500), rng.uniform(830, 900)
        nearer_mm, azimuth_deg = 1.6 * tilt_deg, rng.uniform(0, 360)
    elif kind == "angled":
        tilt_deg, distance_mm, span_mm = rng.uniform(30, 50), rng.uniform(1200, 1700), rng.uniform(740, 820)
        nearer_mm = tilt_deg
    else:
        tilt_deg, distance_mm = rng.uniform(65, 75), rng.uniform(1900, 2600)
        span_mm, nearer_mm = rng.uniform(1020, 1250) * size_px[1] / size_px[0], rng.uniform(-180, 0)
    target_mm = (rng.uniform(-40, 40), nearer_mm)
    return CameraPlace(tilt_deg, rng.gauss(0, 1.5), distance_mm, span_mm, target_mm, azimuth_deg % 360)
