"""The one way from configs to results, which rmsl-run and `compare` both take."""

import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from rmsl_cli.config.config import Config
from rmsl_cli.config.run_datasets import Datasets
from rmsl_cli.config.run_files import run_files
from rmsl_cli.config.saved_configs import saved_choices, to_yaml
from rmsl_cli.config.sweep import plan
from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.pack import packed_files, warn_of_other_version
from rmsl_cli.photo_exhibits import PhotoExhibits
from rmsl_cli.report.exhibit import Exhibit
from rmsl_cli.report.html_report import report_title
from rmsl_cli.report.pack_manifest import RECORDS
from rmsl_cli.report.results import Results
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.engines import Engine
from rmsl_cli.runner.experiment import Experiment
from rmsl_cli.runner.shared import Shared
from rmsl_cli.runner.store import Store

_COLUMNS = {"splits": "split_file", "scores": "scores_file", "models": "model_file"}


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
        self._configs, self._engine, self._shared = configs, engine, Shared()
        settings = configs[0].settings
        self._scratch = None if settings["store"] else tempfile.TemporaryDirectory()
        folder = self._scratch.name if self._scratch else str(settings["store"])
        packs = [pack / RECORDS for pack in configs[0].catalog.packs]
        self._store = Store(Path(folder).expanduser().absolute(), settings["store_gb"], packs)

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
        first = self._configs[0]
        self._layouts = plan(self._configs, Datasets(self._shared.dataset))
        entries = [each for layout in self._layouts for each in layout.entries]
        cells = [cell for each in entries for cell in each.cells]
        searches = dict.fromkeys(cell.tuning.search for cell in cells if cell.tuning.search)
        self.datasets = list(dict.fromkeys(cell.source.name for cell in cells))
        shown: dict[str, list[Cell]] = {search.measure: [] for search in searches}
        for each in entries:
            shown.setdefault(each.entry.measure, []).extend(each.cells)
        self._labels = {cell: each.method_label for each in entries for cell in each.cells}
        warn_of_other_version(first.catalog)
        self._photos = PhotoExhibits(self._layouts, self._shared, bool(first.catalog.packs))
        self._experiment = Experiment(
            cells,
            self._store,
            self._shared,
            measures=shown,
            save=first.settings["save"],
            rerun=first.settings["rerun"],
            choices=saved_choices(first, searches),
            scored=self._photos.cells,
        )

    def run(self) -> Results:
        """Run whatever the store does not hold yet."""
        experiment, first = self._experiment, self._configs[0]
        writable_folder("store", self._store.folder)
        records = {
            cell: replace(record, label=self._labels[cell])
            for cell, record in experiment.run(self._engine).items()
        }
        names = self._name_files(records) if first.settings["save"] else {}
        exhibits = list(self._exhibits(records))
        stored, packed = {}, {}
        if "pack" in first.settings["save"]:
            stored = experiment.stored_files()
            packed = packed_files(self._configs, experiment.settled_cells(), stored)
        experiment.hold.only([*names, *(file for file in stored.values() if file.suffix == ".npz")])
        self._store.prune()

        # A run never removes a pack that it was run from, even if that is its output folder.
        inputs = set(experiment.inputs)
        for folder, manifest in first.catalog.packs.items():
            inputs.update(manifest.files_in(folder).values())
        distinct = list(
            {(r.key, r.dataset, r.method, r.tune): r for r in records.values()}.values()
        )
        swept = {key: _values(self._configs, key) for key in first.swept}
        tuned_on_test = any(record.tune == "test" for record in distinct)
        return Results(
            records=distinct,
            exhibits=exhibits,
            candidates=experiment.candidates,
            title=report_title(exhibits, distinct),
            config_yaml=to_yaml(({"sweep": swept} if swept else {}) | first.values),
            configs=run_files(self._configs, experiment.choices, tuned_on_test),
            files={name: path for path, name in names.items()},
            inputs=inputs,
            ran=experiment.ran,
            reused=experiment.reused,
            scratch=(self._scratch, experiment.hold),
            packed=packed,
            notices=self._notices,
        )

    def _exhibits(self, records: Mapping[Cell, Record]) -> Iterator[Exhibit]:
        for layout in self._layouts:
            for exhibit in layout.filled(records):
                if exhibit.kind == "examples":
                    yield self._photos.filled(exhibit, layout, self._experiment.scores)
                else:
                    yield exhibit

    def _name_files(self, records: dict[Cell, Record]) -> Mapping[Path, str]:
        """Give each saved file a name in the output folder, and note it in its records."""
        names: dict[Path, str] = {}
        taken: Counter[str] = Counter()
        for cell, record in records.items():
            files = self._experiment.files(cell)
            for kind, path in files.items():
                if path not in names:
                    made = [] if kind == "splits" else [record.method, "+".join(record.views)]
                    parts = [record.dataset, *made, f"l{record.labeled_per_class}"]
                    stem = re.sub(r"[^\w+.-]", "_", "-".join(filter(None, parts)))[:150]
                    stem = f"{kind}/{stem}-seed{record.seed}"
                    taken[stem.lower()] += 1
                    copy = taken[stem.lower()]
                    names[path] = f"{stem}.npz" if copy == 1 else f"{stem}-{copy}.npz"
            named = {_COLUMNS[kind]: names[path] for kind, path in files.items()}
            asked = [_COLUMNS[kind] for kind in self._configs[0].settings["save"] if kind != "pack"]
            records[cell] = replace(record, files=dict.fromkeys(asked, "") | named)
        return names


def _values(configs: Sequence[Config], key: str) -> list[object]:
    return list({repr(config.swept[key]): config.swept[key] for config in configs}.values())
