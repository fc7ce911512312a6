import numpy as np
import pytest
from sklearn import semi_supervised
from sklearn.neighbors import KNeighborsRegressor

from rmsl_cli.methods.baselines.label_spreading import LabelSpreading
from tests.methods.baselines.problems import dense_graph, problem


@pytest.mark.parametrize("alpha", [0.1, 0.9])
def test_label_spreading_is_scikit_learns_on_the_same_graph(alpha):
    (X,), Y = problem(n=80)
    X, new, Y = X[:60], X[60:], Y[:60]
    reference = semi_supervised.LabelSpreading(
        kernel=lambda A, _: dense_graph(A, 5), alpha=alpha, tol=1e-13, max_iter=1000
    ).fit(X, np.where(Y.any(axis=1), Y.argmax(axis=1), -1))
    model = LabelSpreading(alpha=alpha, k=5).fit(X, Y)
    np.testing.assert_allclose(model.label_scores_, reference.label_distributions_, atol=1e-9)
    expected = KNeighborsRegressor(5).fit(X, reference.label_distributions_).predict(new)
    np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-9)
