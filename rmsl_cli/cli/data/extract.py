"""`rmsl-data extract`: photos to the views of a dataset file."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from rmsl_cli.cli.console import say
from rmsl_cli.cli.data.replacing import DATASETS
from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options
from rmsl_cli.cli.table_options import add_table_arguments, warn_of_idle_table_options
from rmsl_cli.cli.tag_options import RepeatableTags, has_tags, tag_source, tags_paths
from rmsl_cli.data.checks.answers import ALLOWANCE, check_split_is_not_the_classes
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.describe import warn_of_twins
from rmsl_cli.data.masks import Fold, Masks
from rmsl_cli.data.matching import match_photos
from rmsl_cli.errors import DataWarning, InputError
from rmsl_cli.features.collection import Collection, announce
from rmsl_cli.features.extraction import (
    readable_photos,
    renamed_vectors,
    unplanned_views,
    write_views,
)
from rmsl_cli.features.photos import Photo
from rmsl_cli.features.tagged_photos import photos_and_tags
from rmsl_cli.features.views import BUILT_IN, Options, ViewEncoders, plan_views, split_views
from rmsl_cli.importing.tags.given_split import split_by_photo_folders
from rmsl_cli.utils.arrays import Array
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.text import listing


def build_parser() -> argparse.ArgumentParser:
    """The parser of `rmsl-data extract` on its own."""
    parser = argparse.ArgumentParser(prog="rmsl-data extract")
    add_arguments(parser)
    return parser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.description = (
        "Compute views (features) from photos, and write them to a new dataset file or add them "
        "to an existing one."
    )
    add = parser.add_argument
    add(
        "photos",
        type=Path,
        metavar="PHOTOS",
        help="a folder of photos, a zip archive or a Parquet file",
    )
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.h5",
        help="the dataset file to write, or to add the views to if it exists (required)",
    )
    add(
        "--tags",
        type=Path,
        action=RepeatableTags,
        metavar="PATH",
        help="a table of the photos' tags, or a folder of label files; repeat it for files whose "
        "names give the split, such as train.csv and test.csv "
        "(default: the labels in an existing --out, or else those in a Parquet file of photos)",
    )
    add(
        "--views",
        default="",
        metavar="A,B",
        help=f"the views to compute: any of {', '.join(BUILT_IN.values())}, a network on the "
        "Hugging Face hub as owner/model, or your own as NAME=PATH "
        "(default: all views of --like; required without it)",
    )
    add(
        "--like",
        type=Path,
        metavar="FILE.h5",
        help="a dataset file whose stored encoders are used, so that the new photos are encoded "
        "like its own (default: new encoders are made)",
    )
    add(
        "--overwrite",
        action="store_true",
        help="replace an existing --out entirely, which needs tags (default: keep its other views)",
    )
    add_table_arguments(parser)
    add_photo_arguments(parser)
    parser.add_argument(
        "--allow-labels-in-views",
        action="store_true",
        help="go on even if the classes are the split into training and test photos",
    )


def run(args: argparse.Namespace) -> int:
    """Write or extend the dataset file."""
    out = args.out
    options = replace(photo_options(args), like=args.like)
    check_writable(out, [args.photos, *tags_paths(args), args.descriptions])
    extending = out.exists() and not args.overwrite
    # A file of the user's stays theirs when views are added to it.
    is_ours = not extending or out in DATASETS.ours([out])
    holds_its_tags = args.photos.suffix.lower() == ".parquet"
    if holds_its_tags and not has_tags(args) and not extending:
        args.tags = args.photos
    if not has_tags(args) and not extending:
        raise InputError(
            f"a new {out} needs labels. Give --tags with a table of image,tags or a folder of "
            "label files, or --tags-from folders, or --tags-from keywords."
        )
    warn_of_idle_table_options(args)

    found, tags = photos_and_tags(args.photos, tag_source(args), say)
    tagged = None
    if tags is not None:
        names = [photo.name for photo in found.photos]
        tagged = tags.align(names, args.skip_broken, found.ignored)
        # Class folders have said all that they can of the split.
        if tagged.split is None and args.tags_from in (None, "keywords"):
            split = split_by_photo_folders(names, tagged.labeled, str(args.photos))
            tagged = replace(tagged, split=split)
        if args.allow_labels_in_views:
            tagged.allowed |= {ALLOWANCE}
        check_split_is_not_the_classes(tagged, "give --allow-labels-in-views")
    plan = plan_views(split_views(args.views), options)

    if tagged is None:
        written = _add_views(out, found.photos, plan, options)
    elif extending:
        written = _add_views_and_replace_labels(out, found.photos, tagged, plan, options)
    else:
        collection, rows = readable_photos(found.photos, options)
        written = write_views(out, tagged, rows, collection, plan, options)
    if is_ours:
        DATASETS.note(out)
    _print_summary(out, written)
    announce(f"Features are cached in {options.workspace.folder}; it is safe to delete.")
    return 0


def _add_views(out: Path, photos: list[Photo], plan: ViewEncoders, options: Options) -> Dataset:
    with open_dataset(out, need_views=False) as old:
        _check_replaceable(old, plan)
        rows, collection = _photos_of_rows(old, photos, options)
        return write_views(out, old, rows, collection, plan, options)


def _add_views_and_replace_labels(
    out: Path, photos: list[Photo], tagged: Dataset, plan: ViewEncoders, options: Options
) -> Dataset:
    collection, readable = readable_photos(photos, options)
    with open_dataset(out, need_views=False) as old:
        relabeled = _relabel(old, tagged.select(readable), plan, options)
        all_rows = np.arange(len(relabeled))
        return write_views(out, relabeled, all_rows, collection, plan, options)


def _print_summary(out: Path, written: Dataset) -> None:
    with open_dataset(out) as result:
        views = ", ".join(f"{name} ({view.shape[1]})" for name, view in result.views.items())
        if result.split is not None:
            warn_of_twins(result, {name: result.summarize(name).repeats for name in result.views})
    print(
        f"{out}: {len(written):,} photos ({int((~written.labeled).sum()):,} unlabelled), "
        f"{len(written.classes):,} classes; views: {views}"
    )


def _check_replaceable(old: Dataset, plan: ViewEncoders) -> None:
    """Refuse to replace a view that could not be made again from photos."""
    kept = unplanned_views(old, plan)
    for name in old.views:
        is_from_photos = "encoder_version" in old.recipe(name)
        if name not in kept and not is_from_photos:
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


def _relabel(old: Dataset, tagged: Dataset, plan: ViewEncoders, options: Options) -> Dataset:
    """The tags file's labels with the file's other views, which must still be valid for them."""
    _check_replaceable(old, plan)
    others = unplanned_views(old, plan)
    has_same_rows = old.ids == tagged.ids
    if others and not has_same_rows:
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
    has_no_new_photos = set(tagged.ids or ()) <= set(old.ids or ())
    official = old.official if has_no_new_photos else None
    relabeled = replace(tagged, views=views, _file=old._file, official=official)
    # Other rows are no longer the sample that was drawn, but may come from the same downloads.
    relabeled.provenance = old.provenance
    if not has_same_rows:
        relabeled.provenance = replace(old.provenance, sampled_from=None)
    relabeled.class_vectors = {
        name: renamed_vectors(old, name, tagged.classes, options)
        for name in others
        if name in old.class_vectors
    }
    if not has_same_rows:
        return relabeled
    # The masks of absent views are kept. Those of unknown labels belonged to the old labels.
    present = {view: mask for view, mask in old.masks.present.items() if view in others}
    folds = tuple(Fold(fold.parts, Masks(fold.masks.present)) for fold in old.folds)
    return replace(relabeled, masks=Masks(present, tagged.masks.known), folds=folds)
