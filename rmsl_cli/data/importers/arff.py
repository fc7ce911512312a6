"""Multi-label ARFF files, dense or sparse, as Mulan and MEKA write them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.data.importers.assembly import assemble
from rmsl_cli.data.importers.imported import Imported
from rmsl_cli.data.importers.naming import file_name
from rmsl_cli.data.importers.source_files import SourceFile, Sources
from rmsl_cli.data.importers.variables import Matrix, ReadOptions, Variable
from rmsl_cli.data.numbers import parse_numbers
from rmsl_cli.data.readers.safe_xml import parse_xml
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.limits import check_memory

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_CELL = re.compile(rf"((?:{_QUOTED}|[^,])*),")
_WEIGHT = re.compile(r",\s*\{[^{}]*\}$")
_FLAGS = {"0": "0", "1": "1", "false": "0", "true": "1", "no": "0", "yes": "1"}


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
    match = _ATTRIBUTE.fullmatch(line)
    kind = match[2].lower() if match else ""
    if not match or not kind.startswith(("{", "numeric", "real", "integer", "string", "date")):
        raise InputError(f"{where}: '{line[:60]}' is no numeric, nominal or string attribute.")
    values = list(map(_unquote, _cells(match[2].strip("{}")))) if kind.startswith("{") else []
    return _Attribute(_unquote(match[1]), kind.startswith(("numeric", "real", "integer")), values)


def _row(line: str, attributes: list[_Attribute], omitted: list[str], where: str) -> list[str]:
    line = _WEIGHT.sub("", line) if line.endswith("}") else line
    if not line.startswith("{"):
        cells = _cells(line.removesuffix(",")) if "," in line else line.split()
        if len(cells) != len(attributes):
            raise InputError(
                f"{where} has {len(cells)} values for {len(attributes)} attributes. "
                "Correct it, or download the file again if it is cut short."
            )
        return list(map(_unquote, cells))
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


class _Arff:
    """An ARFF file's relation, attributes and rows of text."""

    def __init__(self, file: SourceFile) -> None:
        self.file, self.relation = file, ""
        self.attributes: list[_Attribute] = []
        self.rows: list[list[str]] = []
        self.lines: list[int] = []
        omitted, lines = None, file.lines()
        for number, line in lines:
            if "%" in line and (code := _BEFORE_COMMENT.match(line)):
                line = code[0].strip()
            where = f"{file}, line {number}"
            if line and omitted is not None:
                self.rows.append(_row(line, self.attributes, omitted, where))
                self.lines.append(number)
            elif line.lower().startswith("@relation"):
                self.relation = line
            elif line.lower() == "@data":
                n_rows = sum(at > number and text[0] != "%" for at, text in lines)
                # Sparse rows too are spelt out, as text and then as numbers.
                what = f"{file}, with {n_rows:,} rows of {len(self.attributes):,} attributes,"
                check_memory(32 * n_rows * len(self.attributes), what, "Save it as LIBSVM or .npz")
                omitted = [attribute.omitted for attribute in self.attributes]
            elif line:
                self.attributes.append(_attribute(line, where))
        if not self.rows:
            raise InputError(f"{file} has no rows below an @data line. Download it again.")

    def numbers(
        self, places: list[int], what: str, gaps: Literal["rows", "cells"]
    ) -> tuple[Array, list[str]]:
        """Attributes as columns, with their names; a nominal one gets a column for each value."""
        plain = [p for p in places if self.attributes[p].numeric or self.attributes[p].is_flag]
        worded = any(v not in ("0", "1") for p in plain for v in self.attributes[p].values)
        rows = [[row[place] for place in plain] for row in self.rows]
        if worded:
            rows = [[_FLAGS.get(cell.lower(), cell) for cell in row] for row in rows]
        blocks = [parse_numbers(rows, self.lines, f"{self.file}: {what}", gaps=gaps)]
        names = [self.attributes[place].name for place in plain]
        for place in sorted(set(places) - set(plain)):
            attribute = self.attributes[place]
            check_memory(16 * len(self.rows) * len(attribute.values), f"{self.file}: {what}")
            cells = np.array([row[place] for row in self.rows])[:, None]
            flags = np.where((cells == "?") & (gaps == "cells"), np.nan, cells == attribute.values)
            if len(odd := np.flatnonzero(~flags.any(axis=1))):
                raise InputError(
                    f"{self.file}: {what}, row {odd[0] + 1}, column {place + 1} (line "
                    f"{self.lines[odd[0]]}) is '{self.rows[odd[0]][place]}'. "
                    f"{attribute.name} must be one of {listing(attribute.values)}."
                )
            blocks.append(flags)
            names += [v if len(places) == 1 else f"{attribute.name}={v}" for v in attribute.values]
        return np.hstack(blocks), names


