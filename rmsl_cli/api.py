"""Experiments from Python. `compare` takes the same way as rmsl-run, and gives its numbers."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.compose.composed_run import compose_run
from rmsl_cli.config.compose.pins import COMMAND_LINE
from rmsl_cli.config.config import Config, find_dataset
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.method_config import parse_method
from rmsl_cli.config.objects import given_methods
from rmsl_cli.config.signatures import config_name
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.in_memory import StoredView
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.experiment.pipeline import Pipeline
from rmsl_cli.methods.registry import METHODS
from rmsl_cli.report.files.records_csv import read_results
from rmsl_cli.report.results import Results
from rmsl_cli.runner.building import build
from rmsl_cli.runner.cell import Source
from rmsl_cli.runner.jobs import local_engine
from rmsl_cli.runner.store.keys import masks_digest
from rmsl_cli.runner.store.store import Store

if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator

PathLike = str | os.PathLike[str]


@dataclass
class _Loaded(Dataset):
    """A dataset with the config that it was loaded by."""

    config: DatasetConfig | None = None


def load(name: PathLike, data_dir: PathLike | None = None) -> Dataset:
    """Load a dataset by its name or its path.

    The labels are read at once, and a view's rows only when they are asked for. No file stays open.

    Parameters
    ----------
    name : str or path-like
        The name of a built-in dataset such as "digits" or "corel5k", the name of a file in
        `data_dir` without its `.h5`, or the path of a dataset file or of a plan.
    data_dir : str or path-like, default=None
        The folder that holds the named datasets. With None, it is `$RMSL_DATA` if that is set, and
        otherwise `data`.

    Returns
    -------
    Dataset
        The images' `views`, `labels` and `classes`. Each view is indexed as an array is.

    Raises
    ------
    InputError
        If the name is unknown or the file is damaged. If a built-in dataset has not been made yet,
        the message gives the command that makes it.

    Examples
    --------
    >>> import rmsl_cli as rmsl
    >>> digits = rmsl.load("digits")
    >>> digits.labels.shape
    (1797, 10)
    >>> digits.views["Pixels"][:5].shape
    (5, 64)
    """
    return _load(name, data_dir, Catalog())


def _load(name: PathLike, data_dir: PathLike | None, catalog: Catalog) -> Dataset:
    config = _dataset_config(name, data_dir, catalog)
    with config.source.open() as dataset:
        views = {
            view: _detached_view(dataset, view, config.source)
            for view in config.select_views(dataset, "all")
        }
        regions = {
            view: replace(views[view], shape=stored.shape, dtype=stored.dtype)
            for view, stored in dataset.regions.items()
            if view in views
        }
    parts = {part.name: getattr(dataset, part.name) for part in fields(Dataset)}
    parts.update(views=views, regions=regions, _file=None, _open_files=None)
    return _Loaded(**parts, config=config)


def estimator(name: str, **params: Any) -> "Annotator":
    """Make a built-in method by its name, ready to be fitted.

    Parameters
    ----------
    name : str
        The method's name, such as "rmsl", "sfss" or "ridge". `rmsl-run --list` names them all.
    **params
        Its parameters, which `rmsl-run --list NAME` explains. The others keep the values that
        `rmsl-run` gives them. Write `lam` for `lambda`. `random_state` is the seed; without it,
        `compare` gives each run's own, and any other fit uses 0. A method for a single view also
        takes `fusion`: "early", the default, joins the views' columns, and "late" averages the
        scores of one fit for each view.

    Returns
    -------
    Annotator
        The unfitted estimator. A method for a single view comes inside an `EarlyFusion` or a
        `LateFusion`, so every one takes a list of views.

    Raises
    ------
    InputError
        If the method or a parameter is unknown, or a value is out of range.

    Examples
    --------
    >>> import rmsl_cli as rmsl
    >>> digits = rmsl.load("digits")
    >>> pixels = digits.views["Pixels"]
    >>> signs = 2 * digits.labels[:100].astype(int) - 1  # 1 for a class, -1 for its absence
    >>> ridge = rmsl.estimator("ridge", alpha=10).fit([pixels[:100]], signs)
    >>> ridge.decision_function([pixels[100:105]]).shape
    (5, 10)
    """
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    seed = params.pop("random_state", None)
    changes = {config_name(key): value for key, value in params.items()}
    catalog = Catalog()
    signature, node = catalog.signature(catalog.load("method", name, "") | changes)
    method = parse_method(node, signature, "method")
    return build(method.code, method.params, seed)


def compare(
    data: Any, methods: Any = None, *, config_dir: PathLike | None = None, **keys: Any
) -> Results:
    """Train and score methods on the same splits of one or more datasets.

    This does what `rmsl-run` does, and gives the same numbers. Finished work is kept in the store,
    `results/store` by default, so a second call trains only what is new.

    Parameters
    ----------
    data : Dataset, str, path-like, or a list of them
        What `load` or `from_arrays` returned, or a name or path that `load` takes.
    methods : str, estimator, list or dict, default=None
        One method, a list of methods, or a dict from the names that tables show to methods. A
        method is a name, one of this package's estimators, or a scikit-learn classifier, regressor
        or pipeline. An estimator keeps its own parameters, and is copied for each fit. With None,
        the methods are those that `rmsl-run` would run: RMSL, or those of the `experiment`, and any
        in `config_dir`.
    config_dir : str or path-like, default=None
        A folder of your own configs and methods, as `--config-dir` takes.
    **keys
        Any keys of `rmsl-run` but `dataset` and `datasets`, such as `labeled_per_class=[1, 5]`,
        `seeds=5` or `experiment="table1"`. A dotted key is a dict, as in
        `tune={"mode": "validation", "folds": 5}` or `params={"sfss": {"mu": 10}}`. `out` names a
        folder to write the report to, and `store=None` keeps nothing on disk.

    Returns
    -------
    Results
        It prints as its tables. `frame` has a row for each method, setting and seed, `tests` tests
        the differences, and `report` writes the tables and figures. A fit that fails leaves a gap
        in the table, and gives a warning.

    Raises
    ------
    InputError
        If a key, a value, a method or the data is wrong. This happens before anything is trained.

    Examples
    --------
    >>> import rmsl_cli as rmsl
    >>> from sklearn.linear_model import LogisticRegression
    >>> methods = {"RMSL": rmsl.RMSL(mu=10), "Logistic": LogisticRegression()}
    >>> results = rmsl.compare(
    ...     "digits", methods, labeled_per_class=5, n_train=100, seeds=2, store=None
    ... )
    >>> results.frame[["method", "seed"]].values.tolist()
    [['RMSL', 0], ['RMSL', 1], ['Logistic', 0], ['Logistic', 1]]
    >>> bool(results.frame["map"].min() > 0.7)
    True
    """
    catalog = Catalog([Path(config_dir)] if config_dir else [])
    config = _config(data, methods, catalog, keys)
    out = config.values["out"]
    with Pipeline([config], local_engine(config.run_settings.jobs)) as pipeline:
        if out:
            pipeline.check_output(Path(out).expanduser())
        results = pipeline.run()
    failures = {record.reason: record for record in results.records if record.status == "failed"}
    for record in failures.values():
        warn(f"{record.method} failed: {record.reason}")
    if out:
        results.report(out, overwrite=config.run_settings.overwrite)
    return results


def load_results(*paths: PathLike) -> Results:
    """Read the results of earlier runs, of any release. None of their code is run.

    Parameters
    ----------
    *paths : str or path-like
        One or more output folders, `results.csv` files or stores.

    Returns
    -------
    Results
        One output folder comes back with its own tables and figures. Anything else comes back as
        one table of MAP, with a row for each method and setting. Methods that were run on several
        datasets are also ranked.

    Raises
    ------
    InputError
        If a path holds no results, or they are damaged or were written by a newer release.

    Examples
    --------
    >>> import tempfile
    >>> import rmsl_cli as rmsl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for method in ("ridge", "pop"):
    ...         out = f"{folder}/{method}"
    ...         _ = rmsl.compare("digits", method, n_train=100, seeds=1, store=None, out=out)
    ...     both = rmsl.load_results(f"{folder}/ridge", f"{folder}/pop")
    >>> both.frame["method"].tolist()
    ['ridge', 'pop']
    """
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


def _dataset_config(name: PathLike, data_dir: PathLike | None, catalog: Catalog) -> DatasetConfig:
    # A bare word is a name, even if the working folder has a file that is called so.
    is_path = isinstance(name, os.PathLike) or Path(name).suffix != ""
    if is_path and os.path.isfile(name):
        return DatasetConfig(path=os.fspath(name)).with_plan()
    folder = os.environ.get("RMSL_DATA", "data") if data_dir is None else os.fspath(data_dir)
    return find_dataset(os.fspath(name), catalog, folder)


def _detached_view(dataset: Dataset, view: str, source: Source) -> Any:
    """A view that can still be read when the dataset's file has been closed."""
    matrix = dataset.views[view]
    if source.path is None:
        return matrix
    attributes = dict(getattr(matrix, "attrs", {}))
    shape, dtype = matrix.shape, matrix.dtype
    return StoredView(source.path, view, shape, dtype, attributes, source.stamps, source.opener)


