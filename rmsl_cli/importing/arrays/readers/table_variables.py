"""A table among a researcher's files, as variables: numbers, a list of names, or tags."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Literal

import numpy as np

from rmsl_cli.data.matching import FILE_SUFFIX
from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.naming import file_stem
from rmsl_cli.importing.arrays.variables import Matrix, ReadOptions, Variable
from rmsl_cli.importing.formats import DELIMITED_TEXT, read_table_file, table_format_of
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.numbers import decimal_mark, looks_numeric, parse_numbers
from rmsl_cli.importing.tables.roles.among_features import MOST_COORDINATES
from rmsl_cli.importing.tables.roles.column_roles import Roles
from rmsl_cli.importing.tables.roles.decide import decide_roles
from rmsl_cli.importing.tables.roles.role_words import (
    NAME_LIST_HEADING,
    TOTALS,
    VariableRole,
    role_of,
)
from rmsl_cli.importing.tables.table import Column, Row, TypedTable
from rmsl_cli.importing.tags.tag_table import read_tag_rows
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.arrays import Array

_ROWS_AT_ONCE = 500
_HINT = " If the line is split in the wrong places, see --separator, --decimal and --header."
_ROLE_OF_TEXT: dict[str, VariableRole] = {"class": "labels", "split": "split", "other": "other"}


def read_text(file: SourceFile, options: ReadOptions) -> list[Variable]:
    """The variables of a text file, a workbook, a Parquet file or COCO's JSON."""
    data = file.read_bytes()
    role = role_of(file_stem(file))
    if role in ("classes", "ids", "view names") and table_format_of(data) is DELIMITED_TEXT:
        return [Variable(file, texts=read_names(file))]
    table = read_table_file(data, str(file), options.table)
    # A large table is not kept both as bytes and as text.
    del data
    if isinstance(table, Tags):
        return tag_variables(file, table)
    if _is_a_list(table) or role in ("classes", "view names"):
        return [Variable(file, texts=_listed_names(file, table))]
    roles = decide_roles(table, options.table, among_arrays=True, named_labels=role == "labels")
    variables = _variables(file, roles, options)
    if table.has_header or len(set(roles.of.values())) > 1:
        variables = [replace(variable, reading=str(roles)) for variable in variables]
    return variables


def _is_a_list(table: TypedTable) -> bool:
    """Whether it is one name on each line, although a name may hold blanks or commas."""
    if table.has_header:
        return False
    if table.separator == " " and all(FILE_SUFFIX.search(row[-1]) for _, row in table.rows()):
        return True
    if any(looks_numeric(cell) for column in table.columns for cell in column.cells):
        return False
    return len(table.columns) == 1 or all(column.kind != "photos" for column in table.columns)


def _listed_names(file: SourceFile, table: TypedTable) -> list[str]:
    rows = [cells for _, cells in table.rows()]
    if len(rows) == 1 and len(table.columns) > 1 and table.separator != " ":
        raise InputError(f"{file} has a header but no rows. Save it again, or leave it out.")
    if table.separator is not None:
        return read_names(file)
    return _names(file, [",".join(map(str, cells)) for cells in rows])


def read_names(file: SourceFile) -> list[str]:
    """One name on each line, with or without a heading."""
    return _names(file, [line for _, line in file.lines()])


def _names(file: SourceFile, lines: list[str]) -> list[str]:
    names = [line.rstrip(",;").strip('"') for line in lines]
    # A dictionary may well begin with the word "class", but only tables have headings.
    is_table = file.suffix in (".csv", ".tsv", ".xlsx")
    if is_table and names and NAME_LIST_HEADING.fullmatch(names[0]):
        return names[1:]
    return names


def tag_variables(file: SourceFile, tags: Tags, name: str = "tags") -> list[Variable]:
    """The labels, and the split and the labelled rows if the tags have them."""
    rows = Variable(file, upright=True, ids=tags.images, lines=tags.lines, reading=tags.reading)
    labels = replace(rows, path=(name,), matrix=Matrix(tags.labels), role="labels")
    variables = [replace(labels, columns=tags.classes, known=tags.known)]
    if tags.split is not None:
        variables.append(replace(rows, path=("split",), matrix=Matrix(tags.split), role="split"))
    if not tags.labeled.all():
        flags = Matrix(tags.labeled)
        variables.append(replace(rows, path=("labeled",), matrix=flags, role="labeled"))
    return variables


def _variables(file: SourceFile, roles: Roles, options: ReadOptions) -> list[Variable]:
    tagged = roles.tag_columns()
    if not tagged:
        return _plain_variables(file, roles, options)
    if not roles.columns("numbers", "label", "vectors", "class", "other"):
        return tag_variables(file, _tags(roles, options))
    # Beside features, each row is an image of its own, so the tags go by the rows' order.
    by_row = Roles(roles.table, {column: roles.of[column] for column in tagged})
    variables = _plain_variables(file, roles, options)
    tags = tag_variables(file, _tags(by_row, options), tagged[0].heading or "tags")
    return variables + [replace(variable, ids=variables[0].ids) for variable in tags]


