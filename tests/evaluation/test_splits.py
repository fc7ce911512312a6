from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.splits import make_split


def dataset(n=300, own_split=True):
    labels = np.random.default_rng(0).random((n, 4)) < [0.2, 0.5, 0.15, 0.3]
    split = (np.arange(n) >= 200).astype(int) if own_split else None
    return Dataset("toy", {}, labels, list("abcd"), np.ones(n, dtype=bool), split)


def labeled(split):
    return split.train[split.train_labels.any(axis=1)]


@given(st.integers(0, 99), st.integers(1, 8), st.sampled_from(["dataset", "random"]), st.booleans())
def test_the_papers_protocol(seed, per_class, kind, own_split):
    data = dataset(own_split=own_split)
    protocol = Protocol(seed, per_class, n_train=90, split=kind)
    split = make_split(data, protocol)
    assert len(set(split.train)) == 90 and not set(split.train) & set(split.test)
    assert len(split.test) == (30 if kind == "random" else 100 if own_split else 150)
    assert len(labeled(split)) == 4 * per_class
    assert ((split.train_labels > 0).sum(axis=0) >= per_class).all()
    known = split.train_labels.any(axis=1)
    assert np.array_equal(split.train_labels[known], 2 * data.labels[split.train[known]] - 1)
    more = make_split(data, replace(protocol, labeled_per_class=per_class + 1))
    assert set(labeled(split)) < set(labeled(more))
    assert set(labeled(split)) != set(labeled(make_split(data, replace(protocol, seed=seed + 1))))


def test_scarce_class_is_used_whole_and_named():
    data = dataset()
    data.labels[:, 2] = np.isin(np.arange(300), [3, 7, 250])
    split = make_split(data, Protocol(labeled_per_class=5))
    assert {3, 7} <= set(labeled(split)) and len(set(split.train)) == len(split.train)
    assert "'c' has 2" in split.notes[0]


def test_labelled_images_may_not_exceed_the_sample():
    with pytest.raises(InputError, match="20 images, more than n_train=19"):
        make_split(dataset(), Protocol(labeled_per_class=5, n_train=19))


def test_top_classes_are_counted_on_training_images():
    data = dataset()
    data.labels[200:] = [True, False, True, False]
    assert make_split(data, Protocol(top_classes=2)).classes == ["b", "d"]


@pytest.mark.parametrize("own_split", [True, False])
def test_images_with_unknown_labels_are_never_labelled_or_scored(own_split):
    data = dataset(own_split=own_split)
    data.labeled[::2] = False
    split = make_split(data, Protocol(labeled_per_class="all", n_train="all"))
    assert (labeled(split) % 2 == 1).all() and (split.test % 2 == 1).all()
    assert (split.train % 2 == 0).sum() == (100 if own_split else 150)


def test_folds_partition_the_labelled_images_and_spread_each_class():
    data = replace(dataset(), labels=np.eye(4, dtype=bool)[np.arange(300) % 4])
    whole = make_split(data, Protocol(labeled_per_class=3))
    folds = [make_split(data, Protocol(labeled_per_class=3, fold=(i, 3))) for i in range(3)]
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(labeled(whole))
    for fold in folds:
        assert set(fold.train) == set(whole.train) - set(fold.test)
        assert fold.test_labels.sum(axis=0).tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("kind", ["flip", "missing"])
def test_noise_touches_training_labels_only(kind):
    data = replace(dataset(), labels=np.eye(4, dtype=bool)[np.arange(300) % 4])
    protocol = Protocol(labeled_per_class="all")
    clean = make_split(data, protocol)
    noisy = make_split(data, replace(protocol, label_noise=0.3, noise_kind=kind))
    was, now = clean.train_labels > 0, noisy.train_labels > 0
    assert (was & ~now).sum() / was.sum() == pytest.approx(0.3, abs=0.08)
    assert (now & ~was).sum() == ((was & ~now).sum() if kind == "flip" else 0)
    assert np.array_equal(noisy.test_labels, clean.test_labels)
    assert noisy.train_labels.any(axis=1).all()
