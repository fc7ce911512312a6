"""The files that a program uses, as far as its arguments and its code name them.

No system can portably say what a program opened, and a stored cell is not run at all. So this reads
the code: its imports, and each word in it that is the name of a file.
"""

import ast
import glob
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.runner.outside.folder_files import CODE_SUFFIXES, is_code, is_installed, is_private
from rmsl_cli.runner.store.definitions import imported_names
from rmsl_cli.utils.files import file_stamp

_CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg")
_LARGEST_READ = 2**20
_COMMENT = re.compile(r"(^|\s)(#|//|% ).*", re.MULTILINE)
_QUOTED = re.compile(r'"([^"\n]+)"|\'([^\'\n]+)\'')
_WORD = re.compile(r"[^\s\"'`=,;:|&<>()\[\]\0]+")
# A part of a name that is filled in as the program runs: $seed, ${seed}, {seed} or %d.
_VARIABLE = re.compile(r"\$\w+|\$?\{[^{}]*\}|%\d*[sd]")


class _Mention(NamedTuple):
    """A file or a folder: its name as the program's folder sees it, and where it really is."""

    name: Path
    path: Path

    def __truediv__(self, below: str | Path) -> "_Mention":
        return _Mention(self.name / below, self.path / below)

    @property
    def parents(self) -> list["_Mention"]:
        """The folder that holds it. For a link, that of its target comes first."""
        folders = dict.fromkeys((self.path.resolve().parent, self.path.parent.resolve()))
        return [_Mention(self.name.parent, folder) for folder in folders]


class Mentions:
    """`found` has each file by its path as seen from `folder`, where the program runs.

    With `whole_subfolders`, a subfolder that is named is found too, and stands for all its files.
    """

    def __init__(self, folder: Path, whole_subfolders: bool) -> None:
        self.found: dict[str, Path] = {}
        self._folder = _Mention(Path(), folder)
        self._whole_subfolders = whole_subfolders
        self._met: set[Path] = set()
        # A queue, since a large program would go deeper than Python may recurse.
        self._to_read: deque[Callable[[], None]] = deque()

    def follow_arguments(self, arguments: Sequence[str]) -> None:
        """Find what a command line names, even inside the text that `sh -c` runs."""
        for name in named_by_arguments(arguments, self._folder.path):
            self._follow_file(self._folder / name)
        words = [word for argument in arguments for word in _words(argument)]
        self._follow_words([*words, *arguments], [self._folder], has_bare_names=True)
        self._read_all()

    def follow_module(self, file: Path, texts: Iterable[str] = ()) -> None:
        """Find the files that a module names, or the texts that it is given."""
        place = _Mention(Path(os.path.relpath(file, self._folder.path)), file)
        words, _ = _read_python(file, "", file_stamp(file))
        self._follow_words([*words, *texts], [*place.parents, self._folder], has_bare_names=False)
        self._read_all()

    def _read_all(self) -> None:
        while self._to_read:
            self._to_read.popleft()()

    def _add(self, place: _Mention, read: Callable[[], None] | None = None) -> None:
        """Note a file, and `read` it later unless it was met before, by any name."""
        real = place.path.resolve()
        name = Path(os.path.normpath(place.name)).as_posix()
        # Two files may have one name, beside a link and beside its target.
        if self.found.setdefault(name, place.path).resolve() != real:
            self.found[Path(os.path.relpath(real, self._folder.path)).as_posix()] = real
        if read and real not in self._met:
            self._met.add(real)
            self._to_read.append(read)

    def _follow_file(self, file: _Mention) -> None:
        self._add(file, partial(self._read, file))

    def _read(self, file: _Mention) -> None:
        if file.path.stat().st_size > _LARGEST_READ:
            return
        if _is_python(file.path):
            self._read_module(file, "", file.parents)
        elif is_code(file.path) or file.path.suffix in _CONFIG_SUFFIXES:
            words = _words(_COMMENT.sub("", file.path.read_text("utf-8", "replace")))
            folders = [self._folder, *file.parents]
            self._follow_words(words, folders, has_bare_names=is_code(file.path))

    def _read_module(self, file: _Mention, package: str, roots: list[_Mention]) -> None:
        words, imports = _read_python(file.path, package, file_stamp(file.path))
        # A folder that is named may be one that the script adds to sys.path.
        named = self._follow_words(words, [self._folder, *file.parents], has_bare_names=False)
        for module in imports:
            self._follow_import(module, list(dict.fromkeys([*roots, *named])))

    def _follow_import(self, module: str, roots: list[_Mention]) -> None:
        for relative, package in _files_of_module(module):
            for file in (root / relative for root in roots):
                if os.path.isfile(file.path):
                    self._add(file, partial(self._read_module, file, package, roots))

    def _follow_words(
        self, words: Sequence[str], folders: list[_Mention], has_bare_names: bool
    ) -> list[_Mention]:
        """Follow each word that names something in one of the folders. Return the folders named.

        With `has_bare_names`, code may be named without its suffix, as MATLAB's functions are.
        """
        names = dict.fromkeys(name for word in words for name in _readings(word))
        folders = list(dict.fromkeys(folders))
        subfolders = [each for each in _matches(names, folders) if each.path.is_dir()]
        for subfolder in subfolders:
            self._follow_folder(subfolder)
        # As after `cd`, or in os.path.join("tables", "a.txt").
        folders += subfolders
        for each in _matches(names, folders):
            if each.path.is_file():
                self._follow_file(each)
        if has_bare_names:
            for folder in folders:
                for name in sorted(glob.glob("*.*", root_dir=folder.path)):
                    stem, suffix = os.path.splitext(name)
                    is_named = stem in names and suffix.lower() in CODE_SUFFIXES - {".py"}
                    if is_named and (folder / name).path.is_file():
                        self._follow_file(folder / name)
        for option, module in pairwise(words):
            if option == "-m" and re.fullmatch(r"[\w.]+", module):
                self._follow_import(f"{module}.__main__", folders)
        return subfolders

    def _follow_folder(self, folder: _Mention) -> None:
        main = folder / "__main__.py"
        if main.path.is_file():
            self._follow_file(main)
        elif self._whole_subfolders and _is_subfolder(folder.name):
            self._add(folder)


