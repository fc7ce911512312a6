"""Laying a config that has no defaults list, such as a saved run.yaml, over the defaults.

Hydra would take such a file alone. It then could not choose another method or experiment, and a
file of an earlier release would lack the newer keys.
"""

import copy
from typing import Any

from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import DEFAULT_CONFIG, SECTION_OF_GROUP, Catalog, config_errors
from rmsl_cli.config.compose.config_files import (
    Composition,
    GroupChoices,
    completed,
    compose_files,
    open_node,
)
from rmsl_cli.config.compose.overrides import Override
from rmsl_cli.config.compose.references import resolved
from rmsl_cli.config.settings import flatten

# A saved config holds these sections whole, so they replace the defaults and are not merged.
_SAVED_WHOLE = ("method", "dataset", "protocols", "exhibits")
_DEFAULT_CHOICES = {"method": "rmsl", "dataset": "digits"}


def lay_over_defaults(
    catalog: Catalog, config_name: str, content: dict[str, Any], choices: GroupChoices
) -> Composition:
    """Compose the defaults, and put the `content` of the file `config_name` over them."""
    node = open_node(catalog, DEFAULT_CONFIG, choices)
    # Only a saved config lists its pinned keys. One from before that list has `protocols`.
    is_saved = "pinned" in content or "protocols" in content
    content = copy.deepcopy(content)
    pinned = content.pop("pinned", None)
    if pinned is None and is_saved:
        pinned = _edited_keys(catalog, content)
    elif pinned is None:
        pinned = [key for key, _ in flatten(content)]

    # A group that the command line chooses replaces the file's section. A config of the group
    # `tune` sets only the mode, so the file's other values there stay.
    replaced = [section for group, section in SECTION_OF_GROUP.items() if group in choices]
    with config_errors():
        for key, value in content.items():
            if key == "tune" or key not in replaced:
                is_whole = is_saved and key in _SAVED_WHOLE
                OmegaConf.update(node, key, value, merge=not is_whole)
        # Hydra has set these already, but the file may have just overwritten them.
        for override in choices.values():
            if override.key.startswith("hydra."):
                override.apply_to(node)
    kept = {key for key in pinned if key == "tune" or key.split(".")[0] not in replaced}
    return completed(catalog, config_name, choices, node, kept, _method_name(node, choices))


def _method_name(node: DictConfig, choices: GroupChoices) -> str | None:
    """The file's method, unless it names none or the command line has chosen one."""
    section = node.get("method")
    if "method" not in choices and OmegaConf.is_dict(section) and section.get("name"):
        return section.name
    return node.hydra.runtime.choices.get("method")


def _edited_keys(catalog: Catalog, content: dict[str, Any]) -> list[str]:
    """The keys that differ from the defaults, for a saved config that lists no pinned keys."""
    method = content.get("method", {}).get("name")
    choices = {}
    if method in catalog.files["method"]:
        choices["method"] = Override("method", method, method)
    defaults = dict(flatten(resolved(compose_files(catalog, DEFAULT_CONFIG, choices).node)))
    edited = [
        key
        for key, value in flatten(content)
        if defaults.get(key) != value and not key.startswith(("dataset.", "exhibits"))
    ]
    for group, default in _DEFAULT_CHOICES.items():
        if content.get(group, {}).get("name") != default:
            edited.append(group)
    return edited
