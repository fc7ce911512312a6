"""A user's method file and the modules of theirs that it imports, read once.

Every process runs these bytes, so what ran is what was hashed, whatever happens to the files.
A plain import and a hash of the folder would not do: a worker could import a file that was edited
after the hash was taken, an edit to one method would retrain all others in the folder, and the
helper modules of two folders would collide in `sys.modules`.
"""

import ast
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from rmsl_cli.errors import InputError
from rmsl_cli.runner.outside.folder_files import files_under
from rmsl_cli.runner.store.definitions import imported_names
from rmsl_cli.utils.files import digest

_MAIN = "rmsl_user_method"
_LIBRARIES = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
# With one of these, a file can load code that no import statement names.
_LOADERS = (b"import_module", b"__import__", b"spec_from_file_location", b"runpy", b"exec(")


class _SourceText(NamedTuple):
    file: Path
    text: bytes


@dataclass(eq=False)
class UserCode:
    """`sources` has each module's file and bytes. It is also the importer that serves them."""

    file: Path
    sources: dict[str, _SourceText] = field(default_factory=dict)
    data_files: list[Path] = field(default_factory=list)
    # The files whose content is part of a cell's key.
    _hashed: set[Path] = field(default_factory=set)
    # Packages without an __init__.py have no source, and must not outlive a block either.
    _folders: set[str] = field(default_factory=set)
    _modules: dict[str, ModuleType] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_modules": {}}

    @classmethod
    def read(cls, file: Path) -> "UserCode":
        """Run a method's file, and keep it with all that it imports, now or later."""
        code = cls(file, {_MAIN: _SourceText(file, file.read_bytes())})
        with code.running():
            code._follow_imports()
        texts = [source.text for source in code.sources.values()]
        loads_by_name = any(word in text for text in texts for word in _LOADERS)
        in_folder = files_under(file.parent, with_private=True)
        code.data_files = [each for each in in_folder if _is_data(each, file.parent)]
        if loads_by_name:
            # Any module that it could import may be one that it runs.
            beside = files_under(file.parent)
            importable = files_under(file.parents[1], enter=str.isidentifier)
            code.data_files += sorted({f for f in (*beside, *importable) if f.suffix == ".py"})
        code._hashed = {*code.data_files, *(source.file for source in code.sources.values())}
        return code

    @property
    def unhashed(self) -> list[Path]:
        """The modules that the method has loaded in ways that could not be seen beforehand."""
        return [file for file, _ in self.sources.values() if file not in self._hashed]

    @property
    def digest(self) -> str:
        """A hash of each module's name and source."""
        return digest({name: text.hex() for name, (_, text) in self.sources.items()})

    @contextmanager
    def running(self) -> Iterator[ModuleType]:
        """The method's module. Its helpers can be imported inside the block, and only there."""
        folders = [str(self.file.parent), str(self.file.parents[1])]
        hidden = self._withdraw()
        importer: Any = self
        sys.modules.update(self._modules)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), importer)
        sys.path += folders
        try:
            yield self._main_module()
        finally:
            sys.meta_path.remove(importer)
            for folder in folders:
                sys.path.remove(folder)
            self._modules = self._withdraw()
            sys.modules.update(hidden)

    def _withdraw(self) -> dict[str, ModuleType]:
        """Take the modules that have this code's names out of `sys.modules`, and return them."""
        names = (*self.sources, *self._folders)
        return {name: sys.modules.pop(name) for name in names if name in sys.modules}

    def _main_module(self) -> ModuleType:
        try:
            return import_module(_MAIN)
        except (Exception, SystemExit) as error:
            own = {str(file) for file, _ in self.sources.values()}
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
            place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else self.file
            raise InputError(f"{place}: {type(error).__name__}: {error}") from error

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        """Python's hook for finding a module."""
        if name not in self.sources:
            self._keep(name, PathFinder.find_spec(name, path))
        if name not in self.sources:
            return None
        file, text = self.sources[name]
        package = [str(file.parent)] if file.name == "__init__.py" else None
        return spec_from_file_location(
            name, file, loader=_Loader(file, text), submodule_search_locations=package
        )

    def _keep(self, name: str, spec: ModuleSpec | None) -> None:
        """Keep a module's source, unless it belongs to a library or to rmsl."""
        if spec is None or name.partition(".")[0] == "rmsl_cli" or name in self.sources:
            return
        place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
        if any(place.is_relative_to(folder) for folder in _LIBRARIES):
            return
        if spec.origin is None:
            self._folders.add(name)
        elif place.suffix == ".py":
            self.sources[name] = _SourceText(place, place.read_bytes())

    def _follow_imports(self) -> None:
        """Add the modules that are imported inside functions, without running them."""
        followed: set[str] = set()
        while name := next((name for name in self.sources if name not in followed), None):
            followed.add(name)
            file, text = self.sources[name]
            try:
                tree = ast.parse(text)
            except SyntaxError:
                continue  # Reported if the module is ever imported.
            package = name if file.name == "__init__.py" else name.rpartition(".")[0]
            for dotted in imported_names(tree, package):
                parts, folders = dotted.split("."), list(sys.path)
                for depth, part in enumerate(parts, start=1):
                    spec = PathFinder.find_spec(part, folders)
                    self._keep(".".join(parts[:depth]), spec)
                    folders = list((spec and spec.submodule_search_locations) or ())


class _Loader(Loader):
    def __init__(self, file: Path, text: bytes) -> None:
        self._file = file
        self._text = text

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._text, self._file, "exec", dont_inherit=True), vars(module))


def _is_data(file: Path, folder: Path) -> bool:
    """Neither code nor a method's config."""
    return file.suffix != ".py" and not (file.suffix == ".yaml" and file.parent == folder)
