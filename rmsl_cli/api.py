"""Experiments from Python. `compare` takes the same way as rmsl-run, and gives its numbers."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.config.catalog import GROUPS, Catalog
from rmsl_cli.config.composer import Composer
from rmsl_cli.config.config import COMMAND_LINE, Config, find_dataset
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.method_config import parse_method
from rmsl_cli.config.objects import given_methods
from rmsl_cli.config.overrides import Override
from rmsl_cli.config.saved_configs import escaped
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.in_memory import StoredView
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.evaluation.splits import Protocol
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.pipeline import Pipeline, writable_folder
from rmsl_cli.report.records_csv import read_results
from rmsl_cli.report.results import Results
from rmsl_cli.runner.building import build_estimator
from rmsl_cli.runner.cell import Cell, Source
from rmsl_cli.runner.engines import local_engine
from rmsl_cli.runner.keys import masks_digest
from rmsl_cli.runner.store import Store

PathLike = str | os.PathLike[str]


@dataclass
class _Loaded(Dataset):
    """A dataset with the config that it was loaded by."""

    config: DatasetConfig | None = None


def load(name: PathLike, data_dir: PathLike | None = None) -> Dataset:
    """A dataset by its path, or by a name that `dataset=` takes. No file stays open."""
    folder = os.environ.get("RMSL_DATA", "data") if data_dir is None else os.fspath(data_dir)
    is_file = os.path.isfile(name) and (isinstance(name, os.PathLike) or Path(name).suffix)
    config = DatasetConfig(path=os.fspath(name)) if is_file else None
    config = config or find_dataset(os.fspath(name), Catalog(), folder)
    with config.source.open() as dataset:
        views = {}
        for view in config.select_views(dataset, "all"):
            matrix, path, stamp = dataset.views[view], config.source.path, config.source.stamp
            attributes = dict(getattr(matrix, "attrs", {}))
            stored = path and StoredView(path, view, matrix.shape, matrix.dtype, attributes, stamp)
            views[view] = stored or matrix
    parts = {part.name: getattr(dataset, part.name) for part in fields(Dataset)}
    parts.update(views=views, _file=None)
    return _Loaded(**parts, config=config)


def estimator(name: str, **params: Any) -> Annotator:
    """A built-in method by its name, unfitted. One for a single view comes fused by `fusion`."""
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    catalog, seed = Catalog(), params.pop("random_state", 0)
    given = {"lambda" if key == "lam" else key: value for key, value in params.items()}
    signature, node = catalog.signature(catalog.load("method", name, "") | given)
    method = parse_method(node, signature, "method")
    cell = Cell(
        Source(""), (), "none", Protocol(seed), name, method.code, (*method.params.items(),)
    )
    return build_estimator(cell)


def compare(
    data: Any, methods: Any = None, *, config_dir: PathLike | None = None, **keys: Any
) -> Results:
    """Run methods on a dataset, or on a list of datasets, under any keys of rmsl-run.

    A method is a built-in name, one of our estimators, or a scikit-learn classifier or
    regressor. A dict gives each the name that tables show.
    """
    config = _config(data, methods, Catalog([Path(config_dir)] if config_dir else []), keys)
    with Pipeline([config], local_engine(config.settings["jobs"])) as pipeline:
        if out := config.values["out"]:
            writable_folder("out", Path(out).expanduser())
        results = pipeline.run()
    for record in {r.reason: r for r in results.records if r.status == "failed"}.values():
        warn(f"{record.method} failed: {record.reason}")
    if out:
        results.report(out)
    return results


def _config(data: Any, methods: Any, catalog: Catalog, keys: Mapping[str, Any]) -> Config:
    for key in keys.keys() & {"dataset", "datasets"}:
        raise InputError(f"{key}= cannot be set here; the first argument names the data.")
    values = {key: _plain(key, value) for key, value in keys.items()}
    values = {key: value for key, value in values.items() if value or key not in GROUPS}
    overrides = [
        Override(key, value, _group_text(value) if key in GROUPS else "")
        for key, value in values.items()
    ]
    config = Composer(catalog).config(overrides)
    folder = config.values["data_dir"]
    listed = data if isinstance(data, list | tuple) else [data]
    datasets = [
        _dataset(each if isinstance(each, Dataset) else load(each, folder)) for each in listed
    ]
    given = {} if methods is None else given_methods(methods, catalog)
    if not datasets or (methods is not None and not given):
        raise InputError("compare needs at least one dataset and one method.")
    values, pinned = dict(config.values), dict(config.pinned)
    if given:
        values["methods"], pinned["methods"] = list(given), COMMAND_LINE
        # A built-in method under its own name needs no more than that name.
        given = {name: each for name, each in given.items() if not each.is_plain}
    if all(each.data is None for each in datasets):
        values["datasets"] = [
            str(each.name if each.name in catalog.files["dataset"] else each.file)
            for each in datasets
        ]
        pinned["datasets"] = COMMAND_LINE
    return replace(config, values=values, pinned=pinned, methods_given=given, data_given=datasets)


def _group_text(value: Any) -> str:
    return f"[{','.join(value)}]" if isinstance(value, list) else str(value)


def _plain(key: str, value: Any) -> Any:
    """A Python value as a config holds it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(f"{key}.{name}", part) for name, part in value.items()}
    if isinstance(value, str | os.PathLike):
        return escaped(os.fspath(value))
    if isinstance(value, Iterable):
        return [_plain(key, part) for part in value]
    if value is not None and not isinstance(value, int | float):
        hint = " Name it first with rmsl_cli.metrics.add_measure." * ("measure" in key)
        raise InputError(f"{key} must be a number, a word or a list of them, not {value!r}.{hint}")
    return value


