"""The description of a scene. Lengths are millimetres on a board scaled to a 304.8 mm outer ring."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from vision_scorer.calibration.camera import Camera
from vision_scorer.calibration.geometry import Array, directions, even_angles
from vision_scorer.calibration.view import BoardView, Lens

Colour = tuple[float, float, float]  # red, green and blue from 0 to 1


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """The true camera of a scene: its picture size, homography, position and focal length."""

    size_px: tuple[int, int]
    view: BoardView
    camera: Camera
    focal_px: float

    def project(self, xy_mm: Array, z_mm: float) -> Array:
        """The pixels (..., 2) of board points (..., 2) at the height `z_mm`."""
        return self.view.to_image(self.camera.seen_at(xy_mm, z_mm))

    def window(self, points_px: Array, margin_px: float = 2) -> tuple[slice, slice] | None:
        """The rows and columns that hold these points, or None when they are out of the picture."""
        low = np.clip(points_px.min(axis=0) - margin_px, 0, self.size_px).astype(int)
        high = np.clip(points_px.max(axis=0) + margin_px + 1, 0, self.size_px).astype(int)
        return None if (high - low).min() < 2 else np.s_[low[1] : high[1], low[0] : high[0]]

    def window_around(self, xy_mm: Array, radius_mm: float, *z_mm: float) -> tuple[slice, slice] | None:
        """The `window` of a circle at each of the heights `z_mm`."""
        circle_mm = xy_mm + BOUNDING_POLYGON * radius_mm
        return self.window(np.concatenate([self.project(circle_mm, z) for z in z_mm]))

    def surface_xy(self, window: tuple[slice, slice]) -> tuple[Array, Array]:
        """The x and y at which each pixel's ray meets the plane of the surface."""
        rows, columns = (np.arange(part.start, part.stop, dtype=np.float32) for part in window)
        x, y = columns[None], rows[:, None]
        if self.view.lens.k:
            undistorted = self.view.lens.undistort(np.stack(np.meshgrid(columns, rows), axis=-1))
            x, y = undistorted[..., 0], undistorted[..., 1]
        a, b, c = (x * row[0] + (y * row[1] + row[2]) for row in self.view.image_to_board.tolist())
        depth = np.maximum(c, 1e-6)  # rays above the horizon land very far away
        return a / depth, b / depth


BOUNDING_POLYGON = directions(even_angles(12)) * 1.05  # a polygon that holds the unit circle


@dataclass(frozen=True)
class DiscShape:
    """A cylinder whose two edges are rounded by quarter ellipses."""

    radius_mm: float
    height_mm: float
    rounding_mm: float
    rounding_height_mm: float

    @cached_property
    def profile(self) -> Array:
        """Rows of (z, radius, upward part of the normal), from the top down."""
        angles = np.linspace(np.pi / 2, 0, 6)
        z = self.height_mm - self.rounding_height_mm * (1 - np.sin(angles))
        top = np.stack([z, self.radius_mm - self.rounding_mm * (1 - np.cos(angles)), np.sin(angles)], 1)
        side = np.array([(z, self.radius_mm, 0) for z in np.linspace(z[-1], self.height_mm - z[-1], 9)[1:-1]])
        return np.concatenate([top, side, top[::-1] * (-1, 1, -1) + (self.height_mm, 0, 0)])

    def profile_at(self, z_mm: float) -> Array:
        """The profile of a disc whose base is at this height."""
        return np.add(self.profile, (z_mm, 0, 0))


@dataclass(frozen=True)
class SceneDisc:
    """One disc. It counts on the "surface" or "hole", not in "ditch", "holder", "fingers" or "stack"."""

    xy_mm: tuple[float, float]
    colour_word: str
    colour: Colour
    place: str = "surface"
    z_mm: float = 0.0
    mark: Array | None = field(default=None, compare=False)  # RGBA floats printed across its top
    slope_xy: tuple[float, float] = (0.0, 0.0)  # of a disc that leans into the hole


@dataclass(frozen=True, eq=False)
class Thing:
    """Something left on the board that is no disc, such as a bottle cap, a coin or a die."""

    xy_mm: tuple[float, float]
    profile: Array  # as `DiscShape.profile`
    colour: Colour
    mark: Array | None = None
    corners: int = 0  # or teeth, round its outline
    corner_share: float = 0.0  # of the radius, by which they stand out


