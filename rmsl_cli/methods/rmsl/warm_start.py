"""A start for fits whose classifiers hardly pull on F: the labels as the graphs spread them.

It depends on neither mu nor gamma, so a grid over them finds it once. A fit on its own finds
the same start, so no result depends on the fits before it.
"""

from dataclasses import replace

import numpy as np

from rmsl_cli.methods.rmsl.coupling import Coupling
from rmsl_cli.methods.rmsl.joint import JointSolver
from rmsl_cli.methods.rmsl.objective import Problem
from rmsl_cli.numerics.view import View, fingerprint
from rmsl_cli.utils.arrays import Array

# The start helps while mu is at most this share of the graph's mean degree.
WEAK_PULL = 0.1
MAX_ITER = 20
TOL = 1e-9


class _NoClassifiers:
    """The `Space` of a problem with mu = 0, in which F is all there is."""

    size = 0

    def prepare(self, coupling: Coupling) -> None:
        pass

    def solve(self, on_Z: Array, on_w: Array) -> tuple[Array, Array]:
        return on_w, np.zeros_like(on_Z)

    def inner(self, w: Array, other_w: Array, other_Z: Array) -> float:
        return 0.0

    def classifiers(self, w: Array, Z: Array) -> tuple[list[Array], list[Array]]:
        return [], []


def graph_start(problem: Problem, view: View) -> Array | None:
    """F at mu = 0, cached with `view`; None unless that is near the only minimum."""
    degree = min(L.diagonal().mean() for L in problem.laplacians)
    if not problem.convex or problem.mu > WEAK_PULL * degree:
        return None

    def spread() -> Array:
        solver = JointSolver(replace(problem, mu=0.0, p=2.0), _NoClassifiers())
        return np.stack(solver.solve(MAX_ITER, TOL).label_scores)

    graphs = [part for L in problem.laplacians for part in (L.data, L.indices, L.indptr)]
    content = map(fingerprint, [problem.Y, problem.labeled, *graphs])
    return view.memo(("graph_start", problem.lam, problem.q, problem.eps, *content), spread)
