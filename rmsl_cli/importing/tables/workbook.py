"""A sheet of an Excel workbook, as it looks: with the results of formulas, and merged cells."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.importing.tables.table import Row, TableOptions, TypedTable
from rmsl_cli.importing.tables.table_finder import TextRows
from rmsl_cli.utils.extras import require
from rmsl_cli.utils.limits import check_memory
from rmsl_cli.utils.text import is_comment, listing, tidy

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["'](\w+:\w+)""")
# A sheet's rows are kept as one text each, which takes far less memory than a text for each cell.
# XML, and so a workbook, cannot hold this character.
BETWEEN_CELLS = "\0"
# openpyxl's codes for the types of cells.
_NUMBER, _FORMULA, _ERROR = "n", "f", "e"


def read_workbook(data: bytes, source: str, options: TableOptions) -> TypedTable:
    """The one sheet that holds anything, or the one that --sheet names."""
    packed = packed_rows(data, source, options)
    return TextRows.find(source, partial(_unpacked_rows, packed), options).table()


def packed_rows(data: bytes, source: str, options: TableOptions) -> list[str]:
    """Every row of that sheet, with BETWEEN_CELLS between its cells."""
    openpyxl = require("openpyxl", "formats")
    try:
        # The library's warnings are about styles and extensions, which say nothing of the values.
        with (
            zipfile.ZipFile(io.BytesIO(data)) as archive,
            warnings.catch_warnings(action="ignore", category=UserWarning),
        ):
            check_memory(4 * sum(member.file_size for member in archive.infolist()), source)
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=False)
            name = _sheet_name(values, source, options)
            rows = _computed_rows(values[name], formulas[name], source)
            packed = [BETWEEN_CELLS.join(cells) for cells in rows]
            # The library's streaming reader does not tell of merged cells.
            with archive.open(values[name]._worksheet_path) as sheet:
                for merged in _merged_ranges(sheet):
                    _fill(packed, openpyxl.worksheet.cell_range.CellRange(merged), source)
    except InputError:
        raise
    # A damaged workbook raises errors of zip, XML and every other kind.
    except Exception as error:
        raise InputError(f"{source} is incomplete or damaged ({error}). Save it again.") from error
    return packed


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
    value_rows = _rows(values, values_only=False)
    formula_rows = _rows(formulas, values_only=False)
    for row, written in zip(value_rows, formula_rows, strict=True):
        for cell, formula in zip(row, written, strict=True):
            # A formula that gave an empty text is stored as a text.
            is_uncomputed = cell.value is None and cell.data_type == _NUMBER
            if cell.data_type == _ERROR or (formula.data_type == _FORMULA and is_uncomputed):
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
    return tidy(str(value)).replace("\r", "").replace(BETWEEN_CELLS, "")


def _merged_ranges(sheet: Any) -> Iterator[str]:
    """Such as B2:B4. The sheet's XML is read in pieces that end between two elements."""
    rest = b""
    while piece := sheet.read(2**20):
        whole, _, rest = (rest + piece).rpartition(b">")
        yield from (merged.decode() for merged in _MERGED.findall(whole))


def _fill(rows: list[str], merged: Any, source: str) -> None:
    """Give every cell of a merged range its value, unless it is a title across the columns."""
    spanned = range(merged.min_row - 1, min(merged.max_row, len(rows)))
    top = rows[spanned.start].split(BETWEEN_CELLS) if spanned else []
    is_title = len(top) - top.count("") < 2
    if is_title or len(top) < merged.min_col:
        return
    value = top[merged.min_col - 1]
    width = merged.max_col - merged.min_col + 1
    check_memory(len(spanned) * (merged.max_col + width * len(value)), source)
    for place in spanned:
        cells = rows[place].split(BETWEEN_CELLS)
        cells += [""] * (merged.max_col - len(cells))
        cells[merged.min_col - 1 : merged.max_col] = [value] * width
        rows[place] = BETWEEN_CELLS.join(cells)


def _unpacked_rows(packed: list[str], comments: list[int]) -> Iterator[Row]:
    for line, row in enumerate(packed, 1):
        if is_comment(row.replace(BETWEEN_CELLS, ",")):
            comments.append(line)
        elif row.strip(BETWEEN_CELLS):
            yield line, row.split(BETWEEN_CELLS)
