"""Labels in a view and twins are found, and chance is taken for neither."""

import numpy as np
import pandas as pd
import pytest

import rmsl_cli as rmsl
from rmsl_cli.data.checks.twins import Twins
from rmsl_cli.errors import InputError

RNG = np.random.default_rng(0)
N = 600
X = RNG.normal(size=(N, 8))
CLASS = RNG.integers(5, size=N)
TAGS = np.eye(5, dtype=bool)[CLASS] | (RNG.random((N, 5)) < 0.15)


@pytest.mark.parametrize(
    ("leak", "labels"),
    [
        (TAGS, TAGS),
        (1 - 2.0 * TAGS[:, 3], TAGS),
        ((TAGS - TAGS.mean(axis=0)) / TAGS.std(axis=0), TAGS),
        (CLASS, CLASS),
        (np.array([3.5, 1, 9, 2, 7])[CLASS], CLASS),
        (CLASS, TAGS),
        (TAGS, np.where(RNG.random((N, 5)) < 0.5, np.nan, TAGS)),
    ],
)
def test_the_labels_in_any_coding_are_found(leak, labels):
    views = {"clean": X, "leaky": np.c_[X, leak]}
    with pytest.raises(InputError, match=r"view leaky holds .* in its columns? 9\b"):
        rmsl.from_arrays(views, labels)
    assert len(rmsl.from_arrays(views, labels, allow_labels_in_views=True)) == N


def test_a_good_feature_is_no_leak():
    nearly = TAGS.copy()
    # The sample passes over this row, so only the second look sees it.
    nearly[301] = ~nearly[301]
    assert len(rmsl.from_arrays(np.c_[nearly, TAGS + 0.01 * X[:, :5]], TAGS)) == N


def test_rare_words_that_meet_rare_tags_are_no_leak():
    words, tags = RNG.random((N, 3000)) < 0.002, RNG.random((N, 200)) < 0.002
    assert any((words == tag[:, None]).all(axis=0).any() for tag in tags.T if tag.any())
    assert len(rmsl.from_arrays(words, tags)) == N


def count_twins(**views):
    data = rmsl.from_arrays(views, CLASS)
    repeats = {name: data.summarize(name).repeats for name in views}
    return len(Twins(data, repeats).between(np.arange(400), np.arange(400, N)))


def with_copies(view):
    return np.r_[view[:400], view[:30], view[430:]]


def test_copies_are_twins_if_they_are_so_in_every_view():
    counts = RNG.poisson(2, (N, 200))
    assert count_twins(a=with_copies(X), b=with_copies(counts)) == 30
    assert count_twins(b=with_copies(counts)) == 30
    assert count_twins(a=X, b=with_copies(counts)) == 0


@pytest.mark.parametrize("kind", ["narrow", "binary", "scaled flags", "zeros"])
def test_rows_that_are_equal_by_chance_are_no_twins(kind):
    flags = RNG.random((N, 300)) < 0.004
    view = {
        "narrow": RNG.integers(1, 6, (N, 4)),
        "binary": flags,
        "scaled flags": flags / np.maximum(flags.sum(axis=1, keepdims=True), 1),
        "zeros": X * (RNG.random((N, 1)) < 0.7),
    }[kind]
    assert len(set(map(bytes, view[:400])) & set(map(bytes, view[400:])))
    assert count_twins(a=view) == 0


def test_pandas_objects_are_joined_by_their_index():
    names = [f"im{number}" for number in range(N)]
    view, labels = pd.DataFrame(X, names), pd.Series(CLASS, names)
    data = rmsl.from_arrays({"a": view.sample(frac=1, random_state=0)}, labels)
    assert (data.read("a", np.arange(N)) == X).all()
    assert (rmsl.from_arrays(view, pd.Series(CLASS)).read("view1", np.arange(N)) == X).all()
    with pytest.raises(InputError, match="view b has none"):
        rmsl.from_arrays({"a": view[::-1], "b": X}, labels)
    with pytest.raises(InputError, match="index other images"):
        rmsl.from_arrays(view.rename(index={"im0": "other"}), labels)


def test_an_index_that_may_have_been_reset_stops():
    shuffled = pd.DataFrame(X).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match=r"to_numpy"):
        rmsl.from_arrays(shuffled, pd.Series(CLASS))
    assert len(rmsl.from_arrays(shuffled.to_numpy(), pd.Series(CLASS))) == N


def test_a_plain_list_of_ids_joins_a_frame():
    names = ["a", "b", "c", "d"]
    frame = pd.DataFrame({"x": [4.0, 3, 2, 1], "y": 0.5}, index=names[::-1])
    data = rmsl.from_arrays({"view": frame}, ["u", "v", "u", "v"], ids=names)
    assert data.views["view"][:, 0].tolist() == [1, 2, 3, 4]


def test_a_split_as_the_rows_of_each_part_is_refused():
    with pytest.raises(InputError, match="true for a test image"):
        rmsl.from_arrays(np.eye(4)[:, :3] + 0.5, ["u", "v", "u", "v"], split=([0, 1, 2], [3]))
