"""What `data.table_file`, `data.workbook` and `data.coco` had in release f73527c."""

import csv
import io
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rmsl_cli._released.text_tables import Table, read_table
from rmsl_cli.arrays import Array
from rmsl_cli.data.readers import parquet, workbook
from rmsl_cli.data.readers.coco import categories_by_photo
from rmsl_cli.data.table import TableOptions
from rmsl_cli.data.tag_table import TagTable
from rmsl_cli.data.text import listing, text_of
from rmsl_cli.errors import warn

SEPARATOR = ","
# No category's name holds it, so none is split.
_NO_SEPARATOR = "\0"


def table_in(data: bytes, source: str, options: TableOptions) -> Table | TagTable:
    """The table in text, a workbook or Parquet; or the tags in COCO's JSON."""
    if is_workbook(data):
        return converted_table(workbook_text(data, source, options), source, options)
    if is_parquet(data):
        text, vectors = read_parquet(data, source)
        if vectors:
            warn(f"{source}: columns not used: {listing(list(vectors))}.")
        return converted_table(text, source, replace(options, header="yes"))
    text = text_of(data, source, options.encoding)
    if is_json(text) or source.lower().endswith(".json"):
        return coco_table(text, source)
    return read_table(text, source, options)


def converted_table(text: str, source: str, options: TableOptions) -> Table:
    """The table in a text that `workbook_text` or `read_parquet` made."""
    return read_table(text, source, replace(options, separator=SEPARATOR))


def is_json(text: str) -> bool:
    """Whether a text starts as JSON does."""
    return "".join(text[:200].split()).startswith(('{"', "[{", '["', "[["))


def coco_table(text: str, source: str) -> TagTable:
    """One row for each of the file's images. A row's number stands in for its line."""
    by_photo = categories_by_photo(text, source, TableOptions())
    return TagTable(
        source,
        layout="lists",
        lines=list(range(1, len(by_photo) + 1)),
        images=list(by_photo),
        split=None,
        cells=[list(dict.fromkeys(categories)) for categories in by_photo.values()],
        classes=[],
        separator=_NO_SEPARATOR,
    )


def is_workbook(data: bytes) -> bool:
    """Whether a file is an .xlsx workbook, whatever it is called."""
    return data.startswith(b"PK") and b"xl/workbook" in data


def is_parquet(data: bytes) -> bool:
    """Whether a file starts as Parquet does."""
    return data.startswith(b"PAR1")


def workbook_text(data: bytes, source: str, options: TableOptions) -> str:
    """As CSV, the one sheet that holds anything, or the one that --sheet names."""
    rows = workbook.packed_rows(data, source, options)
    return _csv_text(row.split(workbook.BETWEEN_CELLS) for row in rows)


def read_parquet(data: bytes, source: str) -> tuple[str, dict[str, Array]]:
    """The plain columns as CSV, and by name each column that holds a vector of real numbers."""
    table = parquet.read_parquet(data, source, TableOptions())
    vectors = {each.heading: each.vectors for each in table.columns if each.vectors is not None}
    if unused := [column for column in table.columns if column.kind == "other"]:
        warn(f"{source}: columns not used: {listing(unused)}.")
    plain = [each for each in table.columns if each.vectors is None and each not in unused]
    header = [column.heading for column in plain]
    rows = [[cells[column.place] for column in plain] for _, cells in table.rows() if plain]
    return _csv_text([header, *rows]), vectors


def _csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=SEPARATOR, lineterminator="\n")
    for row in rows:
        cells = list(map(_csv_cell, row))
        writer.writerow(cells if any(cells) else [])
    return text.getvalue()


def _csv_cell(value: Any) -> str:
    if isinstance(value, tuple):
        return json.dumps(value)
    # With no line break in a cell, a line of the text is a row of the sheet.
    return str(value).replace("\r", "").replace("\n", "\t")
