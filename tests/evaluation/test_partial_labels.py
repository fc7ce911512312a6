"""The protocols of papers on partial labels: false tags added, and a single positive."""

import numpy as np
import pytest

from rmsl_cli import from_arrays
from rmsl_cli.evaluation.protocol import VALIDATION_PART, Protocol
from rmsl_cli.evaluation.splits import make_split

LABELS = np.random.default_rng(0).random((4000, 12)) < 0.25
DATASET = from_arrays(np.ones((4000, 2)), LABELS)


def split_with(**keys):
    return make_split(DATASET, Protocol(labeled_per_class="all", n_train="all", **keys))


def test_added_tags_join_the_true_ones_at_the_rate_that_was_asked():
    clean, noisy = split_with(), split_with(label_noise=0.4, noise_kind="add")
    true, given = clean.train_labels > 0, noisy.train_labels > 0
    assert given[true].all()
    assert given[~true].sum() / true.sum() == pytest.approx(0.4, abs=0.02)
    assert np.array_equal(noisy.test_labels, clean.test_labels)


def test_each_image_keeps_one_of_its_true_tags_drawn_evenly():
    clean, single = split_with(), split_with(single_positive=True)
    true, given = clean.train_labels > 0, single.train_labels > 0
    assert true[given].all() and np.array_equal(given.sum(axis=1), true.any(axis=1))
    assert np.array_equal(single.test_labels, clean.test_labels)
    has_two = true.sum(axis=1) == 2
    keeps_first = given[has_two].argmax(axis=1) == true[has_two].argmax(axis=1)
    assert keeps_first.mean() == pytest.approx(0.5, abs=0.07)


def test_tuning_sees_a_single_positive_too():
    validation = split_with(single_positive=True, validation_fraction=0.2, fold=VALIDATION_PART)
    assert validation.test_labels.sum(axis=1).max() == 1
