"""Each case under `no_effect` in a method's config is true."""

import numpy as np
import pytest
import yaml

from rmsl_cli.config.catalog import BUILT_IN, Catalog
from rmsl_cli.config.method_config import parse_method
from rmsl_cli.errors import InputError
from rmsl_cli.numerics.view import View
from rmsl_cli.runner.building import build

CATALOG = Catalog()
CASES = [
    pytest.param(file.stem, number, key, id=f"{file.stem}-{number}-{key}")
    for file in sorted((BUILT_IN / "method").glob("*.yaml"))
    for number, case in enumerate(yaml.safe_load(file.read_text()).get("no_effect", []))
    for key in case["of"]
]


def method_config(name, **changes):
    signature, node = CATALOG.signature(CATALOG.load("method", name, "data") | changes)
    return parse_method(node, signature, "method")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "number", "key"), CASES)
def test_the_ends_of_the_grid_give_the_same_scores(name, number, key):
    method = method_config(name)
    when = dict(method.no_effect[number].when)
    rng = np.random.default_rng(0)
    tags = np.eye(4, dtype=bool)[np.arange(80) % 4]
    if not when.pop("single_label", False):
        tags |= rng.random(tags.shape) < 0.2
    views = [tags @ rng.normal(size=(4, 6)) + rng.normal(size=(80, 6)) for _ in range(2)]
    views = [View.of(X / 4) for X in views[: when.pop("n_views", 2)]]
    Y = np.where(tags, 1, -1)
    if not when.pop("all_labeled", False):
        Y[60:] = 0
    ends = [2, 9] if key in ("n_groups", "semantic_rank") else method.grid[key]
    first, last = (
        build(method.code, method.params | when | {key: value}, 0)
        .fit(views, Y)
        .decision_function(views)
        for value in (ends[0], ends[-1])
    )
    np.testing.assert_allclose(first, last, atol=0.01 * np.std(first))


@pytest.mark.parametrize(
    "case", [{"of": ["q"]}, {"of": ["r"], "when": {}}, {"of": ["q"], "when": {"views": 1}}]
)
def test_a_case_that_cannot_be_read_is_refused(case):
    with pytest.raises(InputError, match="no_effect"):
        method_config("rmsl", no_effect=[case])
