"""Parquet files, with the photos and the class names that Hugging Face's datasets keep in them."""

import json
import tempfile
import weakref
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.matching import PHOTO_SUFFIX
from rmsl_cli.data.table import Kind, Row, Table, TableOptions, sampled_columns
from rmsl_cli.data.text import tidy
from rmsl_cli.errors import InputError
from rmsl_cli.extras import require
from rmsl_cli.limits import check_disk, check_memory

_CELLS_AT_ONCE, _PHOTOS_AT_ONCE = 100_000, 64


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


def read_parquet(data: bytes, source: str, options: TableOptions) -> Table:
    """The table. A column of embedded photos gives their names, and a class number its name."""
    with _opened(data, source) as file:
        photos = _photo_columns(file)
        leaves = [file.schema.column(place).path for place in range(len(file.schema))]
        skipped = {f"{name}.bytes" for name in photos}
        _check_size(file, set(leaves) - skipped, source)
        wanted = [f"{name}.path" if name in photos else name for name in file.schema_arrow.names]
        content = file.read(wanted if photos else None, use_threads=False)
        content.validate(full=True)
        top_level = set(content.column_names)
        content = content.flatten()
        names = content.column_names
        declared = [_declared_classes(file, name) for name in names]
        ignored = {name.lower() for name in options.ignore_columns}
        vectors = {
            place: _vectors(content.column(place), f"{source}: the column {name}")
            for place, name in enumerate(names)
            if name in top_level - ignored and _kind(content.column(place).type) == "vectors"
        }
        embedded = {
            names.index(f"{name}.path"): _photo_names(content.column(f"{name}.path").to_pylist())
            for name in photos
        }
    if not content.num_rows or not names:
        raise InputError(f"{source} has no rows. Save it again, or leave it out.")
    kinds = [_kind(column.type) for column in content.columns]
    for place, kind in enumerate(kinds):
        if kind == "vectors" and place not in vectors:
            kinds[place] = "other"
        elif declared[place] or (kind == "vectors" and np.isin(vectors[place][:100], (0, 1)).all()):
            # Vectors of 0 and 1 may be labels, with a value for each class.
            kinds[place] = "lists"

    def cells_of(place: int, start: int, count: int) -> list[Any]:
        if place in embedded:
            return embedded[place][start : start + count]
        if kinds[place] in ("vectors", "other"):
            return [""] * min(count, content.num_rows - start)
        where = f"{source}: the column {names[place]}"
        try:
            values = content.column(place).slice(start, count).to_pylist()
        except (ValueError, OverflowError, LookupError) as error:
            raise InputError(f"{where} cannot be read ({error}). Save it again.") from error
        if classes := declared[place]:
            return [_class_cell(value, classes, where) for value in values]
        return list(map(_cell, values))

    def rows() -> Iterator[Row]:
        count = max(_CELLS_AT_ONCE // len(names), 1)
        for start in range(0, content.num_rows, count):
            columns = [cells_of(place, start, count) for place in range(len(names))]
            yield from enumerate(map(list, zip(*columns, strict=True)), start + 1)

    headings = [
        name.removesuffix(".path") if place in embedded else name.replace("__index_level_0__", "")
        for place, name in enumerate(names)
    ]
    columns = sampled_columns(list(map(tidy, headings)), rows())
    for place, column in enumerate(columns):
        column.cells = Counter({str(cell): count for cell, count in column.cells.items()})
        column.stated_kind = kinds[place]
        column.classes, column.vectors = declared[place], vectors.get(place)
    return Table(source, columns, True, rows)


def _check_size(file: Any, leaves: set[str], source: str) -> None:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    parts = [group.column(place) for group in groups for place in range(group.num_columns)]
    read = (part for part in parts if part.path_in_schema in leaves)
    check_memory(sum(40 * p.num_values + 2 * p.total_uncompressed_size for p in read), source)


def _kind(arrow_type: Any) -> Kind | None:
    """None for single values, whose kind shows as it does in text."""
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
        chosen = [name for name in columns if name.lower() == (column or "").lower()] or columns
        if not chosen:
            raise InputError(f"{path} has no column of embedded photos. Give their folder instead.")
        name = chosen[0]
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
