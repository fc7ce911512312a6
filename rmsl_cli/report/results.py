"""Results: records, the exhibits that draw them, and the folder that holds both."""

import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rmsl_cli.errors import InputError
from rmsl_cli.evaluation.record import Record
from rmsl_cli.files import digest, write_text
from rmsl_cli.report.against import tests_frame
from rmsl_cli.report.example_photos import Example
from rmsl_cli.report.exhibit import TABLE_KINDS, Entry, Exhibit
from rmsl_cli.report.folder import Folder
from rmsl_cli.report.overview import overview, ranks_of
from rmsl_cli.report.pack_manifest import read_manifest
from rmsl_cli.report.records_csv import read_results, results_csv, results_table, write_results
from rmsl_cli.report.terminal import render
from rmsl_cli.report.write import write_report

if TYPE_CHECKING:
    from pandas import DataFrame

__all__ = ["Results", "write_results"]

# Version 1 had no jackknife in its records, and version 2 no labels, tuning times or examples.
FORMAT_VERSION = 3


@dataclass(repr=False)
class Results:
    """`records` are the results, and `candidates` the cells that tuning tried.

    `configs` has the text of run.yaml and its like, and `files` the store's copy of each saved
    split, scores and model, both by their names in the output folder. `inputs` were read by the
    run, so a report never removes them. `scratch` keeps `files` in the store while these live.
    `packed` has the files of `save=[pack]`, and `notices` the warnings about the run as a whole.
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

    @classmethod
    def of(cls, records: Iterable[Record], latex: Mapping[str, str] | None = None) -> "Results":
        """Any records, each once, under one table; on several datasets, with the methods' ranks.

        `latex` has the LaTeX to set in place of some labels.
        """
        distinct = list(
            {(r.key or id(r), r.dataset, r.method, r.tune): r for r in records}.values()
        )
        shown = [record for record in distinct if record.role == "result"]
        others = [record for record in distinct if record.role != "result"]
        table = replace(overview(shown), latex=dict(latex or {}))
        ranks = ranks_of(table)
        return cls(shown, [table, ranks] if ranks else [table], others)

    @property
    def frame(self) -> "DataFrame":
        """results.csv as a table."""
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

    def report(self, out: str | os.PathLike[str]) -> list[Path]:
        """Write the files that rmsl-run writes, and return their paths."""
        folder = Folder(Path(out).expanduser())
        # The records first, so that they are safe before anything is drawn.
        table = results_csv(self.records)
        folder.write("results.csv", table)
        run_id = digest([record.key for record in self.records])[:12]
        write_text(folder.path / "history" / f"{run_id}.csv", table)
        folder.write("results.json", self._to_json())
        if self.candidates:
            folder.write("search.csv", results_csv(self.candidates))
        for name, text in self.configs.items():
            folder.write(name, text)
        for name, source in self.files.items():
            folder.copy(name, source)
        run_files = ("results.csv", "search.csv", "run.yaml", "tuned.yaml")
        folder.written += write_report(
            folder.path,
            self.exhibits,
            self.records,
            title=self.title,
            config_yaml=self.config_yaml,
            notices=self.notices,
            run_files=[name for name in run_files if folder.path / name in folder.written],
        )
        for name, content in self.packed.items():
            folder.add(name, content)
        written = list(folder.written)
        # A tuned.yaml that is run again in its own folder still stands on its search.
        again = folder.path.resolve() / "tuned.yaml" in self.inputs
        folder.finish(keep=[*self.inputs, *[folder.path / "search.csv"] * again])
        return written

    def __repr__(self) -> str:
        drawn = [exhibit for exhibit in self.exhibits if exhibit.kind != "convergence"]
        tables = [exhibit for exhibit in drawn if exhibit.kind in TABLE_KINDS]
        return "\n\n".join(map(render, tables or drawn or self.exhibits))

    def _repr_html_(self) -> str:
        from rmsl_cli.report.notebook import fragment

        return fragment([exhibit for exhibit in self.exhibits if exhibit.kind != "convergence"])

    def _to_json(self) -> str:
        numbers: dict[int, int] = {}
        records: list[dict[str, Any]] = []

        def number(record: Record) -> int:
            if id(record) not in numbers:
                numbers[id(record)] = len(records)
                records.append(vars(record))
            return numbers[id(record)]

        def entry(each: Entry) -> dict[str, Any]:
            return vars(each) | {"records": [*map(number, each.records)]}

        def exhibit(each: Exhibit) -> dict[str, Any]:
            examples = [vars(example) for example in each.examples]
            return vars(each) | {"entries": [*map(entry, each.entries)], "examples": examples}

        content = {
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "config_yaml": self.config_yaml,
            "results": [*map(number, self.records)],
            "notices": self.notices,
            "exhibits": [*map(exhibit, self.exhibits)],
            "records": records,
        }
        return json.dumps(content) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """An output folder of any release."""
        search, whole = folder / "search.csv", folder / "results.json"
        candidates = read_results(search) if search.is_file() else []
        saved = (f for f in folder.iterdir() if re.fullmatch(r"(run|tuned)(-\d+)?\.yaml", f.name))
        configs = {file.name: file.read_text("utf-8") for file in sorted(saved)}
        if not whole.is_file():
            flat = cls.of([*read_results(folder / "results.csv"), *candidates])
            return replace(flat, configs=configs)
        try:
            content = json.loads(whole.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                raise InputError(f"{whole} was written by a newer rmsl; upgrade to read it.")
            records = [Record(**r | {"views": tuple(r["views"])}) for r in content["records"]]

            def entry(each: dict[str, Any]) -> Entry:
                return replace(Entry(**each), records=tuple(records[n] for n in each["records"]))

            def exhibit(each: dict[str, Any]) -> Exhibit:
                entries = tuple(map(entry, each["entries"]))
                examples = tuple(map(Example.from_json, each.get("examples", [])))
                return replace(Exhibit(**each), entries=entries, examples=examples)

            exhibits = [exhibit(each) for each in content["exhibits"]]
            shown = [records[number] for number in content["results"]]
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{whole} is damaged ({error}); delete it to read results.csv alone."
            ) from error
        # A report copies these, so none may lead out of the folder.
        named = (name for record in shown for name in record.files.values())
        files = {name: folder / name for name in named if re.fullmatch(r"\w+/[\w+.-]+\.npz", name)}
        title, config_yaml = content["title"], content["config_yaml"]
        results = cls(shown, exhibits, candidates, title, config_yaml, configs, files)
        results.notices = content.get("notices", [])
        if manifest := read_manifest(folder):
            results.packed.update(manifest.files_in(folder))
        return results
