"""Composing each point of a sweep, and noting which layer set each key.

Hydra composes the files. Values are then set here, which spares a composition for each point
and lets a method's parameters take their defaults from its class.
"""

import copy
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import BUILT_IN, GROUPS, Catalog, config_errors, plain
from rmsl_cli.config.config import COMMAND_LINE, USER_FILE, Config
from rmsl_cli.config.overrides import Override, read_arguments
from rmsl_cli.config.settings import RUN_RULES, SECTIONS, as_list, cell_rules, flatten
from rmsl_cli.config.signatures import NO_VALUE
from rmsl_cli.config.size import check_files
from rmsl_cli.errors import InputError, unknown_name, warn
from rmsl_cli.limits import CELLS

# Sections that a saved config holds whole.
_WHOLE = ("method", "dataset", "protocols", "exhibits")
# A user's folder of such a name is no group of configs.
_PLAIN_KEYS = {*cell_rules(), *RUN_RULES, *SECTIONS} - {*GROUPS}


def _pin(key: str) -> str:
    return {"tune": "tune.mode"}.get(key, key)


@dataclass
class _Base:
    """What the points with the same choice of groups share."""

    config: DictConfig
    pinned: dict[str, int]
    experiment: str | None


class Composer:
    """Turns overrides into checked configs. `composed` is the last one, as Hydra holds it."""

    def __init__(self, catalog: Catalog, config_name: str = "config") -> None:
        self.catalog, self.name = catalog, config_name.removesuffix(".yaml")
        if self.name not in catalog.files[""]:
            raise unknown_name("config", self.name, catalog.files[""])
        groups = (file for group in GROUPS for file in catalog.files[group].values())
        check_files(f for f in (catalog.files[""][self.name], *groups) if BUILT_IN not in f.parents)
        with config_errors():
            self._primary = plain(OmegaConf.load(catalog.files[""][self.name]), resolve=False)
        if not isinstance(self._primary, dict):
            raise InputError(f"{catalog.files[''][self.name]} must hold keys and values.")
        self._bases: dict[tuple[str, ...], _Base] = {}
        self._is_first_point = True
        self.multirun = False

    def from_arguments(self, arguments: Sequence[str], multirun: bool = False) -> list[Config]:
        """One config for each point of the command line's sweep, and of the config's own."""
        settings = read_arguments(arguments, True, self.catalog)
        first = [values[0] for values in settings.values()]
        hydra = self._base([self._checked(each) for each in first]).config.hydra
        if multirun and hydra.mode == RunMode.RUN:
            warn("hydra.mode=RUN has no effect beside -m")
        self.multirun = multirun or hydra.mode == RunMode.MULTIRUN
        with config_errors():
            own = plain(hydra.sweeper.get("params"), resolve=False) if self.multirun else None
        listed = [f"{key}={value}" for key, value in (own or {}).items()]
        settings = read_arguments([*listed, *arguments], self.multirun, self.catalog)
        swept = [key for key, values in settings.items() if len(values) > 1]
        n_points, configs = math.prod(map(len, settings.values())), []
        for point in product(*settings.values()):
            configs.append(self.config(point, swept))
            CELLS.check(n_points * len(configs[0].settings["seeds"]), "the sweep times its seeds")
        return configs

    def config(self, overrides: Sequence[Override], swept: Sequence[str] = ()) -> Config:
        """The config of one point."""
        given = {each.key: each for each in overrides}
        if "dataset" in given and "datasets" in given:
            warn(f"dataset={given.pop('dataset').value} has no effect beside datasets=")
        checked = [self._checked(each) for each in given.values()]
        base = self._base(checked)
        values = [each for each in checked if not self._is_for_hydra(each)]
        # Every point sets the same keys, so they can share one config unless values are merged.
        merged = any(isinstance(each.value, dict) or each.sign == "~" for each in values)
        config = copy.deepcopy(base.config) if merged else base.config
        pinned = dict(base.pinned)
        with config_errors():
            for each in values:
                _set(config, each)
            self._name_the_job(config, overrides)
            resolved = self.resolved(config)
        for each in checked:
            keys = flatten({each.key: each.value}) if each in values else [(each.key, None)]
            pinned |= {_pin(key): COMMAND_LINE for key, _ in keys}
        self.composed = config
        point = {key: each.value for each in overrides if (key := each.key) in swept}
        references = _references(config) if self._is_first_point else {}
        self._is_first_point = False
        return Config(
            resolved,
            self.catalog,
            pinned,
            point,
            base.experiment,
            overrides=overrides,
            references=references,
        )

    @staticmethod
    def resolved(config: DictConfig, key: str | None = None) -> Any:
        """The value of a key, or all but Hydra's own, with ${...} filled in."""
        shared = HydraConfig.instance()
        theirs, shared.cfg = shared.cfg, config  # type: ignore[assignment]
        try:
            with config_errors():
                if key is not None:
                    return plain(OmegaConf.select(config, key))
                return {str(name): plain(config[name]) for name in config if name != "hydra"}
        finally:
            shared.cfg = theirs

    def hydra_node(self, resolve: bool) -> dict[str, Any]:
        """Hydra's own part of the config. What only a running Hydra job knows stays unresolved."""
        node: Any = OmegaConf.to_container(self.composed.hydra, enum_to_str=True)

        def filled(value: Any, key: str) -> Any:
            if isinstance(value, dict):
                return {name: filled(part, f"{key}.{name}") for name, part in value.items()}
            with suppress(InputError):
                return self.resolved(self.composed, key) if "${" in str(value) else value
            return value

        return filled(node, "hydra") if resolve else node

    @staticmethod
    def _name_the_job(config: DictConfig, overrides: Sequence[Override]) -> None:
        job = config.hydra.job
        style = job.config.override_dirname
        own = [o for o in overrides if not o.key.startswith("hydra")]
        lines = sorted(
            o.line for o in own if o.key not in style.exclude_keys and "${" not in o.text
        )
        job.override_dirname = style.item_sep.join(lines).replace("=", style.kv_sep)

    def _checked(self, override: Override) -> Override:
        key, options = override.key, self.catalog.files.get(override.key, {})
        if key not in GROUPS or isinstance(override.value, dict) or override.sign == "~":
            return override
        for name in (str(name) for name in as_list(override.value) if name is not None):
            if key == "dataset" and name not in options:
                # Not a config, so a path or a file in data_dir.
                return replace(override, key="datasets", value=as_list(override.value))
            if name not in options:
                raise unknown_name(key, name, options)
        if isinstance(override.value, list) and key != "experiment":
            raise InputError(f"{key} takes one name; for several write {key}s={override.text}.")
        return override

    def _is_for_hydra(self, override: Override) -> bool:
        """Whether it chooses a config from a group, or sets a key of Hydra's own."""
        group = override.key.partition("@")[0]
        if group.startswith(("hydra.", "hydra/")):
            return True
        is_group = any((folder / group).is_dir() for folder in (BUILT_IN, *self.catalog.folders))
        return is_group and not isinstance(override.value, dict) and group not in _PLAIN_KEYS

    def _base(self, overrides: Sequence[Override]) -> _Base:
        chosen = [each for each in overrides if self._is_for_hydra(each)]
        lines = tuple(each.line for each in chosen)
        if lines not in self._bases:
            self._bases[lines] = self._compose({each.key: each for each in chosen})
        return self._bases[lines]

    def _compose(self, chosen: Mapping[str, Override]) -> _Base:
        lines = [each.line for each in chosen.values()]
        if "defaults" in self._primary:
            config = self.catalog.compose(self.name, lines)
            OmegaConf.set_struct(config, False)
            pinned = self._set_by_files(lines)
            name = config.hydra.runtime.choices.get("method")
        else:
            config = self.catalog.compose("config", lines)
            OmegaConf.set_struct(config, False)
            pinned = self._lay_over(config, chosen)
            name = config.method.get("name") if OmegaConf.is_dict(config.method) else None
            name = name if name and "method" not in chosen else config.hydra.runtime.choices.method
        for group in ("method", "dataset", "tune", "params"):
            if not OmegaConf.is_dict(config.get(group)):
                raise InputError(
                    f"{self.name}.yaml has no '{group}' section. "
                    "A config of your own starts with 'defaults: [config, _self_]'."
                )
        with config_errors():
            if "tune" in chosen and chosen["tune"].value:
                # Hydra lets a file's own values win over a group chosen on the command line.
                config.tune.merge_with(
                    OmegaConf.load(self.catalog.files["tune"][chosen["tune"].value])
                )
            self._complete_method(config, name or config.method.get("name"), pinned)
        experiment = config.hydra.runtime.choices.get("experiment")
        if "experiment" in chosen and isinstance(chosen["experiment"].value, list):
            experiment = "+".join(chosen["experiment"].value)
        return _Base(config, dict.fromkeys(pinned, USER_FILE), experiment)

    def _complete_method(self, config: DictConfig, name: str, pinned: set[str]) -> None:
        node = plain(config.method, resolve=False)
        if name not in self.catalog.files["method"]:
            raise unknown_name("method", str(name), self.catalog.files["method"])
        if "method.name" in pinned and node["name"] != name:
            raise InputError(
                f"method.name cannot choose a method; write method={node['name']}, or "
                f"'override method: {node['name']}' in the defaults list."
            )
        node["name"] = name
        defaults = {} if "_target_" in node else self.catalog.signature(node)[0].defaults
        known = {key: value for key, value in defaults.items() if value is not NO_VALUE}
        config.method = {"name": name, "label": name} | known | node

    def _set_by_files(self, lines: list[str]) -> set[str]:
        """The keys whose last value comes from a file of the user's, methods and datasets apart."""
        if not self.catalog.folders:
            return set()
        loader = self.catalog.loader
        is_users: dict[str, bool] = {}
        for part in loader.compute_defaults_list(self.name, lines, RunMode.RUN).defaults:
            path = f"{part.config_path}.yaml"
            files = (folder / path for folder in (*self.catalog.folders, BUILT_IN))
            if (file := next((each for each in files if each.is_file()), None)) is None:
                continue
            node = plain(OmegaConf.load(file), resolve=False)
            own = BUILT_IN not in file.parents and not path.startswith(("method/", "dataset/"))
            choices = [
                k for each in node.pop("defaults", []) if isinstance(each, dict) for k in each
            ]
            groups = [choice.split()[-1].lstrip("/") for choice in choices]
            keys = [key for key, _ in flatten(node, f"{part.package}." if part.package else "")]
            is_users |= dict.fromkeys(keys, own) | dict.fromkeys(groups if own else (), True)
        return {_pin(key) for key, own in is_users.items() if own}

    def _lay_over(self, config: DictConfig, chosen: Mapping[str, Override]) -> set[str]:
        """Put a file with no defaults list, such as run.yaml, over the defaults."""
        node = copy.deepcopy(self._primary)
        replaced = [{"experiment": "exhibits"}.get(key, key) for key in chosen if key in GROUPS]
        is_whole = "pinned" in node or "protocols" in node
        pinned = node.pop("pinned", None)
        if pinned is None:
            pinned = self._edited(node) if is_whole else [key for key, _ in flatten(node)]
        with config_errors():
            for key, value in node.items():
                if key not in replaced or key == "tune":
                    OmegaConf.update(config, key, value, merge=not (is_whole and key in _WHOLE))
            for each in (each for each in chosen.values() if each.key.startswith("hydra.")):
                _set(config, each)
        return {key for key in pinned if key == "tune" or key.split(".")[0] not in replaced}

    def _edited(self, node: dict[str, Any]) -> list[str]:
        """What a user set in a copy of `--cfg job` from before that listed `pinned`."""
        name = node.get("method", {}).get("name")
        chosen = [Override("method", name, name)] if name in self.catalog.files["method"] else []
        stock = dict(flatten(Composer(self.catalog).config(chosen).values))
        edited = [key for key, value in flatten(node) if stock.get(key) != value]
        edited = [key for key in edited if not key.startswith(("dataset.", "exhibits"))]
        groups = {"method": "rmsl", "dataset": "digits"}
        return edited + [g for g, usual in groups.items() if node.get(g, {}).get("name") != usual]


def _references(config: DictConfig) -> dict[str, Any]:
    written = flatten(plain(config, resolve=False))
    return {key: value for key, value in written if "${" in str(value)}


def _set(config: DictConfig, override: Override) -> None:
    if override.sign != "~":
        OmegaConf.update(config, override.key, override.value, force_add=True)
        return
    parent, _, name = override.key.rpartition(".")
    node = OmegaConf.select(config, parent) if parent else config
    if not OmegaConf.is_dict(node) or name not in node:
        raise InputError(f"~{override.key} removes a key that is not there.")
    del node[name]