def _tags(roles: Roles, options: ReadOptions) -> Tags:
    return Tags.from_rows(read_tag_rows(roles, options.table), reading=str(roles))


def _plain_variables(file: SourceFile, roles: Roles, options: ReadOptions) -> list[Variable]:
    """The numbers, the vectors, and each column of text that is something else."""
    table = roles.table
    features = roles.columns("numbers")
    labels = roles.columns("label")
    photo = roles.columns("photo")
    worded = roles.columns("class", "split", "other")
    values, texts, lines = _read(file, table, features + labels, photo + worded, options)
    ids = texts[photo[0]] if photo else None
    if ids and photo[0].kind == "photos" and 0 < len(features) <= MOST_COORDINATES:
        _check_no_repeats(ids, lines, roles)
    rows = Variable(file, upright=table.has_header or bool(texts), ids=ids, lines=lines or None)

    def numbers_in(columns: list[Column], start: int) -> Variable:
        names = [column.heading for column in columns] if table.has_header else None
        return replace(rows, matrix=Matrix(values[:, start : start + len(columns)]), columns=names)

    found = [numbers_in(features, 0)] if features else []
    if labels:
        found.append(replace(numbers_in(labels, len(features)), path=("labels",), role="labels"))
    for column in worded:
        variable = replace(rows, texts=texts[column])
        role = _ROLE_OF_TEXT[roles.of[column]]
        # A file's only column has no name of its own, so the file's name gives its role.
        is_main_content = not features and not labels and len(worded) == 1 and role == "other"
        if not is_main_content:
            variable = replace(variable, path=(str(column),), role=role)
        found.append(variable)
    for column in roles.columns("vectors"):
        found.append(replace(rows, path=(column.heading,), matrix=Matrix(column.vectors)))
    return found or [replace(rows, texts=ids or [])]


def _read(
    file: SourceFile,
    table: TypedTable,
    numeric: list[Column],
    worded: list[Column],
    options: ReadOptions,
) -> tuple[Array, dict[Column, list[str]], list[int]]:
    """Some columns as numbers, others as text, and each row's line."""
    if numeric == table.columns and options.decimal != ",":
        values = table.all_numbers()
        if values is not None:
            return values, {}, []
    cells = (cell for column in numeric for cell in column.cells)
    decimal = options.decimal or decimal_mark(cells, str(file))
    stem = file_stem(file) or "Features"
    of_labels = role_of(stem) == "labels"
    where = str(file) if of_labels else f"{file}: view {stem}"
    gaps: Literal["rows", "cells"] = "cells" if of_labels else "rows"
    places = [column.place for column in numeric]
    texts: dict[Column, list[str]] = {column: [] for column in worded}
    lines: list[int] = []
    # It grows in place, where a list of blocks would be held twice while it is stacked.
    buffer = bytearray()
    rows = _even_rows(table)
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        numbers = [[row[place] for place in places] for _, row in chunk]
        chunk_lines = [line for line, _ in chunk]
        block = parse_numbers(numbers, chunk_lines, where, decimal, len(lines), _HINT, gaps)
        buffer += block.astype(np.float64, copy=False).tobytes()
        lines += chunk_lines
        for column, own in texts.items():
            own += [str(row[column.place]) for _, row in chunk]
    return np.frombuffer(buffer, np.float64).reshape(len(lines), len(places)), texts, lines


def _even_rows(table: TypedTable) -> Iterator[Row]:
    width = len(table.columns)
    for line, cells in table.rows():
        if len(cells) != width:
            # Between blanks, nothing shows which cell is missing.
            if any(cells[width:]) or (table.separator == " " and len(cells) < width):
                raise InputError(
                    f"{table.source}, line {line} has {len(cells)} values, but the other lines "
                    f"have {width}. Correct it.{_HINT}"
                )
            cells += [""] * (width - len(cells))
        if str(cells[0]).lower() in TOTALS:
            raise InputError(f"{table.source}, line {line} is a row of totals. Remove it.")
        yield line, cells


def _check_no_repeats(ids: list[str], lines: list[int], roles: Roles) -> None:
    """A photo with several rows has several boxes or objects, and is still one image."""
    if len(set(ids)) == len(ids):
        return
    first_lines: dict[str, int] = {}
    for name, line in zip(ids, lines, strict=True):
        if first_lines.setdefault(name, line) != line:
            numbers = ",".join(column.name for column in roles.columns("numbers"))
            raise roles.stop(
                f"{roles.table.source}, lines {first_lines[name]} and {line} both name {name}. If "
                f"a row is one box or tag of a photo, give --ignore-columns '{numbers}'. If each "
                "row is an image, ignore the column of photos."
            )
