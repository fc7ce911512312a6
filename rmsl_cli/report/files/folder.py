"""An output folder: a run replaces the report of the run before, and nothing of the user's."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rmsl_cli.errors import InputError
from rmsl_cli.utils.files import atomic_path, digest, file_digest, write_text
from rmsl_cli.utils.written import REPORT, Output, exclusively

# A file to copy, or the bytes to write.
Content = Path | bytes

# No run lists the files in here, so none removes them.
HISTORY = "history"
# The files of `save=`, which may have taken hours to make.
_SAVED = ("splits/", "scores/", "models/")


class Folder:
    """Writes a run's files under the rule of `written`. `overwrite` lifts that rule."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self.path = path
        self.output = Output(REPORT, overwrite, "overwrite=true (True in Python)", root=path)

    def check(self, names: Iterable[str]) -> None:
        """Refuse to go on if one of these names is that of a user's file."""
        self.output.check(*(self.path / name for name in names))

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
            self._put({name: files[name] for name in changed})
            if self.output.overwrite:
                # A file that needed no writing is taken over too, so that once is enough.
                self.output.note(*(self.path / name for name in files if name not in changed))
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


def has_content(file: Path, content: Content) -> bool:
    """Whether a file is there, and is what writing `content` would make it."""
    if not file.is_file():
        return False
    if isinstance(content, Path):
        return file_digest(file) == file_digest(content)
    return file.read_bytes() == content
