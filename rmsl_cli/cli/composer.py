"""Composing configs with Hydra, from our folder and the user's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from hydra.version import setbase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from rmsl_cli.cli.overrides import key_of, value_of
from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.runner.request import Catalog, Request

GROUPS = ("dataset", "method", "experiment", "tune")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the configs inside the package; a checkout has them beside it.
BUILT_IN = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def _flatten(node: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, Mapping) and value:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _plain(config: DictConfig) -> dict[str, Any]:
    return {
        str(key): OmegaConf.to_container(value, resolve=True)
        if OmegaConf.is_config(value)
        else value
        for key, value in config.items()
        if key != "hydra"
    }


class Composer:
    """Turns overrides into checked requests."""

    def __init__(self, folders: Sequence[Path], config_name: str) -> None:
        setbase("1.3")
        setup_globals()
        search_path = create_config_search_path(str(BUILT_IN))
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"--config-dir {folder} is not a folder.")
            search_path.prepend("command-line", f"file://{folder.resolve()}")
        self.loader = ConfigLoaderImpl(search_path)
        self._folders = [BUILT_IN, *dict.fromkeys(folder.resolve() for folder in folders)]
        self._config_name = config_name.removesuffix(".yaml")
        self.options = {group: self._files(group) for group in GROUPS}
        if self._config_name not in (primary := self._files(".")):
            raise unknown_name("config", self._config_name, primary)
        self._group = cache(self._load_group)

    def _files(self, group: str) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for file in (
            f for folder in self._folders for f in sorted((folder / group).glob("*.yaml"))
        ):
            if file.stem in found:
                raise InputError(f"{file} has the name of {found[file.stem]}; rename it.")
            found[file.stem] = file
        return found

    def compose(self, name: str, overrides: Sequence[str]) -> DictConfig:
        """A config as Hydra composes it, its own `hydra` node included."""
        try:
            return self.loader.load_configuration(name, list(overrides), RunMode.RUN)
        except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
            if unknown := re.search(r"Could not override '([^']+)'", str(error)):
                raise self._unknown_key(name, overrides, unknown[1]) from None
            cause = re.split(r"\n+(?:Config search path|    full_key)", str(error))[0]
            raise InputError(f"cannot compose the config: {cause}") from None

    def _unknown_key(self, name: str, overrides: Sequence[str], key: str) -> InputError:
        if key == "dataset.path":
            return InputError("dataset.path needs dataset=file.")
        choices = [o for o in overrides if key_of(o) in GROUPS and key_of(o) != key]
        config = OmegaConf.to_container(self.compose(name, choices))
        assert isinstance(config, dict)
        keys = [full for full, _ in _flatten({str(k): v for k, v in config.items()})]
        parent = key.rpartition(".")[0]
        beside = {
            k.removeprefix(f"{parent}.").split(".")[0] for k in keys if k.startswith(f"{parent}.")
        }
        if beside:
            return unknown_name("key", key, [f"{parent}.{child}" for child in sorted(beside)])
        top = {k.split(".")[0] for k in keys} | {k for k in keys if k.startswith("method.")}
        valid = sorted(k for k in top - {"hydra"} | {"experiment"} if k.count(".") < 2)
        return unknown_name("key", key, valid)

    def _load_group(self, group: str, name: str, data_dir: str) -> dict[str, Any]:
        file = self.options[group][name]
        # Composing takes a tenth of a second, and our own files are plain.
        plain = BUILT_IN in file.parents
        config = (
            OmegaConf.create({group: OmegaConf.load(file)})
            if plain
            else self.compose(f"{group}/{name}", [])
        )
        OmegaConf.update(config, "data_dir", data_dir, force_add=True)
        node = self._resolved(config).get(group)
        if not isinstance(node, dict):
            raise InputError(f"{file} must hold keys and values.")
        return node | {"name": name} if group == "method" else node

    @staticmethod
    def _resolved(config: DictConfig) -> dict[str, Any]:
        try:
            return _plain(config)
        except OmegaConfBaseException as error:
            raise InputError(f"cannot resolve the config: {str(error).splitlines()[0]}") from None

    def _user_methods(self) -> dict[str, Path]:
        files = {
            name: file.with_suffix(".py")
            for name, file in self.options["method"].items()
            if BUILT_IN not in file.parents
        }
        for name, file in files.items():
            if not file.is_file():
                raise InputError(f"the method '{name}' has a config but no code; add {file}.")
        return files

    def _checked(self, override: str) -> str:
        key, value = key_of(override), value_of(override)
        if key not in GROUPS or value in self.options[key] or value in ("null", ""):
            return override
        if key == "dataset":
            # Not a config, so a path or a file in data_dir; the request looks it up.
            return f"datasets=[{override.partition('=')[2]}]"
        raise unknown_name(key, value, self.options[key])

    def request(
        self, overrides: Sequence[str], swept: dict[str, str]
    ) -> tuple[Request, DictConfig]:
        """One job's request, and its composed config."""
        overrides = [self._checked(override) for override in overrides]
        composed = self.compose(self._config_name, overrides)
        config, choices = self._resolved(composed), composed.hydra.runtime.choices
        for group in ("method", "dataset", "tune", "params"):
            if not isinstance(config.get(group), dict):
                raise InputError(
                    f"{self._config_name}.yaml has no '{group}' section, or cannot switch it. "
                    "A config of your own starts with 'defaults: [config, _self_]'."
                )
        for name in [name for name in config["params"] if re.match(r"_\d", name)]:
            given = config["params"].pop(name)
            config["params"][name[1:]] = config["params"].get(name[1:], {}) | given
        config["method"]["name"] = choices.get("method") or config["method"].get("name")
        catalog = Catalog(
            methods=list(self.options["method"]),
            datasets=list(self.options["dataset"]),
            user_methods=self._user_methods(),
            load=lambda group, name: self._group(group, name, str(config["data_dir"])),
        )
        pinned = {"tune.mode" if key == "tune" else key for key in map(key_of, overrides)}
        if len(self._folders) > 1:
            pinned |= set(config["pinned"] if "pinned" in config else self._edited(config, catalog))
        return Request(config, catalog, pinned, swept, choices.get("experiment")), composed

    def _edited(self, config: dict[str, Any], catalog: Catalog) -> set[str]:
        """The keys that a user's config file sets; they count as much as the command line."""
        stock = self._stock
        edited = {
            group
            for group in ("method", "dataset")
            if config[group].get("name") != stock[group]["name"]
        }
        stock = stock | {"method": catalog.load("method", config["method"]["name"])}
        values = dict(_flatten(stock))
        mine = {key: config[key] for key in config if key not in ("exhibits", "dataset")}
        return edited | {key for key, value in _flatten(mine) if values.get(key) != value}

    @cached_property
    def _stock(self) -> dict[str, Any]:
        return self._resolved(self.compose("config", []))
