"""Parquet files, with the photos and the class names that Hugging Face's datasets keep in them."""

import json
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.data.matching import PHOTO_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.tables.table import (
    TOP_ROWS,
    Kind,
    Row,
    TableOptions,
    TypedTable,
    sampled_columns,
)
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.limits import check_disk, check_memory
from rmsl_cli.utils.text import tidy

_CELLS_AT_ONCE = 100_000
_PHOTOS_AT_ONCE = 64
# What a value takes in memory as a Python object.
_BYTES_PER_VALUE = 40


@contextmanager
def _opened(content: bytes | Path, source: str) -> Iterator[Any]:
    arrow, parquet = require("pyarrow", "formats"), require("pyarrow.parquet", "formats")
    try:
        given = arrow.BufferReader(content) if isinstance(content, bytes) else content
        with parquet.ParquetFile(given) as file:
            yield file
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{source} is damaged ({error}). Save it again.") from error


@dataclass
class _StoredColumn:
    """A column as Arrow holds it, and what the file says of it."""

    heading: str
    values: Any
    where: str
    kind: Kind | None
    classes: list[str] | None
    vectors: Array | None = None
    photo_names: list[str] | None = None

    def cells(self, start: int, stop: int) -> list[Any]:
        if self.photo_names is not None:
            return self.photo_names[start:stop]
        if self.kind in ("vectors", "other"):
            return [""] * (stop - start)
        try:
            values = self.values[start:stop].to_pylist()
        except (ValueError, OverflowError, LookupError) as error:
            raise InputError(f"{self.where} cannot be read ({error}). Save it again.") from error
        if self.classes:
            return [_class_cell(value, self.classes, self.where) for value in values]
        return list(map(_cell, values))


