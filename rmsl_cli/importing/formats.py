"""Every format, layout and importer that is read. A new one is a module and an entry here.

An entry names its function as "module:function". The module is imported
when it is needed, so a command loads only the libraries for its own files.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rmsl_cli.importing.tables.table import TableOptions, TypedTable

if TYPE_CHECKING:
    from rmsl_cli.importing.photo_files import Location
    from rmsl_cli.importing.stored_file import SourceFile
    from rmsl_cli.importing.tags.tags import Tags


def load(function: str) -> Any:
    """The function that an entry names."""
    return resolve_name(function)


@dataclass(frozen=True)
class TableFormat:
    """A kind of file that holds a table or tags. It is known by its content.

    Attributes
    ----------
    reader : str
        `reader(data: bytes, source: str, options: TableOptions)` gives a `TypedTable` or `Tags`.
    suffixes : tuple of str
        How such files are usually named.
    signature : bytes
        A regular expression that matches at the start of such a file.
    in_folders : bool
        Whether `import arrays` reads the files with these suffixes that it finds in a folder.
        Otherwise the user must name each, which suits files that are often no part of the data.
    """

    reader: str
    suffixes: tuple[str, ...]
    signature: bytes
    in_folders: bool = False


# Blanks, a byte-order mark, and the zero bytes of UTF-16.
_PADDING = rb"[\s\0\xef\xbb\xbf\xfe\xff]*"
# JSON allows no comment or code fence, but its reader is the one to say so.
_JSON_START = rb"((//|```).*)?" + _PADDING + rb"(\{" + _PADDING + rb'"|\[' + _PADDING + rb'[{"[])'
_XML_START = _PADDING + rb"<\0*(\?\0*x\0*m\0*l|a\0*n\0*n\0*o\0*t)"

# The first whose signature matches is taken.
TABLE_FORMATS = [
    TableFormat(
        "rmsl_cli.importing.tables.workbook:read_workbook", (".xlsx",), rb"(?s)PK.*?xl/workbook"
    ),
    TableFormat("rmsl_cli.importing.tables.parquet:read_parquet", (".parquet",), rb"PAR1"),
    TableFormat("rmsl_cli.importing.tags.readers.coco:read_coco", (".json",), _JSON_START),
    TableFormat("rmsl_cli.importing.tags.readers.cvat:read_cvat", (".xml",), _XML_START),
]
# Any other file is read as this.
DELIMITED_TEXT = TableFormat(
    "rmsl_cli.importing.tables.delimited:read_delimited",
    (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"),
    signature=b"",
    in_folders=True,
)


def table_format_of(data: bytes) -> TableFormat:
    """The format of a table or a tags file, whatever the file is called."""
    for table_format in TABLE_FORMATS:
        if re.match(table_format.signature, data):
            return table_format
    return DELIMITED_TEXT


def read_table_file(data: bytes, source: str, options: TableOptions) -> "TypedTable | Tags":
    """The table in a file, or the tags if its format is made for tags."""
    return load(table_format_of(data).reader)(data, source, options)


@dataclass(frozen=True)
class ArrayFormat:
    """A kind of file that holds arrays, for `import arrays`. It is known by its suffix.

    Attributes
    ----------
    reader : str
        `reader(file: SourceFile, sources: Sources)` gives a list of `Variable`.
    suffixes : tuple of str
        How such files are named.
    in_folders : bool
        As for `TableFormat`.
    recognizer : str or None
        `recognizer(file: SourceFile)` says whether a file is of this format, whatever its suffix.
    reads_all_at_once : bool
        Whether the reader takes the list of all such files instead, as `reader(files)`.
    """

    reader: str
    suffixes: tuple[str, ...]
    in_folders: bool = True
    recognizer: str | None = None
    reads_all_at_once: bool = False


LIBSVM = ArrayFormat(
    "rmsl_cli.importing.arrays.readers.libsvm:read_libsvm",
    (".libsvm", ".svm", ".svmlight"),
    recognizer="rmsl_cli.importing.arrays.readers.libsvm:is_libsvm",
    reads_all_at_once=True,
)
ARRAY_FORMATS = [
    ArrayFormat("rmsl_cli.importing.arrays.readers.matlab:read_matlab", (".mat",)),
    ArrayFormat("rmsl_cli.importing.arrays.readers.binary:read_numpy", (".npy", ".npz")),
    ArrayFormat(
        "rmsl_cli.importing.arrays.readers.binary:read_hdf5", (".h5", ".hdf5", ".hdf", ".he5")
    ),
    ArrayFormat(
        "rmsl_cli.importing.arrays.readers.binary:read_safetensors",
        (".safetensors",),
        in_folders=False,
    ),
    ArrayFormat(
        "rmsl_cli.importing.arrays.readers.binary:read_vectors",
        (".hvecs", ".hvecs32", ".fvec", ".fvecs", ".dvec", ".dvecs"),
    ),
    LIBSVM,
]


def array_format_of(file: "SourceFile") -> ArrayFormat | None:
    """A file's format, or None if it is to be read as a table."""
    for array_format in ARRAY_FORMATS:
        if array_format.recognizer and load(array_format.recognizer)(file):
            return array_format
    for array_format in ARRAY_FORMATS:
        if file.suffix in array_format.suffixes:
            return array_format
    return None


