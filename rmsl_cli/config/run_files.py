"""run.yaml and tuned.yaml: the files that repeat a run, or a whole sweep."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rmsl_cli.config.config import USER_FILE, Config
from rmsl_cli.config.saved_configs import Unresolved, escaped, saved_config, to_yaml
from rmsl_cli.config.settings import flatten
from rmsl_cli.config.sweep_curves import MANY_KEYS
from rmsl_cli.runner.cell import Search
from rmsl_cli.runner.tuning import Chosen

# Choosing one of a group's configs replaces this section of a saved config.
_SECTION_OF_GROUP = {
    "method": "method",
    "dataset": "dataset",
    "tune": "tune",
    "experiment": "exhibits",
}
_ABSENT = object()


def run_files(
    configs: Sequence[Config], choices: Mapping[Search, Chosen], tuned_on_test: bool
) -> dict[str, str]:
    """The files' texts by name. A sweep over one or two keys also gets them for each point."""
    first = configs[0]
    header = ""
    if tuned_on_test:
        header += "# tune=test: parameters were chosen on the test set.\n"
    if first.methods_given or first.data_given:
        header += "# From Python: data and methods that were passed as objects are not here.\n"

    choices_of_file: dict[str, Mapping[Search, Chosen]] = {"run": {}}
    if choices:
        choices_of_file["tuned"] = choices
    texts = {}
    for stem, saved_choices in choices_of_file.items():
        whole = saved_config(first, saved_choices)
        if first.swept:
            whole = _as_sweep(whole, configs)
        if "pack" in first.settings["save"]:
            whole = _for_another_machine(whole, first)
        texts[f"{stem}.yaml"] = header + to_yaml(whole)
        if 0 < len(first.swept) < MANY_KEYS:
            for number, config in enumerate(configs):
                texts[f"{stem}-{number}.yaml"] = header + to_yaml(
                    saved_config(config, saved_choices)
                )
    return texts


def _as_sweep(saved: dict[str, Any], configs: Sequence[Config]) -> dict[str, Any]:
    """The first point's config, with the sweep in Hydra's own terms."""
    first = configs[0]
    replaced = [_SECTION_OF_GROUP[key] for key in first.swept if key in _SECTION_OF_GROUP]
    set_by_sweep = {*first.swept, *replaced, "pinned", "chosen", "datasets"}

    def common(node: dict[str, Any], of_points: list[Any], prefix: str) -> dict[str, Any]:
        """A value that follows a swept key is saved as its reference, or left to its group."""
        kept = {}
        for name, value in node.items():
            key = prefix + name
            values = [point.get(name, _ABSENT) for point in of_points]
            if key in set_by_sweep or all(each == values[0] for each in values):
                kept[name] = value
            elif all(isinstance(each, dict) for each in values):
                kept[name] = common(value, values, f"{key}.")
            elif key in first.references:
                kept[name] = _unresolved(first.references[key])
        return kept

    sweep = {"mode": "MULTIRUN", "sweeper": {"params": _sweeper_params(configs, replaced)}}
    return common(saved, [config.values for config in configs], "") | {"hydra": sweep}


def _sweeper_params(configs: Sequence[Config], replaced: list[str]) -> dict[str, Unresolved]:
    """The swept keys, and what the user set in the sections that a swept group replaces."""
    first = configs[0]
    inside_replaced = tuple(f"{section}." for section in replaced)
    texts: dict[str, dict[str, None]] = {}
    for key, value in flatten(first.values):
        if key.startswith(inside_replaced) and first.pinned.get(key) == USER_FILE:
            is_reference = key in first.references
            text = json.dumps(first.references[key] if is_reference else value, ensure_ascii=False)
            texts[key] = {text if is_reference else escaped(text): None}
    for config in configs:
        for override in config.overrides:
            if override.key in first.swept or override.key.startswith(inside_replaced):
                texts.setdefault(override.sign + override.key, {})[override.text] = None
    return {key: Unresolved(",".join(values)) for key, values in texts.items()}


def _unresolved(value: Any) -> Any:
    if isinstance(value, list):
        return [_unresolved(part) for part in value]
    if isinstance(value, dict):
        return {key: _unresolved(part) for key, part in value.items()}
    return Unresolved(value) if isinstance(value, str) else value


def _for_another_machine(saved: dict[str, Any], config: Config) -> dict[str, Any]:
    """Without this machine's folders, so that the other one's defaults apply."""
    portable = dict(saved)
    for key in ("store", "out", "data_dir"):
        is_default = key not in config.pinned
        if is_default or Path(str(saved.get(key))).expanduser().is_absolute():
            portable.pop(key, None)
    if "dataset.path" in config.references and "dataset" in saved:
        path = Unresolved(config.references["dataset.path"])
        portable["dataset"] = saved["dataset"] | {"path": path}
    return portable
