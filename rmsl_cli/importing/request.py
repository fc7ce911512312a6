"""What an import is asked to do."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.importing.arrays.variables import ReadOptions
from rmsl_cli.importing.formats import Importer
from rmsl_cli.importing.tags.tag_source import TagSource


@dataclass(frozen=True)
class ImportRequest:
    """The values of one `rmsl-data import`.

    Attributes
    ----------
    own_options : mapping of str to object
        Those of the importer's `own_options` that were given.
    tags : tuple of Path
        What --tags names.
    photo_views : tuple of str
        The views that are to be made from photos.
    """

    importer: Importer
    sources: tuple[Path, ...]
    out: Path
    overwrite: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)
    own_options: Mapping[str, object] = field(default_factory=dict)
    tags: tuple[Path, ...] = ()
    photo_views: tuple[str, ...] = ()

    def with_label_files_as_sources(self) -> "ImportRequest":
        """A file that --labels or --tags names joins the sources. Only a folder stays in `tags`."""
        labels, layout = self.options.labels, self.options.tags_from
        TagSource(self.tags, layout).check()
        if labels and (self.tags or layout):
            raise InputError("--labels and --tags or --tags-from both name the labels. Give one.")
        paths = (Path(labels),) if labels and os.path.isfile(labels) else self.tags
        if len(paths) > 1:
            # They hold the labels of one part each, which their names tell.
            return replace(self, sources=(*self.sources, *paths), tags=())
        if not paths or paths[0].is_dir():
            return self
        # First, so that it is known by this spelling even if it lies in a folder that is named.
        sources = (*paths, *self.sources)
        options = replace(self.options, labels=str(paths[0]))
        return replace(self, sources=sources, options=options, tags=())
