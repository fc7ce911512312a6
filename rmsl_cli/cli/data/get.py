"""`rmsl-data get`: from a dataset's name to its file."""

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from rmsl_cli.cli.data import import_photos
from rmsl_cli.cli.data.get_notice import Order, notice
from rmsl_cli.cli.data.replacing import OVERWRITE_HELP, check_replaceable
from rmsl_cli.cli.photo_options import add_photo_arguments, photo_options, whole_number
from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.data.dataset import open_dataset
from rmsl_cli.data.describe import check_classes, describe
from rmsl_cli.data.provenance import Provenance
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.features.sift.handcrafted import PCA_PHOTOS
from rmsl_cli.features.views import Options, check_requests, plan_views, split_views
from rmsl_cli.importing.download.fetch import Fetched, Fetcher, is_url
from rmsl_cli.importing.download.locate import locate
from rmsl_cli.importing.download.sample import fitting_rows, sample_rows
from rmsl_cli.importing.download.waiting import sole_writer_of
from rmsl_cli.importing.formats import IMPORTERS, load
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.utils.files import check_writable
from rmsl_cli.utils.limits import check_disk

_FEWEST_PHOTOS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "dataset",
        metavar="NAME",
        help="the dataset to get: nuswide, mirflickr, iaprtc12, iaprtc12-inria, espgame or fashion",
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
        help="the views to make from the photos (default: the four of the RMSL paper)",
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
    add("--overwrite", action="store_true", help=OVERWRITE_HELP)
    add(
        "--config-dir",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder with dataset configs of your own; may be repeated",
    )
    add_photo_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Get the dataset that the arguments name."""
    catalog = Catalog(args.config_dir)
    data_dir = os.environ.get("RMSL_DATA", "data")
    if args.dataset not in catalog.files["dataset"]:
        known = [
            name
            for name in catalog.files["dataset"]
            if catalog.load("dataset", name, data_dir).get("get")
        ]
        raise unknown_name("dataset", args.dataset, known)
    dataset = DatasetConfig.parse(catalog.load("dataset", args.dataset, data_dir))
    return 0 if get(dataset, args) else 1


def offer(dataset: DatasetConfig) -> bool:
    """Ask whether to get a dataset that a run lacks, with the defaults; and get it if so."""
    assert dataset.origin is not None
    if lacking := _lacking_extra(dataset.origin.views):
        print(f"{dataset.name} is made from photos: {lacking}\n")
        return False
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return get(dataset, parser.parse_args([str(dataset.name)]))


def get(dataset: DatasetConfig, args: argparse.Namespace) -> bool:
    """Say what is to be done, ask, and do it. Returns False if the user declines."""
    order = _order(dataset, args)
    options = photo_options(args)
    print(notice(order), flush=True)
    if not args.yes:
        agreed = _agreed(order)
        if agreed is None:
            print("Nothing was downloaded.")
            return False
        order = agreed
    with sole_writer_of(order.out):
        fetched = _fetch_all(order, options)
        if not args.overwrite:
            # Waiting and downloading may have taken hours, in which a file can have appeared.
            check_replaceable(order.out, order.views)
        _make_file(order, fetched, options)
    with open_dataset(order.out, need_views=False) as made:
        print(describe(made), flush=True)
        check_classes(made)
    return True


def _order(dataset: DatasetConfig, args: argparse.Namespace) -> Order:
    """The arguments with their defaults, checked before anything is asked or downloaded."""
    origin = dataset.origin
    if origin is None:
        raise InputError(
            f"rmsl knows no confirmed address for {dataset.name}. Fetch it yourself, then run\n"
            f"{dataset.make_command}"
        )
    usable = [name for name, importer in IMPORTERS.items() if importer.for_downloads]
    if origin.importer not in usable:
        raise unknown_name("dataset.get.importer", origin.importer, usable)
    views = origin.views if args.views is None else split_views(args.views)
    if not origin.views and (views or args.fast):
        raise InputError(f"{dataset.name} has no photos to encode. Leave out --views and --fast.")
    if lacking := _lacking_extra(views):
        raise InputError(
            f"{lacking}\nIn a clone, make get DATASET={dataset.name} installs it by itself."
        )
    if args.photos and args.photos > origin.n_images:
        raise InputError(
            f"--photos {args.photos} asks for more than the {origin.n_images:,} of "
            f"{dataset.name}. Ask for fewer, or leave it out to get all."
        )
    out = args.out or Path(str(dataset.path)).expanduser()
    folder = args.downloads or Path(str(dataset.path)).expanduser().parent / "downloads"
    fetcher = Fetcher(folder, _mirrors(args), args.unverified)
    check_writable(
        out, [fetcher.at_hand(each) or fetcher.target(each) for each in origin.downloads]
    )
    if not args.overwrite:
        check_replaceable(out, views)
    return Order(str(dataset.name), origin, fetcher, views, args.photos, out, args.jobs)


def _lacking_extra(views: list[str]) -> InputError | None:
    """The error that names the extra which these views need, if it is not installed."""
    try:
        check_requests(views)
    except InputError as error:
        if not isinstance(error.__cause__, ImportError):
            raise
        return error
    return None


def _mirrors(args: argparse.Namespace) -> list[str]:
    mirrors = args.mirror or []
    if not mirrors and os.environ.get("RMSL_MIRROR"):
        mirrors = [os.environ["RMSL_MIRROR"]]
    for mirror in mirrors:
        if not is_url(mirror) and not Path(mirror).expanduser().is_dir():
            raise InputError(f"the mirror {mirror} is neither a folder nor an http(s) address.")
    return mirrors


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


def _fetch_all(order: Order, options: Options) -> list[Fetched]:
    """The dataset's files. Whatever can fail quickly is tried before the largest is asked for."""
    located = locate(order.origin.downloads, order.fetcher)
    _check_room(order, sum(each.bytes_to_get or 0 for each in located))
    fetched = []
    for each in located:
        if order.views and each is located[-1]:
            # This downloads the networks' weights.
            plan_views(order.views, replace(options, fast=False))
        fetched.append(order.fetcher.fetch(each.download, each.places))
    return fetched


