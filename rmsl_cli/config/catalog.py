"""Every config, method and dataset that a run can name, from our folder and the user's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from hydra import initialize_config_dir
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from rmsl_cli.config.built_in import external_signature, signature_reader
from rmsl_cli.config.command_config import command_signature
from rmsl_cli.config.signatures import Signature
from rmsl_cli.errors import InputError
from rmsl_cli.report.files.pack_manifest import LOCAL_FILES, read_manifest

# Each group of configs, and the section of a run's config that its choice fills.
SECTION_OF_GROUP = {
    "dataset": "dataset",
    "method": "method",
    "experiment": "exhibits",
    "tune": "tune",
}
GROUPS = tuple(SECTION_OF_GROUP)
# In place of a group: the primary configs, which lie at the top of a folder.
PRIMARY = ""
DEFAULT_CONFIG = "config"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the configs inside the package; a checkout has them beside it.
BUILT_IN = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


class _UserFolders(SearchPathPlugin):
    """Adds --config-dir's folders while a catalog starts Hydra, and nothing at any other time."""

    folders: ClassVar[list[Path]] = []

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in self.folders:
            search_path.prepend("command-line", f"file://{folder}")


def _start_hydra(folders: Sequence[Path]) -> ConfigLoader:
    """A loader of our own, beside any Hydra that the calling program runs."""
    singleton = GlobalHydra.instance()
    earlier = singleton.hydra
    singleton.hydra = None
    Plugins.instance().register(_UserFolders)
    _UserFolders.folders = list(folders)
    try:
        setup_globals()
        with initialize_config_dir(str(BUILT_IN), "rmsl", version_base="1.3"):
            return singleton.config_loader()
    finally:
        _UserFolders.folders = []
        GlobalHydra.instance().hydra = earlier


@contextmanager
def config_errors() -> Iterator[None]:
    """Report Hydra's, OmegaConf's and YAML's complaints as bad input."""
    try:
        yield
    except InputError:
        raise
    except MissingConfigException as error:
        options = f" Valid: {', '.join(error.options)}." if error.options else ""
        raise InputError(f"there is no config {error.missing_cfg_file}.{options}") from None
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError, OSError) as error:
        cause = str(error) or str(error.__cause__)
        raise InputError(f"cannot compose the config: {cause.strip()}") from None


def plain(node: Any, resolve: bool = True) -> Any:
    """A config's node as dictionaries and lists."""
    return OmegaConf.to_container(node, resolve=resolve) if OmegaConf.is_config(node) else node


def is_built_in(file: Path) -> bool:
    """Whether a config is one of ours."""
    return BUILT_IN in file.parents


def _from_file(file: Path) -> Signature:
    # This loads scikit-learn, which a run of stored built-in methods does without.
    from rmsl_cli.config.estimators import from_file

    return from_file(file)


class Catalog:
    """The built-in configs, and those in the user's folders.

    Attributes
    ----------
    folders : list of Path
        The user's folders.
    files : dict of str to dict of str to Path
        Each group's configs by name, and under PRIMARY the primary ones.
    user_methods : list of str
        The methods whose configs are the user's.
    packs : dict of Path to Manifest
        The folders that `save=[pack]` wrote.
    """

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"--config-dir {folder} is not a folder.")
        self.folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        manifests = {folder: read_manifest(folder) for folder in self.folders}
        self.packs = {folder: manifest for folder, manifest in manifests.items() if manifest}
        self.files = {group: self._find(group) for group in (*GROUPS, PRIMARY)}
        self.user_methods = [
            name for name, file in self.files["method"].items() if not is_built_in(file)
        ]
        self.load = cache(self._load)
        self._from_file = cache(_from_file)
        self._built_in = cache(signature_reader())

    @cached_property
    def loader(self) -> ConfigLoader:
        return _start_hydra(self.folders)

    def _find(self, group: str) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for folder in (BUILT_IN, *self.folders):
            for file in sorted((folder / group).glob("*.yaml")):
                if file.stem in found:
                    raise InputError(f"{file} has the name of {found[file.stem]}; rename it.")
                found[file.stem] = file
        return found

    def compose(self, name: str, overrides: Sequence[str] = ()) -> DictConfig:
        """A config as Hydra composes it, its own `hydra` node included."""
        with config_errors():
            return self.loader.load_configuration(name, list(overrides), RunMode.RUN)

    def method_as_written(self, name: str) -> dict[str, Any]:
        """A method's config with all that it builds on, and with its references left in."""
        with config_errors():
            node = plain(self._compose_alone("method", name).get("method"), resolve=False)
        return self._checked("method", name, node)

    def _load(self, group: str, name: str, data_dir: str) -> dict[str, Any]:
        """One method's or dataset's config, resolved."""
        with config_errors():
            config = self._compose_alone(group, name)
            OmegaConf.update(config, "data_dir", data_dir, force_add=True)
            node = plain(config.get(group))
        return self._checked(group, name, node)

    def _compose_alone(self, group: str, name: str) -> DictConfig:
        file = self.files[group][name]
        if is_built_in(file):
            # Composing takes a tenth of a second, and our own files have no defaults lists.
            return OmegaConf.create({group: OmegaConf.load(file)})
        return self.compose(f"{group}/{name}")

    def _checked(self, group: str, name: str, node: Any) -> dict[str, Any]:
        if not isinstance(node, dict):
            raise InputError(f"{self.files[group][name]} must hold keys and values.")
        return node | {"name": name} if group == "method" else node

    def signature(self, node: dict[str, Any]) -> tuple[Signature, dict[str, Any]]:
        """The code behind a method's config, and the config less the keys that made that code."""
        name = node["name"]
        if name == "command":
            return command_signature(node, self._packed_files_of(name) or Path.cwd())
        if name == "external":
            return self._external(name), node
        if name not in self.user_methods:
            return self._built_in(name), node
        config_file = self.files["method"][name]
        code_file = config_file.with_suffix(".py")
        if node.get("method") == "command":
            return command_signature(node, config_file.parent, config_file)
        if "_target_" in node:
            from rmsl_cli.config.estimators import from_target

            return from_target(node, str(config_file))
        if code_file.is_file():
            return self._from_file(code_file), node
        if "path" in node:
            return self._external(name), node
        raise InputError(
            f"the method '{name}' has a config but no code; add {code_file}, or a scikit-learn "
            "class as _target_, or 'method: command' and a program as run, or the path of its "
            "scores."
        )

    def _external(self, name: str) -> Signature:
        return external_signature(self._packed_files_of(name))

    def _packed_files_of(self, method: str) -> Path | None:
        """The folder in a pack that stands in for the working folder, if a pack has the method."""
        for folder, manifest in self.packs.items():
            if method in manifest.local_methods and (folder / LOCAL_FILES).is_dir():
                return folder / LOCAL_FILES
        return None
