"""Which files a dataset needs and where each can be had, found before any is downloaded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rmsl_cli.errors import warn
from rmsl_cli.importing.download.asking import Unavailable, probe
from rmsl_cli.importing.download.fetch import Fetcher, is_url
from rmsl_cli.importing.download.origin import Download
from rmsl_cli.importing.download.transfer import bytes_so_far


@dataclass(frozen=True)
class Located:
    """A file that can be had.

    `places` are those still worth asking. `bytes_to_get` is 0 for a file that is at hand, and None
    if neither the server nor the config knows the size.
    """

    download: Download
    places: list[str]
    bytes_to_get: int | None


def needed(downloads: Sequence[Download], fetcher: Fetcher) -> list[Download]:
    """The files to use if every address is alive. A substitute at hand saves a download."""
    chosen = [each for each in downloads if not each.instead_of]
    for substitute in downloads:
        replaced = [each for each in chosen if each.name in substitute.instead_of]
        if fetcher.at_hand(substitute) and not all(map(fetcher.at_hand, replaced)):
            chosen = [each for each in chosen if each not in replaced] + [substitute]
    return chosen


def locate(downloads: Sequence[Download], fetcher: Fetcher) -> list[Located]:
    """A living place for each file, the smallest first; or an error that names every dead one."""
    search = _Findings(fetcher)
    for download in needed(downloads, fetcher):
        search.look_for(download)
    for substitute in downloads:
        if search.dead.keys() & set(substitute.instead_of):
            search.look_for_substitute(substitute)
    if search.dead:
        raise fetcher.not_got(search.dead)
    return sorted(search.found.values(), key=_size)


def _size(located: Located) -> float:
    return math.inf if located.bytes_to_get is None else located.bytes_to_get


class _Findings:
    """The files that were found, and the causes for each that was not, by name."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self.found: dict[str, Located] = {}
        self.dead: dict[str, list[str]] = {}

    def look_for(self, download: Download) -> None:
        located, failures = self._first_alive(download)
        if located is None:
            self.dead[download.name] = failures
            return
        self.found[download.name] = located
        for failure in failures:
            warn(f"{failure} The next address is used.")

    def look_for_substitute(self, substitute: Download) -> None:
        lacking = [name for name in substitute.instead_of if name in self.dead]
        located, failures = self._first_alive(substitute)
        if located is None:
            self.dead[lacking[-1]] += [f"in its place, {failure}" for failure in failures]
            return
        for name in lacking:
            warn(f"{' '.join(self.dead.pop(name))} {substitute.name} is used in its place.")
        for name in substitute.instead_of:
            self.found.pop(name, None)
        self.found[substitute.name] = located

    def _first_alive(self, download: Download) -> tuple[Located | None, list[str]]:
        """The file at its first living place, if it has one, and why the earlier places failed."""
        places = self.fetcher.places(download)
        if self.fetcher.at_hand(download):
            on_disk = [place for place in places if not is_url(place) and Path(place).is_file()]
            return Located(download, on_disk + list(filter(is_url, places)), 0), []
        failures = []
        for index, place in enumerate(places):
            try:
                if not is_url(place):
                    raise Unavailable("there is no such file.")
                size = probe(place) or download.bytes
            except Unavailable as error:
                failures.append(f"{place}: {error}")
                continue
            if size is not None:
                size = max(size - bytes_so_far(place, self.fetcher.target(download)), 0)
            return Located(download, places[index:], size), failures
        return None, failures
