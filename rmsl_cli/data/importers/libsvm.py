"""LIBSVM's text files: a line's class numbers, and then its index:value pairs."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rmsl_cli.data.importers.naming import file_name
from rmsl_cli.data.importers.source_files import SourceFile
from rmsl_cli.data.importers.variables import Matrix, Variable
from rmsl_cli.errors import InputError
from rmsl_cli.limits import check_labels

SUFFIXES = {".libsvm", ".svm", ".svmlight"}
_LINE = re.compile(
    rb"^[-+\d.,]*[ \t]+(qid:\d+ )?\d+:[-+\d.eE]+([ \t]+\d+:|[ \t\r]*$)", re.MULTILINE
)
# The Extreme Classification Repository's first line counts rows, features and classes.
_COUNTS = re.compile(r"\A(\d+) \d+ \d+[ \t]*(?=\n)")


def is_libsvm(file: SourceFile) -> bool:
    """Whether a file has LIBSVM's suffix, or its first lines have the form."""
    if file.suffix in SUFFIXES:
        return True
    with file.open() as stream:
        lines = stream.read(2000).splitlines()[:3]
    return 2 * sum(bool(_LINE.match(line)) for line in lines) > len(lines)


def read_libsvm(files: Sequence[SourceFile]) -> list[Variable]:
    """The parts of one set are read together, since each may lack some columns or classes."""
    parts = defaultdict(list)
    for file in files:
        parts[file_name(file)[1]].append(file)
    return [variable for group in parts.values() for variable in _read_parts(group)]


def _load(texts: Sequence[str]) -> list:
    from sklearn.datasets import load_svmlight_files

    return load_svmlight_files([io.BytesIO(text.encode()) for text in texts], multilabel=True)


def _body(file: SourceFile) -> str:
    text = file.text()
    if counts := _COUNTS.match(text):
        text = text[counts.end() :]
        if (n_rows := sum(bool(line.strip()) for line in text.split("\n"))) != int(counts[1]):
            raise InputError(f"{file} announces {counts[1]} rows and has {n_rows}. Fetch it again.")
    return text


def _first_fault(files: list[SourceFile], texts: list[str]) -> str:
    """The library names no line, so the text is halved until one is left."""
    for file, text in zip(files, texts, strict=True):
        lines, low = text.split("\n"), 0
        while len(lines) > 1 and _fails(lines):
            half = len(lines) // 2
            lines, low = (lines[:half], low) if _fails(lines[:half]) else (lines[half:], low + half)
        if _fails(lines):
            return f"{file}, line {low + 1}"
    return str(files[0])


def _fails(lines: list[str]) -> bool:
    try:
        _load(["\n".join(lines)])
    except (ValueError, OverflowError):
        return True
    return False


def _read_parts(files: list[SourceFile]) -> list[Variable]:
    texts = list(map(_body, files))
    try:
        loaded = _load(texts)
    except (ValueError, OverflowError) as error:
        where = _first_fault(files, texts)
        raise InputError(f"{where} is not in LIBSVM's form ({error}). Correct it.") from error
    numbers = sorted({number for rows in loaded[1::2] for row in rows for number in row})
    if not numbers or any(number % 1 for number in numbers):
        raise InputError(f"{files[0]}: its lines must start with whole class numbers, as in 0,2.")
    column, variables = {number: place for place, number in enumerate(numbers)}, []
    for file, features, rows in zip(files, loaded[::2], loaded[1::2], strict=True):
        check_labels(len(rows), len(numbers), file)
        labels = np.zeros((len(rows), len(numbers)), bool)
        for place, row in enumerate(rows):
            labels[place, [column[number] for number in row]] = True
        variables += [
            Variable(file, ("Features",), Matrix(features), role="view", upright=True),
            Variable(file, ("labels",), Matrix(labels), role="labels", upright=True),
        ]
    names = [str(int(number)) for number in numbers]
    return [*variables, Variable(files[0], ("classes",), texts=names, role="classes")]
