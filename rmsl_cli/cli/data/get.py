"""`rmsl-data get`: from a dataset's name to its file."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from rmsl_cli.cli.console import say
from rmsl_cli.cli.data.get_notice import notice
from rmsl_cli.cli.data.overwrite_option import add_overwrite_argument
from rmsl_cli.cli.photo_options import (
    add_photo_arguments,
    add_regions_argument,
    photo_options,
    whole_number,
)
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.named_datasets import dataset_to_get
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_classes, describe
from rmsl_cli.errors import InputError
from rmsl_cli.features.getting.making import carry_out
from rmsl_cli.features.getting.order import Order, checked_mirrors, lacking_extra
from rmsl_cli.features.views import split_views
from rmsl_cli.importing.download.fetch import Fetcher

_FEWEST_PHOTOS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "dataset",
        metavar="NAME",
        help="the dataset to get: nuswide, mirflickr, iaprtc12, iaprtc12-inria, espgame, "
        "voc2007, voc2012, coco2014, coco2017 or fashion",
    )
    add(
        "--photos",
        type=whole_number(_FEWEST_PHOTOS, 10**9),
        metavar="N",
        help="use a seeded random sample of N photos; a larger sample contains a smaller one",
    )
    add(
        "--views",
        metavar="A,B",
        help="the views to make from the photos (default: the four of the RMSL paper, or "
        "siglip for VOC and COCO)",
    )
    add(
        "--out",
        type=Path,
        metavar="FILE.h5",
        help="the dataset file to write (default: where rmsl-run looks for it)",
    )
    add("--yes", action="store_true", help="agree to the terms and start without asking")
    add(
        "--mirror",
        action="append",
        metavar="URL_OR_FOLDER",
        help="look for the downloads only there, under their official names; may be repeated "
        "(default: $RMSL_MIRROR, if it is set)",
    )
    add(
        "--downloads",
        type=Path,
        metavar="DIR",
        help="the folder in which downloads are kept (default: data/downloads)",
    )
    add(
        "--unverified",
        action="store_true",
        help="accept a download whose checksum is not the known one; every caption then says so",
    )
    add_overwrite_argument(parser)
    add(
        "--config-dir",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder with dataset configs of your own; may be repeated",
    )
    add_regions_argument(parser)
    add_photo_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Get the dataset that the arguments name."""
    return 0 if get(dataset_to_get(args.dataset, args.config_dir), args) else 1


def offer(dataset: DatasetConfig) -> bool:
    """Ask whether to get a dataset that a run lacks, with the defaults; and get it if so."""
    assert dataset.origin is not None
    if lacking := lacking_extra(dataset.origin.views):
        print(f"{dataset.name} is made from photos: {lacking}\n")
        return False
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return get(dataset, parser.parse_args([str(dataset.name)]))


def get(dataset: DatasetConfig, args: argparse.Namespace) -> bool:
    """Say what is to be done, ask, and do it. Returns False if the user declines."""
    order = _order(dataset, args)
    order.check()
    print(notice(order), flush=True)
    if not args.yes:
        agreed = _agreed(order)
        if agreed is None:
            print("Nothing was downloaded.")
            return False
        order = agreed
    carry_out(order, say)
    with open_dataset(order.out, need_views=False) as made:
        print(describe(made), flush=True)
        check_classes(made)
    return True


def _order(dataset: DatasetConfig, args: argparse.Namespace) -> Order:
    """The arguments with their defaults."""
    assert dataset.origin is not None
    usual_path = Path(str(dataset.path)).expanduser()
    folder = args.downloads or usual_path.parent / "downloads"
    return Order(
        str(dataset.name),
        dataset.origin,
        Fetcher(folder, checked_mirrors(args.mirror or []), args.unverified),
        views=dataset.origin.views if args.views is None else split_views(args.views),
        n_photos=args.photos,
        out=args.out or usual_path,
        options=photo_options(args),
        overwrite=args.overwrite,
    )


def _agreed(order: Order) -> Order | None:
    """The order as the user accepts it, which may be for another number of photos."""
    if not sys.stdin.isatty():
        raise InputError("nothing is downloaded unasked. To agree to the above, add --yes.")
    while True:
        try:
            answer = input("Go on? Type y, n, or a number of photos for a random sample [n]: ")
        except EOFError:
            return None
        answer = answer.strip().lower().replace(",", "")
        if answer in ("y", "yes"):
            return order
        if answer in ("", "n", "no"):
            return None
        if answer.isdecimal() and _FEWEST_PHOTOS <= int(answer) <= order.origin.n_images:
            order = replace(order, n_photos=int(answer))
            print(notice(order), flush=True)
        else:
            print(f"A sample has from {_FEWEST_PHOTOS} to {order.origin.n_images:,} photos.")
