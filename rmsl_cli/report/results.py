"""Results: records, the exhibits that draw them, and the folder that holds both."""

import operator
import os
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.analysis.against import tests_frame
from rmsl_cli.report.analysis.overview import overview, ranks_of
from rmsl_cli.report.analysis.summary import summarise
from rmsl_cli.report.exhibit import TABLE_KINDS, Exhibit
from rmsl_cli.report.figures.sizes import drawing_of
from rmsl_cli.report.files.contents import report_files
from rmsl_cli.report.files.folder import Content, Folder
from rmsl_cli.report.files.pack_manifest import read_manifest
from rmsl_cli.report.files.records_csv import read_results, results_csv, results_table
from rmsl_cli.report.files.results_json import SavedResults, read_json, to_json
from rmsl_cli.report.tables.latex import label_names, to_latex
from rmsl_cli.report.tables.terminal import render

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from rmsl_cli.methods.model import Model

# The files of the whole run that report.html links to.
_LINKED_FILES = ("results.csv", "search.csv", "run.yaml", "tuned.yaml")
_CONFIG_FILE = re.compile(r"(run|tuned)(-\d+)?\.yaml")
# A report copies the files that records name, so no such name may lead out of the folder.
_SAVED_FILE = re.compile(r"\w+/[\w+.-]+\.npz")


def identity_of(record: Record) -> Hashable:
    """What is equal for records that are one row of `results.csv`."""
    return record.key or id(record), record.dataset, record.method, record.tune


