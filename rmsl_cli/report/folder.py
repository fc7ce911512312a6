"""An output folder: which of its files are ours, so that a later run leaves none of them stale."""

import html
import json
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.files import atomic_path, file_digest, write_text
from rmsl_cli.report.pack_manifest import MANIFEST, read_manifest

LISTING = ".rmsl-files.json"
FORMAT_VERSION = 1


class Folder:
    """Writes a run's files. `finish` removes those of the run before, unless they were edited."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The hash of each file that the run before wrote, by its name.
        self._earlier = self._listed() if (path / LISTING).is_file() else self._unlisted()
        self.written: list[Path] = []

    def write(self, name: str, text: str) -> None:
        """Write a text file, unless it is there already."""
        file = self.path / name
        if not file.is_file() or file.read_bytes() != text.encode():
            write_text(file, text)
        self.written.append(file)

    def copy(self, name: str, source: Path) -> None:
        """Copy a file from the store."""
        if not source.is_file():
            raise InputError(f"{name} has left the store ({source}); run the experiment again.")
        with atomic_path(self.path / name) as temporary:
            shutil.copyfile(source, temporary)
        self.written.append(self.path / name)

    def add_pack(self, files: Mapping[str, Path | bytes]) -> None:
        """Add a pack's files, each a file to copy or the bytes to write.

        None may take the place of a file that is the user's. If one would, none is added.
        """
        outputs = set(self.written)
        existing = [name for name in files if (self.path / name).is_file()]
        ours = {name for name in existing if self._is_ours(name)}
        unchanged = {name for name in existing if _has_content(self.path / name, files[name])}
        for name in files:
            file = self.path / name
            if file in outputs or file.is_dir():
                raise InputError(f"a method's file has the name of the output {file}; rename it.")
            if file.exists() and name not in ours and name not in unchanged:
                raise InputError(
                    f"{file} was edited or is not a run's, and the pack would replace it. "
                    "Move it, or set another out=; the results are in the store."
                )

        for name, content in files.items():
            if name not in unchanged:
                self._put(name, content)
            elif name in ours:
                self.written.append(self.path / name)
            else:
                # A file that we did not write must not become ours to change or delete.
                continue
            if isinstance(content, Path):
                _match_mode(self.path / name, content)

    def _put(self, name: str, content: Path | bytes) -> None:
        if isinstance(content, Path):
            self.copy(name, content)
            return
        with atomic_path(self.path / name) as temporary:
            temporary.write_bytes(content)
        self.written.append(self.path / name)

    def _is_ours(self, name: str) -> bool:
        """Whether an earlier run wrote this file as it is now."""
        if self._earlier.get(name) == file_digest(self.path / name):
            return True
        # The listing is a hidden file, which a copy of a pack easily loses.
        if name == MANIFEST:
            with suppress(InputError):
                return read_manifest(self.path) is not None
        return False

    def finish(self, keep: Collection[Path] = ()) -> None:
        """Remove what is stale, apart from the files in `keep`, and list what is ours now."""
        ours = self._digests(self.written)
        kept = {file.resolve() for file in keep}
        stale = {name: digest for name, digest in self._earlier.items() if name not in ours}
        for name, digest in stale.items():
            file = self.path / name
            is_edited_or_gone = self._digests([file]).get(name) != digest
            if is_edited_or_gone:
                continue
            if file.resolve() in kept:
                ours[name] = digest
            elif file.resolve().is_relative_to(self.path.resolve()):
                file.unlink(missing_ok=True)
                # Its folder goes too, if that is now empty.
                with suppress(OSError):
                    file.parent.rmdir()
        listing = {"format_version": FORMAT_VERSION, "files": ours}
        self.write(LISTING, json.dumps(listing, indent=0) + "\n")

    def _digests(self, files: Iterable[Path]) -> dict[str, str]:
        """The hash of each of these files that exists, by its name in the folder."""
        found = {}
        for file in files:
            # Another run in the same folder may remove it at any moment.
            with suppress(OSError, ValueError):
                found[file.relative_to(self.path).as_posix()] = file_digest(file)
        return found

    def _listed(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / LISTING).read_bytes())["files"])
        except (ValueError, KeyError, TypeError):
            return {}

    def _unlisted(self) -> dict[str, str]:
        """The files of a release that wrote no listing.

        Its report.html links to each exhibit by name, and was written after all the other files.
        """
        page = self.path / "report.html"
        if not page.is_file() or not (self.path / "results.csv").is_file():
            return {}
        links = re.findall(r'<a href="#s\d+">([^<]*)</a>', page.read_text("utf-8", "replace"))
        names = "|".join(re.escape(html.unescape(link)) for link in links)
        ours = re.compile(rf"({names})\.(csv|md|tex|pdf|png)|(run|tuned)(-\d+)?\.yaml|search\.csv")
        return self._digests(
            file
            for file in self.path.iterdir()
            if ours.fullmatch(file.name) and file.stat().st_mtime <= page.stat().st_mtime
        )


def _has_content(file: Path, content: Path | bytes) -> bool:
    if isinstance(content, Path):
        return file_digest(file) == file_digest(content)
    return file.read_bytes() == content


def _match_mode(file: Path, source: Path) -> None:
    """Give a copy the permissions of its source, so that a program can be run."""
    if file.stat().st_mode != source.stat().st_mode:
        shutil.copymode(source, file)
