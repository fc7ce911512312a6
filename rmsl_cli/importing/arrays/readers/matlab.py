"""Reading MATLAB files of every version, with each matrix shaped as MATLAB shows it."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import h5py
import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat

from rmsl_cli.data.file_format import as_text, open_hdf5, reading, stored_whole
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.readers.binary import first_bytes, wrong_format
from rmsl_cli.importing.arrays.variables import Variable, variable_of
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.limits import EXPANSION, NESTING, check_memory
from rmsl_cli.utils.text import ContentKind, describe_content, tidy

_MAX_DEPTH = 8
_MAY_BE_SPARSE = ("sparse", "logical")
_OBJECT = "is a MATLAB object; save it as a plain matrix or a cell array"


def read_matlab(file: SourceFile, sources: Sources) -> list[Variable]:
    """Every variable, with cells and structs taken apart."""
    path = sources.on_disk(file)
    if h5py.is_hdf5(path):
        opened = open_hdf5(path)
        sources.close_later(opened)
        with reading(str(file)):
            names = [name for name in opened if not name.startswith("#")]
            return [found for name in names for found in _from_hdf5(file, (name,), opened[name])]
    start = first_bytes(path)
    if describe_content(start) not in (ContentKind.MATLAB, ContentKind.BINARY):
        raise wrong_format(file, start, "a MATLAB file")
    try:
        _check_declared(file, whosmat(path, appendmat=False), path.stat().st_size)
        content = loadmat(path, appendmat=False)
    except (MemoryError, InputError):
        raise
    # SciPy reports a damaged file with errors of every kind.
    except Exception as error:
        raise InputError(f"{file} is incomplete or damaged ({error}). Save it again.") from error
    names = [name for name in content if not name.startswith("__")]
    return [found for name in names for found in _from_scipy(file, (name,), content[name])]


def _check_declared(file: SourceFile, listed: list[tuple[str, Any, str]], size: int) -> None:
    """Refuse a file that would not fit in memory, even at one byte for each value."""
    n_values = sum(math.prod(shape) for _, shape, kind in listed if kind not in _MAY_BE_SPARSE)
    check_memory(max(n_values, size), file, "Save it with -v7.3, which is not loaded whole")
    EXPANSION.check(n_values / size, f"{file} declares {n_values:,} values")


def _numbered(path: tuple[str, ...], place: int, count: int) -> tuple[str, ...]:
    """The path of a cell array's item, such as X{2}. An only item has the array's own."""
    return path if count == 1 else (*path[:-1], f"{path[-1]}{{{place + 1}}}")


def _cell(
    file: SourceFile, path: tuple[str, ...], items: Iterable[Iterable[Variable]]
) -> list[Variable]:
    """A cell of texts is one list; any other cell is as many variables as it has items."""
    found = [variable for item in items for variable in item]
    if found and all(len(variable.texts or ()) == 1 for variable in found):
        return [Variable(file, path, texts=[variable.words()[0] for variable in found])]
    return found


def _sparse(file: SourceFile, path: tuple[str, ...], matrix: sparse.csc_matrix) -> Variable:
    try:
        matrix.check_format()
    except ValueError as error:
        raise InputError(f"{file}: {path[-1]} is damaged ({error}). Save it again.") from error
    return variable_of(file, path, matrix)


def _from_scipy(
    file: SourceFile, path: tuple[str, ...], value: Any, depth: int = 0
) -> Iterator[Variable]:
    NESTING.check(depth, file)
    if sparse.issparse(value):
        yield _sparse(file, path, sparse.csc_matrix(value))
    elif type(value) is not np.ndarray:
        yield Variable(file, path, problem=_OBJECT)
    elif value.dtype.names:
        for name in value.dtype.names:
            yield from _from_scipy(file, (*path, name), value[name], depth + 1)
    elif value.dtype.kind == "O":
        items = (
            _from_scipy(file, _numbered(path, place, value.size), item, depth + 1)
            for place, item in enumerate(value.ravel(order="F"))
        )
        yield from _cell(file, path, items)
    else:
        yield variable_of(file, path, value)


def _csc_matrix(group: h5py.Group) -> sparse.csc_matrix:
    """A sparse matrix of version 7.3. One that is all zeros stores no values and no rows."""
    column_starts = stored_whole(group["jc"])[()].astype(np.int64)
    values = stored_whole(group["data"])[()] if "data" in group else np.zeros(0)
    rows = stored_whole(group["ir"])[()] if "ir" in group else np.zeros(0)
    shape = int(group.attrs["MATLAB_sparse"]), len(column_starts) - 1
    return sparse.csc_matrix((values, rows.astype(np.int64), column_starts), shape)


def _from_hdf5(
    file: SourceFile, path: tuple[str, ...], node: Any, depth: int = 0
) -> Iterator[Variable]:
    """Version 7.3 stores every array with its axes reversed."""
    if isinstance(node, h5py.Dataset):
        stored_whole(node)
    attributes = node.attrs
    if depth > _MAX_DEPTH or "MATLAB_object_decode" in attributes:
        yield Variable(file, path, problem=_OBJECT)
    elif "MATLAB_sparse" in attributes:
        yield _sparse(file, path, _csc_matrix(node))
    elif isinstance(node, h5py.Group):
        for name in node:
            yield from _from_hdf5(file, (*path, name), node[name], depth + 1)
    elif attributes.get("MATLAB_empty"):
        yield Variable(file, path, problem="is empty")
    elif h5py.check_ref_dtype(node.dtype):
        items = (
            _from_hdf5(file, _numbered(path, place, node.size), node.file[reference], depth + 1)
            for place, reference in enumerate(node[()].ravel())
        )
        yield from _cell(file, path, items)
    elif as_text(attributes.get("MATLAB_class")) == "char":
        rows = np.atleast_2d(node[()].T).astype("<u2")
        texts = [tidy(row.tobytes().decode("utf-16-le", "replace")) for row in rows]
        yield Variable(file, path, texts=texts)
    else:
        yield variable_of(file, path, node, turned=True)