def _config(data: Any, methods: Any, catalog: Catalog, keys: Mapping[str, Any]) -> Config:
    """The config of a call to `compare`, with the objects that it was given."""
    for key in ("dataset", "datasets"):
        if key in keys:
            raise InputError(f"{key}= cannot be set here; the first argument names the data.")
    (config,) = compose_run(catalog, arguments=keys).configs
    listed = data if isinstance(data, list | tuple) else [data]
    data_dir = config.values["data_dir"]
    datasets = [
        _config_of(each if isinstance(each, Dataset) else _load(each, data_dir, catalog))
        for each in listed
    ]
    given = {} if methods is None else given_methods(methods, catalog)
    if not datasets or (methods is not None and not given):
        raise InputError("compare needs at least one dataset and one method.")

    # Set as keys too, so that run.yaml repeats as much of the call as a config can.
    named: dict[str, Any] = {}
    if given:
        named["methods"] = list(given)
    if all(each.data is None for each in datasets):
        named["datasets"] = [
            str(each.name if each.name in catalog.files["dataset"] else each.file)
            for each in datasets
        ]
    return replace(
        config,
        values=config.values | named,
        pinned=config.pinned | dict.fromkeys(named, COMMAND_LINE),
        methods_given={name: each for name, each in given.items() if not each.is_plain},
        data_given=datasets,
    )


