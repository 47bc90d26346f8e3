"""Propose: from one ellipse to a guess at the whole board.

Any circle about the board's centre fixes the homography but for where that centre lies within it. In
the ellipse's unit-circle coordinates q, with the true centre at c, sqrt|1 - |q|^2| is proportional to
1 - c.q along every concentric ring. So each further arc proposes a centre, and a centre is judged by how
well the picture's thin lines then gather at three radii.
"""

from dataclasses import dataclass

import numpy as np

from .curves import ARC_SAMPLES, Curves
from .ellipses import Ellipse
from .geometry import Array, directions, even_angles, length, transform
from .presets import OUTER_RING_MM

SECTORS = 32  # the directions in which a ring may be seen: one bit each of a 32-bit word
RADIUS_STEP = 0.009  # in ellipse radii: about twice a line's width
RADIUS_BINS = 180  # out to 1.6 ellipse radii, as the ellipse may be the middle ring
MIDDLE_RANGE, INNER_RANGE = (0.56, 0.76), (0.24, 0.42)  # of the outer ring, on any board
USUAL_MIDDLE, MIDDLE_SPAN, MIDDLE_FALLOFF = 0.685, 0.03, 0.04  # most makers put it at 0.66 to 0.72
USUAL_INNER_OF_MIDDLE, INNER_FALLOFF = 0.5, 0.12
LEAST_LIKELIHOOD = 0.6  # an unusual board that is plainly seen must still be found


@dataclass(frozen=True)
class ProposalOptions:
    """How centres are guessed from an ellipse, and which sets of rings are worth fitting."""

    farthest_centre: float = 0.5  # in ellipse radii; a phone held close over the rim gives about 0.4
    most_centres: int = 14  # taken from other arcs; each costs a pass over the points
    axis_centres: tuple[float, float] = (0.36, 0.02)  # how far up the minor axis to try, and in what steps
    least_arc_misfit: float = 0.002  # so that a short, perfect arc does not outrank a long one
    least_depth: float = 0.25  # an arc closer than this to the ellipse says nothing of the centre
    farthest_arc: float = 1.8  # in ellipse radii: the rim, when the ellipse is the middle ring
    worst_arc_misfit: float = 0.012  # a worse arc is not concentric with the ellipse
    most_points: int = 2600  # about half the points of three whole rings
    near_weight: float = 0.7  # a line one bin off counts this much, as the centre is only rough
    inside_radii: float = 1.05
    outside_weight: float = 0.3  # points outside the ellipse are mostly the room
    steepest_crossing: float = 0.05  # squared sine: a line runs round the centre within 13 degrees
    smallest_outer: float = 0.6  # in ellipse radii, as the ellipse may be the rim
    least_outer_share: float = 0.15  # of the way round, above chance
    faint_share: float = 0.2  # an inner line seen less than this is taken as worn away
    least_score: float = 0.2  # wood grain alone scores less
    least_share_of_best: float = 0.7  # a weaker rival is not fitted
    most_proposals: int = 3  # the outer line, the surface's edge and the ditch can each pass for the ring


PROPOSAL_OPTIONS = ProposalOptions()


@dataclass(frozen=True)
class Proposal:
    """A rough board: a homography, the rings' radii, and whether its lines are darker than its surface."""

    board_to_image: Array
    rings_mm: Array
    dark_lines: bool


def ratio_likelihood(middle: Array, inner: Array) -> Array:
    """From 0.6 to 1: how usual these ring ratios are. Taking the surface's edge for a ring gives 0.61."""
    middle_error = np.maximum(np.abs(middle - USUAL_MIDDLE) - MIDDLE_SPAN, 0) / MIDDLE_FALLOFF
    inner_error = (inner / middle - USUAL_INNER_OF_MIDDLE) / INNER_FALLOFF
    return LEAST_LIKELIHOOD + (1 - LEAST_LIKELIHOOD) * np.exp(-(middle_error**2) - inner_error**2)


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


def _centres(
    ellipse: Ellipse, arc_samples_px: list[Array], others: list[Ellipse], options: ProposalOptions
) -> Array:
    """Where the true centre may be: as other arcs and ellipses have it, or up the ellipse's minor axis."""
    upward = -np.sign(ellipse.axes_px[1, 1])
    along_axis = np.arange(0, *options.axis_centres)[:, None] * (0, upward)
    circle = directions(even_angles(ARC_SAMPLES))
    groups = arc_samples_px + [transform(other.circle_to_image, circle) for other in others]
    if not groups:
        return along_axis
    q = transform(np.linalg.inv(ellipse.circle_to_image), np.array(groups, float))
    radii = length(q)
    depth = np.sqrt(np.abs(1 - radii**2))
    design = np.concatenate([np.ones_like(q[..., :1]), -q], axis=2)
    normal = design.transpose(0, 2, 1) @ design + 1e-9 * np.eye(3)
    solved = np.linalg.solve(normal, design.transpose(0, 2, 1) @ depth[..., None])
    misfit = np.abs((design @ solved)[..., 0] - depth).mean(axis=1)
    centres = solved[:, 1:, 0] / (solved[:, :1, 0] + 1e-9)
    error = (misfit + options.least_arc_misfit) * np.sqrt(
        np.abs(np.trace(np.linalg.inv(normal), axis1=1, axis2=2))
    )
    usable = (
        (length(centres) < options.farthest_centre)
        & (depth.min(axis=1) > options.least_depth)
        & (radii.max(axis=1) < options.farthest_arc)
        & (misfit < options.worst_arc_misfit)
    )
    return np.concatenate([centres[usable][np.argsort(error[usable])[: options.most_centres]], along_axis])


