"""Hashes of some of this package's code, and of all of ours that it uses.

Names are followed from one definition to the next, so the rest of a module does not count, and
nor does the module's place. A class counts whole. An object that the code is merely given is
not followed: its class, or the methods that are called, must be among the roots.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from rmsl_cli.runner.store.definitions import LOOSE, Module
from rmsl_cli.utils.files import digest
from rmsl_cli.utils.remembering import remembered

PACKAGE = "rmsl_cli"
T = TypeVar("T")


class DefinitionName(NamedTuple):
    """A definition's module, and its name there."""

    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


class Package:
    """The files of a package, as they were when it was first asked for a hash."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}
        self._contents: dict[Path, bytes] = {}
        for file in sorted(_files_in(folder)):
            self._contents[file] = file.read_bytes()
            if file.suffix == ".py":
                parts = file.relative_to(folder).with_suffix("").parts
                self._files[".".join([PACKAGE, *parts]).removesuffix(".__init__")] = file
        self._module = cache(self._parse)
        self._version = digest([(str(file), self._file_digest(file)) for file in self._contents])

    def modules_in(self, *packages: str) -> list[str]:
        """The modules of some subpackages."""
        prefixes = tuple(f"{package}." for package in packages)
        return [module for module in self._files if module.startswith(prefixes)]

    def digest(self, roots: Sequence[str], without: Collection[str] = ()) -> str:
        """A hash of some modules or definitions, and of all that they use but for `without`."""
        return self.remembered(digest(roots, sorted(without)), lambda: self._digest(roots, without))

    def remembered(self, question: str, answer: Callable[[], T]) -> T:
        """What the code alone decides, from the user's cache until a file of the package changes.

        That spares a later command the parsing or importing that the answer took.
        """
        return remembered("code", self._folder, self._version, question, answer)

    def reached(
        self, roots: Sequence[str], without: Collection[str] = ()
    ) -> dict[DefinitionName, list[tuple[str, DefinitionName | str]]]:
        """Each definition that the roots lead to, with what each name in it stands for."""
        waiting: list[DefinitionName] = []
        for root in roots:
            places = [place for place in self._resolve(root) if isinstance(place, DefinitionName)]
            if not places and root not in self._files:
                raise LookupError(f"{root} is to be hashed, but there is no such code")
            waiting += places
        found = {}
        # The list grows as it is read.
        for place in waiting:
            if place not in found:
                found[place] = [link for link in self._links(place) if str(link[1]) not in without]
                waiting += [
                    target for _, target in found[place] if isinstance(target, DefinitionName)
                ]
        return found

    def _digest(self, roots: Sequence[str], without: Collection[str]) -> str:
        found = self.reached(roots, without)
        # Our own definitions are known by the order in which they were met, and not by module.
        numbers = {place: number for number, place in enumerate(found)}
        parts = []
        for place, links in found.items():
            targets = [(use, to if isinstance(to, str) else numbers[to]) for use, to in links]
            parts.append((self._module(place.module).definition(place.name).digest, targets))
        return digest(parts)

    def _links(self, place: DefinitionName) -> Iterator[tuple[str, DefinitionName | str]]:
        module = self._module(place.module)
        for use in module.definition(place.name).uses:
            if use == "__file__":
                yield use, self._data_digest(self._files[place.module].parent)
            # A method that counts alone does not draw in the rest of its class.
            owner, is_method, _ = place.name.partition(".")
            if is_method and use.startswith(f"{owner}."):
                if (member := ".".join(use.split(".")[:2])) in module.statements:
                    yield use, DefinitionName(place.module, member)
            else:
                for target in self._look_up(place.module, use):
                    yield use, target

    def _resolve(self, full_name: str, is_root: bool = True) -> Iterator[DefinitionName | str]:
        """The definitions behind a full dotted name. Another library's name stands for itself."""
        module = full_name
        rest: list[str] = []
        while module and module not in self._files:
            module, _, last = module.rpartition(".")
            rest.insert(0, last)
        name = ".".join(rest)
        if not module:
            yield full_name
        elif not name:
            yield from (DefinitionName(module, each) for each in self._module(module).statements)
        elif not is_root:
            yield from self._look_up(module, name)
        elif name in self._module(module).statements:
            yield DefinitionName(module, name)

    def _look_up(self, module: str, use: str) -> Iterator[DefinitionName | str]:
        """What a dotted name stands for in a module. A local name or a built-in gives nothing."""
        first, dot, rest = use.partition(".")
        if LOOSE in self._module(module).statements:
            yield DefinitionName(module, LOOSE)
        if first in self._module(module).statements:
            yield DefinitionName(module, first)
        for target in dict.fromkeys(self._module(module).imports.get(first, [])):
            yield from self._resolve(target + dot + rest, is_root=False)

    def _parse(self, module: str) -> Module:
        file = self._files[module]
        package = module if file.stem == "__init__" else module.rpartition(".")[0]
        return Module(self._contents[file], package)

    def _data_digest(self, folder: Path) -> str:
        """A hash of the data files that a module may find by its own path."""
        files = [f for f in self._contents if f.is_relative_to(folder) and f.suffix != ".py"]
        return digest([(file.name, self._file_digest(file)) for file in files])

    def _file_digest(self, file: Path) -> str:
        return hashlib.sha256(self._contents[file]).hexdigest()


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        # Editors and file managers leave hidden files, which must not change a pack's keys.
        if path.name == "__pycache__" or path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _files_in(path)
        elif path.is_file():
            yield path


@cache
def our_package() -> Package:
    """The code that is running."""
    return Package(Path(__file__).parents[2])
