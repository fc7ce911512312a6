"""Features under which two images are alike if many short paths of the graph join them."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import sparse

from rmsl_cli.methods import filling
from rmsl_cli.numerics.graph import mutual_graph
from rmsl_cli.numerics.linalg import cholesky, triangular_solve
from rmsl_cli.numerics.neighbours import nearest_others
from rmsl_cli.numerics.view import View
from rmsl_cli.utils.arrays import Array

NEIGHBOURS = 15
# The share of a signal that passes each edge. Nearer to 1, longer paths count for more.
REACH = 0.9
# The degree of the polynomial that gives the kernel, to about 1e-5 of its largest value.
DEGREE = 30


def graph_of(views: Sequence[View], factors: Array) -> sparse.csr_array:
    """The graph of the views side by side, each times its factor."""
    filled = [filling.filled_view(view, filling.mean_row(view)) for view in views]

    def read(rows: Array) -> Array:
        return np.hstack([f * view.rows(rows) for f, view in zip(factors, filled, strict=True)])

    joined = View(read, (len(views[0]), sum(view.shape[1] for view in views)))
    return mutual_graph(nearest_others(joined, min(NEIGHBOURS, len(joined) - 1)))


def diffusion_kernel(graph: sparse.csr_array, columns: Array) -> Array:
    """Some columns of (I - REACH S)^-2, where S = D^-1/2 graph D^-1/2."""
    shrink = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    S = (shrink @ graph @ shrink).tocsr()
    # S has its eigenvalues in [-1, 1], where Chebyshev's polynomials approximate the function.
    # They follow the recurrence T_k+1(S) = 2 S T_k(S) - T_k-1(S), which needs only sparse products.
    first, second, *later = Chebyshev.interpolate(lambda x: (1 - REACH * x) ** -2, DEGREE).coef
    before = np.zeros((graph.shape[0], len(columns)))
    before[columns, np.arange(len(columns))] = 1
    term = S @ before
    total = first * before + second * term
    for coefficient in later:
        before, term = term, 2 * (S @ term) - before
        total += coefficient * term
    return total


def diffusion_features(graph: sparse.csr_array, centres: Array) -> Array:
    """Nyström features of that kernel, with a mean squared length of 1 on the centres."""
    G = diffusion_kernel(graph, centres)
    G /= G[centres].diagonal().mean()
    return triangular_solve(cholesky(G[centres]), G.T).T
