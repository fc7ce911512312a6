"""What every importer returns, and how it becomes a file."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from rmsl_cli.data.checks.answers import check_no_answers, check_split_is_not_the_classes
from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import absent_rows
from rmsl_cli.data.scan import repeats_among
from rmsl_cli.data.writer import create_dataset
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.arrays.plans.plan import Plan
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_disk
from rmsl_cli.utils.text import listing

_OVERRULING = "give --allow-labels-in-views"


@dataclass(frozen=True)
class ViewSource:
    """A view that is read block by block while the file is written.

    `blocks()` gives consecutive blocks of its rows, or one with them all. `recipe` says how
    it was made, in JSON's values. `least_bytes` is what the disk is checked for beforehand.
    """

    name: str
    blocks: Callable[[], Iterable[Array]]
    recipe: Mapping[str, Any]
    least_bytes: int = 0


@dataclass
class Imported:
    r"""What an importer returns: a dataset's labels, and the means to read its views.

    Attributes
    ----------
    dataset : Dataset
        The labels, classes, split and image names, with no views. `labeled_dataset` makes one.
    views : list of ViewSource
        The features, which are read only while the file is written.
    notes : list of str
        Lines that the command prints, to say how the files were understood.
    photos : list of SourceFile
        Each row's photo, if the source holds any. `attach` sets them.
    left_out : list of str
        Every image that lost its row, with the cause.
    plan : Plan or None
        The plan that was carried out, if the source is arrays.
    repeats : dict of str to list of list of int
        The groups of rows that seem equal in each view, once it has been written.

    Examples
    --------
    An importer for lines such as `a.jpg sky 0.1 0.7`, without its checks for bad input:

    >>> def import_lines(sources):
    ...     rows = [text.split() for file in sources.files for _, text in file.lines()]
    ...     ids, tags, *columns = zip(*rows)
    ...     classes = sorted(set(tags))
    ...     labels = np.array(tags)[:, None] == classes
    ...     dataset = labeled_dataset(sources, labels, classes, split=None, ids=list(ids))
    ...     features = np.array(columns, float).T
    ...     view = ViewSource("Features", blocks=lambda: [features], recipe={"importer": "lines"})
    ...     return Imported(dataset, [view], notes=[f"read {len(rows)} lines"])
    >>> import tempfile
    >>> from rmsl_cli.importing.source_files import Sources
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.txt").write_text("a.jpg sky 0.1 0.7\nb.jpg sea 0.9 0.2")
    ...     with Sources([Path(folder)]) as sources:
    ...         imported = import_lines(sources)
    ...         imported.write(Path(folder, "a.h5"))
    >>> imported.dataset.classes
    ['sea', 'sky']
    """

    dataset: Dataset
    views: list[ViewSource] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    photos: list[SourceFile] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    plan: Plan | None = None
    repeats: dict[str, list[list[int]]] = field(default_factory=dict)

    def explain(self, say: Callable[[str], None]) -> None:
        """Give `say` the notes, line by line."""
        for line in "\n".join(self.notes).splitlines():
            say(line)

    def compare_with(self, title: str, **official: int) -> None:
        """Note that the counts (images, train, test, classes) are the official ones, or warn."""
        dataset = self.dataset
        n_test = 0 if dataset.split is None else int(dataset.split.sum())
        ours = {
            "images": len(dataset),
            "train": len(dataset) - n_test,
            "test": n_test,
            "classes": len(dataset.classes),
        }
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

    def attach(self, photos: list[SourceFile | None]) -> None:
        """Give each row its photo. Rows without one are left out, unless none has any."""
        if not any(photos):
            self.notes.append("no photos were found; rmsl-data extract can add their views later")
            return
        self.leave_out({row: "" for row, photo in enumerate(photos) if photo is None}, "missing")
        self.photos = list(filter(None, photos))
        self.notes.append(f"found {len(self.photos):,} photos")
        if len(self.photos) < len(photos):
            self.notes.append(
                f"kept the {len(self.photos):,} of {len(photos):,} images that have one"
            )

    def leave_out(self, causes: Mapping[int, str], state: str) -> None:
        """Drop the rows of missing or broken photos from the labels and every view."""
        if not causes:
            return
        ids = self.dataset.ids or []
        wanted = np.ones(len(self.dataset), bool)
        wanted[list(causes)] = False
        names = [f"{ids[row]} ({cause})" if cause else ids[row] for row, cause in causes.items()]
        self.left_out += [f"{state}\t{name}" for name in names]
        problem = f"{len(names):,} of {len(wanted):,} photos are {state}"
        if not wanted.any():
            raise InputError(f"{self.dataset.source}: {problem}: {listing(names)}.")
        warn(f"{problem} and are left out with their labels: {listing(names)}.")
        self.keep(wanted)

    def keep(self, rows: Array) -> None:
        """Keep only some rows (row numbers, or a mask) of the labels, views and photos."""
        wanted = np.zeros(len(self.dataset), bool)
        wanted[rows] = True
        self.dataset = self.dataset.select(wanted)
        self.views = [_filtered(view, wanted) for view in self.views]
        self.photos = list(compress(self.photos, wanted))

    def write(self, path: Path) -> None:
        """Write the labels and stream each view into the file."""
        check_disk(sum(view.least_bytes for view in self.views), path, path.parent)
        check_split_is_not_the_classes(self.dataset, _OVERRULING)
        names: dict[bytes, str] = {}
        with create_dataset(path, self.dataset) as writer:
            for view in self.views:
                blocks = self._watched(view, names)
                writer.add_view(view.name, blocks, view.recipe, nan_is_absent=True)
                check_no_answers(writer.written(self.dataset), [view.name], _OVERRULING)
                if view.name in self.dataset.class_vectors:
                    writer.add_class_vectors(view.name, self.dataset.class_vectors[view.name])

    def _watched(self, view: ViewSource, names: dict[bytes, str]) -> Iterator[Array]:
        """The view's blocks, with a progress bar, and then warnings of what is odd about them.

        `names` has the views so far, by the checksums of their rows.
        """
        n_zero = n_absent = 0
        checksums: list[int] = []
        with tqdm(total=len(self.dataset), desc=view.name, delay=2, disable=None) as progress:
            for block in view.blocks():
                n_zero += int((~block.any(axis=1)).sum())
                n_absent += int(absent_rows(block).sum())
                checksums += map(zlib.crc32, np.ascontiguousarray(block))
                progress.update(len(block))
                yield block
        by_row = np.array(checksums, np.uint32)
        self.repeats[view.name] = repeats_among(by_row)
        twin = names.setdefault(by_row.tobytes(), view.name)
        if twin != view.name:
            warn(f"view {view.name} is a copy of view {twin}; leave one out with --views.")
        if n_zero:
            warn(f"view {view.name} has {n_zero:,} all-zero rows.")
        if n_absent:
            warn(f"view {view.name} has {n_absent:,} rows of NaN; those images lack the view.")


def _filtered(view: ViewSource, wanted: Array) -> ViewSource:
    def blocks() -> Iterator[Array]:
        start = 0
        for block in view.blocks():
            yield block[wanted[start : start + len(block)]]
            start += len(block)

    return ViewSource(view.name, blocks, view.recipe)


def labeled_dataset(
    source: object, labels: Array, classes: list[str], split: Array | None, ids: list[str] | None
) -> Dataset:
    """A dataset whose labels, images x classes, are all known.

    `labels` is boolean, and `source` is what messages call the dataset. `split` is 0 for a training
    image and 1 for a test image; with None, each run draws its own. `ids` names the images.
    """
    dataset = Dataset(str(source), {}, labels, classes, np.ones(len(labels), bool), split, ids)
    warn_of_untagged(dataset)
    return dataset


def warn_of_untagged(dataset: Dataset) -> None:
    """Count the images that have no class, which are negatives and not unlabelled."""
    if n_empty := int((dataset.labeled & ~dataset.labels.any(axis=1)).sum()):
        warn(f"{n_empty:,} of {len(dataset):,} images have no class; they are kept as negatives.")
