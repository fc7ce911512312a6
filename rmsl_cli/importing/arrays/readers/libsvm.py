"""LIBSVM's text files: a line's class numbers, and then its index:value pairs."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.naming import file_stem
from rmsl_cli.importing.arrays.variables import Matrix, Variable
from rmsl_cli.importing.formats import LIBSVM
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.limits import check_labels

_LINE = re.compile(
    rb"^[-+\d.,]*[ \t]+(qid:\d+ )?\d+:[-+\d.eE]+([ \t]+\d+:|[ \t\r]*$)", re.MULTILINE
)
# The Extreme Classification Repository's first line counts rows, features and classes.
_COUNTS = re.compile(r"\A(\d+) \d+ \d+[ \t]*(?=\n)")


def is_libsvm(file: SourceFile) -> bool:
    """Whether a file has LIBSVM's suffix, or its first lines have the form."""
    if file.suffix in LIBSVM.suffixes:
        return True
    with file.open() as stream:
        lines = stream.read(2000).splitlines()[:3]
    fitting = [line for line in lines if _LINE.match(line)]
    return 2 * len(fitting) > len(lines)


def read_libsvm(files: Sequence[SourceFile]) -> list[Variable]:
    """The parts of one set are read together, since each may lack some columns or classes."""
    parts = defaultdict(list)
    for file in files:
        parts[file_stem(file)].append(file)
    return [variable for group in parts.values() for variable in _read_parts(group)]


def _load(texts: Sequence[str]) -> list:
    """The features and then the labels of each text, in one flat list."""
    from sklearn.datasets import load_svmlight_files

    return load_svmlight_files([io.BytesIO(text.encode()) for text in texts], multilabel=True)


def _body(file: SourceFile) -> str:
    """A file's text without any line of counts."""
    text = file.text()
    if counts := _COUNTS.match(text):
        text = text[counts.end() :]
        announced = counts[1]
        n_rows = sum(1 for line in text.split("\n") if line.strip())
        if n_rows != int(announced):
            raise InputError(f"{file} announces {announced} rows and has {n_rows}. Fetch it again.")
    return text


def _first_fault(files: list[SourceFile], texts: list[str]) -> str:
    """The library names no line, so the text is halved until one is left."""
    for file, text in zip(files, texts, strict=True):
        lines = text.split("\n")
        first_line = 1
        while len(lines) > 1 and _fails(lines):
            half = len(lines) // 2
            if _fails(lines[:half]):
                lines = lines[:half]
            else:
                lines = lines[half:]
                first_line += half
        if _fails(lines):
            return f"{file}, line {first_line}"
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
    all_features, all_labels = loaded[::2], loaded[1::2]
    numbers = sorted({number for rows in all_labels for row in rows for number in row})
    if not numbers or any(number % 1 for number in numbers):
        raise InputError(f"{files[0]}: its lines must start with whole class numbers, as in 0,2.")
    column = {number: place for place, number in enumerate(numbers)}
    variables = []
    for file, features, rows in zip(files, all_features, all_labels, strict=True):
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
