"""`save=[pack]`: all that an output folder needs to be run again on another machine."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.compose.references import unresolved
from rmsl_cli.config.config import Config
from rmsl_cli.config.settings import flatten
from rmsl_cli.errors import InputError, warn
from rmsl_cli.experiment.saved_configs import to_yaml
from rmsl_cli.report.files.folder import Content, has_content
from rmsl_cli.report.files.pack_manifest import (
    LOCAL_FILES,
    MANIFEST,
    RECORDS,
    Manifest,
    is_plain_name,
)
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.outside.external import named_scores_path
from rmsl_cli.runner.outside.method_files import has_own_folder
from rmsl_cli.runner.outside.user_code import UserCode
from rmsl_cli.runner.outside.watched import Input, Watcher
from rmsl_cli.runner.store.stage_code import package_digest

_MOST_NAMED = 20


def packed_files(
    configs: Sequence[Config], cells: Iterable[Cell], stored: Mapping[Path, Path], watcher: Watcher
) -> dict[str, Content]:
    """The pack's files by their names in the output folder, with its manifest last.

    `stored` has the run's records and archives, each under its place in a store.
    """
    first = configs[0]
    if first.methods_given or any(dataset.data is not None for dataset in first.data_given):
        warn("the pack cannot hold the data and methods that were passed as Python objects")
    pack = _Pack(first.catalog, watcher)
    cells = list(cells)
    methods = {cell.method for cell in cells}
    for config in configs:
        methods |= {config.main_method, *config.values["params"]}
    for name in sorted(methods.intersection(first.catalog.user_methods)):
        pack.add_method(name)
    # A swept key may be a group of the user's own.
    groups = sorted({"dataset", "experiment", "tune", *first.swept} - {"method"})
    pack.add_configs(groups, " ".join(map(_chosen_names, configs)))
    for cell in cells:
        pack.add_files_of(cell)
    for place, file in stored.items():
        pack.add(RECORDS / place, file)
    if left_out := pack.left_out():
        warn(
            f"the pack leaves out what no method's code names: {_some(left_out)}. If a method "
            "needs one of these, name it in its code, or list it under a program's `files`"
        )
    manifest = Manifest(
        package_digest(), sorted(pack.local_methods), sorted(pack.files), pack.folder_digests
    )
    return pack.files | {MANIFEST: manifest.to_json().encode()}


def pack_listing(names: Iterable[str]) -> str:
    """What to tell the user of a pack's files, before they pass it on."""
    own = sorted(name for name in names if not name.startswith((f"{RECORDS}/", MANIFEST)))
    if not own:
        return "The pack holds the run's records, and no file of yours."
    return f"The pack holds the run's records and these files of yours: {_some(own)}."


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _chosen_names(config: Config) -> str:
    """A text with the name of every config that a point of the run has chosen."""
    arguments = [override.text for override in config.overrides]
    values = [str(value) for _, value in flatten(config.values)]
    return " ".join([config.experiment or "", *arguments, *values])


def warn_of_other_version(catalog: Catalog) -> None:
    """A record's key depends on the code that made it."""
    for folder, manifest in catalog.packs.items():
        if manifest.code != package_digest():
            warn(
                f"the pack {folder} was made with another version of rmsl. Cells whose code "
                "differs are trained again; load_results reads its results as they are"
            )


class _Pack:
    """Collects files so that the output folder takes the place of the user's config folders."""

    def __init__(self, catalog: Catalog, watcher: Watcher) -> None:
        self._catalog = catalog
        self._watcher = watcher
        self.files: dict[str, Content] = {}
        self.local_methods: set[str] = set()
        self.folder_digests: dict[str, str] = {}
        self._beside_methods: set[Path] = set()

    def left_out(self) -> list[str]:
        """The files in the methods' folders that the pack does not hold."""
        packed = {content for content in self.files.values() if isinstance(content, Path)}
        unused = {file.resolve() for file in self._beside_methods} - {f.resolve() for f in packed}
        return sorted(
            os.path.relpath(file) for file in unused if f"method/{file.name}" not in self.files
        )

    def add(self, place: Path, content: Content) -> None:
        """A file or some bytes, at this place in the pack."""
        earlier = self.files.setdefault(place.as_posix(), content)
        if not _are_alike(earlier, content):
            raise InputError(
                f"two of the methods' files would both be {place} in the pack; rename one."
            )

    def add_method(self, name: str) -> None:
        """A user's method: its config, and any Python code."""
        file = self._catalog.files["method"][name]
        node = self._catalog.method_as_written(name)
        if b"defaults:" in file.read_bytes():
            # It is written out whole, as a config that it builds on would count as another method.
            self.add(Path("method", file.name), to_yaml(unresolved(node)).encode())
        else:
            self.add(Path("method", file.name), file)
        if "_target_" not in node:
            signature, _ = self._catalog.signature(node)
            if signature.code.user_code:
                self._add_user_code(signature.code.user_code)

    def add_configs(self, groups: Sequence[str], text: str) -> None:
        """The user's configs in these groups that a text names, and those that they build on."""
        for folder, group in product(self._catalog.folders, groups):
            for config in sorted((folder / group).glob("*.yaml")):
                place = config.relative_to(folder)
                is_named = re.search(rf"(?<![\w-]){re.escape(config.stem)}(?![\w-])", text)
                if is_named and place.as_posix() not in self.files:
                    self.add(place, config)
                    self.add_configs(groups, config.read_text("utf-8", "replace"))

    def add_files_of(self, cell: Cell) -> None:
        """What a cell's parameters, arguments and code name."""
        for name, used in self._watcher.used(cell).items():
            if cell.code.is_external:
                self._add_local(cell.method, named_scores_path(cell), used)
            elif has_own_folder(cell):
                # A program runs in its config's folder, and may name a file beside that.
                self._add_inside(cell.method, Path(os.path.normpath(Path("method", name))), used)
            else:
                self._add_local(cell.method, Path(name), used)
        for path, used in self._watcher.of_parameters(cell).items():
            if self._add_local(cell.method, path, used):
                warn(
                    f"{cell.method} reads {path} from the working folder, so run the pack from "
                    f"its folder {LOCAL_FILES}/"
                )
        beside = self._watcher.beside(cell)
        if beside and cell.method not in self.folder_digests:
            self.folder_digests[cell.method] = beside.content
            self._beside_methods.update(beside.files)

    def _add_user_code(self, code: UserCode) -> None:
        """A method's modules. One from outside its folders goes where it imports."""
        root = code.file.parents[1]
        for module, (file, text) in code.sources.items():
            if file.is_relative_to(root):
                place = file.relative_to(root)
            elif file.name == "__init__.py":
                place = Path(*module.split("."), file.name)
            else:
                place = Path(*module.split(".")).with_suffix(".py")
            self.add(place, text)

    def _add_local(self, method: str, name: Path, used: Input) -> bool:
        """A file that was named as seen from the working folder. False if it is left out."""
        self.local_methods.add(method)
        return self._add_inside(method, LOCAL_FILES / name, used)

    def _add_inside(self, method: str, place: Path, used: Input) -> bool:
        """A method's file, unless its place lies outside the pack. False if it is left out."""
        if not is_plain_name(place):
            warn(
                f"the pack leaves out {used.path}, which {method} names by a path that leads "
                "outside its folder. Where that file is absent, the method's records are not reused"
            )
            return False
        for file in used.files:
            self.add(place / file.relative_to(used.path), file)
        return True


def _are_alike(first: Content, second: Content) -> bool:
    if first == second:
        return True
    if isinstance(first, Path):
        return has_content(first, second)
    return isinstance(second, Path) and has_content(second, first)
