"""One composed config, checked, with the methods and datasets that it names."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.compose.overrides import Override
from rmsl_cli.config.compose.pins import USER_FILE
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.given_method import GivenMethod
from rmsl_cli.config.method_config import MethodConfig, parse_method
from rmsl_cli.config.plan_config import check_hides_no_newer_plan, with_plan_as_path
from rmsl_cli.config.settings import (
    SECTIONS,
    SETTING_KEYS,
    CellSettings,
    RunSettings,
    SettingChanges,
    as_list,
    check_keys,
    check_settings,
    flatten,
)
from rmsl_cli.data.file_format import is_plan
from rmsl_cli.errors import InputError, unknown_name

CONFIG_VERSION = 1
# These say which dataset it is; the other keys of `dataset` can hold for several.
_IDENTITY = ("name", "path", "builtin", "published_as", "make", "photos")


@dataclass
class Config:
    """The config of a single run, or of one point of a sweep.

    Attributes
    ----------
    values : dict
        Every key, with the references filled in.
    catalog : Catalog
        The methods and datasets that can be named.
    pinned : dict of str to int
        Each dotted key that the user set, with its layer: USER_FILE or COMMAND_LINE.
    swept : dict
        This point's value of each swept key.
    experiment : str or None
        The name of the chosen experiment.
    methods_given, data_given : dict of str to Given, list of DatasetConfig
        What a Python caller passed as objects.
    overrides : sequence of Override
        This point's arguments.
    references : dict
        The values that hold a `${...}`, as they were written, by dotted key.
    settings, run_settings : CellSettings, RunSettings
        The run's own keys, checked and in canonical form.
    main_method, main_dataset : str, DatasetConfig
        What `method=` and `dataset=` chose.
    method, dataset : callable
        The checked config of any method or dataset, by its name.
    """

    values: dict[str, Any]
    catalog: Catalog
    pinned: dict[str, int] = field(default_factory=dict)
    swept: dict[str, Any] = field(default_factory=dict)
    experiment: str | None = None
    methods_given: dict[str, GivenMethod] = field(default_factory=dict)
    data_given: list[DatasetConfig] = field(default_factory=list)
    overrides: Sequence[Override] = ()
    references: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.values.get("format_version", CONFIG_VERSION) != CONFIG_VERSION:
            raise InputError("this config was saved by a newer rmsl; upgrade to run it.")
        for key in ("method", "dataset", "params", "protocols", "exhibits"):
            if not isinstance(self.values.get(key), dict):
                raise InputError(f"{key} must hold keys and values, not {self.values.get(key)!r}.")
        # We ship no `params`, so all are the user's, whatever a saved config lists.
        own = dict(flatten(self.values["params"], "params."))
        self.pinned = dict.fromkeys(own, USER_FILE) | self.pinned
        self.method = cache(self._method)
        self.dataset = cache(self._dataset)
        self.main_method = self.values["method"]["name"]
        self._refuse_misplaced_keys()
        checked = check_settings(self.values)
        for key in SETTING_KEYS:
            if key not in checked:
                raise InputError(f"the config has no '{key}'; it cannot be removed.")
        self.settings = CellSettings.of(checked)
        self.run_settings = RunSettings.of(checked)
        self.values["dataset"] = with_plan_as_path(self.values["dataset"], self.catalog)
        set_by_user = {key.split(".")[0] for key in self.pinned_under("dataset.")}
        self.main_dataset = DatasetConfig.parse(self.values["dataset"]).with_plan(set_by_user)

    def _refuse_misplaced_keys(self) -> None:
        """Name the section of a key that was given without it, as `mu` for `method.mu`."""
        known = {*SETTING_KEYS, *SECTIONS, "tune", "experiment"}
        for key in self.values:
            if key in known:
                continue
            sections = self._sections_with(key)
            if sections:
                places = " or ".join(f"'{section}.{key}'" for section in sections)
                raise InputError(f"unknown key '{key}'. Did you mean {places}?")

    def _sections_with(self, key: str) -> list[str]:
        if self.values.get("methods"):
            methods = {f"params.{name}": name for name in _names(self.values["methods"])}
        else:
            methods = {"method": self.main_method}
        sections = [place for place, name in methods.items() if key in self.method(name).rules]
        if f"tune.{key}" in SETTING_KEYS:
            sections.append("tune")
        if key in (*self.values["dataset"], "photos"):
            sections.append("dataset")
        return sections

    def check_methods(self) -> None:
        """Refuse bad parameters, even those of a method that will not be run."""
        check_keys(self.values["params"], self.known_methods, "params")
        for name in (self.main_method, *self.values["params"]):
            self.method(name)

    @property
    def known_methods(self) -> list[str]:
        return [*self.catalog.files["method"], *self.methods_given]

    def pinned_under(self, prefix: str) -> dict[str, int]:
        """The keys that the user set below a dotted prefix, without it."""
        return {
            key.removeprefix(prefix): layer
            for key, layer in self.pinned.items()
            if key.startswith(prefix)
        }

    def unpinned(self, settings: SettingChanges) -> SettingChanges:
        """An experiment's settings, less those that the user set."""
        own = set(self.pinned)
        if "dataset.top_classes" in self.pinned:
            own.add("top_classes")
        return {key: value for key, value in settings.items() if key not in own}

    def pinned_params(self, method: str) -> dict[str, str]:
        """What the user set of a method, each with its full key. Nothing else changes these."""
        keys = {key: f"params.{method}.{key}" for key in self.pinned_under(f"params.{method}.")}
        if method == self.main_method:
            keys |= {key: f"method.{key}" for key in self.pinned_under("method.")}
        return keys

    def methods(self, listed: list[str]) -> list[str]:
        """The methods to compare, where an exhibit has `listed` some.

        `methods=` replaces them, and `method=` joins them. With neither, the user's own methods
        join them, except in a plain run that sets a parameter of the default method.
        """
        if self.values["methods"]:
            return _names(self.values["methods"])
        if "method" in self.pinned:
            others = [self.main_method]
        elif self.pinned_under("method.") and not self.values["exhibits"]:
            others = []
        else:
            others = self.catalog.user_methods
        return list(dict.fromkeys([*listed, *others]))

    @property
    def uses_datasets(self) -> bool:
        """Whether `datasets` is set, and no higher layer has named one `dataset`."""
        outranked = self.pinned.get("dataset", 0) > self.pinned.get("datasets", USER_FILE)
        return bool(self.values["datasets"]) and not outranked

    def params_in_effect(self) -> dict[str, Any]:
        """`params`, with the values of `method` wherever a higher layer set those."""
        params = self.values["params"]
        if self.main_method not in params:
            return params
        return params | {self.main_method: self._reconciled(params[self.main_method])}

    def named_datasets(self) -> list[DatasetConfig]:
        """The datasets that the user asked for, if any."""
        if self.data_given:
            return [self._with_user_keys(each, len(self.data_given)) for each in self.data_given]
        if self.uses_datasets:
            return [self.dataset(name) for name in _names(self.values["datasets"])]
        if "dataset" in self.pinned or self.pinned_under("dataset."):
            return [self.main_dataset]
        return []

    def _method(self, name: str) -> MethodConfig:
        changes = self.values["params"].get(name, {})
        if not isinstance(changes, dict):
            raise InputError(f"params.{name} needs a parameter, as in params.{name}.k=10.")
        given = self.methods_given.get(name)
        if given is not None:
            node = given.node
        elif name == self.main_method:
            node = self.values["method"]
            changes = self._reconciled(changes)
        elif name in self.catalog.files["method"]:
            node = self.catalog.load("method", name, str(self.values["data_dir"]))
        else:
            raise unknown_name("method", name, self.known_methods)
        node = _with_changes(node, changes)

        if given is not None and given.signature is not None:
            signature = given.signature
        else:
            signature, node = self.catalog.signature(node)
        where = "method" if name == self.main_method and not changes else f"params.{name}"
        method = parse_method(node, signature, where)
        return replace(method, name=name, stages=method.stages + self._added_stages(name, method))

    def _added_stages(self, name: str, method: MethodConfig) -> list[list[str]]:
        """A grid that the user gave is searched, whether or not a stage names it."""
        staged = {parameter for stage in method.stages for parameter in stage}
        stages = []
        for key in self.pinned_params(name):
            section, _, parameter = key.partition(".")
            if section == "grid" and parameter in method.grid and parameter not in staged:
                stages.append([parameter])
        return stages

    def _reconciled(self, params: dict[str, Any]) -> dict[str, Any]:
        """The main method's `params`, with the value of `method.KEY` where that wins.

        `method.k` and `params.NAME.k` are one setting. The higher layer wins, and one layer cannot
        give it two values.
        """
        reconciled = dict(params)
        for key, method_layer in self.pinned_under("method.").items():
            params_key = f"params.{self.main_method}.{key}"
            if params_key not in self.pinned:
                continue
            # A key is a parameter, as mu, or one inside a section, as grid.mu.
            outer, _, inner = key.partition(".")
            in_method = self.values["method"][outer]
            in_params = params[outer]
            if inner:
                in_method = in_method[inner]
                in_params = in_params[inner]

            if method_layer == self.pinned[params_key] and in_method != in_params:
                raise InputError(
                    f"method.{key}={in_method} and {params_key}={in_params} set the same "
                    "parameter; keep one."
                )
            if method_layer > self.pinned[params_key]:
                if inner:
                    reconciled[outer] = reconciled[outer] | {inner: in_method}
                else:
                    reconciled[outer] = in_method
        return reconciled

    def _dataset(self, name: str) -> DatasetConfig:
        found = find_dataset(name, self.catalog, str(self.values["data_dir"]))
        return self._with_user_keys(found, len(as_list(self.values["datasets"])))

    def _with_user_keys(self, dataset: DatasetConfig, n_datasets: int) -> DatasetConfig:
        """One of the run's datasets, with what the user set under `dataset.`."""
        left_alone = _IDENTITY if n_datasets > 1 else ("builtin", "path")
        keys = {key.split(".")[0] for key in self.pinned_under("dataset.")}
        changes = {key: getattr(self.main_dataset, key) for key in keys if key not in left_alone}
        if "params" in changes:
            merged = dict(changes["params"])
            for method, values in dataset.params.items():
                merged[method] = values | merged.get(method, {})
            changes["params"] = merged
        return replace(dataset, **changes)


