"""Readers for NumPy's files, HDF5 in any layout and INRIA's vector files."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from rmsl_cli.data.file_format import check_version, open_hdf5, reading
from rmsl_cli.data.masks import PARTS
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.variables import Matrix, Variable, variable_of
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.roles.role_words import names_ids, role_of
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.limits import NESTING, check_memory
from rmsl_cli.utils.text import ContentKind, describe_content

# The type of a row's length, and of its values.
VECTOR_TYPES = {
    ".hvecs": ("<u2", "<u2"),
    ".hvecs32": ("<u4", "<u4"),
    ".fvec": ("<u4", "<f4"),
    ".fvecs": ("<u4", "<f4"),
    ".dvec": ("<u4", "<f8"),
    ".dvecs": ("<u4", "<f8"),
}
_WIDEST_VECTOR = 2**24
_PICKLED = (
    "holds Python objects, which are never unpickled. Save plain arrays of numbers or text, "
    "one for each view, as in np.savez(path, hue=A, sift=B, labels=Y)"
)


def first_bytes(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with path.open("rb") as stream:
        return stream.read(512)


def wrong_format(file: SourceFile, start: bytes, expected: str) -> InputError:
    """The error for a file that is not what its suffix says."""
    return InputError(
        f"{file} has the wrong format: it is {describe_content(start)}, not {expected}. "
        "Download or save it again."
    )


def read_numpy(file: SourceFile, sources: Sources) -> list[Variable]:
    """A .npy file, mapped and not loaded, or a .npz file."""
    path = sources.on_disk(file)
    start = first_bytes(path)
    if not start.startswith((b"\x93NUMPY", b"PK")):
        raise wrong_format(file, start, "a NumPy file")
    try:
        if not start.startswith(b"PK"):
            mapped = np.load(path, mmap_mode="r", allow_pickle=False)
            return [variable_of(file, (), sources.until_the_end(mapped))]
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
            _check_declared(file, arrays.zip)
            is_sparse_matrix = {"format", "shape", "data"} <= set(arrays)
            if is_sparse_matrix:
                from scipy import sparse

                check_memory(16 * max(arrays["shape"].tolist()), file)
                matrix = sparse.load_npz(path).tocsr()
                matrix.check_format()
                return [variable_of(file, (), matrix)]
            return [variable_of(file, (name,), np.asarray(arrays[name])) for name in arrays]
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if "object" in str(error).lower():
            raise InputError(f"{file} {_PICKLED}.") from error
        raise InputError(f"{file} is incomplete or damaged ({error}). Save it again.") from error


def _check_declared(file: SourceFile, archive: zipfile.ZipFile) -> None:
    """NumPy makes room for an array by what its header says, before it reads a value."""
    n_bytes = 0
    for member in archive.infolist():
        declared = 0
        if member.filename.endswith(".npy"):
            with archive.open(member) as stream:
                if np.lib.format.read_magic(stream) == (1, 0):
                    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
                else:
                    shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
            declared = math.prod(shape) * dtype.itemsize
        n_bytes += max(declared, member.file_size)
    check_memory(n_bytes, file, "Save each array as .npy, which is not loaded whole")


def read_safetensors(file: SourceFile, sources: Sources) -> list[Variable]:
    """Every tensor."""
    library = require("safetensors", "formats")
    path = sources.on_disk(file)
    check_memory(path.stat().st_size, file, "Save each array as .npy, which is not loaded whole")
    try:
        tensors = require("safetensors.numpy", "formats").load_file(path)
    except (library.SafetensorError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            f"{file} is no whole safetensors file of types that NumPy has ({error}). "
            "Save it again, as float16 or float32."
        ) from error
    return [variable_of(file, (name,), tensors[name]) for name in sorted(tensors)]


def read_hdf5(file: SourceFile, sources: Sources) -> list[Variable]:
    """Every array of an HDF5 file, at any depth."""
    opened = open_hdf5(sources.on_disk(file))
    sources.close_later(opened)
    with reading(str(file)):
        variables = list(_walk_hdf5(file, opened, (), {opened["/"]}))
        if not ("format_version" in opened.attrs and "views" in opened):
            return variables
        check_version(opened)
        if any(part in opened for part in PARTS):
            raise InputError(
                f"{file} is a dataset file with masks or folds, which an import would lose. "
                "Use it as it is."
            )
    # In our own format rows are images, unless the file is brought here for breaking that rule.
    lengths = {each.shape[0] for each in variables if each.path[0] in ("views", "labels")}
    upright = len(lengths) == 1
    return [replace(variable, upright=upright) for variable in variables]


def _walk_hdf5(
    file: SourceFile, group: h5py.Group, path: tuple[str, ...], seen: set[h5py.Group]
) -> Iterator[Variable]:
    NESTING.check(len(path), file)
    yield from _lists_in_attributes(file, group, path)
    for name, member in group.items():
        if member is None:
            raise InputError(
                f"{file}: /{'/'.join((*path, name))} links to something that is missing. "
                "Put the linked file back beside this one."
            )
        if isinstance(member, h5py.Dataset):
            variable = variable_of(file, (*path, name), member)
            is_view = path == ("views",) and variable.matrix is not None
            yield replace(variable, role="view") if is_view else variable
            yield from _lists_in_attributes(file, member, path, f"{name}.")
        elif isinstance(member, h5py.Group) and member not in seen and name != "encoders":
            seen.add(member)
            yield from _walk_hdf5(file, member, (*path, name), seen)


def _lists_in_attributes(
    file: SourceFile, holder: h5py.HLObject, path: tuple[str, ...], prefix: str = ""
) -> Iterator[Variable]:
    """Ids and class names that are kept as attributes, which a plan calls ARRAY.ATTRIBUTE."""
    for name in holder.attrs:
        if names_ids(name) or role_of(name) in ("ids", "classes"):
            values = np.asarray(holder.attrs[name])
            if values.size > 1:
                yield variable_of(file, (*path, prefix + name), values)


def read_vectors(file: SourceFile, sources: Sources) -> list[Variable]:
    """INRIA's format: no header, and each row is its length followed by its values."""
    length_type, value_type = map(np.dtype, VECTOR_TYPES[file.suffix])
    path = sources.on_disk(file)
    start = first_bytes(path)
    width = int.from_bytes(start[: length_type.itemsize], "little")
    if not 0 < width <= _WIDEST_VECTOR or describe_content(start) is not ContentKind.BINARY:
        raise wrong_format(file, start, f"a {file.suffix} file")
    row_type = np.dtype([("length", length_type), ("values", value_type, (width,))])
    n_rows, left_over = divmod(path.stat().st_size, row_type.itemsize)
    rows = np.memmap(path, row_type, "r", shape=n_rows) if n_rows else np.empty(0, row_type)
    odd = np.flatnonzero(rows["length"] != width)
    if len(odd):
        raise InputError(
            f"{file}: row {odd[0] + 1} has length {rows['length'][odd[0]]}, but row 1 has "
            f"{width}. The file is damaged, or is not a {file.suffix} file."
        )
    if left_over:
        raise InputError(
            f"{file} is incomplete: it ends in the middle of row {n_rows + 1}. Download it again."
        )
    return [Variable(file, (), Matrix(sources.until_the_end(rows["values"])), upright=True)]
