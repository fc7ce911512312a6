"""Writing dataset files: a block of rows at a time, under a temporary name until complete."""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace as with_changes
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from rmsl_cli.data import class_vectors, file_format, regions
from rmsl_cli.data.dataset import Dataset, flat_regions, open_dataset
from rmsl_cli.data.masks import PARTS, Masks, absent_rows, blanked, write_masks
from rmsl_cli.errors import InputError
from rmsl_cli.utils import interrupts
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.files import atomic_path
from rmsl_cli.utils.limits import check_disk

# The entries that are written anew when a file is extended; any others are copied.
_ROW_PARTS = {"views", "labels", "classes", "ids", "split", "labeled", *PARTS}


class DatasetWriter:
    """Adds views to a file that `create_dataset` or `extend_dataset` is writing."""

    def __init__(self, file: h5py.File, path: Path) -> None:
        self._file = file
        self._path = path
        self._present: dict[str, Array] = {}

    def add_view(
        self,
        name: str,
        blocks: Array | Iterable[Array],
        recipe: Mapping[str, Any] | None = None,
        encoder: Mapping[str, Array] | None = None,
        nan_is_absent: bool = False,
    ) -> None:
        """Store a matrix, or consecutive blocks of its rows, in the first block's type.

        `recipe` (JSON values) says how the view was made and `encoder` holds its fitted arrays;
        `Dataset.recipe` and `Dataset.encoder` give them back. With `nan_is_absent`, a whole row
        of NaN says that the image lacks the view.
        """
        views = self._file["views"]
        n_images = len(self._file["labels"])
        file_format.check_view_names([*views, name], str(self._path))
        if isinstance(blocks, np.ndarray):
            blocks = [blocks]
        stored = None
        n_rows = 0
        present = []
        for block in blocks:
            interrupts.check()
            if nan_is_absent:
                present.append(~absent_rows(block))
                block = blanked(block, present[-1])
            file_format.check_finite(block, f"view {name}", n_rows)
            if stored is None:
                n_bytes = n_images * block.shape[1] * block.itemsize
                check_disk(n_bytes, f"{self._path}: view {name}", self._path.parent)
                stored = views.create_dataset(name, (n_images, block.shape[1]), block.dtype)
            if block.shape[1] != stored.shape[1] or not np.can_cast(block.dtype, stored.dtype):
                raise ValueError(f"the blocks of view {name} differ in width or type")
            if n_rows + len(block) <= n_images:
                stored[n_rows : n_rows + len(block)] = block
            n_rows += len(block)
        if stored is None or n_rows != n_images:
            raise InputError(
                f"view {name} has {n_rows} rows, but the labels have {n_images}. "
                "Both need one row per image."
            )
        if nan_is_absent:
            self._present[name] = np.concatenate(present)
            if not self._present[name].any():
                raise InputError(f"view {name} holds nothing but NaN. Leave it out.")
        if recipe:
            stored.attrs["recipe"] = json.dumps(recipe, default=str, ensure_ascii=False)
        for key, array in (encoder or {}).items():
            self._file[f"encoders/{name}/{key}"] = array

    def written(self, dataset: Dataset) -> Dataset:
        """The dataset with the views that have been added so far."""
        masks = Masks.of(dataset.masks.present | self._present, dataset.masks.known)
        return with_changes(dataset, views=dict(self._file["views"]), masks=masks)

    def add_class_vectors(self, view: str, vectors: Array) -> None:
        """Store the classes' names as a view that is already here embeds them."""
        shape = self._file["labels"].shape[1], self._file["views"][view].shape[1]
        name = f"{class_vectors.GROUP}/{view}"
        self._file[name] = class_vectors.check_class_vectors(vectors, shape, name)

    def add_regions(self, view: str, blocks: Iterable[Array]) -> None:
        """Store the regions of a view that is already here, from blocks of `FlatRegions` rows."""
        n_images, width = self._file["views"][view].shape
        name, stored, n_rows = f"{regions.GROUP}/{view}", None, 0
        if not isinstance(self._file.get(regions.GROUP), h5py.Group | None):
            raise InputError(f"{self._path} has a /{regions.GROUP} of its own. Name another file.")
        for block in blocks:
            interrupts.check()
            file_format.check_finite(block, name, n_rows)
            if stored is None:
                check_disk(n_images * block[0].nbytes, f"{self._path}: {name}", self._path.parent)
                shape = n_images, block.shape[1] // width, width
                stored = self._file.create_dataset(name, shape, block.dtype)
            stored[n_rows : n_rows + len(block)] = block.reshape(len(block), -1, width)
            n_rows += len(block)

    def copy_view(self, dataset: Dataset, name: str, rows: Array) -> None:
        """Store some rows of a dataset's view, with all that belongs to the view."""
        self.add_view(
            name, _blocks(dataset, name, rows), dataset.recipe(name), dataset.encoder(name)
        )
        if name in dataset.class_vectors:
            self.add_class_vectors(name, dataset.class_vectors[name])
        if name in dataset.regions:
            self.add_regions(name, _blocks(flat_regions(dataset), name, rows))

    def add_descriptions(self, descriptions: Mapping[str, str]) -> None:
        """Record the texts that were embedded in the place of some classes' names."""
        if descriptions:
            self._file.attrs[class_vectors.DESCRIPTIONS] = json.dumps(descriptions)


