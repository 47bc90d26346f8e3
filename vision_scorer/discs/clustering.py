"""Bayesian clustering of disc colours: the probability of each way to split the discs into sides.

Discs of one paint scatter about its colour because of light and grain. The scatter is estimated from the
picture itself (a shared covariance with an inverse-Wishart prior), so tight clusters may be near each other
and loose ones must be far apart. Points are in weighted Lab (`colour_space.to_weighted_lab`).
"""

import math
from collections.abc import Callable

import numpy as np

from vision_scorer.calibration.geometry import Array

DIMENSIONS = 3

PRIOR_SCATTER = (3.0, 1.3, 1.5)  # usual standard deviations of one paint
PRIOR_DISCS = 7  # that prior counts for as much as this many discs
COLOUR_VOLUME = 60_000.0  # while splits are sought, paints are spread evenly over this much of weighted Lab
# The best splits, within these log odds of the first, are then weighed by how usual their paints are.
SPLITS_WEIGHED = 6
SPLITS_LOG_ODDS = 9.0
EVEN_SPLIT_DISCS = 1  # sides tend to have like numbers of discs, as if each had this many more
# Lightness may be all that separates two paints, or only shadow, so splits are proposed at each weight.
LIGHTNESS_SCALES = (1.0, 0.3, 2.0)


def ward_labels(points: Array, max_clusters: int) -> list[Array]:
    """Labels (..., N) of the points (..., N, 3) for 1, 2 ... `max_clusters` clusters, by Ward's method.

    Several sets of points are clustered side by side in little more time than one.
    """
    size = points.shape[-2]
    centres = points.reshape(-1, size, DIMENSIONS).copy()
    sets, itself = np.arange(len(centres)), np.eye(size, dtype=bool)
    labels, sizes, found = np.tile(np.arange(size), (len(sets), 1)), np.ones((len(sets), size)), []
    for count in range(size, 0, -1):
        if count <= max_clusters:
            numbers = np.cumsum(sizes > 0, axis=1) - 1
            found.append(numbers[sets[:, None], labels].reshape(points.shape[:-1]))
        if count == 1:
            break
        both, either = sizes[:, :, None] * sizes[:, None], sizes[:, :, None] + sizes[:, None]
        costs = ((centres[:, :, None] - centres[:, None]) ** 2).sum(axis=3) * both / (either + 1e-9)
        costs[itself | (both == 0)] = np.inf
        first, second = np.divmod(costs.reshape(len(sets), -1).argmin(axis=1), size)
        merged = either[sets, first, second]
        share = (sizes[sets, second] / merged)[:, None]
        centres[sets, first] += (centres[sets, second] - centres[sets, first]) * share
        sizes[sets, first], sizes[sets, second] = merged, 0
        labels = np.where(labels == second[:, None], first[:, None], labels)
    return found[::-1]


def _log_evidence(points: Array, partitions: Array, side_count: int) -> Array:
    """The joint log probability of each partition (P, N) and the points, up to a constant."""
    member = partitions[:, None, :] == np.arange(side_count)[:, None]
    sizes = member.sum(axis=2)
    centres = member @ points / np.maximum(sizes, 1)[..., None]
    scatter = points.T @ points - (centres * sizes[..., None]).transpose(0, 2, 1) @ centres
    clusters = (sizes > 0).sum(axis=1)
    freedom = PRIOR_DISCS + len(points) - clusters
    table_size = 2 * (len(points) + side_count + EVEN_SPLIT_DISCS + 1) + PRIOR_DISCS
    log_gamma_of_half = np.array([math.inf, *(math.lgamma(n / 2) for n in range(1, table_size))])
    prior_scatter = np.diag(PRIOR_DISCS * np.array(PRIOR_SCATTER) ** 2)
    evidence = sum(log_gamma_of_half[freedom - axis] for axis in range(DIMENSIONS))
    evidence -= freedom / 2 * np.linalg.slogdet(scatter + prior_scatter)[1]
    per_cluster = DIMENSIONS / 2 * math.log(math.pi) - math.log(COLOUR_VOLUME)
    evidence += clusters * per_cluster - DIMENSIONS / 2 * np.log(np.maximum(sizes, 1)).sum(axis=1)
    evidence += log_gamma_of_half[2 * (sizes + EVEN_SPLIT_DISCS + 1)].sum(axis=1)
    return evidence - log_gamma_of_half[2 * (side_count - clusters) + 2]  # any side may be the absent one


def _unique_partitions(partitions: Array, side_count: int) -> Array:
    """Each partition once, with its clusters numbered in the order of their first points."""
    member = partitions[:, None, :] == np.arange(side_count)[:, None]
    firsts = np.where(member.any(axis=2), member.argmax(axis=2), partitions.shape[1])
    return np.unique(np.take_along_axis(firsts.argsort(axis=1).argsort(axis=1), partitions, 1), axis=0)


def likely_partitions(
    points: Array, side_count: int, paint_density: Callable[[Array], float]
) -> tuple[Array, Array]:
    """Labellings (P, N) of the points (N, 3) into at most `side_count` clusters, and their probabilities.

    Ward's method proposes them, and the best is improved by moving one point at a time. `paint_density` gives
    the prior density of the clusters' paints, for a labelling.
    """
    scaled = np.array([points * (scale, 1, 1) for scale in LIGHTNESS_SCALES])
    partitions, tried = _unique_partitions(np.vstack(ward_labels(scaled, side_count)), side_count), set()
    while True:
        evidence = _log_evidence(points, partitions, side_count)
        best = partitions[evidence.argmax()]
        if best.tobytes() in tried:
            break
        tried.add(best.tobytes())
        one_moved = [np.where(np.eye(len(points), dtype=bool), label, best) for label in range(side_count)]
        partitions = _unique_partitions(np.vstack([partitions, *one_moved]), side_count)
    kept = np.argsort(-evidence)[:SPLITS_WEIGHED]
    kept = kept[evidence[kept] > evidence.max() - SPLITS_LOG_ODDS]
    odds = np.exp(evidence[kept] - evidence.max())
    if len(kept) > 1:
        odds *= [paint_density(labels) * COLOUR_VOLUME ** (labels.max() + 1.0) for labels in partitions[kept]]
    return partitions[kept], odds / odds.sum()
