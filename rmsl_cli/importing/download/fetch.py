"""One of a dataset's files, from the first place that has it: this disk, a mirror or an address."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from rmsl_cli.errors import InputError, warn
from rmsl_cli.importing.download.asking import Unavailable
from rmsl_cli.importing.download.checks import checksum_fault, content_fault, has_own_checksum
from rmsl_cli.importing.download.origin import Download
from rmsl_cli.importing.download.transfer import remove_parts, transfer
from rmsl_cli.importing.download.waiting import sole_writer_of
from rmsl_cli.utils.written import Output

_UNVERIFIED_HINT = "If you trust it all the same, add --unverified."
_SET_ASIDE = Output("unverified download")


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

    def target(self, download: Download) -> Path:
        """Where a download is kept."""
        return self.folder / download.name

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
        paths = [self.target(download)]
        if self.accept_unverified:
            paths.append(self._set_aside(download))
        paths += [Path(place) for place in self.places(download) if not is_url(place)]
        return next((path for path in paths if path.is_file()), None)

    def fetch(self, download: Download, places: Sequence[str]) -> Fetched:
        """The file that is kept already, or else that of the first of `places` with a sound one."""
        if kept := self._kept(download):
            return kept
        failures = []
        for place in places:
            try:
                if not is_url(place):
                    return self._checked(download, Path(place))
                with sole_writer_of(self.target(download)):
                    # Another command may have got it meanwhile.
                    return self._kept(download) or self._downloaded(download, place)
            except Unavailable as error:
                failures.append(f"{place}: {error}")
                if len(failures) < len(places):
                    warn(f"{failures[-1]} Trying the next address.")
        raise self.not_got({download.name: failures})

    def not_got(self, failures: dict[str, list[str]]) -> InputError:
        """The error for files that no place gave. `failures` has each file's causes by its name."""
        lines = []
        for name, causes in failures.items():
            lines += [f"{name} could not be got:", *(f"  {cause}" for cause in causes)]
        targets = ", ".join(str(self.folder / name) for name in failures)
        lines.append(
            "Run the command again later, name a mirror with --mirror, or fetch what is lacking "
            f"yourself and save it as {targets}."
        )
        return InputError("\n".join(lines))

    def _set_aside(self, download: Download) -> Path:
        """Where a sound download with another checksum waits for --unverified."""
        return self.folder / "unverified" / download.name

    def _kept(self, download: Download) -> Fetched | None:
        """Check the file that is in the folder. It may be the user's, so it is never replaced."""
        target = self.target(download)
        path = target
        if not os.path.lexists(target):
            path = self._set_aside(download)
            if not (self.accept_unverified and path.is_file()):
                return None
        try:
            fetched = self._checked(download, path)
        except Unavailable as error:
            raise InputError(f"{path}: {error} To download it again, delete it.") from error
        return Fetched(download.name, path, fetched.verified and path == target)

    def _checked(self, download: Download, path: Path) -> Fetched:
        if not path.is_file():
            raise Unavailable("there is no such file.")
        difference = _difference(download, path, download.checksum)
        return self._accepted(download, path, difference)

    def _downloaded(self, download: Download, url: str) -> Fetched:
        target = self.target(download)
        part, difference = _sound_part(download, url, target)
        if kept := self._kept(download):
            # The user saved it meanwhile.
            return kept
        path = self._put_aside(download, part) if difference else part.replace(target)
        fetched = self._accepted(download, path, difference)
        remove_parts(target)
        return fetched

    def _put_aside(self, download: Download, part: Path) -> Path:
        path = self._set_aside(download)
        if os.path.lexists(path) and not _SET_ASIDE.ours([path]):
            raise InputError(
                f"the download of {download.name} has another checksum than the known one, and "
                f"would be kept as {path}. Move the file that is there, and run the command again."
            )
        path.parent.mkdir(exist_ok=True)
        _SET_ASIDE.note(part.replace(path))
        return path

    def _accepted(self, download: Download, path: Path, difference: str | None) -> Fetched:
        if difference and not self.accept_unverified:
            raise Unavailable(f"{difference}. {_UNVERIFIED_HINT}")
        if difference:
            warn(f"{path}: {difference}. The dataset and every caption will say so.")
        return Fetched(download.name, path, verified=not difference)


def _sound_part(
    download: Download, url: str, target: Path, may_repeat: bool = True
) -> tuple[Path, str | None]:
    """A whole download under its temporary name, and how it differs from its checksum.

    If it was joined from several answers, a fault may lie in the joining. It is then got once more.
    """
    received = transfer(url, target)
    may_repeat = may_repeat and received.is_joined
    try:
        difference = _difference(download, received.path, download.checksum or received.checksum)
    except Unavailable:
        if not may_repeat:
            # A whole part that is unsound would be resumed for ever.
            received.path.unlink()
            raise
    else:
        if not (difference and may_repeat) or has_own_checksum(download.name):
            return received.path, difference
    received.path.unlink()
    warn(f"{url}: the resumed download is faulty, and starts again.")
    return _sound_part(download, url, target, may_repeat=False)


def _difference(download: Download, path: Path, checksum: str | None) -> str | None:
    """How a sound file differs from its checksum. An unsound one is `Unavailable`."""
    difference = checksum_fault(path, checksum) if checksum else None
    # A file with the known checksum needs no test of the archive, which is slower.
    is_known = download.checksum is not None and difference is None
    if not is_known and (fault := content_fault(path, download.name)):
        raise Unavailable(f"{fault}.")
    return difference
