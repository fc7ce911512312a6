"""Reading the tags from where the user says they are: in files, in a folder or in the photos."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.formats import read_tags_folder
from rmsl_cli.importing.tables.table import TableOptions
from rmsl_cli.importing.tags.readers.several_files import read_named_files
from rmsl_cli.importing.tags.reading import read_tags
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.written import Output

RESULTS_OF_TAGGING = "result of tagging"


@dataclass(frozen=True)
class TagSource:
    """Where the tags are: in `paths`, or in the photos by a `layout` of `PHOTO_LAYOUTS`."""

    paths: tuple[Path, ...] = ()
    layout: str | None = None
    table: TableOptions = field(default_factory=TableOptions)

    @property
    def is_given(self) -> bool:
        """Whether the user named any tags."""
        return bool(self.paths or self.layout)

    def check(self) -> None:
        """Refuse files beside a layout."""
        if self.paths and self.layout:
            raise InputError("--tags and --tags-from both name the tags. Give one of them.")


def read_tag_files(
    source: TagSource, say: Callable[[str], None], blank_unlabeled: bool = False
) -> Tags:
    """Read the source's files or its folder, and `say` how they were understood."""
    for path in Output(RESULTS_OF_TAGGING).ours(source.paths):
        if path.name.endswith(".keywords.csv"):
            raise InputError(
                f"{path} is as rmsl-tag wrote it, so its guesses would become labels. Give "
                "your own tags or the verdicts file, or correct this file first."
            )
    if len(source.paths) > 1:
        return explained(read_named_files(list(source.paths), source.table, blank_unlabeled), say)
    (path,) = source.paths
    if not path.is_dir():
        tags = read_tags(path, blank_unlabeled=blank_unlabeled, options=source.table)
        return explained(tags, say)
    tags = explained(read_tags_folder(path, source.table, blank_unlabeled), say)
    for option in source.table.idle_object_options():
        warn(f"{option} has no effect, since {path} holds nothing that it applies to.")
    return tags


def explained(tags: Tags, say: Callable[[str], None]) -> Tags:
    """The same tags, after `say` has been told how they were read and what they hold."""
    for line in [*tags.reading.splitlines(), str(tags)]:
        say(line)
    return tags
