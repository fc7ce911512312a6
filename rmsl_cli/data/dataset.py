"""Reading a dataset: labels and lists at once, features a few rows at a time."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rmsl_cli.data import file_format, kinds
from rmsl_cli.data.class_vectors import DESCRIPTIONS, read_class_vectors
from rmsl_cli.data.masks import Fold, Masks, blanked, read_folds, read_known, read_present
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.data.regions import FlatRegions, find_regions
from rmsl_cli.data.row_reading import read_rows, spans
from rmsl_cli.data.scan import repeats_among, scan_blocks
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.utils.arrays import Array


@dataclass(frozen=True)
class ViewSummary:
    """What one pass over a view finds.

    Attributes
    ----------
    digest : str
        A SHA-256 hash of the view's shape, type and values.
    zero_rows : int
        The number of rows that are all zeros, not counting the images that lack the view.
    repeats : list of list of int
        The groups of rows that have one checksum, and so are most likely equal.
    """

    digest: str
    zero_rows: int
    repeats: list[list[int]] = field(default_factory=list)


@dataclass
class Dataset:
    """Images as several views of features, with their labels.

    `load`, `from_arrays` and `open_dataset` make one. `len(dataset)` is its number of images. The
    labels and lists are held in memory, while a view in a file is read only as its rows are asked
    for. Use a dataset from `open_dataset` in a `with` block, which closes its file.

    Attributes
    ----------
    source : str
        What messages call the dataset, such as the path of its file.
    views : mapping of str to array-like of shape (n_images, n_columns)
        Each view by its name. `read` gives its rows.
    labels : ndarray of bool, of shape (n_images, n_classes)
        True where an image has a class. An unknown label is False.
    classes : list of str
        The name of each class.
    labeled : ndarray of bool, of shape (n_images,)
        False for an image none of whose labels is known.
    split : ndarray of shape (n_images,) or None
        0 for a training image and 1 for a test image, if the data has a split of its own.
    ids : list of str or None
        The name of each image, if it has one.
    official : tuple of (str, int) or None
        The name and size of the official dataset that these images are, or are a part of.
    masks : Masks
        What the data lacks. `masks.present[view]` is False for an image without that view, and
        `masks.known` is False for an unknown label. A mask that would hide nothing is left out.
    folds : tuple of Fold
        The splits that came with the data, for `split=folds`.
    class_vectors : dict of str to ndarray of shape (n_classes, n_columns)
        For a view that also embeds text, the name of each class in that view's space.
    provenance : Provenance
        Whether the images are a random sample, and whether their downloads were verified.
    allowed : frozenset of str
        The checks that its maker has overruled: "allow_labels_in_views" and "allow_twins".
    regions : dict of str to array-like of shape (n_images, n_regions, n_columns)
        For a view that has them, vectors for parts of each image, in that view's space.
    """

    source: str
    views: Mapping[str, Any]
    labels: Array
    classes: list[str]
    labeled: Array
    split: Array | None = None
    ids: list[str] | None = None
    _file: h5py.File | None = field(default=None, repr=False)
    official: tuple[str, int] | None = None
    masks: Masks = field(default_factory=Masks)
    folds: tuple[Fold, ...] = ()
    class_vectors: dict[str, Array] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    allowed: frozenset[str] = frozenset()
    _open_files: ExitStack | None = field(default=None, repr=False)
    regions: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.labels)

    def __enter__(self) -> "Dataset":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()
        if self._open_files is not None:
            self._open_files.close()

    def view_name(self, name: str) -> str:
        """Find a view whatever the letter case of its name.

        Parameters
        ----------
        name : str
            The view's name in any letter case. An unknown name is an `InputError`.

        Returns
        -------
        str
            The name as it is stored.
        """
        if name in self.views:
            return name
        for stored in self.views:
            if stored.lower() == name.lower():
                return stored
        raise InputError(f"{self.source}: {unknown_name('view', name, self.views)}")

    def read(self, view: str, rows: Array) -> Array:
        """Read some rows of a view.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.
        rows : array-like of int or of bool
            Row numbers in any order, or a mask with one value for each image.

        Returns
        -------
        ndarray of shape (n_rows, n_columns)
            The rows in the order asked, in the stored type. An image that lacks the view gives
            zeros.
        """
        matrix = self.views[view]
        rows = np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
        if isinstance(matrix, np.ndarray):
            return blanked(matrix[rows], self._present(view, rows))
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(matrix):
            raise IndexError(f"view {view} has rows 0 to {len(matrix) - 1}")
        with file_format.reading(self.source):
            if hasattr(matrix, "read_rows"):
                values = matrix.read_rows(rows)
            else:
                width, chunk = matrix.shape[1], _chunk_rows(matrix)
                values = read_rows(matrix.__getitem__, rows, width, matrix.dtype, chunk)
        return blanked(values, self._present(view, rows))

    def _present(self, view: str, rows: Array | slice) -> Array | None:
        return self.masks.present[view][rows] if view in self.masks.present else None

    def summarize(self, view: str) -> ViewSummary:
        """Read a whole view to hash it. A value that is not finite is an `InputError`.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.

        Returns
        -------
        ViewSummary
            The hash, and the number of rows that are all zeros.
        """
        matrix = self.views[view]
        row_bytes = matrix.shape[1] * matrix.dtype.itemsize

        def blocks() -> Iterator[Array]:
            for block in spans(len(matrix), row_bytes, _chunk_rows(matrix)):
                with file_format.reading(self.source):
                    yield blanked(matrix[block], self._present(view, block))

        # The view of a plan was scanned when it was opened.
        scan = getattr(matrix, "scan", None) or scan_blocks(
            blocks(), matrix.shape, matrix.dtype, f"{self.source}: view {view}"
        )
        is_zero = scan.is_zero & self.masks.present.get(view, True)
        return ViewSummary(scan.digest, int(is_zero.sum()), repeats_among(scan.checksums))

    def recipe(self, view: str) -> dict[str, Any]:
        """Tell how a view was made.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.

        Returns
        -------
        dict
            The settings that were recorded with the view, such as its network. It may be empty.
        """
        return _json_attribute(self.views.get(view), "recipe")

    def descriptions(self) -> dict[str, str]:
        """Tell which texts the class vectors were made from.

        Returns
        -------
        dict of str to str
            The text by the class's name, for each class that was described and not just named.
        """
        return {name: str(text) for name, text in _json_attribute(self._file, DESCRIPTIONS).items()}

    def encoder(self, view: str) -> dict[str, Array]:
        """Read the arrays that were fitted to make a view, such as a codebook or a projection.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.

        Returns
        -------
        dict of str to ndarray
            The arrays by name. It is empty if none is stored.
        """
        if self._file is None or f"encoders/{view}" not in self._file:
            return {}
        with file_format.reading(self.source):
            return {name: array[()] for name, array in self._file["encoders"][view].items()}

    def view_kind(self, view: str) -> str:
        """Tell whether a view comes from a neural network or was designed by hand.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.

        Returns
        -------
        str
            "network", "hand-crafted", or "" if that is not known.
        """
        return kinds.view_kind(view, self.recipe(view))

    def fitted_rows(self, view: str) -> Array | None:
        """Tell on which images a view's final projection may have been fitted.

        Only Fisher vectors have such a projection.

        Parameters
        ----------
        view : str
            The view's name, as it is stored.

        Returns
        -------
        ndarray of int or None
            Row numbers that include every such image, or None if the view has no projection.
        """
        if self.recipe(view).get("kind") != "FK":
            return None
        return np.arange(len(self)) if self.split is None else np.flatnonzero(self.split == 0)

    def select(self, rows: Array) -> "Dataset":
        """Take the labels and lists of some images, without the views.

        Parameters
        ----------
        rows : array-like of int or of bool
            Row numbers in any order, or a mask with one value for each image.

        Returns
        -------
        Dataset
            A dataset of those images that has no views, class vectors or regions.
        """
        rows = np.arange(len(self))[rows]
        split = None if self.split is None else self.split[rows]
        ids = None if self.ids is None else [self.ids[row] for row in rows]
        return replace(
            self,
            views={},
            labels=self.labels[rows],
            labeled=self.labeled[rows],
            split=split,
            ids=ids,
            masks=self.masks.select(rows),
            folds=tuple(Fold(fold.parts[rows], fold.masks.select(rows)) for fold in self.folds),
            class_vectors={},
            regions={},
            _file=None,
            _open_files=None,
        )


def flat_regions(dataset: Dataset) -> Dataset:
    """The dataset with its regions in the place of its views, to be read and hashed like them."""
    views = {name: FlatRegions(stored) for name, stored in dataset.regions.items()}
    return replace(dataset, source=f"{dataset.source} (regions)", views=views, regions={})


def _json_attribute(holder: Any, name: str) -> dict[str, Any]:
    try:
        value = json.loads(holder.attrs[name])
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _chunk_rows(matrix: Any) -> int:
    chunks = getattr(matrix, "chunks", None)
    return chunks[0] if chunks else 1


def open_dataset(path: Path, need_views: bool = True) -> Dataset:
    """Open a dataset file and check its structure.

    The labels and lists are read at once, and the views only as their rows are asked for. The
    file stays open until a `with` block around the dataset ends.

    Parameters
    ----------
    path : str or Path
        An HDF5 file such as `rmsl-data` makes.
    need_views : bool, default=True
        Whether a file that has labels but no views is refused.

    Returns
    -------
    Dataset
        The dataset, with its file open for reading.

    Raises
    ------
    InputError
        If the file is missing, damaged or no dataset file. The message says what to do.
    """
    file = file_format.open_hdf5(Path(path))
    try:
        with file_format.reading(str(path)):
            dataset = _dataset_in(file, str(path))
        if need_views and not dataset.views:
            raise InputError(
                f"{path} has labels but no views yet. Add some with: "
                f"rmsl-data extract PHOTOS --views resnet50 --out {path}"
            )
        warn_of_painted_views(dataset)
    except BaseException:
        file.close()
        raise
    return dataset


def _dataset_in(file: h5py.File, source: str) -> Dataset:
    file_format.check_version(file)
    known = read_known(file, file_format.labels_array(file).shape)
    labels, labeled = file_format.read_labels(file, known)
    n_images, n_classes = labels.shape
    views = file_format.find_views(file, n_images)
    return Dataset(
        source,
        views,
        labels,
        classes=file_format.read_classes(file, n_classes),
        labeled=labeled,
        split=file_format.read_flags(file, "split", n_images, "0 (train) or 1 (test)"),
        ids=file_format.read_names(file, "ids", n_images, "rows"),
        _file=file,
        official=file_format.read_official(file),
        masks=Masks.of(read_present(file, views, n_images), known),
        folds=read_folds(file, views, labels.shape),
        class_vectors=read_class_vectors(file, views, n_classes),
        regions=find_regions(file, views),
        provenance=Provenance.read(file),
        allowed=frozenset(key for key in file_format.ALLOWANCES if np.all(file.attrs.get(key))),
    )


def warn_of_painted_views(dataset: Dataset) -> None:
    """Warn of an IAPR TC-12 file whose views may show the labels, as outlines on the photos.

    An earlier importer made such files. They have that dataset's classes and split, but no
    official name.
    """
    if dataset.official or "sky-blue" not in dataset.classes or dataset.split is None:
        return
    alternating = not dataset.split[::2].any() and dataset.split[1::2].all()
    made = [name for name in dataset.views if "encoder_version" in dataset.recipe(name)]
    if alternating and made:
        warn(
            f"{dataset.source} was imported by an earlier rmsl, which may have made "
            f"{', '.join(made)} from SAIAPR's segmented_images/, where the labelled regions are "
            "outlined. Do not report its results; make it again with rmsl-data import iaprtc12."
        )
