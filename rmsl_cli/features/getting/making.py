"""Carrying out an order: the downloads, the import, the sample and the views."""

from collections.abc import Callable
from dataclasses import replace

from rmsl_cli.data.provenance import Provenance
from rmsl_cli.errors import InputError
from rmsl_cli.features.getting.order import Order
from rmsl_cli.features.imported_photos import photos_of, write_with_views
from rmsl_cli.features.sift.handcrafted import PCA_PHOTOS
from rmsl_cli.features.views import plan_views
from rmsl_cli.importing.download.fetch import Fetched
from rmsl_cli.importing.download.locate import locate
from rmsl_cli.importing.download.sample import fitting_rows, sample_rows
from rmsl_cli.importing.download.waiting import sole_writer_of
from rmsl_cli.importing.formats import IMPORTERS, load
from rmsl_cli.importing.imported import Imported
from rmsl_cli.importing.replacing import check_replaceable
from rmsl_cli.importing.source_files import Sources
from rmsl_cli.utils.limits import check_disk


def carry_out(order: Order, say: Callable[[str], None]) -> None:
    """Download what is lacking and make the dataset file. `say` is told how it was read."""
    with sole_writer_of(order.out):
        fetched = _fetch_all(order)
        if not order.overwrite:
            # Waiting and downloading may have taken hours, in which a file can have appeared.
            check_replaceable(order.out, order.views)
        _make_file(order, fetched, say)


def _fetch_all(order: Order) -> list[Fetched]:
    """The dataset's files. Whatever can fail quickly is tried before the largest is asked for."""
    located = locate(order.origin.downloads, order.fetcher)
    _check_room(order, sum(each.bytes_to_get or 0 for each in located))
    fetched = []
    for each in located:
        if order.views and each is located[-1]:
            # This downloads the networks' weights.
            plan_views(order.views, replace(order.options, fast=False))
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


def _make_file(order: Order, fetched: list[Fetched], say: Callable[[str], None]) -> None:
    with Sources([file.path for file in fetched], order.out.parent) as sources:
        imported = load(IMPORTERS[order.origin.importer].function)(sources)
        imported.explain(say)
        unverified = tuple(file.name for file in fetched if not file.verified)
        imported.dataset.provenance = Provenance(unverified=unverified)
        if imported.dataset.split is None:
            raise InputError(f"{sources} lack the official split. Delete them, and get them again.")
        fit_on = None
        if imported.photos:
            fit_on = photos_of(imported, fitting_rows(imported.dataset, PCA_PHOTOS))
        _draw_sample(imported, order)
        write_with_views(imported, order.out, order.views, order.options, say, fit_on)


def _draw_sample(imported: Imported, order: Order) -> None:
    n_at_hand = len(imported.dataset)
    if order.n_photos is None:
        return
    rows = sample_rows(imported.dataset, order.n_photos, order.origin.train / order.origin.n_images)
    if len(rows) < n_at_hand:
        imported.keep(rows)
        imported.dataset.provenance = replace(imported.dataset.provenance, sampled_from=n_at_hand)
