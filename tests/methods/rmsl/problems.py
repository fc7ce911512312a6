import numpy as np

from rmsl_cli.numerics.graph import laplacian
from rmsl_cli.numerics.view import View
from tests.methods.rmsl.literal import LiteralRMSL


def clustered(n, widths, c=3, labeled=9, seed=0, spread=1.0):
    """Views of c noisy clusters, Y with the first rows labelled, and everyone's true labels."""
    rng = np.random.default_rng(seed)
    classes = np.arange(n) % c
    views = [
        (spread * rng.standard_normal((c, d))[classes] + rng.standard_normal((n, d))) / d**0.5
        for d in widths
    ]
    truth = np.where(classes[:, None] == np.arange(c), 1.0, -1.0)
    return views, truth * (np.arange(n) < labeled)[:, None], truth


def awkward(widths):
    """Duplicate rows, a constant feature, and a far group with no edge to the rest."""
    views, Y, _ = clustered(24, widths, labeled=6)
    for X in views:
        X[[7, 8, 9]] = X[0]
        X[:, 0] = 3.0
        X[18:, 1] += 30.0
    return views, Y


def objective_of(model, views, Y, **changes):
    """Eq. 5 at a fitted model's attributes. The graphs are ours, since duplicates make ties."""
    fitted = model.label_scores_, model.coef_, model.intercept_
    graphs = [laplacian(View.of(X), model.k).toarray() for X in views]
    return LiteralRMSL(views, Y, fitted, graphs, **model.get_params() | changes).objective()
