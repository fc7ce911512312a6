"""A cell's three keys. Each hashes what one stage depends on, and the key of the stage before."""

import ast
import os
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rmsl_cli.data.dataset import Dataset
from rmsl_cli.data.masks import Masks
from rmsl_cli.errors import DataWarning, warn
from rmsl_cli.files import digest, file_digest, file_stamp
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import EXTERNAL, Cell, Code, Source
from rmsl_cli.runner.external import scores_path
from rmsl_cli.runner.store import Store
from rmsl_cli.runner.user_code import files_under, imported_names

_PACKAGE = Path(__file__).parents[1]
# File times are too coarse to tell two writes apart unless the last one is this old.
_SETTLED_SECONDS = 3
# A folder that a parameter names is known by its files' stamps, if their content is more than this.
_FOLDER_BYTES = 256 * 2**20
_FOLDER_FILES = 200_000

Stamps = tuple[tuple[Path, tuple[int, ...]], ...]


@dataclass(frozen=True)
class Keys:
    """`code` and `data` are parts of `fit`. `files` were hashed too, and had these stamps."""

    fit: str
    scores: str
    record: str
    code: str
    data: str
    files: Stamps


class _Input(NamedTuple):
    """A file or a folder that a method may read."""

    content: str
    stamps: Stamps


@cache
def _parsed(module: str) -> tuple[str, list[str]]:
    """A hash of a module of ours that ignores comments and layout, and those that it imports."""
    file = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    if not file.is_file():
        return "", []
    tree = ast.parse(file.read_bytes())
    return digest(ast.dump(tree)), [n for n in imported_names(tree) if n.startswith("rmsl_cli.")]


@cache
def _modules_digest(*modules: str) -> str:
    """A hash of some modules of ours and of all that they import."""
    waiting, hashes = [f"rmsl_cli.{module}" for module in modules], {}
    while waiting:
        if (module := waiting.pop()) not in hashes:
            hashes[module], imported = _parsed(module)
            waiting += imported
    return digest(hashes)


@cache
def code_digest(code: Code) -> str:
    """A hash of a method and of the code that splits, scales and builds it."""
    modules = ["runner.shared", "runner.building"]
    if code.digest:
        # Someone else's code may reach any of our methods in ways that are not followed here.
        files = sorted([*_PACKAGE.glob("methods/**/*.py"), *_PACKAGE.glob("numerics/*.py")])
        modules += [".".join(file.relative_to(_PACKAGE).with_suffix("").parts) for file in files]
    elif code != EXTERNAL:
        modules.append(code.module.removeprefix("rmsl_cli."))
    return digest(code.class_name, code.digest, _modules_digest(*modules))


def _named_paths(value: object) -> Iterator[Path]:
    """The files and folders that a parameter's value names."""
    if isinstance(value, tuple):
        for part in value:
            yield from _named_paths(part)
    # A lone slash is a separator, not the whole file system.
    elif isinstance(value, str) and value.strip("/\\"):
        path = os.path.expanduser(value)
        if os.path.exists(path):
            yield Path(path).absolute()


def _of_masks(masks: Masks) -> tuple[dict[str, str], str | None]:
    present = {view: fingerprint(mask) for view, mask in masks.present.items()}
    return present, None if masks.known is None else fingerprint(masks.known)


def masks_digest(dataset: Dataset) -> str:
    """A hash of what a dataset lacks, and of its folds."""
    folds = [(fingerprint(fold.parts), _of_masks(fold.masks)) for fold in dataset.folds]
    return digest(_of_masks(dataset.masks), folds)


def decisions_key(record: str) -> str:
    """The key of a record's measures of decisions, which are made only when asked for."""
    return digest(record, _modules_digest("runner.deciding", "evaluation.jackknife"))


class KeyMaker:
    """Computes keys, reading each view and each file once."""

    def __init__(self, store: Store, open_source: Callable[[Source], Dataset]) -> None:
        self._store, self._open = store, open_source
        self._labels = cache(self._labels_digest)
        self._view = cache(self._view_digest)
        self._input = cache(self._read_input)

    def __call__(self, cell: Cell) -> Keys:
        data, code, params = self.data(cell), code_digest(cell.code), dict(cell.params)
        inputs = {name: self._input(path) for name, path in self._paths(cell).items()}
        contents = {name: each.content for name, each in inputs.items()}
        training = replace(cell.protocol, scored_on="test").values()
        fit = digest(data, cell.views, cell.scaling, training, params, code, contents)
        scores = digest(fit, cell.protocol.scored_on, _modules_digest("runner.scoring"))
        record = digest(scores, _modules_digest("evaluation.evaluate", "evaluation.jackknife"))
        stamps = tuple(stamp for each in inputs.values() for stamp in each.stamps)
        return Keys(fit, scores, record, code, data, stamps)

    def data(self, cell: Cell) -> str:
        """A hash of the labels and views that a cell reads."""
        return digest(self._labels(cell.source), [self._view(cell.source, v) for v in cell.views])

    @staticmethod
    def _paths(cell: Cell) -> dict[str, Path]:
        """What a method may read, each by a name that moving them all leaves alone."""
        if cell.code == EXTERNAL:
            return {"scores": scores_path(cell)}
        user = cell.code.user_code
        named = _named_paths(tuple(value for _, value in cell.params)) if cell.code.digest else []
        # A folder that scikit-learn is given is a cache, which it writes to.
        read = (path for path in named if path.is_file() or (user and path.is_dir()))
        paths = {f"/{number}": path for number, path in enumerate(read)}
        if user:
            paths |= {os.path.relpath(path, user.file.parent): path for path in user.data_files}
        return paths

    def _read_input(self, path: Path) -> _Input:
        if not path.is_dir():
            stamp = file_stamp(path)
            return _Input(file_digest(path), ((path, stamp),))
        found = (file for file in files_under(path) if not file.is_relative_to(self._store.folder))
        files = list(islice(found, _FOLDER_FILES + 1))
        if len(files) > _FOLDER_FILES:
            warn(f"{path} has too many files to watch, so a method that names it is always trained")
            return _Input(uuid.uuid4().hex, ())
        stamps = tuple((file, file_stamp(file)) for file in files)
        is_small = sum(file.stat().st_size for file in files) <= _FOLDER_BYTES
        contents = {
            file.relative_to(path).as_posix(): file_digest(file) if is_small else stamp
            for file, stamp in stamps
        }
        return _Input(digest(contents), stamps)

    def _labels_digest(self, source: Source) -> str:
        dataset = self._open(source)
        arrays = (dataset.labels, dataset.labeled, dataset.split)
        prints = [None if a is None else fingerprint(a) for a in arrays]
        return digest(dataset.classes, prints, masks_digest(dataset))

    def _view_digest(self, source: Source, view: str) -> str:
        """Views may be many gigabytes, so the hash is kept for as long as the file is untouched."""
        key = digest("view summary", str(source.path), source.stamp, view)
        settled = bool(source.path) and time.time() - source.stamp[2] / 1e9 > _SETTLED_SECONDS
        summary = self._store.read(key) if settled else None
        if summary is None:
            summary = asdict(self._open(source).summarize(view))
            source.check_unchanged()
            if settled:
                self._store.write(key, summary)
        if summary["zero_rows"]:
            message = f"{source.name}: view {view} has {summary['zero_rows']} all-zero rows"
            warnings.warn(message, DataWarning, stacklevel=1)
        vectors = self._open(source).class_vectors.get(view)
        return str(summary["digest"]) + ("" if vectors is None else fingerprint(vectors))
