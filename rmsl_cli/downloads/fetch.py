"""A dataset's files from the first place that has them: this disk, a mirror or their addresses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from rmsl_cli.downloads.checks import archive_fault, checksum_fault, holds_file
from rmsl_cli.downloads.origin import Download
from rmsl_cli.downloads.transfer import Unavailable, remove_parts, transfer
from rmsl_cli.errors import InputError, warn

_UNVERIFIED_HINT = "If you trust it all the same, add --unverified."


@dataclass(frozen=True)
class Fetched:
    """A file that is ready to import. It is not `verified` if its checksum differs."""

    name: str
    path: Path
    verified: bool


def is_url(place: str) -> bool:
    """Whether a mirror or an address is on the web, and not a folder or file."""
    return place.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Fetcher:
    """Keeps downloads in `folder`. With `mirrors`, only those are asked, never the addresses."""

    folder: Path
    mirrors: Sequence[str] = ()
    accept_unverified: bool = False

    def places(self, download: Download) -> list[str]:
        """The addresses or paths at which a file is looked for, in order."""
        if not self.mirrors:
            return list(download.urls)
        return [
            f"{mirror.rstrip('/')}/{quote(download.name)}"
            if is_url(mirror)
            else str(Path(mirror).expanduser() / download.name)
            for mirror in self.mirrors
        ]

    def at_hand(self, download: Download) -> Path | None:
        """The file, not yet checked, if nothing needs to be downloaded for it."""
        paths = [self.folder / download.name]
        if self.accept_unverified:
            paths.append(self._set_aside(download))
        paths += [Path(place) for place in self.places(download) if not is_url(place)]
        return next((path for path in paths if path.is_file()), None)

    def fetch_all(self, downloads: Sequence[Download]) -> list[Fetched]:
        """Every file that is needed, checked."""
        fetched: list[Fetched] = []
        for download in downloads:
            name = download.unless_found
            is_in_earlier = name and any(holds_file(earlier.path, name) for earlier in fetched)
            if not is_in_earlier:
                fetched.append(self._fetch(download))
        return fetched

    def _fetch(self, download: Download) -> Fetched:
        target = self.folder / download.name
        set_aside = self._set_aside(download)
        if target.is_file():
            # It may be the user's only copy, so it is never replaced.
            return self._kept(download, target)
        if self.accept_unverified and set_aside.is_file():
            return self._kept(download, set_aside, known_to_differ=True)
        failures = []
        for place in self.places(download):
            try:
                if is_url(place):
                    return self._downloaded(download, place)
                return self._checked(download, Path(place))
            except Unavailable as error:
                failures.append(f"{place}: {error}")
                if len(failures) < len(self.places(download)):
                    warn(f"{failures[-1]} Trying the next address.")
        causes = "".join(f"\n  {failure}" for failure in failures)
        raise InputError(
            f"{download.name} could not be got:{causes}\nRun the command again later, name a "
            f"mirror with --mirror, or fetch the file yourself and save it as {target}."
        )

    def _set_aside(self, download: Download) -> Path:
        """Where a sound download with another checksum waits for --unverified."""
        return self.folder / "unverified" / download.name

    def _kept(self, download: Download, path: Path, known_to_differ: bool = False) -> Fetched:
        """Check a file that is already in the folder. If it is faulty, no address is tried."""
        try:
            fetched = self._checked(download, path)
        except Unavailable as error:
            raise InputError(f"{path}: {error} To download it again, delete it.") from error
        return Fetched(download.name, path, fetched.verified and not known_to_differ)

    def _checked(self, download: Download, path: Path) -> Fetched:
        if not path.is_file():
            raise Unavailable("there is no such file.")
        difference = _difference(download, path, download.checksum)
        return self._accepted(download, path, difference)

    def _downloaded(self, download: Download, url: str) -> Fetched:
        target = self.folder / download.name
        self.folder.mkdir(parents=True, exist_ok=True)
        received = transfer(url, target)
        try:
            difference = _difference(
                download, received.path, download.checksum or received.checksum
            )
        except Unavailable:
            # A whole part that is unsound would be resumed for ever.
            received.path.unlink()
            raise
        path = self._set_aside(download) if difference else target
        path.parent.mkdir(exist_ok=True)
        received.path.replace(path)
        fetched = self._accepted(download, path, difference)
        remove_parts(target)
        return fetched

    def _accepted(self, download: Download, path: Path, difference: str | None) -> Fetched:
        if difference and not self.accept_unverified:
            raise Unavailable(f"{difference}. {_UNVERIFIED_HINT}")
        if difference:
            warn(f"{path}: {difference}. The dataset and every caption will say so.")
        return Fetched(download.name, path, verified=not difference)


def _difference(download: Download, path: Path, checksum: str | None) -> str | None:
    """How a sound archive differs from its checksum. An unsound one is `Unavailable`."""
    difference = checksum_fault(path, checksum) if checksum else None
    # A file with the known checksum needs no test of the archive, which is slower.
    is_known = download.checksum is not None and difference is None
    if not is_known and (fault := archive_fault(path, download.name)):
        raise Unavailable(f"{fault}.")
    return difference
