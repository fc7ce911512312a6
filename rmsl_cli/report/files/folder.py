"""An output folder: a run replaces the report of the run before, and nothing of the user's."""

import html
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from rmsl_cli.errors import InputError
from rmsl_cli.report.files.pack_manifest import MANIFEST, read_manifest
from rmsl_cli.report.files.records_csv import read_results
from rmsl_cli.utils.files import atomic_path, digest, file_digest, write_text
from rmsl_cli.utils.written import REPORT, Output, exclusively

# A file to copy, or the bytes to write.
Content = Path | bytes

# No run lists the files in here, so none removes them.
HISTORY = "history"
# The files of `save=`, which may have taken hours to make.
_SAVED = ("splits/", "scores/", "models/")
# A checkout or a copy dates the files of one report a moment apart, in any order.
_SAME_MOMENT_SECONDS = 0.5


class Folder:
    """Writes a run's files under the rule of `written`. `overwrite` lifts that rule."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self.path = path
        self.output = Output(REPORT, overwrite, "overwrite=true (True in Python)", root=path)

    def check(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these names is that of a user's file."""
        unlisted = self._unlisted()
        self.output.check(*(self.path / name for name in names if name not in unlisted))

    def write(self, files: Mapping[str, Content], keep: Collection[Path] = ()) -> list[Path]:
        """Write all of a run's files or none, and remove the earlier run's, apart from `keep`."""
        for name, content in files.items():
            if isinstance(content, Path) and not content.is_file():
                raise InputError(
                    f"{name} has left the store ({content}); run the experiment again."
                )
        with exclusively():
            changed = [name for name in files if not has_content(self.path / name, files[name])]
            self.check(changed)
            self._adopt(self._unlisted(), files)
            self._put({name: files[name] for name in changed})
            self._match_modes(files)
            self._remove_stale(files, keep)
        return [self.path / name for name in files]

    def add_to_history(self, table: str) -> None:
        """Keep a results.csv for good."""
        file = self.path / HISTORY / f"{digest(table)[:12]}.csv"
        if not file.exists():
            write_text(file, table)

    def _put(self, files: Mapping[str, Content]) -> None:
        done = []
        try:
            for name, content in files.items():
                file = self.path / name
                if name.startswith(_SAVED) and file.is_file() and not self.output.overwrite:
                    self._copy_to_history(name)
                with atomic_path(file) as temporary:
                    if isinstance(content, Path):
                        shutil.copyfile(content, temporary)
                    else:
                        temporary.write_bytes(content)
                done.append(file)
        finally:
            # Also after an interrupt, or the next run would take these files for the user's.
            self.output.note(*done)

    def _match_modes(self, files: Mapping[str, Content]) -> None:
        """Give each copy the permissions of its source, so that a program can be run."""
        sources = {
            self.path / name: source
            for name, source in files.items()
            if isinstance(source, Path)
            and source.stat().st_mode != (self.path / name).stat().st_mode
        }
        for file in self.output.ours(sources):
            shutil.copymode(sources[file], file)

    def _remove_stale(self, current: Collection[str], keep: Collection[Path]) -> None:
        kept = {file.resolve() for file in keep}
        stale = [
            self.path / name
            for name in self.output.listed(self.path)
            if name not in current and (self.output.overwrite or not name.startswith(_SAVED))
        ]
        # A list may come from someone else, and name any path.
        inside = self.path.resolve()
        stale = [f for f in stale if f.resolve() not in kept and f.resolve().is_relative_to(inside)]
        self.output.remove(*stale)
        for folder in {file.parent for file in stale}:
            with suppress(OSError):
                folder.rmdir()

    def _copy_to_history(self, name: str) -> None:
        file = self.path / name
        with atomic_path(self.path / HISTORY / file_digest(file)[:12] / name) as temporary:
            shutil.copy2(file, temporary)

    def _adopt(self, names: Collection[str], files: Mapping[str, Content]) -> None:
        """List files that only seem to be ours, with a copy of each that is about to be lost."""
        for name in names:
            if name not in files or not has_content(self.path / name, files[name]):
                self._copy_to_history(name)
        self.output.note(*(self.path / name for name in names))

    def _unlisted(self) -> set[str]:
        """What seems to be a run's, in a folder from an early release, from git or from a copy."""
        if self.output.listed(self.path):
            return set()
        names = set()
        with suppress(InputError):
            if read_manifest(self.path):
                names.add(MANIFEST)
        with suppress(InputError, OSError):
            names.update(_files_of_report(self.path))
        return names


def _files_of_report(folder: Path) -> list[str]:
    """The files that a report.html names and that are no newer than it, as it is written last."""
    page = folder / "report.html"
    text = page.read_text("utf-8", "replace")
    # This raises an error unless the folder is a run's.
    read_results(folder / "results.csv")
    # The first release's page names each exhibit, and later ones link to its files.
    names = [html.unescape(name) for name in re.findall(r'<a href="#s\d+">([^<]*)</a>', text)]
    names += [unquote(name) for name in re.findall(r'href="\./([^"]+)\.\w+"', text)]
    exhibits = "|".join(map(re.escape, names))
    of_report = re.compile(
        rf"({exhibits})\.(csv|md|tex|pdf|png)|(run|tuned)(-\d+)?\.yaml"
        r"|search\.csv|results\.(csv|json)|report\.html"
    )
    latest = page.stat().st_mtime + _SAME_MOMENT_SECONDS
    return [
        file.name
        for file in folder.iterdir()
        if of_report.fullmatch(file.name) and file.is_file() and file.stat().st_mtime <= latest
    ]


def has_content(file: Path, content: Content) -> bool:
    """Whether a file is there, and is what writing `content` would make it."""
    if not file.is_file():
        return False
    if isinstance(content, Path):
        return file_digest(file) == file_digest(content)
    return file.read_bytes() == content