def named_by_arguments(arguments: Sequence[str], folder: Path) -> list[str]:
    """The files that are a whole argument, or follow an option as in --config=small.yaml."""
    names = []
    for text in (*arguments, *(argument.partition("=")[2] for argument in arguments)):
        is_package = bool(text) and os.path.isfile(folder / text / "__main__.py")
        name = os.path.join(text, "__main__.py") if is_package else text
        # An interpreter is left out, as the versions of our own libraries are.
        if os.path.isfile(folder / name) and not is_installed(folder / name):
            names.append(name)
    return names


def _is_subfolder(name: Path) -> bool:
    parts = Path(os.path.normpath(name)).parts
    return bool(parts) and not name.is_absolute() and ".." not in parts


def _is_python(file: Path) -> bool:
    with file.open("rb") as stream:
        first_line = stream.readline(200)
    return file.suffix == ".py" or (first_line.startswith(b"#!") and b"python" in first_line)


def _words(text: str) -> list[str]:
    """A text's words in their order, and then whatever stands in quotes, which may hold spaces."""
    return _WORD.findall(text) + [double or single for double, single in _QUOTED.findall(text)]


def _readings(word: str) -> Iterator[str]:
    """The names that a word may stand for. In them, * is a wildcard."""
    if not word.isprintable():
        return
    pattern = _VARIABLE.sub("*", word)
    # Of the machine's own files, only scripts count.
    if pattern.startswith("/") and "*" not in pattern and Path(pattern).suffix in CODE_SUFFIXES:
        yield pattern
    # A path often starts with the script's own folder, as in $(dirname $0)/train.py.
    pattern = re.sub(r"^\*?/+", "", pattern)
    stem, suffix = os.path.splitext(pattern)
    # A name such as {name}.txt would match the user's notes too.
    says_enough = suffix[1:].isalnum() and ("*" in word or any(map(str.isalnum, stem)))
    if pattern and ("*" not in pattern or says_enough):
        yield pattern


def _matches(names: Iterable[str], folders: Sequence[_Mention]) -> Iterator[_Mention]:
    for name in names:
        for folder in folders:
            if "*" in name:
                found = sorted(glob.glob(name, root_dir=folder.path))
            else:
                found = [name] if os.path.exists(folder.path / name) else []
            for each in (folder / match for match in found):
                is_readable = os.access(each.path, os.R_OK)
                if is_readable and not is_private(each.path) and not is_installed(each.path):
                    yield each


def _files_of_module(name: str) -> Iterator[tuple[Path, str]]:
    """Where each part of a dotted name may lie, and the package that it would then be in."""
    parts = name.split(".")
    for depth in range(1, len(parts) + 1):
        *above, last = parts[:depth]
        yield Path(*above, f"{last}.py"), ".".join(above)
        yield Path(*above, last, "__init__.py"), ".".join(parts[:depth])


@lru_cache(maxsize=1024)
def _read_python(file: Path, package: str, _stamp: tuple[int, ...]) -> tuple[list[str], list[str]]:
    """The words in a module's strings, apart from its docstrings, and what it imports."""
    try:
        tree = ast.parse(file.read_bytes())
        imports = list(imported_names(tree, package))
    except (SyntaxError, ValueError, ImportError, OSError):
        # The script may be for another version of Python. If it is broken, its run will say so.
        return [], []
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    words: list[str] = []
    for node in ast.walk(tree):
        if node not in docstrings and (text := _string(node)):
            words += dict.fromkeys([text, *_words(text)])
    return words, imports


def _string(node: ast.AST) -> str:
    """The text of a string, with braces for what an f-string fills in; else empty."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_string(part) or "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
