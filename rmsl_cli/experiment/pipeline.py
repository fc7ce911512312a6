"""The one way from configs to results, which rmsl-run and `compare` both take."""

import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rmsl_cli.config.config import Config
from rmsl_cli.data.file_format import ALLOWANCES
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.experiment.pack import packed_files, warn_of_other_version
from rmsl_cli.experiment.photo_exhibits import PhotoExhibits
from rmsl_cli.experiment.planning import plan
from rmsl_cli.experiment.run_datasets import Datasets
from rmsl_cli.experiment.run_files import run_files
from rmsl_cli.experiment.saved_configs import saved_choices, to_yaml
from rmsl_cli.experiment.sweep_summary import sweep_name
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.files.contents import expected_files
from rmsl_cli.report.files.folder import Folder
from rmsl_cli.report.files.html_report import report_title
from rmsl_cli.report.files.pack_manifest import RECORDS
from rmsl_cli.report.results import Results, identity_of
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.experiment import Experiment
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store.store import Store

if TYPE_CHECKING:
    from rmsl_cli.methods.model import Model

# The column of results.csv that names each kind of saved file.
_COLUMNS = {"splits": "split_file", "scores": "scores_file", "models": "model_file"}
_LONGEST_STEM = 150


def writable_folder(key: str, folder: Path) -> Path:
    """Make a folder, or refuse it before any long work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}. Set {key}=.") from None
    return folder


class Pipeline:
    """Entering it plans the run and refuses bad input; `run` does the training.

    Leaving it closes every file and ends every worker.
    """

    def __init__(self, configs: Sequence[Config], engine: Engine) -> None:
        self._configs = configs
        # The points of a sweep share the keys that hold for a whole run.
        self._first = configs[0]
        self._engine = engine
        self._shared = Shared()
        settings = self._first.run_settings
        # With store=null, the store lasts only as long as the results do.
        self._scratch = None if settings.store else tempfile.TemporaryDirectory()
        folder = self._scratch.name if self._scratch else str(settings.store)
        packs = [pack / RECORDS for pack in self._first.catalog.packs]
        self._store = Store(Path(folder).expanduser().absolute(), settings.store_gb, packs)

    def __enter__(self) -> Self:
        try:
            # The report repeats what planning warns of, such as a table that is left out.
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                self._plan()
            self._notices = list(dict.fromkeys(str(each.message) for each in caught))
            for each in caught:
                warnings.warn(each.message, stacklevel=2)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.close()
        self._shared.close()

    def _plan(self) -> None:
        first = self._first
        self._layouts = plan(self._configs, Datasets(self._shared.dataset))
        entries = [each for layout in self._layouts for each in layout.entries]
        cells = [cell for each in entries for cell in each.cells]
        searches = dict.fromkeys(cell.tuning.search for cell in cells if cell.tuning.search)
        self._is_tuned = bool(searches)
        self.datasets = list(dict.fromkeys(cell.source.name for cell in cells))
        self._labels = {cell: each.method_label for each in entries for cell in each.cells}
        # A search needs its measure too, although no cell shows it.
        cells_by_measure: dict[str, list[Cell]] = {search.measure: [] for search in searches}
        for each in entries:
            cells_by_measure.setdefault(each.entry.measure, []).extend(each.cells)
        warn_of_other_version(first.catalog)
        self._photos = PhotoExhibits(
            self._layouts, self._shared, photos_are_optional=bool(first.catalog.packs)
        )
        self._experiment = Experiment(
            cells,
            self._store,
            self._shared,
            measures=cells_by_measure,
            save=first.run_settings.save,
            rerun=first.run_settings.rerun,
            choices=saved_choices(first, searches),
            scored=self._photos.cells,
            allowed=[key for key in ALLOWANCES if getattr(first.run_settings, key)],
        )

    def check_output(self, out: Path) -> None:
        """Refuse, before the training, a folder that cannot take the report."""
        names = ["results.csv", "results.json", "report.html", "run.yaml"]
        if self._is_tuned:
            names += ["tuned.yaml", "search.csv"]
        for layout in self._layouts:
            names += expected_files(layout.exhibit)
        Folder(writable_folder("out", out), self._first.run_settings.overwrite).check(names)

    def run(self) -> Results:
        """Run whatever the store does not hold yet."""
        experiment = self._experiment
        writable_folder("store", self._store.folder)
        records = {
            cell: replace(record, label=self._labels[cell])
            for cell, record in experiment.run(self._engine).items()
        }
        file_names = _FileNames()
        if self._first.run_settings.save:
            for cell, record in records.items():
                records[cell] = self._with_files(cell, record, file_names)
        exhibits = list(self._exhibits(records))

        held = list(file_names.by_path)
        packed = {}
        if "pack" in self._first.run_settings.save:
            stored = experiment.stored_files()
            cells = experiment.settled_cells()
            packed = packed_files(self._configs, cells, stored, experiment.watcher)
            held += [file for file in stored.values() if file.suffix == ".npz"]
        # What the report is yet to copy must outlast the pruning.
        experiment.reservation.only(held)
        self._store.prune()

        distinct = _distinct(records.values())
        tuned_on_test = any(record.tune == "test" for record in distinct)
        title = report_title(exhibits, distinct)
        if self._first.swept:
            title += f": a sweep over {sweep_name(self._first.swept)}"
        return Results(
            records=distinct,
            exhibits=exhibits,
            candidates=experiment.candidates,
            title=title,
            config_yaml=_config_for_report(self._configs),
            configs=run_files(self._configs, experiment.choices, tuned_on_test),
            files={name: path for path, name in file_names.by_path.items()},
            inputs=self._inputs(),
            ran=experiment.ran,
            reused=experiment.reused,
            scratch=(self._scratch, experiment.reservation),
            packed=packed,
            notices=self._notices,
            trainers={
                identity_of(record): partial(_refit, self._settled(cell))
                for cell, record in records.items()
            },
        )

    def _settled(self, cell: Cell) -> Cell:
        search = cell.tuning.search
        return cell.settled(self._experiment.choices[search].values if search else {})

    def _exhibits(self, records: Mapping[Cell, Record]) -> Iterator[Exhibit]:
        for layout in self._layouts:
            for exhibit in layout.filled(records):
                if exhibit.kind == "examples":
                    yield self._photos.filled(exhibit, layout, self._experiment.scores)
                else:
                    yield exhibit

    def _with_files(self, cell: Cell, record: Record, file_names: "_FileNames") -> Record:
        """The record with the name of each saved file. One that the cell lacks is left empty."""
        files = {_COLUMNS[kind]: "" for kind in self._first.run_settings.save if kind in _COLUMNS}
        for kind, path in self._experiment.files(cell).items():
            files[_COLUMNS[kind]] = file_names.of(path, kind, record)
        return replace(record, files=files)

    def _inputs(self) -> set[Path]:
        """The files that the run has read, which its report must not remove."""
        inputs = set(self._experiment.inputs)
        # A pack may be run with its own folder as the output folder.
        for folder, manifest in self._first.catalog.packs.items():
            inputs.update(manifest.files_in(folder).values())
        return inputs


class _FileNames:
    """Gives each of the store's files that a run saves its own name in the output folder."""

    def __init__(self) -> None:
        self.by_path: dict[Path, str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, path: Path, kind: str, record: Record) -> str:
        """The name of a file, which is made from the first record that has it."""
        if path not in self.by_path:
            stem = _stem(kind, record)
            # Some file systems do not tell letter cases apart.
            self._uses[stem.lower()] += 1
            number = self._uses[stem.lower()]
            self.by_path[path] = f"{stem}.npz" if number == 1 else f"{stem}-{number}.npz"
        return self.by_path[path]


def _refit(cell: Cell) -> "Model":
    # This loads scikit-learn, which a run that trains nothing does without.
    from rmsl_cli.runner.refit import refit

    return refit(cell)


def _stem(kind: str, record: Record) -> str:
    parts = [record.dataset]
    if kind != "splits":
        parts += [record.method, "+".join(record.views)]
    parts.append(f"l{record.labeled_per_class}")
    safe = re.sub(r"[^\w+.-]", "_", "-".join(part for part in parts if part))
    return f"{kind}/{safe[:_LONGEST_STEM]}-seed{record.seed}"


def _distinct(records: Iterable[Record]) -> list[Record]:
    """Each record once. Several cells may have come to the same work."""
    by_identity = {identity_of(each): each for each in records}
    return list(by_identity.values())


def _config_for_report(configs: Sequence[Config]) -> str:
    """The first point's config, after the values of each swept key."""
    first = configs[0]
    if not first.swept:
        return to_yaml(first.values)
    sweep = {}
    for key in first.swept:
        # By repr, since a list cannot be hashed, and 1 and 1.0 may be two values.
        values = {repr(config.swept[key]): config.swept[key] for config in configs}
        sweep[key] = list(values.values())
    return to_yaml({"sweep": sweep} | first.values)
