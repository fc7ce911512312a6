"""k-means, for the cells of a search, the words of a vocabulary and groups of images.

`lloyd` takes its caller's search for the nearest centre, which may be approximate, and its result
does not vary with the number of threads. `library_kmeans` is scikit-learn's, which also moves a
centre that has lost its points and stops once the centres have settled.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from rmsl_cli.utils.arrays import Array

if TYPE_CHECKING:
    from sklearn.cluster import KMeans


def lloyd(points: Array, start: Array, rounds: int, assign: Callable[[Array], Array]) -> Array:
    """The centres after some rounds of Lloyd's algorithm. One with no point stays where it is.

    `assign(centres)` gives the number of each point's centre.
    """
    centres = start.copy()
    for _ in range(rounds):
        # NumPy sorts small integers in linear time.
        homes = assign(centres).astype(np.min_scalar_type(len(centres)))
        ends = np.cumsum(np.bincount(homes))
        for centre, members in enumerate(np.split(np.argsort(homes, kind="stable"), ends[:-1])):
            if len(members):
                centres[centre] = points.take(members, axis=0).sum(axis=0) / len(members)
    return centres


def library_kmeans(
    points: Array, count: int, rounds: int, start: Array | str = "k-means++", seed: int = 0
) -> "KMeans":
    """scikit-learn's k-means, fitted from one start in at most this many rounds."""
    # Every method with a graph imports this module, and need not wait for scikit-learn's.
    from sklearn.cluster import KMeans

    return KMeans(count, init=start, n_init=1, max_iter=rounds, random_state=seed).fit(points)
