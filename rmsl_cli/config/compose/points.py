"""From the overrides of one point of a sweep to its checked config.

Hydra composes the files, once for each choice of groups. The other overrides are set here, because
a composition takes about 0.16 s: a sweep of 150 stored points would spend 24 s on nothing else.
"""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import GROUPS, PRIMARY, Catalog, config_errors, is_built_in, plain
from rmsl_cli.config.compose.config_files import (
    Composition,
    checked_choice,
    compose_files,
    is_for_hydra,
)
from rmsl_cli.config.compose.overlay import lay_over_defaults
from rmsl_cli.config.compose.overrides import Override
from rmsl_cli.config.compose.pins import COMMAND_LINE, USER_FILE, pinned_by_override
from rmsl_cli.config.compose.references import has_reference, references_in, resolved
from rmsl_cli.config.compose.size import check_files
from rmsl_cli.config.config import Config
from rmsl_cli.errors import InputError, unknown_name, warn


class Point(NamedTuple):
    """A point's checked config, and its node as Hydra holds it, which the next point may reuse."""

    config: Config
    node: DictConfig


class PointComposer:
    """Makes the points of one run, which must all set the same keys."""

    def __init__(self, catalog: Catalog, config_name: str) -> None:
        self._catalog = catalog
        self.config_name = config_name.removesuffix(".yaml")
        if self.config_name not in catalog.files[PRIMARY]:
            raise unknown_name("config", self.config_name, catalog.files[PRIMARY])
        self.config_file = catalog.files[PRIMARY][self.config_name]
        self._overlay = _read_overlay(self.config_file, catalog)
        self._compositions: dict[tuple[str, ...], Composition] = {}

    def hydra_section(self, overrides: Sequence[Override]) -> DictConfig:
        """Hydra's own keys under these overrides."""
        checked = [checked_choice(each, self._catalog) for each in overrides]
        return self._composition(checked).node.hydra

    def point(self, overrides: Sequence[Override], swept: Sequence[str] = ()) -> Point:
        """The point with these overrides, of which the keys in `swept` are swept."""
        by_key = {each.key: each for each in overrides}
        if "dataset" in by_key and "datasets" in by_key:
            ignored = by_key.pop("dataset")
            warn(f"dataset={ignored.value} has no effect beside datasets=")
        checked = [checked_choice(each, self._catalog) for each in by_key.values()]
        composition = self._composition(checked)

        ours = [each for each in checked if not is_for_hydra(each, self._catalog)]
        node = composition.node
        # A plain value overwrites that of the point before. A merge or a removal would outlast it.
        if any(isinstance(each.value, dict) or each.removes for each in ours):
            node = copy.deepcopy(node)
        with config_errors():
            for override in ours:
                override.apply_to(node)
            _set_override_dirname(node, overrides)

        pinned = dict.fromkeys(composition.pinned, USER_FILE)
        for override in checked:
            pinned |= dict.fromkeys(pinned_by_override(override), COMMAND_LINE)
        config = Config(
            resolved(node),
            self._catalog,
            pinned,
            swept={each.key: each.value for each in overrides if each.key in swept},
            experiment=composition.experiment,
            overrides=overrides,
            references=references_in(node),
        )
        return Point(config, node)

    def _composition(self, overrides: Sequence[Override]) -> Composition:
        choices = {each.key: each for each in overrides if is_for_hydra(each, self._catalog)}
        lines = tuple(each.line for each in choices.values())
        if lines not in self._compositions:
            if self._overlay is None:
                made = compose_files(self._catalog, self.config_name, choices)
            else:
                made = lay_over_defaults(self._catalog, self.config_name, self._overlay, choices)
            self._compositions[lines] = made
        return self._compositions[lines]


def _read_overlay(file: Path, catalog: Catalog) -> dict[str, Any] | None:
    """A primary config as it is written, or None if it has a defaults list for Hydra to follow.

    All of the user's files must be within the limits first.
    """
    in_groups = [each for group in GROUPS for each in catalog.files[group].values()]
    check_files(each for each in (file, *in_groups) if not is_built_in(each))
    if is_built_in(file):
        return None
    with config_errors():
        content = plain(OmegaConf.load(file), resolve=False)
    if not isinstance(content, dict):
        raise InputError(f"{file} must hold keys and values.")
    return None if "defaults" in content else content


def _set_override_dirname(node: DictConfig, overrides: Sequence[Override]) -> None:
    """Hydra makes `hydra.job.override_dirname` from the overrides, but has not seen them all."""
    job = node.hydra.job
    style = job.config.override_dirname
    lines = [
        each.line
        for each in overrides
        if not each.key.startswith("hydra")
        and each.key not in style.exclude_keys
        and not has_reference(each.text)
    ]
    job.override_dirname = style.item_sep.join(sorted(lines)).replace("=", style.kv_sep)
