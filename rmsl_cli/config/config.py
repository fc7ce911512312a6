"""One composed config, checked, with the methods and datasets that it names."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from rmsl_cli.config.catalog import Catalog
from rmsl_cli.config.dataset_config import DatasetConfig
from rmsl_cli.config.method_config import MethodConfig, parse_method
from rmsl_cli.config.objects import Given
from rmsl_cli.config.overrides import Override
from rmsl_cli.config.settings import (
    RUN_RULES,
    SECTIONS,
    Settings,
    as_list,
    cell_rules,
    check_keys,
    check_settings,
    flatten,
)
from rmsl_cli.errors import InputError, unknown_name

CONFIG_VERSION = 1
# The two layers that are the user's own. The higher wins.
USER_FILE, COMMAND_LINE = 1, 2
# These say which dataset it is; the other keys of `dataset` can hold for several.
_IDENTITY = ("name", "path", "builtin", "published_as", "make", "photos")


@dataclass
class Config:
    """`pinned` has the layer of each dotted key that the user set; `swept`, this point's values.

    `methods_given` and `data_given` are what a Python caller passed as objects.
    `overrides` are this point's arguments. `references` has the values that hold a `${...}`, as
    they were written; only a sweep's first point has them.
    """

    values: dict[str, Any]
    catalog: Catalog
    pinned: dict[str, int] = field(default_factory=dict)
    swept: dict[str, Any] = field(default_factory=dict)
    experiment: str | None = None
    methods_given: dict[str, Given] = field(default_factory=dict)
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
        self.settings = check_settings(self.values)
        if missing := [key for key in (*cell_rules(), *RUN_RULES) if key not in self.settings]:
            raise InputError(f"the config has no '{missing[0]}'; it cannot be removed.")
        self.main_dataset = DatasetConfig.parse(self.values["dataset"])

    def _refuse_misplaced_keys(self) -> None:
        """Name the section of a key that was given without it, as `mu` for `method.mu`."""
        for key in self.values:
            if key in (*cell_rules(), *RUN_RULES, *SECTIONS, "tune", "experiment"):
                continue
            if meant := self._sections_with(key):
                places = " or ".join(f"'{section}.{key}'" for section in meant)
                raise InputError(f"unknown key '{key}'. Did you mean {places}?")

    def _sections_with(self, key: str) -> list[str]:
        methods = {"method": self.main_method}
        if listed := self.values.get("methods"):
            methods = {f"params.{name}": str(name) for name in as_list(listed)}
        sections = [place for place, name in methods.items() if key in self.method(name).rules]
        if f"tune.{key}" in cell_rules():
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
        keys = self.pinned.items()
        return {k.removeprefix(prefix): layer for k, layer in keys if k.startswith(prefix)}

    def unpinned(self, settings: Settings) -> Settings:
        """An experiment's settings, less those that the user set."""
        own = {*self.pinned, *self.pinned_under("dataset.").keys() & {"top_classes"}}
        return {key: value for key, value in settings.items() if key not in own}

    def pinned_params(self, method: str) -> dict[str, str]:
        """What the user set of a method, each with its full key. Nothing else changes these."""
        keys = {key: f"params.{method}.{key}" for key in self.pinned_under(f"params.{method}.")}
        if method == self.main_method:
            keys |= {key: f"method.{key}" for key in self.pinned_under("method.")}
        return keys

    def methods(self, listed: list[str]) -> list[str]:
        """The methods to compare, where an exhibit lists some."""
        if self.values["methods"]:
            return list(dict.fromkeys(map(str, as_list(self.values["methods"]))))
        is_named = "method" in self.pinned
        is_alone = is_named or (self.pinned_under("method.") and not self.values["exhibits"])
        others = [self.main_method] * is_named + ([] if is_alone else self.catalog.user_methods)
        return list(dict.fromkeys([*listed, *others]))

    @property
    def uses_datasets(self) -> bool:
        """Whether `datasets` is set, and no higher layer has named one `dataset`."""
        outranked = self.pinned.get("dataset", 0) > self.pinned.get("datasets", USER_FILE)
        return bool(self.values["datasets"]) and not outranked

    def params_in_effect(self) -> dict[str, Any]:
        """`params`, with the values of `method` wherever a higher layer set those."""
        params, main = self.values["params"], self.main_method
        return params | {main: self._not_outranked(params[main])} if main in params else params

    def named_datasets(self) -> list[DatasetConfig]:
        """The datasets that the user asked for, if any."""
        if self.data_given:
            return [self._with_user_keys(each, len(self.data_given)) for each in self.data_given]
        if self.uses_datasets:
            names = dict.fromkeys(map(str, as_list(self.values["datasets"])))
            return [self.dataset(name) for name in names]
        named = any(key.split(".")[0] == "dataset" for key in self.pinned)
        return [self.main_dataset] if named else []

    def _method(self, name: str) -> MethodConfig:
        changes = self.values["params"].get(name, {})
        if not isinstance(changes, dict):
            raise InputError(f"params.{name} needs a parameter, as in params.{name}.k=10.")
        given = self.methods_given.get(name)
        if given is not None:
            node = given.node
        elif name == self.main_method:
            node = self.values["method"]
            changes = self._not_outranked(changes)
        elif name in self.catalog.files["method"]:
            node = self.catalog.load("method", name, str(self.values["data_dir"]))
        else:
            raise unknown_name("method", name, self.known_methods)
        sections = (key for key in ("grid", "start") if isinstance(changes.get(key), dict))
        node = node | changes | {key: (node.get(key) or {}) | changes[key] for key in sections}
        where = "method" if name == self.main_method and not changes else f"params.{name}"
        signature = given and given.signature
        signature, node = (signature, node) if signature else self.catalog.signature(node)
        method = parse_method(node, signature, where)
        # A grid of the user's is searched, whether or not a stage names it.
        own_grids = [key[5:] for key in self.pinned_params(name) if key.startswith("grid.")]
        staged = {key for stage in method.stages for key in stage}
        stages = method.stages + [[key] for key in own_grids if key in method.grid.keys() - staged]
        return replace(method, name=name, stages=stages)

    def _not_outranked(self, changes: dict[str, Any]) -> dict[str, Any]:
        """`method.k` and `params.NAME.k` are one setting; a layer may give it one value."""
        prefix, kept = f"params.{self.main_method}.", dict(changes)
        for key, layer in self.pinned_under("method.").items():
            if (other := self.pinned.get(prefix + key)) is None:
                continue
            first, _, inner = key.partition(".")
            mine, theirs = (
                (node[first][inner] if inner else node[first])
                for node in (self.values["method"], changes)
            )
            if other == layer and mine != theirs:
                raise InputError(
                    f"method.{key}={mine} and {prefix}{key}={theirs} set the same parameter; "
                    "keep one."
                )
            if layer > other:
                kept[first] = kept[first] | {inner: mine} if inner else mine
        return kept

    def _dataset(self, name: str) -> DatasetConfig:
        found = find_dataset(name, self.catalog, str(self.values["data_dir"]))
        return self._with_user_keys(found, len(as_list(self.values["datasets"])))

    def _with_user_keys(self, dataset: DatasetConfig, count: int) -> DatasetConfig:
        keys = {key.split(".")[0] for key in self.pinned_under("dataset.")}
        keys -= set(_IDENTITY if count > 1 else ("builtin", "path"))
        own = {key: getattr(self.main_dataset, key) for key in keys}
        for method, values in dataset.params.items() if "params" in own else ():
            own["params"] = own["params"] | {method: values | own["params"].get(method, {})}
        return replace(dataset, **own)


def find_dataset(name: str, catalog: Catalog, data_dir: str) -> DatasetConfig:
    """A dataset by its config's name, by its name in `data_dir`, or by its path."""
    if name in catalog.files["dataset"]:
        return DatasetConfig.parse(catalog.load("dataset", name, data_dir))
    if Path(name).suffix.lower() in (".h5", ".hdf5"):
        return DatasetConfig(path=name)
    folder = Path(data_dir).expanduser()
    if (folder / f"{name}.h5").is_file():
        return DatasetConfig(path=str(folder / f"{name}.h5"))
    in_folder = sorted(file.stem for file in folder.glob("*.h5"))
    raise unknown_name("dataset", name, [*catalog.files["dataset"], *in_folder])
