"""The rows of a table that joins several runs."""

from rmsl_cli.report.analysis.overview import overview
from tests.report.examples import record


def rows(*records):
    return [(entry.row, len(entry.records)) for entry in overview(records).entries]


def searched(seed, tune="validation", **params):
    return record(seed=seed, tune=tune, params=params)


def test_a_tuned_and_an_untuned_run_differ_by_tune_alone():
    plain = [searched(seed, "none", mu=100, p=1.9) for seed in (0, 1)]
    tuned = [searched(seed, mu=seed, p=1) for seed in (0, 1)]
    assert rows(*plain, *tuned) == [("rmsl, tune=none", 2), ("rmsl, tune=validation", 2)]


def test_tuned_variants_are_named_by_what_the_user_fixed():
    for seeds in ([0], [0, 1]):
        early = [searched(seed, mu=seed, fusion="early") for seed in seeds]
        late = [searched(seed, mu=seed + 5, fusion="late") for seed in seeds]
        found = rows(*early, *late)
        assert found == [("rmsl, fusion=early", len(seeds)), ("rmsl, fusion=late", len(seeds))]
    fixed = [searched(seed, mu=seed + k, k=k) for k in (5, 15) for seed in (0, 1)]
    assert rows(*fixed) == [("rmsl, k=5", 2), ("rmsl, k=15", 2)]


def test_a_configs_values_for_each_count_share_a_row():
    from_config = {"tuning": {"source": "dataset"}}
    counts = [record(labeled_per_class=n, params={"mu": n}, **from_config) for n in (1, 5)]
    assert rows(*counts) == [("rmsl", 1), ("rmsl", 1)]
    swept = [record(seed=n, params={"mu": n}, **from_config) for n in (1, 5)]
    assert rows(*swept) == [("rmsl, mu=1", 1), ("rmsl, mu=5", 1)]
    given = [record(labeled_per_class=n, params={"mu": n}) for n in (1, 5)]
    assert rows(*given) == [("rmsl, mu=1", 1), ("rmsl, mu=5", 1)]
