"""The folds of a search take their Gram matrices from the whole training set's."""

import numpy as np
import pytest

from rmsl_cli import from_arrays
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.runner import shared as module
from rmsl_cli.runner.cell import Cell, Code, Source


def grams_of_folds(X, scaling, monkeypatch, **protocol):
    """Each fold's rows with its Gram matrix, and how many of those were derived."""
    derived, derive = [], module.fold_gram
    monkeypatch.setattr(module, "fold_gram", lambda *given: derived.append(1) or derive(*given))
    labels = np.eye(3, dtype=bool)[np.arange(len(X)) % 3]
    dataset = from_arrays({"A": X}, labels, split=np.arange(len(X)) >= 60)
    shared = module.Shared()
    monkeypatch.setattr(shared, "dataset", lambda source: dataset)
    views = []
    for fold in range(3):
        held_out = Protocol(n_train=60, fold=(fold, 3), **protocol)
        cell = Cell(Source("d"), ("A",), scaling, held_out, "m", Code("", ""), ())
        views += shared.views(cell, shared.split(cell).train)
    return [(view.matrix(), view.gram()) for view in views], len(derived)


@pytest.mark.parametrize("n_reference", [0, 7])
@pytest.mark.parametrize(
    ("offset", "scaling", "n_derived"),
    [(0.3, "auto", 3), (9, "auto", 3), (0, "none", 3), (0, "standard", 0)],
)
def test_a_folds_gram_matrix_is_the_product_of_its_own_rows(
    offset, scaling, n_derived, n_reference, monkeypatch
):
    X = np.random.default_rng(0).normal(offset, size=(70, 600))
    grams, count = grams_of_folds(X, scaling, monkeypatch, n_reference=n_reference)
    assert count == n_derived
    for rows, gram in grams:
        np.testing.assert_allclose(gram, rows @ rows.T, atol=1e-12 * gram.max())
        assert np.array_equal(gram, gram.T)


def test_a_held_out_outlier_takes_no_digits_from_the_fold(monkeypatch):
    monkeypatch.setattr("rmsl_cli.numerics.scaling.suitable_scaling", lambda view: "none")
    X = np.random.default_rng(0).normal(size=(70, 600))
    X[5] *= 1e9
    grams, count = grams_of_folds(X, "auto", monkeypatch, labeled_per_class="all")
    assert count == 2
    for rows, gram in grams:
        np.testing.assert_allclose(gram, rows @ rows.T, atol=1e-12 * gram.max())
