"""The datasets of one run, each under a name of its own."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.benchmarks import BENCHMARKS
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import unknown_name, warn
from rmsl_cli.runner.cell import Source


class Datasets:
    """Opens and names a run's datasets. `papers` has their names in the published tables."""

    def __init__(self, open_source: Callable[[Source], Dataset]) -> None:
        self._open_source = open_source
        self._named: dict[Source, Source] = {}
        self._judged: dict[tuple[Source, str], bool] = {}
        self.papers: dict[str, str] = {}

    def source(self, dataset: DatasetConfig) -> Source:
        """The dataset's source. The second of one name, as v2/a.h5 after a.h5, keeps its path."""
        source = dataset.source
        if source not in self._named:
            self._named[source] = replace(source, name=self._free_name(dataset))
        named = self._named[source]
        if dataset.published_as and self.is_benchmark(named, dataset.published_as):
            self.papers[named.name] = dataset.published_as
        return named

    def is_benchmark(self, source: Source, name: str) -> bool:
        """Whether the data is the benchmark of this name, or a part of it. If not, say so once."""
        if name not in BENCHMARKS:
            raise unknown_name("benchmark", name, BENCHMARKS)
        if (source, name) not in self._judged:
            data, benchmark = self._open_source(source), BENCHMARKS[name]
            if difference := benchmark.difference(data):
                warn(
                    f"{data.source} is not {benchmark.title}: {difference}. That dataset's "
                    f"published values are not used, nor are parameters with tuned_on={name}."
                )
            self._judged[source, name] = difference is None
        return self._judged[source, name]

    def open(self, dataset: DatasetConfig) -> Dataset:
        """The dataset's labels and views."""
        return self._open_source(self.source(dataset))

    def views(self, dataset: DatasetConfig, wanted: Any) -> tuple[str, ...]:
        """The stored names of the views that a value of `views` stands for."""
        return dataset.select_views(self.open(dataset), wanted)

    def _free_name(self, dataset: DatasetConfig) -> str:
        taken = {source.name for source in self._named.values()}
        names = [dataset.source.name]
        if dataset.path:
            names.append(Path(dataset.path).with_suffix("").as_posix())
        names.append(f"{dataset.source.name} ({len(taken) + 1})")
        return next(name for name in names if name not in taken)
