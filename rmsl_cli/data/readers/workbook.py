"""A sheet of an Excel workbook, as it looks: with the results of formulas, and merged cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from rmsl_cli.data.readers.table_finder import Grid
from rmsl_cli.data.table import Row, Table, TableOptions
from rmsl_cli.data.text import is_comment, listing, tidy
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.extras import require
from rmsl_cli.limits import check_memory

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["'](\w+:\w+)""")
# A sheet's rows are kept as one text each, which takes far less memory than a text for each cell.
# XML, and so a workbook, cannot hold this character.
_BETWEEN_CELLS = "\0"


def read_workbook(data: bytes, source: str, options: TableOptions) -> Table:
    """The one sheet that holds anything, or the one that --sheet names."""
    library = require("openpyxl", "formats")
    try:
        # Its warnings are about styles and extensions, which say nothing of the values.
        with (
            zipfile.ZipFile(io.BytesIO(data)) as archive,
            warnings.catch_warnings(action="ignore", category=UserWarning),
        ):
            check_memory(4 * sum(member.file_size for member in archive.infolist()), source)
            values, formulas = (
                library.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
                for computed in (True, False)
            )
            name = _sheet_name(values, source, options)
            rows = _computed_rows(values[name], formulas[name], source)
            packed = [_BETWEEN_CELLS.join(cells) for cells in rows]
            # The library's streaming reader does not tell of merged cells.
            with archive.open(values[name]._worksheet_path) as sheet:
                for merged in _merged_ranges(sheet):
                    _fill(packed, library.worksheet.cell_range.CellRange(merged), source)
    except InputError:
        raise
    # A damaged workbook raises errors of zip, XML and every other kind.
    except Exception as error:
        raise InputError(f"{source} is incomplete or damaged ({error}). Save it again.") from error
    return Grid.find(source, partial(_unpacked_rows, packed), options).table()


def _rows(sheet: Any, values_only: bool = True) -> Iterator[tuple[Any, ...]]:
    # Programs declare sizes that are too small, and too large.
    sheet.reset_dimensions()
    return iter(sheet.iter_rows(values_only=values_only))


def _sheet_name(workbook: Any, source: str, options: TableOptions) -> str:
    if options.sheet is not None:
        if options.sheet not in workbook.sheetnames:
            raise InputError(
                f"{source}: {unknown_name('sheet', options.sheet, workbook.sheetnames)}"
            )
        options.applied.add("--sheet")
        return options.sheet
    filled = [sheet.title for sheet in workbook.worksheets if any(map(any, _rows(sheet)))]
    if len(filled) > 1:
        raise InputError(f"{source} has the sheets {listing(filled)}. Choose one with --sheet.")
    return (filled or workbook.sheetnames)[0]


def _computed_rows(values: Any, formulas: Any, source: str) -> Iterator[list[str]]:
    for row, written in zip(_rows(values, False), _rows(formulas, False), strict=True):
        for cell, formula in zip(row, written, strict=True):
            # A formula that gave an empty text is stored as a text.
            is_uncomputed = cell.value is None and cell.data_type == "n"
            if cell.data_type == "e" or (formula.data_type == "f" and is_uncomputed):
                raise InputError(
                    f"{source}, cell {formula.coordinate} is a formula with no result. "
                    "Correct it in a spreadsheet program, and save the workbook there."
                )
        yield [_shown(cell.value) for cell in row]


def _shown(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
        return value.date().isoformat()
    return tidy(str(value)).replace("\r", "").replace(_BETWEEN_CELLS, "")


def _merged_ranges(sheet: Any) -> Iterator[str]:
    """Such as B2:B4. The sheet's XML is read in pieces that end between two elements."""
    rest = b""
    while piece := sheet.read(2**20):
        whole, _, rest = (rest + piece).rpartition(b">")
        yield from (merged.decode() for merged in _MERGED.findall(whole))


def _fill(rows: list[str], merged: Any, source: str) -> None:
    """Give every cell of a merged range its value, unless it is a title across the columns."""
    spanned = range(merged.min_row - 1, min(merged.max_row, len(rows)))
    top = rows[spanned.start].split(_BETWEEN_CELLS) if spanned else []
    if len(top) < merged.min_col or len(list(filter(None, top))) < 2:
        return
    value, width = top[merged.min_col - 1], merged.max_col - merged.min_col + 1
    check_memory(len(spanned) * (merged.max_col + width * len(value)), source)
    for place in spanned:
        cells = rows[place].split(_BETWEEN_CELLS)
        cells += [""] * (merged.max_col - len(cells))
        cells[merged.min_col - 1 : merged.max_col] = [value] * width
        rows[place] = _BETWEEN_CELLS.join(cells)


def _unpacked_rows(packed: list[str], comments: list[int]) -> Iterator[Row]:
    for line, row in enumerate(packed, 1):
        if is_comment(row.replace(_BETWEEN_CELLS, ",")):
            comments.append(line)
        elif row.strip(_BETWEEN_CELLS):
            yield line, row.split(_BETWEEN_CELLS)
