"""A folder of Parquet files, as Hugging Face keeps a dataset: train-00000-of-00002.parquet..."""

from pathlib import Path

from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.several_files import read_several
from rmsl_cli.importing.tags.tags import Tags


def shards_in(folder: Path) -> dict[str, Path]:
    """The Parquet files at any depth, by their paths without the suffix."""
    paths = {path.relative_to(folder).with_suffix(""): path for path in folder.rglob("*.parquet")}
    return {name.as_posix(): paths[name] for name in sorted(paths) if not _is_hidden(name)}


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def read_shards(folder: Path, options: TableOptions, blank_unlabeled: bool = False) -> Tags:
    """The tags of them all. A photo is named after its file, whose name also gives the split."""
    files = [
        SourceFile(f"{name}.parquet", str(path), str(path))
        for name, path in shards_in(folder).items()
    ]
    tags = read_several(str(folder), files, options, blank_unlabeled, hold_photos=True)
    options.check_applied(folder)
    return tags
