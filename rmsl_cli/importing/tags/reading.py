"""Reading a tags file.

`read_tags` takes a tags file through these steps:

1. importing/formats.py picks a reader, such as tables/delimited.py, which makes a `TypedTable`.
2. tables/roles/decide.py gives each column its role.
3. tag_table.py collects each row's photo and tags.
4. tag_labels.py makes the matrix of labels.

`Tags.align` then matches the file's rows to the photos.
"""

from dataclasses import replace
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.importing.formats import read_table_file
from rmsl_cli.importing.tables.delimited import text_table
from rmsl_cli.importing.tables.roles.decide import decide_roles
from rmsl_cli.importing.tables.table import TableOptions, TypedTable
from rmsl_cli.importing.tags.tag_table import read_tag_rows
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.text import read_whole


def read_tags(
    path: Path,
    *,
    separator: str | None = None,
    blank_unlabeled: bool = False,
    options: TableOptions | None = None,
) -> Tags:
    """Read a tags file, in any format and layout that `--tags` accepts.

    Parameters
    ----------
    path : Path
        A text table, an Excel workbook, a Parquet file, COCO's JSON or CVAT's XML.
    separator : str or None, default=None
        What lies between the tags in one cell. By default it is ; or | or , if the file uses
        one of them, and otherwise a space.
    blank_unlabeled : bool, default=False
        Whether a photo that is listed without tags is still to be tagged. By default it is taken
        to have none of the tags.
    options : TableOptions or None, default=None
        What the command line's options for tables would say.

    Returns
    -------
    Tags
        A row for each photo that the file names.
    """
    if not path.is_file():
        raise InputError(f"the tags file {path} is {'a folder' if path.is_dir() else 'missing'}.")
    options = options or TableOptions()
    options = replace(options, tag_separator=separator or options.tag_separator)
    with path.open("rb") as stream:
        content = read_table_file(read_whole(stream, path), str(path), options)
    if isinstance(content, TypedTable):
        tags = _tags_in_table(content, options, blank_unlabeled)
    else:
        tags = content.without_blanks() if blank_unlabeled else content
    if not tags.classes:
        raise InputError(f"{path} holds no tags. Give a file in which some photos have them.")
    options.check_applied(path)
    return tags


def parse_tags(
    text: str, source: str, separator: str | None = None, blank_unlabeled: bool = False
) -> Tags:
    """`read_tags` for a file's text. `source` is what messages call the file."""
    options = TableOptions(tag_separator=separator)
    return _tags_in_table(text_table(text, source, options), options, blank_unlabeled)


def _tags_in_table(table: TypedTable, options: TableOptions, blank_unlabeled: bool) -> Tags:
    roles = decide_roles(table, options)
    rows = read_tag_rows(roles, options)
    return Tags.from_rows(rows, blank_unlabeled, reading=str(roles))
