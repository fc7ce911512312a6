"""The dataset file: what each part must be, and the error if it is not."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.limits import COLUMNS, EXPANSION, check_labels
from rmsl_cli.utils.text import decode, describe_content

# A file that needs nothing of masks.py is still written as version 1.
FORMAT_VERSION = 2
# NumPy's kinds of type: boolean, signed, unsigned and floating.
NUMERIC_KINDS = "biuf"
OFFICIAL_ATTRIBUTES = ("official_name", "official_images")
# The checks that the maker of a file may have overruled. Each is then an attribute.
ALLOWANCES = ("allow_labels_in_views", "allow_twins")
# A smaller array does no harm even if it was never written.
_LARGE_BYTES = 2**30


def is_plan(path: Path | str) -> bool:
    """Whether a path is that of a plan, and not of a dataset file."""
    return Path(path).suffix.lower() in (".yaml", ".yml")


def _convert_hint(path: object) -> str:
    quoted = shlex.quote(str(path))
    return f"Have a plan made for it with: rmsl-data import arrays {quoted} --out mine.yaml"


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Turn HDF5's own errors into one that names the file."""
    try:
        yield
    except (OSError, RuntimeError, KeyError) as error:
        raise InputError(
            f"{source} is incomplete or damaged ({error}). Copy or import it again."
        ) from error


def open_hdf5(path: Path) -> h5py.File:
    """Open any HDF5 file for reading, without the locks that network file systems refuse."""
    if not path.is_file():
        raise InputError(f"{path} {'is a folder, not a file' if path.is_dir() else 'is missing'}.")
    with path.open("rb") as stream:
        start = stream.read(512)
    if not h5py.is_hdf5(path):
        raise InputError(
            f"{path} has the wrong format: it is {describe_content(start)}, not HDF5. "
            "Make a dataset file with rmsl-data import."
        )
    with reading(str(path)):
        try:
            return h5py.File(path, "r", locking=False)
        except OSError:
            # HDF5 insists on the same locking as a handle that this process already holds.
            return h5py.File(path, "r")


def check_finite(block: Array, where: str, first_row: int = 0) -> None:
    """Refuse NaN and infinity, naming the first one's place."""
    if block.dtype.kind == "f" and not np.isfinite(block).all():
        row, column = np.argwhere(~np.isfinite(block))[0]
        raise InputError(
            f"{where}, row {first_row + row + 1}, column {column + 1} (counting from 1) is "
            f"{block[row, column]}. Every value must be a finite number: fill or remove it."
        )


def check_view_names(names: Iterable[str], where: str) -> None:
    """Refuse names that `views=A+B`, which ignores letter case, could not select."""
    seen: dict[str, str] = {}
    for name in names:
        if not name.strip(". ") or "+" in name or "/" in name:
            raise InputError(f"{where}: '{name}' cannot name a view. Use a name without + or /.")
        if name.lower() in seen:
            raise InputError(
                f"{where}: two views are named '{seen[name.lower()]}' and '{name}', "
                "and letter case does not tell views apart. Rename one."
            )
        seen[name.lower()] = name


def check_class_names(classes: list[str], where: str) -> None:
    """Refuse a class that is named twice."""
    for name, count in Counter(classes).items():
        if count > 1:
            raise InputError(f"{where}: {count} classes are named '{name}'. Rename or merge them.")


def check_version(file: h5py.File) -> None:
    """Refuse a file from a later release; one with no version is version 1."""
    stored = np.ravel(file.attrs.get("format_version", 1))
    try:
        version = float(stored.item())
    except (TypeError, ValueError):
        version = np.nan
    if version > FORMAT_VERSION:
        raise InputError(
            f"{file.filename} has format version {version:g}, and this rmsl reads up to version "
            f"{FORMAT_VERSION}. Upgrade rmsl."
        )
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{file.filename}: format_version is {stored}. Set it to 1 or 2.")


