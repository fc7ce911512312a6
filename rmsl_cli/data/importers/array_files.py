"""Any researcher's arrays: MATLAB, NumPy, HDF5, tables, LIBSVM and others, alone or mixed."""

import re
from dataclasses import replace
from pathlib import Path

from rmsl_cli.data.formats import FORMATS, load
from rmsl_cli.data.importers import libsvm
from rmsl_cli.data.importers.assembly import assemble
from rmsl_cli.data.importers.embeddings import with_split_marked
from rmsl_cli.data.importers.imported import Imported
from rmsl_cli.data.importers.source_files import SourceFile, Sources
from rmsl_cli.data.importers.table_variables import read_text, tag_variables
from rmsl_cli.data.importers.variables import ReadOptions, Variable
from rmsl_cli.data.tags import Tags
from rmsl_cli.data.text import listing
from rmsl_cli.errors import InputError

_PROSE = re.compile(r"readme|licen[cs]e|copying|citation|notes?\b|requirements", re.IGNORECASE)
_ELSEWHERE = {
    ".arff": "Use rmsl-data import arff.",
    **dict.fromkeys((".xls", ".ods", ".feather", ".arrow"), "Save it as CSV or .xlsx."),
    **dict.fromkeys((".pkl", ".pickle", ".pt", ".pth"), "Pickles can run code; save it as .npz."),
}
_PHOTO_LAYOUTS = (
    "For photos in a folder for each class, or with keywords, see --tags-from; for a folder of "
    "YOLO or VOC files, --tags."
)


def read_variables(file: SourceFile, sources: Sources, options: ReadOptions) -> list[Variable]:
    """The variables of a file of any format that `import arrays` reads."""
    for each in FORMATS:
        if each.signature is None and file.suffix in each.suffixes:
            return load(each.reader)(file, sources)
    if file.suffix in _ELSEWHERE:
        raise InputError(f"{file} is not read as arrays. {_ELSEWHERE[file.suffix]}")
    return read_text(file, options)


def import_arrays(sources: Sources, options: ReadOptions, tags: Tags | None = None) -> Imported:
    """Every file named, and every array file in the folders and archives named.

    `tags` that were read elsewhere are the labels, whatever else the files hold.
    """
    files, passed = _array_files(sources, options)
    if not files and tags is None:
        suffixes = [suffix for each in FORMATS if each.in_folders for suffix in each.suffixes]
        singly = [suffix for each in FORMATS if not each.in_folders for suffix in each.suffixes]
        raise InputError(
            f"{sources} holds no array file, only {listing(passed) or 'nothing'}. Array files end "
            f"in {', '.join(suffixes)}; name {', '.join(singly)} files singly. {_PHOTO_LAYOUTS}"
        )
    sparse = dict.fromkeys(filter(libsvm.is_libsvm, files))
    others = (file for file in files if file not in sparse)
    variables = [found for file in others for found in read_variables(file, sources, options)]
    variables += libsvm.read_libsvm(list(sparse))
    readings = list(dict.fromkeys(each.reading for each in variables if each.reading))
    try:
        variables = with_split_marked(variables, options)
        options.table.check_applied(sources)
        if tags is not None:
            variables += tag_variables(SourceFile("tags", tags.source, tags.source), tags)
            options = replace(options, labels=tags.source)
        imported = assemble(variables, options, str(sources))
    except InputError as error:
        raise InputError("\n".join([str(error), *readings])) from error
    imported.notes[:0] = readings
    if passed:
        imported.notes.append(f"not read: {listing(passed, 5)}")
    return imported


def _array_files(sources: Sources, options: ReadOptions) -> tuple[list[SourceFile], list[str]]:
    """The files to read, and the names of the others."""
    suffixes = libsvm.SUFFIXES.union(*(each.suffixes for each in FORMATS if each.in_folders))
    named = set(map(str, sources.paths))
    class_list = options.classes and Path(options.classes[:255]).resolve()
    files, passed = [], []
    for file in sources.files:
        readable = file.suffix in suffixes and not _PROSE.match(file.basename)
        if not (readable or file.origin in named):
            passed.append(file.name)
        elif Path(file.origin).resolve() != class_list:
            files.append(file)
    return files, passed
