"""Our colour code against scikit-image, and against the SciPy that comes with it."""

from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from skimage.color import deltaE_cie76, deltaE_ciede2000, rgb2lab

from training.render.paints import DISC_SHADES
from vision_scorer.discs.clustering import ward_labels
from vision_scorer.discs.colour_space import (
    OTHER_PAINT_DISTANCE,
    colour_distance,
    to_lab,
    to_weighted_lab,
)

PAINTS_RGB = np.array([shade for shades in DISC_SHADES.values() for shade in shades], float)


def test_lab_agrees_with_scikit_image_over_the_whole_rgb_cube():
    rgb = np.array(list(product(np.linspace(0, 255, 18), repeat=3)))
    # OpenCV interpolates in a table. An error under 1 cannot be seen, and is a tenth of one paint's spread.
    assert deltaE_cie76(to_lab(rgb), rgb2lab(rgb / 255)).max() < 1


def test_levels_out_of_range_are_clipped_and_no_colours_give_none():
    assert to_lab(np.array([[300.0, -5, 80]])) == pytest.approx(rgb2lab([[1, 0, 80 / 255]]), abs=1)
    assert to_lab(np.zeros((0, 3))).shape == (0, 3)


def test_the_colour_distance_orders_pairs_of_paints_as_ciede2000_does():
    lab = rgb2lab(PAINTS_RGB / 255)
    first, second = (lab[index] for index in np.triu_indices(len(lab), 1))
    ours, standard = colour_distance(first, second), deltaE_ciede2000(first, second)
    assert np.corrcoef(ours, standard)[0, 1] > 0.85
    assert standard[ours > OTHER_PAINT_DISTANCE].min() > 10  # what we call two paints differ at a glance


@pytest.mark.parametrize("seed", range(5))
def test_ward_clustering_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    rgb = rng.choice(PAINTS_RGB, 4).repeat(5, axis=0) + rng.normal(0, 12, (20, 3))
    points = to_weighted_lab(to_lab(rgb))
    found = ward_labels(points, 5)
    assert len(found) == 5
    for count, ours in enumerate(found, 1):
        theirs = fcluster(linkage(points, "ward"), count, "maxclust")
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_sets_clustered_side_by_side_get_the_labels_that_they_get_alone():
    sets = np.random.default_rng(0).normal(0, 10, (3, 9, 3))
    together = np.array(ward_labels(sets, 4))
    for index, points in enumerate(sets):
        assert np.array_equal(together[:, index], ward_labels(points, 4))
