"""What `rmsl-data get` says before it asks: the files, their terms, and the disk and time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.features.collection import Workspace
from rmsl_cli.features.networks import vgg
from rmsl_cli.features.views import NAMED_NETWORKS
from rmsl_cli.importing.download.fetch import Fetcher
from rmsl_cli.importing.download.locate import needed
from rmsl_cli.importing.download.origin import Download, Origin


class _Work(NamedTuple):
    """One pass over the photos, in seconds of one core as docs/results.md gives them."""

    seconds_per_photo: float
    fitting_seconds: float = 0
    weights: str = ""
    weights_bytes: float = 0


class _ViewCost(NamedTuple):
    n_columns: int
    work: _Work


def _network(name: str, seconds_per_photo: float, weights_bytes: float) -> _Work:
    return _Work(seconds_per_photo, weights=NAMED_NETWORKS[name], weights_bytes=weights_bytes)


_SIFT = _Work(0.06, fitting_seconds=500)
_VGG = _Work(0.2, weights=vgg.DEFAULT_SOURCE, weights_bytes=553e6)
# Views with the same work share one pass over the photos.
_VIEWS = {
    "llc": _ViewCost(4096, _SIFT),
    "fk": _ViewCost(4096, _SIFT),
    "bow": _ViewCost(1000, _SIFT),
    "vgg16_fc6": _ViewCost(4096, _VGG),
    "vgg16_fc7": _ViewCost(4096, _VGG),
    "resnet50": _ViewCost(2048, _network("resnet50", 0.12, weights_bytes=102e6)),
    "dinov2": _ViewCost(768, _network("dinov2", 0.18, weights_bytes=88e6)),
    "siglip": _ViewCost(768, _network("siglip", 0.5, weights_bytes=813e6)),
    "siglip2": _ViewCost(768, _network("siglip2", 0.5, weights_bytes=1.5e9)),
}
_BYTES_PER_VALUE = 4
_FISHER_PROJECTION_BYTES = 210e6


@dataclass(frozen=True)
class Order:
    """What is to be got. `n_photos` is None for the whole dataset."""

    name: str
    origin: Origin
    fetcher: Fetcher
    views: list[str]
    n_photos: int | None
    out: Path
    jobs: int | None

    @property
    def file_bytes(self) -> float:
        """The size of the file's views, as far as it is known."""
        views = _known_views(self)
        n_columns = sum(view.n_columns for view in views.values())
        encoders = _FISHER_PROJECTION_BYTES if "fk" in views else 0
        per_image = _BYTES_PER_VALUE * n_columns + self.origin.feature_bytes / self.origin.n_images
        return per_image * (self.n_photos or self.origin.n_images) + encoders


def notice(order: Order) -> str:
    """The whole notice."""
    origin = order.origin
    lines = [f"{order.name}, by {origin.authors}", f"Terms: {origin.terms}", "Files:"]
    files = needed(origin.downloads, order.fetcher)
    lacking = [each for each in files if not order.fetcher.at_hand(each)]
    for download in files:
        lines += _download_lines(download, order.fetcher)
    for substitute in origin.downloads:
        if names := [each.name for each in lacking if each.name in substitute.instead_of]:
            lines.append(f"  Only if {' or '.join(names)} cannot be had:")
            lines += (f"  {line}" for line in _download_lines(substitute, order.fetcher))
    lines += [
        f"  {work.weights} ({_size(work.weights_bytes)}): a network, from huggingface.co unless "
        "it is in the hub's cache"
        for work in _works(order)
        if work.weights
    ]
    images = f"all {origin.n_images:,} images"
    if order.n_photos:
        images = f"a random sample of {order.n_photos:,} of the {origin.n_images:,} images"
    views = f", as {', '.join(order.views)}" if order.views else ""
    replaced = " It replaces the file that is there." if order.out.exists() else ""
    lines.append(f"Makes: {order.out}, with {images}{views}.{replaced}")
    return "\n".join([*lines, *_cost_lines(order, lacking)])


def _download_lines(download: Download, fetcher: Fetcher) -> Iterator[str]:
    size = "we do not know its size"
    if download.bytes:
        size = _size(download.bytes) if download.checksum else f"about {_size(download.bytes)}"
    if not download.checksum:
        size += "; we know no checksum, so only the archive's own is checked"
    yield f"  {download.name} ({size}): {download.holds}"
    if path := fetcher.at_hand(download):
        yield f"      is at {path}"
    else:
        first, *others = fetcher.places(download)
        yield f"      from {first}"
        yield from (f"      or {place}" for place in others)


def _cost_lines(order: Order, lacking: list[Download]) -> Iterator[str]:
    downloads = "the downloads"
    if all(each.bytes for each in lacking):
        downloads = f"{_size(sum(each.bytes or 0 for each in lacking))} of downloads"
    disk = f"Disk: {downloads} in {order.fetcher.folder}"
    if order.origin.feature_bytes:
        unpacked = _size(order.origin.feature_bytes)
        yield f"{disk}, {_size(order.file_bytes)} for the file, and {unpacked} while it is made."
        yield "Time: a few minutes, after the downloads."
        return
    if not order.views:
        yield f"{disk}, and the file."
        yield "Time: a minute or less, after the downloads."
        return
    yield f"{disk}, {_size(order.file_bytes)} for the file, and as much for the features' cache."
    threads = Workspace(order.jobs).threads
    time = f"Time: about {_duration(order, order.n_photos or order.origin.n_images)}"
    time += f" on {threads} {'core' if threads == 1 else 'cores'}, after the downloads"
    if others := [view for view in order.views if view.lower() not in _VIEWS]:
        time += f", and more for the weights and the work of {', '.join(others)}"
    yield f"{time}. You can stop it at any time, and it goes on from there."
    if order.n_photos is None and (sample := order.origin.sample):
        yield f"A random sample takes less: --photos {sample} about {_duration(order, sample)}."


def _known_views(order: Order) -> dict[str, _ViewCost]:
    """Those of the order's views whose costs are known."""
    names = [view.lower() for view in order.views]
    return {name: view for name, view in _VIEWS.items() if name in names}


def _works(order: Order) -> list[_Work]:
    return list(dict.fromkeys(view.work for view in _known_views(order).values()))


def _duration(order: Order, n_photos: int) -> str:
    seconds = sum(
        n_photos * each.seconds_per_photo + each.fitting_seconds for each in _works(order)
    )
    minutes = max(2, seconds / Workspace(order.jobs).threads / 60)
    return f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.3g} MB"