def _write_labels(file: h5py.File, dataset: Dataset) -> None:
    file_format.check_class_names(dataset.classes, dataset.source)
    if 0 in dataset.labels.shape:
        raise InputError(f"{dataset.source}: no {'class' if len(dataset) else 'image'} to write.")
    if dataset.official is not None:
        file.attrs.update(zip(file_format.OFFICIAL_ATTRIBUTES, dataset.official, strict=True))
    dataset.provenance.write(file)
    file.attrs.update(dict.fromkeys(dataset.allowed, 1))
    file.create_group("views", track_order=True)
    labels = dataset.labels if dataset.labels.dtype == bool else dataset.labels > 0
    file.create_dataset(
        "labels", data=labels.view(np.uint8), compression="gzip", compression_opts=1
    )
    file.create_dataset("classes", data=dataset.classes, dtype=h5py.string_dtype())
    if dataset.ids is not None:
        # A file name that is not UTF-8 cannot be stored as it is.
        ids = [name.encode(errors="replace") for name in dataset.ids]
        file.create_dataset("ids", data=ids, dtype=h5py.string_dtype())
    if dataset.split is not None:
        file["split"] = np.asarray(dataset.split, np.int8)
    if not dataset.labeled.all():
        file["labeled"] = np.asarray(dataset.labeled, bool)


def _blocks(dataset: Dataset, name: str, rows: Array) -> Iterator[Array]:
    width = dataset.views[name].shape[1]
    return (dataset.read(name, rows[block]) for block in row_blocks(len(rows), width))


def _new_file(path: Path) -> h5py.File:
    """Create an HDF5 file that has no buffers.

    HDF5 would empty them in finalisers, where the error of a full disk is lost.
    """
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(0)
    access.set_cache(0, 0, 0, 0)
    access.set_file_locking(False, True)
    access.set_libver_bounds(h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_LATEST)
    return h5py.File(h5py.h5f.create(os.fsencode(path), fapl=access))


@contextmanager
def create_dataset(path: Path, dataset: Dataset) -> Iterator[DatasetWriter]:
    """Write a dataset's labels, lists and views (it may have none), then any views added.

    The file takes its name only if the block ends without an error.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'dataset.h5'}.")
    with atomic_path(path) as temporary, _new_file(temporary) as file:
        _write_labels(file, dataset)
        writer = DatasetWriter(file, path)
        for name in dataset.views:
            writer.copy_view(dataset, name, np.arange(len(dataset)))
        yield writer
        present = dataset.masks.present | writer._present
        write_masks(file, Masks.of(present, dataset.masks.known), dataset.folds)
        # Nothing is published that could not be opened again.
        file_format.read_names(file, "ids", len(dataset), "rows")
        file_format.read_classes(file, dataset.labels.shape[1])
        file_format.read_flags(file, "split", len(dataset), "0 (train) or 1 (test)")


def write_dataset(path: Path, dataset: Dataset) -> None:
    """Write a dataset as it is."""
    with create_dataset(path, dataset):
        pass


def _identity(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def extend_dataset(
    path: Path, *, replace: Collection[str] = (), keep: Array | None = None
) -> Iterator[DatasetWriter]:
    """Add views to a copy of a file, which takes the file's place if the block ends well.

    The views named in `replace` are left out of the copy. `keep` (row numbers, or a mask)
    leaves the other images out, with their labels and their rows of every view.
    """
    dropped = {name.lower() for name in replace}
    with open_dataset(path, need_views=False) as old:
        before = _identity(path)
        old_file = old._file
        assert old_file is not None
        rows = np.arange(len(old))
        if keep is not None:
            rows = rows[keep]
        kept = old.select(rows)
        # A view that is made anew is made for every image.
        present = {v: mask for v, mask in kept.masks.present.items() if v.lower() not in dropped}
        kept.masks = Masks(present, kept.masks.known)
        with create_dataset(path.resolve(), kept) as writer:
            file = writer._file
            file.attrs.update(old_file.attrs)
            for name in set(old_file) - _ROW_PARTS - {"encoders", class_vectors.GROUP}:
                if name == regions.GROUP and old.regions:
                    # The regions of a view go with that view.
                    for other in set(old_file[name]) - set(old.regions):
                        old_file[name].copy(other, file.require_group(name))
                else:
                    old_file.copy(name, file)
            for name, view in old.views.items():
                if name.lower() not in dropped:
                    writer.copy_view(old, name, rows)
                    file["views"][name].attrs.update(view.attrs)
            yield writer
            if _identity(path) != before:
                raise InputError(f"{path} was changed by another program meanwhile. Run again.")
            shutil.copymode(path, file.filename)
            # Windows replaces no file that is open.
            old_file.close()
