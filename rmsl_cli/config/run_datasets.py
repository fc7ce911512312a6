"""The datasets of one run, each under a name of its own."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.runner.cell import Source


class Datasets:
    """Opens and names a run's datasets. `papers` has their names in the published tables."""

    def __init__(self, open_source: Callable[[Source], Dataset]) -> None:
        self._open_source = open_source
        self._named: dict[Source, Source] = {}
        self.papers: dict[str, str] = {}

    def source(self, dataset: DatasetConfig) -> Source:
        """The dataset's source. The second of one name, as v2/a.h5 after a.h5, keeps its path."""
        source = dataset.source
        if source not in self._named:
            self._named[source] = replace(source, name=self._free_name(dataset))
        if dataset.published_as:
            self.papers[self._named[source].name] = dataset.published_as
        return self._named[source]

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