@dataclass(repr=False)
class Results:
    """The records of a run, with the tables and figures that show them.

    `compare` and `load_results` return one. Printing it gives its tables as text, and a notebook
    shows them with the first figures. Nothing is written until you call `report`.

    Attributes
    ----------
    records : list of Record
        One record for each method, setting and seed.
    exhibits : list of Exhibit
        The tables and figures, each with the records that it shows.
    candidates : list of Record
        The records of the candidates that tuning tried.
    title : str
        The heading of `report.html`.
    config_yaml : str
        The config that `report.html` shows.
    configs : dict of str to str
        The text of `run.yaml`, and after tuning that of `tuned.yaml`, by file name.
    files : dict of str to Path
        Where the splits, scores and models of `save=` are now, by their names in a report.
    inputs : collection of Path
        The files that the run read. `report` never removes them.
    ran : int
        The number of cells that the run trained.
    reused : int
        The number of cells that it took from the store.
    scratch : object
        Keeps `files` from being deleted for as long as these results exist.
    packed : dict of str to Path or bytes
        The files of `save=[pack]`, by their names in a report.
    notices : list of str
        The warnings about the run as a whole.
    trainers : dict
        What `fit` calls for each record. Results that were read from files have none.

    Examples
    --------
    >>> import rmsl_cli as rmsl
    >>> results = rmsl.compare("digits", ["ridge", "pop"], n_train=100, seeds=2, store=None)
    >>> [(record.method, record.seed) for record in results.records]
    [('ridge', 0), ('ridge', 1), ('pop', 0), ('pop', 1)]
    >>> results.frame.groupby("method")["map"].mean().idxmax()
    'ridge'
    """

    records: list[Record]
    exhibits: list[Exhibit]
    candidates: list[Record] = field(default_factory=list)
    title: str = "Results"
    config_yaml: str = ""
    configs: dict[str, str] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    inputs: Collection[Path] = ()
    ran: int = 0
    reused: int = 0
    scratch: Any = None
    packed: dict[str, Path | bytes] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    trainers: dict[Hashable, Callable[[], "Model"]] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Iterable[Record], latex: Mapping[str, str] | None = None) -> "Results":
        """Put any records into one table, such as a selection from several runs.

        Parameters
        ----------
        records : iterable of Record
            A record that is given twice counts once.
        latex : dict of str to str, default=None
            The LaTeX to set in place of some labels, such as `{"Rho": r"$\\rho$"}`.

        Returns
        -------
        Results
            The table has a panel for each dataset and a row for each method. With several of
            both, a second exhibit ranks the methods over the datasets.
        """
        distinct = {identity_of(record): record for record in records}.values()
        shown = [record for record in distinct if record.role == "result"]
        candidates = [record for record in distinct if record.role != "result"]
        table = replace(overview(shown), latex=dict(latex or {}))
        ranks = ranks_of(table)
        return cls(shown, [table, ranks] if ranks else [table], candidates)

    @property
    def frame(self) -> "DataFrame":
        """The records as a pandas DataFrame, with the rows and columns of `results.csv`.

        Measures are fractions, and are missing where the status is not "ok".
        """
        from pandas import DataFrame

        header, *rows = results_table(self.records)
        return DataFrame(rows, columns=header)

    def tests(self, against: str) -> "DataFrame":
        """Test every other method against one, in each setting of the tables, curves and bars.

        Parameters
        ----------
        against : str
            A method's name, or the label of a row.

        Returns
        -------
        pandas.DataFrame
            One row for each other method and setting. `effect` is that method's measure less the
            named one's, as a fraction like those of `frame`. `low` and `high` bound its 95%
            interval. `p` is two-sided, and `p_holm` is corrected for all comparisons of the same
            exhibit. `test` says which chance was counted; where it is "none", as with one seed,
            those four are NaN. The other columns name the setting and its place in the exhibit.

        Examples
        --------
        >>> import rmsl_cli as rmsl
        >>> results = rmsl.compare("digits", ["ridge", "pop"], n_train=100, store=None)
        >>> results.tests(against="pop")[["method", "seeds"]].to_dict("records")
        [{'method': 'ridge', 'seeds': 3}]
        """
        return tests_frame(self.exhibits, against)

    def to_latex(self, name: str | None = None) -> str:
        """Give a table as a LaTeX float, the same that `report` writes to `NAME.tex`.

        Parameters
        ----------
        name : str, default=None
            The exhibit's name, such as "table1"; that of a plain run's table is "summary". A
            figure's name gives its numbers as a table. With None, it is the only table.

        Returns
        -------
        str
            It needs the package `booktabs`, and its label is `tab:NAME`.

        Raises
        ------
        InputError
            If there is no such exhibit. The message lists the names.

        Examples
        --------
        >>> import rmsl_cli as rmsl
        >>> results = rmsl.compare("digits", "ridge", n_train=100, seeds=1, store=None)
        >>> "label{tab:summary}" in results.to_latex("summary")
        True
        """
        by_name = {exhibit.name: exhibit for exhibit in self.exhibits}
        tables = [each.name for each in self.exhibits if each.kind in TABLE_KINDS]
        name = _chosen("table", name, list(by_name) if name is not None else tables)
        return to_latex(summarise(by_name[name]), label_names(list(by_name))[name])

    def figure(self, name: str | None = None) -> "Figure":
        """Draw a figure with Matplotlib, at its printed size, for you to change and save.

        Parameters
        ----------
        name : str, default=None
            The exhibit's name, such as "figure2" or "sensitivity". That of a table of ranks gives
            its diagram. With None, it is the only figure.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, which `pyplot` does not track. Its `axes` are the panels.

        Raises
        ------
        InputError
            If there is no such figure. The message lists the names.

        Examples
        --------
        >>> import rmsl_cli as rmsl
        >>> curve = {"kind": "lines", "columns": {"param": "alpha", "values": [1, 10]}}
        >>> results = rmsl.compare(
        ...     "digits", method="ridge", exhibits={"penalty": curve}, n_train=100, store=None
        ... )
        >>> results.figure("penalty").axes[0].get_xlabel()
        'alpha'
        """
        # Matplotlib is slow to import, and tables do not need it.
        from rmsl_cli.report.figures.figure import compose

        summaries = (summarise(each) for each in self.exhibits if each.kind != "table")
        drawn = {each.exhibit.name: each for each in summaries if drawing_of(each)}
        return compose(drawn[_chosen("figure", name, list(drawn))])

    def fit(self, row: Any) -> "Model":
        """Train the method of one row of `frame` again, and give the fitted estimator.

        It gets that row's split, seed and parameters, tuned ones included. This works for your own
        estimators and method files too, which `save=["models"]` cannot keep.

        Parameters
        ----------
        row : int or pandas.Series
            The row's number, such as `frame["map"].idxmax()`, or the row itself.

        Returns
        -------
        Model
            The estimator together with the run's scalers, so `decision_function` and `predict` take
            unscaled features. It has the estimator's attributes, such as `objective_`, and
            `estimator` is that object alone. The fitted copies of a scikit-learn estimator are in
            `estimators_`.

        Raises
        ------
        InputError
            If there is no such row, if the row has no result or no estimator, or if the results
            come from `load_results`, which runs no code.

        Examples
        --------
        >>> import rmsl_cli as rmsl
        >>> from sklearn.linear_model import LogisticRegression
        >>> results = rmsl.compare(
        ...     "digits", LogisticRegression(), views="Pixels", n_train=100, seeds=1, store=None
        ... )
        >>> fitted = results.fit(0)
        >>> fitted.estimators_[0].coef_.shape
        (1, 64)
        >>> fitted.decision_function([rmsl.load("digits").views["Pixels"][:5]]).shape
        (5, 10)
        """
        record = self._record_of(row)
        if record.status != "ok":
            raise InputError(f"this row of {record.method} is {record.status}: {record.reason}")
        if identity_of(record) not in self.trainers:
            raise InputError(
                "these results hold no data and no code to fit with. Call fit on what `compare` "
                "returns, or open the row's model_file with load_model after save=['models']."
            )
        return self.trainers[identity_of(record)]()

    def _record_of(self, row: Any) -> Record:
        fields = ("key", "dataset", "method", "tune")
        if getattr(row, "ndim", 0) == 1:
            # A selection from `frame` may have been numbered anew, so the row's content counts.
            for record in self.records:
                if all(getattr(row, name, None) == getattr(record, name) for name in fields):
                    return record
            raise InputError(
                "fit needs a whole row of these results' frame, such as frame.iloc[0]."
            )
        try:
            return self.records[operator.index(row)]
        except (TypeError, IndexError):
            raise InputError(
                f"fit needs one row of frame, or its number from 0 to {len(self.records) - 1}."
            ) from None

    def report(self, out: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write the files that `rmsl-run` writes: records, tables, figures and `report.html`.

        Parameters
        ----------
        out : str or path
            The output folder, which is made if need be. The files of an earlier report there are
            replaced or removed, apart from its saved splits, scores and models.
        overwrite : bool, default=False
            Whether to replace files that you wrote or edited, too, and to remove those saved ones.

        Returns
        -------
        list of Path
            The files of the report.

        Raises
        ------
        InputError
            If a file that you wrote or edited would be replaced. Nothing is written then.

        Examples
        --------
        >>> import tempfile
        >>> import rmsl_cli as rmsl
        >>> results = rmsl.compare("digits", "ridge", n_train=100, seeds=1, store=None)
        >>> with tempfile.TemporaryDirectory() as out:
        ...     files = results.report(out)
        >>> [file.name for file in files if file.stem == "summary"]
        ['summary.csv', 'summary.md', 'summary.tex']
        """
        folder = Folder(Path(out).expanduser(), overwrite)
        table = results_csv(self.records)
        texts = {"results.csv": table, "results.json": self._to_json()}
        if self.candidates:
            texts["search.csv"] = results_csv(self.candidates)
        files: dict[str, Content] = {
            name: text.encode() for name, text in (texts | self.configs).items()
        }
        files |= self.files
        try:
            files |= report_files(
                folder.path,
                self.exhibits,
                self.records,
                title=self.title,
                config_yaml=self.config_yaml,
                notices=self.notices,
                run_files=[name for name in _LINKED_FILES if name in files],
            )
        except Exception:
            # A figure that cannot be drawn must not cost the records.
            self._write(folder, files, table)
            raise
        for name in files.keys() & self.packed.keys():
            raise InputError(f"a method's file has the name of the output {name}; rename it.")
        return self._write(folder, files | self.packed, table)

    def _write(self, folder: Folder, files: Mapping[str, Content], table: str) -> list[Path]:
        keep = list(self.inputs)
        # A tuned.yaml that is run again in its own folder keeps the search that it came from.
        if folder.path.resolve() / "tuned.yaml" in self.inputs:
            keep.append(folder.path / "search.csv")
        written = folder.write(files, keep)
        folder.add_to_history(table)
        return written

    def __repr__(self) -> str:
        drawn = [exhibit for exhibit in self.exhibits if exhibit.kind != "convergence"]
        tables = [exhibit for exhibit in drawn if exhibit.kind in TABLE_KINDS]
        return "\n\n".join(map(render, tables or drawn or self.exhibits))

    def _repr_html_(self) -> str:
        from rmsl_cli.report.files.notebook import fragment

        return fragment([exhibit for exhibit in self.exhibits if exhibit.kind != "convergence"])

    def _to_json(self) -> str:
        saved = SavedResults(
            self.records, self.exhibits, self.title, self.config_yaml, self.notices
        )
        return to_json(saved)

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """Read one output folder, of any release. `load_results` also reads several.

        Parameters
        ----------
        folder : Path
            A folder that `rmsl-run` or `report` wrote. None of the code in a pack is run.

        Returns
        -------
        Results
            The run's own exhibits if the folder has a `results.json`, and otherwise one table of
            its `results.csv`.
        """
        search = folder / "search.csv"
        candidates = read_results(search) if search.is_file() else []
        configs = {
            file.name: file.read_text("utf-8")
            for file in sorted(folder.iterdir())
            if _CONFIG_FILE.fullmatch(file.name)
        }
        if not (folder / "results.json").is_file():
            records = read_results(folder / "results.csv")
            return replace(cls.of([*records, *candidates]), configs=configs)

        saved = read_json(folder / "results.json")
        file_names = [name for record in saved.records for name in record.files.values()]
        results = cls(
            records=saved.records,
            exhibits=saved.exhibits,
            candidates=candidates,
            title=saved.title,
            config_yaml=saved.config_yaml,
            configs=configs,
            files={name: folder / name for name in file_names if _SAVED_FILE.fullmatch(name)},
            notices=saved.notices,
        )
        if manifest := read_manifest(folder):
            results.packed.update(manifest.files_in(folder))
        return results


def _chosen(what: str, name: str | None, names: list[str]) -> str:
    """The name that was given, or else the only one."""
    if not names:
        raise InputError(f"these results have no {what}; `exhibits` or `experiment` makes one.")
    if name is None and len(names) > 1:
        raise InputError(f"name the {what}: these results have {', '.join(names)}.")
    if name is not None and name not in names:
        raise unknown_name(what, str(name), names)
    return names[0] if name is None else name
