from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from omegaconf import OmegaConf

from rmsl_cli.numerics import cache

pytestmark = pytest.mark.slow

KEYS = ("mu", "gamma", "lambda", "p", "q")
GRIDS = (
    *("method.grid.mu=[1e-2,1e4]", "method.grid.gamma=[1e-2,1,1e4]", "method.grid.lambda=[1,100]"),
    *("method.grid.p=[1,2]", "method.grid.q=[1,2]", "seeds=2"),
)


def choices(done):
    return [tuple(float(row[key]) for key in KEYS) for row in done.rows()]


def scramble_test_labels():
    with h5py.File("toy.h5") as file:
        content = {name: file[name][:] for name in ("views/A", "views/B", "labels", "split")}
    content["labels"][60:] = np.random.default_rng(0).permutation(content["labels"][60:])
    with h5py.File("scrambled.h5", "w") as file:
        file.update(content)
    return "dataset=scrambled.h5"


def test_test_labels_reach_tuning_only_in_the_papers_mode(run, toy):
    scrambled = scramble_test_labels()
    clean, noisy = (run(data, "tune=validation", *GRIDS) for data in (toy, scrambled))
    assert choices(clean) == choices(noisy)
    assert [r["map"] for r in clean.rows("search.csv")] == [
        r["map"] for r in noisy.rows("search.csv")
    ]
    assert clean.column("map") != noisy.column("map")
    assert choices(run(toy, "tune=test", *GRIDS)) != choices(run(scrambled, "tune=test", *GRIDS))


def test_stages_follow_the_paper(run, toy):
    done = run(toy, "tune=test", *GRIDS)
    scores = {}
    for row in done.rows("search.csv"):
        scores.setdefault(tuple(float(row[key]) for key in KEYS), []).append(float(row["map"]))

    def best(points):
        return max(points, key=lambda point: np.mean(scores[point]))

    point = best([(mu, gamma, 1, 1, 1) for mu in (1e-2, 1e4) for gamma in (1e-2, 1, 1e4)])
    for position, values in ((2, (1, 100)), (3, (1, 2)), (4, (1, 2))):
        point = best([(*point[:position], value, *point[position + 1 :]) for value in values])
    assert choices(done) == [point, point]
    assert len(scores) == 6 + 3


def test_every_output_of_test_tuning_says_so(run, toy):
    done = run(toy, "method=ridge", "tune=test", "out=marked", draw=True)
    assert "tune=test" in done.out
    assert set(done.column("tune")) == {"test"}
    for name in ("summary.md", "summary.tex", "summary.csv", "report.html", "tuned.yaml"):
        assert "tune=test" in Path("marked", name).read_text(), name


def test_saved_choices_run_again_without_a_search(run, toy):
    tuned = run(toy, "tune=validation", *GRIDS, "out=first")
    again = run("--config-dir", "first", "--config-name", "tuned", "out=second", "store=empty")
    assert again.ran == 2
    assert (choices(again), again.column("map")) == (choices(tuned), tuned.column("map"))
    assert again.column("tune") == ["validation"] * 2
    assert OmegaConf.load("first/tuned.yaml").chosen[0].params.mu == choices(tuned)[0][0]


def test_one_label_per_class_keeps_the_configs_values(run, toy):
    done = run(toy, "tune=validation", "labeled_per_class=1", *GRIDS)
    assert "needs two labels per class" in done.err
    assert done.column("tune") == ["none"] * 2
    assert run(toy, "labeled_per_class=1", "seeds=2").ran == 0


def test_a_parameter_set_by_hand_is_not_searched(run, toy):
    done = run(toy, "tune=test", *GRIDS, "method.p=1.5", "method.mu=7")
    assert {(float(r["mu"]), float(r["p"])) for r in done.rows("search.csv")} == {(7, 1.5)}


def test_one_search_serves_a_whole_dataset(run, toy):
    table = (
        toy,
        "experiment=table1",
        "methods=[ridge,fme]",
        "labeled_per_class=[1,3,5]",
        "seeds=2",
    )
    done = run(*table, "tune=validation", "tune.per=dataset", "out=first")
    searched = {(r["views"], r["labeled_per_class"], r["seed"]) for r in done.rows("search.csv")}
    assert searched == {("A+B", "3", "0")}
    assert len({(r["method"], r["alpha"], r["mu"], r["gamma"]) for r in done.rows()}) == 2
    assert set(done.column("tune")) == {"validation"}
    again = run("-cd", "first", "-cn", "tuned", "out=second", "store=empty")
    assert again.ran == len(again.rows()) and again.column("map") == done.column("map")
    scrambled = run(scramble_test_labels(), *table[1:], "tune=validation", "tune.per=dataset")
    assert scrambled.column("alpha") == done.column("alpha")


def test_one_search_is_judged_by_the_mean_over_several_counts(run, toy):
    search = (toy, "method=ridge", "seeds=1", "tune=validation", "tune.per=dataset")
    done = run(*search, "tune.labeled_per_class=[2,9]", "out=both", draw=True)
    tried = pd.DataFrame(done.rows("search.csv")).astype({"alpha": float, "map": float})
    assert set(tried["labeled_per_class"]) == {"2", "9"}
    means = tried.groupby("alpha")["map"].mean()
    assert means[float(done.rows()[0]["alpha"])] == means.max()
    assert "at 2 and 9 per class" in Path("both/summary.md").read_text()
    # The saved choice answers this search, and no other.
    assert run("-cd", "both", "-cn", "tuned", "out=same", "store=a").ran == 1
    assert run("-cd", "both", "-cn", "tuned", "tune.labeled_per_class=2", "store=b").ran > 1
    assert "Take it out" in run(*search, "tune.labeled_per_class=[1,9]").err


