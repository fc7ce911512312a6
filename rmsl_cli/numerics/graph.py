"""The k-nearest-neighbour graph of a view (RMSL Eq. 1) and its Laplacian."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rmsl_cli.errors import DataWarning
from rmsl_cli.numerics.neighbours import nearest_others
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

LABELED_WEIGHT = 1e10
# An edge that only one of its ends chose often leads to a hub: an image near to every class.
ONE_SIDED_WEIGHT = 0.1


def directed_graph(neighbours: Array) -> sparse.csr_array:
    """1 from each image to each of its neighbours, which are given as n x k numbers."""
    n, k = neighbours.shape
    edges = (np.repeat(np.arange(n), k), neighbours.ravel())
    return sparse.csr_array((np.ones(n * k), edges), shape=(n, n))


def mutual_graph(neighbours: Array) -> sparse.csr_array:
    """Edges that weigh 1 if both ends chose them, and less if only one did."""
    chose = directed_graph(neighbours)
    mutual = chose.minimum(chose.T)
    either = chose.maximum(chose.T)
    return mutual + ONE_SIDED_WEIGHT * (either - mutual)


def laplacian_of(S: sparse.csr_array) -> sparse.csr_array:
    """L = D - S."""
    return (sparse.diags_array(S.sum(axis=1)) - S).tocsr()


def adjacency(view: View, k: int) -> sparse.csr_array:
    """S of Eq. 1: 1 where either image is among the other's k nearest."""

    def build() -> sparse.csr_array:
        directed = directed_graph(nearest_others(view, k))
        return directed.maximum(directed.T).tocsr()

    return view.memo(("adjacency", k), build)


def laplacian(view: View, k: int) -> sparse.csr_array:
    """The Laplacian of Eq. 1's graph."""
    return laplacian_of(adjacency(view, k))


def label_weights(labeled: Array) -> Array:
    """The diagonal of the decision rule matrix U, which holds F to the known labels."""
    return np.where(labeled, LABELED_WEIGHT, 1.0)


def warn_unreached(graphs: Sequence[sparse.csr_array], labeled: Array) -> None:
    """Warn of images with no path to a labelled one in any of these graphs or Laplacians."""
    edges = sum((abs(graph) for graph in graphs[1:]), abs(graphs[0]))
    _, component = connected_components(edges, directed=False)
    unreached = np.count_nonzero(~np.isin(component, component[labeled]))
    if unreached:
        warnings.warn(
            f"{unreached} images reach no label through the neighbour graph; "
            "label one of them or raise k.",
            DataWarning,
            stacklevel=2,
        )