def _dataset_name(file: SourceFile) -> str:
    return re.sub("_?(sparse|dense)", "", file_name(file)[1].lower())


def _label_file(arff: SourceFile, sources: Sources, options: ReadOptions) -> SourceFile | None:
    """The XML file that was named, or that lies beside the ARFF file under its name."""
    if options.labels is not None:
        named = options.labels.lower().endswith(".xml")
        return SourceFile(options.labels, options.labels, options.labels) if named else None
    given = [file for file in sources.files if file.suffix == ".xml"]
    beside = [
        SourceFile(p.name, str(p), str(p)) for p in sorted(Path(arff.path).parent.glob("*.xml"))
    ]
    alike = [file for file in given + beside if _dataset_name(file) == _dataset_name(arff)]
    return next(iter(alike or (given if len(given) == 1 else ())), None)


def _label_places(arff: _Arff, sources: Sources, options: ReadOptions) -> list[int]:
    names = [attribute.name for attribute in arff.attributes]
    count, first = options.label_count, options.labels_first
    if count is None:
        wanted = options.labels.split(",") if options.labels else []
        if xml := _label_file(arff.file, sources, options):
            elements = parse_xml(xml.text(), str(xml)).iter()
            wanted = [e.get("name", "") for e in elements if e.tag.rpartition("}")[2] == "label"]
        for name in wanted:
            if name not in names:
                raise InputError(f"{arff.file}: {unknown_name('attribute', name, names)}"[:500])
        if wanted:
            return [place for place, name in enumerate(names) if name in wanted]
        if meka := re.search(r"-C\s+(-?\d+)", arff.relation):
            count, first = abs(int(meka[1])), int(meka[1]) > 0
    if not count or count >= len(names):
        raise InputError(
            f"{arff.file}: which of its {len(names)} attributes are labels? Give Mulan's XML file, "
            "or --label-count N (the last N; with --labels-first, the first), or --labels NAME."
        )
    return list(range(count) if first else range(len(names) - count, len(names)))


def _variables(file: SourceFile, sources: Sources, options: ReadOptions) -> list[Variable]:
    arff = _Arff(file)
    labels = _label_places(arff, sources, options)
    others = sorted(set(range(len(arff.attributes))) - set(labels))
    texts = [p for p in others if not (arff.attributes[p].numeric or arff.attributes[p].values)]
    features, names = arff.numbers([p for p in others if p not in texts], "view Features", "rows")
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
        f
        for f in sources.files
        if f.suffix == ".arff" or (f.origin in named and f.suffix == ".txt")
    ]
    if len({_dataset_name(file) for file in files}) != 1:
        held = f"several datasets: {listing(files)}" if files else "no .arff file"
        raise InputError(f"{sources} holds {held}. Name the ARFF files of one dataset.")
    by_part = {file_name(file)[0]: file for file in reversed(files)}
    if {"train", "test"} <= set(by_part):
        by_part.pop(None, None)
    elif None in by_part:
        by_part = {None: by_part[None]}
    variables = [found for file in by_part.values() for found in _variables(file, sources, options)]
    imported = assemble(variables, replace(options, labels=None), str(sources))
    if copies := [file for file in files if file not in by_part.values()]:
        imported.notes.append(f"not read, as they repeat the same images: {listing(copies)}")
    return imported
