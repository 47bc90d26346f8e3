"""Draw a seated player in three dimensions, as shaded limbs that follow the fingertip."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from vision_scorer.calibration.geometry import Array

from training.render.scene import Lighting, Viewpoint
from training.simulate.appearance import Person
from training.simulate.keyframes import HandKeyframes

# Joints in millimetres from the forefinger's tip: back along the arm, towards the little finger, and up.
# Each row is a digit's tip, middle joint and knuckle. The thumb comes last, and then the wrist.
_POSES = {
    "flat": """
        0 0 0  36 0 14  78 2 24
        -6 21 0  33 20 16  77 21 26
        0 41 0  37 39 14  80 39 24
        18 61 0  48 58 10  85 55 19
        52 -38 0  84 -32 8  125 -8 16
        165 26 24""",
    "pointing": """
        0 0 0  42 0 14  84 2 28
        82 20 6  56 21 18  84 21 30
        86 37 6  60 39 17  87 39 28
        92 52 6  70 55 15  92 55 24
        62 -10 8  92 -22 14  130 -6 22
        170 26 34""",
    "pinching": """
        0 0 0  18 2 28  56 4 46
        6 18 2  18 21 31  56 23 48
        28 34 12  28 39 35  60 41 46
        44 50 18  42 55 34  68 57 41
        20 -18 0  56 -28 16  102 -8 32
        140 28 46""",
    "cocked": """
        0 0 0  4 2 27  42 4 42
        6 30 0  12 26 27  46 23 43
        14 50 0  20 45 24  52 41 39
        32 68 0  36 62 18  62 57 32
        12 -15 0  48 -26 10  94 -8 24
        130 30 34""",
}
POSES = {name: np.array(rows.split(), float).reshape(16, 3) for name, rows in _POSES.items()}
WRIST, CUFF, ELBOW, SHOULDER, HIP, CHEST, FACE, CROWN = range(15, 23)
FOREARM_MM, UPPER_ARM_MM = 255.0, 300.0
SEAT_MM, SHOULDER_ASIDE_MM, SHOULDER_HEIGHT_MM = 860.0, 170.0, 320.0  # of a player who sits upright
BODY_MM, HIP_HEIGHT_MM = 160.0, 135.0  # the body's radius, and the height above which it leans

# Each limb is two joints and their radii. The groups are drawn one after another.
_DIGITS = range(0, 15, 3)
LIMB_GROUPS: dict[str, Sequence[tuple[int, int, float, float]]] = {
    "fingertips": [(tip, tip + 1, 8, 9.5) for tip in _DIGITS],
    "hand": [(tip + 1, tip + 2, 9.5, 11.5) for tip in _DIGITS]
    + [(tip + 2, WRIST, 13, 25) for tip in _DIGITS]
    + [(WRIST, ELBOW, 25, 40)],
    "sleeve": [(CUFF, ELBOW, 38, 48), (ELBOW, SHOULDER, 48, 60)],
    "body": [(HIP, CHEST, BODY_MM, BODY_MM)],
    "face": [(FACE, CROWN, 75, 85)],
    "hair": [(CROWN, CROWN, 90, 90)],
}
_LIMBS = np.array([limb for limbs in LIMB_GROUPS.values() for limb in limbs])
_ENDS, _RADII_MM = _LIMBS[:, :2].astype(int), _LIMBS[:, 2:]
_GROUP_OF_LIMB = np.array([name for name, limbs in LIMB_GROUPS.items() for _ in limbs])
_SHADOWING = [6, 11, 15]  # the limbs whose shadows stand for all: the middle finger, the palm and the forearm
# A limb looks round when drawn as bands, each narrower, higher and brighter than the last.
BAND_WIDTHS, BAND_LIGHT = np.array([1.0, 0.86, 0.66, 0.4]), (0.7, 0.81, 0.91, 0.98)
_HALF_TURN = np.exp(1j * np.linspace(np.pi / 2, 3 * np.pi / 2, 8))
_CAPS = np.stack([_HALF_TURN, -_HALF_TURN])
SUBPIXEL_BITS = 4
NEAREST_MM = 150.0  # a joint behind the camera is drawn as if at this depth, far outside the picture
SHADOW_REDUCTION = 6  # shadows are soft, so they are drawn this many times smaller


def joints_mm(hand: HandKeyframes, outward: complex, person: Person, time_s: float) -> Array:
    """The (23, 3) joints of the player who sits in the direction `outward`."""
    tip, z_mm = hand.at(time_s) or hand.positions[0]
    phase = 40 * person.size
    tremor = complex(math.sin(1.3 * time_s + phase), math.sin(2.1 * time_s + 2 * phase))
    tip += tremor * (0.4 + max(z_mm - 25, 0) / 12)  # a raised hand wavers more than one at rest
    aside = -1j * outward * hand.handedness
    seated = outward * SEAT_MM + aside * SHOULDER_ASIDE_MM
    back = (seated - tip) / abs(seated - tip)
    side = -1j * back * hand.handedness
    before, after, share = hand.pose_at(time_s)
    pose = POSES[after] if share == 1 else POSES[before] + (POSES[after] - POSES[before]) * share
    axes = np.array([[back.real, back.imag, 0], [side.real, side.imag, 0], [0, 0, 1]]) * person.size
    joints = np.empty((CROWN + 1, 3))
    joints[:CUFF] = pose @ axes + (tip.real, tip.imag, z_mm)
    wrist, wrist_z_mm = complex(*joints[WRIST, :2]), joints[WRIST, 2]
    stretch = min(max(1 - (tip / outward).real / 340, 0), 1.4)  # 0 at the rim, and 1 at the hole
    elbow, elbow_z_mm = wrist + back * FOREARM_MM * person.size, max(wrist_z_mm, 35) + 10 + 90 * stretch
    upper_arm_mm = math.hypot(abs(seated - elbow), SHOULDER_HEIGHT_MM - elbow_z_mm)
    lean = (elbow - seated) * max(1 - UPPER_ARM_MM / upper_arm_mm, 0)
    chest, height_mm = outward * SEAT_MM + lean, SHOULDER_HEIGHT_MM - abs(lean) / 6
    cuff_share = 1 - person.sleeve
    body = (
        (wrist + (elbow - wrist) * cuff_share, wrist_z_mm + (elbow_z_mm - wrist_z_mm) * cuff_share),
        (elbow, elbow_z_mm),
        (seated + lean, height_mm),
        (outward * SEAT_MM, HIP_HEIGHT_MM),
        (chest, height_mm - 90),
        (chest - outward * 50, height_mm + 130),
        (chest - outward * 25, height_mm + 190),
    )
    joints[CUFF:] = [(at.real, at.imag, z) for at, z in body]
    return joints


class Projection:
    """A viewpoint's projection of points at any height, even above the camera."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        plane, (x, y, z) = viewpoint.view.board_to_image, viewpoint.camera.position_mm
        upward = -(plane @ (x, y, 1)) / z  # the camera's own position projects to nothing
        matrix = np.column_stack([plane[:, :2], upward, plane[:, 2]])
        self._matrix, self.focal_px = matrix.T / np.linalg.norm(matrix[2, :3]), viewpoint.focal_px
        self.flatness = z / math.hypot(x, y, z)  # the height of a circle on the board, over its width

    def __call__(self, points_mm: Array) -> tuple[Array, Array]:
        """The pixels, as x + iy, and the depths in millimetres of (..., 3) points."""
        seen = points_mm @ self._matrix[:3] + self._matrix[3]
        depths_mm = np.maximum(seen[..., 2], NEAREST_MM)
        return (seen[..., 0] + 1j * seen[..., 1]) / depths_mm, depths_mm