def _names(value: Any) -> list[str]:
    """The names that `methods` or `datasets` holds, each once."""
    return list(dict.fromkeys(str(name) for name in as_list(value)))


def _with_changes(node: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A method's config under its `params`. A change to one grid leaves the other grids."""
    changed = node | changes
    for section in ("grid", "start", "rough"):
        if isinstance(changes.get(section), dict):
            changed[section] = (node.get(section) or {}) | changes[section]
    return changed


def find_dataset(name: str, catalog: Catalog, data_dir: str) -> DatasetConfig:
    """A dataset by its config's name, by its name in `data_dir`, or by its path."""
    if name in catalog.files["dataset"]:
        node = with_plan_as_path(catalog.load("dataset", name, data_dir), catalog)
        return DatasetConfig.parse(node).with_plan()
    if Path(name).suffix.lower() in (".h5", ".hdf5") or is_plan(name):
        return DatasetConfig(path=name).with_plan()
    folder = Path(data_dir).expanduser()
    for file in (folder / f"{name}.h5", folder / f"{name}.yaml"):
        if file.is_file():
            check_hides_no_newer_plan(file)
            return DatasetConfig(path=str(file)).with_plan()
    if Path(name).expanduser().is_file():
        raise InputError(
            f"{name} is no dataset file (.h5) or plan (.yaml). Have a plan made for it with\n"
            f"    rmsl-data import arrays {shlex.quote(name)} --out mine.yaml"
        )
    in_folder = sorted(file.stem for file in (*folder.glob("*.h5"), *folder.glob("*.yaml")))
    raise unknown_name("dataset", name, [*catalog.files["dataset"], *in_folder])
