"""`rmsl-data extract`: photos to the views of a dataset file."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.arrays import Array
from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options
from rmsl_cli.cli.photo_options import whole_number as whole_number
from rmsl_cli.cli.tags_file import (
    add_table_arguments,
    has_tags,
    photos_and_tags,
    warn_of_idle_table_options,
)
from rmsl_cli.cli.tags_file import list_photos as list_photos
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.masks import Fold, Masks
from rmsl_cli.data.matching import match_photos
from rmsl_cli.data.text import listing
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Collection, announce
from rmsl_cli.features.extraction import readable_photos, renamed_vectors, write_views
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.views import BUILT_IN, Options, Plan, plan_views, split_views
from rmsl_cli.files import check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("photos", type=Path, metavar="PHOTOS", help="a folder, a zip archive or a Parquet file")
    add("--out", type=Path, required=True, metavar="FILE.h5", help="a new file, or one to add to")
    add("--tags", type=Path, metavar="PATH", help="a table of tags, or a folder of label files")
    add(
        "--views",
        default="",
        metavar="A,B",
        help=f"{', '.join(BUILT_IN.values())}, owner/model from the hub, or NAME=PATH",
    )
    add("--like", type=Path, metavar="FILE.h5", help="encode with the encoders stored in this file")
    add("--overwrite", action="store_true", help="with --tags: start the file anew")
    add_table_arguments(parser)
    add_photo_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Write or extend the dataset file."""
    out, options = args.out, replace(photo_options(args), like=args.like)
    check_writable(out, [args.photos, args.tags, args.descriptions])
    extending = out.exists() and not args.overwrite
    holds_its_tags = args.photos.suffix.lower() == ".parquet"
    if holds_its_tags and not has_tags(args) and not extending:
        args.tags = args.photos
    if not has_tags(args) and not extending:
        raise InputError(
            f"a new {out} needs labels. Give --tags with a table of image,tags or a folder of "
            "label files, or --tags-from folders, or --tags-from keywords."
        )
    warn_of_idle_table_options(args)
    found, tags = photos_and_tags(args)
    photos, tagged = found.photos, None
    if tags is not None:
        tagged = tags.align([photo.name for photo in photos], args.skip_broken, found.ignored)
    plan = plan_views(split_views(args.views), options)
    if tagged is None:
        with open_dataset(out, need_views=False) as old:
            _check_replaceable(old, plan)
            rows, collection = _photos_of_rows(old, photos, options)
            written = write_views(out, old, rows, collection, plan, options)
    else:
        collection, rows = readable_photos(photos, options)
        if extending:
            with open_dataset(out, need_views=False) as old:
                relabelled = _relabel(old, tagged.select(rows), plan, options)
                rows = np.arange(len(relabelled))
                written = write_views(out, relabelled, rows, collection, plan, options)
        else:
            written = write_views(out, tagged, rows, collection, plan, options)
    with open_dataset(out) as result:
        views = ", ".join(f"{name} ({view.shape[1]})" for name, view in result.views.items())
    print(
        f"{out}: {len(written):,} photos ({int((~written.labeled).sum()):,} unlabelled), "
        f"{len(written.classes):,} classes; views: {views}"
    )
    announce(f"Features are cached in {options.workspace.folder}; it is safe to delete.")
    return 0


def _check_replaceable(old: Dataset, plan: Plan) -> None:
    for name in old.views:
        if name.lower() in map(str.lower, plan) and "encoder_version" not in old.recipe(name):
            raise InputError(
                f"{old.source} already has a view {name} that was not made from photos, and it "
                "would be lost. Write to another file."
            )


def _photos_of_rows(
    old: Dataset, photos: list[Photo], options: Options
) -> tuple[Array, Collection]:
    """The rows of an existing file that have a readable photo, and those photos."""
    if old.ids is None:
        raise InputError(f"{old.source} has no /ids, so its rows cannot be matched to photos.")
    places = match_photos(old.ids, [photo.name for photo in photos], old.source)
    present = {row: photos[place] for row, place in enumerate(places) if place is not None}
    if absent := [name for row, name in enumerate(old.ids) if row not in present]:
        problem = f"{len(absent):,} of {len(old):,} photos of {old.source} are missing: "
        problem += f"{listing(absent)}."
        if not present:
            raise InputError(f"{problem} Give the folder that holds them.")
        if not options.skip_broken:
            raise InputError(f"{problem} Add them, or remove their rows with --skip-broken.")
        warnings.warn(f"{problem} Their rows are removed.", DataWarning, stacklevel=2)
    collection, readable = readable_photos(list(present.values()), options)
    return np.array(list(present))[readable], collection


def _relabel(old: Dataset, tagged: Dataset, plan: Plan, options: Options) -> Dataset:
    """The tags file's labels with the file's other views, which must still be valid for them."""
    _check_replaceable(old, plan)
    others = [name for name in old.views if name.lower() not in map(str.lower, plan)]
    if others and old.ids != tagged.ids:
        raise InputError(
            f"{old.source} holds {', '.join(others)} of other photos, or of the same in another "
            "order. To add views to its rows, leave out --tags; to start anew, give --overwrite."
        )
    fitted = [name for name in others if old.encoder(name)]
    if fitted and not np.array_equal(old.split, tagged.split):  # type: ignore[arg-type]
        raise InputError(
            f"{old.source}: {', '.join(fitted)} were fitted on another training split than that "
            f"of {tagged.source}. Name them in --views too, or give --overwrite."
        )
    views = {name: old.views[name] for name in others}
    official = old.official if set(tagged.ids or ()) <= set(old.ids or ()) else None
    relabelled = replace(tagged, views=views, _file=old._file, official=official)
    # Other rows are no longer the sample that was drawn, but may come from the same downloads.
    relabelled.provenance = old.provenance
    if old.ids != tagged.ids:
        relabelled.provenance = replace(old.provenance, sampled_from=None)
    relabelled.class_vectors = {
        name: renamed_vectors(old, name, tagged.classes, options)
        for name in others
        if name in old.class_vectors
    }
    if old.ids != tagged.ids:
        return relabelled
    # The old labels' masks go with those labels.
    present = {view: mask for view, mask in old.masks.present.items() if view in others}
    folds = tuple(Fold(fold.parts, Masks(fold.masks.present)) for fold in old.folds)
    return replace(relabelled, masks=Masks(present, tagged.masks.known), folds=folds)