def _outlines(ends_px: Array, radii_px: Array, widths: Array) -> Array:
    """The (bands, limbs, corners, 2) fixed-point outlines of limbs, from their (limbs, 2) ends and radii."""
    along = np.exp(1j * np.angle(ends_px[:, 1] - ends_px[:, 0]))[:, None, None]
    widths = widths[:, None, None, None]
    corners = ends_px[..., None] + radii_px[..., None] * (along * _CAPS * widths - 0.4j * (1 - widths))
    return (corners * 2**SUBPIXEL_BITS).view(float).astype(np.int32).reshape(len(widths), len(ends_px), -1, 2)


@cache
def _band_colours(colour: tuple[float, float, float]) -> list[list[float]]:
    return (255 * np.outer(BAND_LIGHT, colour)).tolist()


def _fill_limbs(rgb: Array, outlines: Array, colour: tuple[float, float, float]) -> None:
    for band, (limbs, shade) in enumerate(zip(outlines, _band_colours(colour), strict=True)):
        for outline in limbs:
            cv2.fillConvexPoly(rgb, outline, shade, cv2.LINE_8 if band else cv2.LINE_AA, SUBPIXEL_BITS)


@dataclass(frozen=True, eq=False)
class Figure:
    """One player at one moment, as a camera sees them."""

    person: Person
    joints_mm: Array
    projection: Projection
    outlines: dict[str, Array]  # of the limbs in the picture, by group, from the farthest to the nearest
    depth_mm: float  # of the wrist

    @classmethod
    def of(cls, person: Person, joints: Array, projection: Projection, size_px: tuple[int, int]) -> "Figure":
        joints_px, depths_mm = projection(joints)
        ends_px = joints_px[_ENDS]
        outlines = _outlines(
            ends_px, _RADII_MM * person.size * projection.focal_px / depths_mm[_ENDS], BAND_WIDTHS
        )
        low, high = outlines[0].min(axis=1) >> SUBPIXEL_BITS, outlines[0].max(axis=1) >> SUBPIXEL_BITS
        in_picture = ((high >= 0) & (low < size_px)).all(axis=1)
        head = ["face", "hair"] if depths_mm[CROWN] < depths_mm[FACE] else ["hair", "face"]
        arm = ["hand", "sleeve"]
        order = [*arm, "body", *head] if depths_mm[CHEST] < depths_mm[ELBOW] else ["body", *head, *arm]
        groups = {name: outlines[:, in_picture & (name == _GROUP_OF_LIMB)] for name in ("fingertips", *order)}
        return cls(person, joints, projection, groups, depths_mm[WRIST])

    def draw_fingertips(self, rgb: Array) -> None:
        """Draw the only part that is ever low enough to be behind a disc."""
        _fill_limbs(rgb, self.outlines["fingertips"], self.person.skin)

    def draw_above_fingertips(self, rgb: Array) -> None:
        person = self.person
        colours = {"hand": person.skin, "face": person.skin, "hair": person.hair}
        for name, outlines in self.outlines.items():
            if name != "fingertips" and outlines.size:
                _fill_limbs(rgb, outlines, colours.get(name, person.shirt))

    def cast_shadow(self, rgb: Array, lighting: Lighting) -> None:
        """Darken the board under the hand and the forearm."""
        slope_x, slope_y, strength, _ = lighting.lamps[0]
        ends_mm = self.joints_mm[_ENDS[_SHADOWING]]
        ends_px, depths_mm = self.projection(ends_mm + ends_mm[..., 2:] * (slope_x, slope_y, -1))
        radii_px = (_RADII_MM[_SHADOWING] + 12) * self.projection.focal_px / depths_mm
        outlines = _outlines(ends_px, radii_px * self.projection.flatness, BAND_WIDTHS[:1])[0]
        corners_px, margin_px = outlines.reshape(-1, 2) >> SUBPIXEL_BITS, 3 * SHADOW_REDUCTION
        low = np.maximum(corners_px.min(axis=0) - margin_px, 0) // SHADOW_REDUCTION * SHADOW_REDUCTION
        right, bottom = np.maximum(corners_px.max(axis=0) + margin_px, 0)
        patch = rgb[low[1] : bottom, low[0] : right]
        if not patch.size:
            return
        height, width = patch.shape[:2]
        light = np.full((height // SHADOW_REDUCTION + 1, width // SHADOW_REDUCTION + 1, 3), 255, np.uint8)
        for outline in ((outlines - (low << SUBPIXEL_BITS)) // SHADOW_REDUCTION).astype(np.int32):
            cv2.fillConvexPoly(light, outline, [255 * (0.92 - strength / 2)] * 3, cv2.LINE_AA, SUBPIXEL_BITS)
        enlarged = cv2.resize(cv2.blur(light, (3, 3)), None, fx=SHADOW_REDUCTION, fy=SHADOW_REDUCTION)
        cv2.multiply(patch, enlarged[:height, :width], patch, 1 / 255)


def draw_lower_body(rgb: Array, projection: Projection, outward: complex, person: Person) -> None:
    """Draw the part of a player that never moves, from the hips down."""
    at = outward * SEAT_MM
    ends_px, depths_mm = projection(np.array([[(at.real, at.imag, z_mm) for z_mm in (HIP_HEIGHT_MM, -450)]]))
    radii_px = BODY_MM * person.size * projection.focal_px / depths_mm
    _fill_limbs(rgb, _outlines(ends_px, radii_px, BAND_WIDTHS), person.shirt)
