"""References such as `${data_dir}` in a config: filling them in, keeping them and escaping them."""

import re
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from rmsl_cli.config.catalog import config_errors, plain
from rmsl_cli.config.settings import flatten


class Unresolved(str):
    """Text whose `${...}` are to stay references in a saved config."""


def has_reference(value: Any) -> bool:
    """Whether a value, or any part of it, holds a `${...}`."""
    return "${" in str(value)


def escaped(text: str) -> str:
    """Text in which OmegaConf finds no reference."""
    # Backslashes before a ${ are doubled, and one more escapes it.
    return re.sub(r"(\\*)\$\{", lambda match: match[1] * 2 + "\\${", text)


def unresolved(value: Any) -> Any:
    """A value whose references are kept when it is saved."""
    if isinstance(value, list):
        return [unresolved(part) for part in value]
    if isinstance(value, dict):
        return {key: unresolved(part) for key, part in value.items()}
    return Unresolved(value) if isinstance(value, str) else value


def resolved(node: DictConfig, key: str | None = None) -> Any:
    """The value of a key, or of all but Hydra's own, with the references filled in."""
    # ${hydra:...} reads this singleton, which may belong to a Hydra program that calls us.
    singleton = HydraConfig.instance()
    earlier = singleton.cfg
    singleton.cfg = node  # type: ignore[assignment]
    try:
        with config_errors():
            if key is not None:
                return plain(OmegaConf.select(node, key))
            return {str(name): plain(node[name]) for name in node if name != "hydra"}
    finally:
        singleton.cfg = earlier


def references_in(node: DictConfig) -> dict[str, Any]:
    """The values that hold a reference, as they were written, by dotted key. Not Hydra's own."""
    sections = node.items_ex(resolve=False)
    written = {str(name): plain(part, resolve=False) for name, part in sections if name != "hydra"}
    return {key: value for key, value in flatten(written) if has_reference(value)}
