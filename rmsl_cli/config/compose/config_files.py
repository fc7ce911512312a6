"""Having Hydra compose the files: a primary config, and the one chosen from each group."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import BUILT_IN, GROUPS, Catalog, config_errors, plain
from rmsl_cli.config.compose.overrides import Override
from rmsl_cli.config.compose.pins import pinned_by_files
from rmsl_cli.config.settings import SECTIONS, SETTING_KEYS, as_list
from rmsl_cli.config.signatures import NO_VALUE
from rmsl_cli.errors import InputError, unknown_name

# A user's folder with one of these names is not a group of configs.
_NOT_GROUPS = {*SETTING_KEYS, *SECTIONS} - set(GROUPS)

# The overrides that Hydra is given, by their keys.
GroupChoices = Mapping[str, Override]


@dataclass(frozen=True)
class Composition:
    """The composed files, before the command line's values are set.

    Attributes
    ----------
    node : DictConfig
        The whole config, with Hydra's own section.
    pinned : set of str
        The keys that the user's files set.
    experiment : str or None
        The name of the chosen experiment. Several are joined by +.
    """

    node: DictConfig
    pinned: set[str]
    experiment: str | None


def checked_choice(override: Override, catalog: Catalog) -> Override:
    """Refuse a name that its group lacks. A dataset that has no config becomes `datasets`."""
    group = override.key
    if group not in GROUPS or isinstance(override.value, dict) or override.removes:
        return override
    names = as_list(override.value)
    for name in names:
        if name is None or str(name) in catalog.files[group]:
            continue
        if group == "dataset":
            # It is a path, or a file in data_dir.
            return replace(override, key="datasets", value=names)
        raise unknown_name(group, str(name), catalog.files[group])
    if isinstance(override.value, list) and group != "experiment":
        raise InputError(f"{group} takes one name; for several write {group}s={override.text}.")
    return override


def is_for_hydra(override: Override, catalog: Catalog) -> bool:
    """Whether an override chooses a config from a group, or sets one of Hydra's own keys."""
    group = override.key.partition("@")[0]
    if group.startswith(("hydra.", "hydra/")):
        return True
    if isinstance(override.value, dict) or group in _NOT_GROUPS:
        return False
    return any((folder / group).is_dir() for folder in (BUILT_IN, *catalog.folders))


def compose_files(catalog: Catalog, config_name: str, choices: GroupChoices) -> Composition:
    """Compose a primary config that has a defaults list."""
    node = open_node(catalog, config_name, choices)
    pinned = pinned_by_files(catalog, config_name, [each.line for each in choices.values()])
    method = node.hydra.runtime.choices.get("method")
    return completed(catalog, config_name, choices, node, pinned, method)


def open_node(catalog: Catalog, config_name: str, choices: GroupChoices) -> DictConfig:
    """The config as Hydra composes it, made open to new keys."""
    node = catalog.compose(config_name, [each.line for each in choices.values()])
    OmegaConf.set_struct(node, False)
    return node


def completed(
    catalog: Catalog,
    config_name: str,
    choices: GroupChoices,
    node: DictConfig,
    pinned: set[str],
    method: str | None,
) -> Composition:
    """Check a composed node, and add what Hydra cannot know. `method` names the chosen method."""
    for section in ("method", "dataset", "tune", "params"):
        if not OmegaConf.is_dict(node.get(section)):
            raise InputError(
                f"{config_name}.yaml has no '{section}' section. "
                "A config of your own starts with 'defaults: [config, _self_]'."
            )
    with config_errors():
        if "tune" in choices and choices["tune"].value:
            # The command line must win, but Hydra puts a file's own values over any group.
            node.tune.merge_with(OmegaConf.load(catalog.files["tune"][choices["tune"].value]))
        _add_method_defaults(catalog, node, method or node.method.get("name"), pinned)
    experiment = node.hydra.runtime.choices.get("experiment")
    if "experiment" in choices and isinstance(choices["experiment"].value, list):
        experiment = "+".join(choices["experiment"].value)
    return Composition(node, pinned, experiment)


def _add_method_defaults(catalog: Catalog, node: DictConfig, name: str, pinned: set[str]) -> None:
    """A method's defaults are in its class. Put them in the config, for --cfg and references."""
    if name not in catalog.files["method"]:
        raise unknown_name("method", str(name), catalog.files["method"])
    written = plain(node.method, resolve=False)
    if "method.name" in pinned and written["name"] != name:
        raise InputError(
            f"method.name cannot choose a method; write method={written['name']}, or "
            f"'override method: {written['name']}' in the defaults list."
        )
    written["name"] = name
    defaults = {}
    if "_target_" not in written:
        signature, _ = catalog.signature(written)
        defaults = {
            key: value for key, value in signature.defaults.items() if value is not NO_VALUE
        }
    node.method = {"name": name, "label": name} | defaults | written