def read_parquet(data: bytes, source: str, options: TableOptions) -> TypedTable:
    """The table. A column of embedded photos gives their names, and a class number its name."""
    with _opened(data, source) as file:
        stored = _stored_columns(file, source, options)
    n_rows = len(stored[0].values) if stored else 0
    if not n_rows:
        raise InputError(f"{source} has no rows. Save it again, or leave it out.")

    def rows() -> Iterator[Row]:
        step = max(_CELLS_AT_ONCE // len(stored), 1)
        for start in range(0, n_rows, step):
            by_column = [column.cells(start, min(start + step, n_rows)) for column in stored]
            yield from enumerate(map(list, zip(*by_column, strict=True)), start + 1)

    columns = sampled_columns([tidy(column.heading) for column in stored], rows())
    for column, own in zip(columns, stored, strict=True):
        column.stated_kind = own.kind
        column.classes = own.classes
        column.vectors = own.vectors
    return TypedTable(source, columns, has_header=True, rows=rows)


def _stored_columns(file: Any, source: str, options: TableOptions) -> list[_StoredColumn]:
    """Every column, with each field of a struct as one. The photos' bytes are not read."""
    photos = _photo_columns(file)
    leaves = {file.schema.column(place).path for place in range(len(file.schema))}
    _check_size(file, leaves - {f"{name}.bytes" for name in photos}, source)
    wanted = [f"{name}.path" if name in photos else name for name in file.schema_arrow.names]
    content = file.read(wanted if photos else None, use_threads=False)
    content.validate(full=True)
    photo_paths = {f"{name}.path" for name in photos}
    may_be_views = set(content.column_names) - {name.lower() for name in options.ignore_columns}

    flat, stored = content.flatten(), []
    for name, values in zip(flat.column_names, flat.columns, strict=True):
        # pandas stores an index under this name.
        heading = name.replace("__index_level_0__", "")
        where = f"{source}: the column {name}"
        classes = _declared_classes(file, name)
        column = _StoredColumn(heading, values, where, _kind(values.type), classes)
        if name in photo_paths:
            column.heading = name.removesuffix(".path")
            column.photo_names = _photo_names(values.to_pylist())
        if column.kind == "vectors" and name not in may_be_views:
            column.kind = "other"
        elif column.kind == "vectors":
            column.vectors = _vectors(values, where)
            # Vectors of 0 and 1 may be labels, with a value for each class.
            if classes or np.isin(column.vectors[:TOP_ROWS], (0, 1)).all():
                column.kind = "lists"
        elif classes:
            column.kind = "lists"
        stored.append(column)
    return stored


def _check_size(file: Any, leaves: set[str], source: str) -> None:
    """Refuse the columns with these paths if they would not fit in memory."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    parts = [group.column(place) for group in groups for place in range(group.num_columns)]
    n_bytes = sum(
        _BYTES_PER_VALUE * part.num_values + 2 * part.total_uncompressed_size
        for part in parts
        if part.path_in_schema in leaves
    )
    check_memory(n_bytes, source)


def _kind(arrow_type: Any) -> Kind | None:
    """What a column of this type holds. None for single values, which are judged as text is."""
    from pyarrow import types

    def is_single(each: Any) -> bool:
        return not types.is_nested(each) and "binary" not in str(each)

    if is_single(arrow_type):
        return None
    if not hasattr(arrow_type, "value_type") or not is_single(arrow_type.value_type):
        return "other"
    return "vectors" if types.is_floating(arrow_type.value_type) else "lists"


def _vectors(column: Any, where: str) -> Array:
    try:
        return np.stack(column.to_numpy())
    except ValueError:
        raise InputError(
            f"{where} has vectors of unequal length. Correct them, or see --ignore-columns."
        ) from None


def _cell(value: Any) -> str | float | tuple[str, ...]:
    if isinstance(value, float):
        return value
    if isinstance(value, list):
        return tuple(str(item) for item in value if item is not None)
    return "" if value is None else tidy(str(value))


def _class_cell(value: Any, classes: list[str], where: str) -> str | tuple[str, ...]:
    """The names of some class numbers. Hugging Face gives -1 to a photo that has no label."""
    if value is None or value == -1:
        return ""
    numbers = value if isinstance(value, list) else [value]
    for number in numbers:
        if not isinstance(number, int) or not 0 <= number < len(classes):
            raise InputError(
                f"{where} holds {number!r}, but the schema has {len(classes)} names. Correct it."
            )
    return tuple(classes[number] for number in numbers)


def _declared_classes(file: Any, column: str) -> list[str] | None:
    """The names of a ClassLabel, which may lie in a list or a struct."""
    try:
        feature = json.loads(file.schema_arrow.metadata[b"huggingface"])["info"]["features"]
        for name in column.split("."):
            feature = feature[name]
            feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return [tidy(name) for name in feature["names"]]
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        return None


def _photo_columns(file: Any) -> list[str]:
    """Hugging Face keeps a photo as a struct of its bytes and its path."""
    from pyarrow import types

    structs = (each for each in file.schema_arrow if types.is_struct(each.type))
    return [each.name for each in structs if {part.name for part in each.type} == {"bytes", "path"}]


def _photo_names(paths: list[Any]) -> list[str]:
    """The photos' own paths if each has one to itself, and otherwise their rows' numbers."""
    names = [tidy(str(path or "")).replace("\\", "/").lstrip("./") for path in paths]
    if all(map(PHOTO_SUFFIX.search, names)) and len(set(names)) == len(names):
        return names
    return [f"row{number}.jpg" for number in range(1, len(names) + 1)]


def photo_archive(path: Path, column: str | None = None) -> zipfile.ZipFile:
    """The embedded photos as a temporary zip archive, from which any one can be read quickly."""
    with _opened(path, str(path)) as file:
        columns = _photo_columns(file)
        if not columns:
            raise InputError(f"{path} has no column of embedded photos. Give their folder instead.")
        asked = [name for name in columns if column and name.lower() == column.lower()]
        name = (asked or columns)[0]
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        sizes = [group.total_byte_size for group in groups]
        check_memory(2 * max(sizes, default=0), path, "Save it with smaller row groups")
        check_disk(sum(sizes), path, Path(tempfile.gettempdir()))
        _check_size(file, {f"{name}.path"}, str(path))
        paths = file.read([f"{name}.path"]).flatten().column(0).to_pylist()
        batches = file.iter_batches(_PHOTOS_AT_ONCE, columns=[f"{name}.bytes"])
        photos = (photo for batch in batches for photo in batch.column(0).flatten()[0].to_pylist())
        store = tempfile.TemporaryFile()  # noqa: SIM115
        with zipfile.ZipFile(store, "w") as archive:
            for photo_name, photo in zip(_photo_names(paths), photos, strict=True):
                archive.writestr(photo_name, photo if isinstance(photo, bytes) else b"")
    archive = zipfile.ZipFile(store)
    archive.filename = str(path)
    weakref.finalize(archive, store.close)
    return archive
