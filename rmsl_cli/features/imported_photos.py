"""The end of an import whose source can hold photos: checking them, and making their views."""

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.collection import check_photos
from rmsl_cli.features.extraction import write_views
from rmsl_cli.features.name_vectors import checked_descriptions
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import Options, plan_views
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.replacing import DATASETS, write_left_out
from rmsl_cli.importing.stored_file import SourceFile
from rmsl_cli.utils.files import atomic_path


def _location(file: SourceFile) -> Path | zipfile.Path:
    if file.archive is None:
        return Path(file.path)
    return zipfile.Path(file.archive, file.member or "")


def photos_of(imported: Imported, rows: Iterable[int]) -> list[Photo]:
    """The photos of some rows."""
    names = imported.dataset.ids or []
    return [Photo(names[row], _location(imported.photos[row])) for row in rows]


def write_with_views(
    imported: Imported,
    out: Path,
    views: list[str],
    options: Options,
    say: Callable[[str], None],
    fit_on: list[Photo] | None = None,
) -> None:
    """Write the file without the rows of broken photos, and with the views that were asked for.

    Vocabularies are fitted on `fit_on`, or else on the training photos.
    """
    published = {view.name.lower() for view in imported.views}
    wanted = [name for name in views if name.lower() not in published]
    if wanted and not imported.photos:
        raise InputError(
            f"{imported.dataset.source} holds no photos to make {', '.join(wanted)} from. Name "
            "their folder or archive too, or leave out --views and add the views later."
        )
    plan = plan_views(wanted, options) if wanted or options.regions else {}
    checked_descriptions(options.descriptions, imported.dataset.classes, plan)
    if imported.photos and not plan and find_spec("PIL") is None:
        warn("the photos are not checked, since the photos extra is not installed.")
    elif imported.photos:
        photos = photos_of(imported, range(len(imported.photos)))
        collection, broken = check_photos(photos, options.workspace)
        imported.leave_out(broken, "broken")
    # The plan has None for a view whose vocabulary is still to be fitted.
    if fit_on and None in plan.values():
        readable, _ = check_photos(fit_on, options.workspace)
        options = replace(options, fit_on=readable)

    if plan:
        # The published views are written first, so that a fault in them shows before the long part.
        with atomic_path(out) as draft:
            imported.write(draft)
            with open_dataset(draft, need_views=False) as labeled:
                rows = np.arange(len(labeled))
                write_views(draft, labeled, rows, collection, plan, options)
    else:
        imported.write(out)
    DATASETS.note(out)
    write_left_out(out, imported.left_out, say)
