"""What `rmsl-data get` says before it asks: the files, their terms, and the disk and time."""

from collections.abc import Iterator

from rmsl_cli.features.getting.costs import core_seconds, of_unknown_cost, passes_for
from rmsl_cli.features.getting.order import Order
from rmsl_cli.importing.download.fetch import Fetcher
from rmsl_cli.importing.download.locate import needed
from rmsl_cli.importing.download.origin import Download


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
        for work in passes_for(order.views)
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
    threads = order.options.workspace.threads
    time = f"Time: about {_duration(order, order.n_photos or order.origin.n_images)}"
    time += f" on {threads} {'core' if threads == 1 else 'cores'}, after the downloads"
    if others := of_unknown_cost(order.views):
        time += f", and more for the weights and the work of {', '.join(others)}"
    yield f"{time}. You can stop it at any time, and it goes on from there."
    if order.n_photos is None and (sample := order.origin.sample):
        yield f"A random sample takes less: --photos {sample} about {_duration(order, sample)}."


def _duration(order: Order, n_photos: int) -> str:
    seconds = core_seconds(order.views, n_photos)
    minutes = max(2, seconds / order.options.workspace.threads / 60)
    return f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:.3g} MB"
