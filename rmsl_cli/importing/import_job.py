"""Carrying out an import: from its request to a dataset file or a plan."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.formats import load, read_tags_folder
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.packed import how_to_unpack
from rmsl_cli.importing.plan_output import write_plan
from rmsl_cli.importing.replacing import DATASETS, check_replaceable
from rmsl_cli.importing.request import ImportRequest
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.importing.tags.tag_source import explained
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.text import listing
from rmsl_cli.utils.written import Output


def write_as_read(imported: Imported, out: Path) -> None:
    """Write the dataset file of an import that has no photos."""
    imported.write(out)
    DATASETS.note(out)


class ImportJob:
    """One import, which tells `say` how it read its files.

    `tags_in_photos(sources, layout)` gives the tags that the photos among the sources carry.
    """

    def __init__(
        self,
        request: ImportRequest,
        say: Callable[[str], None],
        tags_in_photos: Callable[[Sources, str], Tags],
    ) -> None:
        if request.importer.takes_tags:
            request = request.with_label_files_as_sources()
        check_writable(request.out, request.sources)
        self._request = request
        self._say = say
        self._tags_in_photos = tags_in_photos

    def make_file(self, write: Callable[[Imported, Path], None] = write_as_read) -> Imported:
        """Read the sources, and let `write` make the dataset file while they are open."""
        request = self._request
        if not request.overwrite:
            check_replaceable(request.out, remade=request.photo_views)
        with Sources(request.sources, request.out.parent, request.options.encoding) as sources:
            imported = self._read_and_explain(sources)
            write(imported, request.out)
        return imported

    def make_plan(self) -> Dataset:
        """Write the proposed plan, and give its dataset, open."""
        request = self._request
        if not request.importer.takes_tags:
            raise InputError(f"only import arrays writes a plan. Give --out {request.out.stem}.h5")
        plans = Output("plan", overwrite=request.overwrite)
        plans.check(request.out)
        with Sources(request.sources, encoding=request.options.encoding) as sources:
            imported = self._read_and_explain(sources)
        assert imported.plan is not None
        return write_plan(imported.plan, request.out, plans)

    def _read_and_explain(self, sources: Sources) -> Imported:
        sources.exclude(self._request.out)
        imported = self._read_unpacked(sources)
        imported.explain(self._say)
        return imported

    def _read_unpacked(self, sources: Sources) -> Imported:
        """Import, or stop if what is lacking may lie in an archive that cannot be read."""
        # NUS-WIDE-urls.rar lies in many download folders, and holds nothing to import.
        packed = [path for path in sources.packed if not path.lower().endswith("urls.rar")]
        if not packed:
            return self._read(sources)
        advice = how_to_unpack(*packed)
        try:
            imported = self._read(sources)
        except InputError as error:
            raise InputError(f"{error}\n{advice}") from error
        has_features = any("low_level_features" in Path(path).name.lower() for path in packed)
        if not imported.views and (has_features or not imported.photos):
            raise InputError(f"{listing(packed)} must be unpacked first. {advice}")
        warn(f"{listing(packed)}: passed over, which is right if unpacked already. {advice}")
        return imported

    def _read(self, sources: Sources) -> Imported:
        """Call the importer with the options that its entry lists."""
        importer = self._request.importer
        keywords: dict[str, Any] = dict(self._request.own_options)
        if importer.read_options:
            keywords["options"] = self._request.options
        if importer.takes_tags:
            keywords["tags"] = self._tags_beside_arrays(sources)
        return load(importer.function)(sources, **keywords)

    def _tags_beside_arrays(self, sources: Sources) -> Tags | None:
        """The tags that are in no one file: in a folder of label files, or in the photos."""
        options = self._request.options
        if self._request.tags:
            (folder,) = self._request.tags
            sources.exclude_label_files(folder)
            return explained(read_tags_folder(folder, options.table), self._say)
        if options.tags_from:
            return explained(self._tags_in_photos(sources, options.tags_from), self._say)
        return None
