"""A quick, approximate search for the nearest words of a large vocabulary.

The space of descriptors is divided into a few regions, each with a shortlist of words. A descriptor
is compared with the regions' centres and then with one shortlist, rather than with every word.
"""

from dataclasses import dataclass

import numpy as np

from rmsl_cli.features.sift.coding import LLC_NEIGHBOURS
from rmsl_cli.features.sift.fitting import ITERATIONS, first_words, fit_words
from rmsl_cli.numerics.kmeans import lloyd
from rmsl_cli.numerics.neighbours import nearest_few
from rmsl_cli.utils.arrays import Array

# With these, a search of 4,096 words finds about 96% of the five nearest at a sixth of the cost.
REGIONS = 128
SHORTLIST_LENGTH = 512
# During k-means the shortlists are chosen by distance alone, so they need to be longer.
_FITTING_LENGTH = 768
_REGION_SAMPLE = 20_000  # points to fit the regions to


@dataclass(frozen=True)
class Shortlists:
    """`centres` is regions x 128, and `lists` has the indices of each region's words."""

    centres: Array
    lists: Array

    def nearest(self, descriptors: Array, words: Array, count: int) -> Array:
        """The indices of each descriptor's nearest words on its shortlist, nearest first."""
        by_region = _rows_by_region(_regions(descriptors, self.centres), len(self.centres))
        return _search(descriptors, by_region, self.lists, words, count)


def fit_vocabulary(points: Array, size: int) -> tuple[Array, Shortlists]:
    """Words by approximate k-means (Philbin et al. 2007), and shortlists to search them by."""
    # scikit-learn loads slowly, and only fitting needs it.
    from sklearn.metrics.pairwise import euclidean_distances

    centres = fit_words(points[:_REGION_SAMPLE], REGIONS)
    regions = _regions(points, centres)
    by_region = _rows_by_region(regions, len(centres))

    def assign(words: Array) -> Array:
        lists = euclidean_distances(centres, words).argsort(axis=1)[:, :_FITTING_LENGTH]
        return _search(points, by_region, lists, words, 1)[:, 0]

    words = lloyd(points, first_words(points, size), ITERATIONS, assign)

    # A region lists the words that its own points need most often, and then the nearest others.
    times_needed = np.zeros((len(centres), len(words)))
    true_neighbours = nearest_few(points, words, min(LLC_NEIGHBOURS, len(words)))
    np.add.at(times_needed, (regions[:, None], true_neighbours), 1)
    order = np.lexsort([euclidean_distances(centres, words), -times_needed])
    return words, Shortlists(centres, order[:, :SHORTLIST_LENGTH].astype(np.int32))


def _regions(descriptors: Array, centres: Array) -> Array:
    return nearest_few(descriptors, centres, 1)[:, 0]


def _rows_by_region(regions: Array, n_regions: int) -> list[Array]:
    return [np.flatnonzero(regions == region) for region in range(n_regions)]


def _search(
    descriptors: Array, by_region: list[Array], lists: Array, words: Array, count: int
) -> Array:
    nearest = np.empty((len(descriptors), count), dtype=np.intp)
    for rows, shortlist in zip(by_region, lists, strict=True):
        if len(rows):
            nearest[rows] = shortlist[nearest_few(descriptors[rows], words[shortlist], count)]
    return nearest
