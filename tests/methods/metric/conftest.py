import numpy as np
import pytest
from sklearn.utils import check_array, check_X_y, extmath


@pytest.fixture
def metric_learn(monkeypatch):
    """metric-learn 0.7, adapted to the names that scikit-learn has since changed."""
    monkeypatch.setattr(extmath, "stable_cumsum", np.cumsum, raising=False)
    package = pytest.importorskip("metric_learn")

    def renamed(check):
        def call(*args, force_all_finite=True, **options):
            return check(*args, ensure_all_finite=force_all_finite, **options)

        return call

    monkeypatch.setattr(package._util, "check_array", renamed(check_array))
    monkeypatch.setattr(package._util, "check_X_y", renamed(check_X_y))
    return package
