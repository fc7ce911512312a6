"""The section "Per-class AP" of report.html: one table of all settings for each dataset."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

import numpy as np

from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.grouping import distinct, grouped
from rmsl_cli.report.text.captions import labeled
from rmsl_cli.report.text.words import counted, joined, label

MAX_NUMBERS = 30_000
# A row's name and its count of seeds take the room of about this many numbers.
_ROW_OVERHEAD = 5


def class_tables(
    exhibits: Sequence[Exhibit], records: Sequence[Record]
) -> dict[str, list[list[str]]]:
    """By title: a row for each setting and a column for each class, up to about MAX_NUMBERS."""
    datasets = grouped(_settings(exhibits, records), lambda seeds: seeds[0].dataset)
    tables = {}
    for dataset, settings in datasets.items():
        classes = distinct(chain.from_iterable(seeds[0].class_ap for seeds in settings))
        most_rows = MAX_NUMBERS // len(datasets) // (len(classes) + _ROW_OVERHEAD)
        shown = settings[: max(1, most_rows)]
        rows = [["setting", "seeds", *classes]]
        for name, seeds, means in zip(_names(shown), shown, _means(shown, classes), strict=True):
            texts = ("" if math.isnan(mean) else f"{mean:.1f}" for mean in means)
            rows.append([name, str(len(seeds)), *texts])
        first = f"the first {len(shown)} of " if len(shown) < len(settings) else ""
        tables[f"{dataset}: {first}{counted(len(settings), 'setting')}"] = rows
    return tables


def _means(settings: Sequence[Sequence[Record]], classes: list[str]) -> list[list[float]]:
    """Settings x classes, in percent; NaN where no seed has a test positive."""
    means = []
    for seeds in settings:
        precisions = np.array([list(map(record.class_ap.get, classes)) for record in seeds], float)
        n_known = np.count_nonzero(~np.isnan(precisions), axis=0)
        with np.errstate(invalid="ignore"):
            means.append((100 * (np.nansum(precisions, axis=0) / n_known)).tolist())
    return means


def _identity(record: Record) -> Hashable:
    return record.key or id(record)


def _settings(exhibits: Sequence[Exhibit], records: Sequence[Record]) -> list[Sequence[Record]]:
    """The seeds of each finished setting, those in tables first.

    Tuning may choose other parameters for each seed, so entries say what belongs together.
    """
    tables_first = sorted(exhibits, key=lambda exhibit: exhibit.kind != "table")
    entries = [
        entry.records
        for exhibit in tables_first
        if exhibit.kind != "convergence"
        for entry in exhibit.entries
    ]
    placed = {_identity(record) for seeds in entries for record in seeds}
    others = grouped(
        (record for record in records if _identity(record) not in placed),
        lambda r: (r.dataset, r.role, _name(r), repr(r.params), repr(r.setting)),
    )
    # By their records, since several exhibits may show one setting.
    settings = {
        frozenset(map(_identity, seeds)): seeds
        for seeds in (*entries, *others.values())
        if seeds and all(r.status == "ok" and r.role == "result" and r.class_ap for r in seeds)
    }
    return list(settings.values())


def _name(record: Record) -> str:
    return joined(record.method, "+".join(record.views), labeled(record))


def _choices(seeds: Sequence[Record]) -> dict[str, str]:
    """The parameters and settings on which all the seeds agree."""
    first, *others = ({"tune": r.tune, **r.setting, **r.params} for r in seeds)
    return {
        key: label(value)
        for key, value in first.items()
        if all(other.get(key) == value for other in others)
    }


def _names(settings: Sequence[Sequence[Record]]) -> list[str]:
    """Method, views and labelled count, and whatever else tells two settings apart."""
    described = [(_name(seeds[0]), _choices(seeds)) for seeds in settings]
    seen = {(name, key, value) for name, choices in described for key, value in choices.items()}
    n_values = Counter((name, key) for name, key, _ in seen)
    names = []
    for name, choices in described:
        differing = [f"{key}={value}" for key, value in choices.items() if n_values[name, key] > 1]
        names.append(", ".join([name, *differing]))
    return names