@dataclass(frozen=True)
class Flash:
    """A spot of light over whatever lies at `xy_mm`. At a `peak` of 1 its middle is just white."""

    xy_mm: tuple[float, float]
    sigma_mm: float
    peak: float

    def in_picture(self, scene: "Scene") -> tuple[Array, float]:
        """Its centre and sigma in pixels. It blooms in the lens, and so is round in the picture."""
        ends_mm = np.array([self.xy_mm, np.add(self.xy_mm, (self.sigma_mm, 0))])
        centre_px, beside_px = scene.viewpoint.project(ends_mm, scene.shape.height_mm)
        return centre_px, float(np.linalg.norm(beside_px - centre_px))


@dataclass(frozen=True)
class Hand:
    """A hand whose forefinger is at `tip_mm`, on an arm that comes from the direction `from_rad`."""

    tip_mm: tuple[float, float, float]
    from_rad: float


@dataclass(frozen=True)
class SceneBoard:
    """A board's geometry and main colours. Its texture and markings come from the scene's seed."""

    rings_mm: tuple[float, float, float]
    line_mm: float
    surface_mm: float
    ditch_mm: float
    ditch_depth_mm: float
    rim_height_mm: float
    hole_xy_mm: tuple[float, float]
    hole_radius_mm: float
    hole_depth_mm: float
    turn_rad: float
    surface: Colour
    paint: Colour
    hole_floor: Colour
    wooden: bool
    true_scale: float = 1.0  # real millimetres to each of the scene's
    hole_wall: Colour | None = None  # None leaves it to the seed
    hole_varnish: float = 0.0  # how much the hole's floor mirrors its wall and the room
    # What old and home-made boards have.
    extra_rings_mm: tuple[float, ...] = ()  # which do not score
    zones: tuple[Colour, ...] = ()  # the paint inside each ring, from the innermost
    ornaments: int = 0
    rim_sides: int | None = None  # 0 is round, and None leaves it to the seed
    cut_mm: float = 1e4  # a travel board's straight edges are this far from its centre
    has_screws: bool = False  # in place of pegs


@dataclass(frozen=True)
class Lighting:
    """Lamps as (x, y, strength, softness), where (x, y) is the shadow cast by one millimetre of height."""

    lamps: tuple[tuple[float, float, float, float], ...]
    contact_shadow: float
    gloss: float


@dataclass(frozen=True)
class Scene:
    """Everything that decides a picture. `degradation` (0 to 1) scales glare, blur, noise and clutter."""

    seed: int
    viewpoint: Viewpoint
    board: SceneBoard
    shape: DiscShape
    lighting: Lighting
    discs: tuple[SceneDisc, ...]
    hands: tuple[Hand, ...] = ()
    holders_mm: tuple[tuple[float, float], ...] = ()
    caption: bool = False
    degradation: float = 0.5
    things: tuple[Thing, ...] = ()
    flashes: tuple[Flash, ...] = ()


def aim_camera(
    size_px: tuple[int, int],
    tilt_deg: float,
    distance_mm: float,
    focal_px: float,
    target_mm: tuple[float, float] = (0.0, 0.0),
    roll_deg: float = 0.0,
    lens_k: float = 0.0,
) -> Viewpoint:
    """A camera that looks at `target_mm` from the +y side, `tilt_deg` off the vertical."""
    tilt, roll = np.radians(tilt_deg), np.radians(roll_deg)
    forward = np.array([0, -np.sin(tilt), -np.cos(tilt)])
    right, down = np.array([1.0, 0, 0]), np.array([0, np.cos(tilt), -np.sin(tilt)])
    axes = np.stack(
        [right * np.cos(roll) + down * np.sin(roll), down * np.cos(roll) - right * np.sin(roll), forward]
    )
    position_mm = np.array([*target_mm, 0]) - forward * distance_mm
    lens = Lens.of_picture(size_px, lens_k)
    intrinsics = np.array([[focal_px, 0, lens.centre_px[0]], [0, focal_px, lens.centre_px[1]], [0, 0, 1]])
    board_to_image = intrinsics @ np.column_stack([axes[:, :2], -axes @ position_mm])
    return Viewpoint(
        size_px, BoardView(board_to_image / board_to_image[2, 2], lens), Camera(position_mm), focal_px
    )
