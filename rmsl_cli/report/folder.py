"""An output folder: which of its files are ours, so that a later run leaves none of them stale."""

import html
import json
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.files import atomic_path, file_digest, write_text

LISTING = ".rmsl-files.json"
FORMAT_VERSION = 1


class Folder:
    """Writes a run's files. `finish` removes those of the run before, unless they were edited."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._earlier = self._listed() if (path / LISTING).is_file() else self._of_release()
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

    def add(self, name: str, content: Path | bytes) -> None:
        """Add a file of a pack. It never takes the place of a file that is the user's."""
        file = self.path / name
        if file.is_file() and file not in self.written:
            found = file_digest(file)
            is_ours = self._earlier.get(name) == found
            is_same = (
                found == file_digest(content)
                if isinstance(content, Path)
                else file.read_bytes() == content
            )
            if is_same:
                # A file that we did not write must not become ours to delete.
                if is_ours:
                    self.written.append(file)
                return
            if not is_ours:
                raise InputError(
                    f"{file} was edited or is not a run's, and the pack would replace it. "
                    "Move it, or set another out=; the results are in the store."
                )
        elif file.exists():
            raise InputError(f"a method's file has the name of the output {file}; rename it.")
        if isinstance(content, Path):
            self.copy(name, content)
            # A program must stay executable.
            shutil.copymode(content, file)
        else:
            with atomic_path(file) as temporary:
                temporary.write_bytes(content)
            self.written.append(file)

    def finish(self, keep: Collection[Path] = ()) -> None:
        """Remove what is stale, apart from the files in `keep`, and list what is ours now."""
        ours = self._digests(self.written)
        kept = {file.resolve() for file in keep}
        for name, content in self._earlier.items():
            file = self.path / name
            if name in ours or self._digests([file]).get(name) != content:
                continue
            if file.resolve() in kept:
                ours[name] = content
            elif file.resolve().is_relative_to(self.path.resolve()):
                file.unlink(missing_ok=True)
                with suppress(OSError):
                    file.parent.rmdir()
        listing = {"format_version": FORMAT_VERSION, "files": ours}
        self.write(LISTING, json.dumps(listing, indent=0) + "\n")

    def _digests(self, files: Iterable[Path]) -> dict[str, str]:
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

    def _of_release(self) -> dict[str, str]:
        """A folder with no listing: report.html names its exhibits, and was written last."""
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
