"""The end of an import whose source can hold photos: checking them, and making their views."""

import argparse
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.importers.result import Imported, warn
from rmsl_cli.data.importers.sources import SourceFile
from rmsl_cli.errors import InputError
from rmsl_cli.features.collection import check_photos
from rmsl_cli.features.extract import write_views
from rmsl_cli.features.names import checked_descriptions
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import plan_views, split_views
from rmsl_cli.files import atomic_path, write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options for making views during an import."""
    parser.add_argument(
        "--views", default="", metavar="A,B", help="views to make from the photos, as in extract"
    )
    add_photo_arguments(parser)


def _location(file: SourceFile) -> Path | zipfile.Path:
    return (
        Path(file.path) if file.archive is None else zipfile.Path(file.archive, file.member or "")
    )


def write(imported: Imported, args: argparse.Namespace) -> None:
    """Write the file without the rows of broken photos, and with the views that were asked for."""
    out, options = args.out, photo_options(args)
    published = {view.name.lower() for view in imported.views}
    wanted = [name for name in split_views(args.views) if name.lower() not in published]
    if wanted and not imported.photos:
        raise InputError(
            f"{imported.dataset.source} holds no photos to make {', '.join(wanted)} from. Name "
            "their folder or archive too, or leave out --views and add the views later."
        )
    plan = plan_views(wanted, options) if wanted else {}
    checked_descriptions(options.descriptions, imported.dataset.classes, plan)
    if imported.photos and not plan and find_spec("PIL") is None:
        warn("the photos are not checked, since the photos extra is not installed.")
    elif imported.photos:
        named = zip(imported.dataset.ids or [], imported.photos, strict=True)
        photos = [Photo(name, _location(file)) for name, file in named]
        collection, broken = check_photos(photos, options.workspace)
        imported.leave_out(broken, "broken")

    if plan:
        # The published views are written first, so that a fault in them shows before the long part.
        with atomic_path(out) as draft:
            imported.write(draft)
            with open_dataset(draft, need_views=False) as labelled:
                rows = np.arange(len(labelled))
                write_views(draft, labelled, rows, collection, plan, options)
    else:
        imported.write(out)
    report = out.with_name(f"{out.stem}.left-out.txt")
    if imported.left_out:
        write_text(report, "".join(f"{line}\n" for line in imported.left_out))
        print(f"the {len(imported.left_out):,} photos left out are listed in {report}")
    else:
        report.unlink(missing_ok=True)
