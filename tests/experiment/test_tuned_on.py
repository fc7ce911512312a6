from pathlib import Path

import pytest
import yaml

from rmsl_cli import compare
from rmsl_cli.config.chosen_values import parse_chosen
from rmsl_cli.errors import InputError
from rmsl_cli.methods.ridge import Ridge

CONFIG = """
name: mine
path: toy.h5
params: {ridge: {alpha: 7}}
params_from: a search
chosen:
- {method: ridge, views: A+B, labeled_per_class: 3, params: {alpha: 30}}
- {method: ridge, views: A+B, labeled_per_class: 10, params: {alpha: 100}}
- {method: ridge, views: A+B, labeled_per_class: 3, with: {label_noise: 0.2}, params: {alpha: 9}}
"""
DEFAULT = Ridge().alpha


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "alphas"),
    [
        ("labeled_per_class=[1,5,8,all]", [30, 30, 100, 100]),
        ("views=B", [30]),
        ("views=A+C", [7]),
        ("method.alpha=4", [4]),
        ("dataset.params.ridge.alpha=4 missing_labels=0.5", [4]),
        ("dataset.params.ridge.alpha=4", [4]),
        ("label_noise=[0,0.2,0.4]", [30, 9, DEFAULT]),
        ("missing_labels=0.5", [DEFAULT]),
        ("missing_views=0.3", [DEFAULT]),
        ("views=A+C single_positive=true", [DEFAULT]),
        ("scaling=none", [DEFAULT]),
        ("split=random", [DEFAULT]),
    ],
)
def test_tuned_values_apply_to_their_own_count_views_and_protocol(run, write_dataset, keys, alphas):
    write_dataset(views=("A", "B", "C"))
    Path("own/dataset").mkdir(parents=True)
    Path("own/dataset/mine.yaml").write_text(CONFIG)
    views = () if "views=A" in keys or "views=B" in keys else ("views=A+B",)
    done = run("-cd", "own", "dataset=mine", "method=ridge", "seeds=1", *views, *keys.split())
    assert [float(alpha) for alpha in done.column("alpha")] == alphas
    assert ("another protocol" in done.err) == (DEFAULT in alphas)


ENTRY = {"method": "ridge", "views": "A", "labeled_per_class": 3, "params": {"alpha": 1}}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (ENTRY, "must be a list"),
        ([{"method": "ridge"}], "entry 1 of dataset.chosen needs 'views'"),
        ([ENTRY, ENTRY | {"params": {"alpha": 2}}], "entry 2 .* Keep one"),
        ([ENTRY | {"tuned_on": "test"}], "chosen on the test set"),
        ([ENTRY | {"with": {"label_nose": 0.1}}], "label_noise"),
    ],
)
def test_entries_that_cannot_be_followed_are_refused(entries, message):
    with pytest.raises(InputError, match=message):
        parse_chosen(entries)


@pytest.mark.slow
def test_each_fusion_keeps_the_values_of_its_own_search(run, toy):
    Path("own/experiment").mkdir(parents=True)
    Path("own/experiment/fusions.yaml").write_text(
        "# @package _global_\nexhibits: {both: {kind: table, columns: {views: singles_and_pairs},"
        " rows: {methods: [ridge]}}}"
    )
    keys = ["-cd", "own", "experiment=fusions", "seeds=1"]
    run(*keys, toy, "tune=validation", "tune.per=count", "out=searched")
    chosen = yaml.safe_load(Path("searched/tuned.yaml").read_text())["chosen"]
    assert [entry["params"].get("fusion") for entry in chosen] == [None, "late"]
    for entry, alpha in zip(chosen, (3, 30), strict=True):
        entry["params"]["alpha"] = alpha
    Path("own/dataset").mkdir()
    config = {"name": "mine", "path": "toy.h5", "chosen": chosen}
    Path("own/dataset/mine.yaml").write_text(yaml.safe_dump(config))
    rows = run(*keys, "dataset=mine").rows()
    found = [(row["fusion"], float(row["alpha"])) for row in rows]
    assert found == [("early", 3)] * 3 + [("late", 30)]


@pytest.mark.slow
def test_compare_takes_the_datasets_config_from_config_dir(toy):
    Path("own/dataset").mkdir(parents=True)
    Path("own/dataset/mine.yaml").write_text(CONFIG)
    results = compare("mine", ["ridge"], config_dir="own", labeled_per_class=3, seeds=1)
    assert results.frame["alpha"].tolist() == [30]


@pytest.mark.slow
def test_one_seeds_search_does_not_serve_another_seeds_random_split(run, toy):
    Path("own/dataset").mkdir(parents=True)
    entry = ENTRY | {"views": "A+B", "seeds": [0], "with": {"split": "random"}}
    config = {"name": "mine", "path": "toy.h5", "chosen": [entry]}
    Path("own/dataset/mine.yaml").write_text(yaml.safe_dump(config))
    keys = ["-cd", "own", "dataset=mine", "method=ridge", "split=random"]
    assert [float(alpha) for alpha in run(*keys, "seeds=1").column("alpha")] == [1]
    refused = run(*keys, "seeds=2")
    assert refused.status and "seed 1 would be tested on some of those" in refused.err
