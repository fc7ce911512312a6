"""`save=[pack]`: all that an output folder needs to be run again on another machine."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.config import Config
from rmsl_cli.config.references import unresolved
from rmsl_cli.config.saved_configs import to_yaml
from rmsl_cli.errors import InputError, warn
from rmsl_cli.report.folder import Content, has_content
from rmsl_cli.report.pack_manifest import LOCAL_FILES, MANIFEST, RECORDS, Manifest, is_plain_name
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.external import named_scores_path, scores_path
from rmsl_cli.runner.folder_files import files_under
from rmsl_cli.runner.keys import package_digest
from rmsl_cli.runner.method_files import command_files, parameter_files
from rmsl_cli.runner.user_code import UserCode


def packed_files(
    configs: Sequence[Config], cells: Iterable[Cell], stored: Mapping[Path, Path]
) -> dict[str, Content]:
    """The pack's files by their names in the output folder, with its manifest last.

    `stored` has the run's records and archives, each under its place in a store.
    """
    first = configs[0]
    if first.methods_given or any(dataset.data is not None for dataset in first.data_given):
        warn("the pack cannot hold the data and methods that were passed as Python objects")
    pack = _Pack(first.catalog)
    cells = list(cells)
    methods = {cell.method for cell in cells}
    for config in configs:
        methods |= {config.main_method, *config.values["params"]}
    for name in sorted(methods.intersection(first.catalog.user_methods)):
        pack.add_method(name)
    # A swept key may be a group of the user's own.
    for group in sorted({"dataset", "experiment", "tune", *first.swept} - {"method"}):
        pack.add_group(group)
    for cell in cells:
        pack.add_files_of(cell)
    for place, file in stored.items():
        pack.add(RECORDS / place, file)
    manifest = Manifest(package_digest(), sorted(pack.local_methods), sorted(pack.files))
    return pack.files | {MANIFEST: manifest.to_json().encode()}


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

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.files: dict[str, Content] = {}
        self.local_methods: set[str] = set()

    def add(self, place: Path, content: Content) -> None:
        """A file, a folder or some bytes, at this place in the pack."""
        if isinstance(content, Path) and content.is_dir():
            for file in files_under(content):
                self.add(place / file.relative_to(content), file)
            return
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

    def add_group(self, group: str) -> None:
        """All of the user's configs in a group."""
        for folder in self._catalog.folders:
            for config in sorted((folder / group).glob("*.yaml")):
                self.add(config.relative_to(folder), config)

    def add_files_of(self, cell: Cell) -> None:
        """What a cell's parameters and arguments name."""
        if cell.code.is_external:
            self._add_local(cell.method, named_scores_path(cell), scores_path(cell))
        elif cell.code.is_command:
            is_users_config = cell.method in self._catalog.user_methods
            for name, path in command_files(cell).items():
                if is_users_config:
                    # The program runs in its config's folder, and may name a file beside that.
                    place = Path(os.path.normpath(Path("method", name)))
                    self._add_inside(cell.method, place, path)
                else:
                    self._add_local(cell.method, Path(name), path)
        for path in parameter_files(cell):
            if self._add_local(cell.method, path, path.absolute()):
                warn(
                    f"{cell.method} reads {path} from the working folder, so run the pack from "
                    f"its folder {LOCAL_FILES}/"
                )

    def _add_user_code(self, code: UserCode) -> None:
        """A method's modules and data. One from outside its folders goes where it imports."""
        root = code.file.parents[1]
        for module, (file, text) in code.sources.items():
            if file.is_relative_to(root):
                place = file.relative_to(root)
            elif file.name == "__init__.py":
                place = Path(*module.split("."), file.name)
            else:
                place = Path(*module.split(".")).with_suffix(".py")
            self.add(place, text)
        for file in code.data_files:
            self.add(file.relative_to(root), file)

    def _add_local(self, method: str, name: Path, path: Path) -> bool:
        """A file that was named as seen from the working folder. False if it is left out."""
        self.local_methods.add(method)
        return self._add_inside(method, LOCAL_FILES / name, path)

    def _add_inside(self, method: str, place: Path, path: Path) -> bool:
        """A method's file, unless its place lies outside the pack. False if it is left out."""
        if not is_plain_name(place):
            warn(
                f"the pack leaves out {path}, which {method} names by a path that leads outside "
                "its folder. Where that file is absent, the method's records are not reused"
            )
            return False
        self.add(place, path)
        return True


def _are_alike(first: Content, second: Content) -> bool:
    if first == second:
        return True
    if isinstance(first, Path):
        return has_content(first, second)
    return isinstance(second, Path) and has_content(second, first)
