"""What every importer returns, and how it becomes a file."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from rmsl_cli.arrays import Array
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.importers.sources import SourceFile
from rmsl_cli.data.text import listing
from rmsl_cli.data.writer import create_dataset
from rmsl_cli.errors import DataWarning, InputError


def warn(message: str) -> None:
    """Report something odd in the source that the import got past."""
    warnings.warn(message, DataWarning, stacklevel=2)


@dataclass(frozen=True)
class ViewSource:
    """A view that is read block by block while the file is written."""

    name: str
    blocks: Callable[[], Iterable[Array]]
    recipe: Mapping[str, Any]


@dataclass
class Imported:
    """Labels and lists, the views to come, and a line for each thing that was understood."""

    dataset: Dataset
    views: list[ViewSource] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    photos: list[SourceFile | None] | None = None
    """Each row's photo, if the source holds any."""

    def compare_with(self, title: str, **official: int) -> None:
        """Note that the counts (images, train, test, classes) are the official ones, or warn."""
        dataset = self.dataset
        n_test = 0 if dataset.split is None else int(dataset.split.sum())
        ours = {"images": len(dataset), "train": len(dataset) - n_test, "test": n_test}
        ours["classes"] = len(dataset.classes)
        different = [
            f"{key} {ours[key]:,} (official {count:,})"
            for key, count in official.items()
            if ours[key] != count
        ]
        if different:
            warn(f"the counts differ from {title}: {', '.join(different)}.")
        else:
            counts = ", ".join(f"{key} {count:,}" for key, count in official.items())
            self.notes.append(f"the counts match {title}: {counts}")

    def keep(self, wanted: Array, reason: str) -> None:
        """Leave images out, with their labels and their rows of every view, and say which."""
        if wanted.all():
            return
        names = [(self.dataset.ids or [])[row] for row in np.flatnonzero(~wanted)]
        problem = f"{len(names):,} of {len(wanted):,} {reason}"
        if not wanted.any():
            raise InputError(f"{self.dataset.source}: {problem}: {listing(names)}.")
        warn(f"{problem} and are left out with their labels: {listing(names)}.")
        self.dataset = self.dataset.select(wanted)
        self.views = [_filtered(view, wanted) for view in self.views]
        if self.photos is not None:
            self.photos = [photo for photo, kept in zip(self.photos, wanted, strict=True) if kept]

    def write(self, path: Path) -> None:
        """Write the labels and stream each view into the file."""
        with create_dataset(path, self.dataset) as writer:
            for view in self.views:
                writer.add_view(view.name, self._watched(view), view.recipe)

    def _watched(self, view: ViewSource) -> Iterator[Array]:
        n_zero = 0
        with tqdm(total=len(self.dataset), desc=view.name, delay=2, disable=None) as progress:
            for block in view.blocks():
                n_zero += int((~block.any(axis=1)).sum())
                progress.update(len(block))
                yield block
        if n_zero:
            warn(f"view {view.name} has {n_zero:,} all-zero rows.")


def _filtered(view: ViewSource, wanted: Array) -> ViewSource:
    def blocks() -> Iterator[Array]:
        start = 0
        for block in view.blocks():
            yield block[wanted[start : start + len(block)]]
            start += len(block)

    return ViewSource(view.name, blocks, view.recipe)


def labelled_dataset(
    source: object, labels: Array, classes: list[str], split: Array | None, ids: list[str] | None
) -> Dataset:
    """A dataset whose labels are all known; an image without any is a negative, and is counted."""
    if n_empty := int((~labels.any(axis=1)).sum()):
        warn(f"{n_empty:,} of {len(labels):,} images have no class; they are kept as negatives.")
    return Dataset(str(source), {}, labels, classes, np.ones(len(labels), bool), split, ids)