@dataclass(frozen=True)
class FolderFormat:
    """A kind of folder that --tags may name.

    Attributes
    ----------
    reader : str
        `reader(folder: Path, options: TableOptions, blank_unlabeled: bool)` gives `Tags`.
    recognizer : str or None
        `recognizer(folder: Path)` is true for such a folder. Without one, any folder is taken.
    """

    reader: str
    recognizer: str | None = None


# The first that recognises a folder is taken.
FOLDER_FORMATS = [
    FolderFormat(
        "rmsl_cli.importing.tags.readers.shards:read_shards",
        recognizer="rmsl_cli.importing.tags.readers.shards:shards_in",
    ),
    FolderFormat(
        "rmsl_cli.importing.tags.readers.voc:read_class_lists",
        recognizer="rmsl_cli.importing.tags.readers.voc:class_lists_in",
    ),
    FolderFormat("rmsl_cli.importing.tags.readers.label_files:read_label_files"),
]


def read_tags_folder(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> "Tags":
    """The tags in a folder of any of these kinds."""
    folder_format = next(
        each for each in FOLDER_FORMATS if each.recognizer is None or load(each.recognizer)(folder)
    )
    return load(folder_format.reader)(folder, options, blank_unlabeled)


@dataclass(frozen=True)
class PhotoLayout:
    """A way in which photos carry their own tags: a value of --tags-from.

    Attributes
    ----------
    reader : str
        `reader(photos: Mapping[str, Location], source: str)` gives `Tags`.
    about : str
        Where the tags are, for the option's help.
    has_suggestions : bool
        Whether rmsl-tag writes its suggestions there. The reader then takes `for_tagging`.
    """

    reader: str
    about: str
    has_suggestions: bool = False


PHOTO_LAYOUTS = {
    "folders": PhotoLayout(
        "rmsl_cli.importing.tags.readers.folders:read_folders", "the names of the photos' folders"
    ),
    "folders-without-split": PhotoLayout(
        "rmsl_cli.importing.tags.readers.folders:read_folders_without_split",
        "those names with train and test as tags too",
    ),
    "keywords": PhotoLayout(
        "rmsl_cli.importing.tags.readers.photo_keywords:read_keywords",
        "the keywords in the photos and their sidecars",
        has_suggestions=True,
    ),
}


def read_photo_layout(
    name: str, photos: "Mapping[str, Location]", source: str, for_tagging: bool = False
) -> "Tags":
    """The tags that some photos carry in the layout of this name."""
    layout = PHOTO_LAYOUTS[name]
    if layout.has_suggestions:
        return load(layout.reader)(photos, source, for_tagging=for_tagging)
    return load(layout.reader)(photos, source)


@dataclass(frozen=True)
class OwnOption:
    """An option that only one importer has. Its function gets it as a keyword, if it is given.

    A `type` of int means a whole number above 0. With `choices`, no other value is allowed.
    """

    keyword: str
    metavar: str
    help: str
    type: type = str
    choices: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Importer:
    """A kind of `rmsl-data import`.

    Attributes
    ----------
    function : str
        `function(sources: Sources)` gives an `Imported`, whose docstring has an example.
    about : str
        What it imports, for the command's help.
    own_options : tuple of OwnOption
        The function's further keyword arguments.
    read_options : tuple of str
        The fields of `ReadOptions` that are options of the command. With any, the function also
        takes `options`.
    takes_tags : bool
        Whether the command has --tags and the options for tables, and the function takes `tags`.
    with_photos : bool
        Whether its source may hold photos, from which the command can make views.
    reads_text : bool
        Whether the command has --encoding.
    for_downloads : bool
        Whether `rmsl-data get` may use it: it needs no option, and gives an official split.
    """

    function: str
    about: str
    own_options: tuple[OwnOption, ...] = ()
    read_options: tuple[str, ...] = ()
    takes_tags: bool = False
    with_photos: bool = False
    reads_text: bool = True
    for_downloads: bool = False


_LABEL_OPTIONS = (
    "classes",
    "labels",
    "label_count",
    "labels_first",
    "by_position",
    "allow_labels_in_views",
)
_ARRAY_OPTIONS = ("views", "part", "samples", "unknown_label", "decimal", "class_vectors")
_TEST_ON = OwnOption(
    "test_on",
    "PART",
    "test, after training on trainval; or val, after training on train (default: test)",
    choices=("test", "val"),
)
_DIFFICULT = OwnOption(
    "difficult",
    "LABEL",
    "what a label is if it rests only on objects marked as difficult: unknown, positive or "
    "negative (default: unknown)",
    choices=("unknown", "positive", "negative"),
)
_EMPTY_PHOTOS = OwnOption(
    "empty_photos",
    "ACTION",
    "drop or keep the photos that show no object (default: drop)",
    choices=("drop", "keep"),
)

IMPORTERS = {
    "arrays": Importer(
        "rmsl_cli.importing.arrays.assembly:import_arrays",
        "features and labels: MATLAB, NumPy, HDF5, CSV, Excel, Parquet, LIBSVM and others",
        read_options=_LABEL_OPTIONS + _ARRAY_OPTIONS,
        takes_tags=True,
    ),
    "arff": Importer(
        "rmsl_cli.importing.arrays.readers.arff:import_arff",
        "multi-label ARFF files of Mulan or MEKA",
        read_options=_LABEL_OPTIONS,
    ),
    "inria": Importer(
        "rmsl_cli.importing.benchmarks.inria:import_inria",
        "INRIA's features for Corel5k, IAPR TC-12 or ESP Game",
        read_options=("classes", "views", "part", "allow_labels_in_views"),
        for_downloads=True,
    ),
    "nuswide": Importer(
        "rmsl_cli.importing.benchmarks.nuswide:import_nuswide",
        "NUS-WIDE's lists, labels, published features and photos",
        with_photos=True,
        for_downloads=True,
    ),
    "mirflickr": Importer(
        "rmsl_cli.importing.benchmarks.mirflickr:import_mirflickr",
        "MIRFLICKR-25000's photos and annotations",
        own_options=(OwnOption("first", "N", "import only the photos im1 to imN", int),),
        with_photos=True,
        for_downloads=True,
    ),
    "iaprtc12": Importer(
        "rmsl_cli.importing.benchmarks.iaprtc12:import_iaprtc12",
        "IAPR TC-12's photos with the region labels of SAIAPR TC-12",
        own_options=(
            OwnOption("top_classes", "N", "keep the N most frequent labels (default: 40)", int),
        ),
        with_photos=True,
        for_downloads=True,
    ),
    "voc2007": Importer(
        "rmsl_cli.importing.benchmarks.voc:import_voc2007",
        "PASCAL VOC 2007's photos and lists",
        own_options=(_TEST_ON, _DIFFICULT),
        with_photos=True,
        for_downloads=True,
    ),
    "voc2012": Importer(
        "rmsl_cli.importing.benchmarks.voc:import_voc2012",
        "PASCAL VOC 2012's photos and lists",
        own_options=(_DIFFICULT,),
        with_photos=True,
        for_downloads=True,
    ),
    "coco2014": Importer(
        "rmsl_cli.importing.benchmarks.coco:import_coco2014",
        "COCO 2014's photos and instances",
        own_options=(_EMPTY_PHOTOS,),
        with_photos=True,
        for_downloads=True,
    ),
    "coco2017": Importer(
        "rmsl_cli.importing.benchmarks.coco:import_coco2017",
        "COCO 2017's photos and instances",
        own_options=(_EMPTY_PHOTOS,),
        with_photos=True,
        for_downloads=True,
    ),
    "fashion": Importer(
        "rmsl_cli.importing.benchmarks.fashion:import_fashion",
        "Fashion-MNIST's four idx files",
        reads_text=False,
        for_downloads=True,
    ),
}
