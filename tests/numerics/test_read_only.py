from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

from rmsl_cli.errors import InputError
from rmsl_cli.numerics.cache import Cache
from rmsl_cli.numerics.view import View, concatenate
from rmsl_cli.rules import FLAG, Choice


@dataclass
class Holder:
    parts: dict


def test_cached_arrays_are_read_only_however_deep():
    unsorted = sparse.csr_array(([1.0, 2.0], [1, 0], [0, 2, 2]), shape=(2, 2))
    kept = Cache().get("key", lambda: [Holder({"dense": (np.ones(2),), "sparse": unsorted})])
    (dense,), graph = kept[0].parts.values()
    for array in (dense, graph.data, graph.indices, graph.indptr):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    assert abs(graph).max() == 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "make",
    [
        View.of,
        lambda X: View(lambda rows: X, X.shape),
        lambda X: View.of(X).subset(np.array([1, 0])),
        lambda X: concatenate([View.of(X), View.of(X)]),
    ],
)
def test_a_views_matrix_is_read_only_and_its_owners_is_not(make, dtype):
    own = np.eye(3, dtype=dtype)
    X = make(own).matrix()
    with pytest.raises(ValueError, match="read-only"):
        X -= X.mean(axis=0)
    assert own.flags.writeable


def test_a_view_does_not_copy_its_matrix():
    own = np.eye(3)
    assert np.shares_memory(View.of(own).matrix(), own)


def test_numpy_values_are_taken_as_plain_ones():
    assert type(Choice("rbf").check("kernel", np.str_("rbf"))) is str
    assert FLAG.check("flag", np.False_) is False
    with pytest.raises(InputError):
        FLAG.check("flag", np.int64(1))