def _check_room(order: Order, download_bytes: int) -> None:
    folder, what = order.fetcher.folder, f"getting {order.name}"
    n_bytes = order.file_bytes + order.origin.feature_bytes
    if download_bytes:
        folder.mkdir(parents=True, exist_ok=True)
        check_disk(download_bytes, what, folder)
        if folder.stat().st_dev == order.out.parent.stat().st_dev:
            n_bytes += download_bytes
    check_disk(n_bytes, what, order.out.parent)


def _make_file(order: Order, fetched: list[Fetched], options: Options) -> None:
    with Sources([file.path for file in fetched], order.out.parent) as sources:
        imported = load(IMPORTERS[order.origin.importer].function)(sources)
        print(*imported.notes, sep="\n", flush=True)
        unverified = tuple(file.name for file in fetched if not file.verified)
        imported.dataset.provenance = Provenance(unverified=unverified)
        if imported.dataset.split is None:
            raise InputError(f"{sources} lack the official split. Delete them, and get them again.")
        fit_on = None
        if imported.photos:
            fit_on = import_photos.photos_of(imported, fitting_rows(imported.dataset, PCA_PHOTOS))
        _draw_sample(imported, order)
        import_photos.write_file(imported, order.out, order.views, options, fit_on)


def _draw_sample(imported: Imported, order: Order) -> None:
    n_at_hand = len(imported.dataset)
    if order.n_photos is None:
        return
    rows = sample_rows(imported.dataset, order.n_photos, order.origin.train / order.origin.n_images)
    if len(rows) < n_at_hand:
        imported.keep(rows)
        imported.dataset.provenance = replace(imported.dataset.provenance, sampled_from=n_at_hand)
