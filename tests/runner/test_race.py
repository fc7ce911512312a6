from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from omegaconf import OmegaConf

from rmsl_cli.evaluation.protocol import Protocol
from rmsl_cli.evaluation.record import Record
from rmsl_cli.runner.cell import Cell, Code, Search, Source
from rmsl_cli.runner.race import Standing, staying
from rmsl_cli.runner.tuning import run_searches

# Added to a score, it gives a standard error of 0.01.
WOBBLE = np.tile([1.0, -1.0], 10) * 0.01 / np.sqrt(19)


def standing(score, wobble=1.0, n_judges=1):
    return Standing(n_judges, score, score + wobble * WOBBLE)


@pytest.mark.parametrize(
    ("second", "stays"),
    [
        (standing(0.495, wobble=2), True),
        (standing(0.48, wobble=2), False),
        (standing(0.48, wobble=5), True),
        (standing(0.5), False),
        (standing(0.51), True),
        (standing(0.9, n_judges=0), False),
        (Standing(1, 0.1, None), True),
    ],
)
def test_a_candidate_stays_while_it_is_within_a_standard_error(second, stays):
    assert staying([standing(0.5), second]) == ([0, 1] if stays else [0])
    assert staying([second], holders=[standing(0.5)]) == ([0] if stays else [])


def test_only_the_best_three_go_on_among_many_that_cannot_be_told_apart():
    assert staying([standing(0.5 - n / 1000, wobble=n + 1) for n in range(5)]) == [0, 1, 2]


def test_a_fold_on_which_all_are_perfect_drops_none():
    assert staying([standing(1.0, wobble=0)] * 5) == [0, 1, 2, 3, 4]


def search_with(score, stages, splits=(5,), **options):
    """What searches choose if `score` gives each candidate's MAP, and the cells in their order."""

    def record(search, cell):
        value = score(**dict(cell.params))
        left_out = value + WOBBLE * dict(cell.params)["a"]
        measured = {"measures": {"map": value}, "jackknife": {"map": list(left_out)}}
        return Record("d", "m", ("A",), 5, 0, "ok", **measured)

    start = Cell(Source("d"), ("A",), "auto", Protocol(), "m", Code("", ""), (("a", 1), ("b", 5)))
    searches = [
        Search(
            tuple(start.with_protocol(labeled_per_class=n, fold=(k, 3)) for k in range(3)),
            stages,
            "map",
            **options,
        )
        for n in splits
    ]
    cells = []
    chosen = run_searches(
        searches, lambda batch: cells.extend(c for _, c in batch), record, lambda: 1
    )
    return chosen[searches[0]], cells


STAGES = ((("a", (1, 2, 3)),), (("b", (0, 9)),))


def peak(a, b, **_):
    return 0.9 - 0.1 * abs(a - 2) - 0.05 * abs(b - 5)


@pytest.mark.parametrize("race", [True, False])
def test_a_stage_that_finds_nothing_better_keeps_the_best_so_far(race):
    chosen, _ = search_with(peak, STAGES, race=race)
    assert chosen.values == {"a": 2, "b": 5}


def test_only_the_contenders_get_the_later_folds():
    chosen, cells = search_with(peak, STAGES, race=True, rough=(("tol", 0.1),))
    assert (chosen.candidates, len(cells)) == (5, 5 + 2)
    assert {dict(cell.params)["tol"] for cell in cells} == {0.1}
    assert "tol" not in chosen.values
    assert len(search_with(peak, STAGES)[1]) == 5 * 3


def test_the_searches_of_one_split_end_before_the_next_begin():
    _, cells = search_with(peak, STAGES, splits=(5, 10), race=True)
    counts = [cell.protocol.labeled_per_class for cell in cells]
    assert counts == sorted(counts) and len(set(counts)) == 2


@pytest.mark.slow
def test_a_race_is_rough_and_short_and_its_result_is_fitted_in_full(run, toy):
    search = (toy, "method=sfss", "seeds=1", "tune=validation", "tune.budget=12")
    raced, full = run(*search, "out=raced"), run(*search, "tune.race=false")
    tried, in_full = (pd.DataFrame(done.rows("search.csv")) for done in (raced, full))
    assert (set(tried["tol"]), set(in_full["tol"])) == ({"0.01"}, {"1e-05"})
    assert 12 < len(tried) < len(in_full) == 36
    assert raced.column("tol") == ["1e-05"]
    assert set(pd.DataFrame(run(*search, "method.tol=1e-3").rows("search.csv"))["tol"]) == {"0.001"}

    assert OmegaConf.load("raced/tuned.yaml").chosen[0].race is True
    saved = ("-cd", "raced", "-cn", "tuned")
    assert run(*saved, "store=a", "out=a").ran == 1
    assert run(*saved, "tune.race=false", "store=b", "out=b").ran == 37
    assert Path("b/search.csv").is_file()