def _dataset(data: Dataset) -> DatasetConfig:
    """The file behind a loaded dataset, if the caller has changed nothing; else its arrays."""
    config = data.config if isinstance(data, _Loaded) else None
    if config is None:
        is_file = data.source.lower().endswith((".h5", ".hdf5"))
        return DatasetConfig(name=Path(data.source).stem if is_file else data.source, data=data)
    for view in data.views.values():
        if isinstance(view, StoredView):
            view.check_unchanged()
    with replace(config).source.open() as stored:
        is_same = data.classes == stored.classes and data.views.keys() == stored.views.keys()
        is_same = is_same and all(
            np.array_equal(getattr(data, part), getattr(stored, part))
            for part in ("labels", "labeled", "split")
        )
        is_same = is_same and masks_digest(data) == masks_digest(stored)
        is_same = is_same and all(
            np.array_equal(data.class_vectors.get(view, []), stored.class_vectors.get(view, []))
            for view in data.views
        )
        is_same = is_same and all(
            (isinstance(view, StoredView) and (view.path, view.name) == (config.source.path, name))
            or (config.builtin and np.array_equal(view, stored.views[name]))
            for name, view in data.views.items()
        )
    if is_same:
        return replace(config)
    return replace(config, name=config.source.name, published_as=None, data=data)


def load_results(*paths: PathLike) -> Results:
    """Earlier runs of any release as one Results: output folders, their CSV files, or stores."""
    if not paths:
        raise InputError("load_results needs an output folder, a results.csv or a store.")
    places = [Path(path).expanduser() for path in paths]
    loaded = [_results(place) for place in places]
    if len(places) == 1 and (places[0] / "results.json").is_file():
        return loaded[0]
    labels = _method_labels(loaded)
    records = [
        replace(record, label=record.label or labels.get(record.method, ""))
        for results in loaded
        for record in (*results.records, *results.candidates)
    ]
    if len(places) == 1:
        return replace(Results.of(records), configs=loaded[0].configs)
    exhibits = [exhibit for results in loaded for exhibit in results.exhibits]
    latex = {label: text for exhibit in exhibits for label, text in exhibit.latex.items()}
    # A file's name holds only inside its own folder.
    return Results.of((replace(record, files={}) for record in records), latex)


def _results(path: Path) -> Results:
    if path.is_file():
        return Results.of(read_results(path))
    if (path / "results.csv").is_file():
        return Results.read(path)
    if records := list(Store(path).records()):
        return Results.of(records)
    raise InputError(f"{path} holds no results: it is no output folder, results.csv or store.")


def _method_labels(loaded: list[Results]) -> dict[str, str]:
    """The best guess at each method's label, for records of stores and of earlier releases."""
    catalog = Catalog()
    records = [record for results in loaded for record in results.records]
    built_in = {record.method for record in records}.intersection(METHODS)
    labels = {name: str(catalog.load("method", name, "").get("label", "")) for name in built_in}
    # A row of a plain run's table is a label, and then any swept values as ", key=value".
    tables = [each for results in loaded for each in results.exhibits if each.name == "summary"]
    for entry in (entry for table in tables for entry in table.entries):
        method, row = entry.records[0].method, re.split(r", [\w.]+=", str(entry.row))[0]
        if row != method:
            labels[method] = row
    return labels | {record.method: record.label for record in records if record.label}
