"""How often a fit is right, where too few labels can be held out to tell.

The fit's own classes for the training images stand in for the truth. A quick learner gets as many
of those as there are real labels, drawn anew, and its agreement with the rest is counted.
"""

import numpy as np
from scipy import sparse

from rmsl_cli.methods.auto.link import ClassLink
from rmsl_cli.numerics.linalg import cholesky, cholesky_solve
from rmsl_cli.utils.arrays import Array

# A rehearsal counts as much as this many held-out images of each class.
WORTH = 2
# With more held-out images than this for each class, it is left out.
MOST_HELD_OUT = 18
DRAWS = 5
# The quick learner is kernel ridge regression, whose scores then spread along the graph.
SPREADING_ROUNDS = 6
NEIGHBOURS_WEIGHT = 2.0


def rehearsed(
    link: ClassLink,
    X: Array,
    graph: sparse.csr_array,
    scores: Array,
    reference: Array,
    Y: Array,
    noise: float,
) -> ClassLink:
    """The link, as confident in the `reference` scores as a rehearsal bears out.

    X has the kernel's features and `scores` the scores of all training images. Y has the labels.
    """
    counts = (Y > 0).sum(axis=0)
    n_held_out = counts[counts > 0].mean() - 1
    if n_held_out > MOST_HELD_OUT:
        return link
    accuracy = _agreement(X, graph, link(scores).argmax(axis=1), counts, noise)
    return link.drawn_toward(accuracy, WORTH / (WORTH + n_held_out), reference)


def _agreement(
    X: Array, graph: sparse.csr_array, classes: Array, counts: Array, noise: float
) -> float:
    """The share of `classes` that the quick learner finds, from `counts` images of each."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(classes == number) for number in range(len(counts))]
    degrees = np.maximum(graph.sum(axis=1), 1e-12)[:, None]
    agreements = []
    for _ in range(DRAWS):
        drawn = [rng.permutation(each)[:count] for each, count in zip(members, counts, strict=True)]
        rows = np.concatenate(drawn)
        if not len(rows):
            return 0.0
        centred = (X[rows] - X[rows].mean(axis=0)).astype(np.float64)
        targets = np.eye(len(counts))[classes[rows]]
        dual = cholesky_solve(cholesky(centred @ centred.T, noise), targets - targets.mean(axis=0))
        scores = _standardised(X @ (centred.T @ dual).astype(X.dtype))
        for _ in range(SPREADING_ROUNDS):
            scores = _standardised(scores + NEIGHBOURS_WEIGHT * (graph @ scores) / degrees)
        agreements.append(np.mean(scores.argmax(axis=1) == classes))
    return float(np.mean(agreements))


def _standardised(scores: Array) -> Array:
    return (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-12)