def test_seeds_with_test_sets_of_their_own_never_share_a_search(run, toy):
    done = run(
        toy, "method=ridge", "tune=validation", "tune.per=dataset", "split=random", "seeds=2"
    )
    assert {row["seed"] for row in done.rows("search.csv")} == {"0", "1"}


def test_a_budget_thins_a_large_grid_and_refines_a_small_one(run, toy):
    both = (
        toy,
        "methods=[fme,ridge]",
        "params.ridge.grid.alpha=[1e-2,1,100]",
        "seeds=1",
        "tune=test",
    )
    done = run(*both, "tune.budget=10")
    tried = {m: [r for r in done.rows("search.csv") if r["method"] == m] for m in ("fme", "ridge")}
    assert {float(r["mu"]) for r in tried["fme"]} == {1e-6, 1, 1e6, 30} and len(tried["fme"]) == 10
    assert len({row["alpha"] for row in tried["ridge"]}) == 10
    assert done.column("map")[1] == max(row["map"] for row in tried["ridge"])
    assert "tune.budget=3" in run(*both, "tune.budget=3").err


@pytest.mark.parametrize("budget", [10, 17, 26, 40, 49])
def test_a_thinned_grid_keeps_its_middle_and_the_default(run, toy, budget):
    done = run(toy, "method=fme", "seeds=1", "tune=test", f"tune.budget={budget}")
    tried = {(float(row["mu"]), float(row["gamma"])) for row in done.rows("search.csv")}
    assert {(1, 1), (30, 2)} <= tried and len(tried) <= budget


def test_a_budget_out_of_range_names_one_that_works(run, toy):
    both = (toy, "methods=[fme,rmsl]", "seeds=1", "tune=test")
    assert "at least 11" in run(*both, "tune.budget=4").err
    assert run(*both, "tune.budget=11").status == 0
    assert "10000" in run(*both, "tune.budget=100000000").err.replace(",", "")


def test_parameters_without_effect_are_not_searched(run, toy):
    done = run(toy, "views=A", "tune=test", *GRIDS, "seeds=1")
    tried = done.rows("search.csv")
    assert len({(row["lambda"], row["q"]) for row in tried}) == 1
    assert len(tried) == 6 + 1


def test_each_count_and_pair_has_one_search(run, write_dataset):
    data = write_dataset(views=("A", "B", "C", "D"))
    table = (data, "experiment=table1", "methods=[ridge]", "labeled_per_class=[1,3,9]", "seeds=2")
    done = run(*table, "tune=validation", "out=first", draw=True)
    searched = {(r["views"], r["labeled_per_class"], r["seed"]) for r in done.rows("search.csv")}
    assert searched == {(pair, count, "0") for pair in ("A+B", "C+D") for count in ("3", "9")}
    chosen = {
        (each.views, each.labeled_per_class): each.params.alpha
        for each in OmegaConf.load("first/tuned.yaml").chosen
    }
    assert len(set(chosen.values())) > 1
    for row in done.rows():
        pair = "A+B" if row["views"][0] in "AB" else "C+D"
        assert float(row["alpha"]) == chosen[pair, max(3, int(row["labeled_per_class"]))]
    assert "at 3 per class" in Path("first/table1.md").read_text()

    # The same lines in a dataset's config give the same table, with no search.
    lines = Path("first/tuned.yaml").read_text().partition("\nchosen:")
    Path("own/dataset").mkdir(parents=True)
    Path("own/dataset/mine.yaml").write_text("name: mine\npath: toy.h5" + "".join(lines[1:]))
    again = run("-cd", "own", "dataset=mine", *table[1:])
    assert again.ran == 0 and again.column("alpha") == done.column("alpha")


def test_a_count_never_borrows_the_labels_that_it_is_scored_on(run, toy):
    keys = ("method=ridge", "tune=validation", "tune.per=count", "labeled_per_class=[1,3]")
    done = run(toy, *keys, "seeds=1", "scored_on=unlabeled")
    assert done.column("tune") == ["none", "validation"]


def test_the_time_of_a_search_counts_shared_work_once(run, toy, monkeypatch):
    # A clock that only the graph moves, by 100 seconds each time that one is made.
    now = [0.0]
    monkeypatch.setattr(cache, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    get = cache.Cache.get

    def slow_get(self, key, compute):
        def slowly():
            now[0] += 100 * ("adjacency" in repr(key))
            return compute()

        return get(self, key, slowly)

    monkeypatch.setattr(cache.Cache, "get", slow_get)
    search = (toy, "method=fme", "seeds=1", "tune=validation", "tune.budget=6", "tune.race=false")
    for _ in ("trained", "stored"):
        row = run(*search).rows()[0]
        assert (float(row["fit_seconds"]), float(row["tuning_seconds"])) == (100, 3 * 100)
