"""One composed config, checked, with the methods and datasets that it can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from rmsl_cli.errors import InputError, unknown_name
from rmsl_cli.runner.dataset_config import DatasetConfig
from rmsl_cli.runner.method_config import MethodConfig, as_list, parse_method
from rmsl_cli.runner.settings import RULES, Settings, check_keys, check_settings

CONFIG_VERSION = 1


@dataclass(frozen=True)
class Catalog:
    """The configs on the search path. `load` takes a group and a name."""

    methods: list[str]
    datasets: list[str]
    user_methods: dict[str, Path]
    load: Callable[[str, str], dict[str, Any]]


@dataclass
class Request:
    """`pinned` holds the dotted keys that the user set; `swept`, this job's part of a sweep."""

    config: dict[str, Any]
    catalog: Catalog
    pinned: set[str] = field(default_factory=set)
    swept: dict[str, str] = field(default_factory=dict)
    experiment: str | None = None

    def __post_init__(self) -> None:
        if self.config.get("format_version", CONFIG_VERSION) != CONFIG_VERSION:
            raise InputError("this config was saved by a newer rmsl; upgrade to run it.")
        self.settings = check_settings(self.config)
        if missing := [key for key in RULES if key not in self.settings]:
            raise InputError(
                f"the config has no '{missing[0]}'. A config of your own starts with "
                "'defaults: [config, _self_]'."
            )
        self.method = cache(self._method)
        self.dataset = cache(self._dataset)
        self.main_method = self.config["method"]["name"]
        self.main_dataset = DatasetConfig.parse(self.config["dataset"])
        check_keys(self.config["params"], self.catalog.methods, "params")
        for name in (self.main_method, *self.config["params"]):
            self.method(name)

    def unpinned(self, settings: Mapping[str, Any]) -> Settings:
        """An experiment's settings, less those that the user set."""
        checked = check_settings(settings, "an exhibit's 'with'")
        return {key: value for key, value in checked.items() if key not in self.pinned}

    def pinned_params(self, method: str) -> set[str]:
        """The parameters of a method that the user set. Tuning and datasets leave them alone."""
        own = {key.removeprefix("method.") for key in self.pinned if key.startswith("method.")}
        given = set(self.config["params"].get(method, {}))
        return given | own if method == self.main_method else given

    def methods(self, listed: list[str]) -> list[str]:
        """The methods to compare, where an exhibit lists some."""
        if self.config["methods"]:
            return list(dict.fromkeys(map(str, as_list(self.config["methods"]))))
        named = [self.main_method] if "method" in self.pinned else []
        return list(dict.fromkeys([*listed, *named, *self.catalog.user_methods]))

    def named_datasets(self) -> list[DatasetConfig]:
        """The datasets that the user asked for, if any."""
        if self.config["datasets"]:
            names = dict.fromkeys(map(str, as_list(self.config["datasets"])))
            return [self.dataset(name) for name in names]
        named = any(key.split(".")[0] == "dataset" for key in self.pinned)
        return [self.main_dataset] if named else []

    def _method(self, name: str) -> MethodConfig:
        if name == self.main_method:
            node = self.config["method"]
        elif name in self.catalog.methods:
            node = self.catalog.load("method", name)
        else:
            raise unknown_name("method", name, self.catalog.methods)
        changes = self.config["params"].get(name, {})
        if not isinstance(changes, dict):
            raise InputError(f"params.{name} needs a parameter, as in params.{name}.k=10.")
        grid = {"grid": (node.get("grid") or {}) | changes["grid"]} if "grid" in changes else {}
        where = f"params.{name}" if changes else "method"
        return parse_method(node | changes | grid, self.catalog.user_methods.get(name), where)

    def _dataset(self, name: str) -> DatasetConfig:
        """A dataset by its config's name, by its name in `data_dir`, or by its path."""
        if name in self.catalog.datasets:
            return DatasetConfig.parse(self.catalog.load("dataset", name))
        if Path(name).suffix.lower() in (".h5", ".hdf5"):
            return DatasetConfig(path=name)
        folder = Path(str(self.config["data_dir"])).expanduser()
        if (folder / f"{name}.h5").is_file():
            return DatasetConfig(path=str(folder / f"{name}.h5"))
        in_folder = sorted(file.stem for file in folder.glob("*.h5"))
        raise unknown_name("dataset", name, [*self.catalog.datasets, *in_folder])
