"""What is to be got, checked before anything is asked or downloaded."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.features.getting.costs import view_bytes
from rmsl_cli.features.views import Options, check_requests
from rmsl_cli.importing.download.fetch import Fetcher, is_url
from rmsl_cli.importing.download.origin import Origin
from rmsl_cli.importing.formats import IMPORTERS
from rmsl_cli.importing.replacing import check_replaceable
from rmsl_cli.utils.files import check_writable


@dataclass(frozen=True)
class Order:
    """The values of one `rmsl-data get`. `n_photos` is None for the whole dataset."""

    name: str
    origin: Origin
    fetcher: Fetcher
    views: list[str]
    n_photos: int | None
    out: Path
    options: Options
    overwrite: bool = False

    @property
    def file_bytes(self) -> float:
        """The size of the file's views, as far as it is known."""
        n_photos = self.n_photos or self.origin.n_images
        published = self.origin.feature_bytes * n_photos / self.origin.n_images
        return view_bytes(self.views, n_photos, self.options.regions) + published

    def check(self) -> None:
        """Raise an InputError if the order cannot be carried out."""
        origin, fetcher = self.origin, self.fetcher
        usable = [name for name, importer in IMPORTERS.items() if importer.for_downloads]
        if origin.importer not in usable:
            raise unknown_name("dataset.get.importer", origin.importer, usable)
        if not origin.views and (self.views or self.options.fast or self.options.regions):
            raise InputError(
                f"{self.name} has no photos to encode. Leave out --views, --fast and --regions."
            )
        if lacking := lacking_extra(self.views):
            raise InputError(
                f"{lacking}\nIn a clone, make get DATASET={self.name} installs it by itself."
            )
        if self.n_photos and self.n_photos > origin.n_images:
            raise InputError(
                f"--photos {self.n_photos} asks for more than the {origin.n_images:,} of "
                f"{self.name}. Ask for fewer, or leave it out to get all."
            )
        downloads = [fetcher.at_hand(each) or fetcher.target(each) for each in origin.downloads]
        check_writable(self.out, downloads)
        if not self.overwrite:
            check_replaceable(self.out, self.views)


def lacking_extra(views: list[str]) -> InputError | None:
    """The error that names the extra which these views need, if it is not installed."""
    try:
        check_requests(views)
    except InputError as error:
        if not isinstance(error.__cause__, ImportError):
            raise
        return error
    return None


def checked_mirrors(given: Sequence[str]) -> list[str]:
    """The mirrors that were given, or else the one in $RMSL_MIRROR."""
    mirrors = list(given)
    if not mirrors and os.environ.get("RMSL_MIRROR"):
        mirrors = [os.environ["RMSL_MIRROR"]]
    for mirror in mirrors:
        if not is_url(mirror) and not Path(mirror).expanduser().is_dir():
            raise InputError(f"the mirror {mirror} is neither a folder nor an http(s) address.")
    return mirrors
