"""Multi-label ARFF files, dense or sparse, as Mulan and MEKA write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.importing.arrays.assembly import assemble
from rmsl_cli.importing.arrays.guessing.naming import file_part, file_stem
from rmsl_cli.importing.arrays.variables import Matrix, ReadOptions, Variable
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.numbers import parse_numbers
from rmsl_cli.importing.tags.readers.safe_xml import parse_xml
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.limits import check_memory
from rmsl_cli.utils.text import listing

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_CELL = re.compile(rf"((?:{_QUOTED}|[^,])*),")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")
_FLAGS = {"0": "0", "1": "1", "false": "0", "true": "1", "no": "0", "yes": "1"}
_BYTES_PER_CELL = 32


@dataclass(frozen=True)
class _Attribute:
    name: str
    numeric: bool
    values: list[str]
    """A nominal attribute's values."""

    @property
    def is_flag(self) -> bool:
        return bool(self.values) and all(value.lower() in _FLAGS for value in self.values)

    @property
    def is_text(self) -> bool:
        return not (self.numeric or self.values)

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return self.values[0] if self.values else "0"


def _unquote(text: str) -> str:
    text = text.strip()
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if quoted else text


def _cells(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return _CELL.findall(line + ",")
    return line.split(",")


def _attribute(line: str, where: str) -> _Attribute:
    if match := _ATTRIBUTE.fullmatch(line):
        name, kind = _unquote(match[1]), match[2]
        if kind.startswith("{"):
            values = list(map(_unquote, _cells(kind.strip("{}"))))
            return _Attribute(name, numeric=False, values=values)
        if kind.lower().startswith(("numeric", "real", "integer")):
            return _Attribute(name, numeric=True, values=[])
        if kind.lower().startswith(("string", "date")):
            return _Attribute(name, numeric=False, values=[])
    raise InputError(f"{where}: '{line[:60]}' is no numeric, nominal or string attribute.")


def _row(line: str, omitted: list[str], where: str) -> list[str]:
    """A row's cells. `omitted` has what a sparse row means by leaving out each attribute."""
    if line.endswith("}"):
        line = _WEIGHT.sub("", line)
    if line.startswith("{"):
        return _sparse_row(line, omitted, where)
    cells = _cells(line.removesuffix(",")) if "," in line else line.split()
    if len(cells) != len(omitted):
        raise InputError(
            f"{where} has {len(cells)} values for {len(omitted)} attributes. "
            "Correct it, or download the file again if it is cut short."
        )
    return list(map(_unquote, cells))


def _sparse_row(line: str, omitted: list[str], where: str) -> list[str]:
    cells = omitted.copy()
    for pair in filter(str.strip, _cells(line[1:].removesuffix("}"))):
        index, *value = pair.split(maxsplit=1)
        if not (line.endswith("}") and value and index.isdecimal() and int(index) < len(cells)):
            raise InputError(
                f"{where}: '{pair.strip()}' is no 'index value' pair with an index from 0 to "
                f"{len(cells) - 1}, or the closing brace is missing. Correct the line."
            )
        cells[int(index)] = _unquote(value[0])
    return cells


def _lines_without_comments(file: SourceFile) -> Iterator[tuple[int, str]]:
    for number, line in file.lines():
        if "%" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0].strip()
        if line:
            yield number, line