def read_official(file: h5py.File) -> tuple[str, int] | None:
    """The optional name and image count of the official dataset."""
    name, count = (file.attrs.get(key) for key in OFFICIAL_ATTRIBUTES)
    if name is None and count is None:
        return None
    if not (isinstance(name, str | bytes) and isinstance(count, np.integer) and count > 0):
        raise InputError(
            f"{file.filename}: the attributes {' and '.join(OFFICIAL_ATTRIBUTES)} are {name} and "
            f"{count}. Store a name and a whole number above 0, or neither."
        )
    return as_text(name), int(count)


def member(group: h5py.Group, name: str) -> h5py.Dataset | h5py.Group | None:
    """An optional array or group, which must lie in this very file.

    HDF5 allows values to lie in other files, and reads some of them as zeros if those are missing.
    """
    link = group.get(name, getlink=True)
    if link is None:
        return None
    path = group.file.filename
    where = f"{group.name.rstrip('/')}/{name}"
    if not isinstance(link, h5py.ExternalLink):
        found = group.get(name)
        if found is None:
            raise InputError(f"{path}: {where} is a link that leads nowhere. Store an array there.")
        elsewhere = isinstance(found, h5py.Dataset) and (found.is_virtual or found.external)
        if not elsewhere and found.file.filename == path:
            return found
    raise InputError(
        f"{path}: {where} links to another file, and a dataset file must hold its own values. "
        f"Convert it with: rmsl-data import arrays {shlex.quote(path)} --out FILE.h5"
    )


def array_in(group: h5py.Group, name: str) -> h5py.Dataset | None:
    """An optional array."""
    found = member(group, name)
    if found is None:
        return None
    if not (isinstance(found, h5py.Dataset) and found.shape):
        path = group.file.filename
        raise InputError(f"{path}: {found.name} is not an array. {_convert_hint(path)}")
    return stored_whole(found)


def stored_whole(array: h5py.Dataset) -> h5py.Dataset:
    """The array, unless it declares far more than its file could hold; HDF5 would give zeros."""
    if array.shape and array.nbytes > _LARGE_BYTES and not (array.is_virtual or array.external):
        where = f"{array.file.filename}: {array.name} declares {array.nbytes / 1e9:,.1f} GB"
        EXPANSION.check(array.nbytes / array.file.id.get_filesize(), where)
    return array


def _check_matrix(array: h5py.Dataset, columns: str) -> None:
    path = array.file.filename
    if array.ndim != 2 or 0 in array.shape or array.dtype.kind not in NUMERIC_KINDS:
        raise InputError(
            f"{path}: {array.name} has shape {array.shape} and type {array.dtype}; it must be a "
            f"matrix of numbers, images x {columns}. {_convert_hint(path)}"
        )


def _vector(file: h5py.Group, name: str, length: int, unit: str) -> Array | None:
    array = array_in(file, name)
    if array is None:
        return None
    if array.shape not in {(length,), (length, 1), (1, length)}:
        raise InputError(
            f"{file.file.filename}: {array.name} has shape {array.shape}, but /labels has "
            f"{length} {unit}. Store one value for each, or leave {array.name} out."
        )
    return array[()].ravel()


def read_flags(file: h5py.Group, name: str, length: int, meaning: str) -> Array | None:
    """An optional 0 or 1 for each image."""
    values = _vector(file, name, length, "rows")
    if values is None:
        return None
    numeric = values.dtype.kind in NUMERIC_KINDS
    wrong = np.flatnonzero(~np.isin(values, (0, 1))) if numeric else [0]
    if len(wrong):
        raise InputError(
            f"{file.file.filename}: {file[name].name}, row {wrong[0] + 1} (counting from 1) is "
            f"{as_text(values[wrong[0]])}. Use the number {meaning}."
        )
    return values.astype(np.int8)


def as_text(value: object) -> str:
    """A stored name as text, whether it was bytes, text or a number."""
    return decode(value) if isinstance(value, bytes) else str(value)


def read_names(file: h5py.File, name: str, length: int, unit: str) -> list[str] | None:
    """An optional list of names."""
    values = _vector(file, name, length, unit)
    if values is None:
        return None
    stored_as = h5py.check_string_dtype(file[name].dtype)
    if stored_as is not None and stored_as.encoding == "utf-8":
        # As in every file that rmsl writes. HDF5 does not check that the bytes are what it says.
        with suppress(UnicodeDecodeError):
            return [value.decode() for value in values.tolist()]
    return [as_text(value) for value in values.tolist()]


