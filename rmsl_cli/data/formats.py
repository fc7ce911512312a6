"""Every format that is read, and every importer. A new one is a module and an entry here.

Entries name their functions, so that a command loads only the libraries that its files need.
"""

import re
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rmsl_cli.data.table import Table, TableOptions

if TYPE_CHECKING:
    from rmsl_cli.data.tags import Tags


@dataclass(frozen=True)
class Format:
    """A kind of file.

    A format with a `signature` is known by its content. Its reader takes the bytes, the file's
    name and the `TableOptions`, and gives a `Table` or `Tags`. The others are known by their
    suffix. Their readers take a `SourceFile` and the `Sources`, and give a list of `Variable`.
    """

    reader: str
    suffixes: tuple[str, ...]
    signature: bytes | None = None
    in_folders: bool = True
    """Whether it is read from a folder. Files that are often no part of the data must be named."""


@dataclass(frozen=True)
class Importer:
    """A kind of `rmsl-data import`. Its function takes the `Sources` and gives an `Imported`."""

    function: str
    about: str
    read_options: tuple[str, ...] = ()
    """The fields of the `ReadOptions` that the function takes next, if it takes any."""
    keywords: tuple[str, ...] = ()
    """The function's own keyword arguments. Each of both kinds is an option of the command."""
    with_photos: bool = False
    reads_text: bool = True


_PADDING = rb"[\s\0\xef\xbb\xbf\xfe\xff]*"
_LABEL_OPTIONS = ("classes", "labels", "label_count", "labels_first", "by_position")

FORMATS = (
    Format("readers.workbook:read_workbook", (".xlsx",), rb"(?s)PK.*?xl/workbook", False),
    Format("readers.parquet:read_parquet", (".parquet",), rb"PAR1", False),
    Format(
        "readers.coco:read_coco", (".json",), rb'%s(\{%s"|\[%s[{"[])' % ((_PADDING,) * 3), False
    ),
    # Last of those with a signature, since it fits any bytes.
    Format(
        "readers.delimited:read_delimited", (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), b""
    ),
    Format("importers.matlab:read_matlab", (".mat",)),
    Format("importers.binary:read_numpy", (".npy", ".npz")),
    Format("importers.binary:read_hdf5", (".h5", ".hdf5", ".hdf", ".he5")),
    Format("importers.binary:read_safetensors", (".safetensors",), in_folders=False),
    Format(
        "importers.binary:read_vectors",
        (".hvecs", ".hvecs32", ".fvec", ".fvecs", ".dvec", ".dvecs"),
    ),
)

IMPORTERS = {
    "arrays": Importer(
        "importers.array_files:import_arrays",
        "features and labels: MATLAB, NumPy, HDF5, CSV, Excel, Parquet, LIBSVM and others",
        (*_LABEL_OPTIONS, "views", "part", "samples", "unknown_label", "decimal", "class_vectors"),
        keywords=("tags",),
    ),
    "arff": Importer(
        "importers.arff:import_arff", "multi-label ARFF files of Mulan or MEKA", _LABEL_OPTIONS
    ),
    "inria": Importer(
        "importers.inria:import_inria",
        "INRIA's features for Corel5k, IAPR TC-12 or ESP Game",
        ("classes", "views", "part"),
    ),
    "nuswide": Importer(
        "importers.nuswide:import_nuswide",
        "NUS-WIDE's lists, labels, published features and photos",
        with_photos=True,
    ),
    "mirflickr": Importer(
        "importers.mirflickr:import_mirflickr",
        "MIRFLICKR-25000's photos and annotations",
        keywords=("first",),
        with_photos=True,
    ),
    "iaprtc12": Importer(
        "importers.iaprtc12:import_iaprtc12",
        "IAPR TC-12's photos with the region labels of SAIAPR TC-12",
        keywords=("top_classes",),
        with_photos=True,
    ),
    "fashion": Importer(
        "importers.fashion:import_fashion", "Fashion-MNIST's four idx files", reads_text=False
    ),
}


def load(function: str) -> Any:
    """The function that an entry names."""
    return resolve_name(f"rmsl_cli.data.{function}")


def format_of(data: bytes) -> Format:
    """The format of a table or a tags file, whatever the file is called."""
    by_content = (each for each in FORMATS if each.signature is not None)
    return next(each for each in by_content if re.match(each.signature or b"", data))


def read_table_file(data: bytes, source: str, options: TableOptions) -> "Table | Tags":
    """The table in a file, or the tags if its format is made for tags."""
    return load(format_of(data).reader)(data, source, options)