def _config_of(data: Dataset) -> DatasetConfig:
    """The file behind a loaded dataset, if the caller has changed nothing; else its arrays."""
    if not isinstance(data, _Loaded) or data.config is None:
        is_file = data.source.lower().endswith((".h5", ".hdf5"))
        return DatasetConfig(name=Path(data.source).stem if is_file else data.source, data=data)
    for view in data.views.values():
        if isinstance(view, StoredView):
            view.check_unchanged()
    # A copy forgets the stamp that the file had when it was loaded.
    with replace(data.config).source.open() as stored:
        is_unchanged = _has_same_labels(data, stored) and _has_same_views(data, stored, data.config)
    if is_unchanged:
        return replace(data.config)
    return replace(data.config, name=data.config.source.name, published_as=None, data=data)


def _has_same_labels(data: Dataset, stored: Dataset) -> bool:
    """Whether the classes, the labels, the split and the masks are the stored ones."""
    return (
        data.classes == stored.classes
        and np.array_equal(data.labels, stored.labels)
        and np.array_equal(data.labeled, stored.labeled)
        and np.array_equal(np.asarray(data.split), np.asarray(stored.split))
        and masks_digest(data) == masks_digest(stored)
    )


def _has_same_views(data: Dataset, stored: Dataset, config: DatasetConfig) -> bool:
    """Whether the views and all that is theirs are the stored ones. No file's rows are read."""
    if data.views.keys() != stored.views.keys() or data.regions.keys() != stored.regions.keys():
        return False
    for name, regions in data.regions.items():
        is_stored = isinstance(regions, StoredView) and regions.path == config.source.path
        if not (is_stored and regions.name == name):
            return False
    for name, view in data.views.items():
        if config.builtin:
            is_same = np.array_equal(view, stored.views[name])
        elif isinstance(view, StoredView):
            is_same = view.path == config.source.path and view.name == name
        else:
            is_same = False
        if not is_same:
            return False
        if not np.array_equal(data.class_vectors.get(name, []), stored.class_vectors.get(name, [])):
            return False
    return True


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
    tables = [each for results in loaded for each in results.exhibits if each.name == "summary"]
    for table in tables:
        for entry in table.entries:
            # A row of a plain run's table is a label, and then any swept values as ", key=value".
            label = re.split(r", [\w.]+=", str(entry.row))[0]
            method = entry.records[0].method
            if label != method:
                labels[method] = label
    return labels | {record.method: record.label for record in records if record.label}
