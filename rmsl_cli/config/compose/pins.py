"""Which keys the user set, and in which layer.

Such a key is *pinned*: no dataset, experiment or search changes it, even where its value equals the
default. Hydra does not record where a value came from, so that is worked out here.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from hydra.types import RunMode
from omegaconf import OmegaConf

from rmsl_cli.config.catalog import BUILT_IN, Catalog, is_built_in, plain
from rmsl_cli.config.compose.overrides import Override
from rmsl_cli.config.settings import flatten, full_key

# The two layers that are the user's own. The higher one wins.
USER_FILE = 1
COMMAND_LINE = 2


def pinned_by_override(override: Override) -> list[str]:
    """The keys that an override sets: its own, or each of those in its dictionary."""
    if override.key.startswith("hydra."):
        return [override.key]
    return [full_key(key) for key, _ in flatten({override.key: override.value})]


def pinned_by_files(catalog: Catalog, config_name: str, lines: Sequence[str]) -> set[str]:
    """The keys whose last value comes from a file of the user's.

    The config of a method or a dataset pins nothing: its values are that one's defaults.
    """
    if not catalog.folders:
        return set()
    pinned: set[str] = set()
    in_order = catalog.loader.compute_defaults_list(config_name, list(lines), RunMode.RUN).defaults
    for default in in_order:
        path = f"{default.config_path}.yaml"
        file = _find(path, catalog)
        if file is None:
            # One of Hydra's own configs.
            continue
        content = plain(OmegaConf.load(file), resolve=False)
        defaults_list = content.pop("defaults", [])
        prefix = f"{default.package}." if default.package else ""
        keys = {key for key, _ in flatten(content, prefix)}
        if is_built_in(file) or path.startswith(("method/", "dataset/")):
            pinned -= keys
        else:
            pinned.update(keys, _groups_chosen(defaults_list))
    return {full_key(key) for key in pinned}


def _find(path: str, catalog: Catalog) -> Path | None:
    for folder in (*catalog.folders, BUILT_IN):
        if (folder / path).is_file():
            return folder / path
    return None


def _groups_chosen(defaults_list: list[Any]) -> Iterator[str]:
    """The groups in a defaults list: `method` for the entry `override /method: ridge`."""
    for entry in defaults_list:
        if isinstance(entry, dict):
            for choice in entry:
                yield choice.split()[-1].lstrip("/")