def _coverage(q: Array, tangents: Array, dark: Array, maps: Array, options: ProposalOptions) -> Array:
    """(centre, polarity, radius): the share of the way round that lines run at a radius, above chance."""
    maps = maps.astype(np.float32)
    x, y, w = (maps[:, row, :2] @ q.T + maps[:, row, 2:] for row in range(3))
    x, y = x / w, y / w
    step_x, step_y, step_w = (maps[:, row, :2] @ tangents.T for row in range(3))
    step_x, step_y = step_x - x * step_w, step_y - y * step_w
    radius = np.sqrt(x * x + y * y)
    runs_round = (x * step_x + y * step_y) ** 2 < options.steepest_crossing * radius**2 * (
        step_x**2 + step_y**2
    )
    centre, point = np.nonzero(runs_round & (radius < RADIUS_STEP * (RADIUS_BINS - 2)))
    angle_rad = np.arctan2(y[centre, point], x[centre, point])
    sector = (angle_rad * (SECTORS / 2 / np.pi) + SECTORS).astype(int) % SECTORS
    radius_bin = (radius[centre, point] / RADIUS_STEP + 0.5).astype(int)
    seen = np.zeros((len(maps), 2, RADIUS_BINS, SECTORS), bool)
    seen[centre, dark[point].astype(int), radius_bin, sector] = True
    bits = np.packbits(seen).view(np.uint32).reshape(seen.shape[:3])
    wide = np.bitwise_count(bits | np.roll(bits, 1, -1) | np.roll(bits, -1, -1))
    share = (options.near_weight * wide + (1 - options.near_weight) * np.bitwise_count(bits)) / SECTORS
    within, beyond = (sum(np.roll(share, side * gap, -1) for gap in (4, 6, 8)) / 3 for side in (1, -1))
    return np.maximum(share - np.minimum(within, beyond), 0)


def propose_boards(
    ellipse: Ellipse, curves: Curves, others: list[Ellipse], options: ProposalOptions = PROPOSAL_OPTIONS
) -> list[Proposal]:
    """The few likeliest sets of three rings that are concentric with the ellipse, best first."""
    to_circle = np.linalg.inv(ellipse.circle_to_image)
    q = transform(to_circle, curves.xy_px)
    near = np.flatnonzero(length(q) < RADIUS_STEP * RADIUS_BINS)
    if len(near) < 3 * SECTORS:
        return []
    # Half of each line's points are plenty. Past that the faintest go, those outside the ellipse first.
    near = near[:: 2 if len(near) > options.most_points else 1]
    worth = np.abs(curves.curvature[near]) * np.where(
        length(q[near]) < options.inside_radii, 1, options.outside_weight
    )
    near = near[np.argsort(-worth, kind="stable")[: options.most_points]]
    maps = recentring(_centres(ellipse, curves.arc_samples_px, others, options))
    tangents = curves.tangents[near] @ to_circle[:2, :2].T.astype(np.float32)
    share = _coverage(q[near], tangents, curves.curvature[near] > 0, maps, options)
    outer = np.arange(int(options.smallest_outer / RADIUS_STEP), RADIUS_BINS)
    centre, dark, ring = np.nonzero(
        (share[..., outer] > options.least_outer_share)
        & (share >= np.maximum(np.roll(share, 1, -1), np.roll(share, -1, -1)))[..., outer]
    )
    if not len(centre):
        return []
    bins, shares = [outer[ring]], [share[centre, dark, outer[ring]]]
    for low, high in (MIDDLE_RANGE, INNER_RANGE):
        trials = np.rint(bins[0][:, None] * np.linspace(low, high, 37)).astype(int)
        best = share[centre[:, None], dark[:, None], trials].argmax(axis=1)
        bins.append(trials[np.arange(len(best)), best])
        shares.append(share[centre, dark, bins[-1]])
    # The inner line is often worn or lost among pegs: unless it shows, look for it where it usually is.
    bins[2] = np.where(shares[2] < options.faint_share, bins[0] / 3, bins[2])
    shares[2] = np.maximum(shares[2], options.faint_share)
    score = np.cbrt(np.prod(shares, axis=0)) * ratio_likelihood(bins[1] / bins[0], bins[2] / bins[0])
    proposals: list[Proposal] = []
    floor = max(options.least_score, options.least_share_of_best * score.max())
    while len(proposals) < options.most_proposals and score.max() > floor:
        i = int(score.argmax())
        per_mm = bins[0][i] * RADIUS_STEP / OUTER_RING_MM
        homography = ellipse.circle_to_image @ np.linalg.inv(maps[centre[i]]) @ np.diag([per_mm, per_mm, 1])
        proposals.append(
            Proposal(
                homography, np.array([b[i] for b in bins[::-1]]) * OUTER_RING_MM / bins[0][i], bool(dark[i])
            )
        )
        score[(np.abs(bins[0] - bins[0][i]) <= 2) & (dark == dark[i])] = 0
    return proposals
