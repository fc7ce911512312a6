"""Any researcher's arrays: MATLAB, NumPy, HDF5, tables, LIBSVM and others, alone or mixed."""

import os
import re
from collections import defaultdict
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.guessing.naming import file_stem
from rmsl_cli.importing.arrays.readers.class_lists import is_structured, read_class_list
from rmsl_cli.importing.arrays.readers.table_variables import read_text
from rmsl_cli.importing.arrays.variables import ReadOptions, Variable
from rmsl_cli.importing.formats import (
    ARRAY_FORMATS,
    DELIMITED_TEXT,
    TABLE_FORMATS,
    ArrayFormat,
    TableFormat,
    array_format_of,
    load,
)
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.roles.role_words import role_of
from rmsl_cli.utils.text import listing

_PROSE = re.compile(r"readme|licen[cs]e|copying|citation|notes?\b|requirements", re.IGNORECASE)
# What to do with the files that are not read, by their suffixes.
_ADVICE = {
    (".arff",): "Use rmsl-data import arff.",
    (".xls", ".ods", ".feather", ".arrow"): "Save it as CSV or .xlsx.",
    (".pkl", ".pickle", ".pt", ".pth"): "Pickles can run code; save it as .npz.",
}
_ADVICE_FOR_PHOTOS = (
    "For photos in a folder for each class, or with keywords, see --tags-from; for a folder of "
    "YOLO or VOC files, --tags."
)


def read_files(files: list[SourceFile], sources: Sources, options: ReadOptions) -> list[Variable]:
    """The variables of files in any format that `import arrays` reads."""
    variables = []
    batches: dict[ArrayFormat, list[SourceFile]] = defaultdict(list)
    for file in files:
        array_format = array_format_of(file)
        if array_format is None:
            _check_may_be_table(file)
            if role_of(file_stem(file)) == "classes" and is_structured(file):
                variables.append(Variable(file, texts=read_class_list(file)))
            else:
                variables += read_text(file, options)
        elif array_format.reads_all_at_once:
            batches[array_format].append(file)
        else:
            variables += load(array_format.reader)(file, sources)
    for array_format, batch in batches.items():
        variables += load(array_format.reader)(batch)
    return variables


def is_text_file(path: Path) -> bool:
    """Whether a list of names is in a file of text, and not among arrays."""
    return not any(path.suffix.lower() in each.suffixes for each in ARRAY_FORMATS)


def _check_may_be_table(file: SourceFile) -> None:
    for suffixes, advice in _ADVICE.items():
        if file.suffix in suffixes:
            raise InputError(f"{file} is not read as arrays. {advice}")


def _suffixes(in_folders: bool) -> list[str]:
    """The suffixes of the files that are read from a folder, or of those that must be named."""
    formats: list[TableFormat | ArrayFormat] = [DELIMITED_TEXT, *TABLE_FORMATS, *ARRAY_FORMATS]
    return [suffix for each in formats if each.in_folders == in_folders for suffix in each.suffixes]


def array_files(
    sources: Sources, options: ReadOptions, may_be_none: bool
) -> tuple[list[SourceFile], list[str]]:
    """The files to read, and the names of the others."""
    suffixes = _suffixes(in_folders=True)
    named = set(map(str, sources.paths))
    class_list = None
    if options.classes and os.path.isfile(options.classes):
        class_list = Path(options.classes).resolve()
    files, passed = [], []
    for file in sources.files:
        readable = file.suffix in suffixes and not _PROSE.match(file.basename)
        if not (readable or file.origin in named):
            passed.append(file.name)
        elif Path(file.origin).resolve() != class_list:
            files.append(file)
    if class_list is not None and not is_text_file(class_list):
        files.append(SourceFile.at(Path(str(options.classes))))
    if not files and not may_be_none:
        raise InputError(
            f"{sources} holds no array file, only {listing(passed) or 'nothing'}. Array files end "
            f"in {', '.join(suffixes)}; name "
            f"{', '.join(_suffixes(in_folders=False))} files singly. {_ADVICE_FOR_PHOTOS}"
        )
    return files, passed
