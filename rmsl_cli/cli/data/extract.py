"""`rmsl-data extract`: photos to the views of a dataset file."""

import argparse
from dataclasses import replace
from pathlib import Path

from rmsl_cli.cli.console import say
from rmsl_cli.cli.photo_options import add_photo_arguments, add_regions_argument, photo_options
from rmsl_cli.cli.table_options import add_table_arguments, warn_of_idle_table_options
from rmsl_cli.cli.tag_options import RepeatableTags, tag_source, tags_paths
from rmsl_cli.data.dataset import Dataset, open_dataset
from rmsl_cli.data.describe import warn_of_twins
from rmsl_cli.features.collection import announce
from rmsl_cli.features.extract_job import ExtractRequest, extract
from rmsl_cli.features.views import BUILT_IN
from rmsl_cli.utils.files import check_writable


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
    add_regions_argument(parser)
    add_photo_arguments(parser)
    parser.add_argument(
        "--allow-labels-in-views",
        action="store_true",
        help="go on even if the classes are the split into training and test photos "
        "(default: stop)",
    )


def run(args: argparse.Namespace) -> int:
    """Write or extend the dataset file."""
    options = replace(photo_options(args), like=args.like)
    check_writable(args.out, [args.photos, *tags_paths(args), args.descriptions])
    request = ExtractRequest(
        args.photos,
        args.out,
        tag_source(args),
        args.views,
        options,
        overwrite=args.overwrite,
        allow_labels_in_views=args.allow_labels_in_views,
    ).with_labels()
    # The photos may have turned out to be the table of tags.
    args.tags = next(iter(request.tags.paths), None)
    warn_of_idle_table_options(args)
    _print_summary(args.out, extract(request, say))
    announce(f"Features are cached in {options.workspace.folder}; it is safe to delete.")
    return 0


def _print_summary(out: Path, written: Dataset) -> None:
    with open_dataset(out) as result:
        regions = {name: f", with {each.shape[1]} regions" for name, each in result.regions.items()}
        views = ", ".join(
            f"{name} ({view.shape[1]}{regions.get(name, '')})"
            for name, view in result.views.items()
        )
        if result.split is not None:
            warn_of_twins(result, {name: result.summarize(name).repeats for name in result.views})
    print(
        f"{out}: {len(written):,} photos ({int((~written.labeled).sum()):,} unlabelled), "
        f"{len(written.classes):,} classes; views: {views}"
    )
