"""How likely each way of grouping discs by colour is.

The discs of one paint scatter about it by light and grain. How widely is learned from the picture itself
(a shared covariance with an inverse-Wishart prior), so tight groups may be near each other and loose
ones must be far apart.
"""

import math

import numpy as np

from calibration.view import Array

USUAL_SCATTER = np.array([3.0, 1.8, 1.8])  # standard deviations of one paint, in `appearance`
SCATTER_BELIEF = 7.0  # how many discs' worth of evidence that is
COLOUR_SPACE = 60_000.0  # the volume of `appearance` over which paints are spread
# Nobody plays with two paints much nearer than this, so such a pair pays up to these log odds.
NEAR_PAINTS, NEAR_PENALTY = 9.0, 10.0
LIGHTNESS_STRETCHES = (1.0, 0.3, 2.0)  # groupings are proposed with lightness counting for this much


def merged_groups(points: Array, most: int) -> list[Array]:
    """Labels for 1, 2 ... `most` groups, by Ward's merging of the two groups that add least spread."""
    labels, found = np.arange(len(points)), []
    centres, sizes = points.copy(), np.ones(len(points))
    for count in range(len(points), 0, -1):
        if count <= most:
            found.append(np.unique(labels, return_inverse=True)[1])
        both = sizes[:, None] * sizes
        costs = ((centres[:, None] - centres) ** 2).sum(axis=2) * both / (sizes[:, None] + sizes + 1e-9)
        costs[np.eye(len(points), dtype=bool) | (both == 0)] = np.inf
        keep, gone = divmod(int(costs.argmin()), len(points))
        centres[keep] += (centres[gone] - centres[keep]) * sizes[gone] / (sizes[keep] + sizes[gone] + 1e-9)
        sizes[keep], sizes[gone], labels[labels == gone] = sizes[keep] + sizes[gone], 0, keep
    return found[::-1]


def _log_evidence(points: Array, groupings: Array, side_count: int) -> Array:
    """The log probability of each grouping (G, N) and the points, less a constant."""
    member = groupings[:, None, :] == np.arange(side_count)[:, None]
    sizes = member.sum(axis=2)
    centres = member @ points / np.maximum(sizes, 1)[..., None]
    scatter = points.T @ points - (centres * sizes[..., None]).transpose(0, 2, 1) @ centres
    groups = (sizes > 0).sum(axis=1)
    freedom = SCATTER_BELIEF + len(points) - groups
    log_gamma = np.array([math.inf, *(math.lgamma(n / 2) for n in range(1, 2 * (len(points) + 12)))])
    evidence = sum(log_gamma[(freedom - axis).astype(int)] for axis in range(3))
    evidence -= freedom / 2 * np.linalg.slogdet(scatter + np.diag(SCATTER_BELIEF * USUAL_SCATTER**2))[1]
    evidence += groups * (1.5 * math.log(math.pi) - math.log(COLOUR_SPACE)) - 1.5 * np.log(
        np.maximum(sizes, 1)
    ).sum(axis=1)
    # Any split of the discs between the sides is as likely as any other, and any side may be the absent one.
    evidence += log_gamma[2 * sizes + 2].sum(axis=1) - log_gamma[2 * (side_count - groups) + 2]
    apart = np.linalg.norm(centres[:, :, None] - centres[:, None], axis=3)
    pairs = np.triu((sizes[:, :, None] > 0) & (sizes[:, None] > 0), 1)
    return evidence - NEAR_PENALTY * (pairs * np.exp(-((apart / NEAR_PAINTS) ** 2))).sum(axis=(1, 2))


def _distinct(groupings: Array, side_count: int) -> Array:
    """The groupings with their groups numbered in order of first disc, each once."""
    member = groupings[:, None, :] == np.arange(side_count)[:, None]
    firsts = np.where(member.any(axis=2), member.argmax(axis=2), groupings.shape[1])
    return np.unique(np.take_along_axis(firsts.argsort(axis=1).argsort(axis=1), groupings, 1), axis=0)


def weigh_groupings(points: Array, side_count: int) -> tuple[Array, Array]:
    """The likely groupings (G, N) of the points into at most `side_count` groups, and their probabilities."""
    proposed = [
        labels
        for stretch in LIGHTNESS_STRETCHES
        for labels in merged_groups(points * (stretch, 1, 1), side_count)
    ]
    groupings, tried = _distinct(np.array(proposed), side_count), set()
    while True:
        evidence = _log_evidence(points, groupings, side_count)
        best = groupings[evidence.argmax()]
        if best.tobytes() in tried:
            odds = np.exp(evidence - evidence.max())
            return groupings, odds / odds.sum()
        tried.add(best.tobytes())
        one_moved = [np.where(np.eye(len(points), dtype=bool), group, best) for group in range(side_count)]
        groupings = _distinct(np.vstack([groupings, *one_moved]), side_count)