def read_classes(file: h5py.File, n_classes: int) -> list[str]:
    """The class names, or the column numbers if there are none."""
    classes = read_names(file, "classes", n_classes, "columns") or list(map(str, range(n_classes)))
    check_class_names(classes, f"{file.filename}: /classes")
    return classes


def labels_array(file: h5py.File) -> h5py.Dataset:
    """The array /labels, with its shape checked and its values not yet read."""
    path = file.filename
    array = array_in(file, "labels")
    if array is None:
        raise InputError(
            f"{path} is not a dataset file: it has no /labels (it holds "
            f"{', '.join(list(file)[:8]) or 'nothing'}). {_convert_hint(path)}"
        )
    _check_matrix(array, "classes")
    check_labels(len(array), array.shape[1], f"{path}: /labels", array.dtype.itemsize)
    return array


def read_labels(file: h5py.File, known: Array | None = None) -> tuple[Array, Array]:
    """The 0/1 labels, and which rows are labelled. An unknown label reads as 0."""
    path = file.filename
    values = labels_array(file)[()]
    flags = read_flags(file, "labeled", len(values), "1 (labels known) or 0 (unknown)")
    labeled = np.ones(len(values), bool) if flags is None else flags.astype(bool)
    # An unlabelled row may hold NaN or a withheld answer, which no method may see.
    values[~labeled] = 0
    if known is not None:
        labeled &= known.any(axis=1)
        values[~known] = 0
    if values.dtype in (np.int8, np.uint8) and values.min() >= 0 and values.max() <= 1:
        # No copy: at a million images these labels are a gigabyte.
        return values.view(bool), labeled
    fix = f"Store 1 (has the class) or 0. {_convert_hint(path)}"
    return decode_labels(values, labeled, f"{path}: /labels", fix, known)


def decode_labels(
    values: Array, labeled: Array, where: str, fix: str, known: Array | None = None
) -> tuple[Array, Array]:
    """Labels and labelled rows from a 0/1 matrix, or from the paper's 1, -1 and rows of zeros.

    Where `known` is false, `values` must be 0.
    """
    blocks = list(row_blocks(*values.shape))
    for block in blocks:
        part = values[block]
        wrong = np.argwhere((part != 1) & (part != 0) & (part != -1))
        if len(wrong):
            row, column = wrong[0]
            raise InputError(
                f"{where}, row {block.start + row + 1}, column {column + 1} (counting from 1) is "
                f"{part[row, column]}, which is no label. {fix}"
            )
    if values.size and values.min() < 0:
        # With -1 for "no", zeros may only fill the whole row of an unlabelled image.
        labeled = labeled & values.any(axis=1)
        for block in blocks:
            is_zero = values[block] == 0
            if known is not None:
                is_zero &= known[block]
            mixed = block.start + np.flatnonzero(labeled[block] & is_zero.any(axis=1))
            if len(mixed):
                raise InputError(
                    f"{where} holds both -1 and 0 (see row {mixed[0] + 1}, counting from 1): "
                    f"which means absent, and which unknown? {fix}"
                )
    return values == 1, labeled


def find_views(file: h5py.File, n_images: int) -> dict[str, h5py.Dataset]:
    """The views in the order written, or by name if the file did not record an order."""
    path = file.filename
    group = member(file, "views")
    if not isinstance(group, h5py.Group):
        raise InputError(
            f"{path} is not a dataset file: it has no group /views. {_convert_hint(path)}"
        )
    check_view_names(group, path)
    views = {name: array for name in group if (array := array_in(group, name)) is not None}
    for name, array in views.items():
        _check_matrix(array, "features")
        COLUMNS.check(array.shape[1], f"{path}: view {name}")
        if len(array) != n_images:
            turned = " It looks transposed." if array.shape[1] == n_images else ""
            raise InputError(
                f"{path}: view {name} has {len(array)} rows, but /labels has {n_images}.{turned} "
                "Store one row per image in both."
            )
    return views