class _Arff:
    """An ARFF file's relation, attributes and rows of text."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.relation = ""
        self.attributes: list[_Attribute] = []
        lines = _lines_without_comments(file)
        for number, line in lines:
            if line.lower() == "@data":
                break
            if line.lower().startswith("@relation"):
                self.relation = line
            else:
                self.attributes.append(_attribute(line, f"{file}, line {number}"))
        data = list(lines)
        if not data:
            raise InputError(f"{file} has no rows below an @data line. Download it again.")

        # Sparse rows too are spelt out, as text and then as numbers.
        n_cells = len(data) * len(self.attributes)
        what = f"{file}, with {len(data):,} rows of {len(self.attributes):,} attributes,"
        check_memory(_BYTES_PER_CELL * n_cells, what, "Save it as LIBSVM or .npz")
        omitted = [attribute.omitted for attribute in self.attributes]
        self.lines = [number for number, _ in data]
        self.rows = [_row(line, omitted, f"{file}, line {number}") for number, line in data]

    def numbers(
        self, places: list[int], what: str, gaps: Literal["rows", "cells"]
    ) -> tuple[Array, list[str]]:
        """Attributes as columns, with their names; a nominal one gets a column for each value."""
        where = f"{self.file}: {what}"
        attributes = {place: self.attributes[place] for place in places}
        plain = [place for place, each in attributes.items() if each.numeric or each.is_flag]
        rows = [[row[place] for place in plain] for row in self.rows]
        flag_values = {value for place in plain for value in attributes[place].values}
        if not flag_values <= {"0", "1"}:
            rows = [[_FLAGS.get(cell.lower(), cell) for cell in row] for row in rows]
        blocks = [parse_numbers(rows, self.lines, where, gaps=gaps)]
        names = [attributes[place].name for place in plain]
        for place in sorted(set(places) - set(plain)):
            blocks.append(self._one_hot(place, where, may_be_unknown=gaps == "cells"))
            prefix = "" if len(places) == 1 else f"{attributes[place].name}="
            names += [prefix + value for value in attributes[place].values]
        return np.hstack(blocks), names

    def _one_hot(self, place: int, where: str, may_be_unknown: bool) -> Array:
        """A column for each value of a nominal attribute. An unknown one gives a row of NaN."""
        attribute = self.attributes[place]
        check_memory(16 * len(self.rows) * len(attribute.values), where)
        cells = np.array([row[place] for row in self.rows])[:, None]
        flags = np.where((cells == "?") & may_be_unknown, np.nan, cells == attribute.values)
        undeclared = np.flatnonzero(~flags.any(axis=1))
        if len(undeclared):
            row = undeclared[0]
            raise InputError(
                f"{where}, row {row + 1}, column {place + 1} (line {self.lines[row]}) is "
                f"'{self.rows[row][place]}'. {attribute.name} must be one of "
                f"{listing(attribute.values)}."
            )
        return flags


def _dataset_name(file: SourceFile) -> str:
    return re.sub("_?(sparse|dense)", "", file_stem(file).lower())


def _label_file(arff: SourceFile, sources: Sources, options: ReadOptions) -> SourceFile | None:
    """The XML file that was named, or that lies beside the ARFF file under its name."""
    if options.labels is not None:
        return SourceFile.at(options.labels) if options.labels.lower().endswith(".xml") else None
    given = [file for file in sources.files if file.suffix == ".xml"]
    beside = [SourceFile.at(path) for path in sorted(Path(arff.path).parent.glob("*.xml"))]
    for file in given + beside:
        if _dataset_name(file) == _dataset_name(arff):
            return file
    return given[0] if len(given) == 1 else None


def _label_names(arff: SourceFile, sources: Sources, options: ReadOptions) -> list[str]:
    """The attributes that Mulan's XML file names, or else --labels."""
    if xml := _label_file(arff, sources, options):
        labels = parse_xml(xml.text(), str(xml)).iterfind(".//{*}label")
        return [label.get("name", "") for label in labels]
    return options.labels.split(",") if options.labels else []


def _label_places(arff: _Arff, sources: Sources, options: ReadOptions) -> list[int]:
    names = [attribute.name for attribute in arff.attributes]
    count, are_first = options.label_count, options.labels_first
    if count is None:
        wanted = _label_names(arff.file, sources, options)
        for name in wanted:
            if name not in names:
                # The message lists the attributes, of which there may be thousands.
                raise InputError(f"{arff.file}: {unknown_name('attribute', name, names)}"[:500])
        if wanted:
            return [place for place, name in enumerate(names) if name in wanted]
        # MEKA writes -C 6 for the first six attributes, and -C -6 for the last six.
        if meka := re.search(r"-C\s+(-?\d+)", arff.relation):
            count = abs(int(meka[1]))
            are_first = int(meka[1]) > 0
    if not count or count >= len(names):
        raise InputError(
            f"{arff.file}: which of its {len(names)} attributes are labels? Give Mulan's XML file, "
            "or --label-count N (the last N; with --labels-first, the first), or --labels NAME."
        )
    return list(range(count) if are_first else range(len(names) - count, len(names)))


def _variables(file: SourceFile, sources: Sources, options: ReadOptions) -> list[Variable]:
    arff = _Arff(file)
    labels = _label_places(arff, sources, options)
    others = sorted(set(range(len(arff.attributes))) - set(labels))
    texts = [place for place in others if arff.attributes[place].is_text]
    measured = [place for place in others if place not in texts]
    features, names = arff.numbers(measured, "view Features", "rows")
    flags, classes = arff.numbers(labels, "labels", "cells")
    # One numeric attribute holds class numbers, and so has no class name to give.
    columns = None if len(labels) == 1 and arff.attributes[labels[0]].numeric else classes
    variables = [
        Variable(file, ("Features",), Matrix(features), role="view", upright=True, columns=names),
        Variable(file, ("labels",), Matrix(flags), role="labels", upright=True, columns=columns),
    ]
    for place in texts:
        column = [row[place] for row in arff.rows]
        is_id = place == texts[0] and len(set(column)) == len(column)
        name = arff.attributes[place].name
        variables.append(Variable(file, (name,), texts=column, role="ids" if is_id else "other"))
    return variables


def import_arff(sources: Sources, options: ReadOptions) -> Imported:
    """One dataset: its train and test files if there are both, and otherwise the whole."""
    named = set(map(str, sources.paths))
    files = [
        file
        for file in sources.files
        if file.suffix == ".arff" or (file.origin in named and file.suffix == ".txt")
    ]
    if len({_dataset_name(file) for file in files}) != 1:
        held = f"several datasets: {listing(files)}" if files else "no .arff file"
        raise InputError(f"{sources} holds {held}. Name the ARFF files of one dataset.")
    by_part = {file_part(file): file for file in reversed(files)}
    if {"train", "test"} <= set(by_part):
        by_part.pop(None, None)
    elif None in by_part:
        by_part = {None: by_part[None]}
    variables = [found for file in by_part.values() for found in _variables(file, sources, options)]
    imported = assemble(variables, replace(options, labels=None), str(sources))
    if copies := [file for file in files if file not in by_part.values()]:
        imported.notes.append(f"not read, as they repeat the same images: {listing(copies)}")
    return imported
